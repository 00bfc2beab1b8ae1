//! Objects in the checked mode. A dead one keeps its place on the heap, so that a pointer to it stays recognisable.
//! Variables whose address is taken live on the heap for that reason.

use rustc_hash::FxHashSet;
use surety_ir::{Constant, Definition, Symbol};
use surety_term::{BinaryOp, Range, Term, TestOp, concrete};

use super::OBJECT_SIZE_LIMIT;
use crate::checked::{RUST_VARIABLE, unsupported};
use crate::machine::{Machine, Step, Stop};
use crate::memory::access::Access;
use crate::memory::address::{MOST_OBJECTS, OFFSET_BITS, ObjectId};
use crate::memory::{Life, Object};
use crate::outcome::{Assumption, GapKind, Limit};
use crate::state::{Phase, State};
use crate::value::Value;

/// A pointer belongs to the object whose start is within this distance, on either side.
const REACH: u64 = 1 << (OFFSET_BITS - 1);
/// A length up to this is split into its values.
const MOST_FEW: u128 = 64;
const MOST_EARLY_GLOBALS: usize = 64;
const UNTIED: &str =
    "a pointer that nothing ties to an object; use __CPROVER_is_fresh, or first say which object it points into";

/// What a pointer points into.
#[derive(Clone, Copy)]
pub(crate) enum Pointee {
    Null,
    /// No object that this state knows of. After a loop's head, it may be one that an earlier turn made.
    Unknown,
    /// It may be dead, and the offset may be outside it.
    Object(Access),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Query {
    Offset,
    Size,
    IsLive,
    IsWritable,
    IsDynamic,
    IsNew,
}

impl<'p> Machine<'p> {
    /// States merge only if they have touched the same globals, so a few are all touched at once.
    pub(super) fn begin(&mut self, state: &mut State<'p>) -> Step<()> {
        (state.phase, self.started) = (Phase::Running, true);
        let program = self.program;
        let is_mutable =
            |symbol: &&Symbol| matches!(program.definition(**symbol), Definition::Global(global) if !global.constant);
        let mutable: Vec<Symbol> =
            self.addressable().iter().filter(is_mutable).take(MOST_EARLY_GLOBALS).copied().collect();
        mutable.into_iter().try_for_each(|symbol| self.touch_global(state, symbol))
    }

    pub(crate) fn resolve_checked(&mut self, state: &mut State<'p>, address: Value, length: Value) -> Step<Access> {
        let access = match self.pointee(state, address)? {
            Pointee::Null if self.is_empty_collection(state, address) => {
                return Err(self.fail(
                    state,
                    "bounds",
                    "a dangling pointer, as to an empty collection, is dereferenced",
                ));
            }
            Pointee::Unknown if matches!(address.known().map(ObjectId::of), Some(ObjectId::Stack(_))) => {
                return Err(self.fail(state, "use-after-free", "a variable is used after its scope"));
            }
            Pointee::Null => return Err(self.fail(state, "null", "a null pointer is dereferenced")),
            Pointee::Unknown if state.phase == Phase::MakingInputs => {
                return Err(unsupported(UNTIED));
            }
            Pointee::Unknown => {
                return Err(self.fail(state, "invalid-pointer", "a pointer to no object is dereferenced"));
            }
            Pointee::Object(access) => access,
        };
        let &Object { size, life, variable, .. } = self.located(state, access);
        if life == Life::Freed {
            let what =
                if variable == 0 { "memory is used after it is freed" } else { "a variable is used after its scope" };
            return Err(self.fail(state, "use-after-free", what));
        }
        let fits = self.lies_within(access.offset, length, size);
        self.demand(state, fits, "bounds", "an access is outside its object")?;
        Ok(Access { offset: self.narrowed(state, access.offset), ..access })
    }

