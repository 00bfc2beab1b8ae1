//! Calls and returns.

use smallvec::SmallVec;
use surety_ir::{Call, Callee, Operand, Symbol};

use crate::function::Function;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::memory::address::{MOST_OBJECTS, ObjectId, offset_of};
use crate::outcome::GapKind;
use crate::schedule::Pause;
use crate::state::{Frame, Role, State};
use crate::value::Value;

const DEEPEST_STACK: usize = 4096;
/// Each time the stack grows by this much, the states that stopped recursing go first.
const DEPTH_BETWEEN_PARKINGS: usize = 128;

pub(crate) type Values = SmallVec<[Value; 8]>;

impl<'p> Machine<'p> {
    #[inline(never)]
    pub(crate) fn call(&mut self, state: &mut State<'p>, call: &'p Call) -> Step<()> {
        let symbol = match call.callee {
            Callee::Direct(symbol) => symbol,
            Callee::Indirect(address) => self.callee_at(state, address)?,
        };
        let arguments: Values = call.arguments.iter().map(|&argument| state.get(argument)).collect();
        let target = self.target(symbol);
        match (target.model, target.function) {
            (Some(model), _) => self.call_model(state, model, symbol, call, &arguments),
            (None, Some(function)) => self.enter(state, function, call, &arguments, Role::Ordinary),
            (None, None) => self.enter_symbol(state, symbol, call, &arguments, Role::Ordinary),
        }
    }

    /// Runs the symbol's own body, whether or not it has a model.
    pub(crate) fn enter_symbol(
        &mut self,
        state: &mut State<'p>,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
        role: Role,
    ) -> Step<()> {
        let function = self.function(symbol).map_err(Stop::gap)?;
        self.enter(state, function, call, arguments, role)
    }

    /// `arguments` are the first of the call's, or all of them.
    #[inline]
    pub(crate) fn enter(
        &mut self,
        state: &mut State<'p>,
        function: &'p Function<'p>,
        call: &Call,
        arguments: &[Value],
        role: Role,
    ) -> Step<()> {
        let body = function.body;
        let widths = body.parameters.iter().map(|parameter| &body.register_bits[parameter.0 as usize]);
        if !widths.eq(&call.argument_bits[..arguments.len()]) {
            return Err(self.mismatch(function.symbol));
        }
        if state.callers.len() >= DEEPEST_STACK || state.memory.stack.len() + body.slots.len() > MOST_OBJECTS {
            return Err(Stop::gap(GapKind::Recursion(state.callers.len())));
        }
        let (first_register, first_slot) = (state.registers.len() as u32, state.memory.stack.len() as u32);
        let frame = Frame { function, position: 0, first_register, first_slot, role };
        state.callers.push(std::mem::replace(&mut state.frame, frame));
        state.make_room_for(function);
        body.parameters.iter().zip(arguments).for_each(|(&parameter, &argument)| state.set(parameter, argument));
        self.other_effort += 5;
        if state.callers.len().is_multiple_of(DEPTH_BETWEEN_PARKINGS) {
            return Err(Stop::Parked);
        }
        if self.effort() < self.yield_at { Ok(()) } else { Err(Stop::Paused) }
    }

    #[inline(never)]
    pub(crate) fn leave(&mut self, state: &mut State<'p>, operands: &[Operand], pause: Pause) -> Step<()> {
        let mut results: Values = operands.iter().map(|&operand| state.get(operand)).collect();
        let callee = state.frame;
        match callee.role {
            Role::Ordinary => {}
            Role::TableHash => results.fill(Value::ZERO),
            Role::PanicMessage => return Err(Stop::ended(Ending::Reported)),
        }
        let Some(caller) = state.callers.pop() else {
            state.registers = results.into_vec();
            return Err(Stop::ended(Ending::Returned));
        };
        state.frame = caller;
        state.registers.truncate(callee.first_register as usize);
        state.memory.pop_frame(callee.first_slot);
        self.close_scopes(state)?;
        while state.loops.last().is_some_and(|turns| turns.depth > state.callers.len()) {
            state.loops.pop();
        }
        self.finish_call(state, callee.function.symbol, caller.call(), &results)?;
        if self.must_wait(state, pause) { Err(Stop::Paused) } else { Ok(()) }
    }

    /// Gives the call its results and moves past it.
    #[inline]
    pub(crate) fn finish_call(
        &self,
        state: &mut State<'p>,
        callee: Symbol,
        call: &Call,
        results: &[Value],
    ) -> Step<()> {
        if results.len() < call.results.len() {
            return Err(self.mismatch(callee));
        }
        for (&register, &value) in call.results.iter().zip(results) {
            let bits = state.frame.function.body.register_bits[register.0 as usize];
            if matches!(value, Value::Term(term) if self.terms.bits(term) != bits) {
                return Err(self.mismatch(callee));
            }
            state.set(register, value);
        }
        state.frame.position += 1;
        Ok(())
    }

    #[cold]
    pub(crate) fn mismatch(&self, callee: Symbol) -> Stop {
        let name = self.program.demangled(callee);
        Stop::gap(GapKind::UnknownConstruct(format!("a call to `{name}` with an unexpected signature")))
    }

    fn callee_at(&mut self, state: &mut State<'p>, address: Operand) -> Step<Symbol> {
        let address = self.pin(state, state.get(address))?;
        match ObjectId::of(address) {
            ObjectId::Global(symbol) if offset_of(address) == 0 && symbol.0 < self.program.symbol_count() => Ok(symbol),
            _ => Err(Stop::undefined_behaviour("a call through a pointer to no function")),
        }
    }
}
