//! Tokens, read straight from the text.

use super::{Reading, show};
use crate::module::line_end;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    pub text: &'t [u8],
    pub at: usize,
}

/// The bytes of keywords, numbers and unquoted names.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8]) -> Cursor<'t> {
        Cursor { text, at: 0 }
    }

    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    /// Skips white space and comments, and gives the first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                b';' => self.at = line_end(self.text, self.at),
                byte => return Some(byte),
            }
        }
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, byte: u8) -> Reading<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    /// Empty if the next token is not a word.
    pub fn peek_word(&mut self) -> &'t [u8] {
        self.peek();
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !IN_WORD[byte as usize]).unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'t [u8] {
        let word = self.peek_word();
        self.at += word.len();
        word
    }

    pub fn eat_word(&mut self, word: &[u8]) -> bool {
        let found = self.peek_word() == word;
        self.at += if found { word.len() } else { 0 };
        found
    }

    pub fn expect_word(&mut self, word: &[u8]) -> Reading<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{}`", show(word)))) }
    }

    pub fn number(&mut self) -> Reading<u64> {
        let word = self.peek_word();
        let number = decimal(word).ok_or_else(|| self.expected("a number"))?;
        self.at += word.len();
        Ok(number)
    }

    /// The text between quotes, with its escapes as they are.
    pub fn quoted(&mut self) -> Reading<&'t [u8]> {
        self.expect(b'"')?;
        let rest = self.rest();
        let length = memchr::memchr(b'"', rest).ok_or("a string has no closing quote")?;
        self.at += length + 1;
        Ok(&rest[..length])
    }

    /// A name after its sigil.
    pub fn name(&mut self, sigil: u8) -> Reading<&'t [u8]> {
        self.expect(sigil)?;
        self.bare_name()
    }

    pub fn bare_name(&mut self) -> Reading<&'t [u8]> {
        match self.word() {
            b"" if self.peek() == Some(b'"') => self.quoted(),
            b"" => Err(self.expected("a name")),
            word => Ok(word),
        }
    }

    /// Skips a group in parentheses, if one starts at the very next byte.
    pub fn skip_parentheses(&mut self) -> Reading<()> {
        if self.text.get(self.at) != Some(&b'(') {
            return Ok(());
        }
        let mut depth = 0;
        loop {
            match self.text.get(self.at).ok_or("a parenthesis is not closed")? {
                b'"' => {
                    self.quoted()?;
                    continue;
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Reads `, align N` if it comes next.
    pub fn alignment(&mut self) -> Reading<Option<u32>> {
        let mut ahead = *self;
        if !(ahead.eat(b',') && ahead.eat_word(b"align")) {
            return Ok(None);
        }
        *self = ahead;
        self.power_of_two().map(Some)
    }

    pub fn power_of_two(&mut self) -> Reading<u32> {
        let number = self.number()?;
        u32::try_from(number).ok().filter(|n| n.is_power_of_two()).ok_or_else(|| format!("an alignment of {number}"))
    }

    /// Reads the comma before another operand. A comma before metadata stays.
    pub fn more_operands(&mut self) -> bool {
        let mut ahead = *self;
        let more = ahead.eat(b',') && ahead.peek() != Some(b'!');
        if more {
            *self = ahead;
        }
        more
    }

    #[cold]
    pub fn expected(&self, what: &str) -> String {
        match self.rest().trim_ascii() {
            [] => format!("expected {what}, but the text ends"),
            rest => format!("expected {what} at `{}`", show(&rest[..rest.len().min(40)])),
        }
    }
}

pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |sum, &digit| sum.checked_mul(10)?.checked_add((digit as char).to_digit(10)?.into()))
}
