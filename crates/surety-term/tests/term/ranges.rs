//! Ranges lose no value, forwards or backwards, and are tight where it matters.

use fastrand::Rng;
use surety_term::concrete::{mask, signed};
use surety_term::{BinaryOp, Conversion, Evaluator, Model, Node, Range, Term, Terms, TestOp};

use crate::sampling::{BINARY, TESTS, UNARY, domain, member, pick, rounds, seeded, value};

/// Ranges this narrow have all their members tried.
const ENUMERATED_BITS: u8 = 5;

#[test]
fn transfer_and_narrow_lose_no_value() {
    let mut rng = seeded();
    for _ in 0..rounds(30_000) {
        let bits = pick(&mut rng, &[1, 2, 3, 4, 4, 5, 8, 32, 64, 65, 128]);
        let mut terms = Terms::new();
        let term = operation(&mut rng, &mut terms, bits);
        let operands: Vec<Term> = terms.node(term).operands().collect();
        let variable =
            |&operand: &Term| if let Node::Variable(index) = terms.node(operand) { Some(index) } else { None };
        let Some(variables) = operands.iter().map(variable).collect::<Option<Vec<_>>>() else { continue };
        let (ranges, members): (Vec<_>, Vec<_>) = operands.iter().map(|&a| sample(&mut rng, terms.bits(a))).unzip();

        let mut rows = vec![Vec::new()];
        for members in &members {
            rows = rows.iter().flat_map(|row| members.iter().map(move |&last| [row, &[last][..]].concat())).collect();
        }
        let (mut model, mut evaluator) = (Model::default(), Evaluator::default());
        let evaluate = |row: &Vec<u128>| {
            variables.iter().zip(row).for_each(|(&variable, &value)| model.set(variable, value));
            evaluator.clear();
            evaluator.value(&terms, &model, term)
        };
        if variables.is_empty() {
            continue;
        }
        let results: Vec<u128> = rows.iter().map(evaluate).collect();

        let forward = terms.transfer(term, &ranges);
        assert_tight(forward);
        let some_result = Range::constant(terms.bits(term), pick(&mut rng, &results));
        let other = sample(&mut rng, terms.bits(term)).0;
        for wanted in [some_result, other, some_result.join(other)] {
            let mut narrowed = ranges.clone();
            let possible = terms.narrow(term, wanted, &mut narrowed);
            narrowed.iter().copied().for_each(assert_tight);
            for (row, &result) in rows.iter().zip(&results) {
                let kept = possible && row.iter().zip(&narrowed).all(|(&value, range)| range.contains(value));
                let shown = terms.display(term);
                assert!(forward.contains(result), "{shown} of {row:?} in {ranges:?} is outside {forward:?}");
                assert!(kept || !wanted.contains(result), "{shown} in {wanted:?} lost {row:?} of {ranges:?}");
            }
        }
    }
}

#[test]
fn set_operations_agree_with_membership() {
    let mut rng = seeded();
    for _ in 0..rounds(20_000) {
        let bits = pick(&mut rng, &[1, 3, 5, 64, 128]);
        let ((a, a_members), (b, b_members)) = (sample(&mut rng, bits), sample(&mut rng, bits));
        let removed = pick(&mut rng, &a_members);
        let (meet, join, rest) = (a.meet(b), a.join(b), a.without(removed));
        [meet, Some(join), rest].into_iter().flatten().for_each(assert_tight);
        for value in a_members.into_iter().chain(b_members) {
            assert!(join.contains(value));
            assert_eq!(meet.is_some_and(|meet| meet.contains(value)), a.contains(value) && b.contains(value));
            assert!(rest.is_some_and(|rest| rest.contains(value)) || value == removed || !a.contains(value));
        }
    }
}

#[test]
fn a_domain_is_exactly_its_interval() {
    for (low, high) in (0..16).flat_map(|low| (low..16).map(move |high| (low, high))) {
        let (unsigned, signed_range) =
            (Range::unsigned(4, low, high), Range::signed(4, low as i128 - 8, high as i128 - 8));
        for value in 0..16 {
            assert_eq!(unsigned.contains(value), (low..=high).contains(&value));
            assert_eq!(signed_range.contains(value), (low..=high).contains(&(value ^ 8)));
        }
    }
}

#[test]
fn an_address_keeps_its_bounds_and_stride() {
    let offset = Range::unsigned(64, 1, 9).binary(BinaryOp::Mul, Range::constant(64, 24));
    let address = offset.binary(BinaryOp::Add, Range::constant(64, 0x1000));
    assert_eq!((address.min(), address.max(), address.known_zeros() & 15), (0x1018, 0x10d8, 7));
}

#[test]
fn a_wrapping_sum_keeps_the_interval_that_survives() {
    let less_one = Range::unsigned(8, 0, 10).binary(BinaryOp::Add, Range::constant(8, 255));
    assert_eq!(less_one, Range::signed(8, -1, 9));
    assert_eq!(
        Range::unsigned(8, 120, 127).binary(BinaryOp::Add, Range::signed(8, -5, 5)),
        Range::unsigned(8, 115, 132)
    );
}

