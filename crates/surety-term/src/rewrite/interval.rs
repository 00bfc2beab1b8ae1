//! Comparisons with a constant, seen as membership in an interval that may wrap around.
//!
//! An interval can be pulled back through an offset, a scale, a quotient or an extension. The innermost term for
//! which it is still one comparison gives the result.

use crate::concrete::{mask, sign_bit, signed, signed_limits};
use crate::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp};

/// How many operations an interval is pulled back through at once.
const MAX_PULLS: u32 = 4;

/// A set of values of one width.
#[derive(Clone, Copy)]
pub(super) enum Values {
    /// Every value, or none.
    Every(bool),
    /// From `first` upwards to `last`, wrapping if need be. It is never every value.
    Arc { bits: u8, first: u128, last: u128 },
}

/// A condition that takes at most one test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    Decided(bool),
    Test { op: TestOp, term: Term, constant: u128, negated: bool },
}

impl Values {
    /// The values `x` for which `x op k` holds, if `op` is a comparison.
    pub fn passing(op: TestOp, bits: u8, k: u128) -> Option<Values> {
        let below = |least| if k == least { Values::Every(false) } else { Values::arc(bits, least, k.wrapping_sub(1)) };
        match op {
            TestOp::Eq => Some(Values::arc(bits, k, k)),
            TestOp::ULt => Some(below(0)),
            TestOp::SLt => Some(below(sign_bit(bits))),
            _ => None,
        }
    }

    pub fn flip_if(self, flip: bool) -> Values {
        match self {
            Values::Every(every) => Values::Every(every != flip),
            Values::Arc { bits, first, last } if flip => Values::arc(bits, last.wrapping_add(1), first.wrapping_sub(1)),
            Values::Arc { .. } => self,
        }
    }

    /// The common values, as two sets: arcs can overlap at both ends.
    pub fn intersection(self, other: Values) -> [Values; 2] {
        let none = Values::Every(false);
        match (self, other) {
            (Values::Every(every), rest) | (rest, Values::Every(every)) => [if every { rest } else { none }, none],
            (Values::Arc { bits, first, last }, Values::Arc { first: start, last: end, .. }) => {
                // Count from `first`, so that only the other arc can wrap.
                let [last, start, end] = [last, start, end].map(|value| value.wrapping_sub(first) & mask(bits));
                let part = |from: u128, to: u128| match from <= last {
                    true => Values::arc(bits, from.wrapping_add(first), to.min(last).wrapping_add(first)),
                    false => none,
                };
                if start <= end { [part(start, end), none] } else { [part(start, last), part(0, end)] }
            }
        }
    }

    fn arc(bits: u8, first: u128, last: u128) -> Values {
        let (first, last) = (first & mask(bits), last & mask(bits));
        if last.wrapping_add(1) & mask(bits) == first { Values::Every(true) } else { Values::Arc { bits, first, last } }
    }

    fn between(bits: u8, min: u128, max: u128) -> Values {
        let max = max.min(mask(bits));
        if min <= max { Values::arc(bits, min, max) } else { Values::Every(false) }
    }

    fn signed_between(bits: u8, min: i128, max: i128) -> Values {
        let (least, greatest) = signed_limits(bits);
        let (min, max) = (min.max(least), max.min(greatest));
        if min <= max { Values::arc(bits, min as u128, max as u128) } else { Values::Every(false) }
    }
}

impl Terms {
    /// Whether `term` is among `values`, as one test on the innermost term that allows it.
    pub(super) fn innermost_check(&self, mut term: Term, mut values: Values, mut signed: bool) -> Option<Check> {
        let mut best = self.single_check(term, values, signed);
        for _ in 0..MAX_PULLS {
            let Values::Arc { first, last, .. } = values else { break };
            let Some(pulled) = self.pull_back(term, first, last, signed) else { break };
            (term, values, signed) = pulled;
            best = self.single_check(term, values, signed).or(best);
        }
        best
    }

    /// Whether `term` is among `values`, as one test on it. `signed` is the order to try first.
    pub(super) fn single_check(&self, term: Term, values: Values, signed: bool) -> Option<Check> {
        let (bits, first, last) = match values {
            Values::Every(every) => return Some(Check::Decided(every)),
            Values::Arc { bits, first, last } => (bits, first, last),
        };
        let range = self.range(term);
        let signed = signed && !range.is_non_negative();
        [signed, !signed].into_iter().find_map(|signed| {
            // Flipping the sign bit turns the signed order into the unsigned one.
            let (less, bias, ends) = match signed {
                true => (TestOp::SLt, sign_bit(bits), [range.signed_min() as u128, range.signed_max() as u128]),
                false => (TestOp::ULt, 0, [range.min(), range.max()]),
            };
            let [min, max] = ends.map(|end| (end ^ bias) & mask(bits));
            let (outside, low, high) = unwrapped(first ^ bias, last ^ bias);
            let (low, high) = (low.max(min), high.min(max));
            let (op, constant, negated) = match (low == min, high == max) {
                _ if low > high => return Some(Check::Decided(outside)),
                (true, true) => return Some(Check::Decided(!outside)),
                _ if low == high => (TestOp::Eq, low, false),
                (true, false) if high + 1 == max => (TestOp::Eq, max, true),
                (false, true) if low - 1 == min => (TestOp::Eq, min, true),
                (true, false) => (less, high + 1, false),
                (false, true) => (less, low, true),
                (false, false) => return None,
            };
            Some(Check::Test { op, term, constant: constant ^ bias, negated: negated != outside })
        })
    }

