//! Problems as SMT-LIB text, which is unsatisfiable only if the premises imply the goal.

mod bits;
mod floats;
mod integers;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use surety_term::{BinaryOp, Node, Range};

use crate::problem::{Goal, Problem, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Theory {
    BitVectors,
    Integers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logic {
    Bits,
    Floats,
    Linear,
    Nonlinear,
}

pub(crate) struct Script {
    pub text: String,
    pub logic: Logic,
    /// Whether every operation and premise has its full meaning, so that a solution is a counterexample.
    pub is_exact: bool,
}

/// One way to write values. Value number 3 is called `v3`.
trait Language {
    fn sort(&self, bits: u8) -> String;
    fn constant(&self, bits: u8, value: u128) -> String;
    /// What the sort leaves unsaid of an unknown.
    fn domain(&self, name: &str, bits: u8) -> Option<String>;
    /// `None` if the language has no such operation.
    fn operation(&mut self, node: Node, bits: u8, operands: &[Operand]) -> Option<String>;
    /// Each is `None` if the language cannot say it.
    fn limit(&self, name: &str, bits: u8, limit: Limit) -> Option<String>;
    /// The declarations of helper values, and the conditions that define them.
    fn helpers(&self) -> (&str, &str);
    fn logic(&self) -> Logic;
}

struct Operand {
    name: String,
    bits: u8,
    constant: Option<u128>,
}

/// One of the things that a range says.
#[derive(Clone, Copy)]
enum Limit {
    Exactly(u128),
    AtLeast(u128),
    AtMost(u128),
    Signed(i128, i128),
    Bits { mask: u128, value: u128 },
}

/// The theories to try, the more promising first.
pub(crate) fn theories(problem: &Problem) -> [Theory; 2] {
    let is_arithmetic = |(node, operands): (Node, &[usize])| {
        use BinaryOp::{Add, Mul, SDiv, SRem, Sub, UDiv, URem};
        let is_wide = problem.values[operands[0]].bits > 8;
        is_wide && matches!(node, Node::Binary(Add | Sub | Mul | UDiv | SDiv | URem | SRem, ..) | Node::Test(..))
    };
    let is_bitwise = |(node, operands): (Node, &[usize])| match node {
        Node::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => problem.values[operands[0]].bits > 1,
        _ => matches!(node, Node::Extract { .. } | Node::Concat(..) | Node::Float(..) | Node::Convert(..)),
    };
    if problem.operations().filter(|&it| is_bitwise(it)).count()
        > problem.operations().filter(|&it| is_arithmetic(it)).count()
    {
        [Theory::BitVectors, Theory::Integers]
    } else {
        [Theory::Integers, Theory::BitVectors]
    }
}

/// `None` if the theory cannot state the goal.
pub(crate) fn script(problem: &Problem, theory: Theory) -> Option<Script> {
    match theory {
        Theory::BitVectors => write(problem, bits::BitVectors::default()),
        Theory::Integers => write(problem, integers::Integers::new(problem)),
    }
}

fn write(problem: &Problem, mut language: impl Language) -> Option<Script> {
    let (mut declarations, mut bindings, mut conditions) = (String::new(), String::new(), String::new());
    let (mut names, mut depth, mut is_exact) = (Vec::<String>::new(), 0, true);
    for (place, value) in problem.values.iter().enumerate() {
        let name = format!("v{place}");
        let definition = match &value.shape {
            Shape::Constant(constant) => {
                names.push(language.constant(value.bits, *constant));
                continue;
            }
            Shape::Unknown => None,
            Shape::Operation(node, operands) => {
                let operand = |&at: &usize| Operand {
                    name: names[at].clone(),
                    bits: problem.values[at].bits,
                    constant: problem.constant(at),
                };
                let text = language.operation(*node, value.bits, &operands.iter().map(operand).collect::<Vec<_>>());
                is_exact &= text.is_some();
                text
            }
        };
        if let Some(definition) = definition {
            writeln!(bindings, "(let (({name} {definition}))").ok()?;
            depth += 1;
        } else {
            writeln!(declarations, "(declare-const {name} {})", language.sort(value.bits)).ok()?;
            conditions.extend(language.domain(&name, value.bits));
        }
        names.push(name);
    }
    let said = |&(place, range): &(usize, Range), implied: u128| {
        limits(range, problem.values[place].implied_bits & implied)
            .into_iter()
            .map(|limit| language.limit(&names[place], range.bits(), limit))
            .collect::<Vec<_>>()
    };
    for premise in problem.premises.iter().flat_map(|premise| said(premise, u128::MAX)) {
        is_exact &= premise.is_some();
        conditions.extend(premise);
    }
    let goal = match &problem.goal {
        Goal::Equal(a, b) => format!("(= {} {})", names[*a], names[*b]),
        Goal::Within(bounds) => {
            format!("(and true {})", bounds.iter().flat_map(|goal| said(goal, 0)).collect::<Option<String>>()?)
        }
    };
    let ((helpers, definitions), ends) = (language.helpers(), ")".repeat(depth));
    let text =
        format!("{declarations}{helpers}(assert {bindings}(and {definitions}{conditions}\n(not {goal})){ends})\n");
    Some(Script { text, logic: language.logic(), is_exact })
}

/// All that a range says, without what its unsigned interval already does and without the bits to skip.
fn limits(range: Range, skipped: u128) -> Vec<Limit> {
    let (bits, min, max) = (range.bits(), range.min(), range.max());
    let mut limits = Vec::new();
    if min == max {
        limits.push(Limit::Exactly(min));
    } else {
        limits.extend((min > 0).then_some(Limit::AtLeast(min)));
        limits.extend((max < ones(bits)).then_some(Limit::AtMost(max)));
    }
    let signed = |value: u128| (value << (128 - bits)) as i128 >> (128 - bits);
    let half = 1 << (bits - 1);
    let (lowest, highest) = if min < half && half <= max { (half, half - 1) } else { (min, max) };
    if signed(lowest) < range.signed_min() || signed(highest) > range.signed_max() {
        limits.push(Limit::Signed(range.signed_min(), range.signed_max()));
    }
    // All values of an interval begin with the bits that its ends have in common.
    let common = !ones((128 - (min ^ max).leading_zeros()) as u8);
    let (zeros, value) = (range.known_zeros() & !(common & !min), range.known_ones() & !(common & min));
    let mask = (zeros | value) & !skipped;
    limits.extend((mask != 0).then_some(Limit::Bits { mask, value: value & mask }));
    limits
}

/// The value whose low `bits` bits are set.
fn ones(bits: u8) -> u128 {
    u128::MAX.unbounded_shr(128 - u32::from(bits))
}
