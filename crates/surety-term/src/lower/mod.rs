//! Float operations as circuits of integer terms, with IEEE 754's rounding to nearest, ties to even.

mod arithmetic;
mod convert;
mod format;
mod integral;
mod round;

use self::format::{Float, Format};
use crate::{FloatOp, Node, Term, Terms, TestOp};

/// Builds circuits for floats of one format.
struct Circuit<'a> {
    terms: &'a mut Terms,
    format: Format,
}

impl Terms {
    /// A float operation or conversion as integer terms over the same operands. Any other term is its own result.
    ///
    /// None for the remainder of 64-bit floats, whose circuit would have some two thousand stages.
    pub fn lower_float(&mut self, term: Term) -> Option<Term> {
        match self.node(term) {
            Node::Float(FloatOp::Rem, [a, ..]) if self.bits(a) == 64 => None,
            Node::Float(op, operands) => Some(Circuit::new(self, self.bits(operands[0])).operation(op, operands)),
            Node::Convert(conversion, a) => Some(convert::lower(self, conversion, a, self.bits(term))),
            _ => Some(term),
        }
    }
}

impl Circuit<'_> {
    fn new(terms: &mut Terms, bits: u8) -> Circuit<'_> {
        Circuit { terms, format: Format::of(bits) }
    }

    fn operation(&mut self, op: FloatOp, operands: [Term; 3]) -> Term {
        let [a, b, c] = operands.map(|operand| self.unpack(operand));
        match op {
            FloatOp::Add => self.add(a, b),
            FloatOp::Sub => {
                let negative = self.terms.not(b.negative);
                self.add(a, Float { negative, ..b })
            }
            FloatOp::Mul => self.multiply(a, b),
            FloatOp::Div => self.divide(a, b),
            FloatOp::Rem => self.remainder(a, b),
            FloatOp::MulAdd => self.multiply_add(a, b, c),
            FloatOp::Sqrt => self.square_root(a),
            FloatOp::Floor | FloatOp::Ceil | FloatOp::Trunc | FloatOp::Round | FloatOp::RoundTiesEven => {
                self.round_to_integer(op, a)
            }
            FloatOp::Unordered => self.terms.or(a.is_nan, b.is_nan),
            FloatOp::Eq | FloatOp::Lt | FloatOp::Le => self.compare(op, a, b),
        }
    }

    fn compare(&mut self, op: FloatOp, a: Float, b: Float) -> Term {
        let terms = &mut *self.terms;
        let both_zero = terms.and(a.is_zero, b.is_zero);
        let holds = if op == FloatOp::Eq {
            let (signs, magnitudes) = (terms.eq(a.negative, b.negative), terms.eq(a.magnitude, b.magnitude));
            let same = terms.and(signs, magnitudes);
            terms.or(same, both_zero)
        } else {
            // Where neither is NaN, a <= b is !(b < a).
            let (a, b) = if op == FloatOp::Lt { (a, b) } else { (b, a) };
            let (smaller, larger) = (terms.ult(a.magnitude, b.magnitude), terms.ult(b.magnitude, a.magnitude));
            let apart = terms.not(both_zero);
            let if_negative = terms.select(b.negative, larger, apart);
            let if_positive = terms.select(b.negative, Term::FALSE, smaller);
            let less = terms.select(a.negative, if_negative, if_positive);
            if op == FloatOp::Lt { less } else { terms.not(less) }
        };
        let unordered = terms.or(a.is_nan, b.is_nan);
        terms.select(unordered, Term::FALSE, holds)
    }

    fn any<const N: usize>(&mut self, conditions: [Term; N]) -> Term {
        conditions.into_iter().fold(Term::FALSE, |any, condition| self.terms.or(any, condition))
    }

    fn is_nonzero(&mut self, value: Term) -> Term {
        let is_zero = self.terms.test_constant(TestOp::Eq, value, 0);
        self.terms.not(is_zero)
    }

    /// The top `bits` bits of `value`.
    fn top(&mut self, value: Term, bits: u8) -> Term {
        self.terms.extract(value, self.terms.bits(value) - bits, bits)
    }

    /// `value` with zeros below it, to make `bits` bits in all.
    fn pad(&mut self, value: Term, bits: u8) -> Term {
        match bits - self.terms.bits(value) {
            0 => value,
            missing => {
                let zeros = self.terms.constant(missing, 0);
                self.terms.concat(value, zeros)
            }
        }
    }
}
