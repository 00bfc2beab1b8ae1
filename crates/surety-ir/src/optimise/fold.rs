//! Rewrites one expression to a simpler one, or to a value that exists. No rule adds a statement.
//!
//! An undefined operand of arithmetic counts as zero, since it may be the padding of a packed value. Comparisons of
//! undefined values are left for the engine to see, and in a checked function so is arithmetic.

use super::evaluate::{self, evaluate};
use crate::Program;
use crate::body::{BinaryOp, CastOp, Constant, TestOp};
use crate::ssa::{Expression, Function, Op, Value, mask};

#[derive(Clone, Copy)]
pub(super) enum Folded {
    Value(Value),
    Expression(Expression),
}

/// Looking through a long chain of pieces again and again would take quadratic time.
const MAX_STEPS: usize = 24;
/// A three-way comparison is two selects deep.
const MAX_SELECT_DEPTH: u8 = 2;

pub(super) fn fold(program: &Program, function: &mut Function, bits: u8, expression: Expression) -> Folded {
    Folder { program, function, bits, select_depth: 0 }.fold(expression)
}

/// What a condition is the negation of.
pub(super) fn negated(function: &Function, condition: Value) -> Option<Value> {
    with_integer(function, condition, BinaryOp::Xor).filter(|&(_, other)| other == 1).map(|(value, _)| value)
}

/// The operands of `value`, if it is `op` of something and an integer.
pub(super) fn with_integer(function: &Function, value: Value, op: BinaryOp) -> Option<(Value, u128)> {
    let [left, right, _] = operands_of(function, value, Op::Binary(op))?;
    Some((left, function.as_integer(right)?))
}

pub(super) fn operands_of(function: &Function, value: Value, op: Op) -> Option<[Value; 3]> {
    function.expression(value).filter(|expression| expression.op == op).map(|expression| expression.operands)
}

struct Folder<'a> {
    program: &'a Program,
    function: &'a mut Function,
    /// The width of the result.
    bits: u8,
    select_depth: u8,
}

