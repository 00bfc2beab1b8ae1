//! How a check of a C program fails, and what the ends of its paths add up to.

use surety_term::Term;

use super::Check;
use super::nested::Purpose;
use super::refine::{FIRST_CONFLICTS, Refined};
use crate::findings::Findings;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::outcome::{Assumption, Failure, GapKind};
use crate::source::Site;
use crate::state::{Phase, State};
use crate::value::Value;

const LONGEST_MESSAGE: u64 = 1000;

impl Check {
    pub(super) fn new(kind: &str, message: impl Into<String>) -> Check {
        Check { kind: kind.into(), message: message.into() }
    }
}

pub(super) fn unsupported(what: &str) -> Stop {
    Stop::gap(GapKind::UnknownConstruct(what.into()))
}

impl<'p> Machine<'p> {
    /// How a path that fails the check ends.
    pub(super) fn failure(&mut self, state: &State<'p>, check: Check) -> Ending {
        let is_unchecked = self.settings.c.as_ref().is_some_and(|rules| rules.unchecked.contains(&check.kind));
        // An invariant that is being assumed has been shown to be defined wherever it applies.
        if state.phase == Phase::MakingInputs || is_unchecked && self.c.nesting.last() != Some(&Purpose::Target) {
            return Ending::Excluded;
        }
        let (place, callee) = (self.place(state), state.frame.function.symbol);
        Ending::Panicked(Site { place, callee, constants: Default::default(), check: Some(check) })
    }

    pub(super) fn fail(&mut self, state: &State<'p>, kind: &str, message: &str) -> Stop {
        Stop::ended(self.failure(state, Check::new(kind, message)))
    }

    /// Goes on where `holds`. Elsewhere the behaviour is undefined, and the path ends.
    pub(super) fn demand(&mut self, state: &mut State<'p>, holds: Term, kind: &str, message: &str) -> Step<()> {
        match self.branch(state, holds)? {
            (true, None) => Ok(()),
            (true, Some(failing)) => {
                let ending = self.failure(&failing, Check::new(kind, message));
                self.ended.push((failing, ending));
                Ok(())
            }
            (false, _) => Err(self.fail(state, kind, message)),
        }
    }

    /// Reports where `holds` does not, and goes on with every input, so that one failure hides no other.
    /// `describe` may add to the failing state's trace.
    pub(super) fn check(
        &mut self,
        state: &mut State<'p>,
        holds: Term,
        describe: impl FnOnce(&mut Self, &mut State<'p>) -> Check,
    ) -> Step<()> {
        let purpose = self.c.nesting.last().copied();
        if purpose == Some(Purpose::Probe) {
            return Ok(());
        }
        // The paths of an evaluation must exclude each other, and a concrete run has one end.
        let ends_path = purpose.is_some() || state.tape.script.is_some();
        let before = state.path.clone();
        let mut failing = match self.branch(state, holds)? {
            (true, None) => return Ok(()),
            (true, Some(failing)) => failing,
            (false, _) if ends_path => {
                let check = describe(self, state);
                return Err(Stop::ended(self.failure(state, check)));
            }
            (false, _) => state.clone(),
        };
        if !ends_path {
            state.path = before;
        }
        let check = describe(self, &mut failing);
        let ending = self.failure(&failing, check);
        self.ended.push((failing, ending));
        Ok(())
    }

    /// A proof by induction cannot show that a path is real, but it can show that every path out of a loop is assumed
    /// away. It then leaves `started` unset.
    pub(super) fn note_end(&mut self, state: &State<'p>, is_normal: bool) {
        let is_in_loop = state.frames().any(|frame| {
            frame.function.body.loops.iter().any(|found| (found.first..=found.last).contains(&frame.position))
        });
        self.c.has_ended |= is_normal;
        if is_normal || !is_in_loop && self.assumptions.contains(&Assumption::Termination) {
            self.started = self.c.has_ended;
        }
    }

    pub(super) fn check_at(&mut self, state: &mut State<'p>, kind: u64, message: u64) -> Step<Check> {
        Ok(Check { kind: self.c_string(state, kind)?, message: self.c_string(state, message)? })
    }

    pub(super) fn c_string(&mut self, state: &mut State<'p>, address: u64) -> Step<String> {
        let mut bytes = Vec::new();
        for offset in 0..LONGEST_MESSAGE {
            match self.load(state, Value::Known(address + offset), 1)? {
                Value::Known(byte @ 1..) => bytes.push(byte as u8),
                _ => break,
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl<'p> Findings<'p> {
    /// The path has a model, which may still break the laws of arrays and quantifiers.
    pub(crate) fn add_in_c(&mut self, machine: &mut Machine<'p>, mut state: State<'p>, ending: Ending) {
        let ending = match ending {
            Ending::Gap(GapKind::UndefinedBehaviour(what)) => {
                let ending = machine.failure(&state, Check::new("undefined-behaviour", what));
                return self.add(machine, state, ending);
            }
            // A state that comes back to itself does nothing new, and termination is not claimed.
            Ending::Gap(GapKind::EndlessLoop) => Ending::Returned,
            ending => ending,
        };
        match (machine.refine(&state.path, matches!(ending, Ending::Panicked(_))), ending) {
            (Refined::Impossible, _) | (_, Ending::Excluded | Ending::Reported) => {}
            (Refined::Hard(path), ending) => self.unsettled.push((State { path, ..state }, ending, FIRST_CONFLICTS)),
            // Neither of these claims that an input exists.
            (_, Ending::Returned) => self.returned = true,
            (_, Ending::Gap(kind)) => self.add_gap(machine, &state, kind),
            (Refined::Endless, Ending::Panicked(_)) => self.add_gap(machine, &state, GapKind::HardQuery),
            (Refined::Possible(path), Ending::Panicked(site)) => {
                state.path = path;
                self.failures.push(Failure {
                    place: site.place.clone(),
                    tape: Vec::new(),
                    small_integers: false,
                    may_vary: machine.rests_on_approximation(&state.path),
                    violation: site.check.clone().map(|check| machine.violation(&state, check)),
                });
                self.failed.insert(site);
                self.last_failure_at = Some(machine.effort());
            }
        }
    }
}
