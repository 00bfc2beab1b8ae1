//! Child processes and temporary folders, which an interrupt must not leave behind.

mod tree;

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    /// [`kill_children`] was called.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Error {
        move |source| Error::Io { action, path: path.into(), source }
    }
}

/// Ends every child process and its descendants, removes the temporary folders, and refuses to start more.
pub fn kill_children() {
    let mut live = live();
    live.interrupted = true;
    live.groups.drain(..).for_each(kill_group);
    live.folders.drain(..).for_each(|folder| remove_folder(&folder));
}

/// Runs a command to its end, with no input, and collects its output.
pub fn run(command: &mut Command) -> Result<Output, Error> {
    Child::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?.wait()
}

/// A process that leads a group of its own, so that its descendants can be ended with it. Dropping it ends them.
pub struct Child {
    process: Option<std::process::Child>,
    program: PathBuf,
    group: u32,
}

impl Child {
    /// Starts a command with no input. The caller says where its output goes.
    pub fn spawn(command: &mut Command) -> Result<Child, Error> {
        Child::start(command.stdin(Stdio::null()))
    }

    /// Starts a command that reads `input`. The caller says where its output goes.
    pub fn spawn_with_input(command: &mut Command, input: Vec<u8>) -> Result<Child, Error> {
        let mut child = Child::start(command.stdin(Stdio::piped()))?;
        let mut pipe = child.process.as_mut().and_then(|process| process.stdin.take()).expect("the input is a pipe");
        // The pipe can fill before the process reads it. A process that ends without reading is no error.
        let writer = std::thread::Builder::new().spawn(move || pipe.write_all(&input));
        writer.map_err(Error::io("write to", &child.program))?;
        Ok(child)
    }

    /// Starts a command to converse with, and gives its input and its output.
    pub fn spawn_with_pipes(command: &mut Command) -> Result<(Child, ChildStdin, ChildStdout), Error> {
        let mut child = Child::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let pipes = child.process.as_mut().and_then(|process| process.stdin.take().zip(process.stdout.take()));
        let (input, output) = pipes.expect("both are pipes");
        Ok((child, input, output))
    }

    fn start(command: &mut Command) -> Result<Child, Error> {
        let program = PathBuf::from(command.get_program());
        // The lock is held across the start, so that an interrupt cannot fall between it and the registration.
        let mut live = live();
        if live.interrupted {
            return Err(Error::Interrupted);
        }
        let process = command.process_group(0).spawn().map_err(Error::io("run", &program))?;
        live.groups.push(process.id());
        Ok(Child { group: process.id(), process: Some(process), program })
    }

    /// Whether [`Child::wait`] would return at once, if the output goes to no pipe.
    pub fn has_ended(&mut self) -> bool {
        self.process.as_mut().is_none_or(|process| !matches!(process.try_wait(), Ok(None)))
    }

    /// The memory that the process and its descendants hold now.
    pub fn resident_bytes(&self) -> u64 {
        tree::resident_bytes(self.group)
    }

    pub fn wait(mut self) -> Result<Output, Error> {
        let output = self.process.take().expect("only `wait` and `drop` take the process").wait_with_output();
        if live().interrupted { Err(Error::Interrupted) } else { output.map_err(Error::io("run", &self.program)) }
    }

    /// Waits as [`Child::wait`] does, but ends the process and gives `None` once `limit` has passed.
    pub fn wait_within(self, limit: Duration) -> Result<Option<Output>, Error> {
        let (finished, waiting) = mpsc::channel::<()>();
        let group = self.group;
        let watchdog = std::thread::spawn(move || {
            let late = waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
            if late {
                kill_group(group);
            }
            late
        });
        let output = self.wait();
        drop(finished);
        let late = watchdog.join().unwrap_or(false);
        output.map(|output| (!late).then_some(output))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take() {
            kill_group(self.group);
            let _ = process.wait();
        }
        live().groups.retain(|&group| group != self.group);
    }
}

/// A temporary folder that is removed when dropped, or on an interrupt.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        Scratch::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Scratch, Error> {
        let mut live = live();
        if live.interrupted {
            return Err(Error::Interrupted);
        }
        let folder = parent
            .canonicalize()
            .and_then(|parent| tempfile::Builder::new().prefix("surety-").tempdir_in(parent))
            .map_err(Error::io("make a temporary folder in", parent))?
            .keep();
        live.folders.push(folder.clone());
        Ok(Scratch(folder))
    }

    /// A folder whose path must be the same in every run. The caller holds a lock that keeps other runs from it.
    pub fn at(folder: PathBuf) -> Result<Scratch, Error> {
        let mut live = live();
        if live.interrupted {
            return Err(Error::Interrupted);
        }
        remove_folder(&folder);
        std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        live.folders.push(folder.clone());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_folder(&self.0);
        live().folders.retain(|folder| *folder != self.0);
    }
}

struct Live {
    groups: Vec<u32>,
    folders: Vec<PathBuf>,
    interrupted: bool,
}

fn live() -> MutexGuard<'static, Live> {
    static LIVE: Mutex<Live> = Mutex::new(Live { groups: Vec::new(), folders: Vec::new(), interrupted: false });
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill_group(group: u32) {
    tree::kill(group);
    // SAFETY: sending a signal touches no memory of ours.
    unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
}

/// A process that is being killed may still add a file, so this tries more than once.
fn remove_folder(folder: &Path) {
    for _ in 0..5 {
        if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
