//! Floating-point instructions and intrinsics. Fast-math flags are ignored.

use super::Translator;
use crate::body::{BinaryOp, FloatOp, TestOp};
use crate::reader::{Reading, Type};
use crate::ssa::{Builder, Expression, Op, Value, Values};

pub(super) fn float_op(opcode: &[u8]) -> Option<FloatOp> {
    Some(match opcode {
        b"fadd" => FloatOp::Add,
        b"fsub" => FloatOp::Sub,
        b"fmul" => FloatOp::Mul,
        b"fdiv" => FloatOp::Div,
        b"frem" => FloatOp::Rem,
        _ => return None,
    })
}

/// Floats of other widths can only be moved and have their signs changed.
pub(super) fn has_arithmetic(ty: &Type) -> bool {
    matches!(ty.lane(), Type::Float(32 | 64))
}

/// One lane of an intrinsic whose operands are alike.
pub(super) fn intrinsic(out: &mut Builder, name: &[u8], ty: &Type, operands: &[Value]) -> Option<Value> {
    Some(match (name, operands) {
        (b"fabs", &[x]) => magnitude(out, x),
        (b"copysign", &[x, y]) => {
            let (magnitude, sign) = (magnitude(out, x), out.binary_with(BinaryOp::And, y, sign_bit(out, y)));
            out.binary(BinaryOp::Or, magnitude, sign)
        }
        _ if !has_arithmetic(ty) => return None,
        (b"sqrt", &[x]) => out.float(FloatOp::Sqrt, x, x),
        (b"floor", &[x]) => out.float(FloatOp::Floor, x, x),
        (b"ceil", &[x]) => out.float(FloatOp::Ceil, x, x),
        (b"trunc", &[x]) => out.float(FloatOp::Trunc, x, x),
        (b"round", &[x]) => out.float(FloatOp::Round, x, x),
        (b"roundeven" | b"rint" | b"nearbyint", &[x]) => out.float(FloatOp::RoundTiesEven, x, x),
        (b"fma", &[x, y, z]) => {
            out.compute(out.bits(x), Expression { op: Op::Float(FloatOp::MulAdd), operands: [x, y, z] })
        }
        // LLVM allows either rounding. This is the one for processors without a fused instruction.
        (b"fmuladd", &[x, y, z]) => {
            let product = out.float(FloatOp::Mul, x, y);
            out.float(FloatOp::Add, product, z)
        }
        (b"minnum" | b"maxnum" | b"minimum" | b"maximum" | b"minimumnum" | b"maximumnum", &[x, y]) => {
            extreme(out, name, x, y)
        }
        _ => return None,
    })
}

/// `llvm.is.fpclass`. Each class is a range of bit patterns.
pub(super) fn is_in_classes(out: &mut Builder, value: Value, classes: u128) -> Value {
    let sign = sign_bit(out, value);
    let normal = 1u128 << if out.bits(value) == 32 { 23 } else { 52 };
    let infinity = sign - normal;
    let quiet = infinity + normal / 2;
    let magnitude = magnitude(out, value);
    let mut ranges = vec![(magnitude, infinity + 1, quiet), (magnitude, quiet, sign)];
    let positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
    ranges.extend(positive.iter().rev().map(|(start, end)| (value, sign + start, sign + end)));
    ranges.extend(positive.map(|(start, end)| (value, start, end)));
    let mut result = out.integer(1, 0);
    for (_, (bits, start, end)) in ranges.into_iter().enumerate().filter(|(class, _)| classes >> class & 1 == 1) {
        let distance = out.binary_with(BinaryOp::Sub, bits, start);
        let is_within = out.test_with(TestOp::ULt, distance, end - start);
        result = out.binary(BinaryOp::Or, result, is_within);
    }
    result
}

impl Translator<'_, '_> {
    pub(super) fn float_binary(&mut self, op: FloatOp) -> Reading<Values> {
        let (left, right) = self.float_pair()?;
        Ok(left.into_iter().zip(right).map(|(left, right)| self.out.float(op, left, right)).collect())
    }

    pub(super) fn negate_float(&mut self) -> Reading<Values> {
        let (_, values) = self.typed()?;
        let out = &mut self.out;
        Ok(values.into_iter().map(|value| out.binary_with(BinaryOp::Xor, value, sign_bit(out, value))).collect())
    }

    pub(super) fn compare_floats(&mut self) -> Reading<Values> {
        // Each unordered predicate is the negation of an ordered one.
        let (ordered, is_negated): (&[u8], _) = loop {
            break match self.reader.word() {
                word @ (b"false" | b"oeq" | b"ogt" | b"oge" | b"olt" | b"ole" | b"one" | b"uno") => (word, false),
                b"true" => (b"false", true),
                b"une" => (b"oeq", true),
                b"ule" => (b"ogt", true),
                b"ult" => (b"oge", true),
                b"uge" => (b"olt", true),
                b"ugt" => (b"ole", true),
                b"ueq" => (b"one", true),
                b"ord" => (b"uno", true),
                b"" => return Err(self.reader.expected("a comparison")),
                _ => continue,
            };
        };
        let (left, right) = self.float_pair()?;
        let out = &mut self.out;
        let lanes = left.into_iter().zip(right).map(|(x, y)| {
            let result = match ordered {
                b"oeq" => out.float(FloatOp::Eq, x, y),
                b"ogt" => out.float(FloatOp::Lt, y, x),
                b"oge" => out.float(FloatOp::Le, y, x),
                b"olt" => out.float(FloatOp::Lt, x, y),
                b"ole" => out.float(FloatOp::Le, x, y),
                b"uno" => out.float(FloatOp::Unordered, x, y),
                b"one" => {
                    let (is_less, is_greater) = (out.float(FloatOp::Lt, x, y), out.float(FloatOp::Lt, y, x));
                    out.binary(BinaryOp::Or, is_less, is_greater)
                }
                _ => out.integer(1, 0),
            };
            if is_negated { out.not(result) } else { result }
        });
        Ok(lanes.collect())
    }

    fn float_pair(&mut self) -> Reading<(Values, Values)> {
        match self.pair()? {
            (ty, left, right) if has_arithmetic(&ty) => Ok((left, right)),
            _ => Err("arithmetic on floats that have neither 32 nor 64 bits".into()),
        }
    }
}

/// `minnum` and `minimumnum` ignore a NaN, and `minimum` passes it on. All but `minnum` put -0 below +0.
fn extreme(out: &mut Builder, name: &[u8], x: Value, y: Value) -> Value {
    let (is_minimum, suffix) = (name.starts_with(b"min"), &name[3..]);
    let prefers_y = if is_minimum { out.float(FloatOp::Lt, y, x) } else { out.float(FloatOp::Lt, x, y) };
    let mut result = out.select(prefers_y, y, x);
    if suffix != b"num" {
        let is_tied = out.float(FloatOp::Eq, x, y);
        let signed_tie = out.binary(if is_minimum { BinaryOp::Or } else { BinaryOp::And }, x, y);
        result = out.select(is_tied, signed_tie, result);
    }
    // So far the result is `x` whenever either is a NaN.
    let decider = if suffix == b"imum" { y } else { x };
    let is_nan = out.float(FloatOp::Unordered, decider, decider);
    out.select(is_nan, y, result)
}

fn sign_bit(out: &Builder, value: Value) -> u128 {
    1 << (out.bits(value) - 1)
}

fn magnitude(out: &mut Builder, value: Value) -> Value {
    out.binary_with(BinaryOp::And, value, sign_bit(out, value) - 1)
}
