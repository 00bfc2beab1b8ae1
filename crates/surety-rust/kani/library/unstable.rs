//! All that needs unstable Rust. Without `surety_build` there are plain stand-ins, so that stable lints can run.

use crate::Arbitrary;

/// False while the compiler evaluates a constant.
#[inline(always)]
pub const fn is_running() -> bool {
    #[cfg(surety_build)]
    {
        const fn compiling() -> bool {
            false
        }
        fn running() -> bool {
            true
        }
        std::intrinsics::const_eval_select((), compiling, running)
    }
    #[cfg(not(surety_build))]
    false
}

/// Calls a closure from a `const fn`, where [`is_running`].
#[inline(always)]
pub const fn call<R, F: FnOnce() -> R>(closure: F) -> R {
    const fn compiling<R, F>(closure: F) -> R {
        std::mem::forget(closure);
        panic!("a closure cannot be called in a constant")
    }
    #[cfg(surety_build)]
    {
        fn running<R, F: FnOnce() -> R>(closure: F) -> R {
            closure()
        }
        std::intrinsics::const_eval_select((closure,), compiling::<R, F>, running::<R, F>)
    }
    #[cfg(not(surety_build))]
    compiling(closure)
}

/// The size of what a pointer points to, which need not be valid.
pub fn size_behind<T: ?Sized>(pointer: *const T) -> usize {
    #[cfg(surety_build)]
    return unsafe { std::mem::size_of_val_raw(pointer) };
    #[cfg(not(surety_build))]
    size_of_val(unsafe { &*pointer })
}

pub fn align_behind<T: ?Sized>(pointer: *const T) -> usize {
    #[cfg(surety_build)]
    return unsafe { std::mem::align_of_val_raw(pointer) };
    #[cfg(not(surety_build))]
    align_of_val(unsafe { &*pointer })
}

/// Whether a pointer to the type carries a length.
pub fn ends_in_slice<T: ?Sized>(pointer: *const T) -> bool {
    #[cfg(surety_build)]
    return std::any::type_name_of_val(&std::ptr::metadata(pointer)) == "usize";
    #[cfg(not(surety_build))]
    (size_of_val(&pointer) > size_of::<usize>())
}

/// Every type has this. A contract needs `Arbitrary` only if some harness puts it in its function's place.
pub trait Havoc {
    /// Overwrites the value that takes up these bytes with any other, and drops nothing.
    unsafe fn havoc(start: *mut u8, bytes: usize);
}

// The compiler warns of `default` even where it is configured away, but not within a macro's input.
#[cfg(surety_build)]
macro_rules! items {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(surety_build)]
items! {
    impl<T: ?Sized> Havoc for T {
        default unsafe fn havoc(_: *mut u8, _: usize) {
            crate::internal::lacks("`stub_verified` of a function that returns or modifies a type without `Arbitrary`")
        }
    }
}

// These are inline, so that only a crate that uses them has these types in its IR.
#[cfg(surety_build)]
items! {
    impl Arbitrary for f16 {
        #[inline]
        fn any() -> f16 {
            f16::from_bits(crate::any())
        }
    }

    impl Arbitrary for f128 {
        #[inline]
        fn any() -> f128 {
            f128::from_bits(crate::any())
        }
    }
}

impl<T: Arbitrary> Havoc for T {
    unsafe fn havoc(start: *mut u8, _: usize) {
        unsafe { start.cast::<T>().write_unaligned(T::any()) }
    }
}

impl<T: Arbitrary> Havoc for [T] {
    unsafe fn havoc(start: *mut u8, bytes: usize) {
        unsafe { crate::arbitrary::fill(start.cast::<T>(), bytes.checked_div(size_of::<T>()).unwrap_or(0)) }
    }
}

impl Havoc for str {
    unsafe fn havoc(start: *mut u8, bytes: usize) {
        unsafe { crate::arbitrary::fill(start, bytes) };
        crate::assume(std::str::from_utf8(unsafe { std::slice::from_raw_parts(start, bytes) }).is_ok());
    }
}

/// The function that overwrites a `T`.
pub fn havoc_of<T: ?Sized>() -> unsafe fn(*mut u8, usize) {
    #[cfg(surety_build)]
    return <T as Havoc>::havoc;
    #[cfg(not(surety_build))]
    <std::marker::PhantomData<T> as Havoc>::havoc
}

/// Every type has this.
pub trait Owner {
    /// The start and the size of the allocation that the value alone owns, and whether its contents need dropping.
    fn buffer(&self) -> (*const u8, usize, bool);
}

#[cfg(surety_build)]
items! {
    impl<T> Owner for T {
        default fn buffer(&self) -> (*const u8, usize, bool) {
            (std::ptr::null(), 0, false)
        }
    }
}

impl<T> Owner for Vec<T> {
    fn buffer(&self) -> (*const u8, usize, bool) {
        (self.as_ptr().cast(), self.capacity() * size_of::<T>(), std::mem::needs_drop::<T>())
    }
}

impl Owner for String {
    fn buffer(&self) -> (*const u8, usize, bool) {
        (self.as_ptr(), self.capacity(), false)
    }
}

impl<T: ?Sized> Owner for Box<T> {
    fn buffer(&self) -> (*const u8, usize, bool) {
        ((&raw const **self).cast(), size_behind(&raw const **self), std::mem::needs_drop::<T>())
    }
}

pub fn buffer_of<T>(value: &T) -> (*const u8, usize, bool) {
    #[cfg(surety_build)]
    return Owner::buffer(value);
    #[cfg(not(surety_build))]
    Owner::buffer(&Box::new(value))
}

/// Stands for a closure or a function, whose type has no name, as a generic argument of a stub. Surety sends its calls
/// to the one that `ID` names.
pub struct Closure<const ID: u64, A, R>(std::marker::PhantomData<fn(A) -> R>);

#[cfg(surety_build)]
items! {
    impl<const ID: u64, A: std::marker::Tuple, R> FnOnce<A> for Closure<ID, A, R> {
        type Output = R;

        extern "rust-call" fn call_once(self, _: A) -> R {
            crate::internal::unstubbed()
        }
    }

    impl<const ID: u64, A: std::marker::Tuple, R> FnMut<A> for Closure<ID, A, R> {
        extern "rust-call" fn call_mut(&mut self, _: A) -> R {
            crate::internal::unstubbed()
        }
    }

    impl<const ID: u64, A: std::marker::Tuple, R> Fn<A> for Closure<ID, A, R> {
        extern "rust-call" fn call(&self, _: A) -> R {
            crate::internal::unstubbed()
        }
    }
}
