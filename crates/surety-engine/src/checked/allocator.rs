//! The lives of Rust's allocations and variables.

use surety_term::TestOp;

use super::RUST_VARIABLE;
use crate::c::objects::Pointee;
use crate::machine::{Machine, Step, Stop};
use crate::memory::access::Access;
use crate::memory::address::{MOST_OBJECTS, ObjectId};
use crate::memory::cell::Cell;
use crate::memory::contents::LONGEST_PREFIX;
use crate::memory::{Alignment, Life, Object};
use crate::outcome::{GapKind, Limit};
use crate::state::State;
use crate::value::Value;

const NOT_ALLOCATED: &str = "a pointer that no allocation returned is freed";
const WRONG_LAYOUT: &str = "memory is freed with another size or alignment than it was allocated with";

/// A size and an alignment.
type Layout = [Value; 2];

impl<'p> Machine<'p> {
    /// Each life of a variable is an object of its own, so that no pointer outlasts one unseen.
    #[inline(never)]
    pub(crate) fn begin_variable(&mut self, state: &mut State<'p>, slot: u32) -> Step<()> {
        let (layout, slot) = (state.frame.function.body.slots[slot as usize], state.frame.first_slot + slot);
        state.memory.clear_slot(slot);
        self.close_scopes(state)?;
        if self.checks_rust {
            let mut object = Object::poisoned(Value::Known(layout.size), layout.align.into());
            object.variable = RUST_VARIABLE;
            let index = self.place_on_heap(state, object)?;
            let homes = &mut state.memory.homes;
            homes.insert(homes.partition_point(|home| home.0 < slot), (slot, index));
        }
        Ok(())
    }

    pub(crate) fn allocate_checked(&mut self, state: &mut State<'p>, [size, align]: Layout, fill: Cell) -> Step<Value> {
        let align = self.pin(state, align)?;
        let mut object = Object::poisoned(self.size_to_allocate(state, size)?, align);
        object.reset(fill);
        Ok(Value::Known(ObjectId::Heap(self.place_on_heap(state, object)?).address()))
    }

    /// Always moves, which an allocator may do.
    pub(crate) fn reallocate_checked(
        &mut self,
        state: &mut State<'p>,
        address: Value,
        layout: Layout,
        size: Value,
    ) -> Step<Value> {
        let old = self.allocation_at(state, address, layout)?;
        let mut object = state.memory.heap[old].clone();
        let new_size = self.size_to_allocate(state, size)?;
        let [old_term, new_term] = [object.size, new_size].map(|size| size.term(&mut self.terms, 64));
        let shrinks = self.terms.ult(new_term, old_term);
        let shrinks = self.decide(state, shrinks)?;
        let (mut kept, fill) = (if shrinks { new_size } else { object.size }, object.contents().fill);
        // What lies beyond the bytes that are kept must not come into view, now or later.
        if shrinks || fill != Cell::POISON {
            if self.is_few(state, kept) {
                kept = Value::Known(self.pin(state, kept)?);
            }
            match kept {
                Value::Known(kept @ ..=LONGEST_PREFIX) => {
                    let contents = object.contents_mut();
                    contents.cells.resize(kept as usize, fill);
                    contents.fill = Cell::POISON;
                }
                _ if shrinks => {}
                _ => {
                    let added = self.terms.sub(new_term, old_term);
                    self.forget_within(&mut object, kept, Value::of_term(&self.terms, added));
                }
            }
        }
        (object.size, object.life) = (new_size, Life::Live);
        object.alignment.known = object.alignment.declared;
        let new = self.place_on_heap(state, object)?;
        state.memory.retire(old);
        Ok(Value::Known(ObjectId::Heap(new).address()))
    }

    pub(crate) fn free_checked(&mut self, state: &mut State<'p>, address: Value, layout: Layout) -> Step<Value> {
        let index = self.allocation_at(state, address, layout)?;
        state.memory.retire(index);
        Ok(Value::Undefined)
    }

    pub(super) fn place_on_heap(&mut self, state: &mut State<'p>, object: Object) -> Step<usize> {
        // The new object may hold the only pointer to a dead one, so it is in view during the search.
        state.memory.stack.push(object);
        self.sweep_before_allocation(state);
        let object = state.memory.stack.pop().expect("it was just pushed");
        match state.memory.allocate(object, state.regions.last().map_or(0, |region| region.first_new)) {
            MOST_OBJECTS.. => Err(Stop::gap(GapKind::Stopped { limit: Limit::Memory, iterations: None })),
            index => Ok(index),
        }
    }

    fn size_to_allocate(&mut self, state: &mut State<'p>, size: Value) -> Step<Value> {
        let size = self.initialised(state, size)?;
        let term = size.term(&mut self.terms, 64);
        let is_empty = self.terms.test_constant(TestOp::Eq, term, 0);
        let has_bytes = self.terms.not(is_empty);
        self.demand(state, has_bytes, "undefined-behaviour", "the allocator is asked for no bytes")?;
        self.feasible_size(state, size)
    }

    /// The place on the heap of what is about to be freed.
    fn allocation_at(&mut self, state: &mut State<'p>, address: Value, [size, align]: Layout) -> Step<usize> {
        let align = self.pin(state, align)?;
        let Pointee::Object(Access { object: id @ ObjectId::Heap(index), offset }) = self.pointee(state, address)?
        else {
            return Err(self.fail(state, "invalid-free", NOT_ALLOCATED));
        };
        let Object { size: own_size, life, variable, alignment, .. } = state.memory.heap[index];
        if variable != 0 {
            return Err(self.fail(state, "invalid-free", NOT_ALLOCATED));
        }
        if life == Life::Freed {
            return Err(self.fail(state, "double-free", "memory is freed twice"));
        }
        crate::c::regions::check_purity(state, id)?;
        self.demand_equal(state, [offset, Value::ZERO], NOT_ALLOCATED)?;
        // An input may have more room than its owner knows of, and C's memory has no layout.
        if life != Life::Input && alignment != Alignment::ANY {
            if alignment.declared != Alignment::of(align).declared {
                return Err(self.fail(state, "invalid-free", WRONG_LAYOUT));
            }
            let size = self.initialised(state, size)?;
            self.demand_equal(state, [size, own_size], WRONG_LAYOUT)?;
        }
        Ok(index)
    }

    fn demand_equal(&mut self, state: &mut State<'p>, values: [Value; 2], message: &str) -> Step<()> {
        let [a, b] = values.map(|value| value.term(&mut self.terms, 64));
        let is_equal = self.terms.eq(a, b);
        self.demand(state, is_equal, "invalid-free", message)
    }
}
