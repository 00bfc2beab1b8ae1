//! Which explorations a verdict needs, and what they add up to.

use super::beyond;
use super::documented::Admits;
use super::search::{Round, Search};
use crate::report::{PanicKind, Verdict};
use surety_engine::{Exploration, Gap, GapKind, Induction, Integers, Limit};

/// The effort of a first try at a property over the full range, which must leave time for small integers.
const PROPERTY_EFFORT: u64 = 60_000_000;
const SMALL_TRIAL_EFFORT: u64 = 15_000_000;
const QUICK_EFFORT: u64 = 30_000_000;
const DEEPER_EFFORT: u64 = 100_000_000;
const INDUCTION_EFFORT: u64 = 18_000_000;
pub const NO_LIMIT: u64 = u64::MAX;

/// The first forgets the most, and says the most if it succeeds. The last follows short loops exactly.
const INDUCTIONS: [Induction; 3] = [
    Induction { any_length: true, unrolled: 1, may_be_weak: true },
    Induction { any_length: false, unrolled: 1, may_be_weak: true },
    Induction { any_length: false, unrolled: 6, may_be_weak: true },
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
    let mut evidence = if search.depth_given { gather(search, NO_LIMIT) } else { gather_by_depth(search) };
    evidence.full = for_any_length(search, evidence.full);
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

/// A proof of panic-freedom if one takes little effort, and otherwise no verdict at all.
pub fn quick_proof(search: &mut Search) -> Decision {
    search.settings.effort_after_failure = 0;
    let basis = thoroughly(search, Integers::Full, QUICK_EFFORT);
    let basis = for_any_length(search, basis);
    Decision { verdict: if basis.is_proof() { Verdict::Verified } else { Verdict::Inconclusive }, basis }
}

/// Does the postcondition hold? The first answer is for small integers, and the second for the full range.
pub fn property(search: &mut Search) -> [Decision; 2] {
    let fails_small = |search: &Search| search.found.panics.iter().any(|panic| panic.small_integers);
    let mut full = thoroughly(search, Integers::Full, PROPERTY_EFFORT);
    let mut small = full.clone();
    if !full.is_proof() && !fails_small(search) {
        small = thoroughly(search, Integers::Small, NO_LIMIT);
    }
    if search.found.panics.is_empty() && full.stopped_by(Limit::Effort) && search.has_time() {
        full = thoroughly(search, Integers::Full, NO_LIMIT);
    }
    full = for_any_length(search, full);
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
    let full = thoroughly(search, Integers::Full, effort);
    let needs_small = search.has(PanicKind::LargeOverflow) && !is_settled(search);
    let small = needs_small.then(|| thoroughly(search, Integers::Small, effort));
    Evidence { full, small }
}

/// Nesting multiplies the work, so it is raised step by step, and the deepest step that was finished stands.
fn gather_by_depth(search: &mut Search) -> Evidence {
    let deepest = std::mem::take(&mut search.settings.bounds.depth);
    let mut evidence = gather(search, NO_LIMIT);
    for depth in 1..=deepest {
        let shallower = &evidence.full.exploration;
        if !shallower.bounded_by.depth || !evidence.is_whole() || is_settled(search) {
            break;
        }
        let stands = shallower.returned;
        search.settings.bounds.depth = depth;
        let deeper = gather(search, if stands { DEEPER_EFFORT } else { NO_LIMIT });
        if stands && deeper.is_cut_short() {
            search.settings.bounds.depth = depth - 1;
            break;
        }
        evidence = deeper;
    }
    evidence
}

pub fn lacks_a_model(gap: &GapKind) -> bool {
    matches!(gap, GapKind::UnknownFunction { .. } | GapKind::UnknownConstruct(_) | GapKind::Exit(_))
}

impl Evidence {
    /// Whether it says all that there is to say at its bounds.
    pub fn is_whole(&self) -> bool {
        self.full.complete || self.small.as_ref().is_some_and(|small| small.complete) && self.has_failures()
    }

    /// Whether a limit is all that kept it from being whole.
    fn is_cut_short(&self) -> bool {
        let is_limit = |gap: &Gap| is_open(&gap.kind) || matches!(gap.kind, GapKind::HugeAllocation(_));
        !self.is_whole() && self.full.exploration.gaps.iter().all(is_limit)
    }

    fn has_failures(&self) -> bool {
        !self.full.exploration.failures.is_empty()
    }
}

/// Explores, and turns to the other ways once that is slow or has stopped short.
fn thoroughly(search: &mut Search, integers: Integers, effort: u64) -> Round {
    let (mut proof, mut has_tried) = (None, false);
    let round = search.explore_or(integers, effort, |search, so_far| {
        (proof, has_tried) = (by_other_ways(search, so_far, integers), true);
        // After an overflow, the verdict rests on small integers, which need time of their own.
        let is_moot = |search: &mut Search| integers == Integers::Full && search.overflows_in(so_far);
        proof.is_some() || search.deep.is_none() && (is_settled(search) || is_moot(search))
    });
    if !has_tried && !round.exploration.gaps.is_empty() {
        proof = by_other_ways(search, &round.exploration, integers);
    }
    proof.unwrap_or(round)
}

/// Tries for a proof by induction, and then for a panic with small integers, which end loops sooner.
fn by_other_ways(search: &mut Search, so_far: &Exploration, integers: Integers) -> Option<Round> {
    if !so_far.failures.is_empty() {
        return None;
    }
    let is_worthwhile = |way: &Induction| {
        so_far.gaps.iter().all(|gap| is_open(&gap.kind)) && (!way.any_length || is_bounded_in_length(so_far))
    };
    let mut ways = INDUCTIONS.into_iter().filter(is_worthwhile);
    let effort = INDUCTION_EFFORT.max(so_far.worth_of_induction());
    let proof = ways.find_map(|way| search.induct(so_far, integers, way, effort));
    if proof.is_none() && integers == Integers::Full && so_far.has_wide_integers && search.has_time() {
        search.explore_or(Integers::Small, SMALL_TRIAL_EFFORT, |_, _| false);
    }
    proof
}

/// A proof for inputs of any length in the place of a bounded one, if it can be had.
fn for_any_length(search: &mut Search, round: Round) -> Round {
    if !round.is_proof() || !is_bounded_in_length(&round.exploration) {
        return round;
    }
    search.induct(&round.exploration, Integers::Full, INDUCTIONS[0], INDUCTION_EFFORT).unwrap_or(round)
}

fn is_bounded_in_length(exploration: &Exploration) -> bool {
    exploration.bounded_by.elements || exploration.bounded_by.string_bytes
}

/// Whether the gap says nothing against the function, but only that the search did not get through.
fn is_open(gap: &GapKind) -> bool {
    matches!(gap, GapKind::Stopped { .. } | GapKind::HardQuery | GapKind::TooManyValues)
}

/// Whether no further panic could change the verdict.
pub fn is_settled(search: &Search) -> bool {
    search.has(PanicKind::Bug) || (search.has(PanicKind::Documented) && search.admits == Admits::PanicsAndOverflow)
}

fn undecided(round: &Round) -> Verdict {
    let unsupported = round.exploration.gaps.iter().any(|gap| lacks_a_model(&gap.kind));
    if unsupported { Verdict::Unsupported } else { Verdict::Inconclusive }
}
