//! `surety.toml`: a project's limits, preconditions, instantiations, generators and ignores.

use super::arguments::Limits;
use super::names::Matches;
use crate::files;
use crate::report::{Gate, Output};
use anyhow::anyhow;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use surety_rust::{Function, Generator, Instantiation, Precondition, Request};
use toml::Spanned;

const NAME: &str = "surety.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    fail_on: Option<Gate>,
    /// Relative to this file.
    baseline: Option<PathBuf>,
    private: bool,
    limits: Limits,
    /// By a name as `--function` takes it.
    functions: BTreeMap<Spanned<String>, Section>,
    /// From a type to a closure that makes it.
    generators: BTreeMap<String, String>,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Section {
    /// Why the function is not to be checked.
    ignore: Option<String>,
    assume: Vec<String>,
    instantiate: Vec<BTreeMap<String, String>>,
    limits: Limits,
}

impl Config {
    /// Reads `named`, or else the nearest file at or above `start` within its repository, if there is one.
    pub fn find(named: Option<&Path>, start: Option<&Path>) -> anyhow::Result<Config> {
        let Some(path) = named.map(Path::to_owned).or_else(|| nearest(start?)) else { return Ok(Config::default()) };
        let text = files::read(&path)?;
        let config = toml::from_str(&text).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        Ok(Config { path, text, ..config })
    }

    /// Fills in what the flags leave open.
    pub fn complete(&self, output: Output) -> Output {
        let baseline =
            self.baseline.as_ref().map(|baseline| self.path.parent().unwrap_or(Path::new("")).join(baseline));
        Output { fail_on: output.fail_on.or(self.fail_on), baseline: output.baseline.or(baseline), ..output }
    }

    pub fn add_to(&self, request: &mut Request) {
        request.private |= self.private;
        for (name, section) in &self.functions {
            let function = || name.get_ref().clone();
            for expression in section.assume.iter().cloned() {
                request.preconditions.push(Precondition { function: function(), expression });
            }
            for arguments in section.instantiate.iter().cloned() {
                request
                    .instantiations
                    .push(Instantiation { function: function(), arguments: Vec::from_iter(arguments) });
            }
        }
        let generators = self.generators.clone().into_iter();
        request.generators.extend(generators.map(|(type_name, expression)| Generator { type_name, expression }));
    }

    pub fn limits(&self, function: &Function) -> Limits {
        self.sections(function).fold(Limits::default(), |limits, section| limits.or(section.limits)).or(self.limits)
    }

    pub fn reason_to_ignore(&self, function: &Function) -> Option<String> {
        let reason = self.sections(function).find_map(|section| section.ignore.as_ref())?;
        Some(format!("ignored in {NAME}: {reason}"))
    }

    /// A complaint for each section that matches none of `functions`.
    pub fn unused_sections(&self, functions: &[&Function]) -> impl Iterator<Item = String> {
        let unused = self.functions.keys().filter(|name| !functions.iter().any(|f| f.matches(name.get_ref())));
        unused.map(|name| {
            let line = self.text[..name.span().start].matches('\n').count() + 1;
            format!("{}:{line}: no function matches `{}`", self.path.display(), name.get_ref())
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Those with the longest, and so most exact, names come first.
    fn sections(&self, function: &Function) -> impl Iterator<Item = &Section> {
        let mut matching: Vec<_> = self.functions.iter().filter(|(name, _)| function.matches(name.get_ref())).collect();
        matching.sort_by_key(|(name, _)| std::cmp::Reverse(name.get_ref().len()));
        matching.into_iter().map(|(_, section)| section)
    }
}

fn nearest(start: &Path) -> Option<PathBuf> {
    for folder in start.canonicalize().ok()?.ancestors() {
        let path = folder.join(NAME);
        if path.is_file() {
            return Some(files::shorten(&path).to_owned());
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}
