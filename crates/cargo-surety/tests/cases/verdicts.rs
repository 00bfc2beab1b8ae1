// The lines between BUG, UNGUARDED and DOCUMENTED.

fn at_the_edge(x: i32) -> i32 { x + (i32::MAX - 999) } //~ BUG 1000
fn past_the_edge(x: i32) -> i32 { x + (i32::MAX - 1000) } //~ UNGUARDED
fn at_the_low_edge(x: i32) -> i32 { x + (i32::MIN + 999) } //~ BUG -1000
fn large_but_no_overflow(x: u64) { assert!(x < 1 << 40) } //~ BUG
fn zero_beside_overflow(a: i64, b: i64) -> i64 { a % b } //~ BUG zero
fn capacity(n: usize) -> usize { if n > usize::MAX / 2 { Vec::<u64>::with_capacity(n).len() } else { 0 } } //~ UNGUARDED capacity
fn own_word_for_overflow(n: u32) { assert!(n < 5000, "buffer overflow") } //~ BUG
fn scalar(x: u8) -> u8 { x / 2 } //~ VERIFIED all
fn bounded(xs: &[u8]) -> u8 { if xs.len() > 100_000 { xs[100_001] } else { 0 } } //~ NOT-all

/// # Panics
/// If `b` is zero.
fn documented(a: u32, b: u32) -> u32 { a / b } //~ DOCUMENTED
/// Panics if `b` is zero.
fn large_overflow_at_the_same_place(a: i32, b: i32) -> i32 { a / b } //~ UNGUARDED overflow
/// Panics if `b` is zero.
fn small_overflow_after_it(a: u8, b: u8) -> u8 { a / b + 200 } //~ BUG overflow
/// Panics if `b` is zero, or on overflow.
fn both_documented(a: i8, b: i8) -> i8 { a / b } //~ DOCUMENTED
/// Panics on overflow.
fn large_overflow_documented(a: i64) -> i64 { a + 1 } //~ DOCUMENTED
/// Panics if it has to.
fn documented_but_safe(a: u8) -> u8 { a / 2 } //~ VERIFIED
/// Divides without panicking.
fn denied(a: u32, b: u32) -> u32 { a / b } //~ BUG
/// ```should_panic
/// panic!();
/// ```
fn only_in_an_example(a: u32, b: u32) -> u32 { a / b } //~ BUG
// Panics if `b` is zero, says a comment that is no documentation.
fn only_in_a_comment(a: u32, b: u32) -> u32 { a / b } //~ BUG
