//! Shared terms over mathematical integers, with no quantifier, array or division. A truth value is 0 or 1.

use crate::system::{Range, largest};
use indexmap::IndexSet;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use std::collections::HashMap;
use std::fmt::Write;

/// No larger product is computed: calls that each square a value would fill the memory.
const MAX_BITS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(usize);

/// A term comes after its operands.
pub struct Terms {
    nodes: IndexSet<Node>,
    /// The range of each unknown, or `None` for a truth value.
    unknowns: Vec<Option<Range>>,
}

/// The value of every term.
pub struct Model(Vec<BigInt>);

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Truth(bool),
    Number(BigInt),
    Unknown(usize),
    Apply(Operator, Vec<Term>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    Not,
    And,
    If,
    Equal,
    AtMost,
    Add,
    Subtract,
    Multiply,
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    pub const ZERO: Term = Term(2);

    pub fn truth(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

impl Terms {
    pub fn new() -> Terms {
        let nodes = IndexSet::from([Node::Truth(false), Node::Truth(true), Node::Number(BigInt::ZERO)]);
        Terms { nodes, unknowns: Vec::new() }
    }

    pub fn number(&mut self, value: impl Into<BigInt>) -> Term {
        self.add_node(Node::Number(value.into()))
    }

    pub fn unknown(&mut self, range: Range) -> Term {
        self.add_unknown(Some(range))
    }

    pub fn flag(&mut self) -> Term {
        self.add_unknown(None)
    }

    pub fn not(&mut self, term: Term) -> Term {
        match &self.nodes[term.0] {
            Node::Truth(value) => Term::truth(!value),
            Node::Apply(Operator::Not, inner) => inner[0],
            _ => self.add_node(Node::Apply(Operator::Not, vec![term])),
        }
    }

    pub fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let terms = Vec::from_iter(terms.into_iter().filter(|&term| term != Term::TRUE));
        match terms[..] {
            [] => Term::TRUE,
            [only] => only,
            _ if terms.contains(&Term::FALSE) => Term::FALSE,
            _ => self.add_node(Node::Apply(Operator::And, terms)),
        }
    }

    pub fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let negated = Vec::from_iter(terms.into_iter().map(|term| self.not(term)));
        let none = self.all(negated);
        self.not(none)
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let denied = self.not(premise);
        self.any([denied, conclusion])
    }

    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (condition, then, otherwise) {
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, Term::TRUE, _) => self.any([condition, otherwise]),
            (_, _, Term::TRUE) => self.implies(condition, then),
            (_, _, Term::FALSE) => self.all([condition, then]),
            _ => self.add_node(Node::Apply(Operator::If, vec![condition, then, otherwise])),
        }
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        if left == right { Term::TRUE } else { self.binary(Operator::Equal, left, right) }
    }

    pub fn at_most(&mut self, left: Term, right: Term) -> Term {
        self.binary(Operator::AtMost, left, right)
    }

    pub fn less(&mut self, left: Term, right: Term) -> Term {
        let at_least = self.at_most(right, left);
        self.not(at_least)
    }

    pub fn add(&mut self, left: Term, right: Term) -> Term {
        self.binary(Operator::Add, left, right)
    }

    pub fn subtract(&mut self, left: Term, right: Term) -> Term {
        self.binary(Operator::Subtract, left, right)
    }

    pub fn multiply(&mut self, left: Term, right: Term) -> Term {
        if left == Term::ZERO || right == Term::ZERO {
            Term::ZERO
        } else {
            self.binary(Operator::Multiply, left, right)
        }
    }

    pub fn within(&mut self, value: Term, range: Range) -> Term {
        let above = if range == Range::Any { Term::TRUE } else { self.at_most(Term::ZERO, value) };
        let Range::Bits(bits) = range else { return above };
        let most = self.number(largest(bits));
        let below = self.at_most(value, most);
        self.all([above, below])
    }

    /// SMT-LIB that declares what `goal` needs and asserts it, and the names of the unknowns in it.
    pub fn script(&self, goal: Term) -> (String, Vec<String>) {
        let mut is_needed = vec![false; goal.0 + 1];
        is_needed[goal.0] = true;
        for index in (0..=goal.0).rev() {
            if let (true, Node::Apply(_, operands)) = (is_needed[index], &self.nodes[index]) {
                operands.iter().for_each(|operand| is_needed[operand.0] = true);
            }
        }
        let (mut declarations, mut bindings, mut unknowns, mut open) = (String::new(), String::new(), Vec::new(), 0);
        for index in (0..=goal.0).filter(|&index| is_needed[index]) {
            let value = match &self.nodes[index] {
                Node::Unknown(unknown) => {
                    unknowns.push(format!("t{index}"));
                    declarations += &declaration(index, self.unknowns[*unknown]);
                    continue;
                }
                Node::Truth(value) => value.to_string(),
                Node::Number(value) if value.is_negative() => format!("(- {})", value.abs()),
                Node::Number(value) => value.to_string(),
                Node::Apply(operator, operands) => {
                    let operands = String::from_iter(operands.iter().map(|operand| format!(" t{}", operand.0)));
                    format!("({}{operands})", operator.symbol())
                }
            };
            let _ = write!(bindings, "(let ((t{index} {value})) ");
            open += 1;
        }
        (format!("{declarations}(assert {bindings}t{}{})\n", goal.0, ")".repeat(open)), unknowns)
    }

    /// Evaluates every term. An unknown that `values` does not name is zero, which is in every range.
    /// `None` means that a value is too large.
    pub fn evaluate(&self, values: &HashMap<&str, BigInt>) -> Option<Model> {
        let mut model: Vec<BigInt> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            model.push(match node {
                Node::Truth(value) => BigInt::from(*value),
                Node::Number(value) => value.clone(),
                Node::Unknown(_) => values.get(format!("t{index}").as_str()).cloned().unwrap_or_default(),
                Node::Apply(operator, operands) => {
                    operator.apply(&Vec::from_iter(operands.iter().map(|term| &model[term.0])))?
                }
            });
        }
        Some(Model(model))
    }

    fn binary(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        let value = match (&self.nodes[left.0], &self.nodes[right.0]) {
            (Node::Number(first), Node::Number(second)) => operator.apply(&[first, second]),
            _ => None,
        };
        let Some(value) = value else { return self.add_node(Node::Apply(operator, vec![left, right])) };
        if matches!(operator, Operator::Equal | Operator::AtMost) {
            Term::truth(!value.is_zero())
        } else {
            self.number(value)
        }
    }

    fn add_unknown(&mut self, range: Option<Range>) -> Term {
        self.unknowns.push(range);
        self.add_node(Node::Unknown(self.unknowns.len() - 1))
    }

    fn add_node(&mut self, node: Node) -> Term {
        Term(self.nodes.insert_full(node).0)
    }
}

