//! Runs two implementations on one input and compares what they leave, and what the code for each side calls.

pub use crate::observe::{Fields, Observe, Observer};

use crate::Source;
use crate::item::mode;
use crate::source::allocate;
use std::ffi::CStr;
use std::fmt::{self, Write};
use std::mem::ManuallyDrop;

/// One side with its inputs made.
pub trait Side {
    fn call(&mut self);
    fn observe(&self, observer: &mut Observer);
}

/// What generated code gives for each side of a pair. There is none if the inputs break a precondition.
pub type Prepared = Option<&'static mut dyn Side>;
pub type Prepare = fn(&Trial) -> Prepared;

/// How a side's inputs are to be made.
pub struct Trial {
    pub source: Source<'static>,
    /// A bit for each pair of globals that is compared.
    pub(crate) globals: u64,
    pub(crate) mode: u64,
}

impl Trial {
    /// The globals to compare, and those of them to fill with inputs.
    pub fn globals(&self) -> (u64, u64) {
        (self.globals, if self.mode & mode::ANY_GLOBALS == 0 { 0 } else { self.globals })
    }
}

struct Staged<R, C, O> {
    call: Option<C>,
    result: Option<R>,
    observe: O,
}

impl<R, C: FnOnce() -> R, O: Fn(&R, &mut Observer)> Side for Staged<R, C, O> {
    fn call(&mut self) {
        // Dropping the old `None` would only cost a branch.
        unsafe { (&raw mut self.result).write(Some(crate::some(self.call.take())())) }
    }

    fn observe(&self, observer: &mut Observer) {
        (self.observe)(crate::some(self.result.as_ref()), observer);
    }
}

/// Puts off a call, and the look at what it leaves, until the other side is ready too.
pub fn stage<R: 'static>(
    call: impl FnOnce() -> R + 'static,
    observe: impl Fn(&R, &mut Observer) + 'static,
) -> Prepared {
    Some(crate::leak(Staged { call: Some(call), result: None, observe }))
}

/// Being `Fn`, a precondition can neither move nor change an input.
pub fn holds(condition: impl Fn() -> bool) -> bool {
    condition()
}

/// A second handle on an input, to look through after the call has consumed the first.
pub fn alias<T>(input: &T) -> ManuallyDrop<T> {
    ManuallyDrop::new(unsafe { std::ptr::read(input) })
}

/// The elements, moved to an object that ends where they do, so that an access beyond them is seen.
pub fn exact<T: 'static>(elements: &[T]) -> &'static mut [T] {
    let length = counted(elements.len());
    // An empty slice dangles, which C does not allow. The end of an object is a pointer that C may hold and not use.
    let room = if length == 0 { 1 } else { length };
    unsafe {
        let start = (allocate(size_of::<T>() * room, align_of::<T>()) as *mut T).add(room - length);
        start.copy_from_nonoverlapping(elements.as_ptr(), length);
        &mut *std::ptr::slice_from_raw_parts_mut(start, length)
    }
}

/// A copy of the bytes, with a NUL just beyond it.
pub fn terminated(bytes: &[u8]) -> &'static mut [u8] {
    let length = counted(bytes.len());
    let start = allocate(length + 1, 1);
    unsafe {
        start.copy_from_nonoverlapping(bytes.as_ptr(), length);
        start.add(length).write(0);
        &mut *std::ptr::slice_from_raw_parts_mut(start, length)
    }
}

/// The byte that was the NUL.
///
/// # Safety
/// The bytes must come from [`terminated`].
pub unsafe fn terminator(bytes: &[u8]) -> u8 {
    unsafe { bytes.as_ptr().add(bytes.len()).read() }
}

pub fn has_no_nul(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |all, &byte| all & (byte != 0))
}

/// The string that a returned pointer leads to.
///
/// # Safety
/// If it is not null and leads to none, the engine reports that before any native run.
pub unsafe fn c_string(start: *const u8) -> Option<&'static CStr> {
    if start.is_null() {
        return None;
    }
    let mut length = 0;
    unsafe {
        while start.add(length).read() != 0 {
            length += 1;
        }
        Some(&*(std::ptr::slice_from_raw_parts(start, length + 1) as *const CStr))
    }
}

/// The string that is passed to a seam.
///
/// # Safety
/// As for [`c_string`].
pub unsafe fn c_text(start: *const u8) -> &'static CStr {
    unsafe { c_string(start) }.unwrap_or_else(|| lacks("a null string as an argument of a seam"))
}

/// The name of an input, and where its memory starts and ends.
pub type Span = (&'static str, usize, usize);

pub fn span<T: ?Sized>(name: &'static str, memory: &T) -> Span {
    let start = memory as *const T as *const u8 as usize;
    (name, start, start + size_of_val(memory))
}

/// A returned pointer: a place in an input, or else whatever it leads to.
pub enum Pointed<T> {
    Within(&'static str, usize),
    Elsewhere(T),
}

impl<T> Pointed<T> {
    pub fn new(address: usize, inputs: &[Span], follow: impl FnOnce() -> T) -> Pointed<T> {
        match inputs.iter().find(|&&(_, start, end)| (start <= address) & (address <= end)) {
            Some(&(name, start, _)) => Pointed::Within(name, address - start),
            None => Pointed::Elsewhere(follow()),
        }
    }
}

impl<T: Observe> Observe for Pointed<T> {
    fn observe(&self, observer: &mut Observer) {
        match self {
            Pointed::Within(name, offset) => observer.variant(name, &[("offset", offset)]),
            Pointed::Elsewhere(value) => value.observe(observer),
        }
    }
}

/// Follows a pointer to memory of no known size, which can be compared only if there is none.
pub fn only_null(address: usize) -> Option<()> {
    if address != 0 {
        lacks("a returned pointer to memory whose size is not known");
    }
    None
}

/// Makes a method like `Display::fmt` give what it writes, and whether it succeeds.
pub fn formatted<T: ?Sized>(method: fn(&T, &mut fmt::Formatter) -> fmt::Result) -> impl Fn(&T, bool) -> (String, bool) {
    move |value, alternate| {
        let (mut text, mut succeeds) = (String::new(), false);
        let shown = crate::Formatted::new(|formatter: &mut fmt::Formatter| succeeds = method(value, formatter).is_ok());
        let _ = if alternate { write!(text, "{shown:#}") } else { write!(text, "{shown}") };
        (text, succeeds)
    }
}

/// The same length, which the engine now knows on each path.
fn counted(length: usize) -> usize {
    let mut count = 0;
    while count != length {
        count += 1;
    }
    count
}

#[cfg(not(surety_engine))]
pub use crate::batch::run_batch;

#[cfg(not(surety_engine))]
pub(crate) fn lacks(_: &str) -> ! {
    crate::reject()
}

#[cfg(surety_engine)]
pub(crate) use crate::comparison::lacks;
