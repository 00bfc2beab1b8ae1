//! Calls and states, as people read them. The text and the JSON both start from these.

use num_bigint::BigInt;
use std::collections::BTreeSet;
use surety_contract::exact::{Call, State, Trace};
use surety_contract::{Function, System};

/// Names with their values.
pub type Values = Vec<(String, BigInt)>;

pub struct Step {
    pub function: String,
    /// The caller, and the parameters that the function reads.
    pub arguments: Values,
    /// The calls made during its external calls.
    pub reentries: Vec<Step>,
    /// The new value of all that a call from outside changed.
    pub changes: Values,
}

/// The calls of a trace, the constructor's first.
pub fn steps(system: &System, trace: &Trace) -> Vec<Step> {
    let deployment =
        system.constructor.iter().zip(&trace.deployment).map(|(function, call)| step(system, function, call));
    let calls = trace.calls.iter().zip(trace.states.windows(2)).map(|(call, around)| Step {
        changes: changes(system, &around[0], &around[1]),
        ..step(system, &system.functions[call.function], call)
    });
    deployment.chain(calls).collect()
}

/// What is not zero in the first state of a trace.
pub fn start(system: &System, trace: &Trace) -> Values {
    changes(system, &State::zero(system.names.variables.len()), &trace.states[0])
}

fn step(system: &System, function: &Function, call: &Call) -> Step {
    let claims = || system.invariants.iter().map(|invariant| &invariant.formula.body);
    let is_shown = |index, name| name == "actor" || function.uses(index) || claims().any(|claim| claim.uses(index));
    let arguments = system.names.parameters.iter().zip(&call.arguments).enumerate();
    let shown = arguments.filter(|(index, (parameter, _))| is_shown(*index, parameter.name.as_str()));
    let within = call.reentries.iter().flatten().map(|inner| step(system, &system.functions[inner.function], inner));
    Step {
        function: function.name.clone(),
        arguments: shown.map(|(_, (parameter, value))| (parameter.name.clone(), value.clone())).collect(),
        reentries: within.collect(),
        changes: Vec::new(),
    }
}

fn changes(system: &System, before: &State, after: &State) -> Values {
    let places =
        BTreeSet::from_iter(before.entries().chain(after.entries()).map(|(variable, keys, _)| (variable, keys)));
    let changed =
        places.into_iter().filter(|&(variable, keys)| before.get(variable, keys) != after.get(variable, keys));
    let named = changed.map(|(variable, keys)| {
        let subscripts = String::from_iter(keys.iter().map(|key| format!("[{key}]")));
        (system.names.variables[variable].name.clone() + &subscripts, after.get(variable, keys))
    });
    named.collect()
}
