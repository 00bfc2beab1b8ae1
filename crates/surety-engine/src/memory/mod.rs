//! Memory: objects with bounds, liveness and initialisation, shared between states copy-on-write.

pub(crate) mod access;
pub(crate) mod address;
pub(crate) mod arrays;
mod bulk;
mod candidates;
pub(crate) mod cell;
pub(crate) mod contents;
pub(crate) mod globals;
pub(crate) mod log;
mod vast;

use std::rc::Rc;

use surety_ir::Symbol;

use self::address::ObjectId;
use self::cell::Cell;
use self::contents::{Contents, POISONED, UNINITIALISED};
use self::vast::Vast;
use crate::value::Value;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Memory {
    pub stack: Vec<Object>,
    /// The lowest free place is reused, so states that hold the same things hold them at the same addresses.
    pub heap: Vec<Object>,
    /// No place on the heap below this one is free.
    pub lowest_free: usize,
    /// How many objects have died since the last search for pointers to them.
    pub unswept: usize,
    /// Each slot that is a live variable, with its place on the heap.
    pub homes: Vec<(u32, usize)>,
    /// The mutable globals that have been touched, in that order.
    pub statics: Vec<(Symbol, Object)>,
    /// In the order of their addresses.
    pub vast: Vec<Vast>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Object {
    pub size: Value,
    pub life: Life,
    /// Zero unless it is a variable. For one of C's, this is the front end's number.
    pub variable: u32,
    pub alignment: Alignment,
    /// While it lives, whether its unwritten bytes are poison. Afterwards, whether pointers to it may remain.
    is_watched: bool,
    /// `None` is uninitialised.
    contents: Option<Rc<Contents>>,
}

/// Every object lies at a very round address, so what code may rely on is kept here. Both are logarithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Alignment {
    pub declared: u8,
    /// More than is declared, once the code has looked at the address.
    pub known: u8,
}

impl Alignment {
    pub const ANY: Alignment = Alignment::of(1 << address::OFFSET_BITS);

    pub const fn of(bytes: u64) -> Alignment {
        let log = bytes.trailing_zeros() as u8;
        Alignment { declared: log, known: log }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Live,
    /// Made for an input. Freeing it does nothing, so that states that dropped different inputs still merge.
    Input,
    Freed,
}

impl Memory {
    /// Takes the lowest free place from `least` on.
    pub fn allocate(&mut self, object: Object, least: usize) -> usize {
        let start = self.lowest_free.max(least);
        let index = self.heap[start..].iter().position(Object::is_vacant).map_or(self.heap.len(), |free| start + free);
        match self.heap.get_mut(index) {
            Some(place) => *place = object,
            None => self.heap.push(object),
        }
        if start == self.lowest_free {
            self.lowest_free = index + 1;
        }
        index
    }

    pub fn free(&mut self, index: usize) {
        if self.heap[index].life == Life::Live {
            self.heap[index] = Object::FREED;
            self.vast.retain(|vast| vast.index != index);
            self.lowest_free = self.lowest_free.min(index);
        }
    }

    /// Ends an object's life, and keeps its place until no pointer to it is left.
    pub fn retire(&mut self, index: usize) {
        self.heap[index] = Object::dangling(self.heap[index].variable);
        self.unswept += 1;
    }

    /// Where a variable lies. Outside its lives that is its slot, which is always dead.
    #[inline(never)]
    pub fn home_of(&self, slot: u32) -> ObjectId {
        let home = self.homes.iter().rfind(|home| home.0 == slot);
        home.map_or(ObjectId::Stack(slot as usize), |home| ObjectId::Heap(home.1))
    }

    #[inline]
    pub fn clear_slot(&mut self, slot: u32) {
        let object = &mut self.stack[slot as usize];
        if object.life != Life::Freed {
            object.reset(object.unwritten().fill);
        } else if let Some(position) = self.homes.iter().rposition(|home| home.0 == slot) {
            let (_, index) = self.homes.remove(position);
            self.retire(index);
        }
    }

