//! Tab-separated tables, as scripts write them and as spreadsheets save them.
//!
//! A table keeps its text and the place of each cell in it, so that an edit changes no other byte.

mod encoding;
mod records;
#[cfg(test)]
mod tests;

use crate::{files, terminal};
use anyhow::{Context, bail};
use encoding::Encoding;
use records::{Record, Syntax};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Spreadsheets offer the last two under nearly the same name as the first.
const DELIMITERS: [char; 3] = ['\t', ',', ';'];
/// How far down a header is looked for.
const MOST_TITLE_LINES: usize = 20;

pub struct Table {
    path: PathBuf,
    encoding: Encoding,
    text: String,
    delimiter: char,
    columns: Vec<String>,
    records: Vec<Record>,
}

/// What a kind of file holds.
pub struct Layout {
    /// A header names at least these, in any order.
    pub required: &'static [&'static str],
    /// The columns of a file with no header. If there are none, it must have one.
    pub unheaded: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Row<'t> {
    table: &'t Table,
    record: &'t Record,
}

/// New text for a part of a table.
pub struct Edit {
    span: Range<usize>,
    text: String,
}

impl Table {
    pub fn read(path: &Path, layout: &Layout) -> anyhow::Result<Table> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Table::parse(path, &bytes, layout)
    }

    /// `path` is where the table is saved, and its name in messages.
    pub fn parse(path: &Path, bytes: &[u8], layout: &Layout) -> anyhow::Result<Table> {
        let (encoding, text) = Encoding::decode(bytes).with_context(|| format!("cannot read {}", path.display()))?;
        let (header_line, delimiter, columns) = match find_header(&text, layout) {
            Some(header) => header,
            None if layout.unheaded.is_empty() => {
                bail!("{} has no header line with the columns {}", path.display(), layout.required.join(", "))
            }
            None => (0, '\t', layout.unheaded.iter().map(|&name| name.to_owned()).collect()),
        };
        if let Some(twice) = layout.required.iter().find(|&&name| columns.iter().filter(|&c| c == name).count() > 1) {
            bail!("{}:{header_line}: two columns are called `{twice}`", path.display());
        }
        let is_data = |record: &Record| {
            let filled = record.cells.iter().filter(|cell| !cell.text.trim().is_empty()).count();
            let is_comment = record.cells[0].text.trim_start().starts_with('#');
            // Sorting a sheet can put rows above the header, so only a short line there is a title.
            let is_title = record.line < header_line && filled <= 2;
            filled > 0 && !is_comment && !is_title && column_names(record, layout).is_none()
        };
        let records = Syntax { delimiter, width: columns.len() }.records(&text).filter(is_data).collect();
        Ok(Table { path: path.to_owned(), encoding, text, delimiter, columns, records })
    }

    /// All but headers, titles, comments and empty rows.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }

    /// Adds rows at the end. Each is a list of columns with their text, and its other cells are empty.
    pub fn append(&self, rows: &[Vec<(&str, &str)>]) -> Edit {
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| self.text.contains(ending)).unwrap_or("\n");
        let mut text = if self.text.ends_with(['\n', '\r']) { String::new() } else { ending.to_owned() };
        for row in rows {
            let value = |column: &String| row.iter().find(|(name, _)| name == column).map_or("", |&(_, value)| value);
            let cells: Vec<_> = self.columns.iter().map(|column| new_cell(value(column), self.delimiter)).collect();
            text += &(cells.join(&self.delimiter.to_string()) + ending);
        }
        Edit { span: self.text.len()..self.text.len(), text }
    }

    /// Replaces the file in one step, in the encoding that it had.
    pub fn save(&self, edits: Vec<Edit>) -> anyhow::Result<()> {
        // A link stays a link, and what it leads to is replaced.
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        files::write_bytes(&target, &self.edited(edits))
    }

    fn edited(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        edits.sort_by_key(|edit| edit.span.start);
        let mut text = self.text.clone();
        for edit in edits.into_iter().rev() {
            text.replace_range(edit.span, &edit.text);
        }
        self.encoding.encode(&text)
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }
}

