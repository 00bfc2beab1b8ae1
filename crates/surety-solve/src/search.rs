//! Takes a slice of a path through layers 2 to 4, and remembers the answers.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::time::Instant;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;
use surety_term::{Term, Terms};

use crate::enumerate::Enumerator;
use crate::facts::is_within;
use crate::model::{Evaluator, Model};
use crate::path::Path;
use crate::query::{Core, Outcome, Query, Question, Verdict};
use crate::record::Refutation;
use crate::repair::Repair;
use crate::solver::Budget;
use crate::support::{Signature, signature_of};
use crate::thorough::Thorough;

pub(crate) struct Search {
    pub layers: Layers,
    deadline: Option<Instant>,
    /// Why each condition was impossible on earlier paths.
    cores: FxHashMap<Term, VecDeque<Core>>,
    core_goals: usize,
    /// The last model that was costly to find for each condition.
    models: FxHashMap<Term, Model>,
    recent_models: VecDeque<Model>,
    /// The budget that was not enough, by the hash of the goals. A collision costs an answer, but makes none wrong.
    failures: FxHashMap<u64, u64>,
    repair: Repair,
    pub thorough: Thorough,
    effort: u64,
    keeps_refutations: bool,
    /// If they are kept, the one behind the last `Outcome::Unsat`.
    pub refutation: Option<Refutation>,
}

/// Which layers run. Tests switch some off, so that none can hide another's mistakes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layers {
    pub enumeration: bool,
    pub repair: bool,
    pub arithmetic: bool,
    pub sameness: bool,
    pub blasting: bool,
    pub periodic: bool,
    pub z3: bool,
}

const CORES_PER_CONDITION: usize = 4;
const MAX_CORE_LENGTH: usize = 48;
const MAX_CORE_GOALS: usize = 1 << 17;
const MAX_CACHE_ENTRIES: usize = 1 << 15;
const RECENT_MODELS: usize = 3;
/// What enumeration may spend on the goals over one small variable.
const ONE_VARIABLE_EFFORT: u64 = 50_000;
/// What it may spend on a whole query before repair has been tried in earnest.
const EARLY_ENUMERATION_EFFORT: u64 = 20_000;

