//! SUITE.tsv: what to run, what to expect of it, and in which tier.

use super::recipe::Recipe;
use crate::terminal;
use crate::tsv::{self, Layout, Table};
use anyhow::{Context, ensure};
use clap::ValueEnum;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const NAME: &str = "SUITE.tsv";

const LAYOUT: Layout = Layout {
    required: &["family", "harness", "flags", "expected", "tier"],
    unheaded: &["family", "harness", "flags", "expected", "tier", "time_s", "notes"],
};
const DEFAULT_MEMORY_MIB: u32 = 6144;

pub struct Manifest {
    pub folder: PathBuf,
    /// In the order of their lines.
    pub entries: Vec<Entry>,
}

/// A line of the manifest, good or bad.
pub struct Entry {
    pub line: usize,
    /// "FILE:LINE".
    pub place: String,
    pub family: String,
    pub harness: String,
    pub flags: String,
    pub expected: String,
    pub tier: String,
    pub notes: String,
    /// The `time_s` cell, if it has a number.
    pub seconds: Option<f64>,
    /// The flags that tell it from other rows of its family and harness, if there are such.
    pub variant: String,
    pub row: Result<Row, String>,
}

/// What a good line means.
pub struct Row {
    pub expected: Expected,
    pub tier: Tier,
    /// The family's folder.
    pub folder: PathBuf,
    pub recipe: Recipe,
    pub time: Duration,
    pub memory_mib: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Expected {
    Green,
    MustFail,
    WallRecorded,
    /// A differential test is enough.
    Tested,
    Missing,
    Unmeasured,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Tier {
    PerCommit,
    ReleaseGate,
    Calibration,
    DefectWitness,
    Unmeasured,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    PerCommit,
    ReleaseGate,
    All,
    Measure,
}

/// Limits that override those of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caps {
    pub time: Option<Duration>,
    pub memory_mib: Option<u32>,
}

impl Manifest {
    pub fn read(path: &Path, caps: Caps) -> anyhow::Result<Manifest> {
        let path = if path.is_dir() { path.join(NAME) } else { path.to_owned() };
        ensure!(path.exists(), "there is no {}; name the manifest with --manifest", path.display());
        let table = Table::read(&path, &LAYOUT)?;
        let folder = std::path::absolute(&path)?.parent().context("the manifest is in no folder")?.to_owned();
        Ok(Manifest { entries: read_entries(&table, &folder, caps), folder })
    }
}

impl Entry {
    fn new(cells: tsv::Row, folder: &Path, caps: Caps) -> Entry {
        let cell = |column| cells.get(column).to_owned();
        Entry {
            line: cells.line(),
            place: cells.place(),
            family: cell("family"),
            harness: cell("harness"),
            flags: cell("flags"),
            expected: cell("expected"),
            tier: cell("tier"),
            notes: cell("notes"),
            seconds: recorded_seconds(cells.get("time_s")).ok().flatten(),
            variant: String::new(),
            row: Row::new(cells, folder, caps),
        }
    }

