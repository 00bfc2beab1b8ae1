//! The stretches of execution that a contract governs, and what may be written and freed in them.

use std::rc::Rc;

use surety_term::{Range, Term, TestOp};

use super::Check;
use super::frames::{Span, Target};
use super::objects::{Pointee, is_writable};
use crate::checked::{RUST_VARIABLE, unsupported};
use crate::machine::{Ending, Machine, Step, Stop};
use crate::memory::access::Access;
use crate::memory::address::{LARGEST_OBJECT, ObjectId};
use crate::memory::cell::Cell;
use crate::memory::globals::is_stateless;
use crate::memory::{Life, Memory, Object};
use crate::outcome::GapKind;
use crate::state::{Phase, State};
use crate::value::Value;

pub(super) const TOO_WIDE: &str =
    "a loop whose frame could not be inferred closely enough; give it an assigns clause, or in Rust `loop_modifies`";
/// A wider value than a pointer, so that it keeps no states from merging.
const WATCH_BYTES: usize = 16;

#[derive(Clone, PartialEq)]
pub(crate) struct Region {
    pub(super) kind: Kind,
    /// Objects from this place on the heap were made inside.
    pub(crate) first_new: usize,
    /// Likewise on the stack. A loop's own variables are not there, but those of the callees inlined into it are.
    pub(super) first_slot: usize,
    /// For a loop in Rust, the variable on the heap that it lasts as long as, and that it may write.
    pub(super) scope: Option<usize>,
    arrival: Snapshot,
    /// For a loop in Rust, memory as the turn found it.
    pub(super) head: Option<Snapshot>,
    outer_phase: Phase,
    /// The targets that have been evaluated and not yet used.
    pub(super) pending: Vec<Target>,
    /// The targets as they were on arrival.
    pub(super) first: Vec<Target>,
    pub(super) current: Vec<Target>,
    /// The small ranges of the frame on arrival, which hold the variables that targets may read.
    pub(super) anchors: Vec<Span>,
    /// What may be written, once the region has been entered.
    pub(super) frame: Option<Vec<Span>>,
    /// The objects of the targets that vary. `None` stands for a target that has none yet.
    pub(super) growing: Vec<Option<ObjectId>>,
    pub(super) frees: Vec<Value>,
    /// While the frame is being inferred, the index of the list that collects the writes.
    pub(super) probe: Option<usize>,
}

/// In the order of `enum __surety_region`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Loop,
    InferredLoop,
    /// A function's body, checked against its contract.
    Function,
    /// A call that a contract stands in for.
    Call,
    /// An expression of a contract, which may write only its own variables.
    Clause,
    /// The same, being assumed: a path on which it is undefined is dropped.
    AssumedClause,
    /// An expression that sees memory as it was on arrival at the innermost contract.
    Past,
}

/// Equal only to its own copies.
#[derive(Clone)]
pub(super) struct Snapshot(pub Rc<Memory>);

impl Snapshot {
    pub fn of(state: &State<'_>) -> Snapshot {
        Snapshot(Rc::new(state.memory.clone()))
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Snapshot) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Region {
    fn new(state: &State<'_>, kind: Kind) -> Region {
        let is_clause = matches!(kind, Kind::Clause | Kind::AssumedClause);
        Region {
            kind,
            first_new: state.memory.heap.len(),
            first_slot: if kind == Kind::Function { state.memory.stack.len() } else { state.frame.first_slot as usize },
            arrival: Snapshot(Rc::new(if is_clause { Memory::default() } else { state.memory.clone() })),
            scope: None,
            head: None,
            outer_phase: state.phase,
            pending: Vec::new(),
            first: Vec::new(),
            current: Vec::new(),
            anchors: Vec::new(),
            frame: None,
            growing: Vec::new(),
            frees: Vec::new(),
            probe: None,
        }
    }

    fn is_contract(&self) -> bool {
        matches!(self.kind, Kind::Loop | Kind::InferredLoop | Kind::Function | Kind::Call)
    }

    pub(super) fn has_made(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Heap(index) => index >= self.first_new || Some(index) == self.scope,
            ObjectId::Stack(index) => index >= self.first_slot,
            _ => false,
        }
    }

