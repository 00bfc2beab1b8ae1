//! A persistent stack whose copies share their older items.

use std::rc::Rc;

pub(crate) struct List<T>(Option<Rc<Link<T>>>);

struct Link<T> {
    item: T,
    length: u32,
    rest: List<T>,
}

impl<T> List<T> {
    pub fn len(&self) -> u32 {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    pub fn newest(&self) -> Option<&T> {
        self.0.as_ref().map(|link| &link.item)
    }

    /// The list without its newest item.
    pub fn rest(&self) -> &Self {
        self.0.as_ref().map_or(self, |link| &link.rest)
    }

    pub fn push(&mut self, item: T) {
        let rest = std::mem::take(self);
        self.0 = Some(Rc::new(Link { item, length: rest.len() + 1, rest }));
    }

    /// The items, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |link| link.rest.0.as_deref()).map(|link| &link.item)
    }

    /// The longest list that both grew from.
    pub fn common_prefix<'a>(&'a self, other: &'a Self) -> &'a Self {
        let (mut a, mut b) = (self, other);
        while a.0.as_ref().map(Rc::as_ptr) != b.0.as_ref().map(Rc::as_ptr) {
            if a.len() >= b.len() {
                a = a.rest();
            } else {
                b = b.rest();
            }
        }
        a
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The derived drop would recurse once for each item.
impl<T> Drop for List<T> {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next.and_then(Rc::into_inner) {
            next = link.rest.0.take();
        }
    }
}
