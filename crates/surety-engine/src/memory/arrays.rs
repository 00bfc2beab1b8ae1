//! Memory with arbitrary contents, of any size.
//!
//! A read gives a new variable for each distinct offset term. Nothing here says that two reads agree when their
//! offsets happen to be equal, which allows more behaviours than there are and so hides no failure.

use rustc_hash::FxHashMap;
use surety_term::{Range, Term, Terms};

use super::Object;
use super::access::writable;
use super::address::ObjectId;
use super::cell::Cell;
use super::log::{Source, Write};
use crate::machine::{Machine, Step};
use crate::state::State;
use crate::value::Value;

/// The names of variables that stand for reads start here, apart from inputs and other arbitrary values.
const FIRST_NAME: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Array(u32);

#[derive(Default)]
pub(crate) struct Arrays {
    count: u32,
    reads: FxHashMap<(Array, Term, u8), Term>,
    /// The array and offset that each variable was read at.
    pub places: FxHashMap<Term, (Array, Term)>,
}

impl Array {
    pub fn number(self) -> u32 {
        self.0
    }
}

impl Arrays {
    pub fn read(&mut self, terms: &mut Terms, array: Array, offset: Term, bits: u8) -> Term {
        let name = FIRST_NAME + self.reads.len() as u64;
        *self.reads.entry((array, offset, bits)).or_insert_with(|| {
            let variable = terms.variable(name, Range::full(bits));
            self.places.insert(variable, (array, offset));
            variable
        })
    }

    pub fn add(&mut self) -> Array {
        self.count += 1;
        Array(self.count)
    }
}

impl<'p> Machine<'p> {
    /// Gives `length` bytes at `address` arbitrary values.
    pub(crate) fn forget(&mut self, state: &mut State<'p>, address: Value, length: Value) -> Step<()> {
        let access = self.resolve(state, address, length)?;
        self.forget_within(writable(state, access)?, access.offset, length);
        Ok(())
    }

    /// Gives every byte of a mutable object an arbitrary value.
    pub(crate) fn forget_object(&mut self, state: &mut State<'p>, id: ObjectId) {
        let object = state.memory.get_mut(id).expect("only an object that exists is forgotten");
        self.forget_within(object, Value::ZERO, object.size);
    }

    pub(crate) fn forget_within(&mut self, object: &mut Object, offset: Value, mut length: Value) -> Array {
        if offset == Value::ZERO && object.size == length {
            object.reset(Cell::UNINITIALISED);
            // No object is this large, and a constant spares each read a question.
            length = Value::Known(1 << 63);
        }
        let array = self.arrays.add();
        let source = Source::Array { array, length: length.term(&mut self.terms, 64) };
        let write = Write { guard: Term::TRUE, offset: offset.term(&mut self.terms, 64), source };
        object.contents_mut().log.push(write);
        array
    }
}
