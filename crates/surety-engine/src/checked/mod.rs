//! The checked mode, in which undefined behaviour is a failure and every failure has a kind.
//!
//! The modules here serve Rust, and `c` serves C and holds what both use for contracts. `docs/unsafe.md` lists what is
//! checked.

mod allocator;
mod covers;
mod failures;
mod hooks;
mod libc;
mod panics;
mod poison;
mod promises;
mod statics;
mod sweep;

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::Term;

pub use self::covers::{Cover, Coverage};
pub(crate) use self::failures::unsupported;
pub(crate) use self::hooks::Hook;
pub(crate) use self::libc::LibraryFunction;
pub(crate) use self::poison::poison;
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::memory::{Life, Object};
use crate::outcome::Place;
use crate::source::Site;
use crate::state::State;
use crate::tape::InputKind;

/// Stands where a variable of C's has its number.
pub(crate) const RUST_VARIABLE: u32 = u32::MAX;

/// How a program is checked.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub language: Language,
    /// Whether C has contracts or quantifiers, for which arrays are better kept whole than as cells.
    pub is_deductive: bool,
    /// The kinds of failure that are taken not to happen.
    pub unchecked: Vec<String>,
    /// The statics that start with any bytes. Only [`explore`](crate::explore) takes notice of them.
    pub arbitrary_statics: Vec<surety_ir::Symbol>,
}

/// The language of the entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    C,
    /// It may be linked with C. The program should come from [`Program::checked`](surety_ir::Program::checked).
    Rust,
}

/// Something that must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    /// Such as `assertion`, `bounds` or `invariant-step`.
    pub kind: String,
    pub message: String,
    /// Whether a real run panics, or ends the process, as Rust defines.
    pub is_panic: bool,
}

/// What an input hook gave.
#[derive(Clone, Debug)]
pub struct Given {
    pub place: Option<Place>,
    pub scalar: Scalar,
    pub value: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Integer {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    Char,
    Choice {
        count: u32,
    },
    /// A length, a byte of text, or another part of a collection.
    Other,
}

/// What the states of one exploration share.
#[derive(Default)]
pub(crate) struct Context {
    pub covers: covers::Covers,
    /// The failure that a concrete run is to show. It passes any other check that does not end a path.
    pub sought: Option<Site>,
    /// Whether a contract has made some of Rust's memory arbitrary.
    pub has_summaries: bool,
    /// The variables that stand for scalars of such memory.
    pub forgotten: FxHashSet<Term>,
    /// Where a loop last wrote each object that is outside its frame.
    pub stray_writes: FxHashMap<ObjectId, Option<Place>>,
    poison: poison::Memo,
    /// Whether each term may be computed from an address on the heap.
    holds_address: Vec<bool>,
    /// The highest name that an input has had.
    last_input: u64,
}

impl Scalar {
    pub(crate) fn of(kind: InputKind) -> Option<Scalar> {
        Some(match kind {
            InputKind::Integer { bits, signed } => Scalar::Integer { bits, signed },
            InputKind::Float { bits } => Scalar::Float { bits },
            InputKind::Char => Scalar::Char,
            InputKind::Choice { count } => Scalar::Choice { count },
            InputKind::Note(_) => return None,
            _ => Scalar::Other,
        })
    }
}

impl Machine<'_> {
    /// Disjoint paths share names, but not where a variable's age has to tell whether a loop or a quantifier made it.
    pub(crate) fn next_input_name(&mut self, state: &State<'_>) -> u64 {
        let is_c = self.settings.rules.is_some() && !self.checks_rust;
        let is_unique = is_c || !self.c.nesting.is_empty();
        let name = 1 + if is_unique { self.checked.last_input } else { state.tape.next_name };
        self.checked.last_input = self.checked.last_input.max(name);
        name
    }
}

/// A merged state could not say that an object is dead, a variable or better aligned on one side alone.
pub(crate) fn may_merge(a: &State<'_>, b: &State<'_>) -> bool {
    let sort = |object: &Object| (object.variable == 0, object.alignment.declared);
    let mut objects = a.memory.heap.iter().zip(&b.memory.heap).filter(|(a, b)| !a.is_vacant() && !b.is_vacant());
    a.regions == b.regions
        && a.memory.homes == b.memory.homes
        && objects.all(|(a, b)| a.life == b.life && (a.life == Life::Freed || sort(a) == sort(b)))
}
