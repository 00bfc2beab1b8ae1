//! The `merge` command: joins the reports of shards into the report of the whole run.

use crate::check::{Config, Shard};
use crate::report::{Output, Report, ShardStamp};
use crate::{Status, files};
use anyhow::{Context, bail, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// What `surety check --shard I/N --json` printed, for every I
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file that gives the gate and the baseline [default: the nearest surety.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    if crate::suite::holds_results(&arguments.files[0]) {
        return crate::suite::merge(&arguments.files, &crate::suite::Output::new(arguments.output.json));
    }
    let config = Config::find(arguments.config.as_deref(), Some(Path::new(".")))?;
    let publisher = config.complete(arguments.output).prepare()?;
    let shards = arguments.files.iter().map(|path| Part::read(path)).collect::<anyhow::Result<Vec<_>>>()?;
    publisher.publish(join(&shards)?)
}

/// The report of one shard.
struct Part<'p> {
    path: &'p Path,
    stamp: ShardStamp,
    report: Report,
}

impl Part<'_> {
    fn read(path: &Path) -> anyhow::Result<Part<'_>> {
        let not_a_shard = || format!("{} is not the output of `surety check --shard I/N --json`", path.display());
        let mut report: Report = serde_json::from_str(&files::read(path)?).with_context(not_a_shard)?;
        let stamp = report.shard.take().filter(|stamp| (1..=stamp.count).contains(&stamp.index));
        let stamp = stamp.with_context(not_a_shard)?;
        let dealt = Shard { index: stamp.index, count: stamp.count }.take(0..stamp.functions).count();
        let held = report.results.len();
        ensure!(held == dealt, "{} holds {held} results, but its shard has {dealt} functions", path.display());
        Ok(Part { path, stamp, report })
    }
}

fn join(shards: &[Part]) -> anyhow::Result<Report> {
    let first = &shards[0];
    let ShardStamp { count, functions, ref run, .. } = first.stamp;
    let mut by_index = BTreeMap::new();
    for shard in shards {
        ensure!(
            (shard.stamp.count, shard.stamp.functions, &shard.stamp.run) == (count, functions, run),
            "{} and {} are not shards of one run: their code, settings or numbers of shards differ",
            first.path.display(),
            shard.path.display()
        );
        if let Some(twin) = by_index.insert(shard.stamp.index, shard) {
            bail!("{} and {} are both shard {}/{count}", twin.path.display(), shard.path.display(), shard.stamp.index);
        }
    }
    let missing = (1..=count).filter(|index| !by_index.contains_key(index)).take(20);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{count}")).collect();
    ensure!(missing.is_empty(), "the merge is missing shard {}", missing.join(", "));

    let mut report = Report { property: first.report.property.clone(), ..Report::default() };
    // Functions were dealt to the shards in turn, so taking one from each in turn restores source order.
    report.results = (0..functions).map(|at| by_index[&(at % count + 1)].report.results[at / count].clone()).collect();
    for error in by_index.values().flat_map(|shard| &shard.report.errors) {
        if !report.errors.contains(error) {
            report.errors.push(error.clone());
        }
    }
    Ok(report)
}
