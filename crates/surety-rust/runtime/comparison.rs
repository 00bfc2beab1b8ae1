//! The entry points by which the engine explores a pair, or walks one side of it.

use crate::item::{Item, mode};
use crate::sides::{Observer, Prepare, Trial};
use crate::{Source, begin, reject, some};

const RETURNS: u64 = 0;
const PANICS: u64 = 1;

mod hooks {
    unsafe extern "C" {
        pub fn __surety_claim(holds: bool, kind: *const u8, kind_bytes: usize, message: *const u8, bytes: usize);
        pub fn __surety_lacks(what: *const u8, bytes: usize) -> !;
    }
}

#[unsafe(no_mangle)]
pub fn __surety_compare(left: Prepare, right: Prepare, globals: u64, mode: u64) {
    let source = Source::logging();
    let left = some(left(&Trial { source, globals, mode }));
    let mut prepared = None;
    if __surety_attempt(&mut || prepared = right(&Trial { source: source.rewound(), globals, mode })) != RETURNS {
        begin();
        lacks("an input that can be made for the left side, and panics while it is made for the right");
    }
    let right = some(prepared);
    begin();
    if !source.is_spent() {
        lacks("inputs that have different shapes on the two sides");
    }

    let ending = __surety_attempt(&mut || left.call());
    if ending != RETURNS {
        if mode & mode::WHERE_LEFT_RETURNS != 0 {
            reject();
        }
        let expected = crate::seams::calls_so_far(mode);
        if __surety_attempt(&mut || right.call()) != ending {
            diverge();
        }
        // A path on which both panic is no divergence, and no evidence that anything returns.
        if ending == PANICS {
            reject();
        }
        // Both exit, which leaves no memory to compare.
        return compare(&expected.items, &crate::seams::calls_so_far(mode).items);
    }
    if __surety_attempt(&mut || right.call()) != RETURNS {
        diverge();
    }

    let (mut expected, mut found) = (Observer::new(mode), Observer::new(mode));
    left.observe(&mut expected);
    right.observe(&mut found);
    compare(&expected.items, &found.items);
}

/// Does for the engine what a native run of one side does.
#[unsafe(no_mangle)]
pub fn __surety_alone(prepare: Prepare, globals: u64, mode: u64) {
    let side = some(prepare(&Trial { source: Source::FRESH, globals, mode }));
    begin();
    side.call();
    side.observe(&mut Observer::new(mode));
}

/// The engine ends this call with [`PANICS`] if a panic starts beneath it, and with 256 plus the status at an exit. A
/// 64-bit result keeps the cases from merging.
#[unsafe(no_mangle)]
#[inline(never)]
pub fn __surety_attempt(work: &mut dyn FnMut()) -> u64 {
    work();
    RETURNS
}

pub(crate) fn lacks(what: &'static str) -> ! {
    unsafe { hooks::__surety_lacks(what.as_ptr(), what.len()) }
}

/// One question for each item, so that what is settled helps with the rest.
fn compare(expected: &[Item], found: &[Item]) {
    if expected.len() != found.len() {
        diverge();
    }
    for (expected, found) in expected.iter().zip(found) {
        if !expected.agrees_with(*found) {
            diverge();
        }
    }
}

#[inline(never)]
fn diverge() -> ! {
    const KIND: &str = "divergence";
    const MESSAGE: &str = "the two sides differ";
    unsafe { hooks::__surety_claim(false, KIND.as_ptr(), KIND.len(), MESSAGE.as_ptr(), MESSAGE.len()) };
    reject()
}
