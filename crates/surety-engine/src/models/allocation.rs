//! Rust's global allocator.

use crate::machine::{Machine, Step, Stop};
use crate::memory::address::{LARGEST_OBJECT, MOST_OBJECTS, ObjectId, offset_of};
use crate::memory::cell::Cell;
use crate::memory::{Life, Object};
use crate::outcome::{Assumption, GapKind, Limit};
use crate::state::{Phase, State};
use crate::value::Value;

impl<'p> Machine<'p> {
    pub(super) fn allocate(&mut self, state: &mut State<'p>, size: Value, fill: Cell) -> Step<Value> {
        let mut object = Object::uninitialised(self.feasible_size(state, size)?);
        object.reset(fill);
        let index = state.memory.allocate(object, 0);
        if index >= MOST_OBJECTS {
            return Err(Stop::gap(GapKind::Stopped { limit: Limit::Memory, iterations: None }));
        }
        self.address_of(state, index)
    }

    /// Always in place, which an allocator may do, and which lets states that grew at different times merge.
    pub(super) fn reallocate(&mut self, state: &mut State<'p>, address: Value, size: Value) -> Step<Value> {
        let index = self.heap_object(state, address)?;
        state.memory.heap[index].size = self.feasible_size(state, size)?;
        self.address_of(state, index)
    }

    pub(super) fn free(&mut self, state: &mut State<'p>, address: Value) -> Step<Value> {
        let index = self.heap_object(state, address)?;
        state.memory.free(index);
        Ok(Value::Undefined)
    }

    /// Where an object that has just been given its size lies.
    fn address_of(&mut self, state: &mut State<'p>, index: usize) -> Step<Value> {
        let size = state.memory.heap[index].size.term(&mut self.terms, 64);
        let is_vast = self.takes_any_length()
            && self.solver.range(&self.terms, &state.path, size).max() > u128::from(LARGEST_OBJECT);
        if is_vast {
            return self.place_vast(state, index, size).map(Value::Term);
        }
        state.memory.vast.retain(|vast| vast.index != index);
        Ok(Value::Known(ObjectId::Heap(index).address()))
    }

    fn heap_object(&mut self, state: &mut State<'p>, address: Value) -> Step<usize> {
        if let Some(vast) = state.memory.vast.iter().find(|vast| Value::Term(vast.address) == address) {
            return Ok(vast.index);
        }
        let address = self.pin(state, address)?;
        let id = ObjectId::of(address);
        match (id, state.memory.get(id)) {
            (ObjectId::Heap(index), Some(object)) if offset_of(address) == 0 && object.life != Life::Freed => Ok(index),
            _ => Err(Stop::undefined_behaviour("a release of memory that is not allocated")),
        }
    }

    /// An allocation that is sure to exceed the memory limit is not assumed to succeed.
    pub(crate) fn feasible_size(&mut self, state: &mut State<'p>, size: Value) -> Step<Value> {
        if state.phase == Phase::Running {
            self.assumptions.insert(Assumption::AllocationSucceeds);
        }
        let size = self.narrowed(state, size);
        let largest = if self.checks_rust { crate::c::OBJECT_SIZE_LIMIT - 1 } else { LARGEST_OBJECT };
        let least = match size {
            Value::Known(known) => known,
            Value::Term(_) if self.takes_any_length() => 0,
            Value::Term(term) => {
                let fits = self.is_within(term, 0, largest.into());
                self.require(state, fits, || GapKind::HugeAllocation(largest + 1))?;
                self.solver.range(&self.terms, &state.path, term).min() as u64
            }
            Value::Undefined | Value::Poison => {
                return Err(Stop::undefined_behaviour("an allocation of an uninitialised size"));
            }
        };
        if least > largest.min(self.settings.memory_bytes as u64) {
            return Err(Stop::gap(GapKind::HugeAllocation(least)));
        }
        Ok(size)
    }
}
