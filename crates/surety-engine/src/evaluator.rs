//! Functions as terms. Where an exploration asks whether a failure can be reached, an evaluation gives the condition
//! of every way in which a call ends, failures and gaps among them, and leaves the questions to its caller.

use surety_ir::{Program, Symbol};
use surety_solve::{Path, Solver};
use surety_term::{Term, Terms};
use typed_arena::Arena;

use crate::Check;
use crate::machine::{Ending, Machine, Stop};
use crate::memory::Object;
use crate::memory::address::ObjectId;
use crate::memory::cell::Cell;
use crate::outcome::{GapKind, Limit};
use crate::schedule::Schedule;
use crate::settings::Settings;
use crate::source::Site;
use crate::state::{Phase, State};
use crate::tape::Tape;
use crate::value::Value;

/// How often the clock and memory are looked at.
const EFFORT_BETWEEN_CHECKS: u64 = 1 << 19;
/// A length or an address may be split into this many values for each turn that a loop may take.
const SPLITS_PER_TURN: u32 = 4;

/// Runs functions of one program, all over the same terms.
pub struct Evaluator<'p> {
    machine: Machine<'p>,
}

/// The heap and globals that some calls have left.
#[derive(Clone, Default)]
pub struct World<'p> {
    /// There are none before the first call.
    states: Option<Vec<State<'p>>>,
    /// The ways in which those calls did not return.
    lost: Vec<End>,
}

/// One way in which a call ends. The conditions of a call's ends exclude each other, and cover every input that the
/// program does not assume away. No input need meet a given one.
#[derive(Clone, Debug)]
pub struct End {
    pub condition: Term,
    pub conclusion: Conclusion,
}

#[derive(Clone, Debug)]
pub enum Conclusion {
    /// With the first result, if there is one.
    Returned(Option<Term>),
    Failed(Check),
    Gap(GapKind),
}

/// Where a call is cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caps {
    /// A loop or a recursion that has gone further than this may not fork again. One that does not fork runs on.
    pub turns: u32,
    pub effort: u64,
}

