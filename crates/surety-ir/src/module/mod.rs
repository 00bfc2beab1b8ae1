//! The text of one LLVM module, with an index of what it defines.

mod index;
mod library;
mod table;

use std::path::Path;

use crate::Error;
pub(crate) use index::Index;
pub(crate) use table::{Entry, Kind};

pub struct Module {
    storage: Storage,
    pub(crate) index: Index,
}

enum Storage {
    Text(String),
    Library { file: memmap2::Mmap, text_start: usize },
}

impl Module {
    /// Indexes the text. Bodies and metadata are parsed on demand.
    pub fn parse(text: String) -> Result<Module, Error> {
        let index = Index::build(text.as_bytes())?;
        Ok(Module { storage: Storage::Text(text), index })
    }

    /// Writes a library for [`Module::open`]: the text without its metadata, and its index.
    pub fn store(text: &str, path: &Path) -> Result<(), Error> {
        library::store(text.as_bytes(), path)
    }

    /// Maps a library into memory, and checks its version and checksum.
    pub fn open(path: &Path) -> Result<Module, Error> {
        library::open(path)
    }

    pub(crate) fn is_library(&self) -> bool {
        matches!(self.storage, Storage::Library { .. })
    }

    /// The number of the entry for a function or global.
    pub(crate) fn find_symbol(&self, name: &[u8]) -> Option<u32> {
        self.index.symbols.find(self.text(), name)
    }

    /// The text after `%name =`.
    pub(crate) fn find_type(&self, name: &[u8]) -> Option<&[u8]> {
        let number = self.index.types.find(self.text(), name)?;
        Some(self.text_of(&self.index.types.entries[number as usize]))
    }

    /// The text after `!number =`.
    pub(crate) fn find_metadata(&self, number: u32) -> Option<&[u8]> {
        let start = *self.index.metadata.get(number as usize).filter(|&&start| start != 0)?;
        let rest = &self.text()[start as usize..];
        Some(&rest[..line_end(rest, 0)])
    }

    pub(crate) fn name_of(&self, entry: &Entry) -> &[u8] {
        entry.name.of(self.text())
    }

    pub(crate) fn text_of(&self, entry: &Entry) -> &[u8] {
        entry.text.of(self.text())
    }

    fn text(&self) -> &[u8] {
        match &self.storage {
            Storage::Text(text) => text.as_bytes(),
            Storage::Library { file, text_start } => &file[*text_start..],
        }
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Module({} symbols)", self.index.symbols.entries.len())
    }
}

/// Where the line that holds `from` ends, before its line break.
pub(crate) fn line_end(text: &[u8], from: usize) -> usize {
    text.get(from..).and_then(|rest| memchr::memchr(b'\n', rest)).map_or(text.len(), |length| from + length)
}
