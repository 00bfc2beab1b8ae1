//! The check of one function: from its harnesses to its entry in the report.

use super::arguments::Limits;
use super::decide::{self, Decision};
use super::documented::Admits;
use super::explain;
use super::inputs::Unit;
use super::search::{Found, Reproduced, Round, Search};
use crate::certificate::Certificate;
use crate::files;
use crate::report::{Bounds, FullRange, FunctionResult, Panic, PanicKind, Site, Statistics, Verdict};
use std::time::{Duration, Instant};
use surety_engine::{Place, Settings};
use surety_rust::{Function, Harness, Replay, ReplayLimits};

/// How many lines on each side of a site an excerpt has.
const CONTEXT_LINES: u32 = 2;

const INSTANTIATIONS: &str = "generics have the instantiations that are named";
const PRIVATE_BOUNDS: &str = "the bounds hold for what private fields contain, too";

pub struct Job<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    pub limits: Limits,
    /// Whether the harnesses assert a postcondition.
    pub proves: bool,
    pub merging: bool,
    pub certifies: bool,
}

/// A result, with what tells whether it can be stored.
pub struct Checked {
    pub result: FunctionResult,
    pub ran_out_of_time: bool,
    pub missed_z3: bool,
    /// Whether a witness failed to replay or a certificate is not complete, which may be the machine's doing.
    pub faulty: bool,
}

