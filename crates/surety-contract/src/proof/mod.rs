//! The trusted core: it turns a system into questions for the solver, and the answers into statuses.

mod calls;
mod encode;
mod induction;
mod lemmas;
mod run;
mod storage;

use crate::exact::{Trace, View};
use crate::outcome::{Base, FunctionResult, Induction, InvariantResult, Status};
use crate::solve::{Answer, Effort, Solver, SolverError, Term};
use crate::system::System;
pub(crate) use calls::Reentry;
pub(crate) use encode::Frame;
pub(crate) use induction::{Obligation, summed_maps, survivors};
pub use lemmas::invariants_on_entry;
pub(crate) use lemmas::{Lemma, prove_lemmas};
pub(crate) use run::Run;

/// The vacuity of each function and, for the compatible semantics with k = 1, its effect on each invariant.
pub(crate) fn decide_functions(
    system: &System,
    solver: &mut Solver,
    lemmas: &[Lemma],
) -> Result<Vec<FunctionResult>, SolverError> {
    let all = Vec::from_iter(0..system.invariants.len());
    let mut functions = Vec::new();
    for mut step in Obligation::steps(system, &system.invariants, 1, lemmas) {
        let vacuous = match step.ask(solver, &all, Term::TRUE, Effort::Full)? {
            Answer::Unsat => Some(true),
            Answer::Sat(_) => Some(false),
            Answer::Unknown => None,
        };
        let asked = all.iter().filter(|_| system.k == 1 && !system.is_strict());
        let results = asked.map(|&invariant| decide_step(system, solver, &mut step, invariant));
        functions.push(FunctionResult { vacuous, results: results.collect::<Result<_, _>>()? });
    }
    Ok(functions)
}

/// The base and the step for each invariant, over all functions together.
pub(crate) fn decide_invariants(
    system: &System,
    solver: &mut Solver,
    lemmas: &[Lemma],
) -> Result<Vec<Induction>, SolverError> {
    let mut results = vec![None; system.invariants.len()];
    for depth in 0..system.k {
        let mut base = Obligation::base(system, &system.invariants, depth, lemmas);
        for (invariant, result) in results.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
            let counterexample = match base.ask(solver, &[], base.broken[invariant], Effort::Full)? {
                Answer::Unsat => continue,
                Answer::Sat(model) => base.run.replay(&model).filter(|trace| refutes_base(system, trace, invariant)),
                Answer::Unknown => None,
            };
            let base = if counterexample.is_some() { Base::ViolatedAt(depth) } else { Base::Unknown };
            *result =
                Some(Induction { base, step: None, result: InvariantResult::refuted_by(invariant, counterexample) });
        }
    }
    let mut steps = Obligation::steps(system, &system.invariants, system.k, lemmas);
    let finish = |(invariant, result): (usize, Option<Induction>)| {
        if let Some(result) = result {
            return Ok(result);
        }
        let mut result = InvariantResult::proved(invariant);
        for step in &mut steps {
            let next = decide_step(system, solver, step, invariant)?;
            result = if next.status > result.status { next } else { result };
            if result.status == Status::Violated {
                break;
            }
        }
        Ok(Induction { base: Base::Held, step: Some(result.status), result })
    };
    results.into_iter().enumerate().map(finish).collect()
}

fn decide_step(
    system: &System,
    solver: &mut Solver,
    step: &mut Obligation,
    invariant: usize,
) -> Result<InvariantResult, SolverError> {
    let all = Vec::from_iter(0..system.invariants.len());
    let counterexample = match step.ask(solver, &all, step.broken[invariant], Effort::Full)? {
        Answer::Unsat => return Ok(InvariantResult::proved(invariant)),
        Answer::Sat(model) => step.run.replay(&model).filter(|trace| refutes_step(system, trace, invariant)),
        Answer::Unknown => None,
    };
    Ok(InvariantResult::refuted_by(invariant, counterexample))
}

fn refutes_base(system: &System, trace: &Trace, invariant: usize) -> bool {
    let sums = summed_maps(system);
    let keeps_sums = |view: View| sums.iter().all(|sum| !view.satisfies(&sum.formula) || view.keeps_tie(sum));
    (1..trace.states.len()).all(|index| keeps_sums(trace.after(index))) && trace.breaks(&system.invariants[invariant])
}

fn refutes_step(system: &System, trace: &Trace, invariant: usize) -> bool {
    let assumed = || system.invariants.iter().filter(|invariant| !invariant.spans_call());
    let keeps_all = |view: View| assumed().all(|claim| view.satisfies(&claim.formula) && view.keeps_tie(claim));
    (0..trace.calls.len()).all(|index| keeps_all(trace.before(index))) && trace.breaks(&system.invariants[invariant])
}
