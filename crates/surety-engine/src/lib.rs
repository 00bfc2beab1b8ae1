//! Symbolic execution with copy-on-write memory and state merging.
