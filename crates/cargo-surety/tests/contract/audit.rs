//! The hash-chained log.

use crate::support::{Run, SURETY, Sandbox, text};
use crate::{DEPOSIT, binding};
use serde_json::{Value, json};
use std::process::Stdio;

const CHECK: [&str; 5] = ["contract", "check", "b.json", "--json", "--log=log"];

pub fn check(sandbox: &Sandbox) -> Run {
    sandbox.surety(&CHECK)
}

/// A sandbox whose file `log` has so many entries.
pub fn logged(entries: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("b.json", binding(&[DEPOSIT], "solvency").to_string());
    for _ in 0..entries {
        check(&sandbox).exits(0);
    }
    sandbox
}

fn audit(sandbox: &Sandbox) -> Run {
    sandbox.surety(&["contract", "audit", "--log=log"])
}

fn sha256(text: &str) -> String {
    <sha2::Sha256 as sha2::Digest>::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn twenty_concurrent_runs_leave_one_valid_log() {
    let sandbox = logged(0);
    let start = |_| sandbox.command(SURETY).args(CHECK).stdout(Stdio::null()).spawn().unwrap();
    for mut child in Vec::from_iter((0..20).map(start)) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(audit(&sandbox).exits(0).json()["entries"], 20);
}

#[test]
fn an_entry_hashes_the_compact_binding_and_its_own_sorted_fields() {
    let sandbox = logged(0);
    let rest = r#""model":"erc20_pool","functions":[{"name":"é","guards":[],"effects":[]}],"invariants":["backing"]"#;
    sandbox.write("b.json", format!(r#"{{ "z": [2.0, 1e21, 1e-7, -0, "\u001f"], {rest}, "10": 1, "9": 2 }}"#));
    let report = check(&sandbox).exits(0).json();
    let mut entry: Value = serde_json::from_str(&sandbox.read("log")).unwrap();
    let compact = format!(r#"{{"9":2,"10":1,"z":[2,1e+21,1e-7,0,"\u001f"],{rest}}}"#);
    assert_eq!((text(&entry["binding"]), text(&entry["contract_sha256"])), (&*compact, &*sha256(&compact)));
    assert_eq!((&entry["entry_id"], text(&entry["timestamp"]).len()), (&report["auditEntryId"], 24));
    let hash = entry.as_object_mut().unwrap().remove("hash").unwrap();
    assert_eq!(hash, sha256(&format!("{}{entry}", "0".repeat(64))));
}

#[test]
fn an_edit_or_a_removal_is_located() {
    let sandbox = logged(2);
    let log = sandbox.read("log");
    let (first, second) = log.split_once('\n').unwrap();
    sandbox.write("log", format!("{first}\n{}", second.replace("proved", "unknown")));
    assert_eq!(
        audit(&sandbox).exits(2).json(),
        json!({"valid": false, "broken_at": 1, "error": "hash mismatch at entry 1", "log": "log"})
    );
    sandbox.write("log", second);
    audit(&sandbox).exits(2).prints(&["prev_hash mismatch at entry 0"]);
}

#[test]
fn a_torn_last_line_is_reported_and_then_set_aside() {
    let sandbox = logged(1);
    let whole = sandbox.read("log");
    sandbox.write("log", format!("{whole}{}", &whole[..40]));
    audit(&sandbox).exits(2).prints(&["torn or damaged line at entry 1"]);
    check(&sandbox).exits(0).complains(&["log.torn"]);
    assert_eq!(sandbox.read("log.torn").trim_end(), &whole[..40]);
    sandbox.write("log", sandbox.read("log").trim_end());
    check(&sandbox).exits(0);
    assert_eq!(audit(&sandbox).exits(0).json()["entries"], 3);
}

#[test]
fn a_file_that_is_no_log_is_left_alone() {
    let sandbox = logged(0);
    for notes in ["my\nnotes\n", "one line"] {
        sandbox.write("log", notes);
        check(&sandbox).exits(2).prints(&["proved"]).complains(&["not logged"]);
        assert_eq!(sandbox.read("log"), notes);
    }
}

#[test]
fn the_log_is_at_the_root_of_the_project_unless_the_environment_says() {
    let sandbox = logged(0);
    sandbox.write("foundry.toml", "");
    sandbox.write("src/a.sol", "");
    let mut command = sandbox.command(SURETY);
    command.current_dir(sandbox.path("src")).args(["contract", "check", "../b.json"]);
    Run::from(command.env_remove("COUNTERFLOW_AUDIT").output().unwrap()).exits(0);
    Run::from(command.env("COUNTERFLOW_AUDIT", "../log").output().unwrap()).exits(0);
    assert_eq!([sandbox.read("audit.jsonl").lines().count(), sandbox.read("log").lines().count()], [1, 1]);
}
