//! `surety verify` on harnesses in Kani's dialect, and `surety check` on its contracts.

#[path = "../support/marks.rs"]
mod marks;
#[path = "../support/mod.rs"]
mod support;

mod cases;
mod command;
mod packages;

use support::{Run, Sandbox};

impl Sandbox {
    fn verify(&self, arguments: &[&str]) -> Run {
        self.surety(&[&["verify", "--json"], arguments].concat())
    }
}
