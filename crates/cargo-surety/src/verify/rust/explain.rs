//! Says in words why a harness is undecided, and what its proof takes for granted.

use super::decide::Job;
use crate::terminal::count;
use crate::verify::explain::{Advice, common_gap, verdict_with_reason};
use crate::verify::report::{Finding, Verdict};
use surety_engine::{Assumption, Exploration, Failure, Gap, GapKind};
use surety_rust::kani::Links;

/// What `kani::internal::unstubbed` says that it lacks.
const UNSTUBBED: &str = "a stub that cannot be applied";

pub const INITIAL_STATICS: &str = "mutable statics have their initial values";

const ADVICE: Advice =
    Advice { narrow: "narrow the inputs with kani::assume", invariant: "give it a kani::loop_invariant" };

/// The verdict and its reason, unless every path was followed. `doubts` are about failures that did not stand.
pub fn undecided(
    exploration: &Exploration,
    doubts: Vec<String>,
    links: &Links,
    job: &Job,
) -> Option<(Verdict, String)> {
    verdict_with_reason(exploration, |found| gap(found, links, job), doubts)
}

pub fn doubt(finding: &Finding, failure: &Failure) -> String {
    let Finding { location, message, .. } = finding;
    if failure.may_vary {
        format!("an approximation suggests a failure at {location} ({message}), but no input was found that shows it")
    } else {
        format!("a failure was predicted at {location} ({message}), but a native run of the witness does not show it")
    }
}

pub fn assumptions(exploration: &Exploration, links: &Links, job: &Job) -> Vec<String> {
    let is_contract = job.harness.contracts().next().is_some();
    let general = exploration.assumptions.iter().filter_map(|&assumption| match assumption {
        // A harness is a whole program, while a contract speaks of every call.
        Assumption::FirstCall => is_contract.then_some(INITIAL_STATICS),
        other => Some(crate::check::assumption(other)),
    });
    let mut assumed: Vec<_> = general.map(str::to_owned).chain(links.assumptions.iter().cloned()).collect();
    assumed.extend(job.arguments.no_check.iter().map(|kind| format!("no `{kind}` failure happens")));
    if job.arguments.kani.no_assert_contracts {
        assumed.push("the contracts of callees need no checking (--no-assert-contracts)".to_owned());
    }
    for gap in exploration.gaps.iter().filter(|_| job.arguments.kani.no_unwinding_checks) {
        if let GapKind::Unwind(cap) = gap.kind {
            assumed.push(format!(
                "the loop at {} ends within {}",
                location(gap, job),
                count(cap as usize, "iteration")
            ));
        }
    }
    assumed
}

fn gap(gap: &Gap, links: &Links, job: &Job) -> String {
    let at = location(gap, job);
    match &gap.kind {
        GapKind::UnknownFunction { name, through } => {
            let through = through.as_ref().map(|through| format!(" through `{through}`")).unwrap_or_default();
            format!("`{name}`, called at {at}{through}, has no body and no model; give it a kani::stub")
        }
        GapKind::UnknownConstruct(what) if what == UNSTUBBED => {
            format!("the call at {at} needs a generic stub, and {}", links.unstubbed.join(", and "))
        }
        GapKind::Unwind(cap) => format!(
            "the loop at {at} goes past the {} that an unwind bound of {} allows; raise the bound, \
             remove it, or use --ignore-unwind",
            count(*cap as usize, "iteration"),
            job.unwind().unwrap_or_default()
        ),
        GapKind::EndlessLoop => format!("the loop at {at} never ends for some inputs; mend it, or {}", ADVICE.narrow),
        GapKind::HugeAllocation(_) => {
            format!("{}; bound the length with kani::assume", common_gap(gap, &at, &ADVICE, &job.arguments.limits()))
        }
        _ => common_gap(gap, &at, &ADVICE, &job.arguments.limits()),
    }
}

fn location(gap: &Gap, job: &Job) -> String {
    let (file, line) = gap.place.as_ref().map_or((&job.harness.file, job.harness.line), |it| (&it.file, it.line));
    format!("{file}:{line}")
}
