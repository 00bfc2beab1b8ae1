//! The slice of a path that one search has to satisfy.

use std::time::Instant;

use surety_term::{Range, Term, Terms};

use crate::facts::{Facts, is_within};
use crate::model::Evaluator;
use crate::path::Path;
use crate::solver::Budget;
use crate::support::{Signature, Support, Variables};

pub(crate) struct Query<'a> {
    /// Nearest to the seed first, and newest first among equals.
    pub goals: Vec<Goal>,
    /// Recent consequences of the path that concern the goals' variables, newest first.
    pub lemmas: Vec<Goal>,
    /// Consequences of the path, which a layer may use as it likes.
    pub facts: &'a Facts,
    /// The same without the condition that is asked about.
    pub earlier_facts: &'a Facts,
    /// The goals' variables, if there are a few.
    pub few_variables: Option<Variables>,
    /// Covers the goals' variables. If the query is complete, the rest of the path has none of these.
    pub variables: Signature,
    /// When searches give up.
    pub deadline: Option<Instant>,
    /// False if goals were left out, so that only a refutation counts.
    pub is_complete: bool,
    /// How many subjects were looked at.
    pub visits: u64,
}

/// Asks for the part of a path around some variables to be decided.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    /// The path without the condition.
    pub earlier: &'a Path,
    /// The answer is filed under this.
    pub condition: Term,
    pub seed: Signature,
    pub budget: Budget,
}

/// A term that has to lie in a range.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
    pub term: Term,
    pub range: Range,
}

/// Goals that no input meets together, on any path.
pub(crate) type Core = Vec<Goal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The evaluator's current model meets every goal.
    Sat,
    Unsat,
    Unknown,
}

/// What the costly layers make of a query.
pub(crate) enum Verdict {
    /// Values for some variables, to be believed only once the goals have been evaluated under them.
    Candidate(Vec<(u32, u128)>),
    Unsat(Core),
    Unknown,
}

/// Passing over an unrelated subject is this many times cheaper than taking a goal.
const VISITS_PER_GOAL: u64 = 32;
const MAX_LEMMAS: usize = 32;

impl Goal {
    /// The number of values after the first, and the first, of an interval that covers the range. It may wrap.
    pub fn shortest_interval(&self) -> (u128, u128) {
        let range = self.range;
        let signed = (range.signed_max().abs_diff(range.signed_min()), range.signed_min() as u128);
        signed.min((range.max() - range.min(), range.min()))
    }
}

impl<'a> Query<'a> {
    /// The subjects that are connected to the seed through shared variables.
    pub fn slice(terms: &Terms, earlier: &'a Path, path: &'a Path, seed: Signature, max_goals: u64) -> Self {
        let mut query = Query {
            goals: Vec::new(),
            lemmas: Vec::new(),
            facts: &path.facts,
            earlier_facts: &earlier.facts,
            few_variables: None,
            deadline: None,
            variables: seed,
            is_complete: true,
            visits: 0,
        };
        let Some(subjects) = path.subjects() else { return query };
        let mut done = 0;
        while done != query.variables {
            let frontier = query.variables & !done;
            for subject in subjects.iter().take_while(|subject| subject.reach & frontier != 0) {
                query.visits += 1;
                if query.goals.len() as u64 >= max_goals || query.visits / VISITS_PER_GOAL > max_goals {
                    query.is_complete = false;
                    return query;
                }
                if subject.signature & frontier != 0 && subject.signature & done == 0 {
                    query.goals.push(Goal { term: subject.term, range: path.facts.stored(terms, subject.term) });
                    query.variables |= subject.signature;
                }
            }
            done |= frontier;
        }
        query
    }

    pub fn add_lemmas(&mut self, terms: &Terms, support: &Support, path: &Path) {
        let related =
            path.lemmas.iter().take(MAX_LEMMAS).filter(|&&term| support.signature(term) & self.variables != 0);
        self.lemmas = related.map(|&term| Goal { term, range: path.facts.stored(terms, term) }).collect();
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The term with its range on the path.
    pub fn fact(&self, terms: &Terms, term: Term) -> Goal {
        Goal { term, range: self.facts.stored(terms, term) }
    }

    /// Whether the facts on record show that the path meets the goal.
    pub fn implies(&self, terms: &Terms, goal: &Goal) -> bool {
        is_within(&self.facts.stored(terms, goal.term), &goal.range)
    }

    /// The first goal that the evaluator's current model fails.
    pub fn first_unmet(&self, terms: &Terms, evaluator: &mut Evaluator) -> Option<&Goal> {
        self.goals.iter().find(|goal| !goal.range.contains(evaluator.value(terms, goal.term)))
    }
}
