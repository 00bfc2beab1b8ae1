//! `forall!` and `exists!`.

use crate::hooks;

/// A range of known length is tried value by value up to the first of these, and any other range up to the second.
const MOST_KNOWN: u64 = 1 << 12;
const MOST_UNKNOWN: u64 = 32;
/// What the engine's quantifier returns when it goes on to the body.
const IN_BODY: i32 = 2;

/// An integer type that can be quantified over.
pub trait Bound: Copy + PartialOrd {
    const BITS: i32;
    /// Sign-extended, if the type has a sign.
    fn widen(self) -> u64;
    fn wrap(wide: u64) -> Self;
}

macro_rules! bounds {
    ($($type:ty)*) => {
        $(impl Bound for $type {
            const BITS: i32 = <$type>::BITS as i32;

            fn widen(self) -> u64 {
                self as u64
            }

            fn wrap(wide: u64) -> $type {
                wide as $type
            }
        })*
    };
}

bounds!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Whether the predicate holds from `low` up to, and not including, `high`.
pub fn for_range<T: Bound>(low: T, high: T, predicate: impl Fn(T) -> bool) -> bool {
    if high <= low {
        return true;
    }
    let count = high.widen().wrapping_sub(low.widen());
    let (most, least) = unsafe { (hooks::__surety_most(count), !hooks::__surety_most(!count)) };
    if most > if most == least { MOST_KNOWN } else { MOST_UNKNOWN } {
        return for_type(|value| value < low || high <= value || predicate(value));
    }
    for_steps(0, most, &|step| step >= count || predicate(T::wrap(low.widen().wrapping_add(step))))
}

/// Whether the predicate holds for every value of the type.
#[inline(never)]
pub fn for_type<T: Bound>(predicate: impl Fn(T) -> bool) -> bool {
    let answer = unsafe { hooks::__surety_forall(T::BITS) };
    if answer == IN_BODY {
        unsafe { hooks::__surety_body(predicate(T::wrap(hooks::__surety_bound()))) };
    }
    answer != 0
}

/// It recurses, since a loop would count against the harness's `unwind`.
fn for_steps(first: u64, count: u64, predicate: &impl Fn(u64) -> bool) -> bool {
    match count {
        0 => true,
        1 => predicate(first),
        _ => for_steps(first, count / 2, predicate) & for_steps(first + count / 2, count - count / 2, predicate),
    }
}

/// Whether the condition holds for every value of the variable: `|i in (low, high)| condition`, where `high` is left
/// out, or `|i| condition`. The variable is a `usize` unless it is given a type.
#[macro_export]
macro_rules! forall {
    (|$name:ident in $range:tt| $holds:expr) => {{
        let (low, high) = $range;
        $crate::quantifiers::for_range(low, high, |$name: usize| $holds)
    }};
    (|$name:ident: $type:tt in $range:tt| $holds:expr) => {{
        let (low, high) = $range;
        $crate::quantifiers::for_range(low, high, |$name: $type| $holds)
    }};
    (|$name:ident| $holds:expr) => {
        $crate::quantifiers::for_type(|$name: usize| $holds)
    };
    (|$name:ident: $type:ty| $holds:expr) => {
        $crate::quantifiers::for_type(|$name: $type| $holds)
    };
}

/// Whether the condition holds for some value of the variable, which is written as in [`forall!`].
#[macro_export]
macro_rules! exists {
    (|$name:ident $(: $type:tt)? $(in $range:tt)?| $holds:expr) => {
        !$crate::forall!(|$name $(: $type)? $(in $range)?| !$holds)
    };
}
