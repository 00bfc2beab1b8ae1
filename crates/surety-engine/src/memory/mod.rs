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
use self::contents::{Contents, UNINITIALISED};
use self::vast::Vast;
use crate::value::Value;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Memory {
    pub stack: Vec<Object>,
    /// The lowest free place is reused, so states that hold the same things hold them at the same addresses.
    pub heap: Vec<Object>,
    /// No place on the heap below this one is free.
    pub lowest_free: usize,
    /// The mutable globals that have been touched, in that order.
    pub statics: Vec<(Symbol, Object)>,
    /// In the order of their addresses.
    pub vast: Vec<Vast>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Object {
    pub size: Value,
    pub life: Life,
    /// The front end's number for the C variable that this heap object is, or zero.
    pub variable: u32,
    /// `None` is uninitialised.
    contents: Option<Rc<Contents>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Live,
    /// Made for an input. Freeing it does nothing, so that states that dropped different inputs still merge.
    Input,
    Freed,
}

impl Memory {
    pub fn allocate(&mut self, object: Object) -> usize {
        let free = self.heap[self.lowest_free..].iter().position(|object| object.life == Life::Freed);
        let index = free.map_or(self.heap.len(), |free| self.lowest_free + free);
        match self.heap.get_mut(index) {
            Some(place) => *place = object,
            None => self.heap.push(object),
        }
        self.lowest_free = index + 1;
        index
    }

    pub fn free(&mut self, index: usize) {
        if self.heap[index].life == Life::Live {
            self.heap[index] = Object::FREED;
            self.vast.retain(|vast| vast.index != index);
            self.lowest_free = self.lowest_free.min(index);
        }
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
        let objects = self.stack.iter().chain(&self.heap).chain(self.statics.iter().map(|entry| &entry.1));
        let share = |contents: &Rc<Contents>| contents.memory_bytes() / Rc::strong_count(contents);
        objects.map(|object| size_of::<Object>() + object.contents.as_ref().map_or(0, share)).sum()
    }
}

impl Object {
    pub const FREED: Object = Object { size: Value::ZERO, life: Life::Freed, variable: 0, contents: None };

    #[inline]
    pub fn uninitialised(size: Value) -> Object {
        Object { size, life: Life::Live, variable: 0, contents: None }
    }

    pub fn new(size: Value, contents: Contents) -> Object {
        Object { size, life: Life::Live, variable: 0, contents: Some(Rc::new(contents)) }
    }

    #[inline]
    pub fn contents(&self) -> &Contents {
        self.contents.as_deref().unwrap_or(&UNINITIALISED)
    }

    #[inline]
    pub fn contents_mut(&mut self) -> &mut Contents {
        Rc::make_mut(self.contents.get_or_insert_with(|| Rc::new(UNINITIALISED.clone())))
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
            None => self.contents = (fill != Cell::UNINITIALISED).then(|| Rc::new(Contents::filled(fill))),
        }
    }
}
