//! Terms as text, for logs and test failures.

use std::fmt::{self, Display, Formatter};

use crate::{Node, Term, Terms};

/// Operations beyond this many print as their index, since a term written as a tree can be exponentially long.
const MAX_OPERATIONS: u32 = 200;

impl Terms {
    /// Writes a term as in `(ULt (Add v0 1) v1)`.
    pub fn display(&self, term: Term) -> impl Display {
        Shown { terms: self, term }
    }
}

struct Shown<'a> {
    terms: &'a Terms,
    term: Term,
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_term(out, self.terms, self.term, &mut { MAX_OPERATIONS })
    }
}

fn write_term(out: &mut Formatter<'_>, terms: &Terms, term: Term, room: &mut u32) -> fmt::Result {
    let (node, bits) = (terms.node(term), terms.bits(term));
    match node {
        Node::Constant(id) => {
            let value = terms.constant_value(id);
            return if value < 1 << 16 { write!(out, "{value}") } else { write!(out, "{value:#x}") };
        }
        Node::Variable(index) => return write!(out, "v{index}"),
        _ if *room == 0 => return write!(out, "t{}", term.index()),
        Node::Unary(op, _) => write!(out, "({op:?}"),
        Node::Binary(op, ..) => write!(out, "({op:?}"),
        Node::Test(op, ..) => write!(out, "({op:?}"),
        Node::Select(..) => write!(out, "(Select"),
        Node::Extract { low, .. } => write!(out, "(Extract:{low}..{}", low + bits),
        Node::Concat(..) => write!(out, "(Concat"),
        Node::ZeroExtend(_) => write!(out, "(ZeroExtend:{bits}"),
        Node::SignExtend(_) => write!(out, "(SignExtend:{bits}"),
        Node::Float(op, _) => write!(out, "(Float{op:?}"),
        Node::Convert(conversion, _) => write!(out, "({conversion:?}:{bits}"),
    }?;
    *room -= 1;
    let used = if let Node::Float(op, _) = node { op.arity() } else { usize::MAX };
    for operand in node.operands().take(used) {
        out.write_str(" ")?;
        write_term(out, terms, operand, room)?;
    }
    out.write_str(")")
}
