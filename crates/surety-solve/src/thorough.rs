//! The costly layers, and the order in which a query tries them.

use std::time::Instant;

use smallvec::SmallVec;
use surety_term::Terms;

use crate::arithmetic::Arithmetic;
use crate::blast::{Blaster, Cone};
use crate::enumerate::Enumerator;
use crate::periodic;
use crate::query::{Query, Verdict};
use crate::sameness;
use crate::search::Layers;
use crate::solver::Budget;
use crate::z3::Z3;

pub(crate) struct Thorough {
    pub enumerator: Enumerator,
    pub blaster: Blaster,
    pub z3: Z3,
    arithmetic: Arithmetic,
    periodic_effort: u64,
    sameness_effort: u64,
    /// The effort before which small budgets are not spent on normal forms, since the last ones were in vain.
    sameness_due: u64,
    /// What the other layers have spent on queries that enumeration found too costly. It may spend as much, so that
    /// neither choice can be much worse than the other.
    enumeration_credit: u64,
    /// What arithmetic has spent in vain ahead of SAT. Until SAT has spent its share, it goes first.
    arithmetic_debt: u64,
    /// The small budgets in a row that SAT has failed or skipped on wide arithmetic.
    sat_misses: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Attempt {
    /// With so much effort.
    Sameness(u64),
    Arithmetic,
    /// With so many conflicts.
    Sat(u64),
    /// With so much effort, besides its credit.
    Enumeration(u64),
    /// With so much effort.
    Periodic(u64),
    Z3,
}

/// The conflicts that SAT may use on a narrow query before arithmetic has its turn.
const GLANCE: u64 = 30;
/// The conflicts that SAT may use before the layers that only start if they can afford to finish.
const SHORT_SEARCH: u64 = 300;
const ENUMERATION_EFFORT_PER_CONFLICT: u64 = 4_000;
/// For a short search, and for a long one.
const PERIODIC_EFFORT_PER_CONFLICT: [u64; 2] = [1_000, 8_000];
/// About what SAT would spend, were it to go first.
const ENUMERATION_EFFORT_PER_GATE: u64 = 100;
/// A smaller circuit is as quickly searched.
const SAMENESS_GATES: u64 = 1_500;
const SAMENESS_EFFORT_PER_CONFLICT: u64 = 20_000;
/// While normal forms fail, they get one part in so many of the effort.
const SAMENESS_SHARE: u64 = 16;
/// Starting a program costs as much as several hundred conflicts.
const Z3_BUDGET: u64 = 2_000;
const SAT_RETRY_INTERVAL: u32 = 4;
/// While SAT succeeds, arithmetic gets one part in so many of the effort.
const SAT_SHARE: u64 = 8;

impl Thorough {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self {
            enumerator: Enumerator::default(),
            blaster: Blaster::new(deadline),
            arithmetic: Arithmetic::new(deadline),
            z3: Z3::new(deadline),
            periodic_effort: 0,
            sameness_effort: 0,
            sameness_due: 0,
            enumeration_credit: 0,
            arithmetic_debt: 0,
            sat_misses: 0,
        }
    }

    pub fn plan(&self, layers: Layers, cone: Option<&Cone>, budget: Budget) -> SmallVec<[Attempt; 8]> {
        let short = Attempt::Sat(budget.conflicts.min(SHORT_SEARCH));
        let mut plan = SmallVec::new();
        let is_large = cone.is_none_or(|cone| cone.gates >= SAMENESS_GATES);
        if budget.conflicts > SHORT_SEARCH || is_large && self.effort() >= self.sameness_due {
            plan.push(Attempt::Sameness(budget.conflicts.saturating_mul(SAMENESS_EFFORT_PER_CONFLICT)));
        }
        plan.extend(cone.map(|cone| Attempt::Enumeration(cone.gates * ENUMERATION_EFFORT_PER_GATE)));
        if self.arithmetic_debt > 0 {
            plan.extend([short, Attempt::Arithmetic]);
        } else {
            let is_narrow = cone.is_some_and(|cone| !cone.has_wide_arithmetic);
            plan.extend((is_narrow && budget.conflicts > GLANCE).then_some(Attempt::Sat(GLANCE)));
            plan.extend([Attempt::Arithmetic, short]);
        }
        plan.push(Attempt::Enumeration(budget.conflicts.saturating_mul(ENUMERATION_EFFORT_PER_CONFLICT)));
        let rate = PERIODIC_EFFORT_PER_CONFLICT[usize::from(budget.conflicts > SHORT_SEARCH)];
        plan.push(Attempt::Periodic(budget.conflicts.saturating_mul(rate)));
        plan.extend((budget.conflicts > SHORT_SEARCH).then_some(Attempt::Sat(budget.conflicts)));
        plan.extend((budget.conflicts >= Z3_BUDGET).then_some(Attempt::Z3));
        plan.retain(|attempt| match attempt {
            Attempt::Sameness(_) => layers.sameness,
            Attempt::Arithmetic => layers.arithmetic,
            Attempt::Sat(conflicts) => *conflicts > 0 && cone.is_some(),
            Attempt::Enumeration(_) => layers.enumeration,
            Attempt::Periodic(_) => layers.periodic,
            Attempt::Z3 => layers.z3,
        });
        plan
    }

