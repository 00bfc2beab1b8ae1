//! Turns each conclusion that the solver hands out or keeps into a claim, for `surety-certify` to check.
//!
//! A path stands for a set of inputs, and its conditions and facts must hold for all of them. Whatever changes a path's
//! facts is recorded by their difference, so it does not matter which rule made the change.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use surety_certify::{Bound, Certificate, Claim, Knowledge, Part, Statement, covers};
use surety_term::{Node, Range, Term, Terms};

use crate::facts::Facts;
use crate::list::List;
use crate::path::{Path, Step};
use crate::query::Core;
use crate::solver::Solver;

/// All that one exploration took to be true.
pub struct Evidence {
    pub(crate) terms: Terms,
    pub(crate) claims: Vec<Claim>,
    /// What was checked on the spot, and what cannot be checked.
    settled: Certificate,
    certificate: OnceCell<Certificate>,
}

#[derive(Default)]
pub(crate) struct Recorder {
    claims: Vec<Claim>,
    settled: Certificate,
    /// The cores that have a claim.
    cores: FxHashSet<Core>,
    last_merge: Option<Merge>,
}

/// Why a search found a path impossible.
pub(crate) struct Refutation {
    pub core: Core,
    /// What the LRAT checker said, if the SAT solver found it.
    pub proof: Option<Result<(), surety_lrat::Error>>,
}

/// A path as it was.
pub(crate) struct Snapshot {
    steps: List<Step>,
    facts: Facts,
}

/// What a caller learns of a union straight after the merge is best checked on each of its sides.
struct Merge {
    sides: [Rc<Snapshot>; 2],
    selector: Term,
    union: Rc<Snapshot>,
}

/// Each keeps a path's facts alive. Claims beyond these count as unchecked.
const MOST_CLAIMS: usize = 1 << 19;

impl Solver {
    /// Records from now on all that the solver and the terms conclude. Neither may have been used yet.
    pub fn keep_evidence(&mut self, terms: &mut Terms) {
        terms.keep_journal();
        self.recorder = Some(Box::default());
        self.search.keep_refutations();
    }

    /// `None` unless evidence was kept.
    pub fn into_evidence(self, mut terms: Terms) -> Option<Evidence> {
        let (Recorder { mut claims, mut settled, .. }, journal) = (*self.recorder?, terms.take_journal()?);
        if journal.left_out > 0 {
            settled.tally(Part::Rewrites).unchecked += journal.left_out;
        }
        let rewrites = journal.rewrites.into_iter().map(Statement::Rewrite);
        claims.extend(rewrites.map(|statement| Claim { part: Part::Rewrites, statement }));
        let has_range = |&term: &Term| {
            !matches!(terms.node(term), Node::Constant(_) | Node::Variable(_))
                && terms.range(term) != Range::full(terms.bits(term))
        };
        let ranges = (0..terms.len() as u32).map(Term::from_index).filter(has_range).map(Statement::Range);
        claims.extend(ranges.map(|statement| Claim { part: Part::Ranges, statement }));
        Some(Evidence { terms, claims, settled, certificate: OnceCell::new() })
    }
}

impl Evidence {
    /// Checks as much as the time allows. A second call gives the same certificate.
    pub fn check(&self, time: Duration) -> &Certificate {
        self.certificate.get_or_init(|| {
            let mut certificate = self.settled.clone();
            surety_certify::check(&self.terms, &self.claims, Instant::now() + time, &mut certificate);
            certificate
        })
    }
}

impl fmt::Debug for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Evidence of {} claims", self.claims.len())
    }
}

impl Recorder {
    /// The term lies in the range on the path.
    #[cold]
    pub fn range(&mut self, terms: &Terms, path: &Path, term: Term, range: Range) {
        if !covers(range, path.facts.stored(terms, term)) {
            self.claim(Part::Facts, Some(Snapshot::of(path)), 0, Vec::new(), vec![Bound { term, range }]);
        }
    }

    /// The solver's caller has vouched for the new facts.
    #[cold]
    pub fn learnt(&mut self, terms: &Terms, before: Rc<Snapshot>, after: &Path) {
        let goals = before.news(terms, after);
        let Some(merge) = self.last_merge.take().filter(|merge| merge.union.is_same(&before)) else {
            return self.claim(Part::Facts, Some(before), 0, Vec::new(), goals);
        };
        for (side, is_first) in merge.sides.iter().zip([true, false]) {
            self.claim(Part::Facts, Some(side.clone()), 0, vec![Bound::truth(merge.selector, is_first)], goals.clone());
        }
        self.last_merge = Some(Merge { union: Snapshot::of(after), ..merge });
    }

