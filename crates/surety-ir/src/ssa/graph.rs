//! The control-flow graph: its normal form, predecessors and dominators.

use super::{Block, Exit, Function, Origin};

/// Facts about a function whose blocks are all reachable and stand in reverse postorder.
pub(crate) struct Graph {
    nodes: Vec<Node>,
    incoming: Vec<Incoming>,
}

/// The target at `index` of the block `from`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Incoming {
    pub from: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    incoming_start: u32,
    incoming_count: u32,
    dominator: u32,
    /// The block's position in a preorder walk of the dominator tree.
    preorder: u32,
    /// How many blocks it dominates, itself included.
    dominated: u32,
}

/// Empty blocks may form a cycle, so only this many are skipped at a time.
const MAX_SKIPPED: usize = 8;

/// Skips empty blocks, merges straight lines, drops what is unreachable, and sorts the rest.
pub(crate) fn normalise(function: &mut Function) -> Graph {
    if function.blocks.len() > 1 {
        skip_empty_blocks(&mut function.blocks);
        let order = reverse_postorder(&function.blocks);
        let has_aliases = merge_and_sort(function, order);
        if has_aliases {
            function.resolve_aliases();
        }
    }
    Graph::new(&function.blocks)
}

impl Graph {
    /// Sorts the blocks and drops unreachable ones, but changes nothing else.
    pub fn sorted(function: &mut Function) -> Graph {
        let order = reverse_postorder(&function.blocks);
        reorder(function, &order);
        Graph::new(&function.blocks)
    }

    /// Sorted by the block that they come from.
    pub fn incoming(&self, block: usize) -> &[Incoming] {
        let node = &self.nodes[block];
        &self.incoming[node.incoming_start as usize..][..node.incoming_count as usize]
    }

    /// Whether some edge comes from this block or a later one.
    pub fn is_loop_entry(&self, block: usize) -> bool {
        self.incoming(block).last().is_some_and(|edge| edge.from >= block)
    }

    pub fn immediate_dominator(&self, block: usize) -> usize {
        self.nodes[block].dominator as usize
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.nodes[below].preorder.wrapping_sub(self.nodes[above].preorder) < self.nodes[above].dominated
    }

    /// Each block is followed directly by those that it dominates.
    pub fn dominator_preorder(&self) -> Vec<usize> {
        let mut order = vec![0; self.nodes.len()];
        for (block, node) in self.nodes.iter().enumerate() {
            order[node.preorder as usize] = block;
        }
        order
    }

    fn new(blocks: &[Block]) -> Graph {
        let mut nodes = vec![Node::default(); blocks.len()];
        for target in blocks.iter().flat_map(|block| &block.targets) {
            nodes[target.block].incoming_count += 1;
        }
        let mut total = 0;
        for node in &mut nodes {
            node.incoming_start = total;
            total += std::mem::take(&mut node.incoming_count);
        }
        let mut incoming = vec![Incoming::default(); total as usize];
        for (from, block) in blocks.iter().enumerate() {
            for (index, target) in block.targets.iter().enumerate() {
                let node = &mut nodes[target.block];
                incoming[(node.incoming_start + node.incoming_count) as usize] = Incoming { from, index };
                node.incoming_count += 1;
            }
        }
        let mut graph = Graph { nodes, incoming };
        graph.find_dominators();
        graph.number_dominator_tree();
        graph
    }