    pub fn attempt(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        cone: Option<&Cone>,
        attempt: Attempt,
        budget: Budget,
    ) -> Verdict {
        let before = self.effort();
        let verdict = match (attempt, cone) {
            (Attempt::Enumeration(allowed), _) => return self.enumerate(terms, query, allowed),
            (Attempt::Sameness(allowed), _) => return self.normalise(terms, query, allowed),
            (Attempt::Arithmetic, _) => self.arithmetic.solve(terms, query, budget),
            (Attempt::Periodic(allowed), _) => periodic::solve(terms, query, allowed, &mut self.periodic_effort),
            (Attempt::Z3, _) => self.z3.solve(terms, query, budget),
            (Attempt::Sat(conflicts), Some(cone)) => self.blast(terms, query, cone, conflicts, budget),
            (Attempt::Sat(_), None) => Verdict::Unknown,
        };
        let spent = self.effort() - before;
        if query.few_variables.as_ref().is_some_and(|variables| Enumerator::can_hold(terms, query, variables)) {
            self.enumeration_credit += spent;
        }
        self.arithmetic_debt = match (attempt, &verdict) {
            (Attempt::Arithmetic, Verdict::Unsat(_)) | (Attempt::Sat(_), Verdict::Unknown) => 0,
            (Attempt::Arithmetic, _) => spent,
            (Attempt::Periodic(_) | Attempt::Z3, _) => 0,
            _ => self.arithmetic_debt.saturating_sub(spent / SAT_SHARE),
        };
        verdict
    }

    pub fn enumerate(&mut self, terms: &Terms, query: &Query, allowed: u64) -> Verdict {
        let Some(variables) = &query.few_variables else { return Verdict::Unknown };
        let before = self.enumerator.effort;
        let total = allowed.saturating_add(self.enumeration_credit);
        let verdict = self.enumerator.solve(terms, query, variables, &query.goals, total);
        let borrowed = (self.enumerator.effort - before).saturating_sub(allowed);
        self.enumeration_credit = self.enumeration_credit.saturating_sub(borrowed);
        verdict
    }

    pub fn effort(&self) -> u64 {
        let word_level = self.sameness_effort + self.arithmetic.effort + self.periodic_effort;
        self.enumerator.effort + word_level + self.blaster.effort + self.z3.effort
    }

    pub fn memory_bytes(&self) -> usize {
        self.enumerator.memory_bytes() + self.blaster.memory_bytes()
    }

    fn normalise(&mut self, terms: &Terms, query: &Query, allowed: u64) -> Verdict {
        let before = self.sameness_effort;
        let verdict = sameness::solve(terms, query, allowed, &mut self.sameness_effort);
        let wasted = if matches!(verdict, Verdict::Unknown) { self.sameness_effort - before } else { 0 };
        self.sameness_due = self.effort() + SAMENESS_SHARE * wasted;
        verdict
    }

    /// Where short searches on wide arithmetic keep failing, most are skipped, since each builds a large circuit.
    fn blast(&mut self, terms: &Terms, query: &Query, cone: &Cone, conflicts: u64, budget: Budget) -> Verdict {
        if !cone.has_wide_arithmetic || budget.conflicts > SHORT_SEARCH {
            return self.blaster.solve(terms, query, cone, conflicts);
        }
        let is_tried = self.sat_misses < 2 || self.sat_misses.is_multiple_of(SAT_RETRY_INTERVAL);
        let verdict = if is_tried { self.blaster.solve(terms, query, cone, conflicts) } else { Verdict::Unknown };
        self.sat_misses = if matches!(verdict, Verdict::Unknown) { self.sat_misses.wrapping_add(1) } else { 0 };
        verdict
    }
}
