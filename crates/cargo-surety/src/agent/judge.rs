//! Decides whether admitted code is accepted. Only results of `check` count, and every doubt is a rejection.

use super::demands::Demands;
use super::prover::Prover;
use crate::check::assumption;
use crate::llm::{Judgement, Rejection};
use crate::report::{Bounds, FunctionResult, Panic, Report, Verdict};
use serde::Serialize;
use std::collections::BTreeSet;
use surety_engine::Assumption;

/// Code without these has only loops over finite collections and ranges, since it can implement no iterator.
const MAY_NOT_END: &[&str] = &["loop", "while", "cycle", "repeat", "repeat_with", "from_fn", "successors"];
/// Enough for a loop that counts across all the small integers.
const MOST_TURNS: u32 = 2048;
const MOST_WITNESSES: usize = 4;

/// Code that is on disk, with the functions of the examples beside it.
pub struct Trial<'a> {
    pub prover: Prover<'a>,
    /// The file, and the flags that say how to read it.
    pub source: Vec<String>,
    /// As results name it.
    pub function: &'a str,
    pub demands: &'a Demands,
}

/// What has been shown of accepted code.
#[derive(Debug, Default, Serialize)]
pub struct Proof {
    /// Within which all of `claims` hold.
    pub bounds: Option<Bounds>,
    pub claims: Vec<String>,
    pub assumes: Vec<String>,
}

/// Passes a rejection on, as `?` does an error.
macro_rules! or_reject {
    ($judgement:expr) => {
        match $judgement {
            Ok(accepted) => accepted,
            Err(rejection) => return Ok(Err(rejection)),
        }
    };
}
pub(super) use or_reject;

impl Trial<'_> {
    /// `words` are those of the generated code.
    pub fn judge(&self, words: &BTreeSet<String>) -> anyhow::Result<Judgement<Proof>> {
        let mut proof = Proof::default();
        let examples: Vec<String> = self.demands.example_names().collect();
        let report = or_reject!(self.check(&examples, &[])?);
        let safety = or_reject!(self.result(&report).and_then(require_proof));
        let claim = format!("`{}` cannot panic, {}", self.function, reach(safety.bounds));
        proof.add(claim, safety.bounds, &assumptions(safety));

        for (example, name) in self.demands.examples.iter().zip(&examples) {
            let result = report.results.iter().find(|it| it.name.rsplit("::").next() == Some(name));
            or_reject!(require_example(&example.text, result));
            proof.claims.push(format!("the example `{}` holds", example.text));
        }
        if let Some(property) = self.demands.property() {
            let report = or_reject!(self.check(&[], &[format!("--prove={property}")])?);
            let result = or_reject!(self.result(&report).and_then(require_proof));
            or_reject!(self.add_property(result, &mut proof));
        }
        let assumes_termination = proof.assumes.iter().any(|it| it == assumption(Assumption::Termination));
        if assumes_termination && MAY_NOT_END.iter().any(|word| words.contains(*word)) {
            or_reject!(self.seek_endless_loop()?);
        }
        Ok(Ok(proof))
    }

    /// Checks the function and `others`.
    pub fn check(&self, others: &[String], flags: &[String]) -> anyhow::Result<Judgement<Report>> {
        let mut arguments = vec!["check".to_owned(), "--no-cache".to_owned(), "--private".to_owned()];
        arguments.extend_from_slice(&self.source);
        let functions = others.iter().map(String::as_str).chain([self.function]);
        arguments.extend(functions.map(|name| format!("--function={name}")));
        arguments.extend(self.demands.preconditions.iter().map(|condition| format!("--assume={}", condition.text)));
        arguments.extend_from_slice(flags);
        let report: Report = or_reject!(self.prover.run(&arguments, others.len() + 1)?);
        Ok(if report.errors.is_empty() { Ok(report) } else { Err(Rejection::new("ERROR", report.errors.join("\n"))) })
    }

    fn result<'r>(&self, report: &'r Report) -> Judgement<&'r FunctionResult> {
        let plain = |name: &str| name.replace("r#", "");
        let mut named = report.results.iter().filter(|result| plain(&result.name) == plain(self.function));
        match (named.next(), named.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(Rejection::new("ERROR", format!("the code must have exactly one function `{}`", self.function))),
        }
    }

    /// `PROVEN` speaks of small integers. A large one that makes the property false is a fault all the same.
    fn add_property(&self, result: &FunctionResult, proof: &mut Proof) -> Judgement<()> {
        const SMALL: &str = "integer inputs lie in -1000..=1000";
        let mut reach = reach(result.bounds);
        if let Some(full) = result.full_range.as_ref().filter(|full| !full.verdict.is_proof()) {
            let why = full.reason.as_deref().unwrap_or_default();
            let why = match &full.call {
                Some(call) if why.starts_with("the property itself panics") => format!("at `{call}` {why}"),
                Some(call) => return Err(Rejection::new(Verdict::Violated, format!("at `{call}` {why}"))),
                None => why.to_owned(),
            };
            let sizes = result.bounds.map(|bounds| format!(" and {bounds}")).unwrap_or_default();
            reach = format!("only for integers in -1000..=1000{sizes} (beyond them, {why})");
        }
        let assumes: Vec<String> = assumptions(result).into_iter().filter(|it| it != SMALL).collect();
        for condition in &self.demands.postconditions {
            proof.add(format!("`{}` holds, {reach}", condition.text), result.bounds, &assumes);
        }
        Ok(())
    }

    /// A loop that never ends cannot panic, and meets every postcondition. Induction does not see that, so the loops
    /// are unrolled for small inputs too. If that is not finished in time, the proof's assumption stands.
    fn seek_endless_loop(&self) -> anyhow::Result<Judgement<()>> {
        let flags = ["--prove=true".to_owned(), format!("--unwind={MOST_TURNS}"), format!("--str-unwind={MOST_TURNS}")];
        let report = or_reject!(self.check(&[], &flags)?);
        let reason = or_reject!(self.result(&report)).reason.as_deref().unwrap_or_default();
        if reason.contains("reached the cap") || reason.contains("never ends") {
            let what = format!("a loop may never end: it runs more than {MOST_TURNS} times for some small input");
            return Ok(Err(Rejection::new(Verdict::Inconclusive, what)));
        }
        Ok(Ok(()))
    }
}