impl Model {
    pub fn value(&self, term: Term) -> &BigInt {
        &self.0[term.0]
    }

    pub fn holds(&self, term: Term) -> bool {
        !self.value(term).is_zero()
    }
}

impl Operator {
    fn symbol(self) -> &'static str {
        match self {
            Operator::Not => "not",
            Operator::And => "and",
            Operator::If => "ite",
            Operator::Equal => "=",
            Operator::AtMost => "<=",
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
        }
    }

    fn apply(self, operands: &[&BigInt]) -> Option<BigInt> {
        Some(match self {
            Operator::Not => operands[0].is_zero().into(),
            Operator::And => operands.iter().all(|operand| !operand.is_zero()).into(),
            Operator::If => operands[if operands[0].is_zero() { 2 } else { 1 }].clone(),
            Operator::Equal => (operands[0] == operands[1]).into(),
            Operator::AtMost => (operands[0] <= operands[1]).into(),
            Operator::Add => operands[0] + operands[1],
            Operator::Subtract => operands[0] - operands[1],
            Operator::Multiply if operands[0].bits() + operands[1].bits() > MAX_BITS => return None,
            Operator::Multiply => operands[0] * operands[1],
        })
    }
}

fn declaration(index: usize, range: Option<Range>) -> String {
    match range {
        None => format!("(declare-const t{index} Bool)"),
        Some(Range::Any) => format!("(declare-const t{index} Int)"),
        Some(Range::Natural) => format!("(declare-const t{index} Int)(assert (<= 0 t{index}))"),
        Some(Range::Bits(bits)) => format!("(declare-const t{index} Int)(assert (<= 0 t{index} {}))", largest(bits)),
    }
}
