//! Values as the integers that their bits spell, which suits sums, products and quotients of any width.

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, TestOp, UnaryOp};

use super::{Language, Limit, Logic, Operand, ones};
use crate::problem::Problem;

#[derive(Default)]
pub(super) struct Integers {
    /// The number of each division by an unknown, so that its quotient and remainder belong together.
    divisions: FxHashMap<(String, String), usize>,
    declarations: String,
    definitions: String,
    is_nonlinear: bool,
    /// The low bits of a product are the same either way, but Z3 needs the reading in which it does not wrap.
    multiplies_signed: bool,
}

/// A mask with more runs of ones is left to bit-vectors.
const MOST_RUNS: usize = 2;

impl Language for Integers {
    fn sort(&self, _: u8) -> String {
        "Int".to_owned()
    }

    fn constant(&self, _: u8, value: u128) -> String {
        value.to_string()
    }

    fn domain(&self, name: &str, bits: u8) -> Option<String> {
        Some(format!("(<= 0 {name} {})", ones(bits)))
    }

    fn operation(&mut self, node: Node, bits: u8, operands: &[Operand]) -> Option<String> {
        let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
        Some(match node {
            Node::Unary(UnaryOp::Not, _) if bits == 1 => format!("(ite (= {} 1) 0 1)", a.name),
            Node::Unary(UnaryOp::Not, _) => format!("(- {} {})", ones(bits), a.name),
            Node::Binary(op, ..) => self.binary(op, a, b)?,
            Node::Test(op, ..) => format!("(ite {} 1 0)", self.test(op, a, b)),
            Node::Select(..) => format!("(ite (= {} 1) {} {})", a.name, b.name, operands[2].name),
            Node::Extract { low, .. } => field(&a.name, low, bits),
            Node::Concat(..) => format!("(+ (* {} {}) {})", power(b.bits), a.name, b.name),
            Node::ZeroExtend(_) => a.name.clone(),
            Node::SignExtend(_) => wrapped_once(&signed(a), bits),
            Node::Unary(..) | Node::Float(..) | Node::Convert(..) | Node::Constant(_) | Node::Variable(_) => {
                return None;
            }
        })
    }

    fn limit(&self, name: &str, bits: u8, limit: Limit) -> Option<String> {
        Some(match limit {
            Limit::Exactly(value) => format!("(= {name} {value})"),
            Limit::AtLeast(min) => format!("(>= {name} {min})"),
            Limit::AtMost(max) => format!("(<= {name} {max})"),
            Limit::Signed(min, max) => format!("(<= {} {} {})", integer(min), as_signed(name, bits), integer(max)),
            Limit::Bits { mask, value } => format!("(= {} {value})", masked(name, mask)?),
        })
    }

    fn helpers(&self) -> (&str, &str) {
        (&self.declarations, &self.definitions)
    }

    fn logic(&self) -> Logic {
        if self.is_nonlinear { Logic::Nonlinear } else { Logic::Linear }
    }
}

impl Integers {
    pub fn new(problem: &Problem) -> Integers {
        let is_signed = |&factor: &usize| {
            let mut ranges = problem.premises.iter().filter(|premise| premise.0 == factor).map(|premise| premise.1);
            ranges.any(|range| range.signed_max().abs_diff(range.signed_min()) < range.max() - range.min())
                || problem.constant(factor).is_some_and(|value| value > ones(problem.values[factor].bits - 1))
        };
        let multiplies_signed = problem.operations().any(|(node, operands)| match node {
            Node::Binary(BinaryOp::Mul, ..) => operands.iter().any(is_signed),
            _ => matches!(node, Node::Test(TestOp::SMulOverflows, ..)),
        });
        Integers { multiplies_signed, ..Integers::default() }
    }