/// The settings must have rules, so that a misuse of memory is a failure.
pub fn with_evaluator<R>(program: &Program, settings: &Settings, work: impl FnOnce(&mut Evaluator<'_>) -> R) -> R {
    let functions = Arena::new();
    work(&mut Evaluator { machine: Machine::new(program, settings, &functions) })
}

impl<'p> Evaluator<'p> {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.machine.terms
    }

    pub fn solver(&mut self) -> (&mut Solver, &mut Terms) {
        (&mut self.machine.solver, &mut self.machine.terms)
    }

    pub fn effort(&self) -> u64 {
        self.machine.effort()
    }

    /// The limit on time or memory that has been reached, if any.
    pub fn exhausted(&self) -> Option<Limit> {
        let machine = &self.machine;
        let memory = machine.terms.memory_bytes() + machine.solver.memory_bytes();
        let is_full = memory > machine.settings.memory_bytes || machine.terms.len() > Cell::MOST_TERMS / 2;
        is_full.then_some(Limit::Memory).or_else(|| machine.is_past_deadline().then_some(Limit::Time))
    }

    /// The world after a call that gets the address of these 64-bit words, if it takes an argument.
    pub fn prepare(&mut self, world: &World<'p>, function: Symbol, words: &[Term], caps: Caps) -> World<'p> {
        let mut tape = Object::uninitialised(Value::Known(8 * words.len() as u64));
        for (index, &word) in words.iter().enumerate() {
            let value = Value::of_term(&self.machine.terms, word);
            tape.contents_mut().write(&self.machine.terms, 8 * index, 8, value);
        }
        let mut starts = match self.start(world, function, Term::TRUE) {
            Ok(starts) => starts,
            Err(end) => return World { states: Some(Vec::new()), lost: vec![end] },
        };
        for state in &mut starts {
            let address = Value::Known(ObjectId::Heap(state.memory.heap.len()).address());
            state.memory.heap.push(tape.clone());
            state.frame.function.body.parameters.iter().for_each(|&parameter| state.set(parameter, address));
        }
        let (mut states, mut lost) = (Vec::new(), world.lost.clone());
        for (state, ending) in self.run(starts, caps) {
            match ending {
                Ending::Returned => states.push(state),
                ending => lost.extend(self.end(&state, ending)),
            }
        }
        World { states: Some(states), lost }
    }

    /// The ends of a call, for the inputs that meet `given`. The world stays as it was.
    pub fn call(
        &mut self,
        world: &World<'p>,
        function: Symbol,
        arguments: &[Term],
        given: Term,
        caps: Caps,
    ) -> Vec<End> {
        let mut starts = match self.start(world, function, given) {
            Ok(starts) => starts,
            Err(end) => return vec![end],
        };
        for state in &mut starts {
            for (&parameter, &argument) in state.frame.function.body.parameters.iter().zip(arguments) {
                state.set(parameter, Value::of_term(&self.machine.terms, argument));
            }
        }
        let ended = self.run(starts, caps).into_iter().filter_map(|(state, ending)| self.end(&state, ending));
        world.lost.iter().cloned().chain(ended).collect()
    }

    /// What the calls that made the world have assumed.
    pub fn assumed(&mut self, world: &World<'p>) -> Term {
        let Some(states) = &world.states else { return Term::TRUE };
        let made: Vec<Term> = states.iter().map(|state| self.condition(&state.path)).collect();
        let all = made.into_iter().chain(world.lost.iter().map(|end| end.condition));
        all.fold(Term::FALSE, |any, condition| self.machine.terms.or(any, condition))
    }

    fn start(&mut self, world: &World<'p>, function: Symbol, given: Term) -> Result<Vec<State<'p>>, End> {
        let machine = &mut self.machine;
        let entry = machine.function(function);
        let entry = entry.map_err(|gap| End { condition: Term::TRUE, conclusion: Conclusion::Gap(gap) })?;
        let fresh = State { phase: Phase::Running, ..State::new(entry, Tape::default()) };
        let continued = |earlier: &State<'p>| {
            let mut state = State { memory: earlier.memory.clone(), fork: earlier.fork, ..fresh.clone() };
            state.memory.stack.clone_from(&fresh.memory.stack);
            state.path = machine.solver.assume(&mut machine.terms, &earlier.path, given)?;
            Some(state)
        };
        Ok(world.states.as_deref().unwrap_or(std::slice::from_ref(&fresh)).iter().filter_map(continued).collect())
    }

    fn run(&mut self, starts: Vec<State<'p>>, caps: Caps) -> Vec<(State<'p>, Ending)> {
        let mut schedule = Schedule::default();
        starts.into_iter().for_each(|state| schedule.add(state));
        let last = self.effort().saturating_add(caps.effort);
        self.machine.yield_at = 0;
        while let Some((mut state, pause)) = schedule.next(&mut self.machine) {
            if self.effort() >= self.machine.yield_at {
                if let Some(limit) = (self.effort() >= last).then_some(Limit::Effort).or_else(|| self.exhausted()) {
                    let stopped = Ending::Gap(GapKind::Stopped { limit, iterations: None });
                    let unfinished = schedule.states().cloned().chain([state]);
                    self.machine.ended.extend(unfinished.map(|state| (state, stopped.clone())));
                    break;
                }
                self.machine.yield_at = last.min(self.effort() + EFFORT_BETWEEN_CHECKS);
            }
            let stop = self.machine.run(&mut state, pause);
            let stop = self.check_result(&mut state, stop);
            let mut going_on = std::mem::take(&mut self.machine.spawned);
            let has_forked = !going_on.is_empty();
            match stop {
                Stop::Ended(ending) => self.machine.ended.push((state, *ending)),
                Stop::Paused | Stop::Parked | Stop::Turned => going_on.push(state),
            }
            for state in going_on {
                match has_forked.then(|| overrun(&state, caps.turns)).flatten() {
                    Some(gap) => self.machine.ended.push((state, Ending::Gap(gap))),
                    None => schedule.add(state),
                }
            }
        }
        std::mem::take(&mut self.machine.ended)
    }

    /// To return a value is to use it, so it must be initialised.
    fn check_result(&mut self, state: &mut State<'p>, stop: Stop) -> Stop {
        let has_returned = matches!(&stop, Stop::Ended(ending) if matches!(**ending, Ending::Returned));
        let Some(&result) = state.registers.first().filter(|_| has_returned) else { return stop };
        match self.machine.initialised(state, result) {
            Ok(result) => state.registers[0] = result,
            Err(failure) => return failure,
        }
        stop
    }

    fn end(&mut self, state: &State<'p>, ending: Ending) -> Option<End> {
        let undefined = |message: &str| Conclusion::Failed(Check::new("undefined-behaviour", message));
        let conclusion = match ending {
            Ending::Excluded => return None,
            Ending::Returned => match state.registers.first() {
                None => Conclusion::Returned(None),
                Some(Value::Known(known)) => {
                    Conclusion::Returned(Some(self.machine.terms.constant(64, (*known).into())))
                }
                Some(Value::Term(term)) => Conclusion::Returned(Some(*term)),
                Some(_) => undefined("an uninitialised value is returned"),
            },
            Ending::Panicked(Site { check: Some(check), .. }) => Conclusion::Failed(check),
            Ending::Gap(GapKind::UndefinedBehaviour(what)) => undefined(&what),
            Ending::Gap(gap) => Conclusion::Gap(gap),
            _ => Conclusion::Gap(GapKind::UnknownConstruct("a panic or a contract".into())),
        };
        Some(End { condition: self.condition(&state.path), conclusion })
    }

    /// Built from the oldest step on, so that the conditions of related paths share their beginnings.
    fn condition(&mut self, path: &Path) -> Term {
        let steps: Vec<Term> = path.conditions().collect();
        steps.into_iter().rev().fold(Term::TRUE, |all, step| self.machine.terms.and(all, step))
    }
}

fn overrun(state: &State<'_>, turns: u32) -> Option<GapKind> {
    // A loop that has ended stays on the list for a while.
    let is_within = |depth, latch| state.frames().nth(depth).is_some_and(|frame| frame.position <= latch);
    let loops_on = state.loops.iter().any(|it| it.count > turns.into() && is_within(it.depth, it.latch));
    let depth_of = |symbol| state.callers.iter().filter(|frame| frame.function.symbol == symbol).count();
    let recurs = state.callers.len() > turns as usize
        && state.frames().rev().take(4).any(|frame| depth_of(frame.function.symbol) > turns as usize);
    (loops_on || recurs || state.splits > SPLITS_PER_TURN * turns).then_some(GapKind::Unwind(turns))
}
