//! Sets of values, described by an unsigned interval, a signed interval and known bits.

mod arithmetic;
mod bitwise;
mod float;
mod float_terms;
mod narrow;
mod pool;
mod transfer;

pub use float::FloatRange;
pub use float_terms::{FloatFacts, Knowledge};
pub(crate) use pool::{RangeId, RangePool};

use crate::concrete::{mask, sign_bit, signed, signed_limits};

/// The values of one width that lie in both intervals and agree with the known bits.
///
/// A range is never empty, and each of its four bounds is a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Range {
    min: u128,
    max: u128,
    signed_min: i128,
    signed_max: i128,
    zeros: u128,
    ones: u128,
    bits: u8,
}

impl Range {
    #[inline]
    pub fn full(bits: u8) -> Range {
        assert!((1..=128).contains(&bits), "a range has 1 to 128 bits, not {bits}");
        let (signed_min, signed_max) = signed_limits(bits);
        Range { min: 0, max: mask(bits), signed_min, signed_max, zeros: 0, ones: 0, bits }
    }

    /// The low `bits` bits of `value`, and nothing else.
    #[inline]
    pub fn constant(bits: u8, value: u128) -> Range {
        let value = value & mask(bits);
        let (signed, zeros) = (signed(bits, value), value ^ mask(bits));
        Range { min: value, max: value, signed_min: signed, signed_max: signed, zeros, ones: value, bits }
    }

    /// The values from `min` to `max` that the width can hold. There must be one.
    pub fn unsigned(bits: u8, min: u128, max: u128) -> Range {
        let range = Range::full(bits).bounded(min, max).tighten();
        range.unwrap_or_else(|| panic!("no value of {bits} bits lies in {min}..={max}"))
    }

    /// The values from `min` to `max` that the width can hold. There must be one.
    pub fn signed(bits: u8, min: i128, max: i128) -> Range {
        let range = Range::full(bits).signed_bounded(min, max).tighten();
        range.unwrap_or_else(|| panic!("no value of {bits} bits lies in {min}..={max}"))
    }

    #[inline]
    pub fn bits(self) -> u8 {
        self.bits
    }

    #[inline]
    pub fn min(self) -> u128 {
        self.min
    }

    #[inline]
    pub fn max(self) -> u128 {
        self.max
    }

    #[inline]
    pub fn signed_min(self) -> i128 {
        self.signed_min
    }

    #[inline]
    pub fn signed_max(self) -> i128 {
        self.signed_max
    }

    /// The bits within the width that are zero in every member.
    #[inline]
    pub fn known_zeros(self) -> u128 {
        self.zeros
    }

    #[inline]
    pub fn known_ones(self) -> u128 {
        self.ones
    }

    /// The bits that may be one in some member.
    #[inline]
    pub fn possible_ones(self) -> u128 {
        self.zeros ^ mask(self.bits)
    }

    #[inline]
    pub fn as_constant(self) -> Option<u128> {
        (self.min == self.max).then_some(self.min)
    }

    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.signed_min >= 0
    }

    #[inline]
    pub fn contains(self, value: u128) -> bool {
        (self.min..=self.max).contains(&value)
            && (self.signed_min..=self.signed_max).contains(&signed(self.bits, value))
            && value & self.zeros == 0
            && value & self.ones == self.ones
    }

    /// The member of least magnitude, read as signed. A tie goes to the positive one.
    pub fn nearest_zero(self) -> u128 {
        let below = signed(self.bits, self.max);
        if below < 0 && below.unsigned_abs() < self.min { self.max } else { self.min }
    }

    /// The values in both ranges, if there are any.
    pub fn meet(self, other: Range) -> Option<Range> {
        assert_eq!(self.bits, other.bits, "ranges have the same width");
        let both = self.intersected(other);
        if both == self || both == other { Some(both) } else { both.tighten() }
    }

    /// The least range that holds both.
    pub fn join(self, other: Range) -> Range {
        assert_eq!(self.bits, other.bits, "ranges have the same width");
        Range {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            signed_min: self.signed_min.min(other.signed_min),
            signed_max: self.signed_max.max(other.signed_max),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            bits: self.bits,
        }
    }

    /// A range that holds every other member, if there is one. Only a value at a bound can be taken out.
    pub fn without(self, value: u128) -> Option<Range> {
        if !self.contains(value) {
            return Some(self);
        }
        if self.min == self.max {
            return None;
        }
        let mut rest = self;
        rest.min += u128::from(value == self.min);
        rest.max -= u128::from(value == self.max);
        rest.signed_min += i128::from(signed(self.bits, value) == self.signed_min);
        rest.signed_max -= i128::from(signed(self.bits, value) == self.signed_max);
        rest.tighten()
    }
}

