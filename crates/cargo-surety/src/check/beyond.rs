//! Going past the first bounds: over a length guard, by a short hunt, and for as long as `--deep` allows.

use super::decide::{self, Evidence, NO_LIMIT};
use super::search::Search;
use std::time::{Duration, Instant};
use surety_engine::{Bounds, Limit};

/// The longest length guard that the bounds are raised past, and how many are tried.
const LONGEST_GUARD: u64 = 64;
const MOST_GUARDS: usize = 3;
const GUARD_EFFORT: u64 = 30_000_000;
const HUNT_EFFORT: u64 = 3_000_000;
/// The effort of the first step of `--deep`. Steps double whenever an exploration needs more.
const DEEP_EFFORT: u64 = 20_000_000;
/// Hunts take these bounds in turn, since a short input is likelier to get past a parser's first checks.
const HUNT_BOUNDS: [Bounds; 2] =
    [Bounds { elements: 12, string_bytes: 16, depth: 4 }, Bounds { elements: 300, string_bytes: 300, depth: 5 }];

/// The evidence at the largest bounds that were explored whole. Panics that are found are left in the search.
pub fn search(search: &mut Search, mut evidence: Evidence) -> Evidence {
    if !search.bounds_given {
        evidence = pass_guards(search, evidence);
        if evidence.full.exploration.bounded_by != Default::default() && !decide::is_settled(search) {
            (0..).zip(HUNT_BOUNDS).for_each(|(seed, bounds)| search.hunt(bounds, HUNT_EFFORT / 2, seed));
        }
    }
    match search.deep {
        Some(time) => deepen(search, evidence, time),
        None => evidence,
    }
}

/// Raises the bounds while they keep the search from a place that can panic.
fn pass_guards(search: &mut Search, mut evidence: Evidence) -> Evidence {
    for _ in 0..MOST_GUARDS {
        let (exploration, bounds) = (&evidence.full.exploration, evidence.full.bounds);
        let used = [
            (exploration.bounded_by.elements, bounds.elements),
            (exploration.bounded_by.string_bytes, bounds.string_bytes),
        ];
        let Some(lowest) = used.into_iter().filter(|bound| bound.0).map(|bound| bound.1).min() else { break };
        let guard = exploration.guards.iter().find(|guard| (u64::from(lowest)..=LONGEST_GUARD).contains(guard));
        let Some(&guard) = guard.filter(|_| !exploration.unapproached.is_empty()) else { break };
        let past = guard as u32 + 1;
        search.settings.bounds =
            Bounds { elements: bounds.elements.max(past), string_bytes: bounds.string_bytes.max(past), ..bounds };
        let raised = decide::gather(search, GUARD_EFFORT);
        if !raised.is_whole() {
            search.settings.bounds = bounds;
            break;
        }
        evidence = raised;
    }
    evidence
}

/// Takes turns between a hunt and an exploration one step further out.
fn deepen(search: &mut Search, mut evidence: Evidence, time: Duration) -> Evidence {
    search.settings.deadline = Some(Instant::now() + time);
    search.settings.effort_after_failure = NO_LIMIT;
    let (mut effort, mut may_raise) = (DEEP_EFFORT, true);
    for seed in HUNT_BOUNDS.len() as u64.. {
        if evidence.is_final() || !search.has_time() {
            break;
        }
        search.hunt(HUNT_BOUNDS[seed as usize % HUNT_BOUNDS.len()], effort, seed);
        if may_raise && search.has_time() {
            let reached = evidence.full.bounds;
            search.settings.bounds = if evidence.is_whole() { raised(reached) } else { reached };
            let further = decide::gather(search, effort);
            match further.is_whole() {
                true => evidence = further,
                false if further.full.stopped_by(Limit::Effort) => effort = effort.saturating_mul(2),
                false => may_raise = false,
            }
        }
    }
    search.found.ran_out_of_time |= !evidence.is_final();
    evidence
}

fn raised(bounds: Bounds) -> Bounds {
    let step = |bound: u32| bound.saturating_add((bound / 4).max(1));
    let elements = step(bounds.elements);
    // Nesting multiplies the size of an input, so it grows far more slowly.
    let depth = bounds.depth + u32::from(elements.ilog2() > bounds.elements.max(1).ilog2());
    Bounds { elements, string_bytes: step(bounds.string_bytes), depth }
}

impl Evidence {
    /// Whether every input has been covered.
    fn is_final(&self) -> bool {
        self.full.complete && self.full.exploration.bounded_by == Default::default()
    }
}
