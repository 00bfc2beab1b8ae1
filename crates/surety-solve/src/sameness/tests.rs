//! Bits with the same form must have the same value, and the usual ways to respell a term must keep its form.

use fastrand::Rng;
use surety_term::{BinaryOp, Evaluator, FloatOp, UnaryOp};

use super::*;
use crate::tests::{Generator, assign, edgy_value, rounds, variables};

fn words<'t>(terms: &'t Terms, roots: &[Term]) -> Words<'t> {
    normalise(terms, roots.iter().copied(), |variable| terms.range(variable), MOST_EFFORT, &mut 0).unwrap()
}

/// Mostly what has a form of its own: masked sums, shifts and choices.
fn step(generator: &mut Generator, terms: &mut Terms) {
    use BinaryOp::*;
    let (a, b, bits) = (generator.operand(terms), generator.operand(terms), generator.bits);
    let constant = edgy_value(&mut generator.random, bits);
    let word = match generator.random.u8(..9) {
        0..3 => terms.binary(generator.pick(&[Add, Add, Sub, Xor, And, Or]), a, b),
        3 | 4 => terms.binary_constant(generator.pick(&[And, And, Mul, Add, Or]), a, constant),
        5 => terms.binary_constant(generator.pick(&[Shl, LShr, AShr]), a, generator.random.u8(..bits).into()),
        6 => {
            let condition = generator.condition(terms);
            let other = terms.binary_constant(generator.pick(&[Add, Xor]), a, constant);
            terms.select(condition, other, a)
        }
        7 if bits == 32 => terms.float(generator.pick(&[FloatOp::Add, FloatOp::Sub, FloatOp::MulAdd]), [a, b, a]),
        _ => generator.word(terms),
    };
    generator.words.push(word);
}

#[test]
fn equal_forms_have_equal_values() {
    let mut coincidences = 0;
    for mut random in rounds(600) {
        let (mut terms, bits) = (Terms::new(), random.choice([2, 3, 4, 5, 8, 32, 64, 128]).unwrap());
        let inputs: [Term; 3] = variables(&mut terms, bits);
        let mut generator = Generator::new(random.fork(), bits, &inputs);
        (0..40).for_each(|_| step(&mut generator, &mut terms));
        let roots: Vec<Term> =
            generator.words.into_iter().chain(generator.conditions).filter(|_| random.bool()).collect();
        let words = words(&terms, &roots);
        for _ in 0..24 {
            let (model, mut evaluator) =
                (assign(&terms, inputs.map(|it| (it, any(&mut random, bits)))), Evaluator::default());
            let mut seen = FxHashMap::from_iter([(Bit::ZERO, (false, Term::FALSE))]);
            for &root in &roots {
                let value = evaluator.value(&terms, &model, root);
                for (at, bit) in words.word(root).iter().enumerate() {
                    let own = (value >> at & 1 == 1) != bit.is_negated();
                    let (earlier, other) = *seen.entry(bit.plain()).or_insert((own, root));
                    assert_eq!(own, earlier, "bit {at} of {}\nand {}", terms.display(root), terms.display(other));
                    coincidences += u64::from(other != root && !bit.is_constant());
                }
            }
        }
    }
    assert!(coincidences > 100_000, "only {coincidences} bits were compared");
}

fn any(random: &mut Rng, bits: u8) -> u128 {
    if random.bool() { edgy_value(random, bits) } else { random.u128(..) >> (128 - bits) }
}

#[test]
fn respelling_keeps_the_form() {
    let mut terms = Terms::new();
    let [a, b, c] = variables(&mut terms, 32);

    let mut counted = terms.constant(32, 0);
    for at in (0..32).rev() {
        let shifted = terms.binary_constant(BinaryOp::LShr, a, at);
        let bit = terms.binary_constant(BinaryOp::And, shifted, 1);
        counted = terms.add(counted, bit);
    }
    let ones = terms.unary(UnaryOp::CountOnes, a);

    let (not_a, either) = (terms.not(a), terms.binary(BinaryOp::Xor, b, c));
    let (first, second, masked) = (terms.and(a, b), terms.and(not_a, c), terms.and(a, either));
    let (choice, short_choice) = (terms.or(first, second), terms.binary(BinaryOp::Xor, c, masked));

    let (ab, bc) = (terms.add(a, b), terms.add(b, c));
    let (sum, other_sum) = (terms.add(ab, c), terms.add(a, bc));
    let quadruple = terms.binary_constant(BinaryOp::Shl, other_sum, 2);
    let (product, shifts) = (terms.binary_constant(BinaryOp::Mul, sum, 5), terms.add(quadruple, other_sum));

    for pair in [[counted, ones], [choice, short_choice], [product, shifts]] {
        let words = words(&terms, &pair);
        assert!(pair[0] != pair[1] && words.word(pair[0]) == words.word(pair[1]), "{}", terms.display(pair[1]));
    }
}
