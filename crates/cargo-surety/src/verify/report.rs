//! The results of `verify`, as JSON and for a terminal.

use crate::Status;
use crate::certificate::{self, Certificate};
use crate::report::{Bounds, Invariant};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, count, escape, escape_lines};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::Style;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use surety_engine::Place;

/// A longer trace keeps this many steps from each end.
const MOST_STEPS_AT_AN_END: usize = 24;

#[derive(Default)]
pub struct Report {
    pub results: Vec<Outcome>,
    /// Inputs that could not be verified.
    pub errors: Vec<String>,
    /// What `--list` found.
    pub harnesses: Option<Vec<Listed>>,
    /// Whether a test that `--playback` ran has failed.
    pub has_failed_test: bool,
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// The function whose contract it checks.
    pub contract: Option<String>,
}

/// The result for a Rust harness, for C's `main`, or for one C function's contract.
#[derive(Default, Serialize)]
pub struct Outcome {
    pub name: String,
    pub verdict: Verdict,
    pub file: String,
    pub line: u32,
    /// The distinct kinds of `violations`.
    pub kinds: Vec<String>,
    /// That of the first of `violations`.
    pub witness: Vec<String>,
    pub replayed: bool,
    pub violations: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<Cover>,
    /// A harness or a C program makes its own inputs, so a proof has none.
    pub bounds: Option<Bounds>,
    pub assumes: Vec<String>,
    /// Under `-v`, those that a proof by induction inferred.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<Invariant>,
    pub reason: Option<String>,
    /// Under `--certify`, what was checked of the proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Certificate>,
    pub seconds: f64,
    #[serde(skip)]
    pub should_panic: bool,
}

/// A question whether something can happen.
#[derive(Serialize)]
pub struct Cover {
    pub message: String,
    pub location: Option<String>,
    pub status: CoverStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum CoverStatus {
    Satisfied,
    Unsatisfiable,
    Unreachable,
    Undetermined,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Violated,
    Vacuous,
    #[default]
    Inconclusive,
    Unsupported,
    Proven,
}

/// A check that can fail.
#[derive(Default, Serialize)]
pub struct Finding {
    pub kind: String,
    pub message: String,
    pub location: String,
    /// The arbitrary values on the way.
    pub witness: Vec<String>,
    pub trace: Vec<Step>,
    /// Innermost first.
    pub calls: Vec<String>,
    pub replayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_replayed: Option<String>,
    /// The source of a test that reproduces it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip)]
    pub place: Place,
    /// Where to read the file of `place`.
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Serialize)]
pub struct Step {
    pub location: Option<String>,
    pub text: String,
    #[serde(skip)]
    pub is_input: bool,
}

impl Outcome {
    /// Checks a proof, if its evidence was kept, and withdraws it if a check fails.
    pub fn certified(mut self, proof: &surety_engine::Exploration, time: std::time::Duration) -> Outcome {
        self.certificate = (self.verdict == Verdict::Proven).then(|| Certificate::of(proof, time)).flatten();
        if let Some(objection) = self.certificate.as_ref().and_then(Certificate::objection) {
            (self.verdict, self.reason) = (Verdict::Inconclusive, Some(objection));
        }
        self
    }

    /// The first violation gives the witness.
    pub fn with_violations(mut self, violations: Vec<Finding>) -> Outcome {
        if let Some(first) = violations.first() {
            (self.witness, self.replayed) = (first.witness.clone(), first.replayed);
        }
        for violation in &violations {
            if !self.kinds.contains(&violation.kind) {
                self.kinds.push(violation.kind.clone());
            }
        }
        Outcome { violations, ..self }
    }
}

impl Verdict {
    const ALL: [Verdict; 5] =
        [Verdict::Violated, Verdict::Vacuous, Verdict::Inconclusive, Verdict::Unsupported, Verdict::Proven];

    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    fn style(self) -> Style {
        match self {
            Verdict::Violated => RED,
            Verdict::Vacuous => YELLOW,
            Verdict::Proven => GREEN,
            Verdict::Inconclusive | Verdict::Unsupported => BOLD,
        }
    }
}

impl Report {
    pub fn status(&self) -> Status {
        if self.count(Verdict::Violated) + self.count(Verdict::Vacuous) > 0 || self.has_failed_test {
            Status::GateTripped
        } else if self.errors.is_empty() && self.count(Verdict::Proven) == self.results.len() {
            Status::Passed
        } else {
            Status::Trouble
        }
    }

