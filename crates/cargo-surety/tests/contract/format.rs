//! The gate, the JSON and the exit codes.

use crate::support::{Run, SURETY, Sandbox, text};
use crate::{DEPOSIT, binding, check, items, run, strict, with, with_k};
use serde_json::json;
use surety_contract::Json;

fn keys(object: &Json) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().cloned()).join(" ")
}

fn first<'j>(object: &'j Json, key: &str) -> &'j Json {
    &object.get(key).unwrap().as_array().unwrap()[0]
}

#[test]
fn keys_come_in_the_order_of_the_format() {
    let mint = binding(&["amt_gt_0 / bal_add_amt"], "solvency");
    let report = Json::parse(&check(&mint).exits(3).stdout).unwrap();
    let specified = "verdict stage binding bindingSource solver llmUsage durationMs auditEntryId contractSha256 ";
    assert!(keys(&report).starts_with(specified), "{}", keys(&report));
    let solver = report.get("solver").unwrap();
    assert_eq!(keys(solver), "verdict model proof functions");
    let counterexample = keys(first(first(solver, "functions"), "results").get("counterexample").unwrap());
    assert!(counterexample.starts_with("actor to src amt dy totalAssets_pre totalAssets_post totalShares_pre"));
    assert!(counterexample.contains("balance_actor_post balance_to_post balance_src_post shares_actor_pre"));
    assert_eq!(counterexample.split(' ').count(), 35);

    let report = Json::parse(&check(&with_k(mint, 2)).exits(3).stdout).unwrap();
    let solver = report.get("solver").unwrap();
    assert_eq!(keys(solver), "verdict model proof invariants functions");
    assert_eq!(keys(first(solver, "invariants")), "invariant status counterexample base step");
}

#[test]
fn a_counterexample_at_depth_zero_has_no_call() {
    let pool = with_k(with(binding(&["/"], "constant_product"), "model", "amm_pool"), 2);
    let report = check(&pool).exits(3).json();
    let counterexample = report["solver"]["invariants"][0]["counterexample"].as_object().unwrap();
    assert_eq!(
        (text(&counterexample["amt"]), text(&counterexample["reserveX_post"]), counterexample.len()),
        ("-", "0", 17)
    );
}

#[test]
fn every_fault_is_reported_at_once_and_nothing_is_run_or_logged() {
    let sandbox = Sandbox::new();
    let functions =
        json!([{"guards": ["amt_gt_O", 7], "effects": "x"}, {"name": "g", "guards": [], "effects": ["bal_add_amt "]}]);
    let faulty = json!({"model": "erc20", "functions": functions, "invariants": ["solvancy"], "induction": {"k": 6}});
    sandbox.write("b.json", faulty.to_string());
    let mut command = sandbox.command(SURETY);
    command.args(["contract", "check", "b.json", "--log=log"]).env("PATH", "");
    Run::from(command.output().unwrap())
        .exits(2)
        .complains(&["(at functions[0].guards[0]); the nearest valid name is `amt_gt_0`"]);
    let report = Run::from(command.arg("--json").output().unwrap()).exits(2).json();
    let details = [
        "unknown model: erc20",
        "functions[0].name missing",
        "functions[0].effects not an array",
        "functions[0] unknown guard: amt_gt_O",
        "functions[0] unknown guard: 7",
        "functions[1] unknown effect: bal_add_amt ",
        "unknown invariant: solvancy",
    ];
    assert_eq!((text(&report["stage"]), &report["details"]), ("validate", &json!(details)));
    assert_eq!([&report["faults"][6]["nearest"], &report["faults"][7]["place"]], ["solvency", "induction.k"]);
    assert!(!sandbox.path("log").exists());

    sandbox.write("b.json", binding(&[DEPOSIT], "solvency").to_string());
    Run::from(command.output().unwrap()).exits(2).prints(&["install Z3"]);
}

#[test]
fn an_array_is_an_object_with_no_keys() {
    assert_eq!(items(&check(&json!([])).exits(2).json()["details"])[0], "unknown model: undefined");
}

#[test]
fn settings_that_the_format_rejects_late_are_rejected_at_stage_solve() {
    let good = binding(&[DEPOSIT], "solvency");
    let settings =
        [json!({"k": 0}), json!({"k": "2"}), json!({"k": 1.5}), json!({"k": null}), json!({"k": 2}), json!(3)];
    let mut faulty = Vec::from(settings.map(|induction| with(good.clone(), "induction", induction)));
    faulty.extend([json!(["zero"]), json!("all_zero")].map(|init| with(good.clone(), "init", init)));
    let functions =
        [json!({"name": "f", "guards": []}), json!({"name": "f", "guards": [], "effects": [], "func_id": "a"})];
    faulty.extend(functions.map(|function| with(good.clone(), "functions", [function])));
    for binding in faulty {
        let report = check(&binding).exits(2).json();
        assert_eq!((text(&report["stage"]), report.get("details")), ("solve", None), "{binding}");
    }
    check(&with(with_k(good.clone(), 2), "induction", json!({"k": 2.0}))).exits(0);
    strict(&with_k(good, 9)).exits(0);
}

#[test]
fn a_question_that_runs_out_of_time_is_unknown() {
    run("check", &binding(&[DEPOSIT], "solvency"), &["--log=log", "--timeout=0"]).exits(2).prints(&["UNKNOWN"]);
}

#[test]
fn bad_usage_exits_with_one_and_an_unknown_flag_only_warns() {
    let sandbox = Sandbox::new();
    for words in [&["contract"][..], &["contract", "frob"], &["contract", "check"]] {
        sandbox.surety(words).exits(1);
    }
    sandbox.surety(&["contract", "--help"]).exits(0).prints(&["bytecode"]);
    sandbox.surety(&["contract", "-v"]).exits(0);
    sandbox.surety(&["contract", "check", "absent.json"]).exits(2).complains(&["absent.json"]);
    run("check", &binding(&[DEPOSIT], "solvency"), &["--stirct", "--log=log"])
        .exits(0)
        .complains(&["did you mean --strict"]);
}

#[test]
fn names_stay_text() {
    let mut mint = binding(&["amt_gt_0 / bal_add_amt"], "solvency");
    mint["functions"][0]["name"] = json!("\u{1b}[2J)(exit)");
    run("check", &mint, &["--log=log"]).exits(3).prints(&["\\u{1b}[2J)(exit)(actor"]);
}
