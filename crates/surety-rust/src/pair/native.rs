//! Runs one side of a pair natively. The runtime's `batch.rs` describes the files.

use super::item::{Item, mode, record};
use super::{Pairs, Setup, driver};
use crate::rustc::{self, Run as Compilation};
use crate::{Error, ReplayLimits, witness};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use surety_process::{Child, Scratch};

const SANITIZER_OPTIONS: &str =
    "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0:allocator_may_return_null=1";

/// A side's dynamic library, which is built when it is first needed.
pub(super) struct Binary {
    command: Mutex<Command>,
    problem: OnceLock<Option<String>>,
    path: PathBuf,
    scratch: Scratch,
}

/// One side of one pair, to run natively.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub pairs: &'a Pairs,
    pub number: usize,
    pub side: usize,
    pub setup: Setup,
    /// For bindings, a program that holds what they lead to, and takes the place of the loader.
    pub host: Option<&'a Path>,
    pub limits: ReplayLimits,
}

/// What a side did on one input.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// With a line for each call of a seam, for the result, and for each piece of memory that is compared.
    Returned {
        items: Items,
        text: String,
    },
    Panicked {
        message: String,
        file: String,
        line: u32,
    },
    /// The input breaks a precondition.
    Refused,
    /// A sanitizer stopped it, or it crashed, for this reason.
    Faulted(String),
    /// It called `abort`, as a failed assertion of C does.
    Aborted,
    /// It ended the process. Its calls of seams are known if it did so through `exit`.
    Exited {
        status: i32,
        calls: Option<Items>,
        text: String,
    },
    /// It called a function that its files do not define, which says nothing of the real program.
    Unlinked,
    TimedOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Items(Vec<Item>);

/// Where two outcomes first differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    Calls,
    Result,
    Memory,
}

impl Items {
    pub fn difference(&self, other: &Items) -> Option<Difference> {
        let agreeing = self.0.iter().zip(&other.0).take_while(|(own, other)| own.agrees_with(**other)).count();
        let (before, after) = self.0.split_at(agreeing);
        let place = match () {
            () if after.iter().any(|item| item.kind == Item::CALLS) => Difference::Calls,
            () if before.iter().any(|item| item.kind == Item::END) => Difference::Memory,
            () => Difference::Result,
        };
        (agreeing < self.0.len().max(other.0.len())).then_some(place)
    }
}

impl Binary {
    pub fn new(command: Command, path: PathBuf, scratch: Scratch) -> Binary {
        Binary { command: Mutex::new(command), problem: OnceLock::new(), path, scratch }
    }

    fn built(&self) -> Result<&Path, Error> {
        let problem = self.problem.get_or_init(|| {
            let mut command = self.command.lock().unwrap_or_else(PoisonError::into_inner);
            match Compilation::start(&mut command).and_then(Compilation::finish) {
                Ok(rustc::Outcome::Success(_)) => None,
                Ok(rustc::Outcome::Failure(errors)) => {
                    Some(format!("it cannot be built natively: {}", rustc::render(&errors)))
                }
                Err(error) => Some(error.to_string()),
            }
        });
        problem.clone().map_or(Ok(&self.path), |problem| Err(Error::Toolchain(problem)))
    }
}

