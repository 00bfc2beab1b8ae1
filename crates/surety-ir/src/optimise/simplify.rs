//! One forward pass that folds expressions and branches, propagates copies, and shares repeated computations.

use rustc_hash::FxHashMap;

use super::fold::{Folded, fold, negated, operands_of, with_integer};
use crate::Program;
use crate::body::{BinaryOp, CastOp, Constant};
use crate::ssa::{Access, Action, Block, Exit, Expression, Function, Graph, Op, Origin, Value};

#[derive(Default)]
pub(super) struct Changes {
    /// The graph is out of date.
    pub edges: bool,
    /// Some values became aliases after their uses were visited.
    pub late_aliases: bool,
}

pub(super) fn simplify(program: &Program, function: &mut Function, graph: &Graph) -> Changes {
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut pass = Pass {
        program,
        graph,
        states: vec![State::default(); blocks.len()],
        homes: vec![u32::MAX; function.value_count()],
        available: FxHashMap::default(),
        conditions: FxHashMap::default(),
        function,
    };
    for index in 0..blocks.len() {
        if pass.enter(&blocks, index) {
            pass.block(&mut blocks[index], index);
        }
    }
    let mut changes = Changes::default();
    for index in 0..blocks.len() {
        if pass.states[index].is_reached && graph.is_loop_entry(index) {
            changes.late_aliases |= pass.fold_parameters(&blocks, index);
        }
    }
    // Edges keep their indices until here, since the graph refers to them.
    for (block, state) in blocks.iter_mut().zip(&pass.states).filter(|(_, state)| state.is_reached) {
        changes.edges |= rewrite_exit(pass.function, block, state.only_target);
    }
    function.blocks = blocks;
    changes
}

/// The index of the target that an exit takes when its operand has this value.
pub(super) fn target_for(exit: &Exit, value: u128) -> usize {
    match exit {
        Exit::Switch(_, cases) => cases.binary_search_by_key(&value, |case| case.0).map_or(0, |found| cases[found].1),
        _ => usize::from(value == 0),
    }
}

struct Pass<'a> {
    program: &'a Program,
    function: &'a mut Function,
    graph: &'a Graph,
    states: Vec<State>,
    /// The block that defines each value that has been visited.
    homes: Vec<u32>,
    available: FxHashMap<(u8, Expression), Value>,
    /// A block in which the condition is known, and its value there.
    conditions: FxHashMap<Value, (usize, bool)>,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_reached: bool,
    /// The nearest join at or above the block. Values are not shared across one, since they would be live there.
    join: usize,
    only_target: Option<usize>,
}

