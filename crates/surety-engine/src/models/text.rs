//! Strings as inputs: symbolic bytes that are valid UTF-8.

use surety_term::{Range, Term};

use crate::machine::{Ending, Machine, Step, Stop};
use crate::state::State;
use crate::tape::InputKind;
use crate::value::Value;

/// No byte of UTF-8 is higher.
const HIGHEST_BYTE: u128 = 0xF4;

/// The leading bytes that narrow the byte after them, with its range (Unicode, table 3-7).
const SECOND_BYTES: [(u128, u128, u128); 4] =
    [(0xE0, 0xA0, 0xBF), (0xED, 0x80, 0x9F), (0xF0, 0x90, 0xBF), (0xF4, 0x80, 0x8F)];

impl<'p> Machine<'p> {
    pub(super) fn make_text(&mut self, state: &mut State<'p>, buffer: Value, length: Value, room: Value) -> Step<()> {
        let room = self.pin(state, room)?;
        let mut bytes = Vec::new();
        for index in 0..room {
            let byte = self.input(state, InputKind::TextByte, Range::unsigned(8, 0, HIGHEST_BYTE));
            let address = buffer.offset(&mut self.terms, index);
            self.store(state, address, 1, byte)?;
            bytes.push(byte);
        }
        if let (Some(_), Value::Known(length)) = (&state.tape.script, length) {
            let known = bytes.iter().take(length as usize).filter_map(|byte| byte.constant(&self.terms));
            let text: Vec<u8> = known.map(|byte| byte as u8).collect();
            return if str::from_utf8(&text).is_ok() { Ok(()) } else { Err(Stop::ended(Ending::Excluded)) };
        }
        let bytes: Vec<Term> = bytes.into_iter().map(|byte| byte.term(&mut self.terms, 8)).collect();
        let length = length.term(&mut self.terms, 64);
        self.utf8_conditions(&bytes, length).into_iter().try_for_each(|condition| self.assume(state, condition))
    }

    /// That all the bytes are valid and `length` is a boundary, which loses nothing, since ASCII can follow any text.
    /// Each condition looks at a few neighbours only, so that the solver can treat them apart.
    fn utf8_conditions(&mut self, bytes: &[Term], length: Term) -> Vec<Term> {
        let mut conditions = Vec::new();
        for (index, &byte) in bytes.iter().enumerate() {
            let highest = [0xBF, 0xDF, 0xEF].get(bytes.len() - 1 - index).copied().unwrap_or(HIGHEST_BYTE);
            let is_overlong = self.is_within(byte, 0xC0, 0xC1);
            conditions.extend([self.is_within(byte, 0, highest), self.terms.not(is_overlong)]);

            let mut is_expected = Term::FALSE;
            for (&earlier, lowest_lead) in bytes[..index].iter().rev().zip([0xC0, 0xE0, 0xF0]) {
                let reaches_here = self.is_within(earlier, lowest_lead, 0xFF);
                is_expected = self.terms.or(is_expected, reaches_here);
            }
            let continues = self.is_within(byte, 0x80, 0xBF);
            conditions.push(self.terms.eq(continues, is_expected));

            let ends_here = self.is_within(length, index as u128, index as u128);
            let cuts_character = self.terms.and(ends_here, continues);
            conditions.push(self.terms.not(cuts_character));

            for (lead, low, high) in SECOND_BYTES.into_iter().filter(|_| index > 0) {
                let (is_lead, fits) = (self.is_within(bytes[index - 1], lead, lead), self.is_within(byte, low, high));
                let is_other = self.terms.not(is_lead);
                conditions.push(self.terms.or(is_other, fits));
            }
        }
        conditions
    }
}
