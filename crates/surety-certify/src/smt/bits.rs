//! Values as bit-vectors, which can say nearly everything, but are slow on wide products and quotients.

use surety_term::{BinaryOp, Node, TestOp, UnaryOp};

use super::{Language, Limit, Logic, Operand, floats, ones};

#[derive(Default)]
pub(super) struct BitVectors {
    has_floats: bool,
}

impl Language for BitVectors {
    fn sort(&self, bits: u8) -> String {
        format!("(_ BitVec {bits})")
    }

    fn constant(&self, bits: u8, value: u128) -> String {
        word(bits, value)
    }

    fn domain(&self, _: &str, _: u8) -> Option<String> {
        None
    }

    fn operation(&mut self, node: Node, bits: u8, operands: &[Operand]) -> Option<String> {
        let (a, from) = (&operands[0].name, operands[0].bits);
        let b = &operands.get(1).unwrap_or(&operands[0]).name;
        self.has_floats |= matches!(node, Node::Float(..) | Node::Convert(..));
        Some(match node {
            Node::Unary(op, _) => unary(op, bits, a),
            Node::Binary(op, ..) => format!("({} {a} {b})", binary(op)),
            Node::Test(op, ..) => bit(&test(op, from, a, b)),
            Node::Select(..) => format!("(ite (= {a} #b1) {b} {})", operands[2].name),
            Node::Extract { low, .. } => format!("((_ extract {} {low}) {a})", low + (bits - 1)),
            Node::Concat(..) => format!("(concat {a} {b})"),
            Node::ZeroExtend(_) => format!("((_ zero_extend {}) {a})", bits - from),
            Node::SignExtend(_) => format!("((_ sign_extend {}) {a})", bits - from),
            Node::Float(op, _) => floats::operation(op, operands)?,
            Node::Convert(conversion, _) => floats::conversion(conversion, &operands[0], bits),
            Node::Constant(_) | Node::Variable(_) => return None,
        })
    }

    fn limit(&self, name: &str, bits: u8, limit: Limit) -> Option<String> {
        let word = |value| word(bits, value);
        Some(match limit {
            Limit::Exactly(value) => format!("(= {name} {})", word(value)),
            Limit::AtLeast(min) => format!("(bvuge {name} {})", word(min)),
            Limit::AtMost(max) => format!("(bvule {name} {})", word(max)),
            Limit::Signed(min, max) => {
                format!("(bvsge {name} {})(bvsle {name} {})", word(min as u128), word(max as u128))
            }
            Limit::Bits { mask, value } => format!("(= (bvand {name} {}) {})", word(mask), word(value)),
        })
    }

    fn helpers(&self) -> (&str, &str) {
        ("", "")
    }

    fn logic(&self) -> Logic {
        if self.has_floats { Logic::Floats } else { Logic::Bits }
    }
}

pub(super) fn word(bits: u8, value: u128) -> String {
    format!("(_ bv{} {bits})", value & ones(bits))
}

pub(super) fn bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn unary(op: UnaryOp, bits: u8, a: &str) -> String {
    let bit_at = |at: u8| format!("((_ extract {at} {at}) {a})");
    let zeros_before = |position: &dyn Fn(u8) -> u8| {
        let choice = |count: u8| format!("(ite (= {} #b1) {} ", bit_at(position(count)), word(bits, count.into()));
        (0..bits).map(choice).collect::<String>() + &word(bits, bits.into()) + &")".repeat(bits.into())
    };
    match op {
        UnaryOp::Not => format!("(bvnot {a})"),
        UnaryOp::CountOnes => {
            // A sum in just enough bits is a far smaller circuit.
            let width = bits.ilog2() as u8 + 1;
            let addends: String =
                (0..bits).map(|at| format!("((_ zero_extend {}) {})", width - 1, bit_at(at))).collect();
            format!("((_ zero_extend {}) (bvadd {} {addends}))", bits - width, word(width, 0))
        }
        UnaryOp::LeadingZeros => zeros_before(&|count| bits - 1 - count),
        UnaryOp::TrailingZeros => zeros_before(&|count| count),
    }
}

fn binary(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "bvadd",
        BinaryOp::Sub => "bvsub",
        BinaryOp::Mul => "bvmul",
        BinaryOp::UDiv => "bvudiv",
        BinaryOp::SDiv => "bvsdiv",
        BinaryOp::URem => "bvurem",
        BinaryOp::SRem => "bvsrem",
        BinaryOp::And => "bvand",
        BinaryOp::Or => "bvor",
        BinaryOp::Xor => "bvxor",
        BinaryOp::Shl => "bvshl",
        BinaryOp::LShr => "bvlshr",
        BinaryOp::AShr => "bvashr",
    }
}

fn test(op: TestOp, bits: u8, a: &str, b: &str) -> String {
    let does_not_fit = |operation: &str, extension: &str, room: u8| {
        let widen = format!("(_ {extension}_extend {room})");
        let narrow = format!("((_ extract {} 0) exact)", bits - 1);
        format!("(let ((exact ({operation} ({widen} {a}) ({widen} {b})))) (distinct exact ({widen} {narrow})))")
    };
    match op {
        TestOp::Eq => format!("(= {a} {b})"),
        TestOp::ULt => format!("(bvult {a} {b})"),
        TestOp::SLt => format!("(bvslt {a} {b})"),
        TestOp::UAddOverflows => does_not_fit("bvadd", "zero", 1),
        TestOp::SAddOverflows => does_not_fit("bvadd", "sign", 1),
        TestOp::SSubOverflows => does_not_fit("bvsub", "sign", 1),
        TestOp::UMulOverflows => does_not_fit("bvmul", "zero", bits),
        TestOp::SMulOverflows => does_not_fit("bvmul", "sign", bits),
    }
}