/// These steps add constraints and leave the range loose. `tighten` or `settle` must follow.
impl Range {
    fn bounded(self, min: u128, max: u128) -> Range {
        Range { min: self.min.max(min), max: self.max.min(max), ..self }
    }

    fn signed_bounded(self, min: i128, max: i128) -> Range {
        Range { signed_min: self.signed_min.max(min), signed_max: self.signed_max.min(max), ..self }
    }

    fn with_bits(self, zeros: u128, ones: u128) -> Range {
        let all = mask(self.bits);
        Range { zeros: self.zeros | (zeros & all), ones: self.ones | (ones & all), ..self }
    }

    /// Keeps the values that counting up from `start`, with wrapping, reaches within `steps` steps.
    fn on_arc(mut self, start: u128, steps: u128) -> Range {
        let all = mask(self.bits);
        if steps < all {
            let (first, last) = (start & all, start.wrapping_add(steps) & all);
            if first <= last {
                self = self.bounded(first, last);
            }
            let (first, last) = (signed(self.bits, first), signed(self.bits, last));
            if first <= last {
                self = self.signed_bounded(first, last);
            }
        }
        self
    }

    fn intersected(self, other: Range) -> Range {
        self.bounded(other.min, other.max)
            .signed_bounded(other.signed_min, other.signed_max)
            .with_bits(other.zeros, other.ones)
    }

    /// Moves every bound onto a member and learns the bits that the bounds imply.
    ///
    /// The two intervals meet in at most one run of non-negative values and one run of negative values.
    fn tighten(self) -> Option<Range> {
        if self.zeros & self.ones != 0 {
            return None;
        }
        match self.runs().map(|run| run.and_then(|(first, last)| self.tight_run(first, last))) {
            [Some(lower), Some(upper)] => Some(lower.join(upper)),
            [lower, upper] => lower.or(upper),
        }
    }

    /// Tightens the result of a transfer function, which has a member because its operands do.
    fn settle(self) -> Range {
        let tight = self.tighten();
        debug_assert!(tight.is_some(), "{self:?} is empty");
        tight.unwrap_or_else(|| Range::full(self.bits))
    }

    /// The bounds of the non-negative members and of the negative members, as unsigned values.
    fn runs(self) -> [Option<(u128, u128)>; 2] {
        let run = |first: i128, last: i128| {
            let pattern = |value: i128| value as u128 & mask(self.bits);
            let run = (self.min.max(pattern(first)), self.max.min(pattern(last)));
            (first <= last && run.0 <= run.1).then_some(run)
        };
        [run(self.signed_min.max(0), self.signed_max), run(self.signed_min, self.signed_max.min(-1))]
    }

    /// The non-negative part and the negative part, where they exist.
    fn halves(self) -> impl Iterator<Item = Range> {
        self.runs().into_iter().flatten().filter_map(move |(first, last)| self.tight_run(first, last))
    }

    /// The values from `first` to `last`, which have one sign, that agree with the known bits.
    fn tight_run(self, first: u128, last: u128) -> Option<Range> {
        let (bits, all) = (self.bits, mask(self.bits));
        let min = next_matching(first, self.zeros, self.ones, all)?;
        let max = next_matching(last ^ all, self.ones, self.zeros, all)? ^ all;
        if min > max {
            return None;
        }
        debug_assert_eq!(min & sign_bit(bits), max & sign_bit(bits));
        let shared = all & !u128::MAX.unbounded_shr((min ^ max).leading_zeros());
        let (zeros, ones) = (self.zeros | (shared & !min), self.ones | (shared & min));
        Some(Range { min, max, signed_min: signed(bits, min), signed_max: signed(bits, max), zeros, ones, bits })
    }

    /// Both intervals, each as its start and its number of steps.
    fn arcs(self) -> [(u128, u128); 2] {
        [(self.min, self.max - self.min), (self.signed_min as u128, self.signed_max.abs_diff(self.signed_min))]
    }
}

/// The least value from `from` to `all` that has the given bits clear and set.
#[inline]
fn next_matching(from: u128, zeros: u128, ones: u128, all: u128) -> Option<u128> {
    let wrong = (from & zeros) | (!from & ones);
    if wrong == 0 {
        return Some(from);
    }
    // A clear bit at or above the highest wrong one must be raised. Below it, only the required bits stay.
    let raisable = !from & !zeros & all & (u128::MAX << wrong.ilog2());
    let raised = raisable & raisable.wrapping_neg();
    (raised != 0).then(|| (from & !(raised - 1)) | raised | ones)
}
