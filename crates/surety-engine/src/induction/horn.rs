//! Guesses from Z3's solver for Horn clauses.
//!
//! A try that fails leaves a clause for each way into a summarised loop, round it, or on to a failure. What Z3 makes of
//! them is checked by the next try like any other guess, so neither it nor the clauses are trusted.

use std::rc::Rc;

use surety_ir::Position;
use surety_solve::Path;
use surety_solve::horn::{Application, Clause, Formula, Parameter};
use surety_term::Term;

use super::changes::Holder;
use super::hypothesis::Hypothesis;
use super::prover::Summary;
use crate::machine::Machine;
use crate::state::State;
use crate::value::Value;

const MOST_FIXED_ARGUMENTS: usize = 16;
const MOST_SUMMARIES: usize = 24;

/// They name no term, so that they outlast their machine.
#[derive(Default)]
pub(super) struct Hints(Vec<(Site, Hint)>);

/// A loop's head, and the calls that lead there.
type Site = Vec<(u32, Position)>;

#[derive(Clone)]
pub(super) struct Hint {
    pub holders: Rc<[Holder]>,
    pub formula: Formula,
}

impl Hints {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that can be stated of this arrival at a loop's head.
    pub fn at(&self, head: &State<'_>) -> Vec<Hint> {
        let here = self.0.iter().filter(|(other, _)| *other == site(head)).map(|(_, hint)| hint.clone());
        here.filter(|hint| hint.holders.iter().all(|holder| holder.is_in(head))).collect()
    }
}

impl<'p> Hypothesis<'p> {
    /// A pointer that the loop moves stands for its offset.
    pub fn arguments(&self, machine: &mut Machine<'p>, holders: &[Holder], state: &State<'p>) -> Vec<Term> {
        let argument = |&holder: &Holder| {
            let value = machine.held(state, holder);
            let variable = self.variables.iter().find(|variable| variable.holder == holder);
            variable.map_or(value, |variable| machine.measured(variable, value))
        };
        holders.iter().map(argument).collect()
    }

    /// What the loop changes, and the other scalars that depend on inputs.
    fn subjects(&self, machine: &mut Machine<'p>) -> Rc<[Holder]> {
        let mut fixed = machine.scalars_in(&self.entry);
        fixed.retain(|&holder| {
            !self.changes.has(holder) && matches!(machine.value_held(&self.entry, holder), Value::Term(_))
        });
        fixed.truncate(MOST_FIXED_ARGUMENTS);
        self.changes.scalars.iter().copied().chain(fixed).filter(|holder| holder.bits() <= 64).collect()
    }
}

impl<'p> Machine<'p> {
    /// Guesses that Z3 takes to rule out the failing paths.
    pub(super) fn ask_for_hints(&mut self, summaries: &[Summary<'p>], failing: Vec<Path>) -> Option<Hints> {
        if summaries.is_empty() || summaries.len() > MOST_SUMMARIES {
            return None;
        }
        let subjects: Vec<_> = summaries.iter().map(|summary| summary.hypothesis.subjects(self)).collect();
        let mut conclusions: Vec<_> = failing.into_iter().map(|path| (path, None)).collect();
        let (mut premises, mut predicates) = (Vec::new(), Vec::new());
        for (predicate, (Summary { hypothesis, instance, arrivals }, holders)) in
            summaries.iter().zip(&subjects).enumerate()
        {
            let mut applied = |state| Application { predicate, arguments: hypothesis.arguments(self, holders, state) };
            premises.push((instance.marker, applied(&instance.state)));
            let heads = arrivals.iter().chain([&hypothesis.entry]);
            conclusions.extend(heads.map(|head| (head.path.clone(), Some(applied(head)))));
            let parameter =
                |holder: &Holder| Parameter { bits: holder.bits(), is_signed: hypothesis.is_signed(*holder) };
            predicates.push(holders.iter().map(parameter).collect());
        }
        premises.sort_by_key(|(marker, _)| std::cmp::Reverse(*marker));
        let mut clauses = Vec::new();
        for (path, conclusion) in conclusions {
            self.add_clauses(path, &premises, conclusion.as_ref(), &mut clauses);
        }
        let solution = self.solver.solve_horn_clauses(&mut self.terms, &predicates, &clauses, self.settings.effort)?;
        let mut hints = Hints::default();
        for ((summary, holders), formulas) in summaries.iter().zip(subjects).zip(solution) {
            let hint = |formula| (site(&summary.hypothesis.entry), Hint { holders: holders.clone(), formula });
            hints.0.extend(formulas.into_iter().map(hint));
        }
        (!hints.is_empty()).then_some(hints)
    }

    /// One for each summary that may be the last on the path. `premises` has the newest first.
    fn add_clauses(
        &mut self,
        mut path: Path,
        premises: &[(Term, Application)],
        conclusion: Option<&Application>,
        clauses: &mut Vec<Clause>,
    ) {
        let parts = self.ground_parts(path.conditions());
        for (marker, premise) in premises.iter().filter(|(marker, _)| parts.binary_search(marker).is_ok()) {
            let through = self.solver.assume(&mut self.terms, &path, *marker);
            clauses.extend(through.map(|path| Clause {
                premise: Some(premise.clone()),
                path,
                conclusion: conclusion.cloned(),
            }));
            let goes_round = self.terms.not(*marker);
            let Some(rest) = self.solver.assume(&mut self.terms, &path, goes_round) else { return };
            path = rest;
        }
        clauses.push(Clause { premise: None, path, conclusion: conclusion.cloned() });
    }
}

fn site(state: &State<'_>) -> Site {
    state.frames().map(|frame| frame.progress()).collect()
}
