//! What a turn of a loop changes.

use surety_term::{Range, Term};

use crate::machine::Machine;
use crate::memory::access::Access;
use crate::memory::address::{LARGEST_OBJECT, ObjectId};
use crate::memory::cell::Cell;
use crate::memory::{Life, Memory, Object};
use crate::state::State;
use crate::value::Value;

/// An object with more changed scalars than this is forgotten whole.
const MOST_FIELDS: usize = 12;
/// How much of an object is searched for scalars.
const SEARCHED_BYTES: usize = 256;

/// Somewhere that a scalar is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holder {
    Register { index: usize, bits: u8 },
    Field { object: ObjectId, offset: usize, bytes: usize },
    Size(ObjectId),
}

/// Everything outside this has the same value at every turn.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Changes {
    pub scalars: Vec<Holder>,
    pub objects: Vec<ObjectId>,
}

impl Holder {
    pub fn bits(self) -> u8 {
        match self {
            Holder::Register { bits, .. } => bits,
            Holder::Field { bytes, .. } => 8 * bytes as u8,
            Holder::Size(_) => 64,
        }
    }

    /// Whether it has a value in the state.
    pub fn is_in(self, state: &State<'_>) -> bool {
        match self {
            Holder::Register { index, bits } => {
                state.live_registers().is_some_and(|live| live.contains(&(index, bits)))
            }
            Holder::Field { object, offset, bytes } => {
                state.memory.get(object).is_some_and(|object| object.is_plain_at(offset as u64, bytes as u64))
            }
            Holder::Size(object) => state.memory.get(object).is_some(),
        }
    }
}

impl<'p> Machine<'p> {
    /// The live registers, innermost first, then the scalars in small objects, and the sizes that depend on inputs.
    pub(super) fn scalars_in(&self, state: &State<'p>) -> Vec<Holder> {
        let registers = state.live_registers().unwrap_or_default().into_iter();
        let mut holders: Vec<_> = registers.map(|(index, bits)| Holder::Register { index, bits }).collect();
        for (id, object) in objects_in(&state.memory) {
            let (mut offset, cells) = (0, &object.contents().cells);
            // The bytes of a global's first value are not marked as one scalar.
            let is_one_scalar = matches!(object.size, Value::Known(4 | 8)) && cells.iter().all(|cell| cell.is_plain());
            for run in cells[..cells.len().min(SEARCHED_BYTES)].chunk_by(|a, b| is_one_scalar || b.continues(*a)) {
                if (run.len() > 1 || run[0].term().is_some()) && object.is_plain_at(offset as u64, run.len() as u64) {
                    holders.push(Holder::Field { object: id, offset, bytes: run.len() });
                }
                offset += run.len();
            }
        }
        let sized = objects_in(&state.memory).filter(|(_, object)| matches!(object.size, Value::Term(_)));
        holders.extend(sized.map(|(id, _)| Holder::Size(id)));
        holders
    }

    /// Whether some of what changes may be uninitialised, which no arbitrary value could stand for.
    pub(super) fn may_hold_poison(&mut self, state: &State<'p>, changes: &Changes) -> bool {
        if !self.checks_rust {
            return false;
        }
        let mut values: Vec<Value> = changes.scalars.iter().map(|&holder| self.value_held(state, holder)).collect();
        for &object in &changes.objects {
            let offset = Value::Term(self.fresh(Range::unsigned(64, 0, LARGEST_OBJECT.into())));
            values.push(self.read(state, Access { object, offset }, 1).unwrap_or(Value::Poison));
        }
        values.into_iter().any(|value| self.without_poison(value) != value)
    }

    pub(super) fn held(&mut self, state: &State<'p>, holder: Holder) -> Term {
        self.value_held(state, holder).term(&mut self.terms, holder.bits())
    }

    pub(super) fn value_held(&mut self, state: &State<'p>, holder: Holder) -> Value {
        let object = |id| state.memory.get(id).expect("the objects are the same at every turn");
        match holder {
            Holder::Register { index, .. } => state.registers[index],
            Holder::Field { object: id, offset, bytes } => object(id).contents().read(&mut self.terms, offset, bytes),
            Holder::Size(id) => object(id).size,
        }
    }

    pub(super) fn hold(&mut self, state: &mut State<'p>, holder: Holder, value: Value) {
        let memory = &mut state.memory;
        match holder {
            Holder::Register { index, .. } => state.registers[index] = value,
            Holder::Field { object, offset, bytes } => {
                let object = memory.get_mut(object).expect("the objects are the same at every turn");
                object.contents_mut().write(&self.terms, offset, bytes, value);
            }
            Holder::Size(object) => {
                memory.get_mut(object).expect("the objects are the same at every turn").size = value
            }
        }
    }
}

