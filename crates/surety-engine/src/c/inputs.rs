//! The arbitrary values of a C program: scalars, memory, and the results of uninterpreted functions.

use surety_ir::{Call, CastOp, Symbol};
use surety_term::{Range, Term};

use super::Note;
use crate::checked::unsupported;
use crate::machine::{Machine, Step};
use crate::memory::cell::Cell;
use crate::state::State;
use crate::tape::InputKind;
use crate::value::Value;

/// The most elements of arbitrary memory to make one by one. Cells are quick at known offsets, and arrays at others.
const MOST_CELLS: u64 = 1 << 14;
const MOST_CELLS_WITH_CONTRACTS: u64 = 8;

impl<'p> Machine<'p> {
    /// In the low bits of 64.
    pub(super) fn c_input(&mut self, state: &mut State<'p>, source: u32, bits: u8) -> Value {
        let at = self.user_location(state);
        state.tape.record(InputKind::Note(Note::Input { source, at }), Value::ZERO);
        let value = self.input(state, InputKind::Integer { bits, signed: bits > 1 }, Range::full(bits));
        if bits == 64 { value } else { self.cast(CastOp::ZeroExtend, bits, 64, value) }
    }

    /// `unit` is the likely size of the scalars that will be read.
    pub(crate) fn make_arbitrary(
        &mut self,
        state: &mut State<'p>,
        address: Value,
        size: Value,
        source: u32,
        unit: u64,
    ) -> Step<()> {
        let size = self.narrowed(state, size);
        let access = self.resolve_checked(state, address, size)?;
        let (at, is_scripted) = (self.user_location(state), state.tape.script.is_some());
        let is_deductive = self.settings.rules.as_ref().is_some_and(|rules| rules.is_deductive);
        let most = if is_deductive { MOST_CELLS_WITH_CONTRACTS } else { MOST_CELLS };
        let Some(object) = state.memory.get_mut(access.object) else {
            return Err(self.fail(state, "undefined-behaviour", "a write to constant memory"));
        };
        let unit = match size {
            Value::Known(size) => 1 << (size | unit | 8).trailing_zeros(),
            _ => 1,
        };
        let array = match (access.offset, size) {
            (Value::ZERO, _) if is_scripted && size == object.size => {
                object.reset(Cell::plain(0));
                None
            }
            _ if is_scripted => self.fill(state, address, Value::ZERO, size).map(|()| None)?,
            (Value::Known(start), Value::Known(size)) if size / unit <= most && object.contents().log.is_empty() => {
                let array = self.arrays.add();
                for offset in (start..start + size).step_by(unit as usize) {
                    let place = self.terms.constant(64, offset.into());
                    let value = Value::Term(self.arrays.read(&mut self.terms, array, place, 8 * unit as u8));
                    object.contents_mut().write(&self.terms, offset as usize, unit as usize, value);
                }
                Some(array)
            }
            _ => Some(self.forget_within(object, access.offset, size)),
        };
        state.tape.record(InputKind::Note(Note::Memory { source, at, array }), access.offset);
        Ok(())
    }

    /// An arbitrary result that is the same as that of any earlier call with equal arguments.
    pub(super) fn apply(
        &mut self,
        state: &State<'p>,
        function: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<Value> {
        if state.tape.script.is_some() || self.induction.is_some() {
            return Err(unsupported("an uninterpreted function"));
        }
        let bits = state.frame.function.body.register_bits[call.results[0].0 as usize];
        let own = self.fresh(Range::full(bits));
        let mut result = own;
        for (_, earlier, value) in self.c.applications.iter().rev().filter(|entry| entry.0 == function) {
            let pairs = arguments.iter().zip(earlier).zip(&call.argument_bits);
            let is_same = pairs.fold(Term::TRUE, |before, ((a, b), &bits)| {
                let [a, b] = [a, b].map(|value| value.term(&mut self.terms, bits));
                let is_equal = self.terms.eq(a, b);
                self.terms.and(before, is_equal)
            });
            result = self.terms.select(is_same, *value, result);
        }
        self.c.applications.push((function, arguments.to_vec(), own));
        Ok(Value::of_term(&self.terms, result))
    }
}
