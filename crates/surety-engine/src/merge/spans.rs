//! Where the contents of two objects differ, in units of the scalars that were stored.

use crate::memory::cell::Cell;
use crate::memory::contents::Contents;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Span {
    /// Only the second object has initialised this byte.
    Theirs(usize),
    Both {
        offset: usize,
        bytes: usize,
    },
}

/// The first difference at or after `from`. A span never starts before `from`.
pub(crate) fn next_difference(mine: &Contents, theirs: &Contents, from: usize) -> Option<Span> {
    let end = mine.cells.len().max(theirs.cells.len());
    let mut at = from;
    // Equal stretches are the common case, and slices compare much faster than cells.
    while let (Some(a), Some(b)) = (mine.cells.get(at..at + 32), theirs.cells.get(at..at + 32))
        && a == b
    {
        at += 32;
    }
    let agrees = |at| theirs.cell(at) == Cell::UNINITIALISED || mine.cell(at).holds_same(theirs.cell(at));
    let at = (at..end).find(|&at| !agrees(at))?;
    if mine.cell(at) == Cell::UNINITIALISED {
        return Some(Span::Theirs(at));
    }
    // The span is what lies within one scalar on both sides. Loose bytes go with the other side's scalar.
    let is_joined = |at: usize| {
        let sides = [mine, theirs].map(|side| (side.cell(at - 1), side.cell(at)));
        let continues = sides.map(|(previous, cell)| cell.continues(previous));
        let is_loose = sides.map(|(previous, cell)| previous.is_loose() && cell.is_loose());
        continues[0] && (continues[1] || is_loose[1]) || is_loose[0] && continues[1]
    };
    let mut start = at;
    while start > from && at - start < 15 && is_joined(start) {
        start -= 1;
    }
    let mut end = at + 1;
    while end - start < 16 && is_joined(end) {
        end += 1;
    }
    Some(Span::Both { offset: start, bytes: end - start })
}

impl Span {
    pub fn end(self) -> usize {
        match self {
            Span::Theirs(offset) => offset + 1,
            Span::Both { offset, bytes } => offset + bytes,
        }
    }
}
