//! Runs independent jobs on several threads, and keeps one job's panic from the others.

use anyhow::{Context, anyhow};
use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;
const THREAD_NAME: &str = "surety-worker";

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// As many as `-j` asks for, or else one for each core.
pub fn count(asked: Option<NonZeroUsize>) -> usize {
    asked.or(thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// Runs one job that needs a worker's stack, and makes an error of its panic.
pub fn run<R: Send>(job: impl Fn() -> anyhow::Result<R> + Sync) -> anyhow::Result<R> {
    map(1, &[()], |()| job())?.remove(0).map_err(|crash| anyhow!(crash))?
}

/// Applies `job` to each item, and gives the results in the items' order. A job that panics gives a message for the
/// user.
pub fn map<T: Sync, R: Send>(
    workers: usize,
    items: &[T],
    job: impl Fn(&T) -> R + Sync,
) -> anyhow::Result<Vec<Result<R, String>>> {
    record_panics();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, panic::catch_unwind(AssertUnwindSafe(|| job(item))).map_err(|_| LAST_PANIC.take())));
        }
    };
    let mut done = thread::scope(|scope| {
        let spawn =
            |_| thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let threads: Result<Vec<_>, _> = (0..workers.min(items.len())).map(spawn).collect();
        let threads = threads.context("cannot start a worker; try a lower -j")?.into_iter();
        anyhow::Ok(threads.flat_map(|thread| thread.join().expect("a job's panic is caught")).collect::<Vec<_>>())
    })?;
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Makes a worker's panic a message in its result, in place of noise on standard error.
fn record_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let on_worker = thread::current().name() == Some(THREAD_NAME);
            if on_worker {
                LAST_PANIC.set(format!("internal error: Surety {info}; please report this").replace('\n', " "));
            }
            if !on_worker || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
                usual(info);
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_spoils_only_its_own_result() {
        let results = super::map(3, &[4u32, 0, 2, 1], |divisor| 8 / divisor).unwrap();
        assert_eq!([&results[0], &results[2], &results[3]], [&Ok(2), &Ok(4), &Ok(8)]);
        let message = results[1].as_ref().unwrap_err();
        assert!(message.contains("workers.rs") && message.contains("divide by zero"), "{message}");
    }
}
