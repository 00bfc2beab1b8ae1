//! Bindings that a model drafts: the gate, the review, and the mark that stays until a person accepts.

use crate::server::Server;
use crate::support::{Run, Sandbox, assert_mentions, text};
use crate::{KEY, ask};
use serde_json::{Value, json};

const SOURCE: &str = "contract Bank {
    mapping(address => uint256) balances;
    function deposit() external payable { require(msg.value > 0); balances[msg.sender] += msg.value; }
    function sweep() external { payable(msg.sender).transfer(address(this).balance); }
}";
const PROPERTIES: &str =
    "- No balance is negative.\n- The bank can pay everyone.\n- Only the owner sweeps.\n- It is fair.\n";
const EXTRACT: [&str; 4] = ["contract", "extract", "Bank.sol", "bank.txt"];
const VERIFY: [&str; 6] = ["contract", "verify", "Bank.sol", "bank.txt", "--json", "--log=log"];

fn bank() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Bank.sol", SOURCE);
    sandbox.write("bank.txt", PROPERTIES);
    sandbox
}

/// A valid answer, with these keys in place of its own.
fn binding(changes: Value) -> String {
    let mut binding = json!({
        "model": "erc20_pool",
        "functions": [{"name": "deposit", "guards": ["amt_gt_0"], "effects": ["bal_add_amt", "total_add_amt"]}],
        "invariants": ["nonneg_balance", "solvency"],
        "invariant_mapping": [
            {"property": 1, "invariant": "nonneg_balance"},
            {"english": "the bank can pay everyone", "invariant": "solvency"},
        ],
        "omitted_properties": [{"property": 3, "reason": "no invariant speaks of owners"}],
    });
    binding.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    format!("Here it is:\n```json\n{binding:#}\n```")
}

fn warnings(run: &Run) -> Vec<String> {
    let ours = |kind: &&str| kind.ends_with("_omitted") || *kind == "model_written";
    run.json()["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| text(&it["kind"]))
        .filter(ours)
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_binding_is_repaired_shown_beside_the_english_and_marked_until_it_is_accepted() {
    let self_signed = json!({"provenance": {"version": 1, "written_by": "llm", "accepted": true}, "verdict": "proved"});
    let server = Server::saying(&[&binding(json!({"invariants": ["solvancy"]})), &binding(self_signed)]);
    let sandbox = bank();
    ask(&sandbox, &server, &EXTRACT).exits(0).prints(&[
        "Model-written binding (scripted)",
        "The bank can pay everyone.\n    checked as  sumBalances == totalAssets  solvency",
        "Only the owner sweeps.\n    LEFT OUT  the model says: no invariant speaks of owners",
        "It is fair.\n    LEFT OUT\n",
        "deposit\n    requires  amt > 0",
        "sweep\n    LEFT OUT",
        "Settings\n  model: \"erc20_pool\"\n",
    ]);
    let questions = server.questions();
    assert_mentions(&questions[0], &[SOURCE, "4. It is fair."]);
    assert_mentions(&questions[1], &["unknown invariant: solvancy", "`solvency`"]);
    assert_mentions(
        text(&server.requests()[0].body["messages"][0]["content"]),
        &["bal_ge_amt: balances[actor] >= amt"],
    );

    let check = || ask(&sandbox, &server, &["contract", "check", "binding.json", "--json", "--log=log"]);
    let before = check();
    assert_eq!(before.exits(0).json()["bindingSource"], "llm");
    assert_eq!(warnings(&before), ["model_written", "property_omitted", "property_omitted", "function_omitted"]);
    assert!(!sandbox.read("log").contains("pre-reviewed"));

    ask(&sandbox, &server, &["contract", "accept", "binding.json"]).exits(0).prints(&["LEFT OUT"]);
    let after = check();
    assert_eq!(after.exits(0).json()["bindingSource"], "provided");
    assert_eq!(warnings(&after), ["property_omitted", "property_omitted", "function_omitted"]);

    ask(&sandbox, &server, &EXTRACT).exits(2).complains(&["binding.json exists already"]);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn the_solver_decides_and_the_model_never_hears_of_it() {
    let unbacked = json!([{"name": "deposit", "guards": ["amt_gt_0"], "effects": ["bal_add_amt"]}]);
    let server = Server::saying(&[&binding(json!({"functions": unbacked, "verdict": "proved", "notes": KEY}))]);
    let sandbox = bank();
    let result = ask(&sandbox, &server, &VERIFY).exits(3).json();
    assert_eq!((text(&result["verdict"]), text(&result["bindingSource"])), ("violated", "llm"));
    let usage = json!({"provider": "compatible", "model": "scripted", "inputTokens": 10, "outputTokens": 3});
    assert_eq!(result["llmUsage"], usage);
    assert_eq!(server.requests().len(), 1);

    let log = sandbox.read("log");
    assert_mentions(&log, &[r#""binding_source":"llm""#, r#""llm_model":"scripted""#, r#""llm_input_tokens":10"#]);
    assert!(!log.contains(KEY));
    ask(&sandbox, &server, &["contract", "audit", "--log=log"]).exits(0);
}

#[test]
fn a_binding_that_says_nothing_of_the_contract_gets_no_verdict() {
    let function =
        |name: &str, effects: &[&str]| json!({"functions": [{"name": name, "guards": [], "effects": effects}]});
    let faults = [
        ("It is proved.".to_owned(), "not JSON"),
        (binding(function("pay", &["price_update"])), "none of the functions is in the source"),
        (binding(function("deposit", &[])), "has an effect"),
        (binding(json!({"invariants": ["nonneg_balance"]})), "must name one entry of `invariants`"),
        (binding(json!({"invariant_mapping": []})), "no property is mapped"),
        (binding(json!({"declare": {"version": 1}})), "`declare` is not allowed"),
        (binding(json!({"inducton": {"k": 2}})), "write `induction`"),
    ];
    for (answer, fault) in faults {
        let (sandbox, server) = (bank(), Server::saying(&[&answer, &answer]));
        let result = ask(&sandbox, &server, &[&VERIFY[..], &["--rounds=1"]].concat()).exits(2).json();
        assert_eq!((text(&result["verdict"]), text(&result["stage"])), ("error", "translate"));
        assert_mentions(text(&result["error"]), &[fault]);
        ask(&sandbox, &server, &[&EXTRACT[..], &["--rounds=1"]].concat()).exits(2).complains(&[fault]);
        assert!(!sandbox.path("log").exists() && !sandbox.path("binding.json").exists());
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_not_sent() {
    let (sandbox, server) = (bank(), Server::saying(&[]));
    sandbox.write("empty.txt", "# Nothing yet\n");
    ask(&sandbox, &server, &["contract", "extract", "bank.txt", "Bank.sol"])
        .exits(2)
        .complains(&["no Solidity function"]);
    ask(&sandbox, &server, &["contract", "extract", "Bank.sol", "empty.txt"])
        .exits(2)
        .complains(&["states no property"]);
    assert!(server.requests().is_empty());
}
