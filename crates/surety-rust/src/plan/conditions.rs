//! The pieces of Rust in a request, parsed so that only whole expressions and types reach generated code.

use super::inputs::Supplied;
use crate::model::{Substitution, Ty};
use crate::syntax::words;
use crate::{Error, Request};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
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

    /// Whether it mentions a name that a parameter binds.
    pub(crate) fn mentions(&self, pattern: &str) -> bool {
        pattern.parse().is_ok_and(|tokens| !words(tokens).is_disjoint(&self.words))
    }

    fn parse(role: &str, text: &str) -> Result<Condition, Error> {
        let tokens = parse::<syn::Expr>(role, text)?.to_token_stream();
        Ok(Condition { written: text.to_owned(), words: words(tokens.clone()), code: rename_self(tokens).to_string() })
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

fn rename_self(tokens: TokenStream) -> TokenStream {
    let renamed = tokens.into_iter().map(|token| match token {
        TokenTree::Ident(word) if word == "self" => Ident::new(Condition::SELF, word.span()).into(),
        TokenTree::Group(group) => Group::new(group.delimiter(), rename_self(group.stream())).into(),
        token => token,
    });
    renamed.collect()
}
