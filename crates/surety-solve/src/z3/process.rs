//! One run of the Z3 program, which outlives neither its time nor this process.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

pub(super) enum Failure {
    /// There is no such program.
    Missing,
    /// It did not start, end in time or end well.
    Broken,
}

/// Ends the process when dropped.
struct Running(Child);

const MAX_OUTPUT_BYTES: u64 = 1 << 22;
const MAX_MEGABYTES: u32 = 1024;

/// What the program prints for a script, if it exits by itself before the deadline.
pub(super) fn run(program: &Path, script: String, deadline: Instant) -> Result<String, Failure> {
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let mut command = Command::new(program);
    // Z3's own limit ends it if this process is killed on a system that cannot tie the two together.
    command.args(["-in", "-smt2", &format!("-memory:{MAX_MEGABYTES}"), &format!("-T:{}", time_left().as_secs() + 2)]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    end_with_this_thread(&mut command);
    let mut running = Running(command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Failure::Missing,
        _ => Failure::Broken,
    })?);
    let (mut input, output) = running.0.stdin.take().zip(running.0.stdout.take()).expect("both are pipes");
    let (sender, receiver) = mpsc::channel();
    // Either pipe can block for ever, so each has a thread, which ends when the process does.
    thread::Builder::new().spawn(move || input.write_all(script.as_bytes())).map_err(|_| Failure::Broken)?;
    let read = move || {
        let mut text = String::new();
        sender.send(output.take(MAX_OUTPUT_BYTES).read_to_string(&mut text).map(|_| text))
    };
    thread::Builder::new().spawn(read).map_err(|_| Failure::Broken)?;
    let Ok(Ok(text)) = receiver.recv_timeout(time_left()) else { return Err(Failure::Broken) };
    while !time_left().is_zero() {
        match running.0.try_wait() {
            // Z3 exits with 1 if it refused a command, which the text shows.
            Ok(Some(status)) if matches!(status.code(), Some(0 | 1)) => return Ok(text),
            Ok(None) => thread::sleep(std::time::Duration::from_micros(200)),
            Ok(Some(_)) | Err(_) => break,
        }
    }
    Err(Failure::Broken)
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the process is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(target_os = "linux")]
fn end_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let parent = std::process::id();
    let tie = move || {
        // SAFETY: neither call touches memory.
        let is_tied = unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) == 0 && libc::getppid() as u32 == parent
        };
        if is_tied { Ok(()) } else { Err(ErrorKind::BrokenPipe.into()) }
    };
    // SAFETY: the closure makes two system calls and allocates nothing, so it may run between fork and exec.
    unsafe { command.pre_exec(tie) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_this_thread(_command: &mut Command) {}
