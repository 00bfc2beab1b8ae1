//! Integers wider than 128 bits, as limbs. The standard library divides a `u128` by multiplying to 256 bits.

use crate::body::{BinaryOp, CastOp, TestOp};
use crate::reader::{LIMB_BITS, Part, Reading};
use crate::ssa::{Builder, Value, Values};

const DOUBLE_LIMB: u8 = 2 * LIMB_BITS as u8;
/// Multiplication takes a number of instructions that is quadratic in this.
const MAX_MULTIPLIED_LIMBS: usize = 16;

pub(super) fn binary(out: &mut Builder, op: BinaryOp, left: &[Value], right: &[Value]) -> Reading<Values> {
    let widths: Vec<u8> = left.iter().map(|&limb| out.bits(limb)).collect();
    let limbs = match op {
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
            left.iter().zip(right).map(|(&left, &right)| out.binary(op, left, right)).collect()
        }
        BinaryOp::Add => add(out, left, right, 0),
        BinaryOp::Sub => {
            let inverted: Values = right.iter().map(|&limb| out.not(limb)).collect();
            add(out, left, &inverted, 1)
        }
        BinaryOp::Mul if left.len() <= MAX_MULTIPLIED_LIMBS => multiply(out, left, right),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => {
            let amount = out.function.as_integer(right[0]).ok_or("a variable shift of more than 128 bits")?;
            let amount = amount.min(left.len() as u128 * u128::from(LIMB_BITS)) as u32;
            let filler_count = amount.div_ceil(LIMB_BITS);
            let filler = if op == BinaryOp::AShr { sign_limb(out, left) } else { out.integer(LIMB_BITS as u8, 0) };
            let fillers = std::iter::repeat_n(filler, filler_count as usize);
            let (padded, low): (Values, _) = match op {
                BinaryOp::Shl => (fillers.chain(left.iter().copied()).collect(), filler_count * LIMB_BITS - amount),
                _ => (left.iter().copied().chain(fillers).collect(), amount),
            };
            return Ok(out.regroup(&padded, low, widths));
        }
        _ => return Err("this operation on more than 128 bits".into()),
    };
    Ok(out.regroup(&limbs, 0, widths))
}

pub(super) fn compare(out: &mut Builder, op: TestOp, left: &[Value], right: &[Value]) -> Value {
    let unsigned = match op {
        TestOp::SLt => TestOp::ULt,
        TestOp::SLe => TestOp::ULe,
        _ => op,
    };
    // The highest limb that differs decides, and only the top one has a sign.
    let mut result = out.test(unsigned, left[0], right[0]);
    for index in 1..left.len() {
        let own = out.test(if index + 1 == left.len() { op } else { unsigned }, left[index], right[index]);
        let is_tied = out.test(TestOp::Eq, left[index], right[index]);
        result = out.select(is_tied, result, own);
    }
    result
}

pub(super) fn resize(out: &mut Builder, extension: CastOp, limbs: &[Value], parts: &[Part]) -> Values {
    let mut padded = Values::from_slice(limbs);
    if extension == CastOp::SignExtend {
        padded.extend(std::iter::repeat_n(sign_limb(out, limbs), parts.len()));
    }
    out.regroup(&padded, 0, parts.iter().map(|part| part.bits))
}

fn sign_limb(out: &mut Builder, limbs: &[Value]) -> Value {
    let is_negative = out.test_with(TestOp::SLt, limbs[limbs.len() - 1], 0);
    out.cast(CastOp::SignExtend, is_negative, LIMB_BITS as u8)
}

fn add(out: &mut Builder, left: &[Value], right: &[Value], carry: u128) -> Values {
    let mut carry = out.integer(DOUBLE_LIMB, carry);
    let limbs = left.iter().zip(right).map(|(&left, &right)| {
        let right = out.cast(CastOp::ZeroExtend, right, DOUBLE_LIMB);
        accumulate(out, left, right, &mut carry)
    });
    limbs.collect()
}

fn multiply(out: &mut Builder, left: &[Value], right: &[Value]) -> Values {
    let mut product = Values::from_elem(out.integer(LIMB_BITS as u8, 0), left.len());
    for (shift, &left) in left.iter().enumerate() {
        let left = out.cast(CastOp::ZeroExtend, left, DOUBLE_LIMB);
        let mut carry = out.integer(DOUBLE_LIMB, 0);
        for (limb, &right) in product[shift..].iter_mut().zip(right) {
            let right = out.cast(CastOp::ZeroExtend, right, DOUBLE_LIMB);
            let term = out.binary(BinaryOp::Mul, left, right);
            *limb = accumulate(out, *limb, term, &mut carry);
        }
    }
    product
}

/// The low limb of `limb + term + carry`. The high one becomes the carry.
fn accumulate(out: &mut Builder, limb: Value, term: Value, carry: &mut Value) -> Value {
    let limb = out.cast(CastOp::ZeroExtend, limb, DOUBLE_LIMB);
    let sum = out.binary(BinaryOp::Add, limb, term);
    let sum = out.binary(BinaryOp::Add, sum, *carry);
    *carry = out.binary_with(BinaryOp::LShr, sum, LIMB_BITS.into());
    out.extract(sum, 0, LIMB_BITS as u8)
}
