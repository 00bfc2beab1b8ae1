//! Goals over variables with few values between them, decided by trying every assignment.
//!
//! The assignments are the rows of a table, which remembers the rows that meet each goal. Once a path has ruled out
//! most rows, the rest become a table of their own, so later questions cost only what is left.

mod column;
mod program;
mod table;

use rustc_hash::FxHashMap;
use surety_term::{Term, Terms};

use self::table::{Axis, Table};
use crate::facts::is_within;
use crate::query::{Goal, Query, Verdict};
use crate::support::Variables;

#[derive(Default)]
pub(crate) struct Enumerator {
    pub effort: u64,
    /// The most recently used comes last.
    tables: FxHashMap<Variables, Vec<Table>>,
    bytes: usize,
}

const SMALL_BITS: u32 = 8;
const MAX_BITS: u32 = 24;
/// A table may be two to this power larger than a question needs, since other questions can then share it.
const SPARE_BITS: u32 = 4;
const TABLES_PER_VARIABLES: usize = 8;
const MAX_BYTES: usize = 64 << 20;

impl Enumerator {
    /// Decides goals that have no other variables than these, unless that takes more than the allowed effort.
    pub fn solve(
        &mut self,
        terms: &Terms,
        query: &Query,
        variables: &Variables,
        goals: &[Goal],
        allowed: u64,
    ) -> Verdict {
        let Some(mut table) = self.take_table(terms, query, variables) else { return Verdict::Unknown };
        let domains = variables.iter().map(|&variable| query.fact(terms, terms.variable_term(variable)));
        // Earlier goals hold on the other side of the branch too, so the rows that meet them are worth keeping.
        let (earlier, latest): (Vec<_>, Vec<_>) = (domains.chain(goals.iter().copied()))
            .partition(|goal| is_within(&query.earlier_facts.stored(terms, goal.term), &goal.range));
        let (mut verdict, mut remainder) = (Verdict::Unknown, None);
        if table.evaluate(terms, query, earlier.iter().chain(&latest), allowed, &mut self.effort) {
            let mut rows = table.all_rows();
            table.keep_meeting(&mut rows, &earlier, &mut self.effort);
            remainder = table.remainder(&rows, &earlier, &mut self.effort);
            table.keep_meeting(&mut rows, &latest, &mut self.effort);
            verdict = match table.first_assignment(&rows) {
                Some(values) => Verdict::Candidate(values),
                None => Verdict::Unsat([table.premises(), &earlier, &latest].concat()),
            };
        }
        self.keep(variables, table);
        remainder.into_iter().for_each(|table| self.keep(variables, table));
        verdict
    }

    /// Whether the variables have few enough values on the path for a table.
    pub fn can_hold(terms: &Terms, query: &Query, variables: &Variables) -> bool {
        needed_bits(terms, query, variables) <= MAX_BITS
    }

    /// Whether a table for the variables is cheap enough for any question.
    pub fn is_small(terms: &Terms, query: &Query, variables: &Variables) -> bool {
        needed_bits(terms, query, variables) <= SMALL_BITS
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes
    }

    /// The smallest table that holds every assignment that the path allows.
    fn take_table(&mut self, terms: &Terms, query: &Query, variables: &Variables) -> Option<Table> {
        self.effort += 20;
        let bits = Some(needed_bits(terms, query, variables)).filter(|&bits| bits <= MAX_BITS)?;
        let worthwhile = (bits + SPARE_BITS).clamp(SMALL_BITS, MAX_BITS);
        if let Some(tables) = self.tables.get_mut(variables) {
            let mut applies = |table: &Table| {
                self.effort += 2 * table.premises().len() as u64;
                table.len() <= 1 << worthwhile && table.premises().iter().all(|premise| query.implies(terms, premise))
            };
            let best = (0..tables.len()).filter(|&i| applies(&tables[i])).min_by_key(|&i| tables[i].len());
            if let Some(table) = best.map(|index| tables.remove(index)) {
                self.bytes -= table.memory_bytes();
                return Some(table);
            }
        }
        let declared = axes(terms, variables, |term| Goal { term, range: terms.range(term) });
        let earlier = axes(terms, variables, |term| Goal { term, range: query.earlier_facts.stored(terms, term) });
        let latest = axes(terms, variables, |term| query.fact(terms, term));
        let choices = [(declared, SMALL_BITS), (earlier, worthwhile), (latest, MAX_BITS)];
        choices.into_iter().find(|(axes, limit)| total_bits(axes) <= *limit).map(|(axes, _)| Table::new(axes))
    }

    fn keep(&mut self, variables: &Variables, table: Table) {
        if self.bytes + table.memory_bytes() > MAX_BYTES {
            self.tables.clear();
            self.bytes = 0;
        }
        self.bytes += table.memory_bytes();
        let tables = self.tables.entry(variables.clone()).or_default();
        if tables.len() == TABLES_PER_VARIABLES {
            self.bytes -= tables.remove(0).memory_bytes();
        }
        tables.push(table);
    }
}

/// The logarithm of the rows that a new table for these variables needs.
fn needed_bits(terms: &Terms, query: &Query, variables: &Variables) -> u32 {
    variables.iter().map(|&variable| Axis::new(variable, query.fact(terms, terms.variable_term(variable))).bits).sum()
}

fn axes(terms: &Terms, variables: &Variables, domain: impl Fn(Term) -> Goal) -> Vec<Axis> {
    variables.iter().map(|&variable| Axis::new(variable, domain(terms.variable_term(variable)))).collect()
}

fn total_bits(axes: &[Axis]) -> u32 {
    axes.iter().map(|axis| axis.bits).sum()
}
