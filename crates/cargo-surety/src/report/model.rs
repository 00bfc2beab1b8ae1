//! The results of a run. Serialised, they are the JSON format.

use super::Statistics;
use crate::terminal::count;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// In source order.
    pub results: Vec<FunctionResult>,
    /// Inputs that could not be checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// The postcondition, under `--prove`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardStamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statistics: Option<super::RunStatistics>,
}

/// Which part of which run a report is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardStamp {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// How many functions the shards hold together.
    pub functions: usize,
    /// A digest of the code and settings, on which the shards of one run agree.
    pub run: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionResult {
    pub name: String,
    pub verdict: Verdict,
    /// Relative to the package.
    pub file: String,
    pub line: u32,
    /// The same file, from the folder in which Surety ran.
    pub path: String,
    /// The distinct messages of `panics`.
    pub checks: Vec<String>,
    /// The arguments of the first of `panics`.
    pub witness: Vec<String>,
    /// The one that decided the verdict is first.
    pub panics: Vec<Panic>,
    pub bounds: Option<Bounds>,
    pub assumes: Vec<String>,
    pub reason: Option<String>,
    pub seconds: f64,
    /// The instantiation of a generic function that decided the verdict, unless all are safe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instantiation: Option<String>,
    /// Places that can panic, and that the bounds kept a proof from approaching.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unapproached: Vec<Site>,
    /// Under `--prove`, the answer with integers of any size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_range: Option<FullRange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Under `-v`, those that a proof by induction inferred.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<super::Invariant>,
    /// Under `--certify`, what was checked of the proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificate: Option<crate::certificate::Certificate>,
    /// Whether the baseline accepts that this function is undecided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baselined: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statistics: Option<Statistics>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Skipped,
    Verified,
    Proven,
    Documented,
    Unsupported,
    Inconclusive,
    Unguarded,
    Violated,
    Bug,
}

/// A panic that was reproduced natively.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panic {
    pub message: String,
    pub kind: PanicKind,
    pub call: String,
    pub witness: Vec<String>,
    #[serde(flatten)]
    pub site: Site,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baselined: bool,
}

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PanicKind {
    Documented,
    /// An overflow that was reached only with an integer input far from zero.
    LargeOverflow,
    Bug,
}

/// A place in the user's code, with enough text that a report needs no source file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// `file:line`, relative to the package.
    pub location: String,
    /// The same file, from the folder in which Surety ran.
    pub path: String,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The line and its neighbours. It is empty if the file could not be read.
    pub excerpt: Vec<String>,
    /// The number of the first line of `excerpt`.
    pub excerpt_line: u32,
}

/// The bounds that narrowed the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elements: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub string_bytes: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FullRange {
    pub verdict: Verdict,
    pub witness: Vec<String>,
    pub call: Option<String>,
    /// How the witness breaks the property, or why there is no answer.
    pub reason: Option<String>,
}

/// Panics of one kind at one site, with each function that reaches them.
pub struct SharedFinding<'r> {
    pub panic: &'r Panic,
    pub function: &'r FunctionResult,
    pub other_functions: Vec<&'r FunctionResult>,
}

impl Report {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| result.verdict == verdict).count()
    }

    /// How many proofs leave a panic site unapproached.
    pub fn hollow_proofs(&self) -> usize {
        self.results.iter().filter(|result| !result.unapproached.is_empty()).count()
    }

    pub fn baselined_panics(&self) -> usize {
        self.results.iter().flat_map(|result| &result.panics).filter(|panic| panic.baselined).count()
    }

    /// The findings of all functions, in source order, with each site once.
    pub fn findings(&self) -> Vec<SharedFinding<'_>> {
        let mut findings: Vec<SharedFinding> = Vec::new();
        let mut positions = std::collections::HashMap::new();
        for function in &self.results {
            for panic in function.findings() {
                let key = (&panic.site.path, panic.site.line, panic.site.column, panic.kind as u8, panic.gist());
                let position = *positions.entry(key).or_insert(findings.len());
                match findings.get_mut(position) {
                    Some(shared) => shared.other_functions.push(function),
                    None => findings.push(SharedFinding { panic, function, other_functions: Vec::new() }),
                }
            }
        }
        findings
    }
}

impl FunctionResult {
    /// The panics to put before a person: those of the worst kind that neither documentation nor baseline accepts.
    pub fn findings(&self) -> impl Iterator<Item = &Panic> {
        let new = || self.panics.iter().filter(|panic| !panic.baselined && panic.kind != PanicKind::Documented);
        let worst = new().map(|panic| panic.kind).max();
        new().filter(move |panic| Some(panic.kind) == worst)
    }
}

impl Verdict {
    pub const WORST_FIRST: [Verdict; 9] = {
        use Verdict::*;
        [Bug, Violated, Unguarded, Inconclusive, Unsupported, Documented, Proven, Verified, Skipped]
    };

    pub fn is_undecided(self) -> bool {
        matches!(self, Verdict::Inconclusive | Verdict::Unsupported)
    }

    pub fn is_proof(self) -> bool {
        matches!(self, Verdict::Verified | Verdict::Proven)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}

impl Panic {
    /// The message without the parts that change with the witness: numbers, and what follows a semicolon.
    pub fn gist(&self) -> String {
        let mut gist = String::new();
        for c in self.message.chars().take_while(|c| !matches!(c, '\n' | ';')) {
            if !c.is_ascii_digit() {
                gist.push(c);
            } else if !gist.ends_with('#') {
                gist.push('#');
            }
        }
        gist
    }
}

impl Site {
    /// The text of the line.
    pub fn source(&self) -> Option<&str> {
        self.excerpt.get(self.line.checked_sub(self.excerpt_line)? as usize).map(String::as_str)
    }

    /// The line in three parts, of which the second is to be underlined.
    pub fn split_source(&self) -> Option<[&str; 3]> {
        Some(super::underline::split(self.source()?, self.column))
    }
}

impl Bounds {
    /// The bounds within which two results both hold.
    pub fn meet(self, other: Bounds) -> Bounds {
        let least = |a: Option<u32>, b: Option<u32>| a.into_iter().chain(b).min();
        Bounds {
            elements: least(self.elements, other.elements),
            string_bytes: least(self.string_bytes, other.string_bytes),
            depth: least(self.depth, other.depth),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [(self.elements, "element"), (self.string_bytes, "string byte"), (self.depth, "nesting level")];
        let parts: Vec<_> = parts.iter().filter_map(|&(most, noun)| Some(count(most? as usize, noun))).collect();
        write!(f, "up to {}", parts.join(", "))
    }
}
