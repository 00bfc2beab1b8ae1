//! The concrete operations agree with Rust's own integers.

use surety_term::concrete::{binary, convert, test, unary};
use surety_term::{BinaryOp, Conversion, TestOp, UnaryOp};

use crate::sampling::{BINARY, TESTS, UNARY, rounds, seeded, value};

macro_rules! agrees_with {
    ($name:ident, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $name() {
            let (mut rng, bits) = (seeded(), <$unsigned>::BITS as u8);
            for _ in 0..rounds(20_000) {
                let (x, y) = (value(&mut rng, bits), value(&mut rng, bits));
                let (a, b, signed_a, signed_b) = (x as $unsigned, y as $unsigned, x as $signed, y as $signed);
                let amount = u32::try_from(y).unwrap_or(u32::MAX);
                for op in UNARY {
                    let expected = match op {
                        UnaryOp::Not => u128::from(!a),
                        UnaryOp::CountOnes => a.count_ones().into(),
                        UnaryOp::LeadingZeros => a.leading_zeros().into(),
                        UnaryOp::TrailingZeros => a.trailing_zeros().into(),
                    };
                    assert_eq!(unary(op, bits, x), expected, "{op:?} {a}");
                }
                for op in BINARY {
                    let expected = match op {
                        BinaryOp::SDiv if b == 0 && signed_a < 0 => 1,
                        BinaryOp::UDiv | BinaryOp::SDiv if b == 0 => <$unsigned>::MAX,
                        BinaryOp::URem | BinaryOp::SRem if b == 0 => a,
                        BinaryOp::Add => a.wrapping_add(b),
                        BinaryOp::Sub => a.wrapping_sub(b),
                        BinaryOp::Mul => a.wrapping_mul(b),
                        BinaryOp::UDiv => a / b,
                        BinaryOp::URem => a % b,
                        BinaryOp::SDiv => signed_a.wrapping_div(signed_b) as $unsigned,
                        BinaryOp::SRem => signed_a.wrapping_rem(signed_b) as $unsigned,
                        BinaryOp::And => a & b,
                        BinaryOp::Or => a | b,
                        BinaryOp::Xor => a ^ b,
                        BinaryOp::Shl => a.unbounded_shl(amount),
                        BinaryOp::LShr => a.unbounded_shr(amount),
                        BinaryOp::AShr => signed_a.unbounded_shr(amount) as $unsigned,
                    };
                    assert_eq!(binary(op, bits, x, y), u128::from(expected), "{op:?} {a} {b}");
                }
                for op in TESTS {
                    let expected = match op {
                        TestOp::Eq => a == b,
                        TestOp::ULt => a < b,
                        TestOp::SLt => signed_a < signed_b,
                        TestOp::UAddOverflows => a.overflowing_add(b).1,
                        TestOp::SAddOverflows => signed_a.overflowing_add(signed_b).1,
                        TestOp::SSubOverflows => signed_a.overflowing_sub(signed_b).1,
                        TestOp::UMulOverflows => a.overflowing_mul(b).1,
                        TestOp::SMulOverflows => signed_a.overflowing_mul(signed_b).1,
                    };
                    assert_eq!(test(op, bits, x, y), expected, "{op:?} {a} {b}");
                }
                assert_eq!(convert(Conversion::SignedToFloat, bits, 32, x), (signed_a as f32).to_bits().into());
                assert_eq!(convert(Conversion::UnsignedToFloat, bits, 64, x), (a as f64).to_bits().into());
                for float in [signed_a as f32 * 1.5, a as f32 * 1.5, f32::NAN] {
                    let to_integer = |conversion| convert(conversion, 32, bits, float.to_bits().into());
                    assert_eq!(to_integer(Conversion::FloatToSigned), u128::from(float as $signed as $unsigned));
                    assert_eq!(to_integer(Conversion::FloatToUnsigned), u128::from(float as $unsigned));
                }
            }
        }
    };
}

agrees_with!(agrees_on_8_bits, u8, i8);
agrees_with!(agrees_on_32_bits, u32, i32);
agrees_with!(agrees_on_64_bits, u64, i64);
agrees_with!(agrees_on_128_bits, u128, i128);
