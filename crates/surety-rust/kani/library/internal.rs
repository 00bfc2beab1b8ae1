//! What the macros and Surety's generated code name.

pub use crate::hooks::__surety_cover;
pub use crate::unstable::Closure;
pub use std;

use crate::hooks;

/// What Surety reads about a harness from the IR. `src/kani/registry.rs` knows this layout.
#[repr(C)]
pub struct Harness {
    pub entry: fn(),
    /// One more than the argument of `unwind`, or zero.
    pub unwind: usize,
    /// Lines of a key, a space and a value.
    pub description: Text,
    pub functions: *const Function,
    pub function_count: usize,
}

/// A function that one of a harness's attributes names.
#[repr(C)]
pub struct Function {
    /// Says which, in a way that only Surety reads.
    pub label: Text,
    pub address: *const (),
}

#[repr(C)]
pub struct Text(*const u8, usize);

unsafe impl Sync for Harness {}

impl Harness {
    pub const fn new(entry: fn(), unwind: usize, description: &'static str, functions: &'static [Function]) -> Harness {
        let description = Text(description.as_ptr(), description.len());
        Harness { entry, unwind, description, functions: functions.as_ptr(), function_count: functions.len() }
    }
}

impl Function {
    pub const fn new(label: &'static str, address: *const ()) -> Function {
        Function { label: Text(label.as_ptr(), label.len()), address }
    }
}

pub fn begin() {
    unsafe { hooks::__surety_begin() }
}

/// Takes the place of an instance of a generic function for which its stub could not be compiled.
#[inline(never)]
pub fn unstubbed() -> ! {
    lacks("a stub that cannot be applied")
}

/// Any number below `count`.
pub fn choose(count: u32) -> u32 {
    unsafe { hooks::__surety_choice(count) }
}

/// Fails with a check of this kind where the condition is false, and goes on where it is true.
pub fn demand(holds: bool, kind: &'static str, message: &'static str) {
    unsafe { hooks::__surety_claim(holds, kind.as_ptr(), kind.len(), message.as_ptr(), message.len()) };
    crate::assume(holds);
}

/// Ends the path, and makes the harness unsupported for want of `what`.
pub fn lacks(what: &'static str) -> ! {
    unsafe { hooks::__surety_lacks(what.as_ptr(), what.len()) }
}

/// Has the compiler resolve a function's path and compile it. In a constant of its own, one error hides no other.
#[doc(hidden)]
#[macro_export]
macro_rules! __surety_mention {
    ($label:literal, $function:expr) => {{
        const MENTION: $crate::internal::Function = $crate::internal::Function::new($label, $function as *const ());
        MENTION
    }};
}

/// Compiles only if the two functions have one signature.
#[doc(hidden)]
#[macro_export]
macro_rules! __surety_alike {
    ($label:literal, $original:expr, $stub:expr) => {{
        const MENTION: $crate::internal::Function = {
            let _ = [$original, $stub];
            $crate::internal::Function::new($label, $crate::internal::std::ptr::null())
        };
        MENTION
    }};
}

/// Does not compile, and the error gives the function's full path.
#[doc(hidden)]
#[macro_export]
macro_rules! __surety_reveal {
    ($label:literal, $function:expr) => {{
        const MENTION: $crate::internal::Function = $function;
        MENTION
    }};
}

/// Keeps a label in place of a line that did not compile.
#[doc(hidden)]
#[macro_export]
macro_rules! __surety_note {
    ($label:literal) => {
        $crate::internal::Function::new($label, $crate::internal::std::ptr::null())
    };
}
