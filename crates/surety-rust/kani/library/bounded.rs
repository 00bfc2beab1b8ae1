//! Any value of a type that can grow, up to a size.

use crate::vec::any_vec;
use crate::{Arbitrary, any, assume, hooks};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

/// A type of which a harness can ask for any value of at most `N` elements.
pub trait BoundedArbitrary {
    fn bounded_any<const N: usize>() -> Self;
}

/// Each line is a collection: its generic parameters, its type and its element.
macro_rules! collections {
    ($([$($parameter:tt)*] $type:ty, $element:ty;)*) => {
        $(impl<$($parameter)*> BoundedArbitrary for $type {
            fn bounded_any<const N: usize>() -> Self {
                let mut collection = Self::default();
                collection.extend(any_vec::<$element, N>());
                collection
            }
        })*
    };
}

collections! {
    [T: Arbitrary + Ord] BTreeSet<T>, T;
    [K: Arbitrary + Ord, V: Arbitrary] BTreeMap<K, V>, (K, V);
    [T: Arbitrary + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>, T;
    [K: Arbitrary + Eq + Hash, V: Arbitrary, S: BuildHasher + Default] HashMap<K, V, S>, (K, V);
}

impl<T: Arbitrary> BoundedArbitrary for Vec<T> {
    fn bounded_any<const N: usize>() -> Self {
        any_vec::<T, N>()
    }
}

/// It may wrap around its buffer at any place, which `as_slices` shows.
impl<T: Arbitrary> BoundedArbitrary for VecDeque<T> {
    fn bounded_any<const N: usize>() -> Self {
        let mut deque = VecDeque::from(any_vec::<T, N>());
        if deque.len() > 1 {
            // The buffer is full, so this moves only the head.
            deque.rotate_left(unsafe { hooks::__surety_fork(deque.len() as u32) } as usize);
        }
        deque
    }
}

impl<T: Arbitrary> BoundedArbitrary for Box<[T]> {
    fn bounded_any<const N: usize>() -> Self {
        any_vec::<T, N>().into_boxed_slice()
    }
}

/// `N` counts bytes.
impl BoundedArbitrary for String {
    fn bounded_any<const N: usize>() -> Self {
        let bytes = any_vec::<u8, N>();
        assume(std::str::from_utf8(&bytes).is_ok());
        unsafe { String::from_utf8_unchecked(bytes) }
    }
}

impl<T: BoundedArbitrary> BoundedArbitrary for Option<T> {
    fn bounded_any<const N: usize>() -> Self {
        any::<bool>().then(T::bounded_any::<N>)
    }
}

impl<T: BoundedArbitrary, E: BoundedArbitrary> BoundedArbitrary for Result<T, E> {
    fn bounded_any<const N: usize>() -> Self {
        if any() { Ok(T::bounded_any::<N>()) } else { Err(E::bounded_any::<N>()) }
    }
}
