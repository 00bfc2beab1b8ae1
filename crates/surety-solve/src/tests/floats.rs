//! Facts about floats lose no input, through choices, branches and merges.

use surety_term::concrete::{convert, sign_bit};
use surety_term::{Conversion, FloatOp};

use super::*;

const NUMBERS: [f64; 9] = [0.0, 0.5, 1.0, 3.0, 255.0, 1e-40, 3e38, f64::INFINITY, f64::NAN];

fn pattern(bits: u8, number: f64) -> u128 {
    convert(Conversion::FloatToFloat, 64, bits, number.to_bits().into())
}

fn edgy_float(random: &mut Rng, bits: u8) -> u128 {
    let offset = random.choice([0, 0, 0, 0, 1, u128::MAX]).unwrap();
    let sign = if random.u8(..3) == 0 { sign_bit(bits) } else { 0 };
    (pattern(bits, random.choice(NUMBERS).unwrap()).wrapping_add(offset) ^ sign) & mask(bits)
}

impl Generator {
    fn float_operand(&mut self, terms: &mut Terms) -> Term {
        match self.random.u8(..3) {
            0 => terms.constant(self.bits, edgy_float(&mut self.random, self.bits)),
            1 => self.words[self.words.len() - 1],
            _ => self.words[self.random.usize(..self.words.len())],
        }
    }

    fn float_test(&mut self, terms: &mut Terms, a: Term, b: Term) -> Term {
        let op = self.pick(&[FloatOp::Lt, FloatOp::Lt, FloatOp::Le, FloatOp::Eq, FloatOp::Unordered]);
        let test = terms.float(op, [a, b, a]);
        self.conditions.push(test);
        let earlier = self.conditions[self.random.usize(..self.conditions.len())];
        match self.random.u8(..6) {
            0 => terms.not(test),
            1 => terms.binary(self.pick(&[BinaryOp::And, BinaryOp::Or]), test, earlier),
            _ => test,
        }
    }

    fn float_word(&mut self, terms: &mut Terms) {
        use FloatOp::*;
        let ([a, b, c], bits) = ([(); 3].map(|()| self.float_operand(terms)), self.bits);
        let [sign, magnitude] = [sign_bit(bits), mask(bits - 1)].map(|value| terms.constant(bits, value));
        let word = match self.random.u8(..10) {
            0 => terms.binary(BinaryOp::Xor, a, sign),
            1 => terms.and(a, magnitude),
            2 => {
                let other = terms.convert(Conversion::FloatToFloat, a, 96 - bits);
                terms.convert(Conversion::FloatToFloat, other, bits)
            }
            3 => {
                let there = self.pick(&[Conversion::FloatToSigned, Conversion::FloatToUnsigned]);
                let integer = terms.convert(there, a, self.pick(&[8, 64]));
                terms.convert(self.pick(&[Conversion::SignedToFloat, Conversion::UnsignedToFloat]), integer, bits)
            }
            4..7 => {
                let condition = self.float_test(terms, a, b);
                terms.select(condition, self.pick(&[a, b]), self.pick(&[a, b, c]))
            }
            _ => terms.float(self.pick(&[Add, Sub, Mul, Mul, Div, Rem, Sqrt, Floor, Round]), [a, b, a]),
        };
        self.words.push(word);
    }
}

#[test]
fn float_facts_hold_for_every_input_that_takes_the_path() {
    for mut random in rounds(500) {
        let (mut terms, mut solver) = (Terms::new(), solver_with(NO_LAYERS));
        let bits = random.choice([32, 64]).unwrap();
        let floats: [Term; 2] = variables(&mut terms, bits);
        let inputs = (0..100).map(|_| assign(&terms, floats.map(|term| (term, edgy_float(&mut random, bits)))));
        let mut states = vec![(Path::default(), inputs.map(|model| (model, Evaluator::default())).collect::<Vec<_>>())];
        let mut generator = Generator::new(random, bits, &floats);
        for _ in 0..12 {
            let (path, mut inputs) = states.swap_remove(generator.random.usize(..states.len()));
            generator.float_word(&mut terms);
            let [a, b] = [(); 2].map(|()| generator.float_operand(&mut terms));
            let condition = generator.float_test(&mut terms, a, b);
            for term in (0..terms.len() as u32).map(Term::from_index) {
                let range = solver.range(&terms, &path, term);
                let holds = inputs.iter_mut().all(|(model, memo)| range.contains(memo.value(&terms, model, term)));
                assert!(holds, "{} is not in {range:x?}", terms.display(term));
            }
            if generator.random.u8(..4) == 0
                && let Some((other, more)) = states.pop()
            {
                inputs.extend(more);
                states.push((solver.merge(&mut terms, &path, &other).0, inputs));
                continue;
            }
            let (yes, no): (Vec<_>, _) =
                inputs.into_iter().partition(|input| evaluate(&terms, &input.0, condition) != 0);
            for (side, taken) in solver.branch(&mut terms, &path, condition, SMALL).into_iter().zip([yes, no]) {
                if !taken.is_empty() {
                    states.push((side.expect("a feasible path was refuted"), taken));
                }
            }
        }
    }
}

#[test]
fn failed_comparisons_bound_a_scaled_index() {
    let (mut terms, mut solver) = (Terms::new(), solver_with(NO_LAYERS));
    let [x] = variables(&mut terms, 64);
    let [zero, one, ten] = [0.0, 1.0, 10.0].map(|number| terms.constant(64, pattern(64, number)));
    let outside = [terms.float(FloatOp::Lt, [x, zero, x]), terms.float(FloatOp::Le, [one, x, one])];
    let inside = outside.map(|condition| terms.not(condition));
    let path = path_of(&mut solver, &mut terms, &inside).unwrap();
    let product = terms.float(FloatOp::Mul, [x, ten, x]);
    let index = terms.convert(Conversion::FloatToUnsigned, product, 64);
    assert_eq!(solver.range(&terms, &path, index), Range::unsigned(64, 0, 9));
}
