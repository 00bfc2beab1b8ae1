//! Recent results of rewriting. Without them, each link added to a chain would rewrite the links below it again.

use crate::terms::node_hash;
use crate::{Node, Term};

const SLOTS: usize = 1 << 12;

/// A cache of fixed size, in which a new result replaces whichever shared its slot.
pub(super) struct Memo {
    slots: Vec<Option<(Node, u8, Term)>>,
}

impl Memo {
    pub fn get(&self, node: Node, bits: u8) -> Option<Term> {
        self.slots[slot(node, bits)].filter(|slot| (slot.0, slot.1) == (node, bits)).map(|(.., result)| result)
    }

    pub fn insert(&mut self, node: Node, bits: u8, result: Term) {
        self.slots[slot(node, bits)] = Some((node, bits, result));
    }
}

impl Default for Memo {
    fn default() -> Memo {
        Memo { slots: vec![None; SLOTS] }
    }
}

fn slot(node: Node, bits: u8) -> usize {
    node_hash(node, bits) as usize % SLOTS
}
