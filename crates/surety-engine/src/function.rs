//! What a symbol means when it is called, worked out on the first call.

use std::cell::Cell;

use surety_ir::{Body, Constant, Definition, Slot, Symbol};

use crate::checked::Language;
use crate::machine::Machine;
use crate::memory::Object;
use crate::memory::address::ObjectId;
use crate::models::Model;
use crate::outcome::GapKind;
use crate::value::Value;

pub(crate) struct Function<'p> {
    pub symbol: Symbol,
    pub body: &'p Body,
    /// The body's constants.
    pub immediates: Vec<Immediate>,
    /// Its slots, as a call starts with them.
    pub slots: Vec<Object>,
    /// For each edge.
    pub marks: Vec<Cell<Marks>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    Untaken,
    Taken,
    /// Taken by a run of the hunt.
    Hunted,
}

impl Function<'_> {
    pub fn has_taken(&self, edge: u32) -> bool {
        self.marks[edge as usize].get() != Marks::Untaken
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Immediate {
    Value(Value),
    /// The address that a slot would have in the outermost frame.
    Slot(u64),
    /// An address in a slot that is a variable, and so lies on the heap while it lives.
    Variable {
        slot: u32,
        offset: i32,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Target<'p> {
    pub model: Option<Model>,
    /// Absent until the body is needed, which for most models is never.
    pub function: Option<&'p Function<'p>>,
}

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn target(&mut self, symbol: Symbol) -> Target<'p> {
        let unread = || {
            // A program may have a function of its own by the name of one in the C library.
            let is_undefined = || matches!(self.program.definition(symbol), Definition::Missing);
            let model = match self.settings.rules.as_ref().map(|rules| rules.language) {
                Some(Language::C) => Model::in_c(self.program.name(symbol)),
                Some(Language::Rust) => Model::in_checked_rust(&self.program.demangled(symbol)),
                None => Model::named(&self.program.demangled(symbol)),
            };
            Target { model: model.filter(|model| !model.is_of_c_library() || is_undefined()), function: None }
        };
        *self.targets.entry(symbol).or_insert_with(unread)
    }

    pub(crate) fn function(&mut self, symbol: Symbol) -> Result<&'p Function<'p>, GapKind> {
        let target = self.target(symbol);
        if let Some(function) = target.function {
            return Ok(function);
        }
        let name = || self.program.demangled(symbol);
        let body = match self.program.definition(symbol) {
            Definition::Function(body) => body,
            Definition::Missing => {
                // Rust that is linked with C may call the C library, as to free what C allocated.
                let model = self.program.lookup(&format!("__surety_model_{}", self.program.name(symbol)));
                let model = model.filter(|_| self.checks_rust);
                return model.map_or_else(
                    || Err(GapKind::UnknownFunction { name: name(), through: None }),
                    |model| self.function(model),
                );
            }
            Definition::Unreadable(why) => {
                return Err(GapKind::unreadable(&format!("{why}, in `{}`", name())));
            }
            Definition::Global(_) => {
                return Err(GapKind::UndefinedBehaviour("a call to something that is no function".into()));
            }
        };
        let immediates = body.constants.iter().map(|&constant| self.immediate(body, constant)).collect();
        let slots = body.slots.iter().map(|&slot| self.slot_object(slot)).collect();
        let marks = vec![Cell::new(Marks::Untaken); body.edges.len()];
        let function = &*self.functions.alloc(Function { symbol, body, immediates, slots, marks });
        self.targets.insert(symbol, Target { function: Some(function), ..target });
        Ok(function)
    }

    fn slot_object(&self, slot: Slot) -> Object {
        match self.checks_rust {
            true if slot.is_variable => Object::dangling(crate::checked::RUST_VARIABLE),
            true => Object::poisoned(Value::Known(slot.size), slot.align.into()),
            false => Object::uninitialised(Value::Known(slot.size)),
        }
    }

    fn immediate(&mut self, body: &Body, constant: Constant) -> Immediate {
        match constant {
            Constant::Integer { bits, value } => Immediate::Value(Value::of_constant(&mut self.terms, bits, value)),
            Constant::Address { symbol, offset } => {
                Immediate::Value(Value::Known(ObjectId::Global(symbol).address().wrapping_add_signed(offset)))
            }
            Constant::Slot { slot, offset } if self.checks_rust && body.slots[slot as usize].is_variable => {
                Immediate::Variable { slot, offset }
            }
            Constant::Slot { slot, offset } => {
                Immediate::Slot(ObjectId::Stack(slot as usize).address().wrapping_add_signed(offset.into()))
            }
            Constant::Undefined if self.checks_rust => Immediate::Value(Value::Poison),
            Constant::Undefined => Immediate::Value(Value::Undefined),
        }
    }
}
