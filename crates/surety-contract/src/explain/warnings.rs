//! Where a result says less than it seems to.

use super::caveats::caveats;
use super::reach::Search;
use crate::check::Bounds;
use crate::exact::Trace;
use crate::formula::{Comparison, Expr, Statement};
use crate::outcome::{Meaning, Outcome, Status, Warning};
use crate::proof::{Obligation, Run};
use crate::solve::{Answer, Effort, Solver, SolverError};
use crate::system::{Function, Invariant, Named, System};
use num_traits::Signed;

/// Under the strict semantics, a proof with one of these warnings is no proof.
pub const VOIDING: [&str; 2] = ["vacuous_function", "no_initial_state"];

pub fn warnings(
    system: &System,
    solver: &mut Solver,
    outcome: &Outcome,
    leaning: &[usize],
    bounds: Bounds,
) -> Result<Vec<Warning>, SolverError> {
    let mut review = Review { system, solver, outcome, warnings: system.ignored.clone() };
    for (place, meant) in &system.slips {
        review.warn("misspelt_key", format!("the key `{place}` is ignored; did you mean `{meant}`?"));
    }
    review.initial_state()?;
    review.leaning(leaning);
    review.functions(bounds)?;
    review.trivial_invariants()?;
    review.negative_amounts();
    Ok(review.warnings.into_iter().chain(caveats(system)).collect())
}

struct Review<'r> {
    system: &'r System,
    solver: &'r mut Solver,
    outcome: &'r Outcome,
    warnings: Vec<Warning>,
}

impl Review<'_> {
    fn initial_state(&mut self) -> Result<(), SolverError> {
        let system = self.system;
        if system.constructor.is_some() {
            let mut run = Run::from_the_start(system);
            let context = run.context();
            if !matches!(self.solver.ask(run.encoder.terms(), context, Effort::Full)?, Answer::Sat(_)) {
                self.warn("no_initial_state", "no call of the constructor was found that completes".to_owned());
            }
        }
        if !self.outcome.invariants.is_empty() {
            return Ok(());
        }
        let mut start = Obligation::base(system, &system.invariants, 0, &[]);
        let all = Vec::from_iter(0..system.invariants.len());
        let holding =
            crate::proof::survivors(self.solver, std::slice::from_mut(&mut start), all.clone(), Effort::Search)?;
        let failing = self.names(all.into_iter().filter(|invariant| !holding.contains(invariant)));
        let finding =
            if failing.is_empty() { "every invariant holds".to_owned() } else { format!("{failing} does not hold") };
        let message = format!("with k = 1 the verdict does not cover the initial state; where all is zero, {finding}");
        self.warn("unchecked_initial_state", message);
        Ok(())
    }

    fn leaning(&mut self, leaning: &[usize]) {
        let failed = self.outcome.results().filter(|(_, result)| result.status != Status::Proved);
        let failed = self.names(failed.map(|(_, result)| result.invariant));
        // Under the strict semantics the status itself says so.
        for &invariant in leaning.iter().filter(|_| !self.system.is_strict()) {
            let name = self.names([invariant]);
            self.warn("leans_on_failed_invariant", format!("the proof of {name} assumes {failed}, which failed"));
        }
    }

    fn functions(&mut self, bounds: Bounds) -> Result<(), SolverError> {
        let search = Search::new(self.system, bounds);
        for (index, (function, result)) in self.system.functions.iter().zip(&self.outcome.functions).enumerate() {
            let name = &function.name;
            match result.vacuous {
                Some(true) => {
                    self.warn("vacuous_function", format!("`{name}` can never run while the invariants hold"))
                }
                None => self.warn("undecided_vacuity", format!("it is undecided whether `{name}` can ever run")),
                Some(false) if self.system.is_strict() && search.never_calls(self.solver, index, bounds.depth)? => {
                    let message = format!("`{name}` cannot be any of the first {} calls", bounds.depth);
                    self.warn("unreached_function", message);
                }
                Some(false) => {}
            }
        }
        Ok(())
    }

    fn trivial_invariants(&mut self) -> Result<(), SolverError> {
        let written = self.system.written();
        for (index, invariant) in self.system.invariants.iter().enumerate() {
            let name = self.names([index]);
            let passed = self.outcome.results().all(|(_, row)| row.invariant != index || row.status == Status::Proved);
            if invariant.spans_call() {
                continue;
            } else if !invariant.formula.body.variables().any(|variable| written.contains(&variable)) {
                self.warn(
                    "constant_invariant",
                    format!("no effect writes what {name} reads, so nothing can change it"),
                );
            } else if passed && self.holds_by_construction(invariant)? {
                let message =
                    format!("each effect keeps {name} by itself, so no guard or order of effects is tested by it");
                self.warn("holds_by_construction", message);
            }
        }
        Ok(())
    }

    /// Whether an equation survives each effect alone, with no guard.
    fn holds_by_construction(&mut self, invariant: &Invariant) -> Result<bool, SolverError> {
        let is_plain = |effect: &Named<Vec<Statement>>| {
            let parts = effect.meaning.iter().flat_map(Statement::expressions).flat_map(Expr::parts);
            !parts.into_iter().any(|part| matches!(part, Expr::Local(_)))
        };
        let effects = || {
            self.system
                .functions
                .iter()
                .flat_map(|function| function.effects.iter().map(move |effect| (function, effect)))
        };
        if !matches!(invariant.formula.body, Expr::Compare(Comparison::Equal, _))
            || !effects().all(|(_, effect)| is_plain(effect))
        {
            return Ok(false);
        }
        let read = Vec::from_iter(invariant.formula.body.variables());
        let touches = |effect: &Named<Vec<Statement>>| {
            effect.meaning.iter().filter_map(Statement::target).any(|target| read.contains(&target))
        };
        for (function, effect) in effects().filter(|(_, effect)| touches(effect)) {
            let alone =
                Function { guards: Vec::new(), effects: vec![effect.clone()], name: String::new(), ..*function };
            let system = System { functions: vec![alone], ..self.system.clone() };
            let mut steps = Obligation::steps(&system, std::slice::from_ref(invariant), 1, &[]);
            if crate::proof::survivors(self.solver, &mut steps, vec![0], Effort::Glance)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn negative_amounts(&mut self) {
        let system = self.system;
        let has_negative = |trace: &Trace| {
            trace.calls.iter().any(|call| {
                let function = &system.functions[call.function];
                call.arguments.iter().enumerate().any(|(index, value)| value.is_negative() && function.uses(index))
            })
        };
        let explanations = self.outcome.explanations.iter();
        let needing =
            explanations.filter(|found| matches!(&found.meaning, Meaning::Reached(trace) if has_negative(trace)));
        let names = self.names(needing.map(|found| found.invariant));
        if !names.is_empty() {
            let message = format!("the calls that break {names} pass a negative amount, which --strict rules out");
            self.warn("negative_amount", message);
        }
    }

    fn names(&self, invariants: impl IntoIterator<Item = usize>) -> String {
        let names = invariants.into_iter().map(|index| format!("`{}`", self.system.invariants[index].name));
        Vec::from_iter(indexmap::IndexSet::<String>::from_iter(names)).join(", ")
    }

    fn warn(&mut self, kind: &'static str, message: String) {
        self.warnings.push(Warning { kind, message });
    }
}
