//! Decides which slots can live in registers, and where to cut them.

use crate::ssa::{Access, Action, Function, Value};

/// Some bytes of a slot.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub slot: usize,
    pub start: usize,
    pub end: usize,
}

/// Some bytes of a slot that become one variable.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: usize,
    pub end: usize,
    pub is_pointer: bool,
}

const MAX_SLOT_BYTES: u64 = 512;
/// Beyond this, copying the pieces one by one costs more than memory does.
const MAX_PIECES: usize = 32;
const MAX_PIECE_BYTES: usize = 16;
/// How often the shapes of accesses are passed along copies, forwards and backwards in turn.
const SHARING_ROUNDS: usize = 3;

/// The pieces of each slot, in order. A slot that stays in memory has none.
pub(super) fn split(function: &Function) -> Vec<Vec<Piece>> {
    let mut survey = Survey { function, slots: vec![Usage::default(); function.slots.len()], copies: Vec::new() };
    for block in &function.blocks {
        block.statements.iter().for_each(|statement| survey.statement(&statement.action));
        block.exit_operands().for_each(|value| survey.escape(value));
    }
    for _ in 0..SHARING_ROUNDS {
        survey.share_shapes();
    }
    survey.slots.iter_mut().map(|usage| usage.pieces().unwrap_or_default()).collect()
}

/// The bytes of a slot that a load or store of `value` touches, if it is sure to be valid.
pub(super) fn slot_range(function: &Function, value: Value, access: Access) -> Option<Span> {
    let span = span(function, access.address, access.offset, function.bits(value).div_ceil(8).into())?;
    let align = u32::from(access.align);
    (align <= function.slots[span.slot].align && span.start.is_multiple_of(align as usize)).then_some(span)
}

/// The bytes of a slot that a copy or fill touches, if it is sure to be valid.
pub(super) fn bulk_range(function: &Function, address: Value, length: Value) -> Option<Span> {
    span(function, address, 0, function.as_integer(length)?.try_into().ok()?)
}

fn span(function: &Function, address: Value, offset: i32, length: usize) -> Option<Span> {
    let (slot, base) = function.as_slot(address)?;
    let start = usize::try_from(base.checked_add(offset)?).ok()?;
    let end = start.checked_add(length)?;
    (end as u64 <= function.slots[slot as usize].size).then_some(Span { slot: slot as usize, start, end })
}

struct Survey<'f> {
    function: &'f Function,
    slots: Vec<Usage>,
    /// Copies from one slot to another.
    copies: Vec<[Span; 2]>,
}

#[derive(Clone, Default)]
struct Usage {
    escapes: bool,
    is_copied: bool,
    /// Empty until the slot is accessed, and then one longer than the slot.
    bytes: Vec<Byte>,
}

#[derive(Clone, Copy, Default)]
struct Byte {
    /// Bit `n` says that a scalar of `n` bytes starts here, and bit 0 that a pointer does.
    scalars: u32,
    is_touched: bool,
    /// Whether a piece should end before this byte.
    is_cut: bool,
}

impl Survey<'_> {
    fn statement(&mut self, action: &Action) {
        let function = self.function;
        match *action {
            Action::Load(value, access) | Action::Store(value, access) => {
                self.escape(value);
                if let Some(span) = self.touch(access.address, slot_range(function, value, access)) {
                    self.slots[span.slot].bytes[span.start].scalars |=
                        1 << (span.end - span.start) | u32::from(access.is_pointer);
                }
            }
            Action::CopyMemory { to, from, length } => {
                self.escape(length);
                let spans = [to, from].map(|address| self.touch(address, bulk_range(function, address, length)));
                spans.iter().flatten().for_each(|span| self.slots[span.slot].is_copied = true);
                if let [Some(to), Some(from)] = spans {
                    self.copies.push([to, from]);
                }
            }
            Action::FillMemory { to, byte, length } => {
                self.escape(length);
                self.touch(to, function.as_integer(byte).and(bulk_range(function, to, length)));
            }
            Action::Begin(_) => {}
            _ => function.for_operands(action, |value| self.escape(value)),
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some((slot, _)) = self.function.as_slot(value) {
            self.slots[slot as usize].escapes = true;
        }
    }

    /// Notes an access to `span`. Without one, whatever slot `address` points into stays in memory.
    fn touch(&mut self, address: Value, span: Option<Span>) -> Option<Span> {
        let Some(span) = span.filter(|span| self.function.slots[span.slot].size <= MAX_SLOT_BYTES) else {
            self.escape(address);
            return None;
        };
        let bytes = &mut self.slots[span.slot].bytes;
        bytes.resize(self.function.slots[span.slot].size as usize + 1, Byte::default());
        bytes[span.start..span.end].iter_mut().for_each(|byte| byte.is_touched = true);
        bytes[span.start].is_cut = true;
        bytes[span.end].is_cut = true;
        Some(span)
    }

    /// Lets both ends of each copy be cut alike, so that values pass through whole.
    fn share_shapes(&mut self) {
        for &[to, from] in &self.copies {
            let length = to.end - to.start;
            for at in 0..length {
                let fitting = match length - at {
                    room @ ..8 => (2 << room) - 2,
                    room => (2 << room.min(MAX_PIECE_BYTES)) - 1,
                };
                let [a, b] = [to, from].map(|span| self.slots[span.slot].bytes[span.start + at].scalars);
                for span in [to, from] {
                    self.slots[span.slot].bytes[span.start + at].scalars |= (a | b) & fitting;
                }
            }
        }
        self.copies.reverse();
    }
}

impl Usage {
    fn pieces(&mut self) -> Option<Vec<Piece>> {
        // With no scalars to go by, any cut might fall within one, whereas copies in memory keep values as they are.
        if self.escapes || self.is_copied && self.bytes.iter().all(|byte| byte.scalars == 0) {
            return None;
        }
        self.choose_cuts();
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in (1..self.bytes.len()).filter(|&end| self.bytes[end].is_cut) {
            if self.bytes[start..end].iter().any(|byte| byte.is_touched) {
                pieces.push(Piece { start, end, is_pointer: end - start == 8 && self.bytes[start].scalars & 1 == 1 });
            }
            start = end;
        }
        let fits = pieces.iter().all(|piece| piece.end - piece.start <= MAX_PIECE_BYTES);
        (fits && pieces.len() <= MAX_PIECES).then_some(pieces)
    }

    /// Cuts around scalars, and into words elsewhere.
    ///
    /// An integer within which another scalar starts is taken for several fields packed together, and is cut too. Any
    /// other scalar stays whole, though another variant of an enum may put a narrower one in its place.
    fn choose_cuts(&mut self) {
        let bytes = &mut self.bytes;
        let mut whole = Vec::new();
        for start in 0..bytes.len() {
            let scalars = bytes[start].scalars;
            bytes[start].is_cut |= scalars != 0 || start % 8 == 0;
            for length in (1..=MAX_PIECE_BYTES).take_while(|length| scalars >> length != 0) {
                if scalars >> length & 1 == 0 {
                    continue;
                }
                bytes[start + length].is_cut = true;
                let inside = start + 1..start + length;
                if length == 8 && scalars & 1 == 1 || bytes[inside.clone()].iter().all(|byte| byte.scalars == 0) {
                    whole.push(inside);
                }
            }
        }
        whole.into_iter().flatten().for_each(|at| bytes[at].is_cut = false);
    }
}
