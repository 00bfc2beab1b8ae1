//! Measures Surety against its peers and against itself: `cargo bench --bench compare [-- PART…]`.

mod esbmc;
mod fuzzing;
mod plot;
mod rustc;
mod scaling;
#[path = "../../tests/support/mod.rs"]
mod support;
mod workers;

use std::time::Instant;

type Part = fn() -> anyhow::Result<()>;

const PARTS: [(&str, Part); 5] = [
    ("rustc", rustc::run),
    ("workers", workers::run),
    ("scaling", scaling::run),
    ("esbmc", esbmc::run),
    ("fuzzing", fuzzing::run),
];

fn main() -> anyhow::Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = asked.iter().find(|word| !names.contains(&word.as_str())) {
        anyhow::bail!("no part is called `{unknown}`; there are {}", names.join(", "));
    }
    for (name, run) in PARTS {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            run()?;
        }
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The least time of three runs, which leaves out the first run's filling of caches.
fn best_of_three<T>(work: impl Fn() -> T) -> (f64, T) {
    (0..3).map(|_| timed(&work)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are three")
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
