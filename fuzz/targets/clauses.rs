//! C with contract clauses is rewritten, or refused.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../crates/surety-clang/src/rewrite/mod.rs"]
mod rewrite;
#[path = "../../crates/surety-clang/src/tokens.rs"]
mod tokens;

use surety_clang::Error;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = rewrite::rewrite(text.to_owned());
});
