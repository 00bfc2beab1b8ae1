//! Each operation's circuit against plain evaluation, and floats against the machine.

use surety_term::{Conversion, FloatOp};

use super::*;
use crate::blast::Blaster;
use crate::facts::{Facts, truth_range};
use crate::query::{Goal, Query, Verdict};

/// Pins the inputs and asks the blaster directly, so that no range fact gives the answer away.
fn check_circuit(blaster: &mut Blaster, terms: &mut Terms, inputs: &[(Term, u128)], term: Term, expected: u128) {
    let bits = terms.bits(term);
    let constant = terms.constant(bits, expected);
    let is_right = terms.eq(term, constant);
    for truth in [true, false] {
        let pins = inputs.iter().map(|&(term, value)| Goal { term, range: Range::constant(terms.bits(term), value) });
        let mut goals: Vec<_> = pins.collect();
        goals.push(Goal { term: is_right, range: truth_range(truth) });
        let query = Query {
            goals,
            lemmas: Vec::new(),
            facts: &Facts::default(),
            earlier_facts: &Facts::default(),
            few_variables: None,
            deadline: None,
            variables: 0,
            is_complete: true,
            visits: 0,
        };
        let cone = blaster.cone(terms, &query, AMPLE).unwrap();
        let is_satisfiable = match blaster.solve(terms, &query, &cone, AMPLE.conflicts) {
            Verdict::Candidate(values) => {
                values.iter().all(|&(index, value)| inputs.contains(&(terms.variable_term(index), value)))
            }
            Verdict::Unsat(_) => false,
            Verdict::Unknown => panic!("propagation alone decides a circuit whose inputs are pinned"),
        };
        assert_eq!(is_satisfiable, truth, "{} with {inputs:x?} should be {expected:x}", terms.display(term));
    }
}

fn operations(terms: &mut Terms, a: Term, b: Term) -> Vec<Term> {
    let bits = terms.bits(a);
    let mut all =
        vec![terms.zero_extend(a, 128), terms.sign_extend(a, 128), terms.extract(a, bits / 2, bits.div_ceil(2))];
    all.extend(UNARY_OPS.map(|op| terms.unary(op, a)));
    all.extend(BINARY_OPS.map(|op| terms.binary(op, a, b)));
    all.extend(TEST_OPS.map(|op| terms.test(op, a, b)));
    all.extend((bits <= 64).then(|| terms.concat(a, b)));
    let condition = terms.extract(b, 0, 1);
    all.push(terms.select(condition, a, b));
    all
}

#[test]
fn every_operation_on_every_narrow_input() {
    for bits in 1..=4 {
        let (mut terms, mut blaster) = (Terms::new(), Blaster::new(None));
        let [a, b] = variables(&mut terms, bits);
        for term in operations(&mut terms, a, b) {
            for both in 0..=mask(2 * bits) {
                let inputs = [(a, both >> bits), (b, both & mask(bits))];
                let expected = evaluate(&terms, &assign(&terms, inputs), term);
                check_circuit(&mut blaster, &mut terms, &inputs, term, expected);
            }
        }
    }
}

#[test]
fn every_operation_on_wide_inputs_with_domains() {
    for (mut random, bits) in rounds(24).zip([5, 8, 13, 16, 32, 33, 64, 7, 128, 0, 9, 6].into_iter().cycle()) {
        let bits = if bits == 0 { random.u8(1..=128) } else { bits };
        let (mut terms, mut blaster) = (Terms::new(), Blaster::new(None));
        let inputs = [0, 1].map(|name| {
            let value = edgy_value(&mut random, bits);
            match random.u8(..6) {
                0 => (terms.constant(bits, value), value),
                _ => (terms.variable(name, domain_around(&mut random, bits, value)), value),
            }
        });
        for term in operations(&mut terms, inputs[0].0, inputs[1].0) {
            let expected = evaluate(&terms, &assign(&terms, inputs), term);
            check_circuit(&mut blaster, &mut terms, &inputs, term, expected);
        }
    }
}

#[test]
fn floats_match_the_machine() {
    let (mut terms, mut blaster) = (Terms::new(), Blaster::new(None));
    let [a, b] = variables(&mut terms, 32);
    let [c, d] = variables(&mut terms, 64);
    let single = |value: f32| u128::from(if value.is_nan() { f32::NAN } else { value }.to_bits());
    let double = |value: f64| u128::from(if value.is_nan() { f64::NAN } else { value }.to_bits());
    for mut random in rounds(4) {
        let specials = [0.0, -0.0, 1.5, -2.5, 1e-42, 3e38, f64::INFINITY, f64::NAN];
        let [z, w] = [(); 2].map(|()| match random.u8(..3) {
            0 => specials[random.usize(..specials.len())],
            _ => (random.f64() - 0.5) * 2f64.powi(random.i32(-10..40)),
        });
        let (x, y) = (z as f32, w as f32);
        let inputs = [(a, single(x)), (b, single(y)), (c, double(z)), (d, double(w))];
        let cases = [
            (terms.float(FloatOp::Add, [a, b, a]), single(x + y)),
            (terms.float(FloatOp::Mul, [a, b, a]), single(x * y)),
            (terms.float(FloatOp::Div, [a, b, a]), single(x / y)),
            (terms.float(FloatOp::Sqrt, [a, a, a]), single(x.sqrt())),
            (terms.float(FloatOp::Lt, [a, b, a]), (x < y).into()),
            (terms.float(FloatOp::Sub, [c, d, c]), double(z - w)),
            (terms.float(FloatOp::Mul, [c, d, c]), double(z * w)),
            (terms.float(FloatOp::Round, [c, c, c]), double(z.round())),
            (terms.float(FloatOp::Eq, [c, d, c]), (z == w).into()),
            (terms.convert(Conversion::FloatToFloat, c, 32), single(z as f32)),
            (terms.convert(Conversion::FloatToSigned, c, 32), (z as i32 as u32).into()),
            (terms.convert(Conversion::UnsignedToFloat, c, 32), single(inputs[2].1 as f32)),
        ];
        for (term, expected) in cases {
            check_circuit(&mut blaster, &mut terms, &inputs, term, expected);
        }
    }
}