/// The live ones that can change, those of the innermost call first.
pub(super) fn objects_in(memory: &Memory) -> impl Iterator<Item = (ObjectId, &Object)> {
    let stack = memory.stack.iter().enumerate().rev().map(|(index, object)| (ObjectId::Stack(index), object));
    let statics = memory.statics.iter().map(|(symbol, object)| (ObjectId::Global(*symbol), object));
    let heap = memory.heap.iter().enumerate().rev().map(|(index, object)| (ObjectId::Heap(index), object));
    stack.chain(statics).chain(heap).filter(|(_, object)| object.life != Life::Freed)
}

impl Changes {
    /// Whether some of what the holder holds may change.
    pub fn has(&self, holder: Holder) -> bool {
        let Holder::Field { object: id, offset: start, bytes: length } = holder else {
            return self.scalars.contains(&holder);
        };
        let overlaps = |other: &Holder| matches!(*other, Holder::Field { object, offset, bytes } if object == id && offset < start + length && start < offset + bytes);
        self.objects.contains(&id) || self.scalars.iter().any(overlaps)
    }

    /// Adds what differs between two states at a loop's head. There is no answer if their objects differ.
    pub fn add(&mut self, before: &State<'_>, after: &State<'_>) -> Option<()> {
        let (old, new) = (&before.memory, &after.memory);
        let is_same_point = before.phase == after.phase && before.compare_progress(after).is_eq();
        if !is_same_point || before.regions != after.regions || old.vast != new.vast || old.homes != new.homes {
            return None;
        }
        for (index, bits) in before.live_registers()? {
            if before.registers[index] != after.registers[index] {
                self.add_scalar(Holder::Register { index, bits });
            }
        }
        let stack = (0..old.stack.len()).map(ObjectId::Stack);
        let heap = (0..old.heap.len().max(new.heap.len())).map(ObjectId::Heap);
        let statics = new.statics.iter().map(|entry| ObjectId::Global(entry.0));
        for id in stack.chain(heap).chain(statics) {
            match [old, new].map(|memory| memory.get(id).filter(|object| object.life != Life::Freed)) {
                [None, None] => {}
                [Some(old), Some(new)] if old.alignment == new.alignment => self.add_object(id, old, new),
                _ => return None,
            }
        }
        Some(())
    }

    fn add_object(&mut self, id: ObjectId, old: &Object, new: &Object) {
        if old.size != new.size {
            self.add_scalar(Holder::Size(id));
        }
        if old.shares_contents(new) || self.objects.contains(&id) {
            return;
        }
        if self.add_fields(id, old, new).is_none() {
            self.scalars.retain(|holder| !matches!(holder, Holder::Field { object, .. } if *object == id));
            self.objects.push(id);
        }
    }

    /// There is no answer if the changes are not a few separate scalars.
    fn add_fields(&mut self, id: ObjectId, old: &Object, new: &Object) -> Option<()> {
        let (old, new) = (old.contents(), new.contents());
        if old == new {
            return Some(());
        }
        if !old.log.is_empty() || !new.log.is_empty() || old.fill != new.fill && new.fill != Cell::UNINITIALISED {
            return None;
        }
        let mut fields: Vec<_> = (self.scalars.iter())
            .filter_map(|holder| match *holder {
                Holder::Field { object, offset, bytes } if object == id => Some(offset..offset + bytes),
                _ => None,
            })
            .collect();
        for at in 0..old.cells.len().max(new.cells.len()) {
            // What has become uninitialised may as well have kept its value.
            let is_same = new.cell(at) == Cell::UNINITIALISED || old.cell(at).holds_same(new.cell(at));
            if is_same || fields.iter().any(|field| field.contains(&at)) {
                continue;
            }
            let is_joined =
                |at: usize| at > 0 && [old, new].iter().any(|side| side.cell(at).continues(side.cell(at - 1)));
            let start = (0..=at).rev().find(|&at| !is_joined(at))?;
            let end = (at + 1..).find(|&at| !is_joined(at))?;
            let overlaps = fields.iter().any(|field| field.start < end && start < field.end);
            if overlaps || end - start > 16 || fields.len() == MOST_FIELDS {
                return None;
            }
            fields.push(start..end);
            self.scalars.push(Holder::Field { object: id, offset: start, bytes: end - start });
        }
        Some(())
    }

    fn add_scalar(&mut self, holder: Holder) {
        if !self.scalars.contains(&holder) {
            self.scalars.push(holder);
        }
    }
}
