//! Which variables each term depends on.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use surety_term::{Node, Term, Terms};

/// A set of variables, blurred: variables whose indices agree modulo 128 share a bit.
pub(crate) type Signature = u128;

/// A few variables, in ascending order.
pub(crate) type Variables = SmallVec<[u32; FEW]>;

#[derive(Default)]
pub(crate) struct Support {
    signatures: Vec<Signature>,
    /// For each term, the position of its variables in `sets`, or `NONE` or `MANY`.
    set_of_term: Vec<u32>,
    sets: Vec<Variables>,
    positions: FxHashMap<Variables, u32>,
}

const FEW: usize = 6;
const NONE: u32 = u32::MAX;
const MANY: u32 = u32::MAX - 1;

pub(crate) fn class_of(variable: u32) -> u32 {
    variable % Signature::BITS
}

pub(crate) fn signature_of(variable: u32) -> Signature {
    1 << class_of(variable)
}

impl Support {
    /// Takes in the terms that were made since the last call.
    pub fn catch_up(&mut self, terms: &Terms) {
        for index in self.signatures.len()..terms.len() {
            let (signature, set) = match terms.node(Term::from_index(index as u32)) {
                Node::Constant(_) => (0, NONE),
                Node::Variable(variable) => (signature_of(variable), self.position(smallvec![variable])),
                node => {
                    let signature = node.operands().fold(0, |all, operand| all | self.signature(operand));
                    // An empty signature is reserved for constants, so that every condition belongs to some slice.
                    (signature.max(1), self.set_of(node.operands()))
                }
            };
            self.signatures.push(signature);
            self.set_of_term.push(set);
        }
    }

    pub fn signature(&self, term: Term) -> Signature {
        self.signatures[term.index() as usize]
    }

    /// The variables of the terms, if there are a few.
    pub fn variables(&mut self, terms: impl Iterator<Item = Term>) -> Option<Variables> {
        let set = self.set_of(terms);
        self.sets.get(set as usize).cloned()
    }

    pub fn sole_variable(&self, term: Term) -> Option<u32> {
        match self.sets.get(self.set_of_term[term.index() as usize] as usize)?[..] {
            [variable] => Some(variable),
            _ => None,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.signatures.capacity() * (size_of::<Signature>() + size_of::<u32>())
            + self.sets.capacity() * 2 * size_of::<Variables>()
    }

    fn set_of(&mut self, terms: impl Iterator<Item = Term>) -> u32 {
        terms.fold(NONE, |all, term| self.union(all, self.set_of_term[term.index() as usize]))
    }

    fn union(&mut self, a: u32, b: u32) -> u32 {
        match (a.min(b), a.max(b)) {
            (set, NONE) => set,
            (_, MANY) => MANY,
            _ if a == b => a,
            _ => {
                let mut both = self.sets[a as usize].clone();
                for &variable in &self.sets[b as usize] {
                    match both.binary_search(&variable) {
                        Ok(_) => {}
                        Err(_) if both.len() == FEW => return MANY,
                        Err(place) => both.insert(place, variable),
                    }
                }
                if both.len() == self.sets[a as usize].len() { a } else { self.position(both) }
            }
        }
    }

    fn position(&mut self, set: Variables) -> u32 {
        *self.positions.entry(set).or_insert_with_key(|set| {
            self.sets.push(set.clone());
            self.sets.len() as u32 - 1
        })
    }
}
