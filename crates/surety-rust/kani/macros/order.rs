//! Whether a body could run destructors out of order. As a closure, it drops what it owns ahead of all else.

use crate::function::{Attribute, Function};
use crate::parameters::{Parameter, split_parameter};
use crate::tokens::{code, flatten, inside, is_punct, is_word, mentions, split_list, stream, text, words};
use proc_macro::{Delimiter, TokenStream, TokenTree};

const BRANCHING_WORDS: [&str; 8] = ["if", "else", "match", "while", "for", "loop", "break", "return"];
/// A macro may hide any of the others.
const BRANCHING_SIGNS: [&str; 4] = ["?", "&&", "||", "!"];

/// Code for the answer, which depends on the parameters' types.
pub fn disorder(function: &Function, parameters: &[Parameter], body: &TokenStream) -> TokenStream {
    let (tokens, body) = (flatten(body.clone()), text(body));
    let branches = BRANCHING_WORDS.iter().any(|word| mentions(&body, word))
        || BRANCHING_SIGNS.iter().any(|sign| body.contains(sign));
    let (mut lets, mut tests) = (TokenStream::new(), String::from("false"));
    // The parameters that the closure may still own at its end, and whether each is copied.
    let mut owned = Vec::new();
    for (index, (written, parameter)) in split_list(&function.parameters).into_iter().zip(parameters).enumerate() {
        // A constant function drops none.
        if matches!(parameter, Parameter::Plain) || function.is_const {
            continue;
        }
        lets.extend(destructor(index, written));
        let pattern = text(&stream(split_parameter(Attribute::split(written).1).0));
        let names: Vec<&str> = words(&pattern).filter(|word| *word != "mut").collect();
        let (is_mutable, has_parts) = (mentions(&pattern, "mut"), pattern.contains(','));
        let is_whole = is_mutable && words(&pattern).count() == 2 && !has_parts;
        let is_split = !is_whole && names.iter().any(|name| takes_apart(&tokens, name));
        let is_named = names.iter().any(|name| mentions(&body, name));
        // With no branch, whatever is moved is gone by the end.
        let may_remain = match is_whole {
            true => branches || !ends_in(&tokens, names[0]),
            false => is_mutable || is_split || branches && is_named,
        };
        let parts_may_swap = may_remain && (has_parts || is_split && branches);

        // Copies are made in order.
        let is_copied = matches!(parameter, Parameter::Mutable(_));
        let earlier = owned.iter().filter(|(_, is_too)| !(is_copied && *is_too)).map(|(earlier, _)| *earlier);
        for other in earlier.chain(parts_may_swap.then_some(index)) {
            tests += &format!(" | __kani_destructor_{other}.could_see(__kani_destructor_{index})");
        }
        owned.extend(may_remain.then_some((index, is_copied)));
    }
    if tests == "false" { code(&tests, &[]) } else { code(&format!("{{ #0 {tests} }}"), &[lets]) }
}

fn destructor(index: usize, parameter: &[TokenTree]) -> TokenStream {
    let (attributes, tokens) = Attribute::split(parameter);
    let kind = match split_parameter(tokens) {
        ([name @ TokenTree::Ident(_)] | [_, name @ TokenTree::Ident(_)], _) if !is_word(name, "_") => {
            code("of(&#0)", &[name.clone().into()])
        }
        (_, ty) if mentions(&text(&stream(ty)), "impl") => code("Any", &[]),
        (_, ty) => code("of_type::<#0>()", &[stream(ty)]),
    };
    let declare = format!("let __kani_destructor_{index} = __kani::contract::Destructor::");
    let attributes = attributes.iter().map(|attribute| attribute.tokens.clone()).collect();
    code(&format!("{declare}None; #0 {declare}#1;"), &[attributes, kind])
}

/// Whether the tokens may move a part of the variable: a field, what it points to, or what a pattern binds.
fn takes_apart(tokens: &[TokenTree], name: &str) -> bool {
    let is_name = |token: &TokenTree| matches!(token, TokenTree::Ident(_)) && mentions(&token.to_string(), name);
    tokens.iter().enumerate().any(|(index, token)| {
        let before = tokens[..index].last();
        let is_use = match token {
            TokenTree::Group(group) => {
                let within = flatten(group.stream());
                if takes_apart(&within, name) {
                    return true;
                }
                matches!(&within[..], [only] if is_name(only))
            }
            _ => is_name(token),
        };
        is_use
            && match &tokens[index + 1..] {
                [dot, _, next, ..] if is_punct(dot, '.') && starts_call(next) => false,
                [dot, ..] if is_punct(dot, '.') => true,
                _ => before.is_some_and(|it| is_punct(it, '*') || is_punct(it, '=') || is_word(it, "match")),
            }
    })
}

fn starts_call(token: &TokenTree) -> bool {
    inside(token, Delimiter::Parenthesis).is_some() || is_punct(token, ':')
}

/// Whether the variable is the block's value. A `let` may give its name to another, unless that is `self`.
fn ends_in(tokens: &[TokenTree], name: &str) -> bool {
    match tokens {
        _ if name != "self" && tokens.iter().any(|token| is_word(token, "let")) => false,
        [last] => is_word(last, name),
        [.., before, last] => is_punct(before, ';') && is_word(last, name),
        [] => false,
    }
}
