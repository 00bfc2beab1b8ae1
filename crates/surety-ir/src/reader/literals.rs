//! The spelling of numbers and strings.

use super::{Reading, show};

/// An integer's bit pattern, which the caller cuts to its width.
pub(super) fn integer(word: &[u8]) -> Option<u128> {
    let (is_negative, digits) = signed_digits(word)?;
    let value = digits.iter().try_fold(0u128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
    Some(if is_negative { value.wrapping_neg() } else { value })
}

/// An integer as 64-bit limbs, lowest first.
pub(super) fn wide_integer(word: &[u8], limb_count: usize) -> Option<Vec<u64>> {
    let (is_negative, digits) = signed_digits(word)?;
    let mut limbs = vec![0u64; limb_count];
    for digit in digits {
        let mut carry = u128::from(digit - b'0');
        for limb in &mut limbs {
            carry += u128::from(*limb) * 10;
            *limb = carry as u64;
            carry >>= 64;
        }
    }
    if is_negative {
        let mut carry = true;
        for limb in &mut limbs {
            (*limb, carry) = (!*limb).overflowing_add(carry.into());
        }
    }
    Some(limbs)
}

/// A float's bit pattern.
pub(super) fn float(word: &[u8], bits: u8) -> Option<u128> {
    let word = std::str::from_utf8(word).ok()?;
    let hex = |digits| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = word.strip_prefix("f0x") {
        return hex(digits);
    }
    if let Some(digits) = word.strip_prefix("0x") {
        return match (digits.as_bytes().first()?, bits) {
            (b'H' | b'R', 16) | (b'K', 80) => hex(&digits[1..]),
            // The low half is written first.
            (b'L', 128) => Some(hex(&digits[1..])?.rotate_left(64)),
            (_, 64) => hex(digits),
            (_, 32) => Some(narrow_double(hex(digits)?.try_into().ok()?).into()),
            _ => None,
        };
    }
    let word = match word {
        "+qnan" => "nan",
        "-qnan" => "-nan",
        _ => word,
    };
    match bits {
        32 => Some(word.parse::<f32>().ok()?.to_bits().into()),
        64 => Some(word.parse::<f64>().ok()?.to_bits().into()),
        _ => None,
    }
}

pub(crate) fn unescape(mut text: &[u8]) -> Reading<Vec<u8>> {
    let digit = |byte: &u8| (*byte as char).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] => return Ok(bytes),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', rest @ ..] => match (rest.first().and_then(digit), rest.get(1).and_then(digit)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, &rest[2..]),
                _ => return Err(format!("a wrong escape at `{}`", show(text))),
            },
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

fn signed_digits(word: &[u8]) -> Option<(bool, &[u8])> {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some((digits.len() < word.len(), digits))
}

/// LLVM writes a `float` as the `double` of the same value. A cast would not keep a NaN's payload.
fn narrow_double(bits: u64) -> u32 {
    let value = f64::from_bits(bits);
    if value.is_nan() {
        return (bits >> 32) as u32 & 0x8000_0000 | 0x7f80_0000 | (bits >> 29) as u32 & 0x007f_ffff;
    }
    (value as f32).to_bits()
}