impl Folder<'_> {
    fn fold(&mut self, mut expression: Expression) -> Folded {
        for _ in 0..MAX_STEPS {
            match self.step(expression) {
                Some(Folded::Expression(simpler)) => expression = simpler,
                Some(value) => return value,
                None => break,
            }
        }
        Folded::Expression(expression)
    }

    fn step(&mut self, expression: Expression) -> Option<Folded> {
        let Expression { op, operands: operands @ [a, b, c] } = expression;
        let function = &mut *self.function;
        if let [Some(x), Some(y), Some(z)] = operands.map(|operand| function.as_integer(operand)) {
            let result = evaluate(op, [function.bits(a), function.bits(b)], [x, y, z])?;
            return self.integer(result);
        }
        if function.is_undefined(a) || function.is_undefined(b) {
            match op {
                Op::Test(_) | Op::Float(_) => return None,
                Op::Binary(_) | Op::Unary(_) | Op::Cast(_) if function.is_checked => return None,
                Op::Binary(_) | Op::Unary(_) | Op::Cast(_) => {
                    let zero = function.integer(function.bits(a), 0);
                    let operands = operands.map(|operand| if function.is_undefined(operand) { zero } else { operand });
                    return Some(Folded::Expression(Expression { op, operands }));
                }
                Op::Extract(_) | Op::Concat if function.is_undefined(a) && function.is_undefined(b) => {
                    return Some(Folded::Value(function.undefined(self.bits)));
                }
                _ => {}
            }
        }
        if is_commutative(op) && function.as_integer(a).is_some() {
            return binary(op, b, a);
        }
        let folded = match op {
            Op::Binary(op) => self.on_address(op, a, b).or_else(|| self.binary(op, a, b)),
            Op::Test(op) => self.test(op, a, b),
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) => self.extension(op, a),
            Op::Select => return self.select(a, b, c),
            Op::Extract(low) => self.extract(a, low),
            Op::Concat => return self.concat(a, b),
            Op::Unary(_) | Op::Cast(_) | Op::Float(_) => return None,
        };
        folded.or_else(|| self.through_select(expression))
    }

    fn integer(&mut self, value: u128) -> Option<Folded> {
        Some(Folded::Value(self.function.integer(self.bits, value)))
    }

    fn with(&mut self, op: Op, left: Value, right: u128) -> Option<Folded> {
        binary(op, left, self.function.integer(self.function.bits(left), right))
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Folded> {
        use BinaryOp::*;
        let is_all_ones = self.function.as_integer(right) == Some(mask(self.bits));
        match (op, self.function.as_integer(right)) {
            (Sub | Xor, _) if left == right => self.integer(0),
            (And | Or, _) if left == right => Some(Folded::Value(left)),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul | UDiv, Some(1)) => Some(Folded::Value(left)),
            (Mul | And, Some(0)) | (URem, Some(1)) => self.integer(0),
            (And, _) if is_all_ones => Some(Folded::Value(left)),
            (Or, _) if is_all_ones => Some(Folded::Value(right)),
            (Add, Some(second)) => {
                let (base, first) = with_integer(self.function, left, Add)?;
                self.with(Op::Binary(Add), base, first.wrapping_add(second))
            }
            (Xor, Some(second)) => match self.function.expression(left)? {
                Expression { op: Op::Test(TestOp::Eq), operands: [a, b, _] } => binary(Op::Test(TestOp::Ne), a, b),
                Expression { op: Op::Test(TestOp::Ne), operands: [a, b, _] } => binary(Op::Test(TestOp::Eq), a, b),
                _ => {
                    let (base, first) = with_integer(self.function, left, Xor)?;
                    self.with(Op::Binary(Xor), base, first ^ second)
                }
            },
            _ => None,
        }
    }

    fn on_address(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Folded> {
        let (left, right) = (self.function.as_constant(left)?, self.function.as_constant(right)?);
        let moved = match (op, left, right) {
            (BinaryOp::Add, _, Constant::Integer { value, .. }) => displaced(left, value as i64)?,
            (BinaryOp::Sub, _, Constant::Integer { value, .. }) => displaced(left, (value as i64).wrapping_neg())?,
            (BinaryOp::Sub, ..) => return self.integer(distance(left, right)? as u128),
            // Debug builds check the alignment of every raw pointer that they follow.
            (BinaryOp::And, Constant::Slot { slot, offset }, Constant::Integer { value, .. })
                if value < self.function.slots[slot as usize].align.into() =>
            {
                return self.integer(offset as u128 & value);
            }
            _ => return None,
        };
        Some(Folded::Value(self.function.add_constant(self.bits, moved)))
    }

    fn test(&mut self, op: TestOp, left: Value, right: Value) -> Option<Folded> {
        use TestOp::*;
        let function = &*self.function;
        match (op, function.as_integer(left), function.as_integer(right)) {
            (Eq | Ne | ULt | ULe | SLt | SLe, ..) if left == right => self.integer(evaluate::test(op, 1, 0, 0).into()),
            (ULt | UAddOverflows | SAddOverflows | SSubOverflows | SMulOverflows, _, Some(0)) => self.integer(0),
            (UMulOverflows, _, Some(0 | 1)) => self.integer(0),
            (ULe, Some(0), _) => self.integer(1),
            (Eq | Ne, _, Some(0)) if self.is_never_null(left) => self.integer((op == Ne).into()),
            (Eq | Ne, _, Some(known)) if function.bits(left) == 1 => {
                self.with(Op::Binary(BinaryOp::Xor), left, known ^ u128::from(op == Eq))
            }
            (Eq | Ne, _, Some(known)) => match operands_of(function, left, Op::Cast(CastOp::ZeroExtend))? {
                [narrow, ..] if known <= mask(function.bits(narrow)) => self.with(Op::Test(op), narrow, known),
                _ => self.integer((op == Ne).into()),
            },
            (Eq | Ne, ..) => {
                let distance = distance(function.as_constant(left)?, function.as_constant(right)?)?;
                self.integer(((distance == 0) == (op == Eq)).into())
            }
            _ => None,
        }
    }

    fn is_never_null(&self, value: Value) -> bool {
        match self.function.as_constant(value) {
            Some(Constant::Slot { slot, offset }) => {
                u64::try_from(offset).is_ok_and(|offset| offset <= self.function.slots[slot as usize].size)
            }
            // A weak symbol that nothing defines is null.
            Some(Constant::Address { symbol, offset: 0 }) => self.program.is_defined(symbol),
            _ => false,
        }
    }

    fn extension(&mut self, op: Op, value: Value) -> Option<Folded> {
        let inner = self.function.expression(value)?;
        (inner.op == op || inner.op == Op::Cast(CastOp::ZeroExtend)).then_some(Folded::Expression(inner))
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Folded> {
        let function = &*self.function;
        if let Some(known) = function.as_integer(condition) {
            return Some(Folded::Value(if known == 1 { then } else { otherwise }));
        }
        if then == otherwise || function.is_replaceable(otherwise) {
            return Some(Folded::Value(then));
        }
        if function.is_replaceable(then) {
            return Some(Folded::Value(otherwise));
        }
        if let (1, Some(_), Some(when_false)) = (self.bits, function.as_integer(then), function.as_integer(otherwise)) {
            return self.with(Op::Binary(BinaryOp::Xor), condition, when_false);
        }
        select(negated(function, condition)?, otherwise, then)
    }

    fn extract(&mut self, value: Value, low: u8) -> Option<Folded> {
        let extract = |value, low| Some(Folded::Expression(Expression::unary(Op::Extract(low), value)));
        let function = &*self.function;
        if function.bits(value) == self.bits {
            return Some(Folded::Value(value));
        }
        let inner @ Expression { operands: [first, second, _], .. } = function.expression(value)?;
        let end = low + self.bits;
        match inner.op {
            Op::Extract(skipped) => extract(first, skipped + low),
            Op::Concat if end <= function.bits(second) => extract(second, low),
            Op::Concat if low >= function.bits(second) => extract(first, low - function.bits(second)),
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) if end <= function.bits(first) => extract(first, low),
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) if low == 0 => Some(Folded::Expression(inner)),
            Op::Cast(CastOp::ZeroExtend) if low >= function.bits(first) => self.integer(0),
            Op::Binary(BinaryOp::LShr) => {
                let shift =
                    function.as_integer(second).filter(|&shift| shift <= (function.bits(first) - end).into())?;
                extract(first, low + shift as u8)
            }
            _ => None,
        }
    }

    fn concat(&mut self, high: Value, low: Value) -> Option<Folded> {
        let function = &*self.function;
        let (upper, lower) = (function.expression(high)?, function.expression(low)?);
        let (Op::Extract(upper_start), Op::Extract(lower_start)) = (upper.op, lower.op) else { return None };
        let is_adjacent = upper.operands == lower.operands && upper_start == lower_start + function.bits(low);
        is_adjacent.then_some(Folded::Expression(lower))
    }

    /// Applies an operation to the constants that a select chooses from. An enum's discriminant is often such a select.
    fn through_select(&mut self, expression: Expression) -> Option<Folded> {
        let chosen = expression.operands[0];
        let [condition, then, otherwise] = operands_of(self.function, chosen, Op::Select)?;
        let has_other_inputs = expression.operands.iter().any(|&operand| operand != chosen && !operand.is_constant());
        if has_other_inputs || self.select_depth == MAX_SELECT_DEPTH || !(then.is_constant() || otherwise.is_constant())
        {
            return None;
        }
        self.select_depth += 1;
        let arms = [then, otherwise].map(|arm| {
            let operands = expression.operands.map(|operand| if operand == chosen { arm } else { operand });
            self.fold(Expression { operands, ..expression })
        });
        self.select_depth -= 1;
        let [Folded::Value(then), Folded::Value(otherwise)] = arms else { return None };
        select(condition, then, otherwise)
    }
}

