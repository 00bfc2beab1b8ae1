//! What is asked of the solver about one case, and what its answers mean.

use super::summary::{Input, Summary, any};
use super::{Doubt, Fault, Models, Progress, Search};
use std::collections::BTreeMap;
use std::rc::Rc;
use surety_engine::evaluator::Caps;
use surety_engine::{GapKind, Limit};
use surety_solve::{Answer, Budget, Path};
use surety_term::Term;

const FIRST_CONFLICTS: u64 = 1_000;
/// For a question whose answer proves nothing.
const GLANCE_CONFLICTS: u64 = 200;
const GROWTH: u64 = 4;
const FIRST_EFFORT: u64 = 20_000_000;
/// Unless a bound is given, loops get ever more turns up to this many, each time within this effort.
const MOST_TURNS: u32 = 2_000;
const EFFORT_OF_LONG_LOOPS: u64 = 60_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Proof,
    /// What is not settled quickly is dropped.
    Hunt {
        last_effort: u64,
    },
}

/// How far a case gets, as far as is plain without a search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    BarredByPreconditions,
    BarredByPostconditions,
    Open,
}

/// Work that has been put off.
pub enum Task {
    Ask(Question),
    /// Evaluate the unfinished clauses again, further and only where the assumptions hold.
    Revisit {
        visit: Visit,
        reason: Doubt,
    },
}

#[derive(Clone)]
pub struct Visit {
    case: Vec<Input>,
    purpose: Purpose,
    caps: Caps,
}

/// Whether any input takes `path` and meets `condition`.
pub struct Question {
    visit: Visit,
    subject: Subject,
    path: Path,
    condition: Term,
    conflicts: u64,
}

enum Subject {
    /// The assumptions hold.
    Model,
    /// The assumptions may hold, by way of these gaps.
    UnsureModel(Vec<(Doubt, Term)>),
    /// A goal does not hold, with a fault of this rank.
    Violation(u8),
    /// One of these gaps is reached where it matters.
    Gaps(Vec<(Doubt, Term)>),
}

impl Search<'_, '_> {
    pub(super) fn visit(&mut self, progress: &mut Progress, case: &[Input], purpose: Purpose) -> Reach {
        self.examine(progress, &Visit { case: case.to_vec(), purpose, caps: self.first_caps(case) })
    }

    /// Does the cheapest task, or a part of it.
    pub(super) fn work_on_task(&mut self, progress: &mut Progress) {
        let cost = |task: &Task| if let Task::Ask(question) = task { question.conflicts } else { FIRST_CONFLICTS };
        let Some(cheapest) = (0..progress.tasks.len()).min_by_key(|&at| cost(&progress.tasks[at])) else { return };
        match progress.tasks.remove(cheapest) {
            Task::Ask(question) => self.ask(progress, question),
            // There will be no proof, and longer loops rarely hold the only counterexample.
            Task::Revisit { .. } if progress.finding.doubt.is_some() => {}
            Task::Revisit { visit, .. } => drop(self.examine(progress, &visit)),
        }
    }

    fn first_caps(&self, case: &[Input]) -> Caps {
        let longest = if self.bounds.is_unwind_given { 0 } else { self.summaries.longest(case) + 2 };
        Caps { turns: self.bounds.unwind.max(longest), effort: FIRST_EFFORT }
    }

    fn examine(&mut self, progress: &mut Progress, visit: &Visit) -> Reach {
        let (path, assumed) = match self.assume_all(progress, visit) {
            Ok(assumed) => assumed,
            Err(reach) => return reach,
        };
        let gaps: Vec<_> = assumed.iter().flat_map(|summary| summary.gaps.clone()).collect();
        let mut sure = Some(path.clone());
        for summary in assumed.iter().filter(|summary| !summary.gaps.is_empty()) {
            let holds = self.any(summary.holds.iter().copied());
            sure = sure.and_then(|sure| self.assume(&sure, holds));
        }
        if let Some(sure) = &sure {
            self.pose(progress, visit, Subject::Model, sure, Term::TRUE);
        }
        if let Some(reason) = assumed.iter().find_map(|summary| summary.stoppage()) {
            self.go_further(progress, visit, reason.clone());
            return Reach::Open;
        }
        if visit.purpose != Purpose::Proof && self.bounds.is_size_given && self.is_beyond_bounds(&visit.case) {
            return Reach::Open;
        }
        let given = self.finished_assumptions(&assumed);
        let goals_hold = self.examine_goals(progress, visit, sure, given);
        if !gaps.is_empty() {
            let is_reached = self.any(gaps.iter().map(|gap| gap.1));
            let terms = self.summaries.evaluator.terms();
            let may_fail = terms.not(goals_hold);
            let matters = terms.and(is_reached, may_fail);
            self.pose(progress, visit, Subject::Gaps(gaps.clone()), &path, matters);
            self.pose(progress, visit, Subject::UnsureModel(gaps), &path, is_reached);
        }
        Reach::Open
    }

