//! Rounding a float to a whole number, done on the pattern itself.

use super::Circuit;
use super::format::Float;
use crate::concrete::mask;
use crate::{BinaryOp, FloatOp, Term, TestOp};

impl Circuit<'_> {
    pub(super) fn round_to_integer(&mut self, op: FloatOp, a: Float) -> Term {
        let format = self.format;
        let (bits, fraction_bits) = (format.bits - 1, format.fraction_bits());
        let [half, one] = [format.bias() - 1, format.bias()].map(|exponent| exponent << fraction_bits);

        // From one upwards, the bits below the point are a mask that shrinks as the exponent grows.
        let power = self.terms.binary_constant(BinaryOp::Sub, a.number.exponent, format.bias());
        let power = self.terms.zero_extend(power, bits);
        let fraction = self.terms.constant(bits, mask(fraction_bits));
        let below_point = self.terms.binary(BinaryOp::LShr, fraction, power);
        let whole = self.terms.not(below_point);
        let under_half = self.terms.binary_constant(BinaryOp::LShr, below_point, 1);
        let exactly_half = self.terms.binary(BinaryOp::Xor, below_point, under_half);

        // What to add before truncating, and whether a magnitude below one becomes one.
        let zero = self.terms.constant(bits, 0);
        let half = self.terms.constant(bits, half);
        let (increment, reaches_one) = match op {
            FloatOp::Floor | FloatOp::Ceil => {
                let away = if op == FloatOp::Floor { a.negative } else { self.terms.not(a.negative) };
                (self.terms.select(away, below_point, zero), self.terms.select(a.is_zero, Term::FALSE, away))
            }
            FloatOp::Round => (exactly_half, self.terms.ule(half, a.magnitude)),
            FloatOp::RoundTiesEven => {
                // Between one and two the unit is the exponent's lowest bit, which is set because the bias is odd.
                let unit = self.terms.binary_constant(BinaryOp::Shl, exactly_half, 1);
                let parity = self.terms.and(a.magnitude, unit);
                let is_odd = self.is_nonzero(parity);
                (self.terms.select(is_odd, exactly_half, under_half), self.terms.ult(half, a.magnitude))
            }
            _ => (zero, Term::FALSE),
        };
        let raised = self.terms.add(a.magnitude, increment);
        let large = self.terms.and(raised, whole);
        let small = self.magnitude_if(reaches_one, one, zero);
        let is_small = self.terms.test_constant(TestOp::ULt, a.number.exponent, format.bias());
        let magnitude = self.terms.select(is_small, small, large);
        self.pack(a.negative, magnitude, Term::FALSE, a.is_nan)
    }
}
