//! Runs one side of a pair natively, on each case in a file.
//!
//! The file `cases` is 64-bit words: the globals, the mode, and for each case a count and that many 128-bit entries of
//! a tape. Each outcome goes to the file `outcomes` at once, since the next case may end the process.

use crate::item::{mode, record};
use crate::sides::{Observer, Prepare, Trial};
use crate::{Source, hooks};
use std::fs::File;
use std::io::Write;

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
}

pub fn run_batch(prepare: Prepare) {
    atexit(record_calls);
    let bytes = std::fs::read("cases").expect("the cases can be read");
    let mut words = bytes.chunks_exact(8).map(|word| u64::from_ne_bytes(word.try_into().expect("it is a word")));
    let mut outcomes = File::create("outcomes").expect("the outcomes can be written");
    let mut next = || words.next();
    let (Some(globals), Some(mode)) = (next(), next()) else { return };
    while let Some(count) = next() {
        hooks::restart((0..count).map_while(|_| Some(u128::from(next()?) | u128::from(next()?) << 64)).collect());
        run_case(prepare, &Trial { source: Source::FRESH, globals, mode }, &mut outcomes);
    }
}

fn run_case(prepare: Prepare, trial: &Trial, outcomes: &mut File) {
    let is_describing = trial.mode & mode::DESCRIBE != 0;
    let Some(side) = prepare(trial) else { return write(outcomes, record::REFUSED, Vec::new()) };
    if is_describing {
        let journal = hooks::journal().into_iter().flat_map(|entry| [entry as u64, (entry >> 64) as u64]);
        write(outcomes, record::JOURNAL, journal.collect());
    }
    let mut observer = Observer::new(trial.mode);
    if trial.mode & mode::INPUTS_ONLY == 0 {
        crate::begin();
        side.call();
        side.observe(&mut observer);
    }
    write_observed(outcomes, record::RETURNED, &observer);
}

/// It runs only if a side exits, since a run that is over skips the handlers.
extern "C" fn record_calls() {
    let mut outcomes = File::options().append(true).open("outcomes").expect("the outcomes can be written");
    write_observed(&mut outcomes, record::CALLS, &crate::seams::calls_so_far(0));
}

fn write_observed(outcomes: &mut File, kind: u64, observer: &Observer) {
    if !observer.text.is_empty() {
        write(outcomes, record::TEXT, observer.text.bytes().map(u64::from).collect());
    }
    let items = observer.items.iter().flat_map(|item| [u64::from(item.kind) << 32 | u64::from(item.bits), item.value]);
    write(outcomes, kind, items.collect());
}

fn write(outcomes: &mut File, kind: u64, words: Vec<u64>) {
    let mut bytes = Vec::with_capacity(16 + 8 * words.len());
    for word in [kind, words.len() as u64].iter().chain(&words) {
        bytes.extend_from_slice(&word.to_ne_bytes());
    }
    outcomes.write_all(&bytes).expect("the outcomes can be written");
}
