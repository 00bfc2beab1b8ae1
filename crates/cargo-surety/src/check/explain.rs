//! Says in words why a search is not whole, and what a proof takes for granted.

use super::arguments::Limits;
use super::decide::lacks_a_model;
use super::search::{Fault, Round};
use surety_engine::{Assumption, Gap, GapKind, Limit, Place};
use surety_rust::Replay;

/// How many causes a reason spells out.
const MOST_CAUSES: usize = 2;

/// Why `round` proves nothing. `function` stands in for a place that the engine does not give.
pub fn reason(round: &Round, faults: &[Fault], function: &Place, limits: &Limits) -> String {
    let at = |place: &Option<Place>| {
        let place = place.as_ref().unwrap_or(function);
        format!("{}:{}", place.file, place.line)
    };
    let (unsupported, others): (Vec<_>, Vec<_>) = round.exploration.gaps.iter().partition(|g| lacks_a_model(&g.kind));
    let gap = |found: &Gap| gap(&found.kind, &at(&found.place), limits);
    let faults = faults.iter().map(|found| fault(&found.replay, &at(&found.place)));
    let mut causes = Vec::new();
    for cause in unsupported.into_iter().map(gap).chain(faults).chain(others.into_iter().map(gap)) {
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    let reason = match causes.len() {
        0 if !round.exploration.started => format!(
            "no input within the bounds meets the preconditions and can be built, so a proof of the function at {} \
             would be vacuous; weaken --assume, or raise --bound or --str-bound",
            at(&None)
        ),
        0 if !round.exploration.returned => format!("no path through the function at {} returns", at(&None)),
        0 => gap(&Gap { kind: GapKind::Stopped { limit: Limit::Time, iterations: None }, place: None }),
        1..=MOST_CAUSES => causes.join(". Also, "),
        all => format!("{} (and {} more)", causes[..MOST_CAUSES].join(". Also, "), all - MOST_CAUSES),
    };
    let hint = ". Z3 may settle it: install `z3` (Debian's package, or Python's `z3-solver`) on the PATH";
    if round.exploration.missed_z3 { reason + hint } else { reason }
}

pub fn assumption(assumption: Assumption) -> &'static str {
    match assumption {
        Assumption::AllocationSucceeds => "allocation succeeds",
        Assumption::FixedAddresses => "objects lie at one fixed set of addresses",
        Assumption::FirstCall => "first call: mutable statics and thread-locals hold their initial values",
        Assumption::HashOrder => "hash tables iterate in one order, and `Hash` agrees with `Eq`",
        Assumption::Termination => "loops end: termination is not shown",
        Assumption::NotVacuous => "any assumptions can be met: no run to the end was found",
        Assumption::LoopsKeepValuesValid => {
            "what a loop with a contract may write is initialised and valid for its type"
        }
        Assumption::OneFloatResult => {
            "nothing depends on what Rust leaves open in float arithmetic, such as the sign of a NaN"
        }
        Assumption::PrintingSucceeds => "printing succeeds",
        Assumption::BaselineProcessor => "the processor has only the features that the code was compiled for",
    }
}

pub fn gap(kind: &GapKind, at: &str, limits: &Limits) -> String {
    const MOVE_OUT: &str = "move the logic into a function that does without it";
    const NARROW: &str = "narrow the inputs with --assume";
    match kind {
        GapKind::UnknownFunction { name, through: Some(through) } if through != name => {
            format!("the call to `{through}` at {at} reaches `{name}`, which has no model; {MOVE_OUT}")
        }
        GapKind::UnknownFunction { name, .. } => format!("the call to `{name}` at {at} has no model; {MOVE_OUT}"),
        GapKind::UnknownConstruct(what) => format!("the code at {at} has no model: {what}; {MOVE_OUT}"),
        GapKind::Exit(how) => format!("the process ends at {at} through `{how}`, which has no model; {MOVE_OUT}"),
        GapKind::UndefinedBehaviour(what) => {
            format!("undefined behaviour at {at}: {what}; mend it, or state the precondition with --assume")
        }
        GapKind::Unwind(cap) => {
            format!("the loop at {at} reached the cap of {cap} iterations; raise or drop --unwind and --str-unwind")
        }
        GapKind::NotInductive => format!("no invariant was found that proves the loop at {at} safe; {NARROW}"),
        GapKind::EndlessLoop => format!("the loop at {at} never ends for some inputs; mend it, or {NARROW}"),
        GapKind::Recursion(depth) => {
            format!("the recursion at {at} is {depth} calls deep and may overflow the stack; limit it, or {NARROW}")
        }
        GapKind::HugeAllocation(bytes) => {
            format!("the allocation at {at} can take {bytes} bytes, too many to model; limit its size, or {NARROW}")
        }
        GapKind::TooManyValues => {
            format!("a length, address or callee at {at} takes too many values to try each; {NARROW}")
        }
        GapKind::HardQuery => {
            format!("the solver could not answer the query of whether the check at {at} can fail; {NARROW}")
        }
        GapKind::Unconfirmed => {
            format!("an approximation suggests a panic at {at}, but no input was found that reaches it; {NARROW}")
        }
        GapKind::Stopped { limit, iterations } => {
            let (limit, raise) = match limit {
                Limit::Time => (format!("the timeout of {} s", limits.time().as_secs_f64()), "raise --timeout, "),
                Limit::Memory => (format!("the memory limit of {} MiB", limits.memory_mib()), "raise --memory, "),
                Limit::Effort => ("its limit of work".to_owned(), ""),
            };
            let place = match iterations {
                Some(iterations) => format!("in the loop at {at}, after {iterations} iterations"),
                None => format!("at {at}"),
            };
            format!("the search reached {limit} {place}; {raise}lower --bound or --str-bound, or {NARROW}")
        }
    }
}

fn fault(replay: &Replay, at: &str) -> String {
    let outcome = match replay {
        Replay::Failed(why) => return format!("a panic was found at {at}, but its witness could not be run: {why}"),
        Replay::TimedOut => return format!("a panic was found at {at}, but its witness ran out of time natively"),
        Replay::Aborted(why) => format!("died with no panic ({why})"),
        Replay::Rejected => "was refused by a precondition or constructor".to_owned(),
        Replay::Returned | Replay::Panicked(_) => "returned".to_owned(),
    };
    format!("engine fault: a panic was predicted at {at}, but natively the witness {outcome}; please report this")
}
