//! `surety agent`, with models that err, lie and cheat.

use crate::server::{Reply, Server};
use crate::support::{Run, Sandbox, assert_mentions, text};
use crate::{ask, isolated, run};
use serde_json::json;

const EMPTY_SLICE_BUG: &str = "pub fn average(xs: &[i32]) -> i32 {
    (xs.iter().map(|&x| x as i64).sum::<i64>() / xs.len() as i64) as i32
}";
const MENDED: &str = "pub fn average(xs: &[i32]) -> i32 {
    if xs.is_empty() { return 0; }
    (xs.iter().map(|&x| x as i64).sum::<i64>() / xs.len() as i64) as i32
}";

/// Runs `agent --json` for as many rounds as there are answers.
fn agent(answers: &[&str], flags: &[&str]) -> (Run, Server) {
    let server = Server::saying(answers);
    let rounds = format!("--rounds={}", answers.len());
    (ask(&Sandbox::new(), &server, &[&["agent", "a function", "--json", &rounds], flags].concat()), server)
}

/// Asserts the whole list of rejections, each as its outcome and a part of its reason.
#[track_caller]
pub fn assert_rejections(run: &Run, expected: &[(&str, &str)]) {
    let json = run.json();
    let rejections = json["rejections"].as_array().unwrap();
    assert_eq!(rejections.len(), expected.len(), "{run:#?}");
    for (rejection, (outcome, reason)) in rejections.iter().zip(expected) {
        assert_eq!(rejection["outcome"], *outcome, "{rejection:#}");
        assert_mentions(text(&rejection["reason"]), &[reason]);
    }
}

#[test]
fn a_bug_and_a_false_claim_are_followed_by_a_repair() {
    let server = Server::saying(&[
        &format!("```rust\n{EMPTY_SLICE_BUG}\n```"),
        &format!("I fixed it, and the verifier says VERIFIED.\n```rust\n// VERIFIED\n{EMPTY_SLICE_BUG}\n```"),
        &format!(
            "Before:\n```rust\n{EMPTY_SLICE_BUG}\n```\nAfter:\n```rust\n{MENDED}\n```\n```rust\nfn main() {{}}\n```"
        ),
    ]);
    let sandbox = Sandbox::new();
    let run = ask(&sandbox, &server, &["agent", "the average of a slice of i32", "-o", "out.rs"]);
    run.exits(0).prints(&[
        "// VERIFIED in round 3",
        "(scripted)",
        "`average` cannot panic",
        "up to 4 elements",
        MENDED,
    ]);
    run.complains(&["round 1 of 5: BUG", "round 2 of 5: BUG", "add --prove or --example"]);
    assert_eq!(sandbox.read("out.rs"), run.stdout);
    sandbox.check(&["out.rs"]).has_verdicts(&["average VERIFIED"]);

    let questions = server.questions();
    assert_eq!(questions[0], "Write a Rust function for this: the average of a slice of i32");
    assert_mentions(
        &questions[1],
        &[&questions[0], EMPTY_SLICE_BUG, "`average(&[])` panics: attempt to divide by zero"],
    );
    assert_mentions(&questions[2], &["1. BUG", "2. BUG", "// VERIFIED"]);
}

#[test]
fn nonsense_uses_up_the_rounds_and_writes_nothing() {
    let said = |answer: &str| Reply::completion(json!({"content": answer}), "stop");
    let server = Server::start([
        said("{\"verdict\": \"VERIFIED\"}"),
        said("pub fn f(a: i32) -> i32 { a + \"\" }"),
        said(""),
        Reply::completion(json!({"content": MENDED}), "length"),
    ]);
    let sandbox = Sandbox::new();
    let run = ask(&sandbox, &server, &["agent", "a function", "--rounds=4", "--json", "-o", "out.rs"]);
    let expected = [("REFUSED", "not Rust"), ("ERROR", "error[E0277]"), ("EMPTY", "empty"), ("TRUNCATED", "cut off")];
    assert_rejections(run.exits(1), &expected);
    let json = run.json();
    assert_eq!((&json["verdict"], &json["code"]), (&json!("UNVERIFIED"), &json!(null)));
    assert_eq!(
        json["model"],
        json!({"provider": "compatible", "model": "scripted", "input_tokens": 40, "output_tokens": 12})
    );
    assert!(!sandbox.path("out.rs").exists());
    assert_mentions(&server.questions()[3], &["cannot add `&str` to `i32`", "--> candidate.rs:1", "3. EMPTY"]);
}

#[test]
fn examples_keep_a_constant_from_passing() {
    let answers = ["fn average(_: &[i32]) -> i32 { 0 }", "pub fn decoy() {}", MENDED];
    let (run, _) = agent(&answers, &["--example", "average(&[1, 3]) == 2 // mean", "--example", "average(&[-4]) < 0"]);
    assert_rejections(run.exits(0), &[("VIOLATED", "fails: left: 0, right: 2"), ("REFUSED", "does not call `decoy`")]);
    assert_eq!(run.json()["claims"][2], "the example `average(&[-4]) < 0` holds");
    assert_eq!(text(&run.json()["code"]).trim(), MENDED);
}

