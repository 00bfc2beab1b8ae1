//! From the results of the proof to a verdict.

use crate::explain::{self, Target};
use crate::outcome::{Base, Explanation, InvariantResult, Meaning, Outcome, Status};
use crate::proof::{self, Lemma, Obligation};
use crate::solve::{Effort, Solver, SolverError};
use crate::system::System;

/// How far the search for calls that break an invariant goes. Proofs have no such bounds.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The most calls from outside.
    pub depth: usize,
    /// The most calls during one external call, and the deepest nesting of them.
    pub reentry: usize,
}

/// Decides every invariant, says what each failure means, and warns where the result says less than it seems to.
pub fn check(system: &System, solver: &mut Solver, bounds: Bounds) -> Result<Outcome, SolverError> {
    let lemmas = proof::prove_lemmas(system, solver)?;
    let mut outcome = decide(system, solver, &lemmas)?;
    let leaning = leaning(system, solver, &outcome, &lemmas)?;
    let failed = outcome.results().filter(|(_, result)| result.status != Status::Proved);
    let failed =
        failed.map(|(function, result)| Target { invariant: result.invariant, function, result: Some(result) });
    let doubted = leaning.iter().map(|&invariant| Target { invariant, function: None, result: None });
    let explanations = explain::explain(system, solver, &Vec::from_iter(failed.chain(doubted)), bounds, &lemmas)?;
    outcome.explanations = explanations;
    if system.is_strict() {
        settle(&mut outcome);
    }
    outcome.warnings = explain::warnings(system, solver, &outcome, &leaning, bounds)?;
    let proves_nothing = outcome.warnings.iter().any(|warning| explain::VOIDING.contains(&warning.kind));
    if system.is_strict() && proves_nothing {
        outcome.verdict = outcome.verdict.max(Status::Unknown);
    }
    Ok(outcome)
}

/// The verdict that [`check`] gives, with no more work than it needs.
pub fn verdict(system: &System, solver: &mut Solver, bounds: Bounds) -> Result<Status, SolverError> {
    Ok(if system.is_strict() { check(system, solver, bounds)? } else { decide(system, solver, &[])? }.verdict)
}

fn decide(system: &System, solver: &mut Solver, lemmas: &[Lemma]) -> Result<Outcome, SolverError> {
    let functions = proof::decide_functions(system, solver, lemmas)?;
    let has_base = system.k > 1 || system.is_strict();
    let invariants = if has_base { proof::decide_invariants(system, solver, lemmas)? } else { Vec::new() };
    let outcome =
        Outcome { verdict: Status::Unknown, functions, invariants, explanations: Vec::new(), warnings: Vec::new() };
    Ok(Outcome { verdict: outcome.worst_status(), ..outcome })
}

/// The invariants that pass only while one that failed is assumed.
fn leaning(
    system: &System,
    solver: &mut Solver,
    outcome: &Outcome,
    lemmas: &[Lemma],
) -> Result<Vec<usize>, SolverError> {
    let passes = |invariant: &usize| {
        outcome.results().all(|(_, row)| row.invariant != *invariant || row.status == Status::Proved)
    };
    let mut passed = Vec::from_iter((0..system.invariants.len()).filter(passes));
    if passed.is_empty() || outcome.verdict == Status::Proved {
        return Ok(Vec::new());
    }
    let mut steps = Obligation::steps(system, &system.invariants, system.k, lemmas);
    let standing = proof::survivors(solver, &mut steps, passed.clone(), Effort::Search)?;
    passed.retain(|invariant| !standing.contains(invariant));
    Ok(passed)
}

/// Under the strict semantics, only calls from the initial state violate an invariant, and no proof leans on a failure.
fn settle(outcome: &mut Outcome) {
    for Explanation { invariant, meaning, .. } in &outcome.explanations {
        let induction = &mut outcome.invariants[*invariant];
        match meaning {
            Meaning::Reached(trace) => {
                induction.result = InvariantResult::refuted_by(*invariant, Some(trace.clone()));
                if induction.base == Base::Unknown {
                    induction.base = Base::ViolatedAt(trace.calls.len());
                }
            }
            Meaning::NotInductive { .. } => induction.result = InvariantResult::proved(*invariant),
            Meaning::NotReached { .. } => induction.result = InvariantResult::refuted_by(*invariant, None),
        }
    }
    outcome.verdict = outcome.worst_status();
}
