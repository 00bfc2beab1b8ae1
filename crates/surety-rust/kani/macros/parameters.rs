//! The parameters of a function with a contract: what its body may write through them, and when they are dropped.

use crate::function::{Attribute, Function};
use crate::tokens::{code, inside, is_punct, is_word, mentions, regroup, split_list, stream, trees};
use proc_macro::{Delimiter, Ident, TokenStream, TokenTree};

/// What becomes of a parameter around the body.
pub enum Parameter {
    /// It has no destructor, and nothing in it can be written.
    Plain,
    /// The body has its own copy.
    Mutable(TokenTree),
    /// No postcondition names it, so nothing can tell what the body does to it.
    Unseen(TokenTree),
    /// It lasts until the function returns.
    Kept,
}

impl Parameter {
    /// What the function owns through it, and so may write.
    pub fn targets(&self) -> TokenStream {
        let (template, name) = match self {
            Parameter::Mutable(name) => ("__kani::contract::Target::buffer(&#0, true),", name),
            Parameter::Unseen(name) => {
                ("__kani::contract::Target::variable(&#0), __kani::contract::Target::buffer(&#0, false),", name)
            }
            Parameter::Plain | Parameter::Kept => return TokenStream::new(),
        };
        code(template, &[name.clone().into()])
    }
}

/// Has the closure around it own parameters, so that they are dropped before the postconditions are checked.
///
/// A closure drops them in the order that it names them. Those before one that is kept must wait for that one.
pub fn claim(parameters: &[Parameter]) -> TokenStream {
    let last = parameters.iter().rev().take_while(|parameter| !matches!(parameter, Parameter::Kept));
    let claim = |parameter: &Parameter| match parameter {
        Parameter::Unseen(name) => Some(code("if false { __kani::contract::consume(#0) }", &[name.clone().into()])),
        _ => None,
    };
    last.filter_map(claim).collect()
}

/// A parameter with no name could not be dropped early.
pub fn name_wildcards(function: &mut Function) {
    let named = |(index, tokens): (usize, &[TokenTree])| match split_parameter(tokens) {
        ([wildcard], ty) if is_word(wildcard, "_") => code(&format!("__kani_parameter_{index}: #0,"), &[stream(ty)]),
        _ => code("#0,", &[stream(tokens)]),
    };
    if function.parameters.iter().any(|token| is_word(token, "_")) {
        function.set_parameters(split_list(&function.parameters).into_iter().enumerate().map(named).collect());
    }
}

pub fn parameters(function: &Function, postconditions: &[String]) -> Vec<Parameter> {
    const PLAIN: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
    let is_seen = |name: &TokenTree| postconditions.iter().any(|clause| mentions(clause, &name.to_string()));
    let read = |tokens| {
        let (attributes, tokens) = Attribute::split(tokens);
        match split_parameter(tokens) {
            ([first, ..], []) | (_, [first, ..]) if is_punct(first, '&') || is_punct(first, '*') => Parameter::Plain,
            (_, [only]) if PLAIN.split(' ').any(|name| is_word(only, name)) => Parameter::Plain,
            _ if attributes.iter().any(|attribute| attribute.name().starts_with("cfg")) => Parameter::Kept,
            ([_, name], _) if is_word(name, "self") && !is_seen(name) => Parameter::Unseen(name.clone()),
            ([word, name], _) if is_word(word, "mut") => Parameter::Mutable(name.clone()),
            ([name @ TokenTree::Ident(_)], _) if !is_word(name, "_") && !is_seen(name) => {
                Parameter::Unseen(name.clone())
            }
            _ => Parameter::Kept,
        }
    };
    split_list(&function.parameters).into_iter().map(read).collect()
}

/// Gives the body its own copy of each `mut` parameter. Clauses then see the value on entry, and assigning to it is no
/// write outside the frame.
pub fn with_own_parameters(function: &Function, parameters: &[Parameter], mut body: TokenStream) -> TokenStream {
    let mut copies = TokenStream::new();
    for (tokens, parameter) in split_list(&function.parameters).into_iter().zip(parameters) {
        let (attributes, tokens) = Attribute::split(tokens);
        let (pattern, ty) = split_parameter(tokens);
        let is_borrow = matches!(pattern, [_, _])
            && ty.first().is_some_and(|first| is_punct(first, '&'))
            && ty.iter().take(4).any(|token| is_word(token, "mut"));
        for name in mutable_bindings(pattern) {
            // This is `self`, and format strings would miss a new name for it.
            if let Parameter::Unseen(_) = parameter {
                copies.extend(claim(std::slice::from_ref(parameter)));
                continue;
            }
            copies.extend(attributes.iter().map(|attribute| attribute.tokens.clone()));
            let mut copy = name.clone();
            if is_word(&name, "self") {
                copy = Ident::new("__surety_self", name.span()).into();
                body = rename_self(body, &copy);
            }
            let template = if is_borrow { "let mut #0 = &mut *#1;" } else { "let mut #0 = #1;" };
            copies.extend(code(template, &[copy.into(), name.into()]));
        }
    }
    copies.into_iter().chain(body).collect()
}

/// The pattern and the type. The colon between them is the first that is not half of a `::`.
pub fn split_parameter(parameter: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let mut index = 0;
    while let Some(token) = parameter.get(index) {
        match token {
            TokenTree::Punct(colon) if colon.as_char() == ':' => {
                if !parameter.get(index + 1).is_some_and(|next| is_punct(next, ':')) {
                    return (&parameter[..index], &parameter[index + 1..]);
                }
                index += 2;
            }
            _ => index += 1,
        }
    }
    (parameter, &[])
}

fn mutable_bindings(pattern: &[TokenTree]) -> Vec<TokenTree> {
    let mut names = Vec::new();
    for (index, token) in pattern.iter().enumerate() {
        let is_of_reference = match &pattern[..index] {
            [.., quote, _] if is_punct(quote, '\'') => true,
            [.., before] => is_punct(before, '&') || is_word(before, "ref"),
            [] => false,
        };
        match token {
            TokenTree::Group(group) => names.extend(mutable_bindings(&group.stream().into_iter().collect::<Vec<_>>())),
            _ if is_word(token, "mut") && !is_of_reference => names.extend(pattern.get(index + 1).cloned()),
            _ => {}
        }
    }
    names
}

/// Leaves alone paths that start with `self::`, and nested functions, whose `self` is their own.
fn rename_self(body: TokenStream, name: &TokenTree) -> TokenStream {
    let tokens = trees(body);
    let (mut renamed, mut is_in_function) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        is_in_function |= is_word(token, "fn") && matches!(next, Some(TokenTree::Ident(_)));
        renamed.push(match token {
            _ if is_in_function => token.clone(),
            TokenTree::Group(group) => regroup(group, rename_self(group.stream(), name)),
            _ if is_word(token, "self") && !next.is_some_and(|next| is_punct(next, ':')) => name.clone(),
            _ => token.clone(),
        });
        is_in_function &= inside(token, Delimiter::Brace).is_none();
    }
    stream(&renamed)
}
