//! Tables of assignments agree with evaluating one assignment at a time, at every width.

use surety_term::{Conversion, FloatOp};

use super::*;

const TABLES: Layers = Layers { enumeration: true, ..NO_LAYERS };

/// A variable with a few consecutive values, often at a boundary, and those values.
fn narrow_variable(random: &mut Rng, terms: &mut Terms, bits: u8) -> (Term, Vec<u128>) {
    let (first, span) = (edgy_value(random, bits), random.u128(..24));
    let signed = surety_term::concrete::signed(bits, first);
    let domain = match random.bool() {
        true => Range::unsigned(bits, first, first.saturating_add(span)),
        false => Range::signed(bits, signed, signed.saturating_add(span as i128)),
    };
    let mut values: Vec<_> = (0..=span).map(|offset| first.wrapping_add(offset) & mask(bits)).collect();
    values.retain(|&value| domain.contains(value));
    (terms.variable(terms.variable_count().into(), domain), values)
}

#[test]
fn branches_match_evaluation_at_every_width() {
    for mut random in rounds(400) {
        let (mut terms, mut solver, mut path) = (Terms::new(), solver_with(TABLES), Path::default());
        let bits = random.choice([3, 8, 16, 31, 32, 63, 64, 64, 65, 128]).unwrap();
        let [(a, a_values), (b, b_values)] = [(); 2].map(|()| narrow_variable(&mut random, &mut terms, bits));
        let pairs = a_values.iter().flat_map(|&x| b_values.iter().map(move |&y| [(a, x), (b, y)]));
        let mut inputs: Vec<_> = pairs.map(|pair| (assign(&terms, pair), Evaluator::default())).collect();
        let mut generator = Generator::new(random, bits, &[a, b]);
        if bits == 32 || bits == 64 {
            let [x, y] = [a, b].map(|word| terms.convert(Conversion::SignedToFloat, word, bits));
            let quotient = terms.float(FloatOp::Div, [x, y, x]);
            generator.words.extend([quotient, terms.convert(Conversion::FloatToUnsigned, quotient, bits)]);
        }
        for _ in 0..12 {
            let mut condition = generator.condition(&mut terms);
            if generator.random.bool() {
                // A comparison with a value that occurs depends on every bit of the result.
                let (word, position) = (generator.word(&mut terms), generator.random.usize(..inputs.len()));
                let value = terms.constant(bits, evaluate(&terms, &inputs[position].0, word));
                condition = terms.test(generator.pick(&TEST_OPS[..3]), word, value);
            }
            let mut parts = [Vec::new(), Vec::new()];
            for (model, mut evaluator) in inputs {
                parts[usize::from(evaluator.value(&terms, &model, condition) == 0)].push((model, evaluator));
            }
            let sides = solver.branch(&mut terms, &path, condition, AMPLE);
            let witnessed = sides.each_ref().map(|side| side.as_ref().map(Path::is_witnessed));
            let expected = parts.each_ref().map(|part| (!part.is_empty()).then_some(true));
            assert_eq!(witnessed, expected, "{}", terms.display(condition));
            let possible = sides.into_iter().zip(parts).filter_map(|(side, part)| Some((side?, part)));
            (path, inputs) = generator.random.choice(possible.collect::<Vec<_>>()).unwrap();
        }
    }
}

/// Runs Euclid's algorithm until no input goes on, or for at most `limit` turns. Gives the turns.
fn euclid(solver: &mut Solver, bits: u8, limit: u32) -> u32 {
    let (mut terms, mut path) = (Terms::new(), Path::default());
    let ([mut a, mut b], zero) = (variables(&mut terms, bits), terms.constant(bits, 0));
    let is_over = |_: &u32| {
        let is_done = terms.eq(b, zero);
        let [_, Some(going_on)] = solver.branch(&mut terms, &path, is_done, SMALL) else { return true };
        (path, a, b) = (going_on, b, terms.binary(BinaryOp::URem, a, b));
        solver.remember(&terms, &mut path, b);
        false
    };
    (0..limit).find(is_over).unwrap_or(limit)
}

#[test]
fn a_chain_of_divisions_over_two_bytes_ends_where_it_should() {
    let steps = |(mut a, mut b): (u8, u8)| {
        std::iter::from_fn(|| a.checked_rem(b).map(|remainder| (a, b) = (b, remainder))).count() as u32
    };
    let longest = (0..=255).flat_map(|a| (0..=255).map(move |b| (a, b))).map(steps).max().unwrap();
    let mut solver = Solver::new(None);
    assert_eq!(euclid(&mut solver, 8, 1000), longest);
    assert!(solver.statistics().effort < 3_000_000, "{:?}", solver.statistics());
}

#[test]
fn a_path_that_defeats_every_search_soon_costs_little() {
    let mut solver = Solver::new(None);
    assert_eq!(euclid(&mut solver, 32, 2000), 2000);
    assert!(solver.statistics().effort < 40_000_000, "{:?}", solver.statistics());
}
