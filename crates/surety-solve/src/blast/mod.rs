//! Layer 4: goals as circuits, solved incrementally by CaDiCaL.
//!
//! The clauses only define gates and the variables' domains. Goals are assumptions, so one instance serves all paths.

mod circuit;
mod gates;
mod words;

use std::time::Instant;

use cadical_sys::{Status, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Term, Terms, TestOp};

use self::circuit::{Circuit, significant_bits};
use self::gates::{Literal, TRUE};
use crate::query::{Goal, Query, Verdict};
use crate::solver::Budget;

pub(crate) struct Blaster {
    pub calls: u64,
    pub effort: u64,
    deadline: Option<Instant>,
    /// Made on first use, since most explorations never get this far.
    circuit: Option<Circuit>,
    /// Each float operation as integer terms, where that is possible.
    integer_forms: FxHashMap<Term, Option<Term>>,
}

/// The terms that a query's goals are made of, operands first.
pub(crate) struct Cone {
    terms: Vec<Term>,
    /// Whether the goals add, compare, multiply or divide wide integers, which SAT solvers are bad at.
    pub has_wide_arithmetic: bool,
    /// A low estimate.
    pub gates: u64,
    /// How large the circuit may get within the query's budget.
    max_gates: u64,
    /// Whether the budget allows a search so long that simplifying the clauses pays.
    is_long: bool,
}

struct Deadline(Instant);

const BASE_GATES: u64 = 4_000;
const GATES_PER_CONFLICT: u64 = 140;
const MAX_GATES: u64 = 3_000_000;
/// A satisfying assignment has to cover gates that the query does not need. So many are put up with for any query.
const SPARE_GATES: u64 = 2_000;
/// CaDiCaL's ticks count cache lines, which bounds the time that conflicts in a large circuit take.
const TICKS_PER_CONFLICT: u64 = 4_000;
const TICKS_PER_GATE: u64 = 20;
const LONG_SEARCH: u64 = 3_000;
const NARROW_BITS: usize = 12;
const MAX_WIDE_HINTS: usize = 24;
const EFFORT_PER_GATE: u64 = 80;

impl Blaster {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { calls: 0, effort: 0, deadline, circuit: None, integer_forms: FxHashMap::default() }
    }

    /// `None` if the query is too large for the budget.
    pub fn cone(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Option<Cone> {
        let max_gates = budget.conflicts.saturating_mul(GATES_PER_CONFLICT).saturating_add(BASE_GATES).min(MAX_GATES);
        let is_long = budget.conflicts >= LONG_SEARCH;
        let mut cone = Cone { terms: Vec::new(), has_wide_arithmetic: false, gates: 0, max_gates, is_long };
        let mut seen = FxHashSet::default();
        let mut stack: Vec<_> = query.goals.iter().map(|goal| (goal.term, false)).collect();
        while let Some((term, is_expanded)) = stack.pop() {
            if is_expanded {
                cone.terms.push(term);
            } else if seen.insert(term) {
                self.effort += 6;
                cone.gates += estimated_gates(terms, term);
                if cone.gates > max_gates {
                    return None;
                }
                cone.has_wide_arithmetic |= is_wide_arithmetic(terms, term);
                stack.push((term, true));
                match terms.node(term) {
                    Node::Float(..) | Node::Convert(..) => {
                        let form = *self.integer_forms.entry(term).or_insert_with(|| terms.lower_float(term));
                        stack.extend(form.map(|form| (form, false)));
                    }
                    node => stack.extend(node.operands().map(|operand| (operand, false))),
                }
            }
        }
        Some(cone)
    }

    pub fn solve(&mut self, terms: &Terms, query: &Query, cone: &Cone, conflicts: u64) -> Verdict {
        let mut circuit = self.take_circuit_for(cone);
        let size = circuit.gates.size();
        let mut verdict = Verdict::Unknown;
        if self.translate(terms, &mut circuit, cone) {
            let assumptions = assumptions(terms, &mut circuit, query, cone);
            verdict = match self.run(&mut circuit, &assumptions, conflicts) {
                Status::SATISFIABLE => Verdict::Candidate(read_model(terms, &mut circuit, cone)),
                Status::UNSATISFIABLE => {
                    let failed = assumptions.iter().filter(|(literal, _)| circuit.gates.sat.failed(*literal));
                    Verdict::Unsat(failed.map(|&(_, goal)| goal).collect())
                }
                Status::UNKNOWN => Verdict::Unknown,
            };
        }
        self.effort += EFFORT_PER_GATE * (circuit.gates.size() - size);
        self.circuit = Some(circuit);
        verdict
    }

    pub fn memory_bytes(&self) -> usize {
        self.circuit.as_ref().map_or(0, Circuit::memory_bytes)
    }

    /// The instance so far, or a fresh one if most of it has nothing to do with the cone.
    fn take_circuit_for(&mut self, cone: &Cone) -> Circuit {
        if let Some(circuit) = self.circuit.take() {
            let useful: u64 = cone.terms.iter().filter_map(|&term| circuit.cost(term)).sum();
            if circuit.gates.size() <= 4 * useful + SPARE_GATES && (circuit.simplifies || !cone.is_long) {
                return circuit;
            }
        }
        self.effort += 10_000;
        let mut circuit = Circuit::new(cone.is_long);
        if let Some(deadline) = self.deadline {
            circuit.gates.sat.connect_terminator(Deadline(deadline));
        }
        circuit
    }

    /// False if the gates or the time ran out.
    fn translate(&self, terms: &Terms, circuit: &mut Circuit, cone: &Cone) -> bool {
        let limit = circuit.gates.size() + 2 * cone.max_gates;
        for &term in &cone.terms {
            if circuit.cost(term).is_none() {
                if circuit.gates.size() > limit || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return false;
                }
                circuit.translate(terms, term, self.integer_forms.get(&term).copied().flatten());
            }
        }
        true
    }

    fn run(&mut self, circuit: &mut Circuit, assumptions: &[(Literal, Goal)], conflicts: u64) -> Status {
        self.calls += 1;
        let size = circuit.gates.size();
        let sat = &mut circuit.gates.sat;
        assumptions.iter().for_each(|&(literal, _)| sat.assume(literal));
        let ticks = conflicts.saturating_mul(TICKS_PER_CONFLICT).saturating_add(size * TICKS_PER_GATE);
        // A negative limit is no limit.
        sat.limit("conflicts", i32::try_from(conflicts).unwrap_or(-1));
        sat.limit("ticks", i32::try_from(ticks).unwrap_or(-1));
        let work = |sat: &cadical_sys::CaDiCal| {
            (2 * sat.get_statistic_value("ticks") + 300 * sat.get_statistic_value("conflicts")) as u64
        };
        let before = work(sat);
        let status = sat.solve();
        self.effort += 500 + 2 * size + work(sat) - before;
        status
    }
}

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        Instant::now() >= self.0
    }
}

