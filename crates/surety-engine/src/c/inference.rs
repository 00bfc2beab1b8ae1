//! The frame of a loop that has no assigns clause: what its turns are seen to write, from ever more arbitrary states.
//! The result is only a guess, which is then checked like a clause.

use surety_term::Term;

use super::frames::Span;
use super::nested::Purpose;
use super::objects::is_writable;
use super::regions::innermost;
use crate::machine::{Machine, Step};
use crate::memory::address::ObjectId;
use crate::state::State;
use crate::value::Value;

/// An object with more written ranges than this is taken whole.
const MOST_RANGES: usize = 16;

/// What the trial turns of one loop have done.
#[derive(Default)]
pub(super) struct Probe {
    pub writes: Vec<Span>,
    /// In Rust, the objects that some turn did not leave as it found them.
    pub changed: Vec<ObjectId>,
}

impl<'p> Machine<'p> {
    /// Makes the frame arbitrary. `turn` is the state as it goes on to assume the invariant and run one turn.
    pub(super) fn infer_frame(&mut self, state: &mut State<'p>, turn: &State<'p>) -> Step<()> {
        let first_new = Term::from_index(self.terms.len() as u32);
        let mut frame: Vec<Span> = Vec::new();
        loop {
            let mut probe = turn.clone();
            self.forget_inferred(&mut probe, &frame)?;
            innermost(&mut probe)?.probe = Some(self.c.probes.len());
            self.c.probes.push(Probe::default());
            self.run_nested(probe, Purpose::Probe);
            let before = frame.clone();
            let Probe { mut writes, changed } = self.c.probes.pop().unwrap_or_default();
            if innermost(state)?.scope.is_some() {
                writes.retain(|span| changed.contains(&span.object));
            }
            for span in writes {
                self.include(state, &mut frame, span, first_new)?;
            }
            if frame == before {
                return self.forget_inferred(state, &frame);
            }
        }
    }

    fn forget_inferred(&mut self, state: &mut State<'p>, frame: &[Span]) -> Step<()> {
        for span in frame {
            if let ObjectId::Global(symbol) = span.object {
                self.touch_global(state, symbol)?;
            }
        }
        innermost(state)?.anchors = frame.to_vec();
        self.forget_spans(state, frame)
    }

    fn include(&mut self, state: &mut State<'p>, frame: &mut Vec<Span>, span: Span, first_new: Term) -> Step<()> {
        if let ObjectId::Global(symbol) = span.object {
            self.touch_global(state, symbol)?;
        }
        if !is_writable(state, span.object) {
            return Ok(());
        }
        let whole = Span { offset: Value::ZERO, size: self.located(state, span.start()).size, ..span };
        if frame.contains(&span) || frame.contains(&whole) {
            return Ok(());
        }
        let is_fixed = [span.offset, span.size].into_iter().all(|value| match value {
            Value::Term(term) => !self.parts_since(first_new, term).iter().any(|&part| self.is_variable_term(part)),
            _ => true,
        });
        // The range is forgotten on every path, and not just on the one that wrote it.
        let fits = self.lies_within(span.offset, span.size, whole.size);
        let ranges = frame.iter().filter(|known| known.object == span.object).count();
        if is_fixed && ranges < MOST_RANGES && self.always_holds(state, fits) {
            frame.push(span);
        } else {
            frame.retain(|known| known.object != span.object);
            frame.push(whole);
        }
        Ok(())
    }

    fn is_variable_term(&self, term: Term) -> bool {
        matches!(self.terms.node(term), surety_term::Node::Variable(_))
    }

    pub(super) fn always_holds(&mut self, state: &State<'p>, condition: Term) -> bool {
        self.solver.branch(&mut self.terms, &state.path, condition, crate::machine::BRANCH_BUDGET)[1].is_none()
    }
}
