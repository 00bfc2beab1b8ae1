//! The hooks through which a harness asks for inputs.

use surety_ir::{Call, CastOp, Symbol};
use surety_term::{Range, concrete};

use crate::machine::{Machine, Step, Stop};
use crate::memory::Life;
use crate::settings::Integers;
use crate::state::{Phase, State};
use crate::tape::InputKind;
use crate::value::Value;

/// Lengths fork until there are this many input shapes, which keeps the first few concrete. Later ones are symbolic,
/// and fork only where the code looks at them.
const MOST_SHAPES: u64 = 125;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    Integer,
    Float,
    Char,
    Choice,
    Fork,
    Length,
    TextLength,
    Text,
    Arbitrary,
    Descend,
    Assume,
    Begin,
    Havoc,
}

impl Hook {
    pub fn named(name: &str) -> Option<Hook> {
        Some(match name.strip_prefix("__surety_")? {
            "integer" => Hook::Integer,
            "float" => Hook::Float,
            "char" => Hook::Char,
            "choice" => Hook::Choice,
            "fork" => Hook::Fork,
            "length" => Hook::Length,
            "text_length" => Hook::TextLength,
            "text" => Hook::Text,
            "arbitrary" => Hook::Arbitrary,
            "descend" => Hook::Descend,
            "assume" => Hook::Assume,
            "begin" => Hook::Begin,
            "havoc" => Hook::Havoc,
            _ => return None,
        })
    }
}

impl<'p> Machine<'p> {
    pub(super) fn call_hook(
        &mut self,
        state: &mut State<'p>,
        hook: Hook,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        use Value::Known;
        let result = match (hook, arguments) {
            (Hook::Integer, &[Known(bits @ 1..=128), Known(signed)]) => {
                let integer = self.make_integer(state, bits as u8, signed != 0);
                self.widened(integer, bits as u8, 128)
            }
            (Hook::Float, &[Known(bits @ (32 | 64))]) => {
                let float = self.input(state, InputKind::Float { bits: bits as u8 }, Range::full(bits as u8));
                self.widened(float, bits as u8, 64)
            }
            (Hook::Char, []) => self.make_char(state)?,
            (Hook::Choice | Hook::Fork, &[Known(0)]) => return self.assume(state, surety_term::Term::FALSE),
            (Hook::Choice | Hook::Fork, &[Known(count)]) => {
                let kind = InputKind::Choice { count: count as u32 };
                if hook == Hook::Fork && state.tape.script.is_none() {
                    return self.fork_shapes(state, count, |machine, shape, picked| {
                        let at = if machine.checks_rust { machine.user_location(shape) } else { None };
                        shape.tape.record_at(kind, Known(picked), at);
                        machine.finish_call(shape, symbol, call, &[Known(picked)])
                    });
                }
                self.input(state, kind, Range::unsigned(32, 0, (count - 1).into()))
            }
            (Hook::Length, &[room, Known(element_bytes)]) if self.takes_any_length() => {
                self.make_any_length(state, room, element_bytes)?
            }
            (Hook::TextLength, &[room]) if self.takes_any_length() => self.make_any_length(state, room, 1)?,
            // Any bytes at all include every valid value.
            (Hook::Text, &[start, _, bytes]) | (Hook::Arbitrary, &[start, bytes]) if self.takes_any_length() => {
                if self.narrowed(state, bytes) != Value::ZERO {
                    self.forget(state, start, bytes)?;
                }
                Known(1)
            }
            (Hook::Arbitrary, [_, _]) => Known(0),
            (Hook::Length | Hook::TextLength, &[room, ..]) => {
                return self.make_length(state, hook == Hook::TextLength, room, symbol, call);
            }
            (Hook::Text, &[buffer, length, room]) => {
                self.make_text(state, buffer, length, room)?;
                Value::Undefined
            }
            (Hook::Descend, &[depth]) => {
                let may_descend = self.pin(state, depth)? < self.settings.bounds.depth.into();
                self.bounded_by.depth |= !may_descend;
                state.tape.record(InputKind::Descend, Known(may_descend.into()));
                Known(may_descend.into())
            }
            (Hook::Assume, &[condition]) => {
                let condition = self.initialised(state, condition)?.term(&mut self.terms, 1);
                self.guard_clause(state, condition)?;
                self.assume(state, condition)?;
                Value::Undefined
            }
            (Hook::Begin, []) => {
                state.phase = Phase::Running;
                let live =
                    state.memory.heap.iter_mut().filter(|object| object.life == Life::Live && object.variable == 0);
                live.for_each(|object| object.life = Life::Input);
                self.started |= state.path.is_witnessed();
                Value::Undefined
            }
            (Hook::Havoc, &[Known(bits @ 1..=128)]) => {
                let value = self.havoc(state, bits as u8);
                self.widened(value, bits as u8, 128)
            }
            _ => return Err(self.mismatch(symbol)),
        };
        self.finish_call(state, symbol, call, &[result])
    }

