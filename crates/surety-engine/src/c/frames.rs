//! Assigns clauses. That of a loop is itself an invariant: memory outside the frame, as evaluated now, is as it was on
//! arrival.

use surety_term::{Term, Terms, TestOp};

use super::Check;
use super::nested::give;
use super::objects::{Pointee, is_writable};
use super::regions::{Kind, Snapshot, current, innermost, seal};
use super::trace::Role;
use crate::machine::{Machine, Step};
use crate::memory::access::Access;
use crate::memory::address::ObjectId;
use crate::outcome::GapKind;
use crate::state::{Phase, State};
use crate::value::Value;

const LARGEST_ANCHOR: u64 = 128;
const WANDERING: &str = "a target of an assigns clause that moves to another object";
const CIRCULAR: &str = "an assigns clause whose extent is read from inside a range that varies";

/// One target of a clause, evaluated in some state. An invalid one is empty.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    start: Value,
    size: Value,
    /// The address of what to say if it shrinks.
    advice: u64,
    /// Whether it counts as varying even while it is as it was on arrival.
    moves: bool,
}

/// Bytes of a writable object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub object: ObjectId,
    pub offset: Value,
    pub size: Value,
}

impl Span {
    pub fn start(self) -> Access {
        Access { object: self.object, offset: self.offset }
    }

    pub fn address(self, terms: &mut Terms) -> Value {
        self.offset.offset(terms, self.object.address())
    }
}

/// Whether the innermost loop's frame depends on what the loop changes.
pub(super) fn varies(state: &State<'_>) -> bool {
    state.regions.last().is_some_and(|region| !region.growing.is_empty())
}

/// Comes after a target that the coming turn may change.
pub(crate) fn note_moving(state: &mut State<'_>) -> Step<()> {
    innermost(state).map(|region| region.pending.last_mut().into_iter().for_each(|target| target.moves = true))
}

impl<'p> Machine<'p> {
    /// `child` goes on to give the target's range.
    pub(super) fn add_target(&mut self, state: &mut State<'p>, mut child: State<'p>, advice: u64) -> Step<()> {
        child.phase = Phase::Running;
        seal(&mut child, false);
        let [start, size] = self.evaluate(child, 64, Some([Value::ZERO; 2]))?;
        innermost(state)?.pending.push(Target { start, size, advice, moves: false });
        Ok(())
    }

    pub(crate) fn allow(&mut self, state: &mut State<'p>, start: Value, size: Value) -> Step<()> {
        innermost(state).map(|region| region.pending.push(Target { start, size, advice: 0, moves: false }))
    }

    /// `extent` is as in `enum __surety_extent`. With the two that reach the object's end, `size` only says whether the
    /// target applies.
    pub(super) fn give_range(&mut self, state: &mut State<'p>, start: Value, size: Value, extent: u64) -> Step<()> {
        // The innermost region is the target's own. A call keeps a constant target, so as to report it.
        let is_call = state.regions.iter().rev().nth(1).is_some_and(|region| region.kind == Kind::Call);
        let access = match self.pointee(state, start)? {
            Pointee::Object(access) if is_writable(state, access.object) => access,
            Pointee::Object(access @ Access { object: ObjectId::Global(_), .. }) if is_call => access,
            _ => return Err(give(state, &[Value::ZERO; 2])),
        };
        let whole = self.located(state, access).size;
        let (start, offset, length) = match extent {
            0 if !is_call => (start, access.offset, size),
            // The body may have been checked with a target that fits, so one that overruns here is cut short.
            0 => {
                let [whole, offset, size] = [whole, access.offset, size].map(|value| value.term(&mut self.terms, 64));
                let rest = self.terms.sub(whole, offset);
                let fits = self.terms.ule(size, rest);
                let length = if self.decide(state, fits)? { size } else { rest };
                (start, access.offset, Value::of_term(&self.terms, length))
            }
            1 => {
                let [whole, offset] = [whole, access.offset].map(|value| value.term(&mut self.terms, 64));
                let rest = self.terms.sub(whole, offset);
                (start, access.offset, Value::of_term(&self.terms, rest))
            }
            _ => (Value::Known(access.object.address()), Value::ZERO, whole),
        };
        let is_valid = self.lies_within(offset, length, whole);
        let size = size.term(&mut self.terms, 64);
        let is_off = self.terms.test_constant(TestOp::Eq, size, 0);
        let applies = (extent == 0 || !self.decide(state, is_off)?) && self.decide(state, is_valid)?;
        Err(give(state, &[start, if applies { length } else { Value::ZERO }]))
    }

