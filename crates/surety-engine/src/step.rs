//! The interpreter's loop: the meaning of each instruction.

use surety_ir::{CastOp, Instruction};

use crate::arithmetic::{quick_binary, quick_test};
use crate::machine::{Machine, Step, Stop};
use crate::memory::cell::Cell;
use crate::outcome::GapKind;
use crate::schedule::Pause;
use crate::state::State;
use crate::value::Value;

impl<'p> Machine<'p> {
    /// Runs the state until it forks, ends, or should wait for others.
    pub(crate) fn run(&mut self, state: &mut State<'p>, pause: Pause) -> Stop {
        let started = self.statistics.instructions;
        loop {
            if let Err(stop) = self.step(state, pause, started) {
                return stop;
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, state: &mut State<'p>, pause: Pause, started: u64) -> Step<()> {
        let body = state.frame.function.body;
        self.statistics.instructions += 1;
        match body.instructions[state.frame.position as usize] {
            Instruction::Copy { to, value } => state.set(to, state.get(value)),
            Instruction::Binary { op, bits, to, left, right } => {
                let (left, right) = (state.get(left), state.get(right));
                let result = match quick_binary(op, bits, left, right) {
                    Some(result) => result,
                    None => self.binary(state, op, bits, left, right)?,
                };
                state.set(to, result);
            }
            Instruction::Test { op, bits, to, left, right } => {
                let (left, right) = (state.get(left), state.get(right));
                state.set(to, quick_test(op, bits, left, right).unwrap_or_else(|| self.test(op, bits, left, right)));
            }
            Instruction::Unary { op, bits, to, value } => state.set(to, self.unary(op, bits, state.get(value))),
            Instruction::Cast { op, from_bits, to_bits, to, value } => {
                state.set(to, self.cast(op, from_bits, to_bits, state.get(value)));
            }
            Instruction::Select { bits, to, condition, then, otherwise } => {
                let (then, otherwise) = (state.get(then), state.get(otherwise));
                let result = match self.narrowed(state, state.get(condition)) {
                    Value::Known(0) | Value::Undefined => otherwise,
                    Value::Known(_) => then,
                    Value::Term(condition) => Value::select(&mut self.terms, bits, condition, then, otherwise),
                };
                state.set(to, result);
            }
            Instruction::Float { op, bits, to, operands } => {
                state.set(to, self.float(op, bits, operands.map(|operand| state.get(operand))));
            }
            Instruction::Load { bits, to, address, offset, .. } => {
                let address = state.get(address).offset(&mut self.terms, i64::from(offset) as u64);
                let mut value = self.load(state, address, bits.div_ceil(8).into())?;
                if bits % 8 != 0 {
                    value = self.cast(CastOp::Truncate, bits.next_multiple_of(8), bits, value);
                }
                state.set(to, value);
            }
            Instruction::Store { bits, value, address, offset, .. } => {
                let address = state.get(address).offset(&mut self.terms, i64::from(offset) as u64);
                let mut value = state.get(value);
                if bits % 8 != 0 && value != Value::Undefined {
                    value = self.cast(CastOp::ZeroExtend, bits, bits.next_multiple_of(8), value);
                }
                self.store(state, address, bits.div_ceil(8).into(), value)?;
            }
            Instruction::CopyMemory { to, from, length } => {
                self.copy(state, state.get(to), state.get(from), state.get(length))?;
            }
            Instruction::FillMemory { to, byte, length } => {
                self.fill(state, state.get(to), state.get(byte), state.get(length))?;
            }
            Instruction::ClearSlot { slot } => {
                state.memory.stack[(state.frame.first_slot + slot) as usize].reset(Cell::UNINITIALISED);
            }
            Instruction::Call { call } => return self.call(state, &body.calls[call as usize]),
            Instruction::Return { values } => return self.leave(state, &body.returns[values as usize], pause),
            Instruction::Jump { edge } => {
                // States that wait for one another go round a loop together.
                let is_backward = body.edges[edge as usize].target <= state.frame.position;
                if is_backward && self.statistics.instructions > started + 1 && self.must_wait(state, pause) {
                    return Err(Stop::Paused);
                }
                return self.jump(state, edge, pause);
            }
            Instruction::Branch { condition, then, otherwise } => {
                return match state.get(condition) {
                    Value::Known(known) => self.jump(state, if known != 0 { then } else { otherwise }, pause),
                    condition => self.branch_on(state, condition, [then, otherwise], pause),
                };
            }
            Instruction::Switch { bits, value, switch } => {
                return self.switch(state, bits, state.get(value), &body.switches[switch as usize], pause);
            }
            Instruction::Unreachable => return Err(Stop::undefined_behaviour("code marked unreachable is reached")),
            Instruction::Unsupported { what } => {
                return Err(Stop::gap(GapKind::UnknownConstruct(body.unsupported[what as usize].clone())));
            }
        }
        state.frame.position += 1;
        Ok(())
    }
}
