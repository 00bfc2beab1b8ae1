//! The ranges of bitwise operations, shifts, counts and changes of width.

use super::Range;
use crate::UnaryOp;
use crate::concrete::{self, mask, signed};

impl Range {
    pub(super) fn complement(self) -> Range {
        let all = mask(self.bits);
        Range {
            min: self.max ^ all,
            max: self.min ^ all,
            signed_min: !self.signed_max,
            signed_max: !self.signed_min,
            zeros: self.ones,
            ones: self.zeros,
            bits: self.bits,
        }
    }

    pub(super) fn count_ones(self) -> Range {
        let min = self.ones.count_ones().max((self.min > 0).into());
        Range::unsigned(self.bits, min.into(), self.possible_ones().count_ones().into())
    }

    pub(super) fn leading_zeros(self) -> Range {
        let count = |value| concrete::unary(UnaryOp::LeadingZeros, self.bits, value);
        Range::unsigned(self.bits, count(self.max), count(self.min))
    }

    pub(super) fn trailing_zeros(self) -> Range {
        let max = if self.min == 0 { self.bits.into() } else { self.ones.trailing_zeros().min(self.max.ilog2()) };
        Range::unsigned(self.bits, self.zeros.trailing_ones().into(), max.into())
    }

    pub(super) fn and(self, other: Range) -> Range {
        // Masking takes away at most the bits that may be set here and clear there.
        let floor = |a: Range, b: Range| a.min.saturating_sub(a.possible_ones() & !b.ones);
        let mut result = Range::full(self.bits)
            .bounded(floor(self, other).max(floor(other, self)), self.max.min(other.max))
            .with_bits(self.zeros | other.zeros, self.ones & other.ones);
        for (a, b) in [(self, other), (other, self)] {
            // Bits that are known to be set here and clear there are always taken away.
            result = result.bounded(0, a.max - (a.ones & b.zeros));
        }
        result.settle()
    }

    /// a | b = !(!a & !b)
    pub(super) fn or(self, other: Range) -> Range {
        let result = self.complement().and(other.complement()).complement();
        result.bounded(0, self.max.saturating_add(other.max)).settle()
    }

    pub(super) fn xor(self, other: Range) -> Range {
        match (self, other) {
            (a, b) | (b, a) if b.max == 0 => return a,
            (a, b) | (b, a) if b.min == mask(b.bits) => return a.complement(),
            _ => {}
        }
        let (known, value) = ((self.zeros | self.ones) & (other.zeros | other.ones), self.ones ^ other.ones);
        let result = Range::full(self.bits).bounded(0, self.max.saturating_add(other.max));
        result.with_bits(!value & known, value & known).settle()
    }

    pub(super) fn shifted_left(self, amount: Range) -> Range {
        let bits = self.bits;
        let zero = Range::constant(bits, 0);
        if amount.min >= bits.into() {
            return zero;
        }
        let (least, most) = (amount.min as u8, amount.max.min(u128::from(bits) - 1) as u8);
        let factor = Range::full(bits).bounded(1 << least, 1 << most).with_bits(mask(least), 0).settle();
        let mut result = self.loose_product(factor);
        if least == most {
            result = result.with_bits(self.zeros << least, self.ones << least);
        }
        if amount.max >= bits.into() { result.settle().join(zero) } else { result.settle() }
    }

    pub(super) fn shifted_right(self, amount: Range) -> Range {
        let (least, most) = (amount.min.min(128) as u32, amount.max.min(128) as u32);
        let mut result = Range::full(self.bits).bounded(self.min.unbounded_shr(most), self.max.unbounded_shr(least));
        if least == most {
            result = result.with_bits(self.zeros.unbounded_shr(least), self.ones.unbounded_shr(least));
        }
        result.settle()
    }

    pub(super) fn signed_shifted_right(self, amount: Range) -> Range {
        let (least, most) = (amount.min.min(127), amount.max.min(127));
        let min = (self.signed_min >> least).min(self.signed_min >> most);
        let max = (self.signed_max >> least).max(self.signed_max >> most);
        let mut result = Range::full(self.bits).signed_bounded(min, max);
        if least == most {
            let shift = |known| (signed(self.bits, known) >> least) as u128;
            result = result.with_bits(shift(self.zeros), shift(self.ones));
        }
        result.settle()
    }

    pub(super) fn extracted(self, low: u8, bits: u8) -> Range {
        let (min, max) = (self.min >> low, self.max >> low);
        let (signed_min, signed_max) = (self.signed_min >> low, self.signed_max >> low);
        Range::full(bits)
            .on_arc(min, max - min)
            .on_arc(signed_min as u128, signed_max.abs_diff(signed_min))
            .with_bits(self.zeros >> low, self.ones >> low)
            .settle()
    }

    pub(super) fn concatenated(self, low: Range) -> Range {
        let join = |high: u128, rest: u128| (high << low.bits) | rest;
        Range {
            min: join(self.min, low.min),
            max: join(self.max, low.max),
            signed_min: join(self.signed_min as u128, low.min) as i128,
            signed_max: join(self.signed_max as u128, low.max) as i128,
            zeros: join(self.zeros, low.zeros),
            ones: join(self.ones, low.ones),
            bits: self.bits + low.bits,
        }
    }

    pub(super) fn zero_extended(self, bits: u8) -> Range {
        Range::constant(bits - self.bits, 0).concatenated(self)
    }

    pub(super) fn sign_extended(self, bits: u8) -> Range {
        let extend = |value| signed(self.bits, value) as u128 & mask(bits);
        let [min, max, zeros, ones] = [self.min, self.max, self.zeros, self.ones].map(extend);
        Range { min, max, zeros, ones, bits, ..self }
    }
}
