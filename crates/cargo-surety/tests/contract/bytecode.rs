//! `contract bytecode`, with the real Halmos, forge and solc that `scripts/test` installs.

use crate::support::{Run, SURETY, Sandbox, files_under, randomness, text};
use crate::{examples, items};
use serde_json::json;
use std::path::Path;
use std::time::Duration;
use surety_contract::{Json, Semantics, Solver, admit, invariants_on_entry};

const AGAINST_VAULT: [&str; 4] = ["--binding", "bindings/Vault.json", "--map", "bindings/Vault.map.json"];

/// A copy of the examples.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    for path in files_under(&examples()) {
        sandbox.write(path.strip_prefix(examples()).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    sandbox
}

fn bytecode(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ethereum/bin");
    assert!(tools.exists(), "scripts/test installs the tools that this test needs");
    let mut command = sandbox.command(SURETY);
    command.env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()));
    command.env("FOUNDRY_OFFLINE", "true").env("FOUNDRY_SOLC", tools.join("solc"));
    command.args(["contract", "bytecode", "--json"]).args(arguments).output().unwrap().into()
}

/// Each result as its name, its status and the claims that are false.
fn results(run: &Run) -> Vec<String> {
    let brief = |result: &serde_json::Value| {
        let claims = items(&result["counterexamples"]).iter().filter_map(|found| found["claim"].as_str());
        Vec::from_iter([text(&result["name"]), text(&result["status"])].into_iter().chain(claims)).join(": ")
    };
    run.results().iter().map(brief).collect()
}

/// Halmos cannot tell at a glance whether two quotients are equal, which must not use up its bound on loops. Each
/// contract takes seconds, so the plainer one is left to longer runs.
#[test]
fn the_vaults_do_what_their_bindings_say() {
    let vaults = [("ShareVault", ["deposit", "give", "redeem"]), ("Vault", ["deposit", "withdraw", "transfer"])];
    for (name, functions) in vaults.into_iter().take(randomness().1) {
        let sandbox = project();
        let before = files_under(&sandbox.path(""));
        let (binding, map) = (format!("--binding=bindings/{name}.json"), format!("--map=bindings/{name}.map.json"));
        let run = bytecode(&sandbox, &[&binding, &map]);
        run.exits(0).prints(&["up to 2 turns"]);
        let passed = ["constructor"].into_iter().chain(functions).map(|function| format!("{function}: passed"));
        assert_eq!(results(&run), Vec::from_iter(passed));
        assert_eq!(files_under(&sandbox.path("")), before);
    }
}

/// The faults of both examples are joined with three more, so that one run shows them all.
#[test]
fn a_correct_binding_does_not_cover_for_a_faulty_contract() {
    let sandbox = project();
    let reentrant = sandbox.read("src/ReentrantVault.sol");
    let minting = sandbox.read("src/MintingVault.sol");
    let split = |source: &str| source.find("    function transfer").unwrap();
    let extra =
        "constructor() { balanceOf[msg.sender] = 1; }\nfunction steal() external { balanceOf[msg.sender]++; }\n";
    let joined = [&reentrant[..split(&reentrant)], extra, &minting[split(&minting)..]].concat();
    sandbox.write("src/ReentrantVault.sol", joined.replace("require(msg.value > 0);", ""));
    let run = bytecode(&sandbox, &[&["ReentrantVault"][..], &AGAINST_VAULT].concat());
    let expected = [
        "constructor: failed: `balanceOf(address)` changes as `balances` does",
        "deposit: failed: it succeeds only if `amt_gt_0` holds",
        "withdraw: failed: each external call is made in the state that the binding has at a `reenter`",
        "transfer: failed: `balanceOf(address)` changes as `balances` does",
        "steal(): failed",
    ];
    assert_eq!(results(run.exits(3)), expected);
    let values = &run.result("transfer")["counterexamples"][0]["values"];
    assert!(values["actor"].is_string() && values["actor"] == values["to"], "{values}");
}

/// The contract never tests its lock. Both invariants hold between calls, and assuming them would hide that.
#[test]
fn an_invariant_that_reentry_finds_false_is_not_assumed() {
    let sandbox = project();
    let source = "pragma solidity ^0.8.0; contract Lock { uint public busy; uint public x;
        function enter() external { busy = 1; x = 1; msg.sender.call(''); x = 0; busy = 0; }
        function touch() external { x = 2 * x; } }";
    sandbox.write("src/Lock.sol", source);
    let enter = ["busy = 1; x = 1; reenter; x = 0; busy = 0"];
    let binding = json!({
        "model": "erc20_pool", "declare": {"version": 1, "state": {"busy": "uint", "x": "uint"}},
        "functions": [
            {"name": "enter", "guards": ["busy == 0"], "effects": enter},
            {"name": "touch", "guards": ["busy == 0"], "effects": []},
        ],
        "invariants": ["busy == 0", "x == 0"],
    });
    let map = json!({
        "version": 1, "contract": "Lock", "state": {"busy": "busy()", "x": "x()"},
        "functions": {"enter": {"signature": "enter()"}, "touch": {"signature": "touch()"}},
    });
    sandbox.write("b.json", binding.to_string());
    sandbox.write("map.json", map.to_string());
    let unlocked = |name| format!("{name}: failed: it succeeds only if `busy == 0` holds");
    let run = bytecode(&sandbox, &["--binding=b.json", "--map=map.json"]);
    assert_eq!(results(run.exits(3)), ["constructor: passed".to_owned(), unlocked("enter"), unlocked("touch")]);

    let on_entry = |binding: &serde_json::Value| {
        let system = admit(&Json::parse(&binding.to_string()).unwrap(), Semantics::Strict).unwrap();
        invariants_on_entry(&system, &mut Solver::new(Duration::from_secs(30))).unwrap()
    };
    assert_eq!(on_entry(&binding), [0, 1]);
    let mut open = binding;
    open["functions"][1]["guards"] = json!([]);
    assert_eq!(on_entry(&open), [0; 0]);
}

#[test]
fn a_project_runs_its_own_tests_and_a_cut_loop_is_no_pass() {
    let sandbox = project();
    let turns = "function check_loop(uint n) public pure { uint i; while (i < n) i++; assert(i < 9); }";
    let reverts = "function check_reverts() public pure { revert(); }";
    sandbox.write("test/Gaps.t.sol", format!("pragma solidity ^0.8.0; contract Gaps {{ {turns} {reverts} }}"));
    let run = bytecode(&sandbox, &[]);
    let statuses = Vec::from_iter(run.exits(3).results().iter().map(|result| text(&result["status"]).to_owned()));
    assert_eq!(statuses, ["unknown", "unknown", "failed", "passed"], "{}", run.stdout);
}

#[test]
fn every_fault_of_a_map_is_named() {
    let sandbox = project();
    let map = sandbox
        .read("bindings/Vault.map.json")
        .replace("balanceOf", "balanceof")
        .replace("\"withdraw\":", "\"withdrew\":");
    sandbox.write("bindings/Vault.map.json", map.replace("\"to\", ", ""));
    let faults = ["the nearest is `balanceOf(address)`", "functions.withdraw: missing", "takes 2 arguments, not 1"];
    bytecode(&sandbox, &AGAINST_VAULT).exits(2).complains(&faults);
}

#[test]
fn missing_tools_are_named() {
    let output = Sandbox::new().command(SURETY).args(["contract", "bytecode"]).env("PATH", "").output().unwrap();
    Run::from(output).exits(2).complains(&["foundryup", "pip install halmos"]);
}
