//! What Rust code promises at each access and each `Check`.

use surety_ir::{Operand, Promise, Register, Rule};
use surety_term::{BinaryOp, Node, TestOp};

use super::unsupported;
use crate::c::objects::Pointee;
use crate::machine::{Machine, Step};
use crate::memory::address::{ObjectId, offset_of};
use crate::memory::{Alignment, Life, Object};
use crate::state::{Phase, State};
use crate::value::Value;

const MISALIGNED: &str = "a pointer is not aligned for its type";
const UNDERALIGNED: &str = "a pointer needs more alignment than its object is declared to have";
const OUTSIDE: &str = "a pointer is offset to outside its object";
const UNTIED: &str = "a pointer that nothing ties to an object; first say `kani::mem::same_allocation` of it";
/// A choice among pointers is followed to this depth.
const CHOICE_DEPTH: u32 = 5;
/// A test of a precondition looks at an address from at most this many calls down.
const PRECONDITION_DEPTH: usize = 4;

impl<'p> Machine<'p> {
    #[inline(never)]
    pub(crate) fn check_rule(&mut self, state: &mut State<'p>, rule: Rule, operands: [Operand; 2]) -> Step<()> {
        let [first, second] = operands.map(|operand| state.get(operand));
        match rule {
            _ if !self.checks_rust => Ok(()),
            Rule::Initialised => {
                let clean = self.initialised(state, first)?;
                if operands[0].0 & Operand::CONSTANT == 0 {
                    state.set(Register(operands[0].0), clean);
                }
                Ok(())
            }
            Rule::Holds(promise) => {
                let (holds, (kind, message)) = (self.truth(state, first)?, breach_of(promise));
                if promise == Promise::ValidValue && self.is_about_forgotten(holds) {
                    return self.assume(state, holds);
                }
                self.demand(state, holds, kind, message)
            }
            Rule::Within => self.check_offset(state, first, second),
            Rule::Spans => self.check_span_of(state, first, second),
            Rule::Aligned => self.check_alignment(state, first, second.known().unwrap_or(1)),
            Rule::Masked => self.note_mask(state, first, second),
        }
    }

    /// Comes before each write of Rust's. C announces its own.
    #[inline]
    pub(crate) fn before_write(&mut self, state: &mut State<'p>, address: Value, size: Value) -> Step<()> {
        if state.regions.is_empty() || !self.checks_rust {
            return Ok(());
        }
        let size = self.initialised(state, size)?;
        self.check_write(state, address, size, false)
    }

    #[inline]
    pub(crate) fn check_alignment(&mut self, state: &mut State<'p>, address: Value, align: u64) -> Step<()> {
        let is_plain = |address: u64| {
            let object = Self::object(&self.globals, state, ObjectId::of(address));
            address & (align - 1) == 0 && object.is_some_and(|object| align >> object.alignment.known <= 1)
        };
        if align == 1 || address.known().is_some_and(is_plain) {
            return Ok(());
        }
        self.check_alignment_slowly(state, address, align)
    }

    #[inline(never)]
    fn check_alignment_slowly(&mut self, state: &mut State<'p>, address: Value, align: u64) -> Step<()> {
        let address = self.initialised(state, address)?;
        if let Pointee::Object(access) = self.pointee(state, address)?
            && align >> self.located(state, access).alignment.known > 1
        {
            return Err(self.fail(state, "alignment", UNDERALIGNED));
        }
        let address = address.term(&mut self.terms, 64);
        let low_bits = self.terms.binary_constant(BinaryOp::And, address, (align - 1).into());
        let is_aligned = self.terms.test_constant(TestOp::Eq, low_bits, 0);
        self.demand(state, is_aligned, "alignment", MISALIGNED)
    }

    fn check_span_of(&mut self, state: &mut State<'p>, address: Value, size: Value) -> Step<()> {
        if let (Value::Known(address), Value::Known(size)) = (address, size)
            && let Some(object) = Self::object(&self.globals, state, ObjectId::of(address))
            && object.is_plain_at(offset_of(address), size)
        {
            return Ok(());
        }
        let size = self.initialised(state, size)?;
        if !self.is_zero(state, size, 64)? {
            self.resolve_checked(state, address, size)?;
        }
        Ok(())
    }

