//! Which variables each term depends on.

use surety_term::{Node, Term, Terms};

/// A set of variables, blurred: variables whose indices agree modulo 128 share a bit.
pub(crate) type Signature = u128;

#[derive(Default)]
pub(crate) struct Support {
    signatures: Vec<Signature>,
    /// The term's only variable, or `NONE` or `SEVERAL`.
    sole: Vec<u32>,
}

const NONE: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

pub(crate) fn class_of(variable: u32) -> u32 {
    variable % Signature::BITS
}

pub(crate) fn signature_of(variable: u32) -> Signature {
    1 << class_of(variable)
}

impl Support {
    /// Takes in the terms that were made since the last call.
    pub fn catch_up(&mut self, terms: &Terms) {
        for index in self.signatures.len()..terms.len() {
            let (signature, sole) = match terms.node(Term::from_index(index as u32)) {
                Node::Constant(_) => (0, NONE),
                Node::Variable(variable) => (signature_of(variable), variable),
                node => self.union(node),
            };
            self.signatures.push(signature);
            self.sole.push(sole);
        }
    }

    pub fn signature(&self, term: Term) -> Signature {
        self.signatures[term.index() as usize]
    }

    pub fn sole_variable(&self, term: Term) -> Option<u32> {
        Some(self.sole[term.index() as usize]).filter(|&variable| variable < SEVERAL)
    }

    pub fn memory_bytes(&self) -> usize {
        self.signatures.capacity() * (size_of::<Signature>() + size_of::<u32>())
    }

    fn union(&self, node: Node) -> (Signature, u32) {
        let (mut signature, mut sole) = (0, NONE);
        for operand in node.operands() {
            signature |= self.signature(operand);
            match self.sole[operand.index() as usize] {
                NONE => {}
                other => sole = if sole == NONE || sole == other { other } else { SEVERAL },
            }
        }
        // An empty signature is reserved for constants, so that every condition belongs to some slice.
        (signature.max(1), sole)
    }
}
