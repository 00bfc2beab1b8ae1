//! Sums, differences and products. A constant is kept outermost, as `x + K` or `K - x`.

use crate::concrete::mask;
use crate::{BinaryOp, Term, Terms};

impl Terms {
    pub(super) fn rewrite_add(&mut self, a: Term, b: Term) -> Option<Term> {
        if let Some(k) = self.as_constant(b) {
            return self.add_constant(a, k);
        }
        for (a, b) in [(a, b), (b, a)] {
            // (x - y) + y = x
            if let Some((x, _)) = self.as_binary(BinaryOp::Sub, a).filter(|&(_, y)| y == b) {
                return Some(x);
            }
            // (x / y) * y + x % y = x
            if let Some((x, _)) = self.as_binary(BinaryOp::URem, b)
                && self.rounded_off(x, a) == Some(b)
            {
                return Some(x);
            }
            // (x + K) + b = (x + b) + K
            if let Some((x, k)) = self.as_binary_constant(BinaryOp::Add, a) {
                let sum = self.add(x, b);
                return Some(self.binary_constant(BinaryOp::Add, sum, k));
            }
            // (K - x) + b = (b - x) + K
            if let Some((k, x)) = self.as_reflection(a) {
                let difference = self.sub(b, x);
                return Some(self.binary_constant(BinaryOp::Add, difference, k));
            }
        }
        self.cancelled_sum(a, b).map(|sum| sum.term(self))
    }

    pub(super) fn rewrite_sub(&mut self, a: Term, b: Term) -> Option<Term> {
        // x - K = x + (-K)
        if let Some(k) = self.as_constant(b) {
            return Some(self.binary_constant(BinaryOp::Add, a, k.wrapping_neg()));
        }
        // (x + y) - y = x
        if let Some(x) = self.other_operand(BinaryOp::Add, a, b) {
            return Some(x);
        }
        // x - (x / y) * y = x % y
        if let Some(remainder) = self.rounded_off(a, b) {
            return Some(remainder);
        }
        // (x + J) - (y + K) = (x - y) + (J - K)
        let ((x, j), (y, k)) = (self.split_offset(a), self.split_offset(b));
        if j != 0 || k != 0 {
            let difference = self.sub(x, y);
            return Some(self.binary_constant(BinaryOp::Add, difference, j.wrapping_sub(k)));
        }
        // (K - x) - b = K - (x + b)
        if let Some((k, x)) = self.as_reflection(a) {
            let sum = self.add(x, b);
            return Some(self.reflect(k, sum));
        }
        if let Some((x, y)) = self.as_binary(BinaryOp::Sub, b) {
            // a - (K - y) = (a + y) - K, and K - (x - y) = (y - x) + K
            if self.as_constant(x).is_some() {
                let sum = self.add(a, y);
                return Some(self.sub(sum, x));
            }
            if self.as_constant(a).is_some() {
                let difference = self.sub(y, x);
                return Some(self.add(difference, a));
            }
        }
        // (z + x) - (z + y) = x - y
        if let Some((_, x, y)) = self.common_operand(BinaryOp::Add, a, b) {
            return Some(self.sub(x, y));
        }
        // Opening `b` in `K - b` would only rebuild it.
        if self.as_constant(a).is_some() {
            return None;
        }
        self.cancelled_difference(a, b).map(|difference| difference.term(self))
    }

    pub(super) fn rewrite_mul(&mut self, a: Term, b: Term) -> Option<Term> {
        let k = self.as_constant(b)?;
        // x * 2^K = x << K
        if k.is_power_of_two() {
            return Some(self.binary_constant(BinaryOp::Shl, a, k.ilog2().into()));
        }
        // x * -1 = 0 - x
        if k == mask(self.bits(a)) {
            return Some(self.reflect(0, a));
        }
        self.distribute(a, k)
    }

    /// Folds a constant factor into `a`.
    pub(super) fn distribute(&mut self, a: Term, k: u128) -> Option<Term> {
        // (x * J) * K = x * (J * K)
        if let Some((x, j)) = self.as_scaled(a) {
            return Some(self.binary_constant(BinaryOp::Mul, x, j.wrapping_mul(k)));
        }
        // (x + J) * K = x * K + J * K
        if let Some((x, j)) = self.as_binary_constant(BinaryOp::Add, a) {
            let product = self.binary_constant(BinaryOp::Mul, x, k);
            return Some(self.binary_constant(BinaryOp::Add, product, j.wrapping_mul(k)));
        }
        // (J - x) * K = J * K - x * K
        let (j, x) = self.as_reflection(a)?;
        let product = self.binary_constant(BinaryOp::Mul, x, k);
        Some(self.reflect(j.wrapping_mul(k), product))
    }

    fn add_constant(&mut self, a: Term, k: u128) -> Option<Term> {
        if k == 0 {
            return Some(a);
        }
        // (x + J) + K = x + (J + K)
        if let Some((x, j)) = self.as_binary_constant(BinaryOp::Add, a) {
            return Some(self.binary_constant(BinaryOp::Add, x, j.wrapping_add(k)));
        }
        // (J - x) + K = (J + K) - x
        if let Some((j, x)) = self.as_reflection(a) {
            return Some(self.reflect(j.wrapping_add(k), x));
        }
        // !x + K = (K - 1) - x
        let literal = self.literal(a);
        literal.negated.then(|| self.reflect(k - 1, literal.term))
    }

    /// `k - x`
    fn reflect(&mut self, k: u128, x: Term) -> Term {
        let k = self.constant(self.bits(x), k);
        self.sub(k, x)
    }
}
