//! Jumps, branches and loops.

use std::rc::Rc;

use surety_ir::Switch;
use surety_solve::Budget;
use surety_term::{Range, Term};

use crate::function::{Function, Marks};
use crate::machine::{Machine, Step, Stop};
use crate::outcome::{GapKind, Limit};
use crate::schedule::Pause;
use crate::state::{Phase, State, Turns};
use crate::value::Value;

/// After this many turns of a loop, and then after every `TURNS_BETWEEN_PARKINGS`, the states that left it go first.
const TURNS_BEFORE_PARKING: u64 = 130;
const TURNS_BETWEEN_PARKINGS: u64 = 512;
/// A snapshot is taken at each power of two from this many turns, and compared with the few turns after it.
const TURNS_BEFORE_SNAPSHOT: u64 = 256;
const LONGEST_CYCLE: u64 = 16;
const TURNS_BETWEEN_CHECKS: u64 = 8;
/// Each turn that forks costs memory for good. This many cover a 16-bit count, and a wider one would never end.
const MOST_FORKED_TURNS: u64 = 70_000;
const TURNS_BEFORE_DOUBT: u64 = 8;
const MOST_DOUBTED_TURNS: u64 = 512;
const CONFLICTS_PER_TURN: u64 = 100;

impl<'p> Machine<'p> {
    #[inline(always)]
    pub(crate) fn jump(&mut self, state: &mut State<'p>, edge: u32, pause: Pause) -> Step<()> {
        let joins = self.take_edge(state, edge)?;
        if joins && self.must_wait(state, pause) { Err(Stop::Paused) } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn must_wait(&self, state: &State<'p>, pause: Pause) -> bool {
        pause.is_reached(state) || !self.spawned.is_empty()
    }

    #[inline(never)]
    pub(crate) fn branch_on(&mut self, state: &mut State<'p>, value: Value, edges: [u32; 2], pause: Pause) -> Step<()> {
        let condition = match self.initialised(state, value)? {
            Value::Undefined => return Err(uninitialised_branch()),
            value => value.term(&mut self.terms, 1),
        };
        let (holds, other) = self.branch_on_credit(state, condition)?;
        if let Some(other) = other {
            self.send(other, edges[1]);
        }
        self.go_on(state, edges[usize::from(!holds)], pause)
    }

    #[inline(never)]
    pub(crate) fn switch(
        &mut self,
        state: &mut State<'p>,
        bits: u8,
        value: Value,
        switch: &Switch,
        pause: Pause,
    ) -> Step<()> {
        let value = self.initialised(state, value)?;
        let term = match self.narrowed(state, value) {
            Value::Undefined => return Err(uninitialised_branch()),
            value => match value.constant(&self.terms) {
                Some(known) => {
                    let case = switch.cases.binary_search_by_key(&known, |case| case.0);
                    return self.jump(state, case.map_or(switch.default, |found| switch.cases[found].1), pause);
                }
                None => value.term(&mut self.terms, bits),
            },
        };
        for (edge, condition, hull) in self.cases_by_edge(state, term, switch) {
            match self.branch_on_credit(state, condition)? {
                (false, _) => {}
                (true, rest) => {
                    self.solver.learn(&self.terms, &mut state.path, term, hull);
                    let Some(rest) = rest else { return self.go_on(state, edge, pause) };
                    let taken = std::mem::replace(state, rest);
                    self.send(taken, edge);
                }
            }
        }
        self.go_on(state, switch.default, pause)
    }

    /// Each edge but the default, with the condition for taking it and the range of its cases.
    fn cases_by_edge(&mut self, state: &State<'p>, term: Term, switch: &Switch) -> Vec<(u32, Term, Range)> {
        let range = self.solver.range(&self.terms, &state.path, term);
        let bits = range.bits();
        let mut edges: Vec<(u32, Term, Range)> = Vec::new();
        let possible: Vec<_> =
            switch.cases.iter().filter(|case| case.1 != switch.default && range.contains(case.0)).collect();
        for run in possible.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
            let (low, high, edge) = (run[0].0, run[run.len() - 1].0, run[0].1);
            let (condition, hull) = (self.is_within(term, low, high), Range::unsigned(bits, low, high));
            match edges.iter_mut().find(|entry| entry.0 == edge) {
                Some(entry) => *entry = (edge, self.terms.or(entry.1, condition), entry.2.join(hull)),
                None => edges.push((edge, condition, hull)),
            }
        }
        edges
    }

    pub(crate) fn is_within(&mut self, term: Term, low: u128, high: u128) -> Term {
        let bits = self.terms.bits(term);
        let (low, high) = (self.terms.constant(bits, low), self.terms.constant(bits, high));
        if low == high {
            return self.terms.eq(term, low);
        }
        let (from_low, up_to_high) = (self.terms.ule(low, term), self.terms.ule(term, high));
        self.terms.and(from_low, up_to_high)
    }

