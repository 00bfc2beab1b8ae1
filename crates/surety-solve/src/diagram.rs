//! Small binary decision diagrams, which tell when the paths that meet at a join cover all cases between them.

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, Term, Terms, UnaryOp};

/// Diagrams over conditions. Whatever is not a Boolean connective, or is too large, counts as an opaque atom.
#[derive(Default)]
pub(crate) struct Diagrams {
    pub steps: u64,
    decisions: Vec<Decision>,
    unique: FxHashMap<Decision, Diagram>,
    conjunctions: FxHashMap<(Diagram, Diagram), Diagram>,
    of_term: FxHashMap<Term, Diagram>,
    fuel: u32,
}

/// Twice the position of a decision counted from one, plus one if it is negated.
pub(crate) type Diagram = u32;

/// Newer atoms are tested first, so that adding a condition to a path adds one decision.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    atom: Term,
    /// Never negated, which makes diagrams canonical.
    if_false: Diagram,
    if_true: Diagram,
}

const FALSE: Diagram = 0;
pub(crate) const TRUE: Diagram = 1;
/// Bounds both the work and the depth of recursion for one operation.
const FUEL: u32 = 600;
const MAX_CACHED_CONJUNCTIONS: usize = 1 << 18;
const MAX_DECISIONS: usize = 1 << 22;
const MAX_LITERALS: usize = 8;

impl Diagrams {
    pub fn of_condition(&mut self, terms: &Terms, condition: Term) -> Diagram {
        self.with_fuel(|diagrams| diagrams.build(terms, condition))
    }

    /// `None` if that is too much work.
    pub fn both(&mut self, a: Diagram, b: Diagram) -> Option<Diagram> {
        self.with_fuel(|diagrams| diagrams.and(a, b))
    }

    /// `None` if that is too much work.
    pub fn either(&mut self, a: Diagram, b: Diagram) -> Option<Diagram> {
        Some(self.both(a ^ 1, b ^ 1)? ^ 1)
    }

    /// The diagram as a term, if it is a constant or a short conjunction of literals.
    pub fn as_conjunction(&self, terms: &mut Terms, mut diagram: Diagram) -> Option<Term> {
        let mut literals = Vec::new();
        while let Some(atom) = self.top(diagram) {
            let (truth, rest) = match self.cofactors(diagram, atom) {
                (FALSE, rest) => (true, rest),
                (rest, FALSE) => (false, rest),
                _ => return None,
            };
            if literals.len() == MAX_LITERALS {
                return None;
            }
            literals.push((atom, truth));
            diagram = rest;
        }
        Some(literals.into_iter().rev().fold(terms.boolean(diagram == TRUE), |all, (atom, truth)| {
            let literal = if truth { atom } else { terms.not(atom) };
            terms.and(all, literal)
        }))
    }

    pub fn memory_bytes(&self) -> usize {
        self.decisions.capacity() * 32 + (self.conjunctions.capacity() + self.of_term.capacity()) * 12
    }

    fn with_fuel<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.conjunctions.len() > MAX_CACHED_CONJUNCTIONS {
            self.conjunctions.clear();
        }
        let allowed = if self.decisions.len() < MAX_DECISIONS { FUEL } else { 0 };
        self.fuel = allowed;
        let result = work(self);
        self.steps += u64::from(allowed - self.fuel);
        result
    }

    fn build(&mut self, terms: &Terms, term: Term) -> Diagram {
        if let Some(value) = terms.as_constant(term) {
            return value as Diagram;
        }
        if let Node::Unary(UnaryOp::Not, operand) = terms.node(term) {
            return self.build(terms, operand) ^ 1;
        }
        if let Some(&diagram) = self.of_term.get(&term) {
            return diagram;
        }
        let diagram = self.expand(terms, term).unwrap_or_else(|| self.decide(term, FALSE, TRUE));
        self.of_term.insert(term, diagram);
        diagram
    }

    fn expand(&mut self, terms: &Terms, term: Term) -> Option<Diagram> {
        self.fuel = self.fuel.checked_sub(1)?;
        match terms.node(term) {
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let flip = Diagram::from(op == BinaryOp::Or);
                let (a, b) = (self.build(terms, a), self.build(terms, b));
                Some(self.and(a ^ flip, b ^ flip)? ^ flip)
            }
            _ => None,
        }
    }

    fn and(&mut self, a: Diagram, b: Diagram) -> Option<Diagram> {
        let (a, b) = (a.min(b), a.max(b));
        if a == FALSE || a == b ^ 1 {
            return Some(FALSE);
        }
        if a == TRUE || a == b {
            return Some(b);
        }
        if let Some(&known) = self.conjunctions.get(&(a, b)) {
            return Some(known);
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let atom = self.top(a).max(self.top(b))?;
        let ((a_false, a_true), (b_false, b_true)) = (self.cofactors(a, atom), self.cofactors(b, atom));
        let (if_false, if_true) = (self.and(a_false, b_false)?, self.and(a_true, b_true)?);
        let result = self.decide(atom, if_false, if_true);
        self.conjunctions.insert((a, b), result);
        Some(result)
    }

    fn decide(&mut self, atom: Term, if_false: Diagram, if_true: Diagram) -> Diagram {
        if if_false == if_true {
            return if_true;
        }
        let flip = if_false & 1;
        let decision = Decision { atom, if_false: if_false ^ flip, if_true: if_true ^ flip };
        let diagram = self.unique.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            2 * self.decisions.len() as Diagram
        });
        *diagram ^ flip
    }

    fn top(&self, diagram: Diagram) -> Option<Term> {
        (diagram > TRUE).then(|| self.decisions[diagram as usize / 2 - 1].atom)
    }

    /// The diagram with the atom false, and with it true.
    fn cofactors(&self, diagram: Diagram, atom: Term) -> (Diagram, Diagram) {
        if self.top(diagram) != Some(atom) {
            return (diagram, diagram);
        }
        let decision = self.decisions[diagram as usize / 2 - 1];
        (decision.if_false ^ (diagram & 1), decision.if_true ^ (diagram & 1))
    }
}
