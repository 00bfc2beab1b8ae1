//! Goals over one wide variable and a few small ones, decided for whole arithmetic progressions at once.
//!
//! A calendar repeats every 146,097 days. Along such a progression each term of a date routine is a progression too,
//! so one evaluation covers all of it. A progression along which some term is not regular is split until it is.

mod line;

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{Node, Term, Terms, concrete};

use self::line::{Cut, Line, Run};
use crate::query::{Goal, Query, Verdict};

/// The goals' terms, operands first.
struct Program {
    steps: Vec<Step>,
    lines: Vec<Line>,
}

struct Step {
    term: Term,
    /// Unused operands repeat the first.
    operands: [usize; 3],
    goal: Option<Goal>,
}

/// A variable, with the first of its consecutive values and the number of further ones.
struct Axis {
    variable: u32,
    step: usize,
    first: u64,
    span: u64,
}

/// Values of the wide variable that are still to be tried.
#[derive(Clone, Copy)]
struct Pending {
    first: u64,
    stride: u64,
    /// The number of values after the first.
    last: u64,
    /// How many more progressions follow, each starting `spacing` after the one before, up to the same end.
    siblings: u64,
    spacing: u64,
    /// How far the value at which they all end lies from the first.
    reach: u64,
    /// An estimate of the progressions in all, were the others to split like this one.
    weight: u64,
}

/// Tells from the latest stretch of work whether the rest can be afforded.
struct Pace {
    /// The assignments that are not refuted yet, now and at the last review.
    open: u128,
    open_before: u128,
    reviewed_at: u64,
    limit: u64,
}

const MAX_TERMS: usize = 1000;
const EFFORT_BETWEEN_REVIEWS: u64 = 400_000;

/// Gives up as soon as the work looks like exceeding the allowed effort.
pub(crate) fn solve(terms: &Terms, query: &Query, allowed: u64, effort: &mut u64) -> Verdict {
    let Some(variables) = &query.few_variables else { return Verdict::Unknown };
    let domains = variables.iter().map(|&variable| query.fact(terms, terms.variable_term(variable)));
    let goals: Vec<Goal> = domains.chain(query.goals.iter().copied()).collect();
    let Some((mut program, mut axes)) = Program::new(terms, &goals, effort) else { return Verdict::Unknown };
    axes.sort_by_key(|axis| axis.span);
    let Some((wide, small)) = axes.split_last() else { return Verdict::Unknown };
    let combinations = small.iter().fold(1u64, |count, axis| count.saturating_mul(axis.span.saturating_add(1)));
    let max_weight = allowed / program.steps.len() as u64;
    if combinations > max_weight {
        return Verdict::Unknown;
    }
    let open = u128::from(combinations) * (u128::from(wide.span) + 1);
    // A search that looked affordable may overrun, since what it has done would otherwise be lost.
    let limit = effort.saturating_add(allowed.saturating_mul(2));
    let mut pace = Pace { open, open_before: open, reviewed_at: *effort, limit };
    for mut combination in 0..combinations {
        for axis in small {
            program.set(terms, axis, axis.first.wrapping_add(combination % (axis.span + 1)), 0);
            combination /= axis.span + 1;
        }
        let mut pending = vec![Pending::whole(wide.first, 1, wide.span, combinations)];
        while let Some(next) = pending.pop() {
            if next.weight > max_weight || !pace.is_enough(query, *effort) {
                return Verdict::Unknown;
            }
            pending.extend(next.sibling());
            program.set(terms, wide, next.first, if next.last == 0 { 0 } else { next.stride });
            match program.run(terms, Run { last: next.last }, effort) {
                Ok(false) => pace.open -= u128::from(next.last) + 1,
                Ok(true) => {
                    let value = |axis: &Axis| (axis.variable, program.lines[axis.step].first.into());
                    return Verdict::Candidate(axes.iter().map(value).collect());
                }
                Err(cut) => next.divide(cut, &mut pending),
            }
        }
    }
    Verdict::Unsat(goals)
}

impl Pace {
    fn is_enough(&mut self, query: &Query, effort: u64) -> bool {
        let stretch = effort - self.reviewed_at;
        if stretch < EFFORT_BETWEEN_REVIEWS {
            return effort <= self.limit;
        }
        let progress = self.open_before - self.open;
        (self.open_before, self.reviewed_at) = (self.open, effort);
        let left = self.limit.saturating_sub(effort);
        self.open.saturating_mul(stretch.into()) <= progress.saturating_mul(left.into()) && !query.is_late()
    }
}

