//! What a caller asks of one exploration.

use std::sync::Arc;
use std::time::Instant;

use surety_term::{Range, concrete};

/// The limits and choices of one exploration.
#[derive(Clone)]
pub struct Settings {
    pub bounds: Bounds,
    /// The most iterations of any one loop.
    pub unwind: Option<u32>,
    /// Takes the place of `unwind` once the harness has made a string.
    pub str_unwind: Option<u32>,
    pub integers: Integers,
    /// Present in the checked mode, where undefined behaviour is a failure. Without it, code is taken to be safe Rust.
    pub rules: Option<crate::Rules>,
    /// Turning this off changes no verdict, which the tests check.
    pub merging: bool,
    /// Whether to keep [`Exploration::evidence`](crate::Exploration::evidence).
    pub keeps_evidence: bool,
    /// Whether states with different pointers merge once there are many. In linked structures they only split again.
    pub merges_pointers: bool,
    /// The most work to do, in a unit of about one interpreted instruction. Unlike a deadline, it is repeatable.
    pub effort: u64,
    /// The most further work to do once a failure is known, in search of others.
    pub effort_after_failure: u64,
    pub deadline: Option<Instant>,
    pub memory_bytes: usize,
    /// Tells the user's source files from those of libraries and harnesses, by their name in the debug information.
    pub is_user_file: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    pub store: Option<Arc<dyn Store>>,
}

/// Somewhere to keep, between runs, the tables that the engine works out from std. It must give back only what it got.
pub trait Store: Send + Sync {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>>;
    fn put(&self, key: &[u8], bytes: &[u8]);
}

/// The largest inputs that a harness may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub elements: u32,
    pub string_bytes: u32,
    /// How deep a recursive type nests.
    pub depth: u32,
}

/// The values that integer inputs take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integers {
    Full,
    /// Those within [`Integers::SMALL`] of zero.
    Small,
}

impl Integers {
    pub const SMALL: u128 = 1000;

    pub(crate) fn small_range(bits: u8, signed: bool) -> Range {
        let mask = concrete::mask(bits);
        match signed {
            true if mask >> 1 > Self::SMALL => Range::signed(bits, -(Self::SMALL as i128), Self::SMALL as i128),
            false if mask > Self::SMALL => Range::unsigned(bits, 0, Self::SMALL),
            _ => Range::full(bits),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            bounds: Bounds { elements: 4, string_bytes: 4, depth: 3 },
            unwind: None,
            str_unwind: None,
            integers: Integers::Full,
            rules: None,
            merging: true,
            keeps_evidence: false,
            merges_pointers: true,
            effort: u64::MAX,
            effort_after_failure: 10_000_000,
            deadline: None,
            memory_bytes: 4096 << 20,
            is_user_file: Arc::new(|_| true),
            store: None,
        }
    }
}
