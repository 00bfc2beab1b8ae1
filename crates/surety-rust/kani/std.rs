//! What crates get as `std` under `cfg(kani)`: the real one, but for the macros that Kani's dialect changes.
//!
//! `assert_eq!` and its kin need no `Debug`, and the printing macros only evaluate their arguments.

pub use std::*;

#[macro_export]
macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::__surety_compare!($left, ==, $right, $($($message)*)?)
    };
}

#[macro_export]
macro_rules! assert_ne {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::__surety_compare!($left, !=, $right, $($($message)*)?)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __surety_compare {
    ($left:expr, $operator:tt, $right:expr,) => {
        $crate::__surety_compare!(
            $left, $operator, $right, "{}",
            $crate::concat!(
                "assertion failed: ",
                $crate::stringify!($left), " ", $crate::stringify!($operator), " ", $crate::stringify!($right)
            )
        )
    };
    ($left:expr, $operator:tt, $right:expr, $($message:tt)+) => {
        if !(($left) $operator ($right)) {
            $crate::panic!($($message)+)
        }
    };
}

#[macro_export]
macro_rules! debug_assert_eq {
    ($($argument:tt)*) => { $crate::assert_eq!($($argument)*) };
}

#[macro_export]
macro_rules! debug_assert_ne {
    ($($argument:tt)*) => { $crate::assert_ne!($($argument)*) };
}

#[macro_export]
macro_rules! print {
    () => { () };
    ($($argument:tt)+) => {{ let _ = $crate::format_args!($($argument)+); }};
}

pub use crate::{print as eprint, print as eprintln, print as println};

pub mod prelude {
    macro_rules! editions {
        ($($edition:ident)*) => {
            $(pub mod $edition {
                pub use crate::{assert_eq, assert_ne, debug_assert_eq, debug_assert_ne};
                pub use crate::{eprint, eprintln, print, println};
                pub use ::std::prelude::$edition::*;
            })*
        };
    }

    editions!(v1 rust_2015 rust_2018 rust_2021 rust_2024);
}
