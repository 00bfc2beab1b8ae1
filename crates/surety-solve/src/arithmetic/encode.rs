//! Terms as linear forms over the integers, and conditions as formulas.
//!
//! A term that is too deep, or whose operation has no useful law, becomes an unknown with only its range.

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp, concrete};

use super::linear::{FALSE, Formula, Integer, Linear, TRUE, power_of_two};
use super::problem::{Interval, Problem};
use crate::facts::Facts;
use crate::query::{Core, Goal, Query};

pub(super) struct Encoding {
    pub formulas: Vec<Formula>,
    pub unknowns: usize,
    /// The form of each variable that was reached.
    pub variables: Vec<(u32, Linear)>,
    /// The goals and facts that the formulas follow from.
    pub premises: Core,
    /// Whether a larger size would add nothing.
    pub is_whole: bool,
}

/// How a term's bits are read as an integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Unsigned,
    Signed,
}

struct Encoder<'a> {
    terms: &'a mut Terms,
    facts: &'a Facts,
    problem: Problem,
    values: FxHashMap<(Term, Reading), Linear>,
    ranges: FxHashMap<Term, Range>,
    variables: Vec<(u32, Linear)>,
    premises: Core,
    /// How many more terms may be taken apart.
    fuel: u32,
    depth: u32,
    max_depth: u32,
    is_whole: bool,
}

/// Encodes the query's first goals and lemmas, taking apart about `size` terms.
pub(super) fn encode(terms: &mut Terms, query: &Query, size: u32) -> Encoding {
    let mut encoder = Encoder {
        terms,
        facts: query.facts,
        problem: Problem::default(),
        values: FxHashMap::default(),
        ranges: FxHashMap::default(),
        variables: Vec::new(),
        premises: Core::new(),
        fuel: size,
        depth: 0,
        max_depth: size / 6,
        is_whole: true,
    };
    let mut lemmas = query.lemmas.iter();
    let mut goals: Vec<_> = query.goals.iter().flat_map(|goal| std::iter::once(goal).chain(lemmas.next())).collect();
    goals.extend(lemmas);
    for goal in goals {
        if encoder.fuel == 0 {
            encoder.is_whole = false;
            break;
        }
        encoder.goal(goal);
    }
    let (formulas, unknowns) = encoder.problem.finish();
    Encoding {
        formulas,
        unknowns,
        variables: encoder.variables,
        premises: encoder.premises,
        is_whole: encoder.is_whole,
    }
}

impl Reading {
    fn interval(self, range: &Range) -> Interval {
        match self {
            Reading::Unsigned => (range.min().into(), range.max().into()),
            Reading::Signed => (range.signed_min().into(), range.signed_max().into()),
        }
    }

    fn window(self, bits: u8) -> Interval {
        self.interval(&Range::full(bits))
    }

    fn other(self) -> Self {
        if self == Reading::Signed { Reading::Unsigned } else { Reading::Signed }
    }

    /// The reading in which the range is the shorter interval.
    fn best_for(range: &Range) -> Self {
        let is_signed = range.signed_max().abs_diff(range.signed_min()) < range.max() - range.min();
        if is_signed { Reading::Signed } else { Reading::Unsigned }
    }
}

