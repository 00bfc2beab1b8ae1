//! Makes scalars, strings and collections from the hooks. Generated code makes everything else from these.

use crate::hooks;
use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;

/// Where values come from: the hooks, or a log of what they gave before.
///
/// A condition speaks of a parameter's value on entry, though the call may move or change it and its type need not be
/// `Clone`. So such a parameter is made from a logging source, and then made again from the log.
///
/// The lifetime is always `'static`. It is there so that a generator's return type can elide its own lifetimes.
#[derive(Clone, Copy)]
pub struct Source<'a>(Option<&'a Log>);

/// A function that makes a value, at a depth within a recursive type.
type Make<T> = fn(Source<'static>, u32) -> T;

#[derive(Default)]
struct Log {
    values: RefCell<Vec<u128>>,
    /// The next value to give again, once the log is complete.
    position: Cell<Option<usize>>,
}

/// The types that a parameter may turn out to have when only the compiler can see through its name.
pub trait Primitive {
    /// The type's place in the front end's list of primitives.
    const TAG: u128;
    fn make(source: Source<'static>) -> Self;
}

/// Evaluates a hook, or gives its logged value.
macro_rules! draw {
    ($source:expr, $type:ty, $hook:expr) => {
        match $source.0 {
            None => unsafe { $hook as $type },
            Some(log) => log.draw(&mut || unsafe { $hook as u128 }) as $type,
        }
    };
}

macro_rules! integers {
    ($($type:ident $signed:literal),*) => {$(
        pub fn $type(self, _depth: u32) -> $type {
            draw!(self, $type, hooks::__surety_integer($type::BITS, $signed))
        }
    )*};
}

macro_rules! primitives {
    ($($tag:literal $type:ident),*) => {$(
        impl Primitive for $type {
            const TAG: u128 = $tag;
            fn make(source: Source<'static>) -> Self {
                source.$type(0)
            }
        }
    )*};
}

primitives!(0 u8, 1 u16, 2 u32, 3 u64, 4 u128, 5 usize, 6 i8, 7 i16, 8 i32, 9 i64, 10 i128, 11 isize);
primitives!(12 f32, 13 f64, 14 bool, 15 char);

// `draw!` casts to and from `u128` whatever the hook's type is.
#[allow(clippy::unnecessary_cast)]
impl Source<'static> {
    pub const FRESH: Self = Source(None);

    pub fn logging() -> Self {
        Source(Some(crate::leak(Log::default())))
    }

    /// Makes a logging source give the same values again.
    pub fn rewound(self) -> Self {
        if let Some(log) = self.0 {
            log.position.set(Some(0));
        }
        self
    }

    /// Whether a rewound source has given all that it logged.
    pub fn is_spent(self) -> bool {
        self.0.is_some_and(|log| log.position.get() == Some(log.values.borrow().len()))
    }

    integers!(u8 false, u16 false, u32 false, u64 false, u128 false, usize false);
    integers!(i8 true, i16 true, i32 true, i64 true, i128 true, isize true);

    pub fn f32(self, _depth: u32) -> f32 {
        f32::from_bits(draw!(self, u32, hooks::__surety_float(32)))
    }

    pub fn f64(self, _depth: u32) -> f64 {
        f64::from_bits(draw!(self, u64, hooks::__surety_float(64)))
    }

    pub fn bool(self, _depth: u32) -> bool {
        self.choice(2) != 0
    }

    pub fn char(self, _depth: u32) -> char {
        let value = draw!(self, u32, hooks::__surety_char());
        // `from_u32_unchecked` would test the value, at the price of a query.
        unsafe { *(&raw const value as *const char) }
    }

    pub fn primitive<T: Primitive>(self, _depth: u32) -> T {
        self.note(T::TAG);
        T::make(self)
    }

    /// One of `count` alternatives, which the engine merges afterwards where it can.
    pub fn choice(self, count: u32) -> u32 {
        draw!(self, u32, hooks::__surety_choice(count))
    }

    /// One of `count` alternatives, which the engine explores apart.
    pub fn fork(self, count: u32) -> u32 {
        draw!(self, u32, hooks::__surety_fork(count))
    }

    /// Whether a recursive value may nest below this depth.
    pub fn descend(self, depth: u32) -> bool {
        draw!(self, u8, hooks::__surety_descend(depth)) != 0
    }

    /// How many methods to call on a value. The first counts as nesting at `depth`, and each other as one deeper.
    pub fn steps(self, depth: u32) -> u32 {
        let mut count = 0;
        while self.descend(depth + count) && self.fork(2) == 1 {
            count += 1;
        }
        count
    }

    /// Marks the result as bounded, because some ways to make a value were left out.
    pub fn narrow(self) {
        self.descend(u32::MAX);
    }

    pub fn str(self, _depth: u32) -> &'static str {
        self.mut_str(0)
    }

    pub fn mut_str(self, _depth: u32) -> &'static mut str {
        let (start, length) = self.text();
        unsafe { &mut *(std::ptr::slice_from_raw_parts_mut(start, length) as *mut str) }
    }

    pub fn string(self, _depth: u32) -> String {
        let (start, length) = self.text();
        unsafe { String::from_raw_parts(start, length, length) }
    }

    pub fn vec<T>(self, depth: u32, make: Make<T>, may_refuse: bool) -> Vec<T> {
        let (start, length) = self.elements(depth, make, may_refuse);
        unsafe { Vec::from_raw_parts(start, length, length) }
    }

    pub fn slice<'a, T>(self, depth: u32, make: Make<T>, may_refuse: bool) -> &'a mut [T] {
        let (start, length) = self.elements(depth, make, may_refuse);
        unsafe { &mut *std::ptr::slice_from_raw_parts_mut(start, length) }
    }

    pub fn array<T, const N: usize>(self, depth: u32, make: Make<T>) -> [T; N] {
        self.note(N as u128);
        let mut array = MaybeUninit::<[T; N]>::uninit();
        unsafe {
            self.fill(array.as_mut_ptr() as *mut u8, N, depth, make);
            array.assume_init()
        }
    }

    /// Filling all the room needs no branch on the length. But if `make` may refuse, a spare element that cannot be
    /// made would rule out the shorter values too.
    fn elements<T>(self, depth: u32, make: Make<T>, may_refuse: bool) -> (*mut T, usize) {
        let (length, room) = self.length(|room| unsafe { hooks::__surety_length(room, size_of::<T>()) });
        let bytes = size_of::<T>().wrapping_mul(room);
        let start = allocate(bytes, align_of::<T>());
        unsafe {
            if !hooks::__surety_arbitrary(start, bytes) {
                self.fill(start, if may_refuse { length } else { room }, depth, make);
            }
            (hooks::shrink(start, size_of::<T>(), align_of::<T>(), length, room) as *mut T, length)
        }
    }

    /// A loop over a range would take several more functions to compile for each `T`, and to interpret.
    unsafe fn fill<T>(self, start: *mut u8, count: usize, depth: u32, make: Make<T>) {
        let mut index = 0;
        while index < count {
            unsafe { (element(start, index, size_of::<T>()) as *mut T).write(make(self, depth)) };
            index += 1;
        }
    }

    fn text(self) -> (*mut u8, usize) {
        let (length, room) = self.length(|room| unsafe { hooks::__surety_text_length(room) });
        let start = allocate(room, 1);
        match self.0 {
            None => unsafe { hooks::__surety_text(start, length, room) },
            Some(log) => {
                if log.position.get().is_none() {
                    unsafe { hooks::__surety_text(start, length, room) };
                }
                for index in 0..room {
                    let byte = element(start, index, 1);
                    unsafe { *byte = log.draw(&mut || u128::from(*byte)) as u8 };
                }
            }
        }
        (unsafe { hooks::shrink(start, 1, 1, length, room) }, length)
    }

    fn length(self, hook: fn(*mut usize) -> usize) -> (usize, usize) {
        let mut room = 0;
        let Some(log) = self.0 else { return (hook(&mut room), room) };
        let length = log.draw(&mut || hook(&mut room) as u128) as usize;
        (length, log.draw(&mut || room as u128) as usize)
    }

    pub(crate) fn note(self, value: u128) {
        if self.0.is_none_or(|log| log.position.get().is_none()) {
            hooks::note(value);
        }
    }
}

