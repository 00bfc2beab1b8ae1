//! What the compiler called a value or a slot. Names are only for showing to people, and no pass depends on them.

use crate::{Program, Symbol};

/// A stretch of a function's text.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub(crate) function: Symbol,
    pub(crate) start: u32,
    pub(crate) length: u8,
    /// Whether it is a slot's, and so likelier to be the user's own than that of an instruction's result.
    pub(crate) is_of_slot: bool,
    /// Where the value lies in its slot, if it is not all of it.
    pub part: Option<u16>,
}

impl Name {
    /// `name` is a part of `text`, the function's. The compiler's temporaries get none.
    pub(crate) fn new(function: Symbol, text: &[u8], name: &[u8]) -> Option<Name> {
        name.first().filter(|first| first.is_ascii_alphabetic() && !is_of_temporary(name))?;
        let start = name.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        let (start, length) = (start.try_into().ok()?, name.len().try_into().ok()?);
        Some(Name { function, start, length, is_of_slot: false, part: None })
    }
}

impl Program {
    /// A slot may be named after its variable, with `.addr` and more behind.
    pub fn spell(&self, name: Name) -> String {
        let (module, entry) = self.entry(name.function);
        let text = String::from_utf8_lossy(&module.text_of(entry)[name.start as usize..][..name.length.into()]);
        text.split_once(".addr").map_or(&*text, |(variable, _)| variable).to_owned()
    }
}

/// Clang's names for the results of calls, and the names that instrumenting makes.
fn is_of_temporary(name: &[u8]) -> bool {
    name.starts_with(b"surety.") || name.strip_prefix(b"call").is_some_and(|rest| rest.iter().all(u8::is_ascii_digit))
}
