//! Ghost data for each byte of memory. Code that uses it compiles, and a harness that reaches it is unsupported.

use crate::internal::lacks;
use std::marker::PhantomData;

pub struct ShadowMem<T: Copy>(PhantomData<T>);

impl<T: Copy> ShadowMem<T> {
    pub const fn new(_initial: T) -> Self {
        ShadowMem(PhantomData)
    }

    pub fn get<U>(&self, _place: *const U) -> T {
        lacks("`kani::shadow`")
    }

    pub fn set<U>(&mut self, _place: *const U, _value: T) {
        lacks("`kani::shadow`")
    }
}
