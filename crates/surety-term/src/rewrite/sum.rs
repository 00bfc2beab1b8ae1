//! Short linear combinations, for finding terms that cancel.

use smallvec::SmallVec;

use crate::concrete::{mask, signed};
use crate::{BinaryOp, Node, Term, Terms};

/// How many operations are opened in search of a cancellation.
const MAX_OPENINGS: u32 = 6;
/// The most terms that may be left. Rebuilding a longer sum would cost more sharing than it gains.
const MAX_LEFT: usize = 3;

/// Terms with coefficients, plus a constant, all modulo the width.
#[derive(Clone)]
pub(super) struct Sum {
    bits: u8,
    parts: SmallVec<[(Term, u128); 8]>,
    constant: u128,
}

/// What adding a term did to a sum, from the least progress to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Grew,
    Merged,
    Cancelled,
}

impl Terms {
    /// `a + b`, if it is shorter than it looks.
    pub(super) fn cancelled_sum(&self, a: Term, b: Term) -> Option<Sum> {
        self.cancelled(a, b, 1)
    }

    /// `a - b`, if it is shorter than it looks.
    pub(super) fn cancelled_difference(&self, a: Term, b: Term) -> Option<Sum> {
        self.cancelled(a, b, u128::MAX)
    }

    fn cancelled(&self, a: Term, b: Term, b_coefficient: u128) -> Option<Sum> {
        let mut sum = Sum { bits: self.bits(a), parts: SmallVec::new(), constant: 0 };
        let mut effect = sum.include(self, a, 1).max(sum.include(self, b, b_coefficient));
        let mut best = None;
        for opened in 0.. {
            let left = sum.parts.len();
            if (effect == Effect::Merged && left <= 1) || (effect == Effect::Cancelled && left <= MAX_LEFT) {
                best = Some(sum.clone());
            }
            match sum.open_newest(self) {
                Some(next) if opened < MAX_OPENINGS => effect = next,
                _ => break,
            }
        }
        best
    }
}

impl Sum {
    /// Whether this is at most one term with an offset, and not a bare subtraction.
    pub fn is_addend(&self) -> bool {
        match self.parts[..] {
            [] => true,
            [(_, coefficient)] => signed(self.bits, coefficient) > 0 || self.constant != 0,
            _ => false,
        }
    }

    pub fn term(&self, terms: &mut Terms) -> Term {
        let (added, subtracted) = (self.total(terms, true), self.total(terms, false));
        let difference = terms.sub(added, subtracted);
        terms.binary_constant(BinaryOp::Add, difference, self.constant)
    }

    /// Two terms whose difference is this sum.
    pub fn sides(&self, terms: &mut Terms) -> (Term, Term) {
        let (added, subtracted) = (self.total(terms, true), self.total(terms, false));
        (terms.binary_constant(BinaryOp::Add, added, self.constant), subtracted)
    }

    /// The magnitude of the parts with one sign.
    fn total(&self, terms: &mut Terms, positive: bool) -> Term {
        let mut total = terms.constant(self.bits, 0);
        for &(term, coefficient) in &self.parts {
            let coefficient = signed(self.bits, coefficient);
            if (coefficient > 0) == positive {
                let part = terms.binary_constant(BinaryOp::Mul, term, coefficient.unsigned_abs());
                total = terms.add(total, part);
            }
        }
        total
    }

    /// Replaces a part by its operands. Users are newer than operands, so a shared part is met before it is opened.
    fn open_newest(&mut self, terms: &Terms) -> Option<Effect> {
        let is_linear = |term| {
            matches!(terms.node(term), Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..))
                || terms.as_scaled(term).is_some()
        };
        let newest = (0..self.parts.len()).filter(|&i| is_linear(self.parts[i].0)).max_by_key(|&i| self.parts[i].0)?;
        let (term, coefficient) = self.parts.remove(newest);
        Some(match terms.node(term) {
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => {
                let b_coefficient = if op == BinaryOp::Add { coefficient } else { coefficient.wrapping_neg() };
                self.include(terms, a, coefficient).max(self.include(terms, b, b_coefficient))
            }
            _ => {
                let (x, k) = terms.as_scaled(term)?;
                self.include(terms, x, coefficient.wrapping_mul(k))
            }
        })
    }

    fn include(&mut self, terms: &Terms, term: Term, coefficient: u128) -> Effect {
        let all = mask(self.bits);
        let (term, offset) = terms.split_offset(term);
        let value = terms.as_constant(term);
        self.constant =
            self.constant.wrapping_add(offset.wrapping_add(value.unwrap_or(0)).wrapping_mul(coefficient)) & all;
        if value.is_some() || coefficient & all == 0 {
            return Effect::Grew;
        }
        let Some(position) = self.parts.iter().position(|part| part.0 == term) else {
            self.parts.push((term, coefficient & all));
            return Effect::Grew;
        };
        self.parts[position].1 = self.parts[position].1.wrapping_add(coefficient) & all;
        if self.parts[position].1 != 0 {
            return Effect::Merged;
        }
        self.parts.remove(position);
        Effect::Cancelled
    }
}
