//! What any amount of re-entry, to any depth, leaves true.
//!
//! A lemma relates the state at which an external call begins to each later state at which a function may be entered,
//! until that external call returns. It is proved by induction on time: it holds at first, and a function that is
//! entered where it holds keeps it, both at its own external calls and at its end.

use super::calls::Reentry;
use super::encode::Frame;
use super::induction::{Obligation, survivors};
use super::run::Run;
use crate::formula::{Arithmetic, Comparison, Expr, Formula, Statement};
use crate::solve::{Effort, Solver, SolverError, Term};
use crate::system::{Function, System};

pub struct Lemma {
    /// What must hold when the external call begins.
    given: Vec<Formula>,
    /// What then holds when it returns. `old` reads the state in which it began.
    keeps: Vec<Formula>,
}

/// Narrows the state after each external call of a run.
pub fn apply_lemmas(run: &mut Run, lemmas: &[Lemma]) {
    let encoder = &mut run.encoder;
    for site in encoder.sites.clone() {
        let (start, end) = (Frame::at(&site.before), Frame::between(&site.before, &site.after));
        for Lemma { given, keeps } in lemmas {
            // Two premises may fail at different accounts, so each lemma has a witness of its own.
            let witness = encoder.witness();
            let excuses = Vec::from_iter(given.iter().map(|premise| encoder.fails(premise, &start, witness)));
            let kept = Vec::from_iter(keeps.iter().map(|kept| encoder.holds(kept, &end)));
            let terms = encoder.terms();
            let (is_skipped, kept) = (terms.not(site.is_reached), terms.all(kept));
            run.needs.push(terms.any(excuses.into_iter().chain([is_skipped, kept])));
        }
    }
}

/// Tries each premise: none, each invariant, all invariants, and each lock being held.
pub fn prove_lemmas(system: &System, solver: &mut Solver) -> Result<Vec<Lemma>, SolverError> {
    let mut probe = Run::from_anywhere(system);
    probe.extend(Reentry::Open);
    if probe.encoder.sites.is_empty() {
        return Ok(Vec::new());
    }
    let on_states = system.invariants.iter().filter(|invariant| !invariant.spans_call());
    let invariants = Vec::from_iter(on_states.map(|invariant| invariant.formula.clone()));
    let unchanged = unchanged_quantities(system);
    let everything = [&unchanged[..], &invariants].concat();

    let mut attempts = vec![(Vec::new(), unchanged), (invariants.clone(), everything.clone())];
    attempts.extend(invariants.iter().map(|invariant| (vec![invariant.clone()], vec![invariant.clone()])));
    for barrier in system.functions.iter().flat_map(Function::barriers) {
        let is_shut = vec![Formula::from(barrier.clone().negated())];
        if attempts.iter().all(|(given, _)| *given != is_shut) {
            attempts.push(([&is_shut[..], &invariants].concat(), everything.clone()));
            attempts.push((is_shut, everything.clone()));
        }
    }
    attempts.into_iter().map(|(given, candidates)| prove(system, solver, given, &candidates)).collect()
}

/// The invariants that also hold wherever re-entry finds a function that no guard on the state alone shuts out.
pub fn invariants_on_entry(system: &System, solver: &mut Solver) -> Result<Vec<usize>, SolverError> {
    let mut indices =
        Vec::from_iter((0..system.invariants.len()).filter(|&index| !system.invariants[index].spans_call()));
    if system.calls_out() {
        let formulas = Vec::from_iter(indices.iter().map(|&index| system.invariants[index].formula.clone()));
        let Lemma { keeps, .. } = prove(system, solver, formulas.clone(), &formulas)?;
        indices.retain(|&index| keeps.contains(&system.invariants[index].formula));
    }
    Ok(indices)
}

fn prove(
    system: &System,
    solver: &mut Solver,
    given: Vec<Formula>,
    candidates: &[Formula],
) -> Result<Lemma, SolverError> {
    let cases = (0..system.functions.len()).map(Some).chain([None]);
    let mut obligations = Vec::from_iter(cases.map(|function| obligation(system, &given, candidates, function)));
    let kept = survivors(solver, &mut obligations, (0..candidates.len()).collect(), Effort::Search)?;
    Ok(Lemma { given, keeps: kept.into_iter().map(|index| candidates[index].clone()).collect() })
}

/// That the candidates hold at first, or else that `function` keeps them.
fn obligation<'s>(
    system: &'s System,
    given: &[Formula],
    candidates: &[Formula],
    function: Option<usize>,
) -> Obligation<'s> {
    let mut run = Run::from_anywhere(system);
    let (encoder, origin) = (&mut run.encoder, run.states[0].clone());
    run.needs.extend(given.iter().map(|premise| encoder.holds(premise, &Frame::at(&origin))));
    // The states at which the candidates are assumed, and those at which they are checked, each with its condition.
    let (mut assumed_at, mut checked_at) = (Vec::new(), vec![(Term::TRUE, origin.clone())]);
    if let Some(function) = function {
        let entry = encoder.scrambled(&origin);
        let call = encoder.call(&entry, function..function + 1, Reentry::Open);
        (assumed_at, checked_at) = (vec![(Term::TRUE, entry)], vec![(call.completes, call.after)]);
        assumed_at.extend(encoder.sites.iter().map(|site| (site.is_reached, site.after.clone())));
        checked_at.extend(encoder.sites.iter().map(|site| (site.is_reached, site.before.clone())));
    }
    let witness = encoder.witness();
    let (mut assumed, mut broken) = (Vec::new(), Vec::new());
    for candidate in candidates {
        let holds = Vec::from_iter(assumed_at.iter().map(|(condition, state)| {
            let holds = encoder.holds(candidate, &Frame::between(&origin, state));
            encoder.terms().implies(*condition, holds)
        }));
        let fails = Vec::from_iter(checked_at.iter().map(|(condition, state)| {
            let fails = encoder.fails(candidate, &Frame::between(&origin, state), witness);
            encoder.terms().all([*condition, fails])
        }));
        assumed.push(encoder.terms().all(holds));
        broken.push(encoder.terms().any(fails));
    }
    Obligation { context: run.context(), run, assumed, broken }
}

/// Candidates: that a variable, a sum, a lock, or the gap between the sides of an invariant does not change.
fn unchanged_quantities(system: &System) -> Vec<Formula> {
    let unchanged = |bound, quantity: Expr| {
        let old = Expr::Old(Box::new(quantity.clone()));
        Formula { bound, body: Expr::compare(Comparison::Equal, quantity, old) }
    };
    let mut candidates = Vec::new();
    for variable in system.written() {
        let bound = Vec::from_iter((0..system.names.variables[variable].keys).map(|key| key.to_string()));
        if !bound.is_empty() {
            candidates.push(unchanged(Vec::new(), Expr::Sum(variable)));
        }
        candidates.push(unchanged(bound.clone(), Expr::Read(variable, bound.into_iter().map(Expr::Local).collect())));
    }
    for statement in system.functions.iter().flat_map(Function::statements) {
        if let Statement::Assign { variable, keys, .. } = statement
            && matches!(keys[..], [Expr::Number(_)])
        {
            candidates.push(unchanged(Vec::new(), Expr::Read(*variable, keys.clone())));
        }
    }
    for invariant in system.invariants.iter().filter(|invariant| !invariant.spans_call()) {
        if let Expr::Compare(_, sides) = &invariant.formula.body {
            candidates.push(unchanged(
                invariant.formula.bound.clone(),
                Expr::Arithmetic(Arithmetic::Subtract, sides.clone()),
            ));
        }
    }
    candidates
}
