//! One byte of memory, in 32 bits, so that copying and comparing memory is copying and comparing slices.

use surety_term::Term;

/// A known byte, a byte of a term, or uninitialised. A known byte also remembers its place in the scalar that was
/// stored, so that a merge treats that scalar as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u32);

const SYMBOLIC: u32 = 1 << 31;
const UNINITIALISED: u32 = 1 << 30;

impl Cell {
    pub const UNINITIALISED: Cell = Cell(UNINITIALISED);
    /// Uninitialised, where that is checked.
    pub const POISON: Cell = Cell(UNINITIALISED | 1);
    /// A cell cannot name a term beyond this many.
    pub const MOST_TERMS: usize = 1 << 27;

    /// A byte of no particular scalar, as in constant data or after `memset`.
    #[inline]
    pub fn plain(byte: u8) -> Cell {
        Cell(byte.into())
    }

    #[inline]
    pub fn of_scalar(byte: u8, index: usize, bytes: usize) -> Cell {
        Cell(u32::from(byte) | (index as u32) << 8 | (bytes as u32) << 12)
    }

    #[inline]
    pub fn of_term(term: Term, index: usize) -> Cell {
        assert!((term.index() as usize) < Cell::MOST_TERMS, "too many terms for a memory cell to name");
        Cell(SYMBOLIC | term.index() << 4 | index as u32)
    }

    #[inline]
    pub fn byte(self) -> Option<u8> {
        (self.0 < UNINITIALISED).then_some(self.0 as u8)
    }

    /// The term, and which of its bytes this is.
    #[inline]
    pub fn term(self) -> Option<(Term, usize)> {
        (self.0 >= SYMBOLIC).then(|| (Term::from_index((self.0 & !SYMBOLIC) >> 4), (self.0 & 15) as usize))
    }

    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 < 256
    }

    /// Whether it belongs to no scalar, and so may be merged as a part of any.
    #[inline]
    pub fn is_loose(self) -> bool {
        self.is_plain() || self == Cell::POISON
    }

    /// Whether this is the byte after `previous` in one stored scalar.
    #[inline]
    pub fn continues(self, previous: Cell) -> bool {
        match (self.byte(), previous.byte()) {
            (Some(_), Some(_)) => !previous.is_plain() && self.0 >> 8 == (previous.0 >> 8) + 1 && self.0 >> 8 & 15 != 0,
            _ => self.0 >= SYMBOLIC && self.0 == previous.0.wrapping_add(1) && self.0 & 15 != 0,
        }
    }

    #[inline]
    pub fn holds_same(self, other: Cell) -> bool {
        self == other || self.byte().is_some() && self.byte() == other.byte()
    }

    /// The little-endian value of up to 8 cells, if all are known.
    #[inline]
    pub fn known(cells: &[Cell]) -> Option<u64> {
        let (mut value, mut flags) = (0, 0);
        for (index, cell) in cells.iter().enumerate() {
            value |= u64::from(cell.0 as u8) << (8 * index);
            flags |= cell.0;
        }
        (flags < UNINITIALISED).then_some(value)
    }
}
