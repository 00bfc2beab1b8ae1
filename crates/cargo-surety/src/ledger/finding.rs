//! Reads results, and says what each one lets the ledger claim.

use super::status::{Keyword, inert};
use crate::suite::{self, Answer, Outcome, Record, Verdict};
use crate::tsv;
use anyhow::Context;
use serde_json::Value;
use std::path::Path;

/// A claim that a result supports. Its text is inert, and does not yet name the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub keyword: Keyword,
    pub text: String,
}

/// The rows of suite-results.tsv, or the results of `equiv --json` or `verify --json`.
pub fn read(path: &Path) -> anyhow::Result<Vec<anyhow::Result<Record>>> {
    let text = tsv::read_text(path)?;
    if !text.trim_start().starts_with('{') {
        return suite::read_results(path, &text);
    }
    let not_results = || format!("{} is not the output of `surety equiv --json` or `verify --json`", path.display());
    let report: Value = serde_json::from_str(&text).with_context(not_results)?;
    let record = |result: &Value| {
        if result.get("outcome").is_some() {
            return serde_json::from_value(result.clone()).with_context(not_results);
        }
        let answer = Answer::from_json(result);
        // `check` has verdicts of the same names, but about panics or a property.
        anyhow::ensure!(result["verdict"].is_string() && result.get("panics").is_none(), not_results());
        Ok(Record { harness: answer.name.clone(), ..Record::default() }.with(&answer))
    };
    Ok(report["results"].as_array().with_context(not_results)?.iter().map(record).collect())
}

/// None if nothing was learnt of the function, as when its code did not build.
pub fn findings(record: &Record) -> Vec<Finding> {
    let finding = |keyword, text| Finding { keyword, text };
    let detail = inert(&record.detail);
    let main = match record.result {
        Verdict::Proven | Verdict::Equivalent => Some(finding(Keyword::Proved, domain(record))),
        Verdict::Violated | Verdict::Divergent => Some(finding(Keyword::Divergence, detail)),
        Verdict::Inconclusive => Some(finding(Keyword::Wall, format!("{detail}; {}", caps(record)))),
        Verdict::Unsupported => Some(finding(Keyword::Blocked, detail)),
        Verdict::Vacuous => Some(finding(Keyword::Blocked, "vacuous: no input meets the assumptions".to_owned())),
        Verdict::Absent if record.stamp.is_empty() => of_another_runner(record),
        Verdict::Absent => None,
    };
    let scope = inert(format!("{} {}", record.tested, record.bounds).trim_end());
    let tested = (!record.tested.is_empty()).then(|| format!("differential on {scope}"));
    main.into_iter().chain(tested.map(|text| finding(Keyword::Tested, text))).collect()
}

/// What a proof covers.
fn domain(record: &Record) -> String {
    let unbounded = if record.result == Verdict::Equivalent { "all inputs" } else { "the inputs of its harness" };
    let bounds = if record.bounds.is_empty() { unbounded } else { &record.bounds };
    let assumes = (!record.assumes.is_empty()).then(|| format!("assumes: {}", record.assumes));
    let parts = [bounds, &assumes.unwrap_or_default(), &record.detail].map(inert);
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

fn caps(record: &Record) -> String {
    let memory =
        if record.memory_mib.is_empty() { "not recorded".to_owned() } else { format!("{} MiB", record.memory_mib) };
    let time = if record.timeout_s.is_empty() { String::new() } else { format!(", time cap {} s", record.timeout_s) };
    inert(&format!("memory cap {memory}{time}"))
}

/// A row with only the first seven columns. Kani's FAILED may be a bug or a limit, so a person must rule on it.
fn of_another_runner(record: &Record) -> Option<Finding> {
    let (keyword, text) = match record.outcome {
        Outcome::Pass | Outcome::UnmeasuredGreen if record.verdict.contains("SUCCESSFUL") => {
            (Keyword::Proved, "bounds not recorded".to_owned())
        }
        Outcome::Fail if record.verdict.contains("FAILED") => (Keyword::Divergence, "failed, not replayed".to_owned()),
        Outcome::Timeout | Outcome::UnmeasuredTimeout => (Keyword::Wall, format!("out of time; {}", caps(record))),
        Outcome::RssKill | Outcome::UnmeasuredRssKill => (Keyword::Wall, format!("out of memory; {}", caps(record))),
        Outcome::WallOk if !record.verdict.contains("SUCCESSFUL") => (Keyword::Wall, caps(record)),
        _ => return None,
    };
    Some(Finding { keyword, text })
}