    /// Takes an edge after a symbolic branch.
    fn go_on(&mut self, state: &mut State<'p>, edge: u32, pause: Pause) -> Step<()> {
        self.jump(state, edge, pause)?;
        if self.spawned.is_empty() && self.effort() < self.yield_at { Ok(()) } else { Err(Stop::Paused) }
    }

    /// Hands a forked state to the scheduler, at the far end of an edge.
    fn send(&mut self, mut state: State<'p>, edge: u32) {
        match self.take_edge(&mut state, edge) {
            Err(Stop::Ended(ending)) => self.ended.push((state, *ending)),
            // Only an irreducible loop has a backward branch, and it has no head to summarise it at.
            Ok(_) | Err(Stop::Paused | Stop::Parked | Stop::Turned) => self.spawned.push(state),
        }
    }

    /// Gives whether other edges lead to the same place.
    #[inline(always)]
    fn take_edge(&mut self, state: &mut State<'p>, index: u32) -> Step<bool> {
        let function = state.frame.function;
        let edge = &function.body.edges[index as usize];
        if function.marks[index as usize].get() != Marks::Hunted {
            self.mark_edge(function, index);
        }
        for &(to, value) in &edge.moves {
            state.copy(to, value);
        }
        let from = std::mem::replace(&mut state.frame.position, edge.target);
        if edge.target <= from {
            self.count_turn(state, from)?;
        }
        Ok(edge.joins)
    }

    #[inline]
    fn mark_edge(&mut self, function: &Function<'p>, index: u32) {
        let mut marks = Marks::Taken;
        if let Some(features) = &mut self.features {
            features.insert((function.symbol, index, 0));
            marks = Marks::Hunted;
        }
        function.marks[index as usize].set(marks);
    }

    /// Whether some loop has run on far beyond the bounds.
    pub(crate) fn is_in_long_loop(&self, state: &State<'p>) -> bool {
        let bounds = self.settings.bounds;
        let long = 2 * u64::from(bounds.elements.max(bounds.string_bytes)) + 4;
        state.loops.iter().any(|turns| turns.count > long)
    }

    fn count_turn(&mut self, state: &mut State<'p>, latch: u32) -> Step<()> {
        if self.induction.is_some() {
            return Err(Stop::Turned);
        }
        let depth = state.callers.len();
        // A loop whose latch comes earlier is an inner one, or one that has ended.
        while state.loops.last().is_some_and(|turns| turns.depth == depth && turns.latch < latch) {
            state.loops.pop();
        }
        let count = match state.loops.last_mut() {
            Some(turns) if turns.depth == depth && turns.latch == latch => {
                turns.count += 1;
                turns.count
            }
            _ => {
                state.loops.push(Turns { depth, latch, count: 1 });
                1
            }
        };
        if let Some(features) = &mut self.features
            && count.is_power_of_two()
        {
            features.insert((state.frame.function.symbol, latch, count));
        }
        let cap = self.settings.str_unwind.filter(|_| state.tape.has_string).or(self.settings.unwind);
        if let Some(cap) = cap.filter(|&cap| count > cap.into() && state.phase == Phase::Running) {
            return Err(Stop::gap(GapKind::Unwind(cap)));
        }
        // A path that no input takes could otherwise go round for ever.
        if count >= TURNS_BEFORE_DOUBT && count.is_power_of_two() {
            self.witness(state, Budget { conflicts: CONFLICTS_PER_TURN * count.min(MOST_DOUBTED_TURNS) })?;
        }
        if count > MOST_FORKED_TURNS && state.path.condition_count() as u64 > MOST_FORKED_TURNS {
            return Err(Stop::gap(GapKind::Stopped { limit: Limit::Effort, iterations: None }));
        }
        if count >= TURNS_BEFORE_SNAPSHOT && count - (1 << count.ilog2()) <= LONGEST_CYCLE {
            watch_for_cycle(state, count)?;
        }
        if count % TURNS_BETWEEN_PARKINGS == TURNS_BEFORE_PARKING {
            return Err(Stop::Parked);
        }
        if count % TURNS_BETWEEN_CHECKS != 1 || self.effort() < self.yield_at { Ok(()) } else { Err(Stop::Paused) }
    }
}

fn watch_for_cycle(state: &mut State<'_>, count: u64) -> Step<()> {
    let earlier = state.snapshot.take();
    if count.is_power_of_two() {
        state.snapshot = Some(Rc::new(state.clone()));
    } else if let Some(earlier) = earlier {
        let same_registers = |live: Vec<(usize, u8)>| {
            live.into_iter().all(|(index, _)| state.registers[index] == earlier.registers[index])
        };
        if state.compare_progress(&earlier).is_eq()
            && state.live_registers().is_some_and(same_registers)
            && state.memory == earlier.memory
        {
            return Err(Stop::gap(GapKind::EndlessLoop));
        }
        state.snapshot = (count - (1 << count.ilog2()) < LONGEST_CYCLE).then_some(earlier);
    }
    Ok(())
}

fn uninitialised_branch() -> Stop {
    Stop::undefined_behaviour("a branch on an uninitialised value")
}
