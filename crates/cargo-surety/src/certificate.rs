//! `--certify`: what was checked of a proof, as the results of `check`, `verify` and `equiv` give it.

use crate::terminal::count;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use surety_certify::Part;
use surety_engine::Exploration;

/// A fault quotes terms, which can fill pages.
const LONGEST_FAULT: usize = 600;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    /// Whether every step was checked, and stands.
    pub complete: bool,
    #[serde(flatten)]
    pub total: Tally,
    /// Those that the proof has.
    pub parts: IndexMap<String, Tally>,
    /// The first step that was found wrong.
    pub fault: Option<String>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub checked: u64,
    pub unchecked: u64,
    pub failed: u64,
}

/// Without Z3 nearly nothing could be checked, and a run that passed would mislead.
pub fn require_z3(certifies: bool) -> anyhow::Result<()> {
    let is_ready = !certifies || surety_certify::is_z3_installed();
    anyhow::ensure!(is_ready, "--certify needs a working `z3` on the PATH; `surety doctor` says how to get it");
    Ok(())
}

/// A line on all the certificates of a run, if it has any.
pub fn summary<'a>(certificates: impl Iterator<Item = &'a Option<Certificate>>) -> Option<String> {
    let all: Vec<_> = certificates.flatten().collect();
    let total = all.iter().map(|certificate| certificate.total).reduce(Tally::plus)?;
    let complete = all.iter().filter(|certificate| certificate.complete).count();
    Some(format!("{complete} of {} certified in full; {}", count(all.len(), "proof"), total.words()))
}

impl Certificate {
    /// `None` unless the exploration kept its evidence.
    pub fn of(exploration: &Exploration, time: Duration) -> Option<Certificate> {
        let start = Instant::now();
        let checked = exploration.evidence.as_ref()?.check(time);
        let parts = checked.parts.iter().map(|(&part, tally)| {
            (name(part).to_owned(), Tally { checked: tally.checked, unchecked: tally.unchecked, failed: tally.failed })
        });
        let fault = checked.fault.as_ref().map(|fault| match fault.char_indices().nth(LONGEST_FAULT) {
            Some((end, _)) => format!("{}…", &fault[..end]),
            None => fault.clone(),
        });
        Some(Certificate::new(parts.collect(), fault, start.elapsed().as_micros() as f64 / 1e6))
    }

    /// For a result that rests on two proofs.
    pub fn plus(mut self, other: Certificate) -> Certificate {
        for (name, tally) in other.parts {
            let sum = self.parts.entry(name).or_default();
            *sum = sum.plus(tally);
        }
        Certificate::new(self.parts, self.fault.or(other.fault), self.seconds + other.seconds)
    }

    /// Why the proof does not count, if a check failed.
    pub fn objection(&self) -> Option<String> {
        self.fault.as_ref().map(|fault| {
            format!("a step of the proof failed its check. This is a fault in Surety, not in your code; please report it. The step: {fault}")
        })
    }

    pub fn line(&self) -> String {
        let part = |(name, tally): (&String, &Tally)| match tally.all() {
            all if all == tally.checked => format!("{name} {all}"),
            all => format!("{name} {} of {all}", tally.checked),
        };
        let parts = self.parts.iter().map(part).collect::<Vec<_>>().join(", ");
        match () {
            () if parts.is_empty() => "certified: it rests on no rewrite and no solver".to_owned(),
            () if self.complete => format!("certified: {} ({parts})", self.total.words()),
            () if self.fault.is_some() => format!("not certified: {} ({parts})", self.total.words()),
            () => format!("certified in part: {} ({parts})", self.total.words()),
        }
    }

    fn new(parts: IndexMap<String, Tally>, fault: Option<String>, seconds: f64) -> Certificate {
        let total = parts.values().copied().fold(Tally::default(), Tally::plus);
        Certificate { complete: total.checked == total.all(), total, parts, fault, seconds }
    }
}

impl Tally {
    fn all(self) -> u64 {
        self.checked + self.unchecked + self.failed
    }

    fn plus(self, other: Tally) -> Tally {
        Tally {
            checked: self.checked + other.checked,
            unchecked: self.unchecked + other.unchecked,
            failed: self.failed + other.failed,
        }
    }

    fn words(self) -> String {
        let rest = [(self.unchecked, "could not be"), (self.failed, "failed")].into_iter().filter(|part| part.0 > 0);
        let rest: String = rest.map(|(steps, what)| format!(", {steps} {what}")).collect();
        format!("{} checked{rest}", count(self.checked as usize, "step"))
    }
}

fn name(part: Part) -> &'static str {
    match part {
        Part::Sat => "sat",
        Part::Circuits => "circuits",
        Part::Arithmetic => "arithmetic",
        Part::Slices => "slices",
        Part::Rewrites => "rewrites",
        Part::Ranges => "ranges",
        Part::Facts => "facts",
        Part::Merges => "merges",
        Part::Quantifiers => "quantifiers",
    }
}
