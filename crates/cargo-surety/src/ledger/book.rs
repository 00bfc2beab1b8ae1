//! The ledger's file.

use super::status::{Claim, Claims};
use crate::terminal::{self, BOLD, DIM, escape};
use crate::tsv::{self, Layout, Row, Table};
use crate::{Status, files};
use anyhow::{Context, anyhow, bail, ensure};
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

const NAMES: [&str; 2] = ["LEDGER.tsv", "USER_FACING_FUNCTIONS.tsv"];
const HEADER: &str = "oid\tname\tsource_file\tstatus\tclass\tnotes\n";
const LAYOUT: Layout = Layout { required: &["name", "status"], unheaded: &[] };

pub struct Book {
    pub table: Table,
    /// The file itself is replaced by each edit, so the lock is on its folder.
    _lock: Option<File>,
}

pub struct Entry<'b> {
    pub row: Row<'b>,
    /// Empty if the functions have none.
    pub oid: String,
    pub name: &'b str,
    pub notes: &'b str,
    /// What is wrong, if the row is bad.
    pub claims: Result<Claims, String>,
}

/// The ledger that was named, or the one in the current folder, which may not exist yet.
pub fn find(named: Option<&Path>) -> anyhow::Result<PathBuf> {
    let present: Vec<_> = NAMES.into_iter().filter(|name| Path::new(name).exists()).collect();
    ensure!(named.is_some() || present.len() < 2, "there are both {}; choose with --ledger", present.join(" and "));
    Ok(named.unwrap_or(Path::new(present.first().unwrap_or(&NAMES[0]))).to_owned())
}

/// The row with this oid, or else the only one with this name.
pub fn pick<'e, 'b>(entries: &'e [Entry<'b>], function: &str) -> anyhow::Result<&'e Entry<'b>> {
    let oid = tsv::id(function);
    let mut found: Vec<_> = entries.iter().filter(|entry| !oid.is_empty() && entry.oid == oid).collect();
    if found.is_empty() {
        found.extend(entries.iter().filter(|entry| entry.name == function));
    }
    match found[..] {
        [entry] => Ok(entry),
        [] => bail!("the ledger has no function `{function}`"),
        _ => {
            let rows: Vec<_> =
                found.iter().map(|entry| format!("{} at line {}", entry.label(), entry.row.line())).collect();
            bail!("`{function}` could be {}; give its oid", rows.join(" or "))
        }
    }
}

/// Names each bad row. They make the exit status 2, after the rest has been done.
pub fn report_faults(entries: &[Entry]) -> Status {
    let faults: Vec<_> = entries.iter().filter_map(|entry| entry.status().err()).collect();
    faults.iter().for_each(|fault| terminal::error(&fault.to_string()));
    if faults.is_empty() { Status::Passed } else { Status::Trouble }
}

/// Each function with its old and new status.
pub fn describe(changes: &[(&Entry, Claims)]) -> String {
    let describe = |(entry, new): &(&Entry, Claims)| {
        let [label, old, new] = [&entry.label(), entry.row.get("status"), &new.to_string()].map(escape);
        format!("{BOLD}{label}{BOLD:#}\n  {DIM}was {old}{DIM:#}\n  now {new}\n")
    };
    changes.iter().map(describe).collect()
}

impl Book {
    pub fn read(path: &Path) -> anyhow::Result<Book> {
        let hint = "name it with --ledger, or start one with `surety ledger audit LIST --add`";
        ensure!(path.exists(), "there is no ledger at {}; {hint}", path.display());
        Ok(Book { table: Table::read(path, &LAYOUT)?, _lock: None })
    }

    /// Reads the ledger for an edit, after waiting for any other edit to end.
    pub fn lock(path: &Path) -> anyhow::Result<Book> {
        let folder = path.canonicalize().ok().and_then(|path| File::open(path.parent()?).ok());
        // Some network file systems have no locks.
        let lock = folder.filter(|folder| files::lock(folder, true).is_ok());
        Ok(Book { _lock: lock, ..Book::read(path)? })
    }

    /// One with no rows, which has not been saved.
    pub fn empty(path: &Path) -> anyhow::Result<Book> {
        Ok(Book { table: Table::parse(path, HEADER.as_bytes(), &LAYOUT)?, _lock: None })
    }

    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut first_lines = HashMap::new();
        let entry = |row| {
            let [oid, name, status, notes] = ["oid", "name", "status", "notes"].map(|column| Row::get(&row, column));
            let oid = tsv::id(oid);
            let first_line = *first_lines.entry(oid.clone()).or_insert(row.line());
            let claims = if name.is_empty() {
                Err("the row has no `name`; its cells must be separated by tabs".to_owned())
            } else if !oid.is_empty() && first_line != row.line() {
                Err(format!("oid {oid} is already on line {first_line}"))
            } else {
                status.parse()
            };
            Entry { row, oid, name, notes, claims }
        };
        self.table.rows().map(entry).collect()
    }

    /// Replaces status cells, and nothing else.
    pub fn save(&self, changes: &[(&Entry, Claims)]) -> anyhow::Result<()> {
        let edit = |(entry, new): &(&Entry, Claims)| {
            let edit = entry.row.set("status", &new.to_string());
            edit.with_context(|| format!("{}: the row is too short to have a status", entry.row.place()))
        };
        self.table.save(changes.iter().map(edit).collect::<anyhow::Result<_>>()?)
    }
}

impl Entry<'_> {
    pub fn status(&self) -> anyhow::Result<&Claims> {
        self.claims.as_ref().map_err(|fault| anyhow!("{}: {fault}", self.row.place()))
    }

    pub fn open_divergences(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().flat_map(|claims| &claims.0).filter(|claim| claim.is_open_divergence(self.notes))
    }

    pub fn label(&self) -> String {
        label(&self.oid, self.name)
    }
}

pub fn label(oid: &str, name: &str) -> String {
    if oid.is_empty() { name.to_owned() } else { format!("{name} ({oid})") }
}
