//! The lengths of containers that a text mentions, and that may therefore matter.

use super::tokens::{Token, outermost};

/// The value of an integer literal.
pub(super) fn integer(token: &Token) -> Option<u64> {
    let text = token.text.replace('\'', "").to_ascii_lowercase();
    let (digits, radix) = match text.trim_end_matches(['u', 'l']) {
        digits if digits.starts_with("0x") => (&digits[2..], 16),
        digits if digits.starts_with("0b") => (&digits[2..], 2),
        digits => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok()
}

/// The integers that are compared with a size, or are subscripts.
pub(super) fn named(tokens: &[Token]) -> impl Iterator<Item = u64> {
    let subscripts = tokens.windows(3).filter(|run| run[0].is("[") && run[2].is("]")).map(|run| &run[1]);
    compared_with_sizes(tokens).chain(subscripts).filter_map(integer)
}

/// The lengths of the strings and braced lists that are written out. That of a string with escapes may be too great.
pub(super) fn written_out(tokens: &[Token]) -> impl Iterator<Item = u64> {
    let length = |(at, token): (usize, &Token)| match token.partner {
        Some(end) if token.is("{") => {
            let list = &tokens[..end];
            Some(1 + outermost(list, at + 1).filter(|&at| list[at].is(",")).count())
        }
        _ => token.text.strip_prefix('"').map(|text| text.len() - 1 - text.matches('\\').count()),
    };
    tokens.iter().enumerate().filter_map(length).map(|length| length as u64)
}

/// The token on the other side of each comparison with `x.size()` or `x.length()`.
pub(super) fn compared_with_sizes(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let is_relation = |token: &&Token| ["<", ">", "=", "!"].contains(&&*token.text);
    let sizes = (2..tokens.len()).filter(|&at| tokens[at].is("size") || tokens[at].is("length"));
    sizes.flat_map(move |at| {
        let (before, after) = (&tokens[..at - 2], tokens.get(at + 3..).unwrap_or_default());
        let left = before.last().filter(is_relation).and_then(|_| before.iter().rfind(|token| !is_relation(token)));
        let right = after.first().filter(is_relation).and_then(|_| after.iter().find(|token| !is_relation(token)));
        left.into_iter().chain(right)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_found() {
        let text = r#"a.size() > 0x10u && 1'000 != s.length() && a[010] == 5 && s == "a\tb" && a == V{1, f(2, 3)}"#;
        let tokens = crate::cpp::tokens::read(text).unwrap();
        assert_eq!(named(&tokens).collect::<Vec<_>>(), [16, 1000, 8]);
        assert_eq!(written_out(&tokens).collect::<Vec<_>>(), [3, 2]);
    }
}
