//! Compares functions of two crates.
//!
//! Each side is compiled alone, with a *driver* for each pair: a function that makes the inputs, calls that side, and
//! flattens what it leaves into items. Two drivers draw the same values in the same order, so neither needs to know the
//! other's types. A C side is a crate too, of bindings to its functions.

mod alike;
mod arguments;
mod build;
mod cases;
mod driver;
mod globals;
mod inputs;
#[allow(dead_code, reason = "the runtime uses the rest")]
#[path = "../../runtime/item.rs"]
mod item;
mod native;
mod observers;
mod outs;
mod plan;
mod request;
mod results;
mod round;
mod seams;
mod signature;
mod subject;
mod types;

pub use crate::model::identifier;
pub use build::{Pair, Pairs, Setup};
pub use cases::{CaseBounds, Cases};
pub use globals::{GLOBAL_ACCESSOR, PairedGlobal};
pub use item::MORE_ANSWERS;
pub use native::{Difference, Items, Outcome, Run};
pub use request::{Pairing, PairsRequest, Seam};
pub use subject::{Listed, Subject};

/// What arrays of two are indexed by.
pub const SIDES: [&str; 2] = ["left", "right"];
