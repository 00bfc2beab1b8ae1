//! Refuses generated code that could do harm when it is compiled or replayed, or that could sway its own judging.
//!
//! `tokens` allows only listed macros, attributes and parts of std, wherever they stand, the arguments of macros
//! included. `items` then limits what is declared, so that the user's conditions keep the meaning that the user gave.

mod items;
#[cfg(test)]
mod tests;
mod tokens;

pub use items::Expected;
pub use tokens::{Precedent, words};

use crate::terminal;
use proc_macro2::TokenStream;
use quote::ToTokens;

/// This also bounds the depth to which the parser recurses.
const MOST_BYTES: usize = 32 << 10;

/// The rules as the model is told them.
pub fn rules() -> String {
    format!(
        "These are refused: unsafe, extern, async, mod, trait definitions, macro_rules, static mut, renaming and glob \
         imports, tests, `fn main`, code in doc comments, and implementations of traits other than Display and Error.\n\
         The only macros are: {}.\n\
         The only attributes are: derive, inline, must_use, allow, default.\n\
         The only crate is std, and its only parts are: {}.",
        tokens::MACROS.join(", "),
        tokens::LIBRARY.join(", ")
    )
}

/// Admits a whole file, and gives the function in it that is to be judged.
pub fn admit_file(code: &str, expected: &Expected) -> Result<syn::ItemFn, String> {
    let given = expected.signature.as_ref().map(|signature| Precedent::of(signature.to_token_stream()));
    let file = parse(code, &given.unwrap_or_default())?;
    items::inspect(&file, expected).cloned()
}

/// Admits one function, which is to take the place of one with `signature`.
pub fn admit_replacement(code: &str, signature: &syn::Signature, precedent: &Precedent) -> Result<syn::ItemFn, String> {
    items::inspect_replacement(&parse(code, precedent)?, signature).cloned()
}

/// Fails if every function with this signature would be refused, so that no model need be asked.
pub fn admit_signature(signature: &syn::Signature) -> Result<(), String> {
    tokens::inspect(signature.to_token_stream(), &Precedent::of(signature.to_token_stream()))
}

fn parse(code: &str, precedent: &Precedent) -> Result<syn::File, String> {
    if code.len() > MOST_BYTES {
        return Err(format!("the code is longer than {} KiB", MOST_BYTES >> 10));
    }
    // With these, the code that a person reads would differ from the code that is compiled.
    if terminal::escape_lines(code).trim_end_matches('\n') != code.trim_end_matches('\n') {
        return Err("the code holds a control character, or one that reorders text".to_owned());
    }
    let not_rust = |line: usize, problem: String| format!("the answer is not Rust code: line {line}: {problem}");
    let stream: TokenStream = code.parse().map_err(|error: proc_macro2::LexError| {
        not_rust(error.span().start().line, "a bracket or quote is unmatched, or a character is stray".to_owned())
    })?;
    let file = syn::parse2(stream.clone()).map_err(|error| not_rust(error.span().start().line, error.to_string()))?;
    tokens::inspect(stream, precedent)?;
    Ok(file)
}

fn refusal(span: proc_macro2::Span, what: &str) -> String {
    format!("line {}: {what}", span.start().line)
}
