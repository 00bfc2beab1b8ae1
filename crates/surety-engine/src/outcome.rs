//! What an exploration found. These are data; the caller turns them into text.

use std::collections::BTreeSet;
use std::time::Duration;

/// The result of exploring one harness. It is a proof when `failures` and `gaps` are empty and `returned` holds.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// One for each distinct place that can fail.
    pub failures: Vec<Failure>,
    /// Why some inputs were not covered.
    pub gaps: Vec<Gap>,
    /// In the order of their places.
    pub covers: Vec<crate::Cover>,
    /// Whether some input is known to reach the end of the harness.
    pub returned: bool,
    /// Whether a proof by induction has a path to the end, which no input need take.
    pub may_return: bool,
    /// Whether the search is still going on, with no long loop to keep it from ending.
    pub may_end_soon: bool,
    /// Whether some input is known to reach the function under test.
    pub started: bool,
    /// Whether [`Integers::Small`](crate::Integers::Small) narrows some input.
    pub has_wide_integers: bool,
    pub bounded_by: BoundedBy,
    /// The mutable globals that some path may read or write.
    pub touched: BTreeSet<surety_ir::Symbol>,
    /// The globals that some path may write, but for those that hold no state.
    pub written: BTreeSet<surety_ir::Symbol>,
    pub assumptions: BTreeSet<Assumption>,
    /// Places in the user's code that can panic, and whose guarding branch no explored path reached.
    pub unapproached: Vec<Place>,
    /// For a whole but bounded search, the constants of the comparisons in the user's code that always went one way, in order.
    /// Any of them may be a length that the bounds fell short of.
    pub guards: Vec<u64>,
    /// Whether a hard question would have gone to Z3, had it been installed.
    pub missed_z3: bool,
    /// What a proof by induction rests on.
    pub invariants: Vec<crate::Invariant>,
    pub statistics: Statistics,
    /// If it was asked for, all that the terms and the solver concluded on the way.
    pub evidence: Option<std::rc::Rc<surety_solve::Evidence>>,
}

impl Exploration {
    /// What one try at induction is worth in its place. There are about ten, and together they must not starve a search
    /// that may yet end.
    pub fn worth_of_induction(&self) -> u64 {
        self.statistics.effort / if self.may_end_soon { 16 } else { 2 }
    }
}

/// A panic or a failed check. In Rust, the engine has walked its input concretely, message included, unless the path
/// has a summary, a quantifier or C's arbitrary memory.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The innermost frame in the user's code. There is none for a panic of the harness itself.
    pub place: Option<Place>,
    /// What the input hooks return, in order.
    pub tape: Vec<u128>,
    /// Whether every integer input is within [`Integers::SMALL`](crate::Integers::SMALL) of zero.
    pub small_integers: bool,
    /// Whether the path rests on a value that a native run picks for itself, such as a hash order.
    pub may_vary: bool,
    /// In the checked mode, the check that fails and how to get there. A C program has this in place of the tape.
    pub violation: Option<crate::c::Violation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// A reason why some paths were not followed to their end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    /// The innermost frame in the user's code.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// A function with no body and no model. `through` is the library function that the user's code called.
    UnknownFunction {
        name: String,
        through: Option<String>,
    },
    UnknownConstruct(String),
    UndefinedBehaviour(String),
    /// The program ends the process without a panic.
    Exit(String),
    /// A loop reached the cap on its iterations.
    Unwind(u32),
    /// A loop came back to a state that it had been in.
    EndlessLoop,
    /// Calls nested this deep.
    Recursion(usize),
    /// An allocation of this many bytes, or an access this far into one.
    HugeAllocation(u64),
    /// A length, address or callee takes too many values to try each.
    TooManyValues,
    /// The solver could not tell whether a failure is reachable.
    HardQuery,
    /// An input that should fail did not when walked concretely: an approximation invented it.
    Unconfirmed,
    /// No invariant was found that rules out every failure.
    NotInductive,
    /// A limit ended the search. `iterations` is given if `place` is a loop that was still running.
    Stopped {
        limit: Limit,
        iterations: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Effort,
    Time,
    Memory,
}

/// Which of the [`Bounds`](crate::Bounds) narrowed the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoundedBy {
    pub elements: bool,
    pub string_bytes: bool,
    pub depth: bool,
}

/// Something that a proof takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    AllocationSucceeds,
    FixedAddresses,
    /// A mutable static or thread-local was read, with the value that it has on the first call.
    FirstCall,
    /// Hash tables iterate in one order, and `Hash` agrees with `Eq`.
    HashOrder,
    /// Writes to the standard streams succeed.
    PrintingSucceeds,
    /// The processor has no features beyond those that the code was compiled for.
    BaselineProcessor,
    /// Float arithmetic gives one result where Rust allows several, as for the sign and payload of a NaN.
    OneFloatResult,
    /// A loop was summarised by an invariant, which does not show that it ends.
    Termination,
    /// No execution is known to reach the end, and a proof by induction cannot show that one does.
    NotVacuous,
    /// Memory that a loop's contract makes arbitrary counts as initialised, and as valid for the type that it is read at.
    LoopsKeepValuesValid,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub instructions: u64,
    pub states: u64,
    pub merges: u64,
    /// Questions that ranges alone did not answer.
    pub solver_queries: u64,
    pub sat_calls: u64,
    pub solver_time: Duration,
    pub terms: u64,
    pub effort: u64,
}

impl GapKind {
    /// IR that the reader does not know, as a newer compiler may emit.
    pub(crate) fn unreadable(what: &str) -> GapKind {
        GapKind::UnknownConstruct(format!("{what} (please report this, with the compiler's version)"))
    }
}
