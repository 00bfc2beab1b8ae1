//! `refine tui`: browse pairs and their results in the terminal.

mod app;
mod browser;
mod draw;
mod settings;

use self::app::{App, Done, Flow, Job};
use super::compare::{self, Options};
use super::compare_on_worker;
use super::pair::Pair;
use crate::Status;
use anyhow::{Context, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyEventKind};
use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

/// How often the screen is drawn while nothing happens.
const TICK: Duration = Duration::from_millis(100);

pub fn run(folder: &Path, options: Options) -> anyhow::Result<Status> {
    let is_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    ensure!(is_terminal, "`refine tui` needs a terminal; in a script, use `refine compare` or `refine batch`");
    let ((job_sender, jobs), (done_sender, done)) = (mpsc::channel(), mpsc::channel());
    let mut app = App::new(folder, options, job_sender)?;
    std::thread::spawn(move || work(&jobs, &done_sender));
    let mut terminal = ratatui::try_init().context("cannot set up the terminal")?;
    let ended = interact(&mut terminal, &mut app, &done);
    ratatui::restore();
    // A comparison may still be running, with clang or Z3 beneath it.
    surety_process::kill_children();
    ended.map(|()| Status::Passed)
}

fn interact(terminal: &mut DefaultTerminal, app: &mut App, done: &Receiver<Done>) -> anyhow::Result<()> {
    loop {
        done.try_iter().for_each(|finished| app.finish(finished));
        terminal.draw(|frame| draw::draw(frame, app))?;
        if event::poll(TICK)?
            && let Event::Key(key) = event::read()?
            && key.kind != KeyEventKind::Release
            && app.press(key) == Flow::Quit
        {
            return Ok(());
        }
    }
}

/// Runs on a thread of its own, so that drawing never waits.
fn work(jobs: &Receiver<Job>, done: &Sender<Done>) {
    for Job { path, options } in jobs {
        let compared = Pair::read(&path)
            .and_then(|pair| compare_on_worker(&compare::toolchain(&|| ())?, &pair, &super::stem(&path), &options));
        if done.send(Done { path, result: compared.map_err(|error| format!("{error:#}")) }).is_err() {
            return;
        }
    }
}
