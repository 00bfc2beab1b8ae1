//! Which explorations a verdict needs, and what they add up to.

use super::documented::Admits;
use super::search::{Round, Search};
use crate::report::{PanicKind, Verdict};
use surety_engine::{GapKind, Integers, Limit};

/// The effort of a first exploration. One that cannot finish thus leaves time for the others.
const FIRST_EFFORT: u64 = 100_000_000;
const NO_LIMIT: u64 = u64::MAX / 2;

pub struct Decision {
    pub verdict: Verdict,
    /// The exploration that the verdict rests on, or whose gaps leave it open.
    pub basis: Round,
}

/// Can the function panic?
pub fn panic_freedom(search: &mut Search) -> Decision {
    if search.admits == Admits::PanicsButNotOverflow {
        // A documented panic must not end the search for an overflow.
        search.settings.effort_after_failure = NO_LIMIT;
    }
    let mut full = search.explore(Integers::Full, FIRST_EFFORT);
    let mut small = None;
    if !is_settled(search) && search.has_time() {
        if search.has(PanicKind::LargeOverflow) {
            small = Some(search.explore(Integers::Small, NO_LIMIT));
        } else if !full.complete {
            // Small integers end loops sooner, so they may reach a panic that the full range did not get to.
            small = Some(search.explore(Integers::Small, FIRST_EFFORT));
        }
    }
    let is_open = !is_settled(search) && !search.has(PanicKind::LargeOverflow);
    if is_open && full.stopped_by(Limit::Effort) && search.has_time() {
        full = search.explore(Integers::Full, NO_LIMIT);
    }
    let small_is_open = small.as_ref().is_none_or(|small| small.stopped_by(Limit::Effort));
    if search.has(PanicKind::LargeOverflow) && !is_settled(search) && small_is_open && search.has_time() {
        small = Some(search.explore(Integers::Small, NO_LIMIT));
    }

    let (verdict, basis) = match small {
        _ if search.has(PanicKind::Bug) => (Verdict::Bug, full),
        Some(small) if search.has(PanicKind::LargeOverflow) && small.complete => (Verdict::Unguarded, small),
        _ if search.has(PanicKind::LargeOverflow) => (Verdict::Inconclusive, small.unwrap_or(full)),
        _ if search.has(PanicKind::Documented) => (Verdict::Documented, full),
        _ if full.is_proof() && search.found.faults.is_empty() => (Verdict::Verified, full),
        _ => (undecided(&full), full),
    };
    Decision { verdict, basis }
}

/// Does the postcondition hold? The first answer is for small integers, and the second for the full range.
pub fn property(search: &mut Search) -> [Decision; 2] {
    let fails_small = |search: &Search| search.found.panics.iter().any(|panic| panic.small_integers);
    let mut full = search.explore(Integers::Full, FIRST_EFFORT);
    let small =
        if full.is_proof() || fails_small(search) { full.clone() } else { search.explore(Integers::Small, NO_LIMIT) };
    if search.found.panics.is_empty() && full.stopped_by(Limit::Effort) && search.has_time() {
        full = search.explore(Integers::Full, NO_LIMIT);
    }
    let small = if full.is_proof() { full.clone() } else { small };
    [(small, fails_small(search)), (full, !search.found.panics.is_empty())].map(|(basis, fails)| {
        let verdict = match () {
            () if fails => Verdict::Violated,
            () if basis.is_proof() && search.found.faults.is_empty() => Verdict::Proven,
            () => undecided(&basis),
        };
        Decision { verdict, basis }
    })
}

pub fn lacks_a_model(gap: &GapKind) -> bool {
    matches!(gap, GapKind::UnknownFunction { .. } | GapKind::UnknownConstruct(_) | GapKind::Exit(_))
}

/// Whether no further panic could change the verdict.
fn is_settled(search: &Search) -> bool {
    search.has(PanicKind::Bug) || (search.has(PanicKind::Documented) && search.admits == Admits::PanicsAndOverflow)
}

fn undecided(round: &Round) -> Verdict {
    let unsupported = round.exploration.gaps.iter().any(|gap| lacks_a_model(&gap.kind));
    if unsupported { Verdict::Unsupported } else { Verdict::Inconclusive }
}
