//! Compares each `NAME.c` under `cases` with `NAME.rs`, and with `NAME.toml` if there is one.
//!
//! A mark is `//~ VERDICT` on the line of a Rust function's name. A divergence goes on with its class, the side at
//! fault, and `unseen` if no native run shows it. A line `//@ flags: …` adds flags.

use crate::equiv;
use crate::support::{Sandbox, text};
use serde_json::Value;
use std::path::Path;

#[test]
fn conventions() {
    check("conventions");
}

#[test]
fn ports() {
    check("ports");
}

#[test]
fn models() {
    check("models");
}

#[test]
fn walls() {
    check("walls");
}

#[test]
fn adapters() {
    check("adapters");
}

#[test]
fn seams() {
    check("seams");
}

fn check(name: &str) {
    let (folder, sandbox) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/equiv/cases"), Sandbox::new());
    for file in ["c", "rs", "toml"].map(|extension| format!("{name}.{extension}")) {
        std::fs::read(folder.join(&file)).into_iter().for_each(|contents| sandbox.write(&file, contents));
    }
    let source = sandbox.read(&format!("{name}.rs"));
    let flags = source.lines().find_map(|line| line.strip_prefix("//@ flags:")).unwrap_or_default();
    let run = equiv(&sandbox, &format!("{name}.c {name}.rs --json --timeout 120 {flags}"));

    let mark = |line: &str| {
        let (code, mark) = line.split_once("//~ ")?;
        Some(format!("{} {mark}", code.split_once("fn ")?.1.split(['(', '<']).next()?))
    };
    let (mut expected, results) = (Vec::from_iter(source.lines().filter_map(mark)), run.results());
    let surprises = results.iter().filter(|result| !expected.contains(&brief(result)));
    let surprises: Vec<String> = surprises.map(|result| format!("{}: {}", brief(result), result["reason"])).collect();
    expected.retain(|mark| results.iter().all(|result| brief(result) != *mark));
    assert!(surprises.is_empty() && expected.is_empty(), "{surprises:#?} in place of {expected:#?}\n{}", run.stderr);
}

fn brief(result: &Value) -> String {
    let is_unseen = result["verdict"] == "DIVERGENT" && result["replayed"] == false;
    let words = ["name", "verdict", "class", "side"].map(|key| text(&result[key]));
    Vec::from_iter(words.into_iter().filter(|word| !word.is_empty()).chain(is_unseen.then_some("unseen"))).join(" ")
}
