//! Orders blocks so that states meet: topologically, with each loop's blocks together and its one latch last.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ssa::{Block, Exit, Function, Graph, Origin, Target, Values, reorder};

/// Reorders the blocks, and gives those of each loop, outer loops first.
pub(super) fn arrange(function: &mut Function) -> Vec<Range<usize>> {
    function.blocks.iter_mut().for_each(share_switch_targets);
    let graph = Graph::sorted(function);
    let count = function.blocks.len();
    let Nest { parents, is_header } = Nest::find(&graph, count);

    // Reverse postorder stays topological when a whole loop takes the place of its header.
    let mut members = vec![Vec::new(); count];
    let mut dead_ends = vec![Vec::new(); count];
    for block in 1..count {
        match graph.incoming(block) {
            // A panic is explored as soon as it is found, and not after a loop that may never end.
            [edge] if matches!(function.blocks[block].exit, Exit::Unreachable | Exit::Unsupported(_)) => {
                dead_ends[edge.from].push(block);
            }
            _ => members[parents[block]].push(block),
        }
    }

    let mut order = vec![0];
    order.append(&mut dead_ends[0]);
    let mut loops = Vec::new();
    let mut open = vec![(0, members[0].iter(), 0)];
    while let Some((header, remaining, number)) = open.last_mut() {
        if let Some(&block) = remaining.next() {
            if is_header[block] {
                open.push((block, members[block].iter(), loops.len()));
                loops.push(order.len()..0);
            }
            order.push(block);
            order.append(&mut dead_ends[block]);
            continue;
        }
        if *header != 0 {
            let last = order[order.len() - 1];
            order.extend(add_latch(function, &graph, *header, last));
            loops[*number].end = order.len();
        }
        open.pop();
    }
    reorder(function, &order);
    loops
}

/// The natural loops. The entry block stands for the function as a whole.
struct Nest {
    /// The header of the innermost loop around each block, not counting a loop that it heads.
    parents: Vec<usize>,
    is_header: Vec<bool>,
}

impl Nest {
    fn find(graph: &Graph, count: usize) -> Nest {
        let mut nest = Nest { parents: vec![0; count], is_header: vec![false; count] };
        // Inner headers come later, so going backwards finds inner loops first.
        for header in (1..count).rev() {
            let sources = |block| graph.incoming(block).iter().map(|edge| edge.from);
            let mut pending: Vec<usize> = sources(header).filter(|&from| graph.dominates(header, from)).collect();
            nest.is_header[header] = !pending.is_empty();
            while let Some(mut block) = pending.pop() {
                while nest.parents[block] != 0 {
                    block = nest.parents[block];
                }
                if block != header {
                    nest.parents[block] = header;
                    pending.extend(sources(block));
                }
            }
        }
        nest
    }
}

/// Sends a loop's backward edges through one new block, unless its `last` block already serves.
fn add_latch(function: &mut Function, graph: &Graph, header: usize, last: usize) -> Option<usize> {
    let edges: Vec<_> = graph.incoming(header).iter().filter(|edge| graph.dominates(header, edge.from)).collect();
    if edges.len() == 1 && edges[0].from == last && matches!(function.blocks[last].exit, Exit::Jump) {
        return None;
    }
    let number = function.blocks.len();
    let mut latch = Block { exit_place: function.blocks[edges[0].from].exit_place, ..Block::default() };
    let inputs: Vec<Target> = (edges.iter())
        .map(|edge| std::mem::replace(&mut function.blocks[edge.from].targets[edge.index], Target::new(number)))
        .collect();
    let mut arguments = Values::new();
    for (position, &first) in inputs[0].arguments.iter().enumerate() {
        if inputs.iter().all(|input| input.arguments[position] == first) {
            arguments.push(first);
            continue;
        }
        let parameter = function.add_value(function.bits(first), Origin::Opaque);
        latch.parameters.push(parameter);
        arguments.push(parameter);
        for (edge, input) in edges.iter().zip(&inputs) {
            function.blocks[edge.from].targets[edge.index].arguments.push(input.arguments[position]);
        }
    }
    latch.jump(Target { block: header, arguments });
    function.blocks.push(latch);
    Some(number)
}

fn share_switch_targets(block: &mut Block) {
    let Exit::Switch(_, cases) = &mut block.exit else { return };
    let mut known = FxHashMap::default();
    let mut numbers = Vec::new();
    for target in std::mem::take(&mut block.targets) {
        numbers.push(*known.entry(target).or_insert_with_key(|target| {
            block.targets.push(target.clone());
            block.targets.len() - 1
        }));
    }
    cases.iter_mut().for_each(|(_, index)| *index = numbers[*index]);
}
