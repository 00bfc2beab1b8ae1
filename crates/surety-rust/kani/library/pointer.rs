//! Pointers of every sort, valid or not.

use crate::internal::{choose, demand};
use crate::{Arbitrary, any, any_where};
use std::marker::PhantomData;

/// Makes pointers into, and around, a buffer of `BYTES` arbitrary bytes. Those from one generator may overlap.
#[derive(Debug)]
pub struct PointerGenerator<const BYTES: usize> {
    buffer: [u8; BYTES],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocationStatus {
    /// It has never pointed to an object.
    Dangling,
    DeadObject,
    Null,
    /// It need not be aligned.
    InBounds,
    /// It is in the buffer or at its end, but the value would not fit.
    OutOfBounds,
}

#[derive(Debug)]
pub struct ArbitraryPointer<'a, T> {
    pub ptr: *mut T,
    pub status: AllocationStatus,
    /// Whether a valid value has been written there.
    pub is_initialized: bool,
    generator: PhantomData<&'a T>,
}

impl Arbitrary for AllocationStatus {
    fn any() -> AllocationStatus {
        use AllocationStatus::*;
        [Dangling, DeadObject, Null, InBounds, OutOfBounds][choose(5) as usize]
    }
}

impl<const BYTES: usize> PointerGenerator<BYTES> {
    pub fn new() -> PointerGenerator<BYTES> {
        demand(BYTES > 0, "assertion", "a `PointerGenerator` needs at least one byte");
        PointerGenerator { buffer: any() }
    }

    pub fn any_alloc_status<T: Arbitrary>(&mut self) -> ArbitraryPointer<'_, T> {
        Self::demand_room::<T>();
        let status = any();
        let too_few = || any_where(|&bytes: &usize| bytes < size_of::<T>());
        let ptr = match status {
            AllocationStatus::InBounds => return self.any_in_bounds(),
            AllocationStatus::Dangling => std::ptr::dangling_mut::<T>().wrapping_add(too_few()),
            AllocationStatus::DeadObject => dead_object(),
            AllocationStatus::Null => std::ptr::null_mut(),
            AllocationStatus::OutOfBounds => self.buffer.as_mut_ptr().wrapping_add(BYTES - too_few()).cast(),
        };
        ArbitraryPointer { ptr, status, is_initialized: false, generator: PhantomData }
    }

    pub fn any_in_bounds<T: Arbitrary>(&mut self) -> ArbitraryPointer<'_, T> {
        Self::demand_room::<T>();
        let offset = any_where(|&offset: &usize| offset <= BYTES - size_of::<T>());
        let (ptr, is_initialized) = (self.buffer.as_mut_ptr().wrapping_add(offset).cast::<T>(), any());
        if is_initialized {
            unsafe { ptr.write_unaligned(any()) };
        }
        ArbitraryPointer { ptr, status: AllocationStatus::InBounds, is_initialized, generator: PhantomData }
    }

    fn demand_room<T>() {
        demand(size_of::<T>() <= BYTES, "assertion", "the generator's buffer is too small for the type");
    }
}

impl<const BYTES: usize> Default for PointerGenerator<BYTES> {
    fn default() -> PointerGenerator<BYTES> {
        PointerGenerator::new()
    }
}

/// A generator with room for `COUNT` values of `T`.
#[cfg(surety_build)]
pub fn pointer_generator<T, const COUNT: usize>() -> PointerGenerator<{ size_of::<T>() * COUNT }> {
    PointerGenerator::new()
}

#[inline(never)]
fn dead_object<T>() -> *mut T {
    let mut object = std::mem::MaybeUninit::<T>::uninit();
    object.as_mut_ptr()
}
