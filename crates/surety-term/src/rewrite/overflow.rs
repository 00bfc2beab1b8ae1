//! Tests for overflow.

use crate::concrete::{mask, sign_bit, signed, signed_limits};
use crate::{BinaryOp, Term, Terms, TestOp};

impl Terms {
    pub(super) fn rewrite_overflow(&mut self, op: TestOp, a: Term, b: Term) -> Option<Term> {
        let bits = self.bits(a);
        if let Some(k) = self.as_constant(b) {
            return self.overflow_with_constant(op, a, k);
        }
        let mut either_way = [(a, b), (b, a)].into_iter();
        match op {
            // (x - y) + y overflows if x - y did
            TestOp::UAddOverflows => {
                let (x, y) = either_way.find_map(|(a, b)| self.as_binary(BinaryOp::Sub, a).filter(|&(_, y)| y == b))?;
                Some(self.ult(x, y))
            }
            // (x / y) * y is at most x
            TestOp::UMulOverflows => either_way
                .any(|(a, b)| self.as_binary(BinaryOp::UDiv, a).is_some_and(|(_, y)| y == b))
                .then_some(Term::FALSE),
            // The sum of two non-negative values overflows if it reaches the sign bit.
            TestOp::SAddOverflows if self.is_non_negative(a) && self.is_non_negative(b) => {
                let sum = self.add(a, b);
                let fits = self.test_constant(TestOp::ULt, sum, sign_bit(bits));
                Some(self.not(fits))
            }
            TestOp::SSubOverflows if a == b => Some(Term::FALSE),
            // K - x fits if K - MAX <= x <= K - MIN
            TestOp::SSubOverflows => {
                let (k, (min, max)) = (signed(bits, self.as_constant(a)?), signed_limits(bits));
                Some(self.outside(b, k.saturating_sub(max), k.saturating_sub(min)))
            }
            _ => None,
        }
    }

    /// `x op K` fits exactly if x lies in an interval.
    fn overflow_with_constant(&mut self, op: TestOp, x: Term, k: u128) -> Option<Term> {
        let bits = self.bits(x);
        let (min, max) = signed_limits(bits);
        let (least, greatest) = match (op, signed(bits, k)) {
            (TestOp::UAddOverflows, _) => return Some(self.above(x, mask(bits) - k)),
            (TestOp::UMulOverflows, _) => return Some(self.above(x, mask(bits) / k.max(1))),
            (TestOp::SAddOverflows, k) => (min.saturating_sub(k), max.saturating_sub(k)),
            (TestOp::SSubOverflows, k) => (min.saturating_add(k), max.saturating_add(k)),
            (TestOp::SMulOverflows, k @ 1..) => (min / k, max / k),
            (TestOp::SMulOverflows, k @ ..=-1) => (max / k, min.saturating_div(k)),
            _ => return None,
        };
        Some(self.outside(x, least, greatest))
    }

    fn above(&mut self, x: Term, greatest: u128) -> Term {
        let greatest = self.constant(self.bits(x), greatest);
        self.ult(greatest, x)
    }

    /// x < least | greatest < x, where the bounds may lie beyond the width on their own side.
    fn outside(&mut self, x: Term, least: i128, greatest: i128) -> Term {
        let bits = self.bits(x);
        let (min, max) = signed_limits(bits);
        let [least, greatest] = [least.max(min), greatest.min(max)].map(|bound| self.constant(bits, bound as u128));
        let (below, above) = (self.slt(x, least), self.slt(greatest, x));
        self.or(below, above)
    }
}