    pub fn json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'r> {
            results: &'r [Outcome],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            errors: &'r [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            harnesses: Option<&'r [Listed]>,
            summary: BTreeMap<String, usize>,
        }
        let summary = Verdict::ALL.map(|verdict| (verdict.name().to_lowercase(), self.count(verdict))).into();
        let document =
            Document { results: &self.results, errors: &self.errors, harnesses: self.harnesses.as_deref(), summary };
        serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
    }

    pub fn text(&self) -> String {
        if self.results.is_empty() {
            return self.harnesses.iter().flatten().map(listing).collect();
        }
        let findings = self.results.iter().flat_map(|result| &result.violations);
        let mut lines: Vec<_> = findings.map(|finding| excerpt(finding) + "\n" + &test(finding)).collect();
        let name_width = self.results.iter().map(|result| result.name.len()).max().unwrap_or(0);
        let width = self.results.iter().map(|result| result.verdict.name().len()).max().unwrap_or(0);
        for results in self.results.chunk_by(|a, b| a.file == b.file) {
            lines.push(format!("{BOLD}{}{BOLD:#}", escape(&results[0].file)));
            for result in results {
                let (style, verdict, name) = (result.verdict.style(), result.verdict.name(), escape(&result.name));
                let detail = match result.verdict {
                    Verdict::Violated => result.kinds.join(", "),
                    _ => result.reason.clone().unwrap_or_else(|| "for all inputs".to_owned()),
                };
                lines.push(format!("  {style}{verdict:width$}{style:#}  {name:name_width$}  {}", escape(&detail)));
                for cover in result.covers.iter().filter(|cover| cover.status != CoverStatus::Satisfied) {
                    let (status, at) = (format!("{:?}", cover.status).to_lowercase(), cover.location.as_deref());
                    let text = escape(&format!("{} ({})", cover.message, at.unwrap_or(&result.file)));
                    lines.push(format!("  {:width$}    {YELLOW}{status} cover{YELLOW:#}: {text}", ""));
                }
                for assumption in result.assumes.iter().filter(|_| result.verdict == Verdict::Proven) {
                    lines.push(format!("  {:width$}    {DIM}assumes: {}{DIM:#}", "", escape(assumption)));
                }
                for line in result
                    .invariants
                    .iter()
                    .flat_map(Invariant::lines)
                    .chain(result.certificate.iter().map(Certificate::line))
                {
                    lines.push(format!("  {:width$}    {DIM}{}{DIM:#}", "", escape(&line)));
                }
            }
            lines.push(String::new());
        }
        lines.extend(certificate::summary(self.results.iter().map(|result| &result.certificate)));
        let tally = Verdict::ALL.into_iter().filter(|&verdict| self.count(verdict) > 0).map(|verdict| {
            let style = verdict.style();
            format!("{} {style}{}{style:#}", self.count(verdict), verdict.name())
        });
        lines.push(format!("{}: {}", count(self.results.len(), "result"), tally.collect::<Vec<_>>().join(", ")));
        lines.join("\n") + "\n"
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| result.verdict == verdict).count()
    }
}

pub fn location(place: &Place) -> String {
    format!("{}:{}", place.file, place.line)
}

/// Leaves out the middle of a long trace.
pub fn shortened(mut trace: Vec<Step>) -> Vec<Step> {
    if let Some(left_out @ 2..) = trace.len().checked_sub(2 * MOST_STEPS_AT_AN_END) {
        let gap = Step { location: None, text: format!("({left_out} more)"), is_input: false };
        trace.splice(MOST_STEPS_AT_AN_END..MOST_STEPS_AT_AN_END + left_out, [gap]);
    }
    trace
}

fn listing(Listed { name, file, line, contract }: &Listed) -> String {
    let contract = contract.as_ref().map(|function| format!("  checks the contract of {function}")).unwrap_or_default();
    format!("{}  {DIM}{}:{line}{}{DIM:#}\n", escape(name), escape(file), escape(&contract))
}

fn test(finding: &Finding) -> String {
    finding.test.as_ref().map(|test| format!("\n{}\n", escape_lines(test))).unwrap_or_default()
}

fn excerpt(finding: &Finding) -> String {
    let Place { file, line, .. } = &finding.place;
    let title = Level::ERROR.with_name(finding.kind.clone()).primary_title(escape(&finding.message));
    let source = std::fs::read(&finding.path).unwrap_or_default();
    let source = String::from_utf8_lossy(&source).lines().nth((*line as usize).wrapping_sub(1)).map(escape_lines);
    // Columns do not survive the preprocessor, so the whole line is marked.
    let group = match source.filter(|source| !source.trim().is_empty()) {
        Some(source) => {
            let marker =
                AnnotationKind::Primary.span(source.len() - source.trim_start().len()..source.trim_end().len());
            let snippet = Snippet::source(source).line_start(*line as usize).path(escape(file)).annotation(marker);
            Group::with_title(title).element(snippet)
        }
        None => Group::with_title(title).element(Origin::path(escape(file)).line(*line as usize)),
    };
    let step = |step: &Step| match &step.location {
        Some(location) => escape(&format!("{location}: {}", step.text)),
        None => escape(&format!("  {}", step.text)),
    };
    let trace = finding.trace.iter().map(step).collect::<Vec<_>>().join("\n");
    let calls = finding.calls.iter().skip(1).map(|call| escape(call)).collect::<Vec<_>>().join("\n");
    let replay = finding
        .not_replayed
        .as_ref()
        .map_or("a native run confirms it".to_owned(), |why| format!("none: {}", escape(why)));
    let notes =
        [("trace", trace), ("called from", calls), ("replay", replay)].into_iter().filter(|note| !note.1.is_empty());
    Renderer::styled().render(&[group.elements(notes.map(|(name, text)| Level::NOTE.with_name(name).message(text)))])
}
