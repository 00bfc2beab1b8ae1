//! Checks every file under `tests/cases` against the expectations written in it.
//!
//! The line of a function's name ends in `//~ VERDICT`, and may go on with words that its witness, message or reason
//! must hold. The word `all` asks for a proof without bounds, and `//~ NOT-all` for anything but one. A line
//! `//@ flags: …` replaces `--bound 4 --str-bound 4`. `SURETY_CASE=NAME` runs only the files whose name holds NAME.

mod support;

use serde_json::Value;
use std::path::Path;
use support::{Run, Sandbox, text};

#[test]
fn verdicts_match_their_marks_and_witnesses_panic() {
    let only = std::env::var("SURETY_CASE").unwrap_or_default();
    let mut cases = support::cases();
    cases.retain(|(path, _)| path.file_name().unwrap().to_string_lossy().contains(&only));
    assert!(!cases.is_empty());
    let mistakes: Vec<_> = cases.iter().flat_map(|(path, flags)| check_file(path, flags)).collect();
    assert!(mistakes.is_empty(), "{} mistakes:\n{}", mistakes.len(), mistakes.join("\n"));
}

fn check_file(path: &Path, flags: &[String]) -> Vec<String> {
    let (name, source) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(path).unwrap());
    let sandbox = Sandbox::new();
    sandbox.write(name, &source);
    let run = sandbox.check(&flags.iter().map(String::as_str).chain([name]).collect::<Vec<_>>());
    let results = run.results();
    assert!(!results.is_empty(), "{name}: {}", run.stderr);

    let marks = (1..).zip(source.lines()).filter(|(_, code)| !code.trim_start().starts_with("//"));
    let marks: Vec<_> = marks.filter_map(|(line, code)| Some((line, code.split_once("//~ ")?.1))).collect();
    assert!(!marks.is_empty(), "{name} has no expectation");
    let mut mistakes = Vec::new();
    for (line, mark) in marks {
        let on_line: Vec<_> = results.iter().filter(|result| result["line"] == line).collect();
        if on_line.is_empty() {
            mistakes.push(format!("{name}:{line}: no function is reported on this line"));
        }
        for result in on_line.into_iter().filter(|result| !meets(result, mark)) {
            let [function, verdict, checks, reason] = ["name", "verdict", "checks", "reason"].map(|key| &result[key]);
            mistakes.push(format!("{name}:{line}: {function} should be {mark}, but is {verdict}: {checks} {reason}"));
        }
    }
    mistakes.extend(false_witnesses(&sandbox, &source, &results).into_iter().map(|call| format!("{name}: {call}")));
    mistakes
}

fn meets(result: &Value, mark: &str) -> bool {
    let for_all = result["verdict"] == "VERIFIED" && result["bounds"].is_null();
    let evidence = format!("{} {} {}", result["witness"], result["checks"], result["reason"]);
    let mut words = mark.split_whitespace();
    let verdict_is_right = match words.next() {
        Some("NOT-all") => !for_all && result["verdict"] != "UNSUPPORTED",
        verdict => result["verdict"].as_str() == verdict,
    };
    verdict_is_right && words.all(|word| if word == "all" { for_all } else { evidence.contains(word) })
}

/// Pastes each call into the file, builds that with plain rustc, and lists those that do not panic as they claim.
fn false_witnesses(sandbox: &Sandbox, source: &str, results: &[Value]) -> Vec<String> {
    let panics: Vec<_> = results.iter().flat_map(|result| result["panics"].as_array().unwrap()).collect();
    let test = |(index, panic): (usize, &&Value)| {
        format!("#[test] fn witness_{index}() {{ let _ = {}; }}\n", text(&panic["call"]))
    };
    let tests: String = panics.iter().enumerate().map(test).collect();
    let program = sandbox.rustc(&format!("{source}\n{tests}"), &["--test"]);
    let first_test_line = source.matches('\n').count() + 2;
    let reproduces = |index: usize, panic: &Value| {
        let run = Run::from(
            sandbox.command(&program).args(["--nocapture", "--exact", &format!("witness_{index}")]).output().unwrap(),
        );
        let message = text(&panic["message"]).lines().next().unwrap_or_default();
        let in_the_call = format!("panicked at native.rs:{}:", first_test_line + index);
        run.status == 101 && run.stderr.contains(message) && !run.stderr.contains(&in_the_call)
    };
    // A panic that needs one order of a hash table shows only in some runs.
    let is_false = |&(index, panic): &(usize, &&Value)| !(0..32).any(|_| reproduces(index, panic));
    let false_ones = panics.iter().enumerate().filter(is_false);
    false_ones.map(|(_, panic)| format!("{} does not panic with {}", panic["call"], panic["message"])).collect()
}
