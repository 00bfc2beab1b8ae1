//! Explores one harness, as often as its verdict needs, and replays natively what the engine finds.

use super::documented::Admits;
use super::tables::Tables;
use crate::report::{PanicKind, Statistics};
use std::sync::Arc;
use std::time::{Duration, Instant};
use surety_engine::{Bounds, Exploration, Failure, GapKind, Induction, Integers, Limit, Place, Settings};
use surety_ir::{Program, Symbol};
use surety_rust::{Panic, Replay};

/// How often a witness is run if its path rests on something that a native run picks for itself.
const VARYING_ATTEMPTS: usize = 24;

pub struct Search<'a> {
    pub program: &'a Program,
    pub entry: Symbol,
    pub replay: &'a dyn Fn(&[u128]) -> Replay,
    /// What the user asked for. Its deadline is that of the whole search.
    pub settings: Settings,
    pub admits: Admits,
    /// How long to go on raising the bounds.
    pub deep: Option<Duration>,
    /// Whether the user chose a bound, and so wants no longer input tried.
    pub bounds_given: bool,
    pub depth_given: bool,
    pub found: Found,
}

/// What all explorations so far have come to.
#[derive(Default)]
pub struct Found {
    pub panics: Vec<Reproduced>,
    /// Failures that no native run showed.
    pub faults: Vec<Fault>,
    pub statistics: Statistics,
    /// Whether a faster machine might have found more.
    pub ran_out_of_time: bool,
    pub missed_z3: bool,
}

pub struct Reproduced {
    pub place: Option<Place>,
    pub panic: Panic,
    pub kind: PanicKind,
    pub small_integers: bool,
}

pub struct Fault {
    pub place: Option<Place>,
    pub replay: Replay,
}

/// One exploration, after its failures were replayed.
#[derive(Clone)]
pub struct Round {
    pub exploration: Exploration,
    pub bounds: Bounds,
    /// Whether every path was followed to its end, and every failure reproduced.
    pub complete: bool,
}

