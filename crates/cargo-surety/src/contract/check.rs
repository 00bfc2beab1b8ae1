//! `contract check` and `contract verify`: gate, solver, log, report.

use super::arguments::{Check, Log, Options, Verify};
use super::audit::{self, Subject};
use super::provenance::{self, Provenance};
use super::{extract, json, text};
use crate::{Status, files, interrupt, terminal, workers};
use anyhow::Context;
use std::path::Path;
use std::time::Instant;
use surety_contract::{Json, Outcome, Semantics, Status as Verdict, System, Warning, admit};

pub fn check(arguments: &Check) -> anyhow::Result<Status> {
    let binding = read_json(&arguments.file)?;
    let author = Provenance::unreviewed(&binding).map(|mark| mark.author());
    let origin = if author.is_some() { "(unreviewed binding)" } else { "(pre-reviewed binding)" };
    let mut subject = Subject::new(&arguments.file, binding.compact().as_bytes(), origin.to_owned());
    subject.author = author;
    decide(&binding, &subject, None, &arguments.options, &arguments.log)
}

pub fn verify(arguments: &Verify) -> anyhow::Result<Status> {
    let Some(path) = &arguments.binding else { return extract::verify(arguments) };
    let (binding, mut subject) = (read_json(path)?, subject_of(arguments)?);
    subject.author = Provenance::unreviewed(&binding).map(|mark| mark.author());
    decide(&binding, &subject, Some(untied(&arguments.source)), &arguments.options, &arguments.log)
}

pub fn subject_of(arguments: &Verify) -> anyhow::Result<Subject> {
    let read = |path: &Path| std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    Ok(Subject::new(&arguments.source, read(&arguments.source)?.as_bytes(), read(&arguments.properties)?))
}

pub fn untied(source: &Path) -> Warning {
    let message =
        format!("{} is hashed, not compared with the binding; `contract bytecode` compares them", source.display());
    Warning { kind: "source_not_checked", message }
}

pub fn read_json(path: &Path) -> anyhow::Result<Json> {
    Json::parse(&files::read(path)?).with_context(|| format!("{} is not JSON", path.display()))
}

/// The system of a binding, or `None` once its faults have been reported.
pub fn admitted(binding: &Json, semantics: Semantics, as_json: bool) -> anyhow::Result<Option<System>> {
    let faults = match admit(binding, semantics) {
        Ok(system) => return Ok(Some(system)),
        Err(faults) => faults,
    };
    if as_json {
        terminal::print(&json::rejection(binding, &faults).pretty())?;
    } else {
        faults.iter().for_each(|fault| terminal::error(&terminal::escape(&fault.to_string())));
    }
    Ok(None)
}

/// Decides a binding, logs the verdict and prints the result.
pub fn decide(
    binding: &Json,
    subject: &Subject,
    caveat: Option<Warning>,
    options: &Options,
    log: &Log,
) -> anyhow::Result<Status> {
    let start = Instant::now();
    let Some(system) = admitted(binding, options.semantics(), options.json)? else { return Ok(Status::Trouble) };
    let mut outcome = match solve(&system, options) {
        Err(error) if options.json => {
            terminal::print(&json::failure("solve", &error.to_string()).with("binding", binding.clone()).pretty())?;
            return Ok(Status::Trouble);
        }
        outcome => outcome?,
    };
    interrupt::wait_if_interrupted();
    outcome.warnings.extend(caveat);
    outcome.warnings.extend(Provenance::of(binding).into_iter().flat_map(|mark| mark.warnings(&system)));
    let solver = json::solver(&system, &outcome);
    let milliseconds = start.elapsed().as_millis() as usize;
    let logged = audit::append(log, subject.entry(binding, &solver, milliseconds)?);

    if options.json {
        let report = Json::object([
            ("verdict", outcome.verdict.word().into()),
            ("stage", "complete".into()),
            ("binding", binding.clone()),
            ("bindingSource", if subject.author.is_some() { "llm" } else { "provided" }.into()),
            ("solver", solver),
            ("llmUsage", subject.author.as_ref().map(provenance::usage).into()),
            ("durationMs", milliseconds.into()),
            ("auditEntryId", logged.as_ref().ok().map(|receipt| &receipt.id).into()),
            ("contractSha256", Json::from(&subject.sha256)),
            ("auditHead", logged.as_ref().ok().map(|receipt| &receipt.hash).into()),
        ]);
        terminal::print(&json::with_meaning(report, &system, &outcome, options.bounds()).pretty())?;
    } else {
        Provenance::unreviewed(binding).iter().try_for_each(|mark| terminal::print_styled(&mark.review(&system)))?;
        terminal::print_styled(&text::outcome(&system, &outcome, options.bounds(), logged.as_ref().ok()))?;
    }
    logged.context("the verdict was not logged")?;
    Ok(match outcome.verdict {
        Verdict::Proved => Status::Passed,
        Verdict::Unknown => Status::Trouble,
        Verdict::Violated => Status::Violated,
    })
}

/// It runs on a worker, whose stack has room for a long chain of calls.
fn solve(system: &System, options: &Options) -> anyhow::Result<Outcome> {
    workers::run(|| Ok(surety_contract::check(system, &mut options.solver(), options.bounds())?))
}
