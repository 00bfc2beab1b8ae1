//! From CBMC's dialect to plain C that calls the hooks of `runtime/prelude.h`.

mod clauses;
mod expressions;
mod extensions;
mod functions;
mod loops;

use crate::Error;
use crate::tokens::{self, Tree};

pub(crate) use self::functions::{CHECKER, Contract, STUB};

/// As clang's own limit on brackets.
const LONGEST_CHAIN: usize = 256;

#[derive(Default)]
pub(crate) struct Rewritten {
    pub text: String,
    pub contracts: Vec<Contract>,
    /// The functions that have a body or a contract here.
    pub own_names: Vec<String>,
    /// Whether there is a contract or a quantifier.
    pub is_deductive: bool,
    /// Something that changes the meaning of the whole file, and has no model.
    pub unsupported: Option<String>,
}

pub(crate) fn rewrite(preprocessed: String) -> Result<Rewritten, Error> {
    let Some(mut trees) = tokens::parse(&preprocessed) else {
        return Ok(Rewritten { text: preprocessed, ..Rewritten::default() });
    };
    reject_long_chains(&trees)?;
    let is_pragma = |tree: &Tree| tree.text.split_whitespace().take(2).eq(["#pragma", "CPROVER"]);
    let unsupported = tokens::find(&trees, &is_pragma).map(|pragma| {
        format!("`{}` at {}:{} has no model; use --no-check", pragma.text, pragma.at.file(), pragma.at.line)
    });
    let unsupported = unsupported.or_else(|| {
        let found = tokens::find(&trees, &extensions::is_unsupported)?;
        Some(format!("`{}` at {}:{} has no model", found.text, found.at.file(), found.at.line))
    });
    extensions::undo(&mut trees, false);
    let own_names = functions::own_names(&trees);
    let is_deductive =
        tokens::find(&trees, &|tree| clauses::is_clause(tree) || expressions::is_quantifier(tree)).is_some();
    let declares_assert = trees.iter().any(|tree| tree.is("assert"));
    let (trees, contracts) = functions::rewrite(&trees)?;
    let mut trees = loops::rewrite(&trees)?;
    for body in trees.iter_mut().filter(|tree| tree.is("{")) {
        body.inside = expressions::rewrite(&body.inside, declares_assert)?;
    }
    clauses::reject_leftovers(&trees)?;
    Ok(Rewritten { text: tokens::print(&trees), contracts, own_names, is_deductive, unsupported })
}

/// Statements without braces and implications nest with no bracket to count, and are rewritten recursively.
fn reject_long_chains(trees: &[Tree]) -> Result<(), Error> {
    let mut links = 0;
    for (index, tree) in trees.iter().enumerate() {
        match &*tree.text {
            ";" | "{" => links = 0,
            "if" | "switch" | "while" | "for" | "do" => links += 1,
            _ => links += usize::from(expressions::is_connective(&trees[index..])),
        }
        if links > LONGEST_CHAIN {
            return Err(error(tree, format!("this statement nests more than {LONGEST_CHAIN} deep")));
        }
        reject_long_chains(&tree.inside)?;
    }
    Ok(())
}

fn error(tree: &Tree, problem: impl Into<String>) -> Error {
    Error::Contract { file: tree.at.file(), line: tree.at.line, problem: problem.into() }
}
