//! The initial contents of global variables, made when they are first touched.

use rustc_hash::FxHashMap;
use surety_ir::{Definition, Global, Symbol};

use super::Object;
use super::address::ObjectId;
use super::cell::Cell;
use super::contents::{Contents, LONGEST_PREFIX};
use crate::machine::{Machine, Step, Stop};
use crate::outcome::{Assumption, GapKind};
use crate::state::State;
use crate::value::Value;

/// How the names start of a harness's own records, such as that of the contracts that are running.
const GHOST: &str = "__surety_ghost";

#[derive(Default)]
pub(crate) struct Globals {
    pub constants: FxHashMap<Symbol, Object>,
    /// The mutable ones, as they start.
    pub statics: FxHashMap<Symbol, Object>,
    /// Those that have changed on some path that has ended.
    pub written: std::collections::BTreeSet<Symbol>,
}

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn object<'a>(globals: &'a Globals, state: &'a State<'p>, id: ObjectId) -> Option<&'a Object> {
        match id {
            ObjectId::Global(symbol) => globals.constants.get(&symbol).or_else(|| state.memory.get(id)),
            _ => state.memory.get(id),
        }
    }

    /// Makes the global visible to [`Machine::object`].
    pub(crate) fn touch_global(&mut self, state: &mut State<'p>, symbol: Symbol) -> Step<()> {
        if Self::object(&self.globals, state, ObjectId::Global(symbol)).is_some() {
            return Ok(());
        }
        if !self.globals.statics.contains_key(&symbol) {
            let global = self.global(symbol)?;
            let object = self.initial_object(symbol, global)?;
            if global.constant {
                self.globals.constants.insert(symbol, object);
                return Ok(());
            }
            if !is_stateless(&self.program.demangled(symbol)) {
                self.assumptions.insert(Assumption::FirstCall);
            }
            self.globals.statics.insert(symbol, object);
        }
        state.memory.statics.push((symbol, self.globals.statics[&symbol].clone()));
        Ok(())
    }

    fn global(&self, symbol: Symbol) -> Step<&'p Global> {
        if symbol.0 >= self.program.symbol_count() || self.program.is_function(symbol) {
            return Err(Stop::undefined_behaviour("an access through a pointer to no object"));
        }
        let name = self.program.demangled(symbol);
        match self.program.definition(symbol) {
            Definition::Global(global) => Ok(global),
            Definition::Unreadable(why) => Err(Stop::gap(GapKind::unreadable(&format!("{why}, in `{name}`")))),
            _ => Err(Stop::gap(GapKind::UnknownConstruct(format!("the foreign variable `{name}`")))),
        }
    }

    fn initial_object(&self, symbol: Symbol, global: &Global) -> Step<Object> {
        let mut contents = Contents::filled(Cell::plain(0));
        contents.cells.extend(global.bytes.iter().copied().map(Cell::plain));
        for bytes in global.undefined.iter().filter(|bytes| self.checks_rust && bytes.start < LONGEST_PREFIX) {
            if bytes.end == global.size {
                contents.cells.resize(bytes.start as usize, contents.fill);
                contents.fill = Cell::POISON;
            } else {
                let length = bytes.end.min(LONGEST_PREFIX) - bytes.start;
                contents.cells_mut(bytes.start as usize, length as usize).fill(Cell::POISON);
            }
        }
        for relocation in &global.addresses {
            if relocation.relative_to.is_some() || relocation.bytes != 8 {
                let name = self.program.demangled(symbol);
                return Err(Stop::gap(GapKind::UnknownConstruct(format!("a relative address, in `{name}`"))));
            }
            let address = ObjectId::Global(relocation.symbol).address().wrapping_add_signed(relocation.offset);
            contents.write(&self.terms, relocation.at as usize, 8, Value::Known(address));
        }
        Ok(Object::new(Value::Known(global.size), global.align.into(), contents))
    }
}

/// Whether a later call would see nothing new in this static: hash keys are arbitrary from the start.
pub(crate) fn is_stateless(name: &str) -> bool {
    name.contains("std::hash::random::RandomState") || name.starts_with("std_detect::") || name.starts_with(GHOST)
}
