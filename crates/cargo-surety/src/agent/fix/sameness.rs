//! Has `equiv` prove that a repair changes nothing wherever the old code returned.

use super::draft::Draft;
use crate::agent::judge::{Proof, or_reject, reach};
use crate::agent::prover::Prover;
use crate::llm::{Judgement, Rejection};
use crate::report::{Bounds, FunctionResult};
use anyhow::{Context, anyhow, bail};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use surety_rust::cargo::{TargetName, Workspace, nearest_manifest};

/// The user's project and the draft, as the two sides of `equiv`.
pub struct Sameness<'a> {
    prover: Prover<'a>,
    /// What `check` said of the old function.
    function: &'a FunctionResult,
    arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Comparisons {
    results: Vec<Comparison>,
    #[serde(default)]
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Comparison {
    name: String,
    file: Option<PathBuf>,
    line: Option<u32>,
    verdict: String,
    bounds: Option<Bounds>,
    assumes: Vec<String>,
    reason: Option<String>,
    witness: Vec<String>,
    outcomes: Option<Outcomes>,
}

#[derive(Deserialize)]
struct Outcomes {
    left: String,
    right: String,
}

impl<'a> Sameness<'a> {
    /// Fails if the draft, which must still hold the old code, is not proved equal to it. No repair would be either.
    pub fn new(prover: Prover<'a>, draft: &Draft, function: &'a FunctionResult) -> anyhow::Result<Sameness<'a>> {
        let mut arguments = ["equiv", "--private", "--where-left-returns"].map(str::to_owned).to_vec();
        arguments.push(format!("--function={}", function.name));
        arguments.extend(sides(draft, function)?);
        let sameness = Sameness { prover, function, arguments };

        let comparison = sameness.compare()?.map_err(|rejection| anyhow!(rejection.reason))?;
        match comparison.verdict.as_str() {
            "EQUIVALENT" => Ok(sameness),
            "VACUOUS" => bail!("it returns for no input within the bounds; raise --bound or --str-bound"),
            _ => bail!(comparison.reason.unwrap_or_default()),
        }
    }

    /// Adds the claim to `proof`, or rejects the repair that the draft holds.
    pub fn prove(&self, proof: &mut Proof) -> anyhow::Result<Judgement<()>> {
        let Comparison { verdict, bounds, assumes, reason, witness, outcomes, .. } = or_reject!(self.compare()?);
        if verdict == "EQUIVALENT" {
            // This is part of the claim, and narrows no other.
            let assumes: Vec<_> = assumes.into_iter().filter(|it| it != "the left side does not panic").collect();
            let claim = format!("it behaves as before wherever the old code did not panic, {}", reach(bounds));
            proof.add(claim, bounds, &assumes);
            return Ok(Ok(()));
        }
        let why = match outcomes {
            Some(Outcomes { left, right }) => {
                format!("it differs from the old code for `{}`\n  old: {left}\n  new: {right}", witness.join(", "))
            }
            None => format!("it was not shown to behave as the old code does: {}", reason.unwrap_or_default()),
        };
        Ok(Err(Rejection::new(verdict, why)))
    }

    fn compare(&self) -> anyhow::Result<Judgement<Comparison>> {
        let Comparisons { results, errors } = or_reject!(self.prover.run(&self.arguments, 1)?);
        if !errors.is_empty() {
            return Ok(Err(Rejection::new("ERROR", errors.join("\n"))));
        }
        // A namesake in a file that the repair does not touch would always equal itself.
        let FunctionResult { name, file, line, .. } = self.function;
        let file = file.trim_start_matches("./");
        let is_it = |it: &Comparison| {
            it.name == *name && it.line == Some(*line) && it.file.as_ref().is_some_and(|path| path.ends_with(file))
        };
        results.into_iter().find(is_it).map(Ok).with_context(|| format!("`equiv` finds no `{name}` at {file}:{line}"))
    }
}

/// The two files, or the two packages if `check` took the file as a part of one.
fn sides(draft: &Draft, function: &FunctionResult) -> anyhow::Result<Vec<String>> {
    let both = |old: &Path| [old, &draft.path_of(old)].map(|path| path.to_string_lossy().into_owned()).to_vec();
    let real = draft.real_file();
    // A file that stands alone is named as it was given, and one in a package from the package's folder.
    let Some(manifest) = nearest_manifest(real).filter(|_| !function.file.starts_with("./")) else {
        return Ok(both(real));
    };
    let (targets, _) = Workspace::open(&manifest)?.targets_including(&BTreeSet::from([real.to_owned()]));
    match targets.first() {
        Some(TargetName::Library) => Ok(both(&manifest)),
        Some(TargetName::Binary(name)) => Ok([both(&manifest), vec![format!("--bin={name}")]].concat()),
        _ => bail!("it is in neither the library nor a binary of its package"),
    }
}
