//! What a campaign needs of one result of `verify` or `equiv`.

use crate::terminal::count;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A witness can be as long as a buffer, and goes into one cell.
const MOST_WITNESS_CHARACTERS: usize = 300;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub name: String,
    pub verdict: Verdict,
    /// Empty if there are none.
    pub bounds: String,
    pub assumes: Vec<String>,
    /// What a differential test covered without finding a difference. Empty if none ran.
    pub tested: String,
    /// The kinds and messages of the checks that fail.
    pub checks: Vec<String>,
    pub witness: String,
    pub reason: String,
    /// The cap that ended the search.
    pub limit: Option<Limit>,
    pub missed_covers: usize,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Proven,
    Equivalent,
    Violated,
    Divergent,
    Vacuous,
    Inconclusive,
    Unsupported,
    /// The code did not build, or the process died.
    #[default]
    #[serde(rename = "")]
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Time,
    Memory,
}

impl Answer {
    /// Reads a member of `results`. A verdict that is not known is no verdict.
    pub fn from_json(result: &Value) -> Answer {
        let reason = words(&result["reason"]);
        // A fault of Surety's is no wall.
        let verdict = Verdict::deserialize(&result["verdict"]).ok().filter(|_| !reason.starts_with("internal error"));
        let verdict = verdict.unwrap_or_default();
        let limits = [("the memory limit of", Limit::Memory), ("the timeout of", Limit::Time)];
        let reached = limits.into_iter().find(|(phrase, _)| reason.contains(phrase));
        let messages = items(&result["violations"]).map(|violation| &violation["message"]);
        let checks = items(&result["kinds"]).chain(messages).map(words);
        let is_missed = |cover: &&Value| !words(&cover["status"]).eq_ignore_ascii_case("satisfied");
        Answer {
            name: words(&result["name"]),
            verdict,
            bounds: bounds(&result["bounds"]),
            assumes: items(&result["assumes"]).map(words).collect(),
            tested: if verdict.is_decided() { String::new() } else { tested(&result["tested"]) },
            checks: checks.filter(|check| !check.is_empty()).collect(),
            witness: shorten(words(&result["witness"])),
            limit: reached.filter(|_| verdict == Verdict::Inconclusive).map(|(_, limit)| limit),
            reason,
            missed_covers: items(&result["covers"]).filter(is_missed).count(),
            seconds: result["seconds"].as_f64().unwrap_or_default(),
        }
    }

    pub fn absent(reason: impl Into<String>) -> Answer {
        Answer { reason: reason.into(), ..Answer::default() }
    }

    /// The failing checks and their input, the covers that a proof misses, or else the reason.
    pub fn detail(&self) -> String {
        let checks = if self.checks.is_empty() { self.reason.clone() } else { self.checks.join(": ") };
        match self.verdict {
            Verdict::Violated | Verdict::Divergent if !self.witness.is_empty() => {
                format!("{checks} on {}", self.witness)
            }
            Verdict::Violated | Verdict::Divergent => checks,
            _ if self.verdict.is_proof() && self.missed_covers > 0 => {
                format!("{} not satisfied", count(self.missed_covers, "cover"))
            }
            _ => self.reason.clone(),
        }
    }
}

impl Verdict {
    pub fn is_proof(self) -> bool {
        matches!(self, Verdict::Proven | Verdict::Equivalent)
    }

    pub fn is_refutation(self) -> bool {
        matches!(self, Verdict::Violated | Verdict::Divergent)
    }

    fn is_decided(self) -> bool {
        self.is_proof() || self.is_refutation() || self == Verdict::Vacuous
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Any value as text, so that a key that is added later is never dropped.
fn words(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => return String::new(),
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(members) => {
            let given = members.iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| format!("{} {}", words(value), key.replace('_', " "))).collect()
        }
        _ => return value.to_string(),
    };
    parts.join(", ")
}

fn bounds(bounds: &Value) -> String {
    let text = words(bounds);
    if bounds.is_object() && !text.is_empty() { format!("up to {text}") } else { text }
}

fn tested(test: &Value) -> String {
    match (test["inputs"].as_u64(), test["exhaustive"] == true) {
        (Some(0), _) => String::new(),
        (Some(inputs), true) => format!("all {inputs} inputs"),
        (Some(inputs), false) => format!("{inputs} inputs"),
        (None, _) => String::new(),
    }
}

fn shorten(text: String) -> String {
    match text.char_indices().nth(MOST_WITNESS_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
