//! Vectors of any elements.

use crate::arbitrary::fill;
use crate::{Arbitrary, hooks, internal};

/// Any length up to `MAX_LENGTH`, with no spare capacity.
pub fn any_vec<T: Arbitrary, const MAX_LENGTH: usize>() -> Vec<T> {
    let Some(lengths) = u32::try_from(MAX_LENGTH).ok().and_then(|most| most.checked_add(1)) else {
        internal::lacks("`any_vec` with a bound of more than 32 bits")
    };
    of_length(unsafe { hooks::__surety_fork(lengths) } as usize)
}

/// Exactly `LENGTH` elements, with no spare capacity.
pub fn exact_vec<T: Arbitrary, const LENGTH: usize>() -> Vec<T> {
    of_length(LENGTH)
}

fn of_length<T: Arbitrary>(length: usize) -> Vec<T> {
    let mut vector = Vec::with_capacity(length);
    unsafe {
        fill(vector.as_mut_ptr(), length);
        vector.set_len(length);
    }
    vector
}
