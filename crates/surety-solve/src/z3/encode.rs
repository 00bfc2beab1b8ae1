//! Goals as a script over the integers that every real solution satisfies.
//!
//! A term stands for an integer that is congruent to it, and is wrapped only where it is compared, divided or
//! extended. An operation that integers cannot express becomes an unknown with only its range.

use std::collections::VecDeque;

use ethnum::I256;
use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp};

use super::script::{Bounds, Integer, Script, Truth, between, number, power_of_two};
use crate::facts::Facts;
use crate::query::{Core, Goal, Query};

pub(crate) struct Encoding {
    pub script: Script,
    pub variables: Vec<(u32, Integer)>,
    /// The goals and facts that the script follows from.
    pub premises: Core,
}

/// How a term's bits are read as an integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Unsigned,
    Signed,
}

struct Encoder<'a> {
    terms: &'a mut Terms,
    facts: &'a Facts,
    script: Script,
    congruent: FxHashMap<Term, Integer>,
    exact: FxHashMap<(Term, Reading), Integer>,
    truths: FxHashMap<Term, Truth>,
    ranges: FxHashMap<Term, Range>,
    variables: Vec<(u32, Integer)>,
    premises: Core,
}

/// Terms that lie further from the goals than the nearest so many become unknowns.
const MAX_TERMS: usize = 2000;
const MAX_MASK_RUNS: u32 = 4;