    /// Makes the frame as it is on arrival arbitrary. Since frames only grow, that is a part of every later one.
    pub(super) fn forget_frame(&mut self, state: &mut State<'p>) -> Step<()> {
        let targets = current(state)?.pending.clone();
        let spans = self.spans(state, &targets)?;
        self.forget_spans(state, &spans)?;
        let region = innermost(state)?;
        region.anchors =
            spans.into_iter().filter(|span| matches!(span.size, Value::Known(..=LARGEST_ANCHOR))).collect();
        region.pending.clear();
        (region.first, region.current) = (targets.clone(), targets);
        Ok(())
    }

    /// Makes the targets that have changed with that arbitrary as well, but for the variables that they read.
    pub(super) fn forget_more(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = current(state)?;
        for (index, (&first, &target)) in region.first.iter().zip(&region.pending).enumerate() {
            let (is_home, is_allowed) = self.stays_home(first, target);
            self.assume(state, is_allowed)?;
            innermost(state)?.pending[index].start =
                Value::select(&mut self.terms, 64, is_home, target.start, Value::ZERO);
        }
        let spans = self.changed_spans(state)?;
        self.forget_around(state, &spans.iter().flatten().copied().collect::<Vec<_>>(), &region.anchors)?;
        let region = innermost(state)?;
        region.growing = spans.into_iter().map(|span| span.map(|span| span.object)).collect();
        region.current = std::mem::take(&mut region.pending);
        Ok(())
    }

    /// Makes sure that forgetting the targets that vary has not changed the frame.
    pub(super) fn settle_frame(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = current(state)?;
        for (&before, &after) in region.current.iter().zip(&region.pending) {
            let is_same = self.is_same_range(before, after);
            self.require(state, is_same, || GapKind::UnknownConstruct(CIRCULAR.into()))?;
        }
        let region = innermost(state)?;
        region.current = std::mem::take(&mut region.pending);
        Ok(())
    }

    /// Starts to check writes. For a call, it does the callee's writing instead.
    pub(crate) fn enter_region(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = current(state)?;
        let frame = match region.kind {
            Kind::InferredLoop => region.anchors.clone(),
            Kind::Loop => self.spans(state, &region.current)?,
            _ => self.spans(state, &region.pending)?,
        };
        if region.kind == Kind::Call {
            self.reject_constants(state, &region.pending)?;
        }
        if region.kind != Kind::Function {
            self.announce(state, &frame)?;
            if region.kind == Kind::Call {
                self.forget_spans(state, &frame)?;
            }
            self.note_summary(state, region.kind == Kind::Call, &frame)?;
        }
        let head = region.scope.map(|_| Snapshot::of(state));
        let region = innermost(state)?;
        (region.frame, region.head) = (Some(frame), head);
        Ok(())
    }

    /// After a turn: the frame has not shrunk, and holds what was written. Then forgets what varies, for
    /// [`Machine::settle_frame`] to show that the next head can find this frame from its variables alone.
    pub(super) fn compare_frames(&mut self, state: &mut State<'p>) -> Step<()> {
        let region = current(state)?;
        let changed: Vec<_> = self.changed_spans(state)?.into_iter().flatten().collect();
        let later = &region.pending;
        for (&before, &after) in region.current.iter().zip(later).filter(|(before, after)| before != after) {
            let (step, is_inside) = self.any_below(before.size);
            let start = before.start.term(&mut self.terms, 64);
            let (byte, is_outside) = (self.terms.add(start, step), self.terms.not(is_inside));
            let is_kept = self.is_in_any(later, byte, is_outside);
            let advice = self.c_string(state, before.advice)?;
            self.check(state, is_kept, |machine, failing| {
                machine.note_range(failing, Role::Earlier, before.start, before.size);
                machine.note_range(failing, Role::Later, after.start, after.size);
                Check::new("frame-inclusion", advice)
            })?;
        }
        let byte = self.watched_byte(state, &region)?;
        let is_none = self.terms.test_constant(TestOp::Eq, byte, 0);
        let is_allowed = self.is_in_any(later, byte, is_none);
        let is_allowed = self.is_in_any(&region.current, byte, is_allowed);
        self.check(state, is_allowed, |machine, failing| {
            machine.note_range(failing, Role::Written, Value::of_term(&machine.terms, byte), Value::Known(1));
            Check::new("frame-write", "a write is outside the assigns clause, both before and after the iteration")
        })?;
        for (&first, &target) in region.first.iter().zip(later) {
            let (_, is_allowed) = self.stays_home(first, target);
            self.require(state, is_allowed, || GapKind::UnknownConstruct(WANDERING.into()))?;
        }
        self.forget_around(state, &changed, &region.anchors)?;
        let region = innermost(state)?;
        region.current = std::mem::take(&mut region.pending);
        Ok(())
    }

    pub(super) fn covers(&mut self, start: Value, size: Value, byte: Term) -> Term {
        let [start, size] = [start, size].map(|value| value.term(&mut self.terms, 64));
        let distance = self.terms.sub(byte, start);
        self.terms.ult(distance, size)
    }

