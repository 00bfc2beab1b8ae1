//! Checks claims about terms with Z3, apart from the code that made them.
//!
//! This crate reads terms and ranges as data. It calls no rewrite, no range operation and no solver layer, and has
//! its own account of what each operation means.
//!
//! A claim may rest on the ranges of terms and on the facts of its path, each of which is the subject of an earlier
//! claim. So most checks are of a few operations, however long the path is.

mod certificate;
mod check;
mod claim;
mod excerpt;
mod problem;
mod smt;
mod z3;

pub use certificate::{Certificate, Part, Tally};
pub use check::check;
pub use claim::{Bound, Claim, Knowledge, Statement, covers};
pub use z3::is_z3_installed;
