//! The instructions that compute. Known operands of up to 64 bits take a path with no term and no allocation.

use surety_ir::{BinaryOp, CastOp, FloatOp, TestOp, UnaryOp};
use surety_term::{self as term, Conversion, Term, concrete};

use crate::machine::{Machine, Step};
use crate::outcome::GapKind;
use crate::state::State;
use crate::value::Value;

const DIVISION_BY_ZERO: &str = "an unchecked division by zero";

/// The result for known operands, unless the operation needs more care.
#[inline(always)]
pub(crate) fn quick_binary(op: BinaryOp, bits: u8, a: u64, b: u64) -> Option<u64> {
    let result = match op {
        _ if bits > 64 => return None,
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::Shl if b < 64 => a << b,
        BinaryOp::LShr if b < 64 => a >> b,
        _ => return None,
    };
    Some(result & u64::MAX >> (64 - bits))
}

#[inline(always)]
pub(crate) fn quick_test(op: TestOp, bits: u8, a: u64, b: u64) -> bool {
    match op {
        TestOp::Eq => a == b,
        TestOp::Ne => a != b,
        TestOp::ULt => a < b,
        TestOp::ULe => a <= b,
        _ => known_test(op, bits, a.into(), b.into()),
    }
}

#[inline(always)]
pub(crate) fn quick_cast(op: CastOp, from_bits: u8, to_bits: u8, known: u64) -> Option<u64> {
    let mask = u64::MAX >> 64u8.saturating_sub(to_bits);
    match op {
        CastOp::ZeroExtend | CastOp::Truncate => Some(known & mask),
        CastOp::SignExtend if to_bits <= 64 => {
            Some(((known << (64 - from_bits)) as i64 >> (64 - from_bits)) as u64 & mask)
        }
        _ => None,
    }
}

impl<'p> Machine<'p> {
    #[inline(never)]
    pub(crate) fn binary(
        &mut self,
        state: &mut State<'p>,
        op: BinaryOp,
        bits: u8,
        left: Value,
        right: Value,
    ) -> Step<Value> {
        let known = left.constant(&self.terms).zip(right.constant(&self.terms));
        let divides = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem);
        if divides && right.constant(&self.terms).is_none_or(|divisor| divisor == 0) {
            let (divisor, zero) = (right.term(&mut self.terms, bits), self.terms.constant(bits, 0));
            let is_zero = self.terms.eq(divisor, zero);
            let is_defined = self.terms.not(is_zero);
            if self.checks_rust {
                self.demand(state, is_defined, "division", DIVISION_BY_ZERO)?;
            } else {
                self.require(state, is_defined, || GapKind::UndefinedBehaviour(DIVISION_BY_ZERO.into()))?;
            }
        }
        let op = term_binary(op);
        if let Some((a, b)) = known {
            return Ok(Value::of_constant(&mut self.terms, bits, concrete::binary(op, bits, a, b)));
        }
        let (a, b) = (left.term(&mut self.terms, bits), right.term(&mut self.terms, bits));
        let result = self.divide_by_power(state, op, a, b).unwrap_or_else(|| self.terms.binary(op, a, b));
        self.other_effort += 20;
        if bits > 1
            && let Some(constant) = self.solver.remember(&self.terms, &mut state.path, result).as_constant()
        {
            return Ok(Value::of_constant(&mut self.terms, bits, constant));
        }
        Ok(Value::of_term(&self.terms, result))
    }

    #[inline(never)]
    pub(crate) fn test(&mut self, op: TestOp, bits: u8, left: Value, right: Value) -> Value {
        let (a, b) = (left.term(&mut self.terms, bits), right.term(&mut self.terms, bits));
        let (op, is_swapped, is_negated) = term_test(op);
        let mut result = if is_swapped { self.terms.test(op, b, a) } else { self.terms.test(op, a, b) };
        if is_negated {
            result = self.terms.not(result);
        }
        self.other_effort += 10;
        Value::of_term(&self.terms, result)
    }

    #[inline(never)]
    pub(crate) fn unary(&mut self, op: UnaryOp, bits: u8, value: Value) -> Value {
        let counted = match op {
            UnaryOp::CountOnes => term::UnaryOp::CountOnes,
            UnaryOp::LeadingZeros => term::UnaryOp::LeadingZeros,
            UnaryOp::TrailingZeros => term::UnaryOp::TrailingZeros,
            UnaryOp::SwapBytes => return self.reversed(bits, value, 8),
            UnaryOp::ReverseBits => return self.reversed(bits, value, 1),
            UnaryOp::Freeze if value.is_uninitialised() => return Value::ZERO,
            UnaryOp::Freeze => return self.without_poison(value),
        };
        match value {
            Value::Known(known) => Value::Known(concrete::unary(counted, bits, known.into()) as u64),
            _ => {
                let operand = value.term(&mut self.terms, bits);
                let result = self.terms.unary(counted, operand);
                Value::of_term(&self.terms, result)
            }
        }
    }

    #[inline]
    pub(crate) fn cast(&mut self, op: CastOp, from_bits: u8, to_bits: u8, value: Value) -> Value {
        match value.known().and_then(|known| quick_cast(op, from_bits, to_bits, known)) {
            Some(known) => Value::Known(known),
            None if op == CastOp::Truncate && value.is_uninitialised() => value,
            None => self.convert(op, from_bits, to_bits, value),
        }
    }

    #[inline(never)]
    pub(crate) fn float(&mut self, op: FloatOp, bits: u8, operands: [Value; 3]) -> Value {
        self.computes_floats |= !matches!(op, FloatOp::Eq | FloatOp::Lt | FloatOp::Le | FloatOp::Unordered);
        let op = term_float(op);
        if let [Value::Known(a), Value::Known(b), Value::Known(c)] = operands {
            return Value::Known(concrete::float(op, bits, [a, b, c].map(u128::from)) as u64);
        }
        let operands = operands.map(|operand| operand.term(&mut self.terms, bits));
        let result = self.terms.float(op, operands);
        Value::of_term(&self.terms, result)
    }

    #[inline(never)]
    fn convert(&mut self, op: CastOp, from_bits: u8, to_bits: u8, value: Value) -> Value {
        let conversion = match op {
            CastOp::ZeroExtend | CastOp::SignExtend | CastOp::Truncate => None,
            CastOp::FloatToFloat => Some(Conversion::FloatToFloat),
            CastOp::FloatToSigned => Some(Conversion::FloatToSigned),
            CastOp::FloatToUnsigned => Some(Conversion::FloatToUnsigned),
            CastOp::SignedToFloat => Some(Conversion::SignedToFloat),
            CastOp::UnsignedToFloat => Some(Conversion::UnsignedToFloat),
        };
        self.computes_floats |= op == CastOp::FloatToFloat;
        if let Some(known) = value.constant(&self.terms) {
            let result = match conversion {
                Some(conversion) => concrete::convert(conversion, from_bits, to_bits, known),
                None if op == CastOp::SignExtend => concrete::signed(from_bits, known) as u128,
                None => known,
            };
            return Value::of_constant(&mut self.terms, to_bits, result & concrete::mask(to_bits));
        }
        let operand = value.term(&mut self.terms, from_bits);
        let result = match (conversion, op) {
            (Some(conversion), _) => self.terms.convert(conversion, operand, to_bits),
            (None, CastOp::ZeroExtend) => self.terms.zero_extend(operand, to_bits),
            (None, CastOp::SignExtend) => self.terms.sign_extend(operand, to_bits),
            (None, _) => self.terms.extract(operand, 0, to_bits),
        };
        Value::of_term(&self.terms, result)
    }

    /// The value with its pieces of `piece_bits` in the opposite order.
    fn reversed(&mut self, bits: u8, value: Value, piece_bits: u8) -> Value {
        let lows = (0..bits).step_by(piece_bits.into());
        if let Some(known) = value.constant(&self.terms) {
            let result = lows.fold(0, |high, low| high << piece_bits | known >> low & concrete::mask(piece_bits));
            return Value::of_constant(&mut self.terms, bits, result);
        }
        let operand = value.term(&mut self.terms, bits);
        let pieces: Vec<Term> = lows.map(|low| self.terms.extract(operand, low, piece_bits)).collect();
        let result = pieces.into_iter().reduce(|high, low| self.terms.concat(high, low)).unwrap_or(operand);
        Value::of_term(&self.terms, result)
    }
}

