//! Quotients and remainders.

use crate::concrete::{mask, signed};
use crate::{BinaryOp, Node, Term, Terms, TestOp};

/// How many levels of sums are searched for a common factor.
const MAX_SUM_DEPTH: u32 = 3;

impl Terms {
    pub(super) fn rewrite_quotient(&mut self, a: Term, b: Term) -> Option<Term> {
        let k = self.as_constant(b).filter(|&k| k != 0)?;
        // x / 2^K = x >> K
        if k.is_power_of_two() {
            return Some(self.binary_constant(BinaryOp::LShr, a, k.ilog2().into()));
        }
        self.divide(a, k)
    }

    /// Folds a constant divisor, which is not zero, into `a`.
    pub(super) fn divide(&mut self, a: Term, k: u128) -> Option<Term> {
        let bits = self.bits(a);
        // (x / J) / K = x / (J * K), or 0 if J * K is beyond the width
        if let Some((x, j)) = self.as_quotient(a) {
            return Some(match j.checked_mul(k).filter(|&product| product <= mask(bits)) {
                Some(product) => self.binary_constant(BinaryOp::UDiv, x, product),
                None => self.constant(bits, 0),
            });
        }
        // (x * J) / (J * K) = x / K, if the product does not wrap
        if let Some((x, j)) = self.as_exactly_scaled(a).filter(|&(_, j)| k.is_multiple_of(j)) {
            return Some(self.binary_constant(BinaryOp::UDiv, x, k / j));
        }
        self.exact_quotient(a, k)
    }

    pub(super) fn rewrite_remainder(&mut self, a: Term, b: Term) -> Option<Term> {
        // x % y = x, if x < y or y = 0
        if self.range(a).max() < self.range(b).min() || self.as_constant(b) == Some(0) {
            return Some(a);
        }
        // (x % y) % y = x % y
        if self.as_binary(BinaryOp::URem, a).is_some_and(|(_, y)| y == b) {
            return Some(a);
        }
        let k = self.as_constant(b)?;
        // (x % (J * K)) % K = x % K
        if let Some((x, _)) = self.as_binary_constant(BinaryOp::URem, a).filter(|&(_, j)| j.is_multiple_of(k)) {
            return Some(self.binary(BinaryOp::URem, x, b));
        }
        // x % 2^K = x & (2^K - 1)
        if k.is_power_of_two() {
            return Some(self.binary_constant(BinaryOp::And, a, k - 1));
        }
        // (x * K) % K = 0, if the product does not wrap
        self.is_multiple(MAX_SUM_DEPTH, a, k).then(|| self.constant(self.bits(a), 0))
    }

    pub(super) fn rewrite_signed_division(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let bits = self.bits(a);
        // Division of non-negative values is unsigned, division by zero included.
        if self.is_non_negative(a) && self.is_non_negative(b) {
            return Some(self.binary(if op == BinaryOp::SDiv { BinaryOp::UDiv } else { BinaryOp::URem }, a, b));
        }
        match (op, signed(bits, self.as_constant(b)?)) {
            // x / 1 = x * 1 and x / -1 = x * -1
            (BinaryOp::SDiv, 1 | -1) => Some(self.binary(BinaryOp::Mul, a, b)),
            // (x * K) / K = x, if the product does not wrap
            (BinaryOp::SDiv, k) => {
                let (x, _) = self.as_scaled(a).filter(|&(_, j)| signed(bits, j) == k)?;
                self.never(TestOp::SMulOverflows, x, b).then_some(x)
            }
            _ => None,
        }
    }

    /// `x - rounded` as a remainder, if `rounded` is `x` divided and multiplied by one thing.
    pub(super) fn rounded_off(&mut self, x: Term, rounded: Term) -> Option<Term> {
        // A power of two leaves a mask in place of the division and the product.
        if let Some((_, k)) = self.as_binary_constant(BinaryOp::And, rounded).filter(|&(whole, _)| whole == x) {
            return Some(self.binary_constant(BinaryOp::And, x, !k));
        }
        let remainder_by = |quotient| match self.node(quotient) {
            Node::Binary(BinaryOp::UDiv, dividend, y) if dividend == x => Some((BinaryOp::URem, y)),
            Node::Binary(BinaryOp::SDiv, dividend, y) if dividend == x => Some((BinaryOp::SRem, y)),
            _ => None,
        };
        let (op, y) = match self.as_scaled(rounded) {
            Some((quotient, k)) => remainder_by(quotient).filter(|&(_, y)| self.as_constant(y) == Some(k)),
            None => {
                let (a, b) = self.as_binary(BinaryOp::Mul, rounded)?;
                [(a, b), (b, a)].into_iter().find_map(|(a, b)| remainder_by(a).filter(|&(_, y)| y == b))
            }
        }?;
        Some(self.binary(op, x, y))
    }

    /// (x * K + y * K) / K = x + y, if nothing wraps
    pub(super) fn exact_quotient(&mut self, term: Term, k: u128) -> Option<Term> {
        self.is_multiple(MAX_SUM_DEPTH, term, k).then(|| self.divide_multiple(term, k))
    }

    /// Whether `term` is built from multiples of `k` with no wrapping.
    fn is_multiple(&self, depth: u32, term: Term, k: u128) -> bool {
        if let Some(factor) = self.as_constant(term).or_else(|| self.as_exactly_scaled(term).map(|(_, j)| j)) {
            return factor.is_multiple_of(k);
        }
        let multiple = |part| depth > 0 && self.is_multiple(depth - 1, part, k);
        if let Some((x, taken)) = self.as_exact_decrease(term) {
            return taken.is_multiple_of(k) && multiple(x);
        }
        match self.node(term) {
            Node::Binary(BinaryOp::Add, a, b) => multiple(a) && multiple(b) && self.never(TestOp::UAddOverflows, a, b),
            Node::Binary(BinaryOp::Sub, a, b) => multiple(a) && multiple(b) && self.never(TestOp::ULt, a, b),
            _ => false,
        }
    }

    /// Divides a term that `is_multiple` accepts, which bounds the recursion.
    fn divide_multiple(&mut self, term: Term, k: u128) -> Term {
        if let Some(value) = self.as_constant(term) {
            return self.constant(self.bits(term), value / k);
        }
        if let Some((x, j)) = self.as_scaled(term) {
            return self.binary_constant(BinaryOp::Mul, x, j / k);
        }
        if let Some((x, taken)) = self.as_exact_decrease(term) {
            let quotient = self.divide_multiple(x, k);
            return self.binary_constant(BinaryOp::Sub, quotient, taken / k);
        }
        let node = self.node(term).map(|part| self.divide_multiple(part, k));
        self.build(node, self.bits(term))
    }

    /// `x - K`, where `x` is never below `K`.
    fn as_exact_decrease(&self, term: Term) -> Option<(Term, u128)> {
        let (x, offset) = self.as_binary_constant(BinaryOp::Add, term)?;
        let taken = offset.wrapping_neg() & mask(self.bits(x));
        (taken <= self.range(x).min()).then_some((x, taken))
    }
}
