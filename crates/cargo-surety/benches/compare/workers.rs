//! Two workers against one, on published crates.

use crate::support::Sandbox;
use crate::timed;

/// None has a function that runs into the time limit, since two such would halve the time for no merit of ours.
const CRATES: [&str; 3] = ["xmlparser@0.13.6", "bytesize@2.7.0", "strsim@0.11.1"];

pub fn run() -> anyhow::Result<()> {
    let sandbox = Sandbox::new();
    println!("| Crate | One worker | Two | Ratio | Ratio after compiling |\n|---|---|---|---|---|");
    for name in CRATES {
        // The first run fetches the crate and builds its dependencies.
        sandbox.text(&["--crate", name, "--emit"]).exits(0);
        let [(one, one_checking), (two, two_checking)] = ["-j1", "-j2"].map(|workers| {
            let (seconds, run) = timed(|| sandbox.check(&["--crate", name, "--stats", workers]));
            (seconds, run.json()["statistics"]["check_seconds"].as_f64().unwrap())
        });
        println!("| {name} | {one:.1} s | {two:.1} s | {:.2} | {:.2} |", one / two, one_checking / two_checking);
    }
    Ok(())
}
