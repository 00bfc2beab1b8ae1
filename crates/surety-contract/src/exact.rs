//! Runs calls on known integers. It shares no code with the encoding, and confirms every counterexample.

use crate::formula::{Arithmetic, Comparison, Expr, Formula, Statement};
use crate::system::{Function, Invariant, Overflow, Range, System, WORD_BITS, largest};
use num_bigint::BigInt;
use num_traits::{Euclid, Zero};
use std::collections::{BTreeMap, BTreeSet};

/// The entries of each variable that are not zero.
#[derive(Clone, Debug, PartialEq)]
pub struct State(Vec<BTreeMap<Vec<BigInt>, BigInt>>);

#[derive(Clone, Debug)]
pub struct Call {
    pub function: usize,
    /// A value for each parameter of the system.
    pub arguments: Vec<BigInt>,
    /// The calls that are made during each of its external calls.
    pub reentries: Vec<Vec<Call>>,
}

/// Calls that all complete, and the states around them.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The call of the constructor that gave the first state.
    pub deployment: Option<Call>,
    pub calls: Vec<Call>,
    pub states: Vec<State>,
}

/// What gives the names in a formula their values.
#[derive(Clone, Copy)]
pub struct View<'t> {
    state: &'t State,
    before: &'t State,
    call: Option<&'t Call>,
    /// The last of equal names counts.
    locals: &'t [(String, BigInt)],
}

impl State {
    pub fn zero(variables: usize) -> State {
        State(vec![BTreeMap::new(); variables])
    }

    pub fn get(&self, variable: usize, keys: &[BigInt]) -> BigInt {
        self.0[variable].get(keys).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, variable: usize, keys: Vec<BigInt>, value: BigInt) {
        if value.is_zero() {
            self.0[variable].remove(&keys);
        } else {
            self.0[variable].insert(keys, value);
        }
    }

    pub fn sum(&self, variable: usize) -> BigInt {
        self.0[variable].values().sum()
    }

    /// The variable, keys and value of each entry that is not zero.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &[BigInt], &BigInt)> {
        let variables = self.0.iter().enumerate();
        variables.flat_map(|(variable, entries)| entries.iter().map(move |(keys, value)| (variable, &keys[..], value)))
    }
}

impl Trace {
    /// `None` if the first state is not a possible one, or a call does not complete.
    pub fn replay(system: &System, mut state: State, deployment: Option<Call>, calls: Vec<Call>) -> Option<Trace> {
        let in_range =
            state.entries().all(|(variable, _, value)| system.names.variables[variable].range.contains(value));
        require(in_range && View::at(&state).is_true(&system.assumption))?;
        if let Some(call) = &deployment {
            run(system, system.constructor.as_ref()?, call, &mut state)?;
        }
        let mut states = vec![state.clone()];
        for call in &calls {
            run(system, &system.functions[call.function], call, &mut state)?;
            states.push(state.clone());
        }
        Some(Trace { deployment, calls, states })
    }

    /// A state, with the call that is made from it.
    pub fn before(&self, index: usize) -> View<'_> {
        View { call: self.calls.get(index), ..View::at(&self.states[index]) }
    }

    /// A state, with the call that led to it.
    pub fn after(&self, index: usize) -> View<'_> {
        let Some(previous) = index.checked_sub(1) else { return View::at(&self.states[0]) };
        View { state: &self.states[index], ..self.before(previous) }
    }

    /// Whether the invariant is false at the end.
    pub fn breaks(&self, invariant: &Invariant) -> bool {
        !self.after(self.calls.len()).satisfies(&invariant.formula)
    }
}

fn run(system: &System, function: &Function, call: &Call, state: &mut State) -> Option<()> {
    let overflow = function.overflow;
    require(
        system.names.parameters.iter().zip(&call.arguments).all(|(parameter, value)| parameter.range.contains(value)),
    )?;
    for guard in &function.guards {
        require(!View { call: Some(call), ..View::at(state) }.evaluate(&guard.meaning, overflow)?.is_zero())?;
    }
    let (mut locals, mut reentries) = (Vec::new(), call.reentries.iter());
    for statement in function.statements() {
        let view = View { call: Some(call), locals: &locals, ..View::at(state) };
        match statement {
            Statement::Require(condition) => require(!view.evaluate(condition, overflow)?.is_zero())?,
            Statement::Let(name, value) => locals.push((name.clone(), view.evaluate(value, overflow)?)),
            Statement::Assign { variable, keys, value } => {
                let (overflow, bits) = match system.names.variables[*variable].range {
                    Range::Bits(bits) => (overflow, bits),
                    Range::Any | Range::Natural => (Overflow::Never, WORD_BITS),
                };
                let (keys, value) = (view.evaluate_all(keys, overflow)?, view.evaluate(value, overflow)?);
                state.set(*variable, keys, fit(value, bits, overflow)?);
            }
            Statement::Reenter => {
                for inner in reentries.next().into_iter().flatten() {
                    run(system, &system.functions[inner.function], inner, state)?;
                }
            }
        }
    }
    Some(())
}

