//! Finds panics in Rust functions, or proves that there are none.
