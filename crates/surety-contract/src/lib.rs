//! Smart-contract bindings as transition systems.
//!
//! [`admit`] is the gate from JSON to a [`System`], and [`check`] decides and explains its invariants. A `proved` rests
//! on `vocabulary`, `formula`, `gate`, `proof`, `solve` and `check`. What `explain` proposes is proved or replayed.

mod check;
pub mod exact;
mod explain;
pub mod formula;
mod gate;
mod json;
pub mod mutate;
mod outcome;
mod proof;
mod solve;
pub mod spelling;
mod system;
pub mod vocabulary;

pub use check::{Bounds, check, verdict};
pub use gate::{Fault, Stage, admit};
pub use json::Json;
pub use outcome::{Base, Explanation, FunctionResult, Induction, InvariantResult, Meaning, Outcome, Status, Warning};
pub use proof::invariants_on_entry;
pub use solve::{Solver, SolverError};
pub use system::{ADDRESS_BITS, Function, Invariant, Named, Names, Overflow, Range, System, Variable, WORD_BITS};
pub use vocabulary::Semantics;
