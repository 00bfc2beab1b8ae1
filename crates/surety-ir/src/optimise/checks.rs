//! Removes the checks that cannot fail.

use rustc_hash::FxHashMap;

use crate::body::{BinaryOp, Rule, Slot, UnaryOp};
use crate::ssa::{Action, Function, Graph, Op, Value};

/// Whether the operands alone show that the check does nothing.
pub(super) fn is_idle(function: &Function, rule: Rule, [first, second]: [Value; 2]) -> bool {
    let slot_at = |address| function.as_slot(address).map(|(slot, offset)| (function.slots[slot as usize], offset));
    match rule {
        Rule::Initialised => first.is_constant() && !function.is_undefined(first),
        Rule::Holds(_) => function.as_integer(first) == Some(1),
        Rule::Within => {
            let is_inside = |address| {
                slot_at(address).is_some_and(|(slot, offset)| u64::try_from(offset).is_ok_and(|at| at <= slot.size))
            };
            let [from, to] = [first, second].map(|address| function.as_slot(address).map(|(slot, _)| slot));
            first == second || from == to && is_inside(first) && is_inside(second)
        }
        Rule::Spans => function.as_integer(second).is_some_and(|size| {
            let fits =
                |(slot, offset): (Slot, i32)| u128::try_from(offset).is_ok_and(|at| at + size <= slot.size.into());
            size == 0 || slot_at(first).is_some_and(fits)
        }),
        Rule::Aligned => slot_at(first).zip(function.as_integer(second)).is_some_and(|((slot, offset), align)| {
            align <= slot.align.into() && (offset as u128).is_multiple_of(align)
        }),
        Rule::Masked => {
            let op = function.expression(first).map(|expression| expression.op);
            let may_be_address = matches!(op, None | Some(Op::Select | Op::Binary(BinaryOp::Add | BinaryOp::Sub)));
            let sees_nothing = slot_at(first).zip(function.as_integer(second));
            !may_be_address
                || function.as_integer(first).is_some()
                || sees_nothing.is_some_and(|((slot, _), mask)| mask < slot.align.into())
        }
    }
}

/// Removes each check for initialisation that follows from others.
pub(super) fn remove_redundant(function: &mut Function, graph: &Graph) {
    let is_vetted = vetted_at_source(function);
    let is_doubtful = doubtful(function, &is_vetted);
    let mut checked_in: FxHashMap<Value, usize> = FxHashMap::default();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        block.statements.retain(|statement| {
            let Action::Check(Rule::Initialised, [value, _]) = statement.action else { return true };
            if value.is_constant() {
                return true;
            }
            let is_repeated = checked_in.get(&value).is_some_and(|&earlier| graph.dominates(earlier, index));
            let is_needed = !is_repeated && (is_vetted[value.index()] || is_doubtful[value.index()]);
            if is_needed {
                checked_in.insert(value, index);
            }
            is_needed
        });
    }
}

/// The parameters, loads and results of calls that are checked in the block that they come from.
fn vetted_at_source(function: &Function) -> Vec<bool> {
    let mut sources = vec![usize::MAX; function.value_count()];
    let mut is_vetted = vec![false; function.value_count()];
    function.blocks[0].parameters.iter().for_each(|parameter| sources[parameter.index()] = 0);
    for (index, block) in function.blocks.iter().enumerate() {
        for statement in &block.statements {
            match &statement.action {
                Action::Check(Rule::Initialised, [value, _]) if !value.is_constant() => {
                    is_vetted[value.index()] |= sources[value.index()] == index;
                }
                Action::Compute(_) => {}
                action => action.results().iter().for_each(|result| sources[result.index()] = index),
            }
        }
    }
    is_vetted
}

/// The values that may hold uninitialised bits.
fn doubtful(function: &Function, is_vetted: &[bool]) -> Vec<bool> {
    let mut is_doubtful = vec![false; function.value_count()];
    let test = |is_doubtful: &[bool], value: Value| match value.is_constant() {
        true => function.is_undefined(value),
        false => is_doubtful[value.index()],
    };
    for parameter in &function.blocks[0].parameters {
        is_doubtful[parameter.index()] = !is_vetted[parameter.index()];
    }
    let mut goes_on = true;
    while std::mem::take(&mut goes_on) {
        for (index, block) in function.blocks.iter().enumerate() {
            for &result in block.statements.iter().flat_map(|statement| statement.action.results()) {
                is_doubtful[result.index()] = match function.expression(result) {
                    Some(expression) if expression.op == Op::Unary(UnaryOp::Freeze) => false,
                    Some(expression) => expression.operands.iter().any(|&operand| test(&is_doubtful, operand)),
                    None => !is_vetted[result.index()],
                };
            }
            for target in &block.targets {
                for (parameter, &argument) in function.blocks[target.block].parameters.iter().zip(&target.arguments) {
                    if test(&is_doubtful, argument) && !std::mem::replace(&mut is_doubtful[parameter.index()], true) {
                        goes_on |= target.block <= index;
                    }
                }
            }
        }
    }
    is_doubtful
}
