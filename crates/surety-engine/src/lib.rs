//! Symbolic execution with copy-on-write memory and state merging.
//!
//! The engine knows nothing of cargo, clang or output formats. It takes a [`Program`](surety_ir::Program) and the
//! symbol of a harness, and gives failures, each with an input, and gaps, each with its reason.

mod arithmetic;
pub mod c;
mod call;
mod checked;
mod concrete;
mod control;
mod coverage;
pub mod evaluator;
mod explore;
mod findings;
mod function;
mod hunt;
mod induction;
mod machine;
mod memory;
mod merge;
mod models;
mod outcome;
mod powers;
mod pruning;
mod schedule;
mod settings;
mod shrink;
mod sides;
mod source;
mod state;
mod step;
mod tape;
mod value;

pub use c::Violation;
pub use checked::{Check, Cover, Coverage, Given, Language, Rules, Scalar};
pub use explore::{explore, explore_or};
pub use hunt::hunt;
pub use induction::{Induction, Invariant, prove_by_induction};
pub use models::keeps_call;
pub use outcome::{Assumption, BoundedBy, Exploration, Failure, Gap, GapKind, Limit, Place, Statistics};
pub use settings::{Bounds, Integers, Settings, Store};
pub use sides::walk;
