//! A claim about every arrival at a loop's head, which is weakened until a turn of the loop keeps it.

use surety_ir::Loop;
use surety_solve::Answer;
use surety_term::{BinaryOp, Range, Term, TestOp, concrete};

use super::Tactic;
use super::candidates::{Candidate, Valuation};
use super::changes::{Changes, Holder};
use super::elements::Element;
use super::equalities::Equalities;
use super::horn::Hint;
use super::queries::GUESS_BUDGET;
use super::templates::Templates;
use super::windows::Window;
use crate::machine::Machine;
use crate::state::State;
use crate::value::Value;

/// After `turns` more turns than `entry`, each variable has its form, every guess holds, and all that is not in
/// `changes` is as it was in `entry`. So is all of an object with windows that lies outside them.
pub(super) struct Hypothesis<'p> {
    pub entry: State<'p>,
    pub the_loop: Loop,
    pub tactic: Tactic,
    pub changes: Changes,
    pub variables: Vec<Variable>,
    /// `turns` is claimed to stay within this, so that no variable wraps around. If not, it is counted modulo 2^64.
    most_turns: Option<u128>,
    pub candidates: Vec<Candidate>,
    pub equalities: Equalities,
    pub windows: Vec<Window>,
    pub elements: Vec<Element>,
    pub hints: Vec<Hint>,
    /// Arrays are looked at once, when the scalars have settled and a turn shows its general shape.
    has_guessed_arrays: bool,
    /// Whether the last turn kept the hypothesis, with its own objects at other places than they will have next.
    was_kept: bool,
}

/// A state that stands for every arrival that a hypothesis allows.
pub(super) struct Instance<'p> {
    pub state: State<'p>,
    pub valuation: Valuation,
    /// True on the paths from here.
    pub marker: Term,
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

pub(super) enum Progress {
    /// The hypothesis is an invariant.
    Kept,
    /// It needs another turn.
    Changed,
    /// The turn changes which objects there are, or which bytes are initialised.
    Impossible,
}

