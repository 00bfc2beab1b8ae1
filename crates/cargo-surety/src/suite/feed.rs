//! How `verify` and `equiv`, when the suite runs them, tell it what they are doing. Otherwise this does nothing.
//!
//! Knowing which jobs have started and ended lets the suite hold each row to its own cap, and keep what was finished
//! when it must end the process.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

/// Names a file with an event on each line, as JSON. Both ends are the same executable, so it carries no version.
const VARIABLE: &str = "SURETY_SUITE_FEED";

static FILE: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::var_os(VARIABLE).map(PathBuf::from));

#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    /// The build is over, and these are the names of the jobs.
    Planned(Vec<String>),
    Started(String),
    /// A job's name, and its result as `--json` prints it.
    Finished(String, Value),
}

/// The suite's end.
pub(super) struct Feed {
    events: File,
    unread: Vec<u8>,
}

/// Says that the build is over, and names the jobs.
pub fn plan(names: impl Iterator<Item = impl ToString>) {
    send(|| Event::Planned(names.map(|name| name.to_string()).collect()));
}

/// Runs one job.
pub fn watch<R: Serialize>(name: &str, job: impl FnOnce() -> R) -> R {
    /// Reports the end of a job, even if it panics.
    struct Ending<'n>(&'n str, Value);
    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            send(|| Event::Finished(self.0.to_owned(), self.1.take()));
        }
    }

    if FILE.is_none() {
        return job();
    }
    send(|| Event::Started(name.to_owned()));
    let mut ending = Ending(name, Value::Null);
    let result = job();
    ending.1 = serde_json::to_value(&result).unwrap_or_default();
    result
}

fn send(event: impl FnOnce() -> Event) {
    static TURN: Mutex<()> = Mutex::new(());
    let Some(file) = FILE.as_ref() else { return };
    let line = serde_json::to_string(&event()).expect("every key is a string") + "\n";
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // A job that an interrupt cut short has no result. If an event is lost, the suite still reads the final report.
    let append = || OpenOptions::new().append(true).open(file)?.write_all(line.as_bytes());
    let _ = crate::interrupt::hold_off(append);
}

impl Feed {
    /// Makes `command` report to `file`.
    pub(super) fn attach(command: &mut Command, file: &Path) -> std::io::Result<Feed> {
        command.env(VARIABLE, file);
        Ok(Feed { events: File::create_new(file)?, unread: Vec::new() })
    }

    /// The events since the last call.
    pub(super) fn news(&mut self) -> std::io::Result<Vec<Event>> {
        self.events.read_to_end(&mut self.unread)?;
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let lines: Vec<u8> = self.unread.drain(..whole).collect();
        Ok(lines.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }
}