    /// The next input: a new variable over `domain`, or in a concrete run the script's value brought into it.
    pub(crate) fn input(&mut self, state: &mut State<'p>, kind: InputKind, domain: Range) -> Value {
        let bits = domain.bits();
        let value = match state.tape.next_scripted().map(|scripted| scripted & concrete::mask(bits)) {
            Some(scripted) if domain.contains(scripted) => Value::of_constant(&mut self.terms, bits, scripted),
            // Every domain holds the first few numbers from zero.
            Some(scripted) => Value::Known((scripted % (domain.signed_max().max(0) as u128 + 1)) as u64),
            None => {
                state.tape.next_name = self.next_input_name(state);
                let variable = self.terms.variable(state.tape.next_name, domain);
                Value::of_term(&self.terms, variable)
            }
        };
        let at = if self.checks_rust { self.user_location(state) } else { None };
        state.tape.record_at(kind, value, at);
        value
    }

    fn make_integer(&mut self, state: &mut State<'p>, bits: u8, signed: bool) -> Value {
        self.has_wide_integers |= Integers::small_range(bits, signed) != Range::full(bits);
        let domain = match self.settings.integers {
            Integers::Full => Range::full(bits),
            Integers::Small => Integers::small_range(bits, signed),
        };
        self.input(state, InputKind::Integer { bits, signed }, domain)
    }

    fn make_char(&mut self, state: &mut State<'p>) -> Step<Value> {
        let value = self.input(state, InputKind::Char, Range::unsigned(32, 0, char::MAX.into()));
        let term = value.term(&mut self.terms, 32);
        let is_surrogate = self.is_within(term, 0xD800, 0xDFFF);
        let is_scalar = self.terms.not(is_surrogate);
        self.assume(state, is_scalar)?;
        Ok(value)
    }

    fn make_length(
        &mut self,
        state: &mut State<'p>,
        of_text: bool,
        room: Value,
        symbol: Symbol,
        call: &Call,
    ) -> Step<()> {
        let bounds = self.settings.bounds;
        let bound = u64::from(if of_text { bounds.string_bytes } else { bounds.elements });
        state.tape.has_string |= of_text;
        *(if of_text { &mut self.bounded_by.string_bytes } else { &mut self.bounded_by.elements }) = true;
        let kind = InputKind::Length { of_text };
        let finish = |machine: &mut Self, state: &mut State<'p>, length: Value, capacity: u64| {
            state.tape.record(InputKind::Room, Value::Known(capacity));
            machine.store(state, room, 8, Value::Known(capacity))?;
            machine.finish_call(state, symbol, call, &[length])
        };
        let is_scripted = state.tape.script.is_some();
        if !is_scripted && (state.tape.shapes <= 1 || state.tape.shapes.saturating_mul(bound + 1) <= MOST_SHAPES) {
            return self.fork_shapes(state, bound + 1, |machine, shape, length| {
                shape.tape.record(kind, Value::Known(length));
                finish(machine, shape, Value::Known(length), length)
            });
        }
        let length = self.input(state, kind, Range::unsigned(64, 0, bound.into()));
        let capacity = match (length, state.tape.next_scripted()) {
            (Value::Known(length), Some(scripted)) => scripted.clamp(length.into(), bound.into()) as u64,
            _ => bound,
        };
        finish(self, state, length, capacity)
    }

    fn make_any_length(&mut self, state: &mut State<'p>, room: Value, element_bytes: u64) -> Step<Value> {
        let longest = (i64::MAX as u64).checked_div(element_bytes).unwrap_or(u64::MAX);
        let length = self.input(state, InputKind::Length { of_text: false }, Range::unsigned(64, 0, longest.into()));
        self.store(state, room, 8, length)?;
        Ok(length)
    }

    /// Replaces the state with one for each of `0..count`, to be explored apart.
    fn fork_shapes(
        &mut self,
        state: &mut State<'p>,
        count: u64,
        finish: impl Fn(&mut Self, &mut State<'p>, u64) -> Step<()>,
    ) -> Step<()> {
        state.tape.shapes = state.tape.shapes.max(1).saturating_mul(count);
        // Induction brings the shapes together again at a loop's head, so there their paths must exclude each other.
        let which = self.induction.map(|_| self.fresh(Range::unsigned(64, 0, (count - 1).into())));
        for picked in 0..count {
            let mut shape = state.clone();
            if let Some(which) = which {
                let is_picked = self.is_within(which, picked.into(), picked.into());
                self.assume(&mut shape, is_picked)?;
            }
            shape.tape.size += picked;
            finish(self, &mut shape, picked)?;
            self.other_effort += 100;
            self.statistics.states += 1;
            self.other_shapes.push(shape);
        }
        Err(Stop::ended(crate::machine::Ending::Excluded))
    }

    fn widened(&mut self, value: Value, from_bits: u8, to_bits: u8) -> Value {
        if from_bits == to_bits { value } else { self.cast(CastOp::ZeroExtend, from_bits, to_bits, value) }
    }
}
