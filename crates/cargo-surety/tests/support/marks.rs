//! Compares results with the expectations that are written in a source file.
//!
//! The line of a harness's name ends in `//~ VERDICT`. Any kinds that must fail follow, and `replayed` if a native run
//! must show the failure or `unreplayed` if none may.

use crate::support::{Run, text};
use serde_json::{Value, json};
use std::path::Path;

/// Each marked line must have a result, and each result a mark.
pub fn mistakes(path: &Path, run: &Run) -> Vec<String> {
    let (source, results) = (std::fs::read_to_string(path).unwrap(), run.results());
    assert!(!results.is_empty(), "{}: {}", path.display(), run.stderr);
    let mut mistakes = Vec::new();
    for (line, code) in (1..).zip(source.lines()) {
        let mark = code.split_once("//~ ").filter(|_| !code.trim_start().starts_with("//")).map(|(_, mark)| mark);
        let found: Vec<_> = results.iter().filter(|result| result["line"] == line).collect();
        match mark {
            None if found.is_empty() => {}
            Some(mark) if !found.is_empty() && found.iter().all(|result| meets(result, mark)) => {}
            _ => mistakes.push(format!("{}:{line}: expected {mark:?}, got {}", path.display(), json!(found))),
        }
    }
    mistakes
}

fn meets(result: &Value, mark: &str) -> bool {
    let mut words = mark.split_whitespace();
    let has_kind = |kind| result["kinds"].as_array().is_some_and(|kinds| kinds.iter().any(|it| text(it) == kind));
    result["verdict"].as_str() == words.next()
        && words.all(|word| match word {
            "replayed" | "unreplayed" => result["replayed"] == (word == "replayed"),
            kind => has_kind(kind),
        })
}
