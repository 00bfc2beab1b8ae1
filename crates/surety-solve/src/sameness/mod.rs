//! Refutes a query by showing that terms which are spelt differently are the same.
//!
//! A port adds in another order, rotates with one instruction, packs bytes another way, or has a table where its
//! original has a loop. Through a few rounds of a hash, no search over bits recovers from that. Here every bit of every
//! term gets a normal form in one pass, with no search. Equal forms mean equal values; different ones mean nothing.

mod logic;
mod sums;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use surety_term::{Node, Range, Term, Terms};

use self::logic::Bit;
use self::words::{Word, Words, is_linear};
use crate::query::{Goal, Query, Verdict};

const EFFORT_PER_TERM: u64 = 10;
/// This bounds the memory too.
const MOST_EFFORT: u64 = 60_000_000;

/// Spends about `allowed` at most, and adds that to `effort`.
pub(crate) fn solve(terms: &Terms, query: &Query, allowed: u64, effort: &mut u64) -> Verdict {
    let mut core = Vec::new();
    let domain = |variable| {
        let fact = query.fact(terms, variable);
        core.extend(Some(fact).filter(|fact| fact.range != terms.range(variable)));
        fact.range
    };
    let roots = query.goals.iter().map(|goal| goal.term);
    let words = normalise(terms, roots, domain, allowed.min(MOST_EFFORT), effort);
    let Some(goals) = words.and_then(|words| conflict(&words, &query.goals)) else { return Verdict::Unknown };
    core.extend(goals);
    Verdict::Unsat(core)
}

fn normalise<'t>(
    terms: &'t Terms,
    roots: impl Iterator<Item = Term>,
    mut domain: impl FnMut(Term) -> Range,
    allowed: u64,
    effort: &mut u64,
) -> Option<Words<'t>> {
    // Each term, and whether something needs its bits. Users come after their operands.
    let mut pending: BTreeMap<Term, bool> = roots.map(|root| (root, true)).collect();
    let mut cone = Vec::new();
    while let Some((term, needs_bits)) = pending.pop_last() {
        *effort += EFFORT_PER_TERM;
        if cone.len() as u64 * EFFORT_PER_TERM > allowed {
            return None;
        }
        let node = terms.node(term);
        node.operands().for_each(|operand| *pending.entry(operand).or_default() |= !is_linear(terms, node));
        cone.push((term, needs_bits));
    }

    let mut words = Words::new(terms);
    let is_whole = cone.into_iter().rev().all(|(term, needs_bits)| {
        match terms.node(term) {
            Node::Constant(_) => words.add_leaf(term, terms.range(term)),
            Node::Variable(_) => words.add_leaf(term, domain(term)),
            _ => words.add(term, needs_bits),
        }
        words.steps() <= allowed
    });
    *effort += words.steps();
    is_whole.then_some(words)
}

/// Two goals that ask different things of one word or of one bit. They may be the same goal.
fn conflict(words: &Words, goals: &[Goal]) -> Option<[Goal; 2]> {
    let (mut by_word, mut by_bit) = (FxHashMap::<Word, Goal>::default(), FxHashMap::default());
    for &goal in goals {
        let (word, range) = (words.word(goal.term), goal.range);
        by_bit.insert(Bit::ZERO, (false, goal));
        for (at, bit) in
            word.iter().enumerate().filter(|(at, _)| (range.known_zeros() | range.known_ones()) >> at & 1 == 1)
        {
            let wanted = (range.known_ones() >> at & 1 == 1) != bit.is_negated();
            let &mut (value, other) = by_bit.entry(bit.plain()).or_insert((wanted, goal));
            if value != wanted {
                return Some([goal, other]);
            }
        }
        let other = *by_word.entry(word).or_insert(goal);
        if other.range.meet(range).is_none() {
            return Some([goal, other]);
        }
    }
    None
}
