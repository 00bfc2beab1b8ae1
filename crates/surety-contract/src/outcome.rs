//! What a check finds.

use crate::exact::Trace;

/// The worst status of a set is its greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Proved,
    Unknown,
    Violated,
}

pub struct Outcome {
    pub verdict: Status,
    pub functions: Vec<FunctionResult>,
    /// Empty for the compatible semantics with k = 1, whose results are those of the functions.
    pub invariants: Vec<Induction>,
    pub explanations: Vec<Explanation>,
    pub warnings: Vec<Warning>,
}

pub struct FunctionResult {
    /// Whether it can never complete while the invariants hold, if that was decided.
    pub vacuous: Option<bool>,
    pub results: Vec<InvariantResult>,
}

#[derive(Clone)]
pub struct InvariantResult {
    pub invariant: usize,
    pub status: Status,
    /// Present exactly if the status is `Violated`.
    pub counterexample: Option<Trace>,
}

#[derive(Clone)]
pub struct Induction {
    pub result: InvariantResult,
    pub base: Base,
    /// Absent unless the base held.
    pub step: Option<Status>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    Held,
    ViolatedAt(usize),
    Unknown,
}

/// What a missing proof of an invariant means.
pub struct Explanation {
    pub invariant: usize,
    /// The function whose call fails to keep it, where the results are by function.
    pub function: Option<usize>,
    pub meaning: Meaning,
    /// Calls from some state that satisfies the invariants, which break this one.
    pub failed_step: Option<Trace>,
}

pub enum Meaning {
    /// These calls from the initial state break it.
    Reached(Trace),
    /// It holds in every state that can be reached, and is inductive together with these invariants.
    NotInductive { helpers: Vec<String> },
    /// No sequence of at most so many calls breaks it. `None` means that even the initial state is undecided.
    NotReached { depth: Option<usize> },
}

#[derive(Clone, Debug)]
pub struct Warning {
    /// A fixed word for programs to match.
    pub kind: &'static str,
    pub message: String,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Unknown => "unknown",
            Status::Violated => "violated",
        }
    }
}

impl Outcome {
    /// Every result, with its function if it has one.
    pub fn results(&self) -> impl Iterator<Item = (Option<usize>, &InvariantResult)> {
        let functions = self.functions.iter().enumerate();
        let by_function =
            functions.flat_map(|(index, function)| function.results.iter().map(move |row| (Some(index), row)));
        by_function.chain(self.invariants.iter().map(|induction| (None, &induction.result)))
    }

    pub(crate) fn worst_status(&self) -> Status {
        self.results().map(|(_, result)| result.status).max().unwrap_or(Status::Unknown)
    }
}

impl InvariantResult {
    pub(crate) fn proved(invariant: usize) -> InvariantResult {
        InvariantResult { invariant, status: Status::Proved, counterexample: None }
    }

    /// A failure counts only with a counterexample that has been evaluated.
    pub(crate) fn refuted_by(invariant: usize, counterexample: Option<Trace>) -> InvariantResult {
        let status = if counterexample.is_some() { Status::Violated } else { Status::Unknown };
        InvariantResult { invariant, status, counterexample }
    }
}
