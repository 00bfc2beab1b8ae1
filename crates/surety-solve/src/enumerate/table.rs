//! Assignments of some variables as rows, with the values of terms as columns.

use rustc_hash::FxHashMap;
use surety_term::{Term, Terms, concrete};

use super::column::Column;
use super::program::{LANES, Program, Register};
use crate::query::{Goal, Query};

pub(super) struct Table {
    axes: Vec<Axis>,
    /// Every assignment that meets these is a row.
    premises: Vec<Goal>,
    /// The number of each row's assignment, unless every number is a row. Its bits are the positions on the axes.
    numbers: Option<Vec<u32>>,
    len: usize,
    /// The rows that meet each goal seen so far. `None` stands for all.
    meeting: FxHashMap<Goal, Option<Rows>>,
    /// The values of the terms that were last used, from which the next question's usually follow in a few steps.
    columns: FxHashMap<Term, Column>,
    column_bytes: usize,
    /// Counts evaluations.
    clock: u64,
}

/// A bit for each row.
pub(super) type Rows = Vec<u64>;

/// Consecutive values, which may wrap around zero, that cover a variable's domain. Their count is a power of two.
#[derive(Clone)]
pub(super) struct Axis {
    pub bits: u32,
    variable: u32,
    domain: Goal,
    first: u128,
}

const MAX_COLUMN_BYTES: usize = 12 << 20;
const MAX_COLUMN_BYTES_PER_ROW: usize = 1 << 12;
const MAX_MASK_WORDS: usize = 1 << 21;
const ROWS_BETWEEN_CLOCKS: usize = 16 * LANES;
const MAX_MASKS: usize = 1 << 14;
/// A remainder pays for itself once at most one row in so many is left.
const SHRINKAGE: usize = 4;

impl Axis {
    pub fn new(variable: u32, domain: Goal) -> Self {
        let (span, first) = domain.shortest_interval();
        Self { bits: u128::BITS - span.leading_zeros(), variable, domain, first }
    }
}

