//! Running a witness natively, with the real C library and under AddressSanitizer where that is needed.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use surety_process::{Child, Scratch};

use crate::Error;
use crate::build::{Build, ENVIRONMENT, Entry, PRELUDE};
use crate::clang::{self, Clang};
use crate::instrument::Target;

const NATIVE: &str = include_str!("../runtime/native.c");
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// As in `enum status` of `runtime/native.c`.
const ENDED: i32 = 90;
const CONFIRMED: i32 = 91;
const OTHER_FAILURE: i32 = 92;

/// The kinds that only AddressSanitizer can show, each with the words of the reports that do.
const REPORTS: [(&str, &[&str]); 7] = [
    ("bounds", &["buffer-overflow", "buffer-underflow", "negative-size-param", "unknown-crash", "SEGV"]),
    ("null", &["SEGV"]),
    ("invalid-pointer", &["SEGV"]),
    ("use-after-free", &["use-after-"]),
    ("double-free", &["double-free"]),
    ("invalid-free", &["bad-free", "not malloc", "SEGV"]),
    ("overlap", &["param-overlap"]),
];
/// The kinds that the program itself tests for.
const TESTED: [&str; 9] = [
    "assertion",
    "overflow",
    "division",
    "shift",
    "conversion",
    "alignment",
    "precondition",
    "postcondition",
    "invariant-base",
];

/// One arbitrary value of a witness.
pub enum Choice {
    Scalar(u64),
    /// Bytes by their offset. The rest are zero.
    Memory(Vec<(u64, u8)>),
}

#[derive(Debug, PartialEq)]
pub enum Replay {
    Confirmed,
    /// A native run cannot show this failure, for the reason given.
    Unable(String),
    /// A native run would have shown it, and did not.
    Refuted,
}

/// An entry, built natively.
pub struct Replayer {
    scratch: Scratch,
    program: PathBuf,
}

impl Replayer {
    /// Whether a native run can show a failure of this kind.
    pub fn can_show(kind: &str) -> bool {
        TESTED.contains(&kind) || reports(kind).is_some()
    }

    /// Whether it can without a sanitizer.
    pub fn tests_for(kind: &str) -> bool {
        TESTED.contains(&kind)
    }

    /// Builds a program that can show failures of these kinds.
    pub fn new(clang: &Clang, build: &Build, entry: &Entry, kinds: &[&str]) -> Result<Replayer, Error> {
        let scratch = Scratch::new()?;
        let program = scratch.path().join("replay");
        let sanitizer = kinds.iter().any(|kind| reports(kind).is_some()).then_some("-fsanitize=address");
        let mut command = clang.command();
        command.args(sanitizer).arg("-no-pie").arg("-o").arg(&program);
        for (index, mut text) in build.linked(Target::Native).instrument().0.into_iter().enumerate() {
            if text.contains(&format!("define void @{}(", entry.symbol)) {
                text +=
                    &format!("define void @__surety_replayed() {{\n  call void @{}()\n  ret void\n}}\n", entry.symbol);
            }
            command.arg(clang::write(&scratch, &format!("{index}.ll"), &text)?);
        }
        let mut compile = build.options.runtime_command(clang);
        compile.args(sanitizer).args(["-c", "-o-"]);
        let runtime = scratch.path().join("runtime.o");
        let object = clang.translate_own(&mut compile, &[PRELUDE, ENVIRONMENT, NATIVE].concat())?;
        std::fs::write(&runtime, object).map_err(Error::file(&runtime))?;
        command.arg(runtime).arg("-lm").args(build.has_cpp().then_some("-lstdc++"));
        clang::run(&mut command, "the replay".as_ref())?;
        Ok(Replayer { scratch, program })
    }

    pub fn run(&self, choices: &[Choice], kind: &str, message: &str) -> Result<Replay, Error> {
        let mut command = Command::new(&self.program);
        command.arg(clang::write(&self.scratch, "tape", &tape(choices))?).args([kind, message]);
        command.env(
            "ASAN_OPTIONS",
            "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0:allocator_may_return_null=1",
        );
        command.current_dir(self.scratch.path()).stdout(Stdio::null()).stderr(Stdio::piped());
        let Some(output) = Child::spawn(&mut command)?.wait_within(TIME_LIMIT)? else {
            return Ok(Replay::Unable("the native run took too long".to_owned()));
        };
        let errors = String::from_utf8_lossy(&output.stderr);
        let report = errors.lines().find(|line| line.contains("ERROR: AddressSanitizer")).unwrap_or_default();
        Ok(match (output.status.code(), reports(kind)) {
            (Some(CONFIRMED), _) => Replay::Confirmed,
            (_, Some(words)) if words.iter().any(|word| report.contains(word)) => Replay::Confirmed,
            (Some(ENDED | OTHER_FAILURE), None) if kind != "alignment" => Replay::Refuted,
            (Some(ENDED | OTHER_FAILURE), _) => Replay::Unable("the sanitizers do not catch it".to_owned()),
            _ => Replay::Unable("a native run cannot follow this path".to_owned()),
        })
    }
}

fn reports(kind: &str) -> Option<&'static [&'static str]> {
    REPORTS.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
}

fn tape(choices: &[Choice]) -> String {
    let mut text = String::new();
    for choice in choices {
        let written = match choice {
            Choice::Scalar(value) => writeln!(text, "{value}"),
            Choice::Memory(bytes) => writeln!(text, "{}", bytes.len())
                .and_then(|()| bytes.iter().try_for_each(|(offset, byte)| writeln!(text, "{offset} {byte}"))),
        };
        written.expect("a string has room");
    }
    text
}