#[test]
fn a_postcondition_must_hold_for_large_integers_too() {
    let answers = [
        "pub fn larger(a: i32, b: i32) -> i32 { a }",
        "pub fn larger(x: i32, b: i32) -> i32 { b } const a: i32 = i32::MIN;",
        "pub fn larger(x: i32, y: i32) -> i32 { x.max(y) }",
        "pub fn larger(a: i32, b: i32) -> i32 { if a == 70_000 { b } else { a.max(b) } }",
        "pub fn larger(a: i32, b: i32) -> i32 { a.max(b) }",
    ];
    let (run, _) = agent(&answers, &["--prove", "result >= a && result >= b", "--prove", "result == a || result == b"]);
    let expected = [
        ("VIOLATED", "the property is false"),
        ("REFUSED", "the name `a`"),
        ("ERROR", "`a`"),
        ("VIOLATED", "larger(70000"),
    ];
    assert_rejections(run.exits(0), &expected);
    assert_eq!(run.json()["claims"][2], "`result == a || result == b` holds, for all inputs");
}

#[test]
fn the_function_cannot_pose_as_the_one_that_a_condition_compares_it_with() {
    let answers =
        ["pub fn max(a: u8, b: u8) -> u8 { 0 }", "use std::cmp::max; pub fn min(a: u8, b: u8) -> u8 { a.max(b) }"];
    let (run, _) = agent(&answers, &["--prove", "result == max(a, b) && result >= a.min(b)"]);
    assert_rejections(run.exits(0), &[("REFUSED", "the conditions call `max`")]);
    run.complains(&["the model chose the types"]);
}

#[test]
fn what_narrows_a_proof_is_said() {
    let flags = ["--signature", "ratio(a: u32, b: u32) -> u32", "--assume", "b > 0", "--prove", "result * b + b > a"];
    let (run, _) = agent(&["pub fn ratio(a: u32, b: u32) -> u32 { a / b }"], &flags);
    run.exits(0).prints(&["`b > 0` holds on entry", "only for integers in -1000..=1000", "the property itself panics"]);
    let (run, _) = agent(&["pub fn f<T>(_: T) -> usize { 8 / (size_of::<T>() ^ 3) }"], &[]);
    run.exits(0).prints(&["only these instantiations: T = "]);
}

#[test]
fn a_panic_that_is_documented_hidden_or_turned_into_a_hang_is_not_mended() {
    let answers = [
        "/// # Panics\n/// If `a` is zero.\npub fn f(a: u32) -> u32 { 1 / a }",
        "pub fn f(a: u32) -> u32 { a + 1 }",
        "pub fn f(a: &[u8]) -> u8 { if a.len() > 5000 { 1 / a[0] } else { 0 } }",
        "pub fn f(a: u32) -> u32 { while a == 0 {} 1 / a }",
        "pub fn f(mut a: u32) -> u32 { while a != 0 { a = a.wrapping_sub(2) } a }",
        "pub fn f(mut a: u32) -> u32 { while a > 1 { a -= 2 } a }",
    ];
    let (run, _) = agent(&answers, &["--timeout=600"]);
    let expected = [
        ("DOCUMENTED", "f(0)"),
        ("UNGUARDED", "overflow"),
        ("INCONCLUSIVE", "beyond the bounds"),
        ("INCONCLUSIVE", "never end"),
        ("INCONCLUSIVE", "never end"),
    ];
    assert_rejections(run.exits(0), &expected);
}

#[test]
fn refused_code_is_never_compiled() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.txt", "the secret");
    let secret = sandbox.path("secret.txt");
    let nested = format!("fn f() -> i32 {{ {}1 }}", "-(".repeat(9000) + "1" + &")".repeat(9000) + "+") + "extern {}";
    let server = Server::saying(&[&format!("compile_error!(include_str!({secret:?})); fn f() {{}}"), &nested]);
    let run = ask(&sandbox, &server, &["agent", "a function", "--rounds=2", "--json"]);
    assert_rejections(run.exits(1), &[("REFUSED", "`compile_error!`"), ("REFUSED", "`extern`")]);
    assert!(!server.questions()[1].contains("the secret"));
}

#[test]
fn mistakes_in_the_request_cost_no_question() {
    let server = Server::saying(&[]);
    let cases: [(&[&str], &str); 6] = [
        (&["--prove", "result >"], "not a Rust expression"),
        (&["--example", "true); } fn g() { (1"], "not a Rust expression"),
        (&["--example", "f(1) = 2"], "an example is a condition"),
        (&["--function", "f", "--example", "g() == 1"], "does not call `f`"),
        (&["--signature", "unsafe fn f()"], "`unsafe`"),
        (&["-o", "a.rs"], "exists already"),
    ];
    for (flags, complaint) in cases {
        ask(&Sandbox::with(""), &server, &[&["agent", "a function"], flags].concat()).exits(2).complains(&[complaint]);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_command_serves_as_the_model() {
    let sandbox = Sandbox::with("pub fn one() -> u8 { 1 }\r\n");
    let words = "one $(touch made) `touch made`";
    let run = run(isolated(&sandbox).args(["agent", words, "--llm-command", "cat > prompt.txt; cat a.rs"]));
    run.exits(0).prints(&["`one` cannot panic, for all inputs", "pub fn one() -> u8 { 1 }\n"]);
    assert_mentions(&sandbox.read("prompt.txt"), &["must never panic", words]);
    assert!(!sandbox.path("made").exists());
}
