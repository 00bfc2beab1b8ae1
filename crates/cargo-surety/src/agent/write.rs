//! A new function, from words.

use super::arguments::Arguments;
use super::demands::Demands;
use super::guard::{self, Expected};
use super::judge::{Trial, or_reject};
use super::outcome::{Accepted, Outcome, Product};
use super::prover::Prover;
use super::{pick_code, rules};
use crate::files;
use crate::llm::{Judgement, Model, Rejection, Task, fenced};
use anyhow::{anyhow, ensure};
use quote::ToTokens;
use surety_process::Scratch;
use syn::ext::IdentExt;

const FILE: &str = "candidate.rs";
/// An empty one, so that no other is found above the temporary folder.
const SETTINGS: &str = "surety.toml";

const SHAPE: &str = "Write exactly one `pub fn`, with any private helpers and types that it needs.";

struct Commission<'a> {
    arguments: &'a Arguments,
    demands: &'a Demands,
    expected: Expected,
    scratch: Scratch,
}

pub fn run(arguments: &Arguments, demands: &Demands, model: &mut Model) -> anyhow::Result<Outcome> {
    let specification = arguments.specification.as_deref().unwrap_or_default().trim();
    ensure!(!specification.is_empty(), "say what the function is to do");
    if let Some(out) = &arguments.out {
        ensure!(!out.exists(), "{} exists already; remove it, or choose another name", out.display());
    }
    let commission = Commission::new(arguments, demands)?;
    let request = commission.request(specification);
    let task = Task { rules: &rules(SHAPE), request: &request, language: "rust", rounds: arguments.rounds };
    let rounds = model.propose(&task, pick_code, |code| commission.judge(code))?;
    Ok(Outcome { accepted: rounds.accepted, rejections: rounds.rejections, usage: model.usage() })
}

impl<'a> Commission<'a> {
    fn new(arguments: &'a Arguments, demands: &'a Demands) -> anyhow::Result<Commission<'a>> {
        let signature = arguments.signature.as_deref().map(parse_signature).transpose()?;
        let named = arguments.function.as_deref().map(|name| {
            syn::parse_str::<syn::Ident>(name).map_err(|_| anyhow!("--function `{name}` is not the name of a function"))
        });
        let name = named.transpose()?.or(signature.as_ref().map(|signature| signature.ident.clone()));
        let name = name.map(|name| name.unraw().to_string());
        if let Some(name) = &name {
            demands.require_examples_of(name)?;
        }
        let scratch = Scratch::new()?;
        files::write(&scratch.path().join(SETTINGS), "")?;
        Ok(Commission { arguments, demands, expected: Expected { name, signature, words: demands.words() }, scratch })
    }

    fn request(&self, specification: &str) -> String {
        let shape = match (&self.arguments.signature, &self.expected.name) {
            (Some(signature), _) => format!("\n\nIts signature must be exactly:\n{}", fenced("rust", signature)),
            (None, Some(name)) => format!("\n\nIts name must be `{name}`."),
            (None, None) => String::new(),
        };
        format!("Write a Rust function for this: {specification}{shape}{}", self.demands.describe())
    }

    fn judge(&self, code: &str) -> anyhow::Result<Judgement<Accepted>> {
        let refused = |why: String| Rejection::new("REFUSED", why);
        let function = or_reject!(guard::admit_file(code, &self.expected).map_err(refused));
        let name = function.sig.ident.unraw().to_string();
        or_reject!(self.demands.require_examples_of(&name).map_err(|error| refused(error.to_string())));
        // Otherwise `result == max(a, b)` would hold for whatever the model names `max`.
        let is_named_by_user = self.expected.name.is_some() || !self.demands.examples.is_empty();
        if !is_named_by_user && self.demands.calls(&name) {
            let why = format!("the conditions call `{name}`, so only --function can give the function that name");
            return Ok(Err(refused(why)));
        }

        files::write(&self.scratch.path().join(FILE), &format!("{code}\n{}", self.demands.example_functions()))?;
        let trial = Trial {
            prover: Prover { folder: self.scratch.path(), limits: self.arguments.limits, features: &[] },
            source: vec![FILE.to_owned(), "--edition=2021".to_owned(), format!("--config={SETTINGS}")],
            function: &name,
            demands: self.demands,
        };
        let words = guard::words(syn::parse_str::<syn::File>(code)?.to_token_stream());
        let proof = or_reject!(trial.judge(&words)?);
        Ok(Ok(Accepted { function: name, proof, product: Product::Code(code.to_owned()) }))
    }
}

/// Takes it as people write it: with or without `pub`, `fn` and a final semicolon.
fn parse_signature(text: &str) -> anyhow::Result<syn::Signature> {
    let bare = text.trim().trim_end_matches(';').trim_start_matches("pub ");
    let parsed = syn::parse_str(bare).or_else(|error| syn::parse_str(&format!("fn {bare}")).map_err(|_| error));
    let signature: syn::Signature = parsed.map_err(|error| anyhow!("--signature `{text}` is not one: {error}"))?;
    guard::admit_signature(&signature).map_err(|why| anyhow!("generated code cannot have this --signature: {why}"))?;
    Ok(signature)
}
