//! Removes computations and block parameters that nothing needs.

use super::split::slot_range;
use crate::ssa::{Action, Function, Graph, Value};

pub(super) fn remove(function: &mut Function, graph: &Graph) {
    let is_live = find_live(function, graph);
    let mut blocks = std::mem::take(&mut function.blocks);
    for index in 0..blocks.len() {
        blocks[index].statements.retain(|statement| {
            optional_result(function, &statement.action).is_none_or(|result| is_live[result.index()])
        });
        if index == 0 || blocks[index].parameters.iter().all(|parameter| is_live[parameter.index()]) {
            continue;
        }
        let mut parameters = std::mem::take(&mut blocks[index].parameters);
        for edge in graph.incoming(index) {
            let mut is_kept = parameters.iter().map(|parameter| is_live[parameter.index()]);
            blocks[edge.from].targets[edge.index].arguments.retain(|_| is_kept.next() == Some(true));
        }
        parameters.retain(|parameter| is_live[parameter.index()]);
        blocks[index].parameters = parameters;
    }
    function.blocks = blocks;
}

/// The result of a statement that matters only for its result. A load that might be invalid has to stay.
fn optional_result(function: &Function, action: &Action) -> Option<Value> {
    match *action {
        Action::Compute(value) => Some(value),
        Action::Load(value, access) => {
            slot_range(function, value, access).filter(|span| !function.slots[span.slot].is_variable).map(|_| value)
        }
        _ => None,
    }
}

fn find_live(function: &Function, graph: &Graph) -> Vec<bool> {
    let mut is_live = vec![false; function.value_count()];
    let mut pending = Vec::new();
    let mut mark = |value: Value, pending: &mut Vec<Value>| {
        if !value.is_constant() && !std::mem::replace(&mut is_live[value.index()], true) {
            pending.push(value);
        }
    };
    // Nothing jumps to block 0, so that number also serves for values that are not parameters.
    let mut parameters = vec![(0u32, 0u32); function.value_count()];
    for (index, block) in (0..).zip(&function.blocks) {
        for (position, parameter) in (0..).zip(&block.parameters) {
            parameters[parameter.index()] = (index, position);
        }
        for statement in block.statements.iter().filter(|s| optional_result(function, &s.action).is_none()) {
            function.for_operands(&statement.action, |value| mark(value, &mut pending));
        }
        block.exit.operands().iter().for_each(|&value| mark(value, &mut pending));
    }
    while let Some(value) = pending.pop() {
        if let Some(expression) = function.expression(value) {
            expression.operands.into_iter().for_each(|operand| mark(operand, &mut pending));
            continue;
        }
        let (block, position) = parameters[value.index()];
        for edge in graph.incoming(block as usize) {
            mark(function.blocks[edge.from].targets[edge.index].arguments[position as usize], &mut pending);
        }
    }
    is_live
}
