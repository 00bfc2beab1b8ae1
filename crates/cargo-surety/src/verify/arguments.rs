//! The flags of `verify`.

use super::rust::KaniFlags;
use crate::check::{Limits, PackageFlags, Seconds};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Instant;
use surety_clang::Options;
use surety_engine::Settings;

/// Each kind of failure is to be listed, so the search goes on for longer than for a panic.
const EFFORT_AFTER_FAILURE: u64 = 30_000_000;

/// The kinds of undefined behaviour whose checks can be turned off.
const STANDARD_CHECKS: [&str; 12] = [
    "overflow",
    "division",
    "shift",
    "conversion",
    "bounds",
    "null",
    "alignment",
    "invalid-pointer",
    "use-after-free",
    "double-free",
    "invalid-free",
    "overlap",
];

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// Rust files, cargo packages, C and C++ files (which are linked together), or folders of them [default: the current one]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only this harness, this C function's contract, or `main`; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,
    /// A folder of headers
    #[arg(short = 'I', value_name = "FOLDER")]
    pub includes: Vec<PathBuf>,
    /// A macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Where each file's flags are [default: the nearest compile_commands.json]
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// Assume these away, or for `overflow` let signed integers wrap
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = STANDARD_CHECKS)]
    pub no_check: Vec<String>,
    /// The same for every kind, which leaves assertions and contracts
    #[arg(long)]
    pub no_standard_checks: bool,
    /// Let an allocation return NULL
    #[arg(long)]
    pub malloc_may_fail: bool,
    /// Run the body of a function with a contract at each call, in place of the contract
    #[arg(long)]
    pub run_bodies: bool,
    /// Most iterations of a loop with no contract; for Rust, as in Kani, one more than that [default: no cap]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u32>,
    /// Most time for each result [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// Most memory for each result [default: 4096]
    #[arg(long, value_name = "MIB")]
    pub memory: Option<NonZeroU32>,
    /// How many results to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<Option<NonZeroUsize>>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Show the invariants that were inferred
    #[arg(short, long)]
    pub verbose: bool,
    /// Run no witness natively
    #[arg(long)]
    pub no_replay: bool,
    /// Accepted as in `check`. No verdict is stored
    #[arg(long, hide = true)]
    pub no_cache: bool,
    /// Check each step of a proof with Z3 or an LRAT checker, for at most as long again as --timeout
    #[arg(long)]
    pub certify: bool,
    /// Keep every path apart, which must change no verdict
    #[arg(long, hide = true)]
    pub no_merging: bool,
    #[command(flatten)]
    pub kani: KaniFlags,
    #[command(flatten)]
    pub cargo: PackageFlags,
}

impl Arguments {
    pub fn options(&self) -> Options {
        let is_off = |kind: &&str| {
            self.no_standard_checks
                || self.no_check.iter().any(|off| off == kind)
                || *kind == "overflow" && self.kani.no_overflow_checks
        };
        let unchecked = STANDARD_CHECKS.into_iter().filter(is_off).map(str::to_owned).collect();
        Options { unchecked, malloc_may_fail: self.malloc_may_fail, runs_bodies: self.run_bodies }
    }

    pub fn limits(&self) -> Limits {
        let timeout = self.timeout.or(self.kani.harness_timeout);
        Limits { unwind: self.unwind, timeout, memory: self.memory, ..Limits::default() }
    }

    /// What both languages ask of a search that starts now.
    pub fn settings(&self) -> Settings {
        let limits = self.limits();
        Settings {
            merging: !self.no_merging,
            keeps_evidence: self.certify,
            effort_after_failure: EFFORT_AFTER_FAILURE,
            ..limits.settings(Instant::now() + limits.time())
        }
    }

    pub fn builds_tests(&self) -> bool {
        self.kani.tests || self.kani.playback.is_some()
    }

    /// For clang.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let includes = self.includes.iter().map(|folder| format!("-I{}", folder.display()));
        includes.chain(self.defines.iter().map(|definition| format!("-D{definition}")))
    }

    pub fn workers(&self) -> usize {
        crate::workers::count(self.jobs.flatten())
    }
}
