//! The hooks of a native run, which read a tape, and the report that such a run leaves.
//!
//! A report is lines: the phase, the journal, the panic's line, column and file, and then its message. The journal
//! holds every value that the hooks gave and every note, from which the front end writes the arguments as source.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    safe fn _exit(status: c_int) -> !;
}

/// No engine explores a collection this long, so a tape that asks for one is wrong.
const MOST_ROOM: usize = 1 << 24;

/// How far a harness has come.
#[derive(Clone, Copy, Debug, Default)]
pub enum Phase {
    #[default]
    Inputs,
    Function,
    Postcondition,
    Violated,
    Returned,
}

#[derive(Default)]
struct Run {
    tape: std::vec::IntoIter<u128>,
    journal: Vec<u128>,
    phase: Phase,
    report: String,
}

thread_local! {
    static RUN: RefCell<Run> = RefCell::default();
}

/// The loader's way in. `tape` is decimal numbers between spaces, and `report` is the path to write.
#[unsafe(no_mangle)]
unsafe extern "C" fn __surety_replay(harness: extern "C" fn(), tape: *const c_char, report: *const c_char) -> ! {
    let (tape, report) = unsafe { (CStr::from_ptr(tape).to_string_lossy(), CStr::from_ptr(report).to_string_lossy()) };
    load(tape.split(' ').filter_map(|entry| entry.parse().ok()).collect());
    RUN.with_borrow_mut(|run| run.report = report.into_owned());
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let (line, column, file) = panic.location().map_or((0, 0, ""), |at| (at.line(), at.column(), at.file()));
        finish(&format!("{line}\n{column}\n{file}\n{}", text.unwrap_or("Box<dyn Any>")))
    }));
    harness();
    enter(Phase::Returned);
    finish("")
}

pub fn load(tape: Vec<u128>) {
    RUN.set(Run { tape: tape.into_iter(), ..Run::default() });
}

/// Starts afresh on another tape, within one process.
pub fn restart(tape: Vec<u128>) {
    let report = RUN.take().report;
    RUN.set(Run { tape: tape.into_iter(), report, ..Run::default() });
}

pub fn journal() -> Vec<u128> {
    RUN.with_borrow(|run| run.journal.clone())
}

pub fn enter(phase: Phase) {
    RUN.with_borrow_mut(|run| run.phase = phase);
}

/// Adds to the journal something that only the compiler knows, such as the length of an array.
pub fn note(value: u128) {
    RUN.with_borrow_mut(|run| run.journal.push(value));
}

/// Gives back the room beyond `length` elements, so that the allocator is later told the true size.
pub unsafe fn shrink(start: *mut u8, size: usize, align: usize, length: usize, room: usize) -> *mut u8 {
    if size == 0 || length == room {
        return start;
    }
    let kept = crate::source::allocate(size * length, align);
    unsafe { kept.copy_from(start, size * length) };
    kept
}

pub unsafe fn __surety_integer(bits: u32, _signed: bool) -> u128 {
    next(|entry| entry & (u128::MAX >> (128 - bits)))
}

pub unsafe fn __surety_float(bits: u32) -> u64 {
    unsafe { __surety_integer(bits, false) as u64 }
}

pub unsafe fn __surety_char() -> u32 {
    let value = next(|entry| entry as u32 as u128) as u32;
    require(char::from_u32(value).is_some());
    value
}

pub unsafe fn __surety_choice(count: u32) -> u32 {
    let value = next(|entry| entry as u32 as u128) as u32;
    require(value < count);
    value
}

pub unsafe fn __surety_fork(count: u32) -> u32 {
    unsafe { __surety_choice(count) }
}

pub unsafe fn __surety_length(room: *mut usize, _element_size: usize) -> usize {
    let [length, available] = [(); 2].map(|()| next(|entry| entry as usize as u128) as usize);
    require(length <= available && available <= MOST_ROOM);
    unsafe { *room = available };
    length
}

pub unsafe fn __surety_arbitrary(_start: *mut u8, _bytes: usize) -> bool {
    false
}

pub unsafe fn __surety_text_length(room: *mut usize) -> usize {
    unsafe { __surety_length(room, 1) }
}

pub unsafe fn __surety_text(buffer: *mut u8, length: usize, room: usize) {
    let bytes: Vec<u8> = (0..room).map(|_| next(|entry| entry & 0xff) as u8).collect();
    require(std::str::from_utf8(&bytes[..length]).is_ok());
    unsafe { buffer.copy_from(bytes.as_ptr(), room) };
}

pub unsafe fn __surety_descend(_depth: u32) -> bool {
    next(|entry| entry & 1) == 1
}

pub unsafe fn __surety_assume(condition: bool) {
    require(condition);
}

pub unsafe fn __surety_begin() {}

fn next(truncate: impl FnOnce(u128) -> u128) -> u128 {
    let value = truncate(RUN.with_borrow_mut(|run| run.tape.next()).unwrap_or(0));
    note(value);
    value
}

/// Ends the run if the tape is not a valid witness.
fn require(condition: bool) {
    if !condition {
        enter(Phase::Inputs);
        finish("");
    }
}

fn finish(panic: &str) -> ! {
    let written = RUN.with_borrow(|run| {
        let journal: Vec<String> = run.journal.iter().map(u128::to_string).collect();
        std::fs::write(&run.report, format!("{:?}\n{}\n{panic}", run.phase, journal.join(" ")))
    });
    _exit(written.is_err().into())
}
