//! `equiv`, end to end.

mod cases;
mod command;
mod config;
mod effects;
mod floats;
mod packages;
#[path = "../support/mod.rs"]
mod support;

use support::{Run, Sandbox};

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// `line` is split as a shell would split it.
fn equiv(sandbox: &Sandbox, line: &str) -> Run {
    let words = shlex::split(line).unwrap();
    sandbox.surety(&["equiv"].into_iter().chain(words.iter().map(String::as_str)).collect::<Vec<_>>())
}
