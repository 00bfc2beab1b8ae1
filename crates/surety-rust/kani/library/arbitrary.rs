//! Any value of a type of fixed size.

use crate::internal::choose;
use crate::{any, any_where, hooks};
use std::marker::{PhantomData, PhantomPinned};
use std::mem::MaybeUninit;
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::time::Duration;

/// A type of which a harness can ask for any valid value.
pub trait Arbitrary: Sized {
    fn any() -> Self;

    fn any_array<const N: usize>() -> [Self; N] {
        let mut array = MaybeUninit::<[Self; N]>::uninit();
        unsafe {
            fill(array.as_mut_ptr().cast::<Self>(), N);
            array.assume_init()
        }
    }
}

/// Writes any values, in order. It halves the range, since a loop would count against the harness's `unwind`.
pub(crate) unsafe fn fill<T: Arbitrary>(start: *mut T, count: usize) {
    match count {
        0 => {}
        1 => unsafe { start.write(T::any()) },
        _ => unsafe {
            fill(start, count / 2);
            fill(start.wrapping_add(count / 2), count - count / 2);
        },
    }
}

/// Each line is an implementation: its generic parameters, its type and its value.
macro_rules! arbitrary {
    ($([$($parameter:tt)*] $type:ty => $value:expr;)*) => {
        $(impl<$($parameter)*> Arbitrary for $type {
            fn any() -> Self {
                $value
            }
        })*
    };
}

macro_rules! integers {
    ($($type:ty)*) => {
        $(arbitrary! {
            [] $type => unsafe { hooks::__surety_integer(<$type>::BITS, <$type>::MIN != 0) as $type };
            [] NonZero<$type> => unsafe { NonZero::new_unchecked(any_where(|&value: &$type| value != 0)) };
        })*
    };
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        arbitrary! {
            [$first: Arbitrary, $($rest: Arbitrary),*] ($first, $($rest,)*) => ($first::any(), $($rest::any(),)*);
        }
        tuples!($($rest)*);
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
tuples!(A B C D E F G H I J K L);

arbitrary! {
    [] () => ();
    [] bool => unsafe { hooks::__surety_integer(1, false) != 0 };
    [] char => unsafe { char::from_u32_unchecked(hooks::__surety_char()) };
    [] f32 => f32::from_bits(unsafe { hooks::__surety_float(32) } as u32);
    [] f64 => f64::from_bits(unsafe { hooks::__surety_float(64) });
    [] Duration => Duration::new(any(), any_where(|&nanoseconds| nanoseconds < 1_000_000_000));
    [] PhantomPinned => PhantomPinned;
    [] RangeFull => ..;
    [] std::cmp::Ordering => choose(3).cmp(&1);
    [T: ?Sized] PhantomData<T> => PhantomData;
    [T: Arbitrary, const N: usize] [T; N] => T::any_array();
    [T: Arbitrary] Option<T> => if any() { Some(any()) } else { None };
    [T: Arbitrary, E: Arbitrary] Result<T, E> => if any() { Ok(any()) } else { Err(any()) };
    [T: Arbitrary] MaybeUninit<T> => if any() { MaybeUninit::new(any()) } else { MaybeUninit::uninit() };
    [T: Arbitrary] Box<T> => Box::new(any());
    [T: Arbitrary] std::rc::Rc<T> => std::rc::Rc::new(any());
    [T: Arbitrary] std::sync::Arc<T> => std::sync::Arc::new(any());
    [T: Arbitrary] Wrapping<T> => Wrapping(any());
    [T: Arbitrary] Saturating<T> => Saturating(any());
    [T: Arbitrary] Range<T> => any()..any();
    [T: Arbitrary] RangeFrom<T> => any()..;
    [T: Arbitrary] RangeInclusive<T> => any()..=any();
    [T: Arbitrary] RangeTo<T> => ..any();
    [T: Arbitrary] RangeToInclusive<T> => ..=any();
    [T: Arbitrary] Bound<T> => match choose(3) {
        0 => Bound::Included(any()),
        1 => Bound::Excluded(any()),
        _ => Bound::Unbounded,
    };
}
