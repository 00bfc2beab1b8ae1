//! One CaDiCaL instance, which gets the clauses of only those gates that some query has depended on.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};
use rustc_hash::FxHashSet;

use super::gates::{Gate, Gates, Literal, TRUE};
use super::order::Clause;
use super::proof::Proof;

pub(super) struct Instance {
    /// Whether CaDiCaL simplifies the clauses as it searches. This can only be chosen at the start.
    pub simplifies: bool,
    /// The effort that has gone on gates which the query of the moment did not need.
    pub waste: u64,
    sat: CaDiCal,
    /// CaDiCaL's variable for each gate, or zero.
    variables: Vec<i32>,
    size: i32,
    required: FxHashSet<Clause>,
    proof: Option<Rc<RefCell<Proof>>>,
}

struct Deadline(Instant);

/// CaDiCaL's ticks count cache lines, which bounds the time that conflicts in a large circuit take.
const TICKS_PER_CONFLICT: u64 = 4_000;
const TICKS_PER_GATE: u64 = 20;

impl Instance {
    pub fn new(simplifies: bool, deadline: Option<Instant>, proof: Option<Proof>) -> Self {
        let mut sat = CaDiCal::new();
        // Lucky phases cost more than a whole small search. Trying false first keeps witnesses small.
        sat.set("lucky", 0);
        sat.set("phase", 0);
        // Factoring would make up variables that clash with the gates still to come.
        sat.set("factor", 0);
        sat.set("inprocessing", simplifies.into());
        if let Some(deadline) = deadline {
            sat.connect_terminator(Deadline(deadline));
        }
        let proof = proof.map(|proof| Rc::new(RefCell::new(proof)));
        if let Some(proof) = &proof {
            sat.connect_proof_tracer1(proof.clone(), true, false);
        }
        Self { proof, simplifies, waste: 0, sat, variables: Vec::new(), size: 0, required: FxHashSet::default() }
    }

    /// How many gates it has.
    pub fn size(&self) -> u64 {
        self.size as u64
    }

    pub fn has(&self, gate: Literal) -> bool {
        self.variables.get(gate as usize).is_some_and(|&variable| variable != 0)
    }

    /// Adds the gates that it lacks. All that they read must be among them or added already.
    pub fn add(&mut self, gates: &Gates, mut needed: Vec<Literal>) {
        self.variables.resize(gates.size() as usize + 1, 0);
        needed.retain(|&gate| !self.has(gate));
        needed.sort_unstable();
        for output in needed {
            self.size += 1;
            self.variables[output as usize] = self.size;
            self.define(output, gates.definition(output));
        }
    }

    /// Adds a clause that holds in every query, unless it is there already.
    pub fn require(&mut self, clause: Clause) {
        if self.required.insert(clause) {
            self.add_clause(clause.map(|literal| self.own(literal)));
        }
    }

    /// Also gives the effort.
    pub fn solve(&mut self, assumptions: impl Iterator<Item = Literal>, conflicts: u64) -> (Status, u64) {
        assumptions.for_each(|literal| self.sat.assume(self.own(literal)));
        let ticks = conflicts.saturating_mul(TICKS_PER_CONFLICT).saturating_add(self.size() * TICKS_PER_GATE);
        // A negative limit is no limit.
        self.sat.limit("conflicts", i32::try_from(conflicts).unwrap_or(-1));
        self.sat.limit("ticks", i32::try_from(ticks).unwrap_or(-1));
        let work =
            |sat: &CaDiCal| (2 * sat.get_statistic_value("ticks") + 300 * sat.get_statistic_value("conflicts")) as u64;
        let before = work(&self.sat);
        let status = self.sat.solve();
        (status, 500 + 2 * self.size() + work(&self.sat) - before)
    }

    /// Whether the last refutation rests on the assumption.
    pub fn has_failed(&mut self, assumption: Literal) -> bool {
        self.sat.failed(self.own(assumption))
    }

    /// If proofs are kept, whether that of the last refutation shows these assumptions to be contradictory.
    pub fn check_refutation(&mut self, assumptions: &[Literal]) -> Option<Result<(), surety_lrat::Error>> {
        let proof = self.proof.as_ref()?;
        self.sat.conclude();
        let assumptions: Vec<_> = assumptions.iter().map(|&literal| self.own(literal)).collect();
        Some(proof.borrow_mut().refutes(&assumptions))
    }

    /// The literal's value in the last solution. An input that nothing reads is false.
    pub fn is_true(&mut self, literal: Literal) -> bool {
        let gate = literal.abs();
        (gate == TRUE || self.has(gate) && self.sat.val(self.own(gate)) > 0) == (literal > 0)
    }

    fn own(&self, literal: Literal) -> i32 {
        self.variables[literal.unsigned_abs() as usize] * literal.signum()
    }

    #[inline]
    fn add_clause<const N: usize>(&mut self, clause: [i32; N]) {
        if let Some(proof) = &self.proof {
            proof.borrow_mut().checker.give(&clause);
        }
        match clause[..] {
            [a, b] => self.sat.clause2(a, b),
            [a, b, c] => self.sat.clause3(a, b, c),
            _ => self.sat.clause6(&clause),
        }
    }

    fn define(&mut self, output: Literal, gate: Gate) {
        match gate {
            Gate::Input if output == TRUE => self.add_clause([self.own(TRUE)]),
            Gate::Input => {}
            Gate::And(a, b) => {
                let [output, a, b] = [output, a, b].map(|literal| self.own(literal));
                self.add_clause([-output, a]);
                self.add_clause([-output, b]);
                self.add_clause([output, -a, -b]);
            }
            Gate::Xor(a, b) => self.imply(output, &[(a, -b), (-a, b)], &[(a, b), (-a, -b)]),
            Gate::Select(c, a, b) => self.imply(output, &[(c, a), (-c, b)], &[(c, -a), (-c, -b)]),
            Gate::Majority(a, b, c) => {
                self.imply(output, &[(a, b), (a, c), (b, c)], &[(-a, -b), (-a, -c), (-b, -c)]);
            }
        }
    }

    /// Makes the output true when both literals of a pair in `on` are, and false for a pair in `off`.
    fn imply(&mut self, output: Literal, on: &[(Literal, Literal)], off: &[(Literal, Literal)]) {
        for (pairs, output) in [(on, self.own(output)), (off, -self.own(output))] {
            pairs.iter().for_each(|&(a, b)| self.add_clause([-self.own(a), -self.own(b), output]));
        }
    }
}

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        Instant::now() >= self.0
    }
}
