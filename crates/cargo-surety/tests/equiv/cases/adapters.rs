//@ flags: --config adapters.toml

pub fn swapped(high: u8, low: u8) -> u32 { u32::from(u16::from_be_bytes([high, low])) } //~ EQUIVALENT
pub fn sixteenfold(x: u16) -> u32 { u32::from(x) * 16 } //~ EQUIVALENT
pub fn first_word(p: &[u8]) -> u32 { u32::from_le_bytes(p[..4].try_into().unwrap()) } //~ EQUIVALENT
pub fn short_word(p: &[u8]) -> u32 { p[0].into() } //~ DIVERGENT undefined-behaviour left

pub struct Meter(u32);
impl Meter {
    pub fn add(&mut self, by: u32) { self.0 = self.0.wrapping_add(by) } //~ EQUIVALENT
}

pub fn without_zeros(bytes: &[u8]) -> Vec<u8> { bytes.iter().copied().filter(|&byte| byte != 0).collect() } //~ EQUIVALENT

pub fn ratio(a: i32, b: i32) -> i32 { a / b } //~ EQUIVALENT
pub fn impossible_ratio(a: i32, b: i32) -> i32 { a + b } //~ VACUOUS

pub enum Fault { Blank, Other(u8) }
pub fn digit(c: u8) -> Result<u8, Fault> { //~ EQUIVALENT
    match c { b'0'..=b'9' => Ok(c - b'0'), b' ' => Err(Fault::Blank), _ => Err(Fault::Other(c)) }
}
pub fn digit_with_a_wrong_error(c: u8) -> Result<u8, Fault> { //~ DIVERGENT value
    if c == b'\t' { Err(Fault::Blank) } else { digit(c) }
}
pub fn digit_or_none(c: u8) -> Option<u8> { digit(c).ok() } //~ EQUIVALENT

pub fn ordering(a: u8, b: u8) -> i32 { a.cmp(&b) as i32 } //~ EQUIVALENT
pub fn reversed_ordering(a: u8, b: u8) -> i32 { b.cmp(&a) as i32 } //~ DIVERGENT value

static mut STACK: [u8; 2] = [0; 2];
static mut TOP: u8 = 0;
pub fn push(x: u8) { unsafe { STACK[usize::from(TOP)] = x; TOP += 1 } } //~ EQUIVALENT
pub fn pop() -> u8 { unsafe { TOP -= 1; STACK[usize::from(TOP)] } } //~ EQUIVALENT

static mut LATEST: u8 = 0;
pub fn remember(x: u8) { unsafe { LATEST = x } } //~ EQUIVALENT

pub fn spend(funds: &mut u8, cost: u8) -> bool { funds.checked_sub(cost).map(|rest| *funds = rest).is_some() } //~ EQUIVALENT
pub fn spend_or_fail(funds: &mut u8, cost: u8) -> bool { !spend(funds, cost) } //~ DIVERGENT value
