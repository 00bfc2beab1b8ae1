//! Layer 4: goals as circuits, solved incrementally by CaDiCaL.
//!
//! The clauses only define gates and the variables' domains. Goals are assumptions, so one instance serves many paths.

mod circuit;
mod gates;
mod instance;
mod order;
mod proof;
mod words;

use std::time::Instant;

use cadical_sys::Status;
use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Term, Terms, TestOp};

use self::circuit::{Circuit, significant_bits};
use self::gates::{FALSE, Literal, TRUE};
use self::instance::Instance;
use self::order::Orders;
#[cfg(test)]
pub(crate) use self::proof::Corruption;
use crate::query::{Goal, Query, Verdict};
use crate::solver::Budget;

pub(crate) struct Blaster {
    pub calls: u64,
    pub effort: u64,
    pub checks_proofs: bool,
    /// What the checker made of the last refutation.
    pub last_proof: Option<Result<(), surety_lrat::Error>>,
    #[cfg(test)]
    pub corruption: Option<Corruption>,
    deadline: Option<Instant>,
    circuit: Circuit,
    orders: Orders,
    /// Made on first use, since most explorations never get this far.
    instance: Option<Instance>,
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

const BASE_GATES: u64 = 4_000;
const GATES_PER_CONFLICT: u64 = 140;
const MAX_GATES: u64 = 3_000_000;
/// A circuit with more gates than this starts afresh.
const KEPT_GATES: u64 = 300_000;
/// One search among more unneeded gates than this can cost more than a new instance.
const SPARE_GATES: u64 = 4_000;
const LONG_SEARCH: u64 = 3_000;
const NARROW_BITS: usize = 12;
const MAX_WIDE_HINTS: usize = 24;
const EFFORT_PER_GATE: u64 = 15;
const EFFORT_PER_ADDED_GATE: u64 = 65;
const EFFORT_PER_INSTANCE: u64 = 10_000;
/// An instance is replaced once it has wasted so many times the cost of a new one, which also loses what it learnt.
const PATIENCE: u64 = 2;

impl Blaster {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self {
            calls: 0,
            effort: 0,
            checks_proofs: false,
            last_proof: None,
            #[cfg(test)]
            corruption: None,
            deadline,
            circuit: Circuit::new(),
            orders: Orders::default(),
            instance: None,
            integer_forms: FxHashMap::default(),
        }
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
        if self.circuit.gates.size() > KEPT_GATES + 4 * cone.max_gates {
            (self.circuit, self.orders, self.instance) = (Circuit::new(), Orders::default(), None);
        }
        let size = self.circuit.gates.size();
        let assumptions = self.translate(terms, cone).then(|| assumptions(terms, &mut self.circuit, query, cone));
        let laws = assumptions.is_some().then(|| self.orders.laws(terms, &mut self.circuit, &cone.terms));
        self.effort += EFFORT_PER_GATE * (self.circuit.gates.size() - size);
        let Some((assumptions, mut laws)) = assumptions.zip(laws) else { return Verdict::Unknown };
        let literals = assumptions.iter().map(|&(literal, _)| literal);
        let domains = cone.terms.iter().map(|&term| self.circuit.domain(term)).filter(|&domain| domain != TRUE);
        laws.extend(domains.map(|domain| [domain, FALSE, FALSE]));
        self.effort += 8 * laws.len() as u64;
        let needed = self.circuit.gates.behind(literals.clone().chain(laws.as_flattened().iter().copied()));
        let useful = needed.len() as u64;

        let mut instance = self.take_instance(cone, useful);
        let size = instance.size();
        instance.add(&self.circuit.gates, needed);
        laws.into_iter().for_each(|law| instance.require(law));
        let (status, effort) = instance.solve(literals, conflicts);
        instance.waste += effort * (instance.size() - useful) / instance.size().max(1);
        self.effort += effort + useful + EFFORT_PER_ADDED_GATE * (instance.size() - size);
        self.calls += 1;
        let verdict = match status {
            Status::SATISFIABLE => Verdict::Candidate(read_model(terms, &self.circuit, &mut instance, cone)),
            Status::UNSATISFIABLE => {
                let (failed, core): (Vec<_>, _) =
                    assumptions.iter().copied().filter(|(literal, _)| instance.has_failed(*literal)).unzip();
                self.last_proof = instance.check_refutation(&failed);
                Verdict::Unsat(core)
            }
            Status::UNKNOWN => Verdict::Unknown,
        };
        self.instance = Some(instance);
        verdict
    }

    pub fn memory_bytes(&self) -> usize {
        // CaDiCaL keeps a variable, clauses and watches for each gate.
        self.circuit.memory_bytes()
            + self.orders.memory_bytes()
            + self.instance.as_ref().map_or(0, |instance| instance.size() as usize * 550)
    }

    /// The instance so far, unless a fresh one with just the useful gates is likely to pay.
    fn take_instance(&mut self, cone: &Cone, useful: u64) -> Instance {
        let renewal = EFFORT_PER_INSTANCE + EFFORT_PER_ADDED_GATE * useful;
        let serves = |instance: &Instance| {
            let is_lean = instance.size() <= useful + useful / 2;
            let is_bearable = instance.waste <= PATIENCE * renewal && instance.size() <= 2 * useful + SPARE_GATES;
            if cone.is_long { instance.simplifies && is_lean } else { is_lean || is_bearable }
        };
        self.instance.take().filter(serves).unwrap_or_else(|| {
            self.effort += EFFORT_PER_INSTANCE;
            let proof = self.checks_proofs.then(proof::Proof::default);
            #[cfg(test)]
            let proof = proof.map(|proof| proof.corrupted(self.corruption));
            Instance::new(cone.is_long, self.deadline, proof)
        })
    }

    /// False if the gates or the time ran out.
    fn translate(&mut self, terms: &Terms, cone: &Cone) -> bool {
        let limit = self.circuit.gates.size() + 2 * cone.max_gates;
        for &term in &cone.terms {
            if !self.circuit.has(term) {
                if self.circuit.gates.size() > limit || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
                {
                    return false;
                }
                self.circuit.translate(terms, term, self.integer_forms.get(&term).copied().flatten());
            }
        }
        true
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

fn read_model(terms: &Terms, circuit: &Circuit, instance: &mut Instance, cone: &Cone) -> Vec<(u32, u128)> {
    let mut values = Vec::new();
    for &term in &cone.terms {
        if let Node::Variable(variable) = terms.node(term) {
            let word = circuit.word(term);
            values.push((
                variable,
                word.iter().rev().fold(0, |value, &bit| value << 1 | u128::from(instance.is_true(bit))),
            ));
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
