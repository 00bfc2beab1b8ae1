//! The command line of `refine`.

use super::bounds::Request;
use super::compare::Options;
use super::pair::{Function, Pair, Side, Specification};
use super::report::{Comparison, Verdict};
use clap::{Args, Subcommand, ValueEnum, value_parser};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// Where `--emit-harness` writes if no `--work-dir` is given.
const DEFAULT_WORK_DIR: &str = "refine-harness";
const LONGEST_TIMEOUT: f64 = 1e9;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compare the two specifications in a JSON file
    Compare { file: PathBuf },
    /// Compare specifications that are given on the command line
    Quick(Quick),
    /// Compare every JSON file in a folder
    Batch { dir: PathBuf },
    /// Check pairs whose verdicts are known: the built-in ones, or those in a folder
    Selftest { dir: Option<PathBuf> },
    /// Browse files and results in the terminal
    Tui { dir: Option<PathBuf> },
}

#[derive(Args)]
pub struct Quick {
    /// Such as "int find(const std::vector<int>& a, int key)"
    #[arg(long)]
    signature: String,
    /// The left side's preconditions
    #[arg(long, num_args = 0.., value_name = "EXPR")]
    left_pre: Vec<String>,
    /// The left side's postconditions
    #[arg(long, num_args = 0.., value_name = "EXPR")]
    left_post: Vec<String>,
    /// The right side's preconditions
    #[arg(long, num_args = 0.., value_name = "EXPR")]
    right_pre: Vec<String>,
    /// The right side's postconditions
    #[arg(long, num_args = 0.., value_name = "EXPR")]
    right_post: Vec<String>,
}

#[derive(Args)]
pub struct Flags {
    /// Which side is trusted
    #[arg(long, global = true, value_enum, default_value_t)]
    reference: Side,
    /// Seconds for all the checks of one pair
    #[arg(long, global = true, value_name = "S", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Most turns of a loop that depends on the inputs [default: 10, raised as needed]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    unwind: Option<u32>,
    /// Most elements of a container [default: 4, and a short hunt beyond]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u32).range(..=1_000))]
    vec_size: Option<u32>,
    /// Raise the size past the lengths and subscripts that the clauses mention, up to 20
    #[arg(long, global = true)]
    auto_bounds: bool,
    /// Repeat each proof with the bounds doubled
    #[arg(long, global = true)]
    validate_bounds: bool,
    /// Save the JSON to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// How `compare` and `quick` print their result
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// Exit with 1 if one of the four main checks has such a verdict
    #[arg(long, global = true, value_enum, value_delimiter = ',', value_name = "VERDICTS")]
    fail_on: Vec<Gate>,
    /// Pairs to compare at once [default: the number of cores]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Keep the generated C++, in --work-dir or else in refine-harness/
    #[arg(long, global = true)]
    emit_harness: bool,
    /// Keep the generated C++ in this folder
    #[arg(long, global = true, value_name = "DIR")]
    work_dir: Option<PathBuf>,
    /// Ignored
    #[arg(long, global = true, value_name = "NAME")]
    backend: Option<String>,
    /// Ignored
    #[arg(long, global = true, value_name = "PATH")]
    docker_path: Option<OsString>,
    /// Ignored
    #[arg(long, global = true, value_name = "IMAGE")]
    esbmc_image: Option<String>,
    #[command(flatten)]
    pub prose: super::interpret::Flags,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Json,
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    Refuted,
    Vacuous,
    /// Also timeout, unsupported and error
    Unknown,
    Error,
    /// Anything but proved
    #[value(alias = "inconclusive")]
    NotEquivalent,
}

impl Flags {
    pub fn options(&self) -> Options {
        Options {
            reference: self.reference,
            bounds: Request { vec_size: self.vec_size, unwind: self.unwind, infers: self.auto_bounds },
            validates_bounds: self.validate_bounds,
            timeout: self.timeout,
            work_dir: self.work_dir.clone().or_else(|| self.emit_harness.then(|| DEFAULT_WORK_DIR.into())),
        }
    }

    pub fn workers(&self) -> usize {
        crate::workers::count(self.jobs)
    }

    pub fn ignored(&self) -> Vec<&'static str> {
        let given = [self.backend.is_some(), self.docker_path.is_some(), self.esbmc_image.is_some()];
        ["--backend", "--docker-path", "--esbmc-image"]
            .into_iter()
            .zip(given)
            .filter(|it| it.1)
            .map(|it| it.0)
            .collect()
    }

    pub fn trips_gate(&self, comparison: &Comparison) -> bool {
        const UNDECIDED: [Verdict; 4] = [Verdict::Unknown, Verdict::Timeout, Verdict::Unsupported, Verdict::Error];
        self.fail_on.iter().any(|gate| match gate {
            Gate::Refuted => comparison.has(Verdict::Refuted),
            Gate::Vacuous => comparison.has(Verdict::Vacuous),
            Gate::Unknown => UNDECIDED.into_iter().any(|verdict| comparison.has(verdict)),
            Gate::Error => comparison.has(Verdict::Error),
            Gate::NotEquivalent => !comparison.is_equivalent(),
        })
    }
}

impl Quick {
    pub fn pair(&self) -> anyhow::Result<Pair> {
        let trimmed = |clauses: &[String]| clauses.iter().map(|clause| clause.trim().to_owned()).collect();
        let side = |pre, post| Specification {
            label: String::new(),
            preconditions: trimmed(pre),
            postconditions: trimmed(post),
        };
        let (left, right) = (side(&self.left_pre, &self.left_post), side(&self.right_pre, &self.right_post));
        Ok(Pair { function: Function::parse(&self.signature)?, left, right, helpers: Vec::new() })
    }
}

/// Keeps a clause of `refine quick` such as `-1 <= x` from being taken for a flag, by putting a space before it.
pub fn shield_clauses(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_quick = arguments.first().is_some_and(|first| first == "refine") && arguments.iter().any(|it| it == "quick");
    for argument in arguments.iter_mut().filter(|_| is_quick) {
        let is_clause =
            |text: &&str| text.starts_with('-') && !text.starts_with("--") && text.contains([' ', '<', '>', '=']);
        if let Some(clause) = argument.to_str().filter(is_clause) {
            *argument = format!(" {clause}").into();
        }
    }
    arguments
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT)))
        .ok_or("expected a positive number of seconds")
}
