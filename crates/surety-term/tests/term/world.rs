//! Builds terms beside their plain values on a set of inputs, and checks each term against them.

use fastrand::Rng;
use surety_term::concrete::{self, mask, signed};
use surety_term::{BinaryOp, Evaluator, Model, Term, Terms, TestOp, UnaryOp};

use crate::sampling::{domain, member, pick, value};

/// Variables this narrow in all are tried on every input.
const EXHAUSTIVE_BITS: usize = 9;
const SAMPLED_INPUTS: usize = 96;

/// An expression as it was asked for, before any rewriting.
#[derive(Clone, Copy)]
pub struct Expression(usize);

pub struct World<'a> {
    pub rng: &'a mut Rng,
    /// The width of the variables.
    pub width: u8,
    terms: Terms,
    inputs: Vec<(Model, Evaluator)>,
    variable_count: usize,
    expressions: Vec<(Term, Vec<u128>)>,
}

impl<'a> World<'a> {
    pub fn new(rng: &'a mut Rng, width: u8) -> World<'a> {
        let variable_count = rng.usize(2..=3);
        let domains: Vec<_> = (0..variable_count).map(|_| domain(rng, width)).collect();
        let total_bits = variable_count * usize::from(width);
        let rows: Vec<Vec<u128>> = if total_bits <= EXHAUSTIVE_BITS {
            let row =
                |code: u128| (0..variable_count).map(|i| (code >> (i * usize::from(width))) & mask(width)).collect();
            let is_allowed = |row: &Vec<u128>| row.iter().zip(&domains).all(|(&value, domain)| domain.contains(value));
            (0..1 << total_bits).map(row).filter(is_allowed).collect()
        } else {
            (0..SAMPLED_INPUTS).map(|_| domains.iter().map(|&domain| member(rng, domain)).collect()).collect()
        };
        let mut terms = Terms::new();
        let mut inputs: Vec<(Model, Evaluator)> = rows.iter().map(|_| Default::default()).collect();
        let mut expressions = Vec::new();
        for (index, &domain) in domains.iter().enumerate() {
            inputs.iter_mut().zip(&rows).for_each(|((model, _), row)| model.set(index as u32, row[index]));
            expressions.push((terms.variable(index as u64, domain), rows.iter().map(|row| row[index]).collect()));
        }
        World { rng, width, terms, inputs, variable_count, expressions }
    }

    pub fn bits(&self, a: Expression) -> u8 {
        self.terms.bits(self.term(a))
    }

    /// An expression of the given width: a variable, an earlier one or a constant.
    pub fn any(&mut self, bits: u8) -> Expression {
        let is_suitable =
            |&(term, _): &(Term, _)| self.terms.bits(term) == bits && self.terms.as_constant(term).is_none();
        let earlier: Vec<usize> = (0..self.expressions.len()).filter(|&i| is_suitable(&self.expressions[i])).collect();
        match self.rng.u8(..10) {
            0 => self.any_constant(bits),
            4..=6 if !earlier.is_empty() => Expression(pick(self.rng, &earlier[earlier.len().saturating_sub(4)..])),
            7.. if !earlier.is_empty() => Expression(pick(self.rng, &earlier)),
            _ => {
                let variable = Expression(self.rng.usize(..self.variable_count));
                self.resize(variable, bits)
            }
        }
    }

    /// A constant that is likely to be at a boundary, or to be a value that something takes.
    pub fn any_constant(&mut self, bits: u8) -> Expression {
        let values = &self.expressions[self.expressions.len() - 1].1;
        let constant = if self.rng.u8(..4) == 0 { pick(self.rng, values) } else { value(self.rng, bits) };
        self.constant(bits, constant)
    }

    pub fn constant(&mut self, bits: u8, constant: u128) -> Expression {
        let term = self.terms.constant(bits, constant);
        self.record("constant", term, [], |[]| constant & mask(bits))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Expression) -> Expression {
        let (bits, term) = (self.bits(a), self.terms.unary(op, self.term(a)));
        self.record(op, term, [a], |[a]| concrete::unary(op, bits, a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Expression, b: Expression) -> Expression {
        let (bits, term) = (self.bits(a), self.terms.binary(op, self.term(a), self.term(b)));
        self.record(op, term, [a, b], |[a, b]| concrete::binary(op, bits, a, b))
    }

    pub fn binary_constant(&mut self, op: BinaryOp, a: Expression, constant: u128) -> Expression {
        let b = self.constant(self.bits(a), constant);
        self.binary(op, a, b)
    }

    pub fn test(&mut self, op: TestOp, a: Expression, b: Expression) -> Expression {
        let (bits, term) = (self.bits(a), self.terms.test(op, self.term(a), self.term(b)));
        self.record(op, term, [a, b], |[a, b]| concrete::test(op, bits, a, b).into())
    }

    pub fn select(&mut self, condition: Expression, a: Expression, b: Expression) -> Expression {
        let term = self.terms.select(self.term(condition), self.term(a), self.term(b));
        self.record("select", term, [condition, a, b], |[condition, a, b]| if condition == 1 { a } else { b })
    }

    pub fn extract(&mut self, a: Expression, low: u8, bits: u8) -> Expression {
        let term = self.terms.extract(self.term(a), low, bits);
        self.record(("extract", low, bits), term, [a], |[a]| (a >> low) & mask(bits))
    }

    pub fn concat(&mut self, high: Expression, low: Expression) -> Expression {
        let (shift, term) = (self.bits(low), self.terms.concat(self.term(high), self.term(low)));
        self.record("concat", term, [high, low], |[high, low]| (high << shift) | low)
    }

    pub fn zero_extend(&mut self, a: Expression, bits: u8) -> Expression {
        let term = self.terms.zero_extend(self.term(a), bits);
        self.record(("zero_extend", bits), term, [a], |[a]| a)
    }

    /// Truncates, or extends in either way.
    pub fn resize(&mut self, a: Expression, bits: u8) -> Expression {
        let from = self.bits(a);
        match self.rng.bool() {
            _ if bits == from => a,
            _ if bits < from => self.extract(a, 0, bits),
            true => self.zero_extend(a, bits),
            false => {
                let term = self.terms.sign_extend(self.term(a), bits);
                self.record(("sign_extend", bits), term, [a], |[a]| signed(from, a) as u128 & mask(bits))
            }
        }
    }

    fn term(&self, a: Expression) -> Term {
        self.expressions[a.0].0
    }

    fn record<const N: usize>(
        &mut self,
        operation: impl std::fmt::Debug,
        term: Term,
        operands: [Expression; N],
        meaning: impl Fn([u128; N]) -> u128,
    ) -> Expression {
        let (terms, expressions) = (&self.terms, &self.expressions);
        let range = terms.range(term);
        let mut values = Vec::with_capacity(self.inputs.len());
        for (row, (model, evaluator)) in self.inputs.iter_mut().enumerate() {
            let arguments = operands.map(|operand| expressions[operand.0].1[row]);
            let (expected, found) = (meaning(arguments), evaluator.value(terms, model, term));
            assert!(
                found == expected && range.contains(expected),
                "{operation:?} of {:#?} became {}\n{arguments:?} should give {expected}, not {found} in {range:?}\n{model:?}",
                operands.map(|operand| terms.display(expressions[operand.0].0).to_string()),
                terms.display(term),
            );
            values.push(expected);
        }
        assert!(terms.node(term).operands().all(|operand| operand < term));
        self.expressions.push((term, values));
        Expression(self.expressions.len() - 1)
    }
}
