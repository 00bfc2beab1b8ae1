//! Runs a harness natively on a witness.

use crate::cargo::Store;
use crate::model::{Crate, Style};
use crate::plan::Planned;
use crate::rustc::{self, Outcome, Run};
use crate::{Error, witness};
use std::fs;
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use surety_process::{Child, Scratch};

/// The name of the dynamic library, as a file and in a store.
pub(crate) const BINARY: &str = "replay.so";

/// How much of the end of a failed run's standard error is searched for the cause.
const COMPLAINT_BYTES: u64 = 4096;

/// What a native run did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    Panicked(Panic),
    Returned,
    /// The tape breaks a precondition, or a constructor refused it.
    Rejected,
    /// The process died with no panic, for this reason: a stack overflow, a failed allocation, a signal.
    Aborted(String),
    TimedOut,
    /// The witness could not be run, for this reason.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub kind: PanicKind,
    pub message: String,
    /// Where the panic says that it is, which may be inside a library.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// Each parameter's name and its value as Rust source.
    pub arguments: Vec<(String, String)>,
    /// An expression that makes the call when pasted beside the function.
    pub call: String,
    /// The same call as another crate would write it, if the function is part of a library's public API.
    pub external_call: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PanicKind {
    /// The function panicked.
    Function,
    /// The function returned and the postcondition is false.
    PostconditionFalse,
    /// The function returned and the postcondition itself panicked.
    InPostcondition,
}

#[derive(Clone, Copy, Debug)]
pub struct ReplayLimits {
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Default for ReplayLimits {
    fn default() -> Self {
        ReplayLimits { time: Duration::from_secs(10), memory_bytes: 4096 << 20 }
    }
}

impl Panic {
    /// The arguments as `total = 0`.
    pub fn witness(&self) -> Vec<String> {
        self.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect()
    }
}

/// The native side of a build.
pub(crate) struct Replayer {
    krate: Crate,
    planned: Planned,
    binary: Mutex<Binary>,
    path: PathBuf,
    loader: PathBuf,
    /// It is last so that rustc is stopped before its folder is removed.
    scratch: Scratch,
}

enum Binary {
    /// With the place to keep it for later runs.
    Building(Run, Store),
    /// With the reason, if it could not be built.
    Finished(Option<String>),
}

impl Replayer {
    /// `run` is building the dynamic library at `path`, unless it is there or there is no harness.
    pub(crate) fn new(
        krate: Crate,
        planned: Planned,
        run: Option<(Run, Store)>,
        path: PathBuf,
        loader: PathBuf,
        scratch: Scratch,
    ) -> Replayer {
        Replayer {
            krate,
            planned,
            binary: Mutex::new(run.map_or(Binary::Finished(None), |(run, store)| Binary::Building(run, store))),
            path,
            loader,
            scratch,
        }
    }

    pub(crate) fn replay(&self, symbol: &str, tape: &[u128], limits: ReplayLimits) -> Result<Replay, Error> {
        if let Some(problem) = self.wait_for_binary() {
            return Ok(Replay::Failed(problem));
        }
        let folder = Scratch::inside(self.scratch.path())?;
        let [tape_file, report, errors] = ["tape", "report", "errors"].map(|name| folder.path().join(name));
        let entries: Vec<String> = tape.iter().map(u128::to_string).collect();
        fs::write(&tape_file, entries.join(" ")).map_err(Error::io("write", &tape_file))?;
        let mut command = Command::new(&self.loader);
        command
            .arg(&self.path)
            .arg(symbol)
            .arg(&tape_file)
            .arg(&report)
            .arg(limits.time.as_secs_f64().ceil().max(1.0).to_string());
        for (resource, limit) in [(libc::RLIMIT_AS, limits.memory_bytes), (libc::RLIMIT_CORE, 0)] {
            command.args([resource.to_string(), limit.to_string()]);
        }
        command.current_dir(folder.path()).env_remove("RUST_BACKTRACE").stdout(Stdio::null());
        let status = Child::spawn(command.stderr(fs::File::create(&errors).map_err(Error::io("create", &errors))?))?
            .wait()?
            .status;
        Ok(match fs::read_to_string(&report) {
            Ok(report) => self
                .read(symbol, &report)
                .unwrap_or_else(|| Replay::Failed("the run's report does not fit its harness".into())),
            Err(_) => death(status, &tail(&errors)),
        })
    }

    fn wait_for_binary(&self) -> Option<String> {
        let mut binary = self.binary.lock().unwrap_or_else(PoisonError::into_inner);
        let problem = match std::mem::replace(&mut *binary, Binary::Finished(None)) {
            Binary::Finished(problem) => problem,
            Binary::Building(run, store) => match run.finish() {
                Ok(Outcome::Success(_)) => {
                    store.put_with(BINARY, || fs::read(&self.path).ok());
                    None
                }
                Ok(Outcome::Failure(errors)) => {
                    Some(format!("the crate cannot be built natively: {}", rustc::render(&errors)))
                }
                Err(error) => Some(error.to_string()),
            },
        };
        *binary = Binary::Finished(problem.clone());
        problem
    }

    /// Reads the report that the runtime's `native.rs` writes.
    fn read(&self, symbol: &str, report: &str) -> Option<Replay> {
        let mut lines = report.splitn(6, '\n');
        let kind = match lines.next()? {
            "Inputs" => return Some(Replay::Rejected),
            "Returned" => return Some(Replay::Returned),
            "Function" => PanicKind::Function,
            "Postcondition" => PanicKind::InPostcondition,
            "Violated" => PanicKind::PostconditionFalse,
            _ => return None,
        };
        let journal: Vec<u128> =
            lines.next()?.split_whitespace().map(|entry| entry.parse().ok()).collect::<Option<_>>()?;
        let (line, column) = (lines.next()?.parse().ok()?, lines.next()?.parse().ok()?);
        let (file, message) = (lines.next()?.to_owned(), lines.next()?.to_owned());
        let entry = self.planned.entries.iter().find(|entry| entry.symbol == symbol)?;
        let call = |style| witness::call(&self.krate, &self.planned.recipes, entry, &journal, style);
        Some(Replay::Panicked(Panic {
            kind,
            message,
            file,
            line,
            column,
            arguments: witness::arguments(&self.krate, &self.planned.recipes, entry, &journal)?,
            call: call(Style::Pasted(entry.site))?,
            external_call: call(Style::Dependent).filter(|_| entry.is_public),
        }))
    }
}

/// Why a run left no report.
pub(crate) fn death(status: ExitStatus, complaint: &str) -> Replay {
    let said = |text| complaint.lines().rev().find(|line| line.contains(text));
    match status.signal() {
        Some(libc::SIGALRM) => Replay::TimedOut,
        Some(_) if said("has overflowed its stack").is_some() => Replay::Aborted("the stack overflowed".into()),
        Some(_) => Replay::Aborted(
            said("memory allocation of").map_or_else(|| format!("it ended with {status}"), str::to_owned),
        ),
        None => match complaint.strip_prefix("Error: ") {
            Some(problem) => Replay::Failed(format!("the native code cannot be loaded: {}", problem.trim_end())),
            None => Replay::Aborted(format!("it ended the process with {status}")),
        },
    }
}

pub(crate) fn tail(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = fs::File::open(path).and_then(|mut file| {
        let start = file.metadata()?.len().saturating_sub(COMPLAINT_BYTES);
        file.seek(std::io::SeekFrom::Start(start))?;
        file.read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into_owned()
}
