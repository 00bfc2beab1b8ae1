//! A graph of gates, with constants propagated and equal gates shared.

use rustc_hash::FxHashMap;

/// The number of a gate, negative if it is negated.
pub(super) type Literal = i32;

pub(super) const TRUE: Literal = 1;
pub(super) const FALSE: Literal = -1;

pub(super) struct Gates {
    /// Gates are numbered from one, and read only earlier ones.
    definitions: Vec<Gate>,
    shared: FxHashMap<Gate, Literal>,
    /// The number of the last walk that reached each gate.
    reached_by: Vec<u64>,
    walks: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Input,
    And(Literal, Literal),
    Xor(Literal, Literal),
    Select(Literal, Literal, Literal),
    Majority(Literal, Literal, Literal),
}

pub(super) fn constant(truth: bool) -> Literal {
    if truth { TRUE } else { FALSE }
}

impl Gates {
    pub fn new() -> Self {
        Self { definitions: vec![Gate::Input], shared: FxHashMap::default(), reached_by: Vec::new(), walks: 0 }
    }

    /// How many inputs and gates there are.
    pub fn size(&self) -> u64 {
        self.definitions.len() as u64
    }

    pub fn definition(&self, gate: Literal) -> Gate {
        self.definitions[gate as usize - 1]
    }

    /// The gates that the literals depend on.
    pub fn behind(&mut self, literals: impl Iterator<Item = Literal>) -> Vec<Literal> {
        self.walks += 1;
        self.reached_by.resize(self.definitions.len() + 1, 0);
        let (mut pending, mut reached): (Vec<_>, _) = (literals.collect(), Vec::new());
        while let Some(gate) = pending.pop().map(Literal::abs) {
            if std::mem::replace(&mut self.reached_by[gate as usize], self.walks) != self.walks {
                reached.push(gate);
                match self.definition(gate) {
                    Gate::Input => {}
                    Gate::And(a, b) | Gate::Xor(a, b) => pending.extend([a, b]),
                    Gate::Select(a, b, c) | Gate::Majority(a, b, c) => pending.extend([a, b, c]),
                }
            }
        }
        reached
    }

    pub fn input(&mut self) -> Literal {
        self.definitions.push(Gate::Input);
        self.definitions.len() as Literal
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
        *self.shared.entry(gate).or_insert_with(|| {
            self.definitions.push(gate);
            self.definitions.len() as Literal
        })
    }
}