/// The terms to take apart, operands first.
pub(crate) fn cone(terms: &Terms, query: &Query) -> Vec<Term> {
    let mut pending: VecDeque<Term> = query.goals.iter().chain(&query.lemmas).map(|goal| goal.term).collect();
    let (mut cone, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(term) = pending.pop_front().filter(|_| cone.len() < MAX_TERMS) {
        let node = terms.node(term);
        let is_opaque = match node {
            Node::Constant(_) | Node::Variable(_) | Node::Float(..) | Node::Convert(..) => true,
            Node::Unary(op, _) => op != UnaryOp::Not,
            _ => false,
        };
        if !is_opaque && seen.insert(term) {
            cone.push(term);
            pending.extend(node.operands());
        }
    }
    cone.sort_unstable();
    cone
}

pub(crate) fn encode(terms: &mut Terms, query: &Query, cone: &[Term]) -> Encoding {
    encode_and_read(terms, query, cone, &[]).0
}

/// Also gives the integer that each of `wanted` is.
pub(super) fn encode_and_read(
    terms: &mut Terms,
    query: &Query,
    cone: &[Term],
    wanted: &[(Term, Reading)],
) -> (Encoding, Vec<Integer>) {
    let mut encoder = Encoder {
        terms,
        facts: query.facts,
        script: Script::default(),
        congruent: FxHashMap::default(),
        exact: FxHashMap::default(),
        truths: FxHashMap::default(),
        ranges: FxHashMap::default(),
        variables: Vec::new(),
        premises: Core::new(),
    };
    cone.iter().for_each(|&term| encoder.take_apart(term));
    query.goals.iter().chain(&query.lemmas).for_each(|goal| encoder.require(goal));
    let integers = wanted.iter().map(|&(term, reading)| encoder.read(term, reading)).collect();
    (Encoding { script: encoder.script, variables: encoder.variables, premises: encoder.premises }, integers)
}

impl Reading {
    fn bounds(self, range: Range) -> Bounds {
        match self {
            Reading::Unsigned => (range.min().into(), range.max().into()),
            Reading::Signed => (range.signed_min().into(), range.signed_max().into()),
        }
    }

    fn window(self, bits: u8) -> Bounds {
        self.bounds(Range::full(bits))
    }

    /// The reading in which the range is the shorter interval, or else nearer to zero.
    fn best_for(range: Range) -> Self {
        let (signed, unsigned) = (range.signed_max().abs_diff(range.signed_min()), range.max() - range.min());
        if signed < unsigned || range.signed_max() < 0 { Reading::Signed } else { Reading::Unsigned }
    }
}

impl Encoder<'_> {
    fn require(&mut self, goal: &Goal) {
        self.premises.push(*goal);
        let Goal { term, range } = *goal;
        if let (1, Some(value)) = (range.bits(), range.as_constant()) {
            let truth = self.truth(term);
            return self.script.assert(format_args!("(= {truth} {})", value != 0));
        }
        let best = Reading::best_for(range);
        let value = self.read(term, best);
        let value = self.script.confine(value, best.bounds(range));
        // An interval in one reading leaves out the gap that the other reading may have, and the known low bits.
        if range.signed_min() < 0 && range.signed_max() >= 0 {
            for reading in [Reading::Unsigned, Reading::Signed] {
                if reading != best && reading.bounds(range) != reading.window(range.bits()) {
                    let value = self.read(term, reading);
                    self.script.confine(value, reading.bounds(range));
                }
            }
        }
        let known = (range.known_zeros() | range.known_ones()).trailing_ones();
        if known > 0 && range.as_constant().is_none() {
            let low = self.script.floor_division(value, power_of_two(known))[1];
            self.script.confine(low, number(range.known_ones() & !(u128::MAX << known)).bounds);
        }
    }

    /// The term's range on the path, noted as a premise.
    fn range(&mut self, term: Term) -> Range {
        *self.ranges.entry(term).or_insert_with(|| {
            let range = self.facts.range(self.terms, term);
            if range != self.terms.range(term) {
                self.premises.push(Goal { term, range });
            }
            range
        })
    }

    /// An integer that equals the term modulo two to the power of its width.
    fn congruent(&mut self, term: Term) -> Integer {
        if let Some(&value) = self.congruent.get(&term) {
            return value;
        }
        let range = self.range(term);
        let bounds = Reading::best_for(range).bounds(range);
        let value = match (self.terms.node(term), self.truths.get(&term)) {
            (_, Some(&truth)) => self.script.choice(truth, number(1), number(0)),
            (Node::Constant(_), _) => number(bounds.0),
            _ => self.script.unknown(bounds),
        };
        if let Node::Variable(variable) = self.terms.node(term) {
            self.variables.push((variable, value));
        }
        self.congruent.insert(term, value);
        value
    }

    fn read(&mut self, term: Term, reading: Reading) -> Integer {
        if let Some(&value) = self.exact.get(&(term, reading)) {
            return value;
        }
        let (congruent, range) = (self.congruent(term), self.range(term));
        // Where the other reading needs no wrapping and the range has one sign, that is the shorter way.
        let floor = match Reading::Signed.window(range.bits()) {
            window if range.is_non_negative() && congruent.is_within(window) => window.0,
            _ if range.is_non_negative() && congruent.is_within(Reading::Unsigned.window(range.bits())) => I256::ZERO,
            _ => reading.window(range.bits()).0,
        };
        let wrapped = self.script.wrap(congruent, floor, range.bits());
        let value = self.script.confine(wrapped, reading.bounds(range));
        self.exact.insert((term, reading), value);
        if congruent.is_within(reading.window(range.bits())) {
            self.congruent.insert(term, value);
        }
        value
    }

    /// The reading that the terms are likeliest to have without wrapping.
    fn natural_reading(&mut self, terms: &[Term]) -> Reading {
        let is_signed = |&term: &Term| {
            let value = self.congruent(term);
            value.bounds.0 < 0 && value.is_within(Reading::Signed.window(self.terms.bits(term)))
        };
        if terms.iter().any(is_signed) { Reading::Signed } else { Reading::Unsigned }
    }

    fn truth(&mut self, term: Term) -> Truth {
        if let Some(&truth) = self.truths.get(&term) {
            return truth;
        }
        let value = self.read(term, Reading::Unsigned);
        let truth = self.script.truth(format_args!("(= {value} 1)"));
        self.truths.insert(term, truth);
        truth
    }

    fn take_apart(&mut self, term: Term) {
        if let Some(formula) = self.formula(term) {
            let truth = self.script.truth(formula);
            self.truths.insert(term, truth);
            if let Some(value) = self.range(term).as_constant() {
                self.script.assert(format_args!("(= {truth} {})", value != 0));
            }
        } else if let Some(value) = self.operation(term) {
            self.congruent.insert(term, value);
        }
    }

    fn formula(&mut self, term: Term) -> Option<String> {
        Some(match self.terms.node(term) {
            _ if self.terms.bits(term) != 1 => return None,
            Node::Unary(UnaryOp::Not, a) => format!("(not {})", self.truth(a)),
            Node::Binary(BinaryOp::And, a, b) => format!("(and {} {})", self.truth(a), self.truth(b)),
            Node::Binary(BinaryOp::Or, a, b) => format!("(or {} {})", self.truth(a), self.truth(b)),
            Node::Binary(BinaryOp::Xor, a, b) => format!("(xor {} {})", self.truth(a), self.truth(b)),
            Node::Select(c, a, b) => format!("(ite {} {} {})", self.truth(c), self.truth(a), self.truth(b)),
            Node::Test(op, a, b) => self.test(op, a, b),
            _ => return None,
        })
    }

    fn test(&mut self, op: TestOp, a: Term, b: Term) -> String {
        let reading = match op {
            TestOp::Eq => self.natural_reading(&[a, b]),
            TestOp::ULt | TestOp::UAddOverflows | TestOp::UMulOverflows => Reading::Unsigned,
            TestOp::SLt | TestOp::SAddOverflows | TestOp::SSubOverflows | TestOp::SMulOverflows => Reading::Signed,
        };
        let window = reading.window(self.terms.bits(a));
        let (a, b) = (self.read(a, reading), self.read(b, reading));
        let exact = match op {
            TestOp::Eq => return format!("(= {a} {b})"),
            TestOp::ULt | TestOp::SLt => return format!("(< {a} {b})"),
            TestOp::UAddOverflows | TestOp::SAddOverflows => format!("(+ {a} {b})"),
            TestOp::SSubOverflows => format!("(- {a} {b})"),
            TestOp::UMulOverflows | TestOp::SMulOverflows => self.script.exact_product(a, b),
        };
        format!("(not {})", between(exact, window))
    }

    fn operation(&mut self, term: Term) -> Option<Integer> {
        let bits = self.terms.bits(term);
        Some(match self.terms.node(term) {
            Node::Unary(UnaryOp::Not, a) => {
                let value = self.congruent(a);
                self.difference(number(-1), value, bits)
            }
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), a, b) => self.ring(op, a, b),
            Node::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem), a, b) => self.division(op, a, b, Reading::Unsigned),
            Node::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem), a, b) => self.division(op, a, b, Reading::Signed),
            Node::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), a, b) => self.shift(op, a, b)?,
            Node::Binary(op, a, b) => self.bitwise(op, a, b),
            Node::Select(condition, a, b) => {
                let (condition, a, b) = (self.truth(condition), self.congruent(a), self.congruent(b));
                self.script.choice(condition, a, b)
            }
            Node::Extract { value, low } => {
                let whole = self.congruent(value);
                self.script.floor_division(whole, power_of_two(low))[0]
            }
            Node::Concat(high, low) => {
                let weight = number(power_of_two(self.terms.bits(low)));
                let (high, low) = (self.congruent(high), self.read(low, Reading::Unsigned));
                let shifted = self.script.product(high, weight, bits);
                self.script.sum(shifted, low, bits)
            }
            Node::ZeroExtend(a) => self.read(a, Reading::Unsigned),
            Node::SignExtend(a) => self.read(a, Reading::Signed),
            _ => return None,
        })
    }

    fn difference(&mut self, a: Integer, b: Integer, bits: u8) -> Integer {
        let negated = self.script.negation(b);
        self.script.sum(a, negated, bits)
    }

    fn ring(&mut self, op: BinaryOp, a: Term, b: Term) -> Integer {
        let bits = self.terms.bits(a);
        let tests = match op {
            BinaryOp::Add => [TestOp::UAddOverflows, TestOp::SAddOverflows],
            BinaryOp::Sub => [TestOp::ULt, TestOp::SSubOverflows],
            _ => [TestOp::UMulOverflows, TestOp::SMulOverflows],
        };
        // An overflow check that the path has passed shows that the result does not wrap.
        let checked = [Reading::Unsigned, Reading::Signed].into_iter().zip(tests).find(|&(_, test)| {
            let overflows = self.terms.test(test, a, b);
            self.facts.get(overflows).is_some() && self.range(overflows).as_constant() == Some(0)
        });
        let [left, right] = [a, b].map(|operand| match checked {
            Some((reading, _)) => self.read(operand, reading),
            None => self.congruent(operand),
        });
        let window = checked.map(|(reading, _)| reading.window(bits));
        let result = match (op, window) {
            (BinaryOp::Add, _) => self.script.sum(left, right, bits),
            (BinaryOp::Sub, _) => self.difference(left, right, bits),
            (_, Some(window)) => self.script.bounded_product(left, right, window),
            (_, None) => self.script.product(left, right, bits),
        };
        window.map_or(result, |window| self.script.confine(result, window))
    }

    fn division(&mut self, op: BinaryOp, a: Term, b: Term, reading: Reading) -> Integer {
        let (a, b) = (self.read(a, reading), self.read(b, reading));
        let [quotient, remainder] = self.script.division(a, b);
        let by_zero = match op {
            BinaryOp::URem | BinaryOp::SRem => return remainder,
            _ if b.bounds.0 > 0 || b.bounds.1 < 0 => return quotient,
            BinaryOp::UDiv => number(-1),
            _ => self.script.choice(format_args!("(< {a} 0)"), number(1), number(-1)),
        };
        self.script.choice(format_args!("(= {b} 0)"), by_zero, quotient)
    }

    fn shift(&mut self, op: BinaryOp, a: Term, amount: Term) -> Option<Integer> {
        let bits = self.terms.bits(a);
        let factor = power_of_two(self.range(amount).as_constant()?.min(bits.into()) as u8);
        if op == BinaryOp::Shl {
            let value = self.congruent(a);
            return Some(self.script.product(value, number(factor), bits));
        }
        let value = self.read(a, if op == BinaryOp::LShr { Reading::Unsigned } else { Reading::Signed });
        Some(self.script.floor_division(value, factor)[0])
    }

    /// All three operations follow from the bits that the operands have in common.
    fn bitwise(&mut self, op: BinaryOp, a: Term, b: Term) -> Integer {
        let bits = self.terms.bits(a);
        let possible = self.range(a).possible_ones() & self.range(b).possible_ones();
        let common = match self.terms.as_constant(b) {
            _ if possible == 0 => number(0),
            Some(mask) if (mask & !(mask << 1)).count_ones() <= MAX_MASK_RUNS => self.masked(a, mask),
            _ => {
                let (left, right) = (self.read(a, Reading::Unsigned), self.read(b, Reading::Unsigned));
                let (common, modulus) = (self.script.unknown((I256::ZERO, possible.into())), power_of_two(bits));
                self.script.assert(format_args!("(and (<= {common} {left}) (<= {common} {right}))"));
                self.script.assert(format_args!("(< (+ {left} {right}) (+ {common} {modulus}))"));
                common
            }
        };
        let excess = match op {
            BinaryOp::And => return common,
            BinaryOp::Or => common,
            _ => self.script.sum(common, common, bits),
        };
        let (left, right) = (self.congruent(a), self.congruent(b));
        let both = self.script.sum(left, right, bits);
        self.difference(both, excess, bits)
    }

    /// Each run of ones in the mask adds the bits below its top, and takes away those below its bottom.
    fn masked(&mut self, term: Term, mask: u128) -> Integer {
        let (value, bits) = (self.congruent(term), self.terms.bits(term));
        let is_set = |bit: u8| bit < bits && mask >> bit & 1 == 1;
        (1..=bits).filter(|&bit| is_set(bit - 1) != is_set(bit)).fold(number(0), |total, bit| {
            let below = if bit == bits { value } else { self.script.floor_division(value, power_of_two(bit))[1] };
            if is_set(bit) { self.difference(total, below, bits) } else { self.script.sum(total, below, bits) }
        })
    }
}
