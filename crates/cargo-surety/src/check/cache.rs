//! Stored verdicts, so that a second run checks only what changed.

use super::arguments::Limits;
use super::job::{Checked, Job};
use crate::report::FunctionResult;
use crate::{files, terminal};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;
use surety_rust::Harness;

pub struct Cache {
    folder: PathBuf,
    /// A digest of this program, since any change to it may change a verdict.
    own_build: blake3::Hash,
    warned: Once,
}

/// A file holds a checksum on its first line, and then this as JSON.
#[derive(Serialize, Deserialize)]
struct Entry {
    result: FunctionResult,
    /// Set if the clock ended the search, so that the result holds only for this timeout.
    timeout: Option<Duration>,
    /// Whether the search wanted Z3 and found none, so that the result holds only until it is installed.
    missed_z3: bool,
    /// Set if the result quotes source text or witnesses, which can change while the IR stays the same.
    sources: Option<String>,
}

impl Cache {
    pub fn open() -> anyhow::Result<Cache> {
        let own_build = blake3::Hasher::new().update_reader(std::fs::File::open(std::env::current_exe()?)?)?.finalize();
        Ok(Cache { folder: surety_rust::cache_directory()?.join("verdicts"), own_build, warned: Once::new() })
    }

    /// The stored result of `job`, or else a fresh one, which is then stored.
    pub fn check(&self, job: &Job, harnesses: &[Harness]) -> FunctionResult {
        let key = self.key(job, harnesses);
        let path = self.folder.join(&key[..2]).join(&key[2..]);
        let checksum = |json: &str| blake3::hash(format!("{key}{json}").as_bytes()).to_string();
        let stored = files::read(&path).ok().and_then(|text| {
            let (_, json) = text.split_once('\n').filter(|(sum, json)| *sum == checksum(json))?;
            serde_json::from_str::<Entry>(json).ok().filter(|entry| entry.holds_for(job))
        });
        if let Some(Entry { result, .. }) = stored {
            return FunctionResult { line: job.function.line, cached: true, statistics: None, ..result };
        }
        let Checked { result, ran_out_of_time, missed_z3, faulty } = job.check(harnesses);
        if faulty {
            return result;
        }
        let timeout = (ran_out_of_time || job.limits.deep.is_some()).then(|| job.limits.time());
        let entry = Entry { sources: sources(&result), result, timeout, missed_z3 };
        let json = serde_json::to_string(&entry).map_err(anyhow::Error::from);
        if let Err(error) = json.and_then(|json| files::write(&path, &format!("{}\n{json}", checksum(&json)))) {
            self.warned.call_once(|| terminal::warning(&format!("verdicts are not being stored: {error:#}")));
        }
        entry.result
    }

    fn key(&self, job: &Job, harnesses: &[Harness]) -> String {
        let Job { unit, function, limits, proves, merging, certifies } = job;
        let twins = harnesses.iter().filter_map(|harness| unit.build.any_state(harness));
        let harnesses = harnesses.iter().chain(twins).map(|Harness { symbol, label, assumes, unapplied }| {
            (unit.program.lookup(symbol).map(|entry| unit.program.fingerprint(entry)), label, assumes, unapplied)
        });
        let whose = (&function.name, &function.file, job.path_of(&function.file), &function.documentation);
        let settings = (Limits { timeout: None, ..*limits }, proves, merging, certifies);
        let all = (self.own_build, &unit.compiler, whose, settings, harnesses.collect::<Vec<_>>());
        blake3::hash(format!("{all:?}").as_bytes()).to_string()
    }
}

impl Entry {
    fn holds_for(&self, job: &Job) -> bool {
        self.timeout.is_none_or(|timeout| timeout == job.limits.time())
            && self.sources == sources(&self.result)
            && !(self.missed_z3 && surety_certify::is_z3_installed())
    }
}

/// A digest of the files that a result quotes, if it quotes any.
fn sources(result: &FunctionResult) -> Option<String> {
    let sites = result.panics.iter().map(|panic| &panic.site).chain(&result.unapproached);
    let mut quoted: BTreeSet<_> = sites.map(|site| &site.path).collect();
    let has_witness = result.full_range.as_ref().is_some_and(|full| full.call.is_some());
    (has_witness || !quoted.is_empty()).then(|| {
        quoted.insert(&result.path);
        files::digest(quoted)
    })
}
