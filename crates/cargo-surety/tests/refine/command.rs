//! The subcommands, their flags, their output and their exit status.

use crate::support::{Run, SURETY, Sandbox, assert_mentions};
use crate::verdicts;
use serde_json::{Value, json};

/// The right side allows an empty `a`, which the left does not.
pub fn weaker() -> Value {
    json!({
        "function": {"name": "first", "return_type": "int", "params": [{"name": "a", "type": "const std::vector<int>&"}]},
        "left": {"preconditions": ["!a.empty()"], "postconditions": ["result == a[0]"]},
        "right": {"label": "inferred", "postconditions": ["result == a.front()"]},
    })
}

fn scalar(left: &str, right: &str) -> String {
    let function = json!({"name": "f", "params": [{"name": "n", "type": "int"}]});
    json!({"function": function, "left": {"preconditions": [left]}, "right": {"preconditions": [right]}}).to_string()
}

#[test]
fn compare_prints_the_keys_in_order_and_keeps_the_harness() {
    let sandbox = Sandbox::new();
    sandbox.write("in.json", format!("\u{feff}{:#}", weaker()).replace('\n', "\r\n"));
    let flags = ["--out", "out.json", "--work-dir", "work", "--backend", "cbmc", "--docker-path", "docker"];
    let run = sandbox.surety(&[&["refine", "compare", "in.json"], &flags[..]].concat());
    run.exits(0).complains(&["ignoring --backend and --docker-path"]);
    let keys: Vec<_> = run.stdout.lines().filter_map(|line| line.strip_prefix("  \"")?.split('"').next()).collect();
    let expected = "preconditions postconditions equivalent pre_soundness pre_completeness post_completeness \
                    post_soundness post_sound_under_gt_pre post_complete_under_gt_pre verifier bounds";
    assert_eq!(keys.join(" "), expected);
    let report = run.json();
    assert_eq!(report["pre_soundness"]["counterexample"], json!({"a": "{}", "__violated": "!a.empty()"}));
    assert_mentions(&report["pre_soundness"].to_string(), &["The right (inferred) precondition is too weak"]);
    assert_eq!(report["bounds"], json!({"unwind": 10, "vec_max_size": 4}));
    assert_eq!(sandbox.read("out.json"), run.stdout);
    assert_mentions(&sandbox.read("work/in.cpp"), &["#include <vector>", "result == a.front()"]);
}

#[test]
fn the_reference_decides_the_aliases_and_the_extra_checks() {
    let arguments =
        ["--signature", "int at(const std::vector<int>& a, int n)", "--reference", "right", "--format=text"];
    let left = ["--left-pre", "-1 < n", "n < (int)a.size()", "--left-post", "result == a[n]"];
    let rest = ["--right-post", "n < 0 || result == a[n]", "--fail-on", "vacuous,refuted", "--out=out.json"];
    let sandbox = Sandbox::new();
    let run = sandbox.surety(&[&["refine", "quick"], &arguments[..], &left, &rest].concat());
    run.exits(1).prints(&[
        "refuted      pre  right implies left",
        "fails: -1 < n",
        "The left precondition is too strong",
    ]);
    let report: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    assert_eq!(verdicts(&report), "proved refuted proved proved");
    assert_eq!(report["pre_completeness"], report["preconditions"]["right_implies_left"]);
    assert_eq!(report["post_complete_under_gt_pre"]["verdict"], "proved");
    assert_mentions(&report["post_sound_under_gt_pre"].to_string(), &["refuted", "-1", "out of range"]);
}

#[test]
fn a_bad_file_does_not_end_a_batch() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs/a.json", scalar("n > 0", "n >= 1"));
    sandbox.write("pairs/b.json", "{\n  \"left\": [,\n}");
    sandbox.write("pairs/c.json", scalar("n != n", "false"));
    sandbox.write("pairs/d.json", scalar("m > 0", "true"));
    sandbox.write("pairs/notes.txt", "");
    let run = sandbox.surety(&["refine", "batch", "pairs", "--out", "all.json"]);
    run.exits(1).prints(&["[1/4] a: equivalent", "[2/4] b: error: pairs/b.json", "line 2 column 12", "total: 4"]);
    let report: Value = serde_json::from_str(&sandbox.read("all.json")).unwrap();
    let summary = json!({"total": 4, "equivalent": 1, "errors": 2, "unsupported": 0, "vacuous": 1, "timeouts": 0});
    assert_eq!(report["summary"], summary);
    assert_eq!([&report["results"][2]["file"], &report["results"][2]["function"]], ["c", "f"]);
    assert_eq!(verdicts(&report["results"][2]), "vacuous vacuous vacuous vacuous");
}

#[test]
fn selftest_passes_and_can_fail() {
    let sandbox = Sandbox::new();
    sandbox.surety(&["refine", "selftest"]).exits(0).prints(&["6 of 6 passed"]);
    sandbox.write("own/a.json", scalar("n > 0", "n >= 1").replacen('{', r#"{"expected": {"equivalent": false},"#, 1));
    sandbox.surety(&["refine", "selftest", "own"]).exits(1).prints(&["FAIL  a: equivalent is true"]);
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    let cases = [
        ("", "EOF while parsing a value at line 1 column 0"),
        ("[]", "expected an object"),
        (r#"{"function": {"params": [{"name": "a"}]}}"#, "missing field `type` at line 1 column 38"),
        (r#"{"left": {"preconditions": "n > 0"}}"#, "expected a sequence at line 1"),
        (r#"{"left": {"precondition": ["n > 0"]}}"#, "did you mean `preconditions`?"),
        (r#"{"function": {"params": [{"name": "a) {", "type": "int"}]}}"#, "`a) {` is not a name"),
    ];
    for (text, complaint) in cases {
        sandbox.write("bad.json", text);
        sandbox.surety(&["refine", "compare", "bad.json"]).exits(1).complains(&["bad.json", complaint]);
    }
    sandbox.surety(&["refine", "compare", "absent.json"]).exits(1).complains(&["cannot read absent.json"]);
    sandbox.write("empty/notes.txt", "");
    sandbox.surety(&["refine", "batch", "empty"]).exits(1).complains(&["no .json files in empty"]);
    sandbox.surety(&["refine", "quick", "--signature", "f"]).exits(2).complains(&["`f` is not of the form"]);
    sandbox.surety(&["refine", "compare", "bad.json", "--timeout=0"]).exits(2);
    sandbox.surety(&["refine", "tui"]).exits(1).complains(&["needs a terminal"]);
}

#[test]
fn a_missing_clang_is_reported_as_json() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(SURETY);
    command.args(["refine", "quick", "--signature", "int f()"]).env("SURETY_CLANG", sandbox.path("absent"));
    let run = Run::from(command.output().unwrap());
    let complaint: Value = serde_json::from_str(&run.exits(1).stderr).unwrap();
    assert_mentions(complaint["error"].as_str().unwrap(), &["does not run as clang"]);
}

#[test]
fn a_search_that_is_cut_short_proves_nothing() {
    let arguments = ["refine", "quick", "--signature", "void f(int n)", "--left-pre", "n > 0", "--right-pre", "n >= 1"];
    let run = Sandbox::new().surety(&[&arguments[..], &["--timeout=1e-9", "--fail-on=unknown"]].concat());
    assert_eq!(verdicts(&run.exits(1).json()), "timeout timeout timeout timeout");
}
