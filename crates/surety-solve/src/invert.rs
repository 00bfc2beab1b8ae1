//! Guesses at the value that an operand needs for its term to have a wanted one.
//!
//! Nothing here has to be right: a bad guess only wastes a move of the local search.

use fastrand::Rng;
use smallvec::SmallVec;
use surety_term::concrete::{self, mask, signed};
use surety_term::{BinaryOp, Conversion, FloatOp, Node, Range, Term, Terms, TestOp, UnaryOp};

use crate::facts::Facts;
use crate::model::Evaluator;

pub(crate) struct Inverter<'a> {
    pub terms: &'a Terms,
    pub facts: &'a Facts,
    pub evaluator: &'a mut Evaluator,
    pub random: &'a mut Rng,
}

/// The operand of a binary operation that is to change.
struct Choice {
    term: Term,
    is_left: bool,
    own: u128,
    other: u128,
}

const SPECIAL_FLOATS: [f64; 12] =
    [0.0, 1.0, 0.5, 2.0, 0.1, 1e-40, 5e-324, 1e10, 3e38, f64::MAX, f64::INFINITY, f64::NAN];

/// A value of the range that is close to `value`.
pub(crate) fn nearest(range: &Range, value: u128) -> u128 {
    if range.contains(value) {
        return value;
    }
    let bits = range.bits();
    let with_known_bits = value & !range.known_zeros() | range.known_ones();
    let distance = |&to: &u128| signed(bits, to.wrapping_sub(value) & mask(bits)).unsigned_abs();
    let candidates = ends(range).into_iter().chain([with_known_bits]);
    candidates.filter(|&candidate| range.contains(candidate)).min_by_key(distance).unwrap_or(range.min())
}

