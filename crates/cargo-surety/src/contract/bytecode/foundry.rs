//! Runs Foundry and Halmos. Whatever they build goes to a temporary folder, so the user's project is left as it was.

use crate::files;
use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};
use surety_process::Scratch;

const GET_FORGE: &str = "install Foundry with `foundryup`, or `npm install --global @foundry-rs/forge`";
const GET_HALMOS: &str = "install it with `pip install halmos`";

/// What the compiler says of one contract.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    abi: Vec<AbiEntry>,
    pub bytecode: Bytecode,
    /// From a signature to its selector, in hexadecimal.
    pub method_identifiers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Bytecode {
    pub object: String,
}

#[derive(Deserialize)]
struct AbiEntry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<AbiEntry>,
    #[serde(default)]
    components: Vec<AbiEntry>,
    #[serde(default, rename = "stateMutability")]
    mutability: String,
}

/// Halmos's account of one test.
#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    pub exitcode: u8,
    pub models: Option<Vec<Model>>,
    pub num_bounded_loops: Option<usize>,
}

#[derive(Deserialize)]
pub struct Model {
    /// False if it rests on Halmos's abstraction of products and quotients.
    pub is_valid: bool,
    pub model: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
pub struct Value {
    /// In decimal.
    pub value: String,
}

#[derive(Deserialize)]
struct Report {
    test_results: BTreeMap<String, Vec<Test>>,
}

/// Fails with advice on every tool that is missing.
pub fn require_tools() -> anyhow::Result<()> {
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let is_missing = |name: &str| !folders.iter().any(|folder| folder.join(name).is_file());
    let missing = [("forge", GET_FORGE), ("halmos", GET_HALMOS)].into_iter().filter(|(name, _)| is_missing(name));
    let advice = Vec::from_iter(missing.map(|(name, advice)| format!("`{name}` is not on the PATH; {advice}")));
    ensure!(advice.is_empty(), advice.join("\n"));
    Ok(())
}

/// Builds a project, and gives the contract that is named as `Name` or `File.sol:Name`.
pub fn compile(root: &Path, contract: &str) -> anyhow::Result<Artifact> {
    let scratch = Scratch::new()?;
    let built = surety_process::run(tool("forge", root, &scratch).args(["build", "--skip", "test", "script"]))?;
    ensure!(built.status.success(), "forge cannot build {}:\n{}", root.display(), transcript(&built));
    let ending = format!("{}.json", contract.replace(':', "/"));
    let artifacts = walkdir::WalkDir::new(scratch.path().join("out")).into_iter().flatten();
    match &Vec::from_iter(artifacts.filter(|entry| entry.path().ends_with(&ending)))[..] {
        [only] => serde_json::from_str(&files::read(only.path())?).context("cannot read what forge built"),
        [] => bail!("{} has no contract `{contract}`", root.display()),
        _ => bail!("several contracts are named `{contract}`; write File.sol:{contract}"),
    }
}

/// The tests that Halmos ran, by contract.
pub fn halmos(root: &Path, flags: &[String]) -> anyhow::Result<BTreeMap<String, Vec<Test>>> {
    let scratch = Scratch::new()?;
    let (out, report) = (scratch.path().join("out"), scratch.path().join("report.json"));
    let mut halmos = tool("halmos", root, &scratch);
    let ran =
        surety_process::run(halmos.arg("--forge-build-out").arg(out).arg("--json-output").arg(&report).args(flags))?;
    let text = std::fs::read_to_string(report).map_err(|_| anyhow!("halmos gave no result:\n{}", transcript(&ran)))?;
    let Report { test_results } =
        serde_json::from_str(&quote_values(&text)).context("cannot read the result of halmos")?;
    // Halmos lists no test of a contract whose `setUp` fails.
    if let Some((contract, _)) = test_results.iter().find(|(_, tests)| tests.is_empty()) {
        bail!("halmos could not set up {contract}:\n{}", transcript(&ran));
    }
    Ok(test_results)
}

impl Artifact {
    /// The signature of each entry point, as `name(type,type)`, with whether it may change state.
    pub fn entry_points(&self) -> impl Iterator<Item = (String, bool)> {
        self.abi.iter().filter(|entry| !["event", "error"].contains(&entry.r#type.as_str())).map(|entry| {
            let name = if entry.r#type == "function" { &entry.name } else { &entry.r#type };
            (format!("{name}{}", type_list(&entry.inputs)), !["view", "pure"].contains(&entry.mutability.as_str()))
        })
    }
}

fn type_list(entries: &[AbiEntry]) -> String {
    let name = |entry: &AbiEntry| entry.r#type.replacen("tuple", &type_list(&entry.components), 1);
    format!("({})", Vec::from_iter(entries.iter().map(name)).join(","))
}

fn tool(program: &str, root: &Path, scratch: &Scratch) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root).env("NO_COLOR", "1").env("TMPDIR", scratch.path());
    command.env("FOUNDRY_OUT", scratch.path().join("out")).env("FOUNDRY_CACHE_PATH", scratch.path().join("cache"));
    command
}

fn transcript(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Halmos writes 256-bit values as JSON numbers, one to a line, and `serde_json` would round them.
fn quote_values(report: &str) -> String {
    let line = |line: &str| match line.trim().strip_prefix("\"value\": ").map(|rest| rest.trim_end_matches(',')) {
        Some(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            line.replacen(digits, &format!("\"{digits}\""), 1)
        }
        _ => line.to_owned(),
    };
    report.lines().map(line).collect()
}
