//! From one entry of a C program to its verdict.

use super::report::{Finding, Outcome, Verdict};
use super::{Arguments, explain, trace};
use std::sync::Arc;
use std::time::Instant;
use surety_clang::{Build, Choice, Clang, Entry, Replay, Replayer};
use surety_engine::c::{Event, Rules, Violation};
use surety_engine::{Exploration, Failure, Induction, Settings};
use surety_ir::{Program, Symbol};

/// Each try at induction for a slow search: the turns that it unrolls, and its effort.
const ATTEMPTS: [(u32, u64); 3] = [(1, 40_000_000), (2, 20_000_000), (6, 20_000_000)];
/// Each kind of failure is to be listed, so the search goes on for longer than for a panic.
const EFFORT_AFTER_FAILURE: u64 = 30_000_000;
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
            (None, Some(symbol)) => self.judge(&self.search(symbol, start)),
            (None, None) => self.inconclusive("internal error: its entry was not compiled; please report this".into()),
        };
        Outcome { seconds: start.elapsed().as_micros() as f64 / 1e6, ..outcome }
    }

    pub fn inconclusive(&self, reason: String) -> Outcome {
        let Entry { name, file, line, .. } = self.entry;
        Outcome { name: name.clone(), file: file.clone(), line: *line, reason: Some(reason), ..Outcome::default() }
    }

    fn search(&self, entry: Symbol, start: Instant) -> Exploration {
        let limits = self.arguments.limits();
        let settings = Settings {
            rules: Some(Rules {
                is_deductive: self.build.is_deductive,
                unchecked: self.arguments.options().unchecked,
                ..Rules::default()
            }),
            unwind: limits.unwind,
            merging: !self.arguments.no_merging,
            effort_after_failure: EFFORT_AFTER_FAILURE,
            deadline: Some(start + limits.time()),
            memory_bytes: (limits.memory_mib() as usize) << 20,
            is_user_file: Arc::new(surety_clang::is_user_file),
            ..Settings::default()
        };
        let mut proof = None;
        let exploration = surety_engine::explore_or(self.program, entry, &settings, &mut |so_far| {
            // A cap on loops asks for unrolling.
            if so_far.failures.is_empty() && limits.unwind.is_none() {
                proof = ATTEMPTS.into_iter().find_map(|attempt| self.induct(entry, &settings, attempt));
            }
            proof.is_some()
        });
        proof.unwrap_or(exploration)
    }

    fn induct(&self, entry: Symbol, settings: &Settings, (unrolled, effort): (u32, u64)) -> Option<Exploration> {
        let (settings, way) = (Settings { effort, ..settings.clone() }, Induction { any_length: false, unrolled });
        let proof = surety_engine::prove_by_induction(self.program, entry, &settings, way);
        // A loop that never ends is no contradiction, so no path need be known to return.
        proof.gaps.is_empty().then_some(Exploration { returned: proof.started, ..proof })
    }

    fn judge(&self, exploration: &Exploration) -> Outcome {
        let (violations, doubts) = self.confirm(&exploration.failures);
        let mut outcome = self.inconclusive(String::new());
        outcome.assumes = explain::assumptions(exploration, self);
        (outcome.verdict, outcome.reason) = match (violations.first(), explain::undecided(exploration, doubts, self)) {
            (Some(first), _) => {
                (outcome.witness, outcome.replayed) = (first.witness.clone(), first.replayed);
                (Verdict::Violated, None)
            }
            (None, Some((verdict, reason))) => (verdict, Some(reason)),
            (None, None) if exploration.returned => (Verdict::Proven, None),
            (None, None) => {
                let reason =
                    "no execution reaches the end: the assumptions contradict each other, or every path aborts";
                (Verdict::Vacuous, Some(reason.to_owned()))
            }
        };
        for violation in &violations {
            if !outcome.kinds.contains(&violation.kind) {
                outcome.kinds.push(violation.kind.clone());
            }
        }
        Outcome { violations, ..outcome }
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
