//! The pieces that an outcome is flattened to, and when two of them agree.
//!
//! The front end includes this file too, so that a proof and a native run compare alike.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub kind: u32,
    pub bits: u32,
    /// Zero above `bits`.
    pub value: u64,
}

impl Item {
    pub const UNSIGNED: u32 = 0;
    pub const SIGNED: u32 = 1;
    pub const FLOAT: u32 = 2;
    /// A length, or the hash of a variant's name.
    pub const SHAPE: u32 = 3;
    /// The end of the result, of a parameter's memory or of a global.
    pub const END: u32 = 4;
    /// The end of the calls of seams, which come first.
    pub const CALLS: u32 = 5;

    /// Integers of one width agree by their bits, as `char` and `u8` must, and others by their value.
    pub fn agrees_with(self, other: Item) -> bool {
        if self.kind > Item::SIGNED || other.kind > Item::SIGNED {
            (self.kind == other.kind) & (self.bits == other.bits) & (self.value == other.value)
        } else if self.bits == other.bits {
            self.value == other.value
        } else {
            (self.extended() == other.extended()) & (self.is_negative() == other.is_negative())
        }
    }

    fn extended(self) -> u64 {
        let spare = 64 - self.bits;
        if self.kind == Item::SIGNED { ((self.value << spare) as i64 >> spare) as u64 } else { self.value }
    }

    fn is_negative(self) -> bool {
        (self.kind == Item::SIGNED) & (self.value >> (self.bits - 1) == 1)
    }
}

/// What the engine is told that it lacks, when a seam has no answer left.
pub const MORE_ANSWERS: &str = "more answers of a seam";

/// What a native run is asked for, as bits of a word.
pub mod mode {
    /// Paired globals start with any values, and not with their initial ones.
    pub const ANY_GLOBALS: u64 = 1;
    pub const EXACT_NAN: u64 = 2;
    pub const WHERE_LEFT_RETURNS: u64 = 4;
    /// A native run also writes its journal, and its outcome as text.
    pub const DESCRIBE: u64 = 8;
    /// A native run makes the inputs and calls nothing.
    pub const INPUTS_ONLY: u64 = 16;
}

/// The kinds of record in a native run's file of outcomes. Each is followed by a count, and that many words.
pub mod record {
    /// The case breaks a precondition.
    pub const REFUSED: u64 = 0;
    /// Two words for each item.
    pub const RETURNED: u64 = 1;
    /// Two words for each entry.
    pub const JOURNAL: u64 = 2;
    /// A word for each byte.
    pub const TEXT: u64 = 3;
    /// The items of the calls of seams that came before an exit.
    pub const CALLS: u64 = 4;
}
