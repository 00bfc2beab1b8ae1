//! The operations that terms are made of.

/// An index into [`Terms`](crate::Terms). Indices are dense, and operands have lower indices than their users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Term(u32);

/// Where a constant's value is stored. Read it with [`Terms::as_constant`](crate::Terms::as_constant).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ConstantId(pub(crate) u32);

/// A term's operation and operands. The width of the result is stored beside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Constant(ConstantId),
    /// An input, by its dense index.
    Variable(u32),
    Unary(UnaryOp, Term),
    Binary(BinaryOp, Term, Term),
    Test(TestOp, Term, Term),
    /// A condition, the value if it holds, and the value if it does not.
    Select(Term, Term, Term),
    Extract {
        value: Term,
        low: u8,
    },
    /// The high part, then the low part.
    Concat(Term, Term),
    ZeroExtend(Term),
    SignExtend(Term),
    /// Unused operands repeat the first.
    Float(FloatOp, [Term; 3]),
    Convert(Conversion, Term),
}

/// An operation whose result is as wide as its operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum UnaryOp {
    Not,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// A total, wrapping operation. Division by zero and wide shifts have SMT-LIB's meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

/// A condition on two operands of one width.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TestOp {
    Eq,
    ULt,
    SLt,
    UAddOverflows,
    SAddOverflows,
    SSubOverflows,
    UMulOverflows,
    SMulOverflows,
}

/// An IEEE 754 operation that rounds to nearest, ties to even. A NaN result is the canonical quiet NaN.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// The remainder of truncating division, as Rust's `%`.
    Rem,
    MulAdd,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, with ties away from zero.
    Round,
    RoundTiesEven,
    Eq,
    Lt,
    Le,
    Unordered,
}

/// A conversion with the meaning of Rust's `as`: floats saturate to integers, and NaN becomes zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Conversion {
    FloatToFloat,
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    #[inline]
    pub const fn index(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn from_index(index: u32) -> Term {
        Term(index)
    }
}

impl Node {
    /// The operands in the order they are written. A float operation always has three.
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Term> {
        let (operands, count) = match self {
            Node::Constant(_) | Node::Variable(_) => ([Term::FALSE; 3], 0),
            Node::Unary(_, a)
            | Node::Extract { value: a, .. }
            | Node::ZeroExtend(a)
            | Node::SignExtend(a)
            | Node::Convert(_, a) => ([a; 3], 1),
            Node::Binary(_, a, b) | Node::Test(_, a, b) | Node::Concat(a, b) => ([a, b, b], 2),
            Node::Select(condition, a, b) => ([condition, a, b], 3),
            Node::Float(_, operands) => (operands, 3),
        };
        operands.into_iter().take(count)
    }

    /// The same operation with each operand replaced, in order.
    pub(crate) fn map(self, mut replace: impl FnMut(Term) -> Term) -> Node {
        match self {
            Node::Constant(_) | Node::Variable(_) => self,
            Node::Unary(op, a) => Node::Unary(op, replace(a)),
            Node::Binary(op, a, b) => Node::Binary(op, replace(a), replace(b)),
            Node::Test(op, a, b) => Node::Test(op, replace(a), replace(b)),
            Node::Select(condition, a, b) => Node::Select(replace(condition), replace(a), replace(b)),
            Node::Extract { value, low } => Node::Extract { value: replace(value), low },
            Node::Concat(high, low) => Node::Concat(replace(high), replace(low)),
            Node::ZeroExtend(a) => Node::ZeroExtend(replace(a)),
            Node::SignExtend(a) => Node::SignExtend(replace(a)),
            Node::Float(op, operands) => Node::Float(op, operands.map(replace)),
            Node::Convert(conversion, a) => Node::Convert(conversion, replace(a)),
        }
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }
}

impl TestOp {
    pub fn is_commutative(self) -> bool {
        !matches!(self, Self::ULt | Self::SLt | Self::SSubOverflows)
    }
}

impl FloatOp {
    /// How many of the three operands are used.
    pub fn arity(self) -> usize {
        match self {
            Self::Sqrt | Self::Floor | Self::Ceil | Self::Trunc | Self::Round | Self::RoundTiesEven => 1,
            Self::MulAdd => 3,
            _ => 2,
        }
    }

    /// Whether the result is a condition rather than a float.
    pub fn is_test(self) -> bool {
        matches!(self, Self::Eq | Self::Lt | Self::Le | Self::Unordered)
    }

    /// Whether the first two operands may change places.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::MulAdd | Self::Eq | Self::Unordered)
    }
}
