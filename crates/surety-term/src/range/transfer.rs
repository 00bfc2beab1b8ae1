//! Forward propagation: the range of an operation, from the ranges of its operands.

use super::Range;
use super::narrow::narrow_test;
use crate::concrete;
use crate::{BinaryOp, Conversion, Node, Term, Terms, UnaryOp};

impl Terms {
    /// The range of `term` on the inputs for which its operands lie in `operands`, in the order of [`Node::operands`].
    pub fn transfer(&self, term: Term, operands: &[Range]) -> Range {
        match self.node(term) {
            Node::Constant(_) | Node::Variable(_) => self.range(term),
            node => self.operation_range(node, self.bits(term), |position, _| operands[position]),
        }
    }

    /// `operand` gives the range of an operand from its position and its term.
    #[inline]
    pub(crate) fn operation_range(&self, node: Node, bits: u8, operand: impl Fn(usize, Term) -> Range) -> Range {
        match node {
            Node::Constant(_) | Node::Variable(_) => unreachable!("a leaf is not an operation"),
            Node::Unary(op, a) => operand(0, a).unary(op),
            Node::Binary(op, a, b) => operand(0, a).binary(op, operand(1, b)),
            Node::Test(op, a, b) => match operand(0, a).decide(op, operand(1, b)) {
                Some(outcome) => Range::constant(1, outcome.into()),
                None => Range::full(1),
            },
            Node::Select(condition, a, b) => match operand(0, condition).as_constant() {
                Some(0) => operand(2, b),
                Some(_) => operand(1, a),
                None => self.choice_range(condition, [(a, operand(1, a)), (b, operand(2, b))]),
            },
            Node::Extract { value, low } => operand(0, value).extracted(low, bits),
            Node::Concat(high, low) => operand(0, high).concatenated(operand(1, low)),
            Node::ZeroExtend(a) => operand(0, a).zero_extended(bits),
            Node::SignExtend(a) => operand(0, a).sign_extended(bits),
            Node::Convert(conversion @ (Conversion::SignedToFloat | Conversion::UnsignedToFloat), a) => {
                operand(0, a).as_floats(conversion, bits)
            }
            Node::Float(..) | Node::Convert(..) => {
                let exact = self.apply(node, bits, |position, term| operand(position, term).as_constant().ok_or(()));
                let range = |term| match node.operands().position(|each| each == term) {
                    Some(position) => operand(position, term),
                    None => self.range(term),
                };
                let exact = exact.ok().map(|value| Range::constant(bits, value));
                exact.or_else(|| self.float_node_range(node, bits, &range)).expect("the node works on floats")
            }
        }
    }

    /// Joins the arms of a select. An arm that the condition tests is narrowed first, which bounds a minimum or a clamp.
    fn choice_range(&self, condition: Term, arms: [(Term, Range); 2]) -> Range {
        let Node::Test(op, left, right) = self.node(condition) else { return arms[0].1.join(arms[1].1) };
        let range = |term| arms.iter().find(|arm| arm.0 == term).map_or_else(|| self.range(term), |arm| arm.1);
        let taken = |(arm, whole): (Term, Range), outcome| {
            if (arm != left && arm != right) || whole.as_constant().is_some() {
                return whole;
            }
            let narrowed = narrow_test(op, outcome, range(left), range(right));
            narrowed.map_or(whole, |[a, b]| if arm == left { a } else { b })
        };
        taken(arms[0], true).join(taken(arms[1], false))
    }
}

impl Range {
    /// A range that holds the operation's result for every member.
    pub fn unary(self, op: UnaryOp) -> Range {
        match op {
            UnaryOp::Not => self.complement(),
            UnaryOp::CountOnes => self.count_ones(),
            UnaryOp::LeadingZeros => self.leading_zeros(),
            UnaryOp::TrailingZeros => self.trailing_zeros(),
        }
    }

    /// A range that holds the operation's result for every pair of members.
    pub fn binary(self, op: BinaryOp, other: Range) -> Range {
        match (op, self.as_constant(), other.as_constant()) {
            (_, Some(a), Some(b)) => return Range::constant(self.bits, concrete::binary(op, self.bits, a, b)),
            (BinaryOp::And | BinaryOp::Or, None, None) if self.bits == 1 => return self,
            _ => {}
        }
        match op {
            BinaryOp::Add => self.plus(other),
            BinaryOp::Sub => self.minus(other),
            BinaryOp::Mul => self.times(other),
            BinaryOp::UDiv => self.quotient(other),
            BinaryOp::SDiv => self.signed_quotient(other),
            BinaryOp::URem => self.remainder(other),
            BinaryOp::SRem => self.signed_remainder(other),
            BinaryOp::And => self.and(other),
            BinaryOp::Or => self.or(other),
            BinaryOp::Xor => self.xor(other),
            BinaryOp::Shl => self.shifted_left(other),
            BinaryOp::LShr => self.shifted_right(other),
            BinaryOp::AShr => self.signed_shifted_right(other),
        }
    }

    /// The patterns of the floats that the members convert to.
    pub(super) fn as_floats(self, conversion: Conversion, bits: u8) -> Range {
        let convert = |value| concrete::convert(conversion, self.bits, bits, value);
        // Conversions keep order, and the patterns of floats of one sign are ordered by magnitude.
        let between = |a: u128, b: u128| Range::unsigned(bits, convert(a).min(convert(b)), convert(a).max(convert(b)));
        self.halves().map(|half| between(half.min, half.max)).reduce(Range::join).expect("a range has a member")
    }
}
