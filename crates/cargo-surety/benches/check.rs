//! Times `surety check` on each file of `tests/cases`: `cargo bench --bench check [-- NAME]`.

#[path = "../tests/support/mod.rs"]
mod support;

use support::{Sandbox, text};

const RUNS: usize = 3;
const SLOWEST_SHOWN: usize = 5;

fn main() {
    let only = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let sandbox = Sandbox::new();
    for (path, flags) in support::cases() {
        let name = path.file_name().unwrap().to_string_lossy();
        if !name.contains(&only) {
            continue;
        }
        let mut arguments = vec![path.to_str().unwrap(), "--stats"];
        arguments.extend(flags.iter().map(String::as_str));
        let timed = |_| {
            let start = std::time::Instant::now();
            let run = sandbox.check(&arguments);
            (start.elapsed(), run)
        };
        let (time, run) = (0..RUNS).map(timed).min_by_key(|(time, _)| *time).unwrap();
        let mut results = run.results();
        println!("{name}: {} functions in {time:.2?}, the best of {RUNS} runs", results.len());
        run.stderr.lines().skip(1).for_each(|line| println!("{line}"));

        let exploring = |result: &serde_json::Value| result["statistics"]["explore_seconds"].as_f64().unwrap_or(0.0);
        results.sort_by(|a, b| exploring(b).total_cmp(&exploring(a)));
        println!(
            "  {:24} {:>8} {:>12} {:>8} {:>8} {:>8}",
            "slowest", "seconds", "instructions", "states", "merges", "solver"
        );
        for result in results.iter().take(SLOWEST_SHOWN) {
            let keys = ["instructions", "states", "merges", "solver_queries"];
            let [instructions, states, merges, solver] =
                keys.map(|key| result["statistics"][key].as_u64().unwrap_or(0));
            let (name, seconds) = (text(&result["name"]), exploring(result));
            println!("  {name:24} {seconds:8.3} {instructions:12} {states:8} {merges:8} {solver:8}");
        }
        println!();
    }
}
