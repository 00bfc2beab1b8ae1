//! A checker of LRAT proofs, fed step by step from an incremental SAT solver. It depends on nothing.
//!
//! Every clause that it holds follows from those given to [`Checker::give`]. So it takes only steps by unit
//! propagation: a RAT step keeps a formula satisfiable, but not under each later clause and assumption.

use std::collections::{HashMap, HashSet};
use std::fmt;

/// A variable's number, negative if it is negated.
pub type Literal = i32;
/// The solver's name for a clause.
pub type Id = i64;

#[derive(Default)]
pub struct Checker {
    /// The formula, each clause sorted.
    given: HashSet<Box<[Literal]>>,
    clauses: HashMap<Id, Box<[Literal]>>,
    /// Which literals are true in the step being checked.
    is_true: Vec<bool>,
    trail: Vec<Literal>,
}

/// Why a step does not stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NotGiven(Id),
    Missing(Id),
    NotUnit { step: Id, hint: Id },
    NoConflict(Id),
    NotARefutation(Id),
}

impl Checker {
    /// Adds a clause to the formula. This is for the solver's user to call, so that the solver can make up none.
    pub fn give(&mut self, clause: &[Literal]) {
        self.given.insert(sorted(clause));
    }

    /// The solver names a clause of the formula, or takes back one that it had set aside.
    pub fn name(&mut self, id: Id, clause: &[Literal]) -> Result<(), Error> {
        let clause = sorted(clause);
        if !self.given.contains(&clause) && self.clauses.get(&id) != Some(&clause) {
            return Err(Error::NotGiven(id));
        }
        self.clauses.insert(id, clause);
        Ok(())
    }

    /// Adds a clause if, with all its literals false, the hints become units one by one and then conflict.
    pub fn derive(&mut self, id: Id, clause: &[Literal], hints: &[Id]) -> Result<(), Error> {
        let outcome = self.propagate(id, clause, hints);
        self.trail.drain(..).for_each(|literal| self.is_true[slot(literal)] = false);
        outcome?;
        self.clauses.insert(id, sorted(clause));
        Ok(())
    }

    pub fn delete(&mut self, id: Id) {
        self.clauses.remove(&id);
    }

    /// Checks that the clause shows the formula to be unsatisfiable under the assumptions.
    pub fn refutes(&self, id: Id, assumptions: &[Literal]) -> Result<(), Error> {
        let clause = self.clauses.get(&id).ok_or(Error::Missing(id))?;
        let is_falsified = clause.iter().all(|literal| assumptions.contains(&-literal));
        if is_falsified { Ok(()) } else { Err(Error::NotARefutation(id)) }
    }

    fn propagate(&mut self, step: Id, clause: &[Literal], hints: &[Id]) -> Result<(), Error> {
        for &literal in clause {
            if self.holds(literal) {
                // The clause has a literal and its negation.
                return Ok(());
            }
            self.assign(-literal);
        }
        for &hint in hints {
            let literals = self.clauses.get(&hint).ok_or(Error::Missing(hint))?;
            let mut open = literals.iter().copied().filter(|&literal| !self.holds(-literal));
            match (open.next(), open.next()) {
                (None, _) => return Ok(()),
                (Some(unit), None) => self.assign(unit),
                _ => return Err(Error::NotUnit { step, hint }),
            }
        }
        Err(Error::NoConflict(step))
    }

    fn holds(&self, literal: Literal) -> bool {
        self.is_true.get(slot(literal)) == Some(&true)
    }

    fn assign(&mut self, literal: Literal) {
        if self.is_true.len() <= slot(literal) {
            self.is_true.resize(slot(literal) + 1, false);
        }
        self.is_true[slot(literal)] = true;
        self.trail.push(literal);
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NotGiven(id) => write!(out, "clause {id} is not in the formula"),
            Error::Missing(id) => write!(out, "there is no clause {id}"),
            Error::NotUnit { step, hint } => write!(out, "hint {hint} of clause {step} is not a unit"),
            Error::NoConflict(id) => write!(out, "the hints of clause {id} end in no conflict"),
            Error::NotARefutation(id) => write!(out, "clause {id} does not contradict the assumptions"),
        }
    }
}

impl std::error::Error for Error {}

fn slot(literal: Literal) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

fn sorted(clause: &[Literal]) -> Box<[Literal]> {
    let mut literals = clause.to_vec();
    literals.sort_unstable();
    literals.dedup();
    literals.into()
}

#[cfg(test)]
mod tests {
    use super::{Checker, Error};

    /// Unsatisfiable if 3 is assumed.
    fn formula() -> Checker {
        let mut checker = Checker::default();
        for (id, clause) in (1..).zip([&[1, 2][..], &[1, -2], &[-1, 2], &[-1, -2, -3]]) {
            checker.give(clause);
            checker.name(id, clause).unwrap();
        }
        checker
    }

    #[test]
    fn a_refutation_stands_only_under_its_assumptions() {
        let mut checker = formula();
        assert_eq!(checker.derive(5, &[1], &[1, 2]), Ok(()));
        assert_eq!(checker.derive(6, &[-3], &[5, 3, 4]), Ok(()));
        assert_eq!(checker.refutes(6, &[3]), Ok(()));
        assert_eq!(checker.refutes(6, &[-3]), Err(Error::NotARefutation(6)));
        assert_eq!(checker.refutes(6, &[]), Err(Error::NotARefutation(6)));
    }

    #[test]
    fn a_wrong_step_is_refused_and_leaves_nothing_behind() {
        let mut checker = formula();
        assert_eq!(checker.derive(5, &[-1], &[3, 4]), Err(Error::NoConflict(5)));
        assert_eq!(checker.derive(5, &[], &[1, 2]), Err(Error::NotUnit { step: 5, hint: 1 }));
        assert_eq!(checker.derive(5, &[1], &[5]), Err(Error::Missing(5)));
        assert_eq!(checker.name(5, &[-3]), Err(Error::NotGiven(5)));
        assert_eq!(checker.refutes(5, &[1, 3]), Err(Error::Missing(5)));
        checker.delete(2);
        assert_eq!(checker.derive(5, &[1], &[1, 2]), Err(Error::Missing(2)));
    }

    #[test]
    fn a_tautology_needs_no_hint_but_a_repeated_literal_does() {
        let mut checker = formula();
        assert_eq!(checker.derive(5, &[7, -7], &[]), Ok(()));
        assert_eq!(checker.derive(6, &[7, 7], &[]), Err(Error::NoConflict(6)));
    }
}
