//! Evaluates goals on many assignments at once, one operation at a time.

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp, concrete};

use crate::query::Goal;

/// So many values of a few hundred terms still fit the processor's cache.
pub(super) const LANES: usize = 256;

pub(super) struct Program {
    /// Operands come before their users, and so do their registers.
    instructions: Vec<Instruction>,
    goals: Vec<(Register, Range)>,
    /// A multiple of 64.
    lanes: usize,
    memory: Vec<u64>,
}

/// Where a term's values start in memory. The upper halves of a term of over 64 bits follow the lower halves.
#[derive(Clone, Copy, Default)]
pub(super) struct Register {
    start: usize,
    bits: u8,
}

struct Instruction {
    term: Term,
    result: Register,
    /// `None` for an input.
    operands: Option<[Register; 3]>,
}

/// Weights count half nanoseconds for each row.
const WEIGHT_PER_EFFORT: u64 = 20;
const GOAL_WEIGHT: u64 = 3;
const PLANNING_EFFORT: u64 = 10;
const MAX_TERMS: usize = 1 << 13;

impl Program {
    /// Adds the effort of planning and of running on `rows` rows. `None` if the latter is more than is allowed.
    pub fn new(
        terms: &Terms,
        goals: &[Goal],
        is_known: impl Fn(Term) -> bool,
        rows: usize,
        allowed: u64,
        effort: &mut u64,
    ) -> Option<Self> {
        let rows = rows.next_multiple_of(64);
        let cost = |weight: u64| weight * rows as u64 / WEIGHT_PER_EFFORT;
        let mut total = GOAL_WEIGHT * goals.len() as u64;
        let (mut needed, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<Term> = goals.iter().map(|goal| goal.term).collect();
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                let is_input = matches!(terms.node(term), Node::Variable(_)) || is_known(term);
                *effort += PLANNING_EFFORT;
                total += if is_input { 2 } else { weight(terms, term) };
                if cost(total) > allowed || needed.len() == MAX_TERMS {
                    return None;
                }
                needed.push((term, is_input));
                pending.extend(terms.node(term).operands().filter(|_| !is_input));
            }
        }
        *effort += cost(total);
        needed.sort_unstable();
        Some(Self::lay_out(terms, goals, &needed, rows.min(LANES)))
    }

    /// The terms that are worked out from others, oldest first.
    pub fn computed(&self) -> impl DoubleEndedIterator<Item = (Term, Register)> {
        self.instructions.iter().filter(|step| step.operands.is_some()).map(|step| (step.term, step.result))
    }

    pub fn inputs(&self) -> impl Iterator<Item = Term> {
        self.instructions.iter().filter(|step| step.operands.is_none()).map(|step| step.term)
    }

    /// `load` fills in the lower and upper halves of an input's values.
    pub fn run(&mut self, terms: &Terms, load: impl Fn(Term, &mut [u64], &mut [u64])) {
        for &Instruction { term, result, operands } in &self.instructions {
            let (earlier, rest) = self.memory.split_at_mut(result.start);
            let (low, rest) = rest.split_at_mut(self.lanes);
            let high = &mut rest[..if result.bits > 64 { self.lanes } else { 0 }];
            let Some(operands) = operands else {
                load(term, low, high);
                continue;
            };
            let is_narrow = result.bits <= 64 && operands.iter().all(|operand| operand.bits <= 64);
            let inputs = operands.map(|operand| &earlier[operand.start..][..self.lanes]);
            if is_narrow && run_narrow(terms, term, operands[0].bits, inputs, low).is_some() {
                continue;
            }
            for (lane, low) in low.iter_mut().enumerate() {
                let values = operands.map(|operand| operand.read(earlier, self.lanes, lane));
                let value = terms.operate(term, values);
                *low = value as u64;
                high.get_mut(lane).into_iter().for_each(|high| *high = (value >> 64) as u64);
            }
        }
    }

    /// The lower halves.
    pub fn values(&self, register: Register) -> &[u64] {
        &self.memory[register.start..][..self.lanes]
    }

    /// Appends a bit for each lane, set if it meets the goal with this index.
    pub fn append_meeting(&self, goal: usize, rows: &mut Vec<u64>) {
        let (register, range) = self.goals[goal];
        if register.bits > 64 {
            let meets = |lane| range.contains(register.read(&self.memory, self.lanes, lane));
            return rows.extend((0..self.lanes).step_by(64).map(|first| pack((first..first + 64).map(meets))));
        }
        let words = self.values(register).chunks_exact(64).map(|values| values.iter().copied());
        if let (1, Some(wanted)) = (register.bits, range.as_constant()) {
            return rows.extend(words.map(|values| pack(values.map(|value| value as u8 == wanted as u8))));
        }
        let (min, span) = (range.min() as u64, (range.max() - range.min()) as u64);
        if range == Range::unsigned(register.bits, range.min(), range.max()) {
            return rows.extend(words.map(|values| pack(values.map(|value| value.wrapping_sub(min) <= span))));
        }
        let (all, signed_min) = (concrete::mask(register.bits) as u64, range.signed_min() as u64);
        let signed_span = range.signed_max().abs_diff(range.signed_min()) as u64;
        let (known, ones) = ((range.known_zeros() | range.known_ones()) as u64, range.known_ones() as u64);
        let meets = |value: u64| {
            (value.wrapping_sub(min) <= span)
                & (value.wrapping_sub(signed_min) & all <= signed_span)
                & (value & known == ones)
        };
        rows.extend(words.map(|values| pack(values.map(meets))));
    }

    fn lay_out(terms: &Terms, goals: &[Goal], needed: &[(Term, bool)], lanes: usize) -> Self {
        let (mut instructions, mut memory) = (Vec::new(), Vec::with_capacity(needed.len() * lanes));
        let mut registers = FxHashMap::<Term, Register>::default();
        for &(term, is_input) in needed {
            let result = Register { start: memory.len(), bits: terms.bits(term) };
            let constant = terms.as_constant(term);
            for half in 0..result.bits.div_ceil(64) {
                memory.resize(memory.len() + lanes, (constant.unwrap_or(0) >> (64 * half)) as u64);
            }
            if constant.is_none() {
                let mut operands = terms.node(term).operands().map(|operand| registers[&operand]);
                let operands = (!is_input).then(|| std::array::from_fn(|_| operands.next().unwrap_or_default()));
                instructions.push(Instruction { term, result, operands });
            }
            registers.insert(term, result);
        }
        let goals = goals.iter().map(|goal| (registers[&goal.term], goal.range)).collect();
        Self { instructions, goals, lanes, memory }
    }
}

