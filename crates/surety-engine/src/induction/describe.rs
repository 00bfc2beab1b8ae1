//! Invariants in words, with the program's own names where the compiler has kept them.

use rustc_hash::FxHashMap;
use surety_term::{Term, TestOp, concrete};

use super::Invariant;
use super::candidates::{Candidate, Ordering, Quantity};
use super::changes::Holder;
use super::elements::Element;
use super::hypothesis::{Form, Hypothesis, Variable};
use super::prover::Summary;
use super::spelling::{Speller, sum};
use super::windows::Window;
use crate::machine::Machine;

/// Writes out one hypothesis.
struct Describer<'a, 'p> {
    speller: Speller<'a, 'p>,
    hypothesis: &'a Hypothesis<'p>,
}

impl<'p> Machine<'p> {
    /// One for each loop. Of several summaries of a loop, the last follows the most turns of those around it.
    pub(super) fn describe(&mut self, summaries: &[Summary<'p>]) -> Vec<Invariant> {
        let mut invariants: Vec<(_, Invariant)> = Vec::new();
        for Summary { hypothesis, .. } in summaries.iter().rev() {
            let head = &hypothesis.entry;
            if invariants.iter().all(|(other, _)| *other != head.frame.progress()) {
                let latch =
                    self.origin_of(&head.frame, hypothesis.the_loop.last).and_then(|origin| origin.place.clone());
                let place = self.place(head).into_iter().chain(latch).min();
                let claims = Describer { speller: Speller::new(self, hypothesis), hypothesis }.claims();
                invariants.push((head.frame.progress(), Invariant { place, claims }));
            }
        }
        let mut invariants: Vec<_> = invariants.into_iter().map(|(_, invariant)| invariant).collect();
        invariants.sort_by(|a, b| a.place.cmp(&b.place));
        invariants
    }
}

impl Describer<'_, '_> {
    fn claims(mut self) -> Vec<String> {
        let hypothesis = self.hypothesis;
        let mut claims: Vec<String> = (0..hypothesis.variables.len()).filter_map(|index| self.form(index)).collect();
        claims.extend(hypothesis.equalities.rows.iter().map(|row| self.equation(row)));
        claims.extend(self.strongest_orderings().into_iter().map(|ordering| self.ordering(ordering)));
        claims.extend(hypothesis.candidates.iter().filter_map(|&candidate| self.other_guess(candidate)));
        claims.extend(hypothesis.windows.iter().map(|&window| self.window(window)));
        claims.extend(hypothesis.elements.iter().map(|element| self.element(element)));
        if hypothesis.tactic.assumed_turns > 0 {
            claims.push(match hypothesis.tactic.assumed_turns {
                1 => "the turn before did not fail".to_owned(),
                turns => format!("the {turns} turns before did not fail"),
            });
        }
        let mut seen = rustc_hash::FxHashSet::default();
        claims.retain(|claim| seen.insert(claim.clone()));
        claims
    }

    fn form(&mut self, index: usize) -> Option<String> {
        let variable = &self.hypothesis.variables[index];
        let Form::Steady(step) = variable.form else { return None };
        let moved = [(1, self.first(index)), (concrete::signed(variable.holder.bits(), step), "turns".to_owned())];
        Some(format!("{} == {}", self.quantity(Quantity::Variable(index), false), sum(moved)))
    }

    fn first(&mut self, index: usize) -> String {
        let variable = &self.hypothesis.variables[index];
        let first = self.speller.machine.measured(variable, variable.first);
        self.speller.operand(first, self.hypothesis.is_signed(variable.holder))
    }

    fn equation(&mut self, row: &[i128]) -> String {
        let (mut now, mut on_entry) = (Vec::new(), Vec::new());
        let sign = row.iter().find(|factor| **factor != 0).map_or(1, |factor| factor.signum());
        for (index, factor) in row.iter().map(|factor| factor * sign).enumerate().filter(|(_, factor)| *factor != 0) {
            if index == self.hypothesis.variables.len() {
                on_entry.push((-factor, "turns".to_owned()));
            } else {
                now.push((factor, self.quantity(Quantity::Variable(index), false)));
                on_entry.push((factor, self.first(index)));
            }
        }
        format!("{} == {}", sum(now), sum(on_entry))
    }

    /// Of the orderings between the same two things, or between one thing and constants, those that say the most.
    fn strongest_orderings(&self) -> Vec<Ordering> {
        let constant = |quantity| match quantity {
            Quantity::Fixed(term) => {
                Some((self.speller.machine.terms.bits(term), self.speller.machine.terms.as_constant(term)?))
            }
            _ => None,
        };
        let mut strongest: Vec<(_, i128, Ordering)> = Vec::new();
        for ordering in self.hypothesis.candidates.iter().filter_map(|candidate| candidate.ordering()) {
            let (low, high) =
                if ordering.holds { (ordering.left, ordering.right) } else { (ordering.right, ordering.left) };
            let is_signed = ordering.op == TestOp::SLt;
            let value =
                |(bits, value): (u8, u128)| if is_signed { concrete::signed(bits, value) } else { value as i128 };
            let [least, most] = [low, high].map(|side| constant(side).map(value));
            if !self.is_telling(ordering, least, most) {
                continue;
            }
            let strength = least.unwrap_or(0).saturating_sub(most.unwrap_or(0)).saturating_add(ordering.holds.into());
            let subject = |side, known: Option<i128>| match side {
                Quantity::Drift { variable, .. } => Some(Quantity::Drift { variable, step: 0 }),
                side => known.is_none().then_some(side),
            };
            let subjects = (subject(low, least), subject(high, most));
            match strongest.iter_mut().find(|entry| entry.0 == subjects) {
                Some(entry) if entry.1 < strength => *entry = (subjects, strength, ordering),
                Some(_) => {}
                None => strongest.push((subjects, strength, ordering)),
            }
        }
        strongest.into_iter().map(|entry| entry.2).collect()
    }

