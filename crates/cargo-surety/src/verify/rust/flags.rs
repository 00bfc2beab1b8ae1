//! Kani's flags, from the command line and from `Cargo.toml`.

use super::inputs::published_workspace;
use crate::check::{Seconds, identity};
use crate::files;
use crate::verify::Arguments;
use crate::verify::sources::Sources;
use anyhow::{anyhow, bail};
use clap::{Args, FromArgMatches, ValueEnum};
use serde_json::Value;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use surety_rust::cargo::{MANIFEST, Workspace, nearest_manifest};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Rust harnesses, as in Kani")]
pub struct KaniFlags {
    /// Only harnesses whose path contains this; may be repeated
    #[arg(long = "harness", value_name = "NAME")]
    pub harnesses: Vec<String>,
    /// Each --harness is a whole path
    #[arg(long, requires = "harnesses")]
    pub exact: bool,
    /// List the harnesses, and verify nothing
    #[arg(long)]
    pub list: bool,
    /// Compile the harnesses, and verify nothing
    #[arg(long, alias = "no-codegen")]
    pub only_codegen: bool,
    /// Build under cfg(test), with dev-dependencies
    #[arg(long)]
    pub tests: bool,
    /// The edition of files that stand alone [default: 2021, or else 2024 or 2015]
    #[arg(long, value_name = "YEAR", value_parser = ["2015", "2018", "2021", "2024"])]
    pub edition: Option<String>,
    /// The bound for harnesses with no `unwind` attribute: one more than the most iterations of a loop
    #[arg(long, value_name = "N")]
    pub default_unwind: Option<u32>,
    /// Take no notice of `unwind` attributes, and run each loop until it ends
    #[arg(long, conflicts_with = "unwind")]
    pub ignore_unwind: bool,
    /// Assume that no loop goes past its bound
    #[arg(long)]
    pub no_unwinding_checks: bool,
    /// Do not check the contracts of the functions that a harness calls
    #[arg(long)]
    pub no_assert_contracts: bool,
    /// Let signed arithmetic in C wrap. Rust's own checks stay
    #[arg(long)]
    pub no_overflow_checks: bool,
    /// C files to link with the harnesses
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub c_lib: Vec<PathBuf>,
    /// Also print Kani's lines, such as `VERIFICATION:- SUCCESSFUL`
    #[arg(long, value_name = "FORMAT", value_parser = ["regular", "terse", "old"])]
    pub output_format: Option<String>,
    /// Write each counterexample as a test
    #[arg(long, value_name = "HOW")]
    pub concrete_playback: Option<Playback>,
    /// Run the tests that --concrete-playback wrote whose names contain this, and verify nothing
    #[arg(long, value_name = "TEST", conflicts_with = "published")]
    pub playback: Option<String>,
    /// Start no more harnesses once one is violated
    #[arg(long)]
    pub fail_fast: bool,
    /// As --timeout, with a unit of s, m or h
    #[arg(long, value_name = "TIME", value_parser = time_with_unit)]
    pub harness_timeout: Option<Seconds>,
    /// Write the results to this file too, as Surety's JSON
    #[arg(long, value_name = "FILE")]
    pub export_json: Option<PathBuf>,
    /// Print no results, and leave the exit status to tell
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    _ignored: Ignored,
}

/// Flags that tune Kani's own machinery, or switch off checks that cost little here.
#[derive(clap::Args, Clone, Debug)]
struct Ignored {
    /// Accepted. No feature needs switching on
    #[arg(short = 'Z', long = "unstable", value_name = "FEATURE")]
    unstable: Vec<String>,
    #[arg(long, hide = true)]
    solver: Option<String>,
    #[arg(long, hide = true)]
    target_dir: Option<PathBuf>,
    #[arg(long, hide = true, num_args = 0.., allow_hyphen_values = true)]
    cbmc_args: Vec<String>,
    #[arg(long, hide = true, action = clap::ArgAction::Count, aliases = IGNORED_SWITCHES)]
    no_assertion_reach_checks: u8,
}

const IGNORED_SWITCHES: [&str; 15] = [
    "debug",
    "enable-unstable",
    "enable-stubbing",
    "extra-pointer-checks",
    "force-build",
    "ignore-global-asm",
    "keep-temps",
    "no-default-checks",
    "no-memory-safety-checks",
    "no-restrict-vtable",
    "no-slice-formula",
    "no-undefined-function-checks",
    "restrict-vtable",
    "run-sanity-checks",
    "synthesize-loop-contracts",
];