impl Run<'_> {
    /// The inputs that a tape stands for, as `x = 1`. Nothing is called but constructors.
    pub fn inputs(&self, tape: &[u128]) -> Result<Vec<String>, Error> {
        let (Ok(plan), Ok(usable)) = (&self.pairs.plans[self.number], &self.pairs.round.pairs[self.number]) else {
            return Ok(Vec::new());
        };
        let mut made: Vec<_> = plan.names.iter().cloned().zip(usable.recipes[self.side].iter().copied()).collect();
        for (bit, (global, recipes)) in self.pairs.globals.iter().zip(&self.pairs.round.globals).enumerate() {
            let is_filled = self.setup.fills_globals && self.setup.globals >> bit & 1 == 1;
            made.extend(
                global.as_ref().zip(*recipes).filter(|_| is_filled).map(|(it, ids)| (it.name.clone(), ids[self.side])),
            );
        }
        let (names, recipes): (Vec<String>, Vec<_>) = made.into_iter().unzip();
        let journal = self.execute(&[tape], mode::DESCRIBE | mode::INPUTS_ONLY)?.journal;
        let krate = &self.pairs.subjects[self.side].krate;
        let values = witness::values(krate, &self.pairs.round.recipes[self.side], &recipes, &journal);
        let values = values.ok_or_else(|| Error::Internal("a native run could not make the inputs".into()))?;
        Ok(names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect())
    }

    /// Runs one tape in a fresh process, and describes the outcome.
    pub fn replay(&self, tape: &[u128]) -> Result<Outcome, Error> {
        let outcome = self.execute(&[tape], mode::DESCRIBE)?.outcomes.pop();
        outcome.ok_or_else(|| Error::Internal("a native run left no outcome".into()))
    }

    /// Runs tapes in one process. If one ends the process, its outcome is the last.
    pub fn batch(&self, tapes: &[&[u128]]) -> Result<Vec<Outcome>, Error> {
        Ok(self.execute(tapes, 0)?.outcomes)
    }

    fn execute(&self, tapes: &[&[u128]], mode: u64) -> Result<Records, Error> {
        let binary = &self.pairs.sides[self.side].binary;
        let (library, folder) = (binary.built()?, Scratch::inside(binary.scratch.path())?);
        let [cases, outcomes, tape, report, errors] =
            ["cases", "outcomes", "tape", "report", "errors"].map(|name| folder.path().join(name));
        let mut bytes = [self.setup.globals, self.setup.mode() | mode].map(u64::to_ne_bytes).concat();
        for tape in tapes {
            bytes.extend_from_slice(&(tape.len() as u64).to_ne_bytes());
            for &entry in *tape {
                bytes.extend_from_slice([entry as u64, (entry >> 64) as u64].map(u64::to_ne_bytes).as_flattened());
            }
        }
        fs::write(&cases, bytes).and_then(|()| fs::write(&tape, "")).map_err(Error::io("write", &cases))?;

        let mut command = Command::new(self.host.map_or_else(|| self.pairs.library.loader(), Path::to_owned));
        command.arg(library).arg(driver::native_symbol(self.number)).arg(&tape).arg(&report);
        command.arg(self.limits.time.as_secs_f64().ceil().max(1.0).to_string());
        for (resource, limit) in [(libc::RLIMIT_AS, self.limits.memory_bytes), (libc::RLIMIT_CORE, 0)] {
            command.args([resource.to_string(), limit.to_string()]);
        }
        command
            .env("ASAN_OPTIONS", format!("{SANITIZER_OPTIONS}:hard_rss_limit_mb={}", self.limits.memory_bytes >> 20));
        command.current_dir(folder.path()).env_remove("RUST_BACKTRACE").stdout(Stdio::null());
        command.stderr(fs::File::create(&errors).map_err(Error::io("create", &errors))?);
        let status = Child::spawn(&mut command)?.wait()?.status;

        let complaint = String::from_utf8_lossy(&fs::read(&errors).unwrap_or_default()).into_owned();
        let not_started = |_| Error::Toolchain(format!("the native code cannot be loaded: {}", complaint.trim_end()));
        let mut records = Records::read(&fs::read(&outcomes).map_err(not_started)?);
        if records.outcomes.len() < tapes.len() {
            let reported = fs::read_to_string(&report).ok().and_then(|report| last_words(&report));
            let calls = records.calls.take();
            records.outcomes.push(reported.unwrap_or_else(|| death(status, &complaint, calls)));
        }
        Ok(records)
    }
}

#[derive(Default)]
struct Records {
    outcomes: Vec<Outcome>,
    journal: Vec<u128>,
    calls: Option<(Items, String)>,
}

impl Records {
    fn read(bytes: &[u8]) -> Records {
        let words: Vec<u64> = bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect();
        let (mut records, mut text, mut rest) = (Records::default(), String::new(), &words[..]);
        while let [kind, count, after @ ..] = rest
            && let Some((body, after)) = after.split_at_checked(*count as usize)
        {
            let pairs = body.as_chunks::<2>().0.iter();
            match *kind {
                record::JOURNAL => {
                    records.journal = pairs.map(|&[low, high]| u128::from(high) << 64 | u128::from(low)).collect()
                }
                record::TEXT => {
                    text = String::from_utf8_lossy(&Vec::from_iter(body.iter().map(|&it| it as u8))).into_owned()
                }
                record::RETURNED | record::CALLS => {
                    let items = pairs.map(|&[tag, value]| Item { kind: (tag >> 32) as u32, bits: tag as u32, value });
                    let (items, text) = (Items(items.collect()), std::mem::take(&mut text));
                    match *kind {
                        record::CALLS => records.calls = Some((items, text)),
                        _ => records.outcomes.push(Outcome::Returned { items, text }),
                    }
                }
                _ => records.outcomes.push(Outcome::Refused),
            }
            rest = after;
        }
        records
    }
}

/// Reads the report that the runtime's `native.rs` writes.
fn last_words(report: &str) -> Option<Outcome> {
    match report.splitn(6, '\n').collect::<Vec<_>>()[..] {
        ["Inputs", ..] => Some(Outcome::Refused),
        [_, _, line, _, file, message] => {
            Some(Outcome::Panicked { message: message.to_owned(), file: file.to_owned(), line: line.parse().ok()? })
        }
        _ => None,
    }
}

fn death(status: ExitStatus, complaint: &str, calls: Option<(Items, String)>) -> Outcome {
    if let Some((_, report)) = complaint.split_once("ERROR: AddressSanitizer: ") {
        return Outcome::Faulted(format!(
            "AddressSanitizer reports {}",
            report.split_whitespace().next().unwrap_or_default()
        ));
    }
    match status.signal() {
        Some(libc::SIGALRM) => Outcome::TimedOut,
        Some(libc::SIGILL | libc::SIGTRAP) => Outcome::Faulted("a check for undefined behaviour traps".to_owned()),
        Some(libc::SIGABRT) => Outcome::Aborted,
        Some(_) => Outcome::Faulted(format!("it ends with {status}")),
        None if complaint.contains("symbol lookup error") => Outcome::Unlinked,
        None => {
            let (calls, text) = calls.unzip();
            Outcome::Exited { status: status.code().unwrap_or_default(), calls, text: text.unwrap_or_default() }
        }
    }
}
