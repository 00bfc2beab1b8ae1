//! Printing. Its arguments are formatted, since a user's `fmt` can panic, and the output is discarded.

use surety_ir::{Call, Symbol};

use super::Model;
use crate::machine::{Machine, Step, Stop};
use crate::memory::address::{ObjectId, offset_of};
use crate::outcome::GapKind;
use crate::state::{Role, State};
use crate::value::Value;

/// A `Formatter` holds its output within this many bytes, in every version of std that has been seen.
const FORMATTER_BYTES: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Formatted {
    /// The formatter is the last argument.
    Primitive,
    /// Likewise, and the first argument points to a float of this many bytes.
    Float(u8),
    /// The formatter is the first argument.
    Padding,
}

pub(super) fn named(name: &str) -> Option<Model> {
    if matches!(name, "<core::fmt::Formatter>::pad" | "<core::fmt::Formatter>::pad_integral") {
        return Some(Model::Format(Formatted::Padding));
    }
    let (type_name, trait_name) = name.strip_prefix('<')?.strip_suffix(">::fmt")?.split_once(" as core::fmt::")?;
    let is_plain = matches!(trait_name, "Display" | "Debug");
    let is_radix = matches!(trait_name, "LowerHex" | "UpperHex" | "Binary" | "Octal");
    let is_integer = matches!(type_name.strip_prefix(['i', 'u']), Some("8" | "16" | "32" | "64" | "128" | "size"));
    let formatted = match type_name {
        "f32" if is_plain => Formatted::Float(4),
        "f64" if is_plain => Formatted::Float(8),
        "str" | "char" | "bool" if is_plain => Formatted::Primitive,
        _ if is_integer && (is_plain || is_radix) => Formatted::Primitive,
        _ => return None,
    };
    Some(Model::Format(formatted))
}

impl<'p> Machine<'p> {
    /// Formats the `fmt::Arguments` that lead `arguments` into the runtime's sink.
    pub(super) fn print(&mut self, state: &mut State<'p>, call: &Call, arguments: &[Value], role: Role) -> Step<()> {
        let symbol = self.runtime_symbol("__surety_print")?;
        let function = self.function(symbol).map_err(Stop::gap)?;
        let leading = arguments.get(..function.body.parameters.len()).ok_or_else(|| self.mismatch(symbol))?;
        self.enter(state, function, call, leading, role)
    }

    pub(super) fn format(
        &mut self,
        state: &mut State<'p>,
        formatted: Formatted,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        let formatter = if formatted == Formatted::Padding { arguments.first() } else { arguments.last() };
        if formatter.is_some_and(|&formatter| self.is_discarding(state, formatter)) {
            return self.finish_call(state, symbol, call, &[Value::ZERO]);
        }
        self.enter_symbol(state, symbol, call, arguments, Role::Ordinary)
    }

    fn is_discarding(&mut self, state: &State<'p>, formatter: Value) -> bool {
        let (Value::Known(address), Some(sink)) = (formatter, self.program.lookup("__SURETY_SINK")) else {
            return false;
        };
        let Some(object) = state.memory.get(ObjectId::of(address)) else { return false };
        let sink = Value::Known(ObjectId::Global(sink).address());
        let fields = (0..FORMATTER_BYTES).step_by(8).map(|field| offset_of(address) + field);
        fields
            .take_while(|&offset| object.is_plain_at(offset, 8))
            .any(|offset| object.contents().read(&mut self.terms, offset as usize, 8) == sink)
    }

    fn runtime_symbol(&self, name: &str) -> Step<Symbol> {
        self.program
            .lookup(name)
            .ok_or_else(|| Stop::gap(GapKind::UnknownFunction { name: name.into(), through: None }))
    }
}
