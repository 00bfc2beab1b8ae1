//! The fields of a float: taking a pattern apart, and putting one together.

use super::Circuit;
use crate::concrete::mask;
use crate::{Term, TestOp};

/// The width of exponents within a circuit. They are signed, and no intermediate result comes near the limits.
pub(super) const EXPONENT_BITS: u8 = 14;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub bits: u8,
    /// The bits of a significand, the hidden one included.
    pub precision: u8,
}

/// An operand. Its `number` means nothing if it is infinite or NaN.
#[derive(Clone, Copy)]
pub(super) struct Float {
    pub negative: Term,
    /// The pattern without its sign.
    pub magnitude: Term,
    pub number: Number,
    pub is_zero: Term,
    pub is_infinite: Term,
    pub is_nan: Term,
}

/// A finite magnitude of any precision.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub significand: Term,
    /// The biased exponent of the significand's top bit.
    pub exponent: Term,
}

impl Format {
    pub fn of(bits: u8) -> Format {
        Format { bits, precision: if bits == 32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } as u8 }
    }

    pub fn fraction_bits(self) -> u8 {
        self.precision - 1
    }

    pub fn exponent_bits(self) -> u8 {
        self.bits - self.precision
    }

    pub fn bias(self) -> u128 {
        mask(self.exponent_bits() - 1)
    }

    /// The exponent field of infinities and NaNs.
    pub fn special_exponent(self) -> u128 {
        mask(self.exponent_bits())
    }

    pub fn infinity(self) -> u128 {
        self.special_exponent() << self.fraction_bits()
    }
}

impl Circuit<'_> {
    pub(super) fn unpack(&mut self, pattern: Term) -> Float {
        let format = self.format;
        let negative = self.top(pattern, 1);
        let magnitude = self.terms.extract(pattern, 0, format.bits - 1);
        let field = self.top(magnitude, format.exponent_bits());
        let fraction = self.terms.extract(pattern, 0, format.fraction_bits());
        let (is_normal, has_fraction) = (self.is_nonzero(field), self.is_nonzero(fraction));
        let terms = &mut *self.terms;
        let is_special = terms.test_constant(TestOp::Eq, field, format.special_exponent());
        // A subnormal has the scale of the least normal, and no hidden bit.
        let one = terms.constant(format.exponent_bits(), 1);
        let exponent = terms.select(is_normal, field, one);
        let number = Number {
            significand: terms.concat(is_normal, fraction),
            exponent: terms.zero_extend(exponent, EXPONENT_BITS),
        };
        let no_fraction = terms.not(has_fraction);
        Float {
            negative,
            magnitude,
            number,
            is_zero: terms.select(is_normal, Term::FALSE, no_fraction),
            is_infinite: terms.and(is_special, no_fraction),
            is_nan: terms.and(is_special, has_fraction),
        }
    }

    /// The pattern of a result. NaN overrides infinity, which overrides the magnitude.
    pub(super) fn pack(&mut self, negative: Term, magnitude: Term, is_infinite: Term, is_nan: Term) -> Term {
        let format = self.format;
        let magnitude = self.magnitude_if(is_infinite, format.infinity(), magnitude);
        let pattern = self.terms.concat(negative, magnitude);
        let nan = self.terms.constant(format.bits, format.infinity() | (1 << (format.fraction_bits() - 1)));
        self.terms.select(is_nan, nan, pattern)
    }

    pub(super) fn magnitude_if(&mut self, condition: Term, constant: u128, otherwise: Term) -> Term {
        let constant = self.terms.constant(self.format.bits - 1, constant);
        self.terms.select(condition, constant, otherwise)
    }
}
