//! The JSON form of a report.

use super::{Report, Verdict};
use serde::Serialize;

pub fn render(report: &Report) -> String {
    let [bug, unguarded, verified, proven, violated] =
        [Verdict::Bug, Verdict::Unguarded, Verdict::Verified, Verdict::Proven, Verdict::Violated]
            .map(|verdict| report.count(verdict));
    let summary = Summary {
        bug,
        unguarded,
        verified,
        other: report.results.len() - bug - unguarded - verified - proven - violated,
        proven: report.property.is_some().then_some(proven),
        violated: report.property.is_some().then_some(violated),
        unapproached: Some(report.hollow_proofs()).filter(|&count| count > 0),
        baselined: Some(report.baselined_panics()).filter(|&count| count > 0),
    };
    pretty(&Document { report, summary })
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

#[derive(Serialize)]
struct Document<'r> {
    #[serde(flatten)]
    report: &'r Report,
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    bug: usize,
    unguarded: usize,
    verified: usize,
    other: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    proven: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unapproached: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baselined: Option<usize>,
}
