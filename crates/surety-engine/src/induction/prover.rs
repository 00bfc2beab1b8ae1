//! One try at a proof: every path is run to its end, and each loop that does not end soon is summarised.

use std::mem::take;

use surety_ir::Loop;
use surety_solve::Path;
use surety_term::{Range, Term};

use super::horn::Hints;
use super::hypothesis::{Hypothesis, Instance, Progress};
use super::{Invariant, Tactic};
use crate::machine::{Ending, Machine, Stop};
use crate::outcome::{Assumption, GapKind};
use crate::schedule::{Pause, Schedule};
use crate::state::State;

/// A loop that nothing symbolic ends is still summarised after this many turns.
const MOST_CONCRETE_TURNS: u32 = 300;
/// Likewise once unrolling it has taken one part in this many of the whole effort.
const UNROLLING_SHARE: u64 = 16;
/// How many more turns to unroll when a loop allocates or frees, in the hope that it settles.
const MOST_RESTARTS: u32 = 3;
/// An attempt for any length that forks this often is unlikely to succeed, and most attempts are for a function
/// that already has a bounded proof.
const MOST_STATES_OF_ANY_LENGTH: u64 = 200;

pub(super) struct Prover<'m, 'p> {
    machine: &'m mut Machine<'p>,
    unrolled: u32,
    tactic: Tactic,
    hints: &'m Hints,
    has_generalised: bool,
    /// Whether some path has come to the end of the harness.
    pub may_return: bool,
}

/// Why a try gave no proof.
pub(super) enum Setback {
    /// A stronger invariant might rule out what went wrong.
    TooWeak,
    TooCostly,
    /// No invariant would help.
    Hopeless,
    /// Z3 has guesses that are worth another try.
    Hinted(Hints),
}

/// A hypothesis that a turn keeps, with that turn.
pub(super) struct Summary<'p> {
    pub hypothesis: Hypothesis<'p>,
    pub instance: Instance<'p>,
    pub arrivals: Vec<State<'p>>,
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
    /// The paths that end badly. If this turn is to be part of the proof, no input may take them.
    doubts: Vec<(Path, Ending)>,
    summaries: Vec<Summary<'p>>,
}

impl<'m, 'p> Prover<'m, 'p> {
    pub fn new(machine: &'m mut Machine<'p>, unrolled: u32, tactic: Tactic, hints: &'m Hints) -> Self {
        Prover { machine, unrolled, tactic, hints, has_generalised: false, may_return: false }
    }

    pub fn prove(&mut self, start: State<'p>) -> Result<Vec<Invariant>, Setback> {
        let Turn { doubts, summaries, .. } = self.run(vec![start], None)?;
        if doubts.is_empty() {
            return Ok(self.machine.describe(&summaries));
        }
        let failing = doubts.into_iter().map(|(path, _)| path).collect();
        Err(self.machine.ask_for_hints(&summaries, failing).map_or(Setback::TooWeak, Setback::Hinted))
    }

