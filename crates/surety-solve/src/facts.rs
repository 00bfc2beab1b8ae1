//! Layer 1: the ranges that terms are known to have on a path.
//!
//! Every fact is a consequence of the path's conditions, and a fact only ever gets tighter as the path grows.

use smallvec::{SmallVec, smallvec};
use surety_term::{BinaryOp, FloatRange, Knowledge, Node, Range, Term, Terms, UnaryOp};

use crate::map::Map;

#[derive(Clone, Default)]
pub(crate) struct Facts {
    ranges: Map<Fact>,
    floats: Map<FloatRange>,
}

/// Lends the facts to a walk over float terms.
struct FloatView<'a>(&'a Facts, &'a Terms);

/// Conditions, each with the truth value that is asked of it.
pub(crate) type Literals = SmallVec<[(Term, bool); 2]>;

#[derive(Clone, Copy, PartialEq)]
struct Fact {
    range: Range,
    /// The length that the path had once this term became one of its subjects.
    subject_since: Option<u32>,
}

/// How many terms a range query may visit.
const RANGE_FUEL: u32 = 40;
/// The same for the many queries that one assumption makes.
const OPERAND_FUEL: u32 = 12;
/// The same for the integers in a walk over floats. So little starts no other walk.
const INTEGER_FUEL: u32 = 4;
/// How many terms one literal may tighten.
const NARROWING_FUEL: u32 = 24;

pub(crate) fn truth_range(truth: bool) -> Range {
    Range::constant(1, truth.into())
}

/// Whether each of the inner range's bounds is at least as tight as the outer range's.
pub(crate) fn is_within(inner: &Range, outer: &Range) -> bool {
    inner.min() >= outer.min()
        && inner.max() <= outer.max()
        && inner.signed_min() >= outer.signed_min()
        && inner.signed_max() <= outer.signed_max()
        && outer.known_zeros() & !inner.known_zeros() == 0
        && outer.known_ones() & !inner.known_ones() == 0
}

impl Facts {
    pub fn get(&self, term: Term) -> Option<&Range> {
        self.ranges.get(term.index()).map(|fact| &fact.range)
    }

    pub fn float_bounds(&self, terms: &Terms, term: Term) -> FloatRange {
        terms.float_bounds(term, &FloatView(self, terms))
    }

    /// The range on record, without a look at the operands.
    pub fn stored(&self, terms: &Terms, term: Term) -> Range {
        self.get(term).copied().unwrap_or_else(|| terms.range(term))
    }

    /// Visits each term whose entry is not shared with `other`, with its fact here.
    pub fn differences(&self, other: &Self, mut visit: impl FnMut(Term, Option<Range>)) {
        self.ranges.differences(&other.ranges, &mut |index, own, _| {
            visit(Term::from_index(index), own.map(|fact| fact.range));
        });
    }

    pub fn range(&self, terms: &Terms, term: Term) -> Range {
        if self.ranges.is_empty() {
            return terms.range(term);
        }
        // Facts that contradict each other belong to a path that no input takes, where any range is right.
        self.derive(terms, term, &mut { RANGE_FUEL }).unwrap_or_else(|| self.stored(terms, term))
    }

    pub fn truth(&self, terms: &Terms, condition: Term) -> Option<bool> {
        self.range(terms, condition).as_constant().map(|value| value != 0)
    }

    /// Records that the term lies in the range. `None` if that contradicts the record.
    pub fn tighten(&mut self, terms: &Terms, term: Term, range: Range) -> Option<()> {
        let old =
            self.ranges.get(term.index()).copied().unwrap_or(Fact { range: terms.range(term), subject_since: None });
        if !is_within(&old.range, &range) {
            self.ranges.insert(term.index(), Fact { range: old.range.meet(range)?, ..old });
        }
        Some(())
    }

