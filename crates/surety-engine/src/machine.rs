//! What all states of one exploration share, and the ways in which a state divides.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use surety_ir::{Location, Program, Symbol};
use surety_solve::{Answer, Budget, Path, Solver};
use surety_term::{Range, Term, Terms};
use typed_arena::Arena;

use crate::function::{Function, Target};
use crate::hunt::Features;
use crate::induction::Induction;
use crate::memory::arrays::Arrays;
use crate::memory::globals::Globals;
use crate::outcome::{Assumption, BoundedBy, GapKind, Statistics};
use crate::settings::Settings;
use crate::source::{Origin, Site};
use crate::state::State;
use crate::value::Value;

/// For whether a branch can be taken. A side that is not settled within it is kept.
pub(crate) const BRANCH_BUDGET: Budget = Budget { conflicts: 300 };
/// For a value that execution cannot go on without.
const VALUE_BUDGET: Budget = Budget { conflicts: 50_000 };
/// Enough for every small integer input.
const MOST_SPLITS: u32 = 2100;
const FEW_VALUES: u128 = 16;

pub(crate) struct Machine<'p> {
    pub program: &'p Program,
    pub settings: &'p Settings,
    pub terms: Terms,
    pub solver: Solver,
    pub functions: &'p Arena<Function<'p>>,
    pub targets: FxHashMap<Symbol, Target<'p>>,
    pub globals: Globals,
    pub arrays: Arrays,
    pub c: crate::c::Context,
    pub checked: crate::checked::Context,
    /// Whether this is the checked mode, for a program with Rust in it.
    pub checks_rust: bool,
    pub origins: FxHashMap<Location, Origin>,
    /// The result of each call of a function that is not modelled exactly, by its name, width and arguments.
    pub opaque_results: FxHashMap<(crate::models::MathFunction, u8, [Value; 2]), Term>,
    pub havocs: u64,
    pub credits: crate::pruning::Credits,
    /// The parent of each fork.
    pub forks: Vec<u32>,
    /// What the running state has given off: states that may merge with it, other input shapes, and ended paths.
    pub spawned: Vec<State<'p>>,
    pub other_shapes: Vec<State<'p>>,
    pub ended: Vec<(State<'p>, Ending)>,
    pub assumptions: BTreeSet<Assumption>,
    pub bounded_by: BoundedBy,
    /// Whether some input is known to reach the function under test.
    pub started: bool,
    pub has_wide_integers: bool,
    pub computes_floats: bool,
    pub statistics: Statistics,
    pub other_effort: u64,
    /// Present while a hunt's run is being watched.
    pub features: Option<Features>,
    /// Whether this machine only asks what a function gives without forking.
    pub is_tabulating: bool,
    pub induction: Option<Induction>,
    /// The effort at which the running state gives way, so that limits are checked.
    pub yield_at: u64,
}

pub(crate) type Step<T> = Result<T, Stop>;

/// Why a state stopped running.
pub(crate) enum Stop {
    /// It can go on, when its turn comes.
    Paused,
    /// It has looped or recursed for long, and should wait until the others have had their turn.
    Parked,
    /// In a proof by induction, it has come round to the head of a loop.
    Turned,
    Ended(Box<Ending>),
}

#[derive(Clone)]
pub(crate) enum Ending {
    /// The state's registers are the results.
    Returned,
    /// No valid input takes this path.
    Excluded,
    Panicked(Site),
    /// The message of a panic has been formatted.
    Reported,
    /// A copy of a state that has come to a cover, or that also satisfies it.
    Covered {
        cover: usize,
        holds: bool,
    },
    Gap(GapKind),
}

impl Stop {
    #[cold]
    pub fn ended(ending: Ending) -> Stop {
        Stop::Ended(Box::new(ending))
    }

    pub fn gap(kind: GapKind) -> Stop {
        Stop::ended(Ending::Gap(kind))
    }

    pub fn undefined_behaviour(what: &str) -> Stop {
        Stop::gap(GapKind::UndefinedBehaviour(what.into()))
    }
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, settings: &'p Settings, functions: &'p Arena<Function<'p>>) -> Machine<'p> {
        Machine {
            program,
            settings,
            terms: Terms::new(),
            solver: Solver::new(settings.deadline),
            functions,
            targets: FxHashMap::default(),
            globals: Globals::default(),
            arrays: Arrays::default(),
            c: Default::default(),
            checked: Default::default(),
            checks_rust: settings.rules.as_ref().is_some_and(|rules| rules.language == crate::Language::Rust),
            origins: FxHashMap::default(),
            opaque_results: FxHashMap::default(),
            havocs: 0,
            credits: Default::default(),
            forks: vec![0],
            spawned: Vec::new(),
            other_shapes: Vec::new(),
            ended: Vec::new(),
            assumptions: BTreeSet::new(),
            bounded_by: BoundedBy::default(),
            started: false,
            has_wide_integers: false,
            computes_floats: false,
            statistics: Statistics { states: 1, ..Statistics::default() },
            other_effort: 0,
            features: None,
            induction: None,
            is_tabulating: false,
            yield_at: 0,
        }
    }

    #[inline]
    pub fn effort(&self) -> u64 {
        self.statistics.instructions + self.other_effort + self.solver.statistics().effort + 8 * self.terms.len() as u64
    }

    /// The value, as a constant if the path's facts make it one.
    #[inline]
    pub fn narrowed(&mut self, state: &State<'p>, value: Value) -> Value {
        let Value::Term(term) = value else { return value };
        let constant = self.solver.range(&self.terms, &state.path, term).as_constant();
        let bits = self.terms.bits(term);
        constant.map_or(value, |constant| Value::of_constant(&mut self.terms, bits, constant))
    }

