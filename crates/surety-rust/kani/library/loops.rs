//! What a loop with a contract does each time that it comes to its head. `docs/verify.md` argues that this is sound.
//!
//! The loop stays a real loop, so the compiler assumes nothing at its head that some turn would break. The engine runs
//! one turn from an arbitrary state. A concrete or native run goes round as written, and checks the clauses as it goes.

use crate::contract::Pointer;
use crate::hooks;
use crate::iteration::{Cursor, Turns};
use crate::unstable::{call, size_behind};
use std::ffi::{CStr, c_int};

/// As in `enum __surety_region` of C's prelude.
const CLAUSE: c_int = 4;
const ASSUMED_CLAUSE: c_int = 5;
const SHRINKS: &CStr = c"the frame must only grow, and a target of `loop_modifies` loses bytes in an iteration";

/// All that changes from turn to turn and is not the user's. The contract lasts as long as this variable does.
pub struct Loop<T, M> {
    pub turns: T,
    stage: Stage,
    /// As it was when the turn began.
    measure: Option<M>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// An invariant that speaks of the previous turn applies only once there has been one.
    BeforeFirstTurn,
    Arriving,
    Unrolling,
    /// The frame of the arrival is arbitrary, and the targets that vary with it are not yet.
    Widening,
    /// The whole frame is arbitrary, and the invariants are not yet assumed.
    Assuming,
    Summarised,
    /// The arbitrary turn is over, but for a last look at its frame.
    Closing,
}

/// The clauses that a loop has.
#[derive(Clone, Copy)]
pub struct Shape {
    pub has_frame: bool,
    pub has_measure: bool,
}

/// What the closure that holds a loop's clauses is to evaluate.
#[derive(Clone, Copy)]
pub enum Ask {
    Invariants(Duty),
    Targets,
    Measure,
}

/// What is done with an invariant.
#[derive(Clone, Copy)]
pub enum Duty {
    /// It fails with this kind.
    Show(&'static str),
    Assume,
}

/// Tells the engine that the caller's variables must stay in memory, where a contract can make them arbitrary.
#[inline(never)]
#[unsafe(export_name = "__surety_has_contract")]
pub const fn mark() {}

impl<T, M> Loop<T, M> {
    pub const fn new(turns: T, looks_back: bool) -> Loop<T, M> {
        Loop { turns, stage: if looks_back { Stage::BeforeFirstTurn } else { Stage::Arriving }, measure: None }
    }
}

/// It gives a value only when it is asked for the measure.
pub type Clauses<'c, T, M> = dyn FnMut(Ask, &T) -> Option<M> + 'c;

impl<T: Turns, M: Ord + Copy> Loop<T, M> {
    /// Goes as far as the first step that makes memory arbitrary. [`Loop::resume`] must follow twice.
    pub const fn head(&mut self, shape: Shape, clauses: &mut Clauses<T, M>) {
        call(|| match self.stage {
            Stage::BeforeFirstTurn | Stage::Arriving if self.turns.is_idle() => {}
            Stage::BeforeFirstTurn => self.begin_turn(Stage::Arriving, clauses),
            Stage::Arriving => self.arrive(shape, clauses),
            Stage::Unrolling => {
                self.check(clauses, "invariant-step");
                self.begin_turn(Stage::Unrolling, clauses);
            }
            _ => self.end_turn(clauses),
        })
    }

    /// Takes the next step. It needs a new closure: one that reads `*p` holds a copy of `p`, which is now out of date.
    pub const fn resume(&mut self, clauses: &mut Clauses<T, M>) {
        call(|| match self.stage {
            Stage::Widening => {
                clauses(Ask::Targets, &self.turns);
                unsafe { hooks::__surety_forget_more() };
                self.stage = Stage::Assuming;
            }
            Stage::Assuming => {
                sealed(ASSUMED_CLAUSE, &mut || _ = clauses(Ask::Invariants(Duty::Assume), &self.turns));
                self.settle(clauses);
                unsafe { hooks::__surety_enter() };
                self.begin_turn(Stage::Summarised, clauses);
            }
            Stage::Closing => {
                self.settle(clauses);
                unsafe { hooks::__surety_cut(0) };
            }
            _ => {}
        })
    }

