//! Gates as clauses, with constants propagated and equal gates shared.

use cadical_sys::CaDiCal;
use rustc_hash::FxHashMap;

/// A SAT variable, negative if it is negated.
pub(super) type Literal = i32;

pub(super) const TRUE: Literal = 1;
pub(super) const FALSE: Literal = -1;

pub(super) struct Gates {
    pub sat: CaDiCal,
    shared: FxHashMap<Gate, Literal>,
    last: Literal,
}

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    And(Literal, Literal),
    Xor(Literal, Literal),
    Select(Literal, Literal, Literal),
    Majority(Literal, Literal, Literal),
}

pub(super) fn constant(truth: bool) -> Literal {
    if truth { TRUE } else { FALSE }
}

impl Gates {
    pub fn new(simplifies: bool) -> Self {
        let mut sat = CaDiCal::new();
        // Lucky phases cost more than a whole small search. Trying false first keeps witnesses small.
        sat.set("lucky", 0);
        sat.set("phase", 0);
        // Factoring would make up variables that clash with the gates still to come.
        sat.set("factor", 0);
        sat.set("inprocessing", simplifies.into());
        sat.clause1(TRUE);
        Self { sat, shared: FxHashMap::default(), last: TRUE }
    }

    /// How many inputs and gates there are.
    pub fn size(&self) -> u64 {
        self.last as u64
    }

    pub fn input(&mut self) -> Literal {
        self.last += 1;
        self.last
    }

    pub fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ if a == b => a,
            _ if a == -b => FALSE,
            _ => self.define(Gate::And(a.min(b), a.max(b))),
        }
    }

    pub fn or(&mut self, a: Literal, b: Literal) -> Literal {
        -self.and(-a, -b)
    }

    pub fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        let sign = a.signum() * b.signum();
        sign * match (a.abs().min(b.abs()), a.abs().max(b.abs())) {
            (a, b) if a == b => FALSE,
            (TRUE, b) => -b,
            (a, b) => self.define(Gate::Xor(a, b)),
        }
    }

    pub fn select(&mut self, condition: Literal, a: Literal, b: Literal) -> Literal {
        match (a, b) {
            _ if condition < 0 => self.select(-condition, b, a),
            _ if condition == TRUE || a == b => a,
            _ if a == -b => self.xor(condition, b),
            _ if a == TRUE || a == condition => self.or(condition, b),
            _ if a == FALSE || a == -condition => self.and(-condition, b),
            _ if b == TRUE || b == -condition => self.or(-condition, a),
            _ if b == FALSE || b == condition => self.and(condition, a),
            _ => a.signum() * self.define(Gate::Select(condition, a.abs(), a.signum() * b)),
        }
    }

    /// True if at least two of the three are: the carry of a full adder.
    pub fn majority(&mut self, a: Literal, b: Literal, c: Literal) -> Literal {
        let mut inputs = [a, b, c];
        inputs.sort_unstable_by_key(|literal| literal.abs());
        match inputs {
            [TRUE, b, c] => self.or(b, c),
            [FALSE, b, c] => self.and(b, c),
            [a, b, c] if a == b || b == -c => a,
            [a, b, c] if b == c || a == -b => c,
            [a, b, c] => a.signum() * self.define(Gate::Majority(a.abs(), a.signum() * b, a.signum() * c)),
        }
    }

    pub fn all(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        literals.into_iter().fold(TRUE, |all, literal| self.and(all, literal))
    }

    pub fn any(&mut self, literals: &[Literal]) -> Literal {
        -self.all(literals.iter().map(|literal| -literal))
    }

    fn define(&mut self, gate: Gate) -> Literal {
        if let Some(&output) = self.shared.get(&gate) {
            return output;
        }
        let output = self.input();
        match gate {
            Gate::And(a, b) => {
                self.sat.clause2(-output, a);
                self.sat.clause2(-output, b);
                self.sat.clause3(output, -a, -b);
            }
            Gate::Xor(a, b) => self.imply(output, &[(a, -b), (-a, b)], &[(a, b), (-a, -b)]),
            Gate::Select(c, a, b) => self.imply(output, &[(c, a), (-c, b)], &[(c, -a), (-c, -b)]),
            Gate::Majority(a, b, c) => {
                self.imply(output, &[(a, b), (a, c), (b, c)], &[(-a, -b), (-a, -c), (-b, -c)]);
            }
        }
        self.shared.insert(gate, output);
        output
    }

    /// Makes the output true when both literals of a pair in `on` are, and false for a pair in `off`.
    fn imply(&mut self, output: Literal, on: &[(Literal, Literal)], off: &[(Literal, Literal)]) {
        on.iter().for_each(|&(a, b)| self.sat.clause3(-a, -b, output));
        off.iter().for_each(|&(a, b)| self.sat.clause3(-a, -b, -output));
    }
}
