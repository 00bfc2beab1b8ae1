//! Terms over the integers, and the Z3 process that decides them.

mod term;
mod z3;

pub(crate) use term::{Model, Term, Terms};
pub(crate) use z3::{Answer, Effort};
pub use z3::{Solver, SolverError};
