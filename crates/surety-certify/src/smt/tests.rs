//! Both theories must agree with plain evaluation, or Z3 would confirm the wrong thing.

use std::time::Duration;

use fastrand::Rng;
use surety_term::{BinaryOp, Conversion, FloatOp, Node, Range, Term, TestOp, UnaryOp, concrete};

use super::{Theory, ones, script};
use crate::problem::{Goal, Problem, Shape, Value};
use crate::z3::{Answer, Effort, Z3};

/// Stands for each operand of a node, since a problem keeps those apart.
const T: Term = Term::FALSE;

struct Judge {
    z3: Z3,
    random: Rng,
}

impl Judge {
    fn new() -> Judge {
        Judge { z3: Z3::new(Effort::Quick), random: Rng::with_seed(1) }
    }

    fn value(&mut self, bits: u8) -> u128 {
        let value = match self.random.u8(..4) {
            0 => self.random.u128(..3),
            1 => 1 << (bits - 1),
            2 => self.random.u128(..=u128::from(bits)),
            _ => self.random.u128(..),
        };
        (if self.random.u8(..3) == 0 { !value } else { value }) & ones(bits)
    }

    /// The answer of each theory that can say all of the problem.
    fn answers(&mut self, problem: &Problem) -> Vec<(Answer, String)> {
        let scripts = [Theory::BitVectors, Theory::Integers].into_iter().filter_map(|theory| script(problem, theory));
        let exact = scripts.filter(|script| script.is_exact);
        exact.map(|script| (self.z3.ask(&script, Duration::from_secs(60)), script.text)).collect()
    }

    fn expect(&mut self, problem: &Problem, holds: bool) {
        let answers = self.answers(problem);
        assert!(!answers.is_empty());
        for (answer, text) in answers {
            assert_eq!(answer, if holds { Answer::Unsat } else { Answer::Sat }, "{text}");
        }
    }

    /// Each operand is at random a constant, or an unknown that a premise pins.
    fn operation(&mut self, node: Node, operands: &[(u8, u128)], bits: u8, result: u128) {
        for (claimed, holds) in [(result, true), (result ^ 1, false)] {
            let goal = Goal::Within(vec![(operands.len(), Range::constant(bits, claimed))]);
            let mut problem = Problem { values: Vec::new(), premises: Vec::new(), goal, is_whole: true };
            for (place, &(bits, value)) in operands.iter().enumerate() {
                let shape = if self.random.bool() { Shape::Constant(value) } else { Shape::Unknown };
                problem.values.push(Value { bits, shape, implied_bits: 0 });
                problem.premises.push((place, Range::constant(bits, value)));
            }
            let shape = Shape::Operation(node, (0..operands.len()).collect());
            problem.values.push(Value { bits, shape, implied_bits: 0 });
            self.expect(&problem, holds);
        }
    }
}

#[test]
fn integer_operations_mean_what_they_compute() {
    use {BinaryOp::*, TestOp::*, UnaryOp::*};
    let mut judge = Judge::new();
    for bits in [1, 1, 3, 3, 3, 3, 8, 8, 8, 16, 64, 128] {
        // Z3 builds a whole circuit even for known operands, which takes long for a wide quotient.
        let is_narrow = bits <= 16;
        let mut pair = || (judge.value(bits), judge.value(bits));
        let pairs: Vec<_> = (0..26).map(|_| pair()).collect();
        let mut pairs = pairs.into_iter();
        let binary = [Add, Sub, And, Or, Xor, Shl, LShr, AShr, Mul, UDiv, SDiv, URem, SRem];
        for (op, (a, b)) in binary.into_iter().take(if is_narrow { 13 } else { 8 }).zip(&mut pairs) {
            judge.operation(Node::Binary(op, T, T), &[(bits, a), (bits, b)], bits, concrete::binary(op, bits, a, b));
        }
        let tests = [Eq, ULt, SLt, UAddOverflows, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows];
        for (op, (a, b)) in tests.into_iter().take(if is_narrow { 8 } else { 6 }).zip(&mut pairs) {
            judge.operation(Node::Test(op, T, T), &[(bits, a), (bits, b)], 1, concrete::test(op, bits, a, b).into());
        }
        let (a, b) = pairs.next().unwrap();
        for op in [Not, CountOnes, LeadingZeros, TrailingZeros] {
            judge.operation(Node::Unary(op, T), &[(bits, a)], bits, concrete::unary(op, bits, a));
        }
        judge.operation(Node::Select(T, T, T), &[(1, a & 1), (bits, a), (bits, b)], bits, [b, a][a as usize & 1]);
        let (low, length) = (bits / 3, bits.div_ceil(2));
        judge.operation(Node::Extract { value: T, low }, &[(bits, a)], length, a >> low & ones(length));
        if bits <= 64 {
            judge.operation(Node::Concat(T, T), &[(bits, a), (bits, b)], 2 * bits, a << bits | b);
            judge.operation(Node::ZeroExtend(T), &[(bits, a)], 128, a);
            judge.operation(Node::SignExtend(T), &[(bits, a)], 128, concrete::signed(bits, a) as u128);
        }
    }
}

#[test]
fn float_operations_mean_what_they_compute() {
    use {Conversion::*, FloatOp::*};
    let mut judge = Judge::new();
    let samples = [0.0, -0.0, 2.5, -2.5, 0.1, -128.5, 127.9, 256.0, 1e30, f64::NAN, f64::NEG_INFINITY];
    for (index, a) in samples.into_iter().enumerate() {
        let bits = if index % 2 == 0 { 32 } else { 64 };
        let pattern = |value: f64| if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() };
        let values: [u128; 3] = [a, samples[(index + 1) % 11], samples[(index + 4) % 11]].map(pattern);
        let operands = values.map(|value| (bits, value));
        for op in [Add, Sub, Mul, Div, MulAdd, Sqrt, Floor, Ceil, Trunc, Round, RoundTiesEven, Eq, Lt, Le, Unordered] {
            let width = if op.is_test() { 1 } else { bits };
            judge.operation(Node::Float(op, [T; 3]), &operands, width, concrete::float(op, bits, values));
        }
        let integers = [(FloatToSigned, 8), (FloatToUnsigned, 8), (FloatToUnsigned, 128)];
        let floats = [(FloatToFloat, 96 - bits), (SignedToFloat, 32), (UnsignedToFloat, 64)];
        for (conversion, to) in integers.into_iter().chain(floats) {
            let result = concrete::convert(conversion, bits, to, values[0]);
            judge.operation(Node::Convert(conversion, T), &operands[..1], to, result);
        }
    }
}

#[test]
fn a_range_is_said_in_full() {
    let mut judge = Judge::new();
    for _ in 0..300 {
        let [a, b, c, value] = [(); 4].map(|()| judge.value(4));
        let range = [b, c].into_iter().fold(Range::constant(4, a), |range, more| range.join(Range::constant(4, more)));
        let values = vec![Value { bits: 4, shape: Shape::Constant(value), implied_bits: 0 }];
        let problem = Problem { values, premises: Vec::new(), goal: Goal::Within(vec![(0, range)]), is_whole: true };
        judge.expect(&problem, range.contains(value));
    }
}
