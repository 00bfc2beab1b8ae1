//! What a caller asks to have compared, and the parsing that lets only whole pieces of Rust into generated code.

use crate::Error;
use quote::ToTokens;

#[derive(Clone, Debug, Default)]
pub struct PairsRequest {
    pub pairings: Vec<Pairing>,
    /// Preconditions, for every pair for which they compile.
    pub assume: Vec<String>,
    /// Globals to pair besides those of the same name.
    pub globals: Vec<[String; 2]>,
    pub seams: Vec<Seam>,
    /// Whether values may be made with a library's private functions.
    pub private: bool,
}

/// Two things to compare. All text is Rust.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub name: String,
    /// For each side, the name of a function, a call of one, or any expression over the inputs.
    pub calls: [String; 2],
    /// Each as `name: Type`. By default they are the parameters of one of the functions.
    pub inputs: Option<Vec<String>>,
    pub assume: Vec<String>,
    /// What is compared in place of `result`.
    pub canonical: Option<String>,
    /// When the `result` of a function that returns a code means success.
    pub success: Option<String>,
    /// Pairs of a code, and a pattern for the errors that it stands for.
    pub errors: Vec<(String, String)>,
}

/// A callee of each side that is not run, and gives both the same unknown answers.
#[derive(Clone, Debug)]
pub struct Seam {
    pub functions: [String; 2],
    /// Whether the answer depends on the arguments alone. Otherwise the two sides must make the same calls in order.
    pub is_pure: bool,
    /// The most that one side may make.
    pub calls: u32,
    /// The parameters that the answer does not depend on.
    pub ignore: Vec<String>,
}

impl Pairing {
    /// Fails for text that is malformed whatever the two sides hold.
    pub fn validate(&self) -> Result<(), Error> {
        let role = |key: &str| format!("`{key}` of the pair `{}`", self.name);
        let expressions = [("assume", &self.assume[..]), ("canonical", self.canonical.as_slice())];
        for (key, texts) in expressions.into_iter().chain([("success", self.success.as_slice())]) {
            texts.iter().try_for_each(|text| check(&role(key), text, expression))?;
        }
        for (code, errors) in &self.errors {
            check(&role("errors"), code, expression)?;
            check(&role("errors"), errors, pattern)?;
        }
        self.inputs.iter().flatten().try_for_each(|text| check(&role("inputs"), text, input))
    }

    /// The types of the inputs that are written out.
    pub(super) fn types(&self) -> impl Iterator<Item = syn::Type> {
        self.inputs.iter().flatten().filter_map(|text| Some(input(text).ok()?.1))
    }
}

impl PairsRequest {
    pub fn validate(&self) -> Result<(), Error> {
        self.assume.iter().try_for_each(|text| check("--assume", text, expression))?;
        self.pairings.iter().try_for_each(Pairing::validate)
    }
}

/// The tokens of an expression, on one line.
pub(super) fn expression(text: &str) -> Result<String, String> {
    syn::parse_str::<syn::Expr>(text).map(tokens).map_err(|error| error.to_string())
}

pub(super) fn pattern(text: &str) -> Result<String, String> {
    syn::parse::Parser::parse_str(syn::Pat::parse_multi, text).map(tokens).map_err(|error| error.to_string())
}

pub(super) fn input(text: &str) -> Result<(String, syn::Type), String> {
    let parts = text.split_once(':').map(|(name, ty)| (syn::parse_str::<syn::Ident>(name), syn::parse_str(ty)));
    match parts {
        Some((Ok(name), Ok(ty))) => Ok((name.to_string(), ty)),
        _ => Err("expected a name and a Rust type, such as `data: &[u8]`".to_owned()),
    }
}

pub(super) fn tokens(syntax: impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

fn check<T>(role: &str, text: &str, parse: fn(&str) -> Result<T, String>) -> Result<(), Error> {
    parse(text).map(drop).map_err(|problem| Error::Request { role: role.to_owned(), text: text.to_owned(), problem })
}