    /// Runs states until each has ended, left the scope or come round to its head.
    fn run(&mut self, states: Vec<State<'p>>, scope: Option<Scope>) -> Result<Turn<'p>, Setback> {
        let (mut schedule, mut turn) = (Schedule::default(), Turn::default());
        let mut unexamined = Vec::new();
        states.into_iter().for_each(|state| schedule.add(state));
        while let Some((mut state, mut pause)) = schedule.next(self.machine) {
            self.check_limits()?;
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
            unexamined.extend(self.machine.ended.drain(..).map(|(state, ending)| (state.path, ending)));
            match stop {
                Stop::Paused | Stop::Parked => schedule.add(state),
                Stop::Ended(ending) => unexamined.push((state.path, *ending)),
                Stop::Turned => match scope {
                    Some(scope) if !scope.contains(&state) => turn.exits.push(state),
                    Some(scope) if scope.is_head(&state) => turn.arrivals.push(state),
                    _ => {
                        let inner = self.leave_loop(state)?;
                        inner.exits.into_iter().for_each(|state| schedule.add(state));
                        unexamined.extend(inner.doubts);
                        turn.summaries.extend(inner.summaries);
                    }
                },
            }
            for (path, ending) in unexamined.drain(..) {
                if self.is_doubt(&path, &ending, scope)? {
                    turn.doubts.push((path, ending));
                }
            }
        }
        Ok(turn)
    }

    fn check_limits(&self) -> Result<(), Setback> {
        let machine = &*self.machine;
        let has_spread = machine.takes_any_length() && machine.statistics.states > MOST_STATES_OF_ANY_LENGTH;
        match () {
            () if machine.is_past_deadline() => Err(Setback::Hopeless),
            () if has_spread || machine.effort() >= machine.settings.effort => {
                Err(self.or_hopeless(Setback::TooCostly))
            }
            () => Ok(()),
        }
    }

    /// Whether an ending has to be kept for later. One that can be judged now, and may happen, ends the try.
    fn is_doubt(&mut self, path: &Path, ending: &Ending, scope: Option<Scope>) -> Result<bool, Setback> {
        self.may_return = self.may_return
            || matches!(ending, Ending::Returned) && !(self.machine.checks_rust && self.machine.is_impossible(path));
        if matches!(ending, Ending::Returned | Ending::Excluded) {
            return Ok(false);
        }
        // The plain tactic only weakens its hypotheses, and uses every turn, so it gains nothing by waiting.
        if scope.is_some() && !self.tactic.is_plain() {
            return Ok(true);
        }
        match ending {
            _ if self.machine.is_impossible(path) => Ok(false),
            _ if self.tactic.uses_horn_clauses && self.hints.is_empty() => Ok(true),
            Ending::Gap(GapKind::UnknownFunction { .. }) => Err(Setback::Hopeless),
            _ => Err(self.or_hopeless(Setback::TooWeak)),
        }
    }

    /// Until a loop has been generalised, every tactic does the same.
    fn or_hopeless(&self, setback: Setback) -> Setback {
        if self.has_generalised { setback } else { Setback::Hopeless }
    }

    /// Every way out of the loop at whose head the state has just arrived.
    fn leave_loop(&mut self, state: State<'p>) -> Result<Turn<'p>, Setback> {
        let mut loops = state.frame.function.body.loops.iter();
        let the_loop = *loops.find(|found| found.first == state.frame.position).ok_or(Setback::Hopeless)?;
        let scope = Scope { depth: state.callers.len(), the_loop };
        let (mut heads, mut whole) = (vec![state], Turn::default());
        let (mut turns, mut forked_turns, mut restarts) = (0, 0, 0);
        // Many exact turns leave much in memory, which a claim about arrays would have to carry along.
        let mut first_heads = (!self.tactic.is_plain()).then(|| heads.clone());
        let effort_before = self.machine.effort();
        while !heads.is_empty() {
            let exits_before = whole.exits.len();
            heads = self.follow(heads, scope, &mut whole)?;
            turns += 1;
            forked_turns += u32::from(whole.exits.len() > exits_before);
            let is_costly = self.machine.effort() - effort_before > self.machine.settings.effort / UNROLLING_SHARE;
            if heads.is_empty() || !is_costly && forked_turns < self.unrolled && turns < MOST_CONCRETE_TURNS {
                continue;
            }
            if let Some(first_heads) = first_heads.take().filter(|_| forked_turns == 0) {
                (heads, whole) = (first_heads, Turn::default());
            }
            for head in take(&mut heads) {
                match self.summarise(head.clone(), scope)? {
                    Some(rest) => whole.append(rest),
                    None if restarts < MOST_RESTARTS => heads.push(head),
                    None => return Err(Setback::Hopeless),
                }
            }
            restarts += 1;
        }
        Ok(whole)
    }

    /// Runs one turn as a part of `whole`, and gives the heads of the next.
    fn follow(&mut self, heads: Vec<State<'p>>, scope: Scope, whole: &mut Turn<'p>) -> Result<Vec<State<'p>>, Setback> {
        let mut turn = self.run(heads, Some(scope))?;
        let arrivals = take(&mut turn.arrivals);
        whole.append(turn);
        Ok(self.machine.merge_closely(arrivals))
    }

    /// Every way out after any number of turns, unless the turns change which objects there are.
    fn summarise(&mut self, head: State<'p>, scope: Scope) -> Result<Option<Turn<'p>>, Setback> {
        self.has_generalised = true;
        let is_marked = self.tactic.assumed_turns > 0 || self.tactic.uses_horn_clauses;
        let marker = if is_marked { self.machine.fresh(Range::full(1)) } else { Term::TRUE };
        let hints = self.hints.at(&head);
        let mut hypothesis = Hypothesis::new(head.clone(), scope.the_loop, self.tactic, hints);
        let (instance, mut turn) = loop {
            // An instance stands for the entry too, so with none, no input gets here.
            let Some(instance) = hypothesis.instance(self.machine, marker) else { return Ok(Some(Turn::default())) };
            let turn = self.run(vec![instance.state.clone()], Some(scope))?;
            match hypothesis.allow(self.machine, &instance, &turn.arrivals) {
                Progress::Impossible => return Ok(None),
                // A buffer that grows with an input of any length could always outgrow the address space.
                Progress::Changed if self.machine.takes_any_length() && hypothesis.resizes() => {
                    return Err(Setback::Hopeless);
                }
                Progress::Changed => {}
                Progress::Kept => break (instance, turn),
            }
        };
        self.machine.assumptions.insert(Assumption::Termination);
        let summary = Summary { hypothesis, instance, arrivals: turn.arrivals.clone() };
        if self.tactic.assumed_turns > 0 {
            turn = self.assume_earlier_turns(head, marker, turn, scope)?;
        }
        turn.summaries.insert(0, summary);
        Ok(Some(turn))
    }

    /// k-induction. The first k turns from `head` are exact. Any later turn that is the first to fail comes after k that
    /// did not, the earliest of which started within the hypothesis, as `assumed` does.
    fn assume_earlier_turns(
        &mut self,
        mut head: State<'p>,
        marker: Term,
        mut assumed: Turn<'p>,
        scope: Scope,
    ) -> Result<Turn<'p>, Setback> {
        // States that meet later have to exclude each other.
        let is_exact = self.machine.terms.not(marker);
        let exact = self.machine.solver.assume(&mut self.machine.terms, &head.path, is_exact);
        head.path = exact.ok_or(Setback::Hopeless)?;
        let (mut heads, mut whole) = (vec![head], Turn::default());
        for _ in 0..self.tactic.assumed_turns {
            heads = self.follow(heads, scope, &mut whole)?;
            // A gap is no failure: execution may well go on beyond it.
            whole
                .doubts
                .extend(assumed.doubts.into_iter().filter(|(_, ending)| !matches!(ending, Ending::Panicked(_))));
            let later = self.machine.merge_closely(assumed.arrivals);
            assumed = self.run(later, Some(scope))?;
        }
        whole.append(assumed);
        Ok(whole)
    }
}

impl<'p> Turn<'p> {
    /// All but the arrivals.
    fn append(&mut self, other: Turn<'p>) {
        self.exits.extend(other.exits);
        self.doubts.extend(other.doubts);
        self.summaries.extend(other.summaries);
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
