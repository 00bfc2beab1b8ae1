//! `--prove` and `--assume`.

use crate::support::{Sandbox, assert_mentions, text};

#[test]
fn a_property_is_judged_on_small_integers_and_then_on_all() {
    let code = "fn always(x: i32) -> i32 { x.max(0) }\nfn nearly(x: i32) -> i32 { x.wrapping_abs() }\nfn other() -> bool { true }";
    let sandbox = Sandbox::with(code);
    let run = sandbox.check(&["a.rs", "--prove", "result >= 0"]);
    run.exits(0).has_verdicts(&["always PROVEN", "nearly PROVEN", "other SKIPPED"]);
    assert_eq!(run.result("always")["full_range"]["verdict"], "PROVEN");
    let nearly = run.result("nearly");
    assert_eq!(nearly["full_range"]["verdict"], "VIOLATED");
    assert!(matches!(text(&nearly["full_range"]["witness"][0]), "x = i32::MIN" | "x = -2147483648"), "{nearly}");
    assert_mentions(&nearly["assumes"].to_string(), &["-1000..=1000"]);
    sandbox
        .text(&["a.rs", "--prove", "result >= 0"])
        .prints(&["fails over the full range: nearly(", "holds over the full"]);
}

#[test]
fn a_false_property_or_a_panic_violates_it() {
    let code = "fn less(x: i32) -> i32 { if x == 7 { -1 } else { 0 } }\n/// Panics on zero.\nfn ratio(x: u8) -> i32 { (9 / x).into() }";
    let run = Sandbox::with(code).check(&["a.rs", "--prove", "result >= 0"]);
    run.exits(1).has_verdicts(&["less VIOLATED", "ratio VIOLATED"]);
    assert_eq!(run.result("less")["witness"][0], "x = 7");
    assert_eq!(run.result("ratio")["checks"][0], "attempt to divide by zero");
}

#[test]
fn parameters_mean_their_values_on_entry() {
    let sandbox = Sandbox::with("fn grow(xs: &mut Vec<u8>) -> usize { xs.push(0); xs.len() }");
    sandbox.check(&["a.rs", "--prove", "result == xs.len() + 1"]).exits(0).has_verdicts(&["grow PROVEN"]);
}

#[test]
fn an_undecided_function_spoils_the_proof() {
    let sandbox = Sandbox::with("fn one() -> u32 { 1 }\nfn id() -> u32 { std::process::id() }");
    sandbox.check(&["a.rs", "--prove", "result > 0"]).exits(2).has_verdicts(&["one PROVEN", "id UNSUPPORTED"]);
}

#[test]
fn a_precondition_narrows_the_proof_and_is_listed() {
    let sandbox = Sandbox::with("fn ratio(a: u32, b: u32) -> u32 { a / b }\nfn unrelated(c: u8) -> u8 { c }");
    let run = sandbox.check(&["a.rs", "--assume", "b != 0"]);
    run.exits(0).has_verdicts(&["ratio VERIFIED", "unrelated VERIFIED"]);
    assert_mentions(&run.result("ratio")["assumes"].to_string(), &["b != 0"]);
    assert_mentions(&run.result("unrelated")["notes"].to_string(), &["not assumed", "b != 0"]);
}

#[test]
fn a_precondition_that_nothing_meets_proves_nothing() {
    let sandbox = Sandbox::with("fn ratio(a: u32, b: u32) -> u32 { a / b }");
    for property in [&[][..], &["--prove", "result == 5"]] {
        let run = sandbox.check(&[&["a.rs", "--assume", "b > 5", "--assume", "b < 5"], property].concat());
        run.exits(2).has_verdicts(&["ratio INCONCLUSIVE"]);
        assert_mentions(text(&run.result("ratio")["reason"]), &["vacuous"]);
    }
}
