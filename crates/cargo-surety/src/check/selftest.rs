//! `--selftest`: checks functions whose verdicts are known, to show that Surety reads this toolchain rightly.

use super::{Arguments, Config, Run};
use crate::report::{Report, render_json};
use crate::terminal::{self, GREEN, RED};
use crate::{Status, files, interrupt};

/// Each function's first line ends in `//~ VERDICT`.
const CASES: &str = include_str!("../../selftest/known.rs");

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let path =
        surety_rust::cache_directory()?.join(format!("selftest-{}.rs", &blake3::hash(CASES.as_bytes()).to_hex()[..8]));
    files::write(&path, CASES)?;
    let json = arguments.output.json;
    let Arguments { jobs, certify, .. } = arguments;
    let arguments = Arguments { paths: vec![path], no_cache: true, jobs, certify, ..Arguments::default() };
    let report = Run { arguments, config: Config::default() }.report()?;
    interrupt::wait_if_interrupted();
    if let Some(error) = report.errors.first() {
        anyhow::bail!("the selftest could not run: {error}");
    }
    let (text, wrong) = compare(&report);
    if json { terminal::print(&render_json(&report)) } else { terminal::print_styled(&text) }?;
    Ok(if wrong == 0 { Status::Passed } else { Status::GateTripped })
}

/// A line for each case and a summary, and how many verdicts are wrong.
fn compare(report: &Report) -> (String, usize) {
    let (mut text, mut wrong) = (String::new(), 0);
    for (line, source) in (1..).zip(CASES.lines()) {
        let Some((_, expected)) = source.split_once("//~ ") else { continue };
        let result = report.results.iter().find(|result| result.line == line);
        if let Some(right) = result.filter(|result| result.verdict.to_string() == expected) {
            text += &format!("{GREEN}ok{GREEN:#}     {expected:12} {}\n", right.name);
        } else {
            let got = result.map_or("no result".to_owned(), |got| format!("{}: {}", got.verdict, got.detail()));
            text += &format!("{RED}WRONG{RED:#}  {source}\n       got {}\n", terminal::escape(&got));
            wrong += 1;
        }
    }
    text += &match wrong {
        0 => "selftest passed\n".to_owned(),
        _ => format!(
            "selftest failed on {}; do not trust verdicts on this toolchain\n",
            terminal::count(wrong, "function")
        ),
    };
    (text, wrong)
}
