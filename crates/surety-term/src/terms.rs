//! The table that owns every term and stores each one once.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::concrete::mask;
use crate::range::{RangeId, RangePool};
use crate::rewrite::Rewriter;
use crate::{ConstantId, Journal, Node, Range, Term};

/// Every term of one exploration. Equal constructions give the same [`Term`].
pub struct Terms {
    entries: Vec<Entry>,
    constants: Vec<u128>,
    ranges: RangePool,
    /// Constants and operations. Each slot keeps its hash, so that growing the table reads no entry.
    table: HashTable<(Term, u32)>,
    variables: Vec<Term>,
    variables_by_name: FxHashMap<(u64, RangeId, u8), Term>,
    /// Domains are few, and sharing them keeps the keys of `variables_by_name` small.
    domains: FxHashMap<Range, RangeId>,
    pub(crate) rewriter: Rewriter,
    pub(crate) journal: Option<Box<Journal>>,
}

struct Entry {
    node: Node,
    range: RangeId,
    bits: u8,
    /// The number of leaves, if this is a small tree of selects over constants. Otherwise zero.
    leaves: u8,
    /// Whether the rules have been tried on this node and none applies.
    is_irreducible: bool,
}

impl Terms {
    pub fn new() -> Terms {
        let mut terms = Terms {
            entries: Vec::new(),
            constants: Vec::new(),
            ranges: RangePool::default(),
            table: HashTable::new(),
            variables: Vec::new(),
            variables_by_name: FxHashMap::default(),
            domains: FxHashMap::default(),
            rewriter: Rewriter::default(),
            journal: None,
        };
        let truths = [terms.constant(1, 0), terms.constant(1, 1)];
        debug_assert_eq!(truths, [Term::FALSE, Term::TRUE]);
        terms
    }

    #[expect(clippy::len_without_is_empty, reason = "false and true are always there")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
            + self.constants.capacity() * size_of::<u128>()
            + self.ranges.memory_bytes()
            + self.table.allocation_size()
            + self.variables.capacity() * size_of::<Term>()
            + self.variables_by_name.capacity() * size_of::<((u64, RangeId, u8), Term)>()
            + self.domains.capacity() * size_of::<(Range, RangeId)>()
    }

    #[inline]
    pub fn node(&self, term: Term) -> Node {
        self.entry(term).node
    }

    #[inline]
    pub fn bits(&self, term: Term) -> u8 {
        self.entry(term).bits
    }

    #[inline]
    pub fn as_constant(&self, term: Term) -> Option<u128> {
        match self.entry(term).node {
            Node::Constant(id) => Some(self.constant_value(id)),
            _ => None,
        }
    }

    /// A range that holds the term's value for all inputs.
    #[inline]
    pub fn range(&self, term: Term) -> Range {
        let entry = self.entry(term);
        match entry.node {
            Node::Constant(id) => Range::constant(entry.bits, self.constant_value(id)),
            _ => self.ranges.get(entry.range, entry.bits),
        }
    }

    /// The low `bits` bits of `value`.
    pub fn constant(&mut self, bits: u8, value: u128) -> Term {
        assert!((1..=128).contains(&bits), "a term has 1 to 128 bits, not {bits}");
        let value = value & mask(bits);
        let hash = FxBuildHasher.hash_one((value, bits)) as u32;
        self.find_by(hash, |term| self.bits(term) == bits && self.as_constant(term) == Some(value)).unwrap_or_else(
            || {
                let node = Node::Constant(ConstantId(self.constants.len() as u32));
                self.constants.push(value);
                self.push_hashed(hash, Entry { node, range: RangeId::FULL, bits, leaves: 1, is_irreducible: true })
            },
        )
    }

    #[inline]
    pub fn boolean(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    /// An input that takes the values of `domain`. The same name and domain give the same term.
    ///
    /// Rewrites rely on the domain, so a solver must too. The result is a [`Node::Variable`] even if the domain
    /// holds one value.
    pub fn variable(&mut self, name: u64, domain: Range) -> Term {
        let range = *self.domains.entry(domain).or_insert_with(|| self.ranges.store(domain));
        let key = (name, range, domain.bits());
        if let Some(&term) = self.variables_by_name.get(&key) {
            return term;
        }
        let node = Node::Variable(self.variable_count());
        let term = self.push(Entry { node, range, bits: domain.bits(), leaves: 0, is_irreducible: true });
        self.variables.push(term);
        self.variables_by_name.insert(key, term);
        term
    }

    pub fn variable_count(&self) -> u32 {
        self.variables.len() as u32
    }

    pub fn variable_term(&self, index: u32) -> Term {
        self.variables[index as usize]
    }

    /// The number of leaves, if the term is a constant or a tree of selects over at most 255 constants.
    #[inline]
    pub fn constant_leaves(&self, term: Term) -> Option<u8> {
        Some(self.entry(term).leaves).filter(|&leaves| leaves > 0)
    }

    #[inline]
    pub(crate) fn constant_value(&self, id: ConstantId) -> u128 {
        self.constants[id.0 as usize]
    }

    pub(crate) fn find_irreducible(&self, node: Node, bits: u8) -> Option<Term> {
        self.find(node, bits).filter(|&term| self.entry(term).is_irreducible)
    }

    pub(crate) fn mark_irreducible(&mut self, term: Term) {
        self.entries[term.index() as usize].is_irreducible = true;
    }

    /// Stores an operation as it is.
    pub(crate) fn intern(&mut self, node: Node, range: Range) -> Term {
        let bits = range.bits();
        self.find(node, bits).unwrap_or_else(|| {
            let leaves = match node {
                Node::Select(_, a, b) => {
                    self.constant_leaves(a).zip(self.constant_leaves(b)).and_then(|(a, b)| a.checked_add(b))
                }
                _ => None,
            };
            let entry = Entry {
                node,
                range: self.ranges.store(range),
                bits,
                leaves: leaves.unwrap_or(0),
                is_irreducible: false,
            };
            self.push_hashed(node_hash(node, bits), entry)
        })
    }

    #[inline]
    fn entry(&self, term: Term) -> &Entry {
        &self.entries[term.index() as usize]
    }

    fn find(&self, node: Node, bits: u8) -> Option<Term> {
        self.find_by(node_hash(node, bits), |term| self.node(term) == node && self.bits(term) == bits)
    }

    fn find_by(&self, hash: u32, matches: impl Fn(Term) -> bool) -> Option<Term> {
        self.table.find(spread(hash), |&(term, stored)| stored == hash && matches(term)).map(|&(term, _)| term)
    }

    fn push(&mut self, entry: Entry) -> Term {
        let index = u32::try_from(self.entries.len()).expect("there are fewer than 2^32 terms");
        self.entries.push(entry);
        Term::from_index(index)
    }

    fn push_hashed(&mut self, hash: u32, entry: Entry) -> Term {
        let term = self.push(entry);
        self.table.insert_unique(spread(hash), (term, hash), |&(_, hash)| spread(hash));
        term
    }
}

impl Default for Terms {
    fn default() -> Terms {
        Terms::new()
    }
}

pub(crate) fn node_hash(node: Node, bits: u8) -> u32 {
    FxBuildHasher.hash_one((node, bits)) as u32
}

/// The table reads both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
