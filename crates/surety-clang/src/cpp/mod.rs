//! C++ conditions over variables, compiled against the real libstdc++.
//!
//! [`compile`] turns a [`Source`] into one module with a function that makes each variable from a tape, and one that
//! evaluates each clause. The engine runs that module with models of the library's compiled parts, and a [`Replayer`]
//! runs it with the real ones.

mod compile;
mod diagnostics;
mod guards;
mod harness;
mod indices;
mod layout;
mod lengths;
mod replay;
mod startup;
mod tokens;
mod toolchain;

pub use compile::{Clause, Compiled, Problem, compile};
pub use harness::{clause_symbol, maker_symbol};
pub use indices::INDICES;
pub use layout::{Layout, Scalar};
pub use replay::{Native, Replayer};
pub use startup::INITIALISER;
pub use tokens::is_identifier;
pub use toolchain::Toolchain;

/// The text of some conditions, and of all that they may mention.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub variables: Vec<Variable>,
    /// Each is a whole definition.
    pub helpers: Vec<String>,
    /// Each is an expression.
    pub clauses: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// All denote the same value.
    pub names: Vec<String>,
    /// A name for its `size()`.
    pub size_name: Option<String>,
    pub type_text: String,
    /// Whether a `const` in its type is to be ignored.
    pub drops_const: bool,
}
