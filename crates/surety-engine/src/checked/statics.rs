//! A start in the middle of a program's life, at which its statics may hold anything.

use surety_ir::Definition;

use crate::c::Note;
use crate::machine::{Machine, Step};
use crate::memory::address::ObjectId;
use crate::state::State;
use crate::tape::InputKind;
use crate::value::Value;

impl<'p> Machine<'p> {
    pub(crate) fn forget_statics(&mut self, state: &mut State<'p>) -> Step<()> {
        for symbol in self.settings.rules.iter().flat_map(|rules| rules.arbitrary_statics.clone()).collect::<Vec<_>>() {
            if let Definition::Global(global @ surety_ir::Global { size: 1.., .. }) = self.program.definition(symbol) {
                let address = Value::Known(ObjectId::Global(symbol).address());
                self.make_arbitrary(state, address, Value::Known(global.size), 0, 8)?;
                let at = self.user_location(state);
                state.tape.record(InputKind::Note(Note::Summary { is_call: true, at }), Value::ZERO);
            }
        }
        Ok(())
    }
}
