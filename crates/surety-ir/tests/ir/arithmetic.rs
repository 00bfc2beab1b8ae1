//! What each operation of a body means, written apart from the optimiser's folding so that each checks the other.

use surety_ir::{BinaryOp, CastOp, FloatOp, TestOp, UnaryOp};

pub fn mask(bits: u8) -> u128 {
    if bits == 128 { u128::MAX } else { (1 << bits) - 1 }
}

pub fn signed(bits: u8, value: u128) -> i128 {
    (if value >> (bits - 1) == 1 { value | !mask(bits) } else { value }) as i128
}

pub fn binary(op: BinaryOp, bits: u8, a: u128, b: u128) -> u128 {
    let (x, y) = (signed(bits, a), signed(bits, b));
    match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b).unwrap_or(0),
        BinaryOp::URem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::SDiv => x.checked_div(y).unwrap_or(0) as u128,
        BinaryOp::SRem => x.checked_rem(y).unwrap_or(0) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        // Any result will do, so nothing may rely on this one.
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if b >= bits.into() => 0x5555,
        BinaryOp::Shl => a << b,
        BinaryOp::LShr => a >> b,
        BinaryOp::AShr => (x >> b) as u128,
    }
}

pub fn test(op: TestOp, bits: u8, a: u128, b: u128) -> bool {
    let (x, y) = (signed(bits, a), signed(bits, b));
    // With one operand at the top of the word, the machine's overflow is the narrow type's.
    let up = 128 - bits;
    match op {
        TestOp::Eq => a == b,
        TestOp::Ne => a != b,
        TestOp::ULt => a < b,
        TestOp::ULe => a <= b,
        TestOp::SLt => x < y,
        TestOp::SLe => x <= y,
        TestOp::UAddOverflows => (a << up).overflowing_add(b << up).1,
        TestOp::SAddOverflows => (x << up).overflowing_add(y << up).1,
        TestOp::SSubOverflows => (x << up).overflowing_sub(y << up).1,
        TestOp::UMulOverflows => (a << up).overflowing_mul(b).1,
        TestOp::SMulOverflows => (x << up).overflowing_mul(y).1,
    }
}

pub fn unary(op: UnaryOp, bits: u8, a: u128) -> u128 {
    let digits = || (0..bits).map(|at| a >> at & 1);
    match op {
        UnaryOp::CountOnes => digits().sum(),
        UnaryOp::LeadingZeros => digits().rev().take_while(|&digit| digit == 0).count() as u128,
        UnaryOp::TrailingZeros => digits().take_while(|&digit| digit == 0).count() as u128,
        UnaryOp::SwapBytes => (0..bits).step_by(8).fold(0, |result, at| result << 8 | a >> at & 0xff),
        UnaryOp::ReverseBits => digits().fold(0, |result, digit| result << 1 | digit),
        UnaryOp::Freeze => a,
    }
}

pub fn cast(op: CastOp, from: u8, to: u8, a: u128) -> u128 {
    let greatest = (mask(to) >> 1) as i128;
    match op {
        CastOp::ZeroExtend | CastOp::Truncate => a,
        CastOp::SignExtend => signed(from, a) as u128,
        CastOp::FloatToFloat => from_float(to, to_float(from, a)),
        CastOp::FloatToSigned => (to_float(from, a) as i128).clamp(-greatest - 1, greatest) as u128,
        CastOp::FloatToUnsigned => (to_float(from, a) as u128).min(mask(to)),
        CastOp::SignedToFloat => from_float(to, signed(from, a) as f64),
        CastOp::UnsignedToFloat => from_float(to, a as f64),
    }
}

pub fn float(op: FloatOp, bits: u8, operands: [u128; 3]) -> u128 {
    let [x, y, z] = operands.map(|operand| to_float(bits, operand));
    let result = match op {
        FloatOp::Add => x + y,
        FloatOp::Sub => x - y,
        FloatOp::Mul => x * y,
        FloatOp::Div => x / y,
        FloatOp::Rem => x % y,
        FloatOp::MulAdd => x.mul_add(y, z),
        FloatOp::Sqrt => x.sqrt(),
        FloatOp::Floor => x.floor(),
        FloatOp::Ceil => x.ceil(),
        FloatOp::Trunc => x.trunc(),
        FloatOp::Round => x.round(),
        FloatOp::RoundTiesEven => x.round_ties_even(),
        FloatOp::Eq => return (x == y).into(),
        FloatOp::Lt => return (x < y).into(),
        FloatOp::Le => return (x <= y).into(),
        FloatOp::Unordered => return (x.is_nan() || y.is_nan()).into(),
    };
    from_float(bits, result)
}

fn to_float(bits: u8, value: u128) -> f64 {
    if bits == 32 { f32::from_bits(value as u32).into() } else { f64::from_bits(value as u64) }
}

fn from_float(bits: u8, value: f64) -> u128 {
    if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}
