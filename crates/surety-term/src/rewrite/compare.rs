//! Equality and order.

use super::interval::{Check, Values};
use crate::concrete::{mask, signed};
use crate::{BinaryOp, Node, Term, Terms, TestOp};

impl Terms {
    pub(super) fn rewrite_test(&mut self, op: TestOp, a: Term, b: Term) -> Option<Term> {
        if !matches!(op, TestOp::Eq | TestOp::ULt | TestOp::SLt) {
            return self.rewrite_overflow(op, a, b);
        }
        if a == b {
            return Some(self.boolean(op == TestOp::Eq));
        }
        if self.bits(a) == 1 {
            return Some(self.compare_bits(op, a, b));
        }
        if let Some(k) = self.as_constant(b) {
            return self.compare_with_constant(op, a, k);
        }
        // K < x = !(x < K + 1). K is not the greatest value, or ranges would have decided.
        if let Some(k) = self.as_constant(a) {
            let at_most = self.test_constant(op, b, k.wrapping_add(1));
            return Some(self.not(at_most));
        }
        self.compare_extended(op, a, b).or_else(|| match op {
            TestOp::Eq => self.rewrite_equal(a, b),
            TestOp::ULt => self.rewrite_unsigned_less(a, b),
            _ => self.rewrite_signed_less(a, b),
        })
    }

    fn compare_bits(&mut self, op: TestOp, a: Term, b: Term) -> Term {
        // a == b is a ? b : !b
        if op == TestOp::Eq {
            let not_b = self.not(b);
            return self.select(a, b, not_b);
        }
        // a < b is !a & b. Read as signed, the set bit is the lesser.
        let (clear, set) = if op == TestOp::ULt { (a, b) } else { (b, a) };
        let is_clear = self.not(clear);
        self.and(is_clear, set)
    }

    fn compare_with_constant(&mut self, op: TestOp, a: Term, k: u128) -> Option<Term> {
        let check = self.innermost_check(a, Values::passing(op, self.bits(a), k)?, op == TestOp::SLt)?;
        if check != (Check::Test { op, term: a, constant: k, negated: false }) {
            return Some(self.check_term(check));
        }
        match (op, self.node(a)) {
            // x - y == 0 and x ^ y == 0 are x == y
            (TestOp::Eq, Node::Binary(BinaryOp::Sub | BinaryOp::Xor, x, y)) if k == 0 => Some(self.eq(x, y)),
            // (h : l) == K is h == high(K) & l == low(K), which helps if one part is a tag
            (TestOp::Eq, Node::Concat(high, low))
                if self.constant_leaves(high).or(self.constant_leaves(low)).is_some() =>
            {
                let highs = self.test_constant(op, high, k >> self.bits(low));
                let lows = self.test_constant(op, low, k);
                Some(self.and(highs, lows))
            }
            (TestOp::Eq, Node::Select(..)) => {
                let b = self.constant(self.bits(a), k);
                self.equal_by_arms(a, b)
            }
            _ => None,
        }
    }

    /// ext(x) op ext(y) = x op y, at the wider of the two source widths
    fn compare_extended(&mut self, op: TestOp, a: Term, b: Term) -> Option<Term> {
        match (self.node(a), self.node(b)) {
            (Node::ZeroExtend(x), Node::ZeroExtend(y)) => {
                let bits = self.bits(x).max(self.bits(y));
                let [x, y] = [x, y].map(|source| self.zero_extend(source, bits));
                Some(self.test(if op == TestOp::SLt { TestOp::ULt } else { op }, x, y))
            }
            (Node::SignExtend(x), Node::SignExtend(y)) => {
                let bits = self.bits(x).max(self.bits(y));
                let [x, y] = [x, y].map(|source| self.sign_extend(source, bits));
                Some(self.test(op, x, y))
            }
            _ => None,
        }
    }