    /// Whether a write to the object is allowed, provided that the turn undoes it or leaves the loop.
    pub(super) fn is_judged_at_the_end(&self, object: ObjectId) -> bool {
        self.scope.is_some()
            && self.frame.as_ref().is_some_and(|frame| frame.iter().all(|span| span.object != object))
            && self.growing.iter().all(|growing| growing.is_some_and(|growing| growing != object))
    }

    /// A loop's first new object holds the address of one byte, any one, that the turn has written in a growing object.
    /// It is zero if there is none. Being in memory, it merges by itself.
    pub(super) fn watch(&self) -> Value {
        Value::Known(ObjectId::Heap(self.first_new).address())
    }
}

pub(super) fn innermost<'s>(state: &'s mut State<'_>) -> Step<&'s mut Region> {
    state.regions.last_mut().map(Rc::make_mut).ok_or_else(outside)
}

pub(super) fn current(state: &State<'_>) -> Step<Rc<Region>> {
    state.regions.last().cloned().ok_or_else(outside)
}

/// Starts an expression of a contract.
pub(super) fn seal(state: &mut State<'_>, is_assumed: bool) {
    let is_assumed = is_assumed || state.phase == Phase::MakingInputs;
    let region = Region::new(state, if is_assumed { Kind::AssumedClause } else { Kind::Clause });
    state.regions.push(Rc::new(region));
    state.phase = if is_assumed { Phase::MakingInputs } else { Phase::Running };
}

pub(super) fn is_new(state: &State<'_>, object: ObjectId) -> bool {
    state.regions.iter().rfind(|region| region.is_contract()).is_some_and(|region| region.has_made(object))
}

pub(super) fn is_in_clause(state: &State<'_>) -> bool {
    state.regions.iter().any(|region| !region.is_contract())
}

pub(crate) fn check_purity(state: &State<'_>, object: ObjectId) -> Step<()> {
    let is_effect = state.regions.iter().any(|region| !region.is_contract() && !region.has_made(object));
    if is_effect { Err(unsupported("a contract with a side effect")) } else { Ok(()) }
}

impl<'p> Machine<'p> {
    pub(super) fn open_region(&mut self, state: &mut State<'p>, kind: u64) -> Step<()> {
        use Kind::*;
        let kinds = [Loop, InferredLoop, Function, Call, Clause, AssumedClause, Past];
        self.open(state, *kinds.get(kind as usize).ok_or_else(outside)?)
    }

    pub(crate) fn open(&mut self, state: &mut State<'p>, kind: Kind) -> Step<()> {
        use Kind::*;
        // A concrete run cannot stand for every turn of a loop, or every result of a call.
        if state.tape.script.is_some() && matches!(kind, Loop | InferredLoop | Call) {
            return Err(Stop::ended(Ending::Excluded));
        }
        if matches!(kind, Clause | AssumedClause) {
            seal(state, kind == AssumedClause);
            return Ok(());
        }
        let region = Region::new(state, kind);
        if kind == Past {
            let contract = state.regions.iter().rfind(|region| region.is_contract()).ok_or_else(outside)?;
            restore(&mut state.memory, &contract.arrival.0, contract.first_new);
        } else if kind == Loop {
            let mut watch = Object::uninitialised(Value::Known(WATCH_BYTES as u64));
            watch.reset(Cell::plain(0));
            state.memory.heap.push(watch);
        }
        state.regions.push(Rc::new(region));
        Ok(())
    }

