//! The functions through which a harness speaks to the engine. Text is passed as a pointer and a length.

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
    /// Only a native run has this: it sets the tape.
    pub fn __surety_play(tape: *const u128, length: usize);
}
