//! A search for panics by concrete runs, guided by coverage and by the constants in the code. It proves nothing, but
//! it reaches inputs far longer than a proof can, and arithmetic that a solver finds hard.

mod dictionary;
mod mutate;

use fastrand::Rng;
use rustc_hash::FxHashSet;
use surety_ir::{Program, Symbol};

use self::dictionary::Dictionary;
use self::mutate::{Inputs, Mutator};
use crate::explore::with_machine;
use crate::findings::Findings;
use crate::machine::Machine;
use crate::outcome::{Exploration, Gap, GapKind, Limit};
use crate::settings::Settings;

/// A run may take this share of the effort that the hunt has been given so far.
const RUNS_AT_LEAST: u64 = 4;
const MOST_EFFORT_OF_RUN: u64 = 4_000_000;
/// Most runs are cut off sooner, so that a few long loops do not take all the effort.
const SHORT_RUN_EFFORT: u64 = 30_000;
/// What making a tape and a state costs, beside the run itself.
const EFFORT_BETWEEN_RUNS: u64 = 150;

/// Tries inputs within the bounds until the effort or the time is spent. The same seed gives the same runs.
/// The result always has a gap, since it is no proof.
pub fn hunt(program: &Program, entry: Symbol, settings: &Settings, seed: u64) -> Exploration {
    with_machine(program, entry, settings, |machine, findings| {
        Hunter::new(seed).run(machine, findings, settings.effort);
        findings.gaps.push(Gap { kind: GapKind::Stopped { limit: Limit::Effort, iterations: None }, place: None });
    })
}

pub(crate) struct Hunter {
    rng: Rng,
    dictionary: Dictionary,
    corpus: Vec<Inputs>,
    coverage: Features,
    /// The effort spent in all, and the part of it that went to long runs.
    spent: u64,
    spent_on_long_runs: u64,
}

/// What concrete runs have done: edges taken, and rough numbers of turns of loops.
pub(crate) type Features = FxHashSet<(Symbol, u32, u64)>;

impl Hunter {
    pub fn new(seed: u64) -> Hunter {
        let (dictionary, coverage) = Default::default();
        Hunter { rng: Rng::with_seed(seed), dictionary, corpus: Vec::new(), coverage, spent: 0, spent_on_long_runs: 0 }
    }

    /// Goes on until it has spent `effort` in all.
    pub fn run<'p>(&mut self, machine: &mut Machine<'p>, findings: &mut Findings<'p>, effort: u64) {
        while self.spent < effort
            && machine.effort() < findings.last_effort(machine.settings)
            && !machine.is_past_deadline()
        {
            let before = machine.effort();
            let Some(script) = self.next_script(machine) else { return };
            let may_be_long = 2 * self.spent_on_long_runs <= self.spent;
            let most = if may_be_long { (effort / RUNS_AT_LEAST).min(MOST_EFFORT_OF_RUN) } else { SHORT_RUN_EFFORT };
            let known = self.coverage.len();
            machine.features = Some(std::mem::take(&mut self.coverage));
            let run = machine.run_script(findings.entry, &script, most);
            self.coverage = machine.features.take().unwrap_or_default();
            if self.coverage.len() > known || self.corpus.is_empty() {
                self.dictionary.update(machine);
                self.corpus.push(run.inputs.clone());
            }
            self.spent_on_long_runs += run.effort.saturating_sub(SHORT_RUN_EFFORT);
            machine.other_effort += EFFORT_BETWEEN_RUNS + 4 * run.inputs.len() as u64;
            findings.add_run(machine, run);
            self.spent += machine.effort() - before;
        }
    }

    /// There is none if the harness takes no input and has been run.
    fn next_script(&mut self, machine: &Machine<'_>) -> Option<Vec<u128>> {
        let count = self.corpus.len();
        if count == 0 {
            return Some(Vec::new());
        }
        // Later entries have got further, so they are picked more often.
        let mut inputs = self.corpus[self.rng.usize(..count).max(self.rng.usize(..count))].clone();
        let changes = 1 << self.rng.u8(..3);
        let mut mutator = Mutator { rng: &mut self.rng, dictionary: &self.dictionary, bounds: machine.settings.bounds };
        (0..changes).for_each(|_| mutator.mutate(&mut inputs));
        (!inputs.is_empty()).then(|| inputs.into_iter().map(|input| input.1).collect())
    }
}