    /// The algorithm of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let mut is_first_round = true;
        loop {
            let mut needs_another = false;
            for block in 1..self.nodes.len() {
                let known = self.incoming(block).iter().filter(|edge| !is_first_round || edge.from < block);
                let dominator = known.map(|edge| edge.from).reduce(|a, b| self.common_dominator(a, b)).unwrap_or(0);
                needs_another |= if is_first_round {
                    self.is_loop_entry(block)
                } else {
                    dominator != self.immediate_dominator(block)
                };
                self.nodes[block].dominator = dominator as u32;
            }
            if !needs_another {
                return;
            }
            is_first_round = false;
        }
    }

    fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            if a > b {
                a = self.immediate_dominator(a);
            } else {
                b = self.immediate_dominator(b);
            }
        }
        a
    }

    fn number_dominator_tree(&mut self) {
        // Going backwards, each block first gets its distance from the end of its dominator's range.
        for block in (1..self.nodes.len()).rev() {
            self.nodes[block].dominated += 1;
            let Node { dominator, dominated, .. } = self.nodes[block];
            self.nodes[dominator as usize].dominated += dominated;
            self.nodes[block].preorder = self.nodes[dominator as usize].dominated;
        }
        self.nodes[0].dominated += 1;
        for block in 1..self.nodes.len() {
            let above = self.nodes[self.immediate_dominator(block)];
            self.nodes[block].preorder = above.preorder + above.dominated - self.nodes[block].preorder;
        }
    }
}

fn skip_empty_blocks(blocks: &mut [Block]) {
    let is_empty =
        |block: &Block| matches!(block.exit, Exit::Jump) && block.statements.is_empty() && block.parameters.is_empty();
    for from in (0..blocks.len()).rev() {
        for index in 0..blocks[from].targets.len() {
            for _ in 0..MAX_SKIPPED {
                let next = &blocks[blocks[from].targets[index].block];
                if !is_empty(next) {
                    break;
                }
                blocks[from].targets[index] = next.targets[0].clone();
            }
        }
        let block = &mut blocks[from];
        if block.targets.len() > 1 && block.targets.iter().all(|target| *target == block.targets[0]) {
            block.jump(block.targets[0].clone());
        }
    }
}

fn reverse_postorder(blocks: &[Block]) -> Vec<usize> {
    let mut order = Vec::with_capacity(blocks.len());
    let mut seen = vec![false; blocks.len()];
    // The last target is visited first, so that the first one comes first in the result.
    let mut stack = Vec::with_capacity(blocks.len());
    stack.push((0, blocks[0].targets.len()));
    while let Some((block, remaining)) = stack.last_mut() {
        if *remaining == 0 {
            order.push(*block);
            stack.pop();
            continue;
        }
        *remaining -= 1;
        let next = blocks[*block].targets[*remaining].block;
        if !std::mem::replace(&mut seen[next], true) {
            stack.push((next, blocks[next].targets.len()));
        }
    }
    order.reverse();
    order
}

/// Says whether any parameter became an alias.
fn merge_and_sort(function: &mut Function, mut order: Vec<usize>) -> bool {
    let mut entries = vec![0u32; function.blocks.len()];
    for target in order.iter().flat_map(|&block| &function.blocks[block].targets) {
        entries[target.block] += 1;
    }
    let mut has_aliases = false;
    order.retain(|&index| {
        if index != 0 && entries[index] == 0 {
            return false;
        }
        while let Block { exit: Exit::Jump, targets, .. } = &function.blocks[index]
            && entries[targets[0].block] == 1
        {
            let target = targets[0].clone();
            entries[target.block] = 0;
            let mut next = std::mem::take(&mut function.blocks[target.block]);
            for (&parameter, &argument) in next.parameters.iter().zip(&target.arguments) {
                if let Origin::Opaque = function.origin(parameter) {
                    function.alias(parameter, argument);
                    has_aliases = true;
                }
            }
            let block = &mut function.blocks[index];
            block.statements.append(&mut next.statements);
            (block.exit, block.targets, block.exit_place) = (next.exit, next.targets, next.exit_place);
        }
        true
    });
    reorder(function, &order);
    has_aliases
}

/// Keeps only the given blocks, in the given order.
pub(crate) fn reorder(function: &mut Function, order: &[usize]) {
    if order.iter().copied().eq(0..order.len()) {
        return function.blocks.truncate(order.len());
    }
    let mut numbers = vec![0; function.blocks.len()];
    for (number, &block) in order.iter().enumerate() {
        numbers[block] = number;
    }
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    for target in function.blocks.iter_mut().flat_map(|block| &mut block.targets) {
        target.block = numbers[target.block];
    }
}
