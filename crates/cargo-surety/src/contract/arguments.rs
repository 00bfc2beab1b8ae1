//! The command line of `contract`. It is parsed apart from the rest, since its format has rules of its own: bad usage
//! exits with 1, and an unknown flag does not stop the run.

use super::extract::{Drafting, Extract};
use super::provenance::Accept;
use crate::{Status, help, terminal};
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, FromArgMatches, Parser, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use surety_contract::{Bounds, Semantics, Solver};

#[derive(Args)]
#[command(disable_help_flag = true, disable_version_flag = true)]
pub struct Words {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// Proves the invariants of a smart contract's binding, or finds the calls that break them.
#[derive(Parser)]
#[command(name = "surety", bin_name = "surety contract", version)]
#[command(after_help = "Exit status: 0 proved, 1 bad usage, 2 error or unknown, 3 violated.")]
pub enum Action {
    /// Decide a binding, and log the verdict
    Check(Check),
    /// Decide a binding, and log the verdict beside the hash of the contract's source
    Verify(Verify),
    /// Have a language model draft a binding from Solidity and English
    Extract(Extract),
    /// Record that you have reviewed a model's binding
    Accept(Accept),
    /// Test the compiled contract with Halmos: against a binding, or with the project's own `check_` tests
    Bytecode(Bytecode),
    /// Would the invariants notice a dropped guard or a wrong effect?
    Mutate(Mutate),
    /// Verify the hash chain of the log
    Audit(Audit),
    /// List every model, guard, effect and invariant with its formula
    Vocabulary(Vocabulary),
}

#[derive(Args)]
pub struct Check {
    /// The binding, as JSON
    pub file: PathBuf,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Args)]
pub struct Verify {
    /// The contract's Solidity source
    pub source: PathBuf,
    /// Its properties, in English
    pub properties: PathBuf,
    /// The binding, as JSON [default: a language model drafts one]
    #[arg(long, value_name = "FILE")]
    pub binding: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub log: Log,
    #[command(flatten)]
    pub drafting: Drafting,
}

#[derive(Args)]
pub struct Bytecode {
    /// With --binding, the contract to test in place of the map's. Without, the only test contract to run
    pub contract: Option<String>,
    /// The Foundry project
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub root: PathBuf,
    /// Generate tests from this binding
    #[arg(long, value_name = "FILE", requires = "map")]
    pub binding: Option<PathBuf>,
    /// From the binding's names to the contract's functions and getters
    #[arg(long, value_name = "FILE", requires = "binding")]
    pub map: Option<PathBuf>,
    /// Also write the generated tests to this file
    #[arg(long, value_name = "FILE", requires = "binding")]
    pub emit: Option<PathBuf>,
    /// The most turns of a loop whose length is symbolic
    #[arg(long = "loop", value_name = "N", default_value_t = 2)]
    pub turns: usize,
    /// The most time for one question to the solver
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Mutate {
    /// The binding, as JSON
    pub file: PathBuf,
    /// Decide only the first N mutants
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub max: usize,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Audit {
    /// Fail unless the log still has the entry with this hash, as printed by an earlier run
    #[arg(long, value_name = "HASH", value_parser = hash)]
    pub head: Option<String>,
    /// The result is always JSON
    #[arg(long, hide = true)]
    pub json: bool,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Args, Clone, Copy)]
pub struct Vocabulary {
    /// Show the formulas of the strict semantics
    #[arg(long)]
    pub strict: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Options {
    /// Use 256-bit words, exact sums, a stored owner, a checked initial state, and real re-entry
    #[arg(long)]
    strict: bool,
    /// The most calls in a sequence that is searched for
    #[arg(long, value_name = "N", default_value_t = 4)]
    depth: u16,
    /// In that search, the most calls during one external call, and their deepest nesting
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(0..=4))]
    reentry: u8,
    /// The most time for one question to the solver
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Log {
    /// The audit log [default: $COUNTERFLOW_AUDIT, or audit.jsonl at the root of the project]
    #[arg(long = "log", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

/// The action, or the status to exit with once help or a usage error has been printed.
pub fn parse(Words { mut words }: Words) -> Result<Action, Status> {
    if words.first().is_some_and(|word| word == "-v") {
        words[0] = "--version".into();
    }
    loop {
        let grammar = help::with_examples_of("contract", Action::command());
        let matches = grammar.try_get_matches_from(["contract".into()].iter().chain(&words));
        let error = match matches.and_then(|matches| Action::from_arg_matches(&matches)) {
            Ok(action) => return Ok(action),
            Err(error) => error,
        };
        let unknown = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
        let flag = unknown.map(ToString::to_string).filter(|flag| flag.starts_with('-')).unwrap_or_default();
        let is_flag = |word: &OsString| !flag.is_empty() && word.to_string_lossy().split('=').next() == Some(&flag);
        let Some(position) = words.iter().position(is_flag) else {
            let _ = error.print();
            return Err(if error.use_stderr() { Status::GateTripped } else { Status::Passed });
        };
        let hint = error.get(ContextKind::SuggestedArg).map(|meant| format!("; did you mean {meant}?"));
        terminal::warning(&format!("the unknown flag {flag} is ignored{}", hint.unwrap_or_default()));
        words.remove(position);
    }
}

pub fn semantics(is_strict: bool) -> Semantics {
    if is_strict { Semantics::Strict } else { Semantics::Compatible }
}

impl Options {
    pub fn semantics(&self) -> Semantics {
        semantics(self.strict)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { depth: self.depth.into(), reentry: self.reentry.into() }
    }

    pub fn solver(&self) -> Solver {
        Solver::new(self.timeout)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("not a number of seconds")
}

fn hash(text: &str) -> Result<String, &'static str> {
    let is_hash = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| text.to_ascii_lowercase()).ok_or("a hash is 64 hexadecimal digits")
}
