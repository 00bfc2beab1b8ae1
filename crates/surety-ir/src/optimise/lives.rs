//! When the variables of a checked function are alive. A use of a dead one must reach the engine as an access to memory.

use crate::ssa::{Action, Function, Graph, Value};

/// Variables are followed this many at a time, one bit each.
const GROUP: usize = u128::BITS as usize;

/// Those of the wanted variables that some path reads or writes outside their lives.
pub(super) fn maybe_used_dead(function: &Function, graph: &Graph, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    let variables: Vec<usize> =
        (0..function.slots.len()).filter(|&slot| function.slots[slot].is_variable && is_wanted(slot)).collect();
    let mut found = Vec::new();
    for slots in variables.chunks(GROUP) {
        let used_dead = Group { function, slots }.used_dead(graph);
        found.extend(slots.iter().enumerate().filter(|(bit, _)| used_dead >> bit & 1 == 1).map(|(_, &slot)| slot));
    }
    found
}

/// Removes the lives of variables that nothing else mentions.
pub(super) fn remove_unused(function: &mut Function) {
    if !function.slots.iter().any(|slot| slot.is_variable) {
        return;
    }
    let mut is_used = vec![false; function.slots.len()];
    let mut blocks = std::mem::take(&mut function.blocks);
    let slot_of = |value| function.as_slot(value).map(|(slot, _)| slot as usize);
    let mut mention = |value| slot_of(value).into_iter().for_each(|slot| is_used[slot] = true);
    for block in &blocks {
        let actions = block.statements.iter().map(|statement| &statement.action);
        for action in actions.filter(|action| !matches!(action, Action::Begin(_))) {
            function.for_operands(action, &mut mention);
        }
        block.exit_operands().for_each(&mut mention);
    }
    for block in &mut blocks {
        block.statements.retain(|statement| match statement.action {
            Action::Begin(address) => slot_of(address).is_some_and(|slot| is_used[slot]),
            _ => true,
        });
    }
    function.blocks = blocks;
}

struct Group<'a> {
    function: &'a Function,
    slots: &'a [usize],
}

impl Group<'_> {
    fn used_dead(&self, graph: &Graph) -> u128 {
        let blocks = &self.function.blocks;
        let mut dead_after = vec![0; blocks.len()];
        let (mut used_dead, mut has_grown) = (0, true);
        while std::mem::take(&mut has_grown) {
            for (index, block) in blocks.iter().enumerate() {
                let at_entry = if index == 0 { u128::MAX } else { 0 };
                let mut dead = graph.incoming(index).iter().fold(at_entry, |set, edge| set | dead_after[edge.from]);
                for statement in &block.statements {
                    match statement.action {
                        Action::Begin(address) => dead &= !self.bit_at(address),
                        Action::Clear(slot) => dead |= self.bit(slot),
                        ref action => {
                            self.function.for_operands(action, |value| used_dead |= dead & self.bit_at(value))
                        }
                    }
                }
                has_grown |= std::mem::replace(&mut dead_after[index], dead) != dead;
            }
        }
        used_dead
    }

    fn bit_at(&self, address: Value) -> u128 {
        self.function.as_slot(address).map_or(0, |(slot, _)| self.bit(slot))
    }

    fn bit(&self, slot: u32) -> u128 {
        self.slots.binary_search(&(slot as usize)).map_or(0, |position| 1 << position)
    }
}
