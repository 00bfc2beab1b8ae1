//! A function as the engine runs it: scalar registers, no phis, and blocks laid out for scheduling.
//!
//! Every value is an integer of 1 to 128 bits. Pointers are 64-bit integers, floats are their bit patterns, and
//! aggregates and vectors are split into one register for each scalar.

use crate::{Location, Name, Symbol};

/// A function, ready to run. Execution starts at instruction 0 with the arguments in `parameters`.
///
/// Blocks stand in topological order, each loop's blocks together. A loop has one backward edge, the `Jump` that is
/// its last instruction. So when the state with the lowest position always runs first, states meet at every join.
/// Only an irreducible loop has other backward edges.
#[derive(Debug, Default)]
pub struct Body {
    pub instructions: Vec<Instruction>,
    /// The source of each instruction.
    pub locations: Vec<Option<Location>>,
    pub parameters: Vec<Register>,
    /// The width of each register. Values whose lives do not overlap share a register of their width.
    pub register_bits: Vec<u8>,
    pub constants: Vec<Constant>,
    pub slots: Vec<Slot>,
    pub edges: Vec<Edge>,
    pub calls: Vec<Call>,
    pub switches: Vec<Switch>,
    /// What each `Return` gives.
    pub returns: Vec<Box<[Operand]>>,
    /// Outer loops come before those that they contain.
    pub loops: Vec<Loop>,
    /// Sorted by position: the start of every block, and the instruction after every call and `BeginSlot`.
    pub live: Vec<Live>,
    /// What some registers are called at the start of a loop.
    pub names: Vec<(Position, Register, Name)>,
    /// What each `Unsupported` stands for.
    pub unsupported: Vec<String>,
}

/// An index into [`Body::instructions`].
pub type Position = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

/// A register or, with [`Operand::CONSTANT`] set, an index into [`Body::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(pub u32);

impl Operand {
    pub const CONSTANT: u32 = 1 << 31;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Zero above its width.
    Integer {
        bits: u8,
        value: u128,
    },
    Address {
        symbol: Symbol,
        offset: i64,
    },
    /// An address within one of this call's stack slots.
    Slot {
        slot: u32,
        offset: i32,
    },
    /// `undef`, `poison`, or the contents of a promoted slot that nothing has written.
    Undefined,
}

/// Stack memory that could not be turned into registers. It starts uninitialised.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    pub align: u32,
    /// In a checked program, whether it is a variable of Rust code outside std. Such a slot lives only from a
    /// `BeginSlot` to the next `ClearSlot` or return.
    pub is_variable: bool,
    pub name: Option<Name>,
}

#[derive(Debug)]
pub struct Edge {
    pub target: Position,
    /// Made one after another.
    pub moves: Box<[(Register, Operand)]>,
    /// Whether other edges lead to the same block.
    pub joins: bool,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Box<[Operand]>,
    pub argument_bits: Box<[u8]>,
    pub results: Box<[Register]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(Symbol),
    Indirect(Operand),
}

#[derive(Debug)]
pub struct Switch {
    /// Each value with its edge, sorted by value. Cases with one target share an edge.
    pub cases: Box<[(u128, u32)]>,
    pub default: u32,
}

/// The instructions `first..=last`.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub first: Position,
    pub last: Position,
}

/// What may still be read by execution that goes on from `position`.
#[derive(Debug)]
pub struct Live {
    pub position: Position,
    pub registers: Box<[Register]>,
}

/// `bits` is the width of the operands. Fields named `edge`, `then` and `otherwise` of a terminator, and `call`,
/// `switch`, `values` and `what`, index the tables of [`Body`].
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy {
        to: Register,
        value: Operand,
    },
    Binary {
        op: BinaryOp,
        bits: u8,
        to: Register,
        left: Operand,
        right: Operand,
    },
    /// Gives one bit.
    Test {
        op: TestOp,
        bits: u8,
        to: Register,
        left: Operand,
        right: Operand,
    },
    Unary {
        op: UnaryOp,
        bits: u8,
        to: Register,
        value: Operand,
    },
    Cast {
        op: CastOp,
        from_bits: u8,
        to_bits: u8,
        to: Register,
        value: Operand,
    },
    Select {
        bits: u8,
        to: Register,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// On floats of 32 or 64 bits. Operands that `op` does not take repeat the first.
    Float {
        op: FloatOp,
        bits: u8,
        to: Register,
        operands: [Operand; 3],
    },
    /// Reads `bits` rounded up to whole bytes at `address + offset`.
    Load {
        bits: u8,
        align: u16,
        to: Register,
        address: Operand,
        offset: i32,
    },
    Store {
        bits: u8,
        align: u16,
        value: Operand,
        address: Operand,
        offset: i32,
    },
    /// The ranges may overlap. `length` has 64 bits.
    CopyMemory {
        to: Operand,
        from: Operand,
        length: Operand,
    },
    FillMemory {
        to: Operand,
        byte: Operand,
        length: Operand,
    },
    /// The slot's contents become uninitialised: its life starts or ends, or nothing will read it again.
    ClearSlot {
        slot: u32,
    },
    /// A variable starts a new life, uninitialised.
    BeginSlot {
        slot: u32,
    },
    /// Only a checked program has these. Operands that `rule` does not take repeat the first.
    Check {
        rule: Rule,
        operands: [Operand; 2],
    },
    Call {
        call: u32,
    },
    Jump {
        edge: u32,
    },
    Branch {
        condition: Operand,
        then: u32,
        otherwise: u32,
    },
    Switch {
        bits: u8,
        value: Operand,
        switch: u32,
    },
    Return {
        values: u32,
    },
    Unreachable,
    /// A construct with no translation. It ends its block, and matters only if it is reached.
    Unsupported {
        what: u32,
    },
}

/// What Rust code relies on at some point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// No bit of the operand is uninitialised.
    Initialised,
    /// The operand is true.
    Holds(Promise),
    /// The two addresses are equal, or both within one live object or at its end.
    Within,
    /// As many bytes as the second operand says are at the address, within one live object. It may be none.
    Spans,
    /// The address is a multiple of the second operand, wherever its object may lie.
    Aligned,
    /// No demand, but a notice: the code looks at those bits of an address that the second operand has set.
    Masked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Promise {
    /// An `llvm.assume`.
    Assumed,
    /// Range metadata.
    ValidValue,
    /// The same, for the result of a transmutation.
    Transmutable,
    NoOverflow,
    /// A pointer's offset fits an `isize`, and has the sign that is stated.
    ShortOffset,
    /// Two pointers are a whole number of elements apart.
    WholeElements,
    /// A float is within the integer type that it is converted to.
    Convertible,
}

/// Arithmetic wraps. A shift by the width or more is poison in LLVM, so any result will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TestOp {
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,
    UAddOverflows,
    SAddOverflows,
    SSubOverflows,
    UMulOverflows,
    SMulOverflows,
}

/// Counting the zeros of zero gives the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    /// Gives uninitialised bits some value. Only a checked program has it.
    Freeze,
}

/// Casts from floats to integers saturate, and give zero for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    ZeroExtend,
    SignExtend,
    Truncate,
    FloatToFloat,
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
}

/// Negation, absolute value and `copysign` are integer operations on the sign bit. The comparisons give one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    MulAdd,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Halves go away from zero.
    Round,
    RoundTiesEven,
    Eq,
    Lt,
    Le,
    Unordered,
}
