//! Guesses at a loop's invariant: orderings among what it changes, what it leaves alone, and the constants it tests.

use surety_ir::{Constant, Instruction, Loop};
use surety_term::{BinaryOp, Term, TestOp, concrete};

use super::Tactic;
use super::changes::Holder;
use super::hypothesis::{Form, Hypothesis, Variable};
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
const MOST_LOW_BITS: u8 = 3;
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
pub(super) enum Candidate {
    Ordering(Ordering),
    /// So many of the variable's lowest bits keep their value, as those of an aligned pointer do.
    LowBits {
        variable: usize,
        bits: u8,
    },
    /// The variable has its first value or that of another, as in a loop with two phases.
    Follows {
        variable: usize,
        leader: usize,
    },
    /// Of the hypothesis's hints.
    Hint(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ordering {
    pub left: Quantity,
    pub op: TestOp,
    pub right: Quantity,
    pub holds: bool,
}

/// The values of the variables, and the number of turns, at one arrival at the loop's head.
pub(super) struct Valuation {
    pub values: Vec<Term>,
    pub turns: Term,
}

impl Candidate {
    pub fn ordering(self) -> Option<Ordering> {
        if let Candidate::Ordering(ordering) = self { Some(ordering) } else { None }
    }
}

impl<'p> Hypothesis<'p> {
    /// That the candidate holds in `state`, whose variables have the values `at`.
    pub fn condition(
        &self,
        machine: &mut Machine<'p>,
        candidate: &Candidate,
        state: &State<'p>,
        at: &Valuation,
    ) -> Term {
        match *candidate {
            Candidate::Ordering(ordering) => machine.is_ordered(ordering, &self.variables, at),
            Candidate::LowBits { variable, bits } => {
                let values = [at.values[variable], self.variables[variable].first];
                let [now, first] = values.map(|value| machine.terms.extract(value, 0, bits));
                machine.terms.eq(now, first)
            }
            Candidate::Follows { variable, leader } => {
                let options = [self.variables[variable].first, at.values[leader]];
                let [waits, follows] = options.map(|option| machine.terms.eq(at.values[variable], option));
                machine.terms.or(waits, follows)
            }
            Candidate::Hint(index) => {
                let hint = &self.hints[index];
                let arguments = self.arguments(machine, &hint.holders, state);
                hint.formula.applied(&mut machine.terms, &arguments)
            }
        }
    }

    /// Whether the loop seems to treat it as a signed number.
    pub fn is_signed(&self, holder: Holder) -> bool {
        uses_signs(&self.entry, self.the_loop, holder.bits())
    }
}

impl<'p> Machine<'p> {
    pub(super) fn candidates_for(
        &mut self,
        state: &State<'p>,
        the_loop: Loop,
        variables: &[Variable],
        tactic: Tactic,
    ) -> Vec<Candidate> {
        if tactic.only_bounds {
            return self.bounds(state, variables).into_iter().map(Candidate::Ordering).collect();
        }
        let mut orderings = self.orderings(state, the_loop, variables);
        if tactic == Tactic::PLAIN {
            return orderings.into_iter().map(Candidate::Ordering).collect();
        }
        // Every guess that survives makes the harder questions of the other tactics harder still.
        orderings
            .retain(|ordering| is_likely(ordering, variables, tactic, |bits| has_only_signs(state, the_loop, bits)));
        let mut all: Vec<_> = orderings.iter().copied().map(Candidate::Ordering).collect();
        for (index, variable) in variables.iter().enumerate() {
            if variable.form != Form::Free || variable.holder.bits() < 8 {
                continue;
            }
            if tactic.is_thorough || variable.base.is_some() {
                all.extend((1..=MOST_LOW_BITS).map(|bits| Candidate::LowBits { variable: index, bits }));
            }
            let is_peer =
                |other: &Variable| other.holder.bits() == variable.holder.bits() && other.base == variable.base;
            let peers = (0..variables.len()).filter(|&other| other != index && is_peer(&variables[other]));
            all.extend(
                peers.filter(|_| tactic.is_thorough).map(|leader| Candidate::Follows { variable: index, leader }),
            );
        }
        all
    }

    /// That each variable stays within its range on entry, above 0 or 1, or within half or all but one of its bits.
    fn bounds(&mut self, state: &State<'p>, variables: &[Variable]) -> Vec<Ordering> {
        let mut all = Vec::new();
        for (index, variable) in variables.iter().enumerate() {
            let (bits, this) = (variable.holder.bits(), Quantity::Variable(index));
            let first = self.measured(variable, variable.first);
            let range = self.solver.range(&self.terms, &state.path, first);
            let (signed_min, signed_max) = (range.signed_min() as u128, range.signed_max() as u128);
            let lower =
                [1, 2, range.min()].map(|limit| (TestOp::ULt, limit)).into_iter().chain([(TestOp::SLt, signed_min)]);
            let upper = [range.max(), concrete::mask(bits) >> (bits / 2), concrete::mask(bits) >> 1];
            let upper = upper.map(|limit| (TestOp::ULt, limit)).into_iter().chain([(TestOp::SLt, signed_max)]);
            let mut fixed = |limit: u128| Quantity::Fixed(self.terms.constant(bits, limit & concrete::mask(bits)));
            all.extend(lower.map(|(op, limit)| Ordering { left: this, op, right: fixed(limit), holds: false }));
            all.extend(upper.map(|(op, limit)| Ordering { left: fixed(limit), op, right: this, holds: false }));
        }
        all
    }

    fn orderings(&mut self, state: &State<'p>, the_loop: Loop, variables: &[Variable]) -> Vec<Ordering> {
        let fixed = self.fixed_values(state, variables);
        let constants = tested_constants(state, the_loop);
        let mut all = Vec::new();
        let at_most = |left, op, right| Ordering { left: right, op, right: left, holds: false };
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
            let is_signed = bits > 1 && (bits != 64 || uses_signs(state, the_loop, 64));
            if is_signed && variable.base.is_none() {
                let zero = Quantity::Fixed(self.terms.constant(bits, 0));
                all.extend((!limits.contains(&zero)).then_some(at_most(zero, TestOp::SLt, this)));
            }
            for limit in limits {
                for op in [TestOp::ULt, TestOp::SLt].into_iter().take(1 + usize::from(is_signed)) {
                    for holds in [true, false] {
                        all.push(Ordering { left: this, op, right: limit, holds });
                        all.push(Ordering { left: limit, op, right: this, holds });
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
            all.push(Ordering { left: Quantity::Turns, op: TestOp::ULt, right: Quantity::Fixed(value), holds: true });
        }
        all
    }

    fn is_ordered(&mut self, candidate: Ordering, variables: &[Variable], at: &Valuation) -> Term {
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

    pub(super) fn measured(&mut self, variable: &Variable, value: Term) -> Term {
        variable.base.map_or(value, |base| self.terms.sub(value, base))
    }

    /// That one variable is a multiple of another, as the size of a buffer is of its capacity.
    fn proportions(&mut self, variables: &[Variable], index: usize) -> Vec<Ordering> {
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
        factors.map(|right| Ordering { left: Quantity::Variable(index), op: TestOp::Eq, right, holds: true }).collect()
    }

    /// Values that the loop leaves alone, innermost first, as offsets from the base beside them if they are pointers.
    fn fixed_values(&mut self, state: &State<'p>, variables: &[Variable]) -> Vec<(Term, Option<Term>)> {
        let mut fixed = Vec::new();
        for holder in self.scalars_in(state).into_iter().filter(|holder| holder.bits() > 1) {
            let value = self.value_held(state, holder);
            if value == Value::Undefined || matches!(holder, Holder::Size(_)) {
                continue;
            }
            let term = value.term(&mut self.terms, holder.bits());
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

/// `is_signed` tells whether the loop reads all values of a width as signed.
fn is_likely(ordering: &Ordering, variables: &[Variable], tactic: Tactic, is_signed: impl Fn(u8) -> bool) -> bool {
    [ordering.left, ordering.right].into_iter().all(|quantity| match quantity {
        Quantity::Variable(index) => {
            let Variable { holder, base, .. } = variables[index];
            ordering.op != TestOp::ULt || base.is_some() || !is_signed(holder.bits())
        }
        Quantity::Drift { step, .. } => step == 1 && !tactic.uses_horn_clauses,
        Quantity::Turns => !tactic.uses_horn_clauses,
        Quantity::Fixed(_) | Quantity::Multiple { .. } => true,
    })
}

fn has_only_signs(state: &State<'_>, the_loop: Loop, width: u8) -> bool {
    use surety_ir::TestOp::{UAddOverflows, ULe, ULt};
    let is_unsigned = |instruction: &Instruction| matches!(instruction, Instruction::Test { op: ULt | ULe | UAddOverflows, bits, .. } if *bits == width);
    uses_signs(state, the_loop, width) && !loop_instructions(state, the_loop).iter().any(is_unsigned)
}

fn loop_instructions<'p>(state: &State<'p>, the_loop: Loop) -> &'p [Instruction] {
    &state.frame.function.body.instructions[the_loop.first as usize..=the_loop.last as usize]
}

fn uses_signs(state: &State<'_>, the_loop: Loop, width: u8) -> bool {
    use surety_ir::TestOp::{SAddOverflows, SLe, SLt, SSubOverflows};
    let is_signed = |instruction: &Instruction| matches!(instruction, Instruction::Test { op: SLt | SLe | SAddOverflows | SSubOverflows, bits, .. } if *bits == width);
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
