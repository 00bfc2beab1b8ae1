use std::ffi::CStr;

pub fn last_byte(p: &[u8]) -> u8 { p.last().copied().unwrap_or(0) } //~ EQUIVALENT
pub fn too_long(_: &[u8; 256]) -> bool { true } //~ UNSUPPORTED
pub fn too_long_by_name(_: &[u8; 2 * 64]) -> bool { true } //~ VACUOUS
