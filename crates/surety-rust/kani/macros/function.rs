//! A function item, read only as deeply as the attributes need.

use crate::tokens::{
    Tokens, code, flatten, inside, is_punct, is_word, position_outside_angles, split_generics, stream, trees,
};
use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

pub struct Function {
    pub attributes: Vec<Attribute>,
    /// From the visibility to the `where` clause.
    pub signature: Tokens,
    pub name: TokenTree,
    pub is_const: bool,
    pub is_async: bool,
    pub is_generic: bool,
    pub parameters: Tokens,
    /// Where they are in the signature.
    parameters_at: usize,
    /// Empty if it is left out.
    pub result: Tokens,
    pub body: Group,
}

#[derive(Clone)]
pub struct Attribute {
    /// The segments of its path.
    pub path: Vec<String>,
    /// What is between its parentheses.
    pub arguments: TokenStream,
    pub span: Span,
    /// All of it, as it was written.
    pub tokens: TokenStream,
}

impl Attribute {
    /// The attribute that is being expanded.
    pub fn new(name: &str, arguments: TokenStream) -> Attribute {
        let tokens = code(&format!("#[__kani::{name}(#0)]"), std::slice::from_ref(&arguments));
        let arguments = without_last_comma(arguments);
        Attribute { path: vec!["kani".into(), name.into()], arguments, span: Span::call_site(), tokens }
    }

    /// Splits the outer attributes off the start.
    pub fn split(mut tokens: &[TokenTree]) -> (Vec<Attribute>, &[TokenTree]) {
        let mut attributes = Vec::new();
        while let [hash, brackets, rest @ ..] = tokens {
            let Some(contents) = inside(brackets, Delimiter::Bracket).filter(|_| is_punct(hash, '#')) else { break };
            let contents = flatten(contents);
            let path = contents.iter().take_while(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
            let arguments = contents.last().and_then(|last| inside(last, Delimiter::Parenthesis));
            attributes.push(Attribute {
                path: path.filter(|token| !is_punct(token, ':')).map(ToString::to_string).collect(),
                arguments: without_last_comma(arguments.unwrap_or_default()),
                span: contents.first().unwrap_or(hash).span(),
                tokens: stream(&tokens[..2]),
            });
            tokens = rest;
        }
        (attributes, tokens)
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

impl Function {
    pub fn parse(item: TokenStream) -> Result<Function, String> {
        Function::read(item).ok_or_else(|| "belongs on a function with a body".to_owned())
    }

    fn read(item: TokenStream) -> Option<Function> {
        let tokens = flatten(item);
        let (attributes, rest) = Attribute::split(&tokens);
        let (TokenTree::Group(body), signature) = rest.split_last()? else { return None };
        let keyword = signature.iter().position(|token| is_word(token, "fn"))?;
        let has_qualifier = |word| signature[..keyword].iter().any(|token| is_word(token, word));
        let (generics, rest) = split_generics(signature.get(keyword + 2..)?);
        let (parameters, rest) = rest.split_first()?;
        let before_where = position_outside_angles(rest, |token| is_word(token, "where")).unwrap_or(rest.len());
        (body.delimiter() == Delimiter::Brace).then_some(Function {
            attributes,
            name: signature[keyword + 1].clone(),
            is_const: has_qualifier("const"),
            is_async: has_qualifier("async"),
            is_generic: !generics.is_empty(),
            parameters: flatten(inside(parameters, Delimiter::Parenthesis)?),
            parameters_at: signature.len() - rest.len() - 1,
            result: rest[..before_where].get(2..).unwrap_or_default().to_vec(),
            signature: signature.to_vec(),
            body: body.clone(),
        })
    }

    /// Removes the attributes that pass the test, and gives them.
    pub fn take_attributes(&mut self, test: impl Fn(&Attribute) -> bool) -> Vec<Attribute> {
        let taken;
        (taken, self.attributes) = std::mem::take(&mut self.attributes).into_iter().partition(test);
        taken
    }

    pub fn set_parameters(&mut self, parameters: TokenStream) {
        self.signature[self.parameters_at] = Group::new(Delimiter::Parenthesis, parameters.clone()).into();
        self.parameters = flatten(parameters);
    }

    /// The function as it stands, with this body.
    pub fn with_body(&self, body: TokenStream) -> TokenStream {
        let attributes = self.attributes.iter().map(|attribute| attribute.tokens.clone());
        attributes.chain([stream(&self.signature), crate::tokens::regroup(&self.body, body).into()]).collect()
    }
}

fn without_last_comma(arguments: TokenStream) -> TokenStream {
    match &trees(arguments.clone())[..] {
        [before @ .., last] if is_punct(last, ',') => stream(before),
        _ => arguments,
    }
}
