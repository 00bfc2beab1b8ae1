//! What comparing two implementations needs: a panic that one side survives, and a record of the globals written.

use std::collections::BTreeSet;

use surety_ir::{Program, Symbol};

use crate::explore::with_machine;
use crate::machine::{Machine, Step, Stop};
use crate::memory::globals::is_stateless;
use crate::models::Model;
use crate::outcome::Exploration;
use crate::settings::Settings;
use crate::state::State;
use crate::value::Value;

/// Runs `entry` on one tape, to learn how it ends before the real code is run.
pub fn walk(program: &Program, entry: Symbol, settings: &Settings, tape: &[u128]) -> Exploration {
    with_machine(program, entry, settings, |machine, findings| {
        let run = machine.run_script(findings.entry, tape, settings.effort);
        findings.add(machine, run.state, run.ending);
    })
}

impl<'p> Machine<'p> {
    /// If the state is within an attempt, ends that call with the result 1.
    pub(crate) fn abandon_attempt(&mut self, state: &mut State<'p>) -> Step<()> {
        self.end_attempt(state, Value::Known(1))
    }

    /// If the state is within an attempt, ends that call with 256 plus the byte of `status` that a parent process sees.
    pub(crate) fn exit_attempt(&mut self, state: &mut State<'p>, status: Value) -> Step<()> {
        let status = self.initialised(state, status)?.term(&mut self.terms, 32);
        let (high, low) = (self.terms.constant(56, 1), self.terms.extract(status, 0, 8));
        let result = self.terms.concat(high, low);
        self.end_attempt(state, Value::of_term(&self.terms, result))
    }

    fn end_attempt(&mut self, state: &mut State<'p>, result: Value) -> Step<()> {
        let is_attempt = |symbol| self.target(symbol).model == Some(Model::Attempt);
        let Some(depth) = state.callers.iter().map(|frame| frame.function.symbol).rposition(is_attempt) else {
            return Ok(());
        };
        let (attempt, caller) = (state.callers[depth], state.callers[depth - 1]);
        state.callers.truncate(depth - 1);
        state.frame = caller;
        state.registers.truncate(attempt.first_register as usize);
        state.memory.pop_frame(attempt.first_slot);
        state.loops.retain(|turns| turns.depth < depth);
        self.finish_call(state, attempt.function.symbol, caller.call(), &[result])?;
        Err(Stop::Paused)
    }

    /// The written globals in which a later call could see something new.
    pub(crate) fn lasting_writes(&self) -> BTreeSet<Symbol> {
        self.globals.written.iter().copied().filter(|&symbol| !is_stateless(&self.program.demangled(symbol))).collect()
    }

    pub(crate) fn note_writes(&mut self, state: &State<'p>) {
        for (symbol, object) in &state.memory.statics {
            if self.globals.statics.get(symbol).is_none_or(|initial| !object.shares_contents(initial)) {
                self.globals.written.insert(*symbol);
            }
        }
    }
}
