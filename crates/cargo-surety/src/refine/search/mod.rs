//! Decides implications between lists of clauses.
//!
//! A *case* fixes the lengths of the outermost containers, and leaves all else symbolic. The engine turns a clause
//! into terms once for each case of the variables that it mentions, and every implication asks the solver about those
//! same terms. Each first goes through its cases with small budgets. What is left then takes turns, at growing cost.

mod cases;
mod questions;
mod ranks;
mod shrink;
mod suggestions;
mod summary;
mod tapes;
mod witness;

use self::questions::Task;
use self::summary::Summaries;
pub use self::witness::{Counterexample, Fault};
use super::bounds::Bounds;
use std::time::Instant;
use surety_clang::cpp::Compiled;
use surety_engine::evaluator::with_evaluator;
use surety_engine::{GapKind, Language, Limit, Rules, Settings};

/// What an implication that has no bearing on equivalence may cost.
const EFFORT_OF_EXTRA: u64 = 100_000_000;
/// How long to look for a counterexample in which nothing is undefined, once another is known.
const EFFORT_FOR_BETTER: u64 = 30_000_000;

/// Clauses are given by their numbers, and all of them have compiled.
#[derive(Clone, Debug, PartialEq)]
pub struct Implication {
    pub preconditions: Vec<usize>,
    pub postconditions: Vec<usize>,
    pub goals: Vec<usize>,
    pub is_extra: bool,
}

/// What the search learnt about one implication.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub counterexample: Option<Counterexample>,
    /// Why some inputs within the bounds were not covered.
    pub doubt: Option<Doubt>,
    pub models: Models,
    /// The assumed clauses that are undefined for some input, each with what goes wrong.
    pub undefined: Vec<(usize, String)>,
    /// Whether the bounds on lengths narrow any of its variables.
    pub is_bounded: bool,
    /// The longest result or local variable that the assumptions forced beyond the bounds.
    pub longest_output: Option<u32>,
    /// The bound on loops, if it had to be raised.
    pub raised_unwind: Option<u32>,
}

/// Whether anything meets the assumptions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Models {
    #[default]
    None,
    WithinBounds,
    /// None within the bounds, and one with a container of this length.
    Longer(u32),
    /// None within the bounds, and the clauses mention this length, which could not be tried.
    Untried(u64),
}

#[derive(Clone, Debug)]
pub enum Doubt {
    /// The engine did not get to the end of this clause.
    Gap(usize, GapKind),
    /// A bare index of this clause can be in range far beyond every length.
    EndlessRange(usize),
    /// What the solver found was no counterexample when it was run.
    Unconfirmed,
    TooManyCases,
    Stopped(Limit),
}

struct Search<'s, 'p> {
    summaries: Summaries<'s, 'p>,
    bounds: Bounds,
    /// For each variable, whether it is the result or a local one.
    outputs: &'s [bool],
}

/// One implication that is being decided.
struct Progress<'s> {
    implication: &'s Implication,
    finding: Finding,
    tasks: Vec<Task>,
    /// The effort spent on it, in all and when its first counterexample was found.
    spent: u64,
    refuted_at: Option<u64>,
    /// The effort at which its present turn began.
    turn_start: u64,
}

pub fn decide(
    compiled: &Compiled,
    outputs: &[bool],
    implications: &[Implication],
    bounds: Bounds,
    deadline: Instant,
) -> Vec<Finding> {
    // The rules for Rust are those that follow uninitialised bits through copies, and fail only at a use.
    let settings = Settings {
        rules: Some(Rules { language: Language::Rust, ..Rules::default() }),
        deadline: Some(deadline),
        merges_pointers: false,
        ..Settings::default()
    };
    with_evaluator(&compiled.program, &settings, |evaluator| {
        Search { summaries: Summaries::new(evaluator, compiled), bounds, outputs }.run(implications)
    })
}

impl Search<'_, '_> {
    fn run(&mut self, implications: &[Implication]) -> Vec<Finding> {
        let mut all: Vec<Progress> = implications.iter().map(Progress::new).collect();
        for at in 0..all.len() {
            let (earlier, rest) = all.split_at_mut(at);
            rest[0].finding.counterexample = earlier.iter().find_map(|other| other.refutation_of(rest[0].implication));
            self.take_turn(&mut rest[0], Search::sweep);
        }
        while let Some(progress) = all.iter_mut().filter(|it| !it.tasks.is_empty()).min_by_key(|it| it.spent) {
            self.take_turn(progress, Search::work_on_task);
        }
        all.into_iter().map(|progress| progress.finding).collect()
    }

    fn take_turn(&mut self, progress: &mut Progress, work: fn(&mut Self, &mut Progress)) {
        progress.turn_start = self.effort();
        if self.goes_on(progress) {
            work(self, progress);
        }
        progress.spent = self.spent(progress);
    }

    /// Whether more work on the implication is wanted and allowed. If it is cut short, its finding says so.
    fn goes_on(&self, progress: &mut Progress) -> bool {
        if progress.best_fault() == Some(Fault::False.rank()) {
            progress.tasks.clear();
            return false;
        }
        let spent = self.spent(progress);
        let has_had_enough = progress.implication.is_extra && spent > EFFORT_OF_EXTRA
            || progress.refuted_at.is_some_and(|at| spent > at + EFFORT_FOR_BETTER);
        let Some(limit) = self.summaries.evaluator.exhausted().or(has_had_enough.then_some(Limit::Effort)) else {
            return true;
        };
        let reason = progress.tasks.drain(..).find_map(Task::into_doubt);
        progress.doubt(reason.unwrap_or(Doubt::Stopped(limit)));
        false
    }

    fn spent(&self, progress: &Progress) -> u64 {
        progress.spent + self.effort() - progress.turn_start
    }

    fn effort(&self) -> u64 {
        self.summaries.evaluator.effort()
    }
}

impl Implication {
    pub fn assumed(&self) -> impl Iterator<Item = usize> {
        self.preconditions.iter().chain(&self.postconditions).copied()
    }

    pub fn clauses(&self) -> impl Iterator<Item = usize> {
        self.assumed().chain(self.goals.iter().copied())
    }

    pub fn asks_the_same(&self, other: &Implication) -> bool {
        self.covers(other) && other.covers(self)
    }

    /// Whether the other has the same goals, and assumes nothing more.
    fn covers(&self, other: &Implication) -> bool {
        self.goals == other.goals && other.assumed().all(|clause| self.assumed().any(|own| own == clause))
    }
}

impl<'s> Progress<'s> {
    fn new(implication: &'s Implication) -> Progress<'s> {
        Progress {
            implication,
            finding: Finding::default(),
            tasks: Vec::new(),
            spent: 0,
            refuted_at: None,
            turn_start: 0,
        }
    }

    fn doubt(&mut self, doubt: Doubt) {
        self.finding.doubt.get_or_insert(doubt);
    }

    fn best_fault(&self) -> Option<u8> {
        self.finding.counterexample.as_ref().map(|counterexample| counterexample.fault.rank())
    }

    /// A counterexample serves any implication with the same goals and fewer assumptions.
    fn refutation_of(&self, other: &Implication) -> Option<Counterexample> {
        self.finding
            .counterexample
            .clone()
            .filter(|found| found.fault == Fault::False && self.implication.covers(other))
    }
}
