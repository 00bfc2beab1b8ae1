//! Liveness, and registers that values share when their lives do not overlap.
//!
//! In SSA form a greedy choice needs the fewest registers, provided that dominators are visited first.

use crate::body::Register;
use crate::ssa::{Action, Block, Function, Value};

pub(super) struct Allocation {
    /// By value.
    pub registers: Vec<Option<Register>>,
    pub register_bits: Vec<u8>,
    /// The live registers at the start of each block and after each call, in order.
    pub live: Vec<Box<[Register]>>,
    /// The values that are live on entry to each block, apart from its parameters.
    pub live_in: Vec<Vec<Value>>,
}

pub(super) fn allocate(function: &Function, predecessors: &[Vec<usize>]) -> Allocation {
    let count = function.value_count();
    let mut allocator = Allocator {
        function,
        result: Allocation {
            registers: vec![None; count],
            register_bits: Vec::new(),
            live: Vec::new(),
            live_in: Vec::new(),
        },
        is_taken: Vec::new(),
        last_uses: vec![(usize::MAX, 0); count],
        flows_to: vec![None; count],
        wishes: vec![None; count],
    };
    for target in function.blocks.iter().flat_map(|block| &block.targets) {
        for (&argument, &parameter) in target.arguments.iter().zip(&function.blocks[target.block].parameters) {
            if !argument.is_constant() {
                allocator.flows_to[argument.index()] = Some(parameter);
            }
        }
    }
    let live_in = live_in(function, predecessors);
    for (index, block) in function.blocks.iter().enumerate() {
        allocator.block(index, block, &live_in);
    }
    Allocation { live_in, ..allocator.result }
}

/// The values that are live on entry to each block, apart from its parameters.
fn live_in(function: &Function, predecessors: &[Vec<usize>]) -> Vec<Vec<Value>> {
    let mut homes = vec![usize::MAX; function.value_count()];
    let mut uses = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let results = block.statements.iter().flat_map(|statement| statement.action.results());
        block.parameters.iter().chain(results).for_each(|value| homes[value.index()] = index);
        let mut note = |value: Value| {
            if !value.is_constant() && homes[value.index()] != index {
                uses.push((value, index));
            }
        };
        block.statements.iter().for_each(|statement| function.for_operands(&statement.action, &mut note));
        block.exit_operands().for_each(note);
    }
    // With one value at a time, a block has been visited if that value is the last in its list.
    uses.sort_unstable();
    let mut live_in = vec![Vec::new(); function.blocks.len()];
    let mut pending = Vec::new();
    for (value, block) in uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if block != homes[value.index()] && live_in[block].last() != Some(&value) {
                live_in[block].push(value);
                pending.extend(&predecessors[block]);
            }
        }
    }
    live_in
}

struct Allocator<'f> {
    function: &'f Function,
    result: Allocation,
    is_taken: Vec<bool>,
    /// The block in which each value was last seen to be used, and the statement there.
    last_uses: Vec<(usize, usize)>,
    /// A parameter that the value is passed to. A move is saved if they share a register.
    flows_to: Vec<Option<Value>>,
    wishes: Vec<Option<Register>>,
}

/// How many parameters ahead to look for a register to share.
const LOOKAHEAD: usize = 4;

impl Allocator<'_> {
    fn block(&mut self, index: usize, block: &Block, live_in: &[Vec<Value>]) {
        let function = self.function;
        let mut note = |value: Value, position| {
            if !value.is_constant() {
                self.last_uses[value.index()] = (index, position);
            }
        };
        for (position, statement) in block.statements.iter().enumerate() {
            function.for_operands(&statement.action, |value| note(value, position));
        }
        let live_out = block.targets.iter().flat_map(|target| &live_in[target.block]).copied();
        block.exit_operands().chain(live_out).for_each(|value| note(value, usize::MAX));

        self.is_taken.fill(false);
        live_in[index].iter().for_each(|&value| self.mark(value, true));
        self.define(&block.parameters, index);
        self.note_live();
        for (position, statement) in block.statements.iter().enumerate() {
            function.for_operands(&statement.action, |value| {
                if !value.is_constant() && self.last_uses[value.index()] == (index, position) {
                    self.mark(value, false);
                }
            });
            self.define(statement.action.results(), index);
            if let Action::Call(_) | Action::Begin(_) = statement.action {
                self.note_live();
            }
        }
    }

    /// Values that are defined together get different registers, even those that are never used.
    fn define(&mut self, values: &[Value], block: usize) {
        for &value in values {
            self.result.registers[value.index()] = self.wished_for(value);
            self.mark(value, true);
        }
        for &value in values {
            let register = self.result.registers[value.index()].unwrap_or_else(|| self.any_free(value));
            self.result.registers[value.index()] = Some(register);
            self.wishes[value.index()] = Some(register);
            self.mark(value, true);
            if let Some(parameter) = self.flows_to[value.index()] {
                self.wishes[parameter.index()].get_or_insert(register);
            }
        }
        for &value in values {
            self.mark(value, self.last_uses[value.index()].0 == block);
        }
    }

    fn wished_for(&self, value: Value) -> Option<Register> {
        let chain = std::iter::successors(Some(value), |value| self.flows_to[value.index()]).take(LOOKAHEAD);
        chain.filter_map(|value| self.wishes[value.index()]).find(|register| !self.is_taken[register.0 as usize])
    }

    fn any_free(&mut self, value: Value) -> Register {
        let bits = self.function.bits(value);
        let mut registers = self.result.register_bits.iter().zip(&self.is_taken);
        let number = registers.position(|(&width, &is_taken)| width == bits && !is_taken).unwrap_or_else(|| {
            self.result.register_bits.push(bits);
            self.is_taken.push(false);
            self.is_taken.len() - 1
        });
        Register(number as u32)
    }

    fn mark(&mut self, value: Value, is_taken: bool) {
        if let Some(register) = self.result.registers[value.index()] {
            self.is_taken[register.0 as usize] = is_taken;
        }
    }

    fn note_live(&mut self) {
        let taken = (0..).zip(&self.is_taken).filter(|&(_, &is_taken)| is_taken);
        self.result.live.push(taken.map(|(number, _)| Register(number)).collect());
    }
}
