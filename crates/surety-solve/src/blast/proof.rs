//! Hands CaDiCaL's LRAT proof to the checker as it is made.

use std::collections::HashSet;

use cadical_sys::ProofTracer;
use surety_lrat::{Checker, Error, Id, Literal};

#[derive(Default)]
pub(crate) struct Proof {
    pub checker: Checker,
    /// Clauses that CaDiCaL has put by and may take back, which are kept although it deletes them.
    set_aside: HashSet<Id>,
    /// The clauses that end the last refutation.
    conclusion: Vec<Id>,
    first_error: Option<Error>,
    #[cfg(test)]
    corruption: Option<Corruption>,
}

/// Changes the clause or the hints of a step.
#[cfg(test)]
pub(crate) type Corruption = fn(&mut Vec<Literal>, &mut Vec<Id>);

impl Proof {
    /// Whether every step so far stands, and the last one contradicts these assumptions.
    pub fn refutes(&mut self, assumptions: &[Literal]) -> Result<(), Error> {
        let last = self.conclusion.pop().unwrap_or_default();
        self.first_error.map_or_else(|| self.checker.refutes(last, assumptions), Err)
    }

    #[cfg(test)]
    pub fn corrupted(self, corruption: Option<Corruption>) -> Proof {
        Proof { corruption, ..self }
    }

    fn derive(&mut self, id: Id, clause: &[Literal], hints: &[Id]) {
        #[cfg(test)]
        let (clause, hints) = &{
            let (mut clause, mut hints) = (clause.to_vec(), hints.to_vec());
            self.corruption.inspect(|corrupt| corrupt(&mut clause, &mut hints));
            (clause, hints)
        };
        self.first_error = self.first_error.or(self.checker.derive(id, clause, hints).err());
    }
}

impl ProofTracer for Proof {
    fn add_original_clause(&mut self, id: Id, _: bool, clause: &[Literal], _: bool) {
        self.set_aside.remove(&id);
        self.first_error = self.first_error.or(self.checker.name(id, clause).err());
    }

    fn add_derived_clause(&mut self, id: Id, _: bool, _: Literal, clause: &[Literal], hints: &[Id]) {
        self.derive(id, clause, hints);
    }

    fn add_assumption_clause(&mut self, id: Id, clause: &[Literal], hints: &[Id]) {
        self.derive(id, clause, hints);
    }

    fn delete_clause(&mut self, id: Id, _: bool, _: &[Literal]) {
        if !self.set_aside.contains(&id) {
            self.checker.delete(id);
        }
    }

    fn weaken_minus(&mut self, id: Id, _: &[Literal]) {
        self.set_aside.insert(id);
    }

    fn conclude_unsat(&mut self, _: i32, ids: &[Id]) {
        self.conclusion = ids.to_vec();
    }

    fn strengthen(&mut self, _: Id) {}

    fn finalize_clause(&mut self, _: Id, _: &[Literal]) {}

    fn add_assumption(&mut self, _: Literal) {}

    fn add_constraint(&mut self, _: &[Literal]) {}

    fn reset_assumptions(&mut self) {}

    fn conclude_sat(&mut self, _: i32, _: &[Literal]) {}

    fn conclude_unknown(&mut self, _: &[Literal]) {}
}
