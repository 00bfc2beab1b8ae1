//! Runs within a run: evaluating an expression on all its paths, to get one term and leave the state as it was.

use std::mem::take;

use surety_solve::Path;
use surety_term::{Range, Term};

use crate::checked::unsupported;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::schedule::Schedule;
use crate::state::State;
use crate::value::Value;

const MOST_EFFORT: u64 = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Quantifier,
    /// A failure only makes the target empty.
    Target,
    /// A turn of a loop that only shows what the loop writes.
    Probe,
}

/// Ends a path of an evaluation with these values.
pub(super) fn give(state: &mut State<'_>, values: &[Value]) -> Stop {
    state.registers = values.to_vec();
    Stop::ended(Ending::Reported)
}

impl<'p> Machine<'p> {
    /// Gives how each path ended, and whether all did.
    pub(super) fn run_nested(&mut self, start: State<'p>, purpose: Purpose) -> (Vec<(State<'p>, Ending)>, bool) {
        let outer = (take(&mut self.spawned), take(&mut self.ended), self.yield_at);
        self.c.nesting.push(purpose);
        let last = self.effort() + MOST_EFFORT;
        let mut schedule = Schedule::default();
        schedule.add(start);
        while self.effort() < last
            && !self.is_past_deadline()
            && let Some((mut state, pause)) = schedule.next(self)
        {
            self.yield_at = last;
            match self.run(&mut state, pause) {
                Stop::Ended(ending) => self.ended.push((state, *ending)),
                Stop::Paused | Stop::Parked | Stop::Turned => schedule.add(state),
            }
            self.spawned.drain(..).for_each(|state| schedule.add(state));
        }
        self.c.nesting.pop();
        let ended = take(&mut self.ended);
        (self.spawned, self.ended, self.yield_at) = outer;
        (ended, schedule.states().next().is_none())
    }

    /// The `N` values of `bits` that the paths from `start` give. A path that fails gives `on_failure`, or with none
    /// is reported.
    pub(super) fn evaluate<const N: usize>(
        &mut self,
        start: State<'p>,
        bits: u8,
        on_failure: Option<[Value; N]>,
    ) -> Step<[Value; N]> {
        if start.tape.script.is_some() {
            return Err(Stop::ended(Ending::Excluded));
        }
        let purpose = if on_failure.is_some() { Purpose::Target } else { Purpose::Quantifier };
        let (ended, is_whole) = self.run_nested(start, purpose);
        if !is_whole {
            return Err(unsupported("an expression in a contract that takes too long to evaluate"));
        }
        let mut results: Vec<(Path, [Value; N])> = Vec::new();
        for (state, ending) in ended {
            match (&ending, on_failure) {
                (Ending::Reported, _) => results.push((state.path, std::array::from_fn(|at| state.registers[at]))),
                (Ending::Panicked(_), Some(values)) => results.push((state.path, values)),
                (Ending::Excluded, _) => {}
                (Ending::Returned, _) => return Err(unsupported("an expression in a contract that ends the program")),
                _ => self.ended.push((state, ending)),
            }
        }
        let joined = results.into_iter().rev().reduce(|(rest, others), (path, values)| {
            let (both, is_mine) = self.solver.merge(&mut self.terms, &path, &rest);
            (both, std::array::from_fn(|at| Value::select(&mut self.terms, bits, is_mine, values[at], others[at])))
        });
        joined.map(|joined| joined.1).ok_or_else(|| Stop::ended(Ending::Excluded))
    }

    /// Whether the body that `child` goes on to holds for every value of `bits`, in the low bit of 32.
    pub(super) fn quantify(&mut self, mut child: State<'p>, bits: u8) -> Step<Value> {
        let bound = self.fresh(Range::full(bits));
        let first_array = self.arrays.add();
        super::regions::seal(&mut child, false);
        self.c.bound.push(bound);
        let body = self.evaluate::<1>(child, 1, None);
        self.c.bound.pop();
        let body = body?[0].term(&mut self.terms, 1);
        if self.has_choices(bound, body, first_array) {
            return Err(unsupported("a quantifier whose body makes an arbitrary choice"));
        }
        let holds = self.forall(bound, body);
        let holds: Term = self.terms.zero_extend(holds, 32);
        Ok(Value::of_term(&self.terms, holds))
    }

    pub(super) fn bound_variable(&mut self) -> Step<Value> {
        let bound = *self.c.bound.last().ok_or_else(|| unsupported("a bound variable outside a quantifier"))?;
        Ok(Value::Term(self.terms.resize(bound, 64)))
    }
}
