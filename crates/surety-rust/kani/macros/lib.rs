//! The procedural macros of Surety's `kani` crate. They use no library, so that building them needs no registry.
//!
//! Generated code names that crate `__kani`, since a user's module may be called `kani`.
//! Without `--cfg surety_build` this is a plain library, for the lints: a macro target would change cargo's features.

extern crate proc_macro;

mod contract;
mod derive;
mod function;
mod harness;
mod loops;
mod order;
mod parameters;
mod tokens;

use proc_macro::TokenStream;

/// Whichever attribute of a group the compiler expands first deals with them all.
macro_rules! attributes {
    ($expand:expr => $($name:ident)*) => {
        $(#[cfg_attr(surety_build, proc_macro_attribute)]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            let first = function::Attribute::new(stringify!($name), arguments);
            let expanded = $expand(first, item.clone());
            expanded.unwrap_or_else(|problem| tokens::error(&format!("`kani::{}` {problem}", stringify!($name)), item))
        })*
    };
}

attributes!(on_harness => proof proof_for_contract should_panic solver stub stub_verified unwind use_stub_set);
attributes!(on_function => ensures modifies recursion requires);
attributes!(loops::expand => loop_decreases loop_invariant loop_modifies);

fn on_harness(first: function::Attribute, item: TokenStream) -> Result<TokenStream, String> {
    harness::expand(first, function::Function::parse(item)?)
}

fn on_function(first: function::Attribute, item: TokenStream) -> Result<TokenStream, String> {
    match &tokens::flatten(item.clone())[..] {
        [declaration @ .., end] if tokens::is_punct(end, ';') => contract::on_declaration(declaration),
        _ => contract::expand(first, function::Function::parse(item)?),
    }
}

#[cfg_attr(surety_build, proc_macro)]
pub fn stub_set(input: TokenStream) -> TokenStream {
    harness::stub_set(input).unwrap_or_else(|problem| tokens::error(&problem, TokenStream::new()))
}

#[cfg_attr(surety_build, proc_macro_derive(Arbitrary, attributes(safety_constraint)))]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    derive::expand(item, derive::arbitrary)
}

#[cfg_attr(surety_build, proc_macro_derive(BoundedArbitrary, attributes(bounded)))]
pub fn derive_bounded_arbitrary(item: TokenStream) -> TokenStream {
    derive::expand(item, derive::bounded_arbitrary)
}

#[cfg_attr(surety_build, proc_macro_derive(Invariant, attributes(safety_constraint)))]
pub fn derive_invariant(item: TokenStream) -> TokenStream {
    derive::expand(item, derive::invariant)
}

/// `surety check` has no use for harnesses, and reads contracts from the source.
fn is_for_check() -> bool {
    std::env::var_os("SURETY_CHECK").is_some()
}
