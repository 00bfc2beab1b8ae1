//! What a run of the suite prints.

use super::Output;
use super::results::{Outcome, Record};
use crate::terminal::{self, BOLD, GREEN, RED, YELLOW, count, escape};
use crate::{Status, files};
use anstyle::Style;
use std::collections::BTreeMap;
use std::path::Path;

/// Prints the records that were written to `path`, and applies the gate.
pub fn publish(records: &[Record], path: &Path, output: &Output) -> anyhow::Result<Status> {
    let mut tally: BTreeMap<Outcome, usize> = BTreeMap::new();
    records.iter().for_each(|record| *tally.entry(record.outcome).or_default() += 1);
    if output.json {
        let document = serde_json::json!({"results": records, "summary": tally});
        terminal::print(&format!("{document:#}\n"))?;
    } else {
        terminal::print_styled(&text(records, &tally, path))?;
    }
    let is_stale = |record: &Record| !record.attention.is_empty() && record.outcome != Outcome::UnmeasuredGreen;
    let trips = records.iter().any(|record| record.outcome.gates() || output.strict && is_stale(record));
    Ok(if trips { Status::GateTripped } else { Status::Passed })
}

pub fn progress_line(record: &Record) -> String {
    format!("{:>19}  {}  {} s\n", record.outcome.name(), escape(&record.source()), record.wall_s)
}

fn text(records: &[Record], tally: &BTreeMap<Outcome, usize>, path: &Path) -> String {
    let has_failed = |record: &&Record| record.outcome.gates() || record.outcome.is_failed_measurement();
    let failures: Vec<_> = records.iter().filter(has_failed).map(|record| (record, explanation(record))).collect();
    let stale = records.iter().filter(|record| !record.attention.is_empty());
    let stale: Vec<_> = stale.map(|record| (record, record.attention.clone())).collect();
    let part = |(outcome, rows): (&Outcome, &usize)| format!("{rows} {0}{1}{0:#}", style(*outcome), outcome.name());
    let tally: Vec<_> = tally.iter().map(part).collect();
    let colon = if tally.is_empty() { "" } else { ": " };
    section("Failed", &failures)
        + &section("Needs attention", &stale)
        + &format!("{}{colon}{}\n", count(records.len(), "row"), tally.join(", "))
        + &format!("The results are in {}\n", escape(&files::shorten(path).display().to_string()))
}

fn explanation(record: &Record) -> String {
    let verdict = serde_json::json!(record.result).as_str().unwrap_or_default().to_owned();
    let control = if record.outcome == Outcome::VacuousPass { "a control that must fail is " } else { "" };
    let colon = if verdict.is_empty() || record.detail.is_empty() { "" } else { ": " };
    format!("{control}{verdict}{colon}{}", record.detail)
}

fn section(title: &str, rows: &[(&Record, String)]) -> String {
    let Some(width) = rows.iter().map(|(record, _)| record.outcome.name().len()).max() else { return String::new() };
    let mut text = format!("{BOLD}{title}{BOLD:#}\n");
    for (record, remark) in rows {
        let (style, outcome, source) = (style(record.outcome), record.outcome.name(), escape(&record.source()));
        text += &format!(
            "  {style}{outcome:width$}{style:#}  {source} (line {})  {}\n",
            escape(&record.line),
            escape(remark)
        );
    }
    text + "\n"
}

fn style(outcome: Outcome) -> Style {
    match outcome {
        _ if outcome.gates() => RED,
        _ if outcome.is_failed_measurement() => YELLOW,
        _ => GREEN,
    }
}
