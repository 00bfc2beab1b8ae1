//! Making one state of two.

use surety_solve::Path;
use surety_term::{Range, Term};

use super::spans::{Span, next_difference};
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::memory::cell::Cell;
use crate::memory::contents::Contents;
use crate::memory::log::Write;
use crate::memory::{Life, Object};
use crate::state::State;
use crate::value::Value;

struct Join {
    mine: Path,
    theirs: Path,
    both: Path,
    is_mine: Term,
}

impl<'p> Machine<'p> {
    /// Makes `state` stand for `other` as well. They must be alike, at some tolerance.
    pub(super) fn join(&mut self, state: &mut State<'p>, other: State<'p>, live: &[(usize, u8)]) {
        self.statistics.merges += 1;
        let (both, is_mine) = self.solver.merge(&mut self.terms, &state.path, &other.path);
        let are_both_real = state.path.is_witnessed() && other.path.is_witnessed();
        assert!(!are_both_real || self.terms.as_constant(is_mine).is_none(), "merged paths must exclude each other");
        let mut join = Join { mine: state.path.clone(), theirs: other.path, both, is_mine };
        for &(index, bits) in live {
            state.registers[index] = self.join_values(&mut join, bits, state.registers[index], other.registers[index]);
        }
        let memory = &mut state.memory;
        memory.heap.resize(memory.heap.len().max(other.memory.heap.len()), Object::FREED);
        let stack = memory.stack.iter_mut().zip(&other.memory.stack);
        for (mine, theirs) in stack.chain(memory.heap.iter_mut().zip(&other.memory.heap)) {
            self.join_objects(&mut join, mine, theirs);
        }
        for (symbol, mine) in &mut memory.statics {
            let theirs = other.memory.get(ObjectId::Global(*symbol)).expect("alike states have the same statics");
            self.join_objects(&mut join, mine, theirs);
        }
        memory.unswept = memory.unswept.max(other.memory.unswept);
        state.tape.merge(&mut self.terms, is_mine, &other.tape);
        for (mine, theirs) in state.loops.iter_mut().zip(&other.loops) {
            if (mine.depth, mine.latch) == (theirs.depth, theirs.latch) {
                mine.count = mine.count.max(theirs.count);
            }
        }
        state.splits = state.splits.max(other.splits);
        state.may_vary |= other.may_vary;
        state.path = join.both;
    }

    fn join_objects(&mut self, join: &mut Join, mine: &mut Object, theirs: &Object) {
        // A state has no valid pointer to an object that it lacks, so the other's can stand as it is.
        if theirs.is_vacant() || theirs.is_dangling() && !mine.is_vacant() {
            return;
        }
        if mine.life == Life::Freed {
            return *mine = theirs.clone();
        }
        if theirs.life == Life::Input {
            mine.life = Life::Input;
        }
        mine.alignment.known = mine.alignment.known.max(theirs.alignment.known);
        mine.size = self.join_values(join, 64, mine.size, theirs.size);
        if !mine.shares_contents(theirs) && mine.contents() != theirs.contents() {
            self.join_contents(join, mine.contents_mut(), theirs.contents());
        }
    }

    fn join_contents(&mut self, join: &mut Join, mine: &mut Contents, theirs: &Contents) {
        let mut from = 0;
        while let Some(span) = next_difference(mine, theirs, from) {
            match span {
                Span::Theirs(offset) => mine.cells_mut(offset, 1)[0] = theirs.cell(offset),
                Span::Both { offset, bytes } => {
                    let [x, y] = [&*mine, theirs].map(|side| side.read(&mut self.terms, offset, bytes));
                    let value = self.join_values(join, 8 * bytes as u8, x, y);
                    mine.write(&self.terms, offset, bytes, value);
                }
            }
            from = span.end();
        }
        if mine.fill == Cell::UNINITIALISED {
            mine.fill = theirs.fill;
        }
        let shared = mine.log.iter().zip(&theirs.log).take_while(|(a, b)| a == b).count();
        mine.log[shared..].iter_mut().for_each(|write| write.guard = self.terms.and(join.is_mine, write.guard));
        let is_theirs = self.terms.not(join.is_mine);
        let their_writes = theirs.log[shared..].iter();
        mine.log.extend(their_writes.map(|write| Write { guard: self.terms.and(is_theirs, write.guard), ..*write }));
    }

    fn join_values(&mut self, join: &mut Join, bits: u8, mine: Value, theirs: Value) -> Value {
        if mine == theirs {
            return mine;
        }
        self.other_effort += 20;
        let joined = Value::select(&mut self.terms, bits, join.is_mine, mine, theirs);
        // Each side's facts are about to be lost, so keep what they say of the value.
        let [mine, theirs, usable] = [mine, theirs, joined].map(|value| self.without_poison(value));
        if let Value::Term(term) = usable
            && bits > 1
            && !mine.is_uninitialised()
            && !theirs.is_uninitialised()
            && !matches!((mine, theirs), (Value::Known(_), Value::Known(_)))
        {
            let range = self.range_on(&join.mine, bits, mine).join(self.range_on(&join.theirs, bits, theirs));
            self.solver.learn(&self.terms, &mut join.both, term, range);
        }
        joined
    }

    fn range_on(&mut self, path: &Path, bits: u8, value: Value) -> Range {
        let term = value.term(&mut self.terms, bits);
        self.solver.range(&self.terms, path, term)
    }
}
