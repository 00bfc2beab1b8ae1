//! What a register holds.

use surety_term::{Term, Terms};

/// A scalar. Its width is that of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Known(u64),
    /// Never a constant that `Known` can hold, so equal constants compare equal.
    Term(Term),
    /// Uninitialised. It survives moves, counts as zero in arithmetic, and merges into anything.
    Undefined,
    /// Uninitialised, where that is checked. In arithmetic and in merges it is a term of its own, which stays visible.
    Poison,
}

impl Value {
    pub const ZERO: Value = Value::Known(0);

    #[inline]
    pub fn of_term(terms: &Terms, term: Term) -> Value {
        match terms.as_constant(term).map(u64::try_from) {
            Some(Ok(known)) => Value::Known(known),
            _ => Value::Term(term),
        }
    }

    #[inline]
    pub fn of_constant(terms: &mut Terms, bits: u8, constant: u128) -> Value {
        match u64::try_from(constant) {
            Ok(known) => Value::Known(known),
            Err(_) => Value::Term(terms.constant(bits, constant)),
        }
    }

    #[inline]
    pub fn term(self, terms: &mut Terms, bits: u8) -> Term {
        match self {
            Value::Known(known) => terms.constant(bits, known.into()),
            Value::Term(term) => term,
            Value::Undefined => terms.constant(bits, 0),
            Value::Poison => crate::checked::poison(terms, bits),
        }
    }

    #[inline(always)]
    pub fn known(&self) -> Option<u64> {
        if let Value::Known(known) = self { Some(*known) } else { None }
    }

    #[inline]
    pub fn constant(self, terms: &Terms) -> Option<u128> {
        match self {
            Value::Known(known) => Some(known.into()),
            Value::Term(term) => terms.as_constant(term),
            Value::Undefined => Some(0),
            Value::Poison => None,
        }
    }

    #[inline]
    pub fn is_uninitialised(self) -> bool {
        matches!(self, Value::Undefined | Value::Poison)
    }

    pub fn select(terms: &mut Terms, bits: u8, condition: Term, then: Value, otherwise: Value) -> Value {
        match (then, otherwise) {
            (Value::Undefined, value) | (value, Value::Undefined) => value,
            _ if then == otherwise => then,
            _ => {
                let (then, otherwise) = (then.term(terms, bits), otherwise.term(terms, bits));
                let selected = terms.select(condition, then, otherwise);
                Value::of_term(terms, selected)
            }
        }
    }

    /// This 64-bit value plus a constant.
    #[inline]
    pub fn offset(self, terms: &mut Terms, by: u64) -> Value {
        match self {
            Value::Known(known) => Value::Known(known.wrapping_add(by)),
            Value::Term(term) if by != 0 => {
                let by = terms.constant(64, by.into());
                let sum = terms.add(term, by);
                Value::of_term(terms, sum)
            }
            _ => self,
        }
    }
}