    pub(crate) fn close_region(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = state.regions.pop().ok_or_else(outside)?;
        state.phase = region.outer_phase;
        match region.kind {
            _ if region.probe.is_some() => return Err(Stop::ended(Ending::Excluded)),
            Kind::Loop => state.memory.heap[region.first_new] = Object::FREED,
            Kind::Past => {
                let contract = state.regions.iter().rfind(|region| region.is_contract()).ok_or_else(outside)?;
                restore(&mut state.memory, &region.arrival.0, contract.first_new);
            }
            _ => {}
        }
        Ok(())
    }

    /// Comes before a write. A function's own static variables are outside the reach of its contract.
    pub(crate) fn check_write(&mut self, state: &mut State<'p>, address: Value, size: Value, is_own: bool) -> Step<()> {
        if state.regions.is_empty() || size == Value::ZERO {
            return Ok(());
        }
        // The write itself reports a bad pointer.
        let Pointee::Object(Access { object, offset }) = self.pointee(state, address)? else { return Ok(()) };
        let is_new = state.regions.iter().all(|region| region.has_made(object));
        if is_new || !is_writable(state, object) || self.is_outside_contracts(object) {
            return Ok(());
        }
        check_purity(state, object)?;
        let span = Span { object, offset: self.narrowed(state, offset), size };
        let what = if self.checks_rust {
            "a write is outside the modifies clause"
        } else {
            "a write is outside the assigns clause"
        };
        for region in state.regions.clone().iter().filter(|region| !is_own || region.kind != Kind::Function) {
            self.check_span(state, region, span, what)?;
        }
        Ok(())
    }

    pub(super) fn is_outside_contracts(&self, object: ObjectId) -> bool {
        self.checks_rust && matches!(object, ObjectId::Global(symbol) if is_stateless(&self.program.demangled(symbol)))
    }

    /// Counts a frame as written, for the contracts around the innermost one.
    pub(super) fn announce(&mut self, state: &mut State<'p>, frame: &[Span]) -> Step<()> {
        let regions = state.regions.clone();
        let (inner, outer) = regions.split_last().ok_or_else(outside)?;
        for (region, &span) in outer.iter().flat_map(|region| frame.iter().map(move |span| (region, span))) {
            check_purity(state, span.object)?;
            let what = match (inner.kind, region.kind) {
                _ if region.is_judged_at_the_end(span.object) => continue,
                (Kind::InferredLoop, Kind::Loop) if !region.has_made(span.object) => {
                    let fits = self.is_covered(region.frame.as_deref().unwrap_or_default(), span);
                    self.require(state, fits, || GapKind::UnknownConstruct(TOO_WIDE.into()))?;
                    continue;
                }
                // The turn's own writes are checked against the function's frame.
                (Kind::InferredLoop, Kind::Function) => continue,
                (Kind::Call, _) => "the callee's assigns clause is not within the enclosing one",
                _ => "the loop's assigns clause is not within the enclosing one",
            };
            self.check_span(state, region, span, what)?;
        }
        Ok(())
    }

    /// At the end of a turn or of a function's body: only what the contract lists has been freed.
    pub(super) fn check_frees(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = current(state)?;
        for (index, before) in region.arrival.0.heap.iter().enumerate() {
            // The temporaries of a Rust loop's head outlive the arrival, but not the turn.
            let is_temporary = region.scope.is_some() && before.variable == RUST_VARIABLE;
            if is_temporary || before.life == Life::Freed || state.memory.heap[index].life != Life::Freed {
                continue;
            }
            if region.kind == Kind::InferredLoop || region.scope.is_some() {
                return Err(unsupported("a loop with a contract that frees older memory"));
            }
            let is_listed = region.frees.iter().fold(Term::FALSE, |before, listed| {
                let listed = listed.term(&mut self.terms, 64);
                let is_this = self.terms.test_constant(TestOp::Eq, listed, ObjectId::Heap(index).address().into());
                self.terms.or(before, is_this)
            });
            self.check(state, is_listed, |_, _| {
                Check::new("frame-write", "memory is freed that no frees clause lists")
            })?;
        }
        Ok(())
    }

