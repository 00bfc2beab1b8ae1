//! Makes a model plain to read, one value at a time.

use super::Search;
use super::summary::Input;
use super::tapes::Choice;
use surety_clang::cpp::Scalar;
use surety_solve::{Answer, Path};
use surety_term::{BinaryOp, Term, TestOp, concrete};

const CONFLICTS: u64 = 100;
const MOST_EFFORT: u64 = 10_000_000;
const PLAIN_FLOATS: [f64; 12] = [0.0, 1.0, 2.0, -1.0, 0.5, 3.0, 10.0, 0.1, 1e3, -1e3, 1e9, 1e18];
const PLAIN_CHARACTERS: [(u8, u8); 6] =
    [(b'a', b'a'), (b'b', b'b'), (b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b' ', b'~')];

impl Search<'_, '_> {
    pub(super) fn shrink(&mut self, case: &[Input], mut model: Path) -> Path {
        let last_effort = self.effort() + MOST_EFFORT;
        let mut choices: Vec<_> =
            case.iter().flat_map(|&input| self.summaries.inputs[input].1.choices.clone()).collect();
        choices.sort_by_key(|choice| !matches!(choice.0, Choice::Length { .. }));
        for (choice, term) in choices {
            let exactly = |value| (value, value);
            let ranges: Vec<(u128, u128)> = match choice {
                Choice::Scalar(Scalar::Float { bits: 32 }) => {
                    PLAIN_FLOATS.map(|x| exactly((x as f32).to_bits().into())).into()
                }
                Choice::Scalar(Scalar::Float { .. }) => PLAIN_FLOATS.map(|x| exactly(x.to_bits().into())).into(),
                Choice::Scalar(Scalar::Character) => {
                    PLAIN_CHARACTERS.map(|(low, high)| (low.into(), high.into())).into()
                }
                _ => {
                    let is_signed = matches!(choice, Choice::Scalar(Scalar::Integer { signed: true, .. }));
                    self.shrink_integer(&mut model, term, is_signed, last_effort);
                    continue;
                }
            };
            ranges
                .into_iter()
                .any(|(low, high)| self.effort() >= last_effort || self.confine(&mut model, term, low, high - low));
        }
        model
    }

    /// Makes each integer parameter at least 2 to the power `bits`, or as near as its type allows, if that is easily done.
    pub(super) fn enlarge(&mut self, case: &[Input], mut model: Path, bits: u8) -> Path {
        let inputs = case.iter().map(|&input| &self.summaries.inputs[input]);
        let choices =
            inputs.filter(|input| bits > 0 && !self.outputs[input.0]).flat_map(|input| input.1.choices.clone());
        for (choice, term) in choices.collect::<Vec<_>>() {
            if let Choice::Scalar(scalar @ Scalar::Integer { .. }) = choice {
                let least = 1 << bits.min(scalar.bits() - 2);
                self.confine(&mut model, term, least, least - 1);
            }
        }
        model
    }

    /// Finds the least magnitude, from below at first since that is mostly small, and then prefers it positive.
    pub(super) fn shrink_integer(&mut self, model: &mut Path, term: Term, is_signed: bool, last_effort: u64) {
        let bits = self.summaries.evaluator.terms().bits(term);
        let magnitude = |value| if is_signed { concrete::signed(bits, value).unsigned_abs() } else { value };
        let (mut least, mut most) = (0, magnitude(self.value(model, term)));
        while least < most && self.effort() < last_effort {
            let middle = ((least + most) / 2).min(least.saturating_mul(least.max(2)));
            let (low, width) = if is_signed { (middle.wrapping_neg(), 2 * middle) } else { (0, middle) };
            if self.confine(model, term, low & concrete::mask(bits), width) {
                most = magnitude(self.value(model, term));
            } else {
                least = middle + 1;
            }
        }
        if self.effort() >= last_effort || !self.confine(model, term, most, 0) {
            let value = self.value(model, term);
            self.confine(model, term, value, 0);
        }
    }

    /// Keeps the term between `low` and `low + width` from now on, if that is easily done.
    fn confine(&mut self, model: &mut Path, term: Term, low: u128, width: u128) -> bool {
        let terms = self.summaries.evaluator.terms();
        let mask = concrete::mask(terms.bits(term));
        let offset = terms.binary_constant(BinaryOp::Sub, term, low);
        let is_within = if width < mask { terms.test_constant(TestOp::ULt, offset, width + 1) } else { Term::TRUE };
        let Answer::Sat(confined) = self.check(model, is_within, CONFLICTS) else { return false };
        *model = confined;
        true
    }
}
