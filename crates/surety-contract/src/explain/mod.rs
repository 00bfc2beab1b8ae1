//! What a result means: whether a failure can be reached, which invariants are missing, and what to be wary of.

mod caveats;
mod helpers;
mod reach;
mod warnings;

use crate::check::Bounds;
use crate::outcome::{Explanation, InvariantResult, Meaning};
use crate::proof::Lemma;
use crate::solve::{Effort, Solver, SolverError};
use crate::system::System;
use helpers::Helpers;
use reach::Search;
pub(crate) use warnings::{VOIDING, warnings};

/// Most faults show within so many calls. Beyond that, helpers are the cheaper answer, and are tried first.
const SHALLOW: usize = 2;

/// An invariant that has no proof.
pub(crate) struct Target<'o> {
    pub invariant: usize,
    pub function: Option<usize>,
    /// Absent if it passed, but only by assuming one that failed.
    pub result: Option<&'o InvariantResult>,
}

pub(crate) fn explain(
    system: &System,
    solver: &mut Solver,
    targets: &[Target],
    bounds: Bounds,
    lemmas: &[Lemma],
) -> Result<Vec<Explanation>, SolverError> {
    let bounds = Bounds { depth: bounds.depth.max(system.k - 1), ..bounds };
    let search = Search::new(system, bounds);
    let mut helpers = None;
    let mut explanations = Vec::new();
    for &Target { invariant, function, result } in targets {
        let mut meaning = search.breach(solver, invariant, function, 0..=bounds.depth.min(SHALLOW))?;
        if let Meaning::NotReached { depth } = meaning {
            let helpers = match &mut helpers {
                Some(helpers) => helpers,
                absent => absent.insert(Helpers::find(system, solver, lemmas)?),
            };
            if let Some(helpers) = helpers.needed_by(solver, invariant)? {
                meaning = Meaning::NotInductive { helpers };
            } else if depth == Some(SHALLOW) {
                meaning = search.breach(solver, invariant, function, SHALLOW + 1..=bounds.depth)?;
            }
        }
        let counterexample = result.and_then(|result| result.counterexample.clone());
        let shows_a_call = matches!(&meaning, Meaning::Reached(trace) if !trace.calls.is_empty());
        let failed_step = counterexample.filter(|trace| !shows_a_call && !trace.calls.is_empty());
        explanations.push(Explanation { invariant, function, meaning, failed_step });
    }
    Ok(explanations)
}

/// Under the strict semantics the verdict depends on these searches.
fn effort(system: &System) -> Effort {
    if system.is_strict() { Effort::Search } else { Effort::Glance }
}
