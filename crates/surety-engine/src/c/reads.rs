//! What a model says that arrays hold: where it contradicts itself, and how it extends to offsets that it leaves out.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use surety_solve::Path;
use surety_term::{BinaryOp, Term, Terms, TestOp};

use crate::machine::Machine;
use crate::memory::arrays::Array;

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub variable: Term,
    pub array: Array,
    pub offset: Term,
    /// The offset's value in the model.
    at: u64,
}

#[derive(Default)]
pub(super) struct Reads {
    pub all: Vec<Read>,
    /// Each known byte, with the index of the first read that gave it.
    bytes: BTreeMap<(Array, u64), (u8, usize)>,
    /// Lemmas that the model breaks: reads of one byte agree.
    pub broken: Vec<Term>,
}

/// An array with a value at every offset. A block that the model leaves out repeats the known one before it.
pub(super) struct Completion {
    block_bytes: u8,
    /// Where each run of equal blocks starts, and its value.
    runs: Vec<(u64, u128)>,
}

impl Machine<'_> {
    /// The reads among `parts`, under the path's model.
    pub(super) fn reads_in(&mut self, path: &Path, parts: &[Term]) -> Reads {
        let mut reads = Reads::default();
        for &variable in parts {
            let Some(&(array, offset)) = self.arrays.places.get(&variable) else { continue };
            let read = Read { variable, array, offset, at: self.value_on(path, offset) as u64 };
            let value = self.value_on(path, variable).to_le_bytes();
            let mut rival = None;
            for (step, &byte) in (0..).zip(&value[..usize::from(self.terms.bits(variable) / 8)]) {
                match reads.bytes.entry((array, read.at.wrapping_add(step))) {
                    Entry::Vacant(entry) => drop(entry.insert((byte, reads.all.len()))),
                    Entry::Occupied(entry) if entry.get().0 != byte && rival != Some(entry.get().1) => {
                        rival = Some(entry.get().1);
                        reads.broken.push(agreement(&mut self.terms, reads.all[entry.get().1], read));
                    }
                    Entry::Occupied(_) => {}
                }
            }
            reads.all.push(read);
        }
        reads
    }

    pub(super) fn value_on(&mut self, path: &Path, term: Term) -> u128 {
        self.solver.value(&self.terms, path, term).expect("only a path with a model is looked into")
    }
}

impl Reads {
    pub fn bytes_of(&self, array: Array) -> impl Iterator<Item = (u64, u8)> {
        self.bytes.range((array, 0)..=(array, u64::MAX)).map(|(place, byte)| (place.1, byte.0))
    }

    /// `block_bytes` is a power of two.
    pub fn complete(&self, array: Array, block_bytes: u8) -> Completion {
        let mut runs: Vec<(u64, u128)> = Vec::new();
        for (offset, byte) in self.bytes_of(array) {
            let (start, shift) = (offset & !u64::from(block_bytes - 1), 8 * (offset % u64::from(block_bytes)));
            let before = runs.pop_if(|run| run.0 == start).or(runs.last().copied()).map_or(0, |run| run.1);
            runs.push((start, before & !(0xff << shift) | u128::from(byte) << shift));
        }
        runs.dedup_by_key(|run| run.1);
        Completion { block_bytes, runs }
    }
}

impl Completion {
    pub fn read(&self, terms: &mut Terms, offset: Term, bits: u8) -> Term {
        let is_aligned = terms.range(offset).known_zeros().trailing_ones() >= self.block_bytes.ilog2();
        if is_aligned && bits == 8 * self.block_bytes {
            return self.block(terms, &self.runs, offset);
        }
        let bytes: Vec<Term> = (0..bits / 8).map(|step| self.byte(terms, offset, step)).collect();
        bytes.into_iter().reduce(|low, high| terms.concat(high, low)).expect("a read has a byte")
    }

    fn byte(&self, terms: &mut Terms, offset: Term, step: u8) -> Term {
        let offset = terms.binary_constant(BinaryOp::Add, offset, step.into());
        let block = self.block(terms, &self.runs, offset);
        let within = terms.binary_constant(BinaryOp::And, offset, (self.block_bytes - 1).into());
        let shift = terms.binary_constant(BinaryOp::Shl, within, 3);
        let shift = terms.resize(shift, 8 * self.block_bytes);
        let moved = terms.binary(BinaryOp::LShr, block, shift);
        terms.extract(moved, 0, 8)
    }

    fn block(&self, terms: &mut Terms, runs: &[(u64, u128)], offset: Term) -> Term {
        if runs.len() <= 1 {
            return terms.constant(8 * self.block_bytes, runs.first().map_or(0, |run| run.1));
        }
        let (low, high) = runs.split_at(runs.len() / 2);
        let is_low = terms.test_constant(TestOp::ULt, offset, high[0].0.into());
        let (low, high) = (self.block(terms, low, offset), self.block(terms, high, offset));
        terms.select(is_low, low, high)
    }
}

/// If two reads are as far apart as in the model, the bytes that they share are equal.
fn agreement(terms: &mut Terms, a: Read, b: Read) -> Term {
    let (low, high) = if (b.at.wrapping_sub(a.at) as i64) < 0 { (b, a) } else { (a, b) };
    let distance = high.at.wrapping_sub(low.at) as u8;
    let bits = (terms.bits(low.variable) - 8 * distance).min(terms.bits(high.variable));
    let moved = terms.binary_constant(BinaryOp::Add, low.offset, distance.into());
    let is_there = terms.eq(moved, high.offset);
    let (first, second) = (terms.extract(low.variable, 8 * distance, bits), terms.extract(high.variable, 0, bits));
    let (is_elsewhere, agree) = (terms.not(is_there), terms.eq(first, second));
    terms.or(is_elsewhere, agree)
}
