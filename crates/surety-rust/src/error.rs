//! Why a toolchain could not be used or a crate could not be built.

use std::path::PathBuf;

/// A failure that stops a whole file or crate. One function's trouble is a [`Plan`](crate::Plan) instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Toolchain(String),
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    /// The user's code has errors of its own. `diagnostics` is the text that rustc prints for them.
    #[error("{} does not compile:\n{diagnostics}", path.display())]
    Compile { path: PathBuf, diagnostics: String },
    /// The user's code is beyond a limit on nesting.
    #[error("{0}")]
    Limit(String),
    /// Cargo failed, and printed this.
    #[error("{0}")]
    Cargo(String),
    /// A piece of Rust in the [`Request`](crate::Request) is malformed. `role` is, say, `--prove`.
    #[error("{role}: cannot use `{text}`: {problem}")]
    Request { role: String, text: String, problem: String },
    /// [`kill_children`](surety_process::kill_children) was called.
    #[error("interrupted")]
    Interrupted,
    #[error("internal error: {0}")]
    Internal(String),
}

impl From<surety_process::Error> for Error {
    fn from(error: surety_process::Error) -> Error {
        match error {
            surety_process::Error::Io { action, path, source } => Error::Io { action, path, source },
            surety_process::Error::Interrupted => Error::Interrupted,
        }
    }
}

impl Error {
    /// For `map_err`: names what was being done, and to which path.
    pub(crate) fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Error {
        move |source| Error::Io { action, path: path.into(), source }
    }
}
