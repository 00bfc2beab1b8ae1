//! Compiles C and its contracts with clang for the engine, and replays witnesses.
//!
//! A file is preprocessed, its CBMC syntax is rewritten to plain C over hooks (`rewrite`), clang compiles that to LLVM
//! text, and `instrument` makes the rules of C explicit in it.

mod build;
mod clang;
mod commands;
pub mod cpp;
mod cpp_program;
mod error;
mod hosted;
mod instrument;
mod kept;
mod replay;
mod rewrite;
pub mod side;
mod tokens;

pub use build::{Build, CPP_LIBRARY, Entry, Options, Prepared, Remark, Unit, compile, is_user_file, prepare};
pub use clang::Clang;
pub use commands::Commands;
pub use cpp_program::{cpp_runtime, is_cpp};
pub use error::Error;
pub use hosted::{Guest, Host};
pub use instrument::{Format, Source, display_name};
pub use replay::{Choice, Replay, Replayer};
