//! Results in the lines that Kani prints, for scripts that search for them.

use crate::terminal::escape;
use crate::verify::report::{CoverStatus, Outcome, Verdict};

pub fn kani_lines(results: &[Outcome]) -> String {
    let mut lines: Vec<_> = results.iter().flat_map(harness).collect();
    let failed: Vec<_> = results.iter().filter(|result| result.verdict != Verdict::Proven).collect();
    lines.push("Manual Harness Summary:".to_owned());
    lines.extend(failed.iter().map(|result| format!("Verification failed for - {}", result.name)));
    let (total, failures) = (results.len(), failed.len());
    lines.push(format!(
        "Complete - {} successfully verified harnesses, {failures} failures, {total} total.",
        total - failures
    ));
    lines.iter().map(|line| escape(line) + "\n").collect()
}

fn harness(result: &Outcome) -> Vec<String> {
    let mut lines = vec![format!("Checking harness {}...", result.name), String::new()];
    if !result.covers.is_empty() {
        let satisfied = result.covers.iter().filter(|cover| cover.status == CoverStatus::Satisfied).count();
        lines.push(format!(" ** {satisfied} of {} cover properties satisfied", result.covers.len()));
    }
    for finding in &result.violations {
        lines.push(format!("Failed Checks: {}", finding.message));
        lines.push(format!(" File: \"{}\", line {}, in {}", finding.place.file, finding.place.line, result.name));
    }
    if let Some(reason) = result.reason.as_ref().filter(|_| result.verdict != Verdict::Proven) {
        lines.push(format!("Failed Checks: {}: {reason}", result.verdict.name()));
    }
    let verdict = match (result.verdict, result.should_panic) {
        (Verdict::Proven, false) => "SUCCESSFUL",
        (Verdict::Proven, true) => "SUCCESSFUL (encountered one or more panics as expected)",
        (Verdict::Violated, true) if result.kinds == [super::witness::MISSING_PANIC] => {
            "FAILED (encountered no panics, but at least one was expected)"
        }
        (Verdict::Violated, true) => "FAILED (encountered failures other than panics, which were unexpected)",
        _ => "FAILED",
    };
    lines.extend([
        format!("VERIFICATION:- {verdict}"),
        format!("Verification Time: {}s", result.seconds),
        String::new(),
    ]);
    lines
}
