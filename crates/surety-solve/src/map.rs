//! A persistent map from dense indices, in which comparing two copies costs only what they do not share.

use std::rc::Rc;

/// A trie on the key's digits, lowest first.
pub(crate) enum Map<V> {
    Empty,
    Leaf(u32, Rc<V>),
    Branch(Rc<[Map<V>; FANOUT]>),
}

const DIGIT_BITS: u32 = 3;
const FANOUT: usize = 1 << DIGIT_BITS;

impl<V> Map<V> {
    pub fn is_empty(&self) -> bool {
        matches!(self, Map::Empty)
    }

    pub fn get(&self, key: u32) -> Option<&V> {
        let (mut node, mut level) = (self, 0);
        loop {
            match node {
                Map::Empty => return None,
                Map::Leaf(found, value) => return (*found == key).then_some(value),
                Map::Branch(children) => node = &children[digit(key, level)],
            }
            level += 1;
        }
    }

    pub fn insert(&mut self, key: u32, value: V) {
        let (mut node, mut level) = (self, 0);
        loop {
            if let Map::Leaf(found, _) = *node
                && found != key
            {
                let mut children: [Self; FANOUT] = Default::default();
                children[digit(found, level)] = std::mem::take(node);
                *node = Map::Branch(Rc::new(children));
            }
            match node {
                Map::Branch(children) => node = &mut Rc::make_mut(children)[digit(key, level)],
                _ => return *node = Map::Leaf(key, Rc::new(value)),
            }
            level += 1;
        }
    }

    /// The keys of both maps. An entry that they share is kept as it is; the others go through `combine`.
    ///
    /// A part that comes out as it is in either map stays shared with it, which keeps the next intersection cheap.
    pub fn intersect(&self, other: &Self, combine: &mut impl FnMut(&V, &V) -> V) -> Self
    where
        V: PartialEq,
    {
        self.intersect_at(other, 0, combine)
    }

    /// Visits each key whose entry the maps do not share, with its value in `self` and in `other`.
    pub fn differences(&self, other: &Self, visit: &mut impl FnMut(u32, Option<&V>, Option<&V>)) {
        self.differences_at(other, 0, visit);
    }

    fn intersect_at(&self, other: &Self, level: u32, combine: &mut impl FnMut(&V, &V) -> V) -> Self
    where
        V: PartialEq,
    {
        match (self, other) {
            _ if self.is_shared_with(other) => self.clone(),
            (Map::Empty, _) | (_, Map::Empty) => Map::Empty,
            (Map::Leaf(key, a), Map::Leaf(other_key, b)) if key == other_key => match combine(a, b) {
                value if value == **a => self.clone(),
                value if value == **b => other.clone(),
                value => Map::Leaf(*key, Rc::new(value)),
            },
            (Map::Leaf(..), Map::Leaf(..)) => Map::Empty,
            (Map::Leaf(key, _), Map::Branch(_)) | (Map::Branch(_), Map::Leaf(key, _)) => {
                let index = digit(*key, level);
                self.child(index, level).intersect_at(other.child(index, level), level + 1, combine)
            }
            (Map::Branch(a), Map::Branch(b)) => {
                let children: [Self; FANOUT] = std::array::from_fn(|i| a[i].intersect_at(&b[i], level + 1, combine));
                let is_as_in = |source: &[Self]| children.iter().zip(source).all(|(a, b)| a.is_shared_with(b));
                match () {
                    () if is_as_in(&a[..]) => self.clone(),
                    () if is_as_in(&b[..]) => other.clone(),
                    () => Map::Branch(Rc::new(children)),
                }
            }
        }
    }

    fn differences_at(&self, other: &Self, level: u32, visit: &mut impl FnMut(u32, Option<&V>, Option<&V>)) {
        match (self, other) {
            _ if self.is_shared_with(other) => {}
            (Map::Leaf(key, a), Map::Empty) => visit(*key, Some(a), None),
            (Map::Empty, Map::Leaf(key, b)) => visit(*key, None, Some(b)),
            (Map::Leaf(key, a), Map::Leaf(other_key, b)) if key == other_key => visit(*key, Some(a), Some(b)),
            _ => (0..FANOUT).for_each(|i| self.child(i, level).differences_at(other.child(i, level), level + 1, visit)),
        }
    }

    /// The child that this node has, or would have if it were a branch.
    fn child(&self, index: usize, level: u32) -> &Self {
        match self {
            Map::Branch(children) => &children[index],
            Map::Leaf(key, _) if digit(*key, level) == index => self,
            _ => &Map::Empty,
        }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Map::Empty, Map::Empty) => true,
            (Map::Leaf(_, a), Map::Leaf(_, b)) => Rc::ptr_eq(a, b),
            (Map::Branch(a), Map::Branch(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

#[expect(clippy::derivable_impls, reason = "deriving would require a default for V")]
impl<V> Default for Map<V> {
    fn default() -> Self {
        Map::Empty
    }
}

impl<V> Clone for Map<V> {
    fn clone(&self) -> Self {
        match self {
            Map::Empty => Map::Empty,
            Map::Leaf(key, value) => Map::Leaf(*key, value.clone()),
            Map::Branch(children) => Map::Branch(children.clone()),
        }
    }
}

fn digit(key: u32, level: u32) -> usize {
    (key >> (level * DIGIT_BITS)) as usize % FANOUT
}
