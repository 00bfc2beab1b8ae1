//! Not, and, or and exclusive or, as Boolean algebra on any width.
//!
//! Each rule is written for and. It serves or as well, since a | b = !(!a & !b).

use super::shapes::Literal;
use crate::concrete::mask;
use crate::{BinaryOp, Term, Terms};

impl Terms {
    pub(super) fn rewrite_not(&mut self, a: Term) -> Option<Term> {
        // !!x = x
        let literal = self.literal(a);
        literal.negated.then_some(literal.term)
    }

    pub(super) fn rewrite_junction(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let dual = op == BinaryOp::Or;
        let [a, b] = [a, b].map(|term| self.literal(term).negated_if(dual));
        for (a, b) in [(a, b), (b, a)] {
            // a & b = a, if a implies b
            if self.implies(a, b) {
                return Some(self.literal_term(a.negated_if(dual)));
            }
        }
        // a & b = 0, if a implies !b
        if self.implies(a, !b) {
            return Some(self.constant(self.bits(a.term), if dual { u128::MAX } else { 0 }));
        }
        if let Some(both) = self.conjoin_comparisons(a, b) {
            return Some(self.not_if(dual, both));
        }
        [(a, b), (b, a)].into_iter().find_map(|(a, b)| self.factor(dual, a, b).or_else(|| self.reduce(dual, a, b)))
    }

    pub(super) fn rewrite_xor(&mut self, a: Term, b: Term) -> Option<Term> {
        let bits = self.bits(a);
        match self.as_constant(b) {
            // x ^ 0 = x
            Some(0) => return Some(a),
            // x ^ -1 = !x
            Some(k) if k == mask(bits) => return Some(self.not(a)),
            // (x ^ J) ^ K = x ^ (J ^ K)
            Some(k) => {
                let (x, j) = self.as_binary_constant(BinaryOp::Xor, a)?;
                return Some(self.binary_constant(BinaryOp::Xor, x, j ^ k));
            }
            None => {}
        }
        let (left, right) = (self.literal(a), self.literal(b));
        // x ^ x = 0 and x ^ !x = -1
        if left.term == right.term {
            return Some(self.constant(bits, if left == right { 0 } else { u128::MAX }));
        }
        // (x ^ y) ^ y = x
        if let Some(x) = self.other_operand(BinaryOp::Xor, a, b).or_else(|| self.other_operand(BinaryOp::Xor, b, a)) {
            return Some(x);
        }
        // a ^ b = a ? !b : b
        if bits == 1 {
            let not_b = self.not(b);
            return Some(self.select(a, not_b, b));
        }
        // x ^ y = x | y, if they share no bit
        (self.possible_ones(a) & self.possible_ones(b) == 0).then(|| self.or(a, b))
    }

    /// Whether every bit of `a` is seen to be set in `b` too.
    pub(super) fn implies(&self, a: Literal, b: Literal) -> bool {
        self.implies_within(2, a, b) || self.comparison_implies(a, b)
    }

    fn implies_within(&self, depth: u32, a: Literal, b: Literal) -> bool {
        if a.term == b.term || depth == 0 {
            return a == b;
        }
        // p & q implies what p or q does, and p | q what both do. Contraposition takes `b` apart in the same way.
        [(a, b), (!b, !a)].into_iter().any(|(a, b)| {
            let follows = |part| self.implies_within(depth - 1, part, b);
            self.conjuncts(a).is_some_and(|parts| parts.into_iter().any(follows))
                || self.disjuncts(a).is_some_and(|parts| parts.into_iter().all(follows))
        })
    }

    /// (p | q) & (p | r) = p | (q & r). With r = !q, this undoes a branch whose sides were merged.
    fn factor(&mut self, dual: bool, a: Literal, b: Literal) -> Option<Term> {
        let [p, q] = self.disjuncts(a)?;
        let (shared, q, r) =
            [(p, q), (q, p)].into_iter().find_map(|(p, q)| Some((p, q, self.cofactor(dual, b, p)?)))?;
        let rest = self.conjoin(dual, q, r);
        let shared = self.literal_term(shared.negated_if(dual));
        Some(if dual { self.and(shared, rest) } else { self.or(shared, rest) })
    }

    /// `r`, where `whole` is `p | r`. It is `s | t` if `whole` is `(p | s) | t`, as after a second branch.
    fn cofactor(&mut self, dual: bool, whole: Literal, p: Literal) -> Option<Literal> {
        let beside = |[x, y]: [Literal; 2]| (x == p).then_some(y).or((y == p).then_some(x));
        let [x, y] = self.disjuncts(whole)?;
        beside([x, y]).or_else(|| {
            let (s, t) = [(x, y), (y, x)].into_iter().find_map(|(x, y)| Some((beside(self.disjuncts(x)?)?, y)))?;
            let either = self.conjoin(!dual, !s, !t);
            Some(self.literal(either).negated_if(dual))
        })
    }

    /// Simplifies the parts of `b`, given `a`.
    fn reduce(&mut self, dual: bool, a: Literal, b: Literal) -> Option<Term> {
        if let Some([p, q]) = self.disjuncts(b) {
            // a & (p | q) = a & q, if a implies !p
            let (_, kept) = [(p, q), (q, p)].into_iter().find(|&(p, _)| self.implies(a, !p))?;
            return Some(self.conjoin(dual, a, kept));
        }
        let [p, q] = self.conjuncts(b)?;
        // a & (p & q) = (a & p) & q, if a & p is one comparison
        let (both, q) = [(p, q), (q, p)].into_iter().find_map(|(p, q)| Some((self.conjoin_comparisons(a, p)?, q)))?;
        Some(self.conjoin(dual, self.literal(both), q))
    }

    /// `a & b`, or its complement `!a | !b` if `dual`.
    fn conjoin(&mut self, dual: bool, a: Literal, b: Literal) -> Term {
        let [a, b] = [a, b].map(|literal| self.literal_term(literal.negated_if(dual)));
        if dual { self.or(a, b) } else { self.and(a, b) }
    }

    fn conjuncts(&self, literal: Literal) -> Option<[Literal; 2]> {
        let (a, b) = self.as_binary(if literal.negated { BinaryOp::Or } else { BinaryOp::And }, literal.term)?;
        Some([a, b].map(|term| self.literal(term).negated_if(literal.negated)))
    }

    fn disjuncts(&self, literal: Literal) -> Option<[Literal; 2]> {
        self.conjuncts(!literal).map(|parts| parts.map(|part| !part))
    }

    fn literal_term(&mut self, literal: Literal) -> Term {
        self.not_if(literal.negated, literal.term)
    }
}
