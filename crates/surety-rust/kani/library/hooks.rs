//! The functions through which a harness speaks to the engine. Text is passed as a pointer and a length.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    pub fn __surety_begin();
    pub fn __surety_integer(bits: u32, signed: bool) -> u128;
    pub fn __surety_float(bits: u32) -> u64;
    pub fn __surety_char() -> u32;
    /// Any number below `count`, as one symbolic value.
    pub fn __surety_choice(count: u32) -> u32;
    /// Any number below `count`, each explored apart. It suits lengths.
    pub fn __surety_fork(count: u32) -> u32;
    pub fn __surety_assume(condition: bool);
    /// A check that does not end the path.
    pub fn __surety_claim(holds: bool, kind: *const u8, kind_length: usize, message: *const u8, length: usize);
    pub fn __surety_cover(holds: bool, message: *const u8, length: usize);
    /// Ends the path as unsupported.
    pub fn __surety_lacks(what: *const u8, length: usize) -> !;
    /// Gives the bytes any values, and marks the path as one that no real run need take.
    pub fn __surety_scramble(start: *mut u8, bytes: usize);
    pub fn __surety_frame_open();
    pub fn __surety_frame_allow(start: *const u8, bytes: usize);
    /// From here to `close`, only what was allowed and what is newer than `open` may be written.
    pub fn __surety_frame_enter();
    pub fn __surety_frame_close();
    /// The most that the number can be, as far as is plain.
    pub fn __surety_most(number: u64) -> u64;
    /// The bytes from the pointer to the end of its live object, or -1.
    pub fn __surety_room(pointer: *const u8, must_be_writable: bool) -> isize;
    pub fn __surety_same_object(first: *const u8, second: *const u8) -> bool;
    /// Starts a loop's contract if it can. That lasts as long as the variable at `scope`, which it leaves alone.
    pub fn __surety_loop_open(scope: *const u8, bytes: usize, infers_frame: bool, is_finite: bool) -> bool;
    pub fn __surety_loop_turned(scope: *const u8);
    pub fn __surety_target_moves();
    /// Only a native run has this: it sets the tape.
    pub fn __surety_play(tape: *const u128, length: usize);
}

// These are C's too, and `surety-clang/runtime/prelude.h` describes them.
unsafe extern "C" {
    pub fn __surety_forall(bits: c_int) -> c_int;
    pub fn __surety_bound() -> u64;
    pub fn __surety_body(holds: bool);
    pub fn __surety_open(region: c_int);
    pub fn __surety_close(unused: *const ());
    pub fn __surety_target(if_it_shrinks: *const c_char) -> c_int;
    pub fn __surety_range(start: *const u8, bytes: usize, extent: c_int);
    pub fn __surety_forget_frame();
    pub fn __surety_forget_more();
    pub fn __surety_varies() -> bool;
    pub fn __surety_settle();
    pub fn __surety_infer();
    pub fn __surety_enter();
    pub fn __surety_compare_frames();
    pub fn __surety_cut(is_endless: c_int);
}