    /// Learns from a condition. Gives those of its conjuncts that were news, or `None` if it cannot hold.
    pub fn assume(&mut self, terms: &Terms, condition: Term, truth: bool) -> Option<Literals> {
        let mut news = Literals::new();
        // The order is depth first, so that no conjunct is judged by a conjunction that is still being taken apart.
        let mut pending: Literals = smallvec![(condition, truth)];
        while let Some((term, truth)) = pending.pop() {
            let node = terms.node(term);
            if let Node::Unary(UnaryOp::Not, operand) = node {
                pending.push((operand, !truth));
                continue;
            }
            match self.derive(terms, term, &mut { RANGE_FUEL })?.as_constant() {
                Some(known) if (known != 0) == truth => continue,
                Some(_) => return None,
                None => {}
            }
            match (node, truth) {
                (Node::Binary(BinaryOp::And, a, b), true) | (Node::Binary(BinaryOp::Or, a, b), false) => {
                    self.tighten(terms, term, truth_range(truth))?;
                    pending.extend([(b, truth), (a, truth)]);
                }
                _ => {
                    self.narrow(terms, term, truth_range(truth), &mut { NARROWING_FUEL })?;
                    news.push((term, truth));
                }
            }
        }
        Some(news)
    }

    /// Notes that the term, with this range, is a subject of the path from this length on. False if it already was one.
    pub fn mark_subject(&mut self, term: Term, range: Range, length: u32) -> bool {
        let is_new = self.ranges.get(term.index()).is_none_or(|fact| fact.subject_since.is_none());
        if is_new {
            self.ranges.insert(term.index(), Fact { range, subject_since: Some(length) });
        }
        is_new
    }

    /// What holds on either of two paths that share their first `shared` conditions. Adds to `steps` for each join.
    pub fn join(&self, other: &Self, shared: u32, steps: &mut u64) -> Self {
        let ranges = self.ranges.intersect(&other.ranges, &mut |a, b| {
            *steps += 1;
            Fact {
                range: if a.range == b.range { a.range } else { a.range.join(b.range) },
                subject_since: a.subject_since.filter(|&length| length <= shared),
            }
        });
        Self { ranges, floats: self.floats.intersect(&other.floats, &mut |a, b| a.join(*b)) }
    }

    /// Records a range, and pushes it down to the operands.
    fn narrow(&mut self, terms: &Terms, term: Term, range: Range, fuel: &mut u32) -> Option<()> {
        if *fuel == 0 {
            return self.tighten(terms, term, range);
        }
        *fuel -= 1;
        let node = terms.node(term);
        let mut before = SmallVec::<[Range; 3]>::new();
        for operand in node.operands() {
            before.push(self.derive(terms, operand, &mut { OPERAND_FUEL })?);
        }
        if let (Node::Float(..), 1, Some(outcome)) = (node, range.bits(), range.as_constant()) {
            self.learn_floats(terms, term, outcome != 0)?;
        }
        let mut after = before.clone();
        if !before.is_empty() && !terms.narrow(term, range, &mut after) {
            return None;
        }
        // A comparison with a constant is usually summed up by the other operand's range. Loops make many of them.
        let is_summed_up = matches!(node, Node::Test(_, a, b) if terms.as_constant(a).or(terms.as_constant(b)).is_some())
            && before != after
            && terms.transfer(term, &after) == range;
        if !is_summed_up {
            self.tighten(terms, term, range)?;
        }
        for ((operand, before), after) in node.operands().zip(&before).zip(&after) {
            if before != after {
                self.narrow(terms, operand, *after, fuel)?;
            }
        }
        Some(())
    }

    fn learn_floats(&mut self, terms: &Terms, test: Term, outcome: bool) -> Option<()> {
        for (term, set) in terms.float_consequences(test, outcome, &FloatView(self, terms)) {
            let set = Some(set.meet(FloatView(self, terms).float_range(term))).filter(|set| !set.is_empty())?;
            if terms.as_constant(term).is_none() {
                self.floats.insert(term.index(), set);
            }
        }
        Some(())
    }

