//! What the ends of paths add up to in the checked mode.

use super::Note;
use super::refine::{FIRST_CONFLICTS, Refined};
use crate::findings::Findings;
use crate::machine::{Ending, Machine};
use crate::outcome::{Assumption, Failure, GapKind};
use crate::source::Site;
use crate::state::State;
use crate::tape::InputKind;

impl<'p> Findings<'p> {
    /// The path has a model, which may still break the laws of arrays and quantifiers.
    pub(crate) fn add_checked(&mut self, machine: &mut Machine<'p>, state: State<'p>, ending: Ending) {
        let ending = match ending {
            // A state that comes back to itself does nothing new, and of C termination is not claimed.
            Ending::Gap(GapKind::EndlessLoop) if !machine.checks_rust => Ending::Returned,
            ending => ending,
        };
        let wants_witness = matches!(ending, Ending::Panicked(_) | Ending::Covered { .. });
        let refined = match machine.checks_rust && !machine.has_laws() {
            true => Refined::Possible(state.path.clone()),
            false => machine.refine(&state.path, wants_witness),
        };
        match (refined, ending) {
            (Refined::Impossible, _) | (_, Ending::Excluded | Ending::Reported) => {}
            (Refined::Hard(path), ending) => self.unsettled.push((State { path, ..state }, ending, FIRST_CONFLICTS)),
            // Neither of these claims that an input exists.
            (_, Ending::Returned) => self.returned = true,
            (_, Ending::Gap(kind)) => self.add_gap(machine, &state, kind),
            (Refined::Endless, _) => self.add_gap(machine, &state, GapKind::HardQuery),
            (Refined::Possible(_), Ending::Covered { cover, holds }) => machine.checked.covers.note(cover, holds),
            (Refined::Possible(path), Ending::Panicked(site)) => {
                self.add_violation(machine, State { path, ..state }, site)
            }
        }
    }

    /// A concrete run of Rust gives a plainer witness, but it cannot follow every path that a model describes.
    fn add_violation(&mut self, machine: &mut Machine<'p>, state: State<'p>, site: Site) {
        let is_summary = |kind| matches!(kind, InputKind::Note(Note::Summary { .. }));
        let mut summaries = state.tape.inputs.iter().filter(|input| is_summary(input.kind));
        if machine.checks_rust && !summaries.any(|summary| machine.value_on(&state.path, summary.guard) == 1) {
            if !machine.has_laws() {
                return self.add_panic(machine, state, site);
            }
            if self.walk_to(machine, &state, &site).is_ok() {
                return;
            }
        }
        let violation = site.check.clone().map(|check| machine.violation(&state, check));
        let inputs = violation.iter().flat_map(|violation| &violation.inputs);
        let failure = Failure {
            place: site.place.clone(),
            tape: inputs.map(|input| input.value).collect(),
            small_integers: false,
            may_vary: machine.rests_on_approximation(&state.path),
            violation,
        };
        self.add_failure(machine, site, failure);
    }
}

impl<'p> Machine<'p> {
    /// Whether there are reads of arbitrary memory, or quantifiers.
    fn has_laws(&self) -> bool {
        !self.arrays.places.is_empty() || !self.c.formulas.meanings.is_empty()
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
}
