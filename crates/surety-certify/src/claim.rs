//! What a proof takes to be true.

use std::rc::Rc;

use surety_term::{Range, Rewrite, Term, Terms};

use crate::Part;

pub struct Claim {
    pub part: Part,
    pub statement: Statement,
}

pub enum Statement {
    Rewrite(Rewrite),
    /// The term lies in the range that is stored with it.
    Range(Term),
    /// The goals are met by each input that takes the path and meets what is given.
    Implication {
        /// With none, all inputs count.
        path: Option<Rc<dyn Knowledge>>,
        /// How many of the path's newest conditions are likely to matter.
        recent: usize,
        given: Vec<Bound>,
        goals: Vec<Bound>,
    },
}

/// That a term lies in a range.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bound {
    pub term: Term,
    pub range: Range,
}

/// What holds on a path. Each fact must be the goal of an earlier claim.
pub trait Knowledge {
    fn fact(&self, term: Term) -> Option<Range>;
    /// Newest first.
    fn conditions(&self) -> Box<dyn Iterator<Item = Term> + '_>;
}

impl Bound {
    pub fn truth(condition: Term, holds: bool) -> Bound {
        Bound { term: condition, range: Range::constant(1, holds.into()) }
    }

    /// A goal that follows only from a contradiction.
    pub fn absurd() -> Bound {
        Bound::truth(Term::FALSE, true)
    }

    fn describe(&self, terms: &Terms) -> String {
        let (term, range) = (terms.display(self.term), self.range);
        if range.min() == range.max() {
            return format!("{term} = {}", range.min());
        }
        let (unsigned, signed) = (range.min()..=range.max(), range.signed_min()..=range.signed_max());
        let (zeros, ones) = (range.known_zeros(), range.known_ones());
        format!("{term} in {unsigned:?}, signed {signed:?}, with zeros {zeros:#x} and ones {ones:#x}")
    }
}

impl Statement {
    pub(crate) fn describe(&self, terms: &Terms) -> String {
        let list = |bounds: &[Bound]| bounds.iter().map(|bound| bound.describe(terms)).collect::<Vec<_>>().join("; ");
        match self {
            Statement::Rewrite(Rewrite { node, bits, result }) => {
                let operands = node.operands().map(|term| format!("{} is {}", term.index(), terms.display(term)));
                let operands = operands.collect::<Vec<_>>().join(" and ");
                format!("the rewrite of {node:?} to {}, in {bits} bits, where {operands}", terms.display(*result))
            }
            Statement::Range(term) => {
                format!("the range {}", list(&[Bound { term: *term, range: terms.range(*term) }]))
            }
            Statement::Implication { given, goals, .. } if goals[..] == [Bound::absurd()] => {
                format!("the refutation of {}", list(given))
            }
            Statement::Implication { given, goals, .. } if given.is_empty() => format!("the fact {}", list(goals)),
            Statement::Implication { given, goals, .. } => format!("the step from {} to {}", list(given), list(goals)),
        }
    }
}

/// Whether the bounds alone show that `outer` has every value of `inner`.
pub fn covers(outer: Range, inner: Range) -> bool {
    (outer.min() <= inner.min() && inner.max() <= outer.max())
        && (outer.signed_min() <= inner.signed_min() && inner.signed_max() <= outer.signed_max())
        && outer.known_zeros() & inner.known_zeros() == outer.known_zeros()
        && outer.known_ones() & inner.known_ones() == outer.known_ones()
}
