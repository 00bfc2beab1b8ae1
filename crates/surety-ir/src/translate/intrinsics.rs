//! LLVM's intrinsics as plain instructions.

use smallvec::smallvec;

use super::calls::Arguments;
use super::{Translator, floats};
use crate::body::{BinaryOp, CastOp, TestOp, UnaryOp};
use crate::reader::{Type, binary_op};
use crate::ssa::{Access, Action, Builder, Expression, Op, Value, Values, mask};

impl Translator<'_, '_> {
    /// `name` lacks its `llvm.` prefix. An intrinsic with no translation gives `None`, and stays a call.
    pub(super) fn intrinsic(&mut self, name: &[u8], result: &Type, arguments: &Arguments) -> Option<Values> {
        let name = without_types(name);
        let (ty, first) = arguments.first()?;
        if let Some(values) = self.memory_intrinsic(name, arguments) {
            return Some(values);
        }
        let out = &mut self.out;
        match name {
            b"expect" | b"expect.with.probability" | b"threadlocal.address" | b"ssa.copy" => Some(first.clone()),
            b"launder.invariant.group" | b"strip.invariant.group" | b"ptr.annotation" => Some(first.clone()),
            b"is.constant" => Some(smallvec![out.integer(1, 0)]),
            _ if ty.lane().scalar_bits().is_none() => None,
            b"fptosi.sat" => self.convert(CastOp::FloatToSigned, ty, first, result).ok(),
            b"fptoui.sat" => self.convert(CastOp::FloatToUnsigned, ty, first, result).ok(),
            b"is.fpclass" if floats::has_arithmetic(ty) => {
                let classes = out.function.as_integer(*arguments.get(1)?.1.first()?)?;
                Some(first.iter().map(|&value| floats::is_in_classes(out, value, classes)).collect())
            }
            _ => match name.strip_prefix(b"vector.reduce.") {
                Some(operation) => reduce(out, operation, arguments),
                None => self.lane_by_lane(name, result, arguments),
            },
        }
    }

    fn memory_intrinsic(&mut self, name: &[u8], arguments: &Arguments) -> Option<Values> {
        let scalar = |index: usize| arguments.get(index).and_then(|(_, values)| values.first().copied());
        let out = &mut self.out;
        let of_width = |out: &Builder, index, bits| scalar(index).filter(|&value| out.bits(value) == bits);
        match name {
            b"lifetime.start" | b"lifetime.end" => {
                // Before LLVM 22 a size comes first. A marker for part of a slot is ignored.
                let size = out.function.as_integer(scalar(0)?).unwrap_or(u128::MAX);
                if let Some((slot, 0)) = out.function.as_slot(scalar(arguments.len() - 1)?)
                    && size >= out.function.slots[slot as usize].size.into()
                {
                    let begins = name == b"lifetime.start" && out.function.slots[slot as usize].is_variable;
                    out.push(if begins { Action::Begin(scalar(arguments.len() - 1)?) } else { Action::Clear(slot) });
                }
            }
            b"memcpy" | b"memmove" | b"memcpy.inline" => {
                let (to, from) = (of_width(out, 0, 64)?, of_width(out, 1, 64)?);
                let length = out.resize(CastOp::ZeroExtend, scalar(2)?, 64);
                self.check_copy([to, from]);
                self.out.push(Action::CopyMemory { to, from, length });
            }
            b"memset" | b"memset.inline" => {
                let (to, byte) = (of_width(out, 0, 64)?, of_width(out, 1, 8)?);
                let length = out.resize(CastOp::ZeroExtend, scalar(2)?, 64);
                out.push(Action::FillMemory { to, byte, length });
            }
            b"load.relative" => {
                let table = of_width(out, 0, 64)?;
                let offset = out.resize(CastOp::SignExtend, scalar(1)?, 64);
                let address = out.binary(BinaryOp::Add, table, offset);
                let distance = self.emit_load(32, Access { address, offset: 0, align: 4, is_pointer: false });
                let distance = self.out.cast(CastOp::SignExtend, distance, 64);
                return Some(smallvec![self.out.binary(BinaryOp::Add, table, distance)]);
            }
            _ => return None,
        }
        Some(Values::new())
    }

