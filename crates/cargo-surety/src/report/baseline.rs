//! Findings that a team has accepted. No line number is kept, so that an edit elsewhere changes nothing.

use super::{FunctionResult, Panic, PanicKind, Report, json};
use crate::{files, terminal};
use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub const NAME: &str = "surety-baseline.json";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u64,
    /// An entry accepts one panic, so a copy of an accepted line is new.
    panics: Vec<Entry>,
    /// The functions that were INCONCLUSIVE or UNSUPPORTED.
    undecided: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    kind: PanicKind,
}

/// What identifies a panic from one version of the code to the next.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    function: String,
    message: String,
    source: String,
}

impl Key {
    pub fn of(function: &FunctionResult, panic: &Panic) -> Key {
        let source = panic.site.source().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        Key { function: function.name.clone(), message: panic.gist(), source }
    }

    pub fn digest(&self) -> String {
        blake3::hash(json::pretty(self).as_bytes()).to_hex()[..32].to_owned()
    }
}

impl Baseline {
    pub fn of(report: &Report) -> Baseline {
        let mut baseline = Baseline { version: VERSION, ..Baseline::default() };
        for result in &report.results {
            let panics = result.panics.iter().filter(|panic| panic.kind != PanicKind::Documented);
            baseline.panics.extend(panics.map(|panic| Entry { key: Key::of(result, panic), kind: panic.kind }));
            if result.verdict.is_undecided() {
                baseline.undecided.insert(result.name.clone());
            }
        }
        baseline.panics.sort();
        baseline
    }

    pub fn read(path: &Path) -> anyhow::Result<Baseline> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let text = files::read(path).context("there is no usable baseline; make one with --write-baseline")?;
        let damaged = || format!("{} is not a baseline; make one with --write-baseline", path.display());
        let Header { version } = serde_json::from_str(&text).with_context(damaged)?;
        let path = path.display();
        ensure!(
            version == VERSION,
            "{path} is a baseline of version {version}, and this Surety reads version {VERSION}"
        );
        serde_json::from_str(&text).with_context(damaged)
    }

    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        files::write(path, &json::pretty(self))?;
        terminal::note(&format!("{} now accepts {}", path.display(), terminal::count(self.panics.len(), "panic")));
        Ok(())
    }

    /// Marks what is accepted, and nothing else. An overflow that small integers have come to reach is new.
    pub fn mark(self, report: &mut Report) {
        let mut unused = BTreeMap::<Key, Vec<PanicKind>>::new();
        for entry in self.panics {
            unused.entry(entry.key).or_default().push(entry.kind);
        }
        for result in &mut report.results {
            result.baselined = result.verdict.is_undecided() && self.undecided.contains(&result.name);
            for index in 0..result.panics.len() {
                let panic = &result.panics[index];
                let kinds = unused.get_mut(&Key::of(result, panic)).filter(|_| panic.kind != PanicKind::Documented);
                let accepted = kinds.and_then(|kinds| {
                    let closest = (0..kinds.len()).filter(|&at| kinds[at] >= panic.kind).min_by_key(|&at| kinds[at]);
                    closest.map(|at| kinds.swap_remove(at))
                });
                result.panics[index].baselined = accepted.is_some();
            }
        }
    }
}
