//! A body as text, for debugging.

use std::fmt;

use crate::body::{Body, Callee, Constant, Instruction, Operand, Register};
use crate::{Program, Symbol};

impl Body {
    /// Like `Display`, with names in place of the numbers of symbols.
    pub fn display<'a>(&'a self, program: &'a Program) -> impl fmt::Display + 'a {
        Listing { body: self, program: Some(program) }
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Listing { body: self, program: None }.fmt(f)
    }
}

struct Listing<'a> {
    body: &'a Body,
    program: Option<&'a Program>,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.body;
        writeln!(f, "parameters ({})", registers(&body.parameters))?;
        for (number, slot) in body.slots.iter().enumerate() {
            writeln!(f, "slot{number}: {} bytes, align {}", slot.size, slot.align)?;
        }
        for range in &body.loops {
            writeln!(f, "loop {}..={}", range.first, range.last)?;
        }
        let mut live = body.live.iter().peekable();
        for (position, instruction) in (0..).zip(&body.instructions) {
            write!(f, "{position:>4}  {}", self.instruction(*instruction))?;
            match live.next_if(|live| live.position == position) {
                Some(live) => writeln!(f, "    ; live ({})", registers(&live.registers))?,
                None => writeln!(f)?,
            }
        }
        Ok(())
    }
}

impl Listing<'_> {
    fn instruction(&self, instruction: Instruction) -> String {
        let body = self.body;
        let compute = |to: Register, op: &dyn fmt::Debug, bits: u8, operands: &[Operand]| {
            format!("r{} = {op:?}.{bits} {}", to.0, self.operands(operands))
        };
        match instruction {
            Instruction::Copy { to, value } => format!("r{} = {}", to.0, self.operand(value)),
            Instruction::Binary { op, bits, to, left, right } => compute(to, &op, bits, &[left, right]),
            Instruction::Test { op, bits, to, left, right } => compute(to, &op, bits, &[left, right]),
            Instruction::Unary { op, bits, to, value } => compute(to, &op, bits, &[value]),
            Instruction::Cast { op, from_bits, to_bits, to, value } => {
                format!("{} to {to_bits}", compute(to, &op, from_bits, &[value]))
            }
            Instruction::Select { bits, to, condition, then, otherwise } => {
                compute(to, &format_args!("Select"), bits, &[condition, then, otherwise])
            }
            Instruction::Float { op, bits, to, operands } => compute(to, &format_args!("Float{op:?}"), bits, &operands),
            Instruction::Load { bits, to, address, offset, .. } => {
                format!("r{} = Load.{bits} [{}]", to.0, displaced(self.operand(address), offset.into()))
            }
            Instruction::Store { bits, value, address, offset, .. } => {
                format!("Store.{bits} [{}], {}", displaced(self.operand(address), offset.into()), self.operand(value))
            }
            Instruction::CopyMemory { to, from, length } => {
                format!("CopyMemory {}", self.operands(&[to, from, length]))
            }
            Instruction::FillMemory { to, byte, length } => {
                format!("FillMemory {}", self.operands(&[to, byte, length]))
            }
            Instruction::ClearSlot { slot } => format!("ClearSlot slot{slot}"),
            Instruction::BeginSlot { slot } => format!("BeginSlot slot{slot}"),
            Instruction::Check { rule, operands } => format!("Check {rule:?} {}", self.operands(&operands)),
            Instruction::Call { call } => {
                let call = &body.calls[call as usize];
                let callee = match call.callee {
                    Callee::Direct(symbol) => self.symbol(symbol),
                    Callee::Indirect(operand) => self.operand(operand),
                };
                format!("({}) = Call {callee}({})", registers(&call.results), self.operands(&call.arguments))
            }
            Instruction::Jump { edge } => format!("Jump {}", self.edge(edge)),
            Instruction::Branch { condition, then, otherwise } => {
                format!("Branch {} ? {} : {}", self.operand(condition), self.edge(then), self.edge(otherwise))
            }
            Instruction::Switch { bits, value, switch } => {
                let switch = &body.switches[switch as usize];
                let cases = list(switch.cases.iter().map(|&(case, edge)| format!("{case} => {}", self.edge(edge))));
                format!("Switch.{bits} {} {{ {cases}, _ => {} }}", self.operand(value), self.edge(switch.default))
            }
            Instruction::Return { values } => format!("Return ({})", self.operands(&body.returns[values as usize])),
            Instruction::Unreachable => "Unreachable".into(),
            Instruction::Unsupported { what } => format!("Unsupported: {}", body.unsupported[what as usize]),
        }
    }

    fn edge(&self, edge: u32) -> String {
        let edge = &self.body.edges[edge as usize];
        let moves = list(edge.moves.iter().map(|&(to, from)| format!("r{} = {}", to.0, self.operand(from))));
        if moves.is_empty() { edge.target.to_string() } else { format!("{} [{moves}]", edge.target) }
    }

    fn operands(&self, operands: &[Operand]) -> String {
        list(operands.iter().map(|&operand| self.operand(operand)))
    }

    fn operand(&self, operand: Operand) -> String {
        if operand.0 & Operand::CONSTANT == 0 {
            return format!("r{}", operand.0);
        }
        match self.body.constants[(operand.0 & !Operand::CONSTANT) as usize] {
            Constant::Integer { value, .. } => value.to_string(),
            Constant::Address { symbol, offset } => displaced(self.symbol(symbol), offset),
            Constant::Slot { slot, offset } => displaced(format!("slot{slot}"), offset.into()),
            Constant::Undefined => "undefined".into(),
        }
    }

    fn symbol(&self, symbol: Symbol) -> String {
        format!("@{}", self.program.map_or_else(|| symbol.0.to_string(), |program| program.demangled(symbol)))
    }
}

fn displaced(base: String, offset: i64) -> String {
    if offset == 0 { base } else { format!("{base}{offset:+}") }
}

fn registers(registers: &[Register]) -> String {
    list(registers.iter().map(|register| format!("r{}", register.0)))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
