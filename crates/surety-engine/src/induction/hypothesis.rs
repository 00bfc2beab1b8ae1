//! A claim about every arrival at a loop's head, which is weakened until a turn of the loop keeps it.

use surety_ir::Loop;
use surety_solve::{Answer, Budget, Path};
use surety_term::{BinaryOp, Range, Term, concrete};

use super::candidates::{Candidate, Valuation};
use super::changes::{Changes, Holder};
use crate::machine::Machine;
use crate::state::State;
use crate::value::Value;

const BUDGET: Budget = Budget { conflicts: 40 };

/// After `turns` more turns than `entry`, each variable has its form, the candidates hold, and all that is not in
/// `changes` is as it was in `entry`.
pub(super) struct Hypothesis<'p> {
    entry: State<'p>,
    the_loop: Loop,
    changes: Changes,
    variables: Vec<Variable>,
    /// `turns` is claimed to stay within this, so that no variable wraps around. If not, it is counted modulo 2^64.
    most_turns: Option<u128>,
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub holder: Holder,
    /// Its value in the hypothesis's entry state.
    pub first: Term,
    /// The address of the object, if it is a pointer.
    pub base: Option<Term>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// It grows by this much in each turn. This gives every linear relation among such variables for nothing.
    Steady(u128),
    Free,
}

