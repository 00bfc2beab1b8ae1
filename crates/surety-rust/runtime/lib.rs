//! The code that is compiled into the user's program: input generators and what harnesses call.
//!
//! It is built twice for each toolchain. With `--cfg surety_engine` the hooks are left for the engine to answer.
//! Without, they read a tape. The user's compiler builds it, so it keeps to what Rust 1.82 accepts.

#[cfg(not(surety_engine))]
mod batch;
#[cfg(surety_engine)]
mod comparison;
#[cfg(surety_engine)]
mod hooks;
#[cfg(not(surety_engine))]
#[path = "native.rs"]
mod hooks;
pub mod item;
#[cfg(any(surety_engine, test))]
mod models;
mod observe;
pub mod seams;
pub mod sides;
mod source;

pub use source::{Primitive, Source};

use hooks::Phase;
use std::fmt;

/// What generated modules import, so that they read alike in every edition and under `no_std`.
pub mod prelude {
    pub use crate as rt;
    pub use ::std;
    pub use ::std::prelude::rust_2021::{Box, Err, None, Ok, Option, Result, Some, String, Vec};
    pub use ::std::prelude::rust_2021::{From as _, FromIterator as _, IntoIterator as _, Iterator as _};
}

/// Marks the end of making inputs. A panic before this is a constructor's refusal and no fault of the function.
pub fn begin() {
    hooks::enter(Phase::Function);
    unsafe { hooks::__surety_begin() }
}

pub fn assume(condition: bool) {
    unsafe { hooks::__surety_assume(condition) }
}

/// Ends a path on which no input could be made.
pub fn reject() -> ! {
    assume(false);
    unreachable!()
}

/// Marks the function's return, after which a panic is the postcondition's own.
pub fn returned() {
    hooks::enter(Phase::Postcondition);
}

pub fn postcondition(holds: bool) {
    if !holds {
        hooks::enter(Phase::Violated);
        panic!("the postcondition is false");
    }
}

/// Checks a `kani::ensures` clause, which is written as `text`.
pub fn ensures<R>(result: &R, clause: impl FnOnce(&R) -> bool, text: &str) {
    assert!(clause(result), "the postcondition `{text}` is false");
}

/// Moves a value to the heap for good, so that a reference to it has any lifetime.
pub fn leak<'a, T>(value: T) -> &'a mut T {
    let place = source::allocate(size_of::<T>(), align_of::<T>()) as *mut T;
    unsafe {
        place.write(value);
        &mut *place
    }
}

pub fn some<T>(value: Option<T>) -> T {
    match value {
        Some(value) => value,
        None => reject(),
    }
}

pub fn ok<T, E>(value: Result<T, E>) -> T {
    match value {
        Ok(value) => value,
        Err(_) => reject(),
    }
}

pub fn err<T, E>(value: Result<T, E>) -> E {
    match value {
        Ok(_) => reject(),
        Err(error) => error,
    }
}

/// Lets a user's generator return a `T`, an `Option<T>` or a `Result<T, _>`. `Shape` keeps the three apart.
pub trait Supplied<T, Shape> {
    /// Notes which of the three it was, so that a witness can unwrap it likewise.
    fn supplied(self, source: Source<'static>) -> T;
}

impl<T> Supplied<T, ()> for T {
    fn supplied(self, source: Source<'static>) -> T {
        source.note(0);
        self
    }
}

impl<T> Supplied<T, Option<()>> for Option<T> {
    fn supplied(self, source: Source<'static>) -> T {
        source.note(1);
        some(self)
    }
}

impl<T, E> Supplied<T, Result<(), ()>> for Result<T, E> {
    fn supplied(self, source: Source<'static>) -> T {
        source.note(2);
        ok(self)
    }
}

/// A function that takes a `Formatter`, as something to put in `format_args!`.
pub struct Formatted<F>(std::cell::Cell<Option<F>>);

impl<F: FnOnce(&mut fmt::Formatter)> Formatted<F> {
    pub fn new(call: F) -> Self {
        Formatted(std::cell::Cell::new(Some(call)))
    }
}

impl<F: FnOnce(&mut fmt::Formatter)> fmt::Display for Formatted<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        some(self.0.take())(formatter);
        Ok(())
    }
}

/// Formats a value and discards the text. The front end lists the same styles, to print witnesses.
pub fn format(style: u32, value: &dyn fmt::Display) {
    use fmt::Write;
    let _ = match style {
        0 => write!(Discard, "{value}"),
        1 => write!(Discard, "{value:#}"),
        2 => write!(Discard, "{value:1.0}"),
        3 => write!(Discard, "{value:*^12.3}"),
        _ => write!(Discard, "{value:+08}"),
    };
}

struct Discard;

impl fmt::Write for Discard {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }

    fn write_char(&mut self, _: char) -> fmt::Result {
        Ok(())
    }
}
