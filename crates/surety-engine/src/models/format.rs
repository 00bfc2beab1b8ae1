//! Printing, and floats as text. What is printed is formatted, since a user's `fmt` can panic, and then discarded.

use surety_ir::{Call, Constant, Definition, Instruction, Symbol};

use super::Model;
use crate::coverage::constant;
use crate::function::Function;
use crate::machine::{Machine, Step, Stop};
use crate::memory::address::{ObjectId, offset_of};
use crate::outcome::GapKind;
use crate::state::{Role, State};
use crate::value::Value;

/// A `Formatter` holds its output within this many bytes, in every version of std that has been seen.
const FORMATTER_BYTES: u64 = 64;
/// A vtable's methods follow the destructor, the size and the alignment.
const FIRST_METHOD: u64 = 24;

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
    match name {
        "<f32 as core::str::traits::FromStr>::from_str" => return Some(Model::ParseFloat("__surety_parse_f32")),
        "<f64 as core::str::traits::FromStr>::from_str" => return Some(Model::ParseFloat("__surety_parse_f64")),
        _ => {}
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
        let writer = formatter.and_then(|&formatter| self.writer_methods(state, formatter));
        if writer.is_some_and(|methods| methods.into_iter().all(|method| self.only_succeeds(method))) {
            return self.finish_call(state, symbol, call, &[Value::ZERO]);
        }
        let mut callee = symbol;
        if let (Formatted::Float(bytes), Some([write_str, _]), &[float, _]) = (formatted, writer, arguments)
            && matches!(self.load(state, float, bytes.into())?, Value::Term(_))
            && is_std_buffer(&self.program.demangled(write_str))
        {
            callee = self.runtime_symbol("__surety_format_float")?;
        }
        self.enter_symbol(state, callee, call, arguments, Role::Ordinary)
    }

    /// Parses for real unless the text is symbolic.
    pub(super) fn parse_float(
        &mut self,
        state: &mut State<'p>,
        stand_in: &str,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        let &[.., text, length] = arguments else { return Err(self.mismatch(symbol)) };
        let is_known = match (text, length) {
            (Value::Known(text), Value::Known(length)) => {
                let object = Self::object(&self.globals, state, ObjectId::of(text));
                object.is_none_or(|object| {
                    let cells = || object.contents().cells_at(offset_of(text) as usize, length as usize);
                    object.is_plain_at(offset_of(text), length) && cells().iter().all(|cell| cell.byte().is_some())
                })
            }
            _ => false,
        };
        let callee = if is_known || length == Value::ZERO { symbol } else { self.runtime_symbol(stand_in)? };
        self.enter_symbol(state, callee, call, arguments, Role::Ordinary)
    }

    /// The `write_str` and `write_char` of a formatter's output, from the one vtable that a formatter points to.
    fn writer_methods(&mut self, state: &State<'p>, formatter: Value) -> Option<[Symbol; 2]> {
        let Value::Known(address) = formatter else { return None };
        let object = state.memory.get(ObjectId::of(address))?;
        let fields = (0..FORMATTER_BYTES).step_by(8).map(|field| offset_of(address) + field);
        fields.take_while(|&offset| object.is_plain_at(offset, 8)).find_map(|offset| {
            let Value::Known(field) = object.contents().read(&mut self.terms, offset as usize, 8) else { return None };
            let ObjectId::Global(table) = ObjectId::of(field) else { return None };
            if offset_of(field) != 0 || table.0 >= self.program.symbol_count() || self.program.is_function(table) {
                return None;
            }
            let Definition::Global(table) = self.program.definition(table) else { return None };
            let method = |at| table.addresses.iter().find(|entry| entry.at == at).map(|entry| entry.symbol);
            let methods = [method(FIRST_METHOD)?, method(FIRST_METHOD + 8)?];
            (table.constant && table.size == FIRST_METHOD + 3 * 8).then_some(methods)
        })
    }

    /// Whether the function does nothing but return `Ok(())`.
    fn only_succeeds(&mut self, method: Symbol) -> bool {
        let Ok(Function { body, .. }) = self.function(method) else { return false };
        let Some(&Instruction::Return { values }) = body.instructions.first() else { return false };
        matches!(*body.returns[values as usize], [result] if matches!(constant(body, result), Some(Constant::Integer { value: 0, .. })))
    }

    fn runtime_symbol(&self, name: &str) -> Step<Symbol> {
        self.program
            .lookup(name)
            .ok_or_else(|| Stop::gap(GapKind::UnknownFunction { name: name.into(), through: None }))
    }
}

/// Whether this `write_str` is one of std's that cares only for the text, and not for the pieces that it comes in.
fn is_std_buffer(write_str: &str) -> bool {
    let adapts = |writer| write_str.starts_with("<std::io::") && write_str.contains(&format!("::Adapter<{writer}"));
    write_str.starts_with("<alloc::string::String as ") || adapts("alloc::vec::Vec<u8>>") || adapts("std::io::stdio::")
}
