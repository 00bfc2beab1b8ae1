//! Finding the dead objects that nothing points to any more.
//!
//! Their places can be used again, so that states which hold the same things hold them at the same addresses, and merge.
//! The search is conservative: whatever looks like an address counts as one.

use std::ops::RangeInclusive;

use surety_ir::Instruction;
use surety_term::{Node, Term};

use crate::machine::Machine;
use crate::memory::address::{OFFSET_BITS, ObjectId};
use crate::memory::cell::Cell;
use crate::memory::log::Source;
use crate::memory::{Life, Object};
use crate::state::State;
use crate::value::Value;

/// Places from here on are not used twice, which keeps ordinary constants from looking like addresses.
const MOST_PLACES: usize = 1 << 16;
/// Each dead object pays for a search of this many cells. An object counts as `CELLS_OF_OBJECT`.
const CELLS_PER_DEATH: usize = 1 << 14;
const CELLS_OF_OBJECT: usize = 128;
const NUMBER_BITS: u8 = 64 - OFFSET_BITS as u8;

impl<'p> Machine<'p> {
    /// The state stands at a call, or at the start of a variable's life.
    pub(super) fn sweep_before_allocation(&mut self, state: &mut State<'p>) {
        if !is_worth_sweeping(state) {
            return;
        }
        let frame = state.frame;
        let is_call = matches!(frame.function.body.instructions[frame.position as usize], Instruction::Call { .. });
        if let Some(live) = state.live_from(frame.position + 1, if is_call { &frame.call().results } else { &[] }) {
            self.sweep(state, &live);
        }
    }

    /// A dead object keeps a state from merging with one that has a live object in its place.
    pub(crate) fn sweep_before_merge(&mut self, states: &mut [State<'p>], live: &[(usize, u8)]) {
        if states.iter().all(|state| state.memory.unswept == 0) {
            return;
        }
        let mut is_taken = vec![false; states.iter().map(|state| state.memory.heap.len()).max().unwrap_or(0)];
        for state in &*states {
            is_taken.iter_mut().zip(&state.memory.heap).for_each(|(is, object)| *is |= object.life != Life::Freed);
        }
        for state in states {
            let mut places = state.memory.heap.iter().zip(&is_taken);
            if places.any(|(object, &is_taken)| is_taken && object.is_dangling()) && is_worth_sweeping(state) {
                self.sweep(state, live);
            }
        }
    }

    fn sweep(&mut self, state: &mut State<'p>, live: &[(usize, u8)]) {
        // A value that stands for many turns may be an address without looking like one.
        if self.induction.is_some() {
            return;
        }
        let mut is_named = vec![false; state.memory.heap.len().min(MOST_PLACES)];
        let mut terms = Vec::new();
        for &(index, _) in live {
            match state.registers[index] {
                Value::Known(address) => mark(&mut is_named, number_of(address)..=number_of(address)),
                Value::Term(term) => terms.push(term),
                Value::Undefined | Value::Poison => {}
            }
        }
        for contents in state.memory.objects().map(Object::contents) {
            search(&contents.cells, &mut is_named, &mut terms);
            terms.extend(contents.log.iter().filter_map(|write| match write.source {
                Source::Scalar(term) => Some(term),
                Source::Array { .. } => None,
            }));
            self.other_effort += 1 + contents.cells.len() as u64 / 8;
        }
        for term in terms {
            if let Some(numbers) = self.numbers_in(state, term) {
                mark(&mut is_named, numbers);
            }
        }
        // A contract keeps the memory of its start, and tells new objects by their places.
        let first = state.regions.last().map_or(0, |region| region.first_new);
        let memory = &mut state.memory;
        memory.unswept = 0;
        for (index, (object, is_named)) in memory.heap.iter_mut().zip(is_named).enumerate() {
            if object.is_dangling() && (is_named || index < first) {
                memory.unswept = 1;
            } else if object.is_dangling() {
                *object = Object::FREED;
                memory.lowest_free = memory.lowest_free.min(index);
            }
        }
    }

    /// The objects that a term may point to.
    fn numbers_in(&mut self, state: &State<'p>, term: Term) -> Option<RangeInclusive<u64>> {
        if !self.holds_address(term) {
            return None;
        }
        if self.terms.bits(term) != 64 {
            return Some(0..=u64::MAX);
        }
        let term = self.without_poison(Value::Term(term)).term(&mut self.terms, 64);
        let range = self.solver.range(&self.terms, &state.path, term);
        Some(number_of(range.min() as u64)..=number_of((range.max() as u64).min(i64::MAX as u64)))
    }

    fn holds_address(&mut self, term: Term) -> bool {
        let (terms, known) = (&self.terms, &mut self.checked.holds_address);
        for next in (known.len() as u32..=term.index()).map(Term::from_index) {
            let bits = terms.bits(next);
            let holds = match (terms.node(next), terms.as_constant(next)) {
                _ if bits < NUMBER_BITS => false,
                (_, Some(constant)) => [constant >> (bits - NUMBER_BITS), u128::from(constant as u64 >> OFFSET_BITS)]
                    .into_iter()
                    .any(|number| (number as u64).wrapping_sub(first_number()) < MOST_PLACES as u64),
                (Node::Variable(_), _) => false,
                (node, _) => node.operands().any(|operand| known[operand.index() as usize]),
            };
            known.push(holds);
        }
        known[term.index() as usize]
    }
}

fn is_worth_sweeping(state: &State<'_>) -> bool {
    let mut allowance = state.memory.unswept * CELLS_PER_DEATH;
    let mut costs = state.memory.objects().map(|object| CELLS_OF_OBJECT + object.contents().cells.len());
    allowance > 0 && costs.all(|cost| allowance.checked_sub(cost).map(|rest| allowance = rest).is_some())
}

/// Marks the addresses that known bytes spell, at any alignment, and collects the terms.
fn search(cells: &[Cell], is_named: &mut [bool], terms: &mut Vec<Term>) {
    let highest_byte = (first_number() >> 16) as u8;
    for (index, cell) in cells.iter().enumerate() {
        if let Some((term, _)) = cell.term() {
            if terms.last() != Some(&term) {
                terms.push(term);
            }
        } else if cell.byte().is_some_and(|byte| byte.wrapping_sub(highest_byte) <= 1)
            && let Some(number) = index.checked_sub(2).and_then(|start| Cell::known(&cells[start..=index]))
        {
            mark(is_named, number..=number);
        }
    }
}

fn mark(is_named: &mut [bool], numbers: RangeInclusive<u64>) {
    let start = numbers.start().saturating_sub(first_number());
    let end = numbers.end().saturating_add(1).saturating_sub(first_number()).min(is_named.len() as u64);
    is_named.get_mut(start as usize..end as usize).unwrap_or_default().fill(true);
}

/// A pointer may stand a little before its object.
fn number_of(address: u64) -> u64 {
    address.saturating_add(1 << 32) >> OFFSET_BITS
}

fn first_number() -> u64 {
    ObjectId::Heap(0).address() >> OFFSET_BITS
}
