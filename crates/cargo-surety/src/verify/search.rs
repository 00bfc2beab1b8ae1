//! The search for one result: unrolling, and induction where that is slow.

use surety_engine::{Assumption, Coverage, Exploration, GapKind, Induction, Language, Settings};
use surety_ir::{Program, Symbol};

/// Each try at induction for a slow search: the turns that it unrolls, and its effort.
const ATTEMPTS: [(u32, u64); 3] = [(1, 40_000_000), (2, 20_000_000), (6, 20_000_000)];

pub fn search(program: &Program, entry: Symbol, settings: &Settings) -> Exploration {
    let (mut proof, mut has_tried) = (None, false);
    let exploration = surety_engine::explore_or(program, entry, settings, &mut |so_far| {
        (proof, has_tried) = (prove(program, entry, settings, so_far), true);
        proof.is_some()
    });
    let is_cut_short =
        exploration.gaps.iter().any(|gap| matches!(gap.kind, GapKind::Stopped { .. } | GapKind::HardQuery));
    if is_cut_short && !has_tried {
        proof = prove(program, entry, settings, &exploration);
    }
    proof.unwrap_or(exploration)
}

fn prove(program: &Program, entry: Symbol, settings: &Settings, so_far: &Exploration) -> Option<Exploration> {
    // A cap on loops asks for unrolling.
    if !so_far.failures.is_empty() || settings.unwind.is_some() {
        return None;
    }
    let attempts = ATTEMPTS.map(|(unrolled, effort)| (unrolled, effort.max(so_far.worth_of_induction())));
    let mut proof = attempts.into_iter().find_map(|attempt| induct(program, entry, settings, attempt))?;
    // Induction has no real paths, so only unrolling can have reached the end or satisfied a cover.
    proof.assumptions.extend((!so_far.returned).then_some(Assumption::NotVacuous));
    for found in so_far.covers.iter().filter(|cover| cover.coverage == Coverage::Satisfied) {
        proof.covers.retain(|cover| (&cover.place, &cover.message) != (&found.place, &found.message));
        proof.covers.push(found.clone());
    }
    proof.covers.sort_by(|a, b| a.place.cmp(&b.place));
    Some(proof)
}

fn induct(
    program: &Program,
    entry: Symbol,
    settings: &Settings,
    (unrolled, effort): (u32, u64),
) -> Option<Exploration> {
    let (settings, way) =
        (Settings { effort, ..settings.clone() }, Induction { any_length: false, unrolled, may_be_weak: false });
    let proof = surety_engine::prove_by_induction(program, entry, &settings, way);
    // In C, a loop that never ends is no contradiction, so no path need return.
    let is_rust = settings.rules.as_ref().is_some_and(|rules| rules.language == Language::Rust);
    let returned = proof.started && (proof.may_return || !is_rust);
    proof.gaps.is_empty().then_some(Exploration { returned, ..proof })
}
