//! Circuits for sums, products, quotients, remainders and square roots.

use super::Circuit;
use super::format::{Float, Number};
use crate::{BinaryOp, Term, TestOp};

impl Circuit<'_> {
    pub(super) fn add(&mut self, a: Float, b: Float) -> Term {
        let b_is_larger = self.terms.ult(a.magnitude, b.magnitude);
        let (negative, magnitude) = self.signed_sum((a.negative, a.number), (b.negative, b.number), b_is_larger);
        let is_nan = self.any([a.is_nan, b.is_nan]);
        self.pack_sum([(a.negative, a.is_infinite), (b.negative, b.is_infinite)], negative, magnitude, is_nan)
    }

    pub(super) fn multiply(&mut self, a: Float, b: Float) -> Term {
        let product = self.product(a, b);
        let magnitude = self.round(product.number);
        self.pack(product.negative, magnitude, product.is_infinite, product.is_nan)
    }

    pub(super) fn multiply_add(&mut self, a: Float, b: Float, c: Float) -> Term {
        let product = self.product(a, b);
        let addend = self.normalise(c.number);
        let addend = Number { significand: self.pad(addend.significand, 2 * self.format.precision), ..addend };
        // A zero has no meaningful exponent, and is the smaller whatever it has.
        let [left, right] = [product.number, addend].map(|number| {
            let is_nonzero = self.top(number.significand, 1);
            (is_nonzero, self.terms.concat(number.exponent, number.significand))
        });
        let by_value = self.terms.slt(left.1, right.1);
        let both_nonzero = self.terms.and(left.0, right.0);
        let c_is_larger = self.terms.select(both_nonzero, by_value, right.0);
        let (negative, magnitude) =
            self.signed_sum((product.negative, product.number), (c.negative, addend), c_is_larger);
        let is_nan = self.any([product.is_nan, c.is_nan]);
        self.pack_sum(
            [(product.negative, product.is_infinite), (c.negative, c.is_infinite)],
            negative,
            magnitude,
            is_nan,
        )
    }

    pub(super) fn divide(&mut self, a: Float, b: Float) -> Term {
        let precision = self.format.precision;
        let (dividend, divisor) = (self.normalise(a.number), self.normalise(b.number));
        // Long division. The first digit may be zero, and a guard bit must follow the precision.
        let (mut digits, mut rest) = self.reduce(dividend.significand, divisor.significand);
        for _ in 0..=precision {
            let doubled = self.pad(rest, precision + 1);
            let (digit, reduced) = self.reduce(doubled, divisor.significand);
            (digits, rest) = (self.terms.concat(digits, digit), reduced);
        }
        let sticky = self.is_nonzero(rest);
        let difference = self.terms.sub(dividend.exponent, divisor.exponent);
        let quotient = Number {
            significand: self.terms.concat(digits, sticky),
            exponent: self.terms.binary_constant(BinaryOp::Add, difference, self.format.bias()),
        };
        let quotient = self.normalise_by(quotient, 1);
        let magnitude = self.round(quotient);
        let magnitude = self.magnitude_if(b.is_infinite, 0, magnitude);

        let negative = self.terms.binary(BinaryOp::Xor, a.negative, b.negative);
        let (zeros, infinities) = (self.terms.and(a.is_zero, b.is_zero), self.terms.and(a.is_infinite, b.is_infinite));
        let (is_infinite, is_nan) =
            (self.any([a.is_infinite, b.is_zero]), self.any([a.is_nan, b.is_nan, zeros, infinities]));
        self.pack(negative, magnitude, is_infinite, is_nan)
    }

    pub(super) fn remainder(&mut self, a: Float, b: Float) -> Term {
        let precision = self.format.precision;
        let (dividend, divisor) = (self.normalise(a.number), self.normalise(b.number));
        // Long division, with one stage for each step by which the exponents can differ.
        let steps = self.terms.sub(dividend.exponent, divisor.exponent);
        let (_, mut rest) = self.reduce(dividend.significand, divisor.significand);
        for step in 0..self.format.special_exponent() + u128::from(precision) - 3 {
            let doubled = self.pad(rest, precision + 1);
            let (_, reduced) = self.reduce(doubled, divisor.significand);
            let is_done = self.terms.test_constant(TestOp::ULt, steps, step + 1);
            rest = self.terms.select(is_done, rest, reduced);
        }
        let rest = self.normalise(Number { significand: rest, exponent: divisor.exponent });
        let magnitude = self.round(rest);
        let is_smaller = self.terms.ult(a.magnitude, b.magnitude);
        let magnitude = self.terms.select(is_smaller, a.magnitude, magnitude);
        let is_nan = self.any([a.is_nan, b.is_nan, a.is_infinite, b.is_zero]);
        self.pack(a.negative, magnitude, Term::FALSE, is_nan)
    }

    pub(super) fn square_root(&mut self, a: Float) -> Term {
        let precision = self.format.precision;
        let number = self.normalise(a.number);
        // An odd power of two moves into the radicand, which then lies in [1, 4).
        let twice_exponent = self.terms.binary_constant(BinaryOp::Add, number.exponent, self.format.bias());
        let is_odd = self.terms.extract(twice_exponent, 0, 1);
        let doubled = self.pad(number.significand, precision + 1);
        let plain = self.terms.zero_extend(number.significand, precision + 1);
        let radicand = self.terms.select(is_odd, doubled, plain);
        let radicand = self.pad(radicand, 2 * (precision + 1));

        // Each pair of bits gives one digit. What is left stays at most twice the root so far.
        let leading = self.top(radicand, 2);
        let (mut root, mut rest) = (Term::TRUE, self.terms.binary_constant(BinaryOp::Sub, leading, 1));
        let one = self.terms.constant(2, 1);
        for pair in (0..precision).rev() {
            let next = self.terms.extract(radicand, 2 * pair, 2);
            let (brought_down, trial) = (self.terms.concat(rest, next), self.terms.concat(root, one));
            let (digit, reduced) = self.reduce(brought_down, trial);
            (root, rest) = (self.terms.concat(root, digit), reduced);
        }
        let sticky = self.is_nonzero(rest);
        let root = Number {
            significand: self.terms.concat(root, sticky),
            exponent: self.terms.binary_constant(BinaryOp::LShr, twice_exponent, 1),
        };
        let magnitude = self.round(root);
        let magnitude = self.magnitude_if(a.is_zero, 0, magnitude);
        let below_zero = self.terms.select(a.is_zero, Term::FALSE, a.negative);
        let is_nan = self.any([a.is_nan, below_zero]);
        self.pack(a.negative, magnitude, a.is_infinite, is_nan)
    }

    /// One step of long division: whether `divisor` fits, and what is left, which must fit the divisor's width.
    fn reduce(&mut self, value: Term, divisor: Term) -> (Term, Term) {
        let (bits, wide) = (self.terms.bits(divisor), self.terms.bits(value) + 1);
        // The borrow of one wider subtraction serves as the comparison.
        let [minuend, subtrahend] = [value, divisor].map(|term| self.terms.zero_extend(term, wide));
        let difference = self.terms.sub(minuend, subtrahend);
        let borrow = self.top(difference, 1);
        let [value, difference] = [value, difference].map(|term| self.terms.extract(term, 0, bits));
        (self.terms.not(borrow), self.terms.select(borrow, value, difference))
    }

    /// The exact product, normalised, at twice the precision.
    fn product(&mut self, a: Float, b: Float) -> Product {
        let [x, y] = [a, b].map(|factor| self.terms.zero_extend(factor.number.significand, 2 * self.format.precision));
        let exponents = self.terms.add(a.number.exponent, b.number.exponent);
        let number = Number {
            significand: self.terms.binary(BinaryOp::Mul, x, y),
            exponent: self.terms.binary_constant(BinaryOp::Sub, exponents, self.format.bias() - 1),
        };
        let undefined = [(a, b), (b, a)].map(|(a, b)| self.terms.and(a.is_zero, b.is_infinite));
        Product {
            negative: self.terms.binary(BinaryOp::Xor, a.negative, b.negative),
            number: self.normalise(number),
            is_infinite: self.any([a.is_infinite, b.is_infinite]),
            is_nan: self.any([a.is_nan, b.is_nan, undefined[0], undefined[1]]),
        }
    }

    /// The sign and rounded magnitude of the sum of two signed numbers of one precision.
    fn signed_sum(&mut self, a: (Term, Number), b: (Term, Number), b_is_larger: Term) -> (Term, Term) {
        let [large, small] = [(b.1, a.1), (a.1, b.1)].map(|(then, otherwise)| Number {
            significand: self.terms.select(b_is_larger, then.significand, otherwise.significand),
            exponent: self.terms.select(b_is_larger, then.exponent, otherwise.exponent),
        });
        // Three bits below are enough: where alignment drops bits, a subtraction cancels at most one.
        let bits = self.terms.bits(large.significand) + 3;
        let [left, right] = [large, small].map(|number| self.pad(number.significand, bits));
        let gap = self.terms.sub(large.exponent, small.exponent);
        let right = self.shift_right_sticky(right, gap);
        let [left, right] = [left, right].map(|term| self.terms.zero_extend(term, bits + 1));

        // x - y = !(!x + y), so one adder serves for both.
        let subtracts = self.terms.binary(BinaryOp::Xor, a.0, b.0);
        let flip = self.terms.sign_extend(subtracts, bits + 1);
        let left = self.terms.binary(BinaryOp::Xor, left, flip);
        let total = self.terms.add(left, right);
        let significand = self.terms.binary(BinaryOp::Xor, total, flip);

        let exponent = self.terms.binary_constant(BinaryOp::Add, large.exponent, 1);
        let sum = self.normalise(Number { significand, exponent });
        // An exact zero is negative only if both operands are.
        let is_nonzero = self.top(sum.significand, 1);
        let (of_larger, of_zero) = (self.terms.select(b_is_larger, b.0, a.0), self.terms.and(a.0, b.0));
        (self.terms.select(is_nonzero, of_larger, of_zero), self.round(sum))
    }

    /// Finishes a sum, given the sign of each operand and whether it is infinite.
    fn pack_sum(&mut self, operands: [(Term, Term); 2], negative: Term, magnitude: Term, is_nan: Term) -> Term {
        let [(a_negative, a_infinite), (b_negative, b_infinite)] = operands;
        let negative = self.terms.select(b_infinite, b_negative, negative);
        let negative = self.terms.select(a_infinite, a_negative, negative);
        let opposite = self.terms.binary(BinaryOp::Xor, a_negative, b_negative);
        let both_infinite = self.terms.and(a_infinite, b_infinite);
        let undefined = self.terms.and(both_infinite, opposite);
        let (is_infinite, is_nan) = (self.any([a_infinite, b_infinite]), self.any([is_nan, undefined]));
        self.pack(negative, magnitude, is_infinite, is_nan)
    }
}

struct Product {
    negative: Term,
    number: Number,
    is_infinite: Term,
    is_nan: Term,
}
