//! Ranges of float terms lose no value, and are tight enough for clamps and scaled indices.

use fastrand::Rng;
use surety_term::concrete::{self, mask, sign_bit};
use surety_term::{BinaryOp, Conversion, FloatOp, Range, Term, Terms};

use crate::sampling::{pick, rounds, seeded};

const OPERATIONS: [FloatOp; 16] = {
    use FloatOp::*;
    [Add, Sub, Mul, Div, Rem, MulAdd, Sqrt, Floor, Ceil, Trunc, Round, RoundTiesEven, Eq, Lt, Le, Unordered]
};

fn pattern(bits: u8, number: f64) -> u128 {
    concrete::convert(Conversion::FloatToFloat, 64, bits, number.to_bits().into())
}

/// A pattern at or next to a float that operations treat specially.
fn edgy_float(rng: &mut Rng, bits: u8) -> u128 {
    let numbers =
        [0.0, 0.0, 0.5, 1.0, 2.5, 3.0, 255.0, 1e-40, 1e19, 3e38, 1e308, f64::INFINITY, f64::INFINITY, f64::NAN];
    let nearby = pattern(bits, pick(rng, &numbers)).wrapping_add(pick(rng, &[0, 0, 0, 0, 1, u128::MAX]));
    (nearby ^ pick(rng, &[0, 0, sign_bit(bits)])) & mask(bits)
}

fn sample(rng: &mut Rng, bits: u8) -> (Range, Vec<u128>) {
    let mut members: Vec<u128> = (0..rng.u8(1..5)).map(|_| edgy_float(rng, bits)).collect();
    let range = members.iter().map(|&value| Range::constant(bits, value)).reduce(Range::join).unwrap();
    members.extend((0..6).map(|_| edgy_float(rng, bits)).filter(|&value| range.contains(value)));
    (range, members)
}

#[test]
fn transfer_and_narrow_lose_no_float() {
    let mut rng = seeded();
    for _ in 0..rounds(60_000) {
        let (mut terms, bits) = (Terms::new(), pick(&mut rng, &[32, 64]));
        let [a, b, c] = [0, 1, 2].map(|name| terms.variable(name, Range::full(bits)));
        let term = match (rng.u8(..8), pick(&mut rng, &[1, 8, 32, 64, 128])) {
            (0, _) => terms.convert(Conversion::FloatToFloat, a, 96 - bits),
            (1, to) => terms.convert(pick(&mut rng, &[Conversion::FloatToSigned, Conversion::FloatToUnsigned]), a, to),
            _ => terms.float(pick(&mut rng, &OPERATIONS), [a, pick(&mut rng, &[a, b, b, b]), c]),
        };
        let samples = [(); 3].map(|()| sample(&mut rng, bits));
        let positions: Vec<usize> =
            terms.node(term).operands().map(|operand| (operand.index() - a.index()) as usize).collect();
        if positions.is_empty() {
            continue;
        }
        let ranges: Vec<Range> = positions.iter().map(|&position| samples[position].0).collect();
        let forward = terms.transfer(term, &ranges);
        for _ in 0..12 {
            let values = samples.each_ref().map(|sample| pick(&mut rng, &sample.1));
            let row: [u128; 3] =
                std::array::from_fn(|index| positions.get(index).map_or(0, |&position| values[position]));
            let (result, mut narrowed, shown) = (terms.operate(term, row), ranges.clone(), terms.display(term));
            assert!(forward.contains(result), "{shown} of {row:x?} is outside {forward:x?}");
            let is_possible = terms.narrow(term, Range::constant(terms.bits(term), result), &mut narrowed);
            assert!(
                is_possible && narrowed.iter().zip(row).all(|(range, value)| range.contains(value)),
                "{shown} lost {row:x?}"
            );
        }
    }
}

fn scaled_index(terms: &mut Terms, fraction: Term, scale: f64) -> Range {
    let scale = terms.constant(64, pattern(64, scale));
    let product = terms.float(FloatOp::Mul, [fraction, scale, fraction]);
    let index = terms.convert(Conversion::FloatToUnsigned, product, 64);
    terms.range(index)
}

#[test]
fn a_clamp_bounds_an_index_though_it_passes_a_nan() {
    let mut terms = Terms::new();
    let x = terms.variable(0, Range::full(64));
    let [zero, one] = [0.0, 1.0].map(|number| terms.constant(64, pattern(64, number)));
    let is_low = terms.float(FloatOp::Lt, [x, zero, x]);
    let raised = terms.select(is_low, zero, x);
    let is_high = terms.float(FloatOp::Lt, [one, raised, one]);
    let clamped = terms.select(is_high, one, raised);
    assert_eq!(scaled_index(&mut terms, clamped, 255.0), Range::unsigned(64, 0, 255));
}

#[test]
fn a_remainder_stays_below_its_divisor() {
    let mut terms = Terms::new();
    let x = terms.variable(0, Range::full(64));
    let (magnitude, turn) = (terms.constant(64, mask(63)), terms.constant(64, pattern(64, 360.0)));
    let remainder = terms.float(FloatOp::Rem, [x, turn, x]);
    let angle = terms.binary(BinaryOp::And, remainder, magnitude);
    assert_eq!(scaled_index(&mut terms, angle, 1.0), Range::unsigned(64, 0, 359));
}
