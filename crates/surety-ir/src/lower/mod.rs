//! SSA form to a [`Body`].

mod layout;
mod pieces;
mod registers;

use rustc_hash::FxHashMap;

use crate::body::{
    Body, Call, Callee, CastOp, Constant, Edge, Instruction, Live, Loop, Operand, Position, Register, Switch,
};
use crate::source::Place;
use crate::ssa::{Access, Action, Block, Exit, Expression, Function, Op, Target, Value};
use crate::{Location, Symbol};
use registers::Allocation;

pub(crate) fn lower(mut function: Function, symbol: Symbol) -> Body {
    pieces::expand(&mut function);
    let loops = layout::arrange(&mut function);
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.targets.iter().for_each(|target| predecessors[target.block].push(index));
    }
    let mut allocation = registers::allocate(&function, &predecessors);
    let mut emitter = Emitter {
        function: &function,
        symbol,
        body: Body { register_bits: std::mem::take(&mut allocation.register_bits), ..Body::default() },
        allocation,
        constants: vec![None; function.constant_count()],
        slots: vec![None; function.slots.len()],
        spares: FxHashMap::default(),
    };
    emitter.body.parameters = function.blocks[0].parameters.iter().map(|&value| emitter.register(value)).collect();
    let mut starts: Vec<Position> = function.blocks.iter().map(|block| emitter.block(block)).collect();
    for head in loops.iter().map(|blocks| blocks.start) {
        let live = function.blocks[head].parameters.iter().chain(&emitter.allocation.live_in[head]);
        let named =
            live.filter_map(|&value| Some((starts[head], emitter.register(value), *function.names.get(&value)?)));
        let named: Vec<_> = named.collect();
        emitter.body.names.extend(named);
    }

    let mut body = emitter.body;
    starts.push(body.instructions.len() as Position);
    for edge in &mut body.edges {
        edge.joins = predecessors[edge.target as usize].len() > 1;
        edge.target = starts[edge.target as usize];
    }
    body.loops =
        loops.iter().map(|blocks| Loop { first: starts[blocks.start], last: starts[blocks.end] - 1 }).collect();
    body
}

struct Emitter<'f> {
    function: &'f Function,
    symbol: Symbol,
    /// Until all blocks are written, an edge's target is the number of a block.
    body: Body,
    allocation: Allocation,
    /// The numbers in the body of the constants and slots that it uses.
    constants: Vec<Option<Operand>>,
    slots: Vec<Option<u32>>,
    /// For each width, a register that breaks cycles of moves.
    spares: FxHashMap<u8, Register>,
}

