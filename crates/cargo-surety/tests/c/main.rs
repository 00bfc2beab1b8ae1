//! `surety verify` on C programs, and `surety doctor`.

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod command;
mod inference;
mod random;
mod random_plain;
