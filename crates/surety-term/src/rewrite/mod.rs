//! Simplification on construction.
//!
//! Rules are filed by topic, each with its identity as a comment. `K` stands for a constant.
//!
//! - A rule must hold for every width and every input within the variables' domains.
//! - A rule looks a bounded distance into its operands, and builds its result through the constructors.
//! - One construction may set off only so many rules. After that, nodes are stored as they are, so a reader of terms
//!   must accept every kind of node even where a rule usually removes it.

mod bits;
mod compare;
mod divide;
mod interval;
mod linear;
mod logic;
mod memo;
mod overflow;
mod packing;
mod relation;
mod select;
mod shapes;
mod sum;

use self::memo::Memo;
use crate::{BinaryOp, Node, Term, Terms, UnaryOp};

/// How deeply rules may set each other off.
const MAX_DEPTH: u32 = 48;
/// How many nodes one construction may try to rewrite.
const MAX_STEPS: u32 = 512;

#[derive(Default)]
pub(crate) struct Rewriter {
    /// What the construction in progress has spent.
    depth: u32,
    steps: u32,
    /// Whether it has had to store a node without trying the rules.
    was_cut_short: bool,
    memo: Memo,
}

impl Rewriter {
    /// Whether no rule is at work.
    pub fn is_idle(&self) -> bool {
        self.depth == 0
    }
}

impl Terms {
    /// The simplest term found for a well-formed operation.
    #[inline]
    pub(crate) fn make(&mut self, node: Node, bits: u8) -> Term {
        let result = self.simplest(node, bits);
        self.noted(node, bits, result)
    }

    fn simplest(&mut self, node: Node, bits: u8) -> Term {
        if let Ok(value) = self.apply(node, bits, |_, operand| self.as_constant(operand).ok_or(())) {
            return self.constant(bits, value);
        }
        let node = self.ordered(node);
        if let Some(term) = self.rewriter.memo.get(node, bits).or_else(|| self.find_irreducible(node, bits)) {
            return term;
        }
        let is_outermost = self.rewriter.depth == 0;
        if is_outermost {
            (self.rewriter.steps, self.rewriter.was_cut_short) = (0, false);
        }
        let term = self.simplify(node, bits);
        debug_assert_eq!(self.bits(term), bits);
        // An inner result that was cut short could be bettered by a construction with more left to spend.
        if is_outermost || !self.rewriter.was_cut_short {
            self.rewriter.memo.insert(node, bits, term);
        }
        term
    }

    fn simplify(&mut self, node: Node, bits: u8) -> Term {
        let range = self.operation_range(node, bits, |_, operand| self.range(operand));
        if let Some(value) = range.as_constant() {
            return self.constant(bits, value);
        }
        if self.rewriter.depth == MAX_DEPTH || self.rewriter.steps == MAX_STEPS {
            self.rewriter.was_cut_short = true;
            return self.intern(node, range);
        }
        self.rewriter.depth += 1;
        self.rewriter.steps += 1;
        let rewritten = self.rewrite(node, bits);
        self.rewriter.depth -= 1;
        rewritten.unwrap_or_else(|| {
            let term = self.intern(node, range);
            self.mark_irreducible(term);
            term
        })
    }

    /// Puts commutative operands in order of index, with a constant on the right.
    fn ordered(&self, node: Node) -> Node {
        let rank = |term| (matches!(self.node(term), Node::Constant(_)), term);
        match node {
            Node::Binary(op, a, b) if op.is_commutative() && rank(a) > rank(b) => Node::Binary(op, b, a),
            Node::Test(op, a, b) if op.is_commutative() && rank(a) > rank(b) => Node::Test(op, b, a),
            Node::Float(op, [a, b, c]) if op.is_commutative() && rank(a) > rank(b) => {
                Node::Float(op, [b, a, if op.arity() == 3 { c } else { b }])
            }
            _ => node,
        }
    }

    fn rewrite(&mut self, node: Node, bits: u8) -> Option<Term> {
        if let Some(term) = self.push_to_leaves(node, bits) {
            return Some(term);
        }
        match node {
            Node::Unary(UnaryOp::Not, a) => self.rewrite_not(a),
            Node::Binary(op, a, b) => self.rewrite_binary(op, a, b),
            Node::Test(op, a, b) => self.rewrite_test(op, a, b),
            Node::Select(condition, a, b) => self.rewrite_select(condition, a, b),
            Node::Extract { value, low } => self.rewrite_extract(value, low, bits),
            Node::Concat(high, low) => self.rewrite_concat(high, low),
            Node::ZeroExtend(a) => self.rewrite_zero_extend(a, bits),
            Node::SignExtend(a) => self.rewrite_sign_extend(a, bits),
            _ => None,
        }
    }

    fn rewrite_binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        match op {
            // On one bit, sums are exclusive or and products are and.
            BinaryOp::Add | BinaryOp::Sub if self.bits(a) == 1 => Some(self.binary(BinaryOp::Xor, a, b)),
            BinaryOp::Mul if self.bits(a) == 1 => Some(self.and(a, b)),
            BinaryOp::Add => self.rewrite_add(a, b),
            BinaryOp::Sub => self.rewrite_sub(a, b),
            BinaryOp::Mul => self.rewrite_mul(a, b),
            BinaryOp::UDiv => self.rewrite_quotient(a, b),
            BinaryOp::URem => self.rewrite_remainder(a, b),
            BinaryOp::SDiv | BinaryOp::SRem => self.rewrite_signed_division(op, a, b),
            BinaryOp::And | BinaryOp::Or => self.rewrite_mask(op, a, b).or_else(|| self.rewrite_junction(op, a, b)),
            BinaryOp::Xor => self.rewrite_xor(a, b),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => self.rewrite_shift(op, a, b),
        }
    }
}
