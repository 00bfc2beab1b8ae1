//! Masks and shifts by constants.

use crate::concrete::mask;
use crate::{BinaryOp, Node, Term, Terms};

/// How many operations are stripped from a term at once for not touching the wanted bits.
const MAX_STRIPPED: u32 = 8;

impl Terms {
    /// The rules for and and or that rest on known bits.
    pub(super) fn rewrite_mask(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        for (a, b) in [(a, b), (b, a)] {
            // a & b = a and a | b = b, if b is known to have every bit that a may have
            if self.possible_ones(a) & !self.range(b).known_ones() == 0 {
                return Some(if op == BinaryOp::And { a } else { b });
            }
        }
        let constant = self.as_constant(b);
        // (x op J) op K = x op (J op K)
        if let (Some((x, j)), Some(k)) = (self.as_binary_constant(op, a), constant) {
            return Some(self.binary_constant(op, x, if op == BinaryOp::And { j & k } else { j | k }));
        }
        match op {
            BinaryOp::And => self.mask_constant(a, constant?),
            _ => self.pack(a, b).or_else(|| self.pack(b, a)),
        }
    }

    pub(super) fn rewrite_shift(&mut self, op: BinaryOp, a: Term, amount: Term) -> Option<Term> {
        let bits = self.bits(a);
        if op == BinaryOp::AShr && self.is_non_negative(a) {
            return Some(self.binary(BinaryOp::LShr, a, amount));
        }
        let k = self.as_constant(amount).filter(|&k| k < bits.into())? as u8;
        match op {
            _ if k == 0 => Some(a),
            BinaryOp::Shl => match self.as_shift(BinaryOp::LShr, a).or(self.as_shift(BinaryOp::AShr, a)) {
                // (x >> K) << K = x & (-1 << K)
                Some((x, j)) if j == k => Some(self.binary_constant(BinaryOp::And, x, !mask(k))),
                _ => self.distribute(a, 1 << k),
            },
            BinaryOp::LShr => self.shift_right(a, k),
            _ => {
                // (x >> J) >> K = x >> (J + K), where shifting by all but one bit is as good as by more
                if let Some((x, j)) = self.as_shift(BinaryOp::AShr, a) {
                    return Some(self.binary_constant(op, x, (j + k).min(bits - 1).into()));
                }
                // (x << K) >> K extends the sign of the low bits, and (h : l) >> K that of the high bits
                let field = match self.as_shift(BinaryOp::Shl, a) {
                    Some((x, j)) if j == k => self.extract(x, 0, bits - k),
                    _ if self.is_packed(a) => self.extract(a, k, bits - k),
                    _ => return None,
                };
                Some(self.sign_extend(field, bits))
            }
        }
    }

    /// A term, `term` itself or one within it, that agrees with `term` on the wanted bits.
    pub(super) fn stripped(&self, mut term: Term, wanted: u128) -> Term {
        for _ in 0..MAX_STRIPPED {
            let Node::Binary(op, a, b) = self.node(term) else { break };
            let is_idle = |idle, kept| match op {
                BinaryOp::And => wanted & !self.range(idle).known_ones() == 0,
                BinaryOp::Or | BinaryOp::Xor => wanted & self.possible_ones(idle) == 0,
                // Lower bits of a sum matter only if they can carry.
                BinaryOp::Add => {
                    let (ones, reach) = (self.possible_ones(idle), u128::MAX.unbounded_shr(wanted.leading_zeros()));
                    ones & wanted == 0 && ones & self.possible_ones(kept) & reach == 0
                }
                _ => false,
            };
            match [(b, a), (a, b)].into_iter().find(|&(idle, kept)| is_idle(idle, kept)) {
                Some((_, kept)) => term = kept,
                None => break,
            }
        }
        term
    }

    fn mask_constant(&mut self, a: Term, k: u128) -> Option<Term> {
        let bits = self.bits(a);
        // (x | y) & K = x & K, if y has none of the bits of K
        let inner = self.stripped(a, k);
        if inner != a {
            return Some(self.binary_constant(BinaryOp::And, inner, k));
        }
        // ((x | y) >> J) & K = (x >> J) & K, if y has none of the bits of K << J
        if let Some((whole, j)) = self.as_shift(BinaryOp::LShr, a) {
            let inner = self.stripped(whole, (k << j) & mask(bits));
            if inner != whole {
                let shifted = self.binary_constant(BinaryOp::LShr, inner, j.into());
                return Some(self.binary_constant(BinaryOp::And, shifted, k));
            }
        }
        // (h : l) & (2^K - 1) is its low K bits
        let width = k.trailing_ones() as u8;
        (width > 0 && k == mask(width) && self.is_packed(a)).then(|| {
            let field = self.extract(a, 0, width);
            self.zero_extend(field, bits)
        })
    }

    fn shift_right(&mut self, a: Term, k: u8) -> Option<Term> {
        let bits = self.bits(a);
        if let Some(quotient) = self.divide(a, 1 << k) {
            return Some(quotient);
        }
        // (x << K) >> K = x & (-1 >> K)
        if let Some((x, _)) = self.as_shift(BinaryOp::Shl, a).filter(|&(_, j)| j == k) {
            return Some(self.binary_constant(BinaryOp::And, x, mask(bits - k)));
        }
        // (x | y) >> K = x >> K, if y is below 2^K
        let inner = self.stripped(a, mask(bits) & !mask(k));
        if inner != a {
            return Some(self.binary_constant(BinaryOp::LShr, inner, k.into()));
        }
        // (h : l) >> K is its high bits
        self.is_packed(a).then(|| {
            let field = self.extract(a, k, bits - k);
            self.zero_extend(field, bits)
        })
    }

    /// (zext(h) << K) | l = zext(h : l), if l is below 2^K
    fn pack(&mut self, shifted: Term, low: Term) -> Option<Term> {
        let bits = self.bits(low);
        let (extended, k) = self.as_shift(BinaryOp::Shl, shifted)?;
        let Node::ZeroExtend(high) = self.node(extended) else { return None };
        (k > 0 && self.bits(high) <= bits - k && self.range(low).max() <= mask(k)).then(|| {
            let low = self.extract(low, 0, k);
            let both = self.concat(high, low);
            self.zero_extend(both, bits)
        })
    }

    fn is_packed(&self, term: Term) -> bool {
        let source = if let Node::ZeroExtend(source) = self.node(term) { source } else { term };
        matches!(self.node(source), Node::Concat(..))
    }
}
