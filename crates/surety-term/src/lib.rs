//! Hash-consed bit-vector and float terms, with rewriting, ranges and evaluation.
//!
//! Every term is a bit-vector of 1 to 128 bits. A condition is a 1-bit term, and a float is its bit pattern.
//! Terms can be millions of levels deep, so nothing here recurses on a term without a bound.

pub mod concrete;

mod build;
mod display;
mod evaluate;
mod journal;
mod lower;
mod node;
mod range;
mod rewrite;
mod terms;

pub use evaluate::{Evaluator, Model};
pub use journal::{Journal, Rewrite};
pub use node::{BinaryOp, ConstantId, Conversion, FloatOp, Node, Term, TestOp, UnaryOp};
pub use range::{FloatFacts, FloatRange, Knowledge, Range};
pub use terms::Terms;