    fn arrive(&mut self, shape: Shape, clauses: &mut Clauses<T, M>) {
        self.check(clauses, "invariant-base");
        let (scope, ends) = ((&raw const *self).cast(), shape.has_measure || self.turns.is_finite());
        let is_open = self.turns.can_skip()
            && unsafe { hooks::__surety_loop_open(scope, size_of::<Self>(), !shape.has_frame, ends) };
        if !is_open {
            return self.begin_turn(Stage::Unrolling, clauses);
        }
        if shape.has_frame {
            self.stage = Stage::Widening;
            clauses(Ask::Targets, &self.turns);
            unsafe { hooks::__surety_forget_frame() };
        } else {
            self.stage = Stage::Assuming;
            unsafe { hooks::__surety_infer() };
        }
        self.turns.skip_any();
    }

    fn begin_turn(&mut self, stage: Stage, clauses: &mut Clauses<T, M>) {
        (self.stage, self.measure) = (stage, clauses(Ask::Measure, &self.turns));
    }

    fn end_turn(&mut self, clauses: &mut Clauses<T, M>) {
        unsafe { hooks::__surety_loop_turned((&raw const *self).cast()) };
        self.check(clauses, "invariant-step");
        if unsafe { hooks::__surety_varies() } {
            clauses(Ask::Targets, &self.turns);
            unsafe { hooks::__surety_compare_frames() };
        }
        self.stage = Stage::Closing;
    }

    fn settle(&self, clauses: &mut Clauses<T, M>) {
        if unsafe { hooks::__surety_varies() } {
            clauses(Ask::Targets, &self.turns);
            unsafe { hooks::__surety_settle() };
        }
    }

    fn check(&self, clauses: &mut Clauses<T, M>, kind: &'static str) {
        sealed(CLAUSE, &mut || {
            clauses(Ask::Invariants(Duty::Show(kind)), &self.turns);
            if let Some((before, after)) = self.measure.zip(clauses(Ask::Measure, &self.turns)) {
                claim(after < before, "decreases", "the measure does not decrease in an iteration");
            }
        });
    }
}

impl<I: Iterator, M> Loop<Cursor<I>, M> {
    pub fn next_item(&mut self) -> Option<I::Item> {
        self.turns.next_item()
    }
}

impl Duty {
    pub fn apply(self, holds: bool, text: &'static str) {
        match self {
            Duty::Show(kind) => claim(holds, kind, text),
            Duty::Assume => crate::assume(holds),
        }
    }
}

/// Returns twice: with true, to go on to [`give_target`], and then with false, having noted the range.
pub fn next_target() -> bool {
    unsafe { hooks::__surety_target(SHRINKS.as_ptr()) != 0 }
}

/// Comes after a target that depends on a `for` loop's iterator.
pub fn target_moves() {
    unsafe { hooks::__surety_target_moves() }
}

pub fn give_target<P: Pointer>(place: &P) {
    let pointer = place.pointer();
    unsafe { hooks::__surety_range(pointer.cast(), size_behind(pointer), 0) }
}

/// Evaluates an expression that may write only its own variables.
fn sealed(region: c_int, clause: &mut dyn FnMut()) {
    /// Its variables are newer than the clause, and so may be written.
    #[inline(never)]
    fn inside(clause: &mut dyn FnMut()) {
        clause()
    }
    unsafe { hooks::__surety_open(region) };
    inside(clause);
    unsafe { hooks::__surety_close(std::ptr::null()) };
}

fn claim(holds: bool, kind: &'static str, message: &'static str) {
    unsafe { hooks::__surety_claim(holds, kind.as_ptr(), kind.len(), message.as_ptr(), message.len()) }
}