impl Encoder<'_> {
    fn goal(&mut self, goal: &Goal) {
        if goal.range.bits() == 1
            && let Some(truth) = goal.range.as_constant()
        {
            self.premises.push(*goal);
            let formula = self.condition(goal.term, truth != 0);
            self.problem.state(formula);
        } else {
            // A value is always confined to its range on the path, and that is all the goal asks.
            self.value(goal.term, Reading::best_for(&goal.range));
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

    /// Runs `encode` one level deeper, if the limits allow.
    fn descend<T>(&mut self, encode: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.fuel == 0 || self.depth >= self.max_depth {
            self.is_whole = false;
            return None;
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = encode(self);
        self.depth -= 1;
        result
    }

    /// A formula that holds whenever the condition has this truth value.
    fn condition(&mut self, term: Term, truth: bool) -> Formula {
        match self.terms.node(term) {
            Node::Constant(_) if (term == Term::TRUE) == truth => TRUE,
            Node::Constant(_) => FALSE,
            _ => self.descend(|encoder| encoder.connective(term, truth)).unwrap_or(TRUE),
        }
    }

    fn connective(&mut self, term: Term, truth: bool) -> Option<Formula> {
        Some(match self.terms.node(term) {
            Node::Unary(UnaryOp::Not, a) => self.condition(a, !truth),
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let parts = vec![self.condition(a, truth), self.condition(b, truth)];
                if (op == BinaryOp::And) == truth { Formula::All(parts) } else { Formula::Any(parts) }
            }
            Node::Binary(BinaryOp::Xor, a, b) => {
                let cases = [self.condition(b, !truth), self.condition(b, truth)];
                self.by_cases(a, cases)
            }
            Node::Select(condition, a, b) => {
                let cases = [self.condition(a, truth), self.condition(b, truth)];
                self.by_cases(condition, cases)
            }
            Node::Test(op, a, b) => self.test(op, a, b, truth)?,
            _ => Formula::equal(&self.value(term, Reading::Unsigned), &Linear::constant(u8::from(truth)))?,
        })
    }

    /// The first formula where the condition holds, and the second where it does not.
    fn by_cases(&mut self, condition: Term, [if_true, if_false]: [Formula; 2]) -> Formula {
        Formula::Any(vec![
            Formula::All(vec![self.condition(condition, true), if_true]),
            Formula::All(vec![self.condition(condition, false), if_false]),
        ])
    }

    fn test(&mut self, op: TestOp, a: Term, b: Term, truth: bool) -> Option<Formula> {
        let reading = match op {
            TestOp::Eq if [a, b].iter().any(|&operand| self.is_naturally_signed(operand)) => Reading::Signed,
            TestOp::Eq | TestOp::ULt | TestOp::UAddOverflows | TestOp::UMulOverflows => Reading::Unsigned,
            TestOp::SLt | TestOp::SAddOverflows | TestOp::SSubOverflows | TestOp::SMulOverflows => Reading::Signed,
        };
        let window = reading.window(self.terms.bits(a));
        let (a, b) = (self.value(a, reading), self.value(b, reading));
        match op {
            TestOp::Eq if truth => Formula::equal(&a, &b),
            TestOp::Eq => Some(Formula::Any(vec![Formula::less(&a, &b)?, Formula::less(&b, &a)?])),
            TestOp::ULt | TestOp::SLt if truth => Formula::less(&a, &b),
            TestOp::ULt | TestOp::SLt => Formula::at_most(&b, &a),
            TestOp::UAddOverflows | TestOp::SAddOverflows => Formula::between(&a.plus(&b)?, window, !truth),
            TestOp::SSubOverflows => Formula::between(&a.minus(&b)?, window, !truth),
            TestOp::UMulOverflows | TestOp::SMulOverflows => {
                Formula::between(&self.problem.product(&a, &b)?, window, !truth)
            }
        }
    }

    fn is_naturally_signed(&self, term: Term) -> bool {
        self.values.contains_key(&(term, Reading::Signed))
            || matches!(self.terms.node(term), Node::SignExtend(_) | Node::Binary(BinaryOp::SDiv | BinaryOp::SRem, ..))
    }

    /// A form that equals the term.
    fn value(&mut self, term: Term, reading: Reading) -> Linear {
        if let Some(form) = self.values.get(&(term, reading)) {
            return form.clone();
        }
        let range = self.range(term);
        let target = reading.interval(&range);
        if self.terms.as_constant(term).is_some() {
            return Linear::constant(target.0);
        }
        let congruent = match self.values.get(&(term, reading.other())) {
            Some(form) => Some(form.clone()),
            None if matches!(self.terms.node(term), Node::Variable(_)) => None,
            None => self.descend(|encoder| encoder.congruent(term, reading)),
        };
        let floor = reading.window(range.bits()).0;
        let form = match congruent.and_then(|form| self.problem.wrap(&form, range.bits(), floor, target)) {
            Some(form) => form,
            None if target.0 == target.1 => Linear::constant(target.0),
            None => self.problem.unknown(target),
        };
        self.problem.confine(&form, target);
        self.values.insert((term, reading), form.clone());
        if let Node::Variable(variable) = self.terms.node(term) {
            self.variables.push((variable, form.clone()));
        }
        form
    }

    /// A form that equals the term modulo 2^bits. The reading only says which is likely to need no wrapping.
    fn congruent(&mut self, term: Term, reading: Reading) -> Option<Linear> {
        let bits = self.terms.bits(term);
        match self.terms.node(term) {
            Node::Unary(UnaryOp::Not, a) => self.value(a, reading).times(-1)?.offset(-1),
            Node::Test(..) => self.truth_value(term),
            Node::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) if bits == 1 => self.truth_value(term),
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), a, b) => self.ring(op, a, b, reading),
            Node::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem), a, b) => self.division(op, a, b, Reading::Unsigned),
            Node::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem), a, b) => self.division(op, a, b, Reading::Signed),
            Node::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), a, b) => self.shift(op, a, b, reading),
            Node::Binary(op, a, b) => self.bitwise(op, a, b),
            Node::Select(condition, a, b) => self.select(term, condition, [a, b], reading),
            Node::Extract { value, low } => {
                let whole = self.value(value, reading);
                Some(self.problem.divide_by_constant(&whole, power_of_two(low))?.0)
            }
            Node::Concat(high, low) => {
                let weight = power_of_two(self.terms.bits(low));
                self.value(high, reading).combine(weight, &self.value(low, Reading::Unsigned), Integer::ONE)
            }
            Node::ZeroExtend(a) => Some(self.value(a, Reading::Unsigned)),
            Node::SignExtend(a) => Some(self.value(a, Reading::Signed)),
            Node::Constant(_) | Node::Variable(_) | Node::Unary(..) | Node::Float(..) | Node::Convert(..) => None,
        }
    }

    fn truth_value(&mut self, condition: Term) -> Option<Linear> {
        let result = self.problem.unknown((Integer::ZERO, Integer::ONE));
        let definition = self.by_cases(condition, [Formula::Zero(result.offset(-1)?), Formula::Zero(result.clone())]);
        self.problem.state(definition);
        Some(result)
    }

    fn select(&mut self, term: Term, condition: Term, arms: [Term; 2], reading: Reading) -> Option<Linear> {
        if let Some(truth) = self.range(condition).as_constant() {
            return Some(self.value(arms[usize::from(truth == 0)], reading));
        }
        // Choices are best split from the top down, since an arm that is not taken needs no more thought.
        let place = self.problem.reserve();
        let [a, b] = arms.map(|arm| self.value(arm, reading));
        let interval = reading.interval(&self.range(term));
        let result = self.problem.unknown(interval);
        let definition = self.by_cases(condition, [Formula::equal(&result, &a)?, Formula::equal(&result, &b)?]);
        self.problem.state_at(place, definition);
        Some(result)
    }

    fn ring(&mut self, op: BinaryOp, a: Term, b: Term, reading: Reading) -> Option<Linear> {
        let (left, right) = (self.value(a, reading), self.value(b, reading));
        let (exact, overflow_tests) = match op {
            BinaryOp::Add => (left.plus(&right)?, [TestOp::UAddOverflows, TestOp::SAddOverflows]),
            BinaryOp::Sub => (left.minus(&right)?, [TestOp::ULt, TestOp::SSubOverflows]),
            _ => (self.problem.product(&left, &right)?, [TestOp::UMulOverflows, TestOp::SMulOverflows]),
        };
        // An overflow check that was proved earlier is a fact but no goal, so it has to be looked up.
        let window = reading.window(self.terms.bits(a));
        let (low, high) = self.problem.interval(&exact)?;
        if low < window.0 || high > window.1 {
            let overflows = self.terms.test(overflow_tests[usize::from(reading == Reading::Signed)], a, b);
            if self.range(overflows).as_constant() == Some(0) {
                self.problem.confine(&exact, window);
            }
        }
        Some(exact)
    }

    fn division(&mut self, op: BinaryOp, a: Term, b: Term, reading: Reading) -> Option<Linear> {
        let (dividend, divisor) = (self.value(a, reading), self.value(b, reading));
        let (quotient, remainder) = self.problem.divide(&dividend, &divisor)?;
        if matches!(op, BinaryOp::URem | BinaryOp::SRem) {
            return Some(remainder);
        }
        if !self.range(b).contains(0) {
            return Some(quotient);
        }
        // The quotient by zero is left open. The interval holds a value for every residue, and every true quotient.
        let (floor, ceiling) = reading.window(self.terms.bits(a));
        let result = self.problem.unknown((floor, ceiling.max(-floor)));
        self.problem.state(Formula::Any(vec![Formula::equal(&result, &quotient)?, Formula::Zero(divisor)]));
        Some(result)
    }

    fn shift(&mut self, op: BinaryOp, a: Term, amount: Term, reading: Reading) -> Option<Linear> {
        let bits = self.terms.bits(a);
        let amount = self.range(amount);
        let factor = power_of_two(amount.min().min(bits.into()) as u8);
        let reading = match op {
            BinaryOp::Shl => return amount.as_constant().and_then(|_| self.value(a, reading).times(factor)),
            BinaryOp::LShr => Reading::Unsigned,
            _ => Reading::Signed,
        };
        let value = self.value(a, reading);
        let quotient = self.problem.divide_by_constant(&value, factor)?.0;
        if amount.as_constant().is_some() {
            return Some(quotient);
        }
        (op == BinaryOp::LShr).then_some(())?;
        let result = self.problem.unknown(reading.window(bits));
        self.problem.state(Formula::at_most(&result, &quotient)?);
        Some(result)
    }

    /// All three operations follow from the bits that the operands have in common.
    fn bitwise(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Linear> {
        let (left, right) = (self.value(a, Reading::Unsigned), self.value(b, Reading::Unsigned));
        let all = concrete::mask(self.terms.bits(a));
        let possible = !self.range(a).known_zeros() & !self.range(b).known_zeros() & all;
        let common = match (self.terms.as_constant(a), self.terms.as_constant(b)) {
            _ if possible == 0 => Linear::default(),
            (_, Some(mask)) if is_one_run(mask) => self.field(&left, mask)?,
            (Some(mask), _) if is_one_run(mask) => self.field(&right, mask)?,
            _ => self.problem.common_bits(&left, &right, possible.into())?,
        };
        let exact = match op {
            BinaryOp::And => common,
            BinaryOp::Or => left.plus(&right)?.minus(&common)?,
            _ => left.plus(&right)?.minus(&common.times(2)?)?,
        };
        self.problem.confine(&exact, (Integer::ZERO, all.into()));
        Some(exact)
    }

    /// The value under a mask that is one run of ones.
    fn field(&mut self, value: &Linear, mask: u128) -> Option<Linear> {
        let [below_top, below_bottom] = [u128::BITS - mask.leading_zeros(), mask.trailing_zeros()]
            .map(|bit| Some(self.problem.divide_by_constant(value, power_of_two(bit as u8))?.1));
        below_top?.minus(&below_bottom?)
    }
}

fn is_one_run(mask: u128) -> bool {
    mask != 0 && mask.leading_zeros() + mask.count_ones() + mask.trailing_zeros() == u128::BITS
}
