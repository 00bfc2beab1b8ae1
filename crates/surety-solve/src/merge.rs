//! The union of two paths that exclude each other.

use surety_term::{BinaryOp, Node, Term, Terms, UnaryOp};

use crate::diagram::Diagrams;
use crate::facts::{Literals, truth_range};
use crate::path::Path;
use crate::support::Support;

#[derive(Default)]
pub(crate) struct Merger {
    diagrams: Diagrams,
    steps: u64,
}

/// How many conditions at either end of a suffix are tried as a selector.
const SELECTOR_CANDIDATES: usize = 3;
const MAX_CONJUNCTS: usize = 16;

impl Merger {
    /// The union, and a selector that within the union is true exactly on `a`.
    pub fn merge(&mut self, terms: &mut Terms, support: &mut Support, a: &Path, b: &Path) -> (Path, Term) {
        let prefix = a.steps.common_prefix(&b.steps);
        let [only_a, only_b] = [a, b].map(|path| suffix(path, prefix.len()));
        self.steps += (only_a.len() + only_b.len()) as u64;
        let [all_a, all_b] = [&only_a, &only_b]
            .map(|suffix| suffix.iter().fold(Term::TRUE, |all, &condition| terms.and(all, condition)));

        let selector = if let Some(condition) = separating_condition(terms, &only_a, b) {
            condition
        } else if let Some(condition) = separating_condition(terms, &only_b, a) {
            terms.not(condition)
        } else if only_a.len() <= only_b.len() {
            all_a
        } else {
            terms.not(all_b)
        };

        let witness = if a.is_witnessed() || !b.is_witnessed() { a } else { b };
        let facts = a.facts.join(&b.facts, prefix.len(), &mut self.steps);
        let mut union =
            Path { steps: prefix.clone(), facts, model: witness.model.clone(), unsettled: witness.unsettled };
        let either = terms.or(all_a, all_b);
        let either = self.diagrams.simplify(terms, either);
        if either != Term::TRUE {
            support.catch_up(terms);
            constrain(terms, support, &mut union, either);
        }
        (union, selector)
    }

    pub fn effort(&self) -> u64 {
        12 * self.steps + 5 * self.diagrams.steps
    }

    pub fn memory_bytes(&self) -> usize {
        self.diagrams.memory_bytes()
    }
}

/// The conditions after the first `shared`, oldest first, so that conjunctions of them share their beginnings.
fn suffix(path: &Path, shared: u32) -> Vec<Term> {
    let mut conditions: Vec<_> =
        path.steps.iter().take((path.steps.len() - shared) as usize).map(|step| step.condition).collect();
    conditions.reverse();
    conditions
}

/// One of the conditions that is false on the other path.
fn separating_condition(terms: &Terms, conditions: &[Term], other: &Path) -> Option<Term> {
    let (oldest, rest) = conditions.split_at(conditions.len().min(SELECTOR_CANDIDATES));
    let newest = rest.iter().rev().take(SELECTOR_CANDIDATES);
    oldest.iter().chain(newest).copied().find(|&condition| other.facts.truth(terms, condition) == Some(false))
}

/// Appends the disjunction. The joined facts already rest on it, so no conjunct may be skipped for following from them.
fn constrain(terms: &Terms, support: &Support, union: &mut Path, either: Term) {
    let mut literals = Literals::new();
    let mut pending = vec![(either, true)];
    while let Some((term, truth)) = pending.pop() {
        match (terms.node(term), truth) {
            (Node::Unary(UnaryOp::Not, operand), _) => pending.push((operand, !truth)),
            (Node::Binary(BinaryOp::And, a, b), true) | (Node::Binary(BinaryOp::Or, a, b), false)
                if literals.len() + pending.len() < MAX_CONJUNCTS =>
            {
                pending.extend([(b, truth), (a, truth)]);
            }
            _ => literals.push((term, truth)),
        }
    }
    let is_possible =
        literals.iter().all(|&(term, truth)| union.facts.tighten(terms, term, truth_range(truth)).is_some())
            && union.facts.tighten(terms, either, truth_range(true)).is_some();
    if is_possible {
        union.push(terms, support, either, &literals);
        if !union.is_witnessed() {
            union.unsettled |= support.signature(either);
        }
    } else {
        union.push_contradiction();
    }
}
