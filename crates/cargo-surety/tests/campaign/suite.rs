//! Tiers, controls, bad rows and shards.

use crate::{campaign, columns, outcomes, write_table};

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
    ];
    sandbox.write("SUITE.tsv", saved.join("\r\n").replace('|', "\t"));
    sandbox.write("broken/a.c", "int main(void) { return undeclared; }");
    let run = sandbox.surety(&["suite", "per-commit"]);
    run.exits(1).prints(&["--no-such-flag", "undeclared"]).complains(&[
        "SUITE.tsv:5: `nightly` is not a value of `tier`",
        "SUITE.tsv:6: there is no folder `absent`",
        "SUITE.tsv:7: the flags begin with `touch`",
        "SUITE.tsv:8: the row has no `harness`",
    ]);
    assert_eq!(outcomes(&sandbox), ["half pass", "low fail", "low fail", "low fail", " fail", "low fail", "main fail"]);
    assert!(!sandbox.path("c/ran").exists());
}

#[test]
fn a_run_of_nothing_is_no_success() {
    let sandbox = campaign(&["c|half||green|calibration|1|"]);
    sandbox.surety(&["suite", "per-commit"]).exits(2).complains(&["no row to run"]);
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
