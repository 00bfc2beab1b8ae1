//! Integer operations on constants. Floats are left to the engine.

use crate::body::{BinaryOp, CastOp, TestOp, UnaryOp};
use crate::ssa::{Op, mask, signed};

/// `widths` are those of the first two operands. The caller cuts the result to its width.
pub(super) fn evaluate(op: Op, widths: [u8; 2], [a, b, c]: [u128; 3]) -> Option<u128> {
    let bits = widths[0];
    Some(match op {
        Op::Binary(op) => binary(op, bits, a, b)?,
        Op::Test(op) => test(op, bits, a, b).into(),
        Op::Unary(UnaryOp::CountOnes) => a.count_ones().into(),
        Op::Unary(UnaryOp::LeadingZeros) => (a.leading_zeros() - (128 - u32::from(bits))).into(),
        Op::Unary(UnaryOp::TrailingZeros) => a.trailing_zeros().min(bits.into()).into(),
        Op::Unary(UnaryOp::SwapBytes) => a.swap_bytes() >> (128 - bits),
        Op::Unary(UnaryOp::ReverseBits) => a.reverse_bits() >> (128 - bits),
        Op::Unary(UnaryOp::Freeze) | Op::Cast(CastOp::ZeroExtend) => a,
        Op::Cast(CastOp::SignExtend) => signed(bits, a) as u128,
        Op::Cast(_) | Op::Float(_) => return None,
        Op::Select if a == 1 => b,
        Op::Select => c,
        Op::Extract(low) => a >> low,
        Op::Concat => a << widths[1] | b,
    })
}

/// Gives nothing where LLVM gives no value.
fn binary(op: BinaryOp, bits: u8, a: u128, b: u128) -> Option<u128> {
    let shift = (b < bits.into()).then_some(b as u32);
    let (x, y) = (signed(bits, a), signed(bits, b));
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv | BinaryOp::SRem if y == -1 && a == 1 << (bits - 1) => return None,
        BinaryOp::SDiv => x.checked_div(y)? as u128,
        BinaryOp::SRem => x.checked_rem(y)? as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << shift?,
        BinaryOp::LShr => a >> shift?,
        BinaryOp::AShr => (x >> shift?) as u128,
    })
}

pub(super) fn test(op: TestOp, bits: u8, a: u128, b: u128) -> bool {
    let (x, y) = (signed(bits, a), signed(bits, b));
    let unsigned_overflow = |result: Option<u128>| result.is_none_or(|result| result > mask(bits));
    let signed_overflow = |result: Option<i128>| result.is_none_or(|result| signed(bits, result as u128) != result);
    match op {
        TestOp::Eq => a == b,
        TestOp::Ne => a != b,
        TestOp::ULt => a < b,
        TestOp::ULe => a <= b,
        TestOp::SLt => x < y,
        TestOp::SLe => x <= y,
        TestOp::UAddOverflows => unsigned_overflow(a.checked_add(b)),
        TestOp::UMulOverflows => unsigned_overflow(a.checked_mul(b)),
        TestOp::SAddOverflows => signed_overflow(x.checked_add(y)),
        TestOp::SSubOverflows => signed_overflow(x.checked_sub(y)),
        TestOp::SMulOverflows => signed_overflow(x.checked_mul(y)),
    }
}