impl Log {
    fn draw(&self, hook: &mut dyn FnMut() -> u128) -> u128 {
        if let Some(position) = self.position.get() {
            self.position.set(Some(position + 1));
            return self.values.borrow()[position];
        }
        let value = hook();
        self.values.borrow_mut().push(value);
        value
    }
}

pub fn allocate(size: usize, align: usize) -> *mut u8 {
    if size == 0 {
        return align as *mut u8;
    }
    let start = unsafe { std::alloc::alloc(Layout::from_size_align_unchecked(size, align)) };
    crate::assume(start as usize != 0);
    start
}

fn element(start: *mut u8, index: usize, size: usize) -> *mut u8 {
    unsafe { start.add(index * size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_are_truncated_bit_patterns() {
        hooks::load(vec![0x1ff, u128::from(f32::NAN.to_bits() | 1), 1, 'é' as u128]);
        let source = Source::FRESH;
        assert_eq!(source.i8(0), -1);
        assert_eq!(source.f32(0).to_bits(), f32::NAN.to_bits() | 1);
        assert_eq!((source.bool(0), source.char(0), source.u128(0)), (true, 'é', 0));
    }

    #[test]
    fn collections_make_their_room_and_keep_their_length() {
        hooks::load(vec![2, 3, 7, 8, 9, 1, 2, b'a'.into(), 0xff, 5, 6]);
        let source = Source::FRESH;
        let numbers = source.vec(0, Source::u32, false);
        assert_eq!((numbers.as_slice(), numbers.capacity()), (&[7, 8][..], 2));
        assert_eq!(source.string(0), "a");
        assert_eq!(source.array(0, Source::u8), [5, 6]);
    }

    #[test]
    fn a_rewound_source_repeats_itself_and_leaves_the_tape_alone() {
        hooks::load(vec![1, 1, 2, 2, b'o'.into(), b'k'.into(), 42]);
        let source = Source::logging();
        let mut first = source.vec(0, Source::string, false);
        first[0].make_ascii_uppercase();
        assert_eq!(source.rewound().vec(0, Source::string, false), ["ok"]);
        assert_eq!(Source::FRESH.u8(0), 42);
    }

    #[test]
    fn steps_end_at_the_bound_or_by_choice() {
        hooks::load(vec![1, 1, 1, 1, 0, 1, 0]);
        assert_eq!([Source::FRESH.steps(0), Source::FRESH.steps(0)], [2, 0]);
    }
}
