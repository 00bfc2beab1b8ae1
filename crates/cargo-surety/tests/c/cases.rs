//! Verifies every file under `cases` against the mark on its first line.
//!
//! The mark is `//~ VERDICT`, the worst of the file's results, or `//~ NOT-PROVEN` for any but a proof. `VIOLATED` is
//! followed by all the kinds that fail, and by `replayed` if a native run must confirm one. A line `//@ flags: …`
//! adds flags, and `//@ assumes: …` gives words that a result must list as assumed.
//! `SURETY_CASE=NAME` runs only the files whose name holds NAME.

use crate::support::{Sandbox, files_under, text};
use std::collections::BTreeSet;
use std::path::Path;

#[test]
fn verdicts_match_their_marks() {
    let only = std::env::var("SURETY_CASE").unwrap_or_default();
    let mut cases = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c/cases"));
    cases.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&only));
    assert!(!cases.is_empty());
    let mistakes: Vec<_> = cases.iter().filter_map(|path| mistake(path)).collect();
    assert!(mistakes.is_empty(), "{} mistakes:\n{}", mistakes.len(), mistakes.join("\n"));
}

fn mistake(path: &Path) -> Option<String> {
    let (name, source) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(path).unwrap());
    let mut mark = source.lines().next().unwrap().strip_prefix("//~ ").unwrap().split(' ');
    let (expected, mut words) = (mark.next().unwrap(), mark.collect::<BTreeSet<_>>());
    let flags = source.lines().find_map(|line| line.strip_prefix("//@ flags:")).unwrap_or_default();
    let sandbox = Sandbox::new();
    sandbox.write(name, &source);
    let run =
        sandbox.surety(&["verify", "--json", name].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>());
    let results = run.results();
    let worst = ["VIOLATED", "UNSUPPORTED", "INCONCLUSIVE", "VACUOUS", "PROVEN"]
        .into_iter()
        .find(|&verdict| results.iter().any(|result| result["verdict"] == verdict));
    let kinds: BTreeSet<_> = results.iter().flat_map(|result| result["kinds"].as_array().unwrap()).map(text).collect();
    let is_replayed = !words.remove("replayed") || results.iter().any(|result| result["replayed"] == true);
    let is_right = match (expected, worst) {
        ("NOT-PROVEN", Some(worst)) => !matches!(worst, "PROVEN" | "VACUOUS"),
        ("VIOLATED", Some("VIOLATED")) => kinds == words && is_replayed && run.status == 1,
        ("PROVEN", Some("PROVEN")) => results.iter().all(|result| result["bounds"].is_null()) && run.status == 0,
        _ => worst == Some(expected),
    };
    let assumed = source.lines().find_map(|line| line.strip_prefix("//@ assumes: "));
    let is_listed = assumed.is_none_or(|words| results.iter().any(|r| r["assumes"].to_string().contains(words)));
    (!is_right || !is_listed).then(|| format!("{name} should be {expected} {words:?}:\n{}{}", run.stdout, run.stderr))
}
