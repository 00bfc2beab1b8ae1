//! Ctrl-C, which must leave no child process and no half-written file.

use anyhow::Context;
use std::sync::RwLock;

/// The handler takes this for writing and never lets go, so other threads stop at their next read.
static RUNNING: RwLock<()> = RwLock::new(());

/// What shells report for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

pub fn install() -> anyhow::Result<()> {
    ctrlc::set_handler(|| {
        let _stopped = RUNNING.write();
        surety_process::kill_children();
        crate::terminal::error("interrupted");
        // SAFETY: `_exit` has no precondition. Unlike `exit`, it runs no C++ destructor under a working solver.
        unsafe { libc::_exit(INTERRUPTED) }
    })
    .context("cannot handle Ctrl-C")
}

/// Runs a short action whole, or not at all if Ctrl-C came first.
pub fn hold_off<T>(action: impl FnOnce() -> T) -> T {
    let _running = RUNNING.read();
    action()
}

/// Never returns after Ctrl-C, since results that were computed with the children killed mean nothing.
pub fn wait_if_interrupted() {
    hold_off(|| ());
}
