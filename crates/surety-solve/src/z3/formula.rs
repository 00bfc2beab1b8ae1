//! Formulas over the integers that Z3 has given, as terms and as text.

use std::rc::Rc;

use surety_term::{BinaryOp, Term, Terms};

use super::expression::Expression;
use super::horn::Parameter;

/// A formula may share its parts, and is walked as a tree.
const MOST_PARTS: usize = 400;

/// A condition on the arguments of a predicate.
#[derive(Clone)]
pub struct Formula(Rc<Part>);

enum Part {
    Truth(bool),
    Number(i128),
    Argument(usize, Parameter),
    Not(Rc<Part>),
    Join(Connective, Vec<Rc<Part>>),
    Compare(Comparison, Rc<Part>, Rc<Part>),
    /// Each with its factor.
    Sum(Vec<(i128, Rc<Part>)>),
    /// By a positive number, and never negative.
    Remainder(Rc<Part>, i128),
}

#[derive(Clone, Copy, PartialEq)]
enum Connective {
    And,
    Or,
}

#[derive(Clone, Copy)]
enum Comparison {
    Equal,
    AtMost,
}

/// What each name stands for, the innermost last. A part that could not be read has no entry of its own.
type Bindings<'e> = Vec<(&'e str, Option<Rc<Part>>)>;

impl Formula {
    /// Those that can be read. `names` are the predicate's parameters.
    pub(super) fn conjuncts(body: &Expression, names: &[&str], parameters: &[Parameter]) -> Vec<Formula> {
        let argument = |(index, (&name, &parameter))| (name, Some(Rc::new(Part::Argument(index, parameter))));
        let mut bindings: Bindings = names.iter().zip(parameters).enumerate().map(argument).collect();
        let mut body = body;
        while let Some(inner) = bind(body, &mut bindings) {
            body = inner;
        }
        let parts = match body.application() {
            Some(("and", parts)) => parts,
            _ => std::slice::from_ref(body),
        };
        let read = parts.iter().filter_map(|part| read(part, &bindings));
        read.filter(|part| {
            part.is_condition() && part.fits(&mut { MOST_PARTS }) && !matches!(**part, Part::Truth(true))
        })
        .map(Formula)
        .collect()
    }

    /// Arithmetic is done in twice the width of the arguments, where it is unlikely to wrap.
    pub fn applied(&self, terms: &mut Terms, arguments: &[Term]) -> Term {
        self.0.condition(terms, arguments)
    }

    pub fn spell(&self, names: &[String]) -> String {
        self.0.spell(names)
    }
}

/// If this is a `let`, adds its bindings and gives its body.
fn bind<'e>(expression: &'e Expression, bindings: &mut Bindings<'e>) -> Option<&'e Expression> {
    let ("let", [pairs, body]) = expression.application()? else { return None };
    let pairs = pairs.list()?.iter().filter_map(Expression::application);
    let new: Bindings =
        pairs.map(|(name, value)| (name, value.first().and_then(|value| read(value, bindings)))).collect();
    bindings.extend(new);
    Some(body)
}

fn read<'e>(expression: &'e Expression, bindings: &Bindings<'e>) -> Option<Rc<Part>> {
    if let Some(atom) = expression.atom() {
        let literal = atom.parse().map(Part::Number).ok().or_else(|| atom.parse().map(Part::Truth).ok());
        return literal.map(Rc::new).or_else(|| bindings.iter().rfind(|binding| binding.0 == atom)?.1.clone());
    }
    let (operator, operands) = expression.application()?;
    if operator == "let" {
        let mut inner = bindings.clone();
        return read(bind(expression, &mut inner)?, &inner);
    }
    let operands: Vec<Rc<Part>> = operands.iter().map(|operand| read(operand, bindings)).collect::<Option<_>>()?;
    let takes_conditions = matches!(operator, "not" | "and" | "or");
    if operands.iter().any(|operand| operand.is_condition() != takes_conditions) {
        return None;
    }
    let at_most = |low: &Rc<Part>, high: &Rc<Part>| Part::Compare(Comparison::AtMost, low.clone(), high.clone());
    Some(Rc::new(match (operator, &operands[..]) {
        ("not", [inner]) => Part::Not(inner.clone()),
        ("and", _) => Part::Join(Connective::And, operands),
        ("or", _) => Part::Join(Connective::Or, operands),
        ("=", [left, right]) => Part::Compare(Comparison::Equal, left.clone(), right.clone()),
        ("<=", [low, high]) | (">=", [high, low]) => at_most(low, high),
        (">", [low, high]) | ("<", [high, low]) => Part::Not(Rc::new(at_most(low, high))),
        ("+", _) => Part::Sum(operands.into_iter().map(|operand| (1, operand)).collect()),
        ("-", [inner]) => {
            inner.number().map_or_else(|| Part::Sum(vec![(-1, inner.clone())]), |number| Part::Number(-number))
        }
        ("-", [left, right]) => Part::Sum(vec![(1, left.clone()), (-1, right.clone())]),
        ("*", [factor, inner]) => Part::Sum(vec![(factor.number()?, inner.clone())]),
        ("mod", [inner, divisor]) => Part::Remainder(inner.clone(), divisor.number().filter(|&divisor| divisor > 0)?),
        _ => return None,
    }))
}