    fn binary(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Option<String> {
        let (a, b, bits) = (&left.name, &right.name, left.bits);
        let shift = right.constant.filter(|&amount| amount < bits.into()).map(|amount| power(amount as u8));
        let both = || match (left.constant, right.constant) {
            (_, Some(mask)) => masked(a, mask),
            (Some(mask), _) => masked(b, mask),
            _ => None,
        };
        Some(match op {
            BinaryOp::Add => wrapped_once(&format!("(+ {a} {b})"), bits),
            BinaryOp::Sub => wrapped_once(&format!("(- {a} {b})"), bits),
            BinaryOp::Mul if self.multiplies_signed => {
                let (exact, modulus) = (self.product(left, right, signed), power(bits));
                let (near, far) = (wrapped_once("p", bits), format!("(mod p {modulus})"));
                format!("(let ((p {exact})) (ite (< (- {modulus}) p {modulus}) {near} {far}))")
            }
            BinaryOp::Mul => wrapped(&self.product(left, right, |operand| operand.name.clone()), bits),
            BinaryOp::UDiv => format!("(ite (= {b} 0) {} {})", ones(bits), self.divide(a, b, right.constant)[0]),
            BinaryOp::URem => format!("(ite (= {b} 0) {a} {})", self.divide(a, b, right.constant)[1]),
            BinaryOp::SDiv | BinaryOp::SRem => self.signed_division(op, left, right),
            BinaryOp::And if bits == 1 => format!("(ite (and (= {a} 1) (= {b} 1)) 1 0)"),
            BinaryOp::Or if bits == 1 => format!("(ite (or (= {a} 1) (= {b} 1)) 1 0)"),
            BinaryOp::Xor if bits == 1 => format!("(ite (xor (= {a} 1) (= {b} 1)) 1 0)"),
            BinaryOp::And => both()?,
            BinaryOp::Or => format!("(- (+ {a} {b}) {})", both()?),
            BinaryOp::Xor => format!("(- (+ {a} {b}) (* 2 {}))", both()?),
            BinaryOp::Shl => wrapped(&format!("(* {} {a})", shift?), bits),
            BinaryOp::LShr => format!("(div {a} {})", shift?),
            BinaryOp::AShr => wrapped_once(&format!("(div {} {})", signed(left), shift?), bits),
        })
    }

    fn test(&mut self, op: TestOp, left: &Operand, right: &Operand) -> String {
        let (a, b, bits) = (&left.name, &right.name, left.bits);
        let is_outside = |exact: String| format!("(not (<= (- {}) {exact} {}))", power(bits - 1), ones(bits - 1));
        match op {
            TestOp::Eq => format!("(= {a} {b})"),
            TestOp::ULt => format!("(< {a} {b})"),
            TestOp::SLt => format!("(< {} {})", signed(left), signed(right)),
            TestOp::UAddOverflows => format!("(> (+ {a} {b}) {})", ones(bits)),
            TestOp::UMulOverflows => {
                format!("(> {} {})", self.product(left, right, |operand| operand.name.clone()), ones(bits))
            }
            TestOp::SAddOverflows => is_outside(format!("(+ {} {})", signed(left), signed(right))),
            TestOp::SSubOverflows => is_outside(format!("(- {} {})", signed(left), signed(right))),
            TestOp::SMulOverflows => is_outside(self.product(left, right, signed)),
        }
    }

    fn product(&mut self, a: &Operand, b: &Operand, read: fn(&Operand) -> String) -> String {
        self.is_nonlinear |= a.constant.or(b.constant).is_none();
        format!("(* {} {})", read(a), read(b))
    }

    /// The quotient and remainder of two natural numbers, unless the divisor is zero.
    fn divide(&mut self, a: &str, b: &str, constant: Option<u128>) -> [String; 2] {
        if let Some(divisor @ 1..) = constant {
            return [format!("(div {a} {divisor})"), format!("(mod {a} {divisor})")];
        }
        let count = self.divisions.len();
        let number = *self.divisions.entry((a.to_owned(), b.to_owned())).or_insert(count);
        let [q, r] = ["q", "r"].map(|letter| format!("{letter}{number}"));
        if number == count {
            self.is_nonlinear = true;
            self.declarations += &format!("(declare-const {q} Int)(declare-const {r} Int)\n");
            self.definitions +=
                &format!("(<= 0 {q} {a})(<= 0 {r} {a})(or (= {b} 0) (and (< {r} {b}) (= {a} (+ (* {q} {b}) {r}))))\n");
        }
        [q, r]
    }

    fn signed_division(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> String {
        let bits = left.bits;
        let [a, b] = [left, right].map(|operand| format!("(abs {})", signed(operand)));
        let [a_is_negative, b_is_negative] = [left, right].map(|operand| format!("(< {} 0)", signed(operand)));
        let magnitude = right.constant.map(|value| value.min(value.wrapping_neg() & ones(bits)));
        let [quotient, remainder] = self.divide(&a, &b, magnitude);
        let (by_zero, result) = if op == BinaryOp::SDiv {
            let by_zero = format!("(ite {a_is_negative} 1 {})", ones(bits));
            (by_zero, format!("(ite (xor {a_is_negative} {b_is_negative}) (- {quotient}) {quotient})"))
        } else {
            (left.name.clone(), format!("(ite {a_is_negative} (- {remainder}) {remainder})"))
        };
        format!("(ite (= {} 0) {by_zero} {})", right.name, wrapped_once(&result, bits))
    }
}

fn power(exponent: u8) -> String {
    let power = 1u128.checked_shl(exponent.into());
    power.map_or_else(|| "340282366920938463463374607431768211456".to_owned(), |power| power.to_string())
}

fn integer(value: i128) -> String {
    if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() }
}

fn signed(operand: &Operand) -> String {
    as_signed(&operand.name, operand.bits)
}

fn as_signed(name: &str, bits: u8) -> String {
    format!("(ite (< {name} {}) {name} (- {name} {}))", power(bits - 1), power(bits))
}

/// The low bits of a number that is at most one wrap away from them.
fn wrapped_once(exact: &str, bits: u8) -> String {
    let modulus = power(bits);
    format!("(let ((e {exact})) (ite (< e 0) (+ e {modulus}) (ite (< e {modulus}) e (- e {modulus}))))")
}

/// The low bits of a natural number. Most do not wrap, and Z3 is spared the remainder then.
fn wrapped(exact: &str, bits: u8) -> String {
    format!("(let ((e {exact})) (ite (<= e {}) e (mod e {})))", ones(bits), power(bits))
}

fn field(name: &str, low: u8, bits: u8) -> String {
    if low == 0 { wrapped(name, bits) } else { wrapped(&format!("(div {name} {})", power(low)), bits) }
}

/// The value with only the bits of the mask.
fn masked(name: &str, mut mask: u128) -> Option<String> {
    let mut runs = Vec::new();
    while mask != 0 {
        let low = mask.trailing_zeros() as u8;
        let bits = (mask >> low).trailing_ones() as u8;
        runs.push(format!("(* {} {})", power(low), field(name, low, bits)));
        mask &= !(ones(bits) << low);
    }
    (runs.len() <= MOST_RUNS).then(|| format!("(+ 0 0 {})", runs.concat()))
}
