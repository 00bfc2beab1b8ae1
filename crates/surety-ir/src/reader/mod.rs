//! The parts of LLVM's grammar that functions and globals share: tokens, types and constants.

mod constants;
mod cursor;
mod global;
mod literals;
mod types;

use rustc_hash::FxHashMap;

use crate::{Module, Program, Symbol};
pub(crate) use constants::{Scalar, binary_op};
pub(crate) use cursor::Cursor;
pub(crate) use global::{alias_target, read_global};
pub(crate) use literals::unescape;
pub(crate) use types::{LIMB_BITS, Part, Type};

/// The error names what could not be read.
pub(crate) type Reading<T> = Result<T, String>;

/// A cursor within one definition, which knows what the names there mean.
pub(crate) struct Reader<'p> {
    pub cursor: Cursor<'p>,
    pub module: &'p Module,
    pub program: &'p Program,
    module_number: usize,
    named_types: FxHashMap<&'p [u8], Type>,
    depth: u32,
}

/// Types and constants are read by recursion, which this keeps within a thread's stack.
const MAX_DEPTH: u32 = 200;

impl<'p> Reader<'p> {
    pub fn new(program: &'p Program, symbol: Symbol) -> Reader<'p> {
        let (module, entry) = program.entry(symbol);
        let cursor = Cursor::new(module.text_of(entry));
        let module_number = program.module_number(symbol);
        Reader { cursor, module, program, module_number, named_types: FxHashMap::default(), depth: 0 }
    }

    /// How many of its arguments a call to this name passes on.
    pub fn kept_arguments(&self, name: &[u8]) -> usize {
        self.program.kept_arguments(self.module_number, name)
    }

    pub fn resolve(&self, name: &[u8]) -> Reading<Symbol> {
        self.program.resolve_in(self.module_number, name).ok_or_else(|| format!("`@{}` is not declared", show(name)))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        if self.depth == MAX_DEPTH {
            return Err("a type or constant is nested too deeply".into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

impl<'p> std::ops::Deref for Reader<'p> {
    type Target = Cursor<'p>;

    fn deref(&self) -> &Cursor<'p> {
        &self.cursor
    }
}

impl std::ops::DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

/// Text for a message, cut to a readable length.
pub(crate) fn show(text: &[u8]) -> String {
    const LIMIT: usize = 160;
    let line = text[..crate::module::line_end(text, 0)].trim_ascii();
    let ellipsis = if line.len() > LIMIT { "..." } else { "" };
    format!("{}{ellipsis}", String::from_utf8_lossy(&line[..line.len().min(LIMIT)]))
}
