//! Circuits for conversions between floats and integers.

use super::Circuit;
use super::format::{EXPONENT_BITS, Format, Number};
use crate::concrete::{mask, sign_bit};
use crate::{BinaryOp, Conversion, Term, Terms, TestOp};

pub(super) fn lower(terms: &mut Terms, conversion: Conversion, a: Term, to_bits: u8) -> Term {
    let from_bits = terms.bits(a);
    match conversion {
        Conversion::FloatToFloat => Circuit::new(terms, to_bits).reformat(a),
        Conversion::FloatToSigned => Circuit::new(terms, from_bits).truncate_signed(a, to_bits),
        Conversion::FloatToUnsigned => Circuit::new(terms, from_bits).truncate_unsigned(a, to_bits),
        Conversion::SignedToFloat => {
            let negative = terms.extract(a, from_bits - 1, 1);
            let magnitude = negate_if(terms, negative, a);
            Circuit::new(terms, to_bits).nearest_float(negative, magnitude)
        }
        Conversion::UnsignedToFloat => Circuit::new(terms, to_bits).nearest_float(Term::FALSE, a),
    }
}

impl Circuit<'_> {
    fn reformat(&mut self, pattern: Term) -> Term {
        let source = Format::of(self.terms.bits(pattern));
        let a = Circuit { terms: self.terms, format: source }.unpack(pattern);
        let rebias = self.format.bias().wrapping_sub(source.bias());
        let exponent = self.terms.binary_constant(BinaryOp::Add, a.number.exponent, rebias);
        let number = self.normalise(Number { exponent, ..a.number });
        let magnitude = self.round(number);
        self.pack(a.negative, magnitude, a.is_infinite, a.is_nan)
    }

    fn nearest_float(&mut self, negative: Term, integer: Term) -> Term {
        let bits = self.terms.bits(integer).max(2);
        let number = Number {
            significand: self.terms.zero_extend(integer, bits),
            exponent: self.terms.constant(EXPONENT_BITS, self.format.bias() + u128::from(bits) - 1),
        };
        let number = self.normalise(number);
        let magnitude = self.round(number);
        self.terms.concat(negative, magnitude)
    }

    fn truncate_signed(&mut self, pattern: Term, bits: u8) -> Term {
        let a = self.unpack(pattern);
        let magnitude = self.whole_part(a.number, bits);
        let exact = negate_if(self.terms, a.negative, magnitude);
        let [min, max, zero] = [sign_bit(bits), mask(bits - 1), 0].map(|value| self.terms.constant(bits, value));
        let limit = self.terms.select(a.negative, min, max);
        let fits = self.is_below_power(a.number, bits - 1);
        let result = self.terms.select(fits, exact, limit);
        self.terms.select(a.is_nan, zero, result)
    }

    fn truncate_unsigned(&mut self, pattern: Term, bits: u8) -> Term {
        let a = self.unpack(pattern);
        let exact = self.whole_part(a.number, bits);
        let [max, zero] = [mask(bits), 0].map(|value| self.terms.constant(bits, value));
        let fits = self.is_below_power(a.number, bits);
        let result = self.terms.select(fits, exact, max);
        let gives_zero = self.any([a.is_nan, a.negative]);
        self.terms.select(gives_zero, zero, result)
    }

    /// The integer part of a number below 2^bits.
    fn whole_part(&mut self, number: Number, bits: u8) -> Term {
        let width = bits.max(self.format.precision);
        let aligned = self.pad(number.significand, width);
        let top_exponent = self.terms.constant(EXPONENT_BITS, self.format.bias() + u128::from(width) - 1);
        let shift = self.terms.sub(top_exponent, number.exponent);
        let shift = self.terms.zero_extend(shift, width);
        let whole = self.terms.binary(BinaryOp::LShr, aligned, shift);
        self.terms.extract(whole, 0, bits)
    }

    /// Whether an operand's magnitude is below 2^power. Infinity's exponent is too great for any power up to 128.
    fn is_below_power(&mut self, number: Number, power: u8) -> Term {
        self.terms.test_constant(TestOp::ULt, number.exponent, self.format.bias() + u128::from(power))
    }
}

fn negate_if(terms: &mut Terms, condition: Term, value: Term) -> Term {
    let zero = terms.constant(terms.bits(value), 0);
    let negated = terms.sub(zero, value);
    terms.select(condition, negated, value)
}
