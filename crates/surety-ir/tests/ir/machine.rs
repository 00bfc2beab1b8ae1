//! A small concrete interpreter. As it runs, it checks what a body promises about widths, liveness and layout.

use std::collections::HashMap;

use surety_ir::{Body, Callee, CastOp, Constant, Definition, Instruction, Operand, Program, Register, Symbol};

use crate::arithmetic::{self, mask};

/// Undefined bits are zero in `value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub value: u128,
    pub undefined: u128,
}

#[derive(Debug, PartialEq)]
pub enum Stop {
    Unreachable,
    Unsupported(String),
    BranchOnUndefined,
}

pub struct Machine<'p> {
    program: &'p Program,
    /// A byte that is absent is undefined.
    memory: HashMap<u64, u8>,
    stack: u64,
    /// The calls to functions that are only declared.
    pub calls: Vec<(String, Vec<Word>)>,
}

struct Frame<'p> {
    body: &'p Body,
    registers: Vec<Option<Word>>,
    slots: Vec<u64>,
}

const SYMBOL_SHIFT: u32 = 16;

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program) -> Machine<'p> {
        let mut machine = Machine { program, memory: HashMap::new(), stack: 1 << 40, calls: Vec::new() };
        for symbol in (0..program.symbol_count()).map(Symbol).filter(|&symbol| !program.is_function(symbol)) {
            let Definition::Global(global) = program.definition(symbol) else { continue };
            let bytes = global.bytes.iter().copied().chain(std::iter::repeat(0));
            machine.memory.extend((address(symbol)..address(symbol) + global.size).zip(bytes));
            for relocation in &global.addresses {
                let target = address(relocation.symbol).wrapping_add_signed(relocation.offset);
                let value = target.wrapping_sub(relocation.relative_to.map_or(0, address));
                machine.store(address(symbol) + relocation.at, relocation.bytes * 8, defined(value.into()));
            }
        }
        machine
    }

    pub fn run(&mut self, name: &str, arguments: &[u128]) -> Result<Vec<Word>, Stop> {
        self.call(self.program.lookup(name).unwrap(), arguments.iter().copied().map(defined).collect())
    }

    fn call(&mut self, symbol: Symbol, arguments: Vec<Word>) -> Result<Vec<Word>, Stop> {
        let body = match self.program.definition(symbol) {
            Definition::Function(body) => body,
            Definition::Missing => {
                self.calls.push((self.program.name(symbol).into(), arguments));
                return Ok(Vec::new());
            }
            other => panic!("cannot call {other:?}"),
        };
        let mut frame = Frame { body, registers: vec![None; body.register_bits.len()], slots: Vec::new() };
        for slot in &body.slots {
            // The address is aligned no better than it must be.
            self.stack = (self.stack + 64).next_multiple_of(u64::from(slot.align) * 2) + u64::from(slot.align);
            frame.slots.push(self.stack);
            self.stack += slot.size;
        }
        frame.set_all(&body.parameters, arguments);
        let mut position = 0;
        loop {
            frame.forget_dead(position);
            let edge = match body.instructions[position as usize] {
                Instruction::Jump { edge } => edge,
                Instruction::Branch { condition, then, otherwise } => {
                    if frame.known(condition, 1)? == 1 {
                        then
                    } else {
                        otherwise
                    }
                }
                Instruction::Switch { bits, value, switch } => {
                    let (switch, value) = (&body.switches[switch as usize], frame.known(value, bits)?);
                    switch
                        .cases
                        .binary_search_by_key(&value, |case| case.0)
                        .map_or(switch.default, |at| switch.cases[at].1)
                }
                Instruction::Return { values } => {
                    return Ok(body.returns[values as usize].iter().map(|&value| frame.get(value)).collect());
                }
                Instruction::Unreachable => return Err(Stop::Unreachable),
                Instruction::Unsupported { what } => {
                    return Err(Stop::Unsupported(body.unsupported[what as usize].clone()));
                }
                instruction => {
                    self.step(&mut frame, instruction)?;
                    position += 1;
                    continue;
                }
            };
            let edge = &body.edges[edge as usize];
            for &(to, from) in &edge.moves {
                frame.set(to, frame.sized(from, body.register_bits[to.0 as usize]));
            }
            position = edge.target;
            assert!(body.live.iter().any(|live| live.position == position), "a block has no liveness");
        }
    }

    fn step(&mut self, frame: &mut Frame, instruction: Instruction) -> Result<(), Stop> {
        match instruction {
            Instruction::Load { bits, to, address, offset, .. } => {
                let address = (frame.known(address, 64)? as u64).wrapping_add_signed(offset.into());
                let bytes = (address..address + u64::from(bits.div_ceil(8))).rev().map(|at| self.memory.get(&at));
                let word = bytes.fold(defined(0), |word, byte| Word {
                    value: word.value << 8 | byte.map_or(0, |&byte| byte.into()),
                    undefined: word.undefined << 8 | byte.map_or(0xff, |_| 0),
                });
                frame.set(to, word);
            }
            Instruction::Store { bits, value, address, offset, .. } => {
                let address = (frame.known(address, 64)? as u64).wrapping_add_signed(offset.into());
                self.store(address, bits, frame.sized(value, bits));
            }
            Instruction::CopyMemory { to, from, length } => {
                let (to, from) = (frame.known(to, 64)? as u64, frame.known(from, 64)? as u64);
                let length = frame.known(length, 64)? as u64;
                let bytes: Vec<_> = (from..from + length).map(|at| self.memory.get(&at).copied()).collect();
                (to..).zip(bytes).for_each(|(at, byte)| self.set_byte(at, byte));
            }
            Instruction::FillMemory { to, byte, length } => {
                let to = frame.known(to, 64)? as u64;
                (to..to + frame.known(length, 64)? as u64).for_each(|at| self.store(at, 8, frame.sized(byte, 8)));
            }
            Instruction::Check { .. } => {}
            Instruction::ClearSlot { slot } | Instruction::BeginSlot { slot } => {
                let start = frame.slots[slot as usize];
                (start..start + frame.body.slots[slot as usize].size).for_each(|at| self.set_byte(at, None));
            }
            Instruction::Call { call } => {
                let call = &frame.body.calls[call as usize];
                let callee = match call.callee {
                    Callee::Direct(symbol) => symbol,
                    Callee::Indirect(pointer) => Symbol((frame.known(pointer, 64)? >> SYMBOL_SHIFT) as u32 - 1),
                };
                let arguments = call.arguments.iter().zip(&call.argument_bits);
                let results = self.call(callee, arguments.map(|(&value, &bits)| frame.sized(value, bits)).collect())?;
                frame.set_all(&call.results, results);
            }
            _ => frame.compute(instruction),
        }
        Ok(())
    }

    fn store(&mut self, address: u64, bits: u8, word: Word) {
        for (at, shift) in (address..).zip((0..bits).step_by(8)) {
            self.set_byte(at, ((word.undefined >> shift) as u8 == 0).then_some((word.value >> shift) as u8));
        }
    }

    fn set_byte(&mut self, at: u64, byte: Option<u8>) {
        match byte {
            Some(byte) => self.memory.insert(at, byte),
            None => self.memory.remove(&at),
        };
    }
}

