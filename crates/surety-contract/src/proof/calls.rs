//! Calls as terms: guards, effects, reverts and re-entry.

use super::encode::{Encoder, Frame};
use super::storage::State;
use crate::exact;
use crate::formula::Statement;
use crate::solve::{Model, Term};
use crate::system::{Function, Range};
use std::ops::Range as Indices;

pub struct Call {
    /// The index of the function.
    pub function: Term,
    pub arguments: Vec<Term>,
    /// Whether the call is made, passes its guards and does not revert.
    pub completes: Term,
    pub after: State,
    /// For each function that it may be, the calls that may be made during each of its external calls.
    reentries: Vec<(usize, Vec<Vec<Call>>)>,
}

/// What happens during an external call.
#[derive(Clone, Copy)]
pub enum Reentry {
    /// Anything: the state after it is arbitrary, and the site is recorded so that lemmas can narrow it.
    Open,
    /// At most so many calls, in which at most one fewer are made, and so on.
    AtMost(usize),
}

/// An external call during which some function may run.
#[derive(Clone)]
pub struct Site {
    pub is_reached: Term,
    pub before: State,
    pub after: State,
}

impl Encoder<'_> {
    /// A call of any one of `functions`, with any arguments.
    pub fn call(&mut self, before: &State, functions: Indices<usize>, reentry: Reentry) -> Call {
        let function =
            if functions.len() == 1 { self.terms().number(functions.start) } else { self.terms().unknown(Range::Any) };
        let mut call = self.blank_call(function, before);
        let mut outcomes = Vec::new();
        for index in functions {
            let number = self.terms().number(index);
            let is_chosen = self.terms().equal(function, number);
            let mut frame = Frame::at(before).during(&call);
            let (completes, reentries) = self.run(&self.system.functions[index], &mut frame, is_chosen, reentry);
            call.after = self.storage.merge(is_chosen, &frame.state, &call.after);
            call.reentries.push((index, reentries));
            outcomes.push(completes);
        }
        Call { completes: self.terms().any(outcomes), ..call }
    }

    /// Runs the constructor. Its state after is the initial state.
    pub fn deploy(&mut self, constructor: &Function, zero: &State) -> Call {
        let call = self.blank_call(Term::ZERO, zero);
        let mut frame = Frame::at(zero).during(&call);
        let (completes, _) = self.run(constructor, &mut frame, Term::TRUE, Reentry::AtMost(0));
        Call { completes, after: frame.state, ..call }
    }

    /// `state`, with any values in the variables that some function assigns.
    pub fn scrambled(&mut self, state: &State) -> State {
        let mut state = state.clone();
        for variable in self.system.written() {
            state[variable] = self.storage.open(&self.system.names.variables[variable]);
        }
        state
    }

    fn blank_call(&mut self, function: Term, state: &State) -> Call {
        let arguments = self.system.names.parameters.iter().map(|parameter| self.terms().unknown(parameter.range));
        Call {
            function,
            arguments: arguments.collect(),
            completes: Term::TRUE,
            after: state.clone(),
            reentries: Vec::new(),
        }
    }

    fn run(
        &mut self,
        function: &Function,
        frame: &mut Frame,
        is_chosen: Term,
        reentry: Reentry,
    ) -> (Term, Vec<Vec<Call>>) {
        let overflow = function.overflow;
        let (mut needs, mut reentries) = (vec![is_chosen], Vec::new());
        for guard in &function.guards {
            let holds = self.evaluate(&guard.meaning, frame, overflow, &mut needs);
            needs.push(holds);
        }
        for statement in function.statements() {
            match statement {
                Statement::Require(condition) => {
                    let holds = self.evaluate(condition, frame, overflow, &mut needs);
                    needs.push(holds);
                }
                Statement::Let(name, value) => {
                    let value = self.evaluate(value, frame, overflow, &mut needs);
                    frame.locals.insert(name.clone(), value);
                }
                Statement::Assign { variable, keys, value } => {
                    let (keys, value) = if let Range::Bits(bits) = self.system.names.variables[*variable].range {
                        let keys =
                            Vec::from_iter(keys.iter().map(|key| self.evaluate(key, frame, overflow, &mut needs)));
                        let value = self.evaluate(value, frame, overflow, &mut needs);
                        (keys, self.fit(value, bits, overflow, &mut needs))
                    } else {
                        (keys.iter().map(|key| self.value(key, frame)).collect(), self.value(value, frame))
                    };
                    self.storage.write(&mut frame.state, *variable, keys, value);
                }
                Statement::Reenter => reentries.push(self.reenter(&mut frame.state, &needs, reentry)),
            }
        }
        (self.terms().all(needs), reentries)
    }

    fn reenter(&mut self, state: &mut State, path: &[Term], reentry: Reentry) -> Vec<Call> {
        let is_possible = self.admits_a_call(state);
        let mut calls = Vec::new();
        match reentry {
            _ if is_possible == Term::FALSE => {}
            Reentry::Open => {
                let (before, after) = (state.clone(), self.scrambled(state));
                *state = self.storage.merge(is_possible, &after, &before);
                let is_reached = self.terms().all(path.iter().copied().chain([is_possible]));
                self.sites.push(Site { is_reached, before, after });
            }
            Reentry::AtMost(most) => {
                for _ in 0..most {
                    let mut call = self.call(state, 0..self.system.functions.len(), Reentry::AtMost(most - 1));
                    let is_made = self.terms().flag();
                    call.completes = self.terms().all([is_made, call.completes]);
                    *state = self.storage.merge(call.completes, &call.after, state);
                    calls.push(call);
                }
            }
        }
        calls
    }

    /// False if every function is shut out by a guard on the state alone, as under a lock.
    fn admits_a_call(&mut self, state: &State) -> Term {
        let (frame, functions) = (Frame::at(state), &self.system.functions);
        let is_open = |function: &Function| {
            let barriers =
                function.barriers().map(|guard| self.evaluate(guard, &frame, function.overflow, &mut Vec::new()));
            let barriers = Vec::from_iter(barriers);
            self.terms().all(barriers)
        };
        let open = Vec::from_iter(functions.iter().map(is_open));
        self.terms().any(open)
    }
}

impl Call {
    pub fn solution(&self, model: &Model) -> exact::Call {
        let chosen = self.reentries.iter().find(|(index, _)| *model.value(self.function) == (*index).into());
        let (function, sites) = chosen.map_or((0, &[][..]), |(index, sites)| (*index, sites));
        let made = |calls: &Vec<Call>| {
            calls.iter().filter(|call| model.holds(call.completes)).map(|call| call.solution(model)).collect()
        };
        let arguments = self.arguments.iter().map(|&argument| model.value(argument).clone()).collect();
        exact::Call { function, arguments, reentries: sites.iter().map(made).collect() }
    }

    /// The arguments of this call and of all that may be made within it.
    pub fn all_arguments(&self) -> Vec<&[Term]> {
        let within = self.reentries.iter().flat_map(|(_, sites)| sites).flatten().flat_map(Call::all_arguments);
        within.chain([&self.arguments[..]]).collect()
    }
}
