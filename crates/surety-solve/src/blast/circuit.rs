//! Terms as gates.

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp};

use super::gates::{FALSE, Gates, Literal, TRUE};
use super::words::{Word, constant_word, invert, resize, sign};
use crate::query::Goal;

pub(super) struct Circuit {
    pub gates: Gates,
    translations: FxHashMap<Term, Translation>,
}

struct Translation {
    word: Word,
    /// For a term whose bits are inputs, says that they lie in its range.
    domain: Literal,
}

impl Circuit {
    pub fn new() -> Self {
        Self { gates: Gates::new(), translations: FxHashMap::default() }
    }

    pub fn has(&self, term: Term) -> bool {
        self.translations.contains_key(&term)
    }

    /// A literal that must hold wherever the term is used.
    pub fn domain(&self, term: Term) -> Literal {
        self.translations[&term].domain
    }

    pub fn word(&self, term: Term) -> &[Literal] {
        &self.translations[&term].word
    }

    /// Translates a term whose operands have been, or for a float operation its integer form if it has one.
    pub fn translate(&mut self, terms: &Terms, term: Term, integer_form: Option<Term>) {
        let (range, mut domain) = (terms.range(term), TRUE);
        let word = match (terms.node(term), integer_form) {
            (Node::Constant(_), _) => constant_word(range.min(), range.bits().into()),
            (_, Some(integer_form)) => apply_range(self.word(integer_form), &range),
            (Node::Variable(_) | Node::Float(..) | Node::Convert(..), None) => {
                let word = self.inputs_for(&range);
                domain = self.gates.within(&word, &range, &Range::full(range.bits()));
                word
            }
            _ => apply_range(&self.operation(terms, term, significant_bits(&range)), &range),
        };
        self.translations.insert(term, Translation { word, domain });
    }

    /// A literal that is true exactly when the goal is met.
    pub fn meets(&mut self, terms: &Terms, goal: &Goal) -> Literal {
        self.gates.within(&self.translations[&goal.term].word, &goal.range, &terms.range(goal.term))
    }

    /// A test on two translated terms.
    pub fn test(&mut self, op: TestOp, a: Term, b: Term) -> Literal {
        test(&mut self.gates, op, &self.translations[&a].word, &self.translations[&b].word)
    }

    pub fn memory_bytes(&self) -> usize {
        self.gates.size() as usize * 80 + self.translations.len() * 200
    }

    fn inputs_for(&mut self, range: &Range) -> Word {
        let fixed = range.known_zeros() | range.known_ones();
        let inputs: Word = (0..significant_bits(range))
            .map(|bit| if fixed >> bit & 1 != 0 { FALSE } else { self.gates.input() })
            .collect();
        apply_range(&inputs, range)
    }

    /// At least the `needed` lowest bits of the result.
    fn operation(&mut self, terms: &Terms, term: Term, needed: usize) -> Word {
        let (gates, bits) = (&mut self.gates, usize::from(terms.bits(term)));
        let word = |operand: Term| self.translations[&operand].word.as_slice();
        match terms.node(term) {
            Node::Unary(op, a) => resize(&unary(gates, op, word(a)), bits, FALSE),
            Node::Binary(op, a, b) => binary(gates, op, word(a), word(b), needed),
            Node::Test(op, a, b) => vec![test(gates, op, word(a), word(b))],
            Node::Select(condition, a, b) => gates.select_word(word(condition)[0], &word(a)[..needed], word(b)),
            Node::Extract { value, low } => word(value)[low.into()..][..bits].to_vec(),
            Node::Concat(high, low) => [word(low), word(high)].concat(),
            Node::ZeroExtend(a) => resize(word(a), bits, FALSE),
            Node::SignExtend(a) => resize(word(a), bits, sign(word(a))),
            Node::Constant(_) | Node::Variable(_) | Node::Float(..) | Node::Convert(..) => {
                unreachable!("`translate` deals with the terms that have no integer operands")
            }
        }
    }
}

/// How many low bits tell the range's values apart. The others are known, or copies of the highest of these.
pub(super) fn significant_bits(range: &Range) -> usize {
    let unsigned = u128::BITS - range.max().leading_zeros();
    let signed = 1 + u128::BITS - (range.signed_max().max(!range.signed_min()) as u128).leading_zeros();
    unsigned.min(signed).max(1) as usize
}

/// The whole word of a value in the range, given at least its significant bits.
fn apply_range(word: &[Literal], range: &Range) -> Word {
    let top = significant_bits(range) - 1;
    let is_unsigned = range.max() >> top <= 1;
    let literal = |bit: usize| match (range.known_zeros() >> bit & 1, range.known_ones() >> bit & 1) {
        (1, _) => FALSE,
        (_, 1) => TRUE,
        _ => word[bit],
    };
    let mut result: Word = (0..=top).map(literal).collect();
    result.resize(range.bits().into(), if is_unsigned { FALSE } else { result[top] });
    result
}

fn unary(gates: &mut Gates, op: UnaryOp, a: &[Literal]) -> Word {
    match op {
        UnaryOp::Not => invert(a),
        UnaryOp::CountOnes => gates.count_ones(a),
        UnaryOp::LeadingZeros => gates.trailing_zeros(&reversed(a)),
        UnaryOp::TrailingZeros => gates.trailing_zeros(a),
    }
}

fn binary(gates: &mut Gates, op: BinaryOp, a: &[Literal], b: &[Literal], needed: usize) -> Word {
    let (low_a, low_b) = (&a[..needed], &b[..needed]);
    match op {
        BinaryOp::Add => gates.add(low_a, low_b, FALSE),
        BinaryOp::Sub => gates.subtract(low_a, low_b),
        BinaryOp::Mul => gates.multiply(low_a, low_b),
        BinaryOp::And => gates.bitwise(low_a, low_b, Gates::and),
        BinaryOp::Or => gates.bitwise(low_a, low_b, Gates::or),
        BinaryOp::Xor => gates.bitwise(low_a, low_b, Gates::xor),
        BinaryOp::UDiv => gates.divide(a, b).0,
        BinaryOp::URem => gates.divide(a, b).1,
        BinaryOp::SDiv => gates.signed_divide(a, b).0,
        BinaryOp::SRem => gates.signed_divide(a, b).1,
        BinaryOp::Shl => reversed(&gates.shift_right(&reversed(low_a), b, FALSE)),
        BinaryOp::LShr => gates.shift_right(a, b, FALSE),
        BinaryOp::AShr => gates.shift_right(a, b, sign(a)),
    }
}

fn test(gates: &mut Gates, op: TestOp, a: &[Literal], b: &[Literal]) -> Literal {
    match op {
        TestOp::Eq => gates.equal(a, b),
        TestOp::ULt => gates.less(a, b),
        TestOp::SLt => gates.signed_less(a, b),
        TestOp::UAddOverflows => gates.carry(a, b, FALSE),
        TestOp::SAddOverflows => gates.signed_add_overflows(a, b, FALSE),
        TestOp::SSubOverflows => gates.signed_add_overflows(a, &invert(b), TRUE),
        TestOp::UMulOverflows => gates.multiply_overflows(a, b),
        TestOp::SMulOverflows => gates.signed_multiply_overflows(a, b),
    }
}

fn reversed(word: &[Literal]) -> Word {
    word.iter().rev().copied().collect()
}