impl Proof {
    pub fn add(&mut self, claim: String, bounds: Option<Bounds>, assumes: &[String]) {
        self.claims.push(claim);
        self.bounds = self.bounds.into_iter().chain(bounds).reduce(Bounds::meet);
        for assumption in assumes {
            if !self.assumes.contains(assumption) {
                self.assumes.push(assumption.clone());
            }
        }
    }
}

/// "for all inputs", or "up to 4 elements".
pub fn reach(bounds: Option<Bounds>) -> String {
    bounds.map_or("for all inputs".to_owned(), |bounds| format!("for inputs of {bounds}"))
}

/// The witnesses of a result, as an instruction for repair.
pub fn witnesses(result: &FunctionResult) -> String {
    let describe = |panic: &Panic| {
        let line = panic.site.source().map(|source| format!("\n  at `{}`", source.trim())).unwrap_or_default();
        match result.verdict {
            Verdict::Violated => format!("at `{}` {}", panic.call, panic.message),
            _ => format!("`{}` panics: {}{line}", panic.call, panic.message),
        }
    };
    result.panics.iter().take(MOST_WITNESSES).map(describe).collect::<Vec<_>>().join("\n")
}

/// A generic function is proved only for the types that were tried.
fn assumptions(result: &FunctionResult) -> Vec<String> {
    let types = result.instantiation.iter().map(|types| format!("only these instantiations: {types}"));
    result.assumes.iter().cloned().chain(types).collect()
}

/// Documenting a panic does not mend it, and nor does putting it beyond the bounds.
fn require_proof(result: &FunctionResult) -> Judgement<&FunctionResult> {
    if !result.verdict.is_proof() {
        let reason = if result.panics.is_empty() { result.detail() } else { witnesses(result) };
        return Err(Rejection::new(result.verdict, reason));
    }
    match result.unapproached.first() {
        None => Ok(result),
        Some(site) => {
            let source = site.source().unwrap_or_default().trim();
            let reason = format!("`{source}` can panic, and only inputs beyond the bounds of the proof come near it");
            Err(Rejection::new(Verdict::Inconclusive, reason))
        }
    }
}

fn require_example(text: &str, result: Option<&FunctionResult>) -> Judgement<()> {
    let Some(result) = result else { return Err(Rejection::new("ERROR", format!("the example `{text}` was not run"))) };
    match result.panics.first() {
        _ if result.verdict == Verdict::Verified => Ok(()),
        Some(panic) => {
            let message = panic.message.trim_start_matches("assertion `left == right` failed");
            let message = message.trim().lines().map(str::trim).collect::<Vec<_>>().join(", ");
            Err(Rejection::new(Verdict::Violated, format!("the example `{text}` fails: {message}")))
        }
        None => Err(Rejection::new(result.verdict, format!("the example `{text}` is undecided: {}", result.detail()))),
    }
}
