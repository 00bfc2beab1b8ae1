//! Tests, SARIF, GitHub annotations and HTML.

use crate::MIXED;
use crate::support::{Run, Sandbox, assert_mentions};
use serde_json::{Value, json};

/// Its source, message and name are each meant to break out of a format.
const HOSTILE: &str = "fn f() { panic!(\"<script>alert(1)</script> 100%\\n::stop-commands::x\") } // </pre><img src=x>";

#[test]
fn emitted_tests_fail_until_the_panics_are_mended() {
    let code = format!("{MIXED}{HOSTILE}\nmod inner {{ pub fn ratio(x: u8) -> u8 {{ 1 / x }} }}\n");
    let sandbox = Sandbox::with(&code);
    let tests = sandbox.text(&["--emit-tests", "a.rs"]).exits(1).stdout.clone();
    for _ in 0..2 {
        sandbox.text(&["a.rs", "--emit-tests", "witnesses.rs"]).exits(1).prints(&["6 functions"]);
    }
    assert_eq!((sandbox.read("witnesses.rs"), sandbox.read("a.rs")), (tests.clone(), code.clone()));
    let test = |code: &str| {
        Run::from(sandbox.command(sandbox.rustc(&format!("{code}{tests}"), &["--test"])).output().unwrap())
    };
    test(&code).prints(&["1 passed; 4 failed"]);
    test(&code.replace("a / b", "a.checked_div(b).unwrap_or(0)")).prints(&["2 passed; 3 failed"]);
}

#[test]
fn tests_of_private_functions_go_into_their_own_module() {
    let code = |inner: &str, outer: &str| {
        format!("mod inner {{ fn hidden(x: u8) -> u8 {{ 1 / x }}\n{inner} }}\nfn top() {{ panic!() }}\n{outer}")
    };
    let sandbox = Sandbox::with(code("", ""));
    let tests = sandbox.text(&["a.rs", "--emit-tests"]).stdout;
    let (outer, inner) = tests.split_at(tests.rfind("// This belongs").unwrap());
    assert_mentions(inner, &["the module that defines `inner::hidden`"]);
    let program = sandbox.rustc(&code(inner, outer), &["--test"]);
    Run::from(sandbox.command(program).output().unwrap()).prints(&["0 passed; 2 failed"]);
}

#[test]
fn sarif_locates_each_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("my code.rs", format!("{MIXED}async fn later() {{}}"));
    sandbox.text(&["--sarif", "out/surety.sarif"]).exits(1);
    let sarif: Value = serde_json::from_str(&sandbox.read("out/surety.sarif")).unwrap();
    assert_eq!(sarif["version"], "2.1.0");
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let brief = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        json!([result["ruleId"], result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]])
    };
    let file = "my%20code.rs";
    let expected =
        json!([["BUG", "error", file, 1], ["UNGUARDED", "warning", file, 2], ["UNSUPPORTED", "note", file, 6]]);
    assert_eq!(results.iter().map(brief).collect::<Value>(), expected);
}

#[test]
fn annotations_keep_to_their_line() {
    let sandbox = Sandbox::new();
    sandbox.write("a,b.rs", HOSTILE);
    let run = sandbox.text(&["--github"]);
    let commands: Vec<_> = run.stdout.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let [command] = commands[..] else { panic!("{commands:?}") };
    assert_mentions(command, &["::error file=a%2Cb.rs,line=1,col=10,", "100%25%0A::stop-commands::x", "call: f()"]);
    sandbox.check(&["--github"]).has_verdicts(&["f BUG"]).complains(&[command]);
}

#[test]
fn html_stands_alone_and_keeps_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("<b>.rs", format!("{MIXED}{HOSTILE}"));
    sandbox.text(&["--html", "report.html"]).exits(1);
    let html = sandbox.read("report.html");
    assert_mentions(
        &html,
        &["ratio(0, 0)", "&lt;script&gt;", "&lt;/pre&gt;&lt;img", "&lt;b&gt;.rs", "<mark>a / b</mark>"],
    );
    for live in ["<script", "<img", "<link", "href=", "url("] {
        assert!(!html.contains(live), "{live}");
    }
}
