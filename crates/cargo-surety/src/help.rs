//! The examples at the end of each `--help`, and shell completions.

use crate::{CommandLine, Status, contract, terminal};
use clap::{Command, CommandFactory};
use clap_complete::Shell;

/// A command line without the program's name, and what it is for. Its first word says whose help shows it.
const EXAMPLES: &[(&str, &str)] = &[
    ("check", "The public API of this package"),
    ("check src/parse.rs --function header", "One function"),
    ("check --crate semver@1.0.28", "A published crate"),
    ("check lib.rs --prove 'result >= 0'", "A postcondition"),
    ("verify", "The Kani harnesses of this package"),
    ("verify proofs.rs --harness round_trip", "One harness"),
    ("verify ring.c -I include", "A C program and its contracts"),
    ("equiv crc.c src/crc.rs", "Every pair of functions with one name"),
    ("equiv crc.c src/crc.rs --pair crc32_z=checksum --bound 16", "One pair, up to 16 bytes"),
    ("equiv adler2@2.0.0 adler2@2.0.1", "Two versions of a crate"),
    ("suite per-commit", "The quick tier of ./SUITE.tsv"),
    ("suite all --shard 1/4", "A quarter of every row"),
    ("ledger update", "Record the last results"),
    ("ledger summary", "Count the functions by status"),
    ("refine compare pair.json --format text", "One pair, as a table"),
    ("refine quick --signature 'int f(int x)' --left-pre 'x > 0' --right-pre 'x >= 0'", "Without a file"),
    ("refine batch specs --fail-on refuted", "A folder, as a gate"),
    ("contract check Vault.json", "Prove a binding's invariants"),
    ("contract check Vault.json --strict", "With 256-bit values and real re-entry"),
    ("contract audit", "Verify the log of verdicts"),
    ("agent 'the average of a slice of i32' --example 'average(&[1, 3]) == 2'", "Write a function"),
    ("agent --fix src/lib.rs --function page_count", "Repair one, as a diff"),
    ("merge shard-1.json shard-2.json", "One report from two shards"),
    ("completions bash", "Source this from ~/.bashrc"),
];

pub fn with_examples(mut command: Command) -> Command {
    let names: Vec<String> = command.get_subcommands().map(|command| command.get_name().to_owned()).collect();
    for name in names {
        command = command.mut_subcommand(&name, |subcommand| with_examples_of(&name, subcommand));
    }
    command
}

pub fn with_examples_of(name: &str, command: Command) -> Command {
    let examples = EXAMPLES.iter().filter(|(line, _)| line.split(' ').next() == Some(name));
    let text: String = examples.map(|(line, purpose)| format!("\n  # {purpose}\n  surety {line}")).collect();
    if text.is_empty() {
        return command;
    }
    let earlier = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
    command.after_help(format!("{earlier}Examples:{text}"))
}

pub fn print_completions(shell: Shell) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole_grammar(), "surety", &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(Status::Passed)
}

/// `contract` parses its own words, since bad usage has another exit status there.
fn whole_grammar() -> Command {
    let outer = CommandLine::command();
    let subcommands = outer.get_subcommands().map(|subcommand| match subcommand.get_name() {
        "contract" => contract::Action::command().name("contract").bin_name(clap::builder::Resettable::Reset),
        _ => subcommand.clone(),
    });
    Command::new("surety").version(env!("CARGO_PKG_VERSION")).subcommands(subcommands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_accepted() {
        for (line, _) in EXAMPLES {
            let words = shlex::split(&format!("surety {line}")).unwrap();
            if let Err(error) = whole_grammar().try_get_matches_from(words) {
                panic!("{line}: {error}");
            }
        }
    }

    #[test]
    fn every_command_that_takes_arguments_has_an_example() {
        for command in with_examples(CommandLine::command()).get_subcommands() {
            let takes_arguments = command.get_arguments().next().is_some() || command.has_subcommands();
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert_eq!(help.contains("Examples:"), takes_arguments, "{}", command.get_name());
        }
    }
}
