//! Functions that the engine runs in place of std's. Each allows every behaviour of the real one, and maybe more.

use std::fmt;
use std::num::ParseFloatError;

/// No float is longer as text, beside the digits that a precision asks for.
const LONGEST_FLOAT: usize = 345;

/// Stands for printing: the arguments are formatted, since that can panic, and the text is discarded.
#[unsafe(no_mangle)]
pub fn __surety_print(arguments: fmt::Arguments) {
    if fmt::write(&mut crate::Discard, arguments).is_err() {
        panic!("std panics if a `fmt` fails while the stream does not");
    }
}

/// Stands for formatting a symbolic float, whose digits no solver could follow: any ASCII of a possible length.
#[cfg(surety_engine)]
#[unsafe(no_mangle)]
pub fn __surety_format_float(_: &u8, formatter: &mut fmt::Formatter) -> fmt::Result {
    let room = LONGEST_FLOAT + formatter.precision().unwrap_or(0);
    let mut text = Vec::<u8>::with_capacity(room);
    let start = text.as_mut_ptr();
    let length = any(64) as usize;
    crate::assume(1 <= length && length <= room);
    let text = unsafe {
        (0..room).for_each(|index| start.add(index).write(any(7) as u8));
        std::str::from_utf8_unchecked(std::slice::from_raw_parts(start, length))
    };
    // Padding adds to the text, and a real sign is as good as any other first character.
    match formatter.width() {
        None => formatter.write_str(text),
        Some(width) => pad(formatter, text, width),
    }
}

/// The padding lies on one side, on both, or (as zeros) within the number, where `text` already allows for it.
#[cfg(surety_engine)]
fn pad(formatter: &mut fmt::Formatter, text: &str, width: usize) -> fmt::Result {
    use fmt::{Alignment, Write};
    let fill = if formatter.sign_aware_zero_pad() { None } else { Some(formatter.fill()) };
    let missing = width.saturating_sub(text.len());
    let before = match (fill, formatter.align()) {
        (None, _) | (_, Some(Alignment::Left)) => 0,
        (_, Some(Alignment::Center)) => missing / 2,
        _ => missing,
    };
    let next = || fill.unwrap_or_else(|| char::from(any(7) as u8));
    (0..before).try_for_each(|_| formatter.write_char(next()))?;
    formatter.write_str(text)?;
    (before..missing).try_for_each(|_| formatter.write_char(next()))
}

/// Stands for parsing symbolic text: exactly the grammar of std, and any value.
#[cfg(surety_engine)]
#[unsafe(no_mangle)]
pub fn __surety_parse_f64(text: &str) -> Result<f64, ParseFloatError> {
    check_float(text).map(|()| f64::from_bits(any(64) as u64))
}

#[cfg(surety_engine)]
#[unsafe(no_mangle)]
pub fn __surety_parse_f32(text: &str) -> Result<f32, ParseFloatError> {
    check_float(text).map(|()| f32::from_bits(any(32) as u32))
}

fn check_float(text: &str) -> Result<(), ParseFloatError> {
    match text.as_bytes() {
        [] => "".parse::<f64>().map(drop),
        [b'+' | b'-', rest @ ..] | rest if is_magnitude(rest) => Ok(()),
        _ => "?".parse::<f64>().map(drop),
    }
}

fn is_magnitude(text: &[u8]) -> bool {
    let is_word = |word: &[u8]| {
        text.len() == word.len() && text.iter().zip(word).fold(true, |all, (a, b)| all & (a | 0x20 == *b))
    };
    // One pass with no branch on the text, so that it is one state.
    let (mut valid, mut digits, mut point, mut exponent, mut after_e) = (true, false, false, false, false);
    for &byte in text {
        let is_digit = byte.wrapping_sub(b'0') < 10;
        let is_point = (byte == b'.') & !point & !exponent;
        let is_e = (byte | 0x20 == b'e') & digits & !exponent;
        valid &= is_digit | is_point | is_e | (((byte == b'+') | (byte == b'-')) & after_e);
        digits = (digits | is_digit) & !is_e;
        (point, exponent, after_e) = (point | is_point, exponent | is_e, is_e);
    }
    (valid & digits) | is_word(b"inf") | is_word(b"infinity") | is_word(b"nan")
}

#[cfg(surety_engine)]
fn any(bits: u32) -> u128 {
    unsafe extern "C" {
        fn __surety_havoc(bits: u32) -> u128;
    }
    unsafe { __surety_havoc(bits) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_of_floats_is_that_of_std() {
        let alphabet: Vec<char> = "09.eE+-inNfa_".chars().collect();
        let mut texts = vec![String::new()];
        for _ in 0..5 {
            let longer = texts.iter().flat_map(|text| alphabet.iter().map(move |last| format!("{text}{last}")));
            texts = longer.chain([String::new()]).collect();
        }
        texts.extend(["infinity", "-INFINITY", "infinit", "+1.5e+300", "é"].map(String::from));
        for text in texts {
            assert_eq!(check_float(&text), text.parse::<f64>().map(drop), "{text:?}");
        }
    }

    #[test]
    fn no_float_is_longer_than_the_model_allows() {
        for float in [f64::MIN, -f64::MIN_POSITIVE, -f64::from_bits(1), -f64::from_bits((1 << 52) - 1), f64::NAN] {
            for (text, precision) in
                [(format!("{float}"), 0), (format!("{float:?}"), 0), (format!("{float:.400}"), 400)]
            {
                assert!(text.is_ascii() && (1..=LONGEST_FLOAT + precision).contains(&text.len()), "{text}");
            }
        }
    }
}
