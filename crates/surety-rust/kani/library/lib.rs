//! Surety's `kani` crate: what harnesses in Kani's dialect call.
//!
//! The user's compiler builds it, with `--cfg surety_build` and unstable features allowed. Its hooks are left
//! undefined: the engine answers them in a proof, and `replay.rs` in a native run.

#![cfg_attr(
    surety_build,
    feature(
        const_eval_select,
        core_intrinsics,
        f16,
        f128,
        fn_traits,
        generic_const_exprs,
        layout_for_ptr,
        ptr_metadata,
        specialization,
        tuple_trait,
        unboxed_closures
    )
)]

pub mod arbitrary;
mod bounded;
#[doc(hidden)]
pub mod contract;
pub mod float;
pub mod futures;
mod hooks;
#[doc(hidden)]
pub mod internal;
pub mod invariant;
#[doc(hidden)]
pub mod iteration;
#[doc(hidden)]
pub mod loops;
pub mod mem;
mod pointer;
#[doc(hidden)]
pub mod quantifiers;
pub mod shadow;
pub mod slice;
mod unstable;
pub mod vec;

pub use arbitrary::Arbitrary;
pub use bounded::BoundedArbitrary;
pub use futures::{RoundRobin, block_on, block_on_with_spawn, spawn, yield_now};
pub use invariant::Invariant;
#[cfg(surety_build)]
pub use kani_macros::*;
pub use pointer::*;

/// The trait, under its other path.
pub mod bounded_arbitrary {
    pub use crate::bounded::BoundedArbitrary;
}

/// The attributes of function contracts, under their other path.
#[cfg(surety_build)]
pub mod contracts {
    pub use kani_macros::{ensures, modifies, proof_for_contract, requires, stub_verified};
}

/// Any valid value of the type.
pub fn any<T: Arbitrary>() -> T {
    T::any()
}

/// Any value that satisfies the predicate.
pub fn any_where<T: Arbitrary, F: FnOnce(&T) -> bool>(predicate: F) -> T {
    let value = T::any();
    assume(predicate(&value));
    value
}

/// Any value of at most `N` elements.
pub fn bounded_any<T: BoundedArbitrary, const N: usize>() -> T {
    T::bounded_any::<N>()
}

/// Drops the executions in which the condition is false.
pub fn assume(condition: bool) {
    unsafe { hooks::__surety_assume(condition) }
}

/// Fails where the condition is false.
pub const fn assert(condition: bool, message: &'static str) {
    if unstable::is_running() {
        unstable::call(|| internal::demand(condition, "assertion", message));
    } else if !condition {
        panic!("{}", message);
    }
}

/// Fails with this message.
#[track_caller]
pub const fn panic(message: &'static str) -> ! {
    panic!("{}", message)
}

/// Asks whether the condition can hold here. The answer never fails a harness.
#[inline(always)]
pub const fn cover(condition: bool, message: &'static str) {
    if unstable::is_running() {
        unstable::call(|| unsafe { hooks::__surety_cover(condition, message.as_ptr(), message.len()) });
    }
}

/// Runs a harness natively, and gives each arbitrary scalar the next of `values`, as little-endian bytes.
pub fn concrete_playback_run<R, F: Fn() -> R>(values: Vec<Vec<u8>>, harness: F) {
    let number = |bytes: &Vec<u8>| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
    let tape: Vec<u128> = values.iter().map(number).collect();
    unsafe { hooks::__surety_play(tape.as_ptr(), tape.len()) };
    harness();
}

/// Asks whether this place can be reached, and with the condition true if there is one.
#[macro_export]
macro_rules! cover {
    () => {
        $crate::cover!(true, "cover location")
    };
    ($condition:expr $(,)?) => {
        $crate::cover!($condition, concat!("cover condition: ", stringify!($condition)))
    };
    ($condition:expr, $message:expr $(,)?) => {{
        let holds: bool = $condition;
        if $crate::contract::is_running() {
            // The engine lists a cover that no path reaches by the constant message beside its hook.
            $crate::contract::call(|| {
                let message: &'static str = $message;
                unsafe { $crate::internal::__surety_cover(holds, message.as_ptr(), message.len()) }
            })
        }
    }};
}

/// Not the premise, or the conclusion.
#[macro_export]
macro_rules! implies {
    ($premise:expr => $conclusion:expr) => {
        !($premise) || ($conclusion)
    };
}
