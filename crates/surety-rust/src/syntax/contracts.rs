//! Finds the `kani::requires` and `kani::ensures` attributes in a file.
//!
//! They are mostly under `cfg_attr(kani, …)`, which neither the configuration nor an expansion keeps.

use super::tokens::{is_punct, lex};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The clauses on one function.
#[derive(Default)]
pub(crate) struct Contract {
    pub(crate) name: String,
    /// That of its name.
    pub(crate) line: u32,
    pub(crate) requires: Vec<TokenStream>,
    pub(crate) ensures: Vec<TokenStream>,
}

pub(crate) fn contracts(text: &str) -> Vec<Contract> {
    let mut found = Vec::new();
    if text.contains("kani") {
        search(lex(text).unwrap_or_default(), &mut found);
    }
    found
}

fn search(tokens: TokenStream, found: &mut Vec<Contract>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut pending = Contract::default();
    for (index, token) in tokens.iter().enumerate() {
        match (token, tokens[..index].last()) {
            (TokenTree::Group(group), Some(before))
                if is_punct(before, '#') && group.delimiter() == Delimiter::Bracket =>
            {
                add_clauses(&group.stream().into_iter().collect::<Vec<_>>(), &mut pending);
            }
            (TokenTree::Group(group), _) => search(group.stream(), found),
            (TokenTree::Ident(name), Some(TokenTree::Ident(keyword))) if keyword == "fn" => {
                let contract = std::mem::take(&mut pending);
                if !contract.requires.is_empty() || !contract.ensures.is_empty() {
                    let (name, line) = (name.to_string().replace("r#", ""), name.span().start().line as u32);
                    found.push(Contract { name, line, ..contract });
                }
            }
            _ => {}
        }
    }
}

/// `attribute` is what stands between the brackets.
fn add_clauses(attribute: &[TokenTree], contract: &mut Contract) {
    let [path @ .., TokenTree::Group(arguments)] = attribute else { return };
    match path.iter().map(ToString::to_string).collect::<String>().as_str() {
        "kani::requires" | "requires" => contract.requires.push(arguments.stream()),
        "kani::ensures" | "ensures" => contract.ensures.push(arguments.stream()),
        "cfg_attr" => {
            let arguments: Vec<TokenTree> = arguments.stream().into_iter().collect();
            let mut parts = arguments.split(|token| is_punct(token, ','));
            if matches!(parts.next(), Some([TokenTree::Ident(option)]) if option == "kani") {
                parts.for_each(|part| add_clauses(part, contract));
            }
        }
        _ => {}
    }
}
