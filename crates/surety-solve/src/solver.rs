//! The questions that an exploration asks about its paths.

use std::time::{Duration, Instant};

use surety_term::{Range, Term, Terms};

use crate::facts::Literals;
use crate::merge::Merger;
use crate::model::Evaluator;
use crate::path::Path;
use crate::query::{Outcome, Question};
use crate::record::{Recorder, Snapshot};
use crate::search::Search;
use crate::support::Signature;

/// Decides conditions on paths. There is one for each exploration, always used with the same [`Terms`].
pub struct Solver {
    evaluator: Evaluator,
    pub(crate) search: Search,
    merger: Merger,
    queries: u64,
    search_time: Duration,
    range_effort: u64,
    pub(crate) recorder: Option<Box<Recorder>>,
}

/// Whether a path can go on under a condition.
pub enum Answer {
    /// The path with the condition, witnessed.
    Sat(Path),
    Unsat,
    /// The path with the condition, not witnessed.
    Unknown(Path),
}

/// How hard to try. The other layers scale their work to the SAT solver's conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub conflicts: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Calls of `check` and `branch`.
    pub queries: u64,
    pub sat_calls: u64,
    /// Time spent on the questions that neither ranges nor the path's own model answered.
    pub time: Duration,
    /// A deterministic measure of all work: about 1 for each 10 ns.
    pub effort: u64,
}

/// A path whose facts have learnt a condition that it does not hold yet.
struct Assumed {
    path: Path,
    condition: Term,
    news: Literals,
}

const RANGE_EFFORT: u64 = 25;
const ASSUME_EFFORT: u64 = 120;

impl Solver {
    /// Past the deadline, searches give up.
    pub fn new(deadline: Option<Instant>) -> Self {
        Self {
            evaluator: Evaluator::new(),
            search: Search::new(deadline),
            merger: Merger::default(),
            queries: 0,
            search_time: Duration::ZERO,
            range_effort: 0,
            recorder: None,
        }
    }

    /// A range that holds for the term on this path, found with bounded work.
    pub fn range(&mut self, terms: &Terms, path: &Path, term: Term) -> Range {
        self.range_effort += RANGE_EFFORT;
        let range = path.facts.range(terms, term);
        self.record(|recorder| recorder.range(terms, path, term, range));
        range
    }

    /// The least and the greatest value that a float may have on this path, if it is no NaN.
    pub fn float_ends(&mut self, terms: &Terms, path: &Path, term: Term) -> Option<[f64; 2]> {
        self.range_effort += RANGE_EFFORT;
        path.facts.float_bounds(terms, term).ends()
    }

    /// Like [`range`](Self::range), and keeps the result, so that ranges stay tight along long chains of terms.
    pub fn remember(&mut self, terms: &Terms, path: &mut Path, term: Term) -> Range {
        self.range_effort += RANGE_EFFORT;
        let range = path.facts.range(terms, term);
        self.learn(terms, path, term, range);
        self.record(|recorder| recorder.range(terms, path, term, range));
        range
    }

    /// Records a range that the caller vouches for on this path.
    pub fn learn(&mut self, terms: &Terms, path: &mut Path, term: Term, range: Range) {
        let before = self.recorder.is_some().then(|| Snapshot::of(path));
        // A contradiction means that no input takes the path. The old fact then serves as well as any.
        let _ = path.facts.tighten(terms, term, range);
        if let Some(before) = before {
            self.record(|recorder| recorder.learnt(terms, before, path));
        }
    }

    /// The path with the condition, without any search. `None` if ranges refute it.
    pub fn assume(&mut self, terms: &mut Terms, path: &Path, condition: Term) -> Option<Path> {
        let assumed = self.learn_condition(terms, path, condition)?;
        Some(self.commit(terms, assumed))
    }

    /// Decides the path with the condition. With [`Term::TRUE`] it settles a path that has no witness.
    pub fn check(&mut self, terms: &mut Terms, path: &Path, condition: Term, budget: Budget) -> Answer {
        self.queries += 1;
        let earlier = path;
        let Some(mut path) = self.assume(terms, earlier, condition) else { return Answer::Unsat };
        let mut open = path.unsettled;
        while open != 0 {
            // Independent parts are solved one at a time, the condition's own first.
            let own = open & self.evaluator.support.signature(condition);
            let seed = if own != 0 { own } else { 1 << open.trailing_zeros() };
            let (outcome, covered) = self.settle(terms, &mut path, Question { earlier, condition, seed, budget });
            if outcome == Outcome::Unsat {
                return Answer::Unsat;
            }
            open &= !covered;
        }
        if path.is_witnessed() { Answer::Sat(path) } else { Answer::Unknown(path) }
    }