    /// The path on which every assumed clause holds or may. Their order does not matter to that, so the cheap ones
    /// go first, and often spare the others.
    fn assume_all(&mut self, progress: &mut Progress, visit: &Visit) -> Result<(Path, Vec<Rc<Summary>>), Reach> {
        let (implication, mut path, mut assumed) = (progress.implication, Path::default(), Vec::new());
        for &input in &visit.case {
            let is_valid = self.summaries.validity(input);
            path = self.assume(&path, is_valid).ok_or(Reach::BarredByPreconditions)?;
        }
        let lists = [&implication.preconditions, &implication.postconditions];
        for (list, barred) in lists.into_iter().zip([Reach::BarredByPreconditions, Reach::BarredByPostconditions]) {
            let (mut by_cost, before) = (list.clone(), path.clone());
            by_cost.sort_by_key(|&clause| self.summaries.costs[clause]);
            let (mut summaries, mut narrowed) = (BTreeMap::new(), Some(path));
            for clause in by_cost {
                let Some(so_far) = &narrowed else { break };
                let given = self.finished_assumptions(&assumed);
                let summary = self.summary(clause, visit, given);
                let may_hold = summary.may_hold(self.summaries.evaluator.terms());
                narrowed = self.assume(so_far, may_hold);
                summaries.insert(clause, summary.clone());
                assumed.push(summary);
            }
            if visit.purpose == Purpose::Proof {
                self.note_undefined(progress, before, list, &summaries);
            }
            path = narrowed.ok_or(barred)?;
        }
        Ok((path, assumed))
    }

    /// Looks for an input at which an assumed clause is undefined, although those before it hold.
    fn note_undefined(
        &mut self,
        progress: &mut Progress,
        mut path: Path,
        list: &[usize],
        summaries: &BTreeMap<usize, Rc<Summary>>,
    ) {
        let is_new = |clause: &usize| progress.finding.undefined.iter().all(|noted| noted.0 != *clause);
        let wanted: Vec<usize> =
            summaries.iter().filter(|it| !it.1.undefined.is_empty()).map(|it| *it.0).filter(is_new).collect();
        let Some(last) = list.iter().rposition(|clause| wanted.contains(clause)) else { return };
        for clause in &list[..=last] {
            let Some(summary) = summaries.get(clause) else { return };
            let is_undefined = self.any(summary.undefined.iter().map(|entry| entry.1));
            if wanted.contains(clause)
                && let Answer::Sat(model) = self.check(&path, is_undefined, GLANCE_CONFLICTS)
                && let Some((check, _)) = summary.undefined.iter().find(|entry| self.value(&model, entry.1) == 1)
            {
                progress.finding.undefined.push((*clause, check.message.clone()));
            }
            let holds = self.any(summary.holds.iter().copied());
            let Some(further) = self.assume(&path, holds) else { return };
            path = further;
        }
    }

    /// Gives where all the goals are sure to hold. `path` is where the assumptions do.
    fn examine_goals(&mut self, progress: &mut Progress, visit: &Visit, mut path: Option<Path>, given: Term) -> Term {
        let (implication, mut all_hold) = (progress.implication, Term::TRUE);
        for &clause in implication.goals.iter().filter(|&&goal| implication.assumed().all(|clause| clause != goal)) {
            if path.is_none() && all_hold == Term::FALSE || progress.best_fault() == Some(Fault::False.rank()) {
                break;
            }
            let summary = self.summary(clause, visit, given);
            if let Some(path) = &path {
                self.examine_goal(progress, visit, path, &summary);
            }
            let (holds, is_unsure) =
                (self.any(summary.holds.iter().copied()), self.any(summary.gaps.iter().map(|gap| gap.1)));
            path = path.and_then(|path| self.assume(&path, holds));
            let terms = self.summaries.evaluator.terms();
            let is_sure = terms.not(is_unsure);
            all_hold = [holds, is_sure].into_iter().fold(all_hold, |all, term| terms.and(all, term));
        }
        all_hold
    }