impl Pending {
    fn whole(first: u64, stride: u64, last: u64, weight: u64) -> Self {
        Self { first, stride, last, siblings: 0, spacing: 0, reach: 0, weight }
    }

    fn sibling(self) -> Option<Self> {
        let (siblings, reach) = (self.siblings.checked_sub(1)?, self.reach - self.spacing);
        let last = reach.checked_div(self.stride).unwrap_or(0);
        Some(Self { first: self.first.wrapping_add(self.spacing), last, siblings, reach, ..self })
    }

    fn divide(self, cut: Cut, pending: &mut Vec<Self>) {
        let Self { first, stride, last, weight, .. } = self;
        match cut {
            Cut::Before(position) => pending.extend([
                Self::whole(first.wrapping_add(position * stride), stride, last - position, weight),
                Self::whole(first, stride, position - 1, weight),
            ]),
            Cut::Every(period) => {
                // A stride of zero marks progressions of one value each.
                let (wider, siblings) = if period > last { (0, last) } else { (stride * period, period - 1) };
                let (reach, weight) = (last * stride, weight.saturating_mul(siblings.saturating_add(1)));
                let last = reach.checked_div(wider).unwrap_or(0);
                pending.push(Self { first, stride: wider, last, siblings, spacing: stride, reach, weight });
            }
        }
    }
}

impl Program {
    /// `None` if there are too many terms, or one has over 64 bits.
    fn new(terms: &Terms, goals: &[Goal], effort: &mut u64) -> Option<(Self, Vec<Axis>)> {
        let (mut pending, mut seen): (Vec<_>, _) = (goals.iter().map(|goal| goal.term).collect(), FxHashSet::default());
        while let Some(term) = pending.pop() {
            *effort += 5;
            if terms.bits(term) > 64 || seen.len() > MAX_TERMS {
                return None;
            }
            if seen.insert(term) {
                pending.extend(terms.node(term).operands());
            }
        }
        let mut order: Vec<Term> = seen.into_iter().collect();
        order.sort_unstable();
        // Goals over one term agree, as each has its range from the same facts.
        let goals: FxHashMap<Term, Goal> = goals.iter().map(|goal| (goal.term, *goal)).collect();
        let (mut program, mut axes) = (Self { steps: Vec::new(), lines: Vec::new() }, Vec::new());
        for (step, &term) in order.iter().enumerate() {
            let mut positions = terms.node(term).operands().filter_map(|operand| order.binary_search(&operand).ok());
            let first = positions.next().unwrap_or(step);
            let operands = [first, positions.next().unwrap_or(first), positions.next().unwrap_or(first)];
            let goal = goals.get(&term).copied();
            if let Node::Variable(variable) = terms.node(term) {
                let (span, first) = goal?.shortest_interval();
                axes.push(Axis { variable, step, first: first as u64, span: span as u64 });
            }
            program.lines.push(Line::level(terms.as_constant(term).unwrap_or(0) as u64));
            program.steps.push(Step { term, operands, goal });
        }
        Some((program, axes))
    }

    fn set(&mut self, terms: &Terms, axis: &Axis, first: u64, stride: u64) {
        let all = concrete::mask(terms.bits(self.steps[axis.step].term)) as u64;
        self.lines[axis.step] = Line { first: first & all, slope: stride & all };
    }

    /// True if the first values meet every goal, and false if none of the values do.
    fn run(&mut self, terms: &Terms, run: Run, effort: &mut u64) -> Result<bool, Cut> {
        for (index, step) in self.steps.iter().enumerate() {
            if !matches!(terms.node(step.term), Node::Constant(_) | Node::Variable(_)) {
                *effort += 2;
                self.lines[index] = run.operate(terms, step.term, step.operands.map(|operand| self.lines[operand]))?;
            }
            if let Some(goal) = step.goal.as_ref().filter(|goal| !goal.range.contains(self.lines[index].first.into())) {
                *effort += 2;
                return run.stays_outside(self.lines[index], goal.range).map(|()| false);
            }
        }
        Ok(true)
    }
}
