//! The mark on a binding that a language model wrote, the review that a person gives it, and `contract accept`.

use super::audit::Author;
use super::check::{admitted, read_json};
use crate::llm::Usage;
use crate::terminal::{self, BOLD, DIM, YELLOW, escape};
use crate::{Status, files};
use anyhow::{Context, ensure};
use std::path::PathBuf;
use surety_contract::{Json, Semantics, System, Warning};

const KEY: &str = "provenance";
const VERSION: usize = 1;

#[derive(clap::Args)]
pub struct Accept {
    /// A binding that `extract` wrote
    file: PathBuf,
}

/// How a binding stands to the English and the source.
#[derive(Default)]
pub struct Coverage {
    /// Each property with an invariant that is said to state it.
    pub mapped: Vec<(String, String)>,
    /// Each property that is not checked in full, with the model's reason.
    pub omitted: Vec<(String, Option<String>)>,
    /// In the source, and not in the binding.
    pub omitted_functions: Vec<String>,
    /// In the binding, and not in the source.
    pub unknown_functions: Vec<String>,
}

/// The mark, with the binding that bears it.
pub struct Provenance<'b> {
    binding: &'b Json,
    mark: &'b Json,
}

pub fn mark(binding: Json, usage: &Usage, coverage: &Coverage) -> Json {
    let mapped =
        |(english, name): &(String, String)| Json::object([("english", english.into()), ("invariant", name.into())]);
    let omitted = |(english, why): &(String, Option<String>)| {
        Json::object([("english", english.into()), ("reason", why.as_ref().into())])
    };
    let mark = Json::object([
        ("version", VERSION.into()),
        ("written_by", "llm".into()),
        ("provider", usage.provider.into()),
        ("model", usage.model.as_ref().into()),
        ("accepted", false.into()),
        ("omitted_functions", Json::array(&coverage.omitted_functions)),
        ("unknown_functions", Json::array(&coverage.unknown_functions)),
    ]);
    binding
        .with("invariant_mapping", Json::array(coverage.mapped.iter().map(mapped)))
        .with("omitted_properties", Json::array(coverage.omitted.iter().map(omitted)))
        .with(KEY, mark)
}

pub fn author(usage: &Usage) -> Author {
    Author {
        provider: usage.provider.to_owned(),
        model: usage.model.clone(),
        input_tokens: usage.input_tokens as usize,
        output_tokens: usage.output_tokens as usize,
    }
}

/// The `llmUsage` of a result.
pub fn usage(author: &Author) -> Json {
    Json::object([
        ("provider", Json::from(&author.provider)),
        ("model", author.model.as_ref().into()),
        ("inputTokens", author.input_tokens.into()),
        ("outputTokens", author.output_tokens.into()),
    ])
}

pub fn accept(Accept { file }: &Accept) -> anyhow::Result<Status> {
    let binding = read_json(file)?;
    let provenance =
        Provenance::of(&binding).with_context(|| format!("{} is not marked as a model's", file.display()))?;
    ensure!(provenance.is_known_version(), "{} was marked by another version of Surety", file.display());
    // Of the two semantics, this one admits more.
    let Some(system) = admitted(&binding, Semantics::Strict, false)? else { return Ok(Status::Trouble) };
    terminal::print_styled(&provenance.review(&system))?;
    let mark = provenance.mark.clone().with("accepted", true);
    files::write(file, &binding.clone().with(KEY, mark).pretty())?;
    terminal::note(&format!("{} is now marked as accepted by you", file.display()));
    Ok(Status::Passed)
}