impl Inverter<'_> {
    /// An operand and a value for it that may give the term the wanted value.
    pub fn step(&mut self, term: Term, wanted: u128) -> Option<(Term, u128)> {
        self.evaluator.steps += 3;
        let terms = self.terms;
        let bits = terms.bits(term);
        let (operand, value) = match terms.node(term) {
            Node::Constant(_) | Node::Variable(_) => return None,
            Node::Unary(op, a) => (a, unary(op, bits, wanted)),
            Node::Binary(op, a, b) => {
                let choice = self.choose_for(op, a, b, wanted);
                (choice.term, self.binary(op, bits, &choice, wanted))
            }
            Node::Test(op, a, b) => {
                let choice = self.choose(a, b);
                (choice.term, self.test(op, &choice, wanted != 0))
            }
            Node::Select(condition, a, b) => self.select(condition, a, b, wanted),
            Node::Extract { value, low } => (value, self.value(value) & !(mask(bits) << low) | wanted << low),
            Node::Concat(high, low) => {
                let parts = [(high, wanted >> terms.bits(low)), (low, wanted & mask(terms.bits(low)))];
                let wrong: SmallVec<[_; 2]> = parts
                    .into_iter()
                    .filter(|&(part, value)| self.can_change(part) && self.value(part) != value)
                    .collect();
                self.random.choice(wrong)?
            }
            Node::ZeroExtend(a) => (a, wanted.min(mask(terms.bits(a)))),
            Node::SignExtend(a) => {
                let full = Range::full(terms.bits(a));
                (a, signed(bits, wanted).clamp(full.signed_min(), full.signed_max()) as u128)
            }
            Node::Float(op, [a, b, c]) => {
                let second = if op == FloatOp::MulAdd && self.random.bool() { c } else { b };
                let choice = self.choose(a, second);
                (choice.term, self.float(op, &choice, wanted))
            }
            Node::Convert(conversion, a) => (a, concrete::convert(inverse(conversion), bits, terms.bits(a), wanted)),
        };
        Some((operand, value & mask(terms.bits(operand))))
    }

    /// A boundary of the range, or a random value of it with a random magnitude.
    pub fn sample(&mut self, range: &Range) -> u128 {
        let bits = range.bits();
        let value = match self.random.usize(..8) {
            end @ 0..4 => ends(range)[end],
            4 => self.random.u128(..3),
            5 => 1 << self.random.u8(..bits),
            6 => self.random.u128(range.min()..=range.max()),
            _ => (self.random.u128(..) & mask(bits)) >> self.random.u8(..bits),
        };
        nearest(range, value & mask(bits))
    }

    fn value(&mut self, term: Term) -> u128 {
        self.evaluator.value(self.terms, term)
    }

    fn can_change(&self, term: Term) -> bool {
        self.terms.as_constant(term).is_none() && self.facts.get(term).is_none_or(|range| range.min() != range.max())
    }

    fn choose(&mut self, a: Term, b: Term) -> Choice {
        let is_left = self.can_change(a) && (!self.can_change(b) || self.random.bool());
        self.choice(a, b, is_left)
    }

    /// Prefers the operand of a bitwise operation that alone stands in the way.
    fn choose_for(&mut self, op: BinaryOp, a: Term, b: Term, wanted: u128) -> Choice {
        let [left_blocks, right_blocks] = [a, b].map(|operand| match op {
            BinaryOp::And => wanted & !self.value(operand) != 0,
            BinaryOp::Or => !wanted & self.value(operand) != 0,
            _ => false,
        });
        if left_blocks != right_blocks { self.choice(a, b, left_blocks) } else { self.choose(a, b) }
    }

    fn choice(&mut self, a: Term, b: Term, is_left: bool) -> Choice {
        let (term, other) = if is_left { (a, b) } else { (b, a) };
        Choice { term, is_left, own: self.value(term), other: self.value(other) }
    }

    fn sample_for(&mut self, term: Term) -> u128 {
        self.sample(&self.facts.stored(self.terms, term))
    }

    fn binary(&mut self, op: BinaryOp, bits: u8, choice: &Choice, wanted: u128) -> u128 {
        let &Choice { term, is_left, own, other } = choice;
        let apply = |op, a, b| concrete::binary(op, bits, a, b);
        match (op, is_left) {
            (BinaryOp::Add, _) => wanted.wrapping_sub(other),
            (BinaryOp::Sub, true) => wanted.wrapping_add(other),
            (BinaryOp::Sub, false) => other.wrapping_sub(wanted),
            (BinaryOp::Xor, _) => wanted ^ other,
            (BinaryOp::And, _) => wanted | own & !other,
            (BinaryOp::Or, _) => wanted & (own | !other),
            (BinaryOp::Mul, _) if other != 0 => match self.random.u8(..4) {
                0 => wanted.div_ceil(other),
                1 => apply(BinaryOp::SDiv, wanted, other),
                _ => (wanted >> other.trailing_zeros()).wrapping_mul(odd_inverse(other >> other.trailing_zeros())),
            },
            (BinaryOp::UDiv, true) => wanted.saturating_mul(other).min(mask(bits)),
            (BinaryOp::SDiv, true) => wanted.wrapping_mul(other),
            (BinaryOp::UDiv | BinaryOp::SDiv, false) if wanted != 0 => apply(op, other, wanted),
            (BinaryOp::URem | BinaryOp::SRem, true) if self.random.bool() => wanted,
            (BinaryOp::URem | BinaryOp::SRem, true) => own.wrapping_sub(apply(op, own, other)).wrapping_add(wanted),
            (BinaryOp::Shl, true) => apply(BinaryOp::LShr, wanted, other),
            (BinaryOp::LShr | BinaryOp::AShr, true) => {
                apply(BinaryOp::Shl, wanted, other) | own & !apply(BinaryOp::Shl, mask(bits), other)
            }
            (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, false) => (0..u128::from(bits))
                .find(|&amount| apply(op, other, amount) == wanted)
                .unwrap_or_else(|| self.random.u128(..u128::from(bits))),
            _ => self.sample_for(term),
        }
    }

    fn test(&mut self, op: TestOp, choice: &Choice, wanted: bool) -> u128 {
        let &Choice { term, is_left, other, .. } = choice;
        let range = self.facts.stored(self.terms, term);
        let bits = range.bits();
        let boundary = match op {
            TestOp::Eq if wanted => return other,
            TestOp::Eq => other.wrapping_add(1),
            TestOp::ULt | TestOp::SLt if !wanted => other,
            TestOp::ULt | TestOp::SLt if is_left => other.wrapping_sub(1),
            TestOp::ULt | TestOp::SLt => other.wrapping_add(1),
            _ if !wanted => 0,
            TestOp::UAddOverflows | TestOp::UMulOverflows => range.max(),
            _ if self.random.bool() => range.signed_max() as u128,
            _ => range.signed_min() as u128,
        } & mask(bits);
        let works = |value| {
            let (a, b) = if is_left { (value, other) } else { (other, value) };
            range.contains(value) && concrete::test(op, bits, a, b) == wanted
        };
        if works(boundary) && self.random.u8(..4) != 0 {
            return boundary;
        }
        // If no value works alone, any large step may let the other operand finish the job.
        let fallback = if works(boundary) || self.random.bool() { boundary } else { self.sample(&range) };
        (0..4).map(|_| self.sample(&range)).find(|&value| works(value)).unwrap_or(fallback)
    }

    fn select(&mut self, condition: Term, a: Term, b: Term, wanted: u128) -> (Term, u128) {
        let truth = self.value(condition);
        let (live, dead) = if truth != 0 { (a, b) } else { (b, a) };
        let flips = self.can_change(condition)
            && match (self.terms.range(live).contains(wanted), self.terms.range(dead).contains(wanted)) {
                (true, false) => false,
                (false, true) => true,
                _ => !self.can_change(live) || self.random.u8(..3) == 0,
            };
        if flips { (condition, truth ^ 1) } else { (live, wanted) }
    }

    fn float(&mut self, op: FloatOp, choice: &Choice, wanted: u128) -> u128 {
        let &Choice { term, is_left, other, .. } = choice;
        let bits = self.terms.bits(term);
        if self.random.u8(..3) == 0 {
            return self.special_float(bits);
        }
        let apply = |op, a, b| concrete::float(op, bits, [a, b, a]);
        match (op, is_left) {
            (FloatOp::Add, _) => apply(FloatOp::Sub, wanted, other),
            (FloatOp::Sub, true) => apply(FloatOp::Add, wanted, other),
            (FloatOp::Mul, _) => apply(FloatOp::Div, wanted, other),
            (FloatOp::Div, true) => apply(FloatOp::Mul, wanted, other),
            (FloatOp::Sub | FloatOp::Div, false) => apply(op, other, wanted),
            (FloatOp::Sqrt, _) => apply(FloatOp::Mul, wanted, wanted),
            (FloatOp::Eq | FloatOp::Lt | FloatOp::Le, _) => {
                let holds = |value| if is_left { apply(op, value, other) } else { apply(op, other, value) };
                let (first, second) = (self.special_float(bits), self.special_float(bits));
                let mut candidates = [other, other.wrapping_add(1), other.wrapping_sub(1), first, second];
                self.random.shuffle(&mut candidates);
                candidates.into_iter().find(|&value| holds(value & mask(bits)) == wanted).unwrap_or(first)
            }
            (FloatOp::Unordered, _) if wanted != 0 => mask(bits - 1),
            (FloatOp::Unordered | FloatOp::MulAdd, _) | (FloatOp::Rem, false) => self.special_float(bits),
            _ => wanted,
        }
    }

    fn special_float(&mut self, bits: u8) -> u128 {
        let magnitude = match SPECIAL_FLOATS.get(self.random.usize(..SPECIAL_FLOATS.len() + 4)) {
            Some(&special) if bits == 32 => (special as f32).to_bits().into(),
            Some(&special) => special.to_bits().into(),
            None => self.random.u128(..),
        };
        magnitude & mask(bits - 1) | u128::from(self.random.bool()) << (bits - 1)
    }
}

