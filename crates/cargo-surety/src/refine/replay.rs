//! Runs counterexamples natively. Each program is built when it is first needed.

use super::search::{Counterexample, Fault};
use surety_clang::cpp::{Compiled, Replayer, Toolchain};

/// The failures that only AddressSanitizer is sure to show, and that even it may miss.
const MEMORY_KINDS: [&str; 9] = [
    "bounds",
    "null",
    "alignment",
    "uninitialised",
    "invalid-pointer",
    "use-after-free",
    "double-free",
    "invalid-free",
    "undefined-behaviour",
];

pub enum Replay {
    Confirmed,
    /// A native run cannot show it, for this reason.
    Unable(String),
    /// A native run made something else of this clause.
    Contradicted(usize),
}

pub struct Replays<'r> {
    toolchain: &'r Toolchain,
    compiled: &'r Compiled,
    plain: Option<Result<Replayer, String>>,
    sanitized: Option<Result<Replayer, String>>,
}

impl<'r> Replays<'r> {
    pub fn new(toolchain: &'r Toolchain, compiled: &'r Compiled) -> Replays<'r> {
        Replays { toolchain, compiled, plain: None, sanitized: None }
    }

    pub fn confirm(&mut self, found: &Counterexample) -> Replay {
        let is_of_memory = matches!(&found.fault, Fault::Undefined(check) if MEMORY_KINDS.contains(&&*check.kind));
        let (slot, build): (_, fn(&Toolchain, &Compiled) -> _) = match is_of_memory {
            true => (&mut self.sanitized, Replayer::with_sanitizer),
            false => (&mut self.plain, Replayer::new),
        };
        let replayer =
            match slot.get_or_insert_with(|| build(self.toolchain, self.compiled).map_err(|it| it.to_string())) {
                Ok(replayer) => replayer,
                Err(error) => return Replay::Unable(error.clone()),
            };
        let tapes: Vec<_> = found.values.iter().map(|(variable, value)| (*variable, value.tape())).collect();
        let calls: Vec<_> = found.instances.iter().map(|instance| (instance.clause, instance.indices)).collect();
        let results = match replayer.run(&tapes, &calls) {
            Ok(Some(results)) => results,
            Ok(None) => return Replay::Unable("the native run did not finish".into()),
            Err(error) => return Replay::Unable(error.to_string()),
        };
        match found.instances.iter().zip(&results).position(|(instance, result)| instance.expected != *result) {
            None => Replay::Confirmed,
            Some(at) if is_of_memory && at + 1 == calls.len() => {
                Replay::Unable("the sanitizers do not catch it".into())
            }
            Some(at) => Replay::Contradicted(found.instances[at].clause),
        }
    }
}
