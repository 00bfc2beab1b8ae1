//! The inputs that a harness has asked for, in order.

use std::rc::Rc;

use surety_ir::Location;
use surety_term::{Term, Terms};

use crate::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Tape {
    pub inputs: Rc<Vec<Input>>,
    /// Names the next variable. Disjoint paths reuse names, and with them terms and the solver's work.
    pub next_name: u64,
    /// In a concrete run, the values to give.
    pub script: Option<Rc<[u128]>>,
    /// How many input shapes there are beside this one, as far as this state has seen.
    pub shapes: u64,
    /// The sum of the lengths and alternatives picked. Small inputs are explored first.
    pub size: u64,
    pub has_string: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Input {
    pub kind: InputKind,
    pub value: Value,
    /// After a merge, the condition under which it was asked for.
    pub guard: Term,
    /// Where the user's code asked for it. Only checked Rust keeps this.
    pub at: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputKind {
    Integer {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    Char,
    Choice {
        count: u32,
    },
    Length {
        of_text: bool,
    },
    Room,
    TextByte,
    Descend,
    /// No input, but a line of a trace.
    Note(crate::c::Note),
}

impl Tape {
    pub fn scripted(script: &[u128]) -> Tape {
        Tape { script: Some(script.into()), ..Tape::default() }
    }

    /// In a concrete run, what the script has for the next input.
    pub fn next_scripted(&self) -> Option<u128> {
        self.script.as_ref().map(|script| script.get(self.inputs.len()).copied().unwrap_or(0))
    }

    pub fn record(&mut self, kind: InputKind, value: Value) {
        self.record_at(kind, value, None);
    }

    pub fn record_at(&mut self, kind: InputKind, value: Value, at: Option<Location>) {
        Rc::make_mut(&mut self.inputs).push(Input { kind, value, guard: Term::TRUE, at });
    }

    /// Makes this the tape of a merged state, in which it applies where `is_mine` holds.
    pub fn merge(&mut self, terms: &mut Terms, is_mine: Term, other: &Tape) {
        self.next_name = self.next_name.max(other.next_name);
        self.shapes = self.shapes.max(other.shapes);
        self.size = self.size.min(other.size);
        self.has_string |= other.has_string;
        if Rc::ptr_eq(&self.inputs, &other.inputs) {
            return;
        }
        let shared = self.inputs.iter().zip(&*other.inputs).take_while(|(a, b)| a == b).count();
        let is_theirs = terms.not(is_mine);
        let inputs = Rc::make_mut(&mut self.inputs);
        inputs[shared..].iter_mut().for_each(|input| input.guard = terms.and(is_mine, input.guard));
        let theirs = other.inputs[shared..].iter();
        inputs.extend(theirs.map(|input| Input { guard: terms.and(is_theirs, input.guard), ..*input }));
    }
}
