//! The safety predicates of types.

use std::marker::{PhantomData, PhantomPinned};
use std::num::NonZero;

/// What safe code may take for granted about a value.
pub trait Invariant: Sized {
    fn is_safe(&self) -> bool;
}

macro_rules! always_safe {
    ($($type:ty)*) => {
        $(impl Invariant for $type {
            fn is_safe(&self) -> bool {
                true
            }
        })*
    };
}

macro_rules! integers {
    ($($type:ty)*) => {
        $(always_safe!($type NonZero<$type>);)*
    };
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Invariant, $($rest: Invariant),*> Invariant for ($first, $($rest,)*) {
            #[allow(non_snake_case)]
            fn is_safe(&self) -> bool {
                let ($first, $($rest,)*) = self;
                $first.is_safe() $(&& $rest.is_safe())*
            }
        }
        tuples!($($rest)*);
    };
}

always_safe!(() f32 f64 bool char PhantomPinned std::time::Duration);
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
tuples!(A B C D E F G H I J K L);

impl<T: ?Sized> Invariant for PhantomData<T> {
    fn is_safe(&self) -> bool {
        true
    }
}

impl<T: Invariant> Invariant for Option<T> {
    fn is_safe(&self) -> bool {
        self.as_ref().is_none_or(T::is_safe)
    }
}

impl<T: Invariant, E: Invariant> Invariant for Result<T, E> {
    fn is_safe(&self) -> bool {
        self.as_ref().map_or_else(E::is_safe, T::is_safe)
    }
}

impl<T: Invariant, const N: usize> Invariant for [T; N] {
    fn is_safe(&self) -> bool {
        are_safe(self)
    }
}

/// It halves the slice, since a loop would count against the harness's `unwind`.
fn are_safe<T: Invariant>(items: &[T]) -> bool {
    match items {
        [] => true,
        [only] => only.is_safe(),
        _ => are_safe(&items[..items.len() / 2]) & are_safe(&items[items.len() / 2..]),
    }
}
