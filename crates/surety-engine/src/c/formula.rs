//! Quantified formulas. Like a read of an array, each is a variable that the solver knows nothing about until
//! refinement adds lemmas.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use surety_term::{Node, Range, Term};

use crate::machine::Machine;
use crate::memory::arrays::Array;

#[derive(Default)]
pub(super) struct Formulas {
    pub meanings: FxHashMap<Term, Rc<Forall>>,
    variables: FxHashMap<(Term, Term), Term>,
}

pub(super) struct Forall {
    /// Its own variable, and then those of the quantifiers within it.
    pub bound: Vec<Term>,
    pub body: Term,
    /// Stands for a value at which the body is false, if there is one.
    pub counterexample: Term,
    /// The parts of the body that hold a bound variable, operands first.
    pub open: Vec<Term>,
    /// The largest parts that hold none.
    pub ground: Vec<Term>,
}

impl Machine<'_> {
    pub(crate) fn forall(&mut self, own: Term, body: Term) -> Term {
        if let Some(&known) = self.c.formulas.variables.get(&(own, body)) {
            return known;
        }
        let newer = self.parts_since(own, body);
        if !newer.contains(&own) {
            return body;
        }
        let inner = newer.iter().filter_map(|part| Some(self.c.formulas.meanings.get(part)?.bound[0]));
        let bound: Vec<Term> = [own].into_iter().chain(inner).collect();
        let (mut open, mut ground, mut is_open) = (Vec::new(), Vec::new(), FxHashSet::default());
        for part in newer {
            let operands = self.operands(part);
            if bound.contains(&part) || operands.iter().any(|operand| is_open.contains(operand)) {
                ground.extend(operands.into_iter().filter(|operand| !is_open.contains(operand)));
                is_open.insert(part);
                open.push(part);
            }
        }
        let counterexample = self.fresh(Range::full(self.terms.bits(own)));
        let variable = self.fresh(Range::full(1));
        self.c.formulas.meanings.insert(variable, Rc::new(Forall { bound, body, counterexample, open, ground }));
        self.c.formulas.variables.insert((own, body), variable);
        variable
    }

    /// `root` with `value` in place of `variable`.
    pub(crate) fn substitute(&mut self, root: Term, variable: Term, value: Term) -> Term {
        let mut new = FxHashMap::from_iter([(variable, value)]);
        for part in self.parts_since(variable, root) {
            let mut operands = self.operands(part);
            if !operands.iter().any(|operand| new.contains_key(operand)) {
                continue;
            }
            operands.iter_mut().for_each(|operand| *operand = new.get(operand).copied().unwrap_or(*operand));
            let rebuilt = if let Some(&(array, _)) = self.arrays.places.get(&part) {
                let bits = self.terms.bits(part);
                self.arrays.read(&mut self.terms, array, operands[0], bits)
            } else if let Some(forall) = self.c.formulas.meanings.get(&part) {
                self.forall(forall.bound[0], operands[0])
            } else {
                self.terms.rebuild(part, &operands)
            };
            new.insert(part, rebuilt);
        }
        new.get(&root).copied().unwrap_or(root)
    }

    /// Whether the body rests on a value that was chosen while it was evaluated, which would be one choice for all
    /// values of the bound variable.
    pub(super) fn has_choices(&self, bound: Term, body: Term, first_array: Array) -> bool {
        let parts = self.parts_since(bound, body);
        let inner = parts.iter().filter_map(|part| Some(self.c.formulas.meanings.get(part)?.bound[0]));
        let bound: Vec<Term> = [bound].into_iter().chain(inner).collect();
        parts.iter().any(|part| match self.arrays.places.get(part) {
            Some(&(array, _)) => array > first_array,
            None => self.is_plain_variable(*part) && !bound.contains(part),
        })
    }

    pub(super) fn is_plain_variable(&self, term: Term) -> bool {
        matches!(self.terms.node(term), Node::Variable(_)) && self.operands(term).is_empty()
    }

    /// The parts of `root` that were made no earlier than `first`, operands first. No older term can hold `first`.
    pub(crate) fn parts_since(&self, first: Term, root: Term) -> Vec<Term> {
        gather([root], |part| self.operands(part).into_iter().filter(|&operand| operand >= first).collect())
            .into_iter()
            .filter(|&part| part >= first)
            .collect()
    }

    /// The parts of the roots that hold no variable of a quantifier among them, operands first.
    pub(crate) fn ground_parts(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        gather(roots, |part| match self.c.formulas.meanings.get(&part) {
            Some(forall) => forall.ground.iter().copied().collect(),
            None => self.operands(part),
        })
    }

    /// A read has its offset for an operand, and a quantifier its body.
    pub(crate) fn operands(&self, term: Term) -> SmallVec<[Term; 3]> {
        let node = self.terms.node(term);
        if !matches!(node, Node::Variable(_)) {
            return node.operands().collect();
        }
        let offset = self.arrays.places.get(&term).map(|place| place.1);
        offset.or_else(|| Some(self.c.formulas.meanings.get(&term)?.body)).into_iter().collect()
    }
}

fn gather(roots: impl IntoIterator<Item = Term>, operands: impl Fn(Term) -> SmallVec<[Term; 3]>) -> Vec<Term> {
    let (mut pending, mut seen): (Vec<_>, _) = (roots.into_iter().collect(), FxHashSet::default());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(operands(term));
        }
    }
    let mut parts: Vec<_> = seen.into_iter().collect();
    parts.sort_unstable();
    parts
}
