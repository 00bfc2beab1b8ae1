//! Pairs of comparisons on the same operands. These turn a three-way comparison back into a plain one.

use super::interval::{Check, Values};
use super::shapes::Literal;
use crate::{Node, Term, Terms, TestOp};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const ANY: u8 = LESS | EQUAL | GREATER;

/// The outcomes that a condition allows for the comparison of two terms.
#[derive(Clone, Copy)]
struct Relation {
    operands: (Term, Term),
    /// `ULt` or `SLt`, or `Eq` if the outcomes are the same in both orders.
    order: TestOp,
    outcomes: u8,
}

impl Terms {
    /// `a & b` as at most one test, if both are comparisons and that is possible.
    pub(super) fn conjoin_comparisons(&mut self, a: Literal, b: Literal) -> Option<Term> {
        if let Some(check) = self.common_check(a, b) {
            return Some(self.check_term(check));
        }
        let Relation { operands: (x, y), order, outcomes } = self.common_relation(a, b)?;
        let negated = outcomes.count_ones() > 1;
        let term = match if negated { outcomes ^ ANY } else { outcomes } {
            LESS => self.test(order, x, y),
            EQUAL => self.eq(x, y),
            GREATER => self.test(order, y, x),
            _ => Term::FALSE,
        };
        Some(self.not_if(negated, term))
    }

    pub(super) fn comparison_implies(&self, a: Literal, b: Literal) -> bool {
        self.common_check(a, !b) == Some(Check::Decided(false))
            || self.common_relation(a, !b).is_some_and(|both| both.outcomes == 0)
    }

    /// `a & b`, where both compare one term with constants.
    fn common_check(&self, a: Literal, b: Literal) -> Option<Check> {
        let (Node::Test(a_op, x, j), Node::Test(b_op, y, k)) = (self.node(a.term), self.node(b.term)) else {
            return None;
        };
        if x != y {
            return None;
        }
        let values = |op, k, negated| Some(Values::passing(op, self.bits(x), self.as_constant(k)?)?.flip_if(negated));
        let parts = values(a_op, j, a.negated)?.intersection(values(b_op, k, b.negated)?);
        let signed = a_op == TestOp::SLt || b_op == TestOp::SLt;
        match parts.map(|part| self.single_check(x, part, signed)) {
            [check, Some(Check::Decided(false))] | [Some(Check::Decided(false)), check] => check,
            _ => None,
        }
    }

    fn common_relation(&self, a: Literal, b: Literal) -> Option<Relation> {
        let (a, b) = (self.relation(a)?, self.relation(b)?);
        let order = if a.order == TestOp::Eq { b.order } else { a.order };
        let comparable = a.operands == b.operands && (b.order == order || b.order == TestOp::Eq);
        comparable.then_some(Relation { order, outcomes: a.outcomes & b.outcomes, ..a })
    }

    fn relation(&self, literal: Literal) -> Option<Relation> {
        let Node::Test(order, a, b) = self.node(literal.term) else { return None };
        let outcomes = match order {
            TestOp::Eq => EQUAL,
            TestOp::ULt | TestOp::SLt if a < b => LESS,
            TestOp::ULt | TestOp::SLt => GREATER,
            _ => return None,
        };
        let outcomes = if literal.negated { outcomes ^ ANY } else { outcomes };
        Some(Relation { operands: (a.min(b), a.max(b)), order, outcomes })
    }
}
