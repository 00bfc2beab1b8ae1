//! A module on disk, ready to map.
//!
//! The file holds [`MAGIC`], a checksum of all that follows, a header row, a row for each symbol and type, and the text.

use std::{fs, path::Path};

use super::table::{Entry, Kind, Span, Table, hash};
use super::{Index, Module, Storage, line_end};
use crate::Error;

/// The last character is the version of the format.
const MAGIC: &[u8; 16] = b"surety library 1";
const CONTENT_START: usize = MAGIC.len() + 8;
const ROW_BYTES: usize = size_of::<Row>();

type Row = [u32; 8];

pub(super) fn store(text: &[u8], path: &Path) -> Result<(), Error> {
    let text = strip(text);
    let index = Index::build(&text)?;
    let (symbols, types) = (&index.symbols.entries, &index.types.entries);
    let header = [symbols.len() as u32, types.len() as u32, text.len() as u32, index.wide_align, 0, 0, 0, 0];
    let rows = [header].into_iter().chain(symbols.iter().chain(types).map(to_row));

    let mut file = MAGIC.to_vec();
    file.resize(CONTENT_START, 0);
    file.extend(rows.flatten().flat_map(u32::to_le_bytes));
    file.extend_from_slice(&text);
    let checksum = hash(&file[CONTENT_START..]);
    file[MAGIC.len()..CONTENT_START].copy_from_slice(&checksum.to_le_bytes());

    // Another process may have the old file mapped, so it is replaced and never rewritten.
    let mut partial = path.as_os_str().to_owned();
    partial.push(format!(".{}.partial", std::process::id()));
    fs::write(&partial, file).and_then(|()| fs::rename(&partial, path)).map_err(|source| {
        let _ = fs::remove_file(&partial);
        Error::Io { path: path.into(), source }
    })
}

pub(super) fn open(path: &Path) -> Result<Module, Error> {
    let io = |source| Error::Io { path: path.into(), source };
    let file = fs::File::open(path).map_err(io)?;
    // SAFETY: `store` replaces a library by renaming, so the mapped bytes do not change.
    let file = unsafe { memmap2::Mmap::map(&file) }.map_err(io)?;
    let (index, text_start) = read_index(&file).map_err(|problem| Error::Damaged { path: path.into(), problem })?;
    Ok(Module { storage: Storage::Library { file, text_start }, index })
}

fn read_index(file: &[u8]) -> Result<(Index, usize), &'static str> {
    let rest = file.strip_prefix(MAGIC).ok_or("it is not a library of this version")?;
    let (checksum, content) = rest.split_first_chunk().ok_or("it is cut short")?;
    let mut rows = content.as_chunks::<ROW_BYTES>().0.iter().map(|row| -> Row {
        let words = row.as_chunks().0;
        std::array::from_fn(|at| u32::from_le_bytes(words[at]))
    });
    let [symbols, types, text_length, wide_align, ..] = rows.next().ok_or("it is cut short")?;
    let text_start = CONTENT_START + ROW_BYTES * (1 + symbols as usize + types as usize);
    if file.len() != text_start + text_length as usize {
        return Err("its length is wrong");
    }
    if hash(content) != u64::from_le_bytes(*checksum) {
        return Err("its checksum is wrong");
    }
    let mut table = |count: u32| {
        let entries: Option<_> = rows.by_ref().take(count as usize).map(|row| from_row(row, text_length)).collect();
        entries.map(Table::new).ok_or("its index is wrong")
    };
    Ok((Index { symbols: table(symbols)?, types: table(types)?, metadata: Vec::new(), wide_align }, text_start))
}

fn to_row(entry: &Entry) -> Row {
    let flags = u32::from(entry.is_external) | u32::from(entry.is_out_of_line) << 1;
    let Entry { hash, name, text, lines, kind, .. } = *entry;
    [hash, name.start, name.end, text.start, text.end, lines, kind as u32, flags]
}

fn from_row(row: Row, text_length: u32) -> Option<Entry> {
    let [hash, name_start, name_end, start, end, lines, kind, flags] = row;
    let span = |start, end| (start <= end && end <= text_length).then_some(Span { start, end });
    Some(Entry {
        hash,
        name: span(name_start, name_end)?,
        text: span(start, end)?,
        lines,
        kind: *Kind::ALL.get(kind as usize)?,
        is_external: flags & 1 != 0,
        is_out_of_line: flags & 2 != 0,
    })
}

/// Removes metadata and comments. Line breaks stay, so that errors name the right line.
fn strip(text: &[u8]) -> Vec<u8> {
    let mut stripped = Vec::with_capacity(text.len() / 4);
    let mut start = 0;
    while start < text.len() {
        let end = line_end(text, start);
        let line = text[start..end].trim_ascii_start();
        if !matches!(line, [b'!' | b'#', ..]) {
            stripped.extend_from_slice(without_attachments(line).trim_ascii_end());
        }
        stripped.push(b'\n');
        start = end + 1;
    }
    stripped
}

fn without_attachments(line: &[u8]) -> &[u8] {
    let mut quoted = false;
    for at in memchr::memchr3_iter(b'"', b'!', b';', line) {
        match line[at] {
            b'"' => quoted = !quoted,
            b';' if !quoted => return &line[..at],
            b'!' if !quoted && line[..at].ends_with(b", ") => return &line[..at - 2],
            _ => {}
        }
    }
    line
}
