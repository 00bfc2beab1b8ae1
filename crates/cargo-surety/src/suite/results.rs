//! suite-results.tsv: writing it, reading it, and joining those of shards.

use super::answer::{Answer, Verdict};
use crate::files;
use crate::terminal::count;
use crate::tsv::{self, Layout, Table};
use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

const VERSION: &str = "v1";
const LAYOUT: Layout = Layout { required: &["family", "harness", "expected", "outcome", "verdict"], unheaded: &[] };
/// Scripts written for Kani campaigns read the first seven by position.
const COLUMNS: &str = "family harness tier expected outcome wall_s verdict \
                       result bounds assumes tested timeout_s memory_mib detail attention ledger variant line stamp";

/// One row. docs/campaigns.md describes the columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub family: String,
    pub harness: String,
    pub tier: String,
    pub expected: String,
    pub outcome: Outcome,
    pub wall_s: String,
    pub verdict: String,
    pub result: Verdict,
    pub bounds: String,
    pub assumes: String,
    pub tested: String,
    pub timeout_s: String,
    pub memory_mib: String,
    pub detail: String,
    pub attention: String,
    pub ledger: String,
    pub variant: String,
    pub line: String,
    pub stamp: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Pass,
    ExpectedFailOk,
    TestedOk,
    WallOk,
    WallSolved,
    SkippedMissing,
    UnmeasuredGreen,
    UnmeasuredFailed,
    UnmeasuredTimeout,
    UnmeasuredRssKill,
    #[default]
    Fail,
    VacuousPass,
    Timeout,
    RssKill,
}

/// Which row of which run a record is.
pub struct Stamp {
    /// A digest of the rows and the sources, on which the shards of one run agree.
    pub run: String,
    /// From 1.
    pub position: usize,
    /// How many the shards hold together.
    pub rows: usize,
}

impl Record {
    /// Fills in the columns that an answer gives.
    pub fn with(self, answer: &Answer) -> Record {
        Record {
            wall_s: format!("{:.0}", answer.seconds),
            verdict: Record::kani_line(answer.verdict).to_owned(),
            result: answer.verdict,
            bounds: answer.bounds.clone(),
            assumes: answer.assumes.join("; "),
            tested: answer.tested.clone(),
            detail: answer.detail(),
            ..self
        }
    }

    /// The line in which Kani would give this verdict.
    fn kani_line(verdict: Verdict) -> &'static str {
        match verdict {
            Verdict::Proven | Verdict::Equivalent => "VERIFICATION:- SUCCESSFUL",
            Verdict::Violated | Verdict::Divergent => "VERIFICATION:- FAILED",
            _ => "NO-VERDICT",
        }
    }

    /// "family/harness".
    pub fn source(&self) -> String {
        if self.family.is_empty() { self.harness.clone() } else { format!("{}/{}", self.family, self.harness) }
    }

    fn from_row(row: tsv::Row) -> anyhow::Result<Record> {
        let cells = COLUMNS.split(' ').map(|column| (column, row.get(column)));
        let record: Record = serde_json::from_value(Value::from_iter(cells)).context("the row is not a result")?;
        let version = record.stamp.split(' ').next().unwrap_or_default();
        ensure!(["", VERSION].contains(&version), "the row has format {version}, and this Surety reads {VERSION}");
        Ok(record)
    }
}

impl Outcome {
    /// Whether it fails the run.
    pub fn gates(self) -> bool {
        matches!(self, Outcome::Fail | Outcome::VacuousPass | Outcome::Timeout | Outcome::RssKill)
    }

    pub fn is_failed_measurement(self) -> bool {
        matches!(self, Outcome::UnmeasuredFailed | Outcome::UnmeasuredTimeout | Outcome::UnmeasuredRssKill)
    }

    pub fn name(self) -> String {
        serde_json::json!(self).as_str().expect("an outcome is a string").to_owned()
    }
}

impl Stamp {
    fn parse(text: &str) -> Option<Stamp> {
        let [_, run, position, rows] = text.split([' ', '/']).collect::<Vec<_>>()[..] else { return None };
        let stamp = Stamp { run: run.to_owned(), position: position.parse().ok()?, rows: rows.parse().ok()? };
        (1..=stamp.rows).contains(&stamp.position).then_some(stamp)
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{VERSION} {} {}/{}", self.run, self.position, self.rows)
    }
}

pub fn write(path: &Path, records: &[Record]) -> anyhow::Result<()> {
    let columns: Vec<_> = COLUMNS.split(' ').collect();
    let mut text = tsv::line(&columns);
    for record in records {
        let cells = serde_json::to_value(record)?;
        text +=
            &tsv::line(&columns.iter().map(|column| cells[column].as_str().unwrap_or_default()).collect::<Vec<_>>());
    }
    files::write(path, &text)
}

pub fn holds_results(path: &Path) -> bool {
    path.is_file() && Table::read(path, &LAYOUT).is_ok()
}

/// Refuses a place for results that holds something else, such as the manifest.
pub fn ensure_replaceable(path: &Path) -> anyhow::Result<()> {
    let is_free = path.metadata().map_or(true, |metadata| metadata.len() == 0 && !metadata.is_dir());
    ensure!(is_free || holds_results(path), "{} is not a file of results, so it is left alone", path.display());
    Ok(())
}

/// Each row, or what is wrong with it and where.
pub fn read_results(path: &Path, text: &str) -> anyhow::Result<Vec<anyhow::Result<Record>>> {
    Ok(Table::parse(path, text.as_bytes(), &LAYOUT)?
        .rows()
        .map(|row| Record::from_row(row).with_context(|| row.place()))
        .collect())
}

/// The records of a whole run, in the manifest's order.
pub fn join(paths: &[PathBuf]) -> anyhow::Result<Vec<Record>> {
    let mut first = None;
    let mut by_position = BTreeMap::new();
    for path in paths {
        let table = Table::read(path, &LAYOUT)?;
        for row in table.rows() {
            let record = Record::from_row(row).with_context(|| row.place())?;
            let stamp = Stamp::parse(&record.stamp);
            let stamp = stamp.with_context(|| format!("{}: the row has no stamp of `surety suite`", row.place()))?;
            let (run, rows, first_path) = first.get_or_insert_with(|| (stamp.run.clone(), stamp.rows, path));
            ensure!(
                (&*run, *rows) == (&stamp.run, stamp.rows),
                "{} and {} are not shards of one run: their sources, manifests or tiers differ",
                first_path.display(),
                path.display()
            );
            if let Some((twin, record)) = by_position.insert(stamp.position, (path, record)) {
                bail!("{} and {} both hold {}", twin.display(), path.display(), record.source());
            }
        }
    }
    let (_, rows, _) = first.context("the files hold no rows, so a shard is missing")?;
    let missing = rows - by_position.len();
    ensure!(missing == 0, "a shard is missing: the files lack {} of {rows}", count(missing, "row"));
    Ok(by_position.into_values().map(|(_, record)| record).collect())
}
