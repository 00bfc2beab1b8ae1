//! The meaning of every operation on plain values. Operands and results are zero above their width.

use crate::{BinaryOp, Conversion, FloatOp, TestOp, UnaryOp};

/// The value whose low `bits` bits are set, for 0 to 128 bits.
#[inline]
pub fn mask(bits: u8) -> u128 {
    u128::MAX.unbounded_shr(128 - u32::from(bits))
}

/// The value with only the top bit of the width set.
#[inline]
pub fn sign_bit(bits: u8) -> u128 {
    1 << (bits - 1)
}

/// Reads a value as two's complement.
#[inline]
pub fn signed(bits: u8, value: u128) -> i128 {
    let spare = 128 - u32::from(bits);
    ((value << spare) as i128) >> spare
}

/// The least and greatest signed values of a width.
#[inline]
pub fn signed_limits(bits: u8) -> (i128, i128) {
    let max = mask(bits - 1) as i128;
    (!max, max)
}

#[inline]
pub fn unary(op: UnaryOp, bits: u8, a: u128) -> u128 {
    match op {
        UnaryOp::Not => !a & mask(bits),
        UnaryOp::CountOnes => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (128 - u32::from(bits))).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(bits.into()).into(),
    }
}

#[inline]
pub fn binary(op: BinaryOp, bits: u8, a: u128, b: u128) -> u128 {
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
        BinaryOp::URem => a.checked_rem(b).unwrap_or(a),
        BinaryOp::SDiv if b == 0 && signed(bits, a) < 0 => 1,
        BinaryOp::SDiv if b == 0 => u128::MAX,
        BinaryOp::SDiv => signed(bits, a).wrapping_div(signed(bits, b)) as u128,
        BinaryOp::SRem if b == 0 => a,
        BinaryOp::SRem => signed(bits, a).wrapping_rem(signed(bits, b)) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl | BinaryOp::LShr if b >= bits.into() => 0,
        BinaryOp::Shl => a << b,
        BinaryOp::LShr => a >> b,
        BinaryOp::AShr => (signed(bits, a) >> b.min(127)) as u128,
    };
    result & mask(bits)
}

#[inline]
pub fn test(op: TestOp, bits: u8, a: u128, b: u128) -> bool {
    let overflows = |exact: Option<i128>| exact.is_none_or(|exact| signed(bits, exact as u128) != exact);
    match op {
        TestOp::Eq => a == b,
        TestOp::ULt => a < b,
        TestOp::SLt => signed(bits, a) < signed(bits, b),
        TestOp::UAddOverflows => b > mask(bits) - a,
        TestOp::UMulOverflows => a.checked_mul(b).is_none_or(|exact| exact > mask(bits)),
        TestOp::SAddOverflows => overflows(signed(bits, a).checked_add(signed(bits, b))),
        TestOp::SSubOverflows => overflows(signed(bits, a).checked_sub(signed(bits, b))),
        TestOp::SMulOverflows => overflows(signed(bits, a).checked_mul(signed(bits, b))),
    }
}

/// Applies a float operation to patterns of 32 or 64 bits. A test gives 0 or 1.
#[inline]
pub fn float(op: FloatOp, bits: u8, operands: [u128; 3]) -> u128 {
    macro_rules! apply {
        ($operands:expr, $pattern:ident) => {{
            let [a, b, c] = $operands;
            match op {
                FloatOp::Add => $pattern(a + b),
                FloatOp::Sub => $pattern(a - b),
                FloatOp::Mul => $pattern(a * b),
                FloatOp::Div => $pattern(a / b),
                FloatOp::Rem => $pattern(a % b),
                FloatOp::MulAdd => $pattern(a.mul_add(b, c)),
                FloatOp::Sqrt => $pattern(a.sqrt()),
                FloatOp::Floor => $pattern(a.floor()),
                FloatOp::Ceil => $pattern(a.ceil()),
                FloatOp::Trunc => $pattern(a.trunc()),
                FloatOp::Round => $pattern(a.round()),
                FloatOp::RoundTiesEven => $pattern(a.round_ties_even()),
                FloatOp::Eq => (a == b).into(),
                FloatOp::Lt => (a < b).into(),
                FloatOp::Le => (a <= b).into(),
                FloatOp::Unordered => (a.is_nan() || b.is_nan()).into(),
            }
        }};
    }
    if is_single(bits) {
        apply!(operands.map(|pattern| f32::from_bits(pattern as u32)), single_pattern)
    } else {
        apply!(operands.map(|pattern| f64::from_bits(pattern as u64)), double_pattern)
    }
}

#[inline]
pub fn convert(conversion: Conversion, from_bits: u8, to_bits: u8, a: u128) -> u128 {
    // Every `f32` is exactly an `f64`, so reading it as one rounds nothing.
    let source = || if is_single(from_bits) { f32::from_bits(a as u32).into() } else { f64::from_bits(a as u64) };
    match conversion {
        Conversion::FloatToFloat if is_single(to_bits) => single_pattern(source() as f32),
        Conversion::FloatToFloat => double_pattern(source()),
        Conversion::FloatToSigned => {
            let (min, max) = signed_limits(to_bits);
            (source() as i128).clamp(min, max) as u128 & mask(to_bits)
        }
        Conversion::FloatToUnsigned => (source() as u128).min(mask(to_bits)),
        Conversion::SignedToFloat if is_single(to_bits) => single_pattern(signed(from_bits, a) as f32),
        Conversion::SignedToFloat => double_pattern(signed(from_bits, a) as f64),
        Conversion::UnsignedToFloat if is_single(to_bits) => single_pattern(a as f32),
        Conversion::UnsignedToFloat => double_pattern(a as f64),
    }
}

#[inline]
pub(crate) fn check_float_width(bits: u8) {
    assert!(bits == 32 || bits == 64, "a float has 32 or 64 bits, not {bits}");
}

#[inline]
fn is_single(bits: u8) -> bool {
    check_float_width(bits);
    bits == 32
}

#[inline]
fn single_pattern(value: f32) -> u128 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits().into() }
}

#[inline]
fn double_pattern(value: f64) -> u128 {
    if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits().into() }
}
