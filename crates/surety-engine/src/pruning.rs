//! Which branches are worth a search.
//!
//! Both sides of a branch may be followed without asking whether an input takes them, since an ending counts only once
//! its path has a witness. The search pays only if it refutes a side. So each branch of the program has a credit, which
//! searches that refute nothing use up: a comparison in a sort soon has none, and a bounds check always has.

use rustc_hash::FxHashMap;
use surety_ir::Symbol;
use surety_term::Term;

use crate::machine::{Ending, Machine, Step, Stop};
use crate::state::State;

/// In effort, by function and position.
pub(crate) type Credits = FxHashMap<(Symbol, u32), i64>;

/// What a branch starts with, and has again after each search that refutes a side.
const FULL_CREDIT: i64 = 1_000_000;
/// About what a fork and its merge cost. So cheap searches always go on, and costly ones are still tried now and then.
const VISIT_CREDIT: i64 = 400;

impl<'p> Machine<'p> {
    /// Like [`Machine::branch`], but may keep a side that a search would have refuted.
    pub(crate) fn branch_on_credit(
        &mut self,
        state: &mut State<'p>,
        condition: Term,
    ) -> Step<(bool, Option<State<'p>>)> {
        // Turns that nobody has asked about pile up into one question that no budget can bear.
        let is_exempt = self.induction.is_some() || self.is_tabulating || self.is_in_long_loop(state);
        if is_exempt || self.terms.as_constant(condition).is_some() {
            return self.branch(state, condition);
        }
        let site = (state.frame.function.symbol, state.frame.position);
        let credit = self.credits.entry(site).or_insert(FULL_CREDIT);
        *credit += VISIT_CREDIT;
        if *credit < 0 {
            return self.branch_blindly(state, condition);
        }
        let before = self.solver.statistics().effort;
        let (holds, other) = self.branch(state, condition)?;
        let spent = (self.solver.statistics().effort - before) as i64;
        self.credits.entry(site).and_modify(|credit| match other {
            Some(_) => *credit -= spent,
            None if spent > VISIT_CREDIT => *credit = FULL_CREDIT.max(*credit),
            None => {}
        });
        Ok((holds, other))
    }

    fn branch_blindly(&mut self, state: &mut State<'p>, condition: Term) -> Step<(bool, Option<State<'p>>)> {
        let negation = self.terms.not(condition);
        let sides = [condition, negation].map(|side| self.solver.assume(&mut self.terms, &state.path, side));
        let (holds, path, other) = match sides {
            [Some(taken), other] => (true, taken, other),
            [None, Some(not_taken)] => (false, not_taken, None),
            [None, None] => return Err(Stop::ended(Ending::Excluded)),
        };
        state.path = path;
        Ok((holds, other.map(|other| self.fork(state, other))))
    }
}
