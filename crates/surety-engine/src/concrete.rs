//! Running a harness on one known input, in the same interpreter.

use std::time::Instant;

use crate::function::Function;
use crate::machine::{Ending, Machine, Stop};
use crate::outcome::{GapKind, Limit};
use crate::schedule::Pause;
use crate::settings::Integers;
use crate::state::State;
use crate::tape::{InputKind, Tape};

/// How often a run looks at the clock.
const EFFORT_BETWEEN_CHECKS: u64 = 1 << 20;

pub(crate) struct Run<'p> {
    pub ending: Ending,
    pub state: State<'p>,
    /// The inputs that were asked for, with the values that they got.
    pub inputs: Vec<(InputKind, u128)>,
    pub effort: u64,
}

impl<'p> Machine<'p> {
    pub(crate) fn run_script(&mut self, entry: &'p Function<'p>, script: &[u128], most_effort: u64) -> Run<'p> {
        let before = self.effort();
        let mut state = State::new(entry, Tape::scripted(script));
        let ending = self.run_alone(&mut state, most_effort);
        let ending = self.judged(&state, ending);
        let values = state.tape.inputs.iter().map(|input| (input.kind, input.value.constant(&self.terms).unwrap_or(0)));
        Run { ending, inputs: values.collect(), effort: self.effort() - before, state }
    }

    /// Runs a state that has no symbols, and so never forks, to its end.
    pub(crate) fn run_alone(&mut self, state: &mut State<'p>, most_effort: u64) -> Ending {
        let last = self.effort().saturating_add(most_effort);
        let stopped = |limit| Ending::Gap(GapKind::Stopped { limit, iterations: None });
        self.yield_at = 0;
        loop {
            if self.effort() >= last {
                return stopped(Limit::Effort);
            }
            if self.effort() >= self.yield_at {
                if self.yield_at != 0 && self.is_past_deadline() {
                    return stopped(Limit::Time);
                }
                if state.memory_bytes() > self.settings.memory_bytes {
                    return stopped(Limit::Memory);
                }
                self.yield_at = last.min(self.effort() + EFFORT_BETWEEN_CHECKS);
            }
            if let Stop::Ended(ending) = self.run(state, Pause::NEVER) {
                return *ending;
            }
        }
    }

    pub(crate) fn is_past_deadline(&self) -> bool {
        self.settings.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Run<'_> {
    pub fn script(&self) -> Vec<u128> {
        self.inputs.iter().map(|input| input.1).collect()
    }

    /// What a native run is to be given.
    pub fn tape(&self) -> Vec<u128> {
        self.inputs.iter().filter(|input| !matches!(input.0, InputKind::Note(_))).map(|input| input.1).collect()
    }

    pub fn has_small_integers(&self) -> bool {
        self.inputs.iter().all(|&(kind, value)| match kind {
            InputKind::Integer { bits, signed } => Integers::small_range(bits, signed).contains(value),
            _ => true,
        })
    }
}
