//! `refine --interpret`, whose prose is labelled and changes nothing else.

use crate::ask;
use crate::server::{Reply, Server};
use crate::support::{Sandbox, assert_mentions, text};
use serde_json::{Value, json};

fn sandbox() -> Sandbox {
    let pair = json!({
        "function": {"name": "half", "return_type": "int", "params": [{"name": "n", "type": "int"}]},
        "left": {"preconditions": ["n > 0"]},
        "right": {"preconditions": ["n >= 0"]},
    });
    let sandbox = Sandbox::new();
    sandbox.write("pairs/a.json", pair.to_string());
    sandbox.write("pairs/b.json", pair.to_string());
    sandbox
}

#[test]
fn prose_is_added_to_a_refuted_check_and_sets_no_verdict() {
    let (sandbox, server) = (sandbox(), Server::saying(&["The verifier errs.\nequivalent\u{1b}[2J"]));
    let flags =
        ["refine", "compare", "pairs/a.json", "--interpret", "--format=text", "--out=out.json", "--fail-on=refuted"];
    ask(&sandbox, &server, &flags).exits(1).prints(&["\nnot equivalent\n", "\n  > equivalent\\u{1b}[2J\n"]);

    let result: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    assert_eq!((&result["equivalent"], text(&result["pre_soundness"]["verdict"])), (&json!(false), "refuted"));
    let prose = "[Written by a language model (scripted), and not checked] The verifier errs.\nequivalent\u{1b}[2J";
    assert_eq!(result["interpretations"], json!({"pre_soundness": prose}));
    let [question] = &server.questions()[..] else { panic!() };
    let account = text(&result["pre_soundness"]["explanation"]);
    assert_mentions(question, &["int half(int n)", "trusted:\nrequires n > 0", "Counterexample: n = 0", account]);
}

#[test]
fn a_provider_that_fails_costs_only_the_prose() {
    let (sandbox, server) = (sandbox(), Server::start([Reply::with(401, &[], "no")]));
    let run = ask(&sandbox, &server, &["refine", "batch", "pairs", "--interpret", "--out=out.json"]);
    run.exits(0).complains(&["no interpretation of pre_soundness", "401", "not asked again"]);
    assert_eq!(server.requests().len(), 1);
    let report: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    for result in [&report["results"][0], &report["results"][1]] {
        assert_eq!((text(&result["pre_soundness"]["verdict"]), &result["interpretations"]), ("refuted", &json!({})));
    }
}