    /// The path with the condition true, and with it false. A side is `None` only if it is proved impossible; the
    /// other then gains facts but no condition. On a path whose searches keep failing, less than the budget is spent.
    pub fn branch(&mut self, terms: &mut Terms, path: &Path, condition: Term, budget: Budget) -> [Option<Path>; 2] {
        self.queries += 1;
        if path.is_contradictory() {
            return [None, None];
        }
        match self.range(terms, path, condition).as_constant() {
            Some(0) => return [None, Some(path.clone())],
            Some(_) => return [Some(path.clone()), None],
            None => {}
        }
        let negation = terms.not(condition);
        let is_taken = self.evaluate(terms, path, condition) != 0;
        let (modelled, other) = if is_taken { (condition, negation) } else { (negation, condition) };
        let sides = match (self.learn_condition(terms, path, modelled), self.learn_condition(terms, path, other)) {
            (Some(mut modelled), Some(assumed)) => {
                let mut side = self.commit(terms, assumed);
                let seed = self.evaluator.support.signature(other);
                let effort_before = self.search.effort();
                let outcome = path.setbacks.reduce(budget).map_or(Outcome::Unknown, |budget| {
                    self.settle(terms, &mut side, Question { earlier: path, condition: other, seed, budget }).0
                });
                side.setbacks = path.setbacks.after(outcome, self.search.effort() - effort_before);
                modelled.path.setbacks = side.setbacks;
                match outcome {
                    Outcome::Unsat => {
                        modelled.news.iter().for_each(|&(literal, _)| modelled.path.lemmas.push(literal));
                        [Some(modelled.path), None]
                    }
                    _ => [Some(self.push(terms, modelled)), Some(side)],
                }
            }
            (modelled, other) => [modelled, other].map(|side| side.map(|assumed| assumed.path)),
        };
        let [modelled, other] = sides;
        if is_taken { [modelled, other] } else { [other, modelled] }
    }

    /// The union of two paths that exclude each other, and a selector that within it is true exactly on `a`.
    pub fn merge(&mut self, terms: &mut Terms, a: &Path, b: &Path) -> (Path, Term) {
        self.range_effort += ASSUME_EFFORT;
        let (union, selector) = self.merger.merge(terms, &mut self.evaluator.support, a, b);
        self.record(|recorder| recorder.merged(terms, [a, b], &union, selector));
        (union, selector)
    }

    /// The term's value under the path's model, if the path is witnessed.
    pub fn value(&mut self, terms: &Terms, path: &Path, term: Term) -> Option<u128> {
        path.is_witnessed().then(|| self.evaluate(terms, path, term))
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            queries: self.queries,
            sat_calls: self.search.sat_calls(),
            time: self.search_time,
            effort: self.range_effort + 2 * self.evaluator.steps + self.search.effort() + self.merger.effort(),
        }
    }

    /// Whether a hard question would have gone to Z3, but there is no `z3` on the search path.
    pub fn has_missed_z3(&self) -> bool {
        self.search.thorough.z3.is_missing
    }

    /// An estimate that leaves out the paths, which their holders own.
    pub fn memory_bytes(&self) -> usize {
        self.evaluator.memory_bytes() + self.search.memory_bytes() + self.merger.memory_bytes()
    }

    #[inline]
    pub(crate) fn record(&mut self, note: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &mut self.recorder {
            note(recorder);
        }
    }

    fn evaluate(&mut self, terms: &Terms, path: &Path, term: Term) -> u128 {
        self.evaluator.switch_to(&path.model);
        self.evaluator.value(terms, term)
    }

    fn learn_condition(&mut self, terms: &Terms, path: &Path, condition: Term) -> Option<Assumed> {
        if path.is_contradictory() {
            return None;
        }
        self.range_effort += ASSUME_EFFORT;
        let (before, mut path) = (path, path.clone());
        let news = path.facts.assume(terms, condition, true);
        self.record(|recorder| recorder.assumed(terms, Snapshot::of(before), condition, news.as_ref().map(|_| &path)));
        let news = news?;
        if news.is_empty() {
            // The path will not get the condition, so it must follow.
            self.record(|recorder| recorder.range(terms, before, condition, Range::constant(1, 1)));
        }
        self.evaluator.support.catch_up(terms);
        Some(Assumed { path, condition, news })
    }

    /// Appends the condition, and notes the conjuncts that the model fails.
    fn commit(&mut self, terms: &Terms, mut assumed: Assumed) -> Path {
        for &(literal, truth) in &assumed.news {
            if (self.evaluate(terms, &assumed.path, literal) != 0) != truth {
                assumed.path.unsettled |= self.evaluator.support.signature(literal);
            }
        }
        self.push(terms, assumed)
    }

    fn push(&mut self, terms: &Terms, Assumed { mut path, condition, news }: Assumed) -> Path {
        if !news.is_empty() {
            let before = self.recorder.is_some().then(|| Snapshot::of(&path));
            path.push(terms, &self.evaluator.support, condition, &news);
            if let Some(before) = before {
                self.record(|recorder| recorder.assumed(terms, before, condition, Some(&path)));
            }
        }
        path
    }

    /// Searches the part of the path that is asked about, and tells which variables that part has.
    fn settle(&mut self, terms: &mut Terms, path: &mut Path, question: Question) -> (Outcome, Signature) {
        let start = Instant::now();
        self.evaluator.switch_to(&path.model);
        let (outcome, covered) = self.search.decide(terms, &mut self.evaluator, path, question);
        if outcome == Outcome::Sat {
            path.model = self.evaluator.model().clone();
            path.unsettled &= !covered;
        }
        if let (Outcome::Unsat, Some(recorder)) = (outcome, &mut self.recorder) {
            recorder.refuted(path, self.search.refutation.take());
        }
        self.search_time += start.elapsed();
        (outcome, covered)
    }
}
