//! `surety verify` on unsafe Rust, on loop contracts and on Rust that is linked with C.

#[path = "../support/marks.rs"]
mod marks;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use support::{Run, Sandbox, assert_mentions};

#[test]
fn undefined_behaviour_is_found() {
    verify("misuse.rs", &[]);
    verify("subtle.rs", &[]);
}

#[test]
fn std_raises_no_alarm() {
    verify("library.rs", &[]);
}

#[test]
fn loop_contracts_overlook_nothing() {
    verify("frames.rs", &[]);
    let run = verify("loops.rs", &[]);
    let assumes_an_end = |name| run.result(name)["assumes"].to_string().contains("termination is not shown");
    assert_eq!(["counts_down", "over_a_range", "history"].map(assumes_an_end), [false, false, true]);
}

#[test]
fn a_proof_states_what_it_takes_for_granted() {
    let run = verify("unchecked.rs", &[]);
    let assumes = |name| run.result(name)["assumes"].to_string();
    assert_mentions(&assumes("bump_forgets_padding"), &["one fixed set of addresses"]);
    assert_mentions(&assumes("makes_invalid"), &["initialised and valid for its type"]);
}

#[test]
fn c_and_rust_call_each_other() {
    let run = verify("foreign.rs", &["--c-lib", case("foreign.c").to_str().unwrap()]);
    assert_mentions(&run.result("overflows_in_c")["violations"][0]["location"].to_string(), &["foreign.c:7"]);
    assert_mentions(&run.result("calls_what_is_missing")["reason"].to_string(), &["`defined_nowhere`"]);
}

#[test]
fn c_that_does_not_compile_is_named() {
    let sandbox = Sandbox::with("#[kani::proof] fn empty() {}");
    sandbox.write("broken.c", "int f(void) { return }");
    sandbox.surety(&["verify", "a.rs", "--c-lib", "broken.c"]).exits(2).complains(&["broken.c:1"]);
    sandbox.surety(&["verify", "a.rs", "--c-lib", "absent.c"]).exits(2).complains(&["absent.c"]);
}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unsafe_code/cases").join(name)
}

/// Requires the verdicts that the file is marked with.
#[track_caller]
fn verify(name: &str, flags: &[&str]) -> Run {
    let path = case(name);
    let run = Sandbox::new().surety(&[&["verify", "--json", "--timeout=300", path.to_str().unwrap()], flags].concat());
    let mistakes = marks::mistakes(&path, &run);
    assert!(mistakes.is_empty(), "{} mistakes:\n{}", mistakes.len(), mistakes.join("\n"));
    run
}
