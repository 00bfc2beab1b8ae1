//! The results of `contract`, for people.

use super::audit::Receipt;
use super::trace::{self, Step, Values};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, count, escape};
use anstyle::Style;
use surety_contract::exact::Trace;
use surety_contract::vocabulary::Word;
use surety_contract::{Bounds, Explanation, Meaning, Outcome, Status, System};

pub fn outcome(system: &System, outcome: &Outcome, bounds: Bounds, receipt: Option<&Receipt>) -> String {
    let mut text =
        String::from_iter(outcome.explanations.iter().map(|found| explanation(system, found, bounds) + "\n"));
    text += &table(system, outcome);
    for warning in &outcome.warnings {
        text += &format!("{YELLOW}warning{YELLOW:#}: {}\n", escape(&warning.message));
    }
    let (style, word) = (style(outcome.verdict), outcome.verdict.word().to_uppercase());
    let semantics = if system.is_strict() { "strict" } else { "compatible" };
    let (functions, invariants) =
        (count(system.functions.len(), "function"), count(system.invariants.len(), "invariant"));
    text += &format!(
        "{style}{word}{style:#}: {functions}, {invariants}; {}, k = {}, {semantics} semantics\n",
        system.model, system.k
    );
    if outcome.verdict == Status::Proved {
        text.extend(assumptions(system).iter().map(|assumption| format!("{DIM}  assumes {assumption}{DIM:#}\n")));
    }
    if let Some(Receipt { log, hash, .. }) = receipt {
        text += &format!("{DIM}  logged in {}, whose head is {hash}{DIM:#}\n", escape(&log.display().to_string()));
    }
    text
}

/// What narrows a proof.
pub fn assumptions(system: &System) -> Vec<&'static str> {
    let mut assumptions =
        vec!["the contract does what the binding says, and has no other way to change state", "gas never runs out"];
    if !system.is_strict() {
        assumptions.extend(["integers never overflow", "an external call runs no code"]);
    }
    assumptions
}

pub fn vocabulary(listing: &[(&str, Vec<Word>)]) -> String {
    let section = |(heading, words): &(&str, Vec<Word>)| {
        let width = words.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let rows = String::from_iter(words.iter().map(|(name, formula)| format!("  {name:width$}  {formula}\n")));
        format!("{BOLD}{heading}{BOLD:#}\n{rows}")
    };
    Vec::from_iter(listing.iter().map(section)).join("\n")
}

/// A row for each invariant, with its formula, since a name may promise more.
fn table(system: &System, outcome: &Outcome) -> String {
    let named = system.invariants.iter().filter(|invariant| invariant.name != invariant.text);
    let width = named.map(|invariant| escape(&invariant.name).chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for (index, invariant) in system.invariants.iter().enumerate() {
        let results = || outcome.results().filter(|(_, result)| result.invariant == index);
        let status = results().map(|(_, result)| result.status).max().unwrap_or(Status::Unknown);
        let (style, name) = (style(status), escape(&invariant.name));
        text += &format!("  {style}{:8}{style:#}  {name:width$}", status.word());
        if invariant.name != invariant.text {
            text += &format!("  {DIM}{}{DIM:#}", escape(&invariant.text));
        }
        let failing =
            results().filter(|(_, result)| result.status != Status::Proved).filter_map(|(function, _)| function);
        let failing = Vec::from_iter(failing.map(|function| escape(&system.functions[function].name)));
        if !failing.is_empty() {
            text += &format!("  (in {})", failing.join(", "));
        }
        text.push('\n');
    }
    text + "\n"
}

fn explanation(system: &System, found: &Explanation, bounds: Bounds) -> String {
    let name = escape(&system.invariants[found.invariant].name);
    let place =
        found.function.map(|index| format!(" in `{}`", escape(&system.functions[index].name))).unwrap_or_default();
    let meaning = match &found.meaning {
        Meaning::Reached(trace) if trace.calls.is_empty() => {
            format!("is false in the initial state\n{}", sequence(system, trace))
        }
        Meaning::Reached(trace) => {
            format!(
                "is broken by {} from the initial state\n{}",
                count(trace.calls.len(), "call"),
                sequence(system, trace)
            )
        }
        Meaning::NotInductive { helpers } if helpers.is_empty() => {
            "holds in every state that can be reached\n".to_owned()
        }
        Meaning::NotInductive { helpers } => {
            let helpers = Vec::from_iter(helpers.iter().map(|helper| format!("`{}`", escape(helper)))).join(", ");
            format!("holds in every state that can be reached, but is inductive only together with {helpers}\n")
        }
        Meaning::NotReached { depth: None } => {
            "has no proof, and the search for calls that break it is undecided\n".to_owned()
        }
        Meaning::NotReached { depth: Some(depth) } => {
            let reentry =
                if system.calls_out() { format!(", with --reentry {},", bounds.reentry) } else { String::new() };
            format!(
                "has no proof, and no sequence of up to {} from the initial state{reentry} breaks it\n",
                count(*depth, "call")
            )
        }
    };
    let failed_step = found.failed_step.as_ref().filter(|_| !matches!(found.meaning, Meaning::NotInductive { .. }));
    let failed_step = failed_step
        .map(|trace| format!("  The step fails from a state that may be out of reach:\n{}", sequence(system, trace)));
    format!("{BOLD}`{name}`{BOLD:#}{place} {meaning}{}", failed_step.unwrap_or_default())
}

fn sequence(system: &System, trace: &Trace) -> String {
    let start = trace::start(system, trace);
    let mut text =
        if start.is_empty() { String::new() } else { format!("     {DIM}start: {}{DIM:#}\n", values(&start)) };
    for (number, step) in (usize::from(trace.deployment.is_none())..).zip(trace::steps(system, trace)) {
        text += &format!("{number:3}. {}", call(&step, 1));
        if !step.changes.is_empty() {
            text += &format!("       {DIM}then {}{DIM:#}\n", values(&step.changes));
        }
    }
    text
}

fn call(step: &Step, depth: usize) -> String {
    let margin = "  ".repeat(depth);
    let within = step.reentries.iter().map(|inner| format!("     {margin}re-entered by {}", call(inner, depth + 1)));
    format!("{}({})\n{}", escape(&step.function), values(&step.arguments), String::from_iter(within))
}

fn values(values: &Values) -> String {
    Vec::from_iter(values.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
}

fn style(status: Status) -> Style {
    match status {
        Status::Proved => GREEN,
        Status::Unknown => YELLOW,
        Status::Violated => RED,
    }
}
