//! Replaces calls to small functions with their optimised bodies.

use crate::body::{BinaryOp, Constant};
use crate::module::Kind;
use crate::source::Place;
use crate::ssa::{Action, Block, Call, Exit, Function, Statement, Target, Value};
use crate::{Name, Program, Symbol};

/// Longer callees are not even read, since they might never run.
const MAX_LINES: u32 = 400;
/// A library is mostly optimised code, where LLVM has already inlined what was worth it.
const MAX_LIBRARY_LINES: u32 = 40;
const MAX_SIZE: usize = 100;
/// A callee that is given a slot's address is worth more, since inlining it may let the slot be promoted.
const MAX_SIZE_WITH_SLOT: usize = 300;
const MAX_GROWTH: usize = 3000;

/// The callees that might be worth inlining, judged without reading them. The list is sorted.
pub(crate) fn inlining_candidates(program: &Program, function: &Function) -> Vec<Symbol> {
    let statements = function.blocks.iter().filter(|block| goes_on(block)).flat_map(|block| &block.statements);
    let mut callees: Vec<Symbol> =
        statements.filter_map(|statement| direct_call(function, statement)).map(|(callee, _)| callee).collect();
    callees.sort_unstable();
    callees.dedup();
    callees.retain(|&callee| {
        let (module, entry) = program.entry(callee);
        let max_lines = if module.is_library() { MAX_LIBRARY_LINES } else { MAX_LINES };
        entry.kind == Kind::Function && !entry.is_out_of_line && entry.lines <= max_lines && program.may_inline(callee)
    });
    callees
}

pub(super) fn inline<'p>(function: &mut Function, optimised: impl Fn(Symbol) -> Option<&'p Function>) {
    let mut allowance = MAX_GROWTH;
    for mut index in 0..function.blocks.len() {
        if !goes_on(&function.blocks[index]) {
            continue;
        }
        for statement in std::mem::take(&mut function.blocks[index].statements) {
            if let Some((symbol, call)) = direct_call(function, &statement)
                && let Some(callee) = optimised(symbol)
                && !callee.has_contract
                && size(callee) <= allowance.min(max_size(function, call))
                && signatures_match(function, call, callee)
                && let Some(first_place) = function.places.add_inlined(symbol, &callee.places, statement.place)
            {
                allowance -= size(callee);
                index = splice(function, index, call, statement.place, Copier::new(callee, first_place));
            } else {
                function.blocks[index].statements.push(statement);
            }
        }
    }
}

/// A block that does not is on its way to a panic, and runs at most once.
fn goes_on(block: &Block) -> bool {
    !matches!(block.exit, Exit::Unreachable | Exit::Unsupported(_))
}

fn direct_call<'s>(function: &Function, statement: &'s Statement) -> Option<(Symbol, &'s Call)> {
    let Action::Call(call) = &statement.action else { return None };
    let Constant::Address { symbol, offset: 0 } = function.as_constant(call.callee)? else { return None };
    Some((symbol, call))
}

fn size(function: &Function) -> usize {
    function.blocks.iter().map(|block| block.statements.len() + 1).sum()
}

fn max_size(function: &Function, call: &Call) -> usize {
    let base = |value| super::fold::with_integer(function, value, BinaryOp::Add).map_or(value, |(base, _)| base);
    let passes_slot = call.arguments.iter().any(|&argument| function.as_slot(base(argument)).is_some());
    if passes_slot { MAX_SIZE_WITH_SLOT } else { MAX_SIZE }
}

fn signatures_match(function: &Function, call: &Call, callee: &Function) -> bool {
    let are_alike = |ours: &[Value], theirs: &[Value]| {
        ours.iter().map(|&value| function.bits(value)).eq(theirs.iter().map(|&value| callee.bits(value)))
    };
    are_alike(&call.arguments, &callee.blocks[0].parameters)
        && callee.blocks.iter().all(|block| match &block.exit {
            Exit::Return(values) => are_alike(&call.results, values),
            _ => true,
        })
}

/// Ends block `index` with a jump to a copy of the callee. Gives the new block that it returns to, which takes the exit.
fn splice(function: &mut Function, index: usize, call: &Call, place: Place, mut copier: Copier) -> usize {
    let (entry, first_slot) = (function.blocks.len(), function.slots.len() as u32);
    let after = entry + copier.callee.blocks.len();
    for block in &copier.callee.blocks {
        let mut block = copier.block(function, block);
        block.targets.iter_mut().for_each(|target| target.block += entry);
        if let Exit::Return(values) = &mut block.exit {
            let arguments = std::mem::take(values);
            block.jump(Target { block: after, arguments });
        }
        function.blocks.push(block);
    }
    let clears = (first_slot..function.slots.len() as u32).map(|slot| Statement { action: Action::Clear(slot), place });
    let before = &mut function.blocks[index];
    before.statements.extend(clears.clone());
    let continuation = Block {
        parameters: call.results.clone(),
        statements: clears.collect(),
        exit: std::mem::take(&mut before.exit),
        targets: std::mem::take(&mut before.targets),
        exit_place: std::mem::replace(&mut before.exit_place, place),
    };
    before.jump(Target { block: entry, arguments: call.arguments.clone() });
    function.blocks.push(continuation);
    after
}

/// Gives the caller its own version of each value, constant and slot that the callee still uses.
struct Copier<'c> {
    callee: &'c Function,
    first_place: Place,
    values: Vec<Option<Value>>,
    constants: Vec<Option<Value>>,
    slots: Vec<Option<u32>>,
}

impl<'c> Copier<'c> {
    fn new(callee: &'c Function, first_place: Place) -> Copier<'c> {
        let (values, constants) = (vec![None; callee.value_count()], vec![None; callee.constant_count()]);
        Copier { callee, first_place, values, constants, slots: vec![None; callee.slots.len()] }
    }

    fn block(&mut self, function: &mut Function, block: &Block) -> Block {
        let mut block = block.clone();
        block.parameters.iter_mut().for_each(|value| *value = self.value(function, *value));
        for statement in &mut block.statements {
            statement.place += self.first_place;
            statement.action.results_mut().iter_mut().for_each(|value| *value = self.value(function, *value));
            if let Action::Clear(slot) = &mut statement.action {
                *slot = self.slot(function, *slot);
            }
        }
        block.exit_place += self.first_place;
        function.replace_in_block(&mut block, |function, value| self.value(function, value));
        block
    }

    /// A new value's expression still has the callee's operands, until its statement is rewritten.
    fn value(&mut self, function: &mut Function, value: Value) -> Value {
        let bits = self.callee.bits(value);
        let Some(mut constant) = self.callee.as_constant(value) else {
            return *self.values[value.index()].get_or_insert_with(|| {
                let copy = function.add_value(bits, self.callee.origin(value));
                // What one of the caller's variables calls a value says more.
                let name = self.callee.names.get(&value).map(|&name| Name { is_of_slot: false, ..name });
                function.names.extend(name.map(|name| (copy, name)));
                copy
            });
        };
        if let Constant::Slot { slot, .. } = &mut constant {
            *slot = self.slot(function, *slot);
        }
        *self.constants[value.index()].get_or_insert_with(|| function.add_constant(bits, constant))
    }

    fn slot(&mut self, function: &mut Function, slot: u32) -> u32 {
        *self.slots[slot as usize].get_or_insert_with(|| function.add_slot(self.callee.slots[slot as usize]))
    }
}
