//! Views that let one rule match the several ways in which a thing is written.

use crate::concrete::mask;
use crate::{BinaryOp, Node, Term, Terms, TestOp, UnaryOp};

/// A term or its complement. Rules reason about these without building the complement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal {
    pub term: Term,
    pub negated: bool,
}

impl Literal {
    pub fn negated_if(self, negate: bool) -> Literal {
        Literal { negated: self.negated != negate, ..self }
    }
}

impl std::ops::Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        self.negated_if(true)
    }
}

impl Terms {
    pub(super) fn literal(&self, term: Term) -> Literal {
        match self.node(term) {
            Node::Unary(UnaryOp::Not, term) => Literal { term, negated: true },
            _ => Literal { term, negated: false },
        }
    }

    pub(super) fn not_if(&mut self, negate: bool, term: Term) -> Term {
        if negate { self.not(term) } else { term }
    }

    pub(super) fn as_binary(&self, op: BinaryOp, term: Term) -> Option<(Term, Term)> {
        match self.node(term) {
            Node::Binary(found, a, b) if found == op => Some((a, b)),
            _ => None,
        }
    }

    /// `x op K`
    pub(super) fn as_binary_constant(&self, op: BinaryOp, term: Term) -> Option<(Term, u128)> {
        let (x, k) = self.as_binary(op, term)?;
        Some((x, self.as_constant(k)?))
    }

    /// A shift by a constant that is less than the width.
    pub(super) fn as_shift(&self, op: BinaryOp, term: Term) -> Option<(Term, u8)> {
        let (x, k) = self.as_binary_constant(op, term)?;
        (k < self.bits(x).into()).then_some((x, k as u8))
    }

    /// `x + K`, where `K` may be zero.
    pub(super) fn split_offset(&self, term: Term) -> (Term, u128) {
        self.as_binary_constant(BinaryOp::Add, term).unwrap_or((term, 0))
    }

    /// `K - x`
    pub(super) fn as_reflection(&self, term: Term) -> Option<(u128, Term)> {
        let (k, x) = self.as_binary(BinaryOp::Sub, term)?;
        Some((self.as_constant(k)?, x))
    }

    /// `x * K` or a left shift, with `K` not zero.
    pub(super) fn as_scaled(&self, term: Term) -> Option<(Term, u128)> {
        self.as_by_constant(BinaryOp::Mul, BinaryOp::Shl, term)
    }

    /// `x * K`, where the product never wraps.
    pub(super) fn as_exactly_scaled(&self, term: Term) -> Option<(Term, u128)> {
        self.as_scaled(term).filter(|&(x, k)| self.range(x).max() <= mask(self.bits(x)) / k)
    }

    /// `x / K` or a right shift, unsigned and with `K` not zero.
    pub(super) fn as_quotient(&self, term: Term) -> Option<(Term, u128)> {
        self.as_by_constant(BinaryOp::UDiv, BinaryOp::LShr, term)
    }

    /// `(z, x, y)`, where `a` is `z op x` and `b` is `z op y` in either order.
    pub(super) fn common_operand(&self, op: BinaryOp, a: Term, b: Term) -> Option<(Term, Term, Term)> {
        let (p, q) = self.as_binary(op, a)?;
        [(p, q), (q, p)].into_iter().find_map(|(z, x)| Some((z, x, self.other_operand(op, b, z)?)))
    }

    /// `y`, where `term` is `x op y` in either order.
    pub(super) fn other_operand(&self, op: BinaryOp, term: Term, x: Term) -> Option<Term> {
        let (a, b) = self.as_binary(op, term)?;
        (a == x).then_some(b).or((b == x).then_some(a))
    }

    /// Whether ranges show that the test never holds.
    pub(super) fn never(&self, op: TestOp, a: Term, b: Term) -> bool {
        self.range(a).decide(op, self.range(b)) == Some(false)
    }

    /// Whether `term` is a sum for which the overflow test never holds.
    pub(super) fn is_exact_sum(&self, overflows: TestOp, term: Term) -> bool {
        self.as_binary(BinaryOp::Add, term).is_some_and(|(a, b)| self.never(overflows, a, b))
    }

    pub(super) fn is_non_negative(&self, term: Term) -> bool {
        self.range(term).is_non_negative()
    }

    pub(super) fn possible_ones(&self, term: Term) -> u128 {
        self.range(term).possible_ones()
    }

    fn as_by_constant(&self, op: BinaryOp, shift: BinaryOp, term: Term) -> Option<(Term, u128)> {
        let direct = self.as_binary_constant(op, term).filter(|&(_, k)| k != 0);
        direct.or_else(|| self.as_shift(shift, term).map(|(x, k)| (x, 1 << k)))
    }
}
