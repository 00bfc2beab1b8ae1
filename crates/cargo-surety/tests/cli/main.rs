//! End-to-end tests of the command line.

mod bad_input;
mod baseline;
mod cache;
mod config;
mod exports;
mod file_variants;
mod output;
mod processes;
mod properties;
mod shards;
#[path = "../support/mod.rs"]
mod support;

/// One function for each of the common verdicts.
const MIXED: &str = "\
fn ratio(a: u32, b: u32) -> u32 { a / b }
fn sum(a: i32, b: i32) -> i32 { a + b }
fn first(xs: &[u8]) -> u8 { if xs.is_empty() { 0 } else { xs[0] } }
/// Panics on `None`.
fn demand(x: Option<u8>) -> u8 { x.unwrap() }
";
const MIXED_VERDICTS: &[&str] = &["ratio BUG", "sum UNGUARDED", "first VERIFIED", "demand DOCUMENTED"];
const SAFE: &str = "fn half(x: u8) -> u8 { x / 2 }\n";
/// No search of this ends soon.
const SLOW: &str = "fn slow() -> u64 { let mut x = 1u64; while x != 0 { x = x.wrapping_mul(6364136223846793005).wrapping_add(1); } 1 / x }\n";