/// The goals, then as hints the facts about terms of the cone, which would otherwise have to be proved again.
fn assumptions(terms: &Terms, circuit: &mut Circuit, query: &Query, cone: &Cone) -> Vec<(Literal, Goal)> {
    let facts = cone.terms.iter().rev().filter_map(|&term| Some(Goal { term, range: *query.facts.get(term)? }));
    let (conditions, words): (Vec<_>, Vec<_>) = facts.partition(|fact| fact.range.bits() == 1);
    let mut seen = FxHashSet::from_iter([TRUE]);
    (query.goals.iter().chain(&conditions).chain(words.iter().take(MAX_WIDE_HINTS)))
        .map(|goal| (circuit.meets(terms, goal), *goal))
        .filter(|&(literal, _)| seen.insert(literal))
        .collect()
}

fn read_model(terms: &Terms, circuit: &mut Circuit, cone: &Cone) -> Vec<(u32, u128)> {
    let mut values = Vec::new();
    for &term in &cone.terms {
        if let Node::Variable(variable) = terms.node(term) {
            let word = circuit.word(term).to_vec();
            let mut is_true = |literal: Literal| (circuit.gates.sat.val(literal.abs()) > 0) == (literal > 0);
            values.push((variable, word.iter().rev().fold(0, |value, &bit| value << 1 | u128::from(is_true(bit)))));
        }
    }
    values
}

pub(crate) fn is_wide_arithmetic(terms: &Terms, term: Term) -> bool {
    let is_wide = |term| significant_bits(&terms.range(term)) > NARROW_BITS;
    match terms.node(term) {
        Node::Binary(BinaryOp::Mul | BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, a, b) => {
            is_wide(a) || is_wide(b)
        }
        Node::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) | Node::Test(_, a, b) => is_wide(a) && is_wide(b),
        _ => false,
    }
}

/// A low estimate, good enough to turn a hopeless query away before any gate is made.
fn estimated_gates(terms: &Terms, term: Term) -> u64 {
    let width = |term| significant_bits(&terms.range(term)) as u64;
    match terms.node(term) {
        Node::Binary(BinaryOp::Mul, a, b) | Node::Test(TestOp::UMulOverflows | TestOp::SMulOverflows, a, b) => {
            width(a) * width(b)
        }
        Node::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, a, b) => {
            2 * width(a) * width(b)
        }
        Node::Binary(_, a, _) | Node::Test(_, a, _) => width(a),
        Node::Select(..) => width(term),
        _ => 1,
    }
}