#[inline]
fn known_test(op: TestOp, bits: u8, a: u128, b: u128) -> bool {
    let (op, is_swapped, is_negated) = term_test(op);
    let (a, b) = if is_swapped { (b, a) } else { (a, b) };
    concrete::test(op, bits, a, b) != is_negated
}

/// The test on terms, whether its operands are swapped, and whether its result is negated.
#[inline]
fn term_test(op: TestOp) -> (term::TestOp, bool, bool) {
    match op {
        TestOp::Eq => (term::TestOp::Eq, false, false),
        TestOp::Ne => (term::TestOp::Eq, false, true),
        TestOp::ULt => (term::TestOp::ULt, false, false),
        TestOp::ULe => (term::TestOp::ULt, true, true),
        TestOp::SLt => (term::TestOp::SLt, false, false),
        TestOp::SLe => (term::TestOp::SLt, true, true),
        TestOp::UAddOverflows => (term::TestOp::UAddOverflows, false, false),
        TestOp::SAddOverflows => (term::TestOp::SAddOverflows, false, false),
        TestOp::SSubOverflows => (term::TestOp::SSubOverflows, false, false),
        TestOp::UMulOverflows => (term::TestOp::UMulOverflows, false, false),
        TestOp::SMulOverflows => (term::TestOp::SMulOverflows, false, false),
    }
}

macro_rules! same_names {
    ($op:expr, $kind:ident: $($name:ident)*) => {
        match $op {
            $($kind::$name => term::$kind::$name,)*
        }
    };
}

fn term_binary(op: BinaryOp) -> term::BinaryOp {
    same_names!(op, BinaryOp: Add Sub Mul UDiv SDiv URem SRem And Or Xor Shl LShr AShr)
}

fn term_float(op: FloatOp) -> term::FloatOp {
    same_names!(op, FloatOp: Add Sub Mul Div Rem MulAdd Sqrt Floor Ceil Trunc Round RoundTiesEven Eq Lt Le Unordered)
}