    pub(super) fn check_term(&mut self, check: Check) -> Term {
        match check {
            Check::Decided(outcome) => self.boolean(outcome),
            Check::Test { op, term, constant, negated } => {
                let test = self.test_constant(op, term, constant);
                self.not_if(negated, test)
            }
        }
    }

    /// An operand of `term`, its values that put `term` on the arc, and whether they are best read as signed.
    fn pull_back(&self, term: Term, first: u128, last: u128, is_signed: bool) -> Option<(Term, Values, bool)> {
        let bits = self.bits(term);
        let by_unsigned = |x: Term, source: &dyn Fn(u128, u128) -> (u128, u128)| {
            let (outside, low, high) = unwrapped(first, last);
            let (min, max) = source(low, high);
            Some((x, Values::between(self.bits(x), min, max).flip_if(outside), false))
        };
        let by_signed = |x: Term, source: &dyn Fn(i128, i128) -> (i128, i128)| {
            let bias = sign_bit(bits);
            let (outside, low, high) = unwrapped(first ^ bias, last ^ bias);
            let (min, max) = source(signed(bits, low ^ bias), signed(bits, high ^ bias));
            Some((x, Values::signed_between(self.bits(x), min, max).flip_if(outside), true))
        };
        let by_arc = |x, first, last| Some((x, Values::arc(bits, first, last), is_signed));
        // L <= x + K <= H is L - K <= x <= H - K, and likewise for K - x.
        if let Some((x, k)) = self.as_binary_constant(BinaryOp::Add, term) {
            return by_arc(x, first.wrapping_sub(k), last.wrapping_sub(k));
        }
        if let Some((k, x)) = self.as_reflection(term) {
            return by_arc(x, k.wrapping_sub(last), k.wrapping_sub(first));
        }
        // L <= x * K <= H is ceil(L / K) <= x <= floor(H / K), if the product does not wrap.
        if let Some((x, k)) = self.as_exactly_scaled(term) {
            return by_unsigned(x, &|low, high| (low.div_ceil(k), high / k));
        }
        if let Some((x, k)) = self.as_scaled(term) {
            let exact = self.range(x).decide(TestOp::SMulOverflows, Range::constant(bits, k)) == Some(false);
            if let (true, k @ 1..) = (exact, signed(bits, k)) {
                let ceiling = |value: i128| value.div_euclid(k) + i128::from(value.rem_euclid(k) != 0);
                return by_signed(x, &|low, high| (ceiling(low), high.div_euclid(k)));
            }
            // x * K == C is x == C * K^-1, for odd K.
            let only = (first == last && k % 2 == 1).then(|| first.wrapping_mul(odd_inverse(k)))?;
            return by_arc(x, only, only);
        }
        // L <= x / K <= H is L * K <= x <= H * K + K - 1.
        if let Some((x, k)) = self.as_quotient(term) {
            return by_unsigned(x, &|low, high| match low.checked_mul(k) {
                Some(min) => (min, high.saturating_mul(k).saturating_add(k - 1)),
                None => (1, 0),
            });
        }
        if let Some((x, k)) = self.as_binary_constant(BinaryOp::SDiv, term)
            && let k @ 1.. = signed(bits, k)
        {
            // Division truncates, so the remainder reaches away from zero.
            return by_signed(x, &|low, high| {
                let (low, high) = (low.max(i128::MIN / k), high.min(i128::MAX / k));
                if low > high {
                    return (1, 0);
                }
                let min = (low * k).saturating_sub(if low <= 0 { k - 1 } else { 0 });
                (min, (high * k).saturating_add(if high >= 0 { k - 1 } else { 0 }))
            });
        }
        match self.node(term) {
            Node::Unary(UnaryOp::Not, x) => by_arc(x, !last, !first),
            // x ^ K == C is x == C ^ K.
            Node::Binary(BinaryOp::Xor, x, k) if first == last => {
                let only = first ^ self.as_constant(k)?;
                by_arc(x, only, only)
            }
            Node::ZeroExtend(x) => by_unsigned(x, &|low, high| (low, high)),
            Node::SignExtend(x) => by_signed(x, &|low, high| (low, high)),
            _ => None,
        }
    }
}

/// An arc as a plain interval, and whether the arc is what lies outside it.
fn unwrapped(first: u128, last: u128) -> (bool, u128, u128) {
    if first <= last { (false, first, last) } else { (true, last + 1, first - 1) }
}

/// The inverse of an odd number modulo 2^128. Each step of Newton's method doubles the correct bits, from three.
fn odd_inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |inverse, _| inverse.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(inverse))))
}
