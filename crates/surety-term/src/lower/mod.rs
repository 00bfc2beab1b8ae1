//! Float operations as circuits of integer terms.

use crate::{Node, Term, Terms};

impl Terms {
    /// A float operation or conversion as integer terms over the same operands.
    pub fn lower_float(&mut self, term: Term) -> Option<Term> {
        (!matches!(self.node(term), Node::Float(..) | Node::Convert(..))).then_some(term)
    }
}
