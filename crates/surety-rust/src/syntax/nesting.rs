//! Refuses source that nests deeply enough to overflow the stack of a recursive parser.

use super::Problem;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Brackets, angle brackets and prefix operators, all told.
const DEEPEST: usize = 4096;

pub(super) fn check(tokens: &TokenStream) -> Result<(), Problem> {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        let (mut angles, mut prefixes, mut follows_name) = (0usize, 0, false);
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) => match mark.as_char() {
                    // A comparison looks like an open angle bracket, but only until its statement ends.
                    ';' => (angles, prefixes) = (0, 0),
                    '<' if follows_name => angles += 1,
                    '>' => angles = angles.saturating_sub(1),
                    _ => prefixes += 1,
                },
                TokenTree::Group(group) => {
                    pending.push((group.stream(), outer + angles + prefixes + 1));
                    (angles, prefixes) = (if group.delimiter() == Delimiter::Brace { 0 } else { angles }, 0);
                }
                TokenTree::Ident(word) if word == "mut" || word == "const" => {}
                TokenTree::Ident(_) | TokenTree::Literal(_) => prefixes = 0,
            }
            if outer + angles + prefixes > DEEPEST {
                return Err(Problem::TooDeep(format!(
                    "line {} nests more than {DEEPEST} deep",
                    token.span().start().line
                )));
            }
            follows_name = matches!(token, TokenTree::Ident(_));
        }
    }
    Ok(())
}
