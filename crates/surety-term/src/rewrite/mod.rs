//! Simplification on construction.
//!
//! Rules are filed by topic, each with its identity as a comment. `K` stands for a constant.
//!
//! - A rule must hold for every width and every input within the variables' domains.
//! - A rule looks a bounded distance into its operands, and builds its result through the constructors.
//! - One construction may set off only so many rules. After that, nodes are stored as they are, so a reader of terms
//!   must accept every kind of node even where a rule usually removes it.

use crate::{Node, Term, Terms};

/// How deeply rules may set each other off.
const MAX_DEPTH: u32 = 48;
/// How many nodes one construction may try to rewrite.
const MAX_STEPS: u32 = 512;

/// What the construction in progress has spent on rewriting.
#[derive(Default)]
pub(crate) struct Allowance {
    depth: u32,
    steps: u32,
}

impl Terms {
    /// The simplest term found for a well-formed operation.
    pub(crate) fn make(&mut self, node: Node, bits: u8) -> Term {
        if let Ok(value) = self.apply(node, bits, |operand| self.as_constant(operand).ok_or(())) {
            return self.constant(bits, value);
        }
        let node = self.ordered(node);
        // A stored node has been through the rules already.
        if let Some(term) = self.find(node, bits) {
            return term;
        }
        let range = self.operation_range(node, bits, |_, operand| self.range(operand));
        if let Some(value) = range.as_constant() {
            return self.constant(bits, value);
        }
        if self.allowance.depth == 0 {
            self.allowance.steps = 0;
        }
        if self.allowance.depth < MAX_DEPTH && self.allowance.steps < MAX_STEPS {
            self.allowance.depth += 1;
            self.allowance.steps += 1;
            let rewritten = self.rewrite(node, bits);
            self.allowance.depth -= 1;
            if let Some(term) = rewritten {
                debug_assert_eq!(self.bits(term), bits);
                return term;
            }
        }
        self.intern(node, range)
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

    fn rewrite(&mut self, node: Node, _bits: u8) -> Option<Term> {
        use crate::{BinaryOp::*, TestOp};
        match node {
            Node::Binary(Add | Sub | Or | Xor | Shl | LShr | AShr, a, b) if self.as_constant(b) == Some(0) => Some(a),
            Node::Binary(And | Or, a, b) if a == b => Some(a),
            Node::Test(TestOp::Eq, a, b) if a == b => Some(Term::TRUE),
            _ => None,
        }
    }
}
