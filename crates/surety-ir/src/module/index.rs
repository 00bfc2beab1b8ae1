//! One pass over a module's lines that finds where everything is.

use memchr::{memchr, memrchr};

use super::line_end;
use super::table::{Entry, Kind, Span, Table, hash};
use crate::Error;
use crate::reader::{Cursor, Reading};

pub(crate) struct Index {
    pub symbols: Table,
    pub types: Table,
    /// Where each numbered metadata node starts, or zero.
    pub metadata: Vec<u32>,
    /// The alignment of integers wider than 64 bits, which LLVM 18 raised on x86.
    pub wide_align: u32,
}

impl Index {
    pub fn build(text: &[u8]) -> Result<Index, Error> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::Text { line: 1, problem: "the module is larger than 4 GiB".into() });
        }
        let mut scan = Scan { text, wide_align: 16, ..Scan::default() };
        let mut start = 0;
        while start < text.len() {
            start = 1 + scan.item(start).map_err(|problem| Error::Text {
                line: 1 + memchr::memchr_iter(b'\n', &text[..start]).count(),
                problem,
            })?;
        }
        scan.out_of_line_groups.sort_unstable();
        for &(symbol, group) in &scan.groups {
            scan.symbols[symbol].is_out_of_line = scan.out_of_line_groups.binary_search(&group).is_ok();
        }
        let Scan { symbols, types, metadata, wide_align, .. } = scan;
        Ok(Index { symbols: Table::new(symbols), types: Table::new(types), metadata, wide_align })
    }
}

#[derive(Default)]
struct Scan<'t> {
    text: &'t [u8],
    symbols: Vec<Entry>,
    types: Vec<Entry>,
    metadata: Vec<u32>,
    wide_align: u32,
    /// The attribute group of each function that has one.
    groups: Vec<(usize, u64)>,
    out_of_line_groups: Vec<u64>,
}

impl Scan<'_> {
    /// Indexes the item whose line starts at `start`, and gives the end of its last line.
    fn item(&mut self, start: usize) -> Reading<usize> {
        let end = line_end(self.text, start);
        let mut line = Cursor { text: &self.text[..end], at: start };
        match line.peek() {
            None | Some(b'$' | b'^') => {}
            Some(b'!') => self.metadata(line)?,
            Some(b'@') => self.global(line)?,
            Some(b'%') => {
                let entry = assigned(&mut line, b'%', Kind::Type)?;
                self.types.push(entry);
            }
            Some(_) => match line.word() {
                b"define" => return self.function(line),
                b"declare" => self.symbols.push(function_entry(line, Kind::DeclaredFunction)?),
                b"attributes" => self.attributes(line)?,
                b"target" if line.eat_word(b"datalayout") => self.data_layout(line)?,
                b"target" | b"source_filename" | b"module" | b"uselistorder" | b"uselistorder_bb" => {}
                _ => return Err(Cursor { at: start, ..line }.expected("a definition or declaration")),
            },
        }
        Ok(end)
    }

    fn function(&mut self, mut header: Cursor) -> Reading<usize> {
        let mut entry = function_entry(header, Kind::Function)?;
        if !header.rest().trim_ascii_end().ends_with(b"{") {
            return Err("expected `{` at the end of a function's first line".into());
        }
        entry.is_external = !matches!(header.word(), b"private" | b"internal");
        if let Some(at) = memrchr(b'#', header.text.get(entry.name.end as usize..).unwrap_or_default())
            && let Ok(group) = (Cursor { at: entry.name.end as usize + at + 1, ..header }).number()
        {
            self.groups.push((self.symbols.len(), group));
        }
        let mut end = header.text.len();
        while end < self.text.len() {
            let start = end + 1;
            end = line_end(self.text, start);
            match self.text[start..end].trim_ascii_start() {
                [b'}', ..] => {
                    entry.text.end = start as u32;
                    self.symbols.push(entry);
                    return Ok(end);
                }
                [] | [b';' | b'#', ..] => {}
                line if line.starts_with(b"define ") => break,
                _ => entry.lines += 1,
            }
        }
        Err("the function has no closing `}`".into())
    }

    fn global(&mut self, mut line: Cursor) -> Reading<()> {
        let mut entry = assigned(&mut line, b'@', Kind::Global)?;
        loop {
            match line.word() {
                b"private" | b"internal" => entry.is_external = false,
                b"external" | b"extern_weak" => entry.kind = Kind::DeclaredGlobal,
                b"global" | b"constant" => break,
                b"alias" | b"ifunc" => {
                    entry.kind = Kind::Alias;
                    break;
                }
                b"" => return Err(line.expected("`global`, `constant` or `alias`")),
                _ => line.skip_parentheses()?,
            }
        }
        self.symbols.push(entry);
        Ok(())
    }

    fn metadata(&mut self, mut line: Cursor) -> Reading<()> {
        line.expect(b'!')?;
        if !line.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        let number = line.number()? as usize;
        line.expect(b'=')?;
        // Printed modules number their nodes densely. The bound keeps a wrong number from taking all memory.
        if number > self.text.len().max(1 << 20) {
            return Err(format!("the metadata number {number} is too large"));
        }
        if number >= self.metadata.len() {
            self.metadata.resize(number + 1, 0);
        }
        self.metadata[number] = line.at as u32;
        Ok(())
    }

    fn attributes(&mut self, mut line: Cursor) -> Reading<()> {
        line.expect(b'#')?;
        let group = line.number()?;
        if line.rest().split(|&byte| byte == b' ').any(|word| matches!(word, b"cold" | b"noreturn" | b"noinline")) {
            self.out_of_line_groups.push(group);
        }
        Ok(())
    }

    fn data_layout(&mut self, mut line: Cursor) -> Reading<()> {
        line.expect(b'=')?;
        self.wide_align = 8;
        for part in line.quoted()?.split(|&byte| byte == b'-') {
            let pointer = part.strip_prefix(b"p:").or(part.strip_prefix(b"p0:"));
            if part == b"E" || pointer.is_some_and(|sizes| !sizes.starts_with(b"64:")) {
                return Err("only little-endian targets with 64-bit pointers are supported".into());
            }
            if part.starts_with(b"i128:128") {
                self.wide_align = 16;
            }
        }
        Ok(())
    }
}

/// Reads `name =`.
fn assigned(line: &mut Cursor, sigil: u8, kind: Kind) -> Reading<Entry> {
    let mut entry = named(line, sigil, kind)?;
    line.expect(b'=')?;
    entry.text.start = line.at as u32;
    Ok(entry)
}

fn function_entry(mut header: Cursor, kind: Kind) -> Reading<Entry> {
    let start = header.at;
    // The name of the result's type may hold an `@` in quotes.
    while let Some(at) = memchr::memchr2(b'@', b'"', header.rest()) {
        header.at += at;
        if header.peek() == Some(b'@') {
            break;
        }
        header.quoted()?;
    }
    let mut entry = named(&mut header, b'@', kind)?;
    if memchr(b')', header.rest()).is_none() {
        return Err(header.expected("a list of parameters"));
    }
    entry.text.start = start as u32;
    Ok(entry)
}

fn named(line: &mut Cursor, sigil: u8, kind: Kind) -> Reading<Entry> {
    let name = line.name(sigil)?;
    let end = line.at - usize::from(line.text[line.at - 1] == b'"');
    Ok(Entry {
        hash: hash(name) as u32,
        name: Span::new(end - name.len(), end),
        text: Span::new(line.at, line.text.len()),
        lines: 0,
        kind,
        is_external: true,
        is_out_of_line: false,
    })
}
