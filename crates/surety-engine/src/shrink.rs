//! Making a failing input as plain as it can be, by concrete runs.

use surety_term::concrete;

use crate::concrete::Run;
use crate::function::Function;
use crate::machine::{Ending, Machine};
use crate::tape::InputKind;

const MOST_EFFORT: u64 = 400_000;
const MOST_PASSES: usize = 2;
/// The characters that stand in for others of their length.
const PLAIN_CHARACTERS: [char; 7] = ['a', '0', 'A', ' ', 'é', '€', '😀'];
const PLAIN_FLOATS: [f64; 9] = [0.0, 1.0, -1.0, 0.5, 2.0, 1000.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

struct Shrinker<'m, 'p> {
    machine: &'m mut Machine<'p>,
    entry: &'p Function<'p>,
    best: Run<'p>,
    last_effort: u64,
}

impl<'p> Machine<'p> {
    /// A run that panics at the same site as `run`.
    pub(crate) fn shrink(&mut self, entry: &'p Function<'p>, run: Run<'p>) -> Run<'p> {
        let last_effort = self.effort() + MOST_EFFORT;
        let mut shrinker = Shrinker { machine: self, entry, best: run, last_effort };
        for _ in 0..MOST_PASSES {
            let before = shrinker.best.inputs.clone();
            let mut index = 0;
            while index < shrinker.best.inputs.len() {
                shrinker.shrink_input(index);
                index += 1;
            }
            if shrinker.best.inputs == before {
                break;
            }
        }
        shrinker.best
    }
}

impl Shrinker<'_, '_> {
    fn shrink_input(&mut self, index: usize) {
        let (kind, value) = self.best.inputs[index];
        match kind {
            InputKind::Integer { bits, signed } => self.shrink_integer(index, bits, signed, value),
            InputKind::Choice { .. } => self.try_each(index, (0..value.min(4)).map(|lower| vec![lower])),
            InputKind::Length { .. } => self.shrink_length(index, value),
            InputKind::Float { bits } => {
                let encoded =
                    |float: f64| if bits == 32 { (float as f32).to_bits().into() } else { float.to_bits().into() };
                self.try_each(index, PLAIN_FLOATS.map(|float| vec![encoded(float)]));
            }
            InputKind::Char => self.try_each(index, PLAIN_CHARACTERS.map(|character| vec![character.into()])),
            InputKind::TextByte if !(0x80..0xC0).contains(&value) => {
                let length = (value as u8).leading_ones().max(1) as usize;
                let plain = PLAIN_CHARACTERS.iter().filter(|character| character.len_utf8() <= length);
                // A long character may give way to a short one and padding.
                let padded = plain.map(|character| {
                    character.to_string().bytes().chain(std::iter::repeat(b'a')).take(length).map(u128::from).collect()
                });
                self.try_each(index, padded.collect::<Vec<_>>());
            }
            InputKind::TextByte | InputKind::Room | InputKind::Descend | InputKind::Note(_) => {}
        }
    }

    /// Takes the first of the replacements that still fails, unless the present value comes before it.
    fn try_each(&mut self, index: usize, replacements: impl IntoIterator<Item = Vec<u128>>) {
        for replacement in replacements {
            if self.replace(index, &replacement) {
                return;
            }
        }
    }

    fn shrink_length(&mut self, index: usize, length: u128) {
        // Dropping a byte or a plain element from the front or the middle keeps what follows in step.
        for removed in (0..length.min(64) as usize).rev() {
            let mut script = self.best.script();
            let (length, room) = (script[index], script.get(index + 1).copied().unwrap_or(0));
            if (removed as u128) < length && index + 2 + removed < script.len() {
                script.remove(index + 2 + removed);
                script[index..index + 2].copy_from_slice(&[length - 1, room - 1]);
                self.attempt(&script);
            }
        }
        let length = self.best.inputs[index].1;
        self.try_each(index, (0..length.min(8)).map(|shorter| vec![shorter]));
    }

    fn shrink_integer(&mut self, index: usize, bits: u8, signed: bool, value: u128) {
        let mask = concrete::mask(bits);
        let is_negative = signed && concrete::signed(bits, value) < 0;
        let with_sign = |magnitude: u128| if is_negative { magnitude.wrapping_neg() & mask } else { magnitude };
        if self.replace(index, &[0]) || self.replace(index, &[1]) {
            return;
        }
        // A bisection finds the edge where failing is monotonic, and some smaller value where it is not.
        let (mut passing, mut failing) = (0, with_sign(value));
        for probe in [1, 2, 16, 1000] {
            if probe < failing {
                *(if self.replace(index, &[with_sign(probe)]) { &mut failing } else { &mut passing }) = probe;
            }
        }
        // The type's own limit says more than an edge that lies near it.
        let extreme = if !signed {
            mask
        } else if is_negative {
            mask / 2 + 1
        } else {
            mask / 2
        };
        if failing > 1000 && !self.replace(index, &[with_sign(failing >> 2)]) && self.replace(index, &[extreme]) {
            return;
        }
        while failing - passing > 1 && self.machine.effort() < self.last_effort {
            let middle = passing + (failing - passing) / 2;
            *(if self.replace(index, &[with_sign(middle)]) { &mut failing } else { &mut passing }) = middle;
        }
    }

    /// Gives whether the best run now has these values from `index`.
    fn replace(&mut self, index: usize, values: &[u128]) -> bool {
        let mut script = self.best.script();
        match script.get_mut(index..index + values.len()) {
            Some(present) if present == values => return true,
            Some(present) => present.copy_from_slice(values),
            None => return false,
        }
        self.attempt(&script)
    }

    fn attempt(&mut self, script: &[u128]) -> bool {
        if self.machine.effort() >= self.last_effort {
            return false;
        }
        let run = self.machine.run_script(self.entry, script, 2 * self.best.effort + 10_000);
        let is_same = matches!((&run.ending, &self.best.ending), (Ending::Panicked(a), Ending::Panicked(b)) if a == b);
        let is_better = is_same && (run.has_small_integers() || !self.best.has_small_integers());
        if is_better {
            self.best = run;
        }
        is_better
    }
}
