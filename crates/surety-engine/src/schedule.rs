//! Which state runs next.
//!
//! States that may merge form a cohort, within which the least advanced always runs, so that they meet at joins.
//! Cohorts run one at a time: small inputs first, and those that have looped for long last.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};

use surety_ir::Position;

use crate::machine::Machine;
use crate::state::State;

const EFFORT_OF_TURN: u64 = 1_000_000;

#[derive(Default)]
pub(crate) struct Schedule<'p> {
    /// The states of the current cohort, but for those in `ready`.
    waiting: BinaryHeap<Waiting<'p>>,
    /// States that stand together, have been merged as far as they can be, and each move on in turn.
    ready: Vec<State<'p>>,
    parked: Vec<State<'p>>,
    /// Keyed by how often they were parked, the size of their inputs, and their arrival.
    cohorts: BTreeMap<(u64, u64, u64), Vec<State<'p>>>,
    round: u64,
    arrivals: u64,
    /// The effort at which the current cohort's turn began.
    started_at: u64,
}

/// Where the running state has caught up with another, and should stop at the next join.
#[derive(Clone, Copy)]
pub(crate) struct Pause {
    depth: usize,
    position: Position,
}

struct Waiting<'p> {
    state: Box<State<'p>>,
    arrival: u64,
}

impl Pause {
    pub const NEVER: Pause = Pause { depth: 0, position: Position::MAX };
    const SOON: Pause = Pause { depth: usize::MAX, position: 0 };

    pub fn at(depth: usize, position: Position) -> Pause {
        Pause { depth, position }
    }

    pub fn or_sooner(self, other: Pause) -> Pause {
        if (self.depth, other.position) > (other.depth, self.position) { self } else { other }
    }

    #[inline(always)]
    pub fn is_reached(self, state: &State<'_>) -> bool {
        let depth = state.callers.len();
        depth < self.depth || depth == self.depth && state.frame.position >= self.position
    }

    fn behind(state: &State<'_>, next: &State<'_>) -> Pause {
        let mut frames = state.frames().zip(next.frames()).enumerate();
        match frames.find(|(_, (mine, theirs))| mine.progress() != theirs.progress()) {
            Some((_, (mine, theirs))) if mine.progress() > theirs.progress() => Pause::SOON,
            Some((depth, (mine, theirs))) if mine.function.symbol != theirs.function.symbol => {
                Pause { depth, position: Position::MAX }
            }
            Some((depth, (_, theirs))) => Pause { depth, position: theirs.position },
            None => Pause::SOON,
        }
    }
}

impl<'p> Schedule<'p> {
    pub fn add(&mut self, state: State<'p>) {
        self.arrivals += 1;
        self.waiting.push(Waiting { state: Box::new(state), arrival: self.arrivals });
    }

    pub fn add_shape(&mut self, state: State<'p>) {
        self.arrivals += 1;
        self.cohorts.insert((self.round, state.tape.size, self.arrivals), vec![state]);
    }

    pub fn park(&mut self, state: State<'p>) {
        self.parked.push(state);
    }

    /// Lets the other cohorts go first, if there are any and this one has had its share of `effort`.
    pub fn share_turns(&mut self, effort: u64) {
        if !self.cohorts.is_empty() && effort - self.started_at > EFFORT_OF_TURN && self.ready.is_empty() {
            self.parked
                .extend(std::mem::take(&mut self.waiting).into_sorted_vec().into_iter().map(|entry| *entry.state));
        }
    }

    pub fn next(&mut self, machine: &mut Machine<'p>) -> Option<(State<'p>, Pause)> {
        if self.ready.is_empty() {
            if self.waiting.is_empty() {
                self.start_next_cohort();
                self.started_at = machine.effort();
            }
            let mut together = vec![*self.waiting.pop()?.state];
            while self.waiting.peek().is_some_and(|next| next.state.compare_progress(&together[0]).is_eq()) {
                together.extend(self.waiting.pop().map(|next| *next.state));
            }
            self.ready = machine.merge(together);
        }
        let state = self.ready.pop()?;
        machine.other_effort += 20 + state.callers.len() as u64;
        let pause = match self.waiting.peek() {
            _ if !self.ready.is_empty() => Pause::SOON,
            Some(next) => Pause::behind(&state, &next.state),
            None => Pause::NEVER,
        };
        Some((state, pause))
    }

    /// Those that run soonest come first.
    pub fn states(&self) -> impl Iterator<Item = &State<'p>> {
        let waiting = self.waiting.iter().map(|waiting| &*waiting.state);
        self.ready.iter().chain(waiting).chain(&self.parked).chain(self.cohorts.values().flatten())
    }

    fn start_next_cohort(&mut self) {
        if let Some(first) = self.parked.first() {
            self.arrivals += 1;
            self.cohorts.insert((self.round + 1, first.tape.size, self.arrivals), std::mem::take(&mut self.parked));
        }
        if let Some(((round, ..), states)) = self.cohorts.pop_first() {
            self.round = round;
            states.into_iter().for_each(|state| self.add(state));
        }
    }
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.state.compare_progress(&self.state).then(other.arrival.cmp(&self.arrival))
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.arrival == other.arrival
    }
}

impl Eq for Waiting<'_> {}
