//! From one harness to its verdict.

use super::c_library::{self, CLibrary};
use super::{explain, playback, witness};
use crate::verify::Arguments;
use crate::verify::report::{Cover, CoverStatus, Finding, Outcome, Verdict};
use crate::verify::search::search;
use std::time::Instant;
use surety_engine::{Assumption, Coverage, Exploration, Failure, GapKind, Language, Rules, Settings, Violation};
use surety_ir::Program;
use surety_rust::ReplayLimits;
use surety_rust::kani::{Build, Ending, Harness, Links};

/// The message of the cover that `kani::contract` puts before the body of a function under proof.
const CALLED: &str = "the function under proof is called";
/// The kinds of check that are no panics here, but that are in Kani, and that a native run makes too.
const CONTRACT_KINDS: [&str; 2] = ["precondition", "postcondition"];
/// A native run makes these too.
const LOOP_KINDS: [&str; 3] = ["invariant-base", "invariant-step", "decreases"];
const UNREACHABLE: &str = "entered unreachable code";
const MOST_REPLAYS: usize = 8;

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub build: &'a Build,
    /// For harnesses in which no function takes another's place.
    pub program: &'a Program,
    pub c: &'a CLibrary,
    pub harness: &'a Harness,
}

/// The failures of a search, sorted by what a native run makes of them.
#[derive(Default)]
struct Confirmed {
    findings: Vec<Finding>,
    /// The panics of a harness that should panic.
    expected: Vec<Finding>,
    /// Whether one of those needs no state that only a contract allows.
    has_real_panic: bool,
    /// What speaks against each of the others.
    doubts: Vec<String>,
}

