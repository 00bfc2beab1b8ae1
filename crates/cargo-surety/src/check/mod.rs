//! The `check` command: can these Rust functions panic?

mod arguments;
mod beyond;
mod cache;
mod config;
mod decide;
mod documented;
mod explain;
mod inputs;
mod job;
mod names;
mod packages;
mod search;
mod selftest;
mod shard;
mod tables;

pub use arguments::{Arguments, Limits, Seconds};
pub use config::Config;
pub use explain::{assumption, gap};
pub use inputs::{announce_library_build, identity};
pub use packages::{BuildFlags, PackageFlags};
pub use shard::Shard;
pub use tables::Tables;

use crate::report::{self, FunctionResult, Report, RunStatistics, ShardStamp, Statistics, Verdict};
use crate::{Status, files, terminal, workers};
use anyhow::Context;
use cache::Cache;
use inputs::Inputs;
use job::Job;
use std::path::Path;
use std::time::Instant;
use surety_rust::{Function, Plan, Request};

pub fn run(mut arguments: Arguments) -> anyhow::Result<Status> {
    crate::certificate::require_z3(arguments.certify)?;
    if arguments.selftest {
        return selftest::run(arguments);
    }
    if arguments.paths.is_empty() {
        arguments.paths.extend(arguments.output.reclaim_code_path());
    }
    let start = arguments.paths.first().or(arguments.cargo.manifest_path.as_ref()).map_or(Path::new("."), |path| path);
    // The settings of the project in the current folder are not meant for someone else's crate.
    let config = Config::find(arguments.config.as_deref(), arguments.cargo.published.is_none().then_some(start))?;
    let publisher = config.complete(std::mem::take(&mut arguments.output)).prepare()?;
    let run = Run { arguments, config };
    if run.arguments.emit { run.emit() } else { publisher.publish(run.report()?) }
}

struct Run {
    arguments: Arguments,
    config: Config,
}

impl Run {
    fn emit(&self) -> anyhow::Result<Status> {
        let Inputs { units, errors, .. } = self.compile()?;
        terminal::print(&units.iter().map(|unit| unit.build.harness_source()).collect::<Vec<_>>().join("\n"))?;
        errors.iter().for_each(|error| terminal::error(error));
        Ok(if errors.is_empty() { Status::Passed } else { Status::Trouble })
    }

    fn report(&self) -> anyhow::Result<Report> {
        let start = Instant::now();
        let inputs = self.compile()?;
        let compiled = Instant::now();
        let mut jobs = self.jobs(&inputs);
        let shard = self.arguments.shard.map(|shard| self.stamp(shard, &inputs, &jobs));
        if let Some(shard) = self.arguments.shard {
            jobs = shard.take(jobs).collect();
        }
        let mut results = self.check_all(&jobs)?;

        let mut work = Statistics::default();
        for result in &mut results {
            work += result.statistics.unwrap_or_default();
            result.statistics = result.statistics.filter(|_| self.arguments.stats);
            result.invariants.retain(|_| self.arguments.verbose);
        }
        let statistics = self.arguments.stats.then(|| RunStatistics {
            toolchain_seconds: inputs.toolchain_time.as_secs_f64(),
            compile_seconds: (compiled - start).saturating_sub(inputs.toolchain_time).as_secs_f64(),
            check_seconds: compiled.elapsed().as_secs_f64(),
            peak_memory_bytes: report::peak_memory_bytes(),
            work,
        });
        Ok(Report { results, errors: inputs.errors, property: self.arguments.prove.clone(), shard, statistics })
    }

    fn compile(&self) -> anyhow::Result<Inputs> {
        let arguments = &self.arguments;
        let mut request = Request {
            functions: arguments.functions.clone(),
            assume: arguments.assume.clone(),
            prove: arguments.prove.clone(),
            private: arguments.private,
            edition: arguments.edition.clone(),
            ..Request::default()
        };
        self.config.add_to(&mut request);
        let mut inputs = Inputs::build(arguments, &request, self.workers())?;
        if inputs.errors.is_empty() {
            let functions: Vec<_> = inputs.units.iter().flat_map(|unit| &unit.build.functions).collect();
            if arguments.functions.is_empty() {
                self.config.unused_sections(&functions).for_each(|complaint| terminal::warning(&complaint));
            }
            inputs.errors = self.unmet_requests(&functions);
        }
        Ok(inputs)
    }

