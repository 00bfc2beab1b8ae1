//! The pieces of Rust in a request, parsed so that only whole expressions and types reach generated code.

use super::inputs::Supplied;
use crate::model::{Substitution, Ty};
use crate::syntax::words;
use crate::{Error, Request};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;

/// A precondition or postcondition.
#[derive(Clone)]
pub(crate) struct Condition {
    /// As the user wrote it.
    pub(crate) written: String,
    /// Its tokens, with `self` renamed, since a harness is not a method.
    pub(crate) code: String,
    words: BTreeSet<String>,
}

/// A `kani::ensures` clause.
#[derive(Clone)]
pub(crate) struct Ensures {
    /// It takes a reference to the result, and has `__old0` and so on in place of each `old(…)`.
    pub(crate) closure: Condition,
    pub(crate) old_values: Vec<Condition>,
}

/// A request, parsed.
pub(crate) struct Wishes<'a> {
    pub(super) request: &'a Request,
    pub(super) assume: Vec<Condition>,
    pub(super) prove: Option<Condition>,
    /// One for each of the request's.
    pub(super) preconditions: Vec<Condition>,
    closures: Vec<(String, usize)>,
    /// The types in the request, in order, for the model to resolve.
    pub(crate) types: Vec<syn::Type>,
}

impl Condition {
    pub(crate) const SELF: &str = "__self";
    pub(crate) const SELF_TYPE: &str = "__Self";

    /// Whether it mentions a name that a parameter binds.
    pub(crate) fn mentions(&self, pattern: &str) -> bool {
        pattern.parse().is_ok_and(|tokens| !words(tokens).is_disjoint(&self.words))
    }

    fn parse(role: &str, text: &str) -> Result<Condition, Error> {
        let tokens = parse::<syn::Expr>(role, text)?.to_token_stream();
        Ok(Condition { written: text.to_owned(), ..Condition::of(tokens) })
    }

    /// A clause of a contract in the user's source.
    pub(super) fn of(tokens: TokenStream) -> Condition {
        let span = tokens.clone().into_iter().map(|token| token.span()).reduce(|a, b| a.join(b).unwrap_or(a));
        let written = span.and_then(|span| span.source_text()).unwrap_or_else(|| tokens.to_string());
        let written = written.split_whitespace().collect::<Vec<_>>().join(" ");
        Condition { written, words: words(tokens.clone()), code: rename_self(tokens).to_string() }
    }
}

impl Ensures {
    pub(super) fn of(tokens: TokenStream) -> Ensures {
        let mut old_values = Vec::new();
        let closure = Condition::of(take_old_values(tokens.clone(), &mut old_values));
        Ensures { closure: Condition { written: Condition::of(tokens).written, ..closure }, old_values }
    }
}

impl<'a> Wishes<'a> {
    pub(crate) fn new(request: &'a Request) -> Result<Wishes<'a>, Error> {
        let (mut types, mut closures) = (Vec::new(), Vec::new());
        for instantiation in &request.instantiations {
            for (_, text) in &instantiation.arguments {
                let role = format!("the instantiation of `{}`", instantiation.function);
                // A constant is not a type, but is the length of one.
                types.push(
                    parse(&role, text).or_else(|error| parse(&role, &format!("[(); {text}]")).map_err(|_| error))?,
                );
            }
        }
        for generator in &request.generators {
            let role = format!("the generator of `{}`", generator.type_name);
            let closure: syn::ExprClosure = parse(&role, &generator.expression)?;
            types.push(parse(&role, &generator.type_name)?);
            for input in &closure.inputs {
                let syn::Pat::Type(typed) = input else {
                    return Err(malformed(&role, &generator.expression, "each parameter of the closure needs a type"));
                };
                types.push((*typed.ty).clone());
            }
            let is_plain = !generator.expression.contains(['\n', '/']);
            let text = if is_plain { generator.expression.clone() } else { closure.to_token_stream().to_string() };
            closures.push((text, closure.inputs.len()));
        }
        let precondition = |it: &crate::Precondition| {
            Condition::parse(&format!("the precondition of `{}`", it.function), &it.expression)
        };
        Ok(Wishes {
            request,
            assume: request.assume.iter().map(|text| Condition::parse("--assume", text)).collect::<Result<_, _>>()?,
            prove: request.prove.as_ref().map(|text| Condition::parse("--prove", text)).transpose()?,
            preconditions: request.preconditions.iter().map(precondition).collect::<Result<_, _>>()?,
            closures,
            types,
        })
    }

    /// The request's instantiations and generators, given [`Wishes::types`] resolved.
    pub(super) fn resolved(&self, types: &[Ty]) -> (Vec<Substitution>, Vec<Supplied>) {
        let mut types = types.iter().cloned();
        let mut argument = |(name, text): &(String, String)| match types.next()? {
            Ty::Array(_, length) if !text.trim_start().starts_with('[') => Some((name.clone(), *length)),
            ty => Some((name.clone(), ty)),
        };
        let instantiations =
            self.request.instantiations.iter().map(|it| it.arguments.iter().filter_map(&mut argument).collect());
        let instantiations = instantiations.collect();
        let supplied = self.closures.iter().filter_map(|(closure, count)| {
            Some(Supplied {
                ty: types.next()?,
                closure: closure.clone(),
                inputs: types.by_ref().take(*count).collect(),
            })
        });
        (instantiations, supplied.collect())
    }
}

fn parse<T: syn::parse::Parse>(role: &str, text: &str) -> Result<T, Error> {
    syn::parse_str(text).map_err(|error| malformed(role, text, &error.to_string()))
}

fn malformed(role: &str, text: &str, problem: &str) -> Error {
    Error::Request { role: role.to_owned(), text: text.to_owned(), problem: problem.to_owned() }
}

fn take_old_values(tokens: TokenStream, values: &mut Vec<Condition>) -> TokenStream {
    let mut rewritten: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_method = matches!(&rewritten[..], [.., TokenTree::Punct(dot), _] if dot.as_char() == '.');
        match (token, rewritten.last_mut()) {
            (TokenTree::Group(group), Some(TokenTree::Ident(name)))
                if name == "old" && !is_method && group.delimiter() == Delimiter::Parenthesis =>
            {
                *name = Ident::new(&format!("__old{}", values.len()), name.span());
                values.push(Condition::of(group.stream()));
            }
            (TokenTree::Group(group), _) => {
                rewritten.push(Group::new(group.delimiter(), take_old_values(group.stream(), values)).into());
            }
            (token, _) => rewritten.push(token),
        }
    }
    rewritten.into_iter().collect()
}

fn rename_self(tokens: TokenStream) -> TokenStream {
    let renamed = tokens.into_iter().map(|token| match token {
        TokenTree::Ident(word) if word == "self" => Ident::new(Condition::SELF, word.span()).into(),
        TokenTree::Ident(word) if word == "Self" => Ident::new(Condition::SELF_TYPE, word.span()).into(),
        TokenTree::Group(group) => Group::new(group.delimiter(), rename_self(group.stream())).into(),
        token => token,
    });
    renamed.collect()
}