    fn check_offset(&mut self, state: &mut State<'p>, from: Value, to: Value) -> Step<()> {
        let [from, to] = [self.initialised(state, from)?, self.initialised(state, to)?];
        if from == to {
            return Ok(());
        }
        let pointee = self.pointee(state, from)?;
        let [start, end] = [from, to].map(|address| address.term(&mut self.terms, 64));
        let stays = self.terms.eq(start, end);
        let access = match pointee {
            Pointee::Object(access) => access,
            // It may point to an object that an earlier turn made, so an assumed invariant must not drop the path.
            Pointee::Unknown if state.phase == Phase::MakingInputs && self.checked.has_summaries => {
                return Err(unsupported(UNTIED));
            }
            Pointee::Null | Pointee::Unknown => return self.demand(state, stays, "bounds", OUTSIDE),
        };
        let &Object { size, life, .. } = self.located(state, access);
        if life == Life::Freed {
            return self.demand(state, stays, "use-after-free", "a pointer to a dead object is offset");
        }
        let moved = to.offset(&mut self.terms, access.object.address().wrapping_neg());
        let [starts_inside, ends_inside] = [access.offset, moved].map(|at| self.lies_within(at, Value::ZERO, size));
        let is_inside = self.terms.and(starts_inside, ends_inside);
        let holds = self.terms.or(stays, is_inside);
        self.demand(state, holds, "bounds", OUTSIDE)
    }

    /// Code that has looked at an address may rely on what it saw. std's tests of preconditions only demand.
    fn note_mask(&mut self, state: &mut State<'p>, address: Value, mask: Value) -> Step<()> {
        let seen = match mask {
            Value::Known(mask) if mask.wrapping_add(1).is_power_of_two() => Alignment::of(mask + 1).known,
            _ => Alignment::ANY.known,
        };
        let id = match self.object_behind(state, address) {
            Some(id) => id,
            None if self.is_in_precondition(state) => return Ok(()),
            None => {
                let address = self.without_poison(address);
                self.trust_choices(state, address, seen, CHOICE_DEPTH);
                return Ok(());
            }
        };
        if Self::object(&self.globals, state, id).is_none_or(|object| object.alignment.known >= seen) {
            return Ok(());
        }
        if self.is_in_precondition(state) {
            return Err(self.fail(state, "alignment", UNDERALIGNED));
        }
        self.trust_alignment(state, id, seen);
        Ok(())
    }

    fn is_in_precondition(&mut self, state: &State<'p>) -> bool {
        let mut innermost = state.frames().rev().take(PRECONDITION_DEPTH);
        innermost.any(|frame| self.origin_of(frame, frame.position).is_some_and(|at| at.is_in_precondition))
    }

    /// For an address that a merge has made a choice among several objects.
    fn trust_choices(&mut self, state: &mut State<'p>, address: Value, seen: u8, depth: u32) {
        let (Value::Term(address), 1..) = (address, depth) else { return };
        let (Node::Select(_, a, b) | Node::Binary(BinaryOp::Add, a, b)) = self.terms.node(address) else { return };
        for part in [a, b].map(|part| Value::of_term(&self.terms, part)) {
            match self.object_behind(state, part) {
                Some(id) => self.trust_alignment(state, id, seen),
                None => self.trust_choices(state, part, seen, depth - 1),
            }
        }
    }

    fn trust_alignment(&mut self, state: &mut State<'p>, id: ObjectId, seen: u8) {
        let constant = if let ObjectId::Global(symbol) = id { self.globals.constants.get_mut(&symbol) } else { None };
        if let Some(object) = constant.or_else(|| state.memory.get_mut(id)) {
            object.alignment.known = object.alignment.known.max(seen);
        }
    }

    /// The one object that an integer, or its negation, is plainly an address in.
    fn object_behind(&mut self, state: &mut State<'p>, value: Value) -> Option<ObjectId> {
        let [least, most] = match self.without_poison(value) {
            Value::Known(known) => [known; 2],
            Value::Term(term) => {
                let range = self.solver.range(&self.terms, &state.path, term);
                [range.min() as u64, range.max() as u64]
            }
            Value::Undefined | Value::Poison => return None,
        };
        let [id, other] = [least, most].map(|end| ObjectId::of((end as i64).unsigned_abs()));
        match id {
            _ if id != other => return None,
            ObjectId::Global(symbol) if symbol.0 >= self.program.symbol_count() => return None,
            ObjectId::Global(symbol) => self.touch_global(state, symbol).ok()?,
            _ => {}
        }
        Some(id)
    }
}

/// The kind of failure, and its message.
fn breach_of(promise: Promise) -> (&'static str, &'static str) {
    match promise {
        Promise::Assumed => ("undefined-behaviour", "an assumption given to the compiler is false"),
        Promise::WholeElements => ("undefined-behaviour", "two pointers are not a whole number of elements apart"),
        Promise::ValidValue | Promise::Transmutable => ("invalid-value", "a value is not valid for its type"),
        Promise::NoOverflow => ("overflow", "unchecked arithmetic overflows"),
        Promise::ShortOffset => ("bounds", OUTSIDE),
        Promise::Convertible => ("conversion", "a float is outside the integer type"),
    }
}
