//! Proofs for any number of turns of a loop, with no annotation.
//!
//! A loop that ends on a symbolic condition is replaced by one turn from a state that stands for every arrival at its
//! head. That state starts as the real one, and is weakened until a turn leads back into it. It may stand for more
//! than can happen, so a failure from it is never reported: the attempt just ends without a proof.

mod candidates;
mod changes;
mod describe;
mod elements;
mod equalities;
mod horn;
mod hypothesis;
mod prover;
mod queries;
mod spelling;
mod templates;
mod windows;

use surety_ir::{Program, Symbol};
use surety_solve::Budget;

use self::horn::Hints;
use self::prover::{Prover, Setback};
use self::queries::{GUESS_BUDGET, THOROUGH_BUDGET};
use crate::explore::with_machine;
use crate::outcome::{Exploration, Gap, GapKind, Place};
use crate::settings::Settings;
use crate::state::State;
use crate::tape::Tape;

/// Most attempts for any length are for a function that already has a bounded proof, so a second try gets one part in
/// this many of the effort.
const SECOND_TRY_SHARE: u64 = 6;

/// How an attempt at a proof treats inputs and loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Induction {
    /// Whether collections and strings have any length, rather than those of the bounds.
    pub any_length: bool,
    /// How many turns of a loop to follow exactly, once it may end.
    pub unrolled: u32,
    /// Whether the weakest invariant that rules out failures will do. It says little of what can be reached.
    pub may_be_weak: bool,
}

/// What a proof knows at every arrival at the head of one loop, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    pub place: Option<Place>,
    pub claims: Vec<String>,
}

/// What one try guesses, and how it checks a turn.
#[derive(Clone, Copy, PartialEq)]
struct Tactic {
    /// Whether to guess only constant bounds. They tie no variable to the path before the loop, so questions stay small.
    only_bounds: bool,
    /// For each question about a guess.
    budget: Budget,
    /// How many times the usual effort the whole try may take.
    effort_factor: u64,
    /// Whether to guess equalities, low bits and facts about arrays, beside orderings.
    is_thorough: bool,
    /// How many earlier turns are known not to have failed.
    assumed_turns: u32,
    /// Whether Z3 is asked for guesses. It does better with no counter of turns.
    uses_horn_clauses: bool,
}

impl Tactic {
    const PLAIN: Tactic = Tactic {
        only_bounds: false,
        budget: GUESS_BUDGET,
        effort_factor: 1,
        is_thorough: false,
        assumed_turns: 0,
        uses_horn_clauses: false,
    };
    /// With no SAT search, whose circuits for divisions and floats would use up the effort.
    const BOUNDS_BY_WORDS: Tactic = Tactic { only_bounds: true, budget: Budget { conflicts: 0 }, ..Tactic::PLAIN };
    /// The circuit of one wide division takes most of the usual effort.
    const BOUNDS_BY_BITS: Tactic =
        Tactic { only_bounds: true, budget: Budget { conflicts: 1_500 }, effort_factor: 2, ..Tactic::PLAIN };
    const THOROUGH: Tactic = Tactic { is_thorough: true, budget: THOROUGH_BUDGET, assumed_turns: 1, ..Tactic::PLAIN };
    const DEEP: Tactic = Tactic { assumed_turns: 4, ..Tactic::PLAIN };
    const HORN: Tactic = Tactic { uses_horn_clauses: true, budget: THOROUGH_BUDGET, ..Tactic::PLAIN };

    fn is_plain(self) -> bool {
        self == Tactic::PLAIN || self.only_bounds
    }
}

impl Induction {
    /// Cheapest first.
    fn tactics(self) -> &'static [Tactic] {
        match self {
            Induction { any_length: false, unrolled: 0 | 1, may_be_weak: true } => &[
                Tactic::BOUNDS_BY_WORDS,
                Tactic::BOUNDS_BY_BITS,
                Tactic::PLAIN,
                Tactic::THOROUGH,
                Tactic::DEEP,
                Tactic::HORN,
            ],
            Induction { any_length: false, unrolled: 0 | 1, may_be_weak: false } => &[
                Tactic::PLAIN,
                Tactic::THOROUGH,
                Tactic::BOUNDS_BY_WORDS,
                Tactic::BOUNDS_BY_BITS,
                Tactic::DEEP,
                Tactic::HORN,
            ],
            _ => &[Tactic::PLAIN, Tactic::THOROUGH],
        }
    }
}

/// Tries to show that no path fails. The result has no failures, and has a gap unless the attempt succeeded. Each of
/// its few tries may take about the effort of the settings.
///
/// Its `returned` is never set: a path that returns here may be one that no input takes.
pub fn prove_by_induction(program: &Program, entry: Symbol, settings: &Settings, induction: Induction) -> Exploration {
    let (mut settings, mut hints, mut effort) = (settings.clone(), Hints::default(), 0);
    let mut tactics = induction.tactics().iter().copied().peekable();
    loop {
        let tactic = *tactics.peek().expect("the last tactic ends the loop");
        let allowed = Settings { effort: settings.effort.saturating_mul(tactic.effort_factor), ..settings.clone() };
        let (mut exploration, setback) = attempt(program, entry, &allowed, (induction, tactic), &hints);
        effort += exploration.statistics.effort;
        exploration.statistics.effort = effort;
        match setback {
            Some(Setback::Hinted(found)) => {
                hints = found;
                continue;
            }
            Some(Setback::TooWeak) => {}
            Some(Setback::TooCostly) if !induction.any_length => {}
            None | Some(Setback::TooCostly | Setback::Hopeless) => return exploration,
        }
        tactics.next();
        if tactics.peek().is_none() {
            return exploration;
        }
        if induction.any_length {
            settings.effort /= SECOND_TRY_SHARE;
        }
    }
}

fn attempt(
    program: &Program,
    entry: Symbol,
    settings: &Settings,
    (induction, tactic): (Induction, Tactic),
    hints: &Hints,
) -> (Exploration, Option<Setback>) {
    let (mut result, mut may_return) = (Err(Setback::Hopeless), false);
    let mut exploration = with_machine(program, entry, settings, |machine, findings| {
        machine.induction = Some(induction);
        let mut prover = Prover::new(machine, induction.unrolled, tactic, hints);
        result = prover.prove(State::new(findings.entry, Tape::default()));
        may_return = prover.may_return;
    });
    match result {
        Ok(invariants) => (Exploration { invariants, may_return, ..exploration }, None),
        Err(setback) => {
            exploration.gaps.push(Gap { kind: GapKind::NotInductive, place: None });
            (exploration, Some(setback))
        }
    }
}
