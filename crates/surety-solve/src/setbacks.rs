//! How often searches on a path have failed, and so how much its next branch deserves.

use crate::query::Outcome;
use crate::solver::Budget;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setbacks {
    /// The undecided branches since the wasted effort became too much.
    count: u32,
    wasted: u64,
}

/// Giving up before this would save little, and would keep paths that no input takes.
const TOLERATED_WASTE: u64 = 2_000_000;
/// From so many setbacks on, most branches are not searched at all.
const MAX_COUNT: u32 = 16;

impl Setbacks {
    /// The budget for a branch, if it is to be searched. A full search each time that the setbacks double finds out,
    /// at little cost, when questions have become easy again or a loop has run past its end.
    pub fn reduce(self, budget: Budget) -> Option<Budget> {
        match self.count {
            count if count == 0 || count.is_power_of_two() => Some(budget),
            count @ ..MAX_COUNT => Some(Budget { conflicts: budget.conflicts / u64::from(2 * count) }),
            _ => None,
        }
    }

    pub fn after(self, outcome: Outcome, effort: u64) -> Self {
        match outcome {
            Outcome::Sat => self,
            Outcome::Unsat => Self { count: self.count / 2, wasted: self.wasted / 2 },
            Outcome::Unknown => {
                let wasted = self.wasted.saturating_add(effort);
                Self { count: self.count.saturating_add((self.count > 0 || wasted > TOLERATED_WASTE).into()), wasted }
            }
        }
    }
}
