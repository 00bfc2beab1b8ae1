//! Whether a pointer may be used. These look at the pointer and its object, and not at the value that is there.

use crate::hooks;
use crate::unstable::{align_behind, ends_in_slice, size_behind};

/// Whether the pointer is aligned, and all of a `T` at it is within one live object.
pub fn can_dereference<T: ?Sized>(pointer: *const T) -> bool {
    is_aligned(pointer) && is_inbounds(pointer)
}

pub fn can_read_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    is_inbounds(pointer)
}

/// Like [`can_dereference`], for an object that is no constant.
pub fn can_write<T: ?Sized>(pointer: *mut T) -> bool {
    is_aligned(pointer) && can_write_unaligned(pointer)
}

pub fn can_write_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    fits(pointer, true)
}

/// Whether all of a `T` at the pointer is within one live object. A `T` of no size needs none.
pub fn is_inbounds<T: ?Sized>(pointer: *const T) -> bool {
    fits(pointer, false)
}

/// Whether both pointers are within one live object, or at its end.
pub fn same_allocation<T: ?Sized>(first: *const T, second: *const T) -> bool {
    let is_same = unsafe { hooks::__surety_same_object(first.cast(), second.cast()) };
    is_same && room(first, false).is_some() && room(second, false).is_some()
}

/// The size of the value, unless no object could be so large.
pub fn checked_size_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    if !ends_in_slice(pointer) {
        return Some(size_behind(pointer));
    }
    // The size grows by the same amount for each `align` elements, so it can be bounded without computing it.
    let (length, align) = (unsafe { length_of(&raw const pointer).read() }, align_of_raw(pointer));
    let size_with = |length| size_behind(with_length(pointer, length));
    let growth = (size_with(align) - size_with(0)).checked_mul(length / align)?;
    size_with(length % align).checked_add(growth).filter(|&size| size <= isize::MAX as usize)
}

pub fn checked_align_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    Some(align_of_raw(pointer))
}

fn is_aligned<T: ?Sized>(pointer: *const T) -> bool {
    pointer.addr() & (align_of_raw(pointer) - 1) == 0
}

/// The compiler computes the size along with it, so the length must be a possible one.
fn align_of_raw<T: ?Sized>(pointer: *const T) -> usize {
    align_behind(if ends_in_slice(pointer) { with_length(pointer, 0) } else { pointer })
}

/// The type must end in a slice.
fn with_length<T: ?Sized>(mut pointer: *const T, length: usize) -> *const T {
    unsafe { length_of(&raw mut pointer).cast_mut().write(length) };
    pointer
}

fn fits<T: ?Sized>(pointer: *const T, must_be_writable: bool) -> bool {
    match checked_size_of_raw(pointer) {
        Some(0) => true,
        Some(size) => room(pointer, must_be_writable).is_some_and(|room| size <= room),
        None => false,
    }
}

fn room<T: ?Sized>(pointer: *const T, must_be_writable: bool) -> Option<usize> {
    usize::try_from(unsafe { hooks::__surety_room(pointer.cast(), must_be_writable) }).ok()
}

/// Where a pointer to a type that ends in a slice keeps its length.
fn length_of<T: ?Sized>(pointer: *const *const T) -> *const usize {
    pointer.cast::<usize>().wrapping_add(1)
}
