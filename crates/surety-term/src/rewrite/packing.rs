//! Extraction, concatenation and extension: values taken apart and put together again. `h : l` is a concatenation.

use crate::concrete::{mask, signed_limits};
use crate::{BinaryOp, Node, Term, Terms, UnaryOp};

impl Terms {
    pub(super) fn rewrite_extract(&mut self, value: Term, low: u8, bits: u8) -> Option<Term> {
        // (x | y)[field] = x[field], if y has no bit there
        let inner = self.stripped(value, mask(bits) << low);
        if inner != value {
            return Some(self.extract(inner, low, bits));
        }
        match self.node(value) {
            Node::Extract { value: whole, low: offset } => Some(self.extract(whole, offset + low, bits)),
            Node::Concat(high, rest) => {
                let split = self.bits(rest);
                Some(match () {
                    _ if low >= split => self.extract(high, low - split, bits),
                    _ if low + bits <= split => self.extract(rest, low, bits),
                    _ => {
                        let (high, rest) =
                            (self.extract(high, 0, low + bits - split), self.extract(rest, low, split - low));
                        self.concat(high, rest)
                    }
                })
            }
            Node::ZeroExtend(x) => self.zero_padded_field(x, low.into(), bits),
            Node::SignExtend(x) => Some(self.sign_padded_field(x, low.into(), bits)),
            // (x << K)[low..] = x[low - K..], and likewise to the right
            Node::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), ..) => {
                let (x, k) = self.as_shift(op, value)?;
                match op {
                    BinaryOp::LShr => self.zero_padded_field(x, u32::from(low) + u32::from(k), bits),
                    BinaryOp::AShr => Some(self.sign_padded_field(x, u32::from(low) + u32::from(k), bits)),
                    _ if low >= k => Some(self.extract(x, low - k, bits)),
                    _ => (low == 0 && self.has_field(x, 0, bits)).then(|| {
                        let field = self.extract(x, 0, bits);
                        self.binary_constant(op, field, k.min(bits).into())
                    }),
                }
            }
            // (x op y)[field] = x[field] op y[field], for bitwise operations and the low bits of sums and products
            node @ (Node::Unary(UnaryOp::Not, _) | Node::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..)) => {
                self.extract_operands(node, low, bits)
            }
            node @ Node::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) if low == 0 => {
                self.extract_operands(node, low, bits)
            }
            // (c ? x : y)[field] = c ? x[field] : y[field]
            Node::Select(condition, x, y) => {
                (self.has_field(x, low, bits) && self.has_field(y, low, bits)).then(|| {
                    let [x, y] = [x, y].map(|arm| self.extract(arm, low, bits));
                    self.select(condition, x, y)
                })
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_concat(&mut self, high: Term, low: Term) -> Option<Term> {
        let bits = self.bits(high) + self.bits(low);
        // 0 : l = zext(l)
        if self.as_constant(high) == Some(0) {
            return Some(self.zero_extend(low, bits));
        }
        if let Some(joined) = self.rejoin(high, low) {
            return Some(joined);
        }
        // zext(h) : l = zext(h : l)
        if let Node::ZeroExtend(source) = self.node(high) {
            let joined = self.concat(source, low);
            return Some(self.zero_extend(joined, bits));
        }
        // (h : m) : l = h : (m : l) and the reverse, if the new pair joins
        if let Node::Concat(top, middle) = self.node(high)
            && let Some(joined) = self.rejoin(middle, low)
        {
            return Some(self.concat(top, joined));
        }
        if let Node::Concat(middle, bottom) = self.node(low)
            && let Some(joined) = self.rejoin(high, middle)
        {
            return Some(self.concat(joined, bottom));
        }
        self.restore_address(high, low, bits)
    }

    pub(super) fn rewrite_zero_extend(&mut self, a: Term, bits: u8) -> Option<Term> {
        match self.node(a) {
            Node::ZeroExtend(x) => return Some(self.zero_extend(x, bits)),
            Node::Concat(high, low) => return self.restore_address(high, low, bits),
            _ => {}
        }
        // zext(x[0..n]) = x, if x is below 2^n
        if let Some(x) = self.truncated_source(a).filter(|&x| self.range(x).max() <= mask(self.bits(a))) {
            return Some(self.resize(x, bits));
        }
        (self.bits(a) == 1).then(|| self.widen_condition(a, bits, 1))
    }

    pub(super) fn rewrite_sign_extend(&mut self, a: Term, bits: u8) -> Option<Term> {
        if self.is_non_negative(a) {
            return Some(self.zero_extend(a, bits));
        }
        if let Node::SignExtend(x) = self.node(a) {
            return Some(self.sign_extend(x, bits));
        }
        // sext(x[0..n]) = x, if x fits n signed bits
        let (min, max) = signed_limits(self.bits(a));
        let fits = |&x: &Term| min <= self.range(x).signed_min() && self.range(x).signed_max() <= max;
        if let Some(x) = self.truncated_source(a).filter(fits) {
            return Some(if bits < self.bits(x) { self.extract(x, 0, bits) } else { self.sign_extend(x, bits) });
        }
        (self.bits(a) == 1).then(|| self.widen_condition(a, bits, u128::MAX))
    }

    /// K : x[0..n] = x + (K << n) at the width of x, if x is below 2^n. This is a pointer, read back byte by byte.
    fn restore_address(&mut self, high: Term, low: Term, bits: u8) -> Option<Term> {
        let (k, x) = (self.as_constant(high)?, self.truncated_source(low)?);
        (self.bits(x) == bits && self.range(x).max() <= mask(self.bits(low)))
            .then(|| self.binary_constant(BinaryOp::Add, x, k << self.bits(low)))
    }

    /// ext(c) = c ? K : 0, so that every choice among constants is a tree of selects
    fn widen_condition(&mut self, condition: Term, bits: u8, if_true: u128) -> Term {
        let [then, otherwise] = [if_true, 0].map(|value| self.constant(bits, value));
        self.select(condition, then, otherwise)
    }

    /// x[m..n] : x[l..m] = x[l..n]
    ///
    /// One of the parts may have been simplified out of that shape, so it is compared with a fresh extraction.
    fn rejoin(&mut self, high: Term, low: Term) -> Option<Term> {
        let (high_bits, low_bits) = (self.bits(high), self.bits(low));
        let bits = high_bits + low_bits;
        if self.as_constant(high).and(self.as_constant(low)).is_some() {
            return Some(self.concat(high, low));
        }
        let (whole, start) = match (self.as_field(high), self.as_field(low)) {
            (Some((a, split)), Some((b, start))) if a == b => (split == start + low_bits).then_some((a, start))?,
            (Some((whole, split)), _)
                if split >= low_bits && self.extract(whole, split - low_bits, low_bits) == low =>
            {
                (whole, split - low_bits)
            }
            (_, Some((whole, start)))
                if bits <= self.bits(whole) - start && self.extract(whole, start + low_bits, high_bits) == high =>
            {
                (whole, start)
            }
            _ => return None,
        };
        Some(self.extract(whole, start, bits))
    }

    /// A term and the position in it of bits that equal `term`. Known zeros may have been replaced by an extension.
    fn as_field(&self, term: Term) -> Option<(Term, u8)> {
        let field = if let Node::ZeroExtend(field) = self.node(term) { field } else { term };
        let Node::Extract { value, low } = self.node(field) else { return None };
        let padding = mask(self.bits(term)) & !mask(self.bits(field));
        let is_within = self.bits(term) <= self.bits(value) - low;
        (is_within && (self.possible_ones(value) >> low) & padding == 0).then_some((value, low))
    }

    fn extract_operands(&mut self, node: Node, low: u8, bits: u8) -> Option<Term> {
        node.operands().all(|operand| self.has_field(operand, low, bits)).then(|| {
            let narrow = node.map(|operand| self.extract(operand, low, bits));
            self.build(narrow, bits)
        })
    }

    /// Whether extracting these bits undoes some packing, so that moving an extraction onto `term` is a gain.
    fn has_field(&self, term: Term, low: u8, bits: u8) -> bool {
        match self.node(term) {
            Node::ZeroExtend(x) | Node::SignExtend(x) => {
                self.bits(x) <= low + bits || matches!(self.node(x), Node::Concat(..))
            }
            Node::Concat(_, rest) => self.bits(rest) == low || self.bits(rest) == low + bits,
            _ => self.constant_leaves(term).is_some(),
        }
    }

    /// Bits of `x`, with zeros above it. None if they are all zeros.
    fn zero_padded_field(&mut self, x: Term, low: u32, bits: u8) -> Option<Term> {
        let low = (low < self.bits(x).into()).then_some(low as u8)?;
        let field = self.extract(x, low, bits.min(self.bits(x) - low));
        Some(self.zero_extend(field, bits))
    }

    /// Bits of `x`, with copies of its sign above it.
    fn sign_padded_field(&mut self, x: Term, low: u32, bits: u8) -> Term {
        let low = low.min(u32::from(self.bits(x)) - 1) as u8;
        let field = self.extract(x, low, bits.min(self.bits(x) - low));
        self.sign_extend(field, bits)
    }

    fn truncated_source(&self, term: Term) -> Option<Term> {
        match self.node(term) {
            Node::Extract { value, low: 0 } => Some(value),
            _ => None,
        }
    }
}
