//! Bits in algebraic normal form: an exclusive or of conjunctions of atoms.
//!
//! Equal functions of a few atoms, and equal linear functions of many, get the same [`Bit`]. What would be too large
//! becomes a new atom, which is the same for the same operands.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// Twice the number of a form that has no constant, plus one if it is negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);

pub(super) struct Logic {
    pub steps: u64,
    /// Sorted sets of conjunctions.
    forms: Table<u32>,
    /// Sorted sets of atoms.
    conjunctions: Table<u32>,
    atoms: u32,
    xors: FxHashMap<[Bit; 2], Bit>,
    ands: FxHashMap<[Bit; 2], Bit>,
}

/// Numbers lists in the order that they are first seen.
struct Table<T> {
    lists: Vec<Rc<[T]>>,
    numbers: FxHashMap<Rc<[T]>, u32>,
}

const MOST_CONJUNCTIONS: usize = 2048;
/// The most pairs of conjunctions that are multiplied out, and the most atoms that one of them may get.
const MOST_PRODUCTS: usize = 16;
const MOST_DEGREE: usize = 4;

impl Bit {
    pub const ZERO: Bit = Bit(0);
    pub const ONE: Bit = Bit(1);

    pub fn constant(value: bool) -> Bit {
        Bit(value.into())
    }

    pub fn is_constant(self) -> bool {
        self <= Bit::ONE
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Without its negation.
    pub fn plain(self) -> Bit {
        Bit(self.0 & !1)
    }

    pub fn negated_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }
}

impl Logic {
    pub fn new() -> Logic {
        let mut forms = Table::new();
        forms.number(&[]);
        let (xors, ands) = Default::default();
        Logic { steps: 0, forms, conjunctions: Table::new(), atoms: 0, xors, ands }
    }

    /// A bit of which nothing is known.
    pub fn atom(&mut self) -> Bit {
        self.atoms += 1;
        let conjunction = self.conjunctions.number(&[self.atoms]);
        self.bit(&[conjunction])
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.steps += 1;
        let key = [a.min(b).plain(), a.max(b).plain()];
        let plain = match key {
            [Bit::ZERO, other] => other,
            [a, b] if a == b => Bit::ZERO,
            _ => self.xors.get(&key).copied().unwrap_or_else(|| {
                let form = without_pairs(key.map(|bit| self.form(bit)).concat());
                let bit = if form.len() <= MOST_CONJUNCTIONS { self.bit(&form) } else { self.atom() };
                *self.xors.entry(key).or_insert(bit)
            }),
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    /// (a ^ J) & (b ^ K) = (a & b) ^ (J & b) ^ (K & a) ^ (J & K)
    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let mut result = self.and_plain([a.min(b).plain(), a.max(b).plain()]);
        for (one, other) in [(a, b), (b, a)] {
            if one.is_negated() {
                result = self.xor(result, other.plain());
            }
        }
        result.negated_if(a.is_negated() && b.is_negated())
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        self.and(a.negated_if(true), b.negated_if(true)).negated_if(true)
    }

    fn and_plain(&mut self, key: [Bit; 2]) -> Bit {
        self.steps += 1;
        if key[0] == Bit::ZERO || key[0] == key[1] {
            return key[0];
        }
        self.ands.get(&key).copied().unwrap_or_else(|| {
            let bit = self.multiplied_out(key).unwrap_or_else(|| self.atom());
            *self.ands.entry(key).or_insert(bit)
        })
    }

    fn multiplied_out(&mut self, [a, b]: [Bit; 2]) -> Option<Bit> {
        let (a, b) = (self.form(a), self.form(b));
        if a.len() * b.len() > MOST_PRODUCTS {
            return None;
        }
        let mut products = Vec::new();
        for (&one, &other) in a.iter().flat_map(|one| b.iter().map(move |other| (one, other))) {
            let mut atoms = [one, other].map(|number| &*self.conjunctions.lists[number as usize]).concat();
            atoms.sort_unstable();
            atoms.dedup();
            self.steps += 4;
            products.push((atoms.len() <= MOST_DEGREE).then(|| self.conjunctions.number(&atoms))?);
        }
        Some(self.bit(&without_pairs(products)))
    }

    fn form(&self, bit: Bit) -> Rc<[u32]> {
        self.forms.lists[bit.0 as usize / 2].clone()
    }

    fn bit(&mut self, form: &[u32]) -> Bit {
        self.steps += 8 + form.len() as u64;
        Bit(2 * self.forms.number(form))
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    fn new() -> Self {
        Table { lists: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, list: &[T]) -> u32 {
        self.numbers.get(list).copied().unwrap_or_else(|| {
            let (list, number) = (Rc::<[T]>::from(list), self.lists.len() as u32);
            self.lists.push(list.clone());
            *self.numbers.entry(list).or_insert(number)
        })
    }
}

/// Those that occur an odd number of times, in order.
fn without_pairs(mut conjunctions: Vec<u32>) -> Vec<u32> {
    conjunctions.sort();
    conjunctions.chunk_by(u32::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect()
}
