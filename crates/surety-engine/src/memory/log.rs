//! Writes to places that are too many to list, and what a later read sees of them.

use surety_term::{Term, Terms};

use super::arrays::{Array, Arrays};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Write {
    pub guard: Term,
    pub offset: Term,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// A whole number of bytes wide.
    Scalar(Term),
    /// Arbitrary bytes, indexed by their offset in the object.
    Array { array: Array, length: Term },
}

impl Write {
    /// What a read of `bits` at `offset` gives after this write, given what it gave `before`.
    pub fn seen(&self, terms: &mut Terms, arrays: &mut Arrays, offset: Term, bits: u8, before: Value) -> Value {
        let bytes = bits / 8;
        let is_aligned = |terms: &Terms, term| {
            bytes.is_power_of_two() && terms.range(term).known_zeros().trailing_ones() >= bytes.ilog2()
        };
        // If everything is aligned to the read, it lies wholly inside the write or wholly outside.
        let is_whole = is_aligned(terms, offset)
            && is_aligned(terms, self.offset)
            && match self.source {
                Source::Scalar(value) => terms.bits(value) == bits,
                Source::Array { length, .. } => is_aligned(terms, length),
            };
        if is_whole {
            let (is_here, written) = match self.source {
                Source::Scalar(value) => (terms.eq(offset, self.offset), value),
                Source::Array { array, length } => {
                    let distance = terms.sub(offset, self.offset);
                    (terms.ult(distance, length), arrays.read(terms, array, offset, bits))
                }
            };
            let (hits, written) = (terms.and(self.guard, is_here), Value::of_term(terms, written));
            return Value::select(terms, bits, hits, written, before);
        }
        let before = before.term(terms, bits);
        let after: Vec<Term> = (0..bytes)
            .map(|index| {
                let (old, step) = (terms.extract(before, 8 * index, 8), terms.constant(64, index.into()));
                let place = terms.add(offset, step);
                self.byte_seen(terms, arrays, place, old)
            })
            .collect();
        let after = after.into_iter().reduce(|low, high| terms.concat(high, low)).unwrap_or(before);
        Value::of_term(terms, after)
    }

    fn byte_seen(&self, terms: &mut Terms, arrays: &mut Arrays, offset: Term, before: Term) -> Term {
        let distance = terms.sub(offset, self.offset);
        let over = |terms: &mut Terms, is_here, new, old| {
            let hits = terms.and(self.guard, is_here);
            terms.select(hits, new, old)
        };
        match self.source {
            Source::Scalar(value) => (0..terms.bits(value) / 8).fold(before, |old, index| {
                let wanted = terms.constant(64, index.into());
                let (is_here, new) = (terms.eq(distance, wanted), terms.extract(value, 8 * index, 8));
                over(terms, is_here, new, old)
            }),
            Source::Array { array, length } => {
                let (is_here, new) = (terms.ult(distance, length), arrays.read(terms, array, offset, 8));
                over(terms, is_here, new, before)
            }
        }
    }
}