    fn rewrite_equal(&mut self, a: Term, b: Term) -> Option<Term> {
        let bits = self.bits(a);
        // x + J == y + K is x + (J - K) == y, with the offset on the side where it is positive
        let ((x, j), (y, k)) = (self.split_offset(a), self.split_offset(b));
        if j != 0 && k != 0 {
            let (x, y, j, k) = if signed(bits, j.wrapping_sub(k)) >= 0 { (x, y, j, k) } else { (y, x, k, j) };
            let moved = self.binary_constant(BinaryOp::Add, x, j.wrapping_sub(k));
            return Some(self.eq(moved, y));
        }
        // z + x + J == z + y + K is x + J == y + K
        if let Some((_, x, y)) = self.common_operand(BinaryOp::Add, x, y) {
            let [x, y] = [(x, j), (y, k)].map(|(term, offset)| self.binary_constant(BinaryOp::Add, term, offset));
            return Some(self.eq(x, y));
        }
        // z ^ x == z ^ y is x == y
        if let Some((_, x, y)) = self.common_operand(BinaryOp::Xor, a, b) {
            return Some(self.eq(x, y));
        }
        // (h : x) == (h : y) is x == y, and likewise for a shared low part
        if let (Node::Concat(a_high, a_low), Node::Concat(b_high, b_low)) = (self.node(a), self.node(b))
            && (a_high == b_high || a_low == b_low)
        {
            let (highs, lows) = (self.eq(a_high, b_high), self.eq(a_low, b_low));
            return Some(self.and(highs, lows));
        }
        // a == b is a - b == 0
        if let Some(difference) = self.cancelled_difference(a, b) {
            let (left, right) = difference.sides(self);
            return Some(self.eq(left, right));
        }
        self.compare_scaled(TestOp::Eq, a, b).or_else(|| self.equal_by_arms(a, b)).or_else(|| self.equal_by_arms(b, a))
    }

    fn rewrite_unsigned_less(&mut self, a: Term, b: Term) -> Option<Term> {
        let exact = |term| self.is_exact_sum(TestOp::UAddOverflows, term);
        // x + J < y + K is x + (J - M) < y + (K - M), if both add M or more, or both take it away, without wrapping
        let ((x, j), (y, k)) = (self.split_offset(a), self.split_offset(b));
        let takes_away = |term, offset: u128| offset > mask(self.bits(a)) - self.range(term).min();
        let shared = match () {
            _ if j == 0 || k == 0 => None,
            _ if exact(a) && exact(b) => Some(j.min(k)),
            _ => (takes_away(x, j) && takes_away(y, k)).then_some(j.max(k)),
        };
        if let Some(shared) = shared {
            let [a, b] = [a, b].map(|side| self.binary_constant(BinaryOp::Sub, side, shared));
            return Some(self.ult(a, b));
        }
        if let Some(term) = self.compare_sums(TestOp::ULt, TestOp::UAddOverflows, a, b) {
            return Some(term);
        }
        // x < x - y is x < y
        if let Some((_, y)) = self.as_binary(BinaryOp::Sub, b).filter(|&(x, _)| x == a) {
            return Some(self.ult(a, y));
        }
        // x % y < y is y != 0
        if self.as_binary(BinaryOp::URem, a).is_some_and(|(_, y)| y == b) {
            let is_zero = self.test_constant(TestOp::Eq, b, 0);
            return Some(self.not(is_zero));
        }
        // b + d < b is the overflow of b + d. This is how rustc checks an unsigned addition.
        let addend = self.other_operand(BinaryOp::Add, a, b).or_else(|| {
            let difference = self.cancelled_difference(a, b).filter(|difference| difference.is_addend())?;
            Some(difference.term(self))
        });
        match addend {
            Some(addend) => Some(self.test(TestOp::UAddOverflows, b, addend)),
            None => self.compare_scaled(TestOp::ULt, a, b),
        }
    }

    fn rewrite_signed_less(&mut self, a: Term, b: Term) -> Option<Term> {
        if self.is_non_negative(a) && self.is_non_negative(b) {
            return Some(self.ult(a, b));
        }
        self.compare_sums(TestOp::SLt, TestOp::SAddOverflows, a, b)
    }

    /// z + x < z + y is x < y, if neither sum wraps. One of x and y may be absent, and counts as zero.
    fn compare_sums(&mut self, less: TestOp, overflows: TestOp, a: Term, b: Term) -> Option<Term> {
        let exact = |term| self.is_exact_sum(overflows, term);
        let (x, y) = match self.common_operand(BinaryOp::Add, a, b) {
            Some((_, x, y)) if exact(a) && exact(b) => (Some(x), Some(y)),
            _ => {
                let rest = |sum, z| self.other_operand(BinaryOp::Add, sum, z).filter(|_| exact(sum));
                (rest(a, b), rest(b, a))
            }
        };
        x.or(y)?;
        let zero = self.constant(self.bits(a), 0);
        Some(self.test(less, x.unwrap_or(zero), y.unwrap_or(zero)))
    }

    /// x * K op y * K is x op y, if neither product wraps
    fn compare_scaled(&mut self, op: TestOp, a: Term, b: Term) -> Option<Term> {
        let scale = |side| self.as_exactly_scaled(self.split_offset(side).0).map(|(_, k)| k);
        let k = scale(a)?.min(scale(b)?);
        if k == 1 {
            return None;
        }
        let (x, y) = (self.exact_quotient(a, k)?, self.exact_quotient(b, k)?);
        Some(self.test(op, x, y))
    }
}
