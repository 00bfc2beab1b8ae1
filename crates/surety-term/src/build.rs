//! The constructors. Each checks its operands' widths and gives a simplified term with the asked meaning.

use crate::concrete::check_float_width;
use crate::{BinaryOp, Conversion, FloatOp, Node, Term, Terms, TestOp, UnaryOp};

impl Terms {
    pub fn unary(&mut self, op: UnaryOp, a: Term) -> Term {
        self.make(Node::Unary(op, a), self.bits(a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        self.make(Node::Binary(op, a, b), self.common_bits(a, b))
    }

    pub fn test(&mut self, op: TestOp, a: Term, b: Term) -> Term {
        self.common_bits(a, b);
        self.make(Node::Test(op, a, b), 1)
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        assert_eq!(self.bits(condition), 1, "a condition has one bit");
        let bits = self.common_bits(then, otherwise);
        match condition {
            Term::TRUE => then,
            Term::FALSE => otherwise,
            _ if then == otherwise => then,
            _ => self.make(Node::Select(condition, then, otherwise), bits),
        }
    }

    /// The `bits` bits of `value` from bit `low` upwards.
    pub fn extract(&mut self, value: Term, low: u8, bits: u8) -> Term {
        let whole = self.bits(value);
        assert!(bits > 0 && low < whole && bits <= whole - low, "no {bits} bits at {low} in a term of {whole} bits");
        if bits == whole { value } else { self.make(Node::Extract { value, low }, bits) }
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let bits = u32::from(self.bits(high)) + u32::from(self.bits(low));
        assert!(bits <= 128, "a term has 1 to 128 bits, not {bits}");
        self.make(Node::Concat(high, low), bits as u8)
    }

    /// Widens `value` to `bits` bits in all.
    pub fn zero_extend(&mut self, value: Term, bits: u8) -> Term {
        self.extend(Node::ZeroExtend, value, bits)
    }

    /// Widens `value` to `bits` bits in all.
    pub fn sign_extend(&mut self, value: Term, bits: u8) -> Term {
        self.extend(Node::SignExtend, value, bits)
    }

    /// Truncates or zero-extends `value` to `bits` bits.
    pub fn resize(&mut self, value: Term, bits: u8) -> Term {
        if bits < self.bits(value) { self.extract(value, 0, bits) } else { self.zero_extend(value, bits) }
    }

    /// Operands beyond the operation's arity are ignored.
    pub fn float(&mut self, op: FloatOp, mut operands: [Term; 3]) -> Term {
        let first = operands[0];
        operands[op.arity()..].fill(first);
        self.common_bits(first, operands[1]);
        let bits = self.common_bits(first, operands[2]);
        check_float_width(bits);
        self.make(Node::Float(op, operands), if op.is_test() { 1 } else { bits })
    }

    pub fn convert(&mut self, conversion: Conversion, value: Term, to_bits: u8) -> Term {
        assert!((1..=128).contains(&to_bits), "a term has 1 to 128 bits, not {to_bits}");
        if !matches!(conversion, Conversion::SignedToFloat | Conversion::UnsignedToFloat) {
            check_float_width(self.bits(value));
        }
        if !matches!(conversion, Conversion::FloatToSigned | Conversion::FloatToUnsigned) {
            check_float_width(to_bits);
        }
        self.make(Node::Convert(conversion, value), to_bits)
    }

    pub fn not(&mut self, a: Term) -> Term {
        match self.node(a) {
            Node::Unary(UnaryOp::Not, inner) => inner,
            _ => self.unary(UnaryOp::Not, a),
        }
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::TRUE, other) | (other, Term::TRUE) if self.bits(other) == 1 => other,
            _ => self.binary(BinaryOp::And, a, b),
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::FALSE, other) | (other, Term::FALSE) if self.bits(other) == 1 => other,
            _ => self.binary(BinaryOp::Or, a, b),
        }
    }

    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        self.test(TestOp::Eq, a, b)
    }

    pub fn ult(&mut self, a: Term, b: Term) -> Term {
        self.test(TestOp::ULt, a, b)
    }

    pub fn ule(&mut self, a: Term, b: Term) -> Term {
        let greater = self.ult(b, a);
        self.not(greater)
    }

    pub fn slt(&mut self, a: Term, b: Term) -> Term {
        self.test(TestOp::SLt, a, b)
    }

    pub fn sle(&mut self, a: Term, b: Term) -> Term {
        let greater = self.slt(b, a);
        self.not(greater)
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Add, a, b)
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Sub, a, b)
    }

    /// `a op constant`, with the constant cut to the width of `a`.
    pub fn binary_constant(&mut self, op: BinaryOp, a: Term, constant: u128) -> Term {
        let b = self.constant(self.bits(a), constant);
        self.binary(op, a, b)
    }

    /// `a op constant`, with the constant cut to the width of `a`.
    pub fn test_constant(&mut self, op: TestOp, a: Term, constant: u128) -> Term {
        let b = self.constant(self.bits(a), constant);
        self.test(op, a, b)
    }

    /// The operation of `term` on other operands, given in the order of [`Node::operands`].
    pub fn rebuild(&mut self, term: Term, operands: &[Term]) -> Term {
        let old = self.node(term);
        let mut operands = operands.iter();
        let node = old.map(|_| *operands.next().expect("each operand has a replacement"));
        if node == old { term } else { self.build(node, self.bits(term)) }
    }

    /// Sends a node through its constructor.
    pub(crate) fn build(&mut self, node: Node, bits: u8) -> Term {
        match node {
            Node::Constant(id) => self.constant(bits, self.constant_value(id)),
            Node::Variable(index) => self.variable_term(index),
            Node::Unary(op, a) => self.unary(op, a),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Test(op, a, b) => self.test(op, a, b),
            Node::Select(condition, a, b) => self.select(condition, a, b),
            Node::Extract { value, low } => self.extract(value, low, bits),
            Node::Concat(high, low) => self.concat(high, low),
            Node::ZeroExtend(a) => self.zero_extend(a, bits),
            Node::SignExtend(a) => self.sign_extend(a, bits),
            Node::Float(op, operands) => self.float(op, operands),
            Node::Convert(conversion, a) => self.convert(conversion, a, bits),
        }
    }

    fn extend(&mut self, extension: fn(Term) -> Node, value: Term, bits: u8) -> Term {
        let from = self.bits(value);
        assert!((from..=128).contains(&bits), "a term of {from} bits cannot be extended to {bits}");
        if bits == from { value } else { self.make(extension(value), bits) }
    }

    fn common_bits(&self, a: Term, b: Term) -> u8 {
        assert_eq!(self.bits(a), self.bits(b), "operands have the same width");
        self.bits(a)
    }
}
