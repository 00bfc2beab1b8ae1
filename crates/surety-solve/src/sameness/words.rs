//! The normal form of each operation, given those of its operands.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp};

use super::logic::{Bit, Logic};
use super::sums::{Columns, Sum};

/// Lowest bit first.
pub(super) type Word = Rc<[Bit]>;

pub(super) struct Words<'t> {
    terms: &'t Terms,
    logic: Logic,
    columns: Columns,
    /// Every term that has been added is in one of these at least.
    words: FxHashMap<Term, Word>,
    sums: FxHashMap<Term, Rc<Sum>>,
    /// The results of operations that are known only by their operands.
    opaque: FxHashMap<(Node, u8, Vec<Word>), Word>,
}

/// What stands for every operand where a node names an operation.
const BLANK: Term = Term::FALSE;
const MOST_FACTORS: usize = 16;

/// Whether an operation can work on its operands as sums.
pub(super) fn is_linear(terms: &Terms, node: Node) -> bool {
    match node {
        Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..) => true,
        Node::Binary(BinaryOp::Mul | BinaryOp::Shl, _, b) => terms.as_constant(b).is_some(),
        _ => false,
    }
}

impl<'t> Words<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        let (columns, words, sums, opaque) = Default::default();
        Words { terms, logic: Logic::new(), columns, words, sums, opaque }
    }

    pub fn steps(&self) -> u64 {
        self.logic.steps
    }

    /// Adds a constant or a variable.
    pub fn add_leaf(&mut self, term: Term, range: Range) {
        let known = range.known_zeros() | range.known_ones();
        let bit_at = |at: u8| match known >> at & 1 {
            1 => Bit::constant(range.known_ones() >> at & 1 == 1),
            _ => self.logic.atom(),
        };
        self.words.insert(term, (0..range.bits()).map(bit_at).collect());
    }

    /// Adds an operation whose operands have been added. A sum that `needs_bits` is from now on known only by those.
    pub fn add(&mut self, term: Term, needs_bits: bool) {
        self.logic.steps += u64::from(self.terms.bits(term));
        match self.as_sum(term) {
            Some(sum) if needs_bits => {
                let word = self.columns.bits(&mut self.logic, &sum, self.terms.bits(term));
                self.words.insert(term, word.into());
            }
            Some(sum) => {
                self.logic.steps += 2 * sum.size();
                self.sums.insert(term, Rc::new(sum));
            }
            None => {
                let word = self.as_bits(term);
                self.words.insert(term, word);
            }
        }
    }

    /// The term must have been added with `needs_bits`.
    pub fn word(&self, term: Term) -> Word {
        self.words[&term].clone()
    }

    fn sum(&mut self, term: Term) -> Rc<Sum> {
        let from_bits = || Rc::new(self.columns.sum(&mut self.logic, &self.words[&term]));
        self.sums.entry(term).or_insert_with(from_bits).clone()
    }

    fn as_sum(&mut self, term: Term) -> Option<Sum> {
        let bits = self.terms.bits(term);
        Some(match self.terms.node(term) {
            Node::Binary(BinaryOp::Add, a, b) => self.sum(a).plus(&self.sum(b), 1, bits),
            Node::Binary(BinaryOp::Sub, a, b) => self.sum(a).plus(&self.sum(b), u128::MAX, bits),
            Node::Binary(BinaryOp::Mul, a, b) => self.terms.as_constant(b).map(|k| self.sum(a).times(k, bits))?,
            Node::Binary(BinaryOp::Shl, a, b) if !self.words.contains_key(&a) => {
                let distance = self.terms.as_constant(b)?.min(128) as u32;
                self.sum(a).times(1u128.unbounded_shl(distance), bits)
            }
            Node::Unary(UnaryOp::CountOnes, a) => Sum::count(&self.word(a), bits),
            // c ? x + K : x = x + c * K, unless the arms differ by constant bits
            Node::Select(condition, a, b) => {
                if self.word(a).iter().zip(&*self.word(b)).all(|(a, b)| a.plain() == b.plain()) {
                    return None;
                }
                let step = self.sum(a).plus(&self.sum(b), u128::MAX, bits).as_constant()?;
                self.sum(b).plus(&Sum::count(&self.word(condition), bits), step, bits)
            }
            _ => return None,
        })
    }

    fn as_bits(&mut self, term: Term) -> Word {
        let (node, width) = (self.terms.node(term), usize::from(self.terms.bits(term)));
        let operands: Vec<Word> = node.operands().map(|operand| self.word(operand)).collect();
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let sign = first[first.len() - 1];
        match node {
            Node::Unary(UnaryOp::Not, _) => first.iter().map(|bit| bit.negated_if(true)).collect(),
            Node::Binary(BinaryOp::And, ..) => self.zip(first, last, Logic::and),
            Node::Binary(BinaryOp::Or, ..) => self.zip(first, last, Logic::or),
            Node::Binary(BinaryOp::Xor, ..) => self.zip(first, last, Logic::xor),
            Node::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), _, b) => {
                let Some(distance) = self.terms.as_constant(b).map(|k| k.min(width as u128) as usize) else {
                    return self.opaque(Node::Binary(op, BLANK, BLANK), width, operands);
                };
                match op {
                    BinaryOp::Shl => [&vec![Bit::ZERO; distance], &first[..width - distance]].concat().into(),
                    BinaryOp::LShr => padded(&first[distance..], Bit::ZERO, width),
                    _ => padded(&first[distance..], sign, width),
                }
            }
            Node::Binary(BinaryOp::Mul, ..) => self.opaque(blank(node), width, self.factors(term)),
            // A quotient by zero has as many ones as the word has bits.
            Node::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem), ..)
                if op == BinaryOp::URem || last.contains(&Bit::ONE) =>
            {
                let narrow = without_leading_zeros(&operands);
                padded(&self.opaque(blank(node), narrow[0].len(), narrow), Bit::ZERO, width)
            }
            Node::Test(TestOp::ULt, ..) => self.opaque(blank(node), 1, without_leading_zeros(&operands)),
            Node::Test(TestOp::Eq, ..) => {
                let differences = self.zip(first, last, Logic::xor);
                Rc::new([self.none_of(&differences)])
            }
            // c ? a : b = b ^ (c & (a ^ b))
            Node::Select(..) => self.zip(&operands[1], last, |logic, a, b| {
                let difference = logic.xor(a, b);
                let taken = logic.and(first[0], difference);
                logic.xor(b, taken)
            }),
            Node::Extract { low, .. } => first[low.into()..][..width].into(),
            Node::Concat(..) => [&**last, first].concat().into(),
            Node::ZeroExtend(_) => padded(first, Bit::ZERO, width),
            Node::SignExtend(_) => padded(first, sign, width),
            Node::Float(op, _) => {
                let mut used = operands[..op.arity()].to_vec();
                used[..if op.is_commutative() { 2 } else { 0 }].sort();
                self.opaque(blank(node), width, used)
            }
            Node::Test(op, ..) if op.is_commutative() => {
                self.opaque(blank(node), 1, vec![first.min(last).clone(), first.max(last).clone()])
            }
            _ => self.opaque(blank(node), width, operands),
        }
    }

    fn zip(&mut self, a: &[Bit], b: &[Bit], combine: impl Fn(&mut Logic, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| combine(&mut self.logic, a, b)).collect()
    }

    /// Those of a product and of the products within it, in order.
    fn factors(&self, product: Term) -> Vec<Word> {
        let (mut factors, mut pending) = (Vec::new(), vec![product]);
        while let Some(term) = pending.pop() {
            match self.terms.node(term) {
                node @ Node::Binary(BinaryOp::Mul, a, b)
                    if !is_linear(self.terms, node) && factors.len() + pending.len() < MOST_FACTORS =>
                {
                    pending.extend([a, b]);
                }
                _ => factors.push(self.word(term)),
            }
        }
        factors.sort();
        factors
    }

    fn none_of(&mut self, bits: &[Bit]) -> Bit {
        let mut open: Vec<Bit> = bits.iter().copied().filter(|&bit| bit != Bit::ZERO).collect();
        open.sort_unstable();
        open.dedup();
        match open[..] {
            [] => Bit::ONE,
            [only] | [only @ Bit::ONE, ..] => only.negated_if(true),
            _ => self.opaque(Node::Test(TestOp::Eq, BLANK, BLANK), 1, vec![open.into()])[0],
        }
    }

    fn opaque(&mut self, operation: Node, width: usize, operands: Vec<Word>) -> Word {
        let fresh = || (0..width).map(|_| self.logic.atom()).collect();
        self.opaque.entry((operation, width as u8, operands)).or_insert_with(fresh).clone()
    }
}

fn blank(node: Node) -> Node {
    match node {
        Node::Unary(op, _) => Node::Unary(op, BLANK),
        Node::Binary(op, ..) => Node::Binary(op, BLANK, BLANK),
        Node::Test(op, ..) => Node::Test(op, BLANK, BLANK),
        Node::Float(op, _) => Node::Float(op, [BLANK; 3]),
        Node::Convert(conversion, _) => Node::Convert(conversion, BLANK),
        _ => node,
    }
}

fn padded(low: &[Bit], fill: Bit, width: usize) -> Word {
    low.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

/// Cuts words of one width to the narrowest that holds them all.
fn without_leading_zeros(words: &[Word]) -> Vec<Word> {
    let highest = words.iter().filter_map(|word| word.iter().rposition(|&bit| bit != Bit::ZERO)).max();
    words.iter().map(|word| word[..=highest.unwrap_or(0)].into()).collect()
}
