//! The results of `equiv`, as JSON and for a terminal.

use crate::Status;
use crate::certificate::{self, Certificate};
use crate::report::Bounds;
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, count, escape};
use anstyle::Style;
use serde::Serialize;
use std::collections::BTreeMap;
use surety_rust::pair::SIDES;

/// How many functions without a partner a terminal is shown.
const MOST_UNPAIRED: usize = 12;

#[derive(Default)]
pub struct Report {
    pub results: Vec<Outcome>,
    /// The functions of each side that have no partner.
    pub unpaired: [Vec<String>; 2],
    pub errors: Vec<String>,
}

/// The result for one pair.
#[derive(Clone, Default, Serialize)]
pub struct Outcome {
    pub name: String,
    pub verdict: Verdict,
    /// What each side calls.
    pub left: String,
    pub right: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub witness: Vec<String>,
    pub replayed: bool,
    #[serde(flatten)]
    pub divergence: Option<Divergence>,
    /// The class of the divergence, where `verify` has the kinds of its failures.
    pub kinds: Vec<Class>,
    pub bounds: Option<Bounds>,
    pub assumes: Vec<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tested: Option<Tested>,
    /// The verdict for each sign of `char` that was asked for.
    #[serde(rename = "char", skip_serializing_if = "BTreeMap::is_empty")]
    pub by_sign: BTreeMap<&'static str, Verdict>,
    /// Under `--certify`, what was checked of the proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Certificate>,
    pub seconds: f64,
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Divergent,
    Vacuous,
    #[default]
    Inconclusive,
    Unsupported,
    Equivalent,
}

#[derive(Clone, Serialize)]
pub struct Divergence {
    pub class: Class,
    /// The side that alone panics or exits, or whose behaviour is undefined.
    pub side: Option<&'static str>,
    pub outcomes: Sides<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Calls,
    Value,
    Memory,
    Panic,
    Exit,
    UndefinedBehaviour,
}

#[derive(Clone, Serialize)]
pub struct Sides<T> {
    pub left: T,
    pub right: T,
}

/// What native testing covered.
#[derive(Clone, Copy, Serialize)]
pub struct Tested {
    pub inputs: u64,
    /// Whether those were all the inputs within the bounds.
    pub exhaustive: bool,
}

impl Verdict {
    const ALL: [Verdict; 5] =
        [Verdict::Divergent, Verdict::Vacuous, Verdict::Inconclusive, Verdict::Unsupported, Verdict::Equivalent];

    fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    fn style(self) -> Style {
        match self {
            Verdict::Divergent => RED,
            Verdict::Vacuous => YELLOW,
            Verdict::Equivalent => GREEN,
            Verdict::Inconclusive | Verdict::Unsupported => BOLD,
        }
    }
}

impl Divergence {
    pub fn summary(&self) -> String {
        let side = self.side.unwrap_or_default();
        match self.class {
            Class::Calls => "the calls of seams differ".to_owned(),
            Class::Value => "the results differ".to_owned(),
            Class::Memory => "the memory left behind differs".to_owned(),
            Class::Panic => format!("only the {side} side panics"),
            Class::Exit if self.side.is_some() => format!("only the {side} side exits"),
            Class::Exit => "the exit statuses differ".to_owned(),
            Class::UndefinedBehaviour => format!("the {side} side has undefined behaviour"),
        }
    }
}

impl Outcome {
    /// Checks a proof, if its evidence was kept, and withdraws it if a check fails.
    pub fn certified(mut self, proof: &surety_engine::Exploration, time: std::time::Duration) -> Outcome {
        self.certificate = (self.verdict == Verdict::Equivalent).then(|| Certificate::of(proof, time)).flatten();
        if let Some(objection) = self.certificate.as_ref().and_then(Certificate::objection) {
            (self.verdict, self.reason) = (Verdict::Inconclusive, Some(objection));
        }
        self
    }

