//! Rust harnesses in Kani's dialect.

mod c_library;
mod decide;
mod explain;
mod flags;
mod inputs;
mod kani_lines;
mod playback;
mod witness;

pub use flags::{KaniFlags, accept_list_command, apply_manifest};
pub use kani_lines::kani_lines;

use super::Arguments;
use super::report::{Listed, Outcome, Report, Verdict};
use super::sources::Sources;
use crate::{terminal, workers};
use decide::Job;
use std::sync::atomic::{AtomicBool, Ordering};
use surety_ir::Program;
use surety_rust::kani::Harness;

pub fn verify(arguments: &Arguments, sources: &Sources, report: &mut Report) -> anyhow::Result<()> {
    let mut builds = inputs::build(arguments, sources, &mut report.errors)?;
    let libraries = c_library::link(arguments, &mut builds)?;
    if let Some(filter) = &arguments.kani.playback {
        return playback::run(&builds, filter, report);
    }
    let programs: Vec<_> =
        builds.iter().map(|it| Program::checked(it.modules.clone(), surety_engine::keeps_call)).collect();
    let mut jobs = Vec::new();
    for ((build, program), c) in builds.iter().zip(&programs).zip(&libraries) {
        jobs.extend(build.harnesses.iter().map(|harness| Job { arguments, build, program, c, harness }));
    }
    if report.errors.is_empty() {
        report.errors.extend(unmatched(arguments, &jobs));
        if jobs.is_empty() && report.errors.is_empty() {
            terminal::note("No proof harnesses (functions with #[kani::proof]) were found to verify.");
        }
    }
    jobs.retain(|job| is_selected(arguments, job.harness));
    if arguments.kani.list {
        report.harnesses = Some(jobs.iter().map(|job| listed(job.harness)).collect());
    } else if !arguments.kani.only_codegen {
        report.results.extend(decide_all(arguments, &jobs)?);
    }
    Ok(())
}

fn decide_all(arguments: &Arguments, jobs: &[Job]) -> anyhow::Result<Vec<Outcome>> {
    crate::suite::feed::plan(jobs.iter().map(|job| &job.harness.name));
    let (progress, has_failed) = (terminal::progress("Verifying", jobs.len()), AtomicBool::new(false));
    let results = workers::map(arguments.workers(), jobs, |job| {
        if arguments.kani.fail_fast && has_failed.load(Ordering::Relaxed) {
            return job.inconclusive("it was not started, because of --fail-fast".into());
        }
        progress.set_message(terminal::escape(&job.harness.name));
        let outcome = crate::suite::feed::watch(&job.harness.name, || job.decide());
        has_failed.fetch_or(outcome.verdict == Verdict::Violated, Ordering::Relaxed);
        progress.inc(1);
        outcome
    })?;
    drop(progress);
    let outcome = |(job, result): (&Job, Result<Outcome, _>)| result.unwrap_or_else(|crash| job.inconclusive(crash));
    let outcomes: Vec<_> = jobs.iter().zip(results).map(outcome).collect();
    if arguments.kani.concrete_playback == Some(flags::Playback::Inplace) {
        playback::add_to_sources(jobs, &outcomes)?;
    }
    Ok(outcomes)
}

fn is_selected(arguments: &Arguments, harness: &Harness) -> bool {
    let (filters, names) = (&arguments.kani.harnesses, &arguments.functions);
    filters.is_empty() && names.is_empty()
        || filters.iter().any(|filter| arguments.kani.selects(filter, &harness.name))
        || names.iter().any(|name| ends_with(harness, name))
}

fn ends_with(harness: &Harness, segments: &str) -> bool {
    harness.name.strip_suffix(segments).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

/// A name that selects nothing is a mistake, and must not pass in silence.
fn unmatched(arguments: &Arguments, jobs: &[Job]) -> Vec<String> {
    let harnesses = || jobs.iter().map(|job| job.harness);
    let filters = arguments.kani.harnesses.iter();
    let filters = filters.filter(|filter| !harnesses().any(|it| arguments.kani.selects(filter, &it.name)));
    let names = arguments.functions.iter().filter(|name| !harnesses().any(|it| ends_with(it, name)));
    filters.chain(names).map(|name| format!("no harness matches `{name}`; --list shows them")).collect()
}

fn listed(harness: &Harness) -> Listed {
    let contract = harness.contracts().next().map(str::to_owned);
    Listed { name: harness.name.clone(), file: harness.file.clone(), line: harness.line, contract }
}
