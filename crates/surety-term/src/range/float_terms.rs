//! Bounds on float terms, found by a short walk through their operations and choices.
//!
//! A range of patterns cannot say "between 0 and 1, or a NaN", which is all that a clamp or a failed comparison shows.

use smallvec::SmallVec;

use super::{FloatRange, Range};
use crate::concrete::sign_bit;
use crate::{BinaryOp, Conversion, FloatOp, Node, Term, Terms, UnaryOp};

/// What is known about terms beyond their structure.
pub trait Knowledge {
    fn range(&self, term: Term) -> Range;

    fn float_range(&self, _term: Term) -> FloatRange {
        FloatRange::ANY
    }
}

/// Float terms, each with a set that it lies in.
pub type FloatFacts = SmallVec<[(Term, FloatRange); 4]>;

struct Walk<'a, K> {
    terms: &'a Terms,
    knowledge: &'a K,
    /// What the conditions of the enclosing choices imply.
    assumed: FloatFacts,
}

/// How many terms a walk may take apart.
const FUEL: u32 = 32;

impl<F: Fn(Term) -> Range> Knowledge for F {
    fn range(&self, term: Term) -> Range {
        self(term)
    }
}

impl Terms {
    /// The range of a float operation or a conversion from a float. `None` for other terms.
    pub fn float_result(&self, term: Term, knowledge: &impl Knowledge) -> Option<Range> {
        self.float_node_range(self.node(term), self.bits(term), knowledge)
    }

    /// Holds every value of a term that is read as a float.
    pub fn float_bounds(&self, term: Term, knowledge: &impl Knowledge) -> FloatRange {
        Walk { terms: self, knowledge, assumed: FloatFacts::new() }.bounds(term, FUEL)
    }

    /// What the outcome of a float test says about floats. A set is empty if the outcome is impossible.
    pub fn float_consequences(&self, test: Term, outcome: bool, knowledge: &impl Knowledge) -> FloatFacts {
        let mut walk = Walk { terms: self, knowledge, assumed: FloatFacts::new() };
        walk.assume(test, outcome, FUEL);
        walk.assumed
    }

    pub(super) fn float_node_range(&self, node: Node, bits: u8, knowledge: &impl Knowledge) -> Option<Range> {
        let mut walk = Walk { terms: self, knowledge, assumed: FloatFacts::new() };
        let range = match node {
            Node::Float(op, [a, b, _]) if op.is_test() => {
                let operands = walk.pair(a, b, FUEL);
                let is_possible =
                    |outcome| !walk.narrow(op, outcome, [a, b], operands).iter().any(|set| set.is_empty());
                [false, true]
                    .into_iter()
                    .filter(|&outcome| is_possible(outcome))
                    .map(|outcome| Range::constant(1, outcome.into()))
                    .reduce(Range::join)
            }
            Node::Convert(conversion @ (Conversion::FloatToSigned | Conversion::FloatToUnsigned), a) => {
                walk.bounds(a, FUEL).integers(conversion, bits)
            }
            Node::Float(..) | Node::Convert(Conversion::FloatToFloat, _) => {
                // The operands' patterns say most of what the result's patterns can, so the walk is short.
                walk.operation(node, bits, 1).restrict(Range::full(bits))
            }
            _ => return None,
        };
        // No value is left only where the knowledge contradicts itself, and there any range is right.
        Some(range.unwrap_or(Range::full(bits)))
    }
}

