//! Tiers, controls, bad rows and shards, and the way from harnesses and pairs to the ledger.

use crate::support::{Run, SURETY, assert_mentions};
use crate::{campaign, columns, outcomes, script, write_table};

const HARNESSES: &str = r#"
#[cfg(kani)]
mod proofs {
    #[kani::proof] fn eq_half() { let x: u32 = kani::any(); assert!(x / 2 == x >> 1); }
    #[kani::proof] fn eq_half_control() { let x: u32 = kani::any(); assert!(x / 2 == x / 3, "sides differ"); }
    #[kani::proof] fn eq_third() { let x: u8 = kani::any(); kani::cover!(x / 3 > 90); assert!(x / 3 <= x); }
    #[kani::proof] fn empty() { let x: u8 = kani::any(); kani::assume(x > 9 && x < 3); assert!(x == 0); }
    #[kani::proof] #[kani::unwind(2)] fn short() { let mut x: u8 = kani::any(); while x > 0 { x -= 1; } }
}
"#;

#[test]
fn harnesses_of_a_family_share_a_build_and_reach_the_ledger() {
    let sandbox = campaign(&[
        "rust|eq_half|-Z c-ffi --c-lib ../shared/<FAMILY>.c --solver kissat|green|per-commit|0.1-2|",
        "rust|proofs::eq_third|-Z stubbing --c-lib ../shared/rust.c --exact (was slow)|green|release-gate|?|ledger=7",
        "rust|eq_half_control|--c-lib ../shared/rust.c|must-fail|defect-witness|?|fails-on=\"sides differ\"",
        "rust|empty|--c-lib ../shared/rust.c|green|calibration|40|",
        "rust|short|--c-lib ../shared/rust.c|wall-recorded|calibration|?|",
        "rust|eq_hal|--c-lib ../shared/rust.c|green|per-commit|1|",
    ]);
    sandbox.write("rust/Cargo.toml", "[package]\nname = \"family\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    sandbox.write("rust/src/lib.rs", HARNESSES);
    sandbox.write("shared/rust.c", "unsigned c_half(unsigned x) { return x / 2; }");
    // Each process of the suite has a feed of its own.
    let log = format!("echo \"$SURETY_SUITE_FEED\" >> '{}'\nexec rustc \"$@\"", sandbox.path("log").display());
    let mut suite = sandbox.command(SURETY);
    let run = Run::from(suite.args(["suite", "all"]).env("RUSTC", script(&sandbox, "rustc", &log)).output().unwrap());
    run.exits(1).prints(&["rust/empty (line 5)  VACUOUS", "no harness matches `eq_hal`", "1 cover not satisfied"]);
    let expected = [
        "eq_half pass",
        "proofs::eq_third pass",
        "eq_half_control expected-fail-ok",
        "empty fail",
        "short wall-ok",
        "eq_hal fail",
    ];
    assert_eq!(outcomes(&sandbox), expected);
    assert_eq!(sandbox.read("log").lines().collect::<std::collections::HashSet<_>>().len(), 1);

    write_table(
        &sandbox,
        "LEDGER.tsv",
        &["oid|name|status", "6|half|candidate", "7|one_third|untriaged", "8|short|candidate"],
    );
    sandbox.surety(&["ledger", "update"]).exits(0).complains(&["rust/empty"]);
    let statuses = columns(&sandbox, "LEDGER.tsv", &["status"]);
    assert_mentions(&statuses[0], &["proved(the inputs of its harness", "source: rust/eq_half)"]);
    assert_mentions(&statuses[1], &["proved(", "1 cover not satisfied; source: rust/proofs::eq_third)"]);
    assert_mentions(&statuses[2], &["wall(", "memory cap 6144 MiB, time cap 600 s"]);
}

#[test]
fn a_tier_runs_its_rows_with_the_controls_and_flags_what_is_out_of_date() {
    let sandbox = campaign(&[
        "c|half||green|per-commit|1|",
        "c|low||wall-recorded|calibration|?|",
        "c|wrong||must-fail|calibration|?|fails-on=postcondition",
        "c|gone||missing|per-commit|?|",
        "c|half||unmeasured|unmeasured|?|",
        "c|wrong||unmeasured|unmeasured|?|",
    ]);
    sandbox
        .surety(&["suite", "per-commit"])
        .exits(0)
        .prints(&["3 rows: 1 pass, 1 expected-fail-ok, 1 skipped-missing"]);
    let results = sandbox.read("suite-results.tsv");
    assert!(results.starts_with("family\tharness\ttier\texpected\toutcome\twall_s\tverdict\t"), "{results}");
    let verdicts = ["VERIFICATION:- SUCCESSFUL", "VERIFICATION:- FAILED", "NO-VERDICT"];
    assert_eq!(columns(&sandbox, "suite-results.tsv", &["verdict"]), verdicts);

    sandbox.surety(&["suite", "all", "--strict"]).exits(1).prints(&["c/low (line 3)  the wall now solves"]);
    assert_eq!(outcomes(&sandbox), ["half pass", "low wall-solved", "wrong expected-fail-ok", "gone skipped-missing"]);
    sandbox.surety(&["suite", "measure"]).exits(0).prints(&["promote it to green"]);
    assert_eq!(outcomes(&sandbox), ["half unmeasured-green", "wrong unmeasured-failed"]);
}

#[test]
fn a_control_that_passes_fails_the_run_and_keeps_proofs_out_of_the_ledger() {
    let sandbox = campaign(&["c|half||green|per-commit|1|", "c|low||must-fail|defect-witness|?|"]);
    sandbox.surety(&["suite", "per-commit"]).exits(1).prints(&["a control that must fail is PROVEN"]);
    assert_eq!(outcomes(&sandbox), ["half pass", "low vacuous-pass"]);
    write_table(&sandbox, "LEDGER.tsv", &["name|status", "half|candidate", "low|candidate"]);
    sandbox.surety(&["ledger", "update"]).complains(&["a control of the family did not fail", "c/half"]);
    assert_eq!(columns(&sandbox, "LEDGER.tsv", &["status"]), ["candidate"; 2]);
}

#[test]
fn bad_rows_are_named_by_line_and_the_rest_run() {
    let sandbox = campaign(&[]);
    let saved = [
        "\u{feff}\"family\"|\"harness\"|\"flags\"|\"expected\"|\"tier\"|\"time_s\"|\"notes\"",
        "||||||",
        "\"c\"|\"half\"|\"\"|\"green\"|\"per-commit\"|0,5|\"two\nlines\"",
        "c|low||green|nightly|1|",
        "absent|low||green|per-commit|1|",
        "c|low|touch ran|green|per-commit|1|",
        "c low green per-commit",
        "c|low|--no-such-flag|must-fail|defect-witness|1|",
        "broken|main||wall-recorded|per-commit|1|",
        "|wrong||green|per-commit|1|",
    ];
    sandbox.write("SUITE.tsv", saved.join("\r\n").replace('|', "\t"));
    sandbox.write("broken/a.c", "int main(void) { return undeclared; }");
    let run = sandbox.surety(&["suite", "per-commit"]);
    run.exits(1).prints(&["--no-such-flag", "undeclared"]).complains(&[
        "SUITE.tsv:5: `nightly` is not a value of `tier`",
        "SUITE.tsv:6: there is no folder `absent`",
        "SUITE.tsv:7: the flags begin with `touch`",
        "SUITE.tsv:8: the row has no `harness`",
        "SUITE.tsv:11: a row with no family is skipped",
    ]);
    assert_eq!(outcomes(&sandbox), ["half pass", "low fail", "low fail", "low fail", " fail", "low fail", "main fail"]);
    assert!(!sandbox.path("c/ran").exists());
}

#[test]
fn a_run_of_nothing_is_no_success() {
    let sandbox = campaign(&["c|half||green|calibration|1|"]);
    sandbox.surety(&["suite", "per-commit"]).exits(2).complains(&["no row to run"]);
    sandbox.surety(&["suite", "all", "--results", "SUITE.tsv"]).exits(2).complains(&["it is left alone"]);
    sandbox.surety(&["suite", "all", "--family", "d"]).exits(2).complains(&["no family `d`"]);
    sandbox.surety(&["suite", "all", "--manifest", "c"]).exits(2).complains(&["there is no c/SUITE.tsv"]);
}

#[test]
fn shards_join_only_when_they_are_all_of_one_run() {
    let sandbox = campaign(&["c|half||green|per-commit|1|", "c|wrong||green|per-commit|1|"]);
    let [first, second] = ["suite-results.1-of-2.tsv", "suite-results.2-of-2.tsv"];
    sandbox.surety(&["suite", "all", "--shard", "1/2"]).exits(0);
    sandbox.surety(&["suite", "all", "--shard", "2/2"]).exits(1);
    sandbox.surety(&["suite", "merge", first]).exits(2).complains(&["a shard is missing"]);
    sandbox.surety(&["suite", "merge", first, first]).exits(2).complains(&["both hold c/half"]);
    sandbox.surety(&["merge", second, first]).exits(1).prints(&["2 rows: 1 pass, 1 fail"]);
    assert_eq!(outcomes(&sandbox), ["half pass", "wrong fail"]);

    sandbox.write("c/a.h", "");
    sandbox.surety(&["suite", "all", "--shard", "1/2"]).exits(0);
    sandbox.surety(&["suite", "merge", first, second]).exits(2).complains(&["not shards of one run"]);
}
