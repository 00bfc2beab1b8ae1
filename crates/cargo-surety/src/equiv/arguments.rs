//! The flags of `equiv`.

use super::place::Place;
use crate::check::{BuildFlags, Limits};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use surety_rust::cargo::{Selection, TargetName};

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// A C, C++ or Rust file, a folder of C files, a cargo package, NAME@VERSION, or NAME@VERSION/FILE
    #[arg(value_name = "LEFT")]
    pub left: Place,
    /// The same, for the other side
    #[arg(value_name = "RIGHT")]
    pub right: Place,
    /// Compare these two functions, and not those of the same name; may be repeated
    #[arg(long = "pair", value_name = "LEFT=RIGHT", value_parser = pair)]
    pub pairs: Vec<[String; 2]>,
    /// Only the pairs whose name ends with these segments; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,
    /// A TOML file that says how signatures fit
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A precondition over the inputs, in Rust; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub assume: Vec<String>,
    /// Compare only on the inputs for which the left side does not panic
    #[arg(long)]
    pub where_left_returns: bool,
    /// Compare NaNs by their bits
    #[arg(long)]
    pub exact_nan: bool,
    /// Test an undecided pair natively, on at most this many inputs
    #[arg(long, value_name = "CASES", num_args = 0..=1, require_equals = true, default_missing_value = "131072")]
    pub differential: Option<u64>,
    /// Pair the private functions of two libraries too
    #[arg(long)]
    pub private: bool,
    /// The edition of Rust files that stand alone [default: 2021, or 2024 if they need it]
    #[arg(long, value_name = "YEAR", value_parser = ["2015", "2018", "2021", "2024"])]
    pub edition: Option<String>,
    /// How many pairs to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Print the generated code, and compare nothing
    #[arg(long, conflicts_with = "json")]
    pub emit: bool,
    /// Accepted as in `check`. No verdict of `equiv` is stored
    #[arg(long, hide = true)]
    pub no_cache: bool,
    /// Check each step of a proof with Z3 or an LRAT checker, for at most as long again as --timeout
    #[arg(long)]
    pub certify: bool,
    /// Keep every path apart, which must change no verdict
    #[arg(long, hide = true)]
    pub no_merging: bool,
    #[command(flatten)]
    pub c: CFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "C and C++")]
pub struct CFlags {
    /// Another file of the left side; may be repeated
    #[arg(long = "left-file", value_name = "FILE")]
    pub left_files: Vec<Place>,
    /// Another file of the right side; may be repeated
    #[arg(long = "right-file", value_name = "FILE")]
    pub right_files: Vec<Place>,
    /// A folder of headers, which may be NAME@VERSION/FOLDER
    #[arg(short = 'I', value_name = "FOLDER")]
    pub includes: Vec<Place>,
    /// A macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Where each file's flags are [default: the nearest compile_commands.json]
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// Whether plain `char` is signed [default: as on this machine]
    #[arg(long = "char", value_name = "SIGN")]
    pub char_sign: Option<CharSigns>,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Packages, as in cargo")]
pub struct CargoFlags {
    /// Compare this binary of each package, and not its library
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum CharSigns {
    Signed,
    Unsigned,
    Both,
}

impl Arguments {
    pub fn workers(&self) -> usize {
        crate::workers::count(self.jobs)
    }
}

impl CargoFlags {
    pub fn selection(&self) -> Selection {
        Selection { targets: self.bin.iter().cloned().map(TargetName::Binary).collect(), ..self.build.selection() }
    }
}

impl CharSigns {
    /// The words that clang's flags have for them.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            CharSigns::Signed => &["signed"],
            CharSigns::Unsigned => &["unsigned"],
            CharSigns::Both => &["signed", "unsigned"],
        }
    }
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    let (left, right) = text.split_once('=').unwrap_or_default();
    let names = [left, right].map(|name| name.trim().to_owned());
    if names.iter().any(String::is_empty) { Err("expected LEFT=RIGHT, the names of two functions") } else { Ok(names) }
}
