//! Checks the files under `cases` against the expectations written in them.
//!
//! The line of a harness's name ends in `//~ VERDICT`. Any kinds that must fail follow, and `replayed` if a native run
//! must show the failure or `unreplayed` if none may.
//! `SURETY_CASE=NAME` runs only the files whose name holds NAME.

use crate::support::{Run, Sandbox, files_under, text};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[test]
fn harnesses_get_the_verdicts_that_they_are_marked_with() {
    let only = std::env::var("SURETY_CASE").unwrap_or_default();
    let mut cases = files_under(&folder().join("cases"));
    cases.retain(|path| path.extension() == Some("rs".as_ref()) && path.to_string_lossy().contains(&only));
    assert!(!cases.is_empty());
    let check = |path: &PathBuf| mistakes(path, &Sandbox::new().verify(&[path.to_str().unwrap()]));
    let mistakes: Vec<_> = cases.iter().flat_map(check).collect();
    assert!(mistakes.is_empty(), "{} mistakes:\n{}", mistakes.len(), mistakes.join("\n"));
}

#[test]
fn check_honours_contracts() {
    let path = folder().join("checked_contracts.rs");
    let run = Sandbox::with(std::fs::read(&path).unwrap()).check(&["a.rs"]);
    assert_eq!(mistakes(&path, &run), [""; 0]);
    assert_eq!(run.result("strictly_larger")["checks"][0], "the postcondition `|larger: &u8| *larger > a` is false");
    assert!(run.result("guarded")["assumes"].to_string().contains("`divisor != 0` holds on entry"));
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kani")
}

/// Each marked line must have a result, and each result a mark.
fn mistakes(path: &Path, run: &Run) -> Vec<String> {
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