impl<'t> Row<'t> {
    /// A cell's text with no space around it. A cell that is not there is empty.
    pub fn get(&self, column: &str) -> &'t str {
        self.table.column(column).and_then(|at| self.record.cells.get(at)).map_or("", |cell| cell.text.trim())
    }

    pub fn line(&self) -> usize {
        self.record.line
    }

    /// "FILE:LINE".
    pub fn place(&self) -> String {
        format!("{}:{}", files::shorten(&self.table.path).display(), self.line())
    }

    /// Replaces a cell, unless the row is too short to have it.
    pub fn set(&self, column: &str, value: &str) -> Option<Edit> {
        let cell = self.record.cells.get(self.table.column(column)?)?;
        let text = if cell.is_quoted { quote(value) } else { quote_if_needed(value, self.table.delimiter) };
        Some(Edit { span: cell.span.clone(), text })
    }
}

/// One line of a new table.
pub fn line(cells: &[impl AsRef<str>]) -> String {
    cells.iter().map(|cell| new_cell(cell.as_ref(), '\t')).collect::<Vec<_>>().join("\t") + "\n"
}

/// The text of a file in any encoding that a table may have.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let decoded = std::fs::read(path).map_err(anyhow::Error::from).and_then(|bytes| Encoding::decode(&bytes));
    Ok(decoded.with_context(|| format!("cannot read {}", path.display()))?.1)
}

/// A number as a spreadsheet may show it: with an exponent, a decimal comma, or separators between thousands.
/// One mark alone is a decimal point.
pub fn number(cell: &str) -> Option<f64> {
    let text = cell.replace(char::is_whitespace, "");
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((&text, ""));
    let number: f64 = match text.contains(['.', ',']) {
        true => format!("{}.{fraction}", whole.replace(['.', ','], "")).parse().ok()?,
        false => text.parse().ok()?,
    };
    number.is_finite().then_some(number)
}

/// An id in plain digits, however a spreadsheet has shown it. One that is no whole number stays as it is.
pub fn id(cell: &str) -> String {
    let groups: Vec<_> = cell.split(|c: char| c == ',' || c == '.' || c.is_whitespace()).collect();
    let is_group = |group: &&str| (1..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit());
    if groups.iter().all(is_group) && groups[1..].iter().all(|group| group.len() == 3) {
        return groups.concat();
    }
    let whole = number(cell).filter(|number| groups.len() == 2 && number.fract() == 0.0);
    whole.map_or_else(|| cell.to_owned(), |number| number.to_string())
}

/// The values of each `key=value` or `key="some words"` in free text.
pub fn tags<'n>(notes: &'n str, key: &str) -> Vec<&'n str> {
    let marker = format!("{key}=");
    let starts_word = |&(at, _): &(usize, &str)| !notes[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let value = |(at, _): (usize, &str)| {
        let rest = &notes[at + marker.len()..];
        match rest.strip_prefix(['"', '“']) {
            Some(quoted) => quoted.split(['"', '”']).next(),
            None => rest.split([' ', '\n', '\r', ';', ')']).next().map(|word| word.trim_end_matches(['.', ','])),
        }
    };
    notes.match_indices(&marker).filter(starts_word).filter_map(value).filter(|value| !value.is_empty()).collect()
}

/// The header's line, the delimiter and the columns.
fn find_header(text: &str, layout: &Layout) -> Option<(usize, char, Vec<String>)> {
    let with_delimiter = |delimiter| {
        let mut records = Syntax { delimiter, width: 0 }.records(text).take(MOST_TITLE_LINES);
        records.find_map(|record| Some((record.line, delimiter, column_names(&record, layout)?)))
    };
    DELIMITERS.into_iter().find_map(with_delimiter)
}

/// The cells of a record, if it is a header.
fn column_names(record: &Record, layout: &Layout) -> Option<Vec<String>> {
    let name = |text: &str| text.trim_start_matches(['#', '\u{feff}']).trim().to_lowercase().replace([' ', '-'], "_");
    let names: Vec<_> = record.cells.iter().map(|cell| name(&cell.text)).collect();
    layout.required.iter().all(|required| names.iter().any(|name| name == required)).then_some(names)
}

/// Text that stays on one line, and that no spreadsheet takes for a formula.
fn new_cell(value: &str, delimiter: char) -> String {
    let is_formula = value.len() > 1 && value.starts_with(['=', '+', '-', '@']);
    quote_if_needed(&format!("{}{}", if is_formula { " " } else { "" }, terminal::escape(value)), delimiter)
}

fn quote_if_needed(value: &str, delimiter: char) -> String {
    if value.starts_with('"') || value.contains([delimiter, '\n', '\r']) { quote(value) } else { value.to_owned() }
}

fn quote(value: &str) -> String {
    format!("\"{}\"", value.replace('"', "\"\""))
}
