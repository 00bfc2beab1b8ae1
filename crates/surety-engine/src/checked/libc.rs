//! The functions of C's library that Rust calls directly. Where C is linked in, its own definitions are used.

use surety_ir::Symbol;
use surety_term::{BinaryOp, TestOp};

use super::unsupported;
use crate::machine::{Machine, Step};
use crate::memory::address::ObjectId;
use crate::memory::cell::Cell;
use crate::memory::{Alignment, Object};
use crate::outcome::GapKind;
use crate::state::State;
use crate::value::Value;

const LONGEST_STRING: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LibraryFunction {
    Malloc,
    Calloc,
    Free,
    Strlen,
}

impl LibraryFunction {
    pub fn named(name: &str) -> Option<LibraryFunction> {
        Some(match name {
            "malloc" => LibraryFunction::Malloc,
            "calloc" => LibraryFunction::Calloc,
            "free" => LibraryFunction::Free,
            "strlen" => LibraryFunction::Strlen,
            _ => return None,
        })
    }
}

impl<'p> Machine<'p> {
    pub(crate) fn call_library(
        &mut self,
        state: &mut State<'p>,
        function: LibraryFunction,
        symbol: Symbol,
        arguments: &[Value],
    ) -> Step<Value> {
        match (function, arguments) {
            (LibraryFunction::Malloc, &[size]) => self.allocate_without_layout(state, size, Cell::POISON),
            (LibraryFunction::Calloc, &[count, size]) => {
                let [count, size] = [count, size].map(|value| value.term(&mut self.terms, 64));
                let overflows = self.terms.test(TestOp::UMulOverflows, count, size);
                let fits = self.terms.not(overflows);
                self.require(state, fits, || GapKind::UnknownConstruct("a `calloc` whose size overflows".into()))?;
                let bytes = self.terms.binary(BinaryOp::Mul, count, size);
                self.allocate_without_layout(state, Value::of_term(&self.terms, bytes), Cell::plain(0))
            }
            (LibraryFunction::Free, &[address]) => {
                if !self.is_zero(state, address, 64)? {
                    self.free_in_c(state, address)?;
                }
                Ok(Value::Undefined)
            }
            (LibraryFunction::Strlen, &[start]) => self.string_length(state, start),
            _ => Err(self.mismatch(symbol)),
        }
    }

    fn allocate_without_layout(&mut self, state: &mut State<'p>, size: Value, fill: Cell) -> Step<Value> {
        let size = self.initialised(state, size)?;
        let mut object = Object::poisoned(self.feasible_size(state, size)?, 1);
        object.alignment = Alignment::ANY;
        object.reset(fill);
        Ok(Value::Known(ObjectId::Heap(self.place_on_heap(state, object)?).address()))
    }

    fn string_length(&mut self, state: &mut State<'p>, start: Value) -> Step<Value> {
        for length in 0..LONGEST_STRING {
            let address = start.offset(&mut self.terms, length);
            let byte = self.load(state, address, 1)?;
            if self.is_zero(state, byte, 8)? {
                return Ok(Value::Known(length));
            }
        }
        Err(unsupported(&format!("a C string of {LONGEST_STRING} bytes or more")))
    }

    /// The state splits if it may be either.
    pub(super) fn is_zero(&mut self, state: &mut State<'p>, value: Value, bits: u8) -> Step<bool> {
        let term = self.initialised(state, value)?.term(&mut self.terms, bits);
        let is_zero = self.terms.test_constant(TestOp::Eq, term, 0);
        self.decide(state, is_zero)
    }
}
