//! The short form of a path: a list of terms, its subjects, such that the path is taken exactly when each subject
//! lies in the range that the facts give it.
//!
//! A loop that tests `i < n` a million times leaves a million conditions, but the one subject `n`.

use smallvec::SmallVec;
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, concrete};

use crate::facts::{Facts, is_within, truth_range};
use crate::list::List;
use crate::support::{Signature, Support};

#[derive(Clone, Default)]
pub(crate) struct Subjects(List<Subject>);

pub(crate) struct Subject {
    pub term: Term,
    pub signature: Signature,
    /// The signatures of this subject and of all older ones.
    pub reach: Signature,
}

/// Adds subjects for the newest condition of a path.
pub(crate) struct Extension<'a> {
    pub terms: &'a Terms,
    pub support: &'a Support,
    pub facts: &'a mut Facts,
    pub subjects: &'a mut Subjects,
    /// The length of the path, with that condition.
    pub length: u32,
}

/// Says that `left - right < gap` over the integers.
struct Difference {
    op: TestOp,
    left: Term,
    right: Term,
    gap: i128,
}

const MAX_DESCENT: usize = 8;
/// How many of the newest subjects are searched for one that a new comparison makes redundant.
const SUBSUMPTION_WINDOW: usize = 6;

impl Subjects {
    /// Newest first.
    pub fn iter(&self) -> impl Iterator<Item = &Subject> {
        self.0.iter()
    }

    fn push(&mut self, term: Term, signature: Signature) {
        let reach = signature | self.0.newest().map_or(0, |subject| subject.reach);
        self.0.push(Subject { term, signature, reach });
    }

    fn remove(&mut self, position: usize) {
        let newer: SmallVec<[_; SUBSUMPTION_WINDOW]> =
            self.iter().take(position).map(|s| (s.term, s.signature)).collect();
        self.0 = (0..=position).fold(&self.0, |list, _| list.rest()).clone();
        newer.into_iter().rev().for_each(|(term, signature)| self.push(term, signature));
    }
}

impl Extension<'_> {
    /// Makes the subjects imply a literal, which the facts must already imply.
    pub fn require(&mut self, condition: Term, truth: bool) {
        let (mut subject, mut range) = (condition, truth_range(truth));
        for _ in 0..MAX_DESCENT {
            let Some(deeper) = self.deciding_operand(subject, &range) else { break };
            (subject, range) = deeper;
        }
        if subject == condition {
            self.drop_weaker_comparison(condition);
        }
        self.add(subject, range);
    }

    fn add(&mut self, term: Term, range: Range) {
        if self.facts.mark_subject(term, range, self.length) {
            self.subjects.push(term, self.support.signature(term));
        }
    }

    /// The term's only symbolic operand and its recorded range, if that alone keeps the term in `range`.
    fn deciding_operand(&self, term: Term, range: &Range) -> Option<(Term, Range)> {
        let node = self.terms.node(term);
        let mut symbolic = node.operands().filter(|&operand| self.terms.as_constant(operand).is_none());
        let operand = symbolic.next().filter(|_| symbolic.next().is_none())?;
        let fact = *self.facts.get(operand)?;
        let ranges: SmallVec<[Range; 3]> =
            node.operands().map(|each| if each == operand { fact } else { self.terms.range(each) }).collect();
        is_within(&self.terms.transfer(term, &ranges), range).then_some((operand, fact))
    }

    /// A loop from one symbolic bound to another tests `x + 1 < y`, `x + 2 < y` and so on. Only the last matters.
    fn drop_weaker_comparison(&mut self, condition: Term) {
        let Some(new) = self.difference(condition) else { return };
        let is_weaker =
            |old: Difference| (old.op, old.left, old.right) == (new.op, new.left, new.right) && old.gap > new.gap;
        let signature = self.support.signature(condition);
        let weaker = (self.subjects.iter().take(SUBSUMPTION_WINDOW))
            .position(|old| old.signature == signature && self.difference(old.term).is_some_and(is_weaker));
        if let Some(position) = weaker {
            self.subjects.remove(position);
            // The implication rests on the ranges that rule out wrapping.
            for base in [new.left, new.right] {
                self.add(base, self.facts.stored(self.terms, base));
            }
        }
    }

    fn difference(&self, condition: Term) -> Option<Difference> {
        let Node::Test(op @ (TestOp::ULt | TestOp::SLt), a, b) = self.terms.node(condition) else { return None };
        // Wider offsets might not fit the arithmetic below.
        if self.terms.bits(a) > 64 {
            return None;
        }
        let ((a, a_offset), (b, b_offset)) = (self.split_offset(op, a), self.split_offset(op, b));
        Some(match self.facts.get(condition)?.as_constant()? {
            0 => Difference { op, left: b, right: a, gap: a_offset - b_offset + 1 },
            _ => Difference { op, left: a, right: b, gap: b_offset - a_offset },
        })
    }

    /// The term as another plus a constant, where the sum cannot wrap in the comparison's signedness.
    fn split_offset(&self, op: TestOp, term: Term) -> (Term, i128) {
        if let Node::Binary(BinaryOp::Add, base, constant) = self.terms.node(term)
            && let Some(constant) = self.terms.as_constant(constant)
        {
            let bits = self.terms.bits(term);
            let offset = concrete::signed(bits, constant);
            let ends = |range: Range| match op {
                TestOp::SLt => (range.signed_min(), range.signed_max()),
                _ => (range.min() as i128, range.max() as i128),
            };
            let ((low, high), (floor, ceiling)) = (ends(self.facts.stored(self.terms, base)), ends(Range::full(bits)));
            if low + offset >= floor && high + offset <= ceiling {
                return (base, offset);
            }
        }
        (term, 0)
    }
}
