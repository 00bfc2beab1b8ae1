//! The result of `contract bytecode`.

use super::foundry::{Model, Test};
use crate::terminal::{DIM, GREEN, RED, YELLOW, count, escape};
use anstyle::Style;
use indexmap::IndexMap;
use surety_contract::Json;

pub struct Report {
    pub findings: Vec<Finding>,
    pub bounds: Vec<String>,
    pub unchecked: Vec<String>,
}

pub struct Finding {
    name: String,
    verdict: Verdict,
    /// Why it is undecided, or failed with no counterexample.
    reason: Option<&'static str>,
    counterexamples: Vec<Counterexample>,
}

struct Counterexample {
    /// Which claim of a generated test is false.
    claim: Option<String>,
    values: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Unknown,
    Failed,
}

impl Finding {
    /// `claims` is empty unless the test is a generated one.
    pub fn of(name: String, test: &Test, claims: &[String]) -> Finding {
        let models = test.models.iter().flatten().filter(|model| model.is_valid);
        let found = models.map(|model| Counterexample::of(model, claims));
        let by_claim = IndexMap::<_, _>::from_iter(found.map(|found| (found.claim.clone(), found)));
        let reason = match test.exitcode {
            _ if !by_claim.is_empty() => None,
            0 if test.num_bounded_loops.unwrap_or(0) > 0 => Some("a loop was cut short; raise --loop"),
            0 => None,
            1 => Some("the only counterexamples rest on an approximation of arithmetic"),
            2 => Some("the solver ran out of time; raise --timeout"),
            3 => Some("a path met something that Halmos cannot run"),
            4 => Some("every path reverts, so nothing was tested"),
            _ => Some("Halmos failed on it"),
        };
        let verdict = match reason {
            Some(_) => Verdict::Unknown,
            None if by_claim.is_empty() => Verdict::Passed,
            None => Verdict::Failed,
        };
        Finding { name, verdict, reason, counterexamples: by_claim.into_values().collect() }
    }

    pub fn omitted(signature: String) -> Finding {
        let reason = Some("it may change state, and the binding lacks it; add it there, or to `ignore` in the map");
        Finding { name: signature, verdict: Verdict::Failed, reason, counterexamples: Vec::new() }
    }

    fn json(&self) -> Json {
        let counterexample = |Counterexample { claim, values }: &Counterexample| {
            let values = Json::object(values.iter().map(|(name, value)| (name, value.into())));
            Json::object([("claim", claim.as_ref().into()), ("values", values)])
        };
        Json::object([
            ("name", Json::from(&self.name)),
            ("status", self.verdict.word().into()),
            ("reason", self.reason.into()),
            ("counterexamples", Json::array(self.counterexamples.iter().map(counterexample))),
        ])
    }

    fn text(&self) -> String {
        let style = self.verdict.style();
        let mut details = Vec::from_iter(self.reason.map(str::to_owned));
        for Counterexample { claim, values } in &self.counterexamples {
            details.extend(claim.iter().map(|claim| format!("it is false that {claim}")));
            let values = Vec::from_iter(values.iter().map(|(name, value)| format!("{name} = {value}")));
            details.push(format!(
                "  with {}",
                if values.is_empty() { "any values".to_owned() } else { values.join(", ") }
            ));
        }
        let details = String::from_iter(details.iter().map(|detail| format!("           {}\n", escape(detail))));
        format!("  {style}{:7}{style:#}  {}\n{details}", self.verdict.word(), escape(&self.name))
    }
}

impl Counterexample {
    fn of(Model { model, .. }: &Model, claims: &[String]) -> Counterexample {
        let mut values = Vec::from_iter(model.iter().map(|(symbol, found)| (source_name(symbol), found.value.clone())));
        let position = values.iter().position(|(name, _)| name == "test.claim").filter(|_| !claims.is_empty());
        let claim = position.and_then(|position| claims.get(values.remove(position).1.parse::<usize>().ok()?));
        Counterexample { claim: claim.cloned(), values }
    }
}

/// The `name` in Halmos's `p_name_type_id_count`.
fn source_name(symbol: &str) -> String {
    let named = symbol.split_once('_').and_then(|(_, rest)| rest.rsplitn(4, '_').nth(3));
    named.unwrap_or(symbol).to_owned()
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Unknown)
    }

    pub fn json(&self) -> Json {
        Json::object([
            ("verdict", self.verdict().word().into()),
            ("results", Json::array(self.findings.iter().map(Finding::json))),
            ("bounds", Json::array(&self.bounds)),
            ("unchecked", Json::array(&self.unchecked)),
        ])
    }

    pub fn text(&self) -> String {
        let mut text = String::from_iter(self.findings.iter().map(Finding::text)) + "\n";
        text.extend(self.unchecked.iter().map(|gap| format!("{YELLOW}not checked{YELLOW:#}: {}\n", escape(gap))));
        let (style, word) = (self.verdict().style(), self.verdict().word().to_uppercase());
        text += &format!("{style}{word}{style:#}: {}, within these bounds\n", count(self.findings.len(), "test"));
        text.extend(self.bounds.iter().map(|bound| format!("{DIM}  {bound}{DIM:#}\n")));
        text
    }
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Unknown => "unknown",
            Verdict::Failed => "failed",
        }
    }

    fn style(self) -> Style {
        match self {
            Verdict::Passed => GREEN,
            Verdict::Unknown => YELLOW,
            Verdict::Failed => RED,
        }
    }
}
