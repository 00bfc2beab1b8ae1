//! Division by an unknown power of two, as in code about alignment. A mask or a shift is far easier on a solver.

use surety_solve::{Answer, Budget};
use surety_term::{BinaryOp, Node, Term, TestOp, UnaryOp};

use crate::machine::Machine;
use crate::state::State;

/// How many levels of a divisor are looked into.
const MOST_DEPTH: u32 = 6;
const BUDGET: Budget = Budget { conflicts: 1_000 };

impl<'p> Machine<'p> {
    /// `a op b` without a division, if it is one by a power of two. The path must exclude a divisor of zero.
    pub(crate) fn divide_by_power(&mut self, state: &State<'p>, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        if !matches!(op, BinaryOp::UDiv | BinaryOp::URem) || self.terms.as_constant(b).is_some() {
            return None;
        }
        if !self.plainly_has_one_bit(state, b, MOST_DEPTH) && !self.provably_has_one_bit(state, b) {
            return None;
        }
        Some(if op == BinaryOp::URem {
            let mask = self.terms.binary_constant(BinaryOp::Sub, b, 1);
            self.terms.binary(BinaryOp::And, a, mask)
        } else {
            let exponent = self.terms.unary(UnaryOp::TrailingZeros, b);
            self.terms.binary(BinaryOp::LShr, a, exponent)
        })
    }

    /// Whether at most one bit is set, by the term's shape and the facts of the path.
    fn plainly_has_one_bit(&mut self, state: &State<'p>, term: Term, depth: u32) -> bool {
        let node = self.terms.node(term);
        let mut has = |part| depth > 0 && self.plainly_has_one_bit(state, part, depth - 1);
        let by_shape = match node {
            Node::Binary(BinaryOp::Shl | BinaryOp::LShr, value, _) | Node::ZeroExtend(value) => has(value),
            Node::Select(_, then, otherwise) => has(then) && has(otherwise),
            _ => false,
        };
        by_shape || {
            let ones = self.terms.unary(UnaryOp::CountOnes, term);
            self.solver.range(&self.terms, &state.path, ones).max() <= 1
        }
    }

    /// The same by a search. Harnesses state such facts, while a function on its own seldom has them.
    fn provably_has_one_bit(&mut self, state: &State<'p>, term: Term) -> bool {
        if self.settings.rules.is_none() {
            return false;
        }
        let below = self.terms.binary_constant(BinaryOp::Sub, term, 1);
        let other_bits = self.terms.binary(BinaryOp::And, term, below);
        let has_one = self.terms.test_constant(TestOp::Eq, other_bits, 0);
        let has_more = self.terms.not(has_one);
        matches!(self.solver.check(&mut self.terms, &state.path, has_more, BUDGET), Answer::Unsat)
    }
}
