//! The report for a terminal: an excerpt for each finding, a table and a summary.

use super::model::SharedFinding;
use super::{PanicKind, Report, Verdict};
use crate::terminal::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, count, escape, escape_lines};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::Style;
use std::collections::BTreeMap;
use unicode_width::UnicodeWidthStr;

/// A longer name pushes its own row's detail along, and not the whole column.
const WIDEST_NAME: usize = 40;

pub fn render(report: &Report) -> String {
    if report.results.is_empty() && report.shard.is_none() {
        return String::new();
    }
    let mut lines: Vec<String> = report.findings().iter().map(|finding| excerpt(finding) + "\n").collect();
    lines.extend(table(report));
    lines.extend(summary(report));
    lines.join("\n") + "\n"
}

fn excerpt(finding: &SharedFinding) -> String {
    let (panic, site) = (finding.panic, &finding.panic.site);
    let level = if panic.kind == PanicKind::Bug { Level::ERROR } else { Level::WARNING };
    let title = level.with_name(finding.verdict().to_string()).primary_title(escape(&finding.title()));
    let note = |name: &'static str, text: &str| Level::NOTE.with_name(name).message(escape(text));
    let group = match site.split_source().map(|parts| parts.map(escape_lines)) {
        Some([before, expression, after]) => {
            let marker = AnnotationKind::Primary.span(before.len()..before.len() + expression.len());
            let snippet = Snippet::source(before + &expression + &after).line_start(site.line as usize);
            let snippet = snippet.path(escape(&site.path)).annotation(marker.label(escape(&panic.message)));
            Group::with_title(title).element(snippet)
        }
        None => Group::with_title(title)
            .element(Origin::path(escape(&site.path)).line(site.line as usize))
            .element(note("message", &panic.message)),
    };
    let group = group.element(note("call", &panic.call));
    Renderer::styled().render(&[group.elements(finding.also_reached().map(|also| note("note", &also)))])
}

fn table(report: &Report) -> Vec<String> {
    let name_width = report.results.iter().map(|result| escape(&result.name).width().min(WIDEST_NAME)).max();
    let verdict_width = report.tally().iter().map(|(verdict, _)| verdict.to_string().len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for results in report.results.chunk_by(|a, b| a.path == b.path) {
        lines.push(format!("{BOLD}{}{BOLD:#}", escape(&results[0].path)));
        for result in results {
            let (verdict, style, name) = (result.verdict, style(result.verdict), escape(&result.name));
            let padding = " ".repeat(name_width.unwrap_or(0).saturating_sub(name.width()));
            let detail = escape(&result.detail());
            lines.push(format!("  {style}{verdict:verdict_width$}{style:#}  {name}{padding}  {detail}"));
            for remark in result.remarks() {
                lines.push(format!("  {:verdict_width$}    {DIM}{}{DIM:#}", "", escape(&remark)));
            }
        }
        lines.push(String::new());
    }
    lines
}

fn summary(report: &Report) -> Vec<String> {
    let mut assumptions = BTreeMap::<&str, Vec<&str>>::new();
    for result in &report.results {
        for assumption in &result.assumes {
            assumptions.entry(assumption).or_default().push(&result.name);
        }
    }
    let assumed = assumptions.iter().map(|(assumption, names)| {
        let whom = if let [name] = names[..] { format!("`{name}`") } else { count(names.len(), "function") };
        format!("{DIM}assumed for {}: {}{DIM:#}", escape(&whom), escape(assumption))
    });
    let tally = report.tally().into_iter().map(|(verdict, count)| {
        let style = style(verdict);
        format!("{count} {style}{verdict}{style:#}")
    });
    let tally = format!("{}: {}", count(report.results.len(), "function"), tally.collect::<Vec<_>>().join(", "));
    assumed.chain(report.caveats()).chain([tally]).collect()
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Bug | Verdict::Violated => RED,
        Verdict::Unguarded => YELLOW,
        Verdict::Verified | Verdict::Proven => GREEN,
        Verdict::Documented => CYAN,
        Verdict::Inconclusive | Verdict::Unsupported => BOLD,
        Verdict::Skipped => DIM,
    }
}