impl Register {
    fn read(self, memory: &[u64], lanes: usize, lane: usize) -> u128 {
        let high = if self.bits > 64 { memory[self.start + lanes + lane] } else { 0 };
        u128::from(high) << 64 | u128::from(memory[self.start + lane])
    }
}

fn pack(bits: impl Iterator<Item = bool>) -> u64 {
    let mut bytes = [[0; 8]; 8];
    bytes.as_flattened_mut().iter_mut().zip(bits).for_each(|(byte, bit)| *byte = bit.into());
    // The product gathers the lowest bits of eight bytes in its top byte.
    u64::from_le_bytes(bytes.map(|eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8))
}

fn weight(terms: &Terms, term: Term) -> u64 {
    let node = terms.node(term);
    match node {
        Node::Constant(_) => 0,
        _ if node.operands().chain([term]).any(|term| terms.bits(term) > 64) => 24,
        Node::Float(..) | Node::Convert(..) => 24,
        Node::Unary(op, _) if op != UnaryOp::Not => 16,
        Node::Binary(BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem, ..) => 7,
        Node::Test(..) | Node::Binary(BinaryOp::Mul | BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, ..) => 3,
        _ => 2,
    }
}

/// The common operations on at most 64 bits, as tight loops. `None` for the others.
fn run_narrow(terms: &Terms, term: Term, operand_bits: u8, inputs: [&[u64]; 3], results: &mut [u64]) -> Option<()> {
    let all = concrete::mask(terms.bits(term)) as u64;
    let (bits, spare) = (u64::from(operand_bits), 64 - u32::from(operand_bits));
    let signed = |value: u64| (value << spare) as i64 >> spare;
    let is_beyond = |(value, wraps): (i64, bool)| wraps | (signed(value as u64) != value);
    macro_rules! each {
        (|$a:pat_param, $b:pat_param, $c:pat_param| $value:expr) => {
            for (((result, &$a), &$b), &$c) in results.iter_mut().zip(inputs[0]).zip(inputs[1]).zip(inputs[2]) {
                *result = ($value) as u64 & all;
            }
        };
    }
    match terms.node(term) {
        Node::Unary(UnaryOp::Not, _) => each!(|a, _, _| !a),
        Node::Binary(op, ..) => match op {
            BinaryOp::Add => each!(|a, b, _| a.wrapping_add(b)),
            BinaryOp::Sub => each!(|a, b, _| a.wrapping_sub(b)),
            BinaryOp::Mul => each!(|a, b, _| a.wrapping_mul(b)),
            BinaryOp::UDiv => each!(|a, b, _| a.checked_div(b).unwrap_or(all)),
            BinaryOp::URem => each!(|a, b, _| a.checked_rem(b).unwrap_or(a)),
            BinaryOp::SDiv => {
                each!(|a, b, _| if b == 0 { !(signed(a) >> 63) | 1 } else { signed(a).wrapping_div(signed(b)) });
            }
            BinaryOp::SRem => each!(|a, b, _| if b == 0 { signed(a) } else { signed(a).wrapping_rem(signed(b)) }),
            BinaryOp::And => each!(|a, b, _| a & b),
            BinaryOp::Or => each!(|a, b, _| a | b),
            BinaryOp::Xor => each!(|a, b, _| a ^ b),
            BinaryOp::Shl => each!(|a, b, _| if b < bits { a << b } else { 0 }),
            BinaryOp::LShr => each!(|a, b, _| if b < bits { a >> b } else { 0 }),
            BinaryOp::AShr => each!(|a, b, _| signed(a) >> b.min(63)),
        },
        Node::Test(op, ..) => match op {
            TestOp::Eq => each!(|a, b, _| a == b),
            TestOp::ULt => each!(|a, b, _| a < b),
            TestOp::SLt => each!(|a, b, _| signed(a) < signed(b)),
            TestOp::UAddOverflows => each!(|a, b, _| b > (u64::MAX >> spare) - a),
            TestOp::UMulOverflows => each!(|a, b, _| (a << spare).checked_mul(b).is_none()),
            TestOp::SAddOverflows => each!(|a, b, _| is_beyond(signed(a).overflowing_add(signed(b)))),
            TestOp::SSubOverflows => each!(|a, b, _| is_beyond(signed(a).overflowing_sub(signed(b)))),
            TestOp::SMulOverflows => each!(|a, b, _| is_beyond(signed(a).overflowing_mul(signed(b)))),
        },
        Node::Select(..) => each!(|condition, a, b| b ^ ((a ^ b) & condition.wrapping_neg())),
        Node::Extract { low, .. } => each!(|a, _, _| a >> low),
        Node::Concat(_, low) => {
            let shift = terms.bits(low);
            each!(|high, low, _| high << shift | low);
        }
        Node::ZeroExtend(_) => each!(|a, _, _| a),
        Node::SignExtend(_) => each!(|a, _, _| signed(a)),
        _ => return None,
    }
    Some(())
}
