//! Finds Rust functions, writes their harnesses, drives rustc and replays witnesses.

mod build;
mod cached;
pub mod cargo;
mod error;
mod function;
mod generate;
mod generics;
mod hidden_methods;
pub mod kani;
mod library;
mod literal;
mod model;
pub mod pair;
mod plan;
mod replay;
mod request;
mod rustc;
mod shadow;
mod syntax;
mod toolchain;
mod unit;
mod witness;

pub use build::{Build, build_file};
pub use error::Error;
pub use function::{Function, Harness, Plan};
pub use library::{Library, cache_directory};
pub use replay::{Panic, PanicKind, Replay, ReplayLimits};
pub use request::{Generator, Instantiation, Precondition, Request};
pub use toolchain::Toolchain;
