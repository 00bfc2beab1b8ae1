//! Native testing of a pair that the engine did not decide. It can find a divergence, and never proves anything.

use super::decide::Job;
use super::replay::{Evidence, classify, describe, divergence};
use super::report::{Outcome, Tested};
use std::time::Instant;
use surety_engine::Settings;
use surety_rust::pair::{self, CaseBounds, Cases, Pair, Run};

/// The inputs of a batch are never freed, so each gets a process of its own.
const BATCH: usize = 8192;

impl Job<'_> {
    /// Adds what was tested to `undecided`, or gives a divergence in its place.
    pub fn test(&self, pair: &Pair, settings: &Settings, most: u64, undecided: Outcome) -> anyhow::Result<Outcome> {
        let surety_engine::Bounds { elements, string_bytes, depth } = settings.bounds;
        let bounds = CaseBounds { elements, string_bytes, depth };
        let Some(mut cases) = Cases::new(&self.build.pairs, self.number, bounds, most) else {
            let reason = undecided
                .reason
                .as_ref()
                .map(|it| format!("{it}. It was not tested, as the size of an input is not known"));
            return Ok(Outcome { reason, ..undecided });
        };
        let (setup, deadline) = (self.build.usual_setup(), Instant::now() + self.limits.time());
        let runs = [self.run(0, setup)?, self.run(1, setup)?];
        let mut tested = Tested { inputs: 0, exhaustive: cases.are_exhaustive() };
        loop {
            let tapes: Vec<Vec<u128>> = cases.by_ref().take(BATCH).collect();
            if tapes.is_empty() || Instant::now() >= deadline {
                tested.exhaustive &= tapes.is_empty();
                return Ok(Outcome { tested: Some(tested), ..undecided });
            }
            let tapes: Vec<&[u128]> = tapes.iter().map(Vec::as_slice).collect();
            // The side that tests the preconditions goes first, so that the other sees only what meets them.
            let leading = outcomes(&runs[pair.leader], &tapes, deadline)?;
            tested.exhaustive &= leading.len() == tapes.len();
            let accepted = tapes.iter().zip(&leading).filter(|(_, outcome)| **outcome != pair::Outcome::Refused);
            let (tapes, leading): (Vec<&[u128]>, Vec<_>) = accepted.unzip();
            let following = outcomes(&runs[1 - pair.leader], &tapes, deadline)?;
            tested.exhaustive &= following.len() == tapes.len();

            for ((tape, first), second) in tapes.iter().zip(leading).zip(&following) {
                let both = if pair.leader == 0 { [first, second] } else { [second, first] };
                let is_suspect = classify(both, setup).is_some();
                if is_suspect && let Some(evidence) = afresh(&runs, pair.leader, tape)? {
                    return Ok(self.divergent(pair, evidence));
                }
                let counts = !is_suspect
                    && !both.iter().any(|it| {
                        matches!(it, pair::Outcome::TimedOut | pair::Outcome::Refused | pair::Outcome::Unlinked)
                    });
                tested.inputs += u64::from(counts);
                tested.exhaustive &= counts;
            }
        }
    }
}

/// One for each tape, unless time runs out. A panic ends a process, so the rest go to the next.
fn outcomes(run: &Run, tapes: &[&[u128]], deadline: Instant) -> anyhow::Result<Vec<pair::Outcome>> {
    let (mut outcomes, mut size) = (Vec::new(), BATCH);
    while outcomes.len() < tapes.len() && (outcomes.is_empty() || Instant::now() < deadline) {
        let rest = &tapes[outcomes.len()..];
        let more = run.batch(&rest[..size.min(rest.len())])?;
        // Where panics are frequent, writing out all the rest each time would cost more than running them.
        size = 64.max(4 * more.len());
        outcomes.extend(more);
    }
    Ok(outcomes)
}

/// An earlier case of the batch may have left something behind, so a difference counts only in fresh processes.
fn afresh(runs: &[Run; 2], leader: usize, tape: &[u128]) -> anyhow::Result<Option<Evidence>> {
    let outcomes = [runs[0].replay(tape)?, runs[1].replay(tape)?];
    let Some((class, side)) = classify(outcomes.each_ref(), runs[0].setup) else { return Ok(None) };
    let divergence = divergence(class, side, [0, 1].map(|it| describe(&outcomes[it], Some(&outcomes[1 - it]))));
    Ok(Some(Evidence { witness: runs[leader].inputs(tape)?, divergence, is_replayed: true }))
}
