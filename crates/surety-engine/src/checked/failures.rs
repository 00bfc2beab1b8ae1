//! How a check fails.

use surety_term::Term;

use super::Check;
use crate::c::nested::Purpose;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::outcome::GapKind;
use crate::source::Site;
use crate::state::{Phase, State};

impl Check {
    pub(crate) fn new(kind: &str, message: impl Into<String>) -> Check {
        Check { kind: kind.into(), message: message.into(), is_panic: false }
    }
}

pub(crate) fn unsupported(what: &str) -> Stop {
    Stop::gap(GapKind::UnknownConstruct(what.into()))
}

impl<'p> Machine<'p> {
    /// How a path that fails the check ends.
    pub(crate) fn failure(&mut self, state: &State<'p>, check: Check) -> Ending {
        let (place, callee) = (self.place(state), state.frame.function.symbol);
        self.failure_at(state, Site { place, callee, constants: Default::default(), check: None }, check)
    }

    pub(crate) fn failure_at(&self, state: &State<'p>, site: Site, check: Check) -> Ending {
        let is_unchecked = self.settings.rules.as_ref().is_some_and(|rules| rules.unchecked.contains(&check.kind));
        // An invariant that is being assumed has been shown to be defined wherever it applies.
        if state.phase == Phase::MakingInputs || is_unchecked && self.c.nesting.last() != Some(&Purpose::Target) {
            return Ending::Excluded;
        }
        Ending::Panicked(Site { check: Some(check), ..site })
    }

    /// In the checked mode, undefined behaviour of any sort is a failure and not a gap.
    pub(crate) fn judged(&mut self, state: &State<'p>, ending: Ending) -> Ending {
        match ending {
            Ending::Gap(GapKind::UndefinedBehaviour(what)) if self.settings.rules.is_some() => {
                self.failure(state, Check::new("undefined-behaviour", what))
            }
            ending => ending,
        }
    }

    pub(crate) fn fail(&mut self, state: &State<'p>, kind: &str, message: &str) -> Stop {
        Stop::ended(self.failure(state, Check::new(kind, message)))
    }

    /// Goes on where `holds`. Elsewhere the behaviour is undefined, and the path ends.
    pub(crate) fn demand(&mut self, state: &mut State<'p>, holds: Term, kind: &str, message: &str) -> Step<()> {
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
    pub(crate) fn check(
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
        // One failure ends a proof by induction, so that may as well assume the check.
        let ends_path = purpose.is_some() || state.tape.script.is_some() || self.induction.is_some();
        let before = state.path.clone();
        let mut failing = match self.branch(state, holds)? {
            (true, None) => return Ok(()),
            (true, Some(failing)) => failing,
            (false, _) if ends_path => {
                let check = describe(self, state);
                let ending = self.failure(state, check);
                let is_passed = purpose.is_none()
                    && matches!((&ending, &self.checked.sought), (Ending::Panicked(site), Some(sought)) if site != sought);
                return if is_passed { Ok(()) } else { Err(Stop::ended(ending)) };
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
}
