//! What a proof by induction asks of the solver. An answer that is not had within a small budget counts against it.

use surety_solve::{Answer, Budget, Path};
use surety_term::Term;

use super::Tactic;
use crate::machine::Machine;

pub(super) const GUESS_BUDGET: Budget = Budget { conflicts: 40 };
pub(super) const THOROUGH_BUDGET: Budget = Budget { conflicts: 600 };
const FAILURE_BUDGET: Budget = Budget { conflicts: 10_000 };

impl Machine<'_> {
    pub(super) fn is_impossible(&mut self, path: &Path) -> bool {
        matches!(self.check_lawfully(path, Term::TRUE, FAILURE_BUDGET), Answer::Unsat)
    }

    pub(super) fn always(&mut self, path: &Path, condition: Term, tactic: Tactic) -> bool {
        matches!(self.counterexample(path, condition, tactic), Answer::Unsat)
    }

    pub(super) fn counterexample(&mut self, path: &Path, condition: Term, tactic: Tactic) -> Answer {
        if self.effort() >= self.settings.effort {
            return Answer::Unknown(path.clone());
        }
        let fails = self.terms.not(condition);
        if tactic.is_thorough || tactic.uses_horn_clauses {
            self.check_lawfully(path, fails, tactic.budget)
        } else {
            self.solver.check(&mut self.terms, path, fails, tactic.budget)
        }
    }

    /// Holds a model to the laws of arrays and quantifiers.
    fn check_lawfully(&mut self, path: &Path, condition: Term, budget: Budget) -> Answer {
        match self.solver.check(&mut self.terms, path, condition, budget) {
            Answer::Sat(path) if !self.arrays.places.is_empty() => self.refine_by_matching(path),
            answer => answer,
        }
    }
}