    /// If the pointer could point into several objects the state splits, so the instruction must have had no effect.
    pub(crate) fn pointee(&mut self, state: &mut State<'p>, address: Value) -> Step<Pointee> {
        let address = self.initialised(state, address)?;
        let address = self.narrowed(state, address);
        let number = self.object_number(address);
        let number = match (self.narrowed(state, number), address) {
            (Value::Term(number), Value::Term(address)) => {
                let exists = self.is_only_object(state, number).unwrap_or_else(|| self.is_object(state, number));
                if !self.decide(state, exists)? {
                    let is_null = self.terms.test_constant(TestOp::Eq, number, 0);
                    return Ok(if self.decide(state, is_null)? { Pointee::Null } else { Pointee::Unknown });
                }
                let number = self.pin(state, Value::Term(number))?;
                let start = u128::from(number << OFFSET_BITS);
                let near = Range::unsigned(64, start.saturating_sub(REACH.into()), start + u128::from(REACH - 1));
                self.solver.learn(&self.terms, &mut state.path, address, near);
                number
            }
            (number, _) => number.constant(&self.terms).unwrap_or(0) as u64,
        };
        let object = ObjectId::of(number << OFFSET_BITS);
        match object {
            ObjectId::None => return Ok(Pointee::Null),
            ObjectId::Global(symbol) if self.is_variable(symbol) => self.touch_global(state, symbol)?,
            _ if state.memory.get(object).is_none() => return Ok(Pointee::Unknown),
            _ => {}
        }
        Ok(Pointee::Object(Access { object, offset: address.offset(&mut self.terms, object.address().wrapping_neg()) }))
    }

