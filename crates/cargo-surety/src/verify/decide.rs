//! From one entry of a C program to its verdict.

use super::report::{Finding, Outcome, Verdict};
use super::search::search;
use super::{Arguments, explain, trace};
use std::sync::Arc;
use std::time::Instant;
use surety_clang::{Build, Choice, Clang, Entry, Replay, Replayer};
use surety_engine::c::{Event, Rules, Violation};
use surety_engine::{Exploration, Failure, Settings};
use surety_ir::{Program, Symbol};

const MOST_REPLAYS: usize = 8;

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub clang: &'a Clang,
    pub program: &'a Program,
    pub build: &'a Build<'a>,
    pub entry: &'a Entry,
}

impl Job<'_> {
    pub fn decide(&self) -> Outcome {
        let start = Instant::now();
        let outcome = match (&self.build.unsupported, self.program.lookup(&self.entry.symbol)) {
            (Some(why), _) => Outcome { verdict: Verdict::Unsupported, ..self.inconclusive(why.clone()) },
            (None, Some(symbol)) => self.judge(&self.search(symbol)),
            (None, None) => self.inconclusive("internal error: its entry was not compiled; please report this".into()),
        };
        Outcome { seconds: start.elapsed().as_micros() as f64 / 1e6, ..outcome }
    }

    pub fn inconclusive(&self, reason: String) -> Outcome {
        let Entry { name, file, line, .. } = self.entry;
        Outcome { name: name.clone(), file: file.clone(), line: *line, reason: Some(reason), ..Outcome::default() }
    }

    fn search(&self, entry: Symbol) -> Exploration {
        let unchecked = self.arguments.options().unchecked;
        let settings = Settings {
            rules: Some(Rules { is_deductive: self.build.is_deductive, unchecked, ..Rules::default() }),
            is_user_file: Arc::new(surety_clang::is_user_file),
            ..self.arguments.settings()
        };
        search(self.program, entry, &settings)
    }

    fn judge(&self, exploration: &Exploration) -> Outcome {
        let (violations, doubts) = self.confirm(&exploration.failures);
        let mut outcome = self.inconclusive(String::new());
        outcome.assumes = explain::assumptions(exploration, self);
        if self.arguments.verbose {
            outcome.invariants = crate::report::Invariant::all_of(exploration);
        }
        (outcome.verdict, outcome.reason) = match (violations.first(), explain::undecided(exploration, doubts, self)) {
            (Some(_), _) => (Verdict::Violated, None),
            (None, Some((verdict, reason))) => (verdict, Some(reason)),
            (None, None) if exploration.returned => (Verdict::Proven, None),
            (None, None) => {
                let reason =
                    "no execution reaches the end: the assumptions contradict each other, or every path aborts";
                (Verdict::Vacuous, Some(reason.to_owned()))
            }
        };
        outcome.with_violations(violations).certified(exploration, self.arguments.limits().time())
    }

    /// The failures that stand, those that a native run showed first, and what speaks against each of the others.
    fn confirm(&self, failures: &[Failure]) -> (Vec<Finding>, Vec<String>) {
        let failures: Vec<_> =
            failures.iter().filter_map(|failure| Some((failure, failure.violation.as_ref()?))).collect();
        let runnable = failures.iter().filter(|(_, violation)| self.obstacle(violation).is_none());
        let kinds: Vec<_> = runnable.map(|(_, violation)| &*violation.check.kind).collect();
        let replayer = std::cell::LazyCell::new(|| Replayer::new(self.clang, self.build, self.entry, &kinds));
        let (mut findings, mut doubts, mut replays) = (Vec::new(), Vec::new(), 0);
        for (failure, violation) in failures {
            let replay = match self.obstacle(violation) {
                Some(why) => Replay::Unable(why.to_owned()),
                None if replays == MOST_REPLAYS => Replay::Unable(format!("only the first {MOST_REPLAYS} are run")),
                None => {
                    replays += 1;
                    replay(&replayer, violation)
                }
            };
            let finding = trace::finding(failure, violation, self, &replay);
            match replay {
                Replay::Confirmed => findings.push(finding),
                _ if failure.may_vary => doubts.push(format!(
                    "an approximation of a mathematical function suggests a failure at {}, but no input was found",
                    finding.location
                )),
                Replay::Unable(_) => findings.push(finding),
                Replay::Refuted => doubts.push(format!(
                    "a failure was predicted at {} ({}), but a native run of the witness does not show it; the \
                     program may depend on addresses or on the C library",
                    finding.location, finding.message
                )),
            }
        }
        findings.sort_by_key(|finding| !finding.replayed);
        (findings, doubts)
    }

    /// Why the witness is not to be run natively.
    fn obstacle(&self, violation: &Violation) -> Option<&'static str> {
        if violation.events.iter().any(|event| matches!(event, Event::Summary { .. })) {
            Some("the trace passes through a state that a contract allows, which no real run need reach")
        } else if !Replayer::can_show(&violation.check.kind) {
            Some("a native run has no such check")
        } else {
            self.arguments.no_replay.then_some("--no-replay was given")
        }
    }
}

fn replay(replayer: &Result<Replayer, surety_clang::Error>, violation: &Violation) -> Replay {
    let choice = |event: &Event| match event {
        Event::Input { value, .. } => Some(Choice::Scalar(*value)),
        Event::Memory { bytes, .. } => Some(Choice::Memory(bytes.clone())),
        _ => None,
    };
    let choices: Vec<_> = violation.events.iter().filter_map(choice).collect();
    let ran = replayer.as_ref().map(|replayer| replayer.run(&choices, &violation.check.kind, &violation.check.message));
    let unable = |error: &surety_clang::Error| {
        let error = error.to_string().lines().take(2).collect::<Vec<_>>().join(" ");
        Replay::Unable(format!("{error}; see `surety doctor`"))
    };
    ran.map_or_else(unable, |ran| ran.unwrap_or_else(|error| unable(&error)))
}
