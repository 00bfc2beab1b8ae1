//! Chooses the operations that a check looks into. Any choice is sound, since the other terms become unknowns.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use surety_term::{Node, Term, Terms};

/// How much of a claim's terms to take.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt {
    /// How many levels of operations.
    pub depth: u32,
    /// How many levels of a term that both sides of the claim have.
    pub shared_depth: u32,
    pub most_operations: usize,
    pub kind: Kind,
    /// How many more of the path's conditions than the claim asks for.
    pub conditions: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Only operations on conditions.
    Logic,
    /// Only operations that lead to a fact or to a term that occurs twice. Of others, the range mostly says enough.
    Linked,
    All,
}

#[derive(Clone, Copy)]
struct Visit {
    sides: [bool; 2],
    depth: u32,
    shared_depth: u32,
    is_root: bool,
    users: u32,
}

impl Excerpt {
    /// The operations to take, under the terms of the two sides of a claim.
    pub fn choose(&self, terms: &Terms, sides: [&[Term]; 2], has_fact: impl Fn(Term) -> bool) -> FxHashSet<Term> {
        let mut pending = BTreeMap::new();
        for (side, roots) in sides.into_iter().enumerate() {
            let visit = Visit { sides: [side == 0, side == 1], depth: 0, shared_depth: 0, is_root: true, users: 0 };
            roots.iter().for_each(|&root| visit.add_to(&mut pending, root));
        }
        let (mut taken, mut links) = (Vec::new(), FxHashSet::default());
        // Users have higher indices than their operands, so a term's turn comes after all of theirs.
        while let Some((term, visit)) = pending.pop_last() {
            let node = terms.node(term);
            if matches!(node, Node::Constant(_)) {
                continue;
            }
            if visit.users + u32::from(visit.is_root) > 1 || has_fact(term) {
                links.insert(term);
            }
            let is_shared = visit.sides == [true; 2];
            let is_wanted = visit.depth < self.depth
                && (!is_shared || visit.shared_depth < self.shared_depth)
                && (self.kind != Kind::Logic || node.operands().all(|operand| terms.bits(operand) == 1));
            if is_wanted && taken.len() < self.most_operations && !matches!(node, Node::Variable(_)) {
                taken.push((term, visit.users == 0));
                let shared_depth = if is_shared { visit.shared_depth + 1 } else { 0 };
                let below = Visit { depth: visit.depth + 1, shared_depth, is_root: false, users: 1, ..visit };
                node.operands().for_each(|operand| below.add_to(&mut pending, operand));
            }
        }
        let mut chosen = FxHashSet::default();
        for (term, is_outermost) in taken.into_iter().rev() {
            let is_linked = |operand| links.contains(&operand) || chosen.contains(&operand);
            if self.kind != Kind::Linked || is_outermost || terms.node(term).operands().any(is_linked) {
                chosen.insert(term);
            }
        }
        chosen
    }
}

impl Visit {
    fn add_to(self, pending: &mut BTreeMap<Term, Visit>, term: Term) {
        let join = |old: &mut Visit| {
            *old = Visit {
                sides: [old.sides[0] || self.sides[0], old.sides[1] || self.sides[1]],
                depth: old.depth.min(self.depth),
                shared_depth: old.shared_depth.min(self.shared_depth),
                is_root: old.is_root || self.is_root,
                users: old.users + self.users,
            }
        };
        pending.entry(term).and_modify(join).or_insert(self);
    }
}