/// All that the manifest of a published crate may set. It has no say in what is written, or in what is left unchecked.
const FOREIGN_FLAGS: [&str; 3] = ["tests", "default-unwind", "features"];

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Playback {
    /// With the results
    Print,
    /// Into the source, after the harness
    Inplace,
}

impl KaniFlags {
    pub fn selects(&self, filter: &str, name: &str) -> bool {
        if self.exact { name == filter } else { name.contains(filter) }
    }
}

/// Takes `verify list` and `verify playback TEST` for the flags of those names, unless there is such a file.
pub fn accept_list_command(arguments: &mut Arguments) {
    let starts_with = |word| arguments.paths.first().is_some_and(|first| first == Path::new(word) && !first.exists());
    if starts_with("list") {
        arguments.paths.remove(0);
        arguments.kani.list = true;
    } else if starts_with("playback") {
        arguments.paths.remove(0);
        let test = arguments.paths.pop_if(|last| !last.exists()).unwrap_or_else(|| "kani_concrete_playback".into());
        arguments.kani.playback = Some(test.to_string_lossy().into_owned());
    }
}

/// Adds the flags in the manifest, if just one package or workspace is to be verified.
pub fn apply_manifest(arguments: &mut Arguments, sources: &Sources) -> anyhow::Result<()> {
    let enclosing = sources.rust.iter().filter_map(|file| nearest_manifest(file));
    let mut manifests: Vec<_> = sources.manifests.iter().map(|manifest| identity(manifest)).chain(enclosing).collect();
    manifests.dedup();
    let opened = match (&arguments.cargo.published, &manifests[..]) {
        (Some(published), []) => published_workspace(published, arguments).map(|it| (it.root().join(MANIFEST), it)),
        (None, [manifest]) => Workspace::open(manifest).map(|workspace| (manifest.clone(), workspace)),
        _ => return Ok(()),
    };
    // A manifest that cannot be read is reported when it is built.
    let Ok((manifest, workspace)) = opened else { return Ok(()) };
    let tables = workspace.tool_settings("kani");
    if !tables.is_empty() {
        *arguments = with_settings(&tables, files::shorten(&manifest), arguments.cargo.published.is_some())?;
        accept_list_command(arguments);
    }
    Ok(())
}

/// The command line once more, after the flags in the `metadata.kani` tables of a manifest, so that it overrides them.
fn with_settings(tables: &[&Value], manifest: &Path, is_foreign: bool) -> anyhow::Result<Arguments> {
    let folder = manifest.parent().unwrap_or(Path::new(""));
    let is_taken = |key: &str| if is_foreign { FOREIGN_FLAGS.contains(&key) } else { key != "cbmc-args" };
    let mut words = Vec::new();
    for table in tables {
        let nested = table.get("flags").and_then(Value::as_object).into_iter().flatten();
        let direct = table.as_object().into_iter().flatten().filter(|(_, value)| !value.is_object());
        for (key, value) in direct.chain(nested).filter(|(key, _)| is_taken(key)) {
            add_flag(key, value, folder, &mut words).map_err(|error| anyhow!("{}: {error}", manifest.display()))?;
        }
    }
    let command = Arguments::augment_args(clap::Command::new("verify")).no_binary_name(true).args_override_self(true);
    let typed = std::env::args_os().skip_while(|word| word != "verify").skip(1);
    let matches = command.try_get_matches_from(words.into_iter().chain(typed));
    matches.and_then(|matches| Arguments::from_arg_matches(&matches)).map_err(|error| {
        let message = error.to_string();
        let first_line = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{}: in `metadata.kani`: {first_line}", manifest.display())
    })
}

fn add_flag(key: &str, value: &Value, folder: &Path, words: &mut Vec<OsString>) -> anyhow::Result<()> {
    match value {
        Value::Bool(is_on) => words.extend(is_on.then(|| format!("--{key}").into())),
        Value::String(path) if key == "c-lib" => words.push(format!("--{key}={}", folder.join(path).display()).into()),
        Value::String(text) => words.push(format!("--{key}={text}").into()),
        Value::Number(number) => words.push(format!("--{key}={number}").into()),
        Value::Array(values) => values.iter().try_for_each(|value| add_flag(key, value, folder, words))?,
        Value::Null | Value::Object(_) => bail!("in `metadata.kani`: `{key}` must be a value or a list of them"),
    }
    Ok(())
}

fn time_with_unit(text: &str) -> Result<Seconds, &'static str> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0)];
    let with_unit = units.into_iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (number, seconds) = with_unit.unwrap_or((text, 1.0));
    (number.parse().unwrap_or(f64::NAN) * seconds).try_into()
}
