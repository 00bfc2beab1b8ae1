//! The kind of each way in which Rust code gives up.

use surety_ir::{Definition, Symbol};

use super::Check;
use crate::machine::{Machine, Stop};
use crate::memory::address::{ObjectId, offset_of};
use crate::state::State;
use crate::value::Value;

/// How std's debug checks of unsafe functions start their messages.
const PRECONDITION: &str = "unsafe precondition(s) violated";
/// The first of these that such a message holds gives its kind.
const PRECONDITIONS: [(&str, &str); 14] = [
    ("nonoverlapping", "overlap"),
    ("get_unchecked", "bounds"),
    ("split_at", "bounds"),
    ("swap_unchecked", "bounds"),
    ("set_len", "bounds"),
    ("unchecked_sh", "shift"),
    ("unchecked_div", "division"),
    ("NonNull", "null"),
    ("from_raw_parts", "invalid-pointer"),
    ("non-null", "invalid-pointer"),
    ("is aligned", "alignment"),
    ("overflow", "overflow"),
    ("NonZero", "invalid-value"),
    ("`char`", "invalid-value"),
];
/// A part of an entry point's name, with the kind and the message that it stands for.
const PANICS: [(&str, &str, &str); 14] = [
    ("div_by_zero", "division", "attempt to divide by zero"),
    ("rem_by_zero", "division", "attempt to calculate the remainder with a divisor of zero"),
    ("add_overflow", "overflow", "attempt to add with overflow"),
    ("sub_overflow", "overflow", "attempt to subtract with overflow"),
    ("mul_overflow", "overflow", "attempt to multiply with overflow"),
    ("div_overflow", "overflow", "attempt to divide with overflow"),
    ("rem_overflow", "overflow", "attempt to calculate the remainder with overflow"),
    ("neg_overflow", "overflow", "attempt to negate with overflow"),
    ("shl_overflow", "overflow", "attempt to shift left with overflow"),
    ("shr_overflow", "overflow", "attempt to shift right with overflow"),
    ("panic_bounds_check", "bounds", "index out of bounds"),
    ("slice_index_fail", "bounds", "a range is outside its slice"),
    ("slice_error_fail", "bounds", "a range is outside its string, or within a character"),
    ("option::unwrap_failed", "assertion", "called `Option::unwrap()` on a `None` value"),
];
/// Likewise for the checks that rustc adds to debug builds, which stand for undefined behaviour.
const DEBUG_CHECKS: [(&str, &str, &str); 3] = [
    ("panic_misaligned_pointer", "alignment", "a pointer is not aligned for its type"),
    ("panic_null_pointer", "null", "a null pointer is dereferenced"),
    ("panic_invalid_enum", "invalid-value", "a value is not valid for its type"),
];

impl<'p> Machine<'p> {
    pub(crate) fn check_of_panic(&self, symbol: Symbol, arguments: &[Value]) -> Check {
        let name = self.program.demangled(symbol);
        let name = name.split("::<").next().unwrap_or_default();
        let find = |table: &[(&str, &str, &str)]| {
            table.iter().find(|entry| name.contains(entry.0)).map(|&(_, kind, message)| Check::new(kind, message))
        };
        if let Some(check) = find(&DEBUG_CHECKS) {
            return check;
        }
        let text = self.literal_message(name, arguments);
        let check = match text {
            Some(text) if text.starts_with(PRECONDITION) => {
                let line = text.lines().next().unwrap_or_default();
                let kind = PRECONDITIONS.iter().find(|entry| line.contains(entry.0));
                return Check::new(kind.map_or("undefined-behaviour", |entry| entry.1), line);
            }
            Some(text) if text.starts_with("attempt to ") && text.ends_with(" with overflow") => {
                Check::new("overflow", text)
            }
            Some(text) => Check::new("assertion", text),
            None if name.contains("assert_failed") => Check::new("assertion", "a comparison's assertion fails"),
            None => find(&PANICS).unwrap_or_else(|| Check::new("assertion", "the code panics")),
        };
        Check { is_panic: true, ..check }
    }

    pub(crate) fn exit(&mut self, state: &State<'p>, symbol: Symbol) -> Stop {
        let message = format!("`{}` ends the process", self.program.demangled(symbol));
        Stop::ended(self.failure(state, Check { is_panic: true, ..Check::new("assertion", message) }))
    }

    /// The text of a constant `&str`.
    pub(super) fn constant_text(&self, address: u64, length: u64) -> Option<String> {
        let ObjectId::Global(symbol) = ObjectId::of(address) else { return None };
        if symbol.0 >= self.program.symbol_count() || self.program.is_function(symbol) {
            return None;
        }
        let Definition::Global(global) = self.program.definition(symbol) else { return None };
        let bytes = global.bytes.get(offset_of(address) as usize..)?.get(..length as usize)?;
        String::from_utf8(bytes.to_vec()).ok()
    }

    fn literal_message(&self, entry: &str, arguments: &[Value]) -> Option<String> {
        let &[Value::Known(address), Value::Known(second), ..] = arguments else { return None };
        // A `fmt::Arguments` with nothing to format holds a length, doubled and marked by its low bit.
        match entry.ends_with("_fmt") {
            true if second & 1 == 1 => self.constant_text(address, second >> 1),
            true => None,
            false => self.constant_text(address, second),
        }
    }
}
