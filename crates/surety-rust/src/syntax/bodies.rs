//! Finds where a statement can be put at the start of a function.

use super::tokens::{find_body, function_name, is_macro_input, lex};
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;

/// The offset after the opening brace of the function whose name is on this line. One that is `const` or within a
/// macro has none.
pub(crate) fn body_start(text: &str, line: u32, name: &str) -> Option<usize> {
    search(lex(text).ok()?, line as usize, name)
}

fn search(tokens: TokenStream, line: usize, name: &str) -> Option<usize> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    (0..tokens.len()).find_map(|index| match (&tokens[index], function_name(&tokens[index..])) {
        (TokenTree::Group(group), _) if !is_macro_input(&tokens, index) => search(group.stream(), line, name),
        (_, Some(found)) if found.span().start().line == line && found.unraw() == name => {
            let mut qualifiers = tokens[..index].iter().rev().map(ToString::to_string);
            let first = qualifiers.find(|it| it != "unsafe" && it != "extern" && !it.starts_with('"'));
            let TokenTree::Group(body) = &tokens[find_body(&tokens, index)?] else { return None };
            first.is_none_or(|word| word != "const").then(|| body.span_open().byte_range().end)
        }
        _ => None,
    })
}
