//! Searches for the shortest sequence of calls from the initial state that breaks an invariant.

use super::effort;
use crate::check::Bounds;
use crate::exact::Trace;
use crate::outcome::Meaning;
use crate::proof::{Frame, Reentry, Run};
use crate::solve::{Answer, Effort, Solver, SolverError, Term};
use crate::system::{Range, System};
use std::ops::RangeInclusive;

/// A trace is easier to read if its addresses and amounts fit in so many bits.
const SMALL_ADDRESS: Range = Range::Bits(2);
const SMALL_AMOUNT: Range = Range::Bits(7);

pub struct Search<'s> {
    system: &'s System,
    /// The bounds on re-entry to try at each depth, the least first.
    reentries: RangeInclusive<usize>,
}

enum Found {
    Trace(Trace),
    Nothing,
    Undecided,
}

impl<'s> Search<'s> {
    pub fn new(system: &'s System, bounds: Bounds) -> Search<'s> {
        Search { system, reentries: if system.calls_out() { 0..=bounds.reentry } else { 0..=0 } }
    }

    /// Looks for calls that break an invariant, the last of them being of `function`. Lesser depths have been searched.
    pub fn breach(
        &self,
        solver: &mut Solver,
        invariant: usize,
        function: Option<usize>,
        depths: RangeInclusive<usize>,
    ) -> Result<Meaning, SolverError> {
        let mut cleared = depths.start().checked_sub(1);
        let mut has_gap = false;
        for depth in depths {
            for reentry in self.reentries.clone() {
                match self.try_depth(solver, invariant, self.run(depth, function, reentry))? {
                    Found::Trace(trace) => return Ok(Meaning::Reached(trace)),
                    Found::Nothing => {}
                    Found::Undecided => has_gap = true,
                }
            }
            if !has_gap {
                cleared = Some(depth);
            }
        }
        Ok(Meaning::NotReached { depth: cleared })
    }

    /// Whether it is shown that no sequence of at most `depth` calls ends in a call of `function`.
    pub fn never_calls(&self, solver: &mut Solver, function: usize, depth: usize) -> Result<bool, SolverError> {
        for depth in 1..=depth {
            let mut run = self.run(depth, Some(function), 0);
            let context = run.context();
            if !matches!(solver.ask(run.encoder.terms(), context, Effort::Glance)?, Answer::Unsat) {
                return Ok(false);
            }
        }
        Ok(depth > 0)
    }

    fn run(&self, depth: usize, last: Option<usize>, reentry: usize) -> Run<'s> {
        let mut run = Run::from_the_start(self.system);
        for call in 1..=depth {
            match last.filter(|_| call == depth) {
                Some(last) => run.extend_by(last..last + 1, Reentry::AtMost(reentry)),
                None => run.extend(Reentry::AtMost(reentry)),
            }
        }
        run
    }

    fn try_depth(&self, solver: &mut Solver, invariant: usize, mut run: Run) -> Result<Found, SolverError> {
        let invariant = &self.system.invariants[invariant];
        if run.calls.is_empty() && invariant.spans_call() {
            return Ok(Found::Nothing);
        }
        let (end, witness) = (run.end(), run.encoder.witness());
        run.needs.push(run.encoder.fails(&invariant.formula, &end, witness));
        if !run.calls.is_empty() && !invariant.spans_call() {
            run.needs.push(run.encoder.holds(&invariant.formula, &Frame::at(&end.before)));
        }
        let goal = run.context();
        let preferences = [[SMALL_ADDRESS, SMALL_AMOUNT], [SMALL_ADDRESS, Range::Natural]].map(|ranges| {
            let preferred = self.arguments_within(&mut run, ranges);
            run.encoder.terms().all([goal, preferred])
        });
        let terms = &run.encoder.storage.terms;
        let mut answer = solver.ask(terms, goal, Effort::Glance)?;
        // Small values are also easier to find, so they are tried before more effort is spent.
        for preferred in preferences {
            match &answer {
                Answer::Unsat => break,
                Answer::Sat(model) if model.holds(preferred) => break,
                Answer::Sat(_) | Answer::Unknown => {}
            }
            if let nicer @ Answer::Sat(_) = solver.ask(terms, preferred, Effort::Glance)? {
                answer = nicer;
                break;
            }
        }
        if matches!(answer, Answer::Unknown) && effort(self.system) != Effort::Glance {
            answer = solver.ask(terms, goal, effort(self.system))?;
        }
        Ok(match answer {
            Answer::Sat(model) => {
                run.replay(&model).filter(|trace| trace.breaks(invariant)).map_or(Found::Undecided, Found::Trace)
            }
            Answer::Unsat => Found::Nothing,
            Answer::Unknown => Found::Undecided,
        })
    }

    fn arguments_within(&self, run: &mut Run, [addresses, amounts]: [Range; 2]) -> Term {
        let calls = run.deployment.iter().chain(&run.calls).flat_map(|call| call.all_arguments());
        let terms = run.encoder.terms();
        let arguments = calls.flat_map(|arguments| arguments.iter().zip(&self.system.names.parameters));
        let within = Vec::from_iter(arguments.map(|(&argument, parameter)| {
            terms.within(argument, if parameter.is_address() { addresses } else { amounts })
        }));
        terms.all(within)
    }
}
