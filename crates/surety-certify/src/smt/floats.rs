//! Float operations on bit patterns, in SMT-LIB's theory of floats.

use surety_term::{Conversion, FloatOp};

use super::bits::{bit, word};
use super::{Operand, ones};

/// `None` for the remainder, since SMT-LIB's rounds the quotient to nearest and has a vast circuit.
pub(super) fn operation(op: FloatOp, operands: &[Operand]) -> Option<String> {
    let [a, b, c] = [0, 1, 2].map(|position| float(&operands[position]));
    let result = match op {
        FloatOp::Add => format!("(fp.add RNE {a} {b})"),
        FloatOp::Sub => format!("(fp.sub RNE {a} {b})"),
        FloatOp::Mul => format!("(fp.mul RNE {a} {b})"),
        FloatOp::Div => format!("(fp.div RNE {a} {b})"),
        FloatOp::Rem => return None,
        FloatOp::MulAdd => format!("(fp.fma RNE {a} {b} {c})"),
        FloatOp::Sqrt => format!("(fp.sqrt RNE {a})"),
        FloatOp::Floor => format!("(fp.roundToIntegral RTN {a})"),
        FloatOp::Ceil => format!("(fp.roundToIntegral RTP {a})"),
        FloatOp::Trunc => format!("(fp.roundToIntegral RTZ {a})"),
        FloatOp::Round => format!("(fp.roundToIntegral RNA {a})"),
        FloatOp::RoundTiesEven => format!("(fp.roundToIntegral RNE {a})"),
        FloatOp::Eq => return Some(bit(&format!("(fp.eq {a} {b})"))),
        FloatOp::Lt => return Some(bit(&format!("(fp.lt {a} {b})"))),
        FloatOp::Le => return Some(bit(&format!("(fp.leq {a} {b})"))),
        FloatOp::Unordered => return Some(bit(&format!("(or (fp.isNaN {a}) (fp.isNaN {b}))"))),
    };
    Some(pattern(operands[0].bits, &result))
}

pub(super) fn conversion(conversion: Conversion, a: &Operand, bits: u8) -> String {
    let (name, format) = (&a.name, format(bits));
    match conversion {
        Conversion::FloatToFloat => pattern(bits, &format!("((_ to_fp {format}) RNE {})", float(a))),
        Conversion::SignedToFloat => pattern(bits, &format!("((_ to_fp {format}) RNE {name})")),
        Conversion::UnsignedToFloat => pattern(bits, &format!("((_ to_fp_unsigned {format}) RNE {name})")),
        Conversion::FloatToSigned => {
            let (edge, max) = ((1u128 << (bits - 1)) as f64, ones(bits - 1));
            saturated(a, bits, "fp.to_sbv", [(-edge, !max), (edge, max)])
        }
        Conversion::FloatToUnsigned => {
            saturated(a, bits, "fp.to_ubv", [(0.0, 0), (2.0 * (1u128 << (bits - 1)) as f64, ones(bits))])
        }
    }
}

/// Each end is a float, and the integer for all floats from there outwards.
fn saturated(a: &Operand, bits: u8, conversion: &str, ends: [(f64, u128); 2]) -> String {
    let [(low, min), (high, max)] = ends.map(|(edge, integer)| {
        // The one edge that an `f32` cannot hold is 2^128, for which infinity serves.
        let edge = if a.bits == 32 { (edge as f32).to_bits().into() } else { edge.to_bits().into() };
        (format!("((_ to_fp {}) {})", format(a.bits), word(a.bits, edge)), word(bits, integer))
    });
    let (a, zero) = (float(a), word(bits, 0));
    let within = format!("((_ {conversion} {bits}) RTZ {a})");
    format!("(ite (fp.isNaN {a}) {zero} (ite (fp.leq {a} {low}) {min} (ite (fp.geq {a} {high}) {max} {within})))")
}

fn format(bits: u8) -> &'static str {
    if bits == 32 { "8 24" } else { "11 53" }
}

fn float(operand: &Operand) -> String {
    format!("((_ to_fp {}) {})", format(operand.bits), operand.name)
}

fn pattern(bits: u8, float: &str) -> String {
    let nan = if bits == 32 { "#x7fc00000" } else { "#x7ff8000000000000" };
    format!("(let ((result {float})) (ite (fp.isNaN result) {nan} (fp.to_ieee_bv result)))")
}
