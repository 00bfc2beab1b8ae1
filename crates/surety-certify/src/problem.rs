//! An excerpt of a claim, standing alone. Claims of the same shape give the same problem.

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{Node, Range, Term, Terms};

use crate::claim::{Bound, Knowledge, Statement};
use crate::excerpt::Excerpt;

/// Do the premises imply the goal? Numbers are places in `values`.
pub(crate) struct Problem {
    /// Operands first.
    pub values: Vec<Value>,
    pub premises: Vec<(usize, Range)>,
    pub goal: Goal,
    /// Whether nothing was left out, so that a counterexample is one to the claim.
    pub is_whole: bool,
}

pub(crate) enum Goal {
    Equal(usize, usize),
    Within(Vec<(usize, Range)>),
}

pub(crate) struct Value {
    pub bits: u8,
    pub shape: Shape,
    /// Known bits that follow from those of the operands. They would only slow Z3 down as premises.
    pub implied_bits: u128,
}

pub(crate) enum Shape {
    Unknown,
    Constant(u128),
    /// The node gives only the kind of operation.
    Operation(Node, Vec<usize>),
}

struct Builder<'a> {
    terms: &'a Terms,
    path: Option<&'a dyn Knowledge>,
    chosen: FxHashSet<Term>,
    places: FxHashMap<Term, usize>,
    problem: Problem,
}

impl Problem {
    pub fn new(terms: &Terms, statement: &Statement, excerpt: &Excerpt) -> Problem {
        match statement {
            Statement::Rewrite(rewrite) => {
                let operands: Vec<Term> = rewrite.node.operands().collect();
                let mut builder = Builder::new(terms, None, excerpt, [&operands, &[rewrite.result]]);
                let asked = builder.operation(rewrite.node, rewrite.bits);
                builder.problem.goal = Goal::Equal(asked, builder.place(rewrite.result));
                builder.problem
            }
            Statement::Range(term) => {
                // The term gets no place of its own, which would bring its range in as a premise.
                let operands: Vec<Term> = terms.node(*term).operands().collect();
                let mut builder = Builder::new(terms, None, excerpt, [&operands, &[]]);
                let value = builder.operation(terms.node(*term), terms.bits(*term));
                Problem { goal: Goal::Within(vec![(value, terms.range(*term))]), ..builder.problem }
            }
            Statement::Implication { path, recent, given, goals } => {
                let mut conditions = path.iter().flat_map(|path| path.conditions());
                let taken = conditions.by_ref().take((recent + excerpt.conditions).min(excerpt.most_operations));
                let given: Vec<Bound> = taken.map(|term| Bound::truth(term, true)).chain(given.clone()).collect();
                let sides = [&given, goals].map(|bounds| bounds.iter().map(|bound| bound.term).collect::<Vec<_>>());
                let mut builder = Builder::new(terms, path.as_deref(), excerpt, [&sides[0], &sides[1]]);
                let [given, goals] = [&given, goals].map(|bounds| {
                    bounds.iter().map(|bound| (builder.place(bound.term), bound.range)).collect::<Vec<_>>()
                });
                builder.problem.premises.extend(given);
                builder.problem.is_whole &= conditions.next().is_none();
                Problem { goal: Goal::Within(goals), ..builder.problem }
            }
        }
    }

    pub fn constant(&self, place: usize) -> Option<u128> {
        if let Shape::Constant(value) = self.values[place].shape { Some(value) } else { None }
    }

    /// Each operation, with its operands.
    pub fn operations(&self) -> impl Iterator<Item = (Node, &[usize])> {
        self.values.iter().filter_map(|value| match &value.shape {
            Shape::Operation(node, operands) => Some((*node, &operands[..])),
            _ => None,
        })
    }
}

impl<'a> Builder<'a> {
    fn new(terms: &'a Terms, path: Option<&'a dyn Knowledge>, excerpt: &Excerpt, sides: [&[Term]; 2]) -> Self {
        let chosen = excerpt.choose(terms, sides, |term| path.is_some_and(|path| path.fact(term).is_some()));
        let goal = Goal::Within(Vec::new());
        let problem = Problem { values: Vec::new(), premises: Vec::new(), goal, is_whole: true };
        Builder { terms, path, chosen, places: FxHashMap::default(), problem }
    }

    fn place(&mut self, root: Term) -> usize {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let mut operands = self.terms.node(term).operands().filter(|_| self.chosen.contains(&term));
            if let Some(operand) = operands.find(|operand| !self.places.contains_key(operand)) {
                pending.push(operand);
                continue;
            }
            pending.pop();
            if !self.places.contains_key(&term) {
                let place = self.add(term);
                self.places.insert(term, place);
            }
        }
        self.places[&root]
    }

    fn add(&mut self, term: Term) -> usize {
        let (node, bits) = (self.terms.node(term), self.terms.bits(term));
        if let Some(value) = self.terms.as_constant(term) {
            return self.push(bits, Shape::Constant(value));
        }
        let place = if self.chosen.contains(&term) {
            let (place, range) = (self.operation(node, bits), self.terms.range(term));
            self.problem.values[place].implied_bits = range.known_zeros() | range.known_ones();
            place
        } else {
            self.problem.is_whole &= matches!(node, Node::Variable(_));
            self.push(bits, Shape::Unknown)
        };
        let fact = self.path.and_then(|path| path.fact(term));
        self.problem.premises.push((place, fact.unwrap_or_else(|| self.terms.range(term))));
        place
    }

    fn operation(&mut self, node: Node, bits: u8) -> usize {
        let operands = node.operands().map(|operand| self.place(operand)).collect();
        self.push(bits, Shape::Operation(node, operands))
    }

    fn push(&mut self, bits: u8, shape: Shape) -> usize {
        self.problem.values.push(Value { bits, shape, implied_bits: 0 });
        self.problem.values.len() - 1
    }
}