impl Pass<'_> {
    /// Says whether the block may be reached.
    fn enter(&mut self, blocks: &[Block], index: usize) -> bool {
        let mut edges = self.live_edges(index).filter(|&(from, _)| from < index || !self.graph.dominates(index, from));
        let (first, second) = (edges.next(), edges.next());
        drop(edges);
        self.states[index] = State { is_reached: index == 0 || first.is_some(), join: index, only_target: None };
        if let (Some((from, target)), None, false) = (first, second, self.graph.is_loop_entry(index)) {
            self.states[index].join = self.states[from].join;
            if let Exit::Branch(condition) = blocks[from].exit {
                let (condition, is_negated) = self.plain_condition(condition);
                self.conditions.insert(condition, (index, (target == 0) != is_negated));
            }
        }
        if first.is_some() {
            self.fold_parameters(blocks, index);
        }
        self.states[index].is_reached
    }

    /// The blocks that may lead here, with the indices of their targets. Later blocks are assumed to.
    fn live_edges(&self, index: usize) -> impl Iterator<Item = (usize, usize)> {
        self.graph.incoming(index).iter().map(|edge| (edge.from, edge.index)).filter(move |&(from, target)| {
            let state = self.states[from];
            from >= index || state.is_reached && state.only_target.is_none_or(|only| only == target)
        })
    }

    /// Replaces the parameters that always get the same value, and says whether there were any.
    fn fold_parameters(&mut self, blocks: &[Block], index: usize) -> bool {
        let mut found_any = false;
        for (position, &parameter) in blocks[index].parameters.iter().enumerate() {
            if !matches!(self.function.origin(parameter), Origin::Opaque) {
                continue;
            }
            let arguments = self.live_edges(index).map(|(from, target)| &blocks[from].targets[target].arguments);
            let arguments = arguments.map(|arguments| self.function.resolve(arguments[position]));
            if let Some(value) = self.only_value(arguments.filter(|&argument| argument != parameter), index) {
                self.function.alias(parameter, value);
                found_any = true;
            }
        }
        found_any
    }

    fn only_value(&self, mut arguments: impl Iterator<Item = Value>, index: usize) -> Option<Value> {
        let mut only = arguments.next()?;
        let mut skipped_undefined = false;
        for argument in arguments {
            if argument != only {
                skipped_undefined = true;
                match (self.function.is_replaceable(only), self.function.is_replaceable(argument)) {
                    (true, _) => only = argument,
                    (_, true) => {}
                    _ => return None,
                }
            }
        }
        let is_from_above = || {
            only.is_constant() || self.home(only).is_some_and(|home| home != index && self.graph.dominates(home, index))
        };
        (!skipped_undefined && !self.graph.is_loop_entry(index) || is_from_above()).then_some(only)
    }

    fn home(&self, value: Value) -> Option<usize> {
        Some(self.homes[value.index()]).filter(|&home| home != u32::MAX).map(|home| home as usize)
    }

    fn block(&mut self, block: &mut Block, index: usize) {
        block.parameters.iter().for_each(|parameter| self.homes[parameter.index()] = index as u32);
        block.statements.retain_mut(|statement| {
            self.function.replace_operands(&mut statement.action, |function, value| function.resolve(value));
            statement.action.results().iter().for_each(|result| self.homes[result.index()] = index as u32);
            self.statement(&mut statement.action, index)
        });
        block.exit_operands_mut().for_each(|value| *value = self.function.resolve(*value));
        let known = match block.exit {
            Exit::Branch(value) => self.function.as_integer(value).or_else(|| self.known_condition(value, index)),
            Exit::Switch(value, _) => self.function.as_integer(value),
            _ => None,
        };
        self.states[index].only_target = known.map(|known| target_for(&block.exit, known));
    }

    /// Says whether the statement is still needed.
    fn statement(&mut self, action: &mut Action, index: usize) -> bool {
        let (value, replacement) = match action {
            &mut Action::Compute(value) => (value, self.computation(value, index)),
            Action::Load(value, access) => {
                self.fold_address(access);
                (*value, self.constant_load(self.function.bits(*value), *access))
            }
            Action::Store(_, access) => {
                self.fold_address(access);
                return true;
            }
            Action::CopyMemory { length, .. } | Action::FillMemory { length, .. } => {
                return self.function.as_integer(*length) != Some(0);
            }
            &mut Action::Check(rule, operands) => return !super::checks::is_idle(self.function, rule, operands),
            _ => return true,
        };
        replacement.inspect(|&replacement| self.function.alias(value, replacement)).is_none()
    }

    fn computation(&mut self, value: Value, index: usize) -> Option<Value> {
        let (bits, expression) = (self.function.bits(value), self.function.expression(value)?);
        let expression = match fold(self.program, self.function, bits, expression) {
            Folded::Value(other) => return Some(other),
            Folded::Expression(expression) => expression,
        };
        let earlier = self.available.entry((bits, expression)).or_insert(value);
        let home = self.homes[earlier.index()] as usize;
        if *earlier != value && self.states[home].join == self.states[index].join && self.graph.dominates(home, index) {
            return Some(*earlier);
        }
        *earlier = value;
        self.function.set_origin(value, Origin::Computed(expression));
        None
    }

    fn fold_address(&self, access: &mut Access) {
        if let Some((base, distance)) = with_integer(self.function, access.address, BinaryOp::Add)
            && let Some(offset) = i32::try_from(distance as i64).ok().and_then(|by| access.offset.checked_add(by))
        {
            (access.address, access.offset) = (base, offset);
        }
    }

    /// The result of a valid load from a small constant global.
    fn constant_load(&mut self, bits: u8, access: Access) -> Option<Value> {
        let Constant::Address { symbol, offset } = self.function.as_constant(access.address)? else { return None };
        let global = self.program.small_global(symbol).filter(|global| global.constant)?;
        let start = u64::try_from(offset.checked_add(access.offset.into())?).ok()?;
        let end = start + u64::from(bits.div_ceil(8));
        if end > global.size || u32::from(access.align) > global.align || !start.is_multiple_of(access.align.into()) {
            return None;
        }
        if self.function.is_checked && global.undefined.iter().any(|bytes| bytes.start < end && start < bytes.end) {
            return None;
        }
        match global.addresses.iter().find(|address| address.at < end && start < address.at + u64::from(address.bytes))
        {
            Some(address) => (address.at == start && bits == 64 && address.relative_to.is_none()).then(|| {
                self.function.add_constant(64, Constant::Address { symbol: address.symbol, offset: address.offset })
            }),
            None => {
                let bytes = (start..end).rev().map(|at| global.bytes.get(at as usize).copied().unwrap_or(0));
                Some(self.function.integer(bits, bytes.fold(0, |value, byte| value << 8 | u128::from(byte))))
            }
        }
    }

    fn plain_condition(&self, condition: Value) -> (Value, bool) {
        negated(self.function, condition).map_or((condition, false), |plain| (plain, true))
    }

    fn known_condition(&self, condition: Value, index: usize) -> Option<u128> {
        let (condition, is_negated) = self.plain_condition(condition);
        let &(block, holds) = self.conditions.get(&condition)?;
        self.graph.dominates(block, index).then_some((holds != is_negated).into())
    }
}

/// Says whether the block's edges changed.
fn rewrite_exit(function: &Function, block: &mut Block, only_target: Option<usize>) -> bool {
    if let Some(only) = only_target {
        let target = block.targets.swap_remove(only);
        block.jump(target);
        return true;
    }
    let choice = match block.exit {
        Exit::Branch(condition) => negated(function, condition).map(|plain| (plain, [0, 1])),
        Exit::Switch(value, _) => two_valued(function, value),
        _ => None,
    };
    let Some((condition, values)) = choice else { return false };
    block.targets = values.iter().map(|&value| block.targets[target_for(&block.exit, value)].clone()).collect();
    block.exit = Exit::Branch(condition);
    true
}

/// A condition, and the constants that `value` is when it holds and when it does not.
fn two_valued(function: &Function, value: Value) -> Option<(Value, [u128; 2])> {
    if let Some([condition, then, otherwise]) = operands_of(function, value, Op::Select) {
        return Some((condition, [function.as_integer(then)?, function.as_integer(otherwise)?]));
    }
    let narrow = operands_of(function, value, Op::Cast(CastOp::ZeroExtend)).map_or(value, |[narrow, ..]| narrow);
    (function.bits(narrow) == 1).then_some((narrow, [1, 0]))
}
