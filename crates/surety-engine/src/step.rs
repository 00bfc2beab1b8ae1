//! The interpreter's loop: the meaning of each instruction.

use surety_ir::{CastOp, Instruction, Operand, Rule};

use crate::arithmetic::{quick_binary, quick_cast, quick_test};
use crate::machine::{Machine, Step, Stop};
use crate::outcome::GapKind;
use crate::schedule::Pause;
use crate::state::State;
use crate::value::Value;

impl<'p> Machine<'p> {
    /// Runs the state until it forks, ends, or should wait for others.
    pub(crate) fn run(&mut self, state: &mut State<'p>, pause: Pause) -> Stop {
        let started = self.statistics.instructions;
        let mut code = &state.frame.function.body.instructions[..];
        loop {
            if let Err(stop) = self.step(state, &mut code, pause, started) {
                return stop;
            }
        }
    }

    /// `code` is the running function's, kept at hand since reaching it through the state takes three loads.
    #[inline(always)]
    fn step(&mut self, state: &mut State<'p>, code: &mut &'p [Instruction], pause: Pause, started: u64) -> Step<()> {
        let body = state.frame.function.body;
        self.statistics.instructions += 1;
        match code[state.frame.position as usize] {
            Instruction::Copy { to, value } => state.copy(to, value),
            Instruction::Binary { op, bits, to, left, right } => {
                // A known result is stored on its own branch, where it stays in a machine register.
                match state.known(left).zip(state.known(right)).and_then(|(a, b)| quick_binary(op, bits, a, b)) {
                    Some(known) => state.set(to, Value::Known(known)),
                    None => {
                        let result = self.binary(state, op, bits, state.get(left), state.get(right))?;
                        state.set(to, result);
                    }
                }
            }
            Instruction::Test { op, bits, to, left, right } => match state.known(left).zip(state.known(right)) {
                Some((a, b)) => state.set(to, Value::Known(quick_test(op, bits, a, b).into())),
                None => state.set(to, self.test(op, bits, state.get(left), state.get(right))),
            },
            Instruction::Unary { op, bits, to, value } => state.set(to, self.unary(op, bits, state.get(value))),
            Instruction::Cast { op, from_bits, to_bits, to, value } => {
                match state.known(value).and_then(|known| quick_cast(op, from_bits, to_bits, known)) {
                    Some(known) => state.set(to, Value::Known(known)),
                    None => state.set(to, self.cast(op, from_bits, to_bits, state.get(value))),
                }
            }
            Instruction::Select { bits, to, condition, then, otherwise } => {
                let (then, otherwise) = (state.get(then), state.get(otherwise));
                let result = match self.narrowed(state, state.get(condition)) {
                    Value::Known(0) | Value::Undefined => otherwise,
                    Value::Known(_) => then,
                    Value::Poison => Value::Poison,
                    Value::Term(condition) => Value::select(&mut self.terms, bits, condition, then, otherwise),
                };
                state.set(to, result);
            }
            Instruction::Float { op, bits, to, operands } => {
                state.set(to, self.float(op, bits, operands.map(|operand| state.get(operand))));
            }
            Instruction::Load { bits, align, to, address, offset } => {
                let address = self.address(state, address, offset);
                if self.checks_rust && align > 1 {
                    self.check_alignment(state, address, align.into())?;
                }
                let mut value = self.load(state, address, bits.div_ceil(8).into())?;
                if bits % 8 != 0 {
                    value = self.cast(CastOp::Truncate, bits.next_multiple_of(8), bits, value);
                }
                state.set(to, value);
            }
            Instruction::Store { bits, align, value, address, offset } => {
                let address = self.address(state, address, offset);
                if self.checks_rust {
                    self.check_alignment(state, address, align.into())?;
                    self.before_write(state, address, Value::Known(bits.div_ceil(8).into()))?;
                }
                let mut value = state.get(value);
                if bits % 8 != 0 && !value.is_uninitialised() {
                    value = self.cast(CastOp::ZeroExtend, bits, bits.next_multiple_of(8), value);
                }
                self.store(state, address, bits.div_ceil(8).into(), value)?;
            }
            Instruction::CopyMemory { to, from, length } => {
                self.before_write(state, state.get(to), state.get(length))?;
                self.copy(state, state.get(to), state.get(from), state.get(length))?;
            }
            Instruction::FillMemory { to, byte, length } => {
                self.before_write(state, state.get(to), state.get(length))?;
                self.fill(state, state.get(to), state.get(byte), state.get(length))?;
            }
            Instruction::ClearSlot { slot } => {
                state.memory.clear_slot(state.frame.first_slot + slot);
                self.close_scopes(state)?;
            }
            Instruction::BeginSlot { slot } => self.begin_variable(state, slot)?,
            Instruction::Check { rule, operands } => match (rule, state.known(operands[0])) {
                (Rule::Initialised, Some(_)) | (Rule::Holds(_), Some(1)) => {}
                _ => self.check_rule(state, rule, operands)?,
            },
            Instruction::Call { call } => {
                self.call(state, &body.calls[call as usize])?;
                *code = &state.frame.function.body.instructions;
                return Ok(());
            }
            Instruction::Return { values } => {
                self.leave(state, &body.returns[values as usize], pause)?;
                *code = &state.frame.function.body.instructions;
                return Ok(());
            }
            Instruction::Jump { edge } => {
                // States that wait for one another go round a loop together.
                let is_backward = body.edges[edge as usize].target <= state.frame.position;
                if is_backward && self.statistics.instructions > started + 1 && self.must_wait(state, pause) {
                    return Err(Stop::Paused);
                }
                return self.jump(state, edge, pause);
            }
            Instruction::Branch { condition, then, otherwise } => {
                return match state.known(condition) {
                    Some(known) => self.jump(state, if known != 0 { then } else { otherwise }, pause),
                    None => self.branch_on(state, state.get(condition), [then, otherwise], pause),
                };
            }
            Instruction::Switch { bits, value, switch } => {
                return self.switch(state, bits, state.get(value), &body.switches[switch as usize], pause);
            }
            Instruction::Unreachable => return Err(Stop::undefined_behaviour("code marked unreachable is reached")),
            Instruction::Unsupported { what } => {
                return Err(Stop::gap(GapKind::unreadable(&body.unsupported[what as usize])));
            }
        }
        state.frame.position += 1;
        Ok(())
    }

    #[inline(always)]
    fn address(&mut self, state: &State<'p>, base: Operand, offset: i32) -> Value {
        match state.known(base) {
            Some(base) => Value::Known(base.wrapping_add_signed(offset.into())),
            None => state.get(base).offset(&mut self.terms, i64::from(offset) as u64),
        }
    }
}
