//! A comparison as a table for a person.

use super::pair::Pair;
use super::report::{Check, Comparison, Part, Question, Verdict};
use crate::terminal::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, escape};
use anstyle::Style;

pub fn render(pair: &Pair, comparison: &Comparison) -> String {
    let mut text = format!("{BOLD}{}{BOLD:#}\n\n", escape(&pair.function.signature()));
    for check in &comparison.checks {
        let (style, alias) = (style(check.verdict), check.question.alias(comparison.reference));
        text += &format!(
            "{style}{:11}{style:#}  {:44}  {DIM}{alias}{DIM:#}\n",
            check.verdict.word(),
            title(check.question)
        );
        // An extra check mostly repeats a main one.
        if check.question.trusted.is_none()
            || comparison.main_checks().iter().all(|main| details(main) != details(check))
        {
            text.extend(details(check).iter().map(|line| format!("{:13}{}\n", "", escape(line))));
        }
    }
    let style = if comparison.is_equivalent() { GREEN } else { BOLD };
    text + &format!("\n{style}{}{style:#}\n", conclusion(comparison))
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => GREEN,
        Verdict::Refuted | Verdict::Error => RED,
        Verdict::Vacuous => CYAN,
        Verdict::Unknown | Verdict::Timeout | Verdict::Unsupported => YELLOW,
    }
}

pub fn title(Question { part, from, trusted }: Question) -> String {
    let part = if part == Part::Preconditions { "pre" } else { "post" };
    let given = trusted.map(|side| format!(", given {} pre only", side.name())).unwrap_or_default();
    format!("{part:4} {} implies {}{given}", from.name(), from.other().name())
}

/// The counterexample if there is one, and the diagnostics.
pub fn details(check: &Check) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(refutation) = &check.refutation {
        lines.extend(refutation.values.iter().map(|(name, value)| format!("{name} = {value}")));
        lines.push(format!("fails: {}", refutation.violated.split_whitespace().collect::<Vec<_>>().join(" ")));
        lines.push(refutation.explanation.clone());
    }
    lines.extend(check.diagnostics.iter().map(|note| format!("note: {note}")));
    lines
}

pub fn conclusion(comparison: &Comparison) -> &'static str {
    match comparison {
        _ if comparison.is_equivalent() => "equivalent",
        _ if comparison.has(Verdict::Refuted) => "not equivalent",
        _ => "not shown to be equivalent",
    }
}
