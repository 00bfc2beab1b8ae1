//! Runs this program's own commands on generated code, in a process that is capped in time and holds no key.

use super::arguments::Limits;
use crate::llm::{Judgement, Rejection};
use anyhow::{Context, bail};
use serde::de::DeserializeOwned;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use surety_process::{Child, Scratch};

/// `--timeout` does not cover the compiler, which a constant with an endless loop would keep busy for ever.
const COMPILER_TIME: Duration = Duration::from_secs(120);
/// The dependencies of a package may have to be built, which takes many processes.
const BUILD_TIME: Duration = Duration::from_secs(1800);

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    /// Paths are given from here, so that none of this machine's is shown to the model.
    pub folder: &'a Path,
    pub limits: Limits,
    pub features: &'a [String],
}

impl Prover<'_> {
    /// Runs a command for its JSON. `functions` is how many it will decide.
    pub fn run<T: DeserializeOwned>(&self, arguments: &[String], functions: usize) -> anyhow::Result<Judgement<T>> {
        let time = COMPILER_TIME + self.limits.timeout.0.saturating_mul(functions as u32);
        let temporary = Scratch::new()?;
        let mut command = Command::new(std::env::current_exe().context("cannot find this program")?);
        command.args(arguments).arg("--json").args(self.limits.flags());
        command.args(self.features.iter().map(|features| format!("--features={features}")));
        command.current_dir(self.folder).env("TMPDIR", temporary.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // The text of the model's command may hold a key too.
        for name in surety_llm::key_variables().chain(["SURETY_LLM_COMMAND"]) {
            command.env_remove(name);
        }
        cap_processor_time(&mut command, time);

        let output = Child::spawn(&mut command)?.wait_within(time + BUILD_TIME)?;
        let Some(output) = output.filter(|output| output.status.code().is_some()) else {
            return Ok(Err(Rejection::new("INCONCLUSIVE", "the check ran out of time or memory; write simpler code")));
        };
        match serde_json::from_slice(&output.stdout) {
            Ok(results) => Ok(Ok(results)),
            Err(_) => bail!("`surety {}` failed:\n{}", arguments[0], String::from_utf8_lossy(&output.stderr)),
        }
    }
}

/// Each descendant inherits the cap, so that it holds for a compiler that outlives its parent too.
fn cap_processor_time(command: &mut Command, time: Duration) {
    let seconds = time.as_secs() as libc::rlim_t;
    let limit = libc::rlimit { rlim_cur: seconds, rlim_max: seconds };
    let cap = move || {
        // SAFETY: the pointer is to a live value. The call fails only if a lower cap is in force already.
        unsafe { libc::setrlimit(libc::RLIMIT_CPU, &limit) };
        Ok(())
    };
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(cap) };
}
