//! Any contiguous part of an array, the empty ones included.

use crate::any_where;
use std::ops::Range;

pub fn any_slice_of_array<T, const LENGTH: usize>(array: &[T; LENGTH]) -> &[T] {
    &array[any_range(LENGTH)]
}

pub fn any_slice_of_array_mut<T, const LENGTH: usize>(array: &mut [T; LENGTH]) -> &mut [T] {
    &mut array[any_range(LENGTH)]
}

fn any_range(length: usize) -> Range<usize> {
    let start = any_where(|&start| start <= length);
    start..any_where(|&end| (start <= end) & (end <= length))
}
