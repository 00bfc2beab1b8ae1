//! Which explorations a verdict needs, and what they add up to.

use super::beyond;
use super::documented::Admits;
use super::search::{Round, Search};
use crate::report::{PanicKind, Verdict};
use surety_engine::{GapKind, Induction, Integers, Limit};

/// The effort of a first exploration that is caught in a loop. One that cannot finish thus leaves time for other ways.
const FIRST_EFFORT: u64 = 15_000_000;
const INDUCTION_EFFORT: u64 = 12_000_000;
pub const NO_LIMIT: u64 = u64::MAX;

/// The first forgets the most, and says the most if it succeeds. The last follows short loops exactly.
const INDUCTIONS: [Induction; 3] = [
    Induction { any_length: true, unrolled: 1 },
    Induction { any_length: false, unrolled: 1 },
    Induction { any_length: false, unrolled: 6 },
];

pub struct Decision {
    pub verdict: Verdict,
    /// The exploration that the verdict rests on, or whose gaps leave it open.
    pub basis: Round,
}

/// What is known at one set of bounds.
pub struct Evidence {
    pub full: Round,
    /// With small integers, if there is an overflow with large ones.
    small: Option<Round>,
}

/// Can the function panic?
pub fn panic_freedom(search: &mut Search) -> Decision {
    if search.admits == Admits::PanicsButNotOverflow {
        // A documented panic must not end the search for an overflow.
        search.settings.effort_after_failure = NO_LIMIT;
    }
    let mut evidence = gather(search, NO_LIMIT);
    if evidence.full.is_proof() && evidence.full.is_bounded_in_length() {
        evidence.full =
            search.induct(&evidence.full, Integers::Full, INDUCTIONS[0], INDUCTION_EFFORT).unwrap_or(evidence.full);
    }
    let Evidence { full, small } = beyond::search(search, evidence);
    let overflows = search.has(PanicKind::LargeOverflow);
    let (verdict, basis) = match small {
        _ if search.has(PanicKind::Bug) => (Verdict::Bug, full),
        Some(small) if overflows && small.complete => (Verdict::Unguarded, small),
        // The overflow lies beyond the bounds.
        _ if overflows && full.is_proof() => (Verdict::Unguarded, full),
        _ if overflows => (Verdict::Inconclusive, small.unwrap_or(full)),
        _ if search.has(PanicKind::Documented) => (Verdict::Documented, full),
        _ if full.is_proof() && search.found.faults.is_empty() => (Verdict::Verified, full),
        _ => (undecided(&full), full),
    };
    Decision { verdict, basis }
}

/// Does the postcondition hold? The first answer is for small integers, and the second for the full range.
pub fn property(search: &mut Search) -> [Decision; 2] {
    let fails_small = |search: &Search| search.found.panics.iter().any(|panic| panic.small_integers);
    let mut full = first_try(search, Integers::Full, NO_LIMIT);
    let mut small = full.clone();
    if !full.is_proof() && !fails_small(search) {
        small = first_try(search, Integers::Small, NO_LIMIT);
        small = second_try(search, small, Integers::Small, NO_LIMIT);
    }
    if search.found.panics.is_empty() {
        full = second_try(search, full, Integers::Full, NO_LIMIT);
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

/// Explores at the search's present bounds, each exploration with at most `effort`.
pub fn gather(search: &mut Search, effort: u64) -> Evidence {
    let mut full = first_try(search, Integers::Full, effort);
    let mut small = None;
    // Small integers end loops sooner, so they may reach a panic that the full range did not get to.
    if !full.complete && full.exploration.has_wide_integers && !is_settled(search) {
        small = Some(search.explore(Integers::Small, FIRST_EFFORT.min(effort)));
    }
    if search.found.panics.is_empty() {
        full = second_try(search, full, Integers::Full, effort);
    }
    if search.has(PanicKind::LargeOverflow) && !is_settled(search) {
        let first = match small {
            Some(small) => by_induction(search, small, Integers::Small, effort),
            None => first_try(search, Integers::Small, effort),
        };
        small = Some(second_try(search, first, Integers::Small, effort));
    }
    Evidence { full, small }
}

pub fn lacks_a_model(gap: &GapKind) -> bool {
    matches!(gap, GapKind::UnknownFunction { .. } | GapKind::UnknownConstruct(_) | GapKind::Exit(_))
}

impl Evidence {
    /// Whether it says all that there is to say at its bounds.
    pub fn is_whole(&self) -> bool {
        self.full.complete || self.small.as_ref().is_some_and(|small| small.complete) && self.has_failures()
    }

    fn has_failures(&self) -> bool {
        !self.full.exploration.failures.is_empty()
    }
}

fn first_try(search: &mut Search, integers: Integers, effort: u64) -> Round {
    let round = search.explore_unless_looping(integers, effort, FIRST_EFFORT);
    by_induction(search, round, integers, effort)
}

/// Explores again with all the effort allowed, if effort is what `first` lacked.
fn second_try(search: &mut Search, first: Round, integers: Integers, effort: u64) -> Round {
    let is_worthwhile =
        first.stopped_by(Limit::Effort) && effort / 2 > first.exploration.statistics.effort && !is_settled(search);
    if is_worthwhile && search.has_time() { search.explore(integers, effort) } else { first }
}

/// A proof in the place of an exploration that was still in a loop, if one can be had.
fn by_induction(search: &mut Search, round: Round, integers: Integers, effort: u64) -> Round {
    let is_open =
        |kind: &GapKind| matches!(kind, GapKind::Stopped { .. } | GapKind::HardQuery | GapKind::TooManyValues);
    let gaps = &round.exploration.gaps;
    if round.complete || !round.exploration.failures.is_empty() || !gaps.iter().all(|gap| is_open(&gap.kind)) {
        return round;
    }
    let mut worthwhile = INDUCTIONS.into_iter().filter(|way| !way.any_length || round.is_bounded_in_length());
    worthwhile.find_map(|way| search.induct(&round, integers, way, INDUCTION_EFFORT.min(effort))).unwrap_or(round)
}

/// Whether no further panic could change the verdict.
pub fn is_settled(search: &Search) -> bool {
    search.has(PanicKind::Bug) || (search.has(PanicKind::Documented) && search.admits == Admits::PanicsAndOverflow)
}

fn undecided(round: &Round) -> Verdict {
    let unsupported = round.exploration.gaps.iter().any(|gap| lacks_a_model(&gap.kind));
    if unsupported { Verdict::Unsupported } else { Verdict::Inconclusive }
}
