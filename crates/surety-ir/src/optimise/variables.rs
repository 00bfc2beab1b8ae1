//! Turns reads and writes of variables into SSA values, with parameters only where a variable is live.

use smallvec::SmallVec;

use crate::ssa::{Action, Block, Function, Graph, Origin, Value};

type Numbers = SmallVec<[u32; 4]>;

/// `widths` has an entry for each variable. A variable starts undefined. This leaves aliases to be resolved.
pub(super) fn eliminate(function: &mut Function, graph: &Graph, widths: &[u8]) {
    let mut blocks = std::mem::take(&mut function.blocks);
    let merged = place_parameters(&blocks, graph, widths.len());
    let mut current: Vec<Value> = widths.iter().map(|&bits| function.undefined(bits)).collect();
    // What each write replaced, and how long that record was when each enclosing block began.
    let mut undo: Vec<(u32, Value)> = Vec::new();
    let mut scopes: Vec<(usize, usize)> = Vec::new();
    for index in graph.dominator_preorder() {
        while let Some((_, length)) = scopes.pop_if(|(above, _)| !graph.dominates(*above, index)) {
            undo.drain(length..).rev().for_each(|(variable, value)| current[variable as usize] = value);
        }
        scopes.push((index, undo.len()));
        let block = &mut blocks[index];
        for &variable in &merged[index] {
            let parameter = function.add_value(widths[variable as usize], Origin::Opaque);
            block.parameters.push(parameter);
            undo.push((variable, std::mem::replace(&mut current[variable as usize], parameter)));
        }
        block.statements.retain(|statement| {
            match statement.action {
                Action::Read(value, variable) => function.alias(value, current[variable as usize]),
                Action::Write(value, variable) => {
                    undo.push((variable, std::mem::replace(&mut current[variable as usize], value)));
                }
                _ => return true,
            }
            false
        });
        for target in &mut block.targets {
            target.arguments.extend(merged[target.block].iter().map(|&variable| current[variable as usize]));
        }
    }
    function.blocks = blocks;
}

/// For each block, the variables that need a parameter there.
fn place_parameters(blocks: &[Block], graph: &Graph, count: usize) -> Vec<Numbers> {
    let mut merged = vec![Numbers::new(); blocks.len()];
    let Some(frontiers) = dominance_frontiers(graph, blocks.len()) else { return merged };
    // The blocks that write each variable, and those that read it before they write it.
    let mut mentions = vec![(Numbers::new(), Numbers::new()); count];
    for (index, block) in (0..).zip(blocks) {
        for statement in &block.statements {
            let (Action::Read(_, variable) | Action::Write(_, variable)) = statement.action else { continue };
            let (writers, readers) = &mut mentions[variable as usize];
            if writers.last() != Some(&index) {
                if let Action::Write(..) = statement.action { writers } else { readers }.push(index);
            }
        }
    }
    // Each holds the last variable for which it was true of the block.
    let [mut writes, mut is_live, mut is_merged] = [(); 3].map(|()| vec![u32::MAX; blocks.len()]);
    for (variable, (mut writers, mut readers)) in (0..).zip(mentions) {
        if readers.is_empty() {
            continue;
        }
        writers.iter().for_each(|&block| writes[block as usize] = variable);
        while let Some(block) = readers.pop() {
            if std::mem::replace(&mut is_live[block as usize], variable) != variable {
                let sources = graph.incoming(block as usize).iter().map(|edge| edge.from);
                readers.extend(sources.filter(|&from| writes[from] != variable).map(|from| from as u32));
            }
        }
        while let Some(block) = writers.pop() {
            for &join in &frontiers[block as usize] {
                if is_live[join as usize] == variable
                    && std::mem::replace(&mut is_merged[join as usize], variable) != variable
                {
                    merged[join as usize].push(variable);
                    writers.push(join);
                }
            }
        }
    }
    merged
}

/// Gives nothing if the function has no joins.
fn dominance_frontiers(graph: &Graph, count: usize) -> Option<Vec<Numbers>> {
    let mut frontiers = None;
    for join in (1..count).filter(|&block| graph.incoming(block).len() > 1) {
        let frontiers = frontiers.get_or_insert_with(|| vec![Numbers::new(); count]);
        for edge in graph.incoming(join) {
            let mut block = edge.from;
            while block != graph.immediate_dominator(join) && frontiers[block].last() != Some(&(join as u32)) {
                frontiers[block].push(join as u32);
                block = graph.immediate_dominator(block);
            }
        }
    }
    frontiers
}
