//! End-to-end tests on cargo packages, which the tests write themselves and which need no network.

mod building;
mod configuration;
mod listing;
mod published;
mod reuse;
mod selecting;
#[path = "../support/mod.rs"]
mod support;

use support::{Run, SURETY, Sandbox, text};

const RATIO: &str = "pub fn ratio(a: u32, b: u32) -> u32 { a / b }\n";
const HALF: &str = "pub fn half(x: u8) -> u8 { x / 2 }\n";

impl Sandbox {
    /// Writes a library of the 2021 edition. `more` continues its manifest's `[package]` table.
    fn package(&self, folder: &str, name: &str, more: &str, code: &str) -> &Sandbox {
        self.write(&format!("{folder}/Cargo.toml"), manifest(name, more));
        self.write(&format!("{folder}/src/lib.rs"), code);
        self
    }

    fn check_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
        let mut command = self.command(SURETY);
        command.args(["check", "--json", "--no-cache"]).args(arguments).envs(variables.iter().copied());
        command.output().unwrap().into()
    }

    fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
}

fn manifest(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{more}\n")
}

fn location(run: &Run, name: &str) -> String {
    text(&run.result(name)["panics"][0]["location"]).to_owned()
}
