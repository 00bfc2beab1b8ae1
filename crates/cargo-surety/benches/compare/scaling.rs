//! Time and memory against the bound. The plot goes to `scaling.svg` in cargo's folder for temporary files.

use crate::plot::{self, Series};
use crate::support::{Sandbox, text};
use std::path::Path;

const PROGRAMS: &str = include_str!("programs/scaling.rs");
const FUNCTIONS: [&str; 5] = ["sum", "sort", "is_utf8", "parse_integer", "edit_distance"];
const BOUNDS: [u32; 5] = [4, 8, 16, 32, 64];

pub fn run() -> anyhow::Result<()> {
    let sandbox = Sandbox::with(PROGRAMS);
    let (mut times, mut memories) = (Vec::new(), Vec::new());
    println!(
        "| Function | {} |\n|---|{}",
        BOUNDS.map(|bound| bound.to_string()).join(" | "),
        "---|".repeat(BOUNDS.len())
    );
    for name in FUNCTIONS {
        let (mut time, mut memory) = (Series { name, points: Vec::new() }, Series { name, points: Vec::new() });
        print!("| `{name}` |");
        for bound in BOUNDS {
            let limits = [format!("--bound={bound}"), format!("--str-bound={bound}")];
            let run = sandbox.check(&["a.rs", "--stats", "--timeout=120", "--function", name, &limits[0], &limits[1]]);
            let result = run.result(name);
            if result["verdict"] != "VERIFIED" {
                print!(" {} |", text(&result["verdict"]));
                break;
            }
            let seconds = result["seconds"].as_f64().unwrap();
            let mebibytes = run.json()["statistics"]["peak_memory_bytes"].as_f64().unwrap() / f64::from(1 << 20);
            print!(" {seconds:.3} s, {mebibytes:.0} MiB |");
            time.points.push((bound.into(), seconds));
            memory.points.push((bound.into(), mebibytes));
        }
        println!();
        times.push(time);
        memories.push(memory);
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling.svg");
    plot::draw(&path, &[("Seconds to a proof", times), ("Peak memory, MiB", memories)])?;
    println!("\nThe plot is {}", path.display());
    Ok(())
}