impl Frame<'_> {
    fn compute(&mut self, instruction: Instruction) {
        let (to, inputs, value) = match instruction {
            Instruction::Copy { to, value } => return self.set(to, self.get(value)),
            Instruction::Cast { op: CastOp::Truncate, from_bits, to, value, .. } => {
                return self.set(to, self.sized(value, from_bits));
            }
            Instruction::Select { bits, to, condition, then, otherwise } => {
                let condition = self.sized(condition, 1);
                let chosen = self.sized(if condition.value == 1 { then } else { otherwise }, bits);
                return self
                    .set(to, Word { undefined: chosen.undefined | condition.undefined.wrapping_neg(), ..chosen });
            }
            Instruction::Binary { op, bits, to, left, right } => {
                let [a, b] = [left, right].map(|operand| self.sized(operand, bits));
                (to, vec![a, b], arithmetic::binary(op, bits, a.value, b.value))
            }
            Instruction::Test { op, bits, to, left, right } => {
                let [a, b] = [left, right].map(|operand| self.sized(operand, bits));
                (to, vec![a, b], arithmetic::test(op, bits, a.value, b.value).into())
            }
            Instruction::Unary { op, bits, to, value } => {
                let a = self.sized(value, bits);
                (to, vec![a], arithmetic::unary(op, bits, a.value))
            }
            Instruction::Cast { op, from_bits, to_bits, to, value } => {
                let a = self.sized(value, from_bits);
                assert_eq!(self.body.register_bits[to.0 as usize], to_bits);
                (to, vec![a], arithmetic::cast(op, from_bits, to_bits, a.value))
            }
            Instruction::Float { op, bits, to, operands } => {
                let words = operands.map(|operand| self.sized(operand, bits));
                (to, words.into(), arithmetic::float(op, bits, words.map(|word| word.value)))
            }
            other => panic!("{other:?} is not a computation"),
        };
        let is_defined = inputs.iter().all(|input| input.undefined == 0);
        self.set(to, Word { value, undefined: if is_defined { 0 } else { u128::MAX } });
    }

    fn forget_dead(&mut self, position: u32) {
        let Ok(found) = self.body.live.binary_search_by_key(&position, |live| live.position) else { return };
        for (number, register) in (0..).zip(&mut self.registers) {
            if self.body.live[found].registers.contains(&Register(number)) {
                assert!(register.is_some(), "r{number} is live at {position}, but has no value");
            } else {
                *register = None;
            }
        }
    }

    fn set(&mut self, register: Register, word: Word) {
        let mask = mask(self.body.register_bits[register.0 as usize]);
        self.registers[register.0 as usize] = Some(Word { value: word.value & mask, undefined: word.undefined & mask });
    }

    fn set_all(&mut self, registers: &[Register], words: Vec<Word>) {
        assert_eq!(registers.len(), words.len());
        registers.iter().zip(words).for_each(|(&register, word)| self.set(register, word));
    }

    fn known(&self, operand: Operand, bits: u8) -> Result<u128, Stop> {
        let word = self.sized(operand, bits);
        if word.undefined == 0 { Ok(word.value) } else { Err(Stop::BranchOnUndefined) }
    }

    fn sized(&self, operand: Operand, bits: u8) -> Word {
        let actual = match self.constant(operand) {
            None => self.body.register_bits[operand.0 as usize],
            Some(Constant::Integer { bits, .. }) => bits,
            Some(Constant::Undefined) => bits,
            Some(_) => 64,
        };
        assert_eq!(actual, bits, "an operand has the wrong width");
        self.get(operand)
    }

    fn get(&self, operand: Operand) -> Word {
        match self.constant(operand) {
            None => self.registers[operand.0 as usize].expect("a dead register is read"),
            Some(Constant::Integer { value, .. }) => defined(value),
            Some(Constant::Address { symbol, offset }) => defined(address(symbol).wrapping_add_signed(offset).into()),
            Some(Constant::Slot { slot, offset }) => {
                defined(self.slots[slot as usize].wrapping_add_signed(offset.into()).into())
            }
            Some(Constant::Undefined) => Word { value: 0, undefined: u128::MAX },
        }
    }

    fn constant(&self, operand: Operand) -> Option<Constant> {
        operand.0.checked_sub(Operand::CONSTANT).map(|index| self.body.constants[index as usize])
    }
}

