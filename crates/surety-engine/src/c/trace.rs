//! How execution gets to a failure. Notes ride on the tape, which keeps them right through merges.

use surety_ir::Location;

use super::Check;
use super::frames::Span;
use crate::checked::{Given, Scalar};
use crate::machine::{Machine, Step};
use crate::memory::address::{ObjectId, offset_of};
use crate::memory::arrays::Array;
use crate::outcome::Place;
use crate::state::State;
use crate::tape::InputKind;
use crate::value::Value;

/// A check that fails, under a model that obeys every law of arrays and quantifiers.
#[derive(Clone, Debug)]
pub struct Violation {
    pub check: Check,
    /// In the order of execution.
    pub events: Vec<Event>,
    /// In checked Rust, what the input hooks gave, in order.
    pub inputs: Vec<Given>,
    /// The user's functions that are running, innermost first.
    pub calls: Vec<(String, Place)>,
}

impl Violation {
    /// Whether the path passes through a state that is only allowed, and that no real run need reach.
    pub fn is_summarised(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Summary { .. }))
    }
}

/// A `source` is the front end's number for where an arbitrary value comes from.
#[derive(Clone, Debug)]
pub enum Event {
    Input {
        source: u32,
        place: Option<Place>,
        bits: u8,
        value: u64,
    },
    /// Only the bytes that matter are listed, by their offset.
    Memory {
        source: u32,
        place: Option<Place>,
        bytes: Vec<(u64, u8)>,
    },
    /// A contract stands for some turns of a loop, or for a call. No real run need go on as the trace does.
    Summary {
        is_call: bool,
        place: Option<Place>,
    },
    /// A scalar of the frame, after the summary.
    Assigned {
        object: Name,
        offset: u64,
        bits: u8,
        value: u64,
    },
    /// A range that the failure is about.
    Range {
        role: &'static str,
        object: Name,
        offset: u64,
        size: u64,
    },
}

#[derive(Clone, Debug)]
pub enum Name {
    Global(String),
    /// By its source.
    Variable(u32),
    Allocation,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    /// The input follows.
    Input {
        source: u32,
        at: Option<Location>,
    },
    /// Its value is the offset at which the memory starts in its object.
    Memory {
        source: u32,
        at: Option<Location>,
        array: Option<Array>,
    },
    Summary {
        is_call: bool,
        at: Option<Location>,
    },
    /// Its value is an address, which the next note is about.
    Address,
    Assigned {
        bits: u8,
    },
    Size(Role),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Written,
    Earlier,
    Later,
}

impl<'p> Machine<'p> {
    pub(crate) fn violation(&mut self, state: &State<'p>, check: Check) -> Violation {
        let parts = self.ground_parts(state.path.conditions());
        let reads = self.reads_in(&state.path, &parts);
        let (mut events, mut address, mut input) = (Vec::new(), 0, None);
        let mut inputs = Vec::new();
        for entry in state.tape.inputs.iter() {
            if self.value_on(&state.path, entry.guard) == 0 {
                continue;
            }
            let value = match entry.value {
                Value::Term(term) => self.value_on(&state.path, term),
                known => known.constant(&self.terms).unwrap_or(0),
            };
            if let Some(scalar) = Scalar::of(entry.kind).filter(|_| self.checks_rust) {
                inputs.push(Given { place: self.place_of(entry.at), scalar, value });
            }
            let value = value as u64;
            match entry.kind {
                InputKind::Note(Note::Input { source, at }) => input = Some((source, self.place_of(at))),
                InputKind::Integer { bits, .. } => {
                    events.extend(input.take().map(|(source, place)| Event::Input { source, place, bits, value }));
                }
                InputKind::Note(Note::Memory { source, at, array }) => {
                    let bytes = array.into_iter().flat_map(|array| reads.bytes_of(array));
                    let bytes = bytes.filter_map(|(offset, byte)| Some((offset.checked_sub(value)?, byte))).collect();
                    events.push(Event::Memory { source, place: self.place_of(at), bytes });
                }
                InputKind::Note(Note::Summary { is_call, at }) => {
                    events.push(Event::Summary { is_call, place: self.place_of(at) });
                }
                InputKind::Note(Note::Address) => address = value,
                InputKind::Note(Note::Assigned { bits }) => {
                    let (object, offset) = (self.name_of(state, address), offset_of(address));
                    events.push(Event::Assigned { object, offset, bits, value });
                }
                InputKind::Note(Note::Size(role)) => {
                    let role = match role {
                        Role::Written => "written",
                        Role::Earlier => "before the iteration",
                        Role::Later => "after the iteration",
                    };
                    let (object, offset) = (self.name_of(state, address), offset_of(address));
                    events.push(Event::Range { role, object, offset, size: value });
                }
                _ => {}
            }
        }
        let locations = state.frames().rev().filter_map(|frame| frame.function.body.locations[frame.position as usize]);
        let frames = locations.flat_map(|location| self.program.frames(location));
        let calls = frames.filter(|frame| frame.line != 0 && (self.settings.is_user_file)(&frame.file));
        let calls = calls.map(|call| (call.function, Place { file: call.file, line: call.line, column: call.column }));
        Violation { check, events, inputs, calls: calls.collect() }
    }

    /// That of the innermost frame in the user's code.
    pub(crate) fn user_location(&mut self, state: &State<'p>) -> Option<Location> {
        let mut locations =
            state.frames().rev().filter_map(|frame| frame.function.body.locations[frame.position as usize]);
        locations.find(|&location| self.origin(location).place.is_some())
    }

    pub(super) fn note_summary(&mut self, state: &mut State<'p>, is_call: bool, frame: &[Span]) -> Step<()> {
        let at = self.user_location(state);
        state.tape.record(InputKind::Note(Note::Summary { is_call, at }), Value::ZERO);
        for span in frame {
            if let Value::Known(bytes @ (1 | 2 | 4 | 8)) = span.size {
                let value = self.read(state, span.start(), bytes as usize)?;
                state.tape.record(InputKind::Note(Note::Address), span.address(&mut self.terms));
                state.tape.record(InputKind::Note(Note::Assigned { bits: 8 * bytes as u8 }), value);
            }
        }
        Ok(())
    }

    pub(super) fn note_span(&mut self, state: &mut State<'p>, role: Role, span: Span) {
        let start = span.address(&mut self.terms);
        self.note_range(state, role, start, span.size);
    }

    pub(super) fn note_range(&self, state: &mut State<'p>, role: Role, start: Value, size: Value) {
        state.tape.record(InputKind::Note(Note::Address), start);
        state.tape.record(InputKind::Note(Note::Size(role)), size);
    }

    fn place_of(&mut self, location: Option<Location>) -> Option<Place> {
        self.origin(location?).place.clone()
    }

    fn name_of(&self, state: &State<'p>, address: u64) -> Name {
        let object = ObjectId::of(address);
        match (object, state.memory.get(object)) {
            (_, None) => Name::Nothing,
            (ObjectId::Global(symbol), _) => Name::Global(self.program.name(symbol).to_owned()),
            (_, Some(object)) if object.variable == 0 => Name::Allocation,
            (_, Some(object)) if object.variable == crate::checked::RUST_VARIABLE => Name::Variable(0),
            (_, Some(object)) => Name::Variable(object.variable),
        }
    }
}
