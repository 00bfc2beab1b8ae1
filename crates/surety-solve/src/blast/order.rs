//! The laws of order as clauses. From bits alone, SAT takes hundreds of conflicts to see that `a < b < c < a` is absurd.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use surety_term::{BinaryOp, Node, Term, Terms, TestOp};

use super::circuit::Circuit;
use super::gates::{FALSE, Literal};

pub(super) type Clause = [Literal; 3];

/// For two terms and a way to compare them, the literals for less, equal and greater.
#[derive(Default)]
pub(super) struct Orders(FxHashMap<(TestOp, Term, Term), [Literal; 3]>);

/// Each term, with those that it is compared to.
type Graph = BTreeMap<Term, BTreeSet<Term>>;

const MAX_TERMS: usize = 256;
const MAX_TRIANGLES: usize = 128;

impl Orders {
    /// Clauses that hold for all inputs, about the comparisons among these translated terms.
    pub fn laws(&mut self, terms: &Terms, circuit: &mut Circuit, cone: &[Term]) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for op in [TestOp::ULt, TestOp::SLt] {
            let mut graph = comparisons(terms, cone, op);
            if graph.len() > MAX_TERMS {
                continue;
            }
            let mut triangles = 0;
            // Linking the neighbours of each term that is taken out splits every cycle into triangles.
            while let Some((&a, _)) = graph.iter().min_by_key(|(_, neighbours)| neighbours.len()) {
                let neighbours = graph.remove(&a).unwrap_or_default();
                for &b in &neighbours {
                    let [less, equal, greater] = self.relation(circuit, op, a, b);
                    clauses.extend([
                        [less, equal, greater],
                        [-less, -equal, FALSE],
                        [-less, -greater, FALSE],
                        [-equal, -greater, FALSE],
                    ]);
                    graph.entry(b).or_default().remove(&a);
                    for &c in neighbours.range(..b).take(MAX_TRIANGLES - triangles) {
                        link(&mut graph, b, c);
                        triangles += 1;
                        for [x, y, z] in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
                            let mut less = |low, high| self.relation(circuit, op, low, high)[0];
                            clauses.push([-less(x, z), less(x, y), less(y, z)]);
                        }
                    }
                }
            }
        }
        clauses
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.capacity() * 24
    }

    fn relation(&mut self, circuit: &mut Circuit, op: TestOp, a: Term, b: Term) -> [Literal; 3] {
        let (low, high) = (a.min(b), a.max(b));
        let [less, equal, greater] = *self.0.entry((op, low, high)).or_insert_with(|| {
            [circuit.test(op, low, high), circuit.test(TestOp::Eq, low, high), circuit.test(op, high, low)]
        });
        if a == low { [less, equal, greater] } else { [greater, equal, less] }
    }
}

/// Equations count only between terms that are also ordered.
fn comparisons(terms: &Terms, cone: &[Term], op: TestOp) -> Graph {
    // Constants are easy without laws. Sums need more than order, and would only add comparators.
    let is_plain =
        |term| !matches!(terms.node(term), Node::Constant(_) | Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..));
    let mut graph = Graph::new();
    for wanted in [op, TestOp::Eq] {
        for &term in cone {
            if let Node::Test(found, a, b) = terms.node(term)
                && found == wanted
                && a != b
                && [a, b].into_iter().all(is_plain)
                && (found == op || graph.contains_key(&a) && graph.contains_key(&b))
            {
                link(&mut graph, a, b);
            }
        }
    }
    graph
}

fn link(graph: &mut Graph, a: Term, b: Term) {
    graph.entry(a).or_default().insert(b);
    graph.entry(b).or_default().insert(a);
}