    /// The worst of the results for each sign of `char`, which says so if they differ.
    pub fn across_signs(outcomes: Vec<(Option<&'static str>, Outcome)>) -> Outcome {
        let by_sign: BTreeMap<_, _> = outcomes.iter().filter_map(|(sign, it)| Some(((*sign)?, it.verdict))).collect();
        let seconds = outcomes.iter().map(|(_, outcome)| outcome.seconds).sum();
        let certificates = outcomes.iter().filter_map(|(_, outcome)| outcome.certificate.clone());
        let certificate = certificates.reduce(Certificate::plus);
        let (sign, mut worst) = outcomes.into_iter().min_by_key(|(_, outcome)| outcome.verdict).unwrap_or_default();
        let better = by_sign.iter().find(|(_, verdict)| **verdict != worst.verdict);
        match (sign, better, &mut worst.reason) {
            (Some(sign), Some((other, verdict)), Some(reason)) => {
                *reason =
                    format!("where `char` is {sign}, {reason}; where it is {other}, the pair is {}", verdict.name());
            }
            (Some(sign), ..) if by_sign.len() == 1 => worst.assumes.push(format!("`char` is {sign}")),
            _ => {}
        }
        let certificate = certificate.filter(|_| worst.certificate.is_some());
        Outcome { by_sign, certificate, seconds, ..worst }
    }

    /// What follows the verdict and the name, and the lines below them.
    fn details(&self) -> (String, Vec<String>) {
        let mut reason = self.reason.iter().flat_map(|reason| reason.lines()).map(escape);
        let first = reason.next().unwrap_or_else(|| extent(self.bounds));
        let mut lines: Vec<String> = reason.collect();
        if let Some(Divergence { outcomes, .. }) = &self.divergence {
            let input = if self.witness.is_empty() { "none".to_owned() } else { self.witness.join(", ") };
            let parts = [("input", &input), ("left", &outcomes.left), ("right", &outcomes.right)];
            lines.extend(parts.map(|(label, text)| format!("{BOLD}{label:>5}{BOLD:#}  {}", escape(text))));
        }
        lines.extend(self.tested.map(|Tested { inputs, exhaustive }| {
            let which = if exhaustive { "which are all within the bounds" } else { "a sample" };
            format!("tested, not proved: the sides agree natively on {}, {which}", count(inputs as usize, "input"))
        }));
        lines.extend(self.certificate.iter().map(|certificate| format!("{DIM}{}{DIM:#}", certificate.line())));
        (first, lines)
    }
}

impl Report {
    pub fn status(&self) -> Status {
        if self.count(Verdict::Divergent) + self.count(Verdict::Vacuous) > 0 {
            Status::GateTripped
        } else if self.errors.is_empty() && self.count(Verdict::Equivalent) == self.results.len() {
            Status::Passed
        } else {
            Status::Trouble
        }
    }

    pub fn json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'r> {
            results: &'r [Outcome],
            unpaired: Sides<&'r [String]>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            errors: &'r [String],
            summary: BTreeMap<String, usize>,
        }
        let summary = Verdict::ALL.map(|verdict| (verdict.name().to_lowercase(), self.count(verdict))).into();
        let unpaired = Sides { left: &self.unpaired[0][..], right: &self.unpaired[1][..] };
        let document = Document { results: &self.results, unpaired, errors: &self.errors, summary };
        serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
    }

    pub fn text(&self) -> String {
        let name_width = self.results.iter().map(|result| result.name.len()).max().unwrap_or(0);
        let width = self.results.iter().map(|result| result.verdict.name().len()).max().unwrap_or(0);
        let shared = self.shared_assumptions();
        let mut lines = Vec::new();
        for result in &self.results {
            let (style, verdict, name) = (result.verdict.style(), result.verdict.name(), escape(&result.name));
            let (first, mut below) = result.details();
            let own = result.assumes.iter().filter(|it| result.verdict == Verdict::Equivalent && !shared.contains(it));
            below.extend(own.map(|assumption| format!("{DIM}assumes: {}{DIM:#}", escape(assumption))));
            lines.push(format!("{style}{verdict:width$}{style:#}  {name:name_width$}  {first}"));
            lines.extend(below.iter().map(|line| format!("{:width$}    {line}", "")));
        }
        lines.extend((!lines.is_empty()).then(String::new));
        for (side, names) in SIDES.iter().zip(&self.unpaired).filter(|(_, names)| !names.is_empty()) {
            let shown = escape(&names[..names.len().min(MOST_UNPAIRED)].join(", "));
            let more = names.len().checked_sub(MOST_UNPAIRED).filter(|&more| more > 0);
            let more = more.map(|more| format!(", and {more} more that --json lists")).unwrap_or_default();
            lines.push(format!("Without a partner on the {side}: {shown}{more}"));
        }
        lines
            .extend(shared.iter().map(|assumption| format!("{DIM}Every proof assumes: {}{DIM:#}", escape(assumption))));
        lines.extend(certificate::summary(self.results.iter().map(|result| &result.certificate)));
        let tally = Verdict::ALL.into_iter().filter(|&verdict| self.count(verdict) > 0).map(|verdict| {
            let style = verdict.style();
            format!("{} {style}{}{style:#}", self.count(verdict), verdict.name())
        });
        let tally = tally.collect::<Vec<_>>().join(", ");
        lines.extend((!tally.is_empty()).then(|| format!("{}: {tally}", count(self.results.len(), "pair"))));
        lines.iter().map(|line| format!("{line}\n")).collect()
    }

    fn shared_assumptions(&self) -> Vec<&String> {
        let proofs = || self.results.iter().filter(|result| result.verdict == Verdict::Equivalent);
        let first = proofs().take(1).flat_map(|proof| &proof.assumes);
        first.filter(|assumption| proofs().all(|proof| proof.assumes.contains(assumption))).collect()
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| result.verdict == verdict).count()
    }
}

fn extent(bounds: Option<Bounds>) -> String {
    let Some(Bounds { elements, string_bytes, depth }) = bounds else { return "for all inputs".to_owned() };
    let parts = [(elements, "element"), (string_bytes, "string byte"), (depth, "level")];
    let parts = parts.into_iter().filter_map(|(most, noun)| Some(count(most? as usize, noun)));
    format!("for up to {}", parts.collect::<Vec<_>>().join(" and "))
}