    pub fn expected(&self) -> Option<Expected> {
        Expected::from_str(&self.expected, true).ok()
    }
}

impl Row {
    fn new(cells: tsv::Row, folder: &Path, caps: Caps) -> Result<Row, String> {
        if let Some(column) = ["harness", "expected", "tier"].into_iter().find(|c| cells.get(c).is_empty()) {
            return Err(format!("the row has no `{column}`; its cells must be separated by tabs"));
        }
        let (expected, tier) = (word(cells, "expected")?, word(cells, "tier")?);
        let seconds = recorded_seconds(cells.get("time_s"))?;
        let (family, folder) = (cells.get("family"), folder.join(cells.get("family")));
        let recipe = match expected {
            Expected::Missing => Recipe::default(),
            _ if !folder.is_dir() => return Err(format!("there is no folder `{family}` beside the manifest")),
            _ => Recipe::parse(cells.get("flags"), &folder)?,
        };
        let time = caps.time.or(recipe.caps.time).unwrap_or_else(|| time_limit(seconds));
        let memory_mib = caps.memory_mib.or(recipe.caps.memory_mib).unwrap_or(DEFAULT_MEMORY_MIB);
        Ok(Row { expected, tier, folder, recipe, time, memory_mib })
    }
}

impl Tier {
    /// The first tier whose budget a row of this length keeps.
    pub fn fitting(seconds: f64) -> Tier {
        match seconds {
            ..10.0 => Tier::PerCommit,
            ..=30.0 => Tier::ReleaseGate,
            _ => Tier::Calibration,
        }
    }
}

impl Selection {
    /// A row whose tier or expectation cannot be read may belong to any gate, so each one takes it, and fails.
    pub fn takes(self, entry: &Entry) -> bool {
        let tier = Tier::from_str(&entry.tier, true).ok();
        match (self, entry.expected(), tier) {
            (Selection::Measure, expected, _) => expected == Some(Expected::Unmeasured),
            (_, Some(Expected::Unmeasured), _) => false,
            (_, None | Some(Expected::MustFail), _) | (_, _, None | Some(Tier::PerCommit | Tier::DefectWitness)) => {
                true
            }
            (Selection::ReleaseGate, _, Some(Tier::ReleaseGate)) => true,
            _ => self == Selection::All,
        }
    }
}

fn read_entries(table: &Table, folder: &Path, caps: Caps) -> Vec<Entry> {
    let (rows, left_out): (Vec<_>, Vec<_>) = table.rows().partition(|cells| !cells.get("family").is_empty());
    left_out.iter().for_each(|cells| terminal::warning(&format!("{}: a row with no family is skipped", cells.place())));
    let mut entries: Vec<_> = rows.into_iter().map(|cells| Entry::new(cells, folder, caps)).collect();
    let mut twins: HashMap<_, Vec<_>> = HashMap::new();
    for Entry { family, harness, row, variant, .. } in &mut entries {
        twins.entry((family, harness)).or_default().extend(row.as_ref().ok().map(|row| (&row.recipe, variant)));
    }
    for rows in twins.into_values() {
        let recipes: Vec<_> = rows.iter().map(|&(recipe, _)| recipe).collect();
        rows.into_iter().for_each(|(recipe, variant)| *variant = recipe.variant(&recipes));
    }
    entries
}

/// A value as the files spell it.
pub fn spell(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is skipped").get_name().to_owned()
}

fn word<T: ValueEnum>(cells: tsv::Row, column: &str) -> Result<T, String> {
    T::from_str(cells.get(column), true).map_err(|_| {
        let known: Vec<_> = T::value_variants().iter().map(spell).collect();
        format!("`{}` is not a value of `{column}`; use one of {}", cells.get(column), known.join(", "))
    })
}

/// Of a range, the upper end.
fn recorded_seconds(cell: &str) -> Result<Option<f64>, String> {
    if ["", "?", "-"].contains(&cell) {
        return Ok(None);
    }
    let number = |text: &str| tsv::number(text.trim().trim_end_matches('s')).filter(|&seconds| seconds >= 0.0);
    let range = || cell.split_once(['-', '–']).and_then(|(low, high)| Some(number(low)?.max(number(high)?)));
    let seconds = number(cell).or_else(range);
    seconds.map(Some).ok_or_else(|| format!("`{cell}` is not a `time_s`; use seconds, a range such as 0.1-2, or ?"))
}

fn time_limit(recorded: Option<f64>) -> Duration {
    Duration::from_secs_f64(recorded.map_or(600.0, |seconds| ((10.0 * seconds).floor() + 1.0).clamp(60.0, 900.0)))
}

/// The entries of a manifest whose one family is the current folder.
#[cfg(test)]
pub fn entries(lines: &str) -> Vec<Entry> {
    let table = Table::parse(Path::new(NAME), lines.replace('|', "\t").as_bytes(), &LAYOUT).unwrap();
    read_entries(&table, Path::new("."), Caps::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_limit_follows_the_recorded_time() {
        let limit = |cell| recorded_seconds(cell).map(|seconds| time_limit(seconds).as_secs()).ok();
        let cells = ["?", "", "0.1-2", "7.77", "7,77", "5-20", "1E-05", "826", "-3", "soon", "NaN"];
        let limits =
            [Some(600), Some(600), Some(60), Some(78), Some(78), Some(201), Some(60), Some(900), None, None, None];
        assert_eq!(cells.map(limit), limits);
    }

    #[test]
    fn rows_of_one_harness_are_told_apart_by_their_flags() {
        let rows =
            [("f", "--bound 4"), ("f", "--bound 64"), ("f", ""), ("g", "--bound 4"), ("g", "--bound 4 --solver z3")];
        let lines = rows.map(|(name, flags)| format!(".|{name}|equiv a.c b.rs {flags}|green|per-commit\n")).concat();
        let variants: Vec<_> = entries(&lines).into_iter().map(|entry| entry.variant).collect();
        assert_eq!(variants, ["--bound 4", "--bound 64", "plain", "", ""]);
    }

    #[test]
    fn controls_and_unreadable_rows_ride_with_every_tier() {
        let entries = entries(
            ".|a||green|per-commit\n.|b||green|release-gate\n.|c||wall-recorded|calibration\n.|d||must-fail|calibration\n\
             .|e||green|unmeasured\n.|f||unmeasured|per-commit\n.|g||green|nightly\n.|h||grene|calibration\n",
        );
        let taken = |selection: Selection| -> String {
            entries.iter().filter(|entry| selection.takes(entry)).map(|entry| entry.harness.as_str()).collect()
        };
        let selections = [Selection::PerCommit, Selection::ReleaseGate, Selection::All, Selection::Measure];
        assert_eq!(selections.map(taken), ["adgh", "abdgh", "abcdegh", "f"]);
    }
}
