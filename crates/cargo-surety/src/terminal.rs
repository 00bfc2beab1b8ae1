//! The standard streams: colour only where it is wanted, users' text kept inert, and no crash on a closed pipe.

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{ErrorKind, Write};
use std::time::Duration;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Writes text for a person to standard output. Its styles are dropped in a pipe and under `NO_COLOR`.
pub fn print_styled(text: &str) -> anyhow::Result<()> {
    write_all(anstream::stdout(), text)
}

/// Writes data to standard output as it is.
pub fn print(text: &str) -> anyhow::Result<()> {
    write_all(std::io::stdout(), text)
}

/// Writes data to standard error as it is.
pub fn print_aside(text: &str) -> anyhow::Result<()> {
    write_all(std::io::stderr(), text)
}

pub fn error(message: &str) {
    diagnose(RED, "error", message);
}

pub fn warning(message: &str) {
    diagnose(YELLOW, "warning", message);
}

pub fn note(message: &str) {
    diagnose(CYAN, "note", message);
}

/// A bar on standard error that shows only on a terminal, and goes when it is dropped.
pub fn progress(action: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>10.cyan.bold} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(steps as u64).with_prefix(action).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.expect("the template is valid").progress_chars("=> "));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Spells out the characters that could move the cursor, change colours or reorder a line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}');
        if c.is_control() || reorders {
            escaped.extend(c.escape_debug());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// As [`escape`], but keeps line breaks and tabs.
pub fn escape_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(escape).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// "1 function", "2 functions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn diagnose(style: Style, label: &str, message: &str) {
    // There is nowhere to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}", escape_lines(message.trim_end()));
}

fn write_all(mut stream: impl Write, text: &str) -> anyhow::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot print the results"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(escape("\u{1b}[2Jé\"\n\u{9b}\u{202e}"), "\\u{1b}[2Jé\"\\n\\u{9b}\\u{202e}");
        assert_eq!(escape_lines("a\tb\r\nc\rd"), "a\tb\nc\\rd");
    }
}
