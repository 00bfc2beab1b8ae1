//! Sequences of calls as terms.

use super::calls::{Call, Reentry};
use super::encode::{Encoder, Frame};
use super::storage::State;
use crate::exact::Trace;
use crate::solve::{Model, Term};
use crate::system::System;
use std::ops::Range;

pub struct Run<'s> {
    pub encoder: Encoder<'s>,
    /// One more than there are calls.
    pub states: Vec<State>,
    pub calls: Vec<Call>,
    /// What must hold for the calls to happen.
    pub needs: Vec<Term>,
    origin: State,
    pub deployment: Option<Call>,
}

impl<'s> Run<'s> {
    pub fn from_anywhere(system: &'s System) -> Run<'s> {
        let mut encoder = Encoder::new(system);
        let origin = encoder.arbitrary_state();
        Run::new(encoder, origin, None)
    }

    pub fn from_the_start(system: &'s System) -> Run<'s> {
        let mut encoder = Encoder::new(system);
        let origin = encoder.zero_state();
        let deployment = system.constructor.as_ref().map(|constructor| encoder.deploy(constructor, &origin));
        Run::new(encoder, origin, deployment)
    }

    fn new(mut encoder: Encoder<'s>, origin: State, deployment: Option<Call>) -> Run<'s> {
        // The model speaks of constants only, so it holds in all states if it does in one.
        let mut needs = vec![encoder.value(&encoder.system.assumption, &Frame::at(&origin))];
        needs.extend(deployment.iter().map(|call| call.completes));
        let first = deployment.as_ref().map_or(&origin, |call| &call.after).clone();
        Run { encoder, states: vec![first], calls: Vec::new(), needs, origin, deployment }
    }

    /// Adds a call of any function.
    pub fn extend(&mut self, reentry: Reentry) {
        self.extend_by(0..self.encoder.system.functions.len(), reentry);
    }

    pub fn extend_by(&mut self, functions: Range<usize>, reentry: Reentry) {
        let call = self.encoder.call(&self.states[self.calls.len()], functions, reentry);
        self.needs.push(call.completes);
        self.states.push(call.after.clone());
        self.calls.push(call);
    }

    /// The last state, with the call that led to it.
    pub fn end(&self) -> Frame {
        match (&self.states[..], self.calls.last()) {
            ([.., before, after], Some(call)) => Frame::between(before, after).during(call),
            _ => Frame::at(&self.states[0]),
        }
    }

    /// All that a question about this run assumes. Call this after building the question's other terms.
    pub fn context(&mut self) -> Term {
        let facts = self.encoder.facts();
        self.encoder.terms().all(self.needs.iter().copied().chain([facts]))
    }

    /// Makes the calls of a solution with exact integers. `None` means that one of them does not happen.
    pub fn replay(&self, model: &Model) -> Option<Trace> {
        let system = self.encoder.system;
        let origin = self.encoder.storage.solution(&self.origin, &system.names.variables, model);
        let deployment = self.deployment.as_ref().map(|call| call.solution(model));
        Trace::replay(system, origin, deployment, self.calls.iter().map(|call| call.solution(model)).collect())
    }
}
