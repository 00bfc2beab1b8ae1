//! The `verify` command: do these harnesses and contracts hold, in Rust or C?

mod arguments;
mod decide;
mod explain;
mod report;
mod rust;
mod search;
mod sources;
mod trace;

pub use arguments::Arguments;

use crate::{Status, files, terminal, workers};
use anyhow::anyhow;
use decide::Job;
use report::{Outcome, Report};
use sources::Sources;
use std::collections::HashSet;
use std::path::PathBuf;
use surety_clang::{Build, Clang, Commands, Options, Unit};
use surety_ir::Program;

pub fn run(mut arguments: Arguments) -> anyhow::Result<Status> {
    let mut report = Report::default();
    if let Err(error) = verify(&mut arguments, &mut report) {
        report.errors.push(format!("{error:#}"));
    }
    crate::interrupt::wait_if_interrupted();
    report.errors.iter().for_each(|error| terminal::error(error));
    publish(&report, &arguments)?;
    Ok(report.status())
}

fn verify(arguments: &mut Arguments, report: &mut Report) -> anyhow::Result<()> {
    crate::certificate::require_z3(arguments.certify)?;
    rust::accept_list_command(arguments);
    let sources = Sources::find(arguments, &mut report.errors);
    rust::apply_manifest(arguments, &sources)?;
    if sources.has_rust() || arguments.cargo.published.is_some() {
        rust::verify(arguments, &sources, report)?;
    }
    if sources.c.is_empty() { Ok(()) } else { verify_c(arguments, &sources.c, report) }
}

fn publish(report: &Report, arguments: &Arguments) -> anyhow::Result<()> {
    let kani = &arguments.kani;
    if let Some(path) = &kani.export_json {
        files::write(path, &report.json())?;
    }
    let has_kani_lines = kani.output_format.is_some() && !kani.quiet && !report.results.is_empty();
    let kani_lines = if has_kani_lines { rust::kani_lines(&report.results) } else { String::new() };
    if arguments.json {
        terminal::print_aside(&kani_lines)?;
        terminal::print(&report.json())
    } else if kani.quiet {
        Ok(())
    } else {
        terminal::print_styled(&(report.text() + if has_kani_lines { "\n" } else { "" } + &kani_lines))
    }
}

fn verify_c(arguments: &Arguments, files: &[PathBuf], report: &mut Report) -> anyhow::Result<()> {
    let cache = surety_rust::cache_directory().ok();
    let (clang, options) = (Clang::find_with_cache(cache.as_deref())?, arguments.options());
    let (units, runtime) = std::thread::scope(|scope| {
        let runtime = scope.spawn(|| options.runtime(&clang));
        let units = compile(&clang, files, arguments, &options, &mut report.errors);
        (units, runtime.join().map_err(|_| anyhow!("internal error while compiling the runtime")))
    });
    let (units, runtime) = (units?, runtime??);
    let has_cpp = units.iter().any(|unit| surety_clang::is_cpp(&unit.path));
    let cpp_runtime = has_cpp.then(|| surety_clang::cpp_runtime(&clang)).transpose()?;

    let mut builds = Vec::new();
    for mut units in programs(&units) {
        units.extend(&cpp_runtime);
        match Build::link(units, &runtime, &options) {
            Ok(build) => builds.push((Program::new(build.modules.clone(), |_| false), build)),
            Err(error) => report.errors.push(error.to_string()),
        }
    }
    let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
    for (program, build) in &builds {
        let entries = build.entries.iter().filter(|entry| seen.insert((&entry.name, &entry.file, entry.line)));
        jobs.extend(entries.map(|entry| Job { arguments, clang: &clang, program, build, entry }));
    }
    if report.errors.is_empty() {
        let unmatched = arguments.functions.iter().filter(|&name| jobs.iter().all(|job| job.entry.name != *name));
        report
            .errors
            .extend(unmatched.map(|name| format!("`{name}` is neither `main` nor a function with a contract")));
        if jobs.is_empty() {
            report.errors.push("there is no `main`, and no function with both a contract and a body".to_owned());
        }
    }
    jobs.retain(|job| arguments.functions.is_empty() || arguments.functions.contains(&job.entry.name));

    crate::suite::feed::plan(jobs.iter().map(|job| &job.entry.name));
    let progress = terminal::progress("Verifying", jobs.len());
    let results = workers::map(arguments.workers(), &jobs, |job| {
        let outcome = crate::suite::feed::watch(&job.entry.name, || job.decide());
        progress.inc(1);
        outcome
    })?;
    let outcome = |(job, result): (&Job, Result<Outcome, _>)| result.unwrap_or_else(|crash| job.inconclusive(crash));
    report.results.extend(jobs.iter().zip(results).map(outcome));
    Ok(())
}

fn compile(
    clang: &Clang,
    files: &[PathBuf],
    arguments: &Arguments,
    options: &Options,
    errors: &mut Vec<String>,
) -> anyhow::Result<Vec<Unit>> {
    let commands = match &arguments.compile_commands {
        Some(path) => Commands::read(path)?,
        None => Commands::near(&files[0])?,
    };
    let prepared = workers::map(arguments.workers(), files, |file| {
        let flags: Vec<_> = commands.flags(file).into_iter().chain(arguments.flags()).collect();
        surety_clang::prepare(clang, file, &flags).map_err(|error| error.to_string())
    })?;
    let prepared = successes(files.iter().zip(prepared), errors);
    let compiled = workers::map(arguments.workers(), &prepared, |file| {
        surety_clang::compile(clang, file, &prepared, options).map_err(|error| error.to_string())
    })?;
    Ok(successes(prepared.iter().map(|file| &file.path).zip(compiled), errors))
}

/// The outer error of a result is a worker's panic.
fn successes<'f, T>(
    results: impl Iterator<Item = (&'f PathBuf, Result<Result<T, String>, impl std::fmt::Display>)>,
    errors: &mut Vec<String>,
) -> Vec<T> {
    let mut kept = Vec::new();
    for (file, result) in results {
        match result {
            Ok(Ok(value)) => kept.push(value),
            Ok(Err(error)) => errors.push(error),
            Err(crash) => errors.push(format!("cannot compile {}: {crash}", file.display())),
        }
    }
    kept
}

/// Each file that defines `main` makes a program with all those that do not.
fn programs(units: &[Unit]) -> Vec<Vec<&Unit>> {
    let (mains, shared): (Vec<_>, Vec<_>) = units.iter().partition(|unit| unit.main.is_some());
    if mains.is_empty() {
        return vec![shared];
    }
    mains.into_iter().map(|main| shared.iter().copied().chain([main]).collect()).collect()
}
