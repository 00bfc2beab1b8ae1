//! What differs for the contract of a loop in Rust.
//!
//! It ends with the life of a variable, since a `const fn` can run no destructor. And the compiler writes temporaries
//! and drop flags that no clause could name, so an object outside the frame is judged at the end of the turn, by whether
//! it is as the turn found it. That is all that the induction needs.

use surety_term::Term;

use super::Check;
use super::regions::{Kind, Region, TOO_WIDE, current, innermost};
use crate::checked::{RUST_VARIABLE, unsupported};
use crate::machine::{Machine, Step};
use crate::memory::address::{ObjectId, offset_of};
use crate::memory::contents::Contents;
use crate::memory::{Life, Object};
use crate::merge::spans::{Span, next_difference};
use crate::outcome::GapKind;
use crate::source::Site;
use crate::state::{Phase, State};
use crate::value::Value;

/// A test of validity is no larger.
const MOST_PARTS: usize = 64;

impl<'p> Machine<'p> {
    /// A loop runs as it is written in a concrete run, in a clause, and where its state is a part of a future.
    pub(crate) fn open_scope(&mut self, state: &mut State<'p>, address: u64, size: Value, infers: bool) -> Step<bool> {
        let home = state.memory.homes.iter().find(|home| ObjectId::Heap(home.1) == ObjectId::of(address));
        let is_whole = |index: usize| offset_of(address) == 0 && state.memory.heap[index].size == size;
        let Some(&(slot, index)) = home.filter(|home| is_whole(home.1)) else { return Ok(false) };
        if state.tape.script.is_some() || super::regions::is_in_clause(state) {
            return Ok(false);
        }
        let first_slots = state.frames().map(|frame| frame.first_slot);
        let first_slot = first_slots.filter(|&first| first <= slot).max().unwrap_or(0);
        self.open(state, if infers { Kind::InferredLoop } else { Kind::Loop })?;
        let region = innermost(state)?;
        (region.scope, region.first_slot) = (Some(index), first_slot as usize);
        self.checked.has_summaries = true;
        Ok(true)
    }

    /// Comes after a variable's death.
    #[inline]
    pub(crate) fn close_scopes(&mut self, state: &mut State<'p>) -> Step<()> {
        while let Some(scope) = state.regions.last().and_then(|region| region.scope)
            && state.memory.heap[scope].life == Life::Freed
        {
            self.close_region(state)?;
        }
        Ok(())
    }

    pub(crate) fn end_turn(&mut self, state: &mut State<'p>, scope: u64) -> Step<()> {
        let region = current(state)?;
        if region.scope.map(ObjectId::Heap) != Some(ObjectId::of(scope)) {
            return Err(unsupported("a loop's contract whose end the compiler has not marked"));
        }
        let changes = self.changes_of_turn(state, &region);
        if let Some(probe) = region.probe {
            self.c.probes[probe].changed.extend(changes.iter().map(|change| change.0));
            return Ok(());
        }
        self.check_frees(state)?;
        for (object, is_same) in changes.into_iter().filter(|change| region.is_judged_at_the_end(change.0)) {
            if region.kind == Kind::InferredLoop {
                self.require(state, is_same, || GapKind::UnknownConstruct(TOO_WIDE.into()))?;
            } else {
                self.report_stray_write(state, object, is_same);
            }
        }
        Ok(())
    }

    /// Comes before an assumption. One within a clause that is being shown would hide the clause's failure.
    pub(crate) fn guard_clause(&mut self, state: &mut State<'p>, assumed: Term) -> Step<()> {
        if state.phase == Phase::MakingInputs || !super::regions::is_in_clause(state) {
            return Ok(());
        }
        self.require(state, assumed, || GapKind::UnknownConstruct("a clause that assumes something".into()))
    }

    /// Whether the condition speaks only of memory that a contract made arbitrary. Such memory held valid values.
    pub(crate) fn is_about_forgotten(&self, condition: Term) -> bool {
        let (mut pending, mut has_variable) = (vec![condition], false);
        for _ in 0..if self.checked.has_summaries { MOST_PARTS } else { 0 } {
            let Some(term) = pending.pop() else { return has_variable };
            if self.checked.forgotten.contains(&term) || self.arrays.places.contains_key(&term) {
                has_variable = true;
            } else if self.is_plain_variable(term) {
                return false;
            } else {
                pending.extend(self.operands(term));
            }
        }
        false
    }

    /// Each older object that may differ from what it was at the head, with the condition that it does not.
    fn changes_of_turn(&mut self, state: &State<'p>, region: &Region) -> Vec<(ObjectId, Term)> {
        let (memory, mut changes) = (&state.memory, Vec::new());
        let Some(head) = &region.head else { return changes };
        let stack = (0..region.first_slot).map(ObjectId::Stack);
        let statics = memory.statics.iter().map(|entry| ObjectId::Global(entry.0));
        for id in stack.chain((0..region.first_new).map(ObjectId::Heap)).chain(statics) {
            let initial = if let ObjectId::Global(symbol) = id { self.globals.statics.get(&symbol) } else { None };
            let (Some(before), Some(after)) = (head.0.get(id).or(initial).cloned(), memory.get(id)) else { continue };
            let is_exempt = region.has_made(id) || self.is_outside_contracts(id) || after.life == Life::Freed;
            // It stays uninitialised at the head, so whatever relies on an earlier turn's value fails.
            let is_temporary = region.kind == Kind::Loop && is_blank_variable(&before);
            if !is_exempt && !is_temporary && before.contents() != after.contents() {
                changes.push((id, self.is_same_contents(before.contents(), after.contents())));
            }
        }
        changes.retain(|change| change.1 != Term::TRUE);
        changes
    }

    fn is_same_contents(&mut self, before: &Contents, after: &Contents) -> Term {
        if before.log != after.log || before.fill != after.fill {
            return Term::FALSE;
        }
        let (mut is_same, mut from) = (Term::TRUE, 0);
        while let Some(span) = next_difference(before, after, from).filter(|_| is_same != Term::FALSE) {
            let Span::Both { offset, bytes } = span else { return Term::FALSE };
            let [old, new] = [before, after].map(|side| side.read(&mut self.terms, offset, bytes));
            let [old, new] = [old, new].map(|value| value.term(&mut self.terms, 8 * bytes as u8));
            let is_equal = self.terms.eq(old, new);
            (is_same, from) = (self.terms.and(is_same, is_equal), span.end());
        }
        is_same
    }

    fn report_stray_write(&mut self, state: &State<'p>, object: ObjectId, is_same: Term) {
        let [_, Some(path)] = self.solver.branch(&mut self.terms, &state.path, is_same, crate::machine::BRANCH_BUDGET)
        else {
            return;
        };
        let place = self.checked.stray_writes.get(&object).cloned().unwrap_or_else(|| self.place(state));
        let site = Site { place, callee: state.frame.function.symbol, constants: Default::default(), check: None };
        let check = Check::new("frame-write", "a write is outside the modifies clause");
        self.ended.push((State { path, ..state.clone() }, self.failure_at(state, site, check)));
    }
}

fn is_blank_variable(object: &Object) -> bool {
    object.variable == RUST_VARIABLE && object.is_blank()
}
