//! Layer 3: refutation over the integers, for the wide products and quotients that defeat SAT.
//!
//! Goals become a formula that every real solution satisfies. Its case splits are made only where a trial solution
//! breaks them, and each case is refuted by elimination. The formula is weaker than the goals, so a solution of it is
//! only a candidate for a model.

mod eliminate;
mod encode;
mod linear;
mod problem;

use std::time::Instant;

use surety_term::{Terms, concrete};

use self::eliminate::{Reasons, Row, eliminate};
use self::encode::encode;
use self::linear::{Formula, Integer};
use crate::query::{Query, Verdict};
use crate::solver::Budget;

pub(crate) struct Arithmetic {
    pub effort: u64,
    deadline: Option<Instant>,
}

/// A depth-first search through the case splits.
struct Splitter<'a> {
    rows: Vec<Row>,
    splits: Vec<Split<'a>>,
    unknowns: usize,
    /// Values that meet the whole formula, if the search ended by finding some.
    solution: Option<Vec<Integer>>,
    steps: u64,
    max_steps: u64,
    deadline: Option<Instant>,
}

struct Split<'a> {
    cases: &'a [Formula],
    reasons: Reasons,
    is_made: bool,
}

/// How many terms are encoded in each round. A small neighbourhood of the newest goal often suffices.
const ROUND_SIZES: [u32; 3] = [48, 160, 500];
const BASE_STEPS: u64 = 4_000;
const STEPS_PER_CONFLICT: u64 = 120;
const MAX_STEPS: u64 = 5_000_000;
const EFFORT_PER_STEP: u64 = 12;

impl Arithmetic {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { effort: 0, deadline }
    }

    pub fn solve(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Verdict {
        let allowed = budget.conflicts.saturating_mul(STEPS_PER_CONFLICT).saturating_add(BASE_STEPS).min(MAX_STEPS);
        let mut left = allowed;
        for size in ROUND_SIZES {
            let encoding = encode(terms, query, size);
            let mut splitter = Splitter {
                rows: Vec::new(),
                splits: Vec::new(),
                unknowns: encoding.unknowns,
                solution: None,
                steps: 10 * encoding.formulas.len() as u64,
                max_steps: if encoding.is_whole { left } else { left / 2 },
                deadline: self.deadline,
            };
            encoding.formulas.iter().for_each(|formula| splitter.assert(formula, 0));
            let is_refuted = splitter.refute(0).is_some();
            self.effort += EFFORT_PER_STEP * splitter.steps;
            left = left.saturating_sub(splitter.steps);
            if is_refuted {
                return Verdict::Unsat(encoding.premises);
            }
            if let Some(solution) = splitter.solution.filter(|_| encoding.is_whole) {
                let values = encoding.variables.iter().filter_map(|(variable, form)| {
                    let bits = terms.bits(terms.variable_term(*variable));
                    Some((*variable, form.value(&solution)?.as_u128() & concrete::mask(bits)))
                });
                return Verdict::Candidate(values.collect());
            }
            if encoding.is_whole || left < allowed / 8 {
                break;
            }
        }
        Verdict::Unknown
    }
}

impl<'a> Splitter<'a> {
    fn assert(&mut self, formula: &'a Formula, reasons: Reasons) {
        match formula {
            Formula::NotNegative(form) => self.rows.push(Row { form: form.clone(), is_equation: false, reasons }),
            Formula::Zero(form) => self.rows.push(Row { form: form.clone(), is_equation: true, reasons }),
            Formula::All(parts) => parts.iter().for_each(|part| self.assert(part, reasons)),
            Formula::Any(cases) => self.splits.push(Split { cases, reasons, is_made: false }),
        }
    }

    /// The earlier splits that the refutation rests on, or `None` if there is none to be had.
    fn refute(&mut self, level: u32) -> Option<Reasons> {
        if self.steps > self.max_steps || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return None;
        }
        let values = match eliminate(&self.rows, self.unknowns, &mut self.steps) {
            Ok(values) => values,
            Err(reasons) => return Some(reasons),
        };
        self.steps += self.splits.len() as u64;
        let is_broken = |split: &Split| !split.is_made && !split.cases.iter().any(|case| case.holds(&values));
        // Rounding can leave values that break no split only because they break a row.
        let index = self.splits.iter().position(is_broken).or_else(|| {
            let breaks_row = self.rows.iter().any(|row| !row.holds(&values));
            self.splits.iter().position(|split| breaks_row && !split.is_made)
        });
        let Some(index) = index else {
            self.solution = Some(values);
            return None;
        };
        let this_level = Reasons::checked_shl(1, level)?;
        self.splits[index].is_made = true;
        let reasons = self.refute_cases(index, level, this_level);
        self.splits[index].is_made = false;
        reasons
    }

    fn refute_cases(&mut self, index: usize, level: u32, this_level: Reasons) -> Option<Reasons> {
        let (rows, splits) = (self.rows.len(), self.splits.len());
        let mut all_reasons = self.splits[index].reasons;
        for case in self.splits[index].cases {
            self.assert(case, this_level);
            let reasons = self.refute(level + 1)?;
            self.rows.truncate(rows);
            self.splits.truncate(splits);
            // A refutation that made no use of this case serves for the others too.
            if reasons & this_level == 0 {
                return Some(reasons);
            }
            all_reasons |= reasons & !this_level;
        }
        Some(all_reasons)
    }
}
