//! Guesses of the form "for every turn so far": about the element that it wrote, or about those that it read.

use surety_solve::Path;
use surety_term::{BinaryOp, Node, Range, Term};

use super::templates::{Progression, Templates, Unknown, writes_between};
use crate::machine::Machine;
use crate::memory::access::Access;
use crate::memory::address::ObjectId;
use crate::memory::log::{Source, Write};
use crate::state::State;
use crate::value::Value;

const MOST_ELEMENTS: usize = 12;

/// That `body` holds for every value of `turn` below the number of turns.
#[derive(Clone, PartialEq)]
pub(super) struct Element {
    pub turn: Term,
    pub body: Term,
    pub unknowns: Vec<Unknown>,
    pub written: Option<Written>,
}

/// The place that a turn wrote.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Written {
    pub object: ObjectId,
    pub place: Progression,
    /// Stands for what it holds now.
    pub placeholder: Term,
}

impl Element {
    /// There is no answer if the state's memory cannot be read at every offset.
    pub fn condition<'p>(&self, machine: &mut Machine<'p>, state: &State<'p>, turns: Term) -> Option<Term> {
        let (mut body, mut applies) = (self.body, machine.terms.ult(self.turn, turns));
        for unknown in &self.unknowns {
            let value = machine.held(state, unknown.holder);
            body = machine.substitute(body, unknown.placeholder, value);
        }
        if let Some(Written { object, place, placeholder }) = self.written {
            let (offset, bits) = (place.at(machine, self.turn), machine.terms.bits(placeholder));
            let access = Access { object, offset: Value::of_term(&machine.terms, offset) };
            let value = machine.read(state, access, usize::from(bits / 8)).ok()?.term(&mut machine.terms, bits);
            body = machine.substitute(body, placeholder, value);
            // A read outside the object gives nothing that could be relied on.
            let size = state.memory.get(object)?.size;
            let is_valid = machine.lies_within(access.offset, Value::Known((bits / 8).into()), size);
            applies = machine.terms.and(applies, is_valid);
        }
        let claim = machine.implies(applies, body);
        Some(machine.forall(self.turn, claim))
    }
}

impl<'p> Templates<'_, 'p> {
    pub fn elements(&mut self, objects: &[ObjectId], arrivals: &[State<'p>]) -> Vec<Element> {
        let mut guesses = Vec::new();
        for arrival in arrivals {
            let conditions = self.conditions_of_turn(&arrival.path);
            for &object in objects {
                for write in writes_between(&self.instance.state, arrival, object).unwrap_or_default() {
                    guesses.extend(self.about_write(object, write, &conditions, &arrival.path).unwrap_or_default());
                }
            }
            let mut bodies: Vec<Term> =
                conditions.iter().filter_map(|&condition| self.generalise(condition, &arrival.path, None)).collect();
            for unknown in self.unknowns.clone() {
                bodies.extend(self.about_update(unknown, arrival).unwrap_or_default());
            }
            bodies.retain(|&body| self.reads_by_turn(body));
            guesses.extend(bodies.into_iter().map(|body| (body, None)));
        }
        let mut elements = Vec::new();
        for (body, written) in guesses.into_iter().filter(|guess| guess.0 > Term::TRUE) {
            let element = Element { turn: self.turn, body, unknowns: self.unknowns.clone(), written };
            if elements.len() < MOST_ELEMENTS && !elements.contains(&element) {
                elements.push(element);
            }
        }
        elements
    }

    /// That the place holds the value written, and that it meets what the turn knew of that value.
    fn about_write(
        &mut self,
        object: ObjectId,
        write: &Write,
        conditions: &[Term],
        path: &Path,
    ) -> Option<Vec<(Term, Option<Written>)>> {
        let Source::Scalar(value) = write.source else { return None };
        let offset = self.generalise(write.offset, path, None)?;
        let place = self.progression(offset, path).filter(|place| place.stride != 0)?;
        let placeholder = self.machine.fresh(Range::full(self.machine.terms.bits(value)));
        let mut bodies = Vec::new();
        match self.generalise(value, path, None).filter(|&template| !self.has_unknowns(template)) {
            Some(template) => bodies.push(self.machine.terms.eq(placeholder, template)),
            None => {
                let given = Some((value, placeholder));
                let known = conditions.iter().filter_map(|&condition| self.generalise(condition, path, given));
                bodies.extend(known.collect::<Vec<_>>());
                bodies.retain(|&body| self.machine.parts_since(placeholder, body).contains(&placeholder));
                bodies.push(self.has_range_of(placeholder, value, path));
            }
        }
        let guard = self.generalise(write.guard, path, None).unwrap_or(Term::TRUE);
        let written = Some(Written { object, place, placeholder });
        Some(bodies.into_iter().map(|body| (self.machine.implies(guard, body), written)).collect())
    }

    fn has_range_of(&mut self, placeholder: Term, value: Term, path: &Path) -> Term {
        let (range, terms) = (self.machine.solver.range(&self.machine.terms, path, value), &mut self.machine.terms);
        let [low, high] = [range.signed_min(), range.signed_max()].map(|end| terms.constant(range.bits(), end as u128));
        let (from_low, up_to_high) = (terms.sle(low, placeholder), terms.sle(placeholder, high));
        terms.and(from_low, up_to_high)
    }

    /// A variable that a test decides to change is often a maximum, or a flag or count that shows whether it ever did.
    fn about_update(&mut self, unknown: Unknown, arrival: &State<'p>) -> Option<Vec<Term>> {
        let after = self.machine.held(arrival, unknown.holder);
        let parts = self.machine.parts_since(self.instance.valuation.turns, after);
        let test = parts.into_iter().rev().find_map(|part| match self.machine.terms.node(part) {
            Node::Select(test, ..) => Some(test),
            Node::Test(..) => Some(part),
            _ => None,
        })?;
        let test = self.generalise(test, &arrival.path, None)?;
        let opposite = self.machine.terms.not(test);
        if !self.has_unknowns(test) {
            let is_unchanged = self.machine.terms.eq(unknown.placeholder, unknown.first);
            return Some([test, opposite].map(|outcome| self.machine.implies(is_unchanged, outcome)).into());
        }
        let Node::Test(op, left, right) = self.machine.terms.node(test) else { return Some(vec![test, opposite]) };
        let swapped = self.machine.terms.test(op, right, left);
        Some(vec![opposite, self.machine.terms.not(swapped)])
    }

    /// The conjuncts that the path has gained since the instance.
    fn conditions_of_turn(&self, path: &Path) -> Vec<Term> {
        let count = path.condition_count().saturating_sub(self.instance.state.path.condition_count());
        let (mut pending, mut conjuncts): (Vec<Term>, _) = (path.conditions().take(count).collect(), Vec::new());
        while let Some(condition) = pending.pop() {
            match self.machine.terms.node(condition) {
                Node::Binary(BinaryOp::And, left, right) => pending.extend([left, right]),
                _ => conjuncts.push(condition),
            }
        }
        conjuncts
    }

    fn reads_by_turn(&self, template: Term) -> bool {
        let parts = self.machine.parts_since(self.turn, template);
        parts.contains(&self.turn) && parts.iter().any(|part| self.machine.arrays.places.contains_key(part))
    }
}

impl Machine<'_> {
    fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let is_void = self.terms.not(premise);
        self.terms.or(is_void, conclusion)
    }
}