impl Search<'_> {
    /// Explores within the present bounds. If that is slow, `otherwise` may end it by giving true.
    pub fn explore_or(
        &mut self,
        integers: Integers,
        effort: u64,
        mut otherwise: impl FnMut(&mut Self, &Exploration) -> bool,
    ) -> Round {
        self.run(Settings { integers, effort, ..self.settings.clone() }, |search, settings| {
            surety_engine::explore_or(search.program, search.entry, settings, &mut |so_far| otherwise(search, so_far))
        })
    }

    /// Tries inputs within `bounds` one by one.
    pub fn hunt(&mut self, bounds: Bounds, effort: u64, seed: u64) {
        let settings = Settings { bounds, effort, ..self.settings.clone() };
        self.run(settings, |search, settings| surety_engine::hunt(search.program, search.entry, settings, seed));
    }

    /// A proof by induction, if one is found. `unrolled` is the evidence that some input returns.
    pub fn induct(&mut self, unrolled: &Exploration, integers: Integers, way: Induction, effort: u64) -> Option<Round> {
        // A cap on loops asks for unrolling.
        let is_capped = self.settings.unwind.or(self.settings.str_unwind).is_some();
        if is_capped || !unrolled.returned || !self.has_time() {
            return None;
        }
        let mut round = self.run(Settings { integers, effort, ..self.settings.clone() }, |search, settings| {
            surety_engine::prove_by_induction(search.program, search.entry, settings, way)
        });
        round.exploration.returned = true;
        round.complete.then_some(round)
    }

    fn run(&mut self, settings: Settings, engine: impl FnOnce(&mut Self, &Settings) -> Exploration) -> Round {
        let settings = Settings { store: Some(Arc::new(Tables)), ..settings };
        let (start, before) = (Instant::now(), self.found.statistics);
        let exploration = engine(self, &settings);
        let nested = self.found.statistics;
        let nested_seconds =
            nested.explore_seconds + nested.replay_seconds - before.explore_seconds - before.replay_seconds;
        let explored = Instant::now();
        let unreproduced = exploration.failures.iter().filter(|failure| !self.reproduce(failure)).count();
        // Waiting for the replay binary to be linked is no fault of this function's.
        let replay_time = explored.elapsed();
        self.settings.deadline = self.settings.deadline.map(|deadline| deadline + replay_time);

        let work = exploration.statistics;
        self.found.statistics += Statistics {
            explorations: 1,
            explore_seconds: (explored - start).as_secs_f64() - nested_seconds,
            solver_seconds: work.solver_time.as_secs_f64(),
            replay_seconds: replay_time.as_secs_f64(),
            instructions: work.instructions,
            states: work.states,
            merges: work.merges,
            solver_queries: work.solver_queries,
            sat_calls: work.sat_calls,
            terms: work.terms,
            effort: work.effort,
        };
        let round =
            Round { complete: exploration.gaps.is_empty() && unreproduced == 0, exploration, bounds: settings.bounds };
        self.found.missed_z3 |= round.exploration.missed_z3;
        self.found.ran_out_of_time |=
            round.stopped_by(Limit::Time) || settings.deadline.is_some_and(|end| end <= explored);
        round
    }

    pub fn has_time(&self) -> bool {
        self.settings.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    pub fn has(&self, kind: PanicKind) -> bool {
        self.found.panics.iter().any(|panic| panic.kind == kind)
    }

    /// Whether an exploration that is still going on has found an overflow that the documentation does not admit.
    pub fn overflows_in(&self, so_far: &Exploration) -> bool {
        let overflows = |failure: &Failure| matches!((self.replay)(&failure.tape), Replay::Panicked(panic) if is_overflow(&panic.message));
        self.admits == Admits::PanicsButNotOverflow && so_far.failures.iter().any(overflows)
    }

    fn reproduce(&mut self, failure: &Failure) -> bool {
        let mut replay = (self.replay)(&failure.tape);
        for _ in 1..if failure.may_vary { VARYING_ATTEMPTS } else { 1 } {
            if replay == Replay::Returned {
                replay = (self.replay)(&failure.tape);
            }
        }
        let Replay::Panicked(panic) = replay else {
            self.found.faults.push(Fault { place: failure.place.clone(), replay });
            return false;
        };
        let overflow = is_overflow(&panic.message);
        let kind = match () {
            () if self.admits.covers(overflow) => PanicKind::Documented,
            () if overflow && !failure.small_integers => PanicKind::LargeOverflow,
            () => PanicKind::Bug,
        };
        let new = Reproduced { place: failure.place.clone(), panic, kind, small_integers: failure.small_integers };
        match self.found.panics.iter_mut().find(|old| old.is_same_check(&new)) {
            Some(old) if new.small_integers && !old.small_integers => *old = new,
            Some(_) => {}
            None => self.found.panics.push(new),
        }
        true
    }
}

impl Reproduced {
    /// One place can hold several checks, as `a / b` does. Only the compiler's messages tell them apart, since
    /// others change with the witness.
    fn is_same_check(&self, other: &Reproduced) -> bool {
        fn check(panic: &Panic) -> (surety_rust::PanicKind, bool, Option<&str>) {
            (panic.kind, is_overflow(&panic.message), panic.message.strip_prefix("attempt to "))
        }
        self.place == other.place && check(&self.panic) == check(&other.panic)
    }
}

impl Round {
    pub fn stopped_by(&self, wanted: Limit) -> bool {
        self.exploration.gaps.iter().any(|gap| matches!(gap.kind, GapKind::Stopped { limit, .. } if limit == wanted))
    }

    pub fn is_proof(&self) -> bool {
        self.complete && self.exploration.failures.is_empty() && self.exploration.returned
    }
}

fn is_overflow(message: &str) -> bool {
    let arithmetic = message.starts_with("attempt to ") && message.ends_with(" with overflow");
    // Such are the messages of `Duration` and the clocks.
    let of_time = message.starts_with("overflow when ") || message.starts_with("overflow in Duration::");
    arithmetic || of_time || matches!(message, "capacity overflow" | "Hash table capacity overflow")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_compilers_and_the_collections_overflows_count() {
        for message in ["attempt to add with overflow", "attempt to divide with overflow", "capacity overflow"] {
            assert!(super::is_overflow(message), "{message}");
        }
        for message in ["attempt to divide by zero", "buffer overflow", "called `unwrap` on `Err`: PosOverflow"] {
            assert!(!super::is_overflow(message), "{message}");
        }
    }
}