    /// Gives whether `condition` holds in the state, and a second state in which it does not, if both can be.
    pub fn branch(&mut self, state: &mut State<'p>, condition: Term) -> Step<(bool, Option<State<'p>>)> {
        if let Some(constant) = self.terms.as_constant(condition) {
            return Ok((constant != 0, None));
        }
        if self.is_tabulating {
            let decided = self.solver.range(&self.terms, &state.path, condition).as_constant();
            return decided.map(|holds| (holds != 0, None)).ok_or_else(|| Stop::gap(GapKind::TooManyValues));
        }
        let (holds, path, other) = match self.solver.branch(&mut self.terms, &state.path, condition, BRANCH_BUDGET) {
            [Some(taken), other] => (true, taken, other),
            [None, Some(not_taken)] => (false, not_taken, None),
            [None, None] => return Err(Stop::ended(Ending::Excluded)),
        };
        state.path = path;
        Ok((holds, other.map(|other| self.fork(state, other))))
    }

    /// Goes on where `condition` holds. Where it does not, the path ends in a gap.
    pub fn require(&mut self, state: &mut State<'p>, condition: Term, gap: impl FnOnce() -> GapKind) -> Step<()> {
        match self.branch(state, condition)? {
            (true, None) => {}
            (true, Some(failing)) => self.ended.push((failing, Ending::Gap(gap()))),
            (false, _) => return Err(Stop::gap(gap())),
        }
        Ok(())
    }

    /// Narrows the inputs to those for which `condition` holds.
    pub fn assume(&mut self, state: &mut State<'p>, condition: Term) -> Step<()> {
        match self.terms.as_constant(condition) {
            Some(1) => return Ok(()),
            Some(_) => return Err(Stop::ended(Ending::Excluded)),
            None => {}
        }
        match self.solver.check(&mut self.terms, &state.path, condition, BRANCH_BUDGET) {
            Answer::Sat(path) | Answer::Unknown(path) => state.path = path,
            Answer::Unsat => return Err(Stop::ended(Ending::Excluded)),
        }
        Ok(())
    }

    /// Picks one of the values that `value` can take, and leaves the rest to a state that runs the instruction
    /// again. So the instruction must have had no effect yet.
    pub fn pin(&mut self, state: &mut State<'p>, value: Value) -> Step<u64> {
        let value = self.initialised(state, value)?;
        let term = match self.narrowed(state, value) {
            Value::Known(known) => return Ok(known),
            Value::Term(term) => term,
            Value::Undefined | Value::Poison => {
                return Err(Stop::undefined_behaviour("a use of an uninitialised value"));
            }
        };
        let splits = std::mem::take(&mut state.splits);
        if splits >= MOST_SPLITS {
            return Err(Stop::gap(GapKind::TooManyValues));
        }
        let range = self.solver.range(&self.terms, &state.path, term);
        if self.induction.is_some() && range.max() - range.min() > FEW_VALUES {
            return Err(Stop::gap(GapKind::TooManyValues));
        }
        let picked = self.some_value(state, term, range)?;
        let constant = self.terms.constant(range.bits(), picked);
        let is_picked = self.terms.eq(term, constant);
        let (holds, rest) = self.branch(state, is_picked)?;
        let exclude = |machine: &mut Self, rest: &mut State<'p>| {
            rest.splits = splits + 1;
            if let Some(others) = range.without(picked) {
                machine.solver.learn(&machine.terms, &mut rest.path, term, others);
            }
        };
        if !holds {
            exclude(self, state);
            return self.pin(state, value);
        }
        if let Some(mut rest) = rest {
            exclude(self, &mut rest);
            self.spawned.push(rest);
        }
        self.solver.learn(&self.terms, &mut state.path, term, Range::constant(range.bits(), picked));
        Ok(picked as u64)
    }

    /// Looks for an input that takes the state's path, if none is known. The state ends if there is none.
    pub fn witness(&mut self, state: &mut State<'p>, budget: Budget) -> Step<()> {
        if !state.path.is_witnessed() {
            match self.solver.check(&mut self.terms, &state.path, Term::TRUE, budget) {
                Answer::Sat(path) => state.path = path,
                Answer::Unsat => return Err(Stop::ended(Ending::Excluded)),
                Answer::Unknown(_) => {}
            }
        }
        Ok(())
    }

    /// A new variable that is no input: any value, which a native run picks for itself.
    pub fn havoc(&mut self, state: &mut State<'p>, bits: u8) -> Value {
        if state.tape.script.is_some() {
            return Value::ZERO;
        }
        Value::Term(self.fresh(Range::full(bits)))
    }

    pub fn fresh(&mut self, domain: Range) -> Term {
        self.havocs += 1;
        self.terms.variable(u64::MAX - self.havocs, domain)
    }

    pub fn takes_any_length(&self) -> bool {
        self.induction.is_some_and(|induction| induction.any_length)
    }

    /// A copy of the state that goes down `path`.
    pub fn fork(&mut self, state: &mut State<'p>, path: Path) -> State<'p> {
        self.forks.push(state.fork);
        state.fork = self.forks.len() as u32 - 1;
        self.statistics.states += 1;
        self.other_effort += 50 + state.registers.len() as u64 / 4 + state.memory.effort_of_copy();
        State { path, ..state.clone() }
    }

    /// The next value to try. Going up a narrow range keeps the rest a range, which later questions can use.
    fn some_value(&mut self, state: &mut State<'p>, term: Term, range: Range) -> Step<u128> {
        if range.max() - range.min() <= FEW_VALUES {
            return Ok(range.min());
        }
        self.witness(state, VALUE_BUDGET)?;
        self.solver.value(&self.terms, &state.path, term).ok_or_else(|| Stop::gap(GapKind::HardQuery))
    }
}
