//! One HTML page that needs no other file and runs no script.

use super::model::SharedFinding;
use super::{FunctionResult, Report, Site, Verdict};
use crate::terminal::{count, escape_lines};

const STYLE: &str = include_str!("style.css");

pub fn render(report: &Report) -> String {
    let findings = report.findings();
    let tally = join(report.tally(), |(verdict, count)| format!("<li><b>{count}</b> {}</li>", badge(verdict)));
    let property = join(&report.property, |property| format!("<p>Property: <code>{}</code></p>", text(property)));
    let caveats = join(report.caveats(), |caveat| format!("<p class=remark>{}</p>", text(&caveat)));
    let errors =
        section("Not checked", join(&report.errors, |error| format!("<pre class=error>{}</pre>", text(error))));
    let title = format!("{} in {}", count(findings.len(), "finding"), count(report.results.len(), "function"));
    let findings = section("Findings", join(&findings, finding));
    let functions = section("Functions", join(report.results.chunk_by(|a, b| a.path == b.path), table));
    format!(
        "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Surety: {title}</title>\n<style>\n{STYLE}</style>\n\
         <h1>Surety: {title}</h1>\n<ul class=tally>{tally}</ul>\n{property}{caveats}{errors}{findings}{functions}</html>\n"
    )
}

fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("<h2>{heading}</h2>\n{body}") }
}

fn finding(finding: &SharedFinding) -> String {
    let panic = finding.panic;
    format!(
        "<article><h3>{} {}</h3><p class=remark>{}:{}</p>{}\
         <dl><dt>Message<dd><code>{}</code><dt>Call<dd><code>{}</code></dl>{}</article>",
        badge(finding.verdict()),
        prose(&finding.title()),
        text(&panic.site.path),
        panic.site.line,
        excerpt(&panic.site),
        text(&panic.message),
        text(&panic.call),
        join(finding.also_reached(), |also| format!("<p class=remark>{}</p>", prose(&also))),
    )
}

fn excerpt(site: &Site) -> String {
    let Some([before, expression, after]) = site.split_source().map(|parts| parts.map(text)) else {
        return String::new();
    };
    let lines = (site.excerpt_line..).zip(&site.excerpt).map(|(number, line)| {
        if number == site.line {
            format!("<span class=hit data-line={number}>{before}<mark>{expression}</mark>{after}</span>")
        } else {
            format!("<span data-line={number}>{}</span>", text(line))
        }
    });
    format!("<pre class=source>{}</pre>", lines.collect::<String>())
}

fn table(results: &[FunctionResult]) -> String {
    let rows = join(results, |result| {
        let assumes = result.assumes.iter().map(|assumption| format!("assumes: {assumption}"));
        let remarks = result.remarks().into_iter().chain(assumes);
        let remarks = join(remarks, |remark| format!("<p class=remark>{}</p>", prose(&remark)));
        let (verdict, name, detail) = (badge(result.verdict), text(&result.name), prose(&result.detail()));
        format!("<tr><td>{verdict}<td><code>{name}</code><td>{}<td>{detail}{remarks}", result.line)
    });
    let path = text(&results[0].path);
    format!("<table><caption>{path}</caption><tr><th>Verdict<th>Function<th>Line<th>Detail\n{rows}</table>")
}

fn badge(verdict: Verdict) -> String {
    format!("<span class=\"badge {verdict}\">{verdict}</span>")
}

fn join<T>(items: impl IntoIterator<Item = T>, html: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| html(item) + "\n").collect()
}

/// As [`text`], with what stands between backticks set as code.
fn prose(sentence: &str) -> String {
    if !sentence.matches('`').count().is_multiple_of(2) {
        return text(sentence);
    }
    let parts = sentence.split('`').map(text).enumerate();
    parts.map(|(index, part)| if index % 2 == 0 { part } else { format!("<code>{part}</code>") }).collect()
}

/// Users' text is only ever put between tags, never in an attribute.
fn text(raw: &str) -> String {
    escape_lines(raw).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
