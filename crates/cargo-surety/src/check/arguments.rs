//! The flags of `check`, and the limits that it shares with `surety.toml`.

use super::packages::PackageFlags;
use super::shard::Shard;
use crate::report::Output;
use serde::Deserialize;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};
use surety_engine::{Bounds, Settings};

#[derive(clap::Args, Debug, Default)]
pub struct Arguments {
    /// Files, folders or cargo packages [default: the current one]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only functions whose path ends with these segments; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,
    /// Check a library's private functions too
    #[arg(long)]
    pub private: bool,
    /// A postcondition over `result` and the parameters
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub prove: Option<String>,
    /// A precondition over the parameters; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub assume: Vec<String>,
    /// The edition of files that stand alone [default: 2021, or 2024 if they need it]
    #[arg(long, value_name = "YEAR", value_parser = ["2015", "2018", "2021", "2024"])]
    pub edition: Option<String>,
    /// The settings to use [default: the nearest surety.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How many functions to check at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Check only the Ith of N parts of the functions, for `surety merge`
    #[arg(long, value_name = "I/N", conflicts_with = "write_baseline")]
    pub shard: Option<Shard>,
    /// Ignore stored verdicts, and store none
    #[arg(long)]
    pub no_cache: bool,
    /// Print the harnesses, and check nothing
    #[arg(long, conflicts_with = "json")]
    pub emit: bool,
    /// Check known good and bad functions on this toolchain
    #[arg(long, conflicts_with_all = ["paths", "functions", "prove", "assume", "emit", "shard"])]
    pub selftest: bool,
    /// Report the time of each phase and the work of the engine
    #[arg(long)]
    pub stats: bool,
    /// Show the invariants that were inferred
    #[arg(short, long)]
    pub verbose: bool,
    /// Check each step of a proof with Z3 or an LRAT checker, for at most as long again as --timeout
    #[arg(long)]
    pub certify: bool,
    /// Keep every path apart, which must change no verdict
    #[arg(long, hide = true)]
    pub no_merging: bool,
    #[command(flatten)]
    pub cargo: PackageFlags,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub output: Output,
}

/// Each is `None` where nobody gave it.
#[derive(clap::Args, Clone, Copy, Debug, Default, Deserialize)]
#[command(next_help_heading = "Limits, for each function")]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    /// Most elements of a collection [default: 4]
    #[arg(long, value_name = "N")]
    pub bound: Option<u32>,
    /// Most bytes of a string [default: 4]
    #[arg(long, value_name = "N")]
    pub str_bound: Option<u32>,
    /// Most levels of a recursive type [default: 3]
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,
    /// Most iterations of a loop [default: no cap]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u32>,
    /// The same, for functions that take strings
    #[arg(long, value_name = "N")]
    pub str_unwind: Option<u32>,
    /// Go on raising the bounds for this long, and report those reached
    #[arg(long, value_name = "SECONDS")]
    pub deep: Option<Seconds>,
    /// Most time [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// Most memory [default: 4096]
    #[arg(long, value_name = "MIB")]
    pub memory: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl Limits {
    /// These limits, and those of `fallback` where these are not given.
    pub fn or(self, fallback: Limits) -> Limits {
        Limits {
            bound: self.bound.or(fallback.bound),
            str_bound: self.str_bound.or(fallback.str_bound),
            depth: self.depth.or(fallback.depth),
            unwind: self.unwind.or(fallback.unwind),
            str_unwind: self.str_unwind.or(fallback.str_unwind),
            deep: self.deep.or(fallback.deep),
            timeout: self.timeout.or(fallback.timeout),
            memory: self.memory.or(fallback.memory),
        }
    }

    pub fn time(&self) -> Duration {
        self.timeout.map_or(Duration::from_secs(30), |seconds| seconds.0)
    }

    /// A search within these limits.
    pub fn settings(&self, deadline: Instant) -> Settings {
        let default = Settings::default();
        Settings {
            bounds: Bounds {
                elements: self.bound.unwrap_or(default.bounds.elements),
                string_bytes: self.str_bound.unwrap_or(default.bounds.string_bytes),
                depth: self.depth.unwrap_or(default.bounds.depth),
            },
            unwind: self.unwind,
            str_unwind: self.str_unwind,
            deadline: Some(deadline),
            memory_bytes: self.memory_bytes() as usize,
            ..default
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        u64::from(self.memory_mib()) << 20
    }

    pub fn memory_mib(&self) -> u32 {
        self.memory.map_or(4096, NonZeroU32::get)
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Seconds, Self::Error> {
        // Decades are as good as for ever, and can still be added to an `Instant`.
        const MOST: f64 = 1e9;
        let positive = (seconds > 0.0).then(|| Seconds(Duration::from_secs_f64(seconds.min(MOST))));
        positive.ok_or("expected a positive number of seconds")
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Seconds, Self::Err> {
        text.parse().unwrap_or(f64::NAN).try_into()
    }
}
