//! Path conditions, and the solver layers that decide them.
//!
//! A question passes through the layers, cheapest first, until one answers:
//!
//! 1. Range facts that a [`Path`] has learnt from its conditions (`facts`).
//! 2. The path's model, earlier answers and model repair, on the part of the path that matters (`search`), and
//!    trying every assignment where there are few (`enumerate`).
//! 3. Linear arithmetic over the integers, with laws of products and quotients (`arithmetic`), and evaluation
//!    on whole progressions of one wide variable (`periodic`). Normal forms tell when two large terms are the same
//!    (`sameness`).
//! 4. Bit-blasting to CaDiCaL (`blast`).
//! 5. For large budgets, the Z3 program on an integer encoding, if it is installed (`z3`).
//!
//! Every model is evaluated before it is believed, so only refutations rest on a layer being right. On request, those
//! and all else that the layers conclude are kept as [`Evidence`], to be checked by other code.

mod arithmetic;
mod blast;
mod diagram;
mod enumerate;
mod facts;
mod invert;
mod list;
mod map;
mod merge;
mod model;
mod path;
mod periodic;
mod query;
mod record;
mod repair;
mod sameness;
mod search;
mod setbacks;
mod solver;
mod subjects;
mod support;
#[cfg(test)]
mod tests;
mod thorough;
mod z3;

pub use path::Path;
pub use record::Evidence;
pub use solver::{Answer, Budget, Solver, Statistics};
pub use z3::horn;
pub use z3::quantified::Meaning;
