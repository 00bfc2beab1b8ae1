//! Proofs for any number of turns of a loop, with no annotation.
//!
//! A loop that ends on a symbolic condition is replaced by one turn from a state that stands for every arrival at its
//! head. That state starts as the real one, and is weakened until a turn leads back into it. It may stand for more
//! than can happen, so a failure from it is never reported: the attempt just ends without a proof.

mod candidates;
mod changes;
mod hypothesis;

use surety_ir::{Loop, Program, Symbol};
use surety_solve::{Answer, Budget};
use surety_term::Term;

use self::hypothesis::Hypothesis;
use crate::explore::with_machine;
use crate::machine::{Ending, Machine, Stop};
use crate::outcome::{Assumption, Exploration, Gap, GapKind};
use crate::schedule::{Pause, Schedule};
use crate::settings::Settings;
use crate::state::State;
use crate::tape::Tape;

const FAILURE_BUDGET: Budget = Budget { conflicts: 10_000 };
/// A loop that nothing symbolic ends is still summarised after this many turns.
const MOST_CONCRETE_TURNS: u32 = 300;
/// Likewise once unrolling it has taken one part in this many of the whole effort.
const UNROLLING_SHARE: u64 = 16;
/// How many more turns to unroll when a loop allocates or frees, in the hope that it settles.
const MOST_RESTARTS: u32 = 3;

/// An attempt for any length that forks this often is unlikely to succeed, and most attempts are for a function
/// that already has a bounded proof.
const MOST_STATES_OF_ANY_LENGTH: u64 = 200;

/// How an attempt at a proof treats inputs and loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Induction {
    /// Whether collections and strings have any length, rather than those of the bounds.
    pub any_length: bool,
    /// How many turns of a loop to follow exactly, once it may end.
    pub unrolled: u32,
}

/// Tries to show that no path fails. The result has no failures, and has a gap unless the attempt succeeded.
///
/// Its `returned` is never set: a path that returns here may be one that no input takes.
pub fn prove_by_induction(program: &Program, entry: Symbol, settings: &Settings, induction: Induction) -> Exploration {
    with_machine(program, entry, settings, |machine, findings| {
        machine.induction = Some(induction);
        let start = State::new(findings.entry, Tape::default());
        if (Prover { machine, unrolled: induction.unrolled }).run(vec![start], None).is_none() {
            findings.gaps.push(Gap { kind: GapKind::NotInductive, place: None });
        }
    })
}

struct Prover<'m, 'p> {
    machine: &'m mut Machine<'p>,
    unrolled: u32,
}

/// One loop of one call.
#[derive(Clone, Copy)]
struct Scope {
    depth: usize,
    the_loop: Loop,
}

/// Where the states of one turn got to.
#[derive(Default)]
struct Turn<'p> {
    arrivals: Vec<State<'p>>,
    exits: Vec<State<'p>>,
}

