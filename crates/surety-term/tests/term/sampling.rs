//! Seeded sources of values, ranges and operations.

use fastrand::Rng;
use surety_term::concrete::{mask, signed};
use surety_term::{BinaryOp, Range, TestOp, UnaryOp};

pub const UNARY: [UnaryOp; 4] = [UnaryOp::Not, UnaryOp::CountOnes, UnaryOp::LeadingZeros, UnaryOp::TrailingZeros];

pub const BINARY: [BinaryOp; 13] = {
    use BinaryOp::*;
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr]
};

pub const TESTS: [TestOp; 8] = {
    use TestOp::*;
    [Eq, ULt, SLt, UAddOverflows, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows]
};

pub fn seeded() -> Rng {
    Rng::with_seed(setting("SURETY_TEST_SEED"))
}

pub fn rounds(usual: u64) -> u64 {
    usual * setting("SURETY_TEST_SCALE")
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A value that is likely to lie at a boundary.
pub fn value(rng: &mut Rng, bits: u8) -> u128 {
    let power = 1u128 << rng.u8(..bits);
    let value = match rng.u8(..10) {
        0..=2 => rng.u128(..9),
        3 => rng.u128(..5).wrapping_neg(),
        4 => power,
        5 => power.wrapping_add(rng.u128(..3)).wrapping_sub(1),
        6 => (1u128 << (bits - 1)).wrapping_add(rng.u128(..5)).wrapping_sub(2),
        7 => power.wrapping_neg(),
        8 => rng.u128(..power),
        _ => rng.u128(..),
    };
    value & mask(bits)
}

/// The domain of a variable.
pub fn domain(rng: &mut Rng, bits: u8) -> Range {
    let (a, b) = (value(rng, bits), value(rng, bits));
    match rng.u8(..5) {
        0 | 1 => Range::full(bits),
        2 => Range::unsigned(bits, rng.u128(..2), mask(rng.u8(1..=bits))),
        3 => Range::unsigned(bits, a.min(b), a.max(b)),
        _ => Range::signed(bits, signed(bits, a).min(signed(bits, b)), signed(bits, a).max(signed(bits, b))),
    }
}

/// A member of a variable's domain, likely to lie near an end of it or near zero.
pub fn member(rng: &mut Rng, domain: Range) -> u128 {
    let ends = [domain.min(), domain.max(), domain.signed_min() as u128, domain.signed_max() as u128];
    loop {
        let candidate = match rng.u8(..4) {
            0 => pick(rng, &ends).wrapping_add(rng.u128(..5)).wrapping_sub(2),
            1 => rng.u128(domain.min()..=domain.max()),
            2 => pick(rng, &ends),
            _ => value(rng, domain.bits()),
        } & mask(domain.bits());
        if domain.contains(candidate) {
            return candidate;
        }
    }
}

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number: {text}")))
}