impl Table {
    pub fn new(axes: Vec<Axis>) -> Self {
        Self {
            premises: axes.iter().map(|axis| axis.domain).collect(),
            numbers: None,
            len: 1 << super::total_bits(&axes),
            meeting: FxHashMap::default(),
            columns: FxHashMap::default(),
            column_bytes: 0,
            clock: 0,
            axes,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn premises(&self) -> &[Goal] {
        &self.premises
    }

    /// Finds the rows that meet each goal. False if that takes more than the allowed effort, time or memory.
    pub fn evaluate<'a>(
        &mut self,
        terms: &Terms,
        query: &Query,
        goals: impl Iterator<Item = &'a Goal>,
        allowed: u64,
        effort: &mut u64,
    ) -> bool {
        self.forget_excess();
        let missing: Vec<Goal> = goals.filter(|goal| !self.meeting.contains_key(goal)).copied().collect();
        if missing.is_empty() {
            return true;
        }
        if missing.len() * self.len.div_ceil(64) > 4 * MAX_MASK_WORDS {
            return false;
        }
        let is_known = |term| self.columns.contains_key(&term);
        let Some(mut program) = Program::new(terms, &missing, is_known, self.len, allowed, effort) else {
            return false;
        };
        let mut masks = vec![Rows::with_capacity(self.len.div_ceil(64)); missing.len()];
        let mut columns = self.new_columns(terms, &program);
        for start in (0..self.len).step_by(LANES) {
            if start % ROWS_BETWEEN_CLOCKS == ROWS_BETWEEN_CLOCKS - LANES && query.is_late() {
                return false;
            }
            let count = LANES.min(self.len - start);
            program.run(terms, |term, low, high| self.load(term, start, &mut low[..count], high));
            for (index, mask) in masks.iter_mut().enumerate() {
                program.append_meeting(index, mask);
            }
            for (_, register, column) in &mut columns {
                column.extend(&program.values(*register)[..count]);
            }
        }
        self.meeting.extend(missing.into_iter().zip(masks.into_iter().map(Some)));
        self.column_bytes += columns.iter().map(|(_, _, column)| column.memory_bytes()).sum::<usize>();
        self.columns.extend(columns.into_iter().map(|(term, _, column)| (term, column)));
        true
    }

    pub fn all_rows(&self) -> Rows {
        let mut rows = vec![u64::MAX; self.len / 64];
        rows.extend((!self.len.is_multiple_of(64)).then(|| (1 << (self.len % 64)) - 1));
        rows
    }

    /// Drops the rows that fail one of the goals, which must have been evaluated.
    pub fn keep_meeting(&self, rows: &mut Rows, goals: &[Goal], effort: &mut u64) {
        *effort += 6 * goals.len() as u64;
        for mask in goals.iter().filter_map(|goal| self.meeting[goal].as_ref()) {
            *effort += rows.len() as u64 / 16;
            rows.iter_mut().zip(mask).for_each(|(row, mask)| *row &= mask);
        }
    }

    /// A table of just the rows that meet the goals, if it is much smaller.
    pub fn remainder(&self, rows: &Rows, goals: &[Goal], effort: &mut u64) -> Option<Table> {
        let len = rows.iter().map(|word| word.count_ones() as usize).sum();
        if self.len <= LANES || len == 0 || len > self.len / SHRINKAGE {
            return None;
        }
        let kept: Vec<usize> = members(rows).collect();
        *effort += (len * (2 + self.columns.len()) / 4) as u64;
        let is_new = |goal: &&Goal| self.meeting[goal].is_some();
        let premises: Vec<Goal> = self.premises.iter().chain(goals.iter().filter(is_new)).copied().collect();
        Some(Table {
            axes: self.axes.clone(),
            numbers: Some(kept.iter().map(|&row| self.number(row)).collect()),
            len,
            meeting: goals.iter().map(|&goal| (goal, None)).collect(),
            columns: self.columns.iter().map(|(&term, column)| (term, column.gather(&kept))).collect(),
            column_bytes: self.column_bytes / self.len * len,
            clock: self.clock,
            premises,
        })
    }

    pub fn first_assignment(&self, rows: &Rows) -> Option<Vec<(u32, u128)>> {
        let number = self.number(members(rows).next()?);
        Some(self.readers().map(|(axis, read)| (axis.variable, read(number))).collect())
    }

    pub fn memory_bytes(&self) -> usize {
        (self.premises.len() + self.meeting.capacity()) * size_of::<(Goal, Rows)>()
            + self.column_bytes
            + self.numbers.as_ref().map_or(0, |_| 4 * self.len)
            + self.len / 8 * self.meeting.len()
    }

    fn number(&self, row: usize) -> u32 {
        self.numbers.as_ref().map_or(row as u32, |numbers| numbers[row])
    }

    /// Each axis, with the way from an assignment's number to its variable's value.
    fn readers(&self) -> impl Iterator<Item = (&Axis, impl Fn(u32) -> u128)> {
        self.axes.iter().scan(0, |next_shift, axis| {
            let (shift, positions) = (*next_shift, (1u32 << axis.bits) - 1);
            let (first, all) = (axis.first, concrete::mask(axis.domain.range.bits()));
            *next_shift += axis.bits;
            Some((axis, move |number: u32| first.wrapping_add((number >> shift & positions).into()) & all))
        })
    }

    /// Gives the values of a variable or a column from row `start` on. `high` is empty up to 64 bits.
    fn load(&self, term: Term, start: usize, low: &mut [u64], high: &mut [u64]) {
        let Some((_, read)) = self.readers().find(|(axis, _)| axis.domain.term == term) else {
            return self.columns[&term].read(start, low);
        };
        match &self.numbers {
            Some(numbers) => low.iter_mut().zip(&numbers[start..]).for_each(|(low, &n)| *low = read(n) as u64),
            None => low.iter_mut().enumerate().for_each(|(i, low)| *low = read((start + i) as u32) as u64),
        }
        for (high, row) in high.iter_mut().zip(start..self.len) {
            *high = (read(self.number(row)) >> 64) as u64;
        }
    }

    fn column_limit(&self) -> usize {
        MAX_COLUMN_BYTES.min(self.len * MAX_COLUMN_BYTES_PER_ROW)
    }

    /// Empty columns for the newest terms that the program works out. Those that it reads count as used.
    fn new_columns(&mut self, terms: &Terms, program: &Program) -> Vec<(Term, Register, Column)> {
        self.clock += 1;
        for term in program.inputs() {
            self.columns.entry(term).and_modify(|column| column.used_at = self.clock);
        }
        let mut bytes = 0;
        let fits = |&(term, _): &(Term, Register)| {
            bytes += self.len * Column::width_for(terms.range(term));
            bytes <= self.column_limit() / 2
        };
        let newest = program.computed().rev().filter(|&(term, _)| terms.bits(term) <= 64).take_while(fits);
        newest.map(|(term, register)| (term, register, Column::new(terms.range(term), self.len, self.clock))).collect()
    }

    fn forget_excess(&mut self) {
        if self.meeting.len() > (MAX_MASK_WORDS / self.len.div_ceil(64)).min(MAX_MASKS) {
            self.meeting.retain(|_, rows| rows.is_none());
        }
        if self.column_bytes > self.column_limit() {
            let mut by_age: Vec<_> = self.columns.iter().map(|(&term, column)| (column.used_at, term)).collect();
            by_age.sort_unstable_by(|a, b| b.cmp(a));
            while self.column_bytes > self.column_limit() / 4 * 3
                && let Some(column) = by_age.pop().and_then(|(_, term)| self.columns.remove(&term))
            {
                self.column_bytes -= column.memory_bytes();
            }
        }
    }
}

fn members(rows: &Rows) -> impl Iterator<Item = usize> {
    rows.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}
