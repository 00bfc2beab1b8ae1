//! Divides rows among shards, builds and workers.

use super::manifest::{Entry, Row};
use crate::check::Shard;
use indexmap::IndexMap;
use std::sync::{Condvar, Mutex, PoisonError};

/// The guess for a row with no recorded time.
const UNKNOWN_SECONDS: f64 = 10.0;
/// What any row costs beyond its recorded time.
const OVERHEAD_SECONDS: f64 = 1.0;

/// A row that can run.
pub type Task<'m> = (&'m Entry, &'m Row);

/// Rows that one process can answer after one build.
pub struct Batch<'m> {
    pub tasks: Vec<Task<'m>>,
    /// How many of them run at once.
    pub lanes: usize,
}

/// Keeps the lanes of all running batches within `--jobs`.
pub struct Slots {
    free: Mutex<usize>,
    released: Condvar,
}

/// A shard's rows, in the manifest's order. The rows are laid out by family and cut into stretches of equal recorded
/// time, so only a family at a cut is built by two shards.
pub fn share<'m>(entries: &[&'m Entry], shard: Option<Shard>) -> Vec<&'m Entry> {
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    let mut share = entries.to_vec();
    share.sort_by_key(|entry| (&entry.family, &entry.flags));
    let total: f64 = share.iter().map(|entry| cost(entry)).sum();
    let mut before = 0.0;
    share.retain(|entry| {
        let middle = before + cost(entry) / 2.0;
        before += cost(entry);
        ((middle / total * count as f64) as usize).min(count - 1) + 1 == index
    });
    share.sort_by_key(|entry| entry.line);
    share
}

/// The longest comes first, and each has lanes in proportion to its length.
pub fn batches(tasks: Vec<Task>, jobs: usize) -> Vec<Batch> {
    let length = |tasks: &[Task]| tasks.iter().map(|(entry, _)| cost(entry)).sum::<f64>();
    let total = length(&tasks);
    let mut by_build: IndexMap<_, Vec<_>> = IndexMap::new();
    for (entry, row) in tasks {
        // A differential test begins when the search's time is up, so the process itself must know that time.
        let time = row.recipe.is_differential().then_some(row.time);
        let build = (&row.folder, row.recipe.is_pair, &row.recipe.arguments, row.memory_mib, time);
        by_build.entry(build).or_default().push((entry, row));
    }
    let batch = |tasks: Vec<_>| {
        let fair = (length(&tasks) / total * jobs as f64).round() as usize;
        Batch { lanes: fair.clamp(1, jobs.min(tasks.len())), tasks }
    };
    let mut batches: Vec<_> = by_build.into_values().map(batch).collect();
    batches.sort_by(|a, b| length(&b.tasks).total_cmp(&length(&a.tasks)));
    batches
}

fn cost(entry: &Entry) -> f64 {
    // No row runs for longer than an hour unless it is told to, and the sum must stay finite.
    entry.seconds.unwrap_or(UNKNOWN_SECONDS).min(3600.0) + OVERHEAD_SECONDS
}

impl Slots {
    pub fn new(jobs: usize) -> Slots {
        Slots { free: Mutex::new(jobs), released: Condvar::new() }
    }

    /// Waits for `lanes` slots, and holds them during `work`.
    pub fn with<T>(&self, lanes: usize, work: impl FnOnce() -> T) -> T {
        struct Held<'s>(&'s Slots, usize);
        impl Drop for Held<'_> {
            fn drop(&mut self) {
                *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += self.1;
                self.0.released.notify_all();
            }
        }

        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.released.wait_while(free, |free| *free < lanes).unwrap_or_else(PoisonError::into_inner) -= lanes;
        let _held = Held(self, lanes);
        work()
    }
}

#[cfg(test)]
mod tests {
    use super::super::manifest::entries;
    use super::*;

    #[test]
    fn shards_hold_each_row_once_and_keep_families_together() {
        let lines: String = (0..12).map(|at| format!("f{}|h{at}||green|per-commit|2\n", at % 3)).collect();
        let entries = entries(&lines);
        let entries: Vec<_> = entries.iter().collect();
        for count in [1, 2, 3, 5, 40] {
            let shares: Vec<_> = (1..=count).map(|index| share(&entries, Some(Shard { index, count }))).collect();
            let mut lines: Vec<_> = shares.iter().flatten().map(|entry| entry.line).collect();
            lines.sort();
            assert_eq!(lines, Vec::from_iter(1..=12));
        }
        let second = share(&entries, Some(Shard { index: 2, count: 3 }));
        assert_eq!(second.iter().map(|entry| entry.family.as_str()).collect::<Vec<_>>(), ["f1"; 4]);
    }

    #[test]
    fn rows_share_a_process_unless_their_builds_differ() {
        let entries = entries(
            ".|a|--no-overflow-checks|green|per-commit|1\n.|b|--solver kissat|green|release-gate|20\n\
             .|c|--exact|green|per-commit|9\n.|d|-Z stubbing|must-fail|defect-witness|?\n",
        );
        let tasks = entries.iter().map(|entry| (entry, entry.row.as_ref().unwrap())).collect();
        let shapes: Vec<_> = batches(tasks, 2).iter().map(|batch| (batch.tasks.len(), batch.lanes)).collect();
        assert_eq!(shapes, [(3, 2), (1, 1)]);
    }
}
