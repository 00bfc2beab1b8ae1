//! A table of named pieces of text, whose hashes are stable so that they can be stored.

pub(crate) struct Table {
    pub entries: Vec<Entry>,
    /// Open addressing. A bucket holds an entry's number plus one, or zero.
    buckets: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub hash: u32,
    /// Without its sigil or quotes.
    pub name: Span,
    /// A function from after `define` to before its closing brace, or whatever follows `name =`.
    pub text: Span,
    /// The instructions and labels of a function.
    pub lines: u32,
    pub kind: Kind,
    pub is_external: bool,
    /// Marked `cold`, `noreturn` or `noinline`.
    pub is_out_of_line: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    DeclaredFunction,
    Global,
    DeclaredGlobal,
    Alias,
    Type,
}

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Table {
    pub fn new(entries: Vec<Entry>) -> Table {
        let mut buckets = vec![0; (entries.len() * 2 + 1).next_power_of_two()];
        let mask = buckets.len() - 1;
        for (entry, number) in entries.iter().zip(1..) {
            let mut at = entry.hash as usize & mask;
            while buckets[at] != 0 {
                at = (at + 1) & mask;
            }
            buckets[at] = number;
        }
        Table { entries, buckets }
    }

    pub fn find(&self, text: &[u8], name: &[u8]) -> Option<u32> {
        let hash = hash(name) as u32;
        let mask = self.buckets.len() - 1;
        let mut at = hash as usize & mask;
        loop {
            let number = self.buckets[at].checked_sub(1)?;
            let entry = &self.entries[number as usize];
            if entry.hash == hash && entry.name.of(text) == name {
                return Some(number);
            }
            at = (at + 1) & mask;
        }
    }
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Function, Kind::DeclaredFunction, Kind::Global, Kind::DeclaredGlobal, Kind::Alias, Kind::Type];

    pub fn is_definition(self) -> bool {
        !matches!(self, Kind::DeclaredFunction | Kind::DeclaredGlobal)
    }
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }
}

/// Hashes names and whole libraries. Every step is a bijection, so a change within one word always shows.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    let mix = |state: u64, word: u64| (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let (words, rest) = bytes.as_chunks::<8>();
    let (rows, last_words) = words.as_chunks::<4>();
    // Four independent lanes hide the latency of the multiplication.
    let mut lanes = [1, 2, 3, 4];
    for row in rows {
        for (lane, word) in lanes.iter_mut().zip(row) {
            *lane = mix(*lane, u64::from_le_bytes(*word));
        }
    }
    let tail = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let last_words = last_words.iter().map(|word| u64::from_le_bytes(*word));
    lanes.into_iter().chain(last_words).chain([tail, 0]).fold(bytes.len() as u64, mix)
}