    fn lane_by_lane(&mut self, name: &[u8], result: &Type, arguments: &Arguments) -> Option<Values> {
        let (ty, first) = &arguments[0];
        // The second operand of these only says when the result is poison.
        let arguments = if matches!(name, b"abs" | b"ctlz" | b"cttz") { &arguments[..1] } else { &arguments[..] };
        arguments.iter().try_for_each(|(_, values)| self.require_alike(first, values)).ok()?;
        let (mut values, mut overflows) = (Values::new(), Values::new());
        for lane in 0..first.len() {
            let operands: Values = arguments.iter().map(|(_, values)| values[lane]).collect();
            let out = &mut self.out;
            values.push(match (ty.lane(), name.strip_suffix(b".with.overflow"), &operands[..]) {
                (Type::Float(_), ..) => floats::intrinsic(out, name, ty, &operands)?,
                (_, Some(operation), &[x, y]) => {
                    let (value, overflow) = overflowing(out, operation, x, y)?;
                    overflows.push(overflow);
                    value
                }
                _ => integer_intrinsic(out, name, result, &operands)?,
            });
        }
        values.extend(overflows);
        Some(values)
    }
}

pub(super) fn minimum(out: &mut Builder, less: TestOp, x: Value, y: Value) -> Value {
    let is_less = out.test(less, x, y);
    out.select(is_less, x, y)
}

pub(super) fn maximum(out: &mut Builder, less: TestOp, x: Value, y: Value) -> Value {
    let is_less = out.test(less, x, y);
    out.select(is_less, y, x)
}

fn integer_intrinsic(out: &mut Builder, name: &[u8], result: &Type, operands: &[Value]) -> Option<Value> {
    let unary = |out: &mut Builder, op, x| out.compute(out.bits(x), Expression::unary(Op::Unary(op), x));
    Some(match (name, operands) {
        (b"ctpop", &[x]) => unary(out, UnaryOp::CountOnes, x),
        (b"ctlz", &[x]) => unary(out, UnaryOp::LeadingZeros, x),
        (b"cttz", &[x]) => unary(out, UnaryOp::TrailingZeros, x),
        (b"bswap", &[x]) if out.bits(x).is_multiple_of(8) => unary(out, UnaryOp::SwapBytes, x),
        (b"bitreverse", &[x]) => unary(out, UnaryOp::ReverseBits, x),
        (b"abs", &[x]) => {
            let zero = out.like(x, 0);
            let (is_negative, negated) = (out.test(TestOp::SLt, x, zero), out.binary(BinaryOp::Sub, zero, x));
            out.select(is_negative, negated, x)
        }
        (b"umin", &[x, y]) => minimum(out, TestOp::ULt, x, y),
        (b"smin", &[x, y]) => minimum(out, TestOp::SLt, x, y),
        (b"umax", &[x, y]) => maximum(out, TestOp::ULt, x, y),
        (b"smax", &[x, y]) => maximum(out, TestOp::SLt, x, y),
        (b"ptrmask", &[x, y]) => out.binary(BinaryOp::And, x, y),
        (b"ucmp" | b"scmp", &[x, y]) => {
            let bits = result.lane().scalar_bits()?;
            let [less, equal, greater] = [u128::MAX, 0, 1].map(|value| out.integer(bits, value));
            let is_less = out.test(if name == b"ucmp" { TestOp::ULt } else { TestOp::SLt }, x, y);
            let is_equal = out.test(TestOp::Eq, x, y);
            let not_less = out.select(is_equal, equal, greater);
            out.select(is_less, less, not_less)
        }
        (b"fshl" | b"fshr", &[high, low, amount]) => funnel_shift(out, name, high, low, amount),
        (b"uadd.sat" | b"usub.sat" | b"sadd.sat" | b"ssub.sat", &[x, y]) => {
            let (value, overflow) = overflowing(out, &name[..4], x, y)?;
            let limit = match name {
                b"uadd.sat" => out.like(x, u128::MAX),
                b"usub.sat" => out.like(x, 0),
                _ => signed_limit(out, x),
            };
            out.select(overflow, limit, value)
        }
        (b"ushl.sat" | b"sshl.sat", &[x, y]) => {
            let (back, limit) = match name {
                b"ushl.sat" => (BinaryOp::LShr, out.like(x, u128::MAX)),
                _ => (BinaryOp::AShr, signed_limit(out, x)),
            };
            let value = out.binary(BinaryOp::Shl, x, y);
            let restored = out.binary(back, value, y);
            let is_exact = out.test(TestOp::Eq, restored, x);
            out.select(is_exact, value, limit)
        }
        _ => return None,
    })
}

