//! Values for variables, and the values of terms under them.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use crate::concrete::{self, mask, signed};
use crate::{Node, Term, Terms};

/// A value for every variable, always within the variable's domain.
#[derive(Clone, Default, Debug)]
pub struct Model {
    values: FxHashMap<u32, u128>,
}

/// A memo of the values of terms under one model. Clear it when the model changes.
#[derive(Default)]
pub struct Evaluator {
    values: FxHashMap<Term, u128>,
    pending: Vec<Term>,
}

impl Model {
    /// A variable that is unset, or set outside its domain, has the value of its domain nearest zero.
    pub fn get(&self, terms: &Terms, variable: u32) -> u128 {
        let domain = terms.range(terms.variable_term(variable));
        let value = self.values.get(&variable).map_or(0, |value| value & mask(domain.bits()));
        if domain.contains(value) { value } else { domain.nearest_zero() }
    }

    pub fn set(&mut self, variable: u32, value: u128) {
        self.values.insert(variable, value);
    }
}

impl Evaluator {
    pub fn clear(&mut self) {
        // Clearing takes time in proportion to capacity, so one large query must not slow all later ones.
        let used = self.values.len();
        self.values.clear();
        self.values.shrink_to(4 * used.max(64));
    }

    /// The number of values remembered, which measures the work done since the last clearing.
    pub fn remembered(&self) -> usize {
        self.values.len()
    }

    pub fn value(&mut self, terms: &Terms, model: &Model, term: Term) -> u128 {
        if let Ok(value) = self.known(terms, term) {
            return value;
        }
        self.pending.push(term);
        while let Some(&next) = self.pending.last() {
            match self.step(terms, model, next) {
                Ok(value) => {
                    self.values.insert(next, value);
                    self.pending.pop();
                }
                Err(needed) => self.pending.push(needed),
            }
        }
        self.values[&term]
    }

    /// The term's value, or an operand that must be evaluated first.
    fn step(&self, terms: &Terms, model: &Model, term: Term) -> Result<u128, Term> {
        match terms.node(term) {
            Node::Variable(index) => Ok(model.get(terms, index)),
            node => terms.apply(node, terms.bits(term), |_, operand| self.known(terms, operand)),
        }
    }

    fn known(&self, terms: &Terms, term: Term) -> Result<u128, Term> {
        terms.as_constant(term).or_else(|| self.values.get(&term).copied()).ok_or(term)
    }
}

impl Terms {
    /// The value of an operation, given those of its operands in the order of [`Node::operands`].
    #[inline]
    pub fn operate(&self, term: Term, operands: [u128; 3]) -> u128 {
        let node = self.node(term);
        let Ok(value) = self.apply::<Infallible>(node, self.bits(term), |position, _| Ok(operands[position]));
        value
    }

    /// The value of a node that is not a variable. `value` gives that of an operand from its position and its term.
    /// A select asks only for the arm that it takes.
    #[inline]
    pub(crate) fn apply<E>(
        &self,
        node: Node,
        bits: u8,
        value: impl Fn(usize, Term) -> Result<u128, E>,
    ) -> Result<u128, E> {
        Ok(match node {
            Node::Constant(id) => self.constant_value(id),
            Node::Variable(_) => unreachable!("only a model gives a variable its value"),
            Node::Unary(op, a) => concrete::unary(op, bits, value(0, a)?),
            Node::Binary(op, a, b) => concrete::binary(op, bits, value(0, a)?, value(1, b)?),
            Node::Test(op, a, b) => concrete::test(op, self.bits(a), value(0, a)?, value(1, b)?).into(),
            Node::Select(condition, a, _) if value(0, condition)? == 1 => value(1, a)?,
            Node::Select(_, _, b) => value(2, b)?,
            Node::Extract { value: whole, low } => (value(0, whole)? >> low) & mask(bits),
            Node::Concat(high, low) => (value(0, high)? << self.bits(low)) | value(1, low)?,
            Node::ZeroExtend(a) => value(0, a)?,
            Node::SignExtend(a) => signed(self.bits(a), value(0, a)?) as u128 & mask(bits),
            Node::Float(op, [a, b, c]) => concrete::float(op, self.bits(a), [value(0, a)?, value(1, b)?, value(2, c)?]),
            Node::Convert(conversion, a) => concrete::convert(conversion, self.bits(a), bits, value(0, a)?),
        })
    }
}
