//! `contract bytecode`: the backstop. Halmos runs a project's own `check_` tests, or tests generated from a binding.

mod foundry;
mod generate;
mod map;
mod model;
mod report;

use super::arguments::Bytecode;
use super::check::{admitted, read_json};
use crate::{Status, files, interrupt, terminal};
use anyhow::{Context, ensure};
use map::Map;
use report::{Finding, Report, Verdict};
use std::time::Duration;
use surety_contract::{Semantics, Solver, System, invariants_on_entry};
use surety_process::Scratch;

/// The bounds of generated tests. `Harness.sol` is their source.
const GENERATED_BOUNDS: [&str; 5] = [
    "one call, from any storage that satisfies the invariants which hold on entry and which the getters can compute",
    "ether below 2^96, sent only where the map says so; the sum of a map below 2^256",
    "the caller is not the contract itself; of the block, only the time and the number vary",
    "another contract answers `true` to every call but a static one; an address fixed in the code has none",
    "nothing calls back during an external call, so a value that is read before it and used after it is never stale",
];

pub fn run(arguments: &Bytecode) -> anyhow::Result<Status> {
    ensure!(arguments.root.is_dir(), "{} is not a folder", arguments.root.display());
    let report = match arguments.binding.as_ref().zip(arguments.map.as_ref()) {
        None => own_tests(arguments)?,
        Some((binding, map)) => {
            let Some(system) = admitted(&read_json(binding)?, Semantics::Strict, arguments.json)? else {
                return Ok(Status::Trouble);
            };
            generated_tests(arguments, &system, &Map::read(map)?)?
        }
    };
    interrupt::wait_if_interrupted();
    if arguments.json {
        terminal::print(&report.json().pretty())?;
    } else {
        terminal::print_styled(&report.text())?;
    }
    Ok(match report.verdict() {
        Verdict::Passed => Status::Passed,
        Verdict::Unknown => Status::Trouble,
        Verdict::Failed => Status::Violated,
    })
}

fn own_tests(arguments: &Bytecode) -> anyhow::Result<Report> {
    foundry::require_tools()?;
    let mut flags = flags(arguments);
    flags.extend(["--default-array-lengths=0,1,2", "--default-bytes-lengths=0,65,1024"].map(str::to_owned));
    flags.extend(arguments.contract.iter().map(|contract| format!("--contract={contract}")));
    let contracts = foundry::halmos(&arguments.root, &flags)?;
    let tests = contracts.iter().flat_map(|(contract, tests)| tests.iter().map(move |test| (contract, test)));
    let findings = tests.map(|(contract, test)| Finding::of(format!("{contract}.{}", test.name), test, &[])).collect();
    let mut bounds = common_bounds(arguments);
    bounds.push("arrays of 0, 1 or 2 elements, and byte strings of 0, 65 or 1024 bytes".to_owned());
    bounds.push("a test's own `@custom:halmos` comment overrides these".to_owned());
    Ok(Report { findings, bounds, unchecked: Vec::new() })
}

fn generated_tests(arguments: &Bytecode, system: &System, map: &Map) -> anyhow::Result<Report> {
    foundry::require_tools()?;
    let artifact = foundry::compile(&arguments.root, arguments.contract.as_ref().unwrap_or(&map.contract))?;
    let links = map.link(system, &artifact)?;
    let on_entry = invariants_on_entry(system, &mut Solver::new(Duration::from_secs(arguments.timeout.into())))?;
    let mut suite = generate::suite(system, &links, &on_entry, &artifact.bytecode.object)?;
    if let Some(path) = &arguments.emit {
        files::write(path, &suite.source)?;
    }
    let project = Scratch::new()?;
    files::write(&project.path().join("foundry.toml"), "[profile.default]\n")?;
    files::write(&project.path().join("test/Binding.t.sol"), &suite.source)?;
    let ran = Vec::from_iter(foundry::halmos(project.path(), &flags(arguments))?.into_values().flatten());

    let mut findings = Vec::new();
    for generated in &suite.tests {
        let test = ran.iter().find(|test| test.name == generated.name);
        let test = test.with_context(|| format!("halmos did not run the test of `{}`", generated.function))?;
        findings.push(Finding::of(generated.function.clone(), test, &generated.claims));
    }
    findings.extend(links.omitted.into_iter().map(Finding::omitted));
    suite.unchecked.extend(map.ignore.iter().map(|signature| format!("the map ignores `{signature}`")));
    let bounds = common_bounds(arguments).into_iter().chain(GENERATED_BOUNDS.map(str::to_owned)).collect();
    Ok(Report { findings, bounds, unchecked: suite.unchecked })
}

fn flags(arguments: &Bytecode) -> Vec<String> {
    vec![
        "--function=check_".to_owned(),
        "--no-status".to_owned(),
        format!("--loop={}", arguments.turns),
        format!("--solver-timeout-assertion={}s", arguments.timeout),
    ]
}

fn common_bounds(arguments: &Bytecode) -> Vec<String> {
    vec![
        format!("up to {} of a loop whose length is symbolic", terminal::count(arguments.turns, "turn")),
        "gas never runs out".to_owned(),
    ]
}
