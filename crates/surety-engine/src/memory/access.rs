//! Loads and stores.

use surety_term::{BinaryOp, Range, Term};

use super::address::{LARGEST_OBJECT, OFFSET_BITS, ObjectId, offset_of};
use super::contents::LONGEST_PREFIX;
use super::log::{Source, Write};
use super::{Life, Object};
use crate::machine::{Machine, Step, Stop};
use crate::outcome::GapKind;
use crate::state::State;
use crate::value::Value;

/// The most places that a load at a symbolic offset chooses between.
const MOST_LOAD_CANDIDATES: usize = 1 << 16;
/// A store that could go to more places than this is logged.
const MOST_STORE_CANDIDATES: usize = 64;

/// A place within a live object, checked against its bounds.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub object: ObjectId,
    pub offset: Value,
}

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn load(&mut self, state: &mut State<'p>, address: Value, bytes: usize) -> Step<Value> {
        if let Value::Known(address) = address
            && let Some(object) = Self::object(&self.globals, state, ObjectId::of(address))
            && object.is_plain_at(offset_of(address), bytes as u64)
        {
            return Ok(object.contents().read(&mut self.terms, offset_of(address) as usize, bytes));
        }
        let access = self.resolve(state, address, Value::Known(bytes as u64))?;
        self.read(state, access, bytes)
    }

    /// A term must be `bytes` wide.
    #[inline]
    pub(crate) fn store(&mut self, state: &mut State<'p>, address: Value, bytes: usize, value: Value) -> Step<()> {
        if let Value::Known(address) = address
            && let Some(object) = state.memory.get_mut(ObjectId::of(address))
            && object.is_plain_at(offset_of(address), bytes as u64)
        {
            object.contents_mut().write(&self.terms, offset_of(address) as usize, bytes, value);
            return Ok(());
        }
        let access = self.resolve(state, address, Value::Known(bytes as u64))?;
        self.write(state, access, bytes, value)
    }

    /// Finds the object that `length` bytes at `address` lie in. If it could be one of several, the state splits.
    #[inline(never)]
    pub(super) fn resolve(&mut self, state: &mut State<'p>, address: Value, length: Value) -> Step<Access> {
        if self.settings.rules.is_some() {
            return self.resolve_checked(state, address, length);
        }
        let (object, offset) = match self.narrowed(state, address) {
            Value::Known(address) => (ObjectId::of(address), Value::Known(offset_of(address))),
            Value::Term(address) => {
                if let Some(vast) = self.vast_of(state, address) {
                    let offset = self.terms.sub(address, vast.address);
                    (ObjectId::Heap(vast.index), Value::of_term(&self.terms, offset))
                } else {
                    let object = self.pin_object(state, address)?;
                    (object, Value::Term(address).offset(&mut self.terms, object.address().wrapping_neg()))
                }
            }
            Value::Undefined | Value::Poison => {
                return Err(Stop::undefined_behaviour("an access through an uninitialised pointer"));
            }
        };
        if let ObjectId::Global(symbol) = object {
            self.touch_global(state, symbol)?;
        }
        let size = match Self::object(&self.globals, state, object) {
            Some(Object { life: Life::Freed, .. }) => return Err(Stop::undefined_behaviour("a use after free")),
            Some(object) => object.size,
            None => return Err(Stop::undefined_behaviour("an access through a null or dangling pointer")),
        };
        let fits = match (offset, length, size) {
            (Value::Known(offset), Value::Known(length), Value::Known(size)) => {
                self.terms.boolean(offset.saturating_add(length) <= size)
            }
            _ => {
                let [offset, length, size] = [offset, length, size].map(|value| value.term(&mut self.terms, 64));
                let room = self.terms.sub(size, length);
                let (has_room, starts_within) = (self.terms.ule(length, size), self.terms.ule(offset, room));
                self.terms.and(has_room, starts_within)
            }
        };
        self.require(state, fits, || GapKind::UndefinedBehaviour("an access out of bounds".into()))?;
        Ok(Access { object, offset: self.narrowed(state, offset) })
    }

    fn pin_object(&mut self, state: &mut State<'p>, address: Term) -> Step<ObjectId> {
        let range = self.solver.range(&self.terms, &state.path, address);
        if range.min() >> OFFSET_BITS == range.max() >> OFFSET_BITS {
            return Ok(ObjectId::of(range.min() as u64));
        }
        if range.max() >> 63 != 0 && !state.memory.vast.is_empty() {
            return Err(Stop::gap(GapKind::TooManyValues));
        }
        let shift = self.terms.constant(64, OFFSET_BITS.into());
        let number = self.terms.binary(BinaryOp::LShr, address, shift);
        let base = self.pin(state, Value::of_term(&self.terms, number))? << OFFSET_BITS;
        let within = Range::unsigned(64, base.into(), (base + LARGEST_OBJECT).into());
        self.solver.learn(&self.terms, &mut state.path, address, within);
        Ok(ObjectId::of(base))
    }

    pub(crate) fn read(&mut self, state: &State<'p>, access: Access, bytes: usize) -> Step<Value> {
        let object = self.resolved(state, access).clone();
        let contents = object.contents();
        let beneath = match access.offset {
            Value::Known(offset) => contents.read(&mut self.terms, offset as usize, bytes),
            offset => {
                let offset = offset.term(&mut self.terms, 64);
                let prefix = contents.cells.len() as u64;
                let highest = self.highest_offset(&object, bytes).min(prefix.saturating_sub(1));
                let candidates = self.candidates(&state.path, offset, highest, MOST_LOAD_CANDIDATES);
                let candidates = candidates.ok_or_else(|| Stop::gap(GapKind::TooManyValues))?;
                self.other_effort += 10 * candidates.len() as u64;
                let stored = contents.read_among(&mut self.terms, offset, &candidates, bytes);
                if prefix > self.highest_offset(&object, bytes) {
                    stored
                } else {
                    let filled = contents.read(&mut self.terms, prefix as usize, bytes);
                    let prefix = self.terms.constant(64, prefix.into());
                    let is_stored = self.terms.ult(offset, prefix);
                    Value::select(&mut self.terms, 8 * bytes as u8, is_stored, stored, filled)
                }
            }
        };
        if contents.log.is_empty() {
            return Ok(beneath);
        }
        self.other_effort += 10 * contents.log.len() as u64;
        let offset = access.offset.term(&mut self.terms, 64);
        let seen =
            |before, write: &Write| write.seen(&mut self.terms, &mut self.arrays, offset, 8 * bytes as u8, before);
        Ok(contents.log.iter().fold(beneath, seen))
    }

    pub(crate) fn write(&mut self, state: &mut State<'p>, access: Access, bytes: usize, value: Value) -> Step<()> {
        let bits = 8 * bytes as u8;
        let offset = access.offset.term(&mut self.terms, 64);
        let highest = self.highest_offset(writable(state, access)?, bytes);
        let candidates = self.candidates(&state.path, offset, highest, MOST_STORE_CANDIDATES);
        let contents = writable(state, access)?.contents_mut();
        match candidates {
            Some(places) if contents.log.is_empty() && places.iter().all(|&place| place < LONGEST_PREFIX) => {
                for &place in &places {
                    let mut new = value;
                    if places.len() > 1 {
                        let here = self.terms.constant(64, place.into());
                        let is_here = self.terms.eq(offset, here);
                        let old = contents.read(&mut self.terms, place as usize, bytes);
                        new = Value::select(&mut self.terms, bits, is_here, value, old);
                    }
                    contents.write(&self.terms, place as usize, bytes, new);
                }
            }
            // Whatever is there will do for an uninitialised value.
            _ if value == Value::Undefined => {}
            _ => {
                let source = Source::Scalar(value.term(&mut self.terms, bits));
                contents.log.push(Write { guard: Term::TRUE, offset, source });
            }
        }
        Ok(())
    }

    pub(super) fn resolved<'a>(&'a self, state: &'a State<'p>, access: Access) -> &'a Object {
        Self::object(&self.globals, state, access.object).expect("an access is made only to an object that exists")
    }

    fn highest_offset(&self, object: &Object, bytes: usize) -> u64 {
        let size = match object.size {
            Value::Known(size) => size,
            Value::Term(size) => self.terms.range(size).max() as u64,
            Value::Undefined | Value::Poison => 0,
        };
        size.saturating_sub(bytes as u64)
    }
}

pub(super) fn writable<'a>(state: &'a mut State<'_>, access: Access) -> Step<&'a mut Object> {
    state.memory.get_mut(access.object).ok_or_else(|| Stop::undefined_behaviour("a write to constant memory"))
}