impl<'p> Hypothesis<'p> {
    /// The claim that nothing changes.
    pub fn new(entry: State<'p>, the_loop: Loop, tactic: Tactic, hints: Vec<Hint>) -> Hypothesis<'p> {
        Hypothesis {
            entry,
            the_loop,
            tactic,
            changes: Changes::default(),
            variables: Vec::new(),
            most_turns: None,
            candidates: Vec::new(),
            equalities: Equalities::default(),
            windows: Vec::new(),
            elements: Vec::new(),
            hints,
            has_guessed_arrays: !tactic.is_thorough,
            was_kept: false,
        }
    }

    pub fn resizes(&self) -> bool {
        self.changes.scalars.iter().any(|holder| matches!(holder, Holder::Size(_)))
    }

    /// There is none if the hypothesis plainly allows nothing.
    pub fn instance(&self, machine: &mut Machine<'p>, marker: Term) -> Option<Instance<'p>> {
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
            machine.forget_windows(&mut state, object, &self.windows, turns);
        }
        let valuation = Valuation { values, turns };
        let mut conditions = vec![marker];
        conditions.extend(self.candidates.iter().map(|guess| self.condition(machine, guess, &state, &valuation)));
        conditions.extend(self.equalities.conditions(machine, &self.variables, &valuation));
        // An element whose claim cannot be stated here is not assumed, which only makes the instance wider.
        conditions.extend(self.elements.iter().filter_map(|element| element.condition(machine, &state, turns)));
        for condition in conditions {
            state.path = machine.solver.assume(&mut machine.terms, &state.path, condition)?;
        }
        if let Answer::Sat(path) = machine.solver.check(&mut machine.terms, &state.path, Term::TRUE, GUESS_BUDGET) {
            state.path = path;
        }
        Some(Instance { state, valuation, marker })
    }

    /// Changes the hypothesis unless it allows the `arrivals` that a turn made of `instance`.
    pub fn allow(&mut self, machine: &mut Machine<'p>, instance: &Instance<'p>, arrivals: &[State<'p>]) -> Progress {
        let mut changes = self.changes.clone();
        if arrivals.iter().try_for_each(|arrival| changes.add(&instance.state, arrival)).is_none() {
            return Progress::Impossible;
        }
        if arrivals.iter().chain([&self.entry]).any(|state| machine.may_hold_poison(state, &changes)) {
            return Progress::Impossible;
        }
        let is_kept = if changes == self.changes {
            self.weaken(machine, instance, arrivals) && !self.guess_at_arrays(machine, instance, arrivals)
        } else {
            self.change_variables(machine, changes, &instance.state, arrivals);
            false
        };
        let has_moved = self.bury_objects(machine, arrivals);
        let was_kept = std::mem::replace(&mut self.was_kept, is_kept);
        if is_kept && (was_kept || !has_moved) { Progress::Kept } else { Progress::Changed }
    }

    /// In the checked mode, a turn's own objects are dead at the next head. Their places are kept
    /// from the next turn, so that a pointer which outlives its turn is never taken for one to a new object.
    fn bury_objects(&mut self, machine: &Machine<'p>, arrivals: &[State<'p>]) -> bool {
        let (heap, mut has_moved) = (&mut self.entry.memory.heap, false);
        for arrival in arrivals.iter().filter(|_| machine.settings.rules.is_some()) {
            for (index, object) in arrival.memory.heap.iter().enumerate() {
                if index == heap.len() {
                    heap.push(object.clone());
                    has_moved = true;
                } else if heap[index].is_vacant() && object.is_dangling() {
                    heap[index] = object.clone();
                    has_moved = true;
                }
            }
        }
        has_moved
    }

    /// Drops what the arrivals break, and gives whether they broke nothing.
    fn weaken(&mut self, machine: &mut Machine<'p>, instance: &Instance<'p>, arrivals: &[State<'p>]) -> bool {
        let (before, tactic) = (&instance.valuation, self.tactic);
        let turns = machine.terms.binary_constant(BinaryOp::Add, before.turns, 1);
        let afters: Vec<Valuation> = arrivals.iter().map(|state| self.valuation(machine, state, turns)).collect();
        if !arrivals
            .iter()
            .zip(&afters)
            .fold(true, |kept, (arrival, after)| self.keep_forms(machine, arrival, after) && kept)
        {
            self.guess(machine);
            return false;
        }
        let guesses = self.guess_count();
        for (arrival, after) in arrivals.iter().zip(&afters) {
            self.keep_those_that_hold(machine, arrival, after);
            self.equalities.widen(machine, &self.variables, &arrival.path, [before, after], tactic);
        }
        if let Some(most) = self.most_turns {
            let is_last = machine.terms.test_constant(TestOp::Eq, before.turns, most);
            let may_go_on = machine.terms.not(is_last);
            if !arrivals.iter().all(|arrival| machine.always(&arrival.path, may_go_on, tactic)) {
                self.most_turns = None;
                return false;
            }
        }
        // Arrays cost the most, so they wait for the scalars to settle.
        if self.guess_count() == guesses {
            for arrival in arrivals {
                machine.keep_windows(&mut self.windows, instance, arrival, tactic);
                self.elements.retain(|element| {
                    let condition = element.condition(machine, arrival, turns);
                    condition.is_some_and(|condition| machine.always(&arrival.path, condition, tactic))
                });
            }
        }
        self.guess_count() == guesses
    }

    fn guess_count(&self) -> usize {
        self.candidates.len() + self.equalities.count() + self.windows.len() + self.elements.len()
    }

    /// Gives whether every form holds.
    fn keep_forms(&mut self, machine: &mut Machine<'p>, arrival: &State<'p>, after: &Valuation) -> bool {
        let mut forms_hold = true;
        for (variable, &value) in self.variables.iter_mut().zip(&after.values) {
            let Form::Steady(step) = variable.form else { continue };
            let claimed = machine.stepped(variable.first, step, after.turns);
            let is_claimed = machine.terms.eq(value, claimed);
            if !machine.always(&arrival.path, is_claimed, self.tactic) {
                (variable.form, forms_hold) = (Form::Free, false);
            }
        }
        forms_hold
    }

    /// Gives whether there are new guesses. They speak of the turns so far, so they hold on entry.
    fn guess_at_arrays(&mut self, machine: &mut Machine<'p>, instance: &Instance<'p>, arrivals: &[State<'p>]) -> bool {
        if std::mem::replace(&mut self.has_guessed_arrays, true)
            || machine.arrays.places.is_empty() && self.changes.objects.is_empty()
        {
            return false;
        }
        let mut templates = Templates::new(machine, &self.variables, instance);
        self.windows = templates.windows(&self.changes.objects, arrivals);
        self.elements = templates.elements(&self.changes.objects, arrivals);
        if self.windows.is_empty() && self.elements.is_empty() {
            return false;
        }
        // More is now known of memory, which may save a guess that was dropped.
        self.guess(machine);
        true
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
            let (first, before) = (machine.held(&self.entry, holder), machine.held(instance, holder));
            let step_in = |arrival| {
                let after = machine.held(arrival, holder);
                machine.terms.sub(after, before)
            };
            let steps: Vec<Term> = arrivals.iter().map(step_in).collect();
            let step = machine.terms.as_constant(steps[0]).filter(|_| steps.iter().all(|&step| step == steps[0]));
            let may_count = !self.tactic.uses_horn_clauses && (8..=64).contains(&holder.bits());
            let form = step.filter(|&step| step != 0 && may_count).map_or(Form::Free, Form::Steady);
            self.variables.push(Variable { holder, first, base: machine.base_of(&self.entry, first), form });
        }
        self.changes = changes;
        self.elements.clear();
        // A field of an object that is forgotten whole has no value of its own.
        let is_lost =
            |holder: &Holder| matches!(holder, Holder::Field { object, .. } if self.changes.objects.contains(object));
        self.hints.retain(|hint| !hint.holders.iter().any(is_lost));
        self.guess(machine);
    }

    /// Starts afresh from every guess at the scalars that holds on entry.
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
        self.candidates = machine.candidates_for(&self.entry, self.the_loop, &self.variables, self.tactic);
        self.candidates.extend((0..self.hints.len()).map(Candidate::Hint));
        if self.tactic.is_thorough {
            self.equalities = Equalities::of_constants(&self.variables);
        }
        let first = self.variables.iter().map(|variable| variable.first).collect();
        let on_entry = Valuation { values: first, turns: machine.terms.constant(64, 0) };
        self.keep_those_that_hold(machine, &self.entry.clone(), &on_entry);
    }

    fn valuation(&self, machine: &mut Machine<'p>, state: &State<'p>, turns: Term) -> Valuation {
        Valuation {
            values: self.variables.iter().map(|variable| machine.held(state, variable.holder)).collect(),
            turns,
        }
    }

    fn keep_those_that_hold(&mut self, machine: &mut Machine<'p>, state: &State<'p>, at: &Valuation) {
        let with_condition = |guess: &Candidate| (*guess, self.condition(machine, guess, state, at));
        let mut open: Vec<(Candidate, Term)> = self.candidates.iter().map(with_condition).collect();
        self.candidates.clear();
        // Unlike a counterexample, the path's own model may break the laws of arrays.
        let obeys_laws = !self.tactic.is_thorough && !self.tactic.uses_horn_clauses || machine.arrays.places.is_empty();
        let mut example = obeys_laws.then(|| state.path.clone());
        loop {
            // One counterexample usually refutes many guesses.
            if let Some(example) = example.take() {
                open.retain(|entry| machine.solver.value(&machine.terms, &example, entry.1) != Some(0));
            }
            let Some((candidate, condition)) = open.pop() else { return self.candidates.reverse() };
            match machine.counterexample(&state.path, condition, self.tactic) {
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
}