    #[inline]
    pub fn pop_frame(&mut self, first_slot: u32) {
        self.stack.truncate(first_slot as usize);
        while let Some((_, index)) = self.homes.pop_if(|home| home.0 >= first_slot) {
            self.retire(index);
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.stack.iter().chain(&self.heap).chain(self.statics.iter().map(|entry| &entry.1))
    }

    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        match id {
            ObjectId::Stack(index) => self.stack.get(index),
            ObjectId::Heap(index) => self.heap.get(index),
            ObjectId::Global(symbol) => self.statics.iter().find(|entry| entry.0 == symbol).map(|entry| &entry.1),
            ObjectId::None => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        match id {
            ObjectId::Stack(index) => self.stack.get_mut(index),
            ObjectId::Heap(index) => self.heap.get_mut(index),
            ObjectId::Global(symbol) => {
                self.statics.iter_mut().find(|entry| entry.0 == symbol).map(|entry| &mut entry.1)
            }
            ObjectId::None => None,
        }
    }

    /// What a second state costs, if it goes on to write to every large object.
    pub fn effort_of_copy(&self) -> u64 {
        self.stack.iter().chain(&self.heap).map(|object| 1 + object.contents().cells.len() as u64 / 4096 * 512).sum()
    }

    /// This memory's share of what it holds with other states.
    pub fn memory_bytes(&self) -> usize {
        let share = |contents: &Rc<Contents>| contents.memory_bytes() / Rc::strong_count(contents);
        self.objects().map(|object| size_of::<Object>() + object.contents.as_ref().map_or(0, share)).sum()
    }
}

impl Object {
    pub const FREED: Object = Object {
        size: Value::ZERO,
        life: Life::Freed,
        variable: 0,
        alignment: Alignment::ANY,
        is_watched: false,
        contents: None,
    };

    #[inline]
    pub fn uninitialised(size: Value) -> Object {
        Object { size, life: Life::Live, ..Object::FREED }
    }

    pub fn poisoned(size: Value, align: u64) -> Object {
        Object { alignment: Alignment::of(align), is_watched: true, ..Object::uninitialised(size) }
    }

    /// A dead object to which pointers may remain.
    pub fn dangling(variable: u32) -> Object {
        Object { variable, is_watched: true, ..Object::FREED }
    }

    pub fn new(size: Value, align: u64, contents: Contents) -> Object {
        Object { alignment: Alignment::of(align), contents: Some(Rc::new(contents)), ..Object::uninitialised(size) }
    }

    /// Whether it is dead, and nothing points to it.
    pub fn is_vacant(&self) -> bool {
        self.life == Life::Freed && !self.is_watched
    }

    pub fn is_dangling(&self) -> bool {
        self.life == Life::Freed && self.is_watched
    }

    /// Whether nothing has been written to it.
    pub fn is_blank(&self) -> bool {
        self.contents() == self.unwritten()
    }

    #[inline]
    fn unwritten(&self) -> &'static Contents {
        if self.is_watched { &POISONED } else { &UNINITIALISED }
    }

    #[inline]
    pub fn contents(&self) -> &Contents {
        self.contents.as_deref().unwrap_or_else(|| self.unwritten())
    }

    #[inline]
    pub fn contents_mut(&mut self) -> &mut Contents {
        let unwritten = self.unwritten();
        Rc::make_mut(self.contents.get_or_insert_with(|| Rc::new(unwritten.clone())))
    }

    pub fn shares_contents(&self, other: &Object) -> bool {
        std::ptr::eq(self.contents(), other.contents())
    }

    /// Whether `offset..offset + bytes` is plainly within the object, with no log above it.
    #[inline]
    pub fn is_plain_at(&self, offset: u64, bytes: u64) -> bool {
        matches!(self.size, Value::Known(size) if offset.saturating_add(bytes) <= size.min(contents::LONGEST_PREFIX))
            && self.contents().log.is_empty()
    }

    /// Makes every byte `fill`.
    #[inline]
    pub fn reset(&mut self, fill: Cell) {
        match self.contents.as_mut().and_then(Rc::get_mut) {
            // The buffer is kept, since a slot in a loop is written again at once.
            Some(contents) => {
                contents.cells.clear();
                contents.log.clear();
                contents.fill = fill;
            }
            None => self.contents = (fill != self.unwritten().fill).then(|| Rc::new(Contents::filled(fill))),
        }
    }
}
