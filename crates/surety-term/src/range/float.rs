//! Sets of floats, described by an interval of numbers and whether there may be a NaN.
//!
//! Rounding keeps order, so an operation on the bounds, in the operation's own precision, gives exact bounds.

use super::Range;
use crate::concrete::{self, mask, sign_bit};
use crate::{Conversion, FloatOp};

/// The numbers from `low` to `high`, where the two zeros count as one, and perhaps every NaN. It may be empty.
///
/// Both bounds are values of the width that the floats have.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct FloatRange {
    low: f64,
    high: f64,
    has_nan: bool,
}

const INFINITY: f64 = f64::INFINITY;

impl FloatRange {
    pub const ANY: Self = Self { low: -INFINITY, high: INFINITY, has_nan: true };
    pub(super) const EMPTY: Self = Self { low: INFINITY, high: -INFINITY, has_nan: false };
    pub(super) const NAN: Self = Self { has_nan: true, ..Self::EMPTY };

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high), self.has_nan && other.has_nan)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high), self.has_nan || other.has_nan)
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The least and the greatest member, if all are numbers.
    pub fn ends(self) -> Option<[f64; 2]> {
        (self.has_numbers() && !self.has_nan).then_some([self.low, self.high])
    }

    /// Holds the floats whose patterns lie in the range.
    pub(super) fn of(range: Range) -> Self {
        let halves = range.runs().into_iter().flatten().map(|(first, last)| {
            let [inner, outer] = [first, last].map(|pattern| number(range.bits, pattern));
            let end = if outer.is_nan() { INFINITY.copysign(inner) } else { outer };
            if inner.is_nan() { Self::NAN } else { Self::new(inner.min(end), inner.max(end), outer.is_nan()) }
        });
        halves.fold(Self::EMPTY, Self::join)
    }

    /// The part of a range of patterns that may belong to members.
    pub(super) fn restrict(self, range: Range) -> Option<Range> {
        let (bits, sign) = (range.bits, sign_bit(range.bits));
        let half = |sign: u128, side: Self| {
            let side = side.meet(Self::new(0.0, INFINITY, true));
            let first = if side.has_numbers() { pattern(bits, side.low.abs()) } else { pattern(bits, INFINITY) + 1 };
            let last = if side.has_nan { mask(bits - 1) } else { pattern(bits, side.high.abs()) };
            if side.is_empty() { None } else { range.bounded(sign | first, sign | last).tighten() }
        };
        [half(0, self), half(sign, self.negated())].into_iter().flatten().reduce(Range::join)
    }

    pub(super) fn negated(self) -> Self {
        Self::new(-self.high, -self.low, self.has_nan)
    }

    pub(super) fn magnitudes(self) -> Self {
        let positive = Self::new(0.0, INFINITY, true);
        self.meet(positive).join(self.negated().meet(positive))
    }

    /// The members, with either sign.
    pub(super) fn mirrored(self) -> Self {
        self.join(self.negated())
    }

    /// Holds the result of an operation that gives a float. A unary one ignores `other`.
    pub(super) fn operate(self, op: FloatOp, bits: u8, other: Self) -> Self {
        let apply = |a, b| number(bits, concrete::float(op, bits, [a, b, a].map(|value| pattern(bits, value))));
        let numbers = match op {
            FloatOp::MulAdd => Self::ANY,
            _ if !self.has_numbers() || !other.has_numbers() => Self::EMPTY,
            FloatOp::Div if other.has(0.0) => Self::ANY,
            FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Div => {
                let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| apply(a, b)));
                // Next to zero times infinity, and to infinity by infinity, there are zeros.
                let near_nan =
                    if matches!(op, FloatOp::Mul | FloatOp::Div) { Self::new(0.0, 0.0, true) } else { Self::NAN };
                let results =
                    corners.as_flattened().iter().map(|&c| if c.is_nan() { near_nan } else { Self::new(c, c, false) });
                let hides_nan = |a: Self, b: Self| op == FloatOp::Mul && a.has(0.0) && b.has_infinity();
                let has_nan = hides_nan(self, other) || hides_nan(other, self);
                results.fold(Self { has_nan, ..Self::EMPTY }, Self::join)
            }
            FloatOp::Rem => {
                let limit = below(bits, other.magnitudes().high).max(0.0);
                let has_nan = self.has_infinity() || other.has(0.0);
                Self::new(self.low.clamp(-limit, 0.0), self.high.clamp(0.0, limit), has_nan)
            }
            FloatOp::Sqrt if self.high < 0.0 => Self::NAN,
            FloatOp::Sqrt => Self::new(apply(self.low.max(0.0), 0.0), apply(self.high, 0.0), self.low < 0.0),
            FloatOp::Floor | FloatOp::Ceil | FloatOp::Trunc | FloatOp::Round | FloatOp::RoundTiesEven => {
                Self::new(apply(self.low, 0.0), apply(self.high, 0.0), false)
            }
            FloatOp::Eq | FloatOp::Lt | FloatOp::Le | FloatOp::Unordered => unreachable!("a test gives no float"),
        };
        numbers.join(Self { has_nan: self.has_nan || other.has_nan, ..Self::EMPTY })
    }

    /// Holds the members as floats of another width.
    pub(super) fn rounded(self, bits: u8) -> Self {
        let round = |value| number(bits, pattern(bits, value));
        Self::new(round(self.low), round(self.high), self.has_nan)
    }

    /// Holds the members as integers, unless there are none.
    pub(super) fn integers(self, conversion: Conversion, bits: u8) -> Option<Range> {
        let [low, high] =
            [self.low, self.high].map(|end| concrete::convert(conversion, 64, bits, end.to_bits().into()));
        let numbers = self.has_numbers().then(|| match conversion {
            Conversion::FloatToSigned => Range::signed(bits, concrete::signed(bits, low), concrete::signed(bits, high)),
            _ => Range::unsigned(bits, low, high),
        });
        numbers.into_iter().chain(self.has_nan.then(|| Range::constant(bits, 0))).reduce(Range::join)
    }

    /// The operands for which a test has the outcome. If it cannot, at least one of them is empty.
    pub(super) fn narrow(op: FloatOp, bits: u8, outcome: bool, a: Self, b: Self) -> [Self; 2] {
        let numbers = Self { has_nan: false, ..Self::ANY };
        let is_strict = (op == FloatOp::Lt) == outcome;
        // The numbers that come before some member. Nothing lies below minus infinity.
        let before = |other: Self| match is_strict {
            _ if !other.has_numbers() => Self::EMPTY,
            true if other.high == -INFINITY => Self::EMPTY,
            true => Self::new(-INFINITY, below(bits, other.high), false),
            false => Self::new(-INFINITY, other.high, false),
        };
        let after = |other: Self| before(other.negated()).negated();
        // A NaN on either side is enough to fail a comparison.
        let failing = |allowed: Self, other: Self| if other.has_nan { Self::ANY } else { allowed.join(Self::NAN) };
        let apart = |own: Self, other: Self| match other {
            _ if other.low != other.high => Self::ANY,
            _ if own.low == other.low && own.high == other.high => Self::EMPTY,
            _ if own.low == other.low => Self::new(-below(bits, -own.low), INFINITY, false),
            _ if own.high == other.high => Self::new(-INFINITY, below(bits, own.high), false),
            _ => Self::ANY,
        };
        let [for_a, for_b] = match (op, outcome) {
            (FloatOp::Lt | FloatOp::Le, true) => [before(b), after(a)],
            (FloatOp::Lt | FloatOp::Le, false) => [failing(after(b), b), failing(before(a), a)],
            (FloatOp::Eq, true) => [b.meet(numbers), a.meet(numbers)],
            (FloatOp::Eq, false) => [failing(apart(a, b), b), failing(apart(b, a), a)],
            (_, true) => [failing(Self::EMPTY, b), failing(Self::EMPTY, a)],
            (_, false) => [numbers; 2],
        };
        [a.meet(for_a), b.meet(for_b)]
    }

    fn new(low: f64, high: f64, has_nan: bool) -> Self {
        if low <= high { Self { low, high, has_nan } } else { Self { has_nan, ..Self::EMPTY } }
    }

    fn has_numbers(self) -> bool {
        self.low <= self.high
    }

    fn has(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn has_infinity(self) -> bool {
        self.has(INFINITY) || self.has(-INFINITY)
    }
}

fn number(bits: u8, pattern: u128) -> f64 {
    if bits == 32 { f32::from_bits(pattern as u32).into() } else { f64::from_bits(pattern as u64) }
}

fn pattern(bits: u8, number: f64) -> u128 {
    if bits == 32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
}

/// The next lower float of the width.
fn below(bits: u8, number: f64) -> f64 {
    if bits == 32 { (number as f32).next_down().into() } else { number.next_down() }
}
