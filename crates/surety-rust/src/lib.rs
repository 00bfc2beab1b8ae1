//! Finds Rust functions, writes their harnesses, drives rustc and replays witnesses.