fn overflowing(out: &mut Builder, operation: &[u8], x: Value, y: Value) -> Option<(Value, Value)> {
    let (op, test) = match operation {
        b"uadd" => (BinaryOp::Add, TestOp::UAddOverflows),
        b"sadd" => (BinaryOp::Add, TestOp::SAddOverflows),
        b"usub" => (BinaryOp::Sub, TestOp::ULt),
        b"ssub" => (BinaryOp::Sub, TestOp::SSubOverflows),
        b"umul" => (BinaryOp::Mul, TestOp::UMulOverflows),
        b"smul" => (BinaryOp::Mul, TestOp::SMulOverflows),
        _ => return None,
    };
    Some((out.binary(op, x, y), out.test(test, x, y)))
}

/// The least or greatest signed value, whichever has the sign of `x`.
fn signed_limit(out: &mut Builder, x: Value) -> Value {
    let greatest = mask(out.bits(x)) >> 1;
    let is_negative = out.test_with(TestOp::SLt, x, 0);
    let (least, greatest) = (out.like(x, !greatest), out.like(x, greatest));
    out.select(is_negative, least, greatest)
}

fn funnel_shift(out: &mut Builder, name: &[u8], high: Value, low: Value, amount: Value) -> Value {
    let bits = u128::from(out.bits(high));
    let amount = match bits.is_power_of_two() {
        true => out.binary_with(BinaryOp::And, amount, bits - 1),
        false => out.binary_with(BinaryOp::URem, amount, bits),
    };
    let width = out.like(amount, bits);
    let rest = out.binary(BinaryOp::Sub, width, amount);
    let (left, right, unshifted) = if name == b"fshl" { (amount, rest, high) } else { (rest, amount, low) };
    let (high, low) = (out.binary(BinaryOp::Shl, high, left), out.binary(BinaryOp::LShr, low, right));
    let shifted = out.binary(BinaryOp::Or, high, low);
    // A shift by the whole width may give anything.
    let is_zero = out.test_with(TestOp::Eq, amount, 0);
    out.select(is_zero, unshifted, shifted)
}

/// Combines the lanes in order, after the starting value if there is one.
fn reduce(out: &mut Builder, operation: &[u8], arguments: &Arguments) -> Option<Values> {
    let ty = &arguments.last()?.0;
    let mut lanes = arguments.iter().flat_map(|(_, values)| values).copied();
    let mut result = lanes.next()?;
    for lane in lanes {
        if out.bits(lane) != out.bits(result) {
            return None;
        }
        let operands = [result, lane];
        result = match (operation, binary_op(operation), floats::float_op(operation)) {
            (_, Some(op), _) => out.binary(op, result, lane),
            (.., Some(op)) if floats::has_arithmetic(ty) => out.float(op, result, lane),
            (b"fmin", ..) => floats::intrinsic(out, b"minnum", ty, &operands)?,
            (b"fmax", ..) => floats::intrinsic(out, b"maxnum", ty, &operands)?,
            (b"fminimum" | b"fmaximum", ..) => floats::intrinsic(out, &operation[1..], ty, &operands)?,
            _ => integer_intrinsic(out, operation, ty, &operands)?,
        };
    }
    Some(smallvec![result])
}

/// Drops suffixes such as `.p0.i64` and `.v16i8`.
fn without_types(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.')
        && matches!(name[dot + 1..], [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    {
        name = &name[..dot];
    }
    name
}
