//! The flags of `agent`.

use crate::check::Seconds;
use crate::llm;
use std::num::NonZeroU32;
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// What the function is to do, in words. With --fix, how it should treat the inputs that made it panic
    #[arg(value_name = "SPEC", required_unless_present = "fix")]
    pub specification: Option<String>,
    /// The signature that it must have, such as 'fn average(xs: &[i32]) -> i32'
    #[arg(long, value_name = "SIGNATURE", conflicts_with_all = ["fix", "function"])]
    pub signature: Option<String>,
    /// Its name; with --fix, the last segments of its path
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// A postcondition over `result` and the parameters; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub prove: Vec<String>,
    /// A precondition over the parameters; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with = "fix")]
    pub assume: Vec<String>,
    /// A case that must hold, such as 'average(&[1, 3]) == 2'; may be repeated
    #[arg(long = "example", value_name = "EXPR", allow_hyphen_values = true)]
    pub examples: Vec<String>,
    /// How many answers to judge before giving up
    #[arg(long, value_name = "N", default_value = "5")]
    pub rounds: NonZeroU32,
    /// Write the verified code to this file, which must not exist
    #[arg(short, long, value_name = "FILE", conflicts_with = "fix")]
    pub out: Option<PathBuf>,
    /// Repair a function in this file, and print a diff
    #[arg(long, value_name = "FILE", requires = "function")]
    pub fix: Option<PathBuf>,
    /// Apply the repair to the file
    #[arg(long, requires = "fix")]
    pub write: bool,
    /// Features of the package under repair to switch on, as in cargo
    #[arg(short = 'F', long, value_name = "FEATURES", requires = "fix")]
    pub features: Vec<String>,
    /// Print the result, with every round, as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub llm: llm::Flags,
}

/// Those of the limits of `check` that are passed on to it.
#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits, for each check")]
pub struct Limits {
    /// Most elements of a collection [default: 4]
    #[arg(long, value_name = "N")]
    pub bound: Option<u32>,
    /// Most bytes of a string [default: 4]
    #[arg(long, value_name = "N")]
    pub str_bound: Option<u32>,
    /// Most time
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    pub timeout: Seconds,
    /// Most memory [default: 4096]
    #[arg(long, value_name = "MIB")]
    pub memory: Option<NonZeroU32>,
}

impl Limits {
    pub fn flags(&self) -> Vec<String> {
        let flags = [
            self.bound.map(|bound| format!("--bound={bound}")),
            self.str_bound.map(|bound| format!("--str-bound={bound}")),
            Some(format!("--timeout={}", self.timeout.0.as_secs_f64())),
            self.memory.map(|memory| format!("--memory={memory}")),
        ];
        flags.into_iter().flatten().collect()
    }
}
