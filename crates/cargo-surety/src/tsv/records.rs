//! Splits text into records and cells.
//!
//! Scripts write no quoting, so their cells may hold any quote marks. Spreadsheets quote some cells. A CSV reader would
//! let a stray mark swallow the rows after it, so here a cell counts as quoted only if it is well formed and its record
//! comes out no worse for it.

use std::ops::Range;

pub struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    /// At least one.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub text: String,
    /// With its quote marks.
    pub span: Range<usize>,
    pub is_quoted: bool,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    pub delimiter: char,
    /// How many columns the header has, or 0 while that is not known.
    pub width: usize,
}

impl Syntax {
    pub fn records(self, text: &str) -> impl Iterator<Item = Record> {
        let (mut start, mut line) = (0, 1);
        std::iter::from_fn(move || {
            if start >= text.len() {
                return None;
            }
            let record = Record { line, cells: self.cells(text, start) };
            let end = end_of(&record.cells);
            line += lines(&text[start..end]).count();
            start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
            Some(record)
        })
    }

    fn cells(self, text: &str, start: usize) -> Vec<Cell> {
        let cells = self.split(text, start, |at| self.quoted(text, at).unwrap_or_else(|| self.plain(text, at)));
        if self.delimiter == '\t' && self.marks_are_stray(&text[start..end_of(&cells)], cells.len()) {
            return self.split(text, start, |at| self.plain(text, at));
        }
        cells
    }

    /// Whether reading quotes joined what are plainly separate rows or cells.
    fn marks_are_stray(self, record: &str, cells: usize) -> bool {
        let widths: Vec<_> = lines(record).map(|line| line.split(self.delimiter).count()).collect();
        // Editors trim empty cells from the end of a row.
        let is_row = |&width: &usize| width >= self.width.saturating_sub(2).max(3);
        match widths[..] {
            [width] => cells < width && width <= self.width,
            _ => {
                widths.iter().filter(|width| is_row(width)).count() > 1 && widths.iter().sum::<usize>() > self.width + 1
            }
        }
    }

    fn split(self, text: &str, start: usize, cell_at: impl Fn(usize) -> Cell) -> Vec<Cell> {
        let mut cells = vec![cell_at(start)];
        while text[end_of(&cells)..].starts_with(self.delimiter) {
            cells.push(cell_at(end_of(&cells) + 1));
        }
        cells
    }

    fn plain(self, text: &str, start: usize) -> Cell {
        let end = text[start..].find(self.cell_ends()).map_or(text.len(), |length| start + length);
        Cell { text: text[start..end].to_owned(), span: start..end, is_quoted: false }
    }

    fn quoted(self, text: &str, start: usize) -> Option<Cell> {
        let mut rest = text[start..].strip_prefix('"')?;
        loop {
            rest = rest.split_once('"')?.1;
            match rest.strip_prefix('"') {
                Some(after_pair) => rest = after_pair,
                None => break,
            }
        }
        let end = text.len() - rest.len();
        let cell = || Cell { text: text[start + 1..end - 1].replace("\"\"", "\""), span: start..end, is_quoted: true };
        (rest.is_empty() || rest.starts_with(self.cell_ends())).then(cell)
    }

    fn cell_ends(self) -> [char; 3] {
        [self.delimiter, '\n', '\r']
    }
}

fn end_of(cells: &[Cell]) -> usize {
    cells.last().expect("a record has a cell").span.end
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r']))
}
