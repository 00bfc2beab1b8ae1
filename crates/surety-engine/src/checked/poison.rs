//! Uninitialised bits within terms.
//!
//! Poison is one variable of each width, so a merge keeps it exactly: the result chooses between a value and poison. A
//! term's *shadow* has a bit set wherever the term's bit comes from poison. Once a use has shown the shadow to be zero,
//! the term gives way to its *clean* form, which is what the merge would have made had nothing been checked.

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp, concrete};

use crate::machine::{Machine, Step};
use crate::state::State;
use crate::value::Value;

/// Between the names of inputs and those of reads.
const NAME: u64 = 1 << 61;
const MESSAGE: &str = "an uninitialised value is used";

#[derive(Default)]
pub(super) struct Memo {
    /// For each term, up to the last that was asked about.
    is_tainted: Vec<bool>,
    parts: FxHashMap<Term, Parts>,
}

#[derive(Clone, Copy)]
struct Parts {
    shadow: Term,
    /// There is none if the term is nothing but poison.
    clean: Option<Term>,
}

pub(crate) fn poison(terms: &mut Terms, bits: u8) -> Term {
    terms.variable(NAME, Range::full(bits))
}

impl<'p> Machine<'p> {
    /// The value for a use that needs all its bits. The path fails where it lacks some.
    #[inline]
    pub(crate) fn initialised(&mut self, state: &mut State<'p>, value: Value) -> Step<Value> {
        if !self.is_tainted(value) {
            return Ok(value);
        }
        self.demand_initialised(state, Term::TRUE, [value])?;
        Ok(self.without_poison(value))
    }

    /// Fails where `condition` holds and one of the values has poison.
    pub(crate) fn demand_initialised<const N: usize>(
        &mut self,
        state: &mut State<'p>,
        condition: Term,
        values: [Value; N],
    ) -> Step<()> {
        for value in values {
            let is_whole = match value {
                _ if !self.is_tainted(value) => continue,
                Value::Term(term) => {
                    let shadow = self.checked.poison.parts(&mut self.terms, term).shadow;
                    self.terms.test_constant(TestOp::Eq, shadow, 0)
                }
                _ => Term::FALSE,
            };
            let is_exempt = self.terms.not(condition);
            let holds = self.terms.or(is_exempt, is_whole);
            self.demand(state, holds, "uninitialised", MESSAGE)?;
        }
        Ok(())
    }

    /// A value that agrees with this one in every bit that is initialised.
    #[inline]
    pub(crate) fn without_poison(&mut self, value: Value) -> Value {
        match value {
            _ if !self.is_tainted(value) => value,
            Value::Term(term) => {
                let clean = self.checked.poison.parts(&mut self.terms, term).clean;
                clean.map_or(Value::ZERO, |clean| Value::of_term(&self.terms, clean))
            }
            _ => Value::Undefined,
        }
    }

    #[inline]
    fn is_tainted(&mut self, value: Value) -> bool {
        match value {
            Value::Term(term) => self.checks_rust && self.checked.poison.is_tainted(&mut self.terms, term),
            _ => value == Value::Poison,
        }
    }
}

impl Memo {
    fn is_tainted(&mut self, terms: &mut Terms, term: Term) -> bool {
        for index in self.is_tainted.len() as u32..=term.index() {
            let next = Term::from_index(index);
            let is_tainted = match terms.node(next) {
                Node::Variable(_) => next == poison(terms, terms.bits(next)),
                node => node.operands().any(|operand| self.is_tainted[operand.index() as usize]),
            };
            self.is_tainted.push(is_tainted);
        }
        self.is_tainted[term.index() as usize]
    }

    /// The term must be tainted.
    fn parts(&mut self, terms: &mut Terms, root: Term) -> Parts {
        let (mut pending, mut missing) = (vec![root], FxHashSet::default());
        while let Some(term) = pending.pop() {
            if self.is_tainted[term.index() as usize] && !self.parts.contains_key(&term) && missing.insert(term) {
                pending.extend(terms.node(term).operands());
            }
        }
        let mut missing: Vec<Term> = missing.into_iter().collect();
        missing.sort_unstable();
        for term in missing {
            let (shadow, range) = (self.shadow_of(terms, term), terms.range(term));
            // A bit that is the same for all values of the variables owes nothing to poison.
            let unknown = !(range.known_zeros() | range.known_ones()) & concrete::mask(range.bits());
            let shadow = terms.binary_constant(BinaryOp::And, shadow, unknown);
            let clean = self.clean_of(terms, term);
            self.parts.insert(term, Parts { shadow, clean });
        }
        self.parts[&root]
    }