impl<'p> Hypothesis<'p> {
    /// The claim that nothing changes.
    pub fn new(entry: State<'p>, the_loop: Loop) -> Hypothesis<'p> {
        let (changes, variables, candidates) = Default::default();
        Hypothesis { entry, the_loop, changes, variables, most_turns: None, candidates }
    }

    pub fn resizes(&self) -> bool {
        self.changes.scalars.iter().any(|holder| matches!(holder, Holder::Size(_)))
    }

    /// A state that stands for every arrival that the hypothesis allows.
    pub fn instance(&self, machine: &mut Machine<'p>) -> Option<(State<'p>, Valuation)> {
        let mut state = self.entry.clone();
        let turns = machine.fresh(self.most_turns.map_or(Range::full(64), |most| Range::unsigned(64, 0, most)));
        let mut values = Vec::new();
        for variable in &self.variables {
            let value = match variable.form {
                Form::Steady(step) => machine.stepped(variable.first, step, turns),
                Form::Free => {
                    let any = machine.fresh(Range::full(variable.holder.bits()));
                    variable.base.map_or(any, |base| machine.terms.add(base, any))
                }
            };
            machine.hold(&mut state, variable.holder, Value::of_term(&machine.terms, value));
            values.push(value);
        }
        for &object in &self.changes.objects {
            machine.forget_object(&mut state, object);
        }
        let valuation = Valuation { values, turns };
        for &candidate in &self.candidates {
            let condition = machine.condition(candidate, &self.variables, &valuation);
            state.path = machine.solver.assume(&mut machine.terms, &state.path, condition)?;
        }
        if let Answer::Sat(path) = machine.solver.check(&mut machine.terms, &state.path, Term::TRUE, BUDGET) {
            state.path = path;
        }
        Some((state, valuation))
    }

    /// Weakens the hypothesis so that it allows the `arrivals` that a turn made of `instance`. Gives whether it
    /// already did, and nothing if no hypothesis can.
    pub fn allow(
        &mut self,
        machine: &mut Machine<'p>,
        (instance, before): (&State<'p>, &Valuation),
        arrivals: &[State<'p>],
    ) -> Option<bool> {
        let mut changes = self.changes.clone();
        arrivals.iter().try_for_each(|arrival| changes.add(instance, arrival))?;
        if changes != self.changes {
            self.change_variables(machine, changes, instance, arrivals);
            return Some(false);
        }
        let turns = machine.terms.binary_constant(BinaryOp::Add, before.turns, 1);
        let afters: Vec<Valuation> = arrivals.iter().map(|state| self.valuation(machine, state, turns)).collect();
        let mut forms_hold = true;
        for (arrival, after) in arrivals.iter().zip(&afters) {
            for (variable, &value) in self.variables.iter_mut().zip(&after.values) {
                let Form::Steady(step) = variable.form else { continue };
                let claimed = machine.stepped(variable.first, step, turns);
                let is_claimed = machine.terms.eq(value, claimed);
                if !machine.always(&arrival.path, is_claimed) {
                    (variable.form, forms_hold) = (Form::Free, false);
                }
            }
        }
        if !forms_hold {
            self.guess(machine);
            return Some(false);
        }
        let count = self.candidates.len();
        for (arrival, after) in arrivals.iter().zip(&afters) {
            self.keep_those_that_hold(machine, &arrival.path, after);
        }
        if let Some(most) = self.most_turns {
            let is_last = machine.terms.test_constant(surety_term::TestOp::Eq, before.turns, most);
            let may_go_on = machine.terms.not(is_last);
            if !arrivals.iter().all(|arrival| machine.always(&arrival.path, may_go_on)) {
                self.most_turns = None;
                return Some(false);
            }
        }
        Some(self.candidates.len() == count)
    }

    fn change_variables(
        &mut self,
        machine: &mut Machine<'p>,
        changes: Changes,
        instance: &State<'p>,
        arrivals: &[State<'p>],
    ) {
        self.variables.retain(|variable| changes.scalars.contains(&variable.holder));
        for &holder in changes.scalars.iter().filter(|holder| !self.changes.scalars.contains(holder)) {
            let mut term_in = |state| machine.held(state, holder).term(&mut machine.terms, holder.bits());
            let (first, before) = (term_in(&self.entry), term_in(instance));
            let afters: Vec<Term> = arrivals.iter().map(term_in).collect();
            let steps: Vec<_> = afters.into_iter().map(|after| machine.terms.sub(after, before)).collect();
            let step = machine.terms.as_constant(steps[0]).filter(|_| steps.iter().all(|&step| step == steps[0]));
            let form =
                step.filter(|&step| step != 0 && (8..=64).contains(&holder.bits())).map_or(Form::Free, Form::Steady);
            self.variables.push(Variable { holder, first, base: machine.base_of(&self.entry, first), form });
        }
        self.changes = changes;
        self.guess(machine);
    }

    /// Starts afresh from every guess that holds on entry.
    fn guess(&mut self, machine: &mut Machine<'p>) {
        let limits = self.variables.iter().filter_map(|variable| {
            let (Form::Steady(step), bits) = (variable.form, variable.holder.bits()) else { return None };
            // A 64-bit variable starts near zero or is a pointer, so half the range leaves its start some room.
            let room = if bits == 64 && variable.base.is_some() { concrete::mask(63) } else { concrete::mask(bits) };
            let distance = concrete::signed(bits, step).unsigned_abs();
            let start =
                machine.terms.as_constant(variable.first).filter(|_| distance == step && variable.base.is_none());
            Some((room - start.unwrap_or(0)) / distance)
        });
        self.most_turns = limits.min();
        self.candidates = machine.candidates_for(&self.entry, self.the_loop, &self.variables);
        let first = self.variables.iter().map(|variable| variable.first).collect();
        let on_entry = Valuation { values: first, turns: machine.terms.constant(64, 0) };
        self.keep_those_that_hold(machine, &self.entry.path.clone(), &on_entry);
    }

    fn valuation(&self, machine: &mut Machine<'p>, state: &State<'p>, turns: Term) -> Valuation {
        let term =
            |variable: &Variable| machine.held(state, variable.holder).term(&mut machine.terms, variable.holder.bits());
        Valuation { values: self.variables.iter().map(term).collect(), turns }
    }

    fn keep_those_that_hold(&mut self, machine: &mut Machine<'p>, path: &Path, at: &Valuation) {
        let condition = |&candidate| (candidate, machine.condition(candidate, &self.variables, at));
        let mut open: Vec<(Candidate, Term)> = self.candidates.iter().map(condition).collect();
        self.candidates.clear();
        let mut example = Some(path.clone());
        loop {
            // One counterexample usually refutes many guesses.
            if let Some(example) = example.take() {
                open.retain(|entry| machine.solver.value(&machine.terms, &example, entry.1) != Some(0));
            }
            let Some((candidate, condition)) = open.pop() else { return self.candidates.reverse() };
            match machine.counterexample(path, condition) {
                Answer::Unsat => self.candidates.push(candidate),
                Answer::Sat(found) => example = Some(found),
                Answer::Unknown(_) => {}
            }
        }
    }
}

impl Machine<'_> {
    /// `first + step * turns`, in the width of `first`.
    pub(super) fn stepped(&mut self, first: Term, step: u128, turns: Term) -> Term {
        let bits = self.terms.bits(first);
        let (turns, signed) = (self.terms.resize(turns, bits), concrete::signed(bits, step));
        let distance = self.terms.binary_constant(BinaryOp::Mul, turns, signed.unsigned_abs());
        self.terms.binary(if signed < 0 { BinaryOp::Sub } else { BinaryOp::Add }, first, distance)
    }

    fn always(&mut self, path: &Path, condition: Term) -> bool {
        matches!(self.counterexample(path, condition), Answer::Unsat)
    }

    fn counterexample(&mut self, path: &Path, condition: Term) -> Answer {
        if self.effort() >= self.settings.effort {
            return Answer::Unknown(path.clone());
        }
        let fails = self.terms.not(condition);
        self.solver.check(&mut self.terms, path, fails, BUDGET)
    }
}