/// The least and greatest values, unsigned and signed.
pub(crate) fn ends(range: &Range) -> [u128; 4] {
    let all = mask(range.bits());
    [range.min(), range.max(), range.signed_min() as u128 & all, range.signed_max() as u128 & all]
}

fn unary(op: UnaryOp, bits: u8, wanted: u128) -> u128 {
    let shift = |op, value| concrete::binary(op, bits, value, wanted);
    match op {
        UnaryOp::Not => !wanted,
        UnaryOp::CountOnes => !shift(BinaryOp::Shl, mask(bits)),
        UnaryOp::LeadingZeros => shift(BinaryOp::LShr, 1 << (bits - 1)),
        UnaryOp::TrailingZeros => shift(BinaryOp::Shl, 1),
    }
}

fn inverse(conversion: Conversion) -> Conversion {
    match conversion {
        Conversion::FloatToFloat => Conversion::FloatToFloat,
        Conversion::FloatToSigned => Conversion::SignedToFloat,
        Conversion::FloatToUnsigned => Conversion::UnsignedToFloat,
        Conversion::SignedToFloat => Conversion::FloatToSigned,
        Conversion::UnsignedToFloat => Conversion::FloatToUnsigned,
    }
}

/// The inverse modulo 2^128, by Newton's method: each round doubles the three bits that are right at first.
fn odd_inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |inverse, _| inverse.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(inverse))))
}
