//! Local search: mends a model that fails a goal by changing one variable at a time.

use fastrand::Rng;
use surety_term::{Node, Terms};

use crate::invert::{Inverter, nearest};
use crate::model::Evaluator;
use crate::query::{Goal, Query};

pub(crate) struct Repair {
    random: Rng,
}

const MOVES_PER_ATTEMPT: usize = 5;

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
                let value = nearest(&query.facts.stored(terms, term), wanted);
                if terms.range(term).contains(value) {
                    evaluator.set(variable, value);
                }
                return;
            }
            let Some(step) = inverter.step(term, wanted) else { return };
            (term, wanted) = step;
        }
    }
}
