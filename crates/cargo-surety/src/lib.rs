//! The command line of Surety: one module for each command, and the reports and scheduling that they share.

mod agent;
mod certificate;
mod check;
mod contract;
mod doctor;
mod equiv;
mod files;
mod help;
mod interrupt;
mod ledger;
mod llm;
mod merge;
mod refine;
mod report;
mod suite;
mod terminal;
mod tsv;
mod verify;
mod workers;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::ffi::OsString;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command that `arguments` name. They do not include the name of the program.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    if let Some(status) = surety_rust::cargo::wrap_rustc() {
        return status;
    }
    let words = with_default_command(refine::shield_clauses(arguments.collect()));
    let matches = help::with_examples(CommandLine::command()).get_matches_from(words);
    let command = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    let status = interrupt::install().and_then(|()| match command {
        Command::Check(arguments) => check::run(*arguments),
        Command::Verify(arguments) => verify::run(*arguments),
        Command::Equiv(arguments) => equiv::run(*arguments),
        Command::Suite(arguments) => suite::run(*arguments),
        Command::Ledger(arguments) => ledger::run(*arguments),
        Command::Refine(arguments) => refine::run(*arguments),
        Command::Contract(words) => contract::run(words),
        Command::Agent(arguments) => agent::run(*arguments),
        Command::Merge(arguments) => merge::run(*arguments),
        Command::Doctor => doctor::run(),
        Command::Completions { shell } => help::print_completions(shell),
    });
    interrupt::wait_if_interrupted();
    let status = status.unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

/// The exit status of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Passed = 0,
    GateTripped = 1,
    /// Bad usage, code that does not compile, or a run in which nothing was decided.
    Trouble = 2,
    /// What `contract` gives for a violation, since its format keeps 1 for bad usage.
    Violated = 3,
}

/// Gives an input that breaks your code, or a proof that there is none.
#[derive(Parser)]
#[command(name = "surety", version, propagate_version = true)]
#[command(after_help = "With no command, `check` is run. `surety COMMAND --help` has options and examples.")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Can these Rust functions panic?
    Check(Box<check::Arguments>),
    /// Do these harnesses and contracts hold, in Rust or C?
    Verify(Box<verify::Arguments>),
    /// Do these two implementations agree?
    Equiv(Box<equiv::Arguments>),
    /// Run a tier of a proof campaign, from its SUITE.tsv
    Suite(Box<suite::Arguments>),
    /// Where does this proof campaign stand?
    Ledger(Box<ledger::Arguments>),
    /// Does one C++ specification imply the other?
    Refine(Box<refine::Arguments>),
    /// Does this smart contract keep its invariants?
    Contract(contract::Words),
    /// Have a language model write or repair a function, until it is proved
    Agent(Box<agent::Arguments>),
    /// Join the results of `check --shard I/N --json`, or of `suite --shard I/N`
    Merge(Box<merge::Arguments>),
    /// Find missing tools, and say how to get them
    Doctor,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

fn with_default_command(arguments: Vec<OsString>) -> Vec<OsString> {
    let names_command = arguments.first().is_some_and(|first| {
        ["help", "-h", "--help", "-V", "--version"].iter().any(|word| first == word)
            || CommandLine::command().find_subcommand(first).is_some()
    });
    let default = (!names_command).then(|| "check".into());
    ["surety".into()].into_iter().chain(default).chain(arguments).collect()
}