    fn examine_goal(&mut self, progress: &mut Progress, visit: &Visit, path: &Path, summary: &Summary) {
        let mut by_rank = BTreeMap::from([(Fault::False.rank(), summary.fails.clone())]);
        for (check, condition) in &summary.undefined {
            by_rank.entry(Fault::Undefined(check.clone()).rank()).or_default().push(*condition);
        }
        for (rank, conditions) in by_rank {
            let is_violated = self.any(conditions);
            self.pose(progress, visit, Subject::Violation(rank), path, is_violated);
        }
        match summary.stoppage() {
            Some(reason) => self.go_further(progress, visit, reason.clone()),
            None => {
                let is_reached = self.any(summary.gaps.iter().map(|gap| gap.1));
                self.pose(progress, visit, Subject::Gaps(summary.gaps.clone()), path, is_reached);
            }
        }
    }

    /// A first evaluation assumes nothing, so that every implication can share it.
    fn summary(&mut self, clause: usize, visit: &Visit, given: Term) -> Rc<Summary> {
        let mut caps = self.first_caps(&visit.case);
        let is_first = visit.caps == caps;
        if let Purpose::Hunt { last_effort } = visit.purpose {
            // A round figure, so that other implications find it again.
            caps.effort = last_effort.saturating_sub(self.effort()).max(1 << 20).next_power_of_two();
        }
        let first = self.summaries.of(clause, &visit.case, Term::TRUE, caps);
        if is_first || first.gaps.is_empty() {
            first
        } else {
            self.summaries.of(clause, &visit.case, given, visit.caps)
        }
    }

    fn finished_assumptions(&mut self, assumed: &[Rc<Summary>]) -> Term {
        let terms = self.summaries.evaluator.terms();
        assumed.iter().filter(|summary| summary.gaps.is_empty()).fold(Term::TRUE, |all, summary| {
            let holds = summary.may_hold(terms);
            terms.and(all, holds)
        })
    }

    fn pose(&mut self, progress: &mut Progress, visit: &Visit, subject: Subject, path: &Path, condition: Term) {
        if condition != Term::FALSE {
            let conflicts = if visit.purpose == Purpose::Proof { FIRST_CONFLICTS } else { GLANCE_CONFLICTS };
            self.ask(progress, Question { visit: visit.clone(), subject, path: path.clone(), condition, conflicts });
        }
    }

    fn ask(&mut self, progress: &mut Progress, question: Question) {
        let Question { visit, subject, path, condition, conflicts } = &question;
        let (is_proof, models) = (visit.purpose == Purpose::Proof, progress.finding.models);
        let is_open = match subject {
            Subject::Model => models == Models::None || is_proof && models != Models::WithinBounds,
            Subject::UnsureModel(_) => is_proof && models != Models::WithinBounds,
            Subject::Violation(rank) => progress.best_fault().is_none_or(|best| *rank < best),
            Subject::Gaps(_) => is_proof && progress.finding.doubt.is_none(),
        };
        if !is_open {
            return;
        }
        // A later case may well have a model, and then this one's gaps do not matter.
        if matches!(subject, Subject::UnsureModel(_)) && *conflicts == FIRST_CONFLICTS {
            return progress.tasks.push(Task::Ask(Question { conflicts: GROWTH * GROWTH * conflicts, ..question }));
        }
        let answer = self.check_by_ranks(path, *condition, *conflicts);
        match (answer, subject) {
            (Answer::Unsat, _) => {}
            (Answer::Unknown(_), _) if !is_proof => {}
            (Answer::Unknown(_), Subject::Gaps(gaps)) if self.further_caps(visit, &gaps[0].0).is_some() => {
                self.go_further(progress, visit, gaps[0].0.clone());
            }
            (Answer::Unknown(_), _) => {
                progress.tasks.push(Task::Ask(Question { conflicts: conflicts.saturating_mul(GROWTH), ..question }));
            }
            (Answer::Sat(_), Subject::Model) if is_proof => progress.finding.models = Models::WithinBounds,
            (Answer::Sat(_), Subject::Model) if self.is_beyond_bounds(&visit.case) => {
                progress.finding.models = Models::Longer(self.summaries.longest(&visit.case));
            }
            (Answer::Sat(_), Subject::Model) => {}
            (Answer::Sat(model), Subject::Violation(_)) => self.refute(progress, &visit.case, visit.purpose, model),
            (Answer::Sat(model), Subject::Gaps(gaps) | Subject::UnsureModel(gaps)) => {
                let reached = gaps.iter().find(|gap| self.value(&model, gap.1) == 1).unwrap_or(&gaps[0]);
                self.go_further(progress, visit, reached.0.clone());
            }
        }
    }

