//! The part of an array that the turns so far may have written. The rest keeps its value from the entry.

use surety_term::{BinaryOp, Term};

use super::Tactic;
use super::hypothesis::Instance;
use super::templates::{Progression, Templates, writes_between};
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::memory::log::{Source, Write};
use crate::state::State;
use crate::value::Value;

const MOST_WINDOWS: usize = 4;

/// One stride for each turn so far, from the place of a write. If the write does not move, its own bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub object: ObjectId,
    pub place: Progression,
    bytes: u8,
}

impl Window {
    /// The start and the length. While the length does not fall, a window holds all that it did before.
    pub fn extent(self, machine: &mut Machine<'_>, turns: Term) -> (Term, Term) {
        let (Progression { first, stride }, terms) = (self.place, &mut machine.terms);
        if stride == 0 {
            return (first, terms.constant(64, self.bytes.into()));
        }
        let length = terms.binary_constant(BinaryOp::Mul, turns, stride.unsigned_abs());
        if stride > 0 {
            return (first, length);
        }
        let end = terms.binary_constant(BinaryOp::Add, first, self.bytes.into());
        (terms.sub(end, length), length)
    }
}

impl Templates<'_, '_> {
    /// For those objects in which every write moves evenly.
    pub fn windows(&mut self, objects: &[ObjectId], arrivals: &[State<'_>]) -> Vec<Window> {
        self.note_forgotten(objects);
        objects.iter().filter_map(|&object| self.windows_in(object, arrivals)).flatten().collect()
    }

    fn windows_in(&mut self, object: ObjectId, arrivals: &[State<'_>]) -> Option<Vec<Window>> {
        let mut windows = Vec::new();
        for arrival in arrivals {
            for write in writes_between(&self.instance.state, arrival, object)? {
                let Source::Scalar(value) = write.source else { return None };
                let offset = self.generalise(write.offset, &arrival.path, None)?;
                let place = self.progression(offset, &arrival.path)?;
                let window = Window { object, place, bytes: self.machine.terms.bits(value) / 8 };
                if !windows.contains(&window) {
                    windows.push(window);
                }
            }
        }
        (windows.len() <= MOST_WINDOWS).then_some(windows)
    }
}

impl<'p> Machine<'p> {
    /// Makes the object arbitrary within its windows, or all over if it has none.
    pub(super) fn forget_windows(&mut self, state: &mut State<'p>, id: ObjectId, windows: &[Window], turns: Term) {
        if windows.iter().all(|window| window.object != id) {
            return self.forget_object(state, id);
        }
        for window in windows.iter().filter(|window| window.object == id) {
            let (start, length) = window.extent(self, turns);
            let [start, length] = [start, length].map(|term| Value::of_term(&self.terms, term));
            let object = state.memory.get_mut(id).expect("the objects are the same at every turn");
            self.forget_within(object, start, length);
        }
    }

    /// Drops the windows of each object in which the turn may write outside them, as they are after it.
    pub(super) fn keep_windows(
        &mut self,
        windows: &mut Vec<Window>,
        instance: &Instance<'p>,
        arrival: &State<'p>,
        tactic: Tactic,
    ) {
        let by_object = std::mem::take(windows);
        for own in by_object.chunk_by(|a, b| a.object == b.object) {
            let Some(writes) = writes_between(&instance.state, arrival, own[0].object) else { continue };
            let turns = instance.valuation.turns;
            let next_turns = self.terms.binary_constant(BinaryOp::Add, turns, 1);
            let (mut conditions, mut extents) = (Vec::new(), Vec::new());
            for window in own {
                let (earlier, later) = (window.extent(self, turns), window.extent(self, next_turns));
                conditions.push(self.terms.ule(earlier.1, later.1));
                extents.push(later);
            }
            conditions.extend(writes.iter().map(|write| self.is_within_some(write, &extents)));
            if conditions.into_iter().all(|condition| self.always(&arrival.path, condition, tactic)) {
                windows.extend(own);
            }
        }
    }

    fn is_within_some(&mut self, write: &Write, extents: &[(Term, Term)]) -> Term {
        let terms = &mut self.terms;
        let size = match write.source {
            Source::Scalar(value) => terms.constant(64, (terms.bits(value) / 8).into()),
            Source::Array { length, .. } => length,
        };
        extents.iter().fold(terms.not(write.guard), |before, &(start, length)| {
            let (distance, room) = (terms.sub(write.offset, start), terms.sub(length, size));
            let (has_room, starts_within) = (terms.ule(size, length), terms.ule(distance, room));
            let fits = terms.and(has_room, starts_within);
            terms.or(before, fits)
        })
    }
}