impl<'b> Provenance<'b> {
    pub fn of(binding: &'b Json) -> Option<Provenance<'b>> {
        let mark = binding.get(KEY).filter(|mark| text(mark, "written_by") == Some("llm"))?;
        Some(Provenance { binding, mark })
    }

    /// The mark of a binding that no person has accepted yet.
    pub fn unreviewed(binding: &'b Json) -> Option<Provenance<'b>> {
        Provenance::of(binding).filter(|provenance| !provenance.is_accepted())
    }

    /// For a run in which the model was not asked.
    pub fn author(&self) -> Author {
        let provider = text(self.mark, "provider").unwrap_or_default().to_owned();
        Author { provider, model: text(self.mark, "model").map(str::to_owned), input_tokens: 0, output_tokens: 0 }
    }

    /// What a verdict on the binding does not cover. Accepting it removes only the first.
    pub fn warnings(&self, system: &System) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |kind, message| warnings.push(Warning { kind, message });
        if !self.is_accepted() {
            let message =
                "a language model wrote this binding, and no person has accepted it; it may not match the contract";
            warn("model_written", message.to_owned());
        }
        for english in self.unchecked_properties(system) {
            warn("property_omitted", format!("this property is not checked: {english}"));
        }
        for name in self.omitted_functions() {
            warn("function_omitted", format!("`{name}` may change state, and the binding leaves it out"));
        }
        warnings
    }

    /// The English beside the formulas that are said to state it, and then what each function is said to do.
    pub fn review(&self, system: &System) -> String {
        let model = text(self.mark, "model").map(|name| format!(" ({})", escape(name))).unwrap_or_default();
        let heading =
            format!("{YELLOW}Model-written binding{model}{YELLOW:#}: compare it with the English and the source");
        format!(
            "{heading}\n\n{BOLD}Properties{BOLD:#}\n{}\n{BOLD}Functions{BOLD:#}\n{}\n{BOLD}Settings{BOLD:#}\n{}\n",
            self.properties(system),
            self.functions(system),
            self.settings()
        )
    }

    fn properties(&self, system: &System) -> String {
        let mut review = String::new();
        let mapping = list(self.binding, "invariant_mapping");
        for invariant in &system.invariants {
            let stated = mapping.iter().filter(|entry| text(entry, "invariant") == Some(&invariant.name));
            let mut english: Vec<&str> = stated.filter_map(|entry| text(entry, "english")).collect();
            if english.is_empty() {
                english.push("(no property asks for this)");
            }
            review.extend(english.iter().map(|english| format!("  {}\n", escape(english))));
            review +=
                &format!("    checked as  {}  {DIM}{}{DIM:#}\n", escape(&invariant.text), escape(&invariant.name));
        }
        for english in self.unchecked_properties(system) {
            let entry = list(self.binding, "omitted_properties").iter().find(|it| text(it, "english") == Some(english));
            let why = entry.and_then(|entry| text(entry, "reason")).map(|why| format!("  the model says: {why}"));
            review +=
                &format!("  {}\n    {YELLOW}LEFT OUT{YELLOW:#}{}\n", escape(english), escape(&why.unwrap_or_default()));
        }
        review
    }

    fn functions(&self, system: &System) -> String {
        let semantics = if system.is_strict() { Semantics::Strict } else { Semantics::Compatible };
        let listing = surety_contract::vocabulary::listing(semantics);
        let line = |verb: &str, name: &str| {
            let word = listing.iter().flat_map(|(_, words)| words).find(|(own, _)| *own == name);
            let label = word.map(|_| format!("  {DIM}{name}{DIM:#}")).unwrap_or_default();
            format!("    {verb:8}  {}{label}\n", escape(word.map_or(name, |(_, formula)| formula)))
        };
        let mut review = String::new();
        for function in &system.functions {
            let is_unknown = list(self.mark, "unknown_functions").iter().any(|it| it.as_str() == Some(&function.name));
            let remark = if is_unknown { format!("  {YELLOW}not in the source{YELLOW:#}") } else { String::new() };
            review += &format!("  {}{remark}\n", escape(&function.name));
            review.extend(function.guards.iter().map(|guard| line("requires", &guard.name)));
            review.extend(function.effects.iter().map(|effect| line("does", &effect.name)));
        }
        review.extend(
            self.omitted_functions().map(|name| format!("  {}\n    {YELLOW}LEFT OUT{YELLOW:#}\n", escape(name))),
        );
        review
    }

    /// All else that bears on a verdict.
    fn settings(&self) -> String {
        let lines = |owner: &str, object: &Json, keys: &[&str]| -> String {
            let line = |key: &&str| Some(format!("{owner}{key}: {}", object.get(key)?.compact()));
            keys.iter().filter_map(line).map(|line| format!("  {}\n", escape(&line))).collect()
        };
        let mut review = lines("", self.binding, &["model", "init", "induction", "declare"]);
        for function in list(self.binding, "functions") {
            let owner = format!("{}.", text(function, "name").unwrap_or_default());
            review += &lines(&owner, function, &["func_id", "unchecked"]);
        }
        review
    }

    /// Those that the model left out, and those whose invariant has since been removed.
    fn unchecked_properties(&self, system: &System) -> Vec<&'b str> {
        let is_checked = |entry: &Json| system.invariants.iter().any(|it| text(entry, "invariant") == Some(&it.name));
        let orphans = list(self.binding, "invariant_mapping").iter().filter(|entry| !is_checked(entry));
        list(self.binding, "omitted_properties").iter().chain(orphans).filter_map(|it| text(it, "english")).collect()
    }

    fn omitted_functions(&self) -> impl Iterator<Item = &'b str> {
        list(self.mark, "omitted_functions").iter().filter_map(Json::as_str)
    }

    fn is_accepted(&self) -> bool {
        self.is_known_version() && self.mark.get("accepted") == Some(&Json::Bool(true))
    }

    fn is_known_version(&self) -> bool {
        self.mark.get("version") == Some(&Json::from(VERSION))
    }
}

fn text<'j>(object: &'j Json, key: &str) -> Option<&'j str> {
    object.get(key)?.as_str()
}

fn list<'j>(object: &'j Json, key: &str) -> &'j [Json] {
    object.get(key).and_then(Json::as_array).unwrap_or_default()
}
