//! Guesses at a loop's invariant: orderings among what it changes, what it leaves alone, and the constants it tests.

use surety_ir::{Constant, Instruction, Loop};
use surety_term::{BinaryOp, Term, TestOp, concrete};

use super::hypothesis::{Form, Variable};
use crate::coverage::constant;
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::state::State;
use crate::value::Value;

/// The most values that a loop leaves alone, and the most of its constants, that are tried as limits.
const MOST_FIXED: usize = 12;
const MOST_CONSTANTS: usize = 6;
/// Widths below which a value may stay, such as a capacity that must not overflow when it doubles.
const LIMIT_BITS: [u8; 5] = [8, 16, 31, 38, 63];
/// What a sum may grow by in a turn: a count, bytes, or 16-bit numbers.
const GROWTHS: [u128; 3] = [1, 0xFF, 0xFFFF];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    /// Of the hypothesis's variables. A pointer stands for its offset.
    Variable(usize),
    Fixed(Term),
    Turns,
    Multiple {
        variable: usize,
        factor: u128,
    },
    /// The variable's first value, plus this much for each turn.
    Drift {
        variable: usize,
        step: u128,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Candidate {
    left: Quantity,
    op: TestOp,
    right: Quantity,
    holds: bool,
}

/// The values of the variables, and the number of turns, at one arrival at the loop's head.
pub(super) struct Valuation {
    pub values: Vec<Term>,
    pub turns: Term,
}

impl<'p> Machine<'p> {
    pub(super) fn candidates_for(
        &mut self,
        state: &State<'p>,
        the_loop: Loop,
        variables: &[Variable],
    ) -> Vec<Candidate> {
        let fixed = self.fixed_values(state, variables);
        let constants = tested_constants(state, the_loop);
        let mut all = Vec::new();
        let at_most = |left, op, right| Candidate { left: right, op, right: left, holds: false };
        for (index, variable) in variables.iter().enumerate() {
            let (bits, this) = (variable.holder.bits(), Quantity::Variable(index));
            let first = self.measured(variable, variable.first);
            let mut limits = vec![Quantity::Fixed(first)];
            if bits > 1 {
                let earlier = variables[..index].iter().enumerate();
                let peers = earlier.filter(|(_, other)| other.holder.bits() == bits && other.base == variable.base);
                limits.extend(peers.map(|(other, _)| Quantity::Variable(other)));
                let related = fixed.iter().filter(|value| self.terms.bits(value.0) == bits && value.1 == variable.base);
                limits.extend(related.map(|value| Quantity::Fixed(value.0)));
                for &(_, value) in constants.iter().filter(|constant| constant.0 == bits && variable.base.is_none()) {
                    limits.push(Quantity::Fixed(self.terms.constant(bits, value)));
                }
            }
            // 64-bit values are nearly always sizes, for which the signed order adds nothing.
            let is_signed = bits > 1 && (bits != 64 || uses_signs(state, the_loop));
            for limit in limits {
                for op in [TestOp::ULt, TestOp::SLt].into_iter().take(1 + usize::from(is_signed)) {
                    for holds in [true, false] {
                        all.push(Candidate { left: this, op, right: limit, holds });
                        all.push(Candidate { left: limit, op, right: this, holds });
                    }
                }
            }
            for limit in LIMIT_BITS.into_iter().chain([bits - 1]).filter(|&limit| 0 < limit && limit < bits) {
                all.push(at_most(this, TestOp::ULt, Quantity::Fixed(self.terms.constant(bits, concrete::mask(limit)))));
            }
            if variable.form == Form::Free && bits > 1 && bits <= 64 {
                for step in GROWTHS.into_iter().filter(|&step| step < concrete::mask(bits)) {
                    all.push(at_most(this, TestOp::ULt, Quantity::Drift { variable: index, step }));
                }
                let falling = Quantity::Drift { variable: index, step: concrete::mask(bits) };
                all.push(at_most(falling, TestOp::SLt, this));
            }
            all.extend(self.proportions(variables, index));
        }
        for &(value, _) in fixed.iter().filter(|value| self.terms.bits(value.0) == 64 && value.1.is_none()) {
            all.push(Candidate { left: Quantity::Turns, op: TestOp::ULt, right: Quantity::Fixed(value), holds: true });
        }
        all
    }

    pub(super) fn condition(&mut self, candidate: Candidate, variables: &[Variable], at: &Valuation) -> Term {
        let [left, right] = [candidate.left, candidate.right].map(|quantity| match quantity {
            Quantity::Variable(index) => self.measured(&variables[index], at.values[index]),
            Quantity::Fixed(term) => term,
            Quantity::Turns => at.turns,
            Quantity::Multiple { variable, factor } => {
                self.terms.binary_constant(BinaryOp::Mul, at.values[variable], factor)
            }
            Quantity::Drift { variable, step } => {
                let drifted = self.stepped(variables[variable].first, step, at.turns);
                self.measured(&variables[variable], drifted)
            }
        });
        let test = self.terms.test(candidate.op, left, right);
        if candidate.holds { test } else { self.terms.not(test) }
    }

    /// The address of the object that a value points into.
    pub(super) fn base_of(&mut self, state: &State<'p>, value: Term) -> Option<Term> {
        if self.terms.bits(value) != 64 {
            return None;
        }
        if let Some(vast) = self.vast_of(state, value) {
            return Some(vast.address);
        }
        let range = self.solver.range(&self.terms, &state.path, value);
        let object = ObjectId::of(range.min() as u64);
        let exists = match object {
            ObjectId::Global(symbol) => symbol.0 < self.program.symbol_count(),
            _ => state.memory.get(object).is_some(),
        };
        (exists && object == ObjectId::of(range.max() as u64)).then(|| self.terms.constant(64, object.address().into()))
    }

    fn measured(&mut self, variable: &Variable, value: Term) -> Term {
        variable.base.map_or(value, |base| self.terms.sub(value, base))
    }

    /// That one variable is a multiple of another, as the size of a buffer is of its capacity.
    fn proportions(&mut self, variables: &[Variable], index: usize) -> Vec<Candidate> {
        let known =
            |variable: &Variable| self.terms.as_constant(variable.first).filter(|_| variable.holder.bits() == 64);
        let Some(whole) = known(&variables[index]).filter(|_| variables[index].base.is_none()) else {
            return Vec::new();
        };
        let parts = variables.iter().enumerate().filter(|(other, _)| *other != index);
        let factors = parts.filter_map(|(other, variable)| {
            let part = known(variable).filter(|&part| part != 0 && whole % part == 0 && whole >= part)?;
            Some(Quantity::Multiple { variable: other, factor: whole / part })
        });
        factors.map(|right| Candidate { left: Quantity::Variable(index), op: TestOp::Eq, right, holds: true }).collect()
    }

    /// Values that the loop leaves alone, innermost first, as offsets from the base beside them if they are pointers.
    fn fixed_values(&mut self, state: &State<'p>, variables: &[Variable]) -> Vec<(Term, Option<Term>)> {
        let mut values = Vec::new();
        for (index, bits) in state.live_registers().unwrap_or_default() {
            values.push((state.registers[index], bits));
        }
        for object in state.memory.stack.iter().rev() {
            let contents = object.contents();
            for (offset, cell) in contents.cells.iter().enumerate().take(256) {
                match cell.term() {
                    Some((term, 0)) => values.push((Value::Term(term), self.terms.bits(term))),
                    None if offset % 8 == 0 && object.is_plain_at(offset as u64, 8) => {
                        values.push((contents.read(&mut self.terms, offset, 8), 64));
                    }
                    _ => {}
                }
            }
        }
        let mut fixed = Vec::new();
        for (value, bits) in values.into_iter().filter(|&(value, bits)| bits > 1 && value != Value::Undefined) {
            let term = value.term(&mut self.terms, bits);
            let base = self.base_of(state, term);
            let is_useful = match base {
                Some(base) => variables.iter().any(|variable| variable.base == Some(base)),
                None => value.constant(&self.terms).is_none_or(|known| known > 1),
            };
            let entry = (base.map_or(term, |base| self.terms.sub(term, base)), base);
            if is_useful && fixed.len() < MOST_FIXED && !fixed.contains(&entry) {
                fixed.push(entry);
            }
        }
        // A length that is in no register still limits an index.
        for object in &state.memory.heap {
            if let Value::Term(size) = object.size {
                let length = match self.terms.node(size) {
                    surety_term::Node::Binary(BinaryOp::Mul | BinaryOp::Shl, length, _) => length,
                    _ => size,
                };
                if !fixed.contains(&(length, None)) {
                    fixed.push((length, None));
                }
            }
        }
        fixed
    }
}

fn loop_instructions<'p>(state: &State<'p>, the_loop: Loop) -> &'p [Instruction] {
    &state.frame.function.body.instructions[the_loop.first as usize..=the_loop.last as usize]
}

fn uses_signs(state: &State<'_>, the_loop: Loop) -> bool {
    use surety_ir::TestOp::{SAddOverflows, SLe, SLt, SSubOverflows};
    let is_signed = |instruction: &Instruction| {
        matches!(instruction, Instruction::Test { op: SLt | SLe | SAddOverflows | SSubOverflows, bits: 64, .. })
    };
    loop_instructions(state, the_loop).iter().any(is_signed)
}

/// With their widths.
fn tested_constants(state: &State<'_>, the_loop: Loop) -> Vec<(u8, u128)> {
    let mut constants = Vec::new();
    for instruction in loop_instructions(state, the_loop) {
        let operands = match *instruction {
            Instruction::Test { left, right, .. } => [left, right],
            Instruction::Binary { op: surety_ir::BinaryOp::URem | surety_ir::BinaryOp::SRem, right, .. } => [right; 2],
            _ => continue,
        };
        for operand in operands {
            if let Some(Constant::Integer { bits, value }) = constant(state.frame.function.body, operand)
                && !constants.contains(&(bits, value))
                && constants.iter().filter(|constant| constant.0 == bits).count() < MOST_CONSTANTS
            {
                constants.push((bits, value));
            }
        }
    }
    constants
}
