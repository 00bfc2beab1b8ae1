//! Goals over one variable with few values, such as a byte of a string, decided by trying every value once.

use rustc_hash::FxHashMap;
use surety_term::{Range, Term, Terms, concrete};

use crate::model::Evaluator;
use crate::query::{Goal, Query};

/// The values that meet each goal seen so far.
#[derive(Default)]
pub(crate) struct ValueSets(FxHashMap<Goal, Option<Set>>);

/// A bit for each value, counted from the first of the domain.
type Set = [u64; MAX_VALUES / 64];

/// An interval that holds a variable's domain. It may wrap around zero.
struct Domain {
    variable: u32,
    term: Term,
    range: Range,
    first: u128,
    count: usize,
}

const MAX_VALUES: usize = 256;
const MAX_STEPS_PER_VALUE: u64 = 400;
const MAX_ENTRIES: usize = 1 << 16;

impl ValueSets {
    /// If the first goal has one small variable, gives it a value that meets all the goals over it alone.
    /// False if there is none, which refutes the query.
    pub fn choose(&mut self, terms: &Terms, evaluator: &mut Evaluator, query: &Query) -> bool {
        let variable = query.goals.first().and_then(|goal| evaluator.support.sole_variable(goal.term));
        let Some(domain) = variable.and_then(|variable| Domain::new(terms, variable)) else { return true };
        if self.0.len() > MAX_ENTRIES {
            self.0.clear();
        }
        let mut allowed: Option<Set> = None;
        for goal in &query.goals {
            if evaluator.support.sole_variable(goal.term) == variable
                && let Some(set) = *self.0.entry(*goal).or_insert_with(|| domain.values_meeting(terms, evaluator, goal))
            {
                allowed = Some(allowed.map_or(set, |allowed| std::array::from_fn(|i| allowed[i] & set[i])));
            }
        }
        let Some(allowed) = allowed else { return true };
        let Some(word) = allowed.iter().position(|&word| word != 0) else { return false };
        let current = domain.position(evaluator.variable(terms, domain.variable));
        if allowed[current / 64] >> (current % 64) & 1 == 0 {
            evaluator.set(terms, domain.variable, domain.value(64 * word + allowed[word].trailing_zeros() as usize));
        }
        true
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Goal, Option<Set>)>()
    }
}

impl Domain {
    fn new(terms: &Terms, variable: u32) -> Option<Self> {
        let term = terms.variable_term(variable);
        let range = terms.range(term);
        let unsigned = (range.min(), range.max() - range.min());
        let signed = (range.signed_min() as u128, range.signed_max().abs_diff(range.signed_min()));
        let (first, span) = [unsigned, signed].into_iter().find(|&(_, span)| span < MAX_VALUES as u128)?;
        Some(Self { variable, term, range, first, count: span as usize + 1 })
    }

    fn value(&self, position: usize) -> u128 {
        self.first.wrapping_add(position as u128) & concrete::mask(self.range.bits())
    }

    fn position(&self, value: u128) -> usize {
        (value.wrapping_sub(self.first) & concrete::mask(self.range.bits())) as usize
    }

    /// `None` if the goal is too large to evaluate so often.
    fn values_meeting(&self, terms: &Terms, evaluator: &mut Evaluator, goal: &Goal) -> Option<Set> {
        let start = evaluator.model().clone();
        let mut set = Set::default();
        let mut step_limit = evaluator.steps + 4 * MAX_STEPS_PER_VALUE;
        let is_done = (0..self.count).filter(|&position| self.range.contains(self.value(position))).all(|position| {
            let mut value = self.value(position);
            if goal.term != self.term {
                evaluator.set(terms, self.variable, value);
                value = evaluator.value(terms, goal.term);
            }
            set[position / 64] |= u64::from(goal.range.contains(value)) << (position % 64);
            step_limit += MAX_STEPS_PER_VALUE;
            evaluator.steps < step_limit
        });
        evaluator.switch_to(&start);
        is_done.then_some(set)
    }
}
