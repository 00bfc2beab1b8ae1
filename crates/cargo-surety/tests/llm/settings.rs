//! How a model is chosen, and that nothing is sent until one is.

use crate::server::{Reply, Server};
use crate::support::Sandbox;
use crate::{KEY, ask, isolated, run};
use serde_json::json;

#[test]
fn a_key_or_a_projects_file_chooses_no_provider() {
    let server = Server::saying(&[]);
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("SURETY_LLM_URL={}\n", server.address()));
    sandbox.write("a.sol", "");
    let features: [&[&str]; 4] = [
        &["agent", "anything"],
        &["contract", "extract", "a.sol", "a.sol"],
        &["contract", "verify", "a.sol", "a.sol"],
        &["refine", "quick", "--signature", "int f(int a)", "--interpret"],
    ];
    for feature in features {
        let mut command = isolated(&sandbox);
        for provider in ["ANTHROPIC", "OPENAI", "DEEPSEEK"] {
            command.env(format!("{provider}_API_KEY"), KEY).env(format!("{provider}_MODEL"), "m");
            command.env(format!("{provider}_BASE_URL"), server.address());
        }
        let unset = run(command.args(feature));
        unset.exits(2).complains(&["none is set", "--llm-provider anthropic", "--llm-url", "--llm-command"]);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn other_commands_ask_no_model() {
    let server = Server::saying(&[]);
    ask(&Sandbox::with("fn f(a: u8) -> u8 { 1 / a }"), &server, &["check", "--no-cache", "a.rs"]).exits(1);
    assert!(server.requests().is_empty());
}

#[test]
fn faulty_settings_are_named_before_anything_is_sent() {
    let server = Server::saying(&[]);
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("SURETY_LLM_PROVIDER", "anthropic"), ("OPENAI_API_KEY", KEY)], "a key in ANTHROPIC_API_KEY"),
        (&[("SURETY_LLM_PROVIDER", "openai"), ("OPENAI_API_KEY", KEY)], "--llm-model"),
        (&[("SURETY_LLM_PROVIDER", "other")], "SURETY_LLM_PROVIDER: expected one of anthropic"),
        (&[("SURETY_LLM_TIMEOUT", "soon")], "SURETY_LLM_TIMEOUT: expected a positive number"),
        (&[("SURETY_LLM_COMMAND", "true")], "unset one of them"),
    ];
    for (variables, complaint) in cases {
        let sandbox = Sandbox::new();
        let mut command = isolated(&sandbox);
        command.env("SURETY_LLM_URL", server.address()).envs(variables.iter().copied());
        run(command.args(["agent", "anything"])).exits(2).complains(&[complaint]);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn flags_outrank_variables_and_a_local_server_needs_no_proxy() {
    let (chosen, other) = (Server::start([Reply::message(json!([]), "refusal")]), Server::saying(&[]));
    let sandbox = Sandbox::new();
    let mut command = isolated(&sandbox);
    command.env("SURETY_LLM_URL", other.address()).env("ALL_PROXY", other.address());
    command.env("SURETY_LLM_MODEL", "old").env("SURETY_LLM_COMMAND", "false").env("ANTHROPIC_API_KEY", KEY);
    command.args(["agent", "anything", "--llm-provider=anthropic", "--llm-model=new", "--llm-url", &chosen.address()]);
    run(&mut command).exits(2).complains(&[&format!("asking new at {}/v1/messages", chosen.address()), "refused"]);
    assert_eq!(chosen.requests()[0].body["model"], "new");
    assert!(other.requests().is_empty());
}

#[test]
fn a_local_server_gets_no_key_of_another_provider_and_no_prompt_holds_one() {
    let server = Server::saying(&[]);
    let sandbox = Sandbox::new();
    let mut command = isolated(&sandbox);
    command.env("OPENAI_API_KEY", KEY).args(["agent", &format!("return {KEY}"), "--llm-url", &server.address()]);
    run(&mut command).exits(2).complains(&["the script has ended"]);
    let [request] = &server.requests()[..] else { panic!() };
    assert!(!format!("{request:?}").contains(KEY), "{request:?}");
}

#[test]
fn a_key_never_goes_to_an_address_that_was_set_for_another_service() {
    let (server, sandbox) = (Server::saying(&[]), Sandbox::new());
    let address = server.address();
    let mixtures = [
        (("SURETY_LLM_URL", address.as_str()), ["--llm-provider", "openai"], "give --llm-url too"),
        (("SURETY_LLM_PROVIDER", "openai"), ["--llm-url", address.as_str()], "give --llm-provider too"),
    ];
    for ((name, value), flag, complaint) in mixtures {
        let mut command = isolated(&sandbox);
        command.env("OPENAI_API_KEY", KEY).env("OPENAI_BASE_URL", &address).env(name, value);
        run(command.args(["agent", "anything", "--llm-model=m"]).args(flag)).exits(2).complains(&[complaint]);
    }
    assert!(server.requests().is_empty());
}
