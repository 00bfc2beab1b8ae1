//! Float circuits agree with the machine.

use fastrand::Rng;
use surety_term::concrete::{self, mask};
use surety_term::{Conversion, Evaluator, FloatOp, Model, Node, Range, Term, Terms};

use crate::sampling::{pick, rounds, seeded, value};

const OPERATIONS: [FloatOp; 16] = {
    use FloatOp::*;
    [Add, Sub, Mul, Div, Rem, MulAdd, Sqrt, Floor, Ceil, Trunc, Round, RoundTiesEven, Eq, Lt, Le, Unordered]
};

#[test]
fn operations_agree_with_the_machine() {
    let mut rng = seeded();
    for (op, bits) in OPERATIONS.into_iter().flat_map(|op| [(op, 32), (op, 64)]) {
        let mut terms = Terms::new();
        let variables = [0, 1, 2].map(|name| terms.variable(name, Range::full(bits)));
        let term = terms.float(op, variables);
        let Some(circuit) = terms.lower_float(term) else {
            assert_eq!((op, bits), (FloatOp::Rem, 64));
            continue;
        };
        assert_integer_only(&terms, circuit);
        for _ in 0..rounds(if op == FloatOp::Rem { 1000 } else { 3000 }) {
            let inputs = operands(&mut rng, bits);
            assert_eq!(evaluate(&terms, circuit, &inputs), concrete::float(op, bits, inputs), "{op:?} of {inputs:x?}");
        }
    }
}

#[test]
fn operations_on_constants_and_repeated_operands_agree_with_the_machine() {
    let mut rng = seeded();
    for _ in 0..rounds(300) {
        let (op, bits) = (pick(&mut rng, &OPERATIONS), pick(&mut rng, &[32, 64]));
        let mut terms = Terms::new();
        let choices = [terms.variable(0, Range::full(bits)), terms.constant(bits, float(&mut rng, bits))];
        let arguments = [(); 3].map(|()| pick(&mut rng, &choices));
        let term = terms.float(op, arguments);
        let circuit = terms.lower_float(term).unwrap_or(term);
        for _ in 0..20 {
            let input = float(&mut rng, bits);
            let inputs = arguments.map(|argument| terms.as_constant(argument).unwrap_or(input));
            assert_eq!(evaluate(&terms, circuit, &[input]), concrete::float(op, bits, inputs), "{op:?} of {inputs:x?}");
        }
    }
}

#[test]
fn conversions_agree_with_the_machine() {
    use Conversion::*;
    let mut rng = seeded();
    let mut cases = Vec::new();
    for bits in [32, 64] {
        cases.extend([(FloatToFloat, bits, 32), (FloatToFloat, bits, 64)]);
        for integer in [1, 8, 25, 32, 54, 64, 128] {
            cases.extend([(FloatToSigned, bits, integer), (FloatToUnsigned, bits, integer)]);
            cases.extend([(SignedToFloat, integer, bits), (UnsignedToFloat, integer, bits)]);
        }
    }
    for (conversion, from, to) in cases {
        let mut terms = Terms::new();
        let variable = terms.variable(0, Range::full(from));
        let term = terms.convert(conversion, variable, to);
        let circuit = terms.lower_float(term).expect("every conversion has a circuit");
        assert_integer_only(&terms, circuit);
        for _ in 0..rounds(1500) {
            let input = match conversion {
                SignedToFloat | UnsignedToFloat => {
                    value(&mut rng, from) ^ value(&mut rng, from) ^ value(&mut rng, from)
                }
                _ => float(&mut rng, from),
            };
            let expected = concrete::convert(conversion, from, to, input);
            assert_eq!(
                evaluate(&terms, circuit, &[input]),
                expected,
                "{conversion:?} of {input:#x}, {from} to {to} bits"
            );
        }
    }
}

fn evaluate(terms: &Terms, term: Term, inputs: &[u128]) -> u128 {
    let mut model = Model::default();
    (0..).zip(inputs).for_each(|(variable, &input)| model.set(variable, input));
    Evaluator::default().value(terms, &model, term)
}

fn assert_integer_only(terms: &Terms, circuit: Term) {
    let mut reached = std::collections::BTreeSet::from([circuit]);
    while let Some(term) = reached.pop_last() {
        assert!(!matches!(terms.node(term), Node::Float(..) | Node::Convert(..)));
        reached.extend(terms.node(term).operands());
    }
}

/// Operands that often cancel, tie or differ by about the precision.
fn operands(rng: &mut Rng, bits: u8) -> [u128; 3] {
    let near = |rng: &mut Rng, pattern: u128| {
        let moved = match rng.u8(..4) {
            0 => pattern.wrapping_add(rng.u128(..5)).wrapping_sub(2),
            1 => (pattern ^ value(rng, fraction_bits(bits))).wrapping_sub(rng.u128(..60) << fraction_bits(bits)),
            _ => float(rng, bits),
        };
        (moved ^ (rng.u128(..2) << (bits - 1))) & mask(bits)
    };
    let a = float(rng, bits);
    let b = near(rng, a);
    [a, b, near(rng, concrete::float(FloatOp::Mul, bits, [a, b, a]))]
}

fn float(rng: &mut Rng, bits: u8) -> u128 {
    let fraction_bits = fraction_bits(bits);
    let special = mask(bits - 1 - fraction_bits);
    let exponent = match rng.u8(..8) {
        0 => 0,
        1 => special - rng.u128(..3),
        2 => rng.u128(..60),
        3 => special / 2 - 2 + rng.u128(..6),
        4 => special / 2 + rng.u128(..=128),
        5 => (special / 2).saturating_sub(rng.u128(..160)),
        _ => rng.u128(..=special),
    };
    let fraction = match rng.u8(..6) {
        0 => 0,
        1 | 2 => rng.u128(..=mask(fraction_bits)),
        3 => value(rng, fraction_bits) ^ value(rng, fraction_bits),
        _ => value(rng, fraction_bits),
    };
    (rng.u128(..2) << (bits - 1)) | (exponent << fraction_bits) | fraction
}

fn fraction_bits(bits: u8) -> u8 {
    if bits == 32 { 23 } else { 52 }
}
