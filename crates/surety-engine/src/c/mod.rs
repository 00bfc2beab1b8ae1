//! C programs: memory in which every misuse is a failure, quantifiers, and contracts with frames.
//!
//! The front end writes calls to the functions of [`Hook`] into the program. `docs/verify.md` argues that they are
//! sound.

mod checks;
mod formula;
mod frames;
mod hooks;
mod inference;
mod inputs;
mod instances;
mod nested;
mod objects;
mod reads;
mod refine;
mod regions;
mod trace;

use surety_ir::Symbol;
use surety_term::Term;

pub(crate) use self::hooks::Hook;
pub(crate) use self::regions::Region;
pub(crate) use self::trace::Note;
pub use self::trace::{Event, Name, Violation};
use crate::memory::Life;
use crate::state::State;
use crate::value::Value;

/// An allocation is taken to be smaller than this, which leaves room on both sides of it in the address space.
pub const OBJECT_SIZE_LIMIT: u64 = 1 << 38;

/// How a C program is explored.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Whether there are contracts or quantifiers, for which arrays are better kept whole than as cells.
    pub is_deductive: bool,
    /// The kinds of undefined behaviour that are taken not to happen.
    pub unchecked: Vec<String>,
}

/// Something that must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    /// Such as `assertion`, `bounds` or `invariant-step`.
    pub kind: String,
    pub message: String,
}

/// What the states of one exploration of a C program share.
#[derive(Default)]
pub(crate) struct Context {
    formulas: formula::Formulas,
    /// The runs within a run that are under way, outermost first.
    nesting: Vec<nested::Purpose>,
    /// What each loop whose frame is being inferred has written.
    probes: Vec<Vec<frames::Span>>,
    /// The variable of each quantifier that is being evaluated.
    bound: Vec<Term>,
    /// The globals that a program's pointer can point to.
    addressable: Option<Vec<Symbol>>,
    applications: Vec<(Symbol, Vec<Value>, Term)>,
    /// Inputs never share a name, so a variable's age tells whether a loop can change it.
    inputs: u64,
    /// Whether some path, real or not, has reached the end of the program.
    has_ended: bool,
}

/// A merged state could not say that an object is dead on one side alone, or that it is a variable on one side alone.
pub(crate) fn may_merge(a: &State<'_>, b: &State<'_>) -> bool {
    let mut objects = a.memory.heap.iter().zip(&b.memory.heap);
    a.regions == b.regions
        && objects.all(|(a, b)| a.life == b.life && (a.life == Life::Freed || (a.variable == 0) == (b.variable == 0)))
}