impl Job<'_> {
    /// Checks each harness in its share of the time. The worst verdict is the function's.
    pub fn check(&self, harnesses: &[Harness]) -> Checked {
        let mut time_left = self.limits.time();
        let mut parts = Vec::new();
        for (done, harness) in harnesses.iter().enumerate() {
            let share = |time: Duration, among: usize| time / among as u32;
            let deep = self.limits.deep.map(|deep| share(deep.0, harnesses.len()));
            let part = self.check_harness(harness, share(time_left, harnesses.len() - done), deep);
            let spent = part.result.statistics.map_or(0.0, |statistics| statistics.explore_seconds);
            let searching_deep = deep.unwrap_or_default();
            time_left = time_left.saturating_sub(Duration::from_secs_f64(spent).saturating_sub(searching_deep));
            parts.push(part);
        }
        parts.sort_by_key(|part| {
            std::cmp::Reverse((part.result.verdict, part.result.full_range.as_ref().map(|f| f.verdict)))
        });
        let mut checked = parts.into_iter().reduce(absorb).expect("a plan has a harness").heeding_certificate();

        let result = &mut checked.result;
        let labels: Vec<_> = harnesses.iter().filter_map(|harness| harness.label.as_deref()).collect();
        if result.verdict.is_proof() && !labels.is_empty() {
            result.instantiation = Some(labels.join("; "));
            result.assumes.push(INSTANTIATIONS.to_owned());
        }
        if !result.verdict.is_proof() {
            result.unapproached.clear();
        }
        result.witness = result.panics.first().map(|panic| panic.witness.clone()).unwrap_or_default();
        extend_unique(&mut result.checks, result.panics.iter().map(|panic| panic.message.clone()), String::clone);
        checked
    }

    /// A proof of an unsupported function for more inputs than any caller can give it, if one is quickly found.
    pub fn attempt(&self) -> Option<FunctionResult> {
        let attempts = &self.function.attempts;
        let time = self.limits.time().checked_div(4 * attempts.len() as u32)?;
        let proofs = attempts.iter().map(|attempt| self.prove_any_state(attempt, time));
        let mut result = proofs.collect::<Option<Vec<_>>>()?.into_iter().reduce(absorb)?.heeding_certificate().result;
        let labels: Vec<_> = attempts.iter().filter_map(|attempt| attempt.label.as_deref()).collect();
        result.instantiation = (!labels.is_empty()).then(|| labels.join("; "));
        result.assumes.extend(result.instantiation.as_ref().map(|_| INSTANTIATIONS.to_owned()));
        result.assumes.extend(result.bounds.map(|_| PRIVATE_BOUNDS.to_owned()));
        Some(result)
    }

    /// A result with nothing but a verdict and its reason.
    pub fn plain_result(&self, verdict: Verdict, reason: Option<String>) -> FunctionResult {
        FunctionResult {
            name: self.function.name.clone(),
            verdict,
            file: self.function.file.clone(),
            line: self.function.line,
            path: self.path_of(&self.function.file),
            checks: Vec::new(),
            witness: Vec::new(),
            panics: Vec::new(),
            bounds: None,
            assumes: Vec::new(),
            reason,
            seconds: 0.0,
            instantiation: None,
            unapproached: Vec::new(),
            full_range: None,
            notes: Vec::new(),
            invariants: Vec::new(),
            certificate: None,
            baselined: false,
            cached: false,
            statistics: None,
        }
    }

    /// A file of the crate, as seen from the current folder.
    pub fn path_of(&self, file: &str) -> String {
        files::shorten(&self.unit.build.source_path(file)).to_string_lossy().into_owned()
    }

    /// A proof for any state of the private fields stands in where building those states is too much to explore.
    fn check_harness(&self, harness: &Harness, time: Duration, deep: Option<Duration>) -> Checked {
        let twin = self.unit.build.any_state(harness).filter(|_| !self.proves);
        let mut proof = twin.and_then(|twin| self.prove_any_state(twin, time / 4));
        if let Some(proof) = proof.take_if(|proof| proof.result.bounds.is_none()) {
            return proof;
        }
        // Real values may be larger than the bounds let filled ones be, so they are searched too.
        let replay_limits =
            ReplayLimits { memory_bytes: self.limits.memory_bytes().max(1 << 30), ..ReplayLimits::default() };
        let replay = |tape: &[u128]| self.unit.build.replay(harness, tape, replay_limits);
        let built = self.search(harness, if proof.is_some() { time / 4 } else { time }, deep, &replay, |search| {
            if self.proves { self.prove(search) } else { self.find_panics(search) }
        });
        let is_cut_short =
            built.result.verdict == Verdict::Inconclusive && built.result.panics.is_empty() && !built.faulty;
        match proof {
            Some(mut proof) if is_cut_short => {
                proof.result.assumes.push(PRIVATE_BOUNDS.to_owned());
                Checked { ran_out_of_time: built.ran_out_of_time, missed_z3: built.missed_z3, ..proof }
            }
            _ => built,
        }
    }

    /// A state that no caller could make is never run, and a panic in one means nothing.
    fn prove_any_state(&self, harness: &Harness, time: Duration) -> Option<Checked> {
        let attempt = self.search(harness, time, None, &|_| Replay::Rejected, |search| {
            let decision = decide::quick_proof(search);
            self.describe(&decision, &search.found)
        });
        attempt.result.verdict.is_proof().then_some(attempt)
    }

    fn search(
        &self,
        harness: &Harness,
        time: Duration,
        deep: Option<Duration>,
        replay: &dyn Fn(&[u128]) -> Replay,
        decide: impl FnOnce(&mut Search) -> FunctionResult,
    ) -> Checked {
        let Some(entry) = self.unit.program.lookup(&harness.symbol) else {
            let reason =
                format!("internal error: the harness `{}` is not in the IR; please report this", harness.symbol);
            let result = self.plain_result(Verdict::Inconclusive, Some(reason));
            return Checked { result, ran_out_of_time: false, missed_z3: false, faulty: true };
        };
        let admits = self.function.documentation.iter().map(|text| Admits::read(text)).max();
        let mut search = Search {
            program: &self.unit.program,
            entry,
            replay,
            settings: self.settings(Instant::now() + time),
            admits: admits.filter(|_| !self.proves).unwrap_or(Admits::Nothing),
            deep,
            bounds_given: self.limits.bound.is_some() || self.limits.str_bound.is_some(),
            depth_given: self.limits.depth.is_some(),
            found: Found::default(),
        };
        let mut result = decide(&mut search);
        result.assumes.extend(harness.assumes.iter().cloned());
        result.notes.extend(harness.unapplied.iter().map(|why| format!("not assumed: {why}")));
        result.instantiation = harness.label.clone();
        result.statistics = Some(search.found.statistics);
        let Found { ran_out_of_time, missed_z3, faults, .. } = search.found;
        Checked { result, ran_out_of_time, missed_z3, faulty: !faults.is_empty() }
    }

    fn find_panics(&self, search: &mut Search) -> FunctionResult {
        let decision = decide::panic_freedom(search);
        let found = &search.found;
        let mut result = self.describe(&decision, found);
        result.panics = found.panics.iter().map(|found| self.panic(found, found.kind)).collect();
        result.panics.sort_by_key(|panic| (std::cmp::Reverse(panic.kind), panic.site.line));
        if let (Some(reason), Some(overflow)) = (&mut result.reason, result.panics.first()) {
            let at = &overflow.site.location;
            *reason = format!("it overflows at {at} with large integers, and small ones are not proved safe: {reason}");
        }
        if decision.verdict == Verdict::Documented && !decision.basis.complete && !search.admits.covers(true) {
            let reason = self.reason(&decision.basis, found);
            result.notes.push(format!("an undocumented overflow is not ruled out: {reason}"));
        }
        result
    }

    fn prove(&self, search: &mut Search) -> FunctionResult {
        let [small, full] = decide::property(search);
        let found = &search.found;
        let mut result = self.describe(&small, found);
        let violations = found.panics.iter().filter(|found| found.small_integers);
        result.panics = violations.map(|found| self.panic(found, PanicKind::Bug)).collect();
        if small.verdict == Verdict::Proven && full.verdict != Verdict::Proven {
            result.assumes.push("integer inputs lie in -1000..=1000".to_owned());
        }
        let violation = result.panics.first().cloned();
        let violation = violation.or(found.panics.first().map(|found| self.panic(found, PanicKind::Bug)));
        result.full_range = Some(match violation {
            Some(Panic { witness, call, message, .. }) => {
                FullRange { verdict: full.verdict, witness, call: Some(call), reason: Some(message) }
            }
            None => {
                let reason = full.verdict.is_undecided().then(|| self.reason(&full.basis, found));
                FullRange { verdict: full.verdict, witness: Vec::new(), call: None, reason }
            }
        });
        result
    }

    fn describe(&self, decision: &Decision, found: &Found) -> FunctionResult {
        let Round { exploration, bounds, .. } = &decision.basis;
        let bounded_by = exploration.bounded_by;
        let bounds = Bounds {
            elements: bounded_by.elements.then_some(bounds.elements),
            string_bytes: bounded_by.string_bytes.then_some(bounds.string_bytes),
            depth: bounded_by.depth.then_some(bounds.depth),
        };
        let bounds = Some(bounds).filter(|bounds| *bounds != Bounds::default());
        let reason = decision.verdict.is_undecided().then(|| self.reason(&decision.basis, found));
        let mut result = FunctionResult { bounds, ..self.plain_result(decision.verdict, reason) };
        if decision.verdict.is_proof() || decision.verdict == Verdict::Unguarded {
            result.assumes =
                exploration.assumptions.iter().map(|&taken| explain::assumption(taken).to_owned()).collect();
            result.invariants = crate::report::Invariant::all_of(exploration);
            result.certificate = Certificate::of(exploration, self.limits.time());
        }
        if decision.verdict.is_proof() && bounds.is_some() {
            let sites = exploration.unapproached.iter().map(|place| self.site(place));
            extend_unique(&mut result.unapproached, sites, |site| site.location.clone());
        }
        result
    }

    fn panic(&self, found: &Reproduced, kind: PanicKind) -> Panic {
        let native = &found.panic;
        let natively_at = Place { file: native.file.clone(), line: native.line, column: native.column };
        let in_function = native.kind == surety_rust::PanicKind::Function;
        let natively_at = Some(natively_at).filter(|place| in_function && (self.unit.build.is_user_file)(&place.file));
        let place = found.place.clone().or(natively_at).unwrap_or_else(|| self.own_place());
        let message = match native.kind {
            surety_rust::PanicKind::Function => native.message.clone(),
            surety_rust::PanicKind::PostconditionFalse => "the property is false".to_owned(),
            surety_rust::PanicKind::InPostcondition => format!("the property itself panics: {}", native.message),
        };
        Panic {
            message,
            kind,
            call: native.call.clone(),
            witness: native.witness(),
            site: self.site(&place),
            baselined: false,
        }
    }

    fn site(&self, place: &Place) -> Site {
        let text = files::read(&self.unit.build.source_path(&place.file)).unwrap_or_default();
        let excerpt_line = place.line.saturating_sub(CONTEXT_LINES).max(1);
        let lines = (1..).zip(text.lines()).skip(excerpt_line as usize - 1);
        let lines = lines.take_while(|(number, _)| *number <= place.line + CONTEXT_LINES);
        Site {
            location: format!("{}:{}", place.file, place.line),
            path: self.path_of(&place.file),
            line: place.line,
            column: place.column,
            excerpt: lines.map(|(_, line)| line.to_owned()).collect(),
            excerpt_line,
        }
    }

    fn reason(&self, round: &Round, found: &Found) -> String {
        explain::reason(round, &found.faults, &self.own_place(), &self.limits)
    }

    fn settings(&self, deadline: Instant) -> Settings {
        Settings {
            merging: self.merging,
            keeps_evidence: self.certifies,
            is_user_file: self.unit.build.is_user_file.clone(),
            ..self.limits.settings(deadline)
        }
    }

    fn own_place(&self) -> Place {
        Place { file: self.function.file.clone(), line: self.function.line, column: 1 }
    }
}

