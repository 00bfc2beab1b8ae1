use std::ffi::CStr;

pub fn last_byte(p: &[u8]) -> u8 { p.last().copied().unwrap_or(0) } //~ EQUIVALENT
pub fn too_long(_: &[u8; 256]) -> bool { true } //~ UNSUPPORTED
pub fn too_long_by_name(_: &[u8; 2 * 64]) -> bool { true } //~ VACUOUS

pub fn same_status(x: i32) -> i32 { if x < 0 { std::process::exit(x & 255) } x } //~ EQUIVALENT
pub fn other_status(x: i32) -> i32 { if x < 0 { std::process::exit(2) } x } //~ DIVERGENT exit
pub fn only_c_exits(x: i32) -> i32 { x } //~ DIVERGENT exit left
pub fn exit_or_panic(x: i32) -> i32 { assert!(x >= 0); x } //~ DIVERGENT panic right
pub fn last_words() { let _ = std::io::Write::write_all(&mut std::io::stdout(), b"!"); std::process::exit(1) } //~ INCONCLUSIVE

pub struct Id(pub u32);
pub fn next_id(id: Id) -> Id { Id(id.0.wrapping_add(1)) } //~ EQUIVALENT
pub fn wrong_id(id: Id) -> Id { Id(id.0.saturating_add(1)) } //~ DIVERGENT value
pub fn split_id(id: Id) -> u16 { id.0 as u16 } //~ EQUIVALENT
pub fn clear_ids(ids: &mut [Id]) { for id in ids { id.0 = 0 } } //~ EQUIVALENT

pub enum Kind { Dot = 1, Line = 5, Box }
pub struct Shape { pub kind: Kind, pub size: u8 }
pub fn ink(s: Shape) -> i32 { //~ EQUIVALENT
    match s.kind { Kind::Dot => 1, Kind::Line => s.size.into(), Kind::Box => 4 * i32::from(s.size) }
}
pub fn wrong_ink(s: &Shape) -> i32 { if let Kind::Dot = s.kind { 1 } else { s.size.into() } } //~ DIVERGENT value
pub fn grow(k: &mut Kind) { *k = if let Kind::Dot = k { Kind::Line } else { Kind::Box } } //~ EQUIVALENT
pub fn wrong_grow(k: &mut Kind) { grow(k) } //~ DIVERGENT memory
pub fn has_box(all: &[Kind]) -> bool { all.iter().any(|it| matches!(it, Kind::Box)) } //~ EQUIVALENT

pub fn to_bytes(x: u32) -> [u8; 4] { x.to_le_bytes() } //~ EQUIVALENT
pub fn to_other_bytes(x: u32) -> [u8; 4] { x.to_be_bytes() } //~ DIVERGENT value
pub fn to_more_bytes(x: u32) -> [u8; 4] { x.to_le_bytes() } //~ INCONCLUSIVE
pub fn to_digit(x: u8) -> Option<u8> { (x < 10).then(|| b'0' + x) } //~ EQUIVALENT
pub fn answer(yes: bool) -> String { if yes { "yes" } else { "no" }.to_owned() } //~ EQUIVALENT
pub fn wrong_answer(yes: bool) -> &'static str { if yes { "ye" } else { "no" } } //~ DIVERGENT value

pub fn length_or_zero(s: Option<&str>) -> usize { s.map_or(0, str::len) } //~ EQUIVALENT
pub fn is_missing(s: Option<&CStr>) -> bool { s.is_none() } //~ DIVERGENT value
pub fn forgets_null(s: Option<&str>) -> usize { length_or_zero(s) } //~ DIVERGENT undefined-behaviour left

#[repr(i8)]
pub enum Tag { Bad = -1, Good }
pub struct Tagged { pub tag: Tag }
pub fn is_bad(t: &mut Tagged) -> bool { matches!(t.tag, Tag::Bad) } //~ EQUIVALENT
pub fn misses_bad(t: &mut Tagged) -> bool { matches!(t.tag, Tag::Bad) } //~ DIVERGENT value