#[test]
fn a_minimum_is_bounded_by_both_operands() {
    let mut terms = Terms::new();
    let (x, limit) = (terms.variable(0, Range::full(32)), terms.constant(32, 100));
    let below = terms.ult(x, limit);
    let minimum = terms.select(below, x, limit);
    assert_eq!(terms.range(minimum), Range::unsigned(32, 0, 100));
}

#[test]
fn tests_narrow_their_operands() {
    let narrowed = |op, outcome: bool, mut operands: [Range; 2]| {
        let mut terms = Terms::new();
        let [a, b] = [0, 1].map(|name| terms.variable(name, Range::full(8)));
        let test = terms.test(op, a, b);
        terms.narrow(test, Range::constant(1, outcome.into()), &mut operands).then_some(operands[0])
    };
    let (full, constant) = (Range::full(8), |value| Range::constant(8, value));
    assert_eq!(narrowed(TestOp::Eq, false, [full, constant(0)]), Some(Range::unsigned(8, 1, 255)));
    assert_eq!(narrowed(TestOp::ULt, true, [full, Range::unsigned(8, 0, 10)]), Some(Range::unsigned(8, 0, 9)));
    assert_eq!(narrowed(TestOp::ULt, true, [full, constant(0)]), None);
    assert_eq!(narrowed(TestOp::UMulOverflows, false, [full, constant(10)]), Some(Range::unsigned(8, 0, 25)));
    assert_eq!(narrowed(TestOp::SAddOverflows, false, [full, constant(100)]), Some(Range::signed(8, -128, 27)));
}

#[test]
fn an_unset_variable_is_nearest_zero() {
    let mut terms = Terms::new();
    for domain in [Range::signed(8, -9, 4), Range::unsigned(8, 3, 9), Range::signed(8, -9, -2)] {
        terms.variable(0, domain);
    }
    assert_eq!([0, 1, 2].map(|variable| Model::default().get(&terms, variable)), [0, 3, 254]);
}

/// One operation on distinct, unconstrained variables.
fn operation(rng: &mut Rng, terms: &mut Terms, bits: u8) -> Term {
    let other_bits = rng.u8(1..=bits.min(128 - bits).max(1));
    let [a, b, condition, other] =
        [(0, bits), (1, bits), (2, 1), (3, other_bits)].map(|(name, bits)| terms.variable(name, Range::full(bits)));
    let (wider, low) = (bits.saturating_add(other_bits).min(128), rng.u8(..bits));
    match rng.u8(..32) {
        0 | 1 => terms.unary(pick(rng, &UNARY), a),
        2..=9 => terms.test(pick(rng, &TESTS), a, b),
        10 => terms.select(condition, a, b),
        11 | 12 => terms.extract(a, low, rng.u8(1..=bits - low)),
        13 if bits < 128 => terms.concat(a, other),
        14 => terms.zero_extend(a, wider),
        15 => terms.sign_extend(a, wider),
        16 => {
            terms.convert(pick(rng, &[Conversion::SignedToFloat, Conversion::UnsignedToFloat]), a, pick(rng, &[32, 64]))
        }
        17 | 18 if bits == 32 || bits == 64 => match rng.u8(..3) {
            0 => terms.convert(Conversion::FloatToFloat, a, 96 - bits),
            1 => terms.convert(Conversion::FloatToSigned, a, other_bits),
            _ => terms.convert(Conversion::FloatToUnsigned, a, other_bits),
        },
        _ => terms.binary(pick(rng, &BINARY), a, b),
    }
}

/// A range, and some or all of its members.
fn sample(rng: &mut Rng, bits: u8) -> (Range, Vec<u128>) {
    let (range, mut members): (Range, Vec<u128>) = if rng.bool() {
        let domain = domain(rng, bits);
        (domain, (0..4).map(|_| member(rng, domain)).collect())
    } else {
        // Values that differ in few bits give a range with known bits.
        let (base, varying) = (value(rng, bits), value(rng, bits));
        let members: Vec<u128> = (0..rng.u8(1..5)).map(|_| base ^ (rng.u128(..) & varying)).collect();
        (members.iter().map(|&value| Range::constant(bits, value)).reduce(Range::join).unwrap(), members)
    };
    if bits <= ENUMERATED_BITS {
        return (range, (0..1 << bits).filter(|&value| range.contains(value)).collect());
    }
    members.extend(bounds(range));
    members.sort_unstable();
    members.dedup();
    (range, members)
}

fn bounds(range: Range) -> [u128; 4] {
    [range.min(), range.max(), range.signed_min() as u128, range.signed_max() as u128]
        .map(|end| end & mask(range.bits()))
}

fn assert_tight(range: Range) {
    assert!(bounds(range).into_iter().all(|bound| range.contains(bound)), "a bound is outside {range:?}");
    assert_eq!(signed(range.bits(), range.signed_min() as u128), range.signed_min());
    assert_eq!(range.as_constant().is_some(), range.known_zeros() | range.known_ones() == mask(range.bits()));
}