/// Checks the promises about layout. Says whether the only backward edges are those of the listed loops.
pub fn check_layout(body: &Body) -> bool {
    let mut is_reducible = true;
    for (position, instruction) in (0..).zip(&body.instructions) {
        let edges = match *instruction {
            Instruction::Jump { edge } => vec![edge],
            Instruction::Branch { then, otherwise, .. } => vec![then, otherwise],
            Instruction::Switch { switch, .. } => {
                let switch = &body.switches[switch as usize];
                switch.cases.iter().map(|case| case.1).chain([switch.default]).collect()
            }
            _ => continue,
        };
        for edge in edges.into_iter().map(|edge| &body.edges[edge as usize]) {
            assert_eq!(edge.joins, body.edges.iter().filter(|other| other.target == edge.target).count() > 1);
            let is_latch = body.loops.iter().any(|range| (range.first, range.last) == (edge.target, position));
            is_reducible &= edge.target > position || is_latch;
            for range in body.loops.iter().filter(|range| !(range.first..=range.last).contains(&position)) {
                assert!(!(range.first + 1..=range.last).contains(&edge.target), "a jump into a loop");
            }
        }
    }
    for (index, range) in body.loops.iter().enumerate() {
        let Instruction::Jump { edge } = body.instructions[range.last as usize] else { panic!("a loop has no latch") };
        assert_eq!(body.edges[edge as usize].target, range.first);
        assert!(
            body.loops[..index].iter().all(|o| o.last < range.first || o.first < range.first && range.last < o.last)
        );
    }
    is_reducible
}

fn defined(value: u128) -> Word {
    Word { value, undefined: 0 }
}

fn address(symbol: Symbol) -> u64 {
    u64::from(symbol.0 + 1) << SYMBOL_SHIFT
}