impl<'t> View<'t> {
    fn at(state: &'t State) -> View<'t> {
        View { state, before: state, call: None, locals: &[] }
    }

    pub fn satisfies(self, formula: &Formula) -> bool {
        let Some((name, rest)) = formula.bound.split_first() else { return self.is_true(&formula.body) };
        let inner = Formula { bound: rest.to_vec(), body: formula.body.clone() };
        self.distinct_accounts(&formula.body).into_iter().all(|account| {
            let locals = [self.locals, &[(name.clone(), account)]].concat();
            View { locals: &locals, ..self }.satisfies(&inner)
        })
    }

    pub fn keeps_tie(self, invariant: &Invariant) -> bool {
        invariant.tie.iter().all(|tie| self.is_true(tie))
    }

    /// The value over unbounded integers, with 0 and 1 for a condition. `None` if it mentions a call, and there is none.
    pub fn value(self, expr: &Expr) -> Option<BigInt> {
        self.evaluate(expr, Overflow::Never)
    }

    fn is_true(self, condition: &Expr) -> bool {
        self.value(condition).is_none_or(|value| !value.is_zero())
    }

    /// Every integer that a bound variable could be told apart by, and one that stands for all others.
    fn distinct_accounts(self, body: &Expr) -> BTreeSet<BigInt> {
        let entries = self.state.entries().chain(self.before.entries());
        let mut known = BTreeSet::from_iter(entries.flat_map(|(_, keys, value)| keys.iter().chain([value])).cloned());
        known.extend(
            body.parts().filter_map(|part| if let Expr::Number(value) = part { Some(value.clone()) } else { None }),
        );
        known.extend(self.call.iter().flat_map(|call| call.arguments.iter().cloned()));
        known.extend(self.locals.iter().map(|(_, value)| value.clone()).chain([BigInt::ZERO]));
        known.extend(known.last().map(|last| last + 1));
        known
    }

    /// `None` is a revert.
    fn evaluate(self, expr: &Expr, overflow: Overflow) -> Option<BigInt> {
        Some(match expr {
            Expr::Number(value) => value.clone(),
            Expr::Truth(value) => (*value).into(),
            Expr::Read(variable, keys) => self.state.get(*variable, &self.evaluate_all(keys, overflow)?),
            Expr::Sum(variable) => self.state.sum(*variable),
            Expr::Parameter(index) => self.call?.arguments[*index].clone(),
            Expr::Local(name) => self.locals.iter().rfind(|local| local.0 == *name)?.1.clone(),
            Expr::Old(inner) => View { state: self.before, ..self }.evaluate(inner, overflow)?,
            Expr::Called(function) => (self.call?.function == *function).into(),
            Expr::Not(inner) => self.evaluate(inner, overflow)?.is_zero().into(),
            Expr::Arithmetic(operator, sides) => arithmetic(
                *operator,
                self.evaluate(&sides[0], overflow)?,
                self.evaluate(&sides[1], overflow)?,
                overflow,
            )?,
            Expr::Compare(comparison, sides) => {
                let (left, right) = (self.evaluate(&sides[0], overflow)?, self.evaluate(&sides[1], overflow)?);
                BigInt::from(match comparison {
                    Comparison::Equal => left == right,
                    Comparison::Less => left < right,
                    Comparison::AtMost => left <= right,
                })
            }
            Expr::If(parts) => {
                let side = if self.evaluate(&parts[0], overflow)?.is_zero() { &parts[2] } else { &parts[1] };
                self.evaluate(side, overflow)?
            }
        })
    }

    fn evaluate_all(self, exprs: &[Expr], overflow: Overflow) -> Option<Vec<BigInt>> {
        exprs.iter().map(|expr| self.evaluate(expr, overflow)).collect()
    }
}

fn arithmetic(operator: Arithmetic, left: BigInt, right: BigInt, overflow: Overflow) -> Option<BigInt> {
    match operator {
        Arithmetic::Add => fit(left + right, WORD_BITS, overflow),
        Arithmetic::Subtract => fit(left - right, WORD_BITS, overflow),
        Arithmetic::Multiply => fit(left * right, WORD_BITS, overflow),
        Arithmetic::Min => Some(left.min(right)),
        Arithmetic::Max => Some(left.max(right)),
        _ if right.is_zero() => (overflow == Overflow::Never).then_some(BigInt::ZERO),
        Arithmetic::Divide => Some(left.div_euclid(&right)),
        Arithmetic::Remainder => Some(left.rem_euclid(&right)),
        Arithmetic::DivideUp => Some(left.div_euclid(&right) + u8::from(!(left % right).is_zero())),
    }
}

fn fit(value: BigInt, bits: u32, overflow: Overflow) -> Option<BigInt> {
    match overflow {
        Overflow::Never => Some(value),
        Overflow::Reverts => Range::Bits(bits).contains(&value).then_some(value),
        Overflow::Wraps => Some(value & largest(bits)),
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
