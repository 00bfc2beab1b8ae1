//! The features that ask a language model, against scripted servers on the loopback interface.

mod agent;
mod client;
mod extract;
mod fix;
mod interpret;
mod server;
mod settings;
#[path = "../support/mod.rs"]
mod support;

use server::Server;
use std::process::Command;
use support::{Run, SURETY, Sandbox};

const KEY: &str = "test-key-0123456789abcdef";

/// A `surety` that inherits no provider, key or proxy, and so can reach only the server that a test gives it.
fn isolated(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(SURETY);
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        let is_provider = ["SURETY_LLM_", "ANTHROPIC_", "OPENAI_", "DEEPSEEK_"].iter().any(|it| name.starts_with(it));
        if is_provider || name.to_uppercase().ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command.env_remove("COUNTERFLOW_AUDIT");
    command
}

fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

/// Runs a command with `server` as its model.
fn ask(sandbox: &Sandbox, server: &Server, arguments: &[&str]) -> Run {
    let mut command = isolated(sandbox);
    command.env("SURETY_LLM_URL", server.address()).env("SURETY_LLM_MODEL", "scripted").env("SURETY_LLM_API_KEY", KEY);
    let run = run(command.args(arguments));
    assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY), "{run:#?}");
    run
}