    /// Recomputes a range from those of the operands. `None` if the facts contradict each other.
    fn derive(&self, terms: &Terms, term: Term, fuel: &mut u32) -> Option<Range> {
        let node = terms.node(term);
        if let Node::Constant(_) = node {
            return Some(terms.range(term));
        }
        let fact = self.get(term);
        let known = fact.copied().unwrap_or_else(|| terms.range(term));
        if *fuel == 0 || matches!(node, Node::Variable(_)) || known.min() == known.max() {
            return Some(known);
        }
        // A fact already sums up what lay below it when it was made, so less is spent there.
        let allowed = if fact.is_some() { *fuel / 3 } else { *fuel - 1 };
        let mut left = allowed;
        let derived = match node {
            Node::Select(condition, a, b) => self.derive_select(terms, term, condition, [a, b], &mut left)?,
            Node::Float(..) | Node::Convert(..) if *fuel > INTEGER_FUEL => {
                match terms.float_result(term, &FloatView(self, terms)) {
                    None => self.derive_operation(terms, term, &mut left)?,
                    derived => derived,
                }
            }
            _ => self.derive_operation(terms, term, &mut left)?,
        };
        *fuel -= 1 + allowed - left;
        match derived {
            Some(derived) if derived != known => known.meet(derived),
            _ => Some(known),
        }
    }

    /// The inner `None` says that the facts know nothing about the operands.
    fn derive_operation(&self, terms: &Terms, term: Term, fuel: &mut u32) -> Option<Option<Range>> {
        let node = terms.node(term);
        let is_symbolic = |operand: &Term| !matches!(terms.node(*operand), Node::Constant(_));
        let mut waiting = node.operands().filter(is_symbolic).count() as u32;
        let mut ranges = SmallVec::<[Range; 3]>::new();
        let mut is_tighter = false;
        for operand in node.operands() {
            if is_symbolic(&operand) {
                let range = self.derive_share(terms, operand, fuel, waiting)?;
                waiting -= 1;
                is_tighter |= range != terms.range(operand);
                ranges.push(range);
            } else {
                ranges.push(terms.range(operand));
            }
        }
        Some(is_tighter.then(|| terms.transfer(term, &ranges)))
    }

    fn derive_select(
        &self,
        terms: &Terms,
        term: Term,
        condition: Term,
        [a, b]: [Term; 2],
        fuel: &mut u32,
    ) -> Option<Option<Range>> {
        let chosen = self.derive_share(terms, condition, fuel, 2)?;
        if let Some(truth) = chosen.as_constant() {
            return self.derive(terms, if truth != 0 { a } else { b }, fuel).map(Some);
        }
        let ranges = [chosen, self.derive_share(terms, a, fuel, 2)?, self.derive(terms, b, fuel)?];
        let is_tighter = ranges[1] != terms.range(a) || ranges[2] != terms.range(b);
        Some(is_tighter.then(|| terms.transfer(term, &ranges)))
    }

    /// Derives with one of `ways` equal shares of the fuel, so that a deep operand cannot starve the next.
    fn derive_share(&self, terms: &Terms, term: Term, fuel: &mut u32, ways: u32) -> Option<Range> {
        let mut share = fuel.div_ceil(ways);
        *fuel -= share;
        let range = self.derive(terms, term, &mut share);
        *fuel += share;
        range
    }
}

impl Knowledge for FloatView<'_> {
    fn range(&self, term: Term) -> Range {
        let Self(facts, terms) = self;
        match terms.node(term) {
            // The walk takes these apart itself.
            Node::Float(..) | Node::Convert(..) | Node::Select(..) => facts.stored(terms, term),
            _ => facts.derive(terms, term, &mut { INTEGER_FUEL }).unwrap_or_else(|| facts.stored(terms, term)),
        }
    }

    fn float_range(&self, term: Term) -> FloatRange {
        self.0.floats.get(term.index()).copied().unwrap_or(FloatRange::ANY)
    }
}