    fn clean_of(&self, terms: &mut Terms, term: Term) -> Option<Term> {
        let is_poison = |operand: Term| self.parts.get(&operand).is_some_and(|parts| parts.clean.is_none());
        match terms.node(term) {
            Node::Variable(_) => None,
            Node::Select(_, a, b) | Node::Concat(a, b) if is_poison(a) && is_poison(b) => None,
            Node::Extract { value, .. } if is_poison(value) => None,
            Node::Select(_, kept, other) | Node::Select(_, other, kept) if is_poison(other) => {
                Some(self.clean(terms, kept))
            }
            node => {
                let operands: Vec<Term> = node.operands().map(|operand| self.clean(terms, operand)).collect();
                Some(terms.rebuild(term, &operands))
            }
        }
    }

    fn shadow_of(&self, terms: &mut Terms, term: Term) -> Term {
        let (node, bits) = (terms.node(term), terms.bits(term));
        let shadows: Vec<Term> = node.operands().map(|operand| self.shadow(terms, operand)).collect();
        match node {
            Node::Variable(_) => terms.constant(bits, concrete::mask(bits)),
            Node::Unary(UnaryOp::Not, _) => shadows[0],
            Node::Extract { .. } | Node::Concat(..) | Node::ZeroExtend(_) | Node::SignExtend(_) => {
                terms.rebuild(term, &shadows)
            }
            Node::Select(condition, ..) => {
                let condition = self.clean(terms, condition);
                let (chosen, of_condition) =
                    (terms.select(condition, shadows[1], shadows[2]), spread(terms, &shadows[..1], bits));
                terms.binary(BinaryOp::Or, chosen, of_condition)
            }
            Node::Binary(op, a, b) => self.binary_shadow(terms, op, [a, b], [shadows[0], shadows[1]]),
            // Values that differ in an initialised bit are unequal, whatever the rest are.
            Node::Test(TestOp::Eq, a, b) => {
                let [a, b] = [a, b].map(|operand| self.clean(terms, operand));
                let (either, difference) =
                    (terms.binary(BinaryOp::Or, shadows[0], shadows[1]), terms.binary(BinaryOp::Xor, a, b));
                let with_difference = terms.binary(BinaryOp::Or, either, difference);
                let (may_be_equal, has_poison) = (terms.eq(with_difference, either), spread(terms, &[either], 1));
                terms.and(may_be_equal, has_poison)
            }
            _ => spread(terms, &shadows, bits),
        }
    }

    fn binary_shadow(&self, terms: &mut Terms, op: BinaryOp, operands: [Term; 2], shadows: [Term; 2]) -> Term {
        use BinaryOp::*;
        let bits = terms.bits(operands[0]);
        let either = terms.binary(Or, shadows[0], shadows[1]);
        let [zeros, other_zeros] = operands.map(|operand| terms.range(operand).known_zeros());
        match op {
            Xor => either,
            Add if !(zeros | other_zeros) & concrete::mask(bits) == 0 => either,
            // An initialised zero decides a conjunction, and an initialised one a disjunction.
            And | Or => operands.into_iter().zip(shadows).fold(either, |before, (operand, shadow)| {
                let clean = self.clean(terms, operand);
                let is_neutral = if op == And { clean } else { terms.unary(UnaryOp::Not, clean) };
                let is_open = terms.binary(Or, is_neutral, shadow);
                terms.binary(And, before, is_open)
            }),
            Shl | LShr | AShr => {
                let distance = self.clean(terms, operands[1]);
                let (moved, of_distance) = (terms.binary(op, shadows[0], distance), spread(terms, &shadows[1..], bits));
                terms.binary(Or, moved, of_distance)
            }
            // Carries go upward only.
            Add | Sub | Mul => {
                let zero = terms.constant(bits, 0);
                let above = terms.sub(zero, either);
                terms.binary(Or, either, above)
            }
            UDiv | SDiv | URem | SRem => spread(terms, &shadows, bits),
        }
    }

    fn shadow(&self, terms: &mut Terms, term: Term) -> Term {
        self.parts.get(&term).map_or_else(|| terms.constant(terms.bits(term), 0), |parts| parts.shadow)
    }

    fn clean(&self, terms: &mut Terms, term: Term) -> Term {
        let clean = self.parts.get(&term).map_or(Some(term), |parts| parts.clean);
        clean.unwrap_or_else(|| terms.constant(terms.bits(term), 0))
    }
}

/// All ones if any of the shadows has a bit set, and otherwise zero.
fn spread(terms: &mut Terms, shadows: &[Term], bits: u8) -> Term {
    let is_whole = shadows.iter().fold(Term::TRUE, |before, &shadow| {
        let is_zero = terms.test_constant(TestOp::Eq, shadow, 0);
        terms.and(before, is_zero)
    });
    let (none, all) = (terms.constant(bits, 0), terms.constant(bits, concrete::mask(bits)));
    terms.select(is_whole, none, all)
}
