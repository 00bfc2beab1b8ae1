//! The functions through which a Rust harness speaks to the checked mode. Text is the pointer and length of a constant.

use surety_ir::Symbol;

use super::{Check, unsupported};
use crate::c::Note;
use crate::c::regions::Kind;
use crate::machine::{Machine, Step};
use crate::outcome::Assumption;
use crate::state::State;
use crate::tape::InputKind;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    /// A condition, a kind and a message. The path goes on even if it fails.
    Claim,
    /// A condition and a message.
    Cover,
    /// The name of something that has no model.
    Lacks,
    /// Gives a range any bytes.
    Scramble,
    /// Objects that are made from here on may be written.
    FrameOpen,
    /// So may this range.
    FrameAllow,
    /// Nothing else may.
    FrameEnter,
    FrameClose,
    /// Starts a loop's contract, if it can, and says whether it did. It lasts as long as the variable at the given range,
    /// which it leaves alone. Two flags follow: whether its frame is to be inferred, and whether it is known to end.
    LoopOpen,
    /// Ends a turn of the loop that has this variable.
    LoopTurned,
    /// The most that a number can be, as far as is plain.
    Most,
    /// The bytes from a pointer to the end of its live object, or -1. A flag says whether it must be writable.
    Room,
    /// Whether two pointers belong to one object. It ties an arbitrary one down without trying each object.
    SameObject,
    /// The last target of a loop's frame depends on its iterator, even where that has not moved yet.
    TargetMoves,
}

impl Hook {
    pub fn named(name: &str) -> Option<Hook> {
        Some(match name.strip_prefix("__surety_")? {
            "claim" => Hook::Claim,
            "cover" => Hook::Cover,
            "lacks" => Hook::Lacks,
            "scramble" => Hook::Scramble,
            "frame_open" => Hook::FrameOpen,
            "frame_allow" => Hook::FrameAllow,
            "frame_enter" => Hook::FrameEnter,
            "frame_close" => Hook::FrameClose,
            "loop_open" => Hook::LoopOpen,
            "loop_turned" => Hook::LoopTurned,
            "most" => Hook::Most,
            "room" => Hook::Room,
            "target_moves" => Hook::TargetMoves,
            "same_object" => Hook::SameObject,
            _ => return None,
        })
    }
}

impl<'p> Machine<'p> {
    pub(crate) fn call_checked_hook(
        &mut self,
        state: &mut State<'p>,
        hook: Hook,
        symbol: Symbol,
        arguments: &[Value],
    ) -> Step<Value> {
        match (hook, arguments) {
            (Hook::Claim, &[holds, kind, kind_length, message, length]) => {
                let (kind, message) = (self.text(state, kind, kind_length)?, self.text(state, message, length)?);
                let holds = self.truth(state, holds)?;
                self.check(state, holds, |_, _| Check { is_panic: kind == "assertion", kind, message })?;
            }
            (Hook::Cover, &[holds, message, length]) => {
                let (message, holds) = (self.text(state, message, length)?, self.truth(state, holds)?);
                self.cover(state, holds, message);
            }
            (Hook::Lacks, &[what, length]) => return Err(unsupported(&self.text(state, what, length)?)),
            (Hook::Scramble, &[start, size]) => self.scramble(state, start, size)?,
            (Hook::FrameOpen, []) => self.open(state, Kind::Function)?,
            (Hook::FrameAllow, &[start, size]) => {
                let [start, size] = [self.initialised(state, start)?, self.initialised(state, size)?];
                self.allow(state, start, size)?;
            }
            (Hook::FrameEnter, []) => self.enter_region(state)?,
            (Hook::FrameClose, []) => self.close_region(state)?,
            (Hook::LoopOpen, &[Value::Known(scope), size, Value::Known(infers), Value::Known(ends)]) => {
                let has_opened = self.open_scope(state, scope, size, infers != 0)?;
                self.assumptions.extend(has_opened.then_some(Assumption::LoopsKeepValuesValid));
                self.assumptions.extend((has_opened && ends == 0).then_some(Assumption::Termination));
                return Ok(Value::Known(has_opened.into()));
            }
            (Hook::LoopTurned, &[Value::Known(scope)]) => self.end_turn(state, scope)?,
            (Hook::Most, &[number]) => {
                let number = self.initialised(state, number)?.term(&mut self.terms, 64);
                return Ok(Value::Known(self.solver.range(&self.terms, &state.path, number).max() as u64));
            }
            (Hook::Room, &[address, Value::Known(writes)]) => return self.room(state, address, writes != 0),
            (Hook::SameObject, &[first, second]) => {
                let pointers = [self.initialised(state, first)?, self.initialised(state, second)?];
                let [first, second] = pointers.map(|pointer| self.object_number(pointer).term(&mut self.terms, 64));
                let is_same = self.terms.eq(first, second);
                return Ok(Value::Known(self.decide(state, is_same)?.into()));
            }
            (Hook::TargetMoves, []) => crate::c::note_moving(state)?,
            _ => return Err(self.mismatch(symbol)),
        }
        Ok(Value::Undefined)
    }

    fn scramble(&mut self, state: &mut State<'p>, start: Value, size: Value) -> Step<()> {
        let size = self.initialised(state, size)?;
        let length = size.term(&mut self.terms, 64);
        let is_empty = self.terms.test_constant(surety_term::TestOp::Eq, length, 0);
        if !self.decide(state, is_empty)? {
            self.before_write(state, start, size)?;
            self.make_arbitrary(state, start, size, 0, 8)?;
        }
        let at = self.user_location(state);
        state.tape.record(InputKind::Note(Note::Summary { is_call: true, at }), Value::ZERO);
        Ok(())
    }

    fn text(&mut self, state: &mut State<'p>, address: Value, length: Value) -> Step<String> {
        let (address, length) = (self.pin(state, address)?, self.pin(state, length)?);
        Ok(self.constant_text(address, length).unwrap_or_default())
    }
}
