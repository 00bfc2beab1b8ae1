//! Decides which functions to check, at which types, and how to make their inputs.
//!
//! A plan depends only on the crate, the request and the [`Refusals`]. When rustc refuses a piece of the generated
//! code, that piece's key joins the refusals and the plan is made again without it.

mod built;
mod call;
mod conditions;
mod functions;
mod index;
mod inputs;
mod listing;
mod makers;
mod origins;
mod recipe;
mod std_types;
mod steps;
#[cfg(test)]
mod tests;
mod unwrap;

pub(crate) use conditions::{Condition, Ensures, Wishes};
pub(crate) use functions::{Entry, Planned};
pub(crate) use makers::{Makers, with_makers};
pub(crate) use recipe::{Form, Holes, Part, Position, RecipeId, Recipes, Way};

/// What rustc said of each piece of generated code that it refused, by the piece's key.
pub(crate) type Refusals = std::collections::HashMap<String, String>;

/// Which of a crate's functions are checked, and with which of them inputs may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// What other crates can call.
    Public,
    /// Everything in a library or a binary.
    Private,
    /// Everything in a file that stands alone.
    Loose,
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}
