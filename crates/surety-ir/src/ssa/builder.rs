//! Appends statements, with a method for each kind of computation.

use super::{Action, Expression, Function, Op, Origin, Statement, Value, Values};
use crate::body::{BinaryOp, CastOp, FloatOp, TestOp};
use crate::source::Place;

pub(crate) struct Builder<'f> {
    pub function: &'f mut Function,
    pub statements: Vec<Statement>,
    pub place: Place,
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function) -> Builder<'f> {
        Builder { function, statements: Vec::new(), place: 0 }
    }

    pub fn push(&mut self, action: Action) {
        self.statements.push(Statement { action, place: self.place });
    }

    pub fn opaque(&mut self, bits: u8) -> Value {
        self.function.add_value(bits, Origin::Opaque)
    }

    pub fn bits(&self, value: Value) -> u8 {
        self.function.bits(value)
    }

    pub fn integer(&mut self, bits: u8, value: u128) -> Value {
        self.function.integer(bits, value)
    }

    /// An integer as wide as `other`.
    pub fn like(&mut self, other: Value, value: u128) -> Value {
        self.integer(self.bits(other), value)
    }

    pub fn compute(&mut self, bits: u8, expression: Expression) -> Value {
        let value = self.function.add_value(bits, Origin::Computed(expression));
        self.push(Action::Compute(value));
        value
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.compute(self.bits(left), Expression::binary(Op::Binary(op), left, right))
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: u128) -> Value {
        let right = self.like(left, right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_with(BinaryOp::Xor, value, u128::MAX)
    }

    pub fn test(&mut self, op: TestOp, left: Value, right: Value) -> Value {
        self.compute(1, Expression::binary(Op::Test(op), left, right))
    }

    pub fn test_with(&mut self, op: TestOp, left: Value, right: u128) -> Value {
        let right = self.like(left, right);
        self.test(op, left, right)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.compute(self.bits(then), Expression { op: Op::Select, operands: [condition, then, otherwise] })
    }

    pub fn float(&mut self, op: FloatOp, left: Value, right: Value) -> Value {
        let is_test = matches!(op, FloatOp::Eq | FloatOp::Lt | FloatOp::Le | FloatOp::Unordered);
        self.compute(if is_test { 1 } else { self.bits(left) }, Expression::binary(Op::Float(op), left, right))
    }

    pub fn cast(&mut self, op: CastOp, value: Value, bits: u8) -> Value {
        self.compute(bits, Expression::unary(Op::Cast(op), value))
    }

    /// Truncates, or widens by `extension`.
    pub fn resize(&mut self, extension: CastOp, value: Value, bits: u8) -> Value {
        if bits > self.bits(value) { self.cast(extension, value, bits) } else { self.extract(value, 0, bits) }
    }

    pub fn extract(&mut self, value: Value, low: u8, bits: u8) -> Value {
        if bits == self.bits(value) { value } else { self.compute(bits, Expression::unary(Op::Extract(low), value)) }
    }

    pub fn concat(&mut self, high: Value, low: Value) -> Value {
        self.compute(self.bits(high) + self.bits(low), Expression::binary(Op::Concat, high, low))
    }

    /// Some bits of the number that `parts` make, lowest part first. Bits past its end are zero.
    pub fn slice(&mut self, parts: &[Value], low: u32, bits: u8) -> Value {
        let end = low + u32::from(bits);
        let mut result = None;
        let mut part_start = 0;
        for &part in parts {
            let part_end = part_start + u32::from(self.bits(part));
            let (from, to) = (low.max(part_start), end.min(part_end));
            if from < to {
                let piece = self.extract(part, (from - part_start) as u8, (to - from) as u8);
                result = Some(result.map_or(piece, |lower| self.concat(piece, lower)));
            }
            part_start = part_end;
        }
        match result {
            Some(result) => self.resize(CastOp::ZeroExtend, result, bits),
            None => self.integer(bits, 0),
        }
    }

    /// Cuts the number that `parts` make into other widths, from bit `low` on.
    pub fn regroup(&mut self, parts: &[Value], mut low: u32, widths: impl IntoIterator<Item = u8>) -> Values {
        let mut pieces = Values::new();
        for bits in widths {
            pieces.push(self.slice(parts, low, bits));
            low += u32::from(bits);
        }
        pieces
    }
}
