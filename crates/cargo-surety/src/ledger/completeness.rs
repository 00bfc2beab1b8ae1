//! `ledger audit`: does the ledger have exactly the functions of a list?

use super::book::{self, Book, Entry};
use crate::Status;
use crate::terminal::{self, BOLD, count, escape};
use crate::tsv::{self, Layout, Row, Table};
use anyhow::ensure;
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The functions: a name on each line, an oid and a name, or a table with a `name` column
    list: PathBuf,
    /// Add the missing functions as untriaged, and start the ledger if there is none
    #[arg(long)]
    add: bool,
}

#[derive(Default)]
struct Comparison<'c> {
    missing: Vec<Row<'c>>,
    unlisted: Vec<&'c Entry<'c>>,
    /// The oids agree, and the names do not.
    renamed: Vec<(Row<'c>, &'c Entry<'c>)>,
}

pub fn run(ledger: &Path, arguments: &Arguments) -> anyhow::Result<Status> {
    let list = read_list(&arguments.list)?;
    let (functions, has_faults) = functions(&list);
    ensure!(!functions.is_empty(), "{} lists no function", arguments.list.display());
    let book = match arguments.add {
        true if ledger.exists() => Book::lock(ledger)?,
        true => Book::empty(ledger)?,
        false => Book::read(ledger)?,
    };
    let entries = book.entries();
    let status = book::report_faults(&entries);
    let Comparison { missing, unlisted, renamed } = compare(&functions, &entries);
    if arguments.add && !missing.is_empty() {
        let cells = |row| ["oid", "name", "source_file"].map(|column| (column, Row::get(row, column)));
        let rows: Vec<_> = missing.iter().map(|row| [&cells(row)[..], &[("status", "untriaged")]].concat()).collect();
        book.table.save(vec![book.table.append(&rows)])?;
    }

    let listed = |row: &Row| format!("{}: {}", row.place(), book::label(row.get("oid"), row.get("name")));
    let entered = |entry: &Entry| format!("{}: {}", entry.row.place(), entry.label());
    let rename = |(row, entry): &(Row, &Entry)| format!("{} is listed as {}", entered(entry), row.get("name"));
    let (title, verb) = if arguments.add { ("Added", "added") } else { ("Missing from the ledger", "missing") };
    let text = section(title, missing.iter().map(listed))
        + &section("Not in the list", unlisted.iter().map(|entry| entered(entry)))
        + &section("Under another name", renamed.iter().map(rename));
    let tally =
        format!("{} {verb}, {} not in the list, {} under another name", missing.len(), unlisted.len(), renamed.len());
    terminal::print_styled(&format!("{text}{} listed: {tally}\n", count(functions.len(), "function")))?;
    let is_complete = (missing.is_empty() || arguments.add) && unlisted.is_empty() && renamed.is_empty();
    Ok(match (is_complete, has_faults) {
        (false, _) => Status::GateTripped,
        (true, true) => Status::Trouble,
        (true, false) => status,
    })
}

fn read_list(path: &Path) -> anyhow::Result<Table> {
    let text = tsv::read_text(path)?;
    let starts_with_oid =
        |line: &str| line.split_once('\t').is_some_and(|(oid, _)| oid.trim_matches('"').parse::<u64>().is_ok());
    let has_oids = text.split(['\n', '\r']).any(starts_with_oid);
    let unheaded: &[_] = if has_oids { &["oid", "name", "source_file"] } else { &["name", "source_file"] };
    Table::parse(path, text.as_bytes(), &Layout { required: &["name"], unheaded })
}

/// The good rows of the list, and whether there are bad ones, which are named.
fn functions(list: &Table) -> (Vec<Row<'_>>, bool) {
    let (mut good, mut oids, mut has_faults) = (Vec::new(), HashSet::new(), false);
    for row in list.rows() {
        let fault = match (row.get("oid"), row.get("name")) {
            (_, "") => "the row has no name".to_owned(),
            (oid, _) if !oid.is_empty() && !oids.insert(tsv::id(oid)) => format!("oid {oid} is listed twice"),
            _ => {
                good.push(row);
                continue;
            }
        };
        terminal::error(&format!("{}: {fault}", row.place()));
        has_faults = true;
    }
    (good, has_faults)
}

/// Pairs by oid where both sides have them. Otherwise a name needs as many rows as the list has.
fn compare<'c>(functions: &[Row<'c>], entries: &'c [Entry]) -> Comparison<'c> {
    let by_oid =
        functions.iter().all(|row| !row.get("oid").is_empty()) && entries.iter().any(|entry| !entry.oid.is_empty());
    let key = |row: &Row<'c>| if by_oid { tsv::id(row.get("oid")) } else { row.get("name").to_owned() };
    let mut unpaired: HashMap<_, VecDeque<_>> = HashMap::new();
    entries.iter().for_each(|entry| unpaired.entry(key(&entry.row)).or_default().push_back(entry));
    let mut comparison = Comparison::default();
    for row in functions {
        match unpaired.get_mut(&key(row)).and_then(VecDeque::pop_front) {
            None => comparison.missing.push(*row),
            Some(entry) if entry.name != row.get("name") => comparison.renamed.push((*row, entry)),
            Some(_) => {}
        }
    }
    comparison.unlisted = unpaired.into_values().flatten().collect();
    comparison.unlisted.sort_by_key(|entry| entry.row.line());
    comparison
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| format!("  {}\n", escape(&line))).collect();
    if body.is_empty() { body } else { format!("{BOLD}{title}{BOLD:#}\n{body}\n") }
}
