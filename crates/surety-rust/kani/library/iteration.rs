//! The iterator of a `for` loop with a contract.
//!
//! No invariant could describe an iterator's private state. So it is never made arbitrary: it is moved on by any number
//! of items. That is right only if its items depend on nothing but their position, and any other loop is unrolled.

use std::iter::{Chain, Copied, Enumerate, Rev, Skip, StepBy, Take, Zip};
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, Windows};

/// What drives a loop, beside the user's variables.
pub trait Turns {
    /// Whether the loop has no turn at all, and so no clause applies.
    fn is_idle(&self) -> bool {
        false
    }

    fn is_finite(&self) -> bool {
        false
    }

    fn can_skip(&self) -> bool {
        true
    }

    /// Goes on by any number of turns.
    fn skip_any(&mut self) {}
}

/// That of `while` and `loop`.
impl Turns for () {}

pub struct Cursor<I: Iterator> {
    iterator: I,
    /// How many turns there have been.
    pub index: usize,
    /// Present if the iterator is [`Positional`].
    beyond: Option<Beyond<I>>,
}

type Beyond<I> = fn(&I, bool) -> Option<<I as Iterator>::Item>;

/// A finite iterator whose items depend only on their position, and that can skip them with no effect.
pub trait Positional: Iterator {
    /// What would come after the last item, once there is none left.
    fn beyond(&self, _has_moved: bool) -> Option<Self::Item> {
        None
    }
}

/// Tells whether a type is [`Positional`]: a method of its own takes precedence over that of [`Otherwise`].
pub struct Kind<I>(PhantomData<I>);

pub trait Otherwise<I: Iterator> {
    fn beyond(&self) -> Option<Beyond<I>> {
        None
    }
}

impl<I> Kind<I> {
    pub fn of(_: &I) -> Kind<I> {
        Kind(PhantomData)
    }
}

impl<I: Positional> Kind<I> {
    pub fn beyond(&self) -> Option<Beyond<I>> {
        Some(I::beyond)
    }
}

impl<I: Iterator> Otherwise<I> for Kind<I> {}

impl<I: Iterator> Cursor<I> {
    pub fn new(beyond: Option<Beyond<I>>, iterator: I) -> Cursor<I> {
        Cursor { iterator, index: 0, beyond }
    }

    pub fn next_item(&mut self) -> Option<I::Item> {
        let item = self.iterator.next()?;
        self.index = self.index.wrapping_add(1);
        Some(item)
    }

    /// What the loop's pattern stands for in a clause.
    pub fn upcoming(&self) -> Option<I::Item>
    where
        I: Clone,
    {
        self.iterator.clone().next().or_else(|| self.beyond?(&self.iterator, self.index > 0))
    }
}

impl<I: Iterator> Turns for Cursor<I> {
    fn is_idle(&self) -> bool {
        self.index == 0 && self.can_skip() && self.iterator.size_hint().1 == Some(0)
    }

    fn is_finite(&self) -> bool {
        self.can_skip()
    }

    fn can_skip(&self) -> bool {
        self.beyond.is_some() && !std::mem::needs_drop::<I::Item>()
    }

    fn skip_any(&mut self) {
        let (count, most): (usize, _) = (crate::any(), self.iterator.size_hint().1);
        crate::assume(count <= most.unwrap_or(usize::MAX));
        if count > 0 {
            crate::assume(self.iterator.nth(count - 1).is_some());
        }
        self.index = self.index.wrapping_add(count);
        // `0..=u64::MAX` has one item more than a `usize` can count.
        if most.is_none() && count == usize::MAX && crate::any() {
            crate::assume(self.next_item().is_some());
            if self.iterator.size_hint().1 != Some(0) {
                crate::internal::lacks("a `for` loop with a contract, over more than 2^64 items");
            }
        }
    }
}

macro_rules! ranges {
    ($($type:ty)*) => {
        $(impl Positional for Range<$type> {
            fn beyond(&self, _: bool) -> Option<$type> {
                Some(self.start)
            }
        }

        impl Positional for RangeInclusive<$type> {
            fn beyond(&self, has_moved: bool) -> Option<$type> {
                if has_moved { self.end().checked_add(1) } else { Some(*self.start()) }
            }
        })*
    };
}

macro_rules! positional {
    ($([$($parameter:tt)*] $type:ty;)*) => {
        $(impl<$($parameter)*> Positional for $type {})*
    };
}

ranges!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

positional! {
    [T] Iter<'_, T>;
    [T] IterMut<'_, T>;
    [T] Chunks<'_, T>;
    [T] ChunksMut<'_, T>;
    [T] ChunksExact<'_, T>;
    [T] ChunksExactMut<'_, T>;
    [T] Windows<'_, T>;
    [T, const N: usize] std::array::IntoIter<T, N>;
    [T] std::vec::IntoIter<T>;
    [] std::str::Bytes<'_>;
    ['a, T: Copy + 'a, I: Positional<Item = &'a T>] Copied<I>;
    [I: Positional] Enumerate<I>;
    [I: Positional + DoubleEndedIterator] Rev<I>;
    [I: Positional] Skip<I>;
    [I: Positional] StepBy<I>;
    [I: Positional] Take<I>;
    [A: Positional, B: Positional<Item = A::Item>] Chain<A, B>;
    [A: Positional, B: Positional] Zip<A, B>;
}
