//! The hooks as the engine sees them: declarations that it answers itself.

unsafe extern "C" {
    pub fn __surety_integer(bits: u32, signed: bool) -> u128;
    pub fn __surety_float(bits: u32) -> u64;
    pub fn __surety_char() -> u32;
    pub fn __surety_choice(count: u32) -> u32;
    pub fn __surety_fork(count: u32) -> u32;
    pub fn __surety_length(room: *mut usize, element_size: usize) -> usize;
    /// In a proof for any length, fills the bytes with any values at all. Otherwise it does nothing and gives false.
    pub fn __surety_arbitrary(start: *mut u8, bytes: usize) -> bool;
    pub fn __surety_text_length(room: *mut usize) -> usize;
    pub fn __surety_text(buffer: *mut u8, length: usize, room: usize);
    pub fn __surety_descend(depth: u32) -> bool;
    pub fn __surety_assume(condition: bool);
    pub fn __surety_begin();
}

/// How far a harness has come. Only a native run keeps track.
pub enum Phase {
    Function,
    Postcondition,
    Violated,
}

#[inline(always)]
pub fn enter(_: Phase) {}

#[inline(always)]
pub fn note(_: u128) {}

/// The spare room is leaked, since giving it back would branch on the length.
#[inline(always)]
pub unsafe fn shrink(start: *mut u8, _size: usize, _align: usize, _length: usize, _room: usize) -> *mut u8 {
    start
}
