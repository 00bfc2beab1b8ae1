//! The JSON of `check` and `verify`: the format's keys in the format's order, and then ours.

use super::text;
use super::trace::{self, Step, Values};
use surety_contract::exact::{Trace, View};
use surety_contract::formula::Expr;
use surety_contract::{
    Base, Bounds, Explanation, Fault, Induction, InvariantResult, Json, Meaning, Outcome, Stage, Status, System,
};

/// Which sides of the last call a key of a counterexample shows.
#[derive(Clone, Copy, PartialEq)]
enum Sides {
    Both,
    After,
}

/// A key, the variable or map that it shows, and the parameter that selects the entry of a map.
type Shown = (&'static str, &'static str, Option<&'static str>, Sides);

const fn integer(name: &'static str) -> Shown {
    (name, name, None, Sides::Both)
}

const BALANCE: Shown = ("balance_actor", "balances", Some("actor"), Sides::Both);

const SHOWN_BY_FUNCTION: [Shown; 16] = [
    integer("totalAssets"),
    integer("totalShares"),
    BALANCE,
    ("balance_to", "balances", Some("to"), Sides::After),
    ("balance_src", "balances", Some("src"), Sides::After),
    ("shares_actor", "shares", Some("actor"), Sides::Both),
    ("allowance_src", "allowances", Some("src"), Sides::Both),
    integer("reserveX"),
    integer("reserveY"),
    integer("lpSupply"),
    ("collateral_actor", "collateral", Some("actor"), Sides::Both),
    ("debt_actor", "debt", Some("actor"), Sides::Both),
    integer("totalCollateral"),
    integer("totalDebt"),
    ("staked_actor", "staked", Some("actor"), Sides::Both),
    ("rewards_actor", "rewards", Some("actor"), Sides::Both),
];

const SHOWN_BY_INVARIANT: [Shown; 7] = [
    integer("totalAssets"),
    integer("totalShares"),
    integer("sumBalances"),
    integer("reserveX"),
    integer("totalCollateral"),
    integer("totalDebt"),
    BALANCE,
];

pub fn failure(stage: &str, error: &str) -> Json {
    Json::object([("verdict", "error".into()), ("stage", stage.into()), ("error", error.into())])
}

pub fn rejection(binding: &Json, faults: &[Fault]) -> Json {
    let messages =
        |stage| Vec::from_iter(faults.iter().filter(|fault| fault.stage == stage).map(|fault| fault.message.clone()));
    let report = match messages(Stage::Validate) {
        details if details.is_empty() => failure("solve", &messages(Stage::Solve).join("; ")),
        details => failure("validate", "binding failed validation").with("details", Json::array(details)),
    };
    let fault = |Fault { place, message, nearest, .. }: &Fault| {
        Json::object([("place", place.into()), ("message", message.into()), ("nearest", nearest.as_ref().into())])
    };
    report.with("binding", binding.clone()).with("faults", Json::array(faults.iter().map(fault)))
}

/// The object whose hash the log keeps.
pub fn solver(system: &System, outcome: &Outcome) -> Json {
    let by_function = outcome.invariants.is_empty();
    let functions = system.functions.iter().zip(&outcome.functions).map(|(function, found)| {
        let entry =
            Json::object([("function", Json::from(&function.name)), ("vacuous", (found.vacuous == Some(true)).into())]);
        let results = found.results.iter().map(|found| result(system, found, &SHOWN_BY_FUNCTION));
        if by_function { entry.with("results", Json::array(results)) } else { entry }
    });
    let kind = if by_function { "1-induction" } else { "k-induction" };
    let mut proof = Json::object([("kind", kind.into()), ("k", system.k.into())]);
    let solver = Json::object([("verdict", outcome.verdict.word().into()), ("model", Json::from(&system.model))]);
    if by_function {
        return solver.with("proof", proof).with("functions", Json::array(functions));
    }
    proof = proof.with("init", Json::array(&system.init));
    if system.is_strict() {
        proof = proof.with("strict", true);
    }
    let invariants = outcome.invariants.iter().map(|found| induction(system, found));
    solver.with("proof", proof).with("invariants", Json::array(invariants)).with("functions", Json::array(functions))
}

/// Adds what the verdict means.
pub fn with_meaning(report: Json, system: &System, outcome: &Outcome, bounds: Bounds) -> Json {
    let explanations = outcome.explanations.iter().map(|found| explanation(system, found, bounds));
    let warnings = outcome.warnings.iter();
    let warnings = warnings
        .map(|warning| Json::object([("kind", warning.kind.into()), ("message", Json::from(&warning.message))]));
    report
        .with("semantics", if system.is_strict() { "strict" } else { "compatible" })
        .with("assumes", Json::array(text::assumptions(system)))
        .with("explanations", Json::array(explanations))
        .with("warnings", Json::array(warnings))
}

fn induction(system: &System, found: &Induction) -> Json {
    let base = match found.base {
        Base::Held => "held".into(),
        Base::Unknown => "unknown".into(),
        Base::ViolatedAt(depth) => Json::object([("violated_at_depth", depth.into())]),
    };
    let step = match found.step {
        None => "skipped",
        Some(Status::Proved) => "passed",
        Some(Status::Violated) => "failed",
        Some(Status::Unknown) => "unknown",
    };
    result(system, &found.result, &SHOWN_BY_INVARIANT).with("base", base).with("step", step)
}

fn result(system: &System, found: &InvariantResult, shown: &[Shown]) -> Json {
    Json::object([
        ("invariant", Json::from(&system.invariants[found.invariant].name)),
        ("status", found.status.word().into()),
        ("counterexample", found.counterexample.as_ref().map(|trace| counterexample(system, trace, shown)).into()),
    ])
}

/// The last call of a trace, in the format's flat form.
fn counterexample(system: &System, trace: &Trace, shown: &[Shown]) -> Json {
    let (names, last) = (&system.names, trace.calls.len());
    let (before, after) = (trace.before(last.saturating_sub(1)), trace.after(last));
    let value = |view: View, name, key: Option<&str>| {
        let expr = match key {
            Some(key) => Expr::Read(names.variable(name)?, vec![names.keyless(key)?]),
            None => names.keyless(name)?,
        };
        view.value(&expr).map(|value| Json::from(value.to_string()))
    };
    let parameter = |name: &'static str| (name.to_owned(), value(after, name, None).unwrap_or("-".into()));
    let mut entries = Vec::from(["actor", "to", "src", "amt", "dy"].map(parameter));
    for &(label, name, key, sides) in shown {
        entries.extend(
            value(before, name, key).filter(|_| sides == Sides::Both).map(|value| (format!("{label}_pre"), value)),
        );
        entries.extend(value(after, name, key).map(|value| (format!("{label}_post"), value)));
    }
    Json::object(entries)
}

fn explanation(system: &System, found: &Explanation, bounds: Bounds) -> Json {
    let entry = Json::object([
        ("invariant", Json::from(&system.invariants[found.invariant].name)),
        ("function", found.function.map(|index| &system.functions[index].name).into()),
    ]);
    let entry = match &found.meaning {
        Meaning::Reached(trace) => entry.with("meaning", "reached").with("trace", sequence(system, trace)),
        Meaning::NotInductive { helpers } => {
            entry.with("meaning", "not_inductive").with("helpers", Json::array(helpers))
        }
        Meaning::NotReached { depth } => {
            entry.with("meaning", "not_reached").with("depth", *depth).with("reentry", bounds.reentry)
        }
    };
    entry.with("failed_step", found.failed_step.as_ref().map(|trace| sequence(system, trace)))
}

fn sequence(system: &System, trace: &Trace) -> Json {
    let calls = trace::steps(system, trace);
    let calls = calls.iter().map(|step| call(step).with("changes", values(&step.changes)));
    Json::object([("start", values(&trace::start(system, trace))), ("calls", Json::array(calls))])
}

fn call(step: &Step) -> Json {
    let reentries = Json::array(step.reentries.iter().map(call));
    Json::object([
        ("function", Json::from(&step.function)),
        ("arguments", values(&step.arguments)),
        ("reentries", reentries),
    ])
}

fn values(values: &Values) -> Json {
    Json::object(values.iter().map(|(name, value)| (name, value.to_string().into())))
}
