//! C's hooks, and what checked Rust shares of them: objects that notice misuse, quantifiers, and contracts with frames.
//!
//! The front end writes calls to the functions of [`Hook`] into the program. `docs/verify.md` argues that they are
//! sound.

mod endings;
mod formula;
mod frames;
mod hooks;
mod inference;
mod inputs;
mod instances;
pub(crate) mod nested;
pub(crate) mod objects;
mod reads;
mod refine;
pub(crate) mod regions;
mod scopes;
mod trace;

use surety_ir::Symbol;
use surety_term::Term;

pub(crate) use self::frames::note_moving;
pub(crate) use self::hooks::Hook;
pub(crate) use self::regions::Region;
pub(crate) use self::trace::Note;
pub use self::trace::{Event, Name, Violation};
pub use crate::checked::{Check, Rules};
use crate::value::Value;

/// An allocation is taken to be smaller than this, which leaves room on both sides of it in the address space.
pub const OBJECT_SIZE_LIMIT: u64 = 1 << 38;

/// What the states of one exploration of a C program share.
#[derive(Default)]
pub(crate) struct Context {
    formulas: formula::Formulas,
    /// The runs within a run that are under way, outermost first.
    pub nesting: Vec<nested::Purpose>,
    /// What each loop whose frame is being inferred has written.
    probes: Vec<inference::Probe>,
    /// The variable of each quantifier that is being evaluated.
    bound: Vec<Term>,
    /// The globals that a program's pointer can point to.
    addressable: Option<Vec<Symbol>>,
    applications: Vec<(Symbol, Vec<Value>, Term)>,
    /// Whether some path, real or not, has reached the end of the program.
    has_ended: bool,
}
