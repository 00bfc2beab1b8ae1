//! `refine selftest`: pairs with their expected verdicts.

use super::arguments::Flags;
use super::compare::Options;
use super::pair::Pair;
use super::report::Comparison;
use super::{FAILED, batch, compare, compare_on_worker, stem};
use crate::terminal::{self, GREEN, RED, escape};
use crate::{Status, files, interrupt, workers};
use anyhow::{Context, ensure};
use serde_json::Value;
use std::path::Path;
use surety_clang::cpp::Toolchain;

/// An object with a pair under each name.
const BUILT_IN: &str = include_str!("../../selftest/pairs.json");

struct Case {
    name: String,
    text: anyhow::Result<String>,
}

pub fn run(folder: Option<&Path>, flags: &Flags) -> anyhow::Result<Status> {
    let cases: Vec<Case> = match folder {
        Some(folder) => {
            batch::json_files(folder)?.iter().map(|path| Case { name: stem(path), text: files::read(path) }).collect()
        }
        None => {
            let pairs: indexmap::IndexMap<String, Value> = serde_json::from_str(BUILT_IN)?;
            pairs.into_iter().map(|(name, pair)| Case { name, text: Ok(pair.to_string()) }).collect()
        }
    };
    let (toolchain, options) = (compare::toolchain(&compare::announce_build)?, flags.options());
    let results =
        workers::map(flags.workers(), &cases, |case| case.run(&toolchain, &options).map_err(|it| format!("{it:#}")))?;
    interrupt::wait_if_interrupted();
    let (mut text, mut passed) = (String::new(), 0);
    for (case, result) in cases.iter().zip(results) {
        let result = result.and_then(|result| result);
        passed += usize::from(result.is_ok());
        text += &match result {
            Ok(()) => format!("{GREEN}pass{GREEN:#}  {}\n", escape(&case.name)),
            Err(why) => format!("{RED}FAIL{RED:#}  {}: {}\n", escape(&case.name), escape(&why)),
        };
    }
    terminal::print_styled(&format!("{text}{passed} of {} passed\n", cases.len()))?;
    Ok(if passed == cases.len() { Status::Passed } else { FAILED })
}

impl Case {
    fn run(&self, toolchain: &Toolchain, options: &Options) -> anyhow::Result<()> {
        let text = self.text.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let (pair, whole) = (Pair::parse(text)?, serde_json::from_str::<Value>(text)?);
        let expected = whole["expected"].as_object().filter(|expected| !expected.is_empty());
        let expected = expected.context("it has no `expected` verdicts")?;
        let comparison = compare_on_worker(toolchain, &pair, &self.name, options)?;
        for (key, wanted) in expected {
            let found = answer(&comparison, key).with_context(|| format!("`expected` has the unknown key `{key}`"))?;
            ensure!(found == *wanted, "{key} is {found}, and {wanted} was expected");
        }
        let mut refutations = comparison.checks.iter().flat_map(|check| &check.refutation);
        ensure!(refutations.all(|it| it.replayed || it.undefined.is_some()), "a counterexample could not be replayed");
        Ok(())
    }
}

fn answer(comparison: &Comparison, key: &str) -> Option<Value> {
    match key {
        "equivalent" => Some(comparison.is_equivalent().into()),
        alias => Some(comparison.by_alias(alias)?.verdict.word().into()),
    }
}
