//@ flags: --str-bound 2

pub fn hex_pair(high: u8, low: u8) -> i64 { (high << 4 | low & 15).into() } //~ EQUIVALENT
pub fn lenient(s: &str) -> i64 { s.parse().unwrap_or(0) } //~ DIVERGENT value
pub fn minutes(seconds: i32) -> i32 { seconds / 60 } //~ EQUIVALENT
pub fn remainder_of(a: i64, b: i64) -> i64 { a.checked_rem(b).unwrap_or(0) } //~ DIVERGENT undefined-behaviour left
pub fn eightfold(x: f64) -> f64 { x * 8.0 } //~ EQUIVALENT

pub fn reversed(p: &mut [u16]) { p.reverse() } //~ EQUIVALENT
pub fn one_too_many(x: u8) -> u8 { x } //~ DIVERGENT undefined-behaviour left
pub fn negative_length(_: i8) -> i32 { 0 } //~ DIVERGENT undefined-behaviour left