impl<'p> Prover<'_, 'p> {
    /// Runs states until each has ended, left the scope or come round to its head. There is no answer if one may fail.
    fn run(&mut self, states: Vec<State<'p>>, scope: Option<Scope>) -> Option<Turn<'p>> {
        let (mut schedule, mut turn) = (Schedule::default(), Turn::default());
        states.into_iter().for_each(|state| schedule.add(state));
        while let Some((mut state, mut pause)) = schedule.next(self.machine) {
            let machine = &*self.machine;
            let has_spread = machine.takes_any_length() && machine.statistics.states > MOST_STATES_OF_ANY_LENGTH;
            if has_spread || machine.effort() >= machine.settings.effort || machine.is_past_deadline() {
                return None;
            }
            if let Some(scope) = scope {
                if !scope.contains(&state) {
                    turn.exits.push(state);
                    continue;
                }
                pause = pause.or_sooner(Pause::at(scope.depth, scope.the_loop.last + 1));
            }
            self.machine.yield_at = self.machine.settings.effort;
            let stop = self.machine.run(&mut state, pause);
            self.machine.spawned.drain(..).for_each(|state| schedule.add(state));
            self.machine.other_shapes.drain(..).for_each(|state| schedule.add_shape(state));
            for (state, ending) in std::mem::take(&mut self.machine.ended) {
                self.end(&state, &ending)?;
            }
            match stop {
                Stop::Paused | Stop::Parked => schedule.add(state),
                Stop::Ended(ending) => self.end(&state, &ending)?,
                Stop::Turned => match scope {
                    Some(scope) if !scope.contains(&state) => turn.exits.push(state),
                    Some(scope) if scope.is_head(&state) => turn.arrivals.push(state),
                    _ => self.leave_loop(state)?.into_iter().for_each(|state| schedule.add(state)),
                },
            }
        }
        Some(turn)
    }

    fn end(&mut self, state: &State<'p>, ending: &Ending) -> Option<()> {
        let machine = &mut *self.machine;
        let is_harmless = matches!(ending, Ending::Returned | Ending::Excluded)
            || matches!(
                machine.solver.check(&mut machine.terms, &state.path, Term::TRUE, FAILURE_BUDGET),
                Answer::Unsat
            );
        is_harmless.then_some(())
    }

    /// Every way out of the loop at whose head the state has just arrived.
    fn leave_loop(&mut self, state: State<'p>) -> Option<Vec<State<'p>>> {
        let the_loop = *state.frame.function.body.loops.iter().find(|found| found.first == state.frame.position)?;
        let scope = Scope { depth: state.callers.len(), the_loop };
        let (mut heads, mut exits) = (vec![state], Vec::new());
        let (mut turns, mut forked_turns, mut restarts) = (0, 0, 0);
        let effort_before = self.machine.effort();
        while !heads.is_empty() {
            let turn = self.run(heads, Some(scope))?;
            turns += 1;
            forked_turns += u32::from(!turn.exits.is_empty());
            exits.extend(turn.exits);
            heads = self.machine.merge_closely(turn.arrivals);
            let is_costly = self.machine.effort() - effort_before > self.machine.settings.effort / UNROLLING_SHARE;
            if is_costly || forked_turns >= self.unrolled || turns >= MOST_CONCRETE_TURNS {
                for head in std::mem::take(&mut heads) {
                    match self.summarise(head.clone(), scope)? {
                        Some(ways_out) => exits.extend(ways_out),
                        None if restarts < MOST_RESTARTS => heads.push(head),
                        None => return None,
                    }
                }
                restarts += 1;
            }
        }
        Some(exits)
    }

    /// Every way out after any number of turns, unless the turns change which objects there are.
    fn summarise(&mut self, head: State<'p>, scope: Scope) -> Option<Option<Vec<State<'p>>>> {
        let mut hypothesis = Hypothesis::new(head, scope.the_loop);
        loop {
            let (instance, valuation) = hypothesis.instance(self.machine)?;
            let turn = self.run(vec![instance.clone()], Some(scope))?;
            match hypothesis.allow(self.machine, (&instance, &valuation), &turn.arrivals) {
                None => return Some(None),
                // A buffer that grows with an input of any length could always outgrow the address space.
                Some(false) if self.machine.takes_any_length() && hypothesis.resizes() => return None,
                Some(false) => {}
                Some(true) => {
                    self.machine.assumptions.insert(Assumption::Termination);
                    return Some(Some(turn.exits));
                }
            }
        }
    }
}

impl Scope {
    /// A state pauses as it returns, and before it jumps backward outside the scope, so it cannot be back unseen.
    fn contains(self, state: &State<'_>) -> bool {
        let frame = state.frames().nth(self.depth);
        frame.is_some_and(|frame| (self.the_loop.first..=self.the_loop.last).contains(&frame.position))
    }

    fn is_head(self, state: &State<'_>) -> bool {
        state.callers.len() == self.depth && state.frame.position == self.the_loop.first
    }
}