impl<K: Knowledge> Walk<'_, K> {
    fn bounds(&mut self, term: Term, fuel: u32) -> FloatRange {
        let known = FloatRange::of(self.knowledge.range(term)).meet(self.knowledge.float_range(term));
        let known = self.assumed.iter().filter(|fact| fact.0 == term).fold(known, |all, fact| all.meet(fact.1));
        if fuel == 0 { known } else { known.meet(self.operation(self.terms.node(term), self.terms.bits(term), fuel)) }
    }

    /// Constants take no fuel, which leaves all of it for the other operand.
    fn pair(&mut self, a: Term, b: Term, fuel: u32) -> [FloatRange; 2] {
        if a == b {
            return [self.bounds(a, fuel); 2];
        }
        let share = if self.terms.as_constant(a).or(self.terms.as_constant(b)).is_some() { fuel } else { fuel / 2 };
        [a, b].map(|operand| self.bounds(operand, share))
    }

    fn operation(&mut self, node: Node, bits: u8, fuel: u32) -> FloatRange {
        let fuel = fuel - 1;
        match node {
            Node::Float(op, [a, b, _]) => {
                let [left, right] = self.pair(a, b, fuel);
                let [left, right] = if op == FloatOp::Mul && a == b { [left.magnitudes(); 2] } else { [left, right] };
                left.operate(op, bits, right)
            }
            Node::Convert(Conversion::FloatToFloat, a) => self.bounds(a, fuel).rounded(bits),
            Node::Convert(conversion @ (Conversion::SignedToFloat | Conversion::UnsignedToFloat), a) => {
                FloatRange::of(self.knowledge.range(a).as_floats(conversion, bits))
            }
            Node::Select(condition, a, b) => self.choice(condition, [a, b], fuel),
            _ => match self.sign_change(node, bits) {
                Some((BinaryOp::And, a)) => self.bounds(a, fuel).magnitudes(),
                Some((_, a)) => self.bounds(a, fuel).negated(),
                None => FloatRange::ANY,
            },
        }
    }

    fn choice(&mut self, condition: Term, [a, b]: [Term; 2], fuel: u32) -> FloatRange {
        let (outcomes, depth) = (self.knowledge.range(condition), self.assumed.len());
        let share = if self.terms.as_constant(a).or(self.terms.as_constant(b)).is_some() { fuel } else { fuel / 2 };
        let mut all = FloatRange::EMPTY;
        for (arm, outcome) in [(a, true), (b, false)].into_iter().filter(|arm| outcomes.contains(arm.1.into())) {
            self.assume(condition, outcome, share.min(2));
            all = all.join(self.bounds(arm, share));
            self.assumed.truncate(depth);
        }
        all
    }

    fn assume(&mut self, condition: Term, outcome: bool, fuel: u32) {
        match (self.terms.node(condition), outcome) {
            (Node::Unary(UnaryOp::Not, a), _) if fuel > 0 => self.assume(a, !outcome, fuel - 1),
            (Node::Binary(BinaryOp::And, a, b), true) | (Node::Binary(BinaryOp::Or, a, b), false) if fuel > 0 => {
                self.assume(a, outcome, fuel / 2);
                self.assume(b, outcome, fuel / 2);
            }
            (Node::Float(op, [a, b, _]), _) => {
                let operands = self.pair(a, b, fuel / 4);
                for (term, set) in [a, b].into_iter().zip(self.narrow(op, outcome, [a, b], operands)) {
                    self.assumed.push((term, set));
                    match self.sign_change(self.terms.node(term), self.terms.bits(term)) {
                        Some((BinaryOp::And, inner)) => self.assumed.push((inner, set.mirrored())),
                        Some((_, inner)) => self.assumed.push((inner, set.negated())),
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn narrow(&self, op: FloatOp, outcome: bool, [a, b]: [Term; 2], [left, right]: [FloatRange; 2]) -> [FloatRange; 2] {
        // A float compared with itself only tells whether it is a NaN.
        let (op, outcome) = match op {
            FloatOp::Eq | FloatOp::Le if a == b => (FloatOp::Unordered, !outcome),
            _ => (op, outcome),
        };
        let right = if a == b && op == FloatOp::Unordered && outcome { left.meet(FloatRange::NAN) } else { right };
        FloatRange::narrow(op, self.terms.bits(a), outcome, left, right)
    }

    /// `And` with the operand of an absolute value, or `Xor` with that of a negation.
    fn sign_change(&self, node: Node, bits: u8) -> Option<(BinaryOp, Term)> {
        let Node::Binary(op, a, b) = node else { return None };
        let (constant, sign) = (self.terms.as_constant(b)?, sign_bit(bits));
        match op {
            BinaryOp::And if constant == sign - 1 => Some((op, a)),
            BinaryOp::Xor | BinaryOp::Add if constant == sign => Some((BinaryOp::Xor, a)),
            _ => None,
        }
    }
}