    /// Has the case evaluated again with higher caps if that may close the gap, and otherwise reports it.
    fn go_further(&mut self, progress: &mut Progress, visit: &Visit, reason: Doubt) {
        if visit.purpose != Purpose::Proof {
            return;
        }
        let Some(caps) = self.further_caps(visit, &reason) else {
            let is_long_loop = visit.caps.turns > self.first_caps(&visit.case).turns;
            return progress.doubt(match reason {
                Doubt::Gap(clause, GapKind::Stopped { limit: Limit::Effort, .. }) if is_long_loop => {
                    Doubt::Gap(clause, GapKind::Unwind(visit.caps.turns / GROWTH as u32))
                }
                reason => reason,
            });
        };
        if caps.turns > visit.caps.turns {
            progress.finding.raised_unwind = progress.finding.raised_unwind.max(Some(caps.turns));
        }
        let is_planned =
            |task: &Task| matches!(task, Task::Revisit { visit: it, .. } if it.case == visit.case && it.caps == caps);
        if !progress.tasks.iter().any(is_planned) {
            // It goes first, so that a loop with no end is found out in one case, and not in all.
            let at = if visit.caps == self.first_caps(&visit.case) { progress.tasks.len() } else { 0 };
            progress.tasks.insert(at, Task::Revisit { visit: Visit { caps, ..visit.clone() }, reason });
        }
    }

    fn further_caps(&self, visit: &Visit, reason: &Doubt) -> Option<Caps> {
        let (Caps { turns, effort }, first) = (visit.caps, self.first_caps(&visit.case));
        match reason {
            Doubt::Gap(_, GapKind::Unwind(_)) if !self.bounds.is_unwind_given && turns < MOST_TURNS => {
                Some(Caps { turns: turns * GROWTH as u32, effort: effort.max(EFFORT_OF_LONG_LOOPS) })
            }
            Doubt::Gap(_, GapKind::Stopped { limit: Limit::Effort, .. }) if turns == first.turns => {
                Some(Caps { turns, effort: effort.saturating_mul(GROWTH * GROWTH) })
            }
            _ => None,
        }
    }

    pub(super) fn is_beyond_bounds(&self, case: &[Input]) -> bool {
        self.summaries.longest(case) > self.bounds.vec_size
    }

    pub(super) fn check(&mut self, path: &Path, condition: Term, conflicts: u64) -> Answer {
        let (solver, terms) = self.summaries.evaluator.solver();
        solver.check(terms, path, condition, Budget { conflicts })
    }

    pub(super) fn value(&mut self, model: &Path, term: Term) -> u128 {
        let (solver, terms) = self.summaries.evaluator.solver();
        solver.value(terms, model, term).expect("the path has a model")
    }

    pub(super) fn assume(&mut self, path: &Path, condition: Term) -> Option<Path> {
        let (solver, terms) = self.summaries.evaluator.solver();
        solver.assume(terms, path, condition)
    }

    pub(super) fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        any(self.summaries.evaluator.terms(), conditions)
    }
}

impl Task {
    /// What is left unknown if the task is never done, where that says more than that the search was stopped.
    pub fn into_doubt(self) -> Option<Doubt> {
        match self {
            Task::Revisit { reason: reason @ Doubt::Gap(_, GapKind::Unwind(_)), .. } => Some(reason),
            _ => None,
        }
    }
}
