//! Draws the screen: files and options on the left, and the preview, results and details on the right.

use super::app::{App, Pane, Run};
use super::browser::Entry;
use super::settings::Setting;
use crate::files;
use crate::refine::pair::{Pair, Side};
use crate::refine::report::{Check, Comparison, Verdict};
use crate::refine::text;
use crate::terminal::escape;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, List, ListState, Paragraph, Wrap};

const KEYS: &str = " q quit  Enter compare  a all  Tab pane  ↑↓ select  ←→ change  PgUp/PgDn scroll";
/// Six rows and a border.
const LIST_HEIGHT: u16 = 8;
const SPINNER: [&str; 4] = ["|", "/", "-", "\\"];

pub fn draw(frame: &mut Frame, app: &App) {
    let [body, footer] = Layout::vertical([Fill(1), Length(1)]).areas(frame.area());
    let [left, right] = Layout::horizontal([Percentage(32), Fill(1)]).areas(body);
    let [files, options] = Layout::vertical([Fill(1), Length(LIST_HEIGHT)]).areas(left);
    let [preview, results, details] = Layout::vertical([Fill(1), Length(LIST_HEIGHT), Fill(1)]).areas(right);

    let folder = escape(&files::shorten(&app.browser.folder).display().to_string());
    let entries = app.browser.entries.iter().map(|entry| entry_line(entry, app.run_of(&entry.path)));
    draw_list(
        frame,
        files,
        pane(app, Pane::Files, &format!("Files: {folder}")),
        entries.collect(),
        Some(app.browser.selected),
    );
    let settings =
        Setting::ALL.map(|setting| setting.show(&app.options)).map(|(name, value)| format!("{name:16}{value}").into());
    let setting = (app.focus == Pane::Options).then_some(app.setting);
    draw_list(frame, options, pane(app, Pane::Options, "Options"), settings.into(), setting);
    let lines = match &app.browser.preview {
        Some(Ok(pair)) => pair_lines(pair),
        Some(Err(error)) => vec![escape(error).red().into()],
        None => vec!["Enter opens this folder.".dim().into()],
    };
    draw_text(frame, preview, "Preview", lines, app.preview_scroll);
    draw_run(frame, [results, details], app);
    frame.render_widget(app.complaint.as_ref().map_or(KEYS.dim(), |complaint| escape(complaint).red()), footer);
}

fn draw_run(frame: &mut Frame, [results, details]: [Rect; 2], app: &App) {
    let (status, lines): (Line, Vec<Line>) = match app.current_run() {
        Some(Run::Finished(Ok(comparison))) => return draw_comparison(frame, [results, details], app, comparison),
        Some(Run::Finished(Err(error))) => ("The comparison failed.".red().into(), vec![escape(error).into()]),
        Some(Run::Waiting(since)) => {
            (format!("Comparing, for {} s", since.elapsed().as_secs()).yellow().into(), Vec::new())
        }
        None => ("Enter compares the selected file.".dim().into(), Vec::new()),
    };
    draw_list(frame, results, pane(app, Pane::Results, "Results"), vec![status], None);
    draw_text(frame, details, "Details", lines, 0);
}

fn draw_comparison(frame: &mut Frame, [results, details]: [Rect; 2], app: &App, comparison: &Comparison) {
    let row = |check: &Check| {
        let verdict = format!("{:12}", check.verdict.word()).fg(colour(check.verdict)).bold();
        let alias = format!("  {}", check.question.alias(comparison.reference)).dim();
        Line::from(vec![verdict, text::title(check.question).into(), alias])
    };
    let block = pane(app, Pane::Results, &format!("Results: {}", text::conclusion(comparison)));
    draw_list(frame, results, block, comparison.checks.iter().map(row).collect(), Some(app.check));
    let check = &comparison.checks[app.check];
    let title = match &check.refutation {
        Some(refutation) if refutation.replayed => "Counterexample, replayed natively",
        Some(_) => "Counterexample",
        None => "Details",
    };
    draw_text(
        frame,
        details,
        title,
        text::details(check).iter().map(|line| escape(line).into()).collect(),
        app.details_scroll,
    );
}

fn entry_line(entry: &Entry, run: Option<&Run>) -> Line<'static> {
    let mark: Span = match run {
        None => " ".into(),
        Some(Run::Waiting(since)) => SPINNER[(since.elapsed().as_millis() / 200) as usize % SPINNER.len()].yellow(),
        Some(Run::Finished(Ok(comparison))) if comparison.is_equivalent() => "=".green(),
        Some(Run::Finished(Ok(comparison))) if comparison.has(Verdict::Refuted) => "≠".red(),
        Some(Run::Finished(Ok(_))) => "?".yellow(),
        Some(Run::Finished(Err(_))) => "!".red(),
    };
    let name = if entry.is_folder { format!("{}/", escape(&entry.name)).blue() } else { escape(&entry.name).into() };
    Line::from(vec![mark, " ".into(), name])
}

fn pair_lines(pair: &Pair) -> Vec<Line<'static>> {
    let labelled = |label: &'static str, text: &str| {
        Line::from(vec![label.dim(), escape(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into()])
    };
    let mut lines = vec![escape(&pair.function.signature()).bold().into()];
    lines
        .extend(pair.function.local_vars.iter().map(|it| labelled("local ", &format!("{} {}", it.type_text, it.name))));
    for side in [Side::Left, Side::Right] {
        let specification = pair.side(side);
        lines.push(format!("{} {}", side.name(), escape(&specification.label)).cyan().into());
        lines.extend(specification.preconditions.iter().map(|clause| labelled("  pre  ", clause)));
        lines.extend(specification.postconditions.iter().map(|clause| labelled("  post ", clause)));
    }
    lines.extend(pair.helpers.iter().map(|helper| labelled("helper ", helper)));
    lines
}

fn pane(app: &App, pane: Pane, title: &str) -> Block<'static> {
    let style = if app.focus == pane { Style::new().cyan() } else { Style::new() };
    Block::bordered().title(format!(" {title} ")).border_style(style)
}

fn draw_list(frame: &mut Frame, area: Rect, block: Block, lines: Vec<Line>, selected: Option<usize>) {
    let list = List::new(lines).block(block).highlight_style(Style::new().reversed());
    frame.render_stateful_widget(list, area, &mut ListState::default().with_selected(selected));
}

fn draw_text(frame: &mut Frame, area: Rect, title: &str, lines: Vec<Line>, scroll: u16) {
    let block = Block::bordered().title(format!(" {title} "));
    frame.render_widget(Paragraph::new(lines).block(block).wrap(Wrap { trim: false }).scroll((scroll, 0)), area);
}

fn colour(verdict: Verdict) -> Color {
    match verdict {
        Verdict::Proved => Color::Green,
        Verdict::Refuted | Verdict::Error => Color::Red,
        Verdict::Vacuous => Color::Cyan,
        Verdict::Unknown | Verdict::Timeout | Verdict::Unsupported => Color::Yellow,
    }
}
