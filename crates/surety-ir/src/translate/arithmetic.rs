//! Integer arithmetic, comparisons and casts, lane by lane.

use smallvec::smallvec;

use super::{Translator, floats, wide};
use crate::body::{BinaryOp, CastOp, TestOp, UnaryOp};
use crate::reader::{Reading, Type, show};
use crate::ssa::{Expression, Op, Values};

/// Casts between integers and pointers may widen or narrow, and the widths say which.
pub(super) fn cast_op(opcode: &[u8]) -> Option<CastOp> {
    Some(match opcode {
        b"trunc" | b"zext" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" => CastOp::ZeroExtend,
        b"sext" => CastOp::SignExtend,
        b"fptrunc" | b"fpext" => CastOp::FloatToFloat,
        b"fptosi" => CastOp::FloatToSigned,
        b"fptoui" => CastOp::FloatToUnsigned,
        b"sitofp" => CastOp::SignedToFloat,
        b"uitofp" => CastOp::UnsignedToFloat,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub(super) fn binary(&mut self, op: BinaryOp) -> Reading<Values> {
        let (ty, left, right) = self.pair()?;
        if ty.is_wide() {
            return wide::binary(&mut self.out, op, &left, &right);
        }
        if let (&[left], &[right]) = (&left[..], &right[..]) {
            self.check_binary(op, left, right);
        }
        Ok(left.into_iter().zip(right).map(|(left, right)| self.out.binary(op, left, right)).collect())
    }

    pub(super) fn compare_integers(&mut self) -> Reading<Values> {
        self.reader.eat_word(b"samesign");
        let (op, is_swapped) = match self.reader.word() {
            b"eq" => (TestOp::Eq, false),
            b"ne" => (TestOp::Ne, false),
            b"ult" => (TestOp::ULt, false),
            b"ule" => (TestOp::ULe, false),
            b"ugt" => (TestOp::ULt, true),
            b"uge" => (TestOp::ULe, true),
            b"slt" => (TestOp::SLt, false),
            b"sle" => (TestOp::SLe, false),
            b"sgt" => (TestOp::SLt, true),
            b"sge" => (TestOp::SLe, true),
            other => return Err(format!("the comparison `{}` is not known", show(other))),
        };
        let (ty, mut left, mut right) = self.pair()?;
        if is_swapped {
            std::mem::swap(&mut left, &mut right);
        }
        if ty.is_wide() {
            return Ok(smallvec![wide::compare(&mut self.out, op, &left, &right)]);
        }
        Ok(left.into_iter().zip(right).map(|(left, right)| self.out.test(op, left, right)).collect())
    }

    pub(super) fn select(&mut self) -> Reading<Values> {
        let (ty, conditions) = self.typed()?;
        let (_, then) = self.next_typed()?;
        let (_, otherwise) = self.next_typed()?;
        self.require_alike(&then, &otherwise)?;
        if !matches!(ty.lane(), Type::Integer(1)) || conditions.len() != 1 && conditions.len() != then.len() {
            return Err("a condition of this type".into());
        }
        let lanes = conditions.iter().cycle().zip(then).zip(otherwise);
        Ok(lanes.map(|((&condition, then), otherwise)| self.out.select(condition, then, otherwise)).collect())
    }

    pub(super) fn freeze(&mut self) -> Reading<Values> {
        let (values, out) = (self.typed()?.1, &mut self.out);
        if !out.function.is_checked {
            return Ok(values);
        }
        let frozen = |value| out.compute(out.bits(value), Expression::unary(Op::Unary(UnaryOp::Freeze), value));
        Ok(values.into_iter().map(frozen).collect())
    }

    pub(super) fn cast(&mut self, op: CastOp) -> Reading<Values> {
        let (from, values, to) = self.cast_operands()?;
        let results = self.convert(op, &from, &values, &to)?;
        for (&value, &result) in values.iter().zip(&results) {
            self.check_conversion(op, value, result);
        }
        Ok(results)
    }

    pub(super) fn convert(&mut self, op: CastOp, from: &Type, values: &Values, to: &Type) -> Reading<Values> {
        let parts = self.reader.parts(to)?;
        let is_resize = matches!(op, CastOp::ZeroExtend | CastOp::SignExtend);
        if is_resize && (from.is_wide() || to.is_wide()) && !values.is_empty() {
            return Ok(wide::resize(&mut self.out, op, values, &parts));
        }
        let is_supported = |ty: &Type, is_float: bool| {
            if is_float {
                floats::has_arithmetic(ty)
            } else {
                matches!(ty.lane(), Type::Integer(..=128) | Type::Pointer)
            }
        };
        let from_float = matches!(op, CastOp::FloatToFloat | CastOp::FloatToSigned | CastOp::FloatToUnsigned);
        let to_float = matches!(op, CastOp::FloatToFloat | CastOp::SignedToFloat | CastOp::UnsignedToFloat);
        if !is_supported(from, from_float) || !is_supported(to, to_float) || parts.len() != values.len() {
            return Err("a conversion between these types".into());
        }
        let lanes = values.iter().zip(parts).map(|(&value, part)| {
            if is_resize { self.out.resize(op, value, part.bits) } else { self.out.cast(op, value, part.bits) }
        });
        Ok(lanes.collect())
    }

    pub(super) fn bitcast(&mut self) -> Reading<Values> {
        let (_, values, to) = self.cast_operands()?;
        let parts = self.reader.parts(&to)?;
        let from_bits: u32 = values.iter().map(|&value| u32::from(self.out.bits(value))).sum();
        if from_bits != parts.iter().map(|part| u32::from(part.bits)).sum() {
            return Err("the types differ in size".into());
        }
        Ok(self.out.regroup(&values, 0, parts.iter().map(|part| part.bits)))
    }

    fn cast_operands(&mut self) -> Reading<(Type, Values, Type)> {
        let (from, values) = self.typed()?;
        self.reader.expect_word(b"to")?;
        Ok((from, values, self.reader.read_type()?))
    }
}
