//! What becomes of a run's results: the baseline, the formats and the gate.

mod baseline;
mod gate;
mod github;
mod html;
mod invariant;
mod json;
mod model;
mod sarif;
mod statistics;
mod text;
mod underline;
mod witness_tests;
mod wording;

pub use gate::Gate;
pub use invariant::Invariant;
pub use json::render as render_json;
pub use model::{Bounds, FullRange, FunctionResult, Panic, PanicKind, Report, ShardStamp, Site, Verdict};
pub use statistics::{RunStatistics, Statistics, peak_memory_bytes};

use crate::{Status, files, interrupt, terminal};
use anyhow::ensure;
use baseline::Baseline;
use std::path::{Path, PathBuf};

/// The options of every command that ends in a report.
#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Results")]
pub struct Output {
    /// Which verdicts make the exit status 1 [default: bug]
    #[arg(long, value_name = "GATE")]
    pub fail_on: Option<Gate>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Accept the findings listed in this file, so that only new ones trip the gate
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Accept this run's findings, and list them in FILE [default: that of --baseline, or surety-baseline.json]
    #[arg(long, value_name = "FILE")]
    pub write_baseline: Option<Option<PathBuf>>,
    /// Write each witness as a #[test], to FILE or else in place of the results
    #[arg(long, value_name = "FILE")]
    pub emit_tests: Option<Option<PathBuf>>,
    /// Also write the findings as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Also write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also print the findings as GitHub Actions annotations, on standard error under --json
    #[arg(long)]
    pub github: bool,
}

/// An [`Output`] that has been checked, so that a mistake in it does not come to light after a long run.
pub struct Publisher {
    output: Output,
    baseline: Option<Baseline>,
    new_baseline: Option<PathBuf>,
}

impl Output {
    /// In `--write-baseline src` or `--emit-tests lib.rs`, the value is the code to check. This takes it back.
    pub fn reclaim_code_path(&mut self) -> Option<PathBuf> {
        let values = [&mut self.write_baseline, &mut self.emit_tests];
        values.into_iter().flatten().find_map(|value| value.take_if(|path| is_users_code(path)))
    }

    pub fn prepare(self) -> anyhow::Result<Publisher> {
        ensure!(!(self.json && self.emit_tests == Some(None)), "with --json, --emit-tests needs a file to write");
        let new_baseline = self.write_baseline.clone();
        let new_baseline = new_baseline.map(|path| path.or(self.baseline.clone()).unwrap_or(baseline::NAME.into()));
        for path in [&new_baseline, &self.emit_tests.clone().flatten(), &self.sarif, &self.html].into_iter().flatten() {
            ensure!(
                !is_users_code(path),
                "{} is a folder or holds your code; name another file to write",
                path.display()
            );
        }
        let baseline = self.baseline.as_deref().filter(|_| new_baseline.is_none()).map(Baseline::read).transpose()?;
        Ok(Publisher { output: self, baseline, new_baseline })
    }
}

impl Publisher {
    /// Prints and writes the report in every form that was asked for, and applies the gate.
    pub fn publish(self, mut report: Report) -> anyhow::Result<Status> {
        interrupt::wait_if_interrupted();
        let Publisher { output, mut baseline, new_baseline } = self;
        let gate = output.fail_on.unwrap_or_default();
        if let Some(path) = new_baseline {
            if report.errors.is_empty() {
                baseline.insert(Baseline::of(&report)).write(&path)?;
            } else {
                report.errors.push(format!("{} was not written, since the run is not whole", path.display()));
            }
        }
        baseline.unwrap_or_default().mark(&mut report);

        if output.json {
            terminal::print(&json::render(&report))?;
        } else if output.emit_tests == Some(None) {
            terminal::print(&witness_tests::render(&report))?;
        } else {
            terminal::print_styled(&text::render(&report))?;
        }
        if output.github {
            let print = if output.json { terminal::print_aside } else { terminal::print };
            print(&github::render(&report, gate))?;
        }
        report.errors.iter().for_each(|error| terminal::error(error));
        if let Some(statistics) = &report.statistics {
            terminal::note(&format!("statistics\n{statistics}"));
        }
        if let Some(Some(path)) = &output.emit_tests {
            files::write(path, &witness_tests::render(&report))?;
        }
        if let Some(path) = &output.sarif {
            files::write(path, &sarif::render(&report, gate))?;
        }
        if let Some(path) = &output.html {
            files::write(path, &html::render(&report))?;
        }
        Ok(gate.judge(&report))
    }
}

fn is_users_code(path: &Path) -> bool {
    let is_source = path.is_file() && (path.extension() == Some("rs".as_ref()) || path.ends_with("Cargo.toml"));
    path.is_dir() || (is_source && !files::read(path).is_ok_and(|text| text.starts_with(witness_tests::HEADER)))
}