    pub(crate) fn located<'a>(&'a self, state: &'a State<'p>, access: Access) -> &'a Object {
        Self::object(&self.globals, state, access.object).expect("a pointee exists")
    }

    /// Whether `length` bytes at `offset` lie within the first `size`.
    pub(crate) fn lies_within(&mut self, offset: Value, length: Value, size: Value) -> Term {
        if let (Value::Known(offset), Value::Known(length), Value::Known(size)) = (offset, length, size) {
            return self.terms.boolean(offset.saturating_add(length) <= size);
        }
        let [offset, length, size] = [offset, length, size].map(|value| value.term(&mut self.terms, 64));
        let room = self.terms.sub(size, length);
        let (has_room, starts_within) = (self.terms.ule(length, size), self.terms.ule(offset, room));
        self.terms.and(has_room, starts_within)
    }

    /// Whether the condition holds. If it need not, another state runs the instruction again without it.
    pub(crate) fn decide(&mut self, state: &mut State<'p>, condition: Term) -> Step<bool> {
        let (holds, other) = self.branch(state, condition)?;
        self.spawned.extend(other);
        Ok(holds)
    }

    pub(crate) fn object_number(&mut self, address: Value) -> Value {
        match address.offset(&mut self.terms, REACH) {
            Value::Known(moved) => Value::Known(moved >> OFFSET_BITS),
            moved => {
                let moved = moved.term(&mut self.terms, 64);
                let number = self.terms.binary_constant(BinaryOp::LShr, moved, OFFSET_BITS.into());
                Value::of_term(&self.terms, number)
            }
        }
    }

    /// Pointer arithmetic that went this far could land in another object.
    pub(super) fn check_move(&mut self, state: &mut State<'p>, from: Value, to: Value, index: Value) -> Step<()> {
        let (from, to) = (self.object_number(from), self.object_number(to));
        let index = self.object_number(index);
        if from == to && index == Value::ZERO {
            return Ok(());
        }
        let [from, to, index] = [from, to, index].map(|value| value.term(&mut self.terms, 64));
        let message = "pointer arithmetic goes far outside its object";
        let is_short = self.terms.test_constant(TestOp::Eq, index, 0);
        self.demand(state, is_short, "bounds", message)?;
        let stays = self.terms.eq(from, to);
        self.demand(state, stays, "bounds", message)
    }

    /// The contents are left for the program to make arbitrary or to write.
    pub(super) fn allocate_in_c(&mut self, state: &mut State<'p>, size: Value, variable: u32) -> Step<Value> {
        if variable == 0 || !matches!(size, Value::Known(_)) {
            self.assumptions.insert(Assumption::AllocationSucceeds);
        }
        let term = size.term(&mut self.terms, 64);
        let is_possible = self.terms.test_constant(TestOp::ULt, term, OBJECT_SIZE_LIMIT.into());
        if let (Value::Known(size), Term::FALSE) = (size, is_possible) {
            return Err(Stop::gap(GapKind::HugeAllocation(size)));
        }
        self.assume(state, is_possible)?;
        if state.memory.heap.len() >= MOST_OBJECTS {
            return Err(Stop::gap(GapKind::Stopped { limit: Limit::Memory, iterations: None }));
        }
        let mut object = Object::uninitialised(self.narrowed(state, size));
        object.variable = variable;
        state.memory.heap.push(object);
        Ok(Value::Known(ObjectId::Heap(state.memory.heap.len() - 1).address()))
    }

    pub(crate) fn free_in_c(&mut self, state: &mut State<'p>, address: Value) -> Step<()> {
        const INVALID: &str = "`free` is given a pointer that no allocation returned";
        let Pointee::Object(Access { object: ObjectId::Heap(index), offset }) = self.pointee(state, address)? else {
            return Err(self.fail(state, "invalid-free", INVALID));
        };
        match state.memory.heap[index] {
            Object { variable: 1.., .. } => return Err(self.fail(state, "invalid-free", INVALID)),
            Object { life: Life::Freed, .. } => return Err(self.fail(state, "double-free", "memory is freed twice")),
            _ => {}
        }
        super::regions::check_purity(state, ObjectId::Heap(index))?;
        let offset = offset.term(&mut self.terms, 64);
        let is_start = self.terms.test_constant(TestOp::Eq, offset, 0);
        self.demand(state, is_start, "invalid-free", INVALID)?;
        state.memory.retire(index);
        Ok(())
    }

    /// Moves the end of an allocation and keeps its contents, as a C++ vector does within its capacity.
    pub(super) fn resize(&mut self, state: &mut State<'p>, address: Value, size: Value) -> Step<()> {
        let Access { object: ObjectId::Heap(index), .. } = self.resolve_checked(state, address, Value::ZERO)? else {
            return Err(unsupported("a vector whose elements are not on the heap"));
        };
        state.memory.heap[index].size = self.narrowed(state, size);
        Ok(())
    }

    pub(super) fn end_variable(&mut self, state: &mut State<'p>, address: Value) -> Step<()> {
        let address = self.pin(state, address)?;
        state.memory.get_mut(ObjectId::of(address)).into_iter().for_each(end_life);
        Ok(())
    }

    pub(super) fn end_variables_from(&mut self, state: &mut State<'p>, mark: Value) -> Step<()> {
        let mark = self.pin(state, mark)? as usize;
        state
            .memory
            .heap
            .iter_mut()
            .skip(mark)
            .filter(|object| !matches!(object.variable, 0 | RUST_VARIABLE))
            .for_each(end_life);
        Ok(())
    }

    pub(super) fn query(&mut self, state: &mut State<'p>, query: Query, address: Value) -> Step<Value> {
        if query == Query::Offset {
            let number = self.object_number(address);
            if let Value::Known(number) = self.narrowed(state, number) {
                return Ok(address.offset(&mut self.terms, (number << OFFSET_BITS).wrapping_neg()));
            }
            let address = address.term(&mut self.terms, 64);
            let low = self.terms.extract(address, 0, OFFSET_BITS as u8);
            let offset = self.terms.sign_extend(low, 64);
            return Ok(Value::of_term(&self.terms, offset));
        }
        // The objects that such a pointer happens to be able to reach here say nothing of those that it really could.
        let untied = || unsupported(&format!("a question about {UNTIED}"));
        let number = self.object_number(address);
        if let Value::Term(number) = self.narrowed(state, number) {
            let (is_null, exists) = (self.terms.test_constant(TestOp::Eq, number, 0), self.is_object(state, number));
            if !self.decide(state, is_null)? && !self.always_holds(state, exists) {
                return Err(untied());
            }
        }
        let access = match self.pointee(state, address)? {
            Pointee::Null => return Ok(Value::ZERO),
            Pointee::Unknown => return Err(untied()),
            Pointee::Object(access) => access,
        };
        let object = self.located(state, access);
        let holds = match query {
            Query::Offset | Query::Size => return Ok(object.size),
            Query::IsLive => object.life != Life::Freed,
            Query::IsWritable => is_writable(state, access.object),
            Query::IsDynamic => matches!(access.object, ObjectId::Heap(_)) && object.variable == 0,
            Query::IsNew => super::regions::is_new(state, access.object),
        };
        Ok(Value::Known(holds.into()))
    }

    /// The bytes from the pointer to the end of a live object, or all ones.
    pub(crate) fn room(&mut self, state: &mut State<'p>, address: Value, must_be_writable: bool) -> Step<Value> {
        let none = Value::Known(u64::MAX);
        let access = match self.pointee(state, address)? {
            Pointee::Object(access) => access,
            // After a loop's head, it may point to an object that an earlier turn made.
            Pointee::Unknown if self.checked.has_summaries => {
                return Err(unsupported("a question about a pointer that nothing ties to an object"));
            }
            Pointee::Null | Pointee::Unknown => return Ok(none),
        };
        let &Object { size, life, .. } = self.located(state, access);
        if life == Life::Freed || must_be_writable && !is_writable(state, access.object) {
            return Ok(none);
        }
        let is_inside = self.lies_within(access.offset, Value::ZERO, size);
        let [size, offset] = [size, access.offset].map(|value| value.term(&mut self.terms, 64));
        let rest = self.terms.sub(size, offset);
        let rest = Value::of_term(&self.terms, rest);
        Ok(Value::select(&mut self.terms, 64, is_inside, rest, none))
    }

    pub(crate) fn is_few(&mut self, state: &State<'p>, length: Value) -> bool {
        let Value::Term(length) = length else { return true };
        let range = self.solver.range(&self.terms, &state.path, length);
        range.max() - range.min() <= MOST_FEW
    }

    /// Whether the pointer is into a mutable global that the function names, itself or through what it names.
    pub(super) fn reaches(&mut self, state: &mut State<'p>, function: u64, address: Value) -> Step<bool> {
        let (Pointee::Object(Access { object: object @ ObjectId::Global(wanted), .. }), ObjectId::Global(root)) =
            (self.pointee(state, address)?, ObjectId::of(function))
        else {
            return Ok(false);
        };
        let (mut pending, mut seen) = (vec![root], FxHashSet::default());
        while let Some(symbol) = pending.pop() {
            match seen.insert(symbol).then(|| self.program.definition(symbol)) {
                Some(Definition::Function(body)) => {
                    pending.extend(body.constants.iter().filter_map(|constant| match constant {
                        Constant::Address { symbol, .. } => Some(symbol),
                        _ => None,
                    }));
                }
                Some(Definition::Global(global)) => pending.extend(global.addresses.iter().map(|entry| entry.symbol)),
                _ => {}
            }
        }
        Ok(seen.contains(&wanted) && is_writable(state, object))
    }

    fn addressable(&mut self) -> &[Symbol] {
        let program = self.program;
        // Clang gives no name to the tables of its own checks.
        let is_named = |symbol: &Symbol| !program.name(*symbol).starts_with(|first: char| first.is_ascii_digit());
        let globals = (0..program.symbol_count()).map(Symbol).filter(|&symbol| !program.is_function(symbol));
        self.c.addressable.get_or_insert_with(|| globals.filter(is_named).collect())
    }

    /// The test for a pointer that is null or in one object. That for all objects grows with the program.
    fn is_only_object(&mut self, state: &State<'p>, number: Term) -> Option<Term> {
        let range = self.solver.range(&self.terms, &state.path, number);
        let has_the_bits = range.min() == 0 && range.known_zeros() | range.max() == concrete::mask(range.bits());
        let only = has_the_bits.then(|| self.terms.constant(self.terms.bits(number), range.max()))?;
        let (is_null, is_there) = (self.terms.test_constant(TestOp::Eq, number, 0), self.terms.eq(number, only));
        let is_either = self.terms.or(is_null, is_there);
        (self.is_object(state, only) == Term::TRUE && self.always_holds(state, is_either)).then_some(is_there)
    }

    fn is_object(&mut self, state: &State<'p>, number: Term) -> Term {
        let mut runs: Vec<_> = if self.checks_rust {
            vec![(ObjectId::Global(Symbol(0)), self.program.symbol_count() as usize)]
        } else {
            let globals = self.addressable().chunk_by(|a, b| a.0 + 1 == b.0);
            globals.map(|run| (ObjectId::Global(run[0]), run.len())).collect()
        };
        runs.extend([(ObjectId::Stack(0), state.memory.stack.len()), (ObjectId::Heap(0), state.memory.heap.len())]);
        runs.into_iter().filter(|run| run.1 > 0).fold(Term::FALSE, |before, (first, count)| {
            let first = u128::from(first.address() >> OFFSET_BITS);
            let is_here = self.is_within(number, first, first + count as u128 - 1);
            self.terms.or(before, is_here)
        })
    }

    /// Rust tests for null before it adds a field's offset, so any other small address is that of no memory at all.
    fn is_empty_collection(&mut self, state: &State<'p>, address: Value) -> bool {
        address != Value::ZERO && self.place(state).is_some_and(|place| place.file.ends_with(".rs"))
    }

    fn is_variable(&self, symbol: Symbol) -> bool {
        symbol.0 < self.program.symbol_count() && !self.program.is_function(symbol)
    }
}

/// Constants are not among a state's own objects.
pub(super) fn is_writable(state: &State<'_>, object: ObjectId) -> bool {
    state.memory.get(object).is_some_and(|object| object.life != Life::Freed)
}

fn end_life(object: &mut Object) {
    *object = Object::dangling(object.variable);
}
