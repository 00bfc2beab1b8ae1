//! An inferred invariant, as `check` and `verify` show it under `-v`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invariant {
    /// The loop's, or that of the call if the loop is in a library.
    pub location: Option<String>,
    pub claims: Vec<String>,
}

impl Invariant {
    pub fn all_of(proof: &surety_engine::Exploration) -> Vec<Invariant> {
        let shown = |invariant: &surety_engine::Invariant| Invariant {
            location: invariant.place.as_ref().map(|place| format!("{}:{}", place.file, place.line)),
            claims: invariant.claims.clone(),
        };
        proof.invariants.iter().map(shown).collect()
    }

    /// A heading, and each claim beneath it.
    pub fn lines(&self) -> Vec<String> {
        let place = self.location.as_ref().map_or(String::new(), |location| format!(" at {location}"));
        let ending = if self.claims.is_empty() { " none is needed" } else { "" };
        let claims = self.claims.iter().map(|claim| format!("  {claim}"));
        [format!("invariant of the loop{place}:{ending}")].into_iter().chain(claims).collect()
    }
}
