//! Normalising and rounding, which every inexact operation ends with.
//!
//! A significand's lowest bit may be sticky: set if anything non-zero was dropped below it.

use super::Circuit;
use super::format::{EXPONENT_BITS, Number};
use crate::{BinaryOp, Term, TestOp};

impl Circuit<'_> {
    /// Shifts the significand until its top bit is set, unless it is zero.
    pub(super) fn normalise(&mut self, number: Number) -> Number {
        self.normalise_by(number, self.terms.bits(number.significand) - 1)
    }

    /// The same for a significand that is zero or has at most `most` leading zeros.
    pub(super) fn normalise_by(&mut self, number: Number, most: u8) -> Number {
        let Number { mut significand, exponent } = number;
        let mut count = self.terms.constant(1, 0);
        for stage in (0..=most.ilog2()).rev() {
            let top = self.top(significand, 1 << stage);
            let is_clear = self.terms.test_constant(TestOp::Eq, top, 0);
            let shifted = self.terms.binary_constant(BinaryOp::Shl, significand, 1 << stage);
            significand = self.terms.select(is_clear, shifted, significand);
            count = self.terms.concat(count, is_clear);
        }
        let count = self.terms.zero_extend(count, EXPONENT_BITS);
        Number { significand, exponent: self.terms.sub(exponent, count) }
    }

    /// Shifts right by an unsigned exponent difference, and leaves the lowest bit sticky.
    pub(super) fn shift_right_sticky(&mut self, mut value: Term, amount: Term) -> Term {
        let bits = self.terms.bits(value);
        let stages = bits.ilog2() as u8 + 1;
        // All the stages together shift everything out, so they serve for any greater amount too.
        let excess = self.terms.extract(amount, stages, EXPONENT_BITS - stages);
        let too_far = self.is_nonzero(excess);
        let mut sticky = Term::FALSE;
        for stage in 0..stages {
            let asked = self.terms.extract(amount, stage, 1);
            let active = self.terms.or(asked, too_far);
            let dropped = self.terms.extract(value, 0, 1 << stage);
            let has_ones = self.is_nonzero(dropped);
            let lost = self.terms.and(active, has_ones);
            sticky = self.terms.or(sticky, lost);
            let shifted = self.terms.binary_constant(BinaryOp::LShr, value, 1 << stage);
            value = self.terms.select(active, shifted, value);
        }
        let sticky = self.terms.zero_extend(sticky, bits);
        self.terms.or(value, sticky)
    }

    /// The magnitude of the float nearest to a normalised number. It may be zero, subnormal or infinite.
    pub(super) fn round(&mut self, number: Number) -> Term {
        let format = self.format;
        let significand = self.with_guard_and_sticky(number.significand);
        let is_nonzero = self.top(significand, 1);

        let [zero, one] = [0, 1].map(|value| self.terms.constant(EXPONENT_BITS, value));
        let is_tiny = self.terms.slt(number.exponent, one);
        let shortfall = self.terms.sub(one, number.exponent);
        let shift = self.terms.select(is_tiny, shortfall, zero);
        let significand = self.shift_right_sticky(significand, shift);

        let [sticky, guard, odd] = [0, 1, 2].map(|bit| self.terms.extract(significand, bit, 1));
        let breaks_tie = self.terms.or(sticky, odd);
        let up = self.terms.and(guard, breaks_tie);
        let up = self.terms.zero_extend(up, format.bits - 1);

        // A carry out of the fraction raises the exponent, and reaches infinity from the greatest finite value.
        let field = self.terms.select(is_tiny, zero, number.exponent);
        let field = self.terms.extract(field, 0, format.exponent_bits());
        let fraction = self.terms.extract(significand, 2, format.fraction_bits());
        let truncated = self.terms.concat(field, fraction);
        let rounded = self.terms.add(truncated, up);

        let fits = self.terms.test_constant(TestOp::SLt, number.exponent, format.special_exponent());
        let (overflows, is_zero) = (self.terms.not(fits), self.terms.not(is_nonzero));
        let magnitude = self.magnitude_if(overflows, format.infinity(), rounded);
        self.magnitude_if(is_zero, 0, magnitude)
    }

    /// Cuts or pads a significand to the precision, a guard bit and a sticky bit.
    fn with_guard_and_sticky(&mut self, significand: Term) -> Term {
        let (bits, kept) = (self.terms.bits(significand), self.format.precision + 1);
        if bits <= kept {
            return self.pad(significand, kept + 1);
        }
        let (top, rest) = (self.top(significand, kept), self.terms.extract(significand, 0, bits - kept));
        let sticky = self.is_nonzero(rest);
        self.terms.concat(top, sticky)
    }
}
