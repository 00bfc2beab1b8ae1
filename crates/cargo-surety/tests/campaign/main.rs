//! `suite` and `ledger`, end to end.

mod audits;
mod caps;
mod ledger;
mod pairs;
mod suite;
#[path = "../support/mod.rs"]
mod support;

use support::Sandbox;

/// A family of C contracts, which is the cheapest kind to build.
const CONTRACTS: &str = "
unsigned half(unsigned x) __CPROVER_ensures(__CPROVER_return_value <= x) { return x / 2; }
unsigned low(unsigned x) __CPROVER_ensures(__CPROVER_return_value < 8) { return x & 7; }
unsigned wrong(unsigned x) __CPROVER_ensures(__CPROVER_return_value < 7) { return x & 7; }

/* Refuting this takes a preimage of the rounds, so no search ends. */
unsigned long hard(unsigned long x) __CPROVER_ensures(__CPROVER_return_value != 0x0123456789abcdefUL) {
    unsigned long h = x;
    for (int i = 0; i < 16; i++) h = (h ^ h >> 29) * (h | 1) + x;
    return h;
}
";

/// Writes a table whose cells are separated by `|`.
fn write_table(sandbox: &Sandbox, name: &str, lines: &[&str]) {
    sandbox.write(name, lines.join("\n").replace('|', "\t") + "\n");
}

/// A campaign with these rows, and with the family `c`.
fn campaign(rows: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.c", CONTRACTS);
    write_table(&sandbox, "SUITE.tsv", &[&["family|harness|flags|expected|tier|time_s|notes"], rows].concat());
    sandbox
}

/// Some columns of each row of a table, with spaces between them.
fn columns(sandbox: &Sandbox, file: &str, names: &[&str]) -> Vec<String> {
    let text = sandbox.read(file);
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split('\t').collect()).collect();
    let position = |name: &&str| rows[0].iter().position(|column| column == name).unwrap();
    rows[1..].iter().map(|row| names.iter().map(|name| row[position(name)]).collect::<Vec<_>>().join(" ")).collect()
}

fn outcomes(sandbox: &Sandbox) -> Vec<String> {
    columns(sandbox, "suite-results.tsv", &["harness", "outcome"])
}

/// Writes a shell script, and gives its path.
fn script(sandbox: &Sandbox, name: &str, body: &str) -> std::path::PathBuf {
    sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(sandbox.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.path(name)
}
