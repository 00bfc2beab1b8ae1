//! Findings as the workflow commands that GitHub Actions shows beside the code.

use super::{Gate, Report};
use crate::terminal::escape_lines;

/// What trips the gate is an error, and any other finding a warning.
pub fn render(report: &Report, gate: Gate) -> String {
    let mut commands = String::new();
    for finding in report.findings() {
        let level = if gate.is_tripped_by(finding.function) { "error" } else { "warning" };
        let site = &finding.panic.site;
        let (file, title) = (property(&site.path), finding.verdict());
        let (line, column, message) = (site.line, site.column, data(&finding.description()));
        commands += &format!("::{level} file={file},line={line},col={column},title=Surety {title}::{message}\n");
    }
    for result in report.results.iter().filter(|result| result.verdict.is_undecided() && gate.is_tripped_by(result)) {
        let (file, line, title) = (property(&result.path), result.line, result.verdict);
        let message = data(&format!("`{}`: {}", result.name, result.detail()));
        commands += &format!("::error file={file},line={line},title=Surety {title}::{message}\n");
    }
    for error in &report.errors {
        commands += &format!("::error title=Surety::{}\n", data(error));
    }
    commands
}

fn data(text: &str) -> String {
    escape_lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
