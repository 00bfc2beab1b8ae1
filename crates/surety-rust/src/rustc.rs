//! Runs rustc and reads what it says.

use crate::Error;
use crate::syntax::normalise;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use surety_process::Child;

/// The flags of all code that the engine reads. At this level rustc marks the lifetimes of variables, and with the
/// passes taken away LLVM changes nothing. The `v0` mangling keeps generic arguments in names.
pub(crate) const ENGINE_FLAGS: &[&str] = &[
    "-Copt-level=1",
    "-Cno-prepopulate-passes",
    "-Cpasses=name-anon-globals",
    "-Cpanic=abort",
    "-Coverflow-checks=on",
    "-Cdebug-assertions=on",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Csymbol-mangling-version=v0",
];

/// The flags of the code that replays witnesses: the same checks, built as fast as can be.
pub(crate) const NATIVE_FLAGS: &[&str] = &[
    "-Copt-level=0",
    "-Cpanic=abort",
    "-Coverflow-checks=on",
    "-Cdebug-assertions=on",
    "-Ccodegen-units=1",
    "-Cdebuginfo=0",
    "-Csymbol-mangling-version=v0",
];

/// Lints are off, and with them the one that stops an endless loop in a constant.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A run of rustc that has been started.
pub(crate) struct Run(Child);

/// What a run came to.
pub(crate) enum Outcome {
    /// With what it printed.
    Success(String),
    /// With at least one error, and the notes among them.
    Failure(Vec<Diagnostic>),
}

#[derive(Default, Deserialize)]
pub(crate) struct Diagnostic {
    pub(crate) message: String,
    pub(crate) level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
    pub(crate) rendered: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    is_primary: bool,
    label: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Run {
    pub(crate) fn start(command: &mut Command) -> Result<Run, Error> {
        Ok(Run(Child::spawn(command.arg("--error-format=json").stdout(Stdio::piped()).stderr(Stdio::piped()))?))
    }

    pub(crate) fn finish(self) -> Result<Outcome, Error> {
        let late = || Error::Toolchain(format!("rustc did not finish in {} s", TIME_LIMIT.as_secs()));
        let output = self.0.wait_within(TIME_LIMIT)?.ok_or_else(late)?;
        if output.status.success() {
            return Ok(Outcome::Success(String::from_utf8_lossy(&output.stdout).into_owned()));
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let mut diagnostics: Vec<Diagnostic> =
            complaint.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        diagnostics
            .retain(|it| ["error", "note"].contains(&it.level.as_str()) && !it.message.starts_with("aborting due to"));
        if !diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error::Toolchain(format!("rustc failed ({}):\n{}", output.status, complaint.trim_end())));
        }
        Ok(Outcome::Failure(diagnostics))
    }
}

impl Diagnostic {
    pub(crate) fn is_error(&self) -> bool {
        self.level == "error"
    }

    /// Such as `E0308`, or nothing.
    pub(crate) fn code(&self) -> &str {
        self.code.as_ref().map_or("", |code| &code.code)
    }

    /// The files and lines that it points at, the main one first, and the macro calls that they are in.
    pub(crate) fn places(&self) -> Vec<(&str, usize)> {
        let mut spans: Vec<&Span> = self.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        spans.extend(self.children.iter().filter(|child| child.level == "note").flat_map(|child| &child.spans));
        let calls = spans
            .into_iter()
            .flat_map(|span| std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span)));
        calls.map(|span| (span.file_name.as_str(), span.line_start)).collect()
    }

    /// The message on one line, with the label that says what it is about where it does not.
    pub(crate) fn summary(&self) -> String {
        let label = self.spans.iter().find(|span| span.is_primary).and_then(|span| span.label.as_deref());
        let message = self.message.lines().next().unwrap_or_default();
        label
            .filter(|_| !message.contains('`'))
            .map_or_else(|| message.to_owned(), |label| format!("{message}: {label}"))
    }
}

/// The diagnostics as rustc would print them.
pub(crate) fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|it| it.rendered.as_deref().unwrap_or(&it.message)).collect::<String>().trim_end().to_owned()
}

/// The files that a `dep-info` file lists. `folder` is where rustc ran.
pub(crate) fn files_read(dep_info: &Path, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let text = std::fs::read_to_string(dep_info).map_err(Error::io("read", dep_info))?;
    let names = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.strip_suffix(':'));
    Ok(names.map(|name| normalise(&folder.join(name.replace("\\ ", " ")))).collect())
}
