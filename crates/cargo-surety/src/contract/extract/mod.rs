//! `contract extract`, and `contract verify` without a binding: a language model drafts one from source and English.
//!
//! The model is never told a verdict, so it has no way to weaken a binding until it is proved.

mod judge;
mod prompt;
mod properties;
mod solidity;

use super::arguments::Verify;
use super::provenance::{self, Provenance};
use super::{check, json};
use crate::llm::{self, Rejection, Task, Usage};
use crate::{Status, files, terminal};
use anyhow::{bail, ensure};
use judge::Judge;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use surety_contract::{Json, Semantics};

#[derive(clap::Args)]
pub struct Extract {
    /// The contract's Solidity source
    source: PathBuf,
    /// Its properties, in English, one to a line
    properties: PathBuf,
    /// Where to write the binding
    #[arg(short, long, value_name = "FILE", default_value = "binding.json")]
    out: PathBuf,
    /// Replace that file, if it exists
    #[arg(long)]
    force: bool,
    /// Draft for the strict semantics
    #[arg(long)]
    strict: bool,
    /// Print the binding in place of the review
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drafting: Drafting,
}

#[derive(clap::Args)]
pub struct Drafting {
    /// How many of a language model's bindings to judge before giving up
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroU32,
    #[command(flatten)]
    llm: llm::Flags,
}

/// A binding that has passed the gate, and is marked as a model's.
struct Draft {
    binding: Json,
    review: String,
    usage: Usage,
}

pub fn extract(arguments: &Extract) -> anyhow::Result<Status> {
    let Extract { source, properties, out, drafting, .. } = arguments;
    let is_taken = out.metadata().is_ok_and(|metadata| metadata.len() > 0);
    ensure!(arguments.force || !is_taken, "{} exists already; give --force to replace it", out.display());
    let draft = drafting.draft(source, properties, super::arguments::semantics(arguments.strict));
    let Some(Draft { binding, review, .. }) = reported(draft, arguments.json)? else { return Ok(Status::Trouble) };
    if arguments.json { terminal::print(&binding.pretty()) } else { terminal::print_styled(&review) }?;
    files::write(out, &binding.pretty())?;
    let out = out.display();
    terminal::note(&format!("wrote {out}; compare it with the source, and then run `surety contract accept {out}`"));
    Ok(Status::Passed)
}

pub fn verify(arguments: &Verify) -> anyhow::Result<Status> {
    let Verify { source, properties, drafting, options, log, .. } = arguments;
    let mut subject = check::subject_of(arguments)?;
    let draft = drafting.draft(source, properties, options.semantics());
    let Some(Draft { binding, usage, .. }) = reported(draft, options.json)? else { return Ok(Status::Trouble) };
    subject.author = Some(provenance::author(&usage));
    check::decide(&binding, &subject, Some(check::untied(source)), options, log)
}

impl Drafting {
    fn draft(&self, source: &Path, properties: &Path, semantics: Semantics) -> anyhow::Result<Draft> {
        let mut model = self.llm.model()?;
        let solidity = files::read(source)?;
        let functions = solidity::functions(&solidity);
        ensure!(!functions.is_empty(), "{} has no Solidity function", source.display());
        let english = properties::split(&files::read(properties)?);
        ensure!(!english.is_empty(), "{} states no property", properties.display());

        let (rules, request) = (prompt::rules(semantics), prompt::request(&solidity, &english));
        let task = Task { rules: &rules, request: &request, language: "json", rounds: self.rounds };
        let judge = Judge { functions: &functions, properties: &english, semantics };
        let rounds = model.propose(&task, judge::pick_binding, |proposal| Ok(judge.judge(proposal)))?;
        let Some(admitted) = rounds.accepted else {
            let Rejection { reason, .. } = rounds.rejections.last().expect("each round that fails leaves its reason");
            let rounds = terminal::count(rounds.rejections.len(), "round");
            bail!("the model gave no valid binding in {rounds}. The fault of the last:\n{reason}");
        };
        let usage = model.usage();
        let binding = provenance::mark(admitted.binding, &usage, &admitted.coverage);
        let review = Provenance::of(&binding).expect("it has just been marked").review(&admitted.system);
        Ok(Draft { binding, review, usage })
    }
}

/// Under `--json` a failure is a result too.
fn reported(draft: anyhow::Result<Draft>, as_json: bool) -> anyhow::Result<Option<Draft>> {
    match draft {
        Err(error) if as_json => {
            terminal::error(&format!("{error:#}"));
            terminal::print(&json::failure("translate", &format!("{error:#}")).pretty()).map(|()| None)
        }
        draft => draft.map(Some),
    }
}
