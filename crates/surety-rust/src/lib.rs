//! Finds Rust functions, writes their harnesses, drives rustc and replays witnesses.

mod build;
mod error;
mod function;
mod process;
mod replay;
mod request;
mod toolchain;

pub use build::{Build, build_file};
pub use error::Error;
pub use function::{Function, Harness, Plan};
pub use process::kill_children;
pub use replay::{Panic, PanicKind, Replay, ReplayLimits};
pub use request::{Generator, Instantiation, Precondition, Request};
pub use toolchain::{Library, Toolchain, cache_directory};
