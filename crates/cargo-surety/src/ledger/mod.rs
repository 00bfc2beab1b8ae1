//! The `ledger` command: one row for each function of a port, with what is known of it.

mod book;
mod completeness;
mod definitions;
mod finding;
mod revise;
mod status;
mod summary;
mod update;
mod vendored;

use crate::{Status, terminal};
use anyhow::{anyhow, ensure};
use book::Book;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The ledger [default: LEDGER.tsv or USER_FACING_FUNCTIONS.tsv]
    #[arg(long, global = true, value_name = "FILE")]
    ledger: Option<PathBuf>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Count the rows of each status, and list the open divergences. This is the default
    #[command(visible_alias = "status")]
    Summary(summary::Arguments),
    /// Record the results of `suite`, `equiv --json` or `verify --json`
    Update(update::Arguments),
    /// Close a function's open divergences with a ruling
    Rule {
        /// Its oid, or its name
        function: String,
        /// What was decided, such as "fixed in the port" or "accepted: only the message differs"
        ruling: String,
    },
    /// Write a function's status
    Set {
        /// Its oid, or its name
        function: String,
        /// Such as "candidate" or "excluded(state)"
        status: String,
    },
    /// Check that the ledger has exactly the functions of a list
    Audit(completeness::Arguments),
    /// Show each line in which vendored C differs from its upstream
    Vendored(vendored::Arguments),
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let path = || book::find(arguments.ledger.as_deref());
    match arguments.action.unwrap_or(Action::Summary(summary::Arguments::default())) {
        Action::Summary(options) => summary::run(&Book::read(&path()?)?, &options),
        Action::Update(options) => update::run(&Book::lock(&path()?)?, &options),
        Action::Rule { function, ruling } => rule(&Book::lock(&path()?)?, &function, &ruling),
        Action::Set { function, status } => set(&Book::lock(&path()?)?, &function, &status),
        Action::Audit(options) => completeness::run(&path()?, &options),
        Action::Vendored(options) => vendored::run(&options),
    }
}

fn rule(book: &Book, function: &str, ruling: &str) -> anyhow::Result<Status> {
    ensure!(status::is_decision(ruling), "a ruling must say what was decided");
    let entries = book.entries();
    let entry = book::pick(&entries, function)?;
    let old = entry.status()?;
    ensure!(entry.open_divergences().next().is_some(), "{} has no open divergence; it is {old}", entry.label());
    change(book, entry, revise::rule(old, entry.notes, ruling))
}

fn set(book: &Book, function: &str, status: &str) -> anyhow::Result<Status> {
    let new = terminal::escape(status.trim()).parse().map_err(|error| anyhow!("{error}"))?;
    let entries = book.entries();
    let entry = book::pick(&entries, function)?;
    change(book, entry, revise::keep_open(entry.open_divergences(), new))
}

fn change(book: &Book, entry: &book::Entry, new: status::Claims) -> anyhow::Result<Status> {
    let changes = [(entry, new)];
    book.save(&changes)?;
    terminal::print_styled(&book::describe(&changes))?;
    Ok(Status::Passed)
}
