//! Removes the clearing of slots that have not been mentioned since they were last cleared.
//!
//! Each level of inlining clears a callee's slots again, and most lifetime markers are for slots that start clear.

use crate::ssa::{Action, Block, Function, Graph, Value};

/// Slots are followed this many at a time, one bit each.
const GROUP: usize = u128::BITS as usize;

pub(super) fn remove_redundant(function: &mut Function, graph: &Graph) {
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut cleared: Vec<u32> = (blocks.iter().flat_map(|block| &block.statements))
        .filter_map(|statement| if let Action::Clear(slot) = statement.action { Some(slot) } else { None })
        .collect();
    cleared.sort_unstable();
    cleared.dedup();
    for slots in cleared.chunks(GROUP) {
        Group { function, slots }.remove_redundant(&mut blocks, graph);
    }
    function.blocks = blocks;
}

struct Group<'a> {
    function: &'a Function,
    slots: &'a [u32],
}

impl Group<'_> {
    fn remove_redundant(&self, blocks: &mut [Block], graph: &Graph) {
        // What a block leaves mentioned if none were before it, and if all were.
        let effects: Vec<[u128; 2]> = (blocks.iter())
            .map(|block| {
                let passed = block.exit_operands().fold(0, |set, value| set | self.mentioned(value));
                [0, u128::MAX]
                    .map(|set| block.statements.iter().fold(set, |set, s| self.after(set, &s.action)) | passed)
            })
            .collect();
        let mut before = vec![0; blocks.len()];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for index in 1..blocks.len() {
                let after = |from: usize| effects[from][0] | before[from] & effects[from][1];
                let set = graph.incoming(index).iter().fold(0, |set, edge| set | after(edge.from));
                has_grown |= std::mem::replace(&mut before[index], set) != set;
            }
        }
        for (block, mut set) in blocks.iter_mut().zip(before) {
            block.statements.retain(|statement| {
                let is_redundant = matches!(statement.action, Action::Clear(slot) if self.bit(slot) & !set != 0);
                set = self.after(set, &statement.action);
                !is_redundant
            });
        }
    }

    fn after(&self, mut set: u128, action: &Action) -> u128 {
        match *action {
            Action::Clear(slot) => set &= !self.bit(slot),
            _ => self.function.for_operands(action, |value| set |= self.mentioned(value)),
        }
        set
    }

    fn mentioned(&self, value: Value) -> u128 {
        self.function.as_slot(value).map_or(0, |(slot, _)| self.bit(slot))
    }

    fn bit(&self, slot: u32) -> u128 {
        self.slots.binary_search(&slot).map_or(0, |position| 1 << position)
    }
}
