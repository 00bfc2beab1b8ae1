//! Moves slots whose addresses do not escape into SSA values.

use smallvec::SmallVec;

use super::split::{Piece, Span, bulk_range, slot_range, split};
use super::variables;
use crate::Name;
use crate::body::CastOp;
use crate::ssa::{Access, Action, Builder, Function, Graph, Value, Values};

/// Says whether any slot was promoted.
pub(super) fn promote_slots(function: &mut Function, graph: &Graph) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut pieces = split(function);
    for slot in super::lives::maybe_used_dead(function, graph, |slot| !pieces[slot].is_empty()) {
        pieces[slot].clear();
    }
    let (mut widths, mut first_variables) = (Vec::new(), Vec::new());
    for pieces in &pieces {
        first_variables.push(widths.len() as u32);
        widths.extend(pieces.iter().map(|piece| bits(piece.start, piece.end)));
    }
    if widths.is_empty() {
        return false;
    }
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut promoter = Promoter { out: Builder::new(function), pieces: &pieces, first_variables };
    for block in &mut blocks {
        for statement in block.statements.drain(..) {
            promoter.out.place = statement.place;
            if promoter.replace(&statement.action).is_none() {
                promoter.out.statements.push(statement);
            }
        }
        block.statements.append(&mut promoter.out.statements);
    }
    function.blocks = blocks;
    variables::eliminate(function, graph, &widths);
    true
}

struct Promoter<'a> {
    out: Builder<'a>,
    pieces: &'a [Vec<Piece>],
    first_variables: Vec<u32>,
}

impl<'a> Promoter<'a> {
    /// Gives nothing if the statement touches no promoted slot.
    fn replace(&mut self, action: &Action) -> Option<()> {
        match *action {
            Action::Load(value, access) => {
                let bytes = self.read(self.promoted(slot_range(self.out.function, value, access))?);
                let loaded = self.out.extract(bytes, 0, self.out.bits(value));
                self.out.function.alias(value, loaded);
            }
            Action::Store(value, access) => {
                let span = self.promoted(slot_range(self.out.function, value, access))?;
                let bytes = match self.out.function.is_undefined(value) {
                    true => self.out.function.undefined(bits(span.start, span.end)),
                    false => self.out.resize(CastOp::ZeroExtend, value, bits(span.start, span.end)),
                };
                self.write(span, bytes);
            }
            Action::CopyMemory { to, from, length } => self.copy(to, from, length)?,
            Action::FillMemory { to, byte, length } => {
                let span = self.promoted(bulk_range(self.out.function, to, length))?;
                let pattern = u128::from_le_bytes([self.out.function.as_integer(byte)? as u8; 16]);
                for (_, _, part) in self.overlapping(span) {
                    let value = self.out.integer(bits(part.start, part.end), pattern);
                    self.write(part, value);
                }
            }
            Action::Clear(slot) => self.clear(slot)?,
            Action::Begin(address) => self.clear(self.out.function.as_slot(address)?.0)?,
            _ => return None,
        }
        Some(())
    }

    fn clear(&mut self, slot: u32) -> Option<()> {
        let whole = self.promoted(Some(Span { slot: slot as usize, start: 0, end: usize::MAX }))?;
        for (variable, piece, _) in self.overlapping(whole) {
            let undefined = self.out.function.undefined(bits(piece.start, piece.end));
            self.out.push(Action::Write(undefined, variable));
        }
        Some(())
    }

    fn copy(&mut self, to: Value, from: Value, length: Value) -> Option<()> {
        let [target, source] = [to, from].map(|address| self.promoted(bulk_range(self.out.function, address, length)));
        let guide = target.or(source)?;
        let parts: SmallVec<[_; 8]> = self.overlapping(guide).collect();
        let moved = |part: Span, to: Span| {
            let start = part.start - guide.start + to.start;
            Span { slot: to.slot, start, end: start + (part.end - part.start) }
        };
        let access = |address, piece: Piece, part: Span| Access {
            address,
            offset: (part.start - guide.start) as i32,
            align: 1,
            is_pointer: piece.is_pointer && part.end - part.start == 8,
        };
        // The ranges may overlap, so everything is read before anything is written.
        let mut values = Values::new();
        for &(_, piece, part) in &parts {
            values.push(match source {
                Some(source) => self.read(moved(part, source)),
                None => {
                    let value = self.out.opaque(bits(part.start, part.end));
                    self.out.push(Action::Load(value, access(from, piece, part)));
                    value
                }
            });
        }
        for (&(_, piece, part), value) in parts.iter().zip(values) {
            match target {
                Some(_) => self.write(part, value),
                None => self.out.push(Action::Store(value, access(to, piece, part))),
            }
        }
        Some(())
    }

    fn promoted(&self, span: Option<Span>) -> Option<Span> {
        span.filter(|span| !self.pieces[span.slot].is_empty())
    }

    /// Each piece that a span touches, with its variable and the bytes that they share.
    fn overlapping(&self, span: Span) -> impl Iterator<Item = (u32, Piece, Span)> + use<'a> {
        let pieces = (self.first_variables[span.slot]..).zip(&self.pieces[span.slot]);
        pieces.filter_map(move |(variable, &piece)| {
            let (start, end) = (span.start.max(piece.start), span.end.min(piece.end));
            (start < end).then_some((variable, piece, Span { start, end, ..span }))
        })
    }

    fn read(&mut self, span: Span) -> Value {
        let mut values = Values::new();
        let mut skipped = 0;
        for (variable, piece, part) in self.overlapping(span) {
            skipped += part.start - piece.start;
            let value = self.read_variable(variable, piece);
            if let Some(name) = self.out.function.slots[span.slot].name {
                let is_whole = (piece.end - piece.start) as u64 == self.out.function.slots[span.slot].size;
                self.out.function.name(value, Name { part: (!is_whole).then_some(piece.start as u16), ..name });
            }
            values.push(value);
        }
        self.out.slice(&values, skipped as u32 * 8, bits(span.start, span.end))
    }

    fn write(&mut self, span: Span, value: Value) {
        for (variable, piece, part) in self.overlapping(span) {
            let mut new = self.out.extract(value, bits(span.start, part.start), bits(part.start, part.end));
            if piece.start < part.start {
                let old = self.read_variable(variable, piece);
                let below = self.out.extract(old, 0, bits(piece.start, part.start));
                new = self.out.concat(new, below);
            }
            if part.end < piece.end {
                let old = self.read_variable(variable, piece);
                let above = self.out.extract(old, bits(piece.start, part.end), bits(part.end, piece.end));
                new = self.out.concat(above, new);
            }
            self.out.push(Action::Write(new, variable));
        }
    }

    fn read_variable(&mut self, variable: u32, piece: Piece) -> Value {
        let value = self.out.opaque(bits(piece.start, piece.end));
        self.out.push(Action::Read(value, variable));
        value
    }
}

fn bits(start: usize, end: usize) -> u8 {
    ((end - start) * 8) as u8
}
