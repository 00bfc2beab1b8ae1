//! A record of what construction has rewritten, for someone else to check.

use rustc_hash::FxHashSet;

use crate::{Node, Term, Terms};

/// An operation that was asked for, and the other term that was given for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Rewrite {
    pub node: Node,
    pub bits: u8,
    pub result: Term,
}

#[derive(Default)]
pub struct Journal {
    /// Each one once.
    pub rewrites: Vec<Rewrite>,
    /// How many came after it was full.
    pub left_out: u64,
    seen: FxHashSet<Rewrite>,
}

const MOST_REWRITES: usize = 1 << 20;

impl Terms {
    /// Records each rewrite from now on.
    pub fn keep_journal(&mut self) {
        self.journal = Some(Box::default());
    }

    pub fn take_journal(&mut self) -> Option<Journal> {
        self.journal.take().map(|journal| *journal)
    }

    /// Passes on the result of a construction.
    #[inline]
    pub(crate) fn noted(&mut self, node: Node, bits: u8, result: Term) -> Term {
        if self.journal.is_some() {
            self.note(Rewrite { node, bits, result });
        }
        result
    }

    /// What a rule builds on its way is part of the outermost rewrite.
    #[cold]
    fn note(&mut self, rewrite: Rewrite) {
        let is_as_asked = self.node(rewrite.result) == rewrite.node && self.bits(rewrite.result) == rewrite.bits;
        let Some(journal) = self.journal.as_mut().filter(|_| !is_as_asked && self.rewriter.is_idle()) else { return };
        if journal.rewrites.len() == MOST_REWRITES {
            journal.left_out += u64::from(!journal.seen.contains(&rewrite));
        } else if journal.seen.insert(rewrite) {
            journal.rewrites.push(rewrite);
        }
    }
}
