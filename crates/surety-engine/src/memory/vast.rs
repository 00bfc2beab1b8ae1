//! Objects that may be too large for the 40 bits of an offset, as inputs of any length are.
//!
//! Such an object lies at a symbolic address in the upper half of the address space, above the others of its kind.
//! A pointer into it is recognised by that variable.

use surety_term::{BinaryOp, Node, Range, Term, TestOp};

use crate::machine::{Machine, Step};
use crate::state::State;

/// An address is a multiple of this, which is the most that types ask for in practice.
const ALIGNMENT_BITS: u8 = 12;
const MOST_NODES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Vast {
    pub address: Term,
    /// Its place on the heap.
    pub index: usize,
}

impl<'p> Machine<'p> {
    /// Gives the heap object at `index` a new address that leaves room for `size` bytes.
    pub(crate) fn place_vast(&mut self, state: &mut State<'p>, index: usize, size: Term) -> Step<Term> {
        let page_bits = 64 - ALIGNMENT_BITS;
        let page = self.fresh(Range::unsigned(page_bits, 1 << (page_bits - 1), (1 << page_bits) - 1));
        let zeros = self.terms.constant(ALIGNMENT_BITS, 0);
        let address = self.terms.concat(page, zeros);
        let wraps = self.terms.test(TestOp::UAddOverflows, address, size);
        let mut fits = self.terms.not(wraps);
        let memory = &mut state.memory;
        memory.vast.retain(|vast| vast.index != index);
        if let Some(below) = memory.vast.last() {
            let size_below = memory.heap[below.index].size.term(&mut self.terms, 64);
            let end_below = self.terms.add(below.address, size_below);
            let is_above = self.terms.ule(end_below, address);
            fits = self.terms.and(fits, is_above);
        }
        memory.vast.push(Vast { address, index });
        self.assume(state, fits)?;
        Ok(address)
    }

    /// The vast object whose address is an addend of `pointer`. A wrong guess fails the check of the bounds.
    pub(crate) fn vast_of(&self, state: &State<'p>, pointer: Term) -> Option<Vast> {
        let mut pending = vec![pointer];
        for _ in 0..if state.memory.vast.is_empty() { 0 } else { MOST_NODES } {
            let term = pending.pop()?;
            if let Some(vast) = state.memory.vast.iter().find(|vast| vast.address == term) {
                return Some(*vast);
            }
            match self.terms.node(term) {
                Node::Binary(BinaryOp::Add | BinaryOp::Or, a, b) | Node::Select(_, a, b) => pending.extend([a, b]),
                Node::Binary(BinaryOp::Sub, a, _) => pending.push(a),
                _ => {}
            }
        }
        None
    }
}
