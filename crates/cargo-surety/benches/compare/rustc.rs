//! `check` against the time that rustc takes to emit the IR of the same file.

use crate::support::{self, Run, Sandbox};
use crate::{best_of_three, geometric_mean};

pub fn run() -> anyhow::Result<()> {
    let sandbox = Sandbox::new();
    let mut ratios = Vec::new();
    println!("| File | Functions | rustc | Surety | Ratio | Peak memory |\n|---|---|---|---|---|---|");
    for (path, flags) in support::cases() {
        let mut arguments = vec![path.to_str().unwrap(), "--stats"];
        arguments.extend(flags.iter().map(String::as_str));
        let (ours, checked) = best_of_three(|| sandbox.check(&arguments));
        let (theirs, compiled) = best_of_three(|| {
            let mut rustc = sandbox.command("rustc");
            rustc.args(["--edition=2021", "--crate-type=lib", "--cap-lints=allow", "--emit=llvm-ir"]);
            Run::from(rustc.args(["-Clink-dead-code", "-Ccodegen-units=1"]).arg(&path).output().unwrap())
        });
        compiled.exits(0);
        let memory = checked.json()["statistics"]["peak_memory_bytes"].as_u64().unwrap_or(0) >> 20;
        let (name, functions, ratio) = (path.file_name().unwrap().display(), checked.results().len(), ours / theirs);
        println!("| `{name}` | {functions} | {theirs:.2} s | {ours:.2} s | {ratio:.1} | {memory} MiB |");
        ratios.push(ratio);
    }
    println!("\nGeometric mean: {:.1} times as long as rustc", geometric_mean(&ratios));
    Ok(())
}
