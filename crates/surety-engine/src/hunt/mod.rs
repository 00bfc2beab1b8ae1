//! A search for panics by concrete runs, guided by coverage and by the constants in the code. It proves nothing, but
//! it reaches inputs far longer than a proof can, and arithmetic that a solver finds hard.

mod dictionary;
mod mutate;

use fastrand::Rng;
use surety_ir::{Program, Symbol};

use self::dictionary::Dictionary;
use self::mutate::{Inputs, Mutator};
use crate::explore::with_machine;
use crate::machine::Ending;
use crate::outcome::Failure;
use crate::settings::Settings;

/// A run may take this share of the whole effort.
const RUNS_AT_LEAST: u64 = 32;
const MOST_EFFORT_OF_RUN: u64 = 2_000_000;
/// What making a tape and a state costs, beside the run itself.
const EFFORT_BETWEEN_RUNS: u64 = 150;

/// Tries inputs within the bounds until the effort or the time is spent. The same seed gives the same runs.
pub fn hunt(program: &Program, entry: Symbol, settings: &Settings, seed: u64) -> Vec<Failure> {
    let exploration = with_machine(program, entry, settings, |machine, findings| {
        let mut rng = Rng::with_seed(seed);
        let mut dictionary = Dictionary::default();
        let mut corpus: Vec<Inputs> = Vec::new();
        let mut script = Vec::new();
        machine.loop_lengths = Some(Default::default());
        let run_effort = (settings.effort / RUNS_AT_LEAST).min(MOST_EFFORT_OF_RUN);
        while machine.effort() < findings.last_effort(settings) && !machine.is_past_deadline() {
            let seen = machine.features();
            let run = machine.run_script(findings.entry, &script, run_effort);
            if machine.features() > seen || corpus.is_empty() {
                dictionary.update(machine);
                corpus.push(run.inputs.clone());
            }
            machine.other_effort += EFFORT_BETWEEN_RUNS + 4 * run.inputs.len() as u64;
            if matches!(run.ending, Ending::Panicked(_)) {
                findings.add_run(machine, run);
            }
            // Later entries have got further, so they are picked more often.
            let mut inputs = corpus[rng.usize(..corpus.len()).max(rng.usize(..corpus.len()))].clone();
            if inputs.is_empty() {
                return;
            }
            let changes = 1 << rng.u8(..3);
            let mut mutator = Mutator { rng: &mut rng, dictionary: &dictionary, bounds: settings.bounds };
            (0..changes).for_each(|_| mutator.mutate(&mut inputs));
            script = inputs.into_iter().map(|input| input.1).collect();
        }
    });
    exploration.failures
}