impl Checked {
    /// Withdraws a proof that failed its check.
    fn heeding_certificate(mut self) -> Checked {
        let result = &mut self.result;
        let rests_on_proof = result.verdict.is_proof() || result.verdict == Verdict::Unguarded;
        result.certificate = result.certificate.take().filter(|_| rests_on_proof);
        self.faulty |= result.certificate.as_ref().is_some_and(|certificate| !certificate.complete);
        if let Some(objection) = result.certificate.as_ref().and_then(Certificate::objection) {
            (result.verdict, result.reason) = (Verdict::Inconclusive, Some(objection));
            result.full_range.take_if(|full| full.verdict.is_proof());
            result.assumes.clear();
        }
        self
    }
}

/// Adds what another instantiation showed to the result of a worse one.
fn absorb(mut worst: Checked, other: Checked) -> Checked {
    worst.ran_out_of_time |= other.ran_out_of_time;
    worst.missed_z3 |= other.missed_z3;
    worst.faulty |= other.faulty;
    let (result, other) = (&mut worst.result, other.result);
    if let (true, Some(types), Some(reason)) = (other.verdict.is_undecided(), &other.instantiation, &other.reason)
        && result.reason.as_ref() != Some(reason)
    {
        result.notes.push(format!("undecided with {types}: {reason}"));
    }
    result.certificate = result.certificate.take().into_iter().chain(other.certificate).reduce(Certificate::plus);
    result.bounds = result.bounds.into_iter().chain(other.bounds).reduce(Bounds::meet);
    extend_unique(&mut result.panics, other.panics, |p| (p.site.location.clone(), p.site.column, p.gist()));
    if result.verdict.is_proof() {
        extend_unique(&mut result.assumes, other.assumes, String::clone);
    }
    extend_unique(&mut result.notes, other.notes, String::clone);
    result.unapproached.retain(|site| other.unapproached.iter().any(|too| too.location == site.location));
    *result.statistics.get_or_insert_with(Statistics::default) += other.statistics.unwrap_or_default();
    worst
}

fn extend_unique<T, K: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) {
    for item in more {
        if !items.iter().any(|old| key(old) == key(&item)) {
            items.push(item);
        }
    }
}