impl Part {
    fn number(&self) -> Option<i128> {
        if let Part::Number(number) = *self { Some(number) } else { None }
    }

    fn is_condition(&self) -> bool {
        matches!(self, Part::Truth(_) | Part::Not(_) | Part::Join(..) | Part::Compare(..))
    }

    fn operands(&self) -> Vec<&Part> {
        match self {
            Part::Truth(_) | Part::Number(_) | Part::Argument(..) => Vec::new(),
            Part::Not(inner) | Part::Remainder(inner, _) => vec![inner],
            Part::Join(_, parts) => parts.iter().map(|part| &**part).collect(),
            Part::Compare(_, left, right) => vec![left, right],
            Part::Sum(parts) => parts.iter().map(|part| &*part.1).collect(),
        }
    }

    fn fits(&self, room: &mut usize) -> bool {
        *room = room.saturating_sub(1);
        *room > 0 && self.operands().iter().all(|operand| operand.fits(room))
    }

    fn is_wide(&self) -> bool {
        matches!(self, Part::Argument(_, Parameter { bits: 33.., .. }))
            || self.operands().iter().any(|operand| operand.is_wide())
    }

    fn condition(&self, terms: &mut Terms, arguments: &[Term]) -> Term {
        match self {
            Part::Not(inner) => {
                let inner = inner.condition(terms, arguments);
                terms.not(inner)
            }
            Part::Join(connective, parts) => {
                parts.iter().fold(terms.boolean(*connective == Connective::And), |before, part| {
                    let part = part.condition(terms, arguments);
                    if *connective == Connective::And { terms.and(before, part) } else { terms.or(before, part) }
                })
            }
            Part::Compare(comparison, left, right) => {
                let bits = if self.is_wide() { 128 } else { 64 };
                let [left, right] = [left, right].map(|side| side.value(terms, arguments, bits));
                match comparison {
                    Comparison::Equal => terms.eq(left, right),
                    Comparison::AtMost => terms.sle(left, right),
                }
            }
            other => terms.boolean(matches!(other, Part::Truth(true))),
        }
    }

    fn value(&self, terms: &mut Terms, arguments: &[Term], bits: u8) -> Term {
        match self {
            Part::Argument(index, Parameter { is_signed: true, .. }) => terms.sign_extend(arguments[*index], bits),
            Part::Argument(index, _) => terms.zero_extend(arguments[*index], bits),
            Part::Sum(parts) => parts.iter().fold(terms.constant(bits, 0), |before, (factor, part)| {
                let part = part.value(terms, arguments, bits);
                let multiple = terms.binary_constant(BinaryOp::Mul, part, factor.unsigned_abs());
                terms.binary(if *factor < 0 { BinaryOp::Sub } else { BinaryOp::Add }, before, multiple)
            }),
            Part::Remainder(inner, divisor) => {
                let (inner, divisor) = (inner.value(terms, arguments, bits), divisor.unsigned_abs());
                if divisor.is_power_of_two() {
                    return terms.binary_constant(BinaryOp::And, inner, divisor - 1);
                }
                let signed = terms.binary_constant(BinaryOp::SRem, inner, divisor);
                let raised = terms.binary_constant(BinaryOp::Add, signed, divisor);
                terms.binary_constant(BinaryOp::URem, raised, divisor)
            }
            other => terms.constant(bits, other.number().unwrap_or(0) as u128),
        }
    }

    fn spell(&self, names: &[String]) -> String {
        match self {
            Part::Truth(truth) => truth.to_string(),
            Part::Number(number) => number.to_string(),
            Part::Argument(index, _) => names[*index].clone(),
            Part::Not(inner) => match &**inner {
                Part::Compare(Comparison::AtMost, low, high) => format!("{} > {}", low.spell(names), high.spell(names)),
                Part::Compare(Comparison::Equal, left, right) => {
                    format!("{} != {}", left.spell(names), right.spell(names))
                }
                other => format!("!({})", other.spell(names)),
            },
            Part::Join(connective, parts) => {
                let parts: Vec<String> = parts.iter().map(|part| part.spell(names)).collect();
                format!("({})", parts.join(if *connective == Connective::And { " && " } else { " || " }))
            }
            Part::Compare(Comparison::Equal, left, right) => format!("{} == {}", left.spell(names), right.spell(names)),
            Part::Compare(Comparison::AtMost, low, high) => format!("{} <= {}", low.spell(names), high.spell(names)),
            Part::Sum(parts) => {
                let multiple = |(factor, part): &(i128, Rc<Part>)| match (factor, &**part) {
                    (1, _) => part.spell(names),
                    (-1, Part::Argument(..)) => format!("-{}", part.spell(names)),
                    (_, Part::Argument(..)) => format!("{factor} * {}", part.spell(names)),
                    _ => format!("{factor} * ({})", part.spell(names)),
                };
                parts.iter().map(multiple).collect::<Vec<_>>().join(" + ").replace("+ -", "- ")
            }
            Part::Remainder(inner, divisor) => format!("({}) mod {divisor}", inner.spell(names)),
        }
    }
}
