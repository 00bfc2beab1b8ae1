use std::cmp::Ordering;
use std::ffi::CStr;

fn hidden(x: i32) -> i32 { 5 ^ x } //~ EQUIVALENT
pub fn truth(x: i32) -> bool { x & 4 != 0 } //~ EQUIVALENT
pub fn order(a: i32, b: i32) -> Ordering { a.cmp(&b) } //~ EQUIVALENT
pub enum Colour { Red, Green, Blue }
pub fn next_colour(c: Colour) -> Colour { //~ EQUIVALENT
    match c { Colour::Red => Colour::Green, Colour::Green => Colour::Blue, Colour::Blue => Colour::Red }
}

pub fn total(values: &[i16]) -> i64 { values.iter().rev().map(|&x| i64::from(x)).sum() } //~ EQUIVALENT
pub fn length_first(p: &[u8]) -> u8 { p.last().copied().unwrap_or(0) } //~ EQUIVALENT
pub fn digits(s: &str) -> usize { s.bytes().take_while(u8::is_ascii_digit).count() } //~ EQUIVALENT
pub fn length_of(s: &CStr) -> usize { s.to_bytes().len() } //~ EQUIVALENT
pub fn compared(a: &[u8], b: &[u8]) -> Ordering { a.cmp(b) } //~ EQUIVALENT
pub fn name_of(yes: bool) -> &'static str { if yes { "yes" } else { "no" } } //~ EQUIVALENT
pub fn misspelt(yes: bool) -> &'static str { if yes { "yes" } else { "No" } } //~ DIVERGENT value
pub fn fill(p: &mut [u8], with: u8) { p.fill(with) } //~ EQUIVALENT
pub fn fill_but_one(p: &mut [u8], with: u8) { p.fill(with) } //~ DIVERGENT memory
pub fn store(x: u32, out: &mut [u8; 4]) { *out = x.to_le_bytes() } //~ EQUIVALENT

#[repr(C)]
pub struct Point { pub x: i32, pub tag: u8, pub y: i64 }
pub fn flipped(p: Point) -> Point { Point { x: !p.x, y: !p.y, ..p } } //~ EQUIVALENT
pub fn retag(p: &mut Point, tag: u8) { p.tag = tag } //~ EQUIVALENT
pub fn retag_and_more(p: &mut Point, tag: u8) { p.tag = tag } //~ DIVERGENT memory
pub fn height(p: Option<&Point>) -> i64 { p.map_or(-1, |p| p.y) } //~ EQUIVALENT

pub fn halves(x: u32) -> (u16, u16) { ((x >> 16) as u16, x as u16) } //~ EQUIVALENT
pub fn checked_sum(a: i32, b: i32) -> Option<i32> { a.checked_add(b) } //~ EQUIVALENT
pub fn forgetful(x: u8) -> u8 { x } //~ DIVERGENT value

pub fn lost_in_array(mut a: [u8; 2]) { a[0] ^= 1 } //~ DIVERGENT memory
pub fn lost_in_struct(mut p: Point) { p.tag ^= 1 } //~ DIVERGENT memory
pub fn lost_in_vec(mut p: Vec<u8>) { if let Some(first) = p.first_mut() { *first ^= 1 } } //~ DIVERGENT memory
pub fn kept_in_vec(p: Vec<u8>) -> u8 { p.into_iter().next().unwrap_or(0) } //~ EQUIVALENT
pub fn kept_in_string(s: String) -> usize { s.len() } //~ EQUIVALENT

pub fn first_of(p: &mut [u8], x: u8) -> Option<&mut u8> { p.iter_mut().find(|it| **it == x) } //~ EQUIVALENT
pub fn last_of(p: &mut [u8], x: u8) -> Option<&mut u8> { p.iter_mut().rfind(|it| **it == x) } //~ DIVERGENT memory

#[repr(u64)]
pub enum Flag { High = 1 << 40, Zero = 0, Low = 1 }
pub fn is_low(flag: Flag) -> bool { !matches!(flag, Flag::High) } //~ DIVERGENT value

pub fn colour_of(c: u8) -> Option<Colour> { //~ EQUIVALENT
    match c { b'r' => Some(Colour::Red), b'b' => Some(Colour::Blue), _ => None }
}
pub fn wrong_colour_of(c: u8) -> Option<Colour> { (c == b'r').then_some(Colour::Red) } //~ DIVERGENT value

pub fn both_trap(x: u8) -> u8 { assert!(x != 3); x } //~ EQUIVALENT

pub fn punned(x: u8) -> bool { x & 1 == 1 } //~ DIVERGENT undefined-behaviour left

pub fn overflows(x: i32) -> i32 { x.wrapping_add(1) } //~ DIVERGENT undefined-behaviour left
pub fn reads_beyond(_: &[u8]) -> u8 { 0 } //~ DIVERGENT undefined-behaviour left
pub fn reads_before_writing(x: u8) -> u8 { x } //~ DIVERGENT undefined-behaviour left unseen
pub fn wraps(x: u32) -> u32 { x + 1 } //~ DIVERGENT panic right
pub fn both_refuse(x: u8) -> u8 { assert!(x != 3); x } //~ EQUIVALENT
pub fn only_c_refuses(x: u8) -> u8 { x } //~ DIVERGENT panic left
pub fn always_refuses(_: u8) -> u8 { unimplemented!() } //~ VACUOUS
pub fn on_the_heap(x: u8) -> u8 { x } //~ EQUIVALENT
pub fn undefined_port(x: u8) -> u8 { if x <= 4 { unsafe { *[0u8, 1, 2, 3].as_ptr().add(x.into()) } } else { 0 } } //~ DIVERGENT undefined-behaviour right unseen

static mut COUNTER: u32 = 0;
static mut OTHER_COUNTER: u32 = 0;
pub fn ticket() -> u32 { unsafe { let old = COUNTER; COUNTER = old.wrapping_add(1); old } } //~ EQUIVALENT
pub fn late_slip() -> u32 { unsafe { let old = OTHER_COUNTER; OTHER_COUNTER = old.saturating_add(1); old } } //~ DIVERGENT memory
static mut VERBOSE: bool = false;
pub fn by_mode(x: u8) -> u8 { if unsafe { VERBOSE } { 0 } else { x } } //~ EQUIVALENT
pub fn mode_forgotten(x: u8) -> u8 { x } //~ DIVERGENT value
pub fn leaves_a_trace(x: u8) -> u8 { x } //~ INCONCLUSIVE
pub fn calls_elsewhere(x: i32) -> i32 { x } //~ UNSUPPORTED
pub fn rolls() -> i32 { 0 } //~ UNSUPPORTED
pub fn prints(x: i32) -> i32 { x } //~ UNSUPPORTED

pub fn some_nan(x: f64) -> f64 { if x < 0.0 { f64::NAN } else { x } } //~ EQUIVALENT
pub fn zero(x: f64) -> f64 { -x } //~ DIVERGENT value
