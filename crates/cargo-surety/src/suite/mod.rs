//! The `suite` command: runs a tier of a proof campaign.
//!
//! The manifest's rows are put in batches that share a build (`plan`). Each batch is one run of this same program
//! (`batch`), which is watched from outside (`attempt`) and tells of each result as it comes (`feed`).

mod answer;
mod attempt;
mod batch;
pub mod feed;
mod journal;
mod judge;
mod manifest;
mod plan;
mod recipe;
mod results;
mod sources;
mod summary;

pub use answer::{Answer, Verdict};
pub use results::{Outcome, Record, holds_results, read_results};

use crate::check::{Seconds, Shard};
use crate::{Status, terminal, workers};
use anyhow::{bail, ensure};
use journal::Journal;
use manifest::{Caps, Entry, Expected, Manifest, Selection};
use results::Stamp;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

const RESULTS: &str = "suite-results.tsv";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run the per-commit rows and the controls
    PerCommit(Options),
    /// Run the per-commit and release-gate rows and the controls
    ReleaseGate(Options),
    /// Run every row that has an expectation
    All(Options),
    /// Run the rows that have no expectation yet. No outcome fails the run
    Measure(Options),
    /// Join the results of shards
    Merge {
        /// What `--shard I/N` wrote, for every I
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Options {
    /// The manifest, or its folder
    #[arg(long, value_name = "PATH", default_value = manifest::NAME)]
    manifest: PathBuf,
    /// Only this family; may be repeated
    #[arg(long = "family", value_name = "NAME")]
    families: Vec<String>,
    /// Only part I of N, which `suite merge` joins with the others
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many rows to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Most time for each row [default: ten times its time_s, from 60 to 900; 600 if it has none]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// Most time for each build
    #[arg(long, value_name = "SECONDS", default_value = "1800")]
    build_timeout: Seconds,
    /// Most memory for each row, with all the processes that it starts [default: 6144]
    #[arg(long, value_name = "MIB")]
    memory: Option<NonZeroU32>,
    /// Run every row again, even after an interruption
    #[arg(long, overrides_with = "resume")]
    fresh: bool,
    /// Keep the rows that an interrupted run finished, if no source has changed. This is the default
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Output {
    /// Where the results go [default: suite-results.tsv beside the manifest, or suite-results.I-of-N.tsv]
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// Also fail on a row that needs attention, such as a wall that now solves
    #[arg(long)]
    strict: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    match &arguments.action {
        Action::PerCommit(options) => run_tier(Selection::PerCommit, options),
        Action::ReleaseGate(options) => run_tier(Selection::ReleaseGate, options),
        Action::All(options) => run_tier(Selection::All, options),
        Action::Measure(options) => run_tier(Selection::Measure, options),
        Action::Merge { files, output } => merge(files, output),
    }
}

pub fn merge(files: &[PathBuf], output: &Output) -> anyhow::Result<Status> {
    let records = results::join(files)?;
    let path = output.results.as_deref().unwrap_or(Path::new(RESULTS));
    results::ensure_replaceable(path)?;
    results::write(path, &records)?;
    summary::publish(&records, path, output)
}

fn run_tier(selection: Selection, options: &Options) -> anyhow::Result<Status> {
    let caps = Caps { time: options.timeout.map(|seconds| seconds.0), memory_mib: options.memory.map(u32::from) };
    let manifest = Manifest::read(&options.manifest, caps)?;
    let entries = select(&manifest, selection, &options.families)?;
    let run = sources::digest(&manifest.folder, &entries);
    let path = options.results_path(&manifest.folder);
    results::ensure_replaceable(&path)?;
    let journal = Journal::open(&path, &format!("{run} {:?} {caps:?}", options.shard), options.fresh)?;

    let share = plan::share(&entries, options.shard);
    let mut rows = Vec::new();
    for entry in share.iter().filter(|entry| !journal.has(entry.line)) {
        match &entry.row {
            Ok(row) if row.expected == Expected::Missing => journal.keep(judge::skipped(entry)),
            Ok(row) => rows.push((*entry, row)),
            Err(fault) => journal.keep(judge::faulty(entry, fault)),
        }
    }
    run_rows(rows, options, &journal)?;

    let stamped = |entry: &&Entry| {
        let position = entries.partition_point(|other| other.line <= entry.line);
        let stamp = Stamp { run: run.clone(), position, rows: entries.len() };
        Record { stamp: stamp.to_string(), ..journal.record(entry.line).expect("every row has been settled") }
    };
    let records: Vec<_> = share.iter().map(stamped).collect();
    results::write(&path, &records)?;
    journal.close();
    summary::publish(&records, &path, &options.output)
}

/// The rows of the whole run. Every bad row is named, even if it belongs to another tier.
fn select<'m>(manifest: &'m Manifest, selection: Selection, families: &[String]) -> anyhow::Result<Vec<&'m Entry>> {
    if let Some(unknown) = families.iter().find(|&name| manifest.entries.iter().all(|entry| entry.family != *name)) {
        bail!("the manifest has no family `{unknown}`");
    }
    let mut selected = Vec::new();
    for entry in manifest.entries.iter().filter(|entry| families.is_empty() || families.contains(&entry.family)) {
        let is_selected = selection.takes(entry);
        if let Err(fault) = &entry.row {
            let report = if is_selected { terminal::error } else { terminal::warning };
            report(&format!("{}: {fault}", entry.place));
        }
        selected.extend(is_selected.then_some(entry));
    }
    if selection != Selection::Measure {
        let expects = |expected| selected.iter().filter(|entry| entry.expected() == Some(expected)).count();
        ensure!(selected.len() > expects(Expected::Missing), "the manifest has no row to run in this tier");
        if expects(Expected::MustFail) == 0 {
            terminal::warning("there is no must-fail control, so nothing shows that these proofs can fail");
        }
    }
    Ok(selected)
}

fn run_rows(rows: Vec<plan::Task>, options: &Options, journal: &Journal) -> anyhow::Result<()> {
    let jobs = workers::count(options.jobs);
    let progress = terminal::progress("Proving", rows.len());
    let (batches, slots) = (plan::batches(rows, jobs), plan::Slots::new(jobs));
    let settle = |record: Record| {
        let line = summary::progress_line(&record);
        if journal.settle(record) {
            progress.inc(1);
            // Progress that cannot be shown is no reason to stop.
            let _ = progress.suspend(|| terminal::print_aside(&line));
        }
    };
    let run = |batch: &plan::Batch| slots.with(batch.lanes, || batch::run(batch, options.build_timeout.0, &settle));
    for finished in workers::map(jobs, &batches, run)? {
        finished.unwrap_or_else(|crash| bail!(crash))?;
    }
    Ok(())
}

impl Output {
    pub fn new(json: bool) -> Output {
        Output { results: None, strict: false, json }
    }
}

impl Options {
    fn results_path(&self, folder: &Path) -> PathBuf {
        let of_shard = |Shard { index, count }| format!("suite-results.{index}-of-{count}.tsv");
        self.output.results.clone().unwrap_or_else(|| folder.join(self.shard.map_or(RESULTS.to_owned(), of_shard)))
    }
}