impl Emitter<'_> {
    fn block(&mut self, block: &Block) -> Position {
        let start = self.body.instructions.len() as Position;
        self.note_live();
        for statement in &block.statements {
            let Some(instruction) = self.statement(&statement.action) else { continue };
            self.push(instruction, statement.place);
            if let Instruction::Call { .. } | Instruction::BeginSlot { .. } = instruction {
                self.note_live();
            }
        }
        let exit = self.exit(block);
        self.push(exit, block.exit_place);
        start
    }

    fn push(&mut self, instruction: Instruction, place: Place) {
        self.body.instructions.push(instruction);
        self.body.locations.push(Some(Location { function: self.symbol, place }));
    }

    fn note_live(&mut self) {
        let registers = std::mem::take(&mut self.allocation.live[self.body.live.len()]);
        self.body.live.push(Live { position: self.body.instructions.len() as Position, registers });
    }

    fn statement(&mut self, action: &Action) -> Option<Instruction> {
        let function = self.function;
        Some(match *action {
            Action::Compute(value) => self.computation(value, function.expression(value)?),
            Action::Load(value, Access { address, offset, align, .. }) => {
                let (to, address) = (self.register(value), self.operand(address));
                Instruction::Load { bits: function.bits(value), align, to, address, offset }
            }
            Action::Store(value, Access { address, offset, align, .. }) => {
                let bits = function.bits(value);
                Instruction::Store { bits, align, value: self.operand(value), address: self.operand(address), offset }
            }
            Action::CopyMemory { to, from, length } => {
                Instruction::CopyMemory { to: self.operand(to), from: self.operand(from), length: self.operand(length) }
            }
            Action::FillMemory { to, byte, length } => {
                Instruction::FillMemory { to: self.operand(to), byte: self.operand(byte), length: self.operand(length) }
            }
            Action::Clear(slot) => Instruction::ClearSlot { slot: self.slot(slot) },
            Action::Begin(address) => Instruction::BeginSlot { slot: self.slot(function.as_slot(address)?.0) },
            Action::Check(rule, operands) => {
                Instruction::Check { rule, operands: operands.map(|operand| self.operand(operand)) }
            }
            Action::Call(ref call) => {
                let call = Call {
                    callee: match function.as_constant(call.callee) {
                        Some(Constant::Address { symbol, offset: 0 }) => Callee::Direct(symbol),
                        _ => Callee::Indirect(self.operand(call.callee)),
                    },
                    arguments: call.arguments.iter().map(|&value| self.operand(value)).collect(),
                    argument_bits: call.arguments.iter().map(|&value| function.bits(value)).collect(),
                    results: call.results.iter().map(|&value| self.register(value)).collect(),
                };
                Instruction::Call { call: append(&mut self.body.calls, call) }
            }
            Action::Escape(_) => return None,
            Action::Read(..) | Action::Write(..) => unreachable!("variables do not outlast their pass"),
        })
    }

    fn computation(&mut self, value: Value, expression: Expression) -> Instruction {
        let (to, to_bits) = (self.register(value), self.function.bits(value));
        let bits = self.function.bits(expression.operands[0]);
        let operands @ [first, second, third] = expression.operands.map(|operand| self.operand(operand));
        match expression.op {
            Op::Binary(op) => Instruction::Binary { op, bits, to, left: first, right: second },
            Op::Test(op) => Instruction::Test { op, bits, to, left: first, right: second },
            Op::Unary(op) => Instruction::Unary { op, bits, to, value: first },
            Op::Cast(op) => Instruction::Cast { op, from_bits: bits, to_bits, to, value: first },
            Op::Extract(0) => Instruction::Cast { op: CastOp::Truncate, from_bits: bits, to_bits, to, value: first },
            Op::Float(op) => Instruction::Float { op, bits, to, operands },
            Op::Select => Instruction::Select { bits: to_bits, to, condition: first, then: second, otherwise: third },
            Op::Extract(_) | Op::Concat => unreachable!("pieces have become shifts"),
        }
    }

    fn exit(&mut self, block: &Block) -> Instruction {
        let first = self.body.edges.len() as u32;
        for target in &block.targets {
            let moves = self.moves(target);
            self.body.edges.push(Edge { target: target.block as Position, moves, joins: false });
        }
        match block.exit {
            Exit::Jump => Instruction::Jump { edge: first },
            Exit::Branch(value) => {
                Instruction::Branch { condition: self.operand(value), then: first, otherwise: first + 1 }
            }
            Exit::Switch(value, ref cases) => {
                let cases = cases.iter().map(|&(case, index)| (case, first + index as u32)).collect();
                let switch = append(&mut self.body.switches, Switch { cases, default: first });
                Instruction::Switch { bits: self.function.bits(value), value: self.operand(value), switch }
            }
            Exit::Return(ref values) => {
                let values = values.iter().map(|&value| self.operand(value)).collect();
                Instruction::Return { values: append(&mut self.body.returns, values) }
            }
            Exit::Unreachable => Instruction::Unreachable,
            Exit::Unsupported(ref what) => {
                Instruction::Unsupported { what: append(&mut self.body.unsupported, what.to_string()) }
            }
        }
    }

    /// Orders an edge's simultaneous assignments so that none overwrites what another still has to read.
    fn moves(&mut self, target: &Target) -> Box<[(Register, Operand)]> {
        let parameters = self.function.blocks[target.block].parameters.iter().zip(&target.arguments);
        let mut pending: Vec<_> = parameters.map(|(&to, &from)| (self.register(to), self.operand(from))).collect();
        pending.retain(|(to, from)| to.0 != from.0);
        let mut moves = Vec::with_capacity(pending.len());
        while let Some(&(blocked, _)) = pending.first() {
            if let Some(ready) = pending.iter().rposition(|(to, _)| pending.iter().all(|(_, from)| from.0 != to.0)) {
                moves.push(pending.swap_remove(ready));
                continue;
            }
            let bits = self.body.register_bits[blocked.0 as usize];
            let spare =
                *self.spares.entry(bits).or_insert_with(|| Register(append(&mut self.body.register_bits, bits)));
            moves.push((spare, Operand(blocked.0)));
            pending.iter_mut().filter(|(_, from)| from.0 == blocked.0).for_each(|(_, from)| *from = Operand(spare.0));
        }
        moves.into()
    }

    fn register(&self, value: Value) -> Register {
        self.allocation.registers[value.index()].expect("every defined value has a register")
    }

    fn operand(&mut self, value: Value) -> Operand {
        let Some(mut constant) = self.function.as_constant(value) else { return Operand(self.register(value).0) };
        if let Constant::Slot { slot, .. } = &mut constant {
            *slot = self.slot(*slot);
        }
        *self.constants[value.index()]
            .get_or_insert_with(|| Operand(append(&mut self.body.constants, constant) | Operand::CONSTANT))
    }

    fn slot(&mut self, slot: u32) -> u32 {
        *self.slots[slot as usize]
            .get_or_insert_with(|| append(&mut self.body.slots, self.function.slots[slot as usize]))
    }
}

fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
