//! Reads a crate's source into a tree of modules, with no knowledge of what its names mean.

mod attributes;
mod bodies;
mod contracts;
mod locate;
mod nesting;
mod tokens;
mod tree;

pub(crate) use attributes::{Attributes, Configuration, is_built_in_derive};
pub(crate) use bodies::body_start;
pub(crate) use contracts::{Contract, contracts};
pub(crate) use locate::Locator;
pub(crate) use tokens::{folded_block, folded_expression, literal_names, words};
pub(crate) use tree::{Anchor, SourceFile, Tree, normalise};

#[derive(Debug)]
pub(crate) enum Problem {
    /// The compiler can usually say better what is wrong.
    Unreadable(String),
    /// The compiler would overflow its own stack.
    TooDeep(String),
}

impl Problem {
    fn within(mut self, path: &std::path::Path) -> Problem {
        let (Problem::Unreadable(text) | Problem::TooDeep(text)) = &mut self;
        *text = format!("{}: {text}", path.display());
        self
    }
}