impl Job<'_> {
    pub fn decide(&self) -> Outcome {
        let start = Instant::now();
        let links = self.build.link(self.harness, !self.arguments.kani.no_assert_contracts);
        let outcome = match self.c.unsupported.clone().map_or(links, Err) {
            Ok(links) => self.decide_linked(&links),
            Err(why) => Outcome { verdict: Verdict::Unsupported, ..self.inconclusive(why) },
        };
        Outcome { seconds: start.elapsed().as_micros() as f64 / 1e6, ..outcome }
    }

    pub fn inconclusive(&self, reason: String) -> Outcome {
        let Harness { name, file, line, should_panic, .. } = self.harness.clone();
        Outcome { name, file, line, should_panic, reason: Some(reason), ..Outcome::default() }
    }

    /// As in Kani, it is one more than the most iterations of a loop.
    pub fn unwind(&self) -> Option<u32> {
        let kani = &self.arguments.kani;
        self.arguments.unwind.or(self.harness.unwind).or(kani.default_unwind).filter(|_| !kani.ignore_unwind)
    }

    fn decide_linked(&self, links: &Links) -> Outcome {
        let own = (!links.redirects.is_empty()).then(|| {
            Program::checked(self.build.modules.clone(), surety_engine::keeps_call).redirecting(links.redirects.clone())
        });
        let program = own.as_ref().unwrap_or(self.program);
        let entry = program.lookup(&self.harness.symbol).expect("the harness was read from these modules");
        let mut settings = self.settings();
        let exploration = search(program, entry, &settings);
        let has_statics = exploration.assumptions.contains(&Assumption::FirstCall);
        let outcome = self.judge(exploration, links);
        let is_safe = matches!(outcome.verdict, Verdict::Proven | Verdict::Vacuous) && !self.harness.should_panic;
        if !is_safe || !has_statics || self.harness.contracts().next().is_none() {
            return outcome;
        }
        // A contract speaks of every call, and not just the first.
        settings.rules.iter_mut().for_each(|rules| rules.arbitrary_statics = Build::plain_statics(program));
        self.judge_later_calls(surety_engine::explore(program, entry, &settings), links).unwrap_or(outcome)
    }

    /// The outcome with any bytes in the statics, if that is plain. Those may be no value of a static's type, so a
    /// failure that is about validity says nothing.
    fn judge_later_calls(&self, mut exploration: Exploration, links: &Links) -> Option<Outcome> {
        let is_telling = |violation: &Violation| {
            (is_panic(violation) || violation.check.kind == "frame-write")
                && !violation.check.message.contains(UNREACHABLE)
        };
        let count = exploration.failures.len();
        exploration.failures.retain(|failure| failure.violation.as_ref().is_some_and(is_telling));
        let is_whole = exploration.failures.len() == count;
        let mut outcome = self.judge(exploration, links);
        for assumption in outcome.assumes.iter_mut().filter(|it| *it == explain::INITIAL_STATICS) {
            *assumption = "statics that hold pointers, and thread-local ones, have their initial values".to_owned();
        }
        for finding in &mut outcome.violations {
            finding.not_replayed = Some("it needs other values in mutable statics than their initial ones".to_owned());
        }
        (outcome.verdict == Verdict::Violated || outcome.verdict == Verdict::Proven && is_whole).then_some(outcome)
    }

    fn settings(&self) -> Settings {
        let usual = self.arguments.settings();
        let (is_rust, is_c) = (self.build.is_user_file(), self.c.is_user_file());
        Settings {
            rules: Some(Rules {
                language: Language::Rust,
                is_deductive: self.c.is_deductive,
                unchecked: self.arguments.no_check.clone(),
                ..Rules::default()
            }),
            unwind: self.unwind().map(|bound| bound.saturating_sub(1)),
            // Where a panic is expected, the verdict still needs every path.
            effort_after_failure: if self.harness.should_panic { u64::MAX } else { usual.effort_after_failure },
            is_user_file: std::sync::Arc::new(move |file| is_rust(file) || is_c(file)),
            ..usual
        }
    }

    fn judge(&self, mut exploration: Exploration, links: &Links) -> Outcome {
        let mut outcome = self.inconclusive(String::new());
        outcome.assumes = explain::assumptions(&exploration, links, self);
        if self.arguments.verbose {
            outcome.invariants = crate::report::Invariant::all_of(&exploration);
        }
        outcome.assumes.extend(self.c.assumptions.iter().cloned());
        if self.arguments.kani.no_unwinding_checks {
            exploration.gaps.retain(|gap| !matches!(gap.kind, GapKind::Unwind(_)));
        }
        outcome.covers = exploration.covers.iter().filter(|cover| cover.message != CALLED).map(cover).collect();
        let Confirmed { mut findings, expected, has_real_panic, doubts } = self.confirm(&exploration.failures, links);
        if !expected.is_empty() && !has_real_panic {
            outcome.assumes.push("a real run reaches the state, allowed by a contract, in which it panics".to_owned());
        }
        let undecided = explain::undecided(&exploration, doubts, links, self);
        let is_whole = undecided.is_none() && exploration.returned;
        if self.harness.should_panic && is_whole && expected.is_empty() && findings.is_empty() {
            findings.push(witness::missing_panic(self));
        }
        (outcome.verdict, outcome.reason) = match undecided {
            _ if !findings.is_empty() => (Verdict::Violated, None),
            Some((verdict, reason)) => (verdict, Some(reason)),
            None if !expected.is_empty() => (Verdict::Proven, Some("it can panic, as it should".to_owned())),
            None => self.judge_safe(&exploration),
        };
        if let Some(example) = expected.first() {
            (outcome.witness, outcome.replayed) = (example.witness.clone(), example.replayed);
        }
        outcome.with_violations(findings).certified(&exploration, self.arguments.limits().time())
    }

    /// The verdict where every path was followed, and none fails.
    fn judge_safe(&self, exploration: &Exploration) -> (Verdict, Option<String>) {
        let mut calls = exploration.covers.iter().filter(|cover| cover.message == CALLED);
        let may_be_called = calls.any(|cover| matches!(cover.coverage, Coverage::Satisfied | Coverage::Undetermined));
        let reason = match self.harness.contracts().next() {
            Some(function) if !may_be_called => format!("no execution calls `{function}` with its precondition true"),
            _ if !exploration.returned && exploration.assumptions.contains(&Assumption::Termination) => {
                "no execution reaches the end: the assumptions contradict each other, or a loop never ends".into()
            }
            _ if !exploration.returned => "no execution reaches the end: the assumptions contradict each other".into(),
            _ => return (Verdict::Proven, None),
        };
        (Verdict::Vacuous, Some(reason))
    }

    fn confirm(&self, failures: &[Failure], links: &Links) -> Confirmed {
        let (mut confirmed, mut replays) = (Confirmed::default(), 0);
        let limits = ReplayLimits {
            memory_bytes: u64::from(self.arguments.limits().memory_mib()) << 20,
            ..ReplayLimits::default()
        };
        for failure in failures {
            let Some(violation) = &failure.violation else {
                confirmed.doubts.push("a failure of no known kind was found; please report this".to_owned());
                continue;
            };
            let ending = match self.obstacle(violation) {
                Some(why) => Ending::Unable(why.to_owned()),
                None if replays == MOST_REPLAYS => Ending::Unable(format!("only the first {MOST_REPLAYS} are run")),
                None => {
                    replays += 1;
                    self.build.replay(self.harness, links, &failure.tape, limits)
                }
            };
            let mut finding = witness::finding(failure, violation, &ending, self);
            if self.arguments.kani.concrete_playback.is_some() && !violation.is_summarised() {
                finding.test = Some(playback::test(self.harness, &finding, &witness::values(violation)));
            }
            if ending == Ending::Passed || failure.may_vary && !finding.replayed {
                confirmed.doubts.push(explain::doubt(&finding, failure));
            } else if self.harness.should_panic && is_panic(violation) {
                confirmed.has_real_panic |= !violation.is_summarised();
                confirmed.expected.push(finding);
            } else {
                confirmed.findings.push(finding);
            }
        }
        confirmed.findings.sort_by_key(|finding| !finding.replayed);
        confirmed
    }

    /// Why the witness is not to be run natively.
    fn obstacle(&self, violation: &Violation) -> Option<&'static str> {
        if violation.is_summarised() {
            Some("the trace passes through a state that a contract allows, which no real run need reach")
        } else if c_library::needs_memory(violation) {
            Some("it needs certain bytes in C's uninitialised memory")
        } else if !is_panic(violation)
            && !c_library::is_tested(violation)
            && !LOOP_KINDS.contains(&&*violation.check.kind)
        {
            Some("a native run has no such check")
        } else {
            self.arguments.no_replay.then_some("--no-replay was given")
        }
    }
}

fn is_panic(violation: &Violation) -> bool {
    violation.check.is_panic || CONTRACT_KINDS.contains(&&*violation.check.kind)
}

fn cover(cover: &surety_engine::Cover) -> Cover {
    let status = match cover.coverage {
        Coverage::Satisfied => CoverStatus::Satisfied,
        Coverage::Unsatisfiable => CoverStatus::Unsatisfiable,
        Coverage::Unreached => CoverStatus::Unreachable,
        Coverage::Undetermined => CoverStatus::Undetermined,
    };
    let location = cover.place.as_ref().map(|place| format!("{}:{}", place.file, place.line));
    Cover { message: cover.message.clone(), location, status }
}
