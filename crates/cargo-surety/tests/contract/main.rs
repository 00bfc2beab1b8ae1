//! `surety contract`, run as a user runs it, and its encoding against a simulation.

mod audit;
mod bytecode;
mod declarations;
mod format;
mod pitfalls;
mod random;
mod simulation;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use support::{Run, Sandbox, text};

const DEPOSIT: &str = "amt_gt_0 / bal_add_amt total_add_amt";
const WITHDRAW: &str = "amt_gt_0 bal_ge_amt / bal_sub_amt total_sub_amt";

/// A binding whose functions, each written as `guards / effects`, are named `f0`, `f1` and so on.
fn binding(functions: &[&str], invariants: &str) -> Value {
    let words = |list: &str| json!(Vec::from_iter(list.split_whitespace()));
    let function = |(index, function): (usize, &&str)| {
        let (guards, effects) = function.split_once('/').unwrap();
        json!({"name": format!("f{index}"), "guards": words(guards), "effects": words(effects)})
    };
    let functions = Vec::from_iter(functions.iter().enumerate().map(function));
    json!({"model": "erc20_pool", "functions": functions, "invariants": words(invariants)})
}

fn with(mut binding: Value, key: &str, value: impl Into<Value>) -> Value {
    binding[key] = value.into();
    binding
}

fn with_k(binding: Value, k: usize) -> Value {
    with(with(binding, "init", ["all_zero"]), "induction", json!({"k": k}))
}

/// Runs a command on a binding, in a folder of its own.
fn run(command: &str, binding: &Value, flags: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("b.json", binding.to_string());
    sandbox.surety(&[&["contract", command, "b.json"], flags].concat())
}

fn check(binding: &Value) -> Run {
    run("check", binding, &["--json", "--log=log"])
}

fn strict(binding: &Value) -> Run {
    run("check", binding, &["--json", "--log=log", "--strict"])
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/contract")
}

impl Run {
    #[track_caller]
    fn warns(&self, kind: &str, part: &str) -> &Run {
        let matches = |warning: &Value| warning["kind"] == kind && text(&warning["message"]).contains(part);
        assert!(items(&self.json()["warnings"]).iter().any(matches), "no {kind} with `{part}`: {}", self.stdout);
        self
    }

    #[track_caller]
    fn explanation(&self, invariant: &str) -> Value {
        let found = items(&self.json()["explanations"]).iter().find(|found| found["invariant"] == invariant).cloned();
        found.unwrap_or_else(|| panic!("{invariant} is not explained: {}", self.stdout))
    }

    /// The calls that break an invariant, as in `f0 f1(f0)`, where brackets hold the calls that re-enter.
    #[track_caller]
    fn calls(&self, invariant: &str) -> String {
        fn names(calls: &Value) -> String {
            let name = |call: &Value| format!("{}({})", text(&call["function"]), names(&call["reentries"]));
            Vec::from_iter(items(calls).iter().map(name)).join(" ").replace("()", "")
        }
        let explanation = self.explanation(invariant);
        assert_eq!(explanation["meaning"], "reached", "{}", self.stdout);
        names(&explanation["trace"]["calls"])
    }

    /// The status of each invariant, where the results are by invariant.
    fn statuses(&self) -> Vec<String> {
        items(&self.json()["solver"]["invariants"]).iter().map(|result| text(&result["status"]).to_owned()).collect()
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}
