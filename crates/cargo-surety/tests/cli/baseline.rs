//! With a baseline, only new findings fail.

use crate::MIXED;
use crate::support::Sandbox;

const WITH_BASELINE: &[&str] = &["a.rs", "--baseline=surety-baseline.json", "--fail-on=inconclusive"];

#[test]
fn old_findings_pass_wherever_they_move_and_new_ones_fail() {
    let old = format!("{MIXED}async fn later() {{}}\n");
    let sandbox = Sandbox::with(&old);
    sandbox.text(&["a.rs", "--write-baseline"]).exits(0);
    sandbox.write("a.rs", format!("\n\n{}", old.replace("fn ratio", "    fn  ratio")));
    let run = sandbox.text(WITH_BASELINE);
    run.exits(0).prints(&["attempt to divide by zero (in the baseline)", "the baseline accepts 2 panics"]);
    assert!(!run.stdout.contains("-->"), "{}", run.stdout);

    sandbox.write("a.rs", format!("{old}fn fresh(x: u8) -> u8 {{ 1 / x }}"));
    sandbox.text(WITH_BASELINE).exits(1).prints(&["`fresh` can panic"]);
    sandbox.write("a.rs", format!("{old}async fn fresh() {{}}"));
    sandbox.text(WITH_BASELINE).exits(1);
    sandbox.write("a.rs", old.replace("a / b", "a / (b ^ 1)"));
    sandbox.text(WITH_BASELINE).exits(1);
}

#[test]
fn a_copied_line_or_a_worse_overflow_is_new() {
    let code = |offset: &str, lines| {
        let line = "    x = 9 / (x ^ 1);\n".repeat(lines);
        format!("const OFFSET: i32 = {offset};\nfn add(x: i32) -> i32 {{ x + OFFSET }}\nfn f(mut x: u8) {{\n{line}}}")
    };
    let sandbox = Sandbox::with(code("1", 1));
    sandbox.text(&["--write-baseline", "a.rs"]).exits(0);
    sandbox.text(WITH_BASELINE).exits(0);
    sandbox.write("a.rs", code("1", 2));
    sandbox.text(WITH_BASELINE).exits(1).prints(&["`f` can panic"]);
    sandbox.write("a.rs", code("i32::MAX", 1));
    sandbox.text(WITH_BASELINE).exits(1).prints(&["`add` can panic"]);
}

#[test]
fn a_baseline_that_cannot_be_trusted_is_an_error() {
    let sandbox = Sandbox::with(MIXED);
    sandbox.text(WITH_BASELINE).exits(2).complains(&["surety-baseline.json", "--write-baseline"]);
    sandbox.write("surety-baseline.json", "{\"version\": 1, \"panics\": [");
    sandbox.text(WITH_BASELINE).exits(2).complains(&["not a baseline"]);
    sandbox.write("surety-baseline.json", "{\"version\": 2}");
    sandbox.text(WITH_BASELINE).exits(2).complains(&["version 2"]);
}

#[test]
fn writing_one_destroys_neither_code_nor_a_whole_baseline() {
    let sandbox = Sandbox::with(MIXED);
    sandbox.text(&[".", "--write-baseline", "a.rs"]).exits(2).complains(&["a.rs"]);
    assert_eq!(sandbox.read("a.rs"), MIXED);
    sandbox.text(&["a.rs", "--write-baseline", "known.json"]).exits(0);
    let whole = sandbox.read("known.json");
    sandbox.write("a.rs", "fn broken(");
    sandbox.text(&["a.rs", "--write-baseline", "known.json"]).exits(2).complains(&["known.json was not written"]);
    assert_eq!(sandbox.read("known.json"), whole);
}
