//! The base and the step of k-induction, and the largest set of claims that survives the step.

use super::calls::Reentry;
use super::encode::Frame;
use super::lemmas::{Lemma, apply_lemmas};
use super::run::Run;
use crate::solve::{Answer, Effort, Solver, SolverError, Term};
use crate::system::{Invariant, System};
use crate::vocabulary::SUMS;

/// A run, with a term for each claim being assumed in it and one for each claim being broken by it.
pub struct Obligation<'s> {
    pub run: Run<'s>,
    pub context: Term,
    pub assumed: Vec<Term>,
    pub broken: Vec<Term>,
}

impl<'s> Obligation<'s> {
    /// Exactly `depth` calls from the initial state, with no claim assumed.
    pub fn base(system: &'s System, claims: &[Invariant], depth: usize, lemmas: &[Lemma]) -> Obligation<'s> {
        let mut run = Run::from_the_start(system);
        let sums = summed_maps(system);
        for _ in 0..depth {
            run.extend(Reentry::Open);
            let frame = run.end();
            for (nonnegative, tie) in sums.iter().filter_map(|sum| Some((&sum.formula, sum.tie.as_ref()?))) {
                let (premise, bounded) = (run.encoder.holds(nonnegative, &frame), run.encoder.value(tie, &frame));
                run.needs.push(run.encoder.terms().implies(premise, bounded));
            }
        }
        let (end, witness) = (run.end(), run.encoder.witness());
        let fails = |claim: &Invariant| {
            if depth == 0 && claim.spans_call() {
                Term::FALSE
            } else {
                run.encoder.fails(&claim.formula, &end, witness)
            }
        };
        let broken = claims.iter().map(fails).collect();
        apply_lemmas(&mut run, lemmas);
        Obligation { context: run.context(), run, assumed: vec![Term::TRUE; claims.len()], broken }
    }

    /// For each function, `k` calls from any state of which the last is of that function.
    pub fn steps(system: &'s System, claims: &[Invariant], k: usize, lemmas: &[Lemma]) -> Vec<Obligation<'s>> {
        (0..system.functions.len()).map(|last| Obligation::step(system, claims, k, last, lemmas)).collect()
    }

    fn step(system: &'s System, claims: &[Invariant], k: usize, last: usize, lemmas: &[Lemma]) -> Obligation<'s> {
        let mut run = Run::from_anywhere(system);
        (1..k).for_each(|_| run.extend(Reentry::Open));
        run.extend_by(last..last + 1, Reentry::Open);
        let (end, witness) = (run.end(), run.encoder.witness());
        let (mut assumed, mut broken) = (Vec::new(), Vec::new());
        for claim in claims {
            let mut holds = Vec::new();
            for (state, call) in run.states.iter().zip(&run.calls).filter(|_| !claim.spans_call()) {
                let frame = Frame::at(state).during(call);
                holds.push(run.encoder.holds(&claim.formula, &frame));
                holds.extend(claim.tie.iter().map(|tie| run.encoder.value(tie, &frame)));
            }
            assumed.push(run.encoder.terms().all(holds));
            // A claim is only asked about while it is assumed, so a call that leaves its variables alone keeps it.
            let is_touched = claim.formula.body.variables().any(|variable| end.state[variable] != end.before[variable]);
            let may_fail = is_touched || claim.spans_call();
            broken.push(if may_fail { run.encoder.fails(&claim.formula, &end, witness) } else { Term::FALSE });
        }
        apply_lemmas(&mut run, lemmas);
        Obligation { context: run.context(), run, assumed, broken }
    }

    /// Whether the run can happen with the claims of `given` assumed, and `goal` true.
    pub fn ask(
        &mut self,
        solver: &mut Solver,
        given: &[usize],
        goal: Term,
        effort: Effort,
    ) -> Result<Answer, SolverError> {
        let terms = self.run.encoder.terms();
        let question = terms.all(given.iter().map(|&claim| self.assumed[claim]).chain([self.context, goal]));
        solver.ask(terms, question, effort)
    }

    pub fn breaks_any(&mut self, claims: &[usize]) -> Term {
        self.run.encoder.terms().any(claims.iter().map(|&claim| self.broken[claim]))
    }
}

/// Drops claims until no obligation can break one of the rest while all of the rest are assumed.
pub fn survivors(
    solver: &mut Solver,
    obligations: &mut [Obligation],
    mut claims: Vec<usize>,
    effort: Effort,
) -> Result<Vec<usize>, SolverError> {
    let (mut next, mut passed) = (0, 0);
    while passed < obligations.len() {
        let obligation = &mut obligations[next];
        let (count, goal) = (claims.len(), obligation.breaks_any(&claims));
        match obligation.ask(solver, &claims, goal, Effort::Glance)? {
            Answer::Unsat => {}
            Answer::Sat(model) => claims.retain(|&claim| !model.holds(obligation.broken[claim])),
            Answer::Unknown => {
                for claim in claims.clone() {
                    if !matches!(obligation.ask(solver, &claims, obligation.broken[claim], effort)?, Answer::Unsat) {
                        claims.retain(|&other| other != claim);
                    }
                }
            }
        }
        (next, passed) = if claims.len() < count { (next, 0) } else { ((next + 1) % obligations.len(), passed + 1) };
    }
    Ok(claims)
}

/// The `nonneg` invariant of each map that the compatible semantics ties to a sum, and that the binding touches.
pub fn summed_maps(system: &System) -> Vec<Invariant> {
    let mentioned = system.mentioned();
    let is_mentioned = |name| system.names.variable(name).is_some_and(|variable| mentioned.contains(&variable));
    let touched = SUMS.iter().filter(|(map, sum, _)| !system.is_strict() && (is_mentioned(map) || is_mentioned(sum)));
    touched.filter_map(|(_, _, nonnegative)| Invariant::built_in(&system.names, nonnegative)).collect()
}
