//! The values that a symbolic offset may take, found without a solver.

use surety_solve::Path;
use surety_term::{Node, Range, Term, concrete};

use crate::machine::Machine;

/// The most values, and the most nodes, to follow through the structure of a term.
const MOST_STRUCTURED_VALUES: usize = 256;
const MOST_NODES: u32 = 96;

impl Machine<'_> {
    /// A sorted superset of the values up to `highest` that `offset` takes on `path`, if there are at most `most`.
    pub(super) fn candidates(&mut self, path: &Path, offset: Term, highest: u64, most: usize) -> Option<Vec<u64>> {
        let range = self.solver.range(&self.terms, path, offset);
        let Some(range) = range.meet(Range::unsigned(64, 0, highest.into())) else { return Some(Vec::new()) };
        // Structure shows strides that known bits do not, such as the 24 bytes of a `String`.
        let mut nodes = MOST_NODES;
        let structured = self.structured_values(path, offset, &mut nodes);
        let mut values = structured.or_else(|| values_in(range, most))?;
        values.retain(|&value| range.contains(value));
        (values.len() <= most).then(|| values.into_iter().map(|value| value as u64).collect())
    }

    fn structured_values(&mut self, path: &Path, term: Term, nodes: &mut u32) -> Option<Vec<u128>> {
        let range = self.solver.range(&self.terms, path, term);
        if range.max() - range.min() <= 1 || *nodes == 0 {
            return values_in(range, MOST_STRUCTURED_VALUES);
        }
        *nodes -= 1;
        let bits = self.terms.bits(term);
        let values = match self.terms.node(term) {
            Node::ZeroExtend(narrow) => self.structured_values(path, narrow, nodes),
            Node::Select(condition, then, otherwise) => {
                let condition = self.solver.range(&self.terms, path, condition);
                let arms = [(1, then), (0, otherwise)].into_iter().filter(|arm| condition.contains(arm.0));
                let values: Option<Vec<_>> = arms.map(|arm| self.structured_values(path, arm.1, nodes)).collect();
                values.map(|values| values.concat())
            }
            Node::Binary(op, left, right) => self.structured_values(path, left, nodes).and_then(|left| {
                let right = self.structured_values(path, right, nodes)?;
                let pairs = left.iter().flat_map(|&a| right.iter().map(move |&b| concrete::binary(op, bits, a, b)));
                (left.len() * right.len() <= MOST_STRUCTURED_VALUES).then(|| pairs.collect())
            }),
            _ => None,
        };
        let Some(mut values) = values else { return values_in(range, MOST_STRUCTURED_VALUES) };
        values.retain(|&value| range.contains(value));
        values.sort_unstable();
        values.dedup();
        Some(values)
    }
}

/// The members of a range in order, unless there may be more than `most`.
fn values_in(range: Range, most: usize) -> Option<Vec<u128>> {
    if let Some(constant) = range.as_constant() {
        return Some(vec![constant]);
    }
    let fixed_bits = (range.known_zeros() | range.known_ones()).trailing_ones();
    let (first, last) = (range.min() >> fixed_bits, range.max() >> fixed_bits);
    let low = range.known_ones() & ((1 << fixed_bits) - 1);
    let values = (first..=last).map(|high| high << fixed_bits | low).filter(|&value| range.contains(value));
    (last - first < most as u128).then(|| values.collect())
}
