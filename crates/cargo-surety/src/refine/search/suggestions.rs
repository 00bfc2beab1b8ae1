//! Asks the solver which lengths beyond the bounds are worth a try, such as the 121 of `n > 10 && a.size() == n * n`.
//!
//! The outermost vectors and strings get symbolic lengths, with only their first elements behind them. A clause that
//! loops for long or reads a later element is taken to hold. An answer is only advice, so it may be wrong.

use super::summary::{Input, Summary};
use super::tapes::Choice;
use super::{Implication, Search};
use std::collections::BTreeSet;
use std::rc::Rc;
use surety_engine::evaluator::Caps;
use surety_solve::{Answer, Path};
use surety_term::{Term, TestOp};

pub const LONGEST_SUGGESTED: u32 = 1 << 26;
const CAPS: Caps = Caps { turns: 2, effort: 300_000 };
const CONFLICTS: u64 = 200;
const EFFORT_OF_SHRINKING: u64 = 3_000_000;

impl Search<'_, '_> {
    /// For each input of the case, values for its symbolic lengths. With them the assumptions may hold, some container
    /// is beyond the bounds, and a goal fails if `seeks_failure`.
    pub(super) fn suggest(
        &mut self,
        implication: &Implication,
        case: &[Input],
        seeks_failure: bool,
    ) -> Option<Vec<BTreeSet<u32>>> {
        let lengths: Vec<Vec<Term>> = case.iter().map(|&input| self.outer_lengths(input)).collect();
        let is_within = if self.is_beyond_bounds(case) { Term::FALSE } else { Term::TRUE };
        let terms = self.summaries.evaluator.terms();
        let is_within = lengths.iter().flatten().fold(is_within, |all, &length| {
            let is_short = terms.test_constant(TestOp::ULt, length, u128::from(self.bounds.vec_size) + 1);
            terms.and(all, is_short)
        });
        let is_beyond = terms.not(is_within);
        let mut path = self.assume(&Path::default(), is_beyond)?;
        for clause in implication.assumed() {
            if let Some(summary) = self.glance(clause, case) {
                let may_hold = summary.may_hold(self.summaries.evaluator.terms());
                let reads_later = summary.undefined.iter().filter(|entry| entry.0.kind == "uninitialised");
                let may_hold = self.any(reads_later.map(|entry| entry.1).chain([may_hold]));
                path = self.assume(&path, may_hold)?;
            }
        }
        let mut wanted = Term::TRUE;
        if seeks_failure {
            let goals: Vec<_> = implication.goals.iter().filter_map(|&goal| self.glance(goal, case)).collect();
            wanted = self.any(goals.iter().flat_map(|goal| goal.fails.iter().copied()));
        }
        let Answer::Sat(mut model) = self.check(&path, wanted, CONFLICTS) else { return None };
        let last_effort = self.effort() + EFFORT_OF_SHRINKING;
        lengths.iter().flatten().for_each(|&length| self.shrink_integer(&mut model, length, false, last_effort));
        Some(lengths.iter().map(|own| own.iter().map(|&length| self.value(&model, length) as u32).collect()).collect())
    }

    /// There is none for a clause with bare indices, which would be evaluated for each.
    fn glance(&mut self, clause: usize, case: &[Input]) -> Option<Rc<Summary>> {
        self.summaries.clause(clause).indices.is_empty().then(|| self.summaries.of(clause, case, Term::TRUE, CAPS))
    }

    fn outer_lengths(&self, input: Input) -> Vec<Term> {
        let choices = self.summaries.inputs[input].1.choices.iter();
        choices.filter(|choice| matches!(choice.0, Choice::Length { is_outer: true })).map(|choice| choice.1).collect()
    }
}
