//! Why a module could not be indexed, stored or opened.

use std::{fmt, io, path::PathBuf};

#[derive(Debug)]
pub enum Error {
    /// The text is not LLVM IR that this crate reads. Lines count from 1.
    Text {
        line: usize,
        problem: String,
    },
    /// The file is not a whole library of this version.
    Damaged {
        path: PathBuf,
        problem: &'static str,
    },
    Io {
        path: PathBuf,
        source: io::Error,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Text { line, problem } => write!(f, "cannot read line {line} of the LLVM IR: {problem}"),
            Error::Damaged { path, problem } => write!(f, "cannot use the library {}: {problem}", path.display()),
            Error::Io { path, source } => write!(f, "{}: {source}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