    /// The new facts follow from the condition. With no path after it, the condition cannot hold.
    #[cold]
    pub fn assumed(&mut self, terms: &Terms, before: Rc<Snapshot>, condition: Term, after: Option<&Path>) {
        self.last_merge = None;
        let goals = after.map_or_else(|| vec![Bound::absurd()], |after| before.news(terms, after));
        self.claim(Part::Facts, Some(before), 0, vec![Bound::truth(condition, true)], goals);
    }

    /// No input meets the core, and each that takes the path does.
    #[cold]
    pub fn refuted(&mut self, path: &Path, refutation: Option<Refutation>) {
        let Some(Refutation { core, proof }) = refutation else { return self.unchecked(Part::Arithmetic) };
        let bounds: Vec<_> = core.iter().map(|goal| Bound { term: goal.term, range: goal.range }).collect();
        self.claim(Part::Slices, Some(Snapshot::of(path)), 0, Vec::new(), bounds.clone());
        match proof {
            Some(Ok(())) => self.settled.tally(Part::Sat).checked += 1,
            Some(Err(error)) => self.settled.fail(Part::Sat, || format!("a proof of the SAT solver, in which {error}")),
            None => {}
        }
        if self.claims.len() >= MOST_CLAIMS || self.cores.insert(core) {
            let part = if proof.is_some() { Part::Circuits } else { Part::Arithmetic };
            self.claim(part, None, 0, bounds, vec![Bound::absurd()]);
        }
    }

    /// The union's conditions and facts hold on both sides, and the selector on the first alone.
    #[cold]
    pub fn merged(&mut self, terms: &Terms, sides: [&Path; 2], union: &Path, selector: Term) {
        let sides = sides.map(Snapshot::of);
        for (side, is_first) in sides.iter().zip([true, false]) {
            let shared = side.steps.common_prefix(&union.steps).len();
            let added = union.conditions().take((union.steps.len() - shared) as usize);
            let goals = added.map(|condition| Bound::truth(condition, true)).chain(side.news(terms, union)).collect();
            let own = (side.steps.len() - shared) as usize;
            self.claim(Part::Merges, Some(side.clone()), own, Vec::new(), goals);
            self.claim(Part::Merges, Some(side.clone()), own, Vec::new(), vec![Bound::truth(selector, is_first)]);
        }
        self.last_merge = Some(Merge { sides, selector, union: Snapshot::of(union) });
    }

    pub fn unchecked(&mut self, part: Part) {
        self.settled.tally(part).unchecked += 1;
    }

    fn claim(&mut self, part: Part, path: Option<Rc<Snapshot>>, recent: usize, given: Vec<Bound>, goals: Vec<Bound>) {
        if goals.is_empty() {
            return;
        }
        if self.claims.len() >= MOST_CLAIMS {
            return self.unchecked(part);
        }
        let path = path.map(|path| path as Rc<dyn Knowledge>);
        self.claims.push(Claim { part, statement: Statement::Implication { path, recent, given, goals } });
    }
}

impl Snapshot {
    pub fn of(path: &Path) -> Rc<Snapshot> {
        Rc::new(Snapshot { steps: path.steps.clone(), facts: path.facts.clone() })
    }

    /// The facts of a later path that say more than these.
    fn news(&self, terms: &Terms, later: &Path) -> Vec<Bound> {
        let mut news = Vec::new();
        later.facts.differences(&self.facts, |term, range| {
            news.extend(
                range
                    .filter(|&range| !covers(range, self.facts.stored(terms, term)))
                    .map(|range| Bound { term, range }),
            );
        });
        news.sort_unstable_by_key(|bound| bound.term);
        news
    }

    fn is_same(&self, other: &Snapshot) -> bool {
        let mut is_same = self.steps.common_prefix(&other.steps).len() == self.steps.len().max(other.steps.len());
        self.facts.differences(&other.facts, |_, _| is_same = false);
        is_same
    }
}

impl Knowledge for Snapshot {
    fn fact(&self, term: Term) -> Option<Range> {
        self.facts.get(term).copied()
    }

    fn conditions(&self) -> Box<dyn Iterator<Item = Term> + '_> {
        Box::new(self.steps.iter().map(|step| step.condition))
    }
}
