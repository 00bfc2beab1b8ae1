//! The bytes of one object.

use smallvec::SmallVec;
use surety_term::{Term, Terms};

use super::cell::Cell;
use super::log::Write;
use crate::value::Value;

/// A prefix of cells, one cell repeated beyond it, and on top of both a log of writes to unknown places.
/// An object of huge or symbolic size therefore costs only what is written to it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Contents {
    pub cells: Vec<Cell>,
    pub fill: Cell,
    /// Oldest first. Once it has an entry, every write goes here.
    pub log: Vec<Write>,
}

pub(crate) static UNINITIALISED: Contents = Contents::filled(Cell::UNINITIALISED);
pub(crate) static POISONED: Contents = Contents::filled(Cell::POISON);

/// Writes beyond this offset go to the log.
pub(crate) const LONGEST_PREFIX: u64 = 1 << 23;

impl Contents {
    pub const fn filled(fill: Cell) -> Contents {
        Contents { cells: Vec::new(), fill, log: Vec::new() }
    }

    #[inline]
    pub fn cell(&self, offset: usize) -> Cell {
        self.cells.get(offset).copied().unwrap_or(self.fill)
    }

    pub fn cells_at(&self, offset: usize, count: usize) -> SmallVec<[Cell; 64]> {
        let stored = self.cells.get(offset..).unwrap_or_default();
        let mut cells = SmallVec::from_slice(&stored[..count.min(stored.len())]);
        cells.resize(count, self.fill);
        cells
    }

    #[inline]
    pub fn cells_mut(&mut self, offset: usize, count: usize) -> &mut [Cell] {
        if self.cells.len() < offset + count {
            self.cells.resize(offset + count, self.fill);
        }
        &mut self.cells[offset..offset + count]
    }

    /// Reads up to 16 bytes from beneath the log.
    #[inline]
    pub fn read(&self, terms: &mut Terms, offset: usize, bytes: usize) -> Value {
        if let Some(cells) = self.cells.get(offset..offset + bytes) {
            let known = match bytes {
                8 => Cell::known(&cells[..8]),
                1..8 => Cell::known(cells),
                _ => None,
            };
            return known.map_or_else(|| assemble(terms, cells), Value::Known);
        }
        assemble(terms, &self.cells_at(offset, bytes))
    }

    /// Writes beneath the log. A term must be `bytes` wide.
    #[inline]
    pub fn write(&mut self, terms: &Terms, offset: usize, bytes: usize, value: Value) {
        let cells = self.cells_mut(offset, bytes);
        match value {
            Value::Undefined => cells.fill(Cell::UNINITIALISED),
            Value::Poison => cells.fill(Cell::POISON),
            Value::Term(term) if terms.as_constant(term).is_none() => {
                cells.iter_mut().enumerate().for_each(|(index, cell)| *cell = Cell::of_term(term, index));
            }
            _ => {
                let known = value.constant(terms).unwrap_or_default().to_le_bytes();
                let bytes_of = cells.iter_mut().enumerate().zip(known);
                bytes_of.for_each(|((index, cell), byte)| *cell = Cell::of_scalar(byte, index, bytes));
            }
        }
    }

    /// Reads from beneath the log at an offset that is known to be one of the sorted `candidates`.
    pub fn read_among(&self, terms: &mut Terms, offset: Term, candidates: &[u64], bytes: usize) -> Value {
        let (Some(&first), Some(&last)) = (candidates.first(), candidates.last()) else { return Value::Undefined };
        if first == last {
            return self.read(terms, first as usize, bytes);
        }
        // A tree on the offset's bits is shallow, and its equal branches collapse.
        let bit = (first ^ last).ilog2();
        let (clear, set) = candidates.split_at(candidates.partition_point(|candidate| candidate >> bit & 1 == 0));
        let (clear, set) = (self.read_among(terms, offset, clear, bytes), self.read_among(terms, offset, set, bytes));
        let is_set = terms.extract(offset, bit as u8, 1);
        Value::select(terms, 8 * bytes as u8, is_set, set, clear)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Contents>() + size_of_val(&*self.cells) + size_of_val(&*self.log)
    }
}

/// The value that the cells spell. Uninitialised bytes among others are padding, and read as zero.
fn assemble(terms: &mut Terms, cells: &[Cell]) -> Value {
    if cells.iter().all(|&cell| cell == Cell::UNINITIALISED) {
        return Value::Undefined;
    }
    if cells.iter().all(|&cell| cell == Cell::POISON) {
        return Value::Poison;
    }
    let is_same_piece = |&a: &Cell, &b: &Cell| match a.term() {
        Some(_) => b.continues(a),
        None => b.term().is_none() && (a == Cell::POISON) == (b == Cell::POISON),
    };
    let mut whole = None;
    for run in cells.chunk_by(is_same_piece) {
        let bits = 8 * run.len() as u8;
        let piece = match run[0].term() {
            Some((term, 0)) if terms.bits(term) == bits => term,
            Some((term, index)) => terms.extract(term, 8 * index as u8, bits),
            None if run[0] == Cell::POISON => Value::Poison.term(terms, bits),
            None => {
                let known = run.iter().rev().fold(0, |high, cell| high << 8 | u128::from(cell.byte().unwrap_or(0)));
                terms.constant(bits, known)
            }
        };
        whole = Some(whole.map_or(piece, |low| terms.concat(piece, low)));
    }
    whole.map_or(Value::Undefined, |term| Value::of_term(terms, term))
}
