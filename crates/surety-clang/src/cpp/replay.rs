//! Evaluating clauses natively, with the real libstdc++. `runtime/cpp/native.cpp` is the other side.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use surety_process::{Child, Scratch};

use super::{Compiled, Toolchain};
use crate::{Error, clang};

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The status is `UNDEFINED` of `native.cpp`.
const SANITIZER_OPTIONS: &str = "exitcode=83:detect_leaks=0:symbolize=0:alloc_dealloc_mismatch=0";

/// What became of a clause in a native run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Native {
    Holds,
    Fails,
    /// A bare index left its range.
    Outside,
    Undefined,
}

/// A harness, built natively.
pub struct Replayer {
    scratch: Scratch,
    program: PathBuf,
}

impl Replayer {
    pub fn new(toolchain: &Toolchain, compiled: &Compiled) -> Result<Replayer, Error> {
        Replayer::build(toolchain, &compiled.module, &[])
    }

    /// Slower to build, and sees bad accesses to memory.
    pub fn with_sanitizer(toolchain: &Toolchain, compiled: &Compiled) -> Result<Replayer, Error> {
        let sanitized = |line: &str| match line.starts_with("attributes ") {
            true => line.replacen("{ ", "{ sanitize_address ", 1) + "\n",
            false => format!("{line}\n"),
        };
        Replayer::build(toolchain, &compiled.module.lines().map(sanitized).collect::<String>(), &["-fsanitize=address"])
    }

    /// Makes each variable from its tape, and evaluates each clause with its indices. There are no results if the
    /// run did not get through them all.
    pub fn run(&self, tapes: &[(usize, Vec<u64>)], calls: &[(usize, [u32; 3])]) -> Result<Option<Vec<Native>>, Error> {
        let input = |(variable, tape): &(usize, Vec<u64>)| {
            let words: Vec<String> = tape.iter().map(u64::to_string).collect();
            format!("input {variable} {} {}\n", tape.len(), words.join(" "))
        };
        let call = |(clause, [i, j, k]): &(usize, [u32; 3])| format!("clause {clause} {i} {j} {k}\n");
        let requests: String = tapes.iter().map(input).chain(calls.iter().map(call)).collect();
        let mut command = Command::new(&self.program);
        command.env("ASAN_OPTIONS", SANITIZER_OPTIONS).current_dir(self.scratch.path());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let output = Child::spawn_with_input(&mut command, requests.into_bytes())?.wait_within(TIME_LIMIT)?;
        let words = String::from_utf8_lossy(output.as_ref().map_or(&[], |output| &output.stdout));
        let results: Option<Vec<Native>> = words.lines().map(Native::named).collect();
        Ok(results.filter(|results| results.len() == calls.len()))
    }

    fn build(toolchain: &Toolchain, module: &str, flags: &[&str]) -> Result<Replayer, Error> {
        let scratch = Scratch::new()?;
        let program = scratch.path().join("replay");
        let mut command = toolchain.clang.command();
        command.args(flags).arg(clang::write(&scratch, "harness.ll", module)?).arg(toolchain.native_runtime());
        // A replay follows a path that the engine has walked, and so calls nothing that is missing.
        command.args(["-lstdc++", "-lm", "-Wl,--warn-unresolved-symbols", "-o"]).arg(&program);
        clang::run(&mut command, "the replay".as_ref())?;
        Ok(Replayer { scratch, program })
    }
}

impl Native {
    fn named(word: &str) -> Option<Native> {
        match word {
            "holds" => Some(Native::Holds),
            "fails" => Some(Native::Fails),
            "outside" => Some(Native::Outside),
            "undefined" => Some(Native::Undefined),
            _ => None,
        }
    }
}
