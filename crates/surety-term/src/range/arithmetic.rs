//! The ranges of sums, products, quotients and tests.

use super::Range;
use crate::TestOp;
use crate::concrete::{self, mask, signed_limits};

impl Range {
    /// The outcome of a test, if it is the same for all members of both ranges.
    pub fn decide(self, op: TestOp, other: Range) -> Option<bool> {
        let (a, b, bits) = (self, other, self.bits);
        let verdict = |always: bool, never: bool| (always || never).then_some(always);
        // Exact results that do not fit 128 bits are known to overflow, on the side given by their sign.
        let side = |exact: Option<i128>, negative: bool| {
            let (min, max) = signed_limits(bits);
            exact.map_or(if negative { -1 } else { 1 }, |exact| i8::from(exact > max) - i8::from(exact < min))
        };
        let by_sides = |sides: &[i8]| sides.iter().all(|&side| side == sides[0]).then_some(sides[0] != 0);
        match op {
            TestOp::Eq if a.min == a.max && b.min == b.max => Some(a.min == b.min),
            TestOp::Eq if b.min == b.max => verdict(false, !a.contains(b.min)),
            TestOp::Eq => verdict(false, a.meet(b).is_none()),
            TestOp::ULt => verdict(a.max < b.min, a.min >= b.max),
            TestOp::SLt => verdict(a.signed_max < b.signed_min, a.signed_min >= b.signed_max),
            TestOp::UAddOverflows | TestOp::UMulOverflows => {
                verdict(concrete::test(op, bits, a.min, b.min), !concrete::test(op, bits, a.max, b.max))
            }
            TestOp::SAddOverflows => {
                let ends = [(a.signed_min, b.signed_min), (a.signed_max, b.signed_max)];
                by_sides(&ends.map(|(a, b)| side(a.checked_add(b), a < 0)))
            }
            TestOp::SSubOverflows => {
                let ends = [(a.signed_min, b.signed_max), (a.signed_max, b.signed_min)];
                by_sides(&ends.map(|(a, b)| side(a.checked_sub(b), a < 0)))
            }
            TestOp::SMulOverflows => by_sides(&a.corners(b).map(|(a, b)| side(a.checked_mul(b), (a < 0) != (b < 0)))),
        }
    }

    pub(super) fn plus(self, other: Range) -> Range {
        self.sum(other, 0)
    }

    /// a - b = a + !b + 1
    pub(super) fn minus(self, other: Range) -> Range {
        self.sum(other.complement(), 1)
    }

    pub(super) fn times(self, other: Range) -> Range {
        self.loose_product(other).settle()
    }

    pub(super) fn loose_product(self, other: Range) -> Range {
        let mut product = Range::full(self.bits);
        if let Some(max) = self.max.checked_mul(other.max) {
            let min = self.min * other.min;
            product = product.on_arc(min, max - min);
        }
        if let [Some(a), Some(b), Some(c), Some(d)] = self.corners(other).map(|(a, b)| a.checked_mul(b)) {
            let (min, max) = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
            product = product.on_arc(min as u128, max.abs_diff(min));
        }
        // An unknown bit of one factor lands above the other factor's trailing zeros.
        let reach = |a: Range, b: Range| (a.zeros | a.ones).trailing_ones() + b.zeros.trailing_ones();
        let known = mask(reach(self, other).min(reach(other, self)).min(128) as u8);
        let low = self.ones.wrapping_mul(other.ones);
        product.with_bits(!low & known, low & known)
    }

    pub(super) fn quotient(self, divisor: Range) -> Range {
        let by_zero = Range::constant(self.bits, u128::MAX);
        let Some(nonzero) = divisor.without(0) else { return by_zero };
        let quotient = Range::unsigned(self.bits, self.min / nonzero.max, self.max / nonzero.min);
        if divisor.min == 0 { quotient.join(by_zero) } else { quotient }
    }

    pub(super) fn remainder(self, divisor: Range) -> Range {
        if self.max < divisor.min || divisor.max == 0 {
            return self;
        }
        let (min, max) = match divisor.as_constant() {
            Some(k) if self.min / k == self.max / k => (self.min % k, self.max % k),
            _ if divisor.min == 0 => (0, self.max),
            _ => (0, self.max.min(divisor.max - 1)),
        };
        // Taking away a multiple of the divisor leaves the bits below the divisor's lowest one.
        let kept = mask(divisor.zeros.trailing_ones() as u8);
        Range::full(self.bits).bounded(min, max).with_bits(self.zeros & kept, self.ones & kept).settle()
    }

    pub(super) fn signed_quotient(self, divisor: Range) -> Range {
        self.on_magnitudes(divisor, Range::quotient, |a, b| a != b)
    }

    pub(super) fn signed_remainder(self, divisor: Range) -> Range {
        self.on_magnitudes(divisor, Range::remainder, |a, _| a)
    }

    /// Applies an unsigned operation to magnitudes. `is_negated` gives the result's sign from the operands' signs.
    fn on_magnitudes(self, other: Range, op: fn(Range, Range) -> Range, is_negated: fn(bool, bool) -> bool) -> Range {
        let negate_if = |range: Range, negate| if negate { Range::constant(self.bits, 0).minus(range) } else { range };
        let pairs = self.halves().flat_map(|a| other.halves().map(move |b| (a, b)));
        let results = pairs.map(|(a, b)| {
            let (a_negative, b_negative) = (!a.is_non_negative(), !b.is_non_negative());
            negate_if(op(negate_if(a, a_negative), negate_if(b, b_negative)), is_negated(a_negative, b_negative))
        });
        results.reduce(Range::join).expect("a range has a member")
    }

    fn sum(self, other: Range, carry: u128) -> Range {
        let mut sum = Range::full(self.bits);
        for (start, steps) in self.distinct_arcs() {
            for (other_start, other_steps) in other.distinct_arcs() {
                sum =
                    sum.on_arc(start.wrapping_add(other_start).wrapping_add(carry), steps.saturating_add(other_steps));
            }
        }
        // A carry is known where it is the same with all unknown bits clear and with all of them set.
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ greatest);
        sum.with_bits(!least & known, least & known).settle()
    }

    /// The arcs that say something: the two intervals of a range with one sign are the same, and a full one is idle.
    fn distinct_arcs(self) -> impl Iterator<Item = (u128, u128)> {
        let count = if (self.signed_min < 0) == (self.signed_max < 0) { 1 } else { 2 };
        self.arcs().into_iter().take(count).filter(move |&(_, steps)| steps < mask(self.bits))
    }

    fn corners(self, other: Range) -> [(i128, i128); 4] {
        let (a, b) = ([self.signed_min, self.signed_max], [other.signed_min, other.signed_max]);
        [(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])]
    }
}
