//! Splits a formula into names, numbers and signs.

use super::Mistake;
use num_bigint::BigInt;

/// It keeps every walk over a formula within the stack.
const MAX_TOKENS: usize = 400;
const MAX_TOKEN_LENGTH: usize = 100;
const MAX_EXPONENT: u32 = 200;

/// A sign comes before those that it begins with.
const SIGNS: [&str; 28] = [
    "==", "!=", "<=", ">=", "=>", "+=", "-=", "*=", "/=", "&&", "||", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")",
    "[", "]", ",", ";", ":", "?", "!",
];

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    /// Empty at the end of the formula.
    pub text: &'t str,
    pub column: usize,
}

pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    loop {
        let column = text[..text.len() - rest.len()].chars().count() + 1;
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { text: "", column });
            return Ok(tokens);
        };
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let sign = || SIGNS.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len());
        let Some(length) = Some(word).filter(|&length| length > 0).or_else(sign) else {
            return Err(Mistake::at(column, format!("unexpected character `{first}`")));
        };
        if length > MAX_TOKEN_LENGTH {
            return Err(Mistake::at(
                column,
                format!("a name or number may have at most {MAX_TOKEN_LENGTH} characters"),
            ));
        }
        if tokens.len() == MAX_TOKENS {
            return Err(Mistake::at(column, format!("a formula may have at most {MAX_TOKENS} tokens")));
        }
        tokens.push(Token { text: &rest[..length], column });
        rest = rest[length..].trim_start();
    }
}

/// Reads `1_000`, `0xff` or `1e18`.
pub(super) fn number(text: &str) -> Option<BigInt> {
    if let Some(digits) = text.strip_prefix("0x") {
        return BigInt::parse_bytes(digits.as_bytes(), 16);
    }
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let exponent = exponent.parse().ok().filter(|&exponent| exponent <= MAX_EXPONENT)?;
    Some(digits.parse::<BigInt>().ok()? * BigInt::from(10).pow(exponent))
}
