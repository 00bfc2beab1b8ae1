//! The `contract` command: proves the invariants of a binding, and ties the binding to the bytecode.

mod arguments;
mod audit;
mod bytecode;
mod check;
mod extract;
mod json;
mod mutate;
mod provenance;
mod text;
mod trace;

use crate::{Status, terminal};
pub use arguments::{Action, Words};
use surety_contract::Json;

pub fn run(words: Words) -> anyhow::Result<Status> {
    let action = match arguments::parse(words) {
        Ok(action) => action,
        Err(status) => return Ok(status),
    };
    match action {
        Action::Check(arguments) => check::check(&arguments),
        Action::Verify(arguments) => check::verify(&arguments),
        Action::Extract(arguments) => extract::extract(&arguments),
        Action::Accept(arguments) => provenance::accept(&arguments),
        Action::Bytecode(arguments) => bytecode::run(&arguments),
        Action::Mutate(arguments) => mutate::run(&arguments),
        Action::Audit(arguments) => audit::run(&arguments),
        Action::Vocabulary(arguments) => vocabulary(arguments),
    }
}

fn vocabulary(arguments: arguments::Vocabulary) -> anyhow::Result<Status> {
    let listing = surety_contract::vocabulary::listing(arguments::semantics(arguments.strict));
    if arguments.json {
        let table =
            |words: Vec<(&str, &str)>| Json::object(words.into_iter().map(|(name, formula)| (name, formula.into())));
        terminal::print(&Json::object(listing.map(|(heading, words)| (heading, table(words)))).pretty())?;
    } else {
        terminal::print_styled(&text::vocabulary(&listing))?;
    }
    Ok(Status::Passed)
}
