//! `refine batch`: every pair in a folder, on all cores.

use super::arguments::Flags;
use super::interpret::{Interpreter, add_prose};
use super::pair::Pair;
use super::report::{self, Comparison, Verdict};
use super::{FAILED, compare, compare_on_worker, stem, text};
use crate::terminal::{self, RED, escape};
use crate::{Status, files, interrupt, workers};
use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Serialize)]
struct Report<'r> {
    summary: Summary,
    results: &'r [Entry],
}

#[derive(Default, Serialize)]
struct Summary {
    total: usize,
    equivalent: usize,
    errors: usize,
    unsupported: usize,
    vacuous: usize,
    timeouts: usize,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    function: String,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Compared(Comparison),
    Failed { error: String, equivalent: bool },
}

/// Prints lines in the order of the files, each as soon as those before it are out.
#[derive(Default)]
struct Lines {
    printed: usize,
    waiting: BTreeMap<usize, String>,
}

pub fn run(folder: &Path, flags: &Flags, interpreter: Option<&Interpreter>) -> anyhow::Result<Status> {
    let paths: Vec<(usize, PathBuf)> = json_files(folder)?.into_iter().enumerate().collect();
    let (toolchain, options) = (compare::toolchain(&compare::announce_build)?, flags.options());
    let (progress, lines) = (terminal::progress("Comparing", paths.len()), Mutex::new(Lines::default()));
    let job = |(position, path): &(usize, PathBuf)| {
        let (file, mut function) = (stem(path), String::new());
        progress.set_message(escape(&file));
        let compared = Pair::read(path).and_then(|pair| {
            function.clone_from(&pair.function.name);
            compare_on_worker(&toolchain, &pair, &file, &options).map(|found| add_prose(interpreter, &pair, found))
        });
        interrupt::wait_if_interrupted();
        let failed = |error| Outcome::Failed { error: format!("{error:#}"), equivalent: false };
        let entry = Entry { file, function, outcome: compared.map_or_else(failed, Outcome::Compared) };
        let line = format!("[{}/{}] {}\n", position + 1, paths.len(), entry.describe());
        progress.suspend(|| lines.lock().expect("printing does not panic").add(*position, line))?;
        progress.inc(1);
        Ok(entry)
    };
    let entries =
        workers::map(flags.workers(), &paths, job)?.into_iter().map(|entry| entry.map_err(|panic| anyhow!(panic))?);
    let entries: Vec<Entry> = entries.collect::<anyhow::Result<_>>()?;
    drop(progress);
    let summary = Summary::of(&entries);
    let Summary { total, equivalent, errors, unsupported, vacuous, timeouts } = summary;
    terminal::print(&format!(
        "total: {total}, equivalent: {equivalent}, errors: {errors}, unsupported: {unsupported}, vacuous: {vacuous}, \
         timeouts: {timeouts}\n"
    ))?;
    if let Some(path) = &flags.out {
        files::write(path, &report::to_json(&Report { summary, results: &entries }))?;
    }
    let fails = |entry: &Entry| entry.comparison().is_none_or(|comparison| flags.trips_gate(comparison));
    Ok(if entries.iter().any(fails) { FAILED } else { Status::Passed })
}

/// Those directly inside the folder, sorted by name. There is at least one.
pub fn json_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.retain(|path| is_json(path));
    paths.sort();
    ensure!(!paths.is_empty(), "there are no .json files in {}", folder.display());
    Ok(paths)
}

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) && !path.is_dir()
}

impl Entry {
    fn comparison(&self) -> Option<&Comparison> {
        if let Outcome::Compared(comparison) = &self.outcome { Some(comparison) } else { None }
    }

    fn describe(&self) -> String {
        let file = escape(&self.file);
        let comparison = match &self.outcome {
            Outcome::Compared(comparison) => comparison,
            Outcome::Failed { error, .. } => return format!("{file}: {RED}error{RED:#}: {}", escape(error)),
        };
        let word = |at: usize| {
            let verdict = comparison.checks[at].verdict;
            format!("{style}{}{style:#}", verdict.word(), style = text::style(verdict))
        };
        let verdicts = format!("pre {}, {}; post {}, {}", word(0), word(1), word(2), word(3));
        format!("{file}: {} ({verdicts})", text::conclusion(comparison))
    }
}

impl Summary {
    fn of(entries: &[Entry]) -> Summary {
        let mut summary = Summary { total: entries.len(), ..Summary::default() };
        for entry in entries {
            *match entry.comparison() {
                None => &mut summary.errors,
                Some(comparison) if comparison.is_equivalent() => &mut summary.equivalent,
                Some(comparison) if comparison.has(Verdict::Unsupported) => &mut summary.unsupported,
                Some(comparison) if comparison.has(Verdict::Error) => &mut summary.errors,
                Some(comparison) if comparison.has(Verdict::Timeout) => &mut summary.timeouts,
                Some(comparison) if comparison.has(Verdict::Vacuous) => &mut summary.vacuous,
                Some(_) => continue,
            } += 1;
        }
        summary
    }
}

impl Lines {
    fn add(&mut self, position: usize, line: String) -> anyhow::Result<()> {
        self.waiting.insert(position, line);
        while let Some(line) = self.waiting.remove(&self.printed) {
            terminal::print_styled(&line)?;
            self.printed += 1;
        }
        Ok(())
    }
}
