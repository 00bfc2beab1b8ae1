//! The union of two paths that exclude each other.

use surety_term::{BinaryOp, Node, Term, Terms, UnaryOp};

use crate::diagram::{self, Diagrams};
use crate::facts::{Literals, truth_range};
use crate::path::{Conjunction, Path, Step};
use crate::support::Support;

#[derive(Default)]
pub(crate) struct Merger {
    diagrams: Diagrams,
    steps: u64,
}

/// How many conditions at either end of a suffix are tried as a selector.
const SELECTOR_CANDIDATES: usize = 3;
const MAX_CONJUNCTS: usize = 16;
/// The exits of an unfinished loop are merged from the last to the first, in a chain of merges of a few steps each.
const MAX_LINK_STEPS: usize = 8;
/// Each link rebuilds the whole diagram, so a longer chain does without one.
const MAX_LINKS: u32 = 32;

impl Merger {
    /// The union, and a selector that within the union is true exactly on `a`.
    pub fn merge(&mut self, terms: &mut Terms, support: &mut Support, a: &Path, b: &Path) -> (Path, Term) {
        let prefix = a.steps.common_prefix(&b.steps);
        let [only_a, only_b] = [a, b].map(|path| suffix(path, prefix.len()));
        self.steps += (only_a.len() + only_b.len()) as u64 / 16;
        let is_link = only_a.len() + only_b.len() <= MAX_LINK_STEPS;
        let links = only_a.iter().chain(&only_b).take_while(|_| is_link).map(|step| step.links.get() + 1).max();
        let [(all_a, diagram_a), (all_b, diagram_b)] = [&only_a, &only_b].map(|steps| {
            if links > Some(MAX_LINKS) {
                return (steps.iter().rev().fold(Term::TRUE, |all, step| terms.and(all, step.condition)), None);
            }
            let all = self.conjunction(terms, steps, prefix.len());
            (all.term, Some(all.diagram))
        });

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
        let lemmas = a.lemmas.common_prefix(&b.lemmas).clone();
        let mut union = Path {
            steps: prefix.clone(),
            facts,
            lemmas,
            model: witness.model.clone(),
            unsettled: witness.unsettled,
            setbacks: a.setbacks.max(b.setbacks),
        };
        let diagram = diagram_a.zip(diagram_b).and_then(|(a, b)| self.diagrams.either(a, b));
        let simple = diagram.and_then(|diagram| self.diagrams.as_conjunction(terms, diagram));
        let either = simple.unwrap_or_else(|| terms.or(all_a, all_b));
        if either != Term::TRUE {
            support.catch_up(terms);
            constrain(terms, support, &mut union, either);
            if let Some(step) = union.steps.newest().filter(|step| step.condition == either) {
                step.diagram.set(diagram);
                step.links.set(links.unwrap_or(0));
            }
        }
        (union, selector)
    }

    pub fn effort(&self) -> u64 {
        12 * self.steps + 5 * self.diagrams.steps
    }

    pub fn memory_bytes(&self) -> usize {
        self.diagrams.memory_bytes()
    }

    /// Builds from the oldest step on, so that conjunctions share their beginnings.
    fn conjunction(&mut self, terms: &mut Terms, steps: &[&Step], skipped: u32) -> Conjunction {
        let known = |step: &Step| step.conjunction.get().filter(|known| known.skipped == skipped);
        let (missing, mut all) = (steps.iter().enumerate().find_map(|(i, step)| Some((i, known(step)?))))
            .unwrap_or((steps.len(), Conjunction { skipped, term: Term::TRUE, diagram: diagram::TRUE }));
        for step in steps[..missing].iter().rev() {
            self.steps += 2;
            let own = step.diagram.get().unwrap_or_else(|| self.diagrams.of_condition(terms, step.condition));
            all.term = terms.and(all.term, step.condition);
            all.diagram =
                self.diagrams.both(all.diagram, own).unwrap_or_else(|| self.diagrams.of_condition(terms, all.term));
            step.conjunction.set(Some(all));
        }
        all
    }
}

/// The steps after the first `shared`, newest first.
fn suffix(path: &Path, shared: u32) -> Vec<&Step> {
    path.steps.iter().take((path.steps.len() - shared) as usize).collect()
}

/// The condition of one of the steps that is false on the other path.
fn separating_condition(terms: &Terms, steps: &[&Step], other: &Path) -> Option<Term> {
    let (rest, oldest) = steps.split_at(steps.len().saturating_sub(SELECTOR_CANDIDATES));
    let candidates = oldest.iter().rev().chain(rest.iter().take(SELECTOR_CANDIDATES));
    candidates.map(|step| step.condition).find(|&condition| other.facts.truth(terms, condition) == Some(false))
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
