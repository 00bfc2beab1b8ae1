//! `ledger summary`: where the campaign stands.

use super::book::{self, Book, Entry};
use super::status::{Claim, Keyword};
use crate::Status;
use crate::terminal::{self, BOLD, DIM, RED, count, escape};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// How many reasons for exclusion are listed.
const MOST_REASONS: usize = 8;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Exit with status 1 if a divergence is open
    #[arg(long)]
    strict: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Summary<'e> {
    functions: usize,
    /// Rows by their first claim.
    first: BTreeMap<Keyword, usize>,
    /// Rows by the other keywords that they have.
    also: BTreeMap<Keyword, usize>,
    exclusions: BTreeMap<String, usize>,
    open: Vec<(&'e Entry<'e>, &'e Claim)>,
    bad_lines: Vec<usize>,
}

pub fn run(book: &Book, arguments: &Arguments) -> anyhow::Result<Status> {
    let entries = book.entries();
    let status = book::report_faults(&entries);
    let mut summary = Summary::default();
    entries.iter().for_each(|entry| summary.add(entry));
    if arguments.json {
        terminal::print(&format!("{:#}\n", summary.json()))?;
    } else {
        terminal::print_styled(&summary.text())?;
    }
    Ok(if arguments.strict && !summary.open.is_empty() { Status::GateTripped } else { status })
}

impl<'e> Summary<'e> {
    fn add(&mut self, entry: &'e Entry) {
        let Ok(claims) = &entry.claims else { return self.bad_lines.push(entry.row.line()) };
        let first = &claims.0[0];
        self.functions += 1;
        *self.first.entry(first.keyword).or_default() += 1;
        let others: std::collections::BTreeSet<_> = claims.0.iter().map(|claim| claim.keyword).collect();
        for keyword in others.into_iter().filter(|&keyword| keyword != first.keyword) {
            *self.also.entry(keyword).or_default() += 1;
        }
        if first.keyword == Keyword::Excluded {
            let reason = first.text.split([':', ';', ',']).next().unwrap_or_default().trim().to_lowercase();
            *self.exclusions.entry(if reason.is_empty() { "no reason".to_owned() } else { reason }).or_default() += 1;
        }
        self.open.extend(entry.open_divergences().map(|claim| (entry, claim)));
    }

    fn json(&self) -> Value {
        let by_name = |rows: &BTreeMap<Keyword, usize>| -> BTreeMap<_, _> {
            rows.iter().map(|(keyword, &rows)| (keyword.to_string(), rows)).collect()
        };
        let open = |(entry, claim): &(&Entry, &Claim)| json!({"oid": entry.oid, "name": entry.name, "line": entry.row.line(), "claim": claim.to_string()});
        json!({
            "functions": self.functions,
            "summary": by_name(&self.first),
            "also": by_name(&self.also),
            "exclusions": self.exclusions,
            "open_divergences": self.open.iter().map(open).collect::<Vec<_>>(),
            "bad_lines": self.bad_lines,
        })
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        for (keyword, &rows) in &self.first {
            let percent = 100.0 * rows as f64 / self.functions as f64;
            let reasons =
                if *keyword == Keyword::Excluded { format!("  {DIM}{}{DIM:#}", self.reasons()) } else { String::new() };
            lines.push(format!("  {keyword:12}{rows:6} {percent:5.1}%{reasons}"));
        }
        let bad = match self.bad_lines.len() {
            0 => String::new(),
            rows => format!(", and {} that could not be read", count(rows, "row")),
        };
        lines.push(format!("{BOLD}{}{BOLD:#}{bad}", count(self.functions, "function")));
        if !self.also.is_empty() {
            let also: Vec<_> = self.also.iter().map(|(keyword, rows)| format!("{keyword} {rows}")).collect();
            lines.push(format!("As a later claim: {}", also.join(", ")));
        }
        if !self.open.is_empty() {
            let open = count(self.open.len(), "open divergence");
            lines.push(format!("\n{RED}{open}{RED:#}, to close with `surety ledger rule FUNCTION RULING`"));
        }
        for (entry, claim) in &self.open {
            lines.push(escape(&format!("  {}: {}  {claim}", entry.row.place(), entry.label())));
        }
        lines.join("\n") + "\n"
    }

    /// The commonest first.
    fn reasons(&self) -> String {
        let mut reasons: Vec<_> = self.exclusions.iter().map(|(reason, &rows)| (reason.as_str(), rows)).collect();
        reasons.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
        if reasons.len() > MOST_REASONS {
            let rest = reasons.drain(MOST_REASONS..).map(|(_, rows)| rows).sum();
            reasons.push(("other", rest));
        }
        reasons.iter().map(|(reason, rows)| format!("{} {rows}", escape(reason))).collect::<Vec<_>>().join(", ")
    }
}
