//! Narrows the values that a question only compares with one another.
//!
//! If n variables are only ordered, tested for equality and chosen between, then replacing each by its rank among them
//! changes no test. So n values are enough, and a question about sorting needs 3 bits for an element in place of 32.

use super::Search;
use std::collections::{BTreeSet, HashMap};
use surety_solve::{Answer, Path};
use surety_term::{Node, Range, Term, Terms, TestOp};

/// A question gets this many conflicts as it stands, which settles most.
const CONFLICTS_AS_IT_STANDS: u64 = 100;

/// Terms whose values meet in a test or a choice.
#[derive(Default)]
struct Class {
    variables: Vec<Term>,
    /// Signed order, unsigned order, or both.
    orders: BTreeSet<bool>,
    has_other_use: bool,
}

impl Search<'_, '_> {
    /// Answers as [`Search::check`] does.
    pub(super) fn check_by_ranks(&mut self, path: &Path, condition: Term, conflicts: u64) -> Answer {
        let first = self.check(path, condition, CONFLICTS_AS_IT_STANDS);
        if !matches!(first, Answer::Unknown(_)) {
            return first;
        }
        let roots: Vec<Term> = path.conditions().chain([condition]).collect();
        let cone = cone(self.summaries.evaluator.terms(), &roots);
        let mut ranks = HashMap::new();
        for class in only_compared(self.summaries.evaluator.terms(), &cone) {
            ranks.extend(class.iter().map(|&variable| (variable, self.summaries.rank(variable, class.len()))));
        }
        if ranks.is_empty() {
            return self.check(path, condition, conflicts);
        }
        let narrowed = substitute(self.summaries.evaluator.terms(), &cone, &roots, ranks.clone());
        let model = match self.check(&Path::default(), narrowed, conflicts) {
            Answer::Sat(model) => model,
            Answer::Unsat => return Answer::Unsat,
            Answer::Unknown(_) => return first,
        };
        // The same values make a model of the question as it stands.
        let mut pinned = condition;
        for term in cone {
            if matches!(self.summaries.evaluator.terms().node(term), Node::Variable(_)) {
                let value = self.value(&model, *ranks.get(&term).unwrap_or(&term));
                let terms = self.summaries.evaluator.terms();
                let has_value = terms.test_constant(TestOp::Eq, term, value);
                pinned = terms.and(pinned, has_value);
            }
        }
        match self.check(path, pinned, conflicts) {
            found @ Answer::Sat(_) => found,
            _ => first,
        }
    }
}

/// The roots and all beneath them, operands before their users.
fn cone(terms: &Terms, roots: &[Term]) -> BTreeSet<Term> {
    let (mut pending, mut cone) = (roots.to_vec(), BTreeSet::new());
    while let Some(term) = pending.pop() {
        if cone.insert(term) {
            pending.extend(terms.node(term).operands());
        }
    }
    cone
}

/// The groups of variables that may be replaced by their ranks.
fn only_compared(terms: &Terms, cone: &BTreeSet<Term>) -> Vec<Vec<Term>> {
    let mut leaders = Leaders::default();
    for &term in cone {
        match terms.node(term) {
            Node::Select(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| leaders.join(term, arm)),
            Node::Test(TestOp::Eq | TestOp::SLt | TestOp::ULt, left, right) => leaders.join(left, right),
            _ => {}
        }
    }
    let mut classes: indexmap::IndexMap<Term, Class> = Default::default();
    for &term in cone {
        let (node, own) = (terms.node(term), classes.entry(leaders.of(term)).or_default());
        match node {
            Node::Variable(_) if terms.range(term) == Range::full(terms.bits(term)) => own.variables.push(term),
            Node::Select(..) => {}
            _ => own.has_other_use = true,
        }
        own.has_other_use |= terms.bits(term) == 1;
        for operand in node.operands() {
            let class = classes.entry(leaders.of(operand)).or_default();
            match node {
                Node::Select(..) | Node::Test(TestOp::Eq, ..) => {}
                Node::Test(op @ (TestOp::SLt | TestOp::ULt), ..) => drop(class.orders.insert(op == TestOp::SLt)),
                _ => class.has_other_use = true,
            }
        }
    }
    // Ranks must be positive for the signed order too.
    let fits = |class: &Class| {
        class.variables.first().is_some_and(|&it| class.variables.len() >> (terms.bits(it) / 2).min(16) == 0)
    };
    let plain = classes.into_values().filter(|class| !class.has_other_use && class.orders.len() <= 1 && fits(class));
    plain.map(|class| class.variables).collect()
}

/// The conjunction of the roots, with these variables replaced.
fn substitute(terms: &mut Terms, cone: &BTreeSet<Term>, roots: &[Term], mut replaced: HashMap<Term, Term>) -> Term {
    for &term in cone {
        let node = terms.node(term);
        if node.operands().any(|operand| replaced.contains_key(&operand)) {
            let operands: Vec<Term> =
                node.operands().map(|operand| *replaced.get(&operand).unwrap_or(&operand)).collect();
            replaced.insert(term, terms.rebuild(term, &operands));
        }
    }
    roots.iter().fold(Term::TRUE, |all, root| terms.and(all, *replaced.get(root).unwrap_or(root)))
}

/// Disjoint sets of terms, each named by its oldest.
#[derive(Default)]
struct Leaders(HashMap<Term, Term>);

impl Leaders {
    fn of(&mut self, term: Term) -> Term {
        let leader = std::iter::successors(Some(term), |term| self.0.get(term).copied()).last().unwrap_or(term);
        if leader != term {
            self.0.insert(term, leader);
        }
        leader
    }

    fn join(&mut self, a: Term, b: Term) {
        let (a, b) = (self.of(a), self.of(b));
        if a != b {
            self.0.insert(a.max(b), a.min(b));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_that_are_merely_compared_are_narrowed() {
        let mut terms = Terms::new();
        let [a, b, c, d] = [0, 1, 2, 3].map(|name| terms.variable(name, Range::full(32)));
        let (ascends, is_same) = (terms.slt(a, b), terms.eq(c, d));
        let chosen = terms.select(is_same, b, c);
        let is_below = terms.slt(chosen, a);
        let (sum, unsigned) = (terms.add(a, d), terms.ult(a, b));
        let is_seven = terms.test_constant(TestOp::Eq, d, 7);
        let groups = |roots: &[Term]| only_compared(&terms, &cone(&terms, roots));
        assert_eq!(groups(&[ascends, is_same]), [[a, b], [c, d]]);
        assert_eq!(groups(&[ascends, is_below]), [[a, b, c, d]]);
        assert_eq!(groups(&[ascends, is_same, is_seven]), [[a, b]]);
        assert_eq!(groups(&[ascends, is_same, unsigned]), [[c, d]]);
        assert!(groups(&[ascends, is_same, sum]).is_empty());
    }
}
