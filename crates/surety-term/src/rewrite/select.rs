//! Selects, and operations on trees of selects whose leaves are constants.

use crate::{BinaryOp, Node, Term, Terms, TestOp};

/// The most leaves that an operation is pushed to.
const MAX_LEAVES: u8 = 32;

impl Terms {
    pub(super) fn rewrite_select(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        // !c ? a : b = c ? b : a
        let literal = self.literal(condition);
        if literal.negated {
            return Some(self.select(literal.term, b, a));
        }
        if self.bits(a) == 1 {
            return Some(self.select_bit(condition, a, b));
        }
        // a == b ? a : b = b
        if let Node::Test(TestOp::Eq, x, y) = self.node(condition)
            && ((x, y) == (a, b) || (x, y) == (b, a))
        {
            return Some(b);
        }
        // c ? (d ? x : y) : b = c ? x : b, if c implies d; and likewise for !d and for the other arm
        let [then, otherwise] = [(a, literal), (b, !literal)].map(|(arm, given)| match self.node(arm) {
            Node::Select(inner, x, _) if self.implies(given, self.literal(inner)) => x,
            Node::Select(inner, _, y) if self.implies(given, !self.literal(inner)) => y,
            _ => arm,
        });
        if (then, otherwise) != (a, b) {
            return Some(self.select(condition, then, otherwise));
        }
        // c ? a : (d ? a : y) = (c | d) ? a : y
        if let Some((inner, y)) = self.choice_of(b, a) {
            let either = self.or(condition, inner);
            return Some(self.select(either, a, y));
        }
        // c ? (d ? b : x) : b = (c & !d) ? x : b
        let (inner, x) = self.choice_of(a, b)?;
        let not_inner = self.not(inner);
        let both = self.and(condition, not_inner);
        Some(self.select(both, x, b))
    }

    /// (c ? x : y) == b is c ? x == b : y == b, if that decides an arm
    pub(super) fn equal_by_arms(&mut self, select: Term, b: Term) -> Option<Term> {
        let Node::Select(condition, x, y) = self.node(select) else { return None };
        let decided = |arm| arm == b || (self.as_constant(b).is_some() && self.never(TestOp::Eq, arm, b));
        (decided(x) || decided(y)).then(|| {
            let (then, otherwise) = (self.eq(x, b), self.eq(y, b));
            self.select(condition, then, otherwise)
        })
    }

    /// f(c ? x : y) = c ? f(x) : f(y), if every leaf of every operand is a constant
    pub(super) fn push_to_leaves(&mut self, node: Node, bits: u8) -> Option<Term> {
        // Two trees on different conditions multiply, which pays only where a three-way comparison may be at work.
        let max_product = match node {
            Node::Select(..) => return None,
            Node::Test(..) => 16,
            Node::Binary(BinaryOp::Sub, ..) => 4,
            _ => 0,
        };
        let (mut first, mut product, mut same_condition) = (None, 1, true);
        for operand in node.operands() {
            let leaves = self.constant_leaves(operand).filter(|&leaves| leaves <= MAX_LEAVES)?;
            if let Node::Select(condition, ..) = self.node(operand) {
                same_condition &= *first.get_or_insert(condition) == condition;
                product *= u32::from(leaves);
            }
        }
        let condition = first.filter(|_| same_condition || product <= max_product)?;
        let [then, otherwise] = [true, false].map(|taken| {
            let arm = node.map(|operand| match self.node(operand) {
                Node::Select(inner, x, y) if inner == condition => {
                    if taken {
                        x
                    } else {
                        y
                    }
                }
                _ => operand,
            });
            self.build(arm, bits)
        });
        Some(self.select(condition, then, otherwise))
    }

    /// c ? a : b = (c & a) | (!c & b)
    fn select_bit(&mut self, condition: Term, a: Term, b: Term) -> Term {
        if a == Term::TRUE {
            return self.or(condition, b);
        }
        if b == Term::FALSE {
            return self.and(condition, a);
        }
        let unless = self.not(condition);
        if b == Term::TRUE {
            return self.or(unless, a);
        }
        let (then, otherwise) = (self.and(condition, a), self.and(unless, b));
        self.or(then, otherwise)
    }

    /// If `select` has `arm` as an arm: the condition for taking it, and the other arm.
    fn choice_of(&mut self, select: Term, arm: Term) -> Option<(Term, Term)> {
        match self.node(select) {
            Node::Select(condition, x, y) if x == arm => Some((condition, y)),
            Node::Select(condition, x, y) if y == arm => Some((self.not(condition), x)),
            _ => None,
        }
    }
}