    /// Whether it reads the bits as the loop does, and says more than their type and their form.
    fn is_telling(&self, ordering: Ordering, least: Option<i128>, most: Option<i128>) -> bool {
        let ([Quantity::Variable(index), _] | [_, Quantity::Variable(index)]) = [ordering.left, ordering.right] else {
            return true;
        };
        let Variable { holder, first, form, .. } = self.hypothesis.variables[index];
        let follows_from_form = |side| match side {
            Quantity::Variable(other) => self.hypothesis.variables[other].form != Form::Free,
            Quantity::Fixed(term) => term == first,
            _ => false,
        };
        match (ordering.op, self.hypothesis.is_signed(holder)) {
            _ if form != Form::Free && [ordering.left, ordering.right].into_iter().all(follows_from_form) => false,
            _ if most.is_some_and(|most| most == concrete::mask(holder.bits()) as i128 >> 1) && holder.bits() > 1 => {
                false
            }
            (TestOp::Eq, _) => true,
            (TestOp::SLt, is_signed) => is_signed,
            // The unsigned order gives a signed value its limits on both sides.
            (_, true) => most.is_some(),
            (_, false) => ordering.holds || least != Some(0),
        }
    }

    fn ordering(&mut self, Ordering { left, op, right, holds }: Ordering) -> String {
        let is_signed_variable = |quantity| match quantity {
            Quantity::Variable(index) => self.hypothesis.is_signed(self.hypothesis.variables[index].holder),
            _ => false,
        };
        let floor =
            if op == TestOp::ULt && (is_signed_variable(left) || is_signed_variable(right)) { "0 <= " } else { "" };
        let [left, right] = [left, right].map(|side| self.quantity(side, op == TestOp::SLt));
        match (op, holds) {
            (TestOp::Eq, _) => format!("{left} == {right}"),
            (_, true) => format!("{floor}{left} < {right}"),
            (_, false) => format!("{floor}{right} <= {left}"),
        }
    }

    fn quantity(&mut self, quantity: Quantity, is_signed: bool) -> String {
        match quantity {
            Quantity::Variable(index) => self.speller.holder(self.hypothesis.variables[index].holder),
            Quantity::Fixed(term) => self.speller.term(term, is_signed),
            Quantity::Turns => "turns".to_owned(),
            Quantity::Multiple { variable, factor } => {
                sum([(factor as i128, self.quantity(Quantity::Variable(variable), false))])
            }
            Quantity::Drift { variable, step } => {
                let step = concrete::signed(self.hypothesis.variables[variable].holder.bits(), step);
                sum([(1, self.first(variable)), (step, "turns".to_owned())])
            }
        }
    }

    fn other_guess(&mut self, candidate: Candidate) -> Option<String> {
        match candidate {
            Candidate::Ordering(_) => None,
            Candidate::LowBits { variable, bits } => {
                let stronger = Candidate::LowBits { variable, bits: bits + 1 };
                let name = self.quantity(Quantity::Variable(variable), false);
                let moved = sum([(1, name), (-1, self.first(variable))]);
                (!self.hypothesis.candidates.contains(&stronger)).then(|| format!("({moved}) % {} == 0", 1 << bits))
            }
            Candidate::Follows { variable, leader } => {
                let [name, leader] = [variable, leader].map(|index| self.quantity(Quantity::Variable(index), false));
                Some(format!("{name} == {} || {name} == {leader}", self.first(variable)))
            }
            Candidate::Hint(index) => {
                let hint = &self.hypothesis.hints[index];
                let names: Vec<String> = hint.holders.iter().map(|&holder| self.speller.holder(holder)).collect();
                Some(hint.formula.spell(&names))
            }
        }
    }

    fn window(&mut self, window: Window) -> String {
        let (object, first) = (self.speller.object(window.object), self.speller.term(window.place.first, true));
        match window.place.stride {
            0 => format!("{object} changes at byte {first}"),
            1.. => format!(
                "{object} changes only in {} bytes from byte {first}",
                sum([(window.place.stride, "turns".to_owned())])
            ),
            _ => format!(
                "{object} changes only in {} bytes down from byte {first}",
                sum([(-window.place.stride, "turns".to_owned())])
            ),
        }
    }

    fn element(&mut self, element: &Element) -> String {
        let holders = element.unknowns.iter().map(|unknown| (unknown.placeholder, unknown.holder));
        let named = |(placeholder, holder): (Term, Holder)| (placeholder, self.speller.holder(holder));
        let mut names: FxHashMap<Term, String> = holders.map(named).collect();
        self.speller.names.insert(element.turn, "t".to_owned());
        if let Some(written) = element.written {
            let offset = written.place.at(self.speller.machine, element.turn);
            let bits = self.speller.machine.terms.bits(written.placeholder);
            names.insert(written.placeholder, self.speller.element(Some(written.object), offset, bits));
        }
        self.speller.names.extend(names);
        format!("for all t < turns: {}", self.speller.term(element.body, true))
    }
}
