//! What came of checking the claims of one proof.

use std::collections::BTreeMap;

/// The kinds of claim, in the order in which they are checked. The hard ones are last, so that they starve no others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// An operation equals the term that was built for it.
    Rewrites,
    /// A term lies in its range for all inputs.
    Ranges,
    /// A term lies in a range on a path.
    Facts,
    /// A union covers both of its paths, and its selector tells them apart.
    Merges,
    /// The conditions that were refuted, be they a slice or a stored answer, hold on the path.
    Slices,
    /// Conditions contradict each other, by reasoning on whole words.
    Arithmetic,
    /// The SAT solver's clauses are unsatisfiable.
    Sat,
    /// So are the conditions that those clauses stand for.
    Circuits,
    /// A path with quantifiers is impossible.
    Quantifiers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub checked: u64,
    /// Neither confirmed nor refuted.
    pub unchecked: u64,
    pub failed: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Certificate {
    pub parts: BTreeMap<Part, Tally>,
    /// The first claim that was found false.
    pub fault: Option<String>,
}

impl Certificate {
    pub fn tally(&mut self, part: Part) -> &mut Tally {
        self.parts.entry(part).or_default()
    }

    pub fn fail(&mut self, part: Part, describe: impl FnOnce() -> String) {
        self.tally(part).failed += 1;
        self.fault.get_or_insert_with(describe);
    }
}
