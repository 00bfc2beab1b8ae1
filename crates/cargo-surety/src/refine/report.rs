//! The result of a comparison, and its JSON form.

use super::bounds::Bounds;
use super::pair::Side;
use indexmap::IndexMap;
use serde::Serialize;
use serde::ser::SerializeMap;

#[derive(Clone, Debug)]
pub struct Comparison {
    pub reference: Side,
    /// In the order of [`Question::all`].
    pub checks: Vec<Check>,
    pub bounds: Bounds,
    /// Under `--interpret`, a language model's prose by the alias of each refuted check.
    pub interpretations: Option<IndexMap<&'static str, String>>,
}

/// One of the six implications.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    pub part: Part,
    /// The side that is assumed. The other is to be shown.
    pub from: Side,
    /// For the two extra checks, the only side whose precondition is assumed.
    pub trusted: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Preconditions,
    Postconditions,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub question: Question,
    pub verdict: Verdict,
    pub refutation: Option<Refutation>,
    /// Whether nothing within the bounds meets the assumptions, although something longer may.
    pub is_vacuous_within_bounds: bool,
    pub diagnostics: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Refuted,
    Vacuous,
    Unknown,
    Error,
    Timeout,
    Unsupported,
}

/// All that is known of a refuted check.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// C++ initialisers by the names of their variables, and then the values of the clause's bare indices.
    pub values: IndexMap<String, String>,
    /// The text of the first clause that does not hold.
    pub violated: String,
    /// What goes wrong, if that clause is undefined and not false.
    pub undefined: Option<String>,
    pub needs_overflow: bool,
    /// Whether a native run agreed on every clause.
    pub replayed: bool,
    /// One sentence on which side is too strong or too weak.
    pub explanation: String,
}

impl Question {
    /// The four main ones in the order of the output, and then the extra ones for soundness and completeness.
    pub fn all(reference: Side) -> [Question; 6] {
        let main = |part, from| Question { part, from, trusted: None };
        let extra = |from| Question { part: Part::Postconditions, from, trusted: Some(reference) };
        [
            main(Part::Preconditions, Side::Left),
            main(Part::Preconditions, Side::Right),
            main(Part::Postconditions, Side::Left),
            main(Part::Postconditions, Side::Right),
            extra(reference),
            extra(reference.other()),
        ]
    }

    pub fn alias(self, reference: Side) -> &'static str {
        match (self.part, self.from == reference, self.trusted.is_some()) {
            (Part::Preconditions, true, _) => "pre_completeness",
            (Part::Preconditions, false, _) => "pre_soundness",
            (Part::Postconditions, true, false) => "post_soundness",
            (Part::Postconditions, false, false) => "post_completeness",
            (Part::Postconditions, true, true) => "post_sound_under_gt_pre",
            (Part::Postconditions, false, true) => "post_complete_under_gt_pre",
        }
    }
}

impl Part {
    pub fn noun(self) -> &'static str {
        if self == Part::Preconditions { "precondition" } else { "postcondition" }
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Refuted => "refuted",
            Verdict::Vacuous => "vacuous",
            Verdict::Unknown => "unknown",
            Verdict::Error => "error",
            Verdict::Timeout => "timeout",
            Verdict::Unsupported => "unsupported",
        }
    }
}

impl Check {
    pub fn new(question: Question, verdict: Verdict, diagnostics: Vec<String>) -> Check {
        Check { question, verdict, refutation: None, is_vacuous_within_bounds: false, diagnostics }
    }
}

impl Refutation {
    /// As in `a = {}, n = 1`.
    pub fn witness(&self) -> String {
        self.values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }
}

impl Comparison {
    pub fn main_checks(&self) -> &[Check] {
        &self.checks[..4]
    }

    pub fn has(&self, verdict: Verdict) -> bool {
        self.main_checks().iter().any(|check| check.verdict == verdict)
    }

    pub fn is_equivalent(&self) -> bool {
        self.main_checks().iter().all(|check| check.verdict == Verdict::Proved)
    }

    pub fn by_alias(&self, alias: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.question.alias(self.reference) == alias)
    }
}

const ALIASES: [&str; 6] = [
    "pre_soundness",
    "pre_completeness",
    "post_completeness",
    "post_soundness",
    "post_sound_under_gt_pre",
    "post_complete_under_gt_pre",
];

#[derive(Serialize)]
struct Directions<'c> {
    left_implies_right: &'c Check,
    right_implies_left: &'c Check,
}

#[derive(Serialize)]
struct BoundsJson {
    unwind: u32,
    vec_max_size: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    auto_inferred: bool,
}

impl Serialize for Comparison {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, both) in ["preconditions", "postconditions"].into_iter().zip(self.checks.chunks(2)) {
            map.serialize_entry(key, &Directions { left_implies_right: &both[0], right_implies_left: &both[1] })?;
        }
        map.serialize_entry("equivalent", &self.is_equivalent())?;
        ALIASES.into_iter().try_for_each(|alias| map.serialize_entry(alias, &self.by_alias(alias)))?;
        map.serialize_entry("verifier", "surety")?;
        let Bounds { unwind, vec_size, is_inferred, .. } = self.bounds;
        map.serialize_entry("bounds", &BoundsJson { unwind, vec_max_size: vec_size, auto_inferred: is_inferred })?;
        self.interpretations.iter().try_for_each(|prose| map.serialize_entry("interpretations", prose))?;
        map.end()
    }
}

impl Serialize for Check {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("verdict", &self.verdict)?;
        map.serialize_entry("vacuous", &(self.verdict == Verdict::Vacuous))?;
        if self.is_vacuous_within_bounds {
            map.serialize_entry("vacuous_within_bounds", &true)?;
        }
        if let Some(refutation) = &self.refutation {
            let mut counterexample = refutation.values.clone();
            counterexample.insert("__violated".into(), refutation.violated.clone());
            if !refutation.values.is_empty() {
                map.serialize_entry("witness", &refutation.witness())?;
            }
            map.serialize_entry("counterexample", &counterexample)?;
            map.serialize_entry("explanation", &refutation.explanation)?;
            map.serialize_entry("replayed", &refutation.replayed)?;
            if let Some(what) = &refutation.undefined {
                map.serialize_entry("undefined", what)?;
            }
            if refutation.needs_overflow {
                map.serialize_entry("overflow", &true)?;
            }
        }
        if !self.diagnostics.is_empty() {
            map.serialize_entry("diagnostics", &self.diagnostics)?;
        }
        map.end()
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}