    pub(super) fn forget_spans(&mut self, state: &mut State<'p>, spans: &[Span]) -> Step<()> {
        for span in spans {
            if let Value::Known(bytes @ (1 | 2 | 4 | 8)) = span.size {
                let value = self.havoc(state, 8 * bytes as u8);
                if let Value::Term(term) = value {
                    self.checked.forgotten.insert(term);
                }
                self.write(state, span.start(), bytes as usize, value)?;
            } else if let Some(object) = state.memory.get_mut(span.object).filter(|_| span.size != Value::ZERO) {
                self.forget_within(object, span.offset, span.size);
            }
        }
        Ok(())
    }

    /// A body is checked with fresh memory that it can write, so a caller must give it such memory.
    fn reject_constants(&mut self, state: &mut State<'p>, targets: &[Target]) -> Step<()> {
        for target in targets {
            if matches!(self.pointee(state, target.start)?, Pointee::Object(at) if !is_writable(state, at.object)) {
                let size = target.size.term(&mut self.terms, 64);
                let is_empty = self.terms.test_constant(TestOp::Eq, size, 0);
                self.demand(state, is_empty, "frame-write", "the callee's assigns clause covers constant memory")?;
            }
        }
        Ok(())
    }

    fn forget_around(&mut self, state: &mut State<'p>, spans: &[Span], anchors: &[Span]) -> Step<()> {
        let mut kept = Vec::new();
        for anchor in anchors.iter().filter(|anchor| spans.iter().any(|span| span.object == anchor.object)) {
            let Value::Known(size) = anchor.size else { continue };
            let bytes = 1 << (size | 8).trailing_zeros();
            for step in (0..size).step_by(bytes) {
                let place = Access { object: anchor.object, offset: anchor.offset.offset(&mut self.terms, step) };
                kept.push((place, bytes, self.read(state, place, bytes)?));
            }
        }
        self.forget_spans(state, spans)?;
        kept.into_iter().try_for_each(|(place, bytes, value)| self.write(state, place, bytes, value))
    }

    /// The pending targets that are not plainly as they were on arrival, each unless it has no object.
    fn changed_spans(&mut self, state: &mut State<'p>) -> Step<Vec<Option<Span>>> {
        let region = current(state)?;
        let mut spans = Vec::new();
        for (&first, &target) in region.first.iter().zip(&region.pending) {
            let is_same = self.is_same_range(first, target);
            let is_same = Value::of_term(&self.terms, is_same);
            if target.moves || self.narrowed(state, is_same) != Value::Known(1) || first.start != target.start {
                spans.push(self.span(state, target)?);
            }
        }
        Ok(spans)
    }

    fn spans(&mut self, state: &mut State<'p>, targets: &[Target]) -> Step<Vec<Span>> {
        targets.iter().filter_map(|&target| self.span(state, target).transpose()).collect()
    }

    fn span(&mut self, state: &mut State<'p>, target: Target) -> Step<Option<Span>> {
        Ok(match self.pointee(state, target.start)? {
            Pointee::Object(Access { object, offset }) if is_writable(state, object) => {
                Some(Span { object, offset: self.narrowed(state, offset), size: self.narrowed(state, target.size) })
            }
            _ => None,
        })
    }

    /// Whether a target is in the object that it had on arrival, if it had one; and whether it is that or empty.
    /// Without this rule an arbitrary pointer could bring any variable into the frame, the one that ties it down too.
    fn stays_home(&mut self, first: Target, target: Target) -> (Term, Term) {
        let [home, object] = [first, target].map(|target| self.object_number(target.start).term(&mut self.terms, 64));
        let (has_none, is_same) = (self.terms.test_constant(TestOp::Eq, home, 0), self.terms.eq(home, object));
        let (is_home, size) = (self.terms.or(has_none, is_same), target.size.term(&mut self.terms, 64));
        let is_empty = self.terms.test_constant(TestOp::Eq, size, 0);
        (is_home, self.terms.or(is_home, is_empty))
    }

    fn is_same_range(&mut self, a: Target, b: Target) -> Term {
        let [start, other_start, size, other_size] =
            [a.start, b.start, a.size, b.size].map(|value| value.term(&mut self.terms, 64));
        let (is_empty, starts_alike) =
            (self.terms.test_constant(TestOp::Eq, size, 0), self.terms.eq(start, other_start));
        let (starts_alike, is_as_long) = (self.terms.or(is_empty, starts_alike), self.terms.eq(size, other_size));
        self.terms.and(starts_alike, is_as_long)
    }

    /// `otherwise`, or that a target holds the byte.
    fn is_in_any(&mut self, targets: &[Target], byte: Term, otherwise: Term) -> Term {
        targets.iter().fold(otherwise, |before, target| {
            let is_inside = self.covers(target.start, target.size, byte);
            self.terms.or(before, is_inside)
        })
    }
}