    /// A name or an expression that applies to nothing is a mistake, and must not pass in silence.
    fn unmet_requests(&self, functions: &[&Function]) -> Vec<String> {
        let Arguments { functions: names, assume, prove, .. } = &self.arguments;
        let unmatched = names::unmatched(names, functions);
        let mut errors: Vec<_> = unmatched.map(|name| format!("no function matches `{name}`")).collect();
        if functions.is_empty() && errors.is_empty() {
            errors.push("there is no function to check".to_owned());
        }
        let (mut harnesses, mut skipped) = (Vec::new(), None);
        for function in functions {
            match &function.plan {
                Plan::Check(some) => harnesses.extend(some),
                Plan::Skipped(why) => skipped = skipped.or(Some(why)),
                Plan::Unsupported(_) => {}
            }
        }
        if let (Some(property), Some(why), true) = (prove, skipped, harnesses.is_empty()) {
            errors.push(format!("--prove `{property}` compiles for no function: {why}"));
        }
        for assumption in assume {
            let quoted = format!("`{assumption}`");
            let refusals = harnesses.iter().map(|harness| harness.unapplied.iter().find(|why| why.contains(&quoted)));
            if let Some([why, ..]) = refusals.collect::<Option<Vec<_>>>().as_deref() {
                errors.push(format!("--assume compiles for no function: {why}"));
            }
        }
        errors
    }

    fn jobs<'a>(&self, inputs: &'a Inputs) -> Vec<Job<'a>> {
        let functions = inputs.units.iter().flat_map(|unit| unit.build.functions.iter().map(move |f| (unit, f)));
        let job = |(unit, function)| Job {
            unit,
            function,
            limits: self.arguments.limits.or(self.config.limits(function)),
            proves: self.arguments.prove.is_some(),
            merging: !self.arguments.no_merging,
            certifies: self.arguments.certify,
        };
        functions.map(job).collect()
    }

    fn stamp(&self, Shard { index, count }: Shard, inputs: &Inputs, jobs: &[Job]) -> ShardStamp {
        let code = files::digest(inputs.units.iter().flat_map(|unit| &unit.build.files));
        let names: Vec<_> = jobs.iter().map(|job| &job.function.name).collect();
        let Arguments { limits, assume, prove, cargo, certify, .. } = &self.arguments;
        let settings = (limits, assume, prove, cargo, certify, self.config.text());
        let run = blake3::hash(format!("{:?}", (env!("CARGO_PKG_VERSION"), code, names, settings)).as_bytes());
        ShardStamp { index, count, functions: jobs.len(), run: run.to_string() }
    }

    fn check_all(&self, jobs: &[Job]) -> anyhow::Result<Vec<FunctionResult>> {
        let cache = (!self.arguments.no_cache).then(Cache::open).transpose();
        let cache = cache.context("cannot open the stored verdicts; try --no-cache")?;
        let progress = terminal::progress("Checking", jobs.len());
        let results = workers::map(self.workers(), jobs, |job| {
            progress.set_message(terminal::escape(&job.function.name));
            let start = Instant::now();
            let result = self.check(job, cache.as_ref());
            progress.inc(1);
            FunctionResult { seconds: start.elapsed().as_micros() as f64 / 1e6, ..result }
        })?;
        let crashed = |job: &Job, crash| job.plain_result(Verdict::Inconclusive, Some(crash));
        Ok(jobs.iter().zip(results).map(|(job, result)| result.unwrap_or_else(|crash| crashed(job, crash))).collect())
    }

    fn check(&self, job: &Job, cache: Option<&Cache>) -> FunctionResult {
        if let Some(why) = self.config.reason_to_ignore(job.function) {
            return job.plain_result(Verdict::Skipped, Some(why));
        }
        match (&job.function.plan, cache) {
            (Plan::Unsupported(why), _) => {
                job.attempt().unwrap_or_else(|| job.plain_result(Verdict::Unsupported, Some(why.clone())))
            }
            (Plan::Skipped(why), _) => job.plain_result(Verdict::Skipped, Some(why.clone())),
            (Plan::Check(harnesses), Some(cache)) => cache.check(job, harnesses),
            (Plan::Check(harnesses), None) => job.check(harnesses).result,
        }
    }

    fn workers(&self) -> usize {
        workers::count(self.arguments.jobs)
    }
}
