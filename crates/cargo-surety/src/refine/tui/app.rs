//! The state of the screen, and what keys do to it.

use super::browser::Browser;
use super::settings::Setting;
use crate::refine::compare::Options;
use crate::refine::report::Comparison;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Instant;

const LINES_PER_PAGE: i16 = 5;

pub struct App {
    pub browser: Browser,
    pub options: Options,
    pub focus: Pane,
    pub setting: usize,
    pub check: usize,
    /// How far the preview and the details are scrolled.
    pub preview_scroll: u16,
    pub details_scroll: u16,
    /// Why the last key did nothing.
    pub complaint: Option<String>,
    runs: HashMap<PathBuf, Run>,
    jobs: Sender<Job>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Files,
    Results,
    Options,
}

pub enum Run {
    Waiting(Instant),
    Finished(Result<Comparison, String>),
}

pub struct Job {
    pub path: PathBuf,
    pub options: Options,
}

pub struct Done {
    pub path: PathBuf,
    pub result: Result<Comparison, String>,
}

#[derive(PartialEq)]
pub enum Flow {
    Continue,
    Quit,
}

impl App {
    pub fn new(folder: &Path, options: Options, jobs: Sender<Job>) -> anyhow::Result<App> {
        Ok(App {
            browser: Browser::open(folder)?,
            options,
            focus: Pane::Files,
            setting: 0,
            check: 0,
            preview_scroll: 0,
            details_scroll: 0,
            complaint: None,
            runs: HashMap::new(),
            jobs,
        })
    }

    pub fn run_of(&self, path: &Path) -> Option<&Run> {
        self.runs.get(path)
    }

    pub fn current_run(&self) -> Option<&Run> {
        self.run_of(&self.browser.current()?.path)
    }

    pub fn finish(&mut self, Done { path, result }: Done) {
        let is_shown = self.browser.current().is_some_and(|entry| entry.path == path);
        self.runs.insert(path, Run::Finished(result));
        if is_shown {
            self.select_first_counterexample();
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Flow {
        self.complaint = None;
        match (key.code, self.focus) {
            (KeyCode::Char('c'), _) if key.modifiers.contains(KeyModifiers::CONTROL) => return Flow::Quit,
            (KeyCode::Char('q'), _) => return Flow::Quit,
            (KeyCode::Tab, Pane::Files) | (KeyCode::BackTab, Pane::Options) => self.focus = Pane::Results,
            (KeyCode::Tab, Pane::Results) | (KeyCode::BackTab, Pane::Files) => self.focus = Pane::Options,
            (KeyCode::Tab | KeyCode::BackTab | KeyCode::Esc, _) => self.focus = Pane::Files,
            (KeyCode::Up | KeyCode::Char('k'), _) => self.step(-1),
            (KeyCode::Down | KeyCode::Char('j'), _) => self.step(1),
            (KeyCode::PageUp, _) => self.scroll(-LINES_PER_PAGE),
            (KeyCode::PageDown, _) => self.scroll(LINES_PER_PAGE),
            (KeyCode::Left, Pane::Options) => Setting::ALL[self.setting].change(&mut self.options, -1),
            (KeyCode::Right | KeyCode::Char(' '), Pane::Options) => {
                Setting::ALL[self.setting].change(&mut self.options, 1)
            }
            (KeyCode::Left | KeyCode::Backspace, Pane::Files) => self.open(&self.browser.folder.join("..")),
            (KeyCode::Enter, _) => self.activate(),
            (KeyCode::Char('a'), _) => {
                let files = self.browser.entries.iter().filter(|entry| !entry.is_folder);
                files.map(|entry| entry.path.clone()).collect::<Vec<_>>().into_iter().for_each(|path| self.start(path));
            }
            _ => {}
        }
        Flow::Continue
    }

    fn step(&mut self, by: isize) {
        let moved = |at: usize, count: usize| at.saturating_add_signed(by).min(count - 1);
        match (self.focus, self.current_run()) {
            (Pane::Files, _) => {
                self.browser.step(by);
                self.preview_scroll = 0;
                self.select_first_counterexample();
            }
            (Pane::Results, Some(Run::Finished(Ok(comparison)))) => {
                (self.check, self.details_scroll) = (moved(self.check, comparison.checks.len()), 0);
            }
            (Pane::Results, _) => {}
            (Pane::Options, _) => self.setting = moved(self.setting, Setting::ALL.len()),
        }
    }

    fn scroll(&mut self, by: i16) {
        let offset = if self.focus == Pane::Results { &mut self.details_scroll } else { &mut self.preview_scroll };
        *offset = offset.saturating_add_signed(by);
    }

    fn activate(&mut self) {
        self.browser.step(0);
        match self.browser.current().map(|entry| (entry.path.clone(), entry.is_folder)) {
            Some((path, true)) => self.open(&path),
            Some((path, false)) => self.start(path),
            None => {}
        }
    }

    fn open(&mut self, folder: &Path) {
        match Browser::open(folder) {
            Ok(browser) => self.browser = browser,
            Err(error) => self.complaint = Some(format!("{error:#}")),
        }
    }

    fn start(&mut self, path: PathBuf) {
        let is_waiting = matches!(self.runs.get(&path), Some(Run::Waiting(_)));
        if !is_waiting && self.jobs.send(Job { path: path.clone(), options: self.options.clone() }).is_ok() {
            self.runs.insert(path, Run::Waiting(Instant::now()));
        }
    }

    fn select_first_counterexample(&mut self) {
        let first = match self.current_run() {
            Some(Run::Finished(Ok(comparison))) => {
                comparison.checks.iter().position(|check| check.refutation.is_some())
            }
            _ => None,
        };
        (self.check, self.details_scroll) = (first.unwrap_or(0), 0);
    }
}
