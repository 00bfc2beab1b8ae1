// The functions of `surety check --selftest`. Each bad one has a good twin.

use std::collections::HashMap;

fn ratio(a: u32, b: u32) -> u32 { a / b } //~ BUG
fn ratio_or_zero(a: u32, b: u32) -> u32 { a.checked_div(b).unwrap_or(0) } //~ VERIFIED
fn sum(a: i32, b: i32) -> i32 { a + b } //~ UNGUARDED
fn wide_sum(a: i32, b: i32) -> i64 { a as i64 + b as i64 } //~ VERIFIED
fn rare(x: u32) { assert!(x.rotate_left(7) ^ 0x5bd1_e995 != 12345) } //~ BUG
fn first(xs: &[u8]) -> u8 { xs[0] } //~ BUG
fn first_or_zero(xs: &[u8]) -> u8 { if xs.is_empty() { 0 } else { xs[0] } } //~ VERIFIED
fn pop_twice(mut xs: Vec<u8>) -> u8 { xs.push(1); xs.pop(); xs.pop().unwrap() } //~ BUG
fn pop_once(mut xs: Vec<u8>) -> u8 { xs.push(1); xs.pop().unwrap() } //~ VERIFIED
fn tail(s: &str) -> &str { if s.is_empty() { s } else { &s[1..] } } //~ BUG
fn checked_tail(s: &str) -> &str { s.get(1..).unwrap_or("") } //~ VERIFIED
fn second_digit(n: u8) -> u8 { format!("{n}").as_bytes()[1] } //~ BUG
fn first_digit(n: u8) -> u8 { format!("{n}").as_bytes()[0] } //~ VERIFIED
fn look_up(key: u8) -> u8 { HashMap::from([(1, 2)])[&key] } //~ BUG
fn look_up_own(key: u8) -> u8 { HashMap::from([(key, 2)])[&key] } //~ VERIFIED
fn is_less(a: f32, b: f32) -> bool { a.partial_cmp(&b).unwrap().is_lt() } //~ BUG
fn is_totally_less(a: f32, b: f32) -> bool { a.total_cmp(&b).is_lt() } //~ VERIFIED
/// Panics if `x` is `None`.
fn demand(x: Option<u8>) -> u8 { x.unwrap() } //~ DOCUMENTED
fn exists() -> bool { std::fs::metadata("surety.toml").is_ok() } //~ UNSUPPORTED