fn binary(op: Op, left: Value, right: Value) -> Option<Folded> {
    Some(Folded::Expression(Expression::binary(op, left, right)))
}

fn select(condition: Value, then: Value, otherwise: Value) -> Option<Folded> {
    Some(Folded::Expression(Expression { op: Op::Select, operands: [condition, then, otherwise] }))
}

fn is_commutative(op: Op) -> bool {
    use {BinaryOp::*, TestOp::*};
    matches!(op, Op::Binary(Add | Mul | And | Or | Xor))
        || matches!(op, Op::Test(Eq | Ne | UAddOverflows | SAddOverflows | UMulOverflows | SMulOverflows))
}

fn displaced(address: Constant, by: i64) -> Option<Constant> {
    match address {
        Constant::Address { symbol, offset } => Some(Constant::Address { symbol, offset: offset.wrapping_add(by) }),
        Constant::Slot { slot, offset } => {
            Some(Constant::Slot { slot, offset: offset.checked_add(by.try_into().ok()?)? })
        }
        _ => None,
    }
}

/// The difference between two addresses in one object.
fn distance(left: Constant, right: Constant) -> Option<i64> {
    match (left, right) {
        (Constant::Address { symbol: a, offset: x }, Constant::Address { symbol: b, offset: y }) if a == b => {
            Some(x.wrapping_sub(y))
        }
        (Constant::Slot { slot: a, offset: x }, Constant::Slot { slot: b, offset: y }) if a == b => {
            Some(i64::from(x) - i64::from(y))
        }
        _ => None,
    }
}
