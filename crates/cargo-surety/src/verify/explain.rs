//! Says in words why a C program is undecided, and what a proof takes for granted.

use super::decide::Job;
use super::report::Verdict;
use crate::check::Limits;
use std::collections::HashSet;
use surety_clang::display_name;
use surety_engine::c::OBJECT_SIZE_LIMIT;
use surety_engine::{Assumption, Exploration, Gap, GapKind, Limit};

/// How many causes a reason spells out.
const MOST_CAUSES: usize = 2;

const ADVICE: Advice =
    Advice { narrow: "narrow the inputs with __CPROVER_assume", invariant: "give it a __CPROVER_loop_invariant" };

/// What to try, in the words of one language.
pub struct Advice {
    pub narrow: &'static str,
    pub invariant: &'static str,
}

/// The verdict and its reason, unless every path was followed. `doubts` are about failures that did not stand.
pub fn undecided(exploration: &Exploration, mut doubts: Vec<String>, job: &Job) -> Option<(Verdict, String)> {
    doubts.extend(job.build.remarks.iter().map(|remark| {
        format!(
            "the constant expression at {} is undefined: {}; mend it, or use --no-check",
            remark.place, remark.message
        )
    }));
    verdict_with_reason(exploration, |found| gap(found, job), doubts)
}

/// The same in any language, given how to describe a gap.
pub fn verdict_with_reason(
    exploration: &Exploration,
    describe: impl Fn(&Gap) -> String,
    doubts: Vec<String>,
) -> Option<(Verdict, String)> {
    let lacks_model = |gap: &&Gap| matches!(gap.kind, GapKind::UnknownFunction { .. } | GapKind::UnknownConstruct(_));
    let (unsupported, others): (Vec<_>, Vec<_>) = exploration.gaps.iter().partition(lacks_model);
    let verdict = if unsupported.is_empty() { Verdict::Inconclusive } else { Verdict::Unsupported };
    let mut causes: Vec<String> = Vec::new();
    for cause in unsupported.into_iter().chain(others).map(describe).chain(doubts) {
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    let more = causes.len().saturating_sub(MOST_CAUSES);
    causes.truncate(MOST_CAUSES);
    let reason = causes.join(". Also, ") + &if more > 0 { format!(" (and {more} more)") } else { String::new() };
    let hint = if exploration.missed_z3 { ". Installing z3 may help" } else { "" };
    (!causes.is_empty()).then_some((verdict, reason + hint))
}

pub fn assumptions(exploration: &Exploration, job: &Job) -> Vec<String> {
    let options = job.arguments.options();
    let mut assumed = Vec::new();
    if exploration.assumptions.contains(&Assumption::AllocationSucceeds) {
        let succeeds = if options.malloc_may_fail { "" } else { "allocation succeeds, and " };
        assumed.push(format!("{succeeds}objects are smaller than {} GiB", OBJECT_SIZE_LIMIT >> 30));
    }
    let is_shared = |assumption: &&Assumption| {
        matches!(assumption, Assumption::FixedAddresses | Assumption::Termination | Assumption::NotVacuous)
    };
    assumed.extend(
        exploration.assumptions.iter().filter(is_shared).map(|&found| crate::check::assumption(found).to_owned()),
    );
    if exploration.assumptions.contains(&Assumption::OneFloatResult) {
        assumed.push("float arithmetic rounds each operation to nearest, and gives the canonical quiet NaN".to_owned());
    }
    assumed.extend(job.build.assumptions.iter().cloned());
    assumed.extend(options.unchecked.iter().map(|kind| match &**kind {
        "overflow" => "signed arithmetic wraps".to_owned(),
        kind => format!("no `{kind}` failure happens"),
    }));
    let entry = job.program.lookup(&job.entry.symbol).filter(|_| !job.build.stubs.is_empty());
    let reached = entry.into_iter().flat_map(|entry| job.program.reachable(entry));
    let reached: HashSet<String> = reached.map(|symbol| display_name(job.program.name(symbol))).collect();
    let stubs =
        job.build.stubs.iter().filter(|(function, _)| *function != job.entry.name && reached.contains(function));
    assumed.extend(stubs.map(|(function, has_body)| {
        let evidence = if *has_body { "which has a result of its own" } else { "and there is no body to check" };
        format!("`{function}` meets its contract, {evidence}")
    }));
    assumed
}

fn gap(gap: &Gap, job: &Job) -> String {
    let (file, line) = gap.place.as_ref().map_or((&job.entry.file, job.entry.line), |place| (&place.file, place.line));
    let (at, limits) = (format!("{file}:{line}"), job.arguments.limits());
    match &gap.kind {
        GapKind::UnknownFunction { name, .. } if name.starts_with("__CPROVER_") => {
            format!("`{name}`, as it is used at {at}, has no model")
        }
        GapKind::UnknownFunction { name, .. } => format!(
            "`{}`, called at {at}, has no body and no model; add its source file, or give its declaration a contract",
            display_name(name)
        ),
        _ => common_gap(gap, &at, &ADVICE, &limits),
    }
}

/// A gap that reads alike in both languages.
pub fn common_gap(gap: &Gap, at: &str, Advice { narrow, invariant }: &Advice, limits: &Limits) -> String {
    match &gap.kind {
        GapKind::UnknownConstruct(what) => format!("the code at {at} has no model: {what}"),
        GapKind::Unconfirmed => format!("an approximation suggests a failure at {at}, but no input was found"),
        GapKind::Unwind(cap) => {
            format!("the loop at {at} reached the cap of {cap} iterations; raise --unwind, or {invariant}")
        }
        GapKind::Recursion(depth) => {
            format!("the recursion at {at} is {depth} calls deep; give the function a contract, or {narrow}")
        }
        GapKind::HugeAllocation(bytes) => format!("the code at {at} takes {bytes} bytes at once, too many to model"),
        GapKind::TooManyValues => format!("a length, address or callee at {at} takes too many values; {narrow}"),
        GapKind::Stopped { limit, iterations } => {
            let limit = match limit {
                Limit::Time => format!("the timeout of {} s", limits.time().as_secs_f64()),
                Limit::Memory => format!("the memory limit of {} MiB", limits.memory_mib()),
                Limit::Effort => "its limit of work".to_owned(),
            };
            match iterations {
                Some(turns) => {
                    format!("the search reached {limit} in the loop at {at}, after {turns} iterations; {invariant}")
                }
                None => format!("the search reached {limit} at {at}; raise it, or {narrow}"),
            }
        }
        _ => format!("the solver could not tell whether the check at {at} can fail; assert a simpler step before it"),
    }
}
