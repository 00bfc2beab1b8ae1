//! LLVM text to a compact, scalar, indexed IR.
//!
//! A [`Module`] is text with an index, and a [`Program`] links modules by name. Nothing else is read until it is asked
//! for. A function then goes through `translate` (text to SSA form), `optimise` and `lower` (SSA form to a [`Body`]).

pub mod body;
mod bottom_up;
mod display;
mod error;
mod fingerprint;
mod lower;
mod module;
mod names;
mod optimise;
mod program;
mod reader;
mod source;
mod ssa;
mod translate;

pub use body::*;
pub use error::Error;
pub use module::Module;
pub use names::Name;
pub use program::{Definition, Global, Program, Redirect, Relocation, Scope, Symbol};
pub use source::{Location, SourceFrame};
