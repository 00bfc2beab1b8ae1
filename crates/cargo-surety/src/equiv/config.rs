//! The file that says how signatures fit, where the conventions do not.

use crate::check::{Limits, Seconds};
use crate::files;
use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;
use surety_rust::pair::{Pairing, Seam};

const VERSION: i64 = 1;
const USUAL_CALLS: u32 = 4;
const MOST_CALLS: u32 = 256;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default, rename = "pair")]
    pub pairs: Vec<Entry>,
    #[serde(default, rename = "global")]
    pub globals: Vec<Names>,
    #[serde(default, rename = "seam")]
    pub seams: Vec<SeamEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeamEntry {
    left: String,
    right: Option<String>,
    #[serde(default)]
    pure: bool,
    calls: Option<u32>,
    #[serde(default)]
    ignore: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    name: Option<String>,
    left: Option<String>,
    right: Option<String>,
    inputs: Option<Vec<String>>,
    assume: Option<OneOrMore>,
    canonical: Option<String>,
    success: Option<String>,
    #[serde(default)]
    errors: IndexMap<String, String>,
    bound: Option<u32>,
    str_bound: Option<u32>,
    timeout: Option<Seconds>,
}

/// What something is called on each side.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Names {
    left: String,
    right: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an expression, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Config> {
        Config::parse(&files::read(path)?).with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Config> {
        // A later version may have keys that this one would complain of first.
        match text.parse::<toml::Table>()?.get("version") {
            Some(toml::Value::Integer(VERSION)) => {}
            Some(other) => bail!("its version is {other}, and this Surety reads version {VERSION}"),
            None => bail!("it has no version; start it with `version = {VERSION}`"),
        }
        let config: Config = toml::from_str(text)?;
        let mut names = Vec::new();
        for (number, entry) in (1..).zip(&config.pairs) {
            let pairing = entry.pairing();
            ensure!(!pairing.name.is_empty(), "pair {number} needs a `name`, or a function as `left`");
            ensure!(!names.contains(&pairing.name), "two pairs have the name `{}`", pairing.name);
            ensure!(
                entry.errors.is_empty() || entry.success.is_some(),
                "`errors` of `{}` needs `success`",
                pairing.name
            );
            pairing.validate()?;
            names.push(pairing.name);
        }
        let seams: Vec<Seam> = config.seams.iter().map(SeamEntry::seam).collect();
        for (index, seam) in seams.iter().enumerate() {
            let name = &seam.functions[0];
            ensure!((1..=MOST_CALLS).contains(&seam.calls), "`calls` of the seam `{name}` is not 1 to {MOST_CALLS}");
            for (side, function) in seam.functions.iter().enumerate() {
                ensure!(is_path(function), "a seam is the name of a function, and `{function}` is none");
                ensure!(
                    seams[..index].iter().all(|it| it.functions[side] != *function),
                    "`{function}` is in two seams"
                );
            }
        }
        Ok(config)
    }
}

impl Entry {
    /// A side that is not given is the function with the pair's name.
    pub fn pairing(&self) -> Pairing {
        let called =
            self.left.as_deref().and_then(|left| left.split('(').next()).map(str::trim).filter(|text| is_path(text));
        let name = self.name.as_deref().or(called).unwrap_or_default().to_owned();
        Pairing {
            calls: [&self.left, &self.right].map(|call| call.clone().unwrap_or_else(|| name.clone())),
            name,
            inputs: self.inputs.clone(),
            assume: match &self.assume {
                Some(OneOrMore::One(condition)) => vec![condition.clone()],
                Some(OneOrMore::More(conditions)) => conditions.clone(),
                None => Vec::new(),
            },
            canonical: self.canonical.clone(),
            success: self.success.clone(),
            errors: self.errors.clone().into_iter().collect(),
        }
    }

    pub fn limits(&self) -> Limits {
        Limits { bound: self.bound, str_bound: self.str_bound, timeout: self.timeout, ..Limits::default() }
    }
}

impl SeamEntry {
    pub fn seam(&self) -> Seam {
        Seam {
            functions: [&self.left, self.right.as_ref().unwrap_or(&self.left)].map(String::clone),
            is_pure: self.pure,
            calls: self.calls.unwrap_or(USUAL_CALLS),
            ignore: self.ignore.clone(),
        }
    }
}

impl Names {
    pub fn both(&self) -> [String; 2] {
        [self.left.clone(), self.right.clone()]
    }
}

fn is_path(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ':')
}
