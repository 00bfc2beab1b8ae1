//! Runs a harness natively on a witness.

use std::time::Duration;

/// What a native run did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    Panicked(Panic),
    Returned,
    /// The tape breaks a precondition, or a constructor refused it.
    Rejected,
    /// The process died with no panic, for this reason: a stack overflow, a failed allocation, a signal.
    Aborted(String),
    TimedOut,
    /// The witness could not be run, for this reason.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub kind: PanicKind,
    pub message: String,
    /// Where the panic says that it is, which may be inside a library.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// Each parameter's name and its value as Rust source.
    pub arguments: Vec<(String, String)>,
    /// An expression that makes the call when pasted beside the function.
    pub call: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PanicKind {
    /// The function panicked.
    Function,
    /// The function returned and the postcondition is false.
    PostconditionFalse,
    /// The function returned and the postcondition itself panicked.
    InPostcondition,
}

#[derive(Clone, Copy, Debug)]
pub struct ReplayLimits {
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Default for ReplayLimits {
    fn default() -> Self {
        ReplayLimits { time: Duration::from_secs(10), memory_bytes: 4096 << 20 }
    }
}

impl Panic {
    /// The arguments as `total = 0`.
    pub fn witness(&self) -> Vec<String> {
        self.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect()
    }
}