    pub(super) fn watched_byte(&mut self, state: &mut State<'p>, region: &Region) -> Step<Term> {
        let wide = self.load(state, region.watch(), WATCH_BYTES)?.term(&mut self.terms, 8 * WATCH_BYTES as u8);
        Ok(self.terms.resize(wide, 64))
    }

    /// An arbitrary offset, and whether it is below `size`.
    pub(super) fn any_below(&mut self, size: Value) -> (Term, Term) {
        let size = size.term(&mut self.terms, 64);
        let step = self.fresh(Range::unsigned(64, 0, self.terms.range(size).max().min(LARGEST_OBJECT.into())));
        (step, self.terms.ult(step, size))
    }

    fn check_span(&mut self, state: &mut State<'p>, region: &Region, span: Span, what: &str) -> Step<()> {
        if region.has_made(span.object) {
            return Ok(());
        }
        if let Some(probe) = region.probe {
            self.c.probes[probe].writes.push(span);
            return Ok(());
        }
        let Some(frame) = &region.frame else { return Ok(()) };
        if region.is_judged_at_the_end(span.object) {
            let place = self.place(state);
            self.checked.stray_writes.insert(span.object, place);
            return Ok(());
        }
        let fits = self.is_covered(frame, span);
        if fits == Term::TRUE {
            Ok(())
        } else if region.kind == Kind::InferredLoop {
            // A write beyond its object is for the write itself to report.
            let size = self.located(state, span.start()).size;
            let is_valid = self.lies_within(span.offset, span.size, size);
            let is_invalid = self.terms.not(is_valid);
            let is_harmless = self.terms.or(fits, is_invalid);
            self.require(state, is_harmless, || GapKind::UnknownConstruct(TOO_WIDE.into()))
        } else if region.growing.iter().any(|object| object.is_none_or(|object| object == span.object)) {
            let (before, (step, is_written)) = (self.watched_byte(state, region)?, self.any_below(span.size));
            let start = span.address(&mut self.terms).term(&mut self.terms, 64);
            let byte = self.terms.add(start, step);
            let watched = self.terms.select(is_written, byte, before);
            let wide = self.terms.resize(watched, 8 * WATCH_BYTES as u8);
            self.store(state, region.watch(), WATCH_BYTES, Value::of_term(&self.terms, wide))
        } else {
            self.check(state, fits, |machine, failing| {
                machine.note_span(failing, super::trace::Role::Written, span);
                Check::new("frame-write", what)
            })
        }
    }

    /// Can be false exactly when some byte of the span is in no range of the frame.
    fn is_covered(&mut self, frame: &[Span], span: Span) -> Term {
        let ranges: Vec<_> = frame.iter().filter(|range| range.object == span.object).collect();
        let [offset, size] = [span.offset, span.size].map(|value| value.term(&mut self.terms, 64));
        let mut fits = self.terms.test_constant(TestOp::Eq, size, 0);
        for range in &ranges {
            let start = range.offset.term(&mut self.terms, 64);
            let distance = self.terms.sub(offset, start);
            let is_inside = self.lies_within(Value::of_term(&self.terms, distance), span.size, range.size);
            fits = self.terms.or(fits, is_inside);
        }
        if ranges.len() < 2 || fits == Term::TRUE {
            return fits;
        }
        let (step, is_written) = self.any_below(span.size);
        let byte = self.terms.add(offset, step);
        ranges.iter().fold(self.terms.not(is_written), |before, range| {
            let is_inside = self.covers(range.offset, range.size, byte);
            self.terms.or(before, is_inside)
        })
    }
}

/// Gives the globals, and the first `count` objects of the heap, the values that they have in `source`.
fn restore(memory: &mut Memory, source: &Memory, count: usize) {
    memory.heap[..count].clone_from_slice(&source.heap[..count]);
    memory.statics.clone_from(&source.statics);
}

fn outside() -> Stop {
    unsupported("a part of a contract outside any contract")
}
