//! Local search: mends a model that fails a goal by changing one variable at a time.

use fastrand::Rng;
use surety_term::{Node, Term, Terms};

use crate::invert::{Inverter, ends, nearest};
use crate::model::Evaluator;
use crate::query::{Goal, Query};

pub(crate) struct Repair {
    random: Rng,
}

const MOVES_PER_ATTEMPT: usize = 5;
const CORNER_VARIABLES: usize = 3;
const CORNER_SEARCH_TERMS: usize = 40;

impl Repair {
    /// The seed is fixed, so that the same questions get the same answers.
    pub fn new() -> Self {
        Self { random: Rng::with_seed(1) }
    }

    /// Makes a few moves from the evaluator's model, and tells whether it then meets every goal.
    pub fn attempt(&mut self, terms: &Terms, evaluator: &mut Evaluator, query: &Query, step_limit: u64) -> bool {
        for _ in 0..MOVES_PER_ATTEMPT {
            if evaluator.steps >= step_limit {
                return false;
            }
            let Some(goal) = query.first_unmet(terms, evaluator) else { return true };
            self.move_towards(terms, evaluator, query, goal);
        }
        query.first_unmet(terms, evaluator).is_none()
    }

    /// Tries each combination of extreme values for the variables of a failed goal, if there are few.
    pub fn try_corners(terms: &Terms, evaluator: &mut Evaluator, query: &Query, step_limit: u64) -> bool {
        let Some(goal) = query.first_unmet(terms, evaluator) else { return true };
        let choices: Vec<_> = (first_variables(terms, goal.term).into_iter())
            .map(|variable| {
                let range = query.facts.stored(terms, terms.variable_term(variable));
                let mut values = [&[nearest(&range, 1)], &ends(&range)[..]].concat();
                values.sort_unstable();
                values.dedup();
                (variable, values)
            })
            .collect();
        (0..choices.iter().map(|(_, values)| values.len()).product()).any(|mut combination: usize| {
            if evaluator.steps >= step_limit {
                return false;
            }
            for (variable, values) in &choices {
                evaluator.set(terms, *variable, values[combination % values.len()]);
                combination /= values.len();
            }
            query.first_unmet(terms, evaluator).is_none()
        })
    }

    /// Walks from the goal down to a variable, asking at each term what an operand would have to be.
    fn move_towards(&mut self, terms: &Terms, evaluator: &mut Evaluator, query: &Query, goal: &Goal) {
        let current = evaluator.value(terms, goal.term);
        let mut inverter = Inverter { terms, facts: query.facts, evaluator, random: &mut self.random };
        let mut term = goal.term;
        let mut wanted = match inverter.random.u8(..4) {
            0 => inverter.sample(&goal.range),
            _ => nearest(&goal.range, current),
        };
        loop {
            if let Node::Variable(variable) = terms.node(term) {
                return evaluator.set(terms, variable, nearest(&query.facts.stored(terms, term), wanted));
            }
            let Some(step) = inverter.step(term, wanted) else { return };
            (term, wanted) = step;
        }
    }
}

/// The variables nearest the top of the term.
fn first_variables(terms: &Terms, root: Term) -> Vec<u32> {
    let (mut queue, mut variables) = (vec![root], Vec::new());
    for position in 0..CORNER_SEARCH_TERMS {
        match queue.get(position).map(|&term| terms.node(term)) {
            Some(Node::Variable(variable)) if variables.len() < CORNER_VARIABLES => variables.push(variable),
            Some(node) => {
                for operand in node.operands() {
                    if !queue.contains(&operand) {
                        queue.push(operand);
                    }
                }
            }
            None => break,
        }
    }
    variables
}
