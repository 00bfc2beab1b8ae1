//! Whether two states are alike enough to be worth merging. This decides speed only: every merge is exact.

use super::spans::{Span, next_difference};
use crate::machine::Machine;
use crate::memory::address::{ObjectId, offset_of};
use crate::memory::cell::Cell;
use crate::memory::{Life, Object};
use crate::state::State;
use crate::value::Value;

/// Comparing more bytes than this at every join would cost more than a merge saves.
const LARGEST_MERGED_OBJECT: usize = 1 << 18;

/// The most that two states may differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tolerance {
    /// Narrow scalars, and wide ones that are already symbolic.
    Data,
    /// Also known 64-bit integers, which are mostly lengths and indices, and which objects are allocated.
    Sizes,
    Pointers,
}

impl<'p> Machine<'p> {
    pub(super) fn are_alike(
        &mut self,
        a: &State<'p>,
        b: &State<'p>,
        live: &[(usize, u8)],
        tolerance: Tolerance,
    ) -> bool {
        self.other_effort += 10 + (live.len() + a.memory.stack.len() + a.memory.heap.len()) as u64 / 4;
        let freed = Object::FREED;
        let heap = (0..a.memory.heap.len().max(b.memory.heap.len()))
            .map(|index| [a, b].map(|state| state.memory.heap.get(index).unwrap_or(&freed)));
        let stack = a.memory.stack.iter().zip(&b.memory.stack).rev().map(|(mine, theirs)| [mine, theirs]);
        a.phase == b.phase
            && (self.settings.rules.is_none() || crate::checked::may_merge(a, b))
            && a.memory.vast == b.memory.vast
            && a.frames().zip(b.frames()).all(|(mine, theirs)| mine.role == theirs.role)
            && a.memory.statics.len() == b.memory.statics.len()
            && live
                .iter()
                .all(|&(index, bits)| self.difference(a, b, bits, a.registers[index], b.registers[index]) <= tolerance)
            && stack.chain(heap).all(|[mine, theirs]| self.objects_are_alike(a, b, mine, theirs, tolerance))
            && a.memory.statics.iter().all(|(symbol, mine)| {
                let theirs = b.memory.get(ObjectId::Global(*symbol));
                theirs.is_some_and(|theirs| self.objects_are_alike(a, b, mine, theirs, tolerance))
            })
    }

    fn objects_are_alike(
        &mut self,
        a: &State<'p>,
        b: &State<'p>,
        mine: &Object,
        theirs: &Object,
        tolerance: Tolerance,
    ) -> bool {
        if mine.life == Life::Freed || theirs.life == Life::Freed {
            return mine.life == theirs.life || tolerance >= Tolerance::Sizes;
        }
        if mine.alignment != theirs.alignment {
            return false;
        }
        if mine.size != theirs.size && tolerance < Tolerance::Sizes {
            return false;
        }
        if mine.shares_contents(theirs) {
            return true;
        }
        let (mine, theirs) = (mine.contents(), theirs.contents());
        if mine.fill != theirs.fill && mine.fill != Cell::UNINITIALISED && theirs.fill != Cell::UNINITIALISED {
            return false;
        }
        if mine.cells.len().max(theirs.cells.len()) > LARGEST_MERGED_OBJECT {
            return false;
        }
        self.other_effort += mine.cells.len() as u64 / 8;
        let mut from = 0;
        while tolerance < Tolerance::Pointers
            && let Some(span) = next_difference(mine, theirs, from)
        {
            if let Span::Both { offset, bytes: bytes @ 8.. } = span {
                let [x, y] = [mine, theirs].map(|side| side.read(&mut self.terms, offset, bytes));
                if self.difference(a, b, 8 * bytes as u8, x, y) > tolerance {
                    return false;
                }
            }
            from = span.end();
        }
        true
    }

    fn difference(&mut self, a: &State<'p>, b: &State<'p>, bits: u8, x: Value, y: Value) -> Tolerance {
        if x == y || bits != 64 {
            return Tolerance::Data;
        }
        let [x, y] = [x, y].map(|value| self.without_poison(value));
        match (x, y) {
            _ if x == y || x.is_uninitialised() || y.is_uninitialised() => Tolerance::Data,
            // Null against a pointer is an `Option`, and says no more than its tag would.
            (Value::ZERO, _) | (_, Value::ZERO) => Tolerance::Sizes,
            _ if self.is_pointer(a, x) || self.is_pointer(b, y) => Tolerance::Pointers,
            (Value::Term(_), Value::Term(_)) => Tolerance::Data,
            _ => Tolerance::Sizes,
        }
    }

    fn is_pointer(&self, state: &State<'p>, value: Value) -> bool {
        let highest = match value {
            Value::Known(known) => known,
            Value::Term(term) => self.terms.range(term).max() as u64,
            Value::Undefined | Value::Poison => return false,
        };
        offset_of(highest) <= u32::MAX.into()
            && match ObjectId::of(highest) {
                ObjectId::Global(symbol) => symbol.0 < self.program.symbol_count(),
                id => state.memory.get(id).is_some(),
            }
    }
}
