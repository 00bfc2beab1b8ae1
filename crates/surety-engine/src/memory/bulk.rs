//! Copying, filling and comparing ranges of memory.

use surety_term::Term;

use super::access::{Access, writable};
use super::address::{ObjectId, offset_of};
use super::cell::Cell;
use super::contents::LONGEST_PREFIX;
use crate::machine::{Machine, Step, Stop};
use crate::outcome::GapKind;
use crate::state::State;
use crate::value::Value;

/// The most bytes to copy at symbolic offsets. For more, the state splits on the offsets.
const LONGEST_SYMBOLIC_COPY: u64 = 32;
/// The most bytes to copy for a symbolic length without splitting on it.
const LONGEST_OVERCOPY: u64 = 1024;
/// The most bytes to move one scalar at a time, as objects with a log need.
const LONGEST_PIECEWISE: u64 = 1 << 14;

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn copy(&mut self, state: &mut State<'p>, to: Value, from: Value, length: Value) -> Step<()> {
        if let (Value::Known(to), Value::Known(from), Value::Known(length)) = (to, from, length)
            && let Some(source) = Self::object(&self.globals, state, ObjectId::of(from))
            && source.is_plain_at(offset_of(from), length)
        {
            let cells = source.contents().cells_at(offset_of(from) as usize, length as usize);
            if let Some(target) = state.memory.get_mut(ObjectId::of(to))
                && target.is_plain_at(offset_of(to), length)
            {
                target.contents_mut().cells_mut(offset_of(to) as usize, cells.len()).copy_from_slice(&cells);
                self.other_effort += length / 2;
                return Ok(());
            }
        }
        self.copy_slowly(state, to, from, length)
    }

    pub(crate) fn fill(&mut self, state: &mut State<'p>, to: Value, byte: Value, length: Value) -> Step<()> {
        let cell = match byte {
            Value::Known(byte) => Cell::plain(byte as u8),
            Value::Term(term) => Cell::of_term(term, 0),
            Value::Undefined => Cell::UNINITIALISED,
            Value::Poison => Cell::POISON,
        };
        if let Value::Known(address) = to
            && let Some(object) = state.memory.get_mut(ObjectId::of(address))
            && offset_of(address) == 0
            && object.size == length
        {
            object.reset(cell);
            return Ok(());
        }
        let length = self.pin(state, length)?;
        if length == 0 {
            return Ok(());
        }
        let access = self.resolve(state, to, Value::Known(length))?;
        if let Some(offset) = self.dense_offset(state, access, length) {
            writable(state, access)?.contents_mut().cells_mut(offset, length as usize).fill(cell);
            self.other_effort += length / 2;
            return Ok(());
        }
        check_piecewise(length)?;
        (0..length).try_for_each(|index| {
            let place = self.advanced(access, index);
            self.write(state, place, 1, byte)
        })
    }

    /// `memcmp`, as -1, 0 or 1 in 32 bits. Only the sign of its result is specified.
    pub(crate) fn compare(&mut self, state: &mut State<'p>, left: Value, right: Value, length: Value) -> Step<Value> {
        let length = self.pin(state, length)?;
        if length == 0 {
            return Ok(Value::ZERO);
        }
        let left = self.resolve(state, left, Value::Known(length))?;
        let right = self.resolve(state, right, Value::Known(length))?;
        let (mut equal, mut less) = (Term::TRUE, Term::FALSE);
        for index in 0..length {
            let (left, right) = (self.advanced(left, index), self.advanced(right, index));
            let (a, b) = (self.read(state, left, 1)?, self.read(state, right, 1)?);
            self.other_effort += 2;
            check_piecewise(index / 64)?;
            if self.checks_rust {
                self.demand_initialised(state, equal, [a, b])?;
            }
            let [a, b] = [a, b].map(|byte| self.without_poison(byte));
            if a == b {
                continue;
            }
            let (a, b) = (a.term(&mut self.terms, 8), b.term(&mut self.terms, 8));
            let (is_below, is_same) = (self.terms.ult(a, b), self.terms.eq(a, b));
            let decides = self.terms.and(equal, is_below);
            (equal, less) = (self.terms.and(equal, is_same), self.terms.or(less, decides));
            if equal == Term::FALSE {
                break;
            }
        }
        let sign = Value::select(&mut self.terms, 32, less, Value::Known(u32::MAX.into()), Value::Known(1));
        Ok(Value::select(&mut self.terms, 32, equal, Value::ZERO, sign))
    }

    #[inline(never)]
    fn copy_slowly(&mut self, state: &mut State<'p>, to: Value, from: Value, length: Value) -> Step<()> {
        let (mut to, mut from) = (self.narrowed(state, to), self.narrowed(state, from));
        let length = self.narrowed(state, length);
        if self.overcopy(state, to, from, length)? {
            return Ok(());
        }
        let length = self.pin(state, length)?;
        if length == 0 {
            return Ok(());
        }
        if length > LONGEST_SYMBOLIC_COPY {
            (to, from) = (Value::Known(self.pin(state, to)?), Value::Known(self.pin(state, from)?));
        }
        let source = self.resolve(state, from, Value::Known(length))?;
        let target = self.resolve(state, to, Value::Known(length))?;
        if let (Some(from), Some(to)) =
            (self.dense_offset(state, source, length), self.dense_offset(state, target, length))
        {
            let cells = self.resolved(state, source).contents().cells_at(from, length as usize);
            writable(state, target)?.contents_mut().cells_mut(to, cells.len()).copy_from_slice(&cells);
            return Ok(());
        }
        check_piecewise(length)?;
        let alignment = [source, target].map(|access| match access.offset {
            Value::Term(offset) => self.terms.range(offset).known_zeros().trailing_ones(),
            _ => u32::MAX,
        });
        let bytes = 1 << length.trailing_zeros().min(3).min(alignment[0]).min(alignment[1]);
        let mut pieces = Vec::new();
        for index in (0..length).step_by(bytes) {
            let place = self.advanced(source, index);
            pieces.push((index, self.read(state, place, bytes)?));
        }
        pieces.into_iter().try_for_each(|(index, piece)| {
            let place = self.advanced(target, index);
            self.write(state, place, bytes, piece)
        })
    }

    /// Copies a symbolic length by copying the most that it could be, which is right if the target is uninitialised.
    fn overcopy(&mut self, state: &mut State<'p>, to: Value, from: Value, length: Value) -> Step<bool> {
        let (Value::Known(to_address), Value::Known(from_address), Value::Term(term)) = (to, from, length) else {
            return Ok(false);
        };
        let most = self.solver.range(&self.terms, &state.path, term).max() as u64;
        let (from_offset, to_offset) = (offset_of(from_address) as usize, offset_of(to_address) as usize);
        let is_usable = |address: u64| {
            let object = Self::object(&self.globals, state, ObjectId::of(address))?;
            let is_dense = object.contents().log.is_empty() && offset_of(address) < LONGEST_PREFIX;
            (is_dense && object.life != super::Life::Freed && most <= LONGEST_OVERCOPY).then(|| object.contents())
        };
        let (Some(source), Some(target)) = (is_usable(from_address), is_usable(to_address)) else { return Ok(false) };
        if target.cells_at(to_offset, most as usize).iter().any(|&cell| cell != Cell::UNINITIALISED) {
            return Ok(false);
        }
        let cells = source.cells_at(from_offset, most as usize);
        self.resolve(state, from, length)?;
        let target = self.resolve(state, to, length)?;
        writable(state, target)?.contents_mut().cells_mut(to_offset, cells.len()).copy_from_slice(&cells);
        Ok(true)
    }

    /// The offset, if the range can be treated as a slice of cells.
    fn dense_offset(&self, state: &State<'p>, access: Access, length: u64) -> Option<usize> {
        let Value::Known(offset) = access.offset else { return None };
        let is_dense = offset + length <= LONGEST_PREFIX && self.resolved(state, access).contents().log.is_empty();
        is_dense.then_some(offset as usize)
    }

    fn advanced(&mut self, access: Access, by: u64) -> Access {
        Access { object: access.object, offset: access.offset.offset(&mut self.terms, by) }
    }
}

fn check_piecewise(length: u64) -> Step<()> {
    if length > LONGEST_PIECEWISE { Err(Stop::gap(GapKind::HugeAllocation(length))) } else { Ok(()) }
}