impl Search {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self {
            layers: Layers {
                enumeration: true,
                repair: true,
                arithmetic: true,
                sameness: true,
                blasting: true,
                periodic: true,
                z3: true,
            },
            deadline,
            cores: FxHashMap::default(),
            core_goals: 0,
            models: FxHashMap::default(),
            recent_models: VecDeque::new(),
            failures: FxHashMap::default(),
            repair: Repair::new(),
            thorough: Thorough::new(deadline),
            effort: 0,
            keeps_refutations: false,
            refutation: None,
        }
    }

    pub fn keep_refutations(&mut self) {
        self.keeps_refutations = true;
        self.thorough.blaster.checks_proofs = true;
    }

    /// Decides the part of the path that is asked about, starting from the evaluator's model, and gives that part's
    /// variables.
    pub fn decide(
        &mut self,
        terms: &mut Terms,
        evaluator: &mut Evaluator,
        path: &Path,
        Question { earlier, condition, seed, budget }: Question,
    ) -> (Outcome, Signature) {
        if self.has_core(terms, path, condition) {
            return (Outcome::Unsat, seed);
        }
        let mut query =
            Query::slice(terms, earlier, path, seed, budget.conflicts.saturating_mul(4).saturating_add(512));
        query.deadline = self.deadline;
        query.few_variables = evaluator.support.variables(query.goals.iter().map(|goal| goal.term));
        self.effort += 30 + query.visits / 2 + 4 * query.goals.len() as u64;
        let outcome = match self.decide_cheaply(terms, evaluator, &query, condition, budget) {
            Outcome::Unknown => {
                query.add_lemmas(terms, &evaluator.support, path);
                self.decide_thoroughly(terms, evaluator, &query, condition, budget)
            }
            outcome => outcome,
        };
        (outcome, query.variables)
    }

    pub fn sat_calls(&self) -> u64 {
        self.thorough.blaster.calls
    }

    pub fn effort(&self) -> u64 {
        self.effort + self.thorough.effort()
    }

    pub fn memory_bytes(&self) -> usize {
        let caches = self.core_goals * 128 + self.models.len() * 512 + self.failures.capacity() * 16;
        caches + self.thorough.memory_bytes()
    }

    fn decide_cheaply(
        &mut self,
        terms: &Terms,
        evaluator: &mut Evaluator,
        query: &Query,
        condition: Term,
        budget: Budget,
    ) -> Outcome {
        if self.layers.enumeration && !self.choose_sole_variable(terms, evaluator, query) {
            return Outcome::Unsat;
        }
        if !query.is_complete {
            return Outcome::Unknown;
        }
        if query.first_unmet(terms, evaluator).is_none() {
            return Outcome::Sat;
        }
        if !self.layers.repair {
            return Outcome::Unknown;
        }
        let start = evaluator.model().clone();
        let step_limit = evaluator.steps.saturating_add(budget.conflicts.min(1 << 20) * 40 + 4000);
        if self.repair.attempt(terms, evaluator, query, step_limit) {
            return Outcome::Sat;
        }
        if self.layers.enumeration {
            let verdict = self.thorough.enumerate(terms, query, EARLY_ENUMERATION_EFFORT);
            if let Some(outcome) = self.accept(terms, evaluator, query, condition, &start, verdict) {
                return outcome;
            }
        }
        for model in self.models.get(&condition).into_iter().chain(&self.recent_models) {
            evaluator.switch_to(&start);
            if evaluator.steps < step_limit
                && evaluator.adopt(terms, model, query.variables)
                && query.first_unmet(terms, evaluator).is_none()
            {
                return Outcome::Sat;
            }
        }
        for _ in 0..(8 + budget.conflicts / 64).min(2000) {
            evaluator.switch_to(&start);
            if self.repair.attempt(terms, evaluator, query, step_limit) {
                self.keep_model(condition, evaluator.model());
                return Outcome::Sat;
            }
        }
        evaluator.switch_to(&start);
        if Repair::try_corners(terms, evaluator, query, step_limit) {
            return Outcome::Sat;
        }
        evaluator.switch_to(&start);
        Outcome::Unknown
    }

    /// If the first goal has one small variable, gives it a value that meets all the goals over it alone.
    /// False if there is none, which refutes the query.
    fn choose_sole_variable(&mut self, terms: &Terms, evaluator: &mut Evaluator, query: &Query) -> bool {
        let support = &evaluator.support;
        let Some(variable) = query.goals.first().and_then(|goal| support.sole_variable(goal.term)) else { return true };
        let variables = smallvec![variable];
        if !Enumerator::is_small(terms, query, &variables) {
            return true;
        }
        let goals: Vec<_> =
            query.goals.iter().filter(|goal| support.sole_variable(goal.term) == Some(variable)).copied().collect();
        match self.thorough.enumerator.solve(terms, query, &variables, &goals, ONE_VARIABLE_EFFORT) {
            Verdict::Unsat(core) => {
                self.note_refutation(&core);
                return false;
            }
            Verdict::Candidate(values) => {
                if !goals.iter().all(|goal| goal.range.contains(evaluator.value(terms, goal.term))) {
                    values.into_iter().for_each(|(variable, value)| evaluator.set(terms, variable, value));
                }
            }
            Verdict::Unknown => {}
        }
        true
    }

    fn decide_thoroughly(
        &mut self,
        terms: &mut Terms,
        evaluator: &mut Evaluator,
        query: &Query,
        condition: Term,
        budget: Budget,
    ) -> Outcome {
        let key = FxBuildHasher.hash_one(&query.goals);
        let has_failed = self.failures.get(&key).is_some_and(|&conflicts| conflicts >= budget.conflicts);
        if has_failed || query.is_late() {
            return Outcome::Unknown;
        }
        let cone = if self.layers.blasting { self.thorough.blaster.cone(terms, query, budget) } else { None };
        let start = evaluator.model().clone();
        for attempt in self.thorough.plan(self.layers, cone.as_ref(), budget) {
            let verdict = self.thorough.attempt(terms, query, cone.as_ref(), attempt, budget);
            if let Some(outcome) = self.accept(terms, evaluator, query, condition, &start, verdict) {
                return outcome;
            }
        }
        if self.failures.len() >= MAX_CACHE_ENTRIES {
            self.failures.clear();
        }
        self.failures.insert(key, budget.conflicts);
        Outcome::Unknown
    }

    /// Remembers a refutation, or a candidate that makes a model out of `start`.
    fn accept(
        &mut self,
        terms: &Terms,
        evaluator: &mut Evaluator,
        query: &Query,
        condition: Term,
        start: &Model,
        verdict: Verdict,
    ) -> Option<Outcome> {
        match verdict {
            Verdict::Unsat(core) => {
                self.note_refutation(&core);
                self.keep_core(condition, core);
                Some(Outcome::Unsat)
            }
            Verdict::Candidate(values) if query.is_complete => {
                evaluator.switch_to(start);
                // Lemmas can bring in variables of other slices, whose goals are not checked here.
                for (variable, value) in values {
                    if signature_of(variable) & query.variables != 0 {
                        evaluator.set(terms, variable, value);
                    }
                }
                query.first_unmet(terms, evaluator).is_none().then(|| {
                    self.keep_model(condition, evaluator.model());
                    Outcome::Sat
                })
            }
            Verdict::Candidate(_) | Verdict::Unknown => None,
        }
    }

    fn has_core(&mut self, terms: &Terms, path: &Path, condition: Term) -> bool {
        let found = self.cores.get(&condition).into_iter().flatten().find(|core| {
            core.iter().all(|goal| {
                self.effort += 5;
                is_within(&path.facts.stored(terms, goal.term), &goal.range)
            })
        });
        if self.keeps_refutations {
            self.refutation = found.map(|core| Refutation { core: core.clone(), proof: None });
        }
        found.is_some()
    }

    fn note_refutation(&mut self, core: &Core) {
        if self.keeps_refutations {
            self.refutation = Some(Refutation { core: core.clone(), proof: self.thorough.blaster.last_proof.take() });
        }
    }

    fn keep_core(&mut self, condition: Term, core: Core) {
        if core.len() > MAX_CORE_LENGTH {
            return;
        }
        if self.core_goals > MAX_CORE_GOALS {
            self.cores.clear();
            self.core_goals = 0;
        }
        self.core_goals += core.len();
        let cores = self.cores.entry(condition).or_default();
        cores.truncate(CORES_PER_CONDITION - 1);
        cores.push_front(core);
    }

    fn keep_model(&mut self, condition: Term, model: &Model) {
        if self.models.len() >= MAX_CACHE_ENTRIES {
            self.models.clear();
        }
        self.models.insert(condition, model.clone());
        self.recent_models.truncate(RECENT_MODELS - 1);
        self.recent_models.push_front(model.clone());
    }
}
