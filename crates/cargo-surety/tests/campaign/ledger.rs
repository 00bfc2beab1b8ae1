//! Summaries, updates and rulings.

use crate::support::Sandbox;
use crate::{columns, write_table};
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;

fn with_ledger(rows: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    write_table(&sandbox, "LEDGER.tsv", &[&["oid|name|status|notes"], rows].concat());
    sandbox
}

fn update(sandbox: &Sandbox, results: Value, flags: &[&str]) -> crate::support::Run {
    sandbox.write("results.json", json!({"results": results}).to_string());
    sandbox.surety(&[&["ledger", "update", "results.json"], flags].concat())
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    columns(sandbox, "LEDGER.tsv", &["status"])
}

#[test]
fn the_summary_counts_first_claims_and_names_bad_rows() {
    let sandbox = with_ledger(&[
        "1|a|proved([0,10) + wall above) + tested(fuzzed)|\"a stray mark",
        "2|b|excluded(wall: division)|another\"",
        "3|c|finished|",
        "2|d|candidate|",
        "5|e|divergence(sign of char) + proved(ASCII)|ruling pending",
        "6|f|candidate -> tested|",
    ]);
    let run = sandbox.surety(&["ledger", "summary", "--json"]);
    run.exits(2).complains(&["LEDGER.tsv:4: the status `finished`", "LEDGER.tsv:5: oid 2 is already on line 3"]);
    let summary = run.json();
    assert_eq!(summary["summary"], json!({"proved": 1, "tested": 1, "divergence": 1, "excluded": 1}));
    assert_eq!(summary["exclusions"], json!({"wall": 1}));
    sandbox.surety(&["ledger", "status", "--strict"]).exits(1).prints(&["4 functions", "1 open divergence", "e (5)"]);
}

#[test]
fn an_update_changes_status_cells_and_no_other_byte() {
    let sandbox = Sandbox::new();
    let ledger = |first: &str, second: &str| {
        format!(
            "\u{feff}status\tname\textra\r\n\t\t\r\n\"{first}\"\t\"crc\"\t\"a\nb\"\r\nwhat\tbad\r\n{second}\tdiv\t 5\" "
        )
    };
    sandbox.write("kept/ledger.tsv", ledger("candidate", "in-progress"));
    std::fs::set_permissions(sandbox.path("kept/ledger.tsv"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("kept/ledger.tsv", sandbox.path("LEDGER.tsv")).unwrap();
    let mut reader = std::fs::File::open(sandbox.path("LEDGER.tsv")).unwrap();
    let results = json!([
        {"name": "crc", "verdict": "EQUIVALENT", "bounds": {"elements": 16}, "assumes": ["\"n\" > 0"]},
        {"name": "div", "verdict": "INCONCLUSIVE", "reason": "too hard", "tested": {"inputs": 256, "exhaustive": true}},
    ]);
    update(&sandbox, results.clone(), &["--dry-run"]).prints(&["2 rows would change"]);
    assert_eq!(sandbox.read("LEDGER.tsv"), ledger("candidate", "in-progress"));

    update(&sandbox, results.clone(), &["--memory=512"]).exits(2).complains(&["LEDGER.tsv:5:"]);
    let proved = "proved(up to 16 elements; assumes: \"\"n\"\" > 0; source: crc)";
    let tested =
        "wall(too hard; memory cap 512 MiB; source: div) + tested(differential on all 256 inputs; source: div)";
    assert_eq!(sandbox.read("kept/ledger.tsv"), ledger(proved, tested));
    assert_eq!(sandbox.path("LEDGER.tsv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    // The file was replaced, so one who had it open still sees the whole of the old one.
    assert_eq!(std::io::read_to_string(&mut reader).unwrap(), ledger("candidate", "in-progress"));
    update(&sandbox, results, &["--memory=512"]).prints(&["0 rows changed, and 2 stayed the same"]);
}

#[test]
fn only_a_ruling_closes_a_divergence() {
    let sandbox = with_ledger(&["1|f|proved(by hand)|"]);
    update(&sandbox, json!([{"name": "f", "verdict": "DIVERGENT", "kinds": ["value"], "witness": ["x = -1"]}]), &[])
        .exits(0);
    update(&sandbox, json!([{"name": "f", "verdict": "EQUIVALENT"}]), &[]).exits(0);
    let open = "divergence(open: value on x = -1; source: f)";
    assert_eq!(statuses(&sandbox), [format!("{open} + proved(all inputs; source: f) + proved(by hand)")]);
    sandbox.surety(&["ledger", "set", "f", "proved(again)"]).exits(0);
    assert_eq!(statuses(&sandbox), [format!("{open} + proved(again)")]);
    sandbox.surety(&["ledger", "rule", "1", "pending"]).exits(2).complains(&["what was decided"]);
    sandbox.surety(&["ledger", "summary", "--strict"]).exits(1);

    sandbox.surety(&["ledger", "rule", "1", "fixed in the port"]).exits(0);
    assert_eq!(
        statuses(&sandbox),
        ["proved(again) + divergence(value on x = -1; source: f; ruling: fixed in the port)"]
    );
    sandbox.surety(&["ledger", "summary", "--strict"]).exits(0);
    sandbox.surety(&["ledger", "rule", "1", "twice"]).exits(2).complains(&["no open divergence"]);
}

#[test]
fn a_result_is_never_given_to_a_function_by_a_guess() {
    let sandbox =
        with_ledger(&["1|abs|candidate|", "2|abs|candidate|", "3|neg|candidate|like eq_other; harness=minus"]);
    let results = json!([
        {"name": "eq_abs", "verdict": "PROVEN"},
        {"name": "eq_other", "verdict": "VIOLATED"},
        {"name": "minus", "verdict": "UNSUPPORTED", "reason": "calls pow"},
    ]);
    update(&sandbox, results, &[]).exits(2).complains(&["several functions are called `abs`", "eq_other failed"]);
    assert_eq!(statuses(&sandbox), ["candidate", "candidate", "blocked(calls pow; source: minus)"]);
    update(&sandbox, json!([{"name": "neg", "verdict": "PROVEN", "panics": []}]), &[])
        .exits(2)
        .complains(&["is not the output"]);
}

#[test]
fn the_seven_columns_of_a_kani_runner_are_read() {
    let sandbox = with_ledger(&["1|a|candidate|", "2|b|candidate|"]);
    let results = [
        "family|harness|tier|expected|outcome|wall_s|verdict",
        "f|eq_a|per-commit|green|pass|3|VERIFICATION:- SUCCESSFUL",
        "f|eq_c|per-commit|green|splendid|3|",
        "f|eq_b|per-commit|green|rss-kill|90|NO-VERDICT",
    ];
    write_table(&sandbox, "suite-results.tsv", &results);
    sandbox.surety(&["ledger", "update", "--memory", "6144"]).exits(2).complains(&["suite-results.tsv:3"]);
    let expected =
        ["proved(bounds not recorded; source: f/eq_a)", "wall(out of memory; memory cap 6144 MiB; source: f/eq_b)"];
    assert_eq!(statuses(&sandbox), expected);
}
