//! `--certify` in `check`, `verify` and `equiv`.

mod support;

use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use support::{Run, SURETY, Sandbox, assert_mentions, text};

const FUNCTIONS: &str = "\
fn middle(low: u32, high: u32) -> u32 { if low <= high { low + (high - low) / 2 } else { 0 } }
fn sum(a: i32, b: i32) -> i32 { a + b }
fn ratio(a: u32, b: u32) -> u32 { a / b }
";
const HARNESS: &str = "#[kani::proof] fn digit() { let x: u32 = kani::any(); assert!(x % 10 + 1 <= 10); }\n";
const PROGRAM: &str = "\
#include <assert.h>
unsigned nondet_unsigned(void);
int main(void) { unsigned x = nondet_unsigned(); if (x < 100) assert(x * 2 < 200); }
";
/// Each command, with the name and verdict of its proof.
const COMMANDS: [(&[&str], &str, &str); 5] = [
    (&["check", "--no-cache", "--function=middle", "a.rs"], "middle", "VERIFIED"),
    (&["check", "--no-cache", "--prove=result < 10", "right.rs"], "digit", "PROVEN"),
    (&["verify", "harness.rs"], "digit", "PROVEN"),
    (&["verify", "main.c"], "main", "PROVEN"),
    (&["equiv", "left.c", "right.rs"], "digit", "EQUIVALENT"),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(FUNCTIONS);
    sandbox.write("harness.rs", HARNESS);
    sandbox.write("main.c", PROGRAM);
    sandbox.write("left.c", "unsigned digit(unsigned x) { return x - x / 10 * 10; }\n");
    sandbox.write("right.rs", "pub fn digit(x: u32) -> u32 { x % 10 }\n");
    sandbox
}

/// Runs with a shell script in the place of Z3.
fn with_z3(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> Run {
    sandbox.write("bin/z3", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(sandbox.path("bin/z3"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let flags = ["--certify", "--json", "--timeout=600"];
    sandbox.command(SURETY).env("PATH", path).args(arguments).args(flags).output().unwrap().into()
}

fn answering(answer: &str) -> String {
    let each_question = format!("while read -r line; do case $line in '(check-sat'*) echo '{answer}';; esac; done");
    format!("[ \"$1\" = -version ] && exit\n{each_question}")
}

fn steps(result: &Value, kind: &str) -> u64 {
    result["certificate"][kind].as_u64().unwrap_or_else(|| panic!("{result:#}"))
}

#[test]
fn each_command_certifies_its_proofs() {
    let sandbox = sandbox();
    for (command, name, verdict) in COMMANDS {
        let arguments = [command, &["--certify", "--timeout=600"]].concat();
        sandbox.surety(&arguments).exits(0).prints(&[verdict, "certified: ", "1 of 1 proof certified in full"]);
        let result = sandbox.surety(&[&arguments[..], &["--json"]].concat()).result(name);
        let parts = result["certificate"]["parts"].as_object().unwrap().values();
        assert_eq!(parts.map(|part| part["checked"].as_u64().unwrap()).sum::<u64>(), steps(&result, "checked"));
        assert!(steps(&result, "checked") > 0 && result["certificate"]["complete"] == true, "{result:#}");
    }
}

#[test]
fn a_failed_check_leaves_the_verdict_undecided() {
    let sandbox = sandbox();
    for (command, name, _) in COMMANDS {
        let result = with_z3(&sandbox, &answering("sat"), command).exits(2).result(name);
        assert_eq!((text(&result["verdict"]), steps(&result, "failed")), ("INCONCLUSIVE", 1));
        assert_mentions(text(&result["reason"]), &["a fault in Surety", text(&result["certificate"]["fault"])]);
        assert!(result["full_range"].is_null());
    }
}

#[test]
fn only_a_plain_answer_counts_as_a_check() {
    let sandbox = sandbox();
    for script in [answering("unknown"), answering("(error \"no\")\nunsat"), "exit".to_owned()] {
        let result = with_z3(&sandbox, &script, &["verify", "main.c"]).exits(0).result("main");
        assert_eq!((steps(&result, "checked"), &result["certificate"]["complete"]), (0, &Value::Bool(false)));
        assert!(steps(&result, "unchecked") > 0);
    }
}

#[test]
fn it_refuses_to_start_without_z3() {
    let sandbox = sandbox();
    for (command, ..) in COMMANDS {
        with_z3(&sandbox, "exit 127", command).exits(2).complains(&["--certify needs a working `z3`"]);
    }
}

#[test]
fn stored_verdicts_without_a_certificate_are_not_used() {
    // A name of its own keeps what earlier runs of this test stored from being found.
    let sandbox = sandbox();
    let file = format!("f{}.rs", fastrand::u64(..));
    sandbox.write(&file, FUNCTIONS);
    let check = |flags: &[&str]| {
        let run = sandbox.surety(&[&["check", "--json", "--timeout=600", &file], flags].concat());
        run.has_verdicts(&["middle VERIFIED", "sum UNGUARDED", "ratio BUG"]);
        let state = |result: &Value| (result["cached"] == true, result["certificate"]["complete"] == true);
        run.results().iter().map(state).collect::<Vec<_>>()
    };
    assert_eq!(check(&[]), [(false, false); 3]);
    assert_eq!(check(&["--certify"]), [(false, true), (false, true), (false, false)]);
    assert_eq!(check(&["--certify"]), [(true, true), (true, true), (true, false)]);
    assert_eq!(check(&[]), [(true, false); 3]);
}
