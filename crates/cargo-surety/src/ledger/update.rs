//! `ledger update`: finds the functions that each result is about, and revises their statuses.

use super::book::{self, Book, Entry};
use super::finding::{self, Finding};
use super::revise;
use super::status::{Claims, Keyword};
use crate::suite::{Outcome, Record};
use crate::terminal::{self, count};
use crate::{Status, tsv};
use anyhow::bail;
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::path::PathBuf;

const LINK: &str = "write ledger=OID in the notes of SUITE.tsv";
/// How many names a note spells out.
const MOST_NAMES: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// suite-results.tsv, or what `equiv --json` or `verify --json` printed
    #[arg(value_name = "RESULTS", default_value = "suite-results.tsv")]
    results: Vec<PathBuf>,
    /// The memory cap to record with a wall, where the results give none
    #[arg(long, value_name = "MIB")]
    memory: Option<u32>,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// By the line of the ledger, and then by source.
type Findings = BTreeMap<usize, IndexMap<String, Vec<Finding>>>;

pub fn run(book: &Book, arguments: &Arguments) -> anyhow::Result<Status> {
    let entries = book.entries();
    let mut errors = Vec::new();
    let mut records = Vec::new();
    for path in &arguments.results {
        for record in finding::read(path)? {
            record.map_or_else(|error| errors.push(error), |record| records.push(record));
        }
    }
    for record in records.iter_mut().filter(|record| record.memory_mib.is_empty()) {
        record.memory_mib = arguments.memory.map(|mib| mib.to_string()).unwrap_or_default();
    }
    let findings = gather(&records, &entries, &mut errors);
    let changes: Vec<_> = entries.iter().filter_map(|entry| Some((entry, revised(entry, &findings)?))).collect();
    if !arguments.dry_run && !changes.is_empty() {
        book.save(&changes)?;
    }
    errors.iter().for_each(|error| terminal::error(&format!("{error:#}")));
    let status = book::report_faults(&entries);
    let changed = if arguments.dry_run { "would change" } else { "changed" };
    let (rows, unchanged) = (count(changes.len(), "row"), findings.len() - changes.len());
    terminal::print_styled(&format!(
        "{}{rows} {changed}, and {unchanged} stayed the same\n",
        book::describe(&changes)
    ))?;
    Ok(if errors.is_empty() { status } else { Status::Trouble })
}

fn gather(records: &[Record], entries: &[Entry], errors: &mut Vec<anyhow::Error>) -> Findings {
    let (controls, records): (Vec<_>, Vec<_>) = records.iter().partition(|record| is_control(record));
    let named = named_harnesses(entries);
    let mut findings = Findings::new();
    let (mut unlinked, mut unanswered, mut doubted) = (Vec::new(), Vec::new(), Vec::new());
    for record in records.into_iter().filter(|record| record.outcome != Outcome::SkippedMissing) {
        let found = finding::findings(record);
        let finds = |keyword| found.iter().any(|finding| finding.keyword == keyword);
        let is_broken =
            |control: &&Record| control.family == record.family && control.outcome != Outcome::ExpectedFailOk;
        match subjects(record, entries, &named) {
            Err(error) => errors.push(error.context(record.source())),
            Ok(subjects) if subjects.is_empty() && finds(Keyword::Divergence) => {
                errors.push(anyhow::anyhow!("{} failed, but belongs to no function; {LINK}", record.source()));
            }
            Ok(subjects) if subjects.is_empty() => unlinked.push(record),
            Ok(_) if found.is_empty() => unanswered.push(record),
            Ok(_) if finds(Keyword::Proved) && controls.iter().any(is_broken) => doubted.push(record),
            Ok(subjects) => {
                for entry in subjects {
                    let by_source = findings.entry(entry.row.line()).or_default();
                    by_source
                        .entry(revise::source(record.source(), &record.variant))
                        .or_default()
                        .extend(found.iter().cloned());
                }
            }
        }
    }
    report(terminal::note, &unlinked, &format!("belonging to no function ({LINK})"));
    report(terminal::warning, &unanswered, "having no verdict");
    report(terminal::warning, &doubted, "since a control of the family did not fail as it must");
    findings
}

fn is_control(record: &Record) -> bool {
    record.expected.eq_ignore_ascii_case("must-fail")
}

/// Each `harness=` of the ledger's notes.
fn named_harnesses<'e, 'b>(entries: &'e [Entry<'b>]) -> Vec<(&'b str, &'e Entry<'b>)> {
    let of_entry = |entry: &'e Entry<'b>| {
        tsv::tags(entry.notes, "harness").into_iter().flat_map(|list| list.split(',')).map(move |name| (name, entry))
    };
    entries.iter().flat_map(of_entry).collect()
}

/// The functions that a result is about: those that either file links to it, or else the one of its name.
fn subjects<'e, 'b>(
    record: &Record,
    entries: &'e [Entry<'b>],
    named: &[(&str, &'e Entry<'b>)],
) -> anyhow::Result<Vec<&'e Entry<'b>>> {
    let listed = record.ledger.split(',').map(str::trim).filter(|function| !function.is_empty());
    let mut linked = listed.map(|function| book::pick(entries, function)).collect::<anyhow::Result<Vec<_>>>()?;
    let source = record.source();
    linked.extend(named.iter().filter(|(name, _)| *name == source || *name == record.harness).map(|&(_, entry)| entry));
    if !linked.is_empty() {
        return Ok(linked);
    }
    let bare = record.harness.rsplit("::").next().unwrap_or_default();
    let names = [Some(record.harness.as_str()), Some(bare), bare.strip_prefix("eq_"), bare.strip_suffix("_equiv")];
    for name in names.into_iter().flatten().filter(|name| !name.is_empty()) {
        match entries.iter().filter(|entry| entry.name == name).collect::<Vec<_>>()[..] {
            [] => {}
            [entry] => return Ok(vec![entry]),
            _ => bail!("several functions are called `{name}`; {LINK}"),
        }
    }
    Ok(Vec::new())
}

/// The row's new status, if it is good and there is one.
fn revised(entry: &Entry, findings: &Findings) -> Option<Claims> {
    let old = entry.claims.as_ref().ok()?;
    let record = |claims, (source, found): (&String, &Vec<_>)| revise::record(&claims, entry.notes, source, found);
    Some(findings.get(&entry.row.line())?.iter().fold(old.clone(), record)).filter(|new| new != old)
}

fn report(say: fn(&str), records: &[&Record], why: &str) {
    if !records.is_empty() {
        let names: Vec<_> = records.iter().take(MOST_NAMES).map(|record| record.source()).collect();
        let more = if records.len() > MOST_NAMES { ", ..." } else { "" };
        say(&format!("{} not recorded, {why}: {}{more}", count(records.len(), "result"), names.join(", ")));
    }
}
