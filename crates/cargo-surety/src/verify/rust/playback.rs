//! Counterexamples as tests: writing them, putting them into the source, and running them.

use super::decide::Job;
use super::witness::Value;
use crate::verify::report::{Finding, Outcome, Report};
use crate::{files, terminal};
use anyhow::{Context, ensure};
use surety_rust::kani::{Build, Harness};

/// A test that runs the harness on the witness. It belongs beside the harness.
pub fn test(harness: &Harness, finding: &Finding, values: &[Value]) -> String {
    let function = harness.name.rsplit("::").next().unwrap_or_default();
    let bytes: Vec<_> = values.iter().map(|value| &value.bytes).collect();
    let digest = blake3::hash(format!("{bytes:?}").as_bytes()).to_hex();
    let callee = if harness.is_async { format!("|| kani::block_on({function}())") } else { function.to_owned() };
    let warning = if harness.has_stubs() { "/// A test has no stubs, so it calls the real functions.\n" } else { "" };
    let entry =
        |value: &Value| format!("        // {}\n        vec!{:?},\n", terminal::escape(&value.text), value.bytes);
    format!(
        "/// A counterexample to `{function}`: {}\n{warning}\
         #[cfg(kani)]\n\
         #[test]\n\
         fn kani_concrete_playback_{function}_{}() {{\n    \
             let concrete_vals: Vec<Vec<u8>> = vec![\n{}    ];\n    \
             kani::concrete_playback_run(concrete_vals, {callee});\n\
         }}\n",
        terminal::escape(&finding.message),
        &digest[..8],
        values.iter().map(entry).collect::<String>(),
    )
}

/// Puts each test after its harness, unless it is there already.
pub fn add_to_sources(jobs: &[Job], outcomes: &[Outcome]) -> anyhow::Result<()> {
    // From the bottom of each file up, so that the lines of the other harnesses stay true.
    for (job, outcome) in jobs.iter().zip(outcomes).rev() {
        for test in outcome.violations.iter().filter_map(|finding| finding.test.as_deref()) {
            ensure!(job.arguments.cargo.published.is_none(), "a published crate is not changed; use `print`");
            let path = job.build.source_path(&job.harness.file);
            let source = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            if test.lines().find(|line| line.starts_with("fn ")).is_some_and(|header| source.contains(header)) {
                continue;
            }
            match job.harness.end.and_then(|end| insert_after(&source, end, test)) {
                Some(changed) => files::write(&path, &changed)?,
                None => terminal::warning(&format!(
                    "there is no safe place after `{}`; paste its test by hand",
                    outcome.name
                )),
            }
        }
    }
    Ok(())
}

/// The test takes the indentation and the line ending of the line that it follows.
fn insert_after(source: &str, (line, column): (usize, usize), test: &str) -> Option<String> {
    let lines: Vec<_> = source.split_inclusive('\n').collect();
    let (before, after) = lines.split_at_checked(line)?;
    let last = before.last()?;
    let rest: String = last.chars().skip(column.checked_sub(1)?).collect();
    if !rest.trim().is_empty() && !rest.trim().starts_with("//") {
        return None;
    }
    let (indent, ending) =
        (&last[..last.len() - last.trim_start().len()], if last.ends_with("\r\n") { "\r\n" } else { "\n" });
    let test: String = test.lines().map(|line| format!("{indent}{line}{ending}")).collect();
    let gap = if last.ends_with('\n') { ending.to_owned() } else { ending.repeat(2) };
    Some([before.concat(), gap, test, after.concat()].concat())
}

/// Runs the tests whose names contain `filter` with Rust's own runner, which prints their results.
pub fn run(builds: &[Build], filter: &str, report: &mut Report) -> anyhow::Result<()> {
    let mut has_run = false;
    for build in builds {
        let output = surety_process::run(build.tests()?.arg(filter))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        if !printed.contains("running 0 tests") {
            terminal::print(&(terminal::escape_lines(&printed) + "\n"))?;
            report.has_failed_test |= !output.status.success();
            has_run = true;
        }
    }
    ensure!(has_run || !report.errors.is_empty(), "no test matches `{filter}`");
    Ok(())
}
