//! Compiles a crate with its harnesses.

use crate::{Error, Function, Harness, Library, Replay, ReplayLimits, Request, Toolchain};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Builds a file that stands alone. Results name it as `path` spells it.
pub fn build_file(_: &Toolchain, _: &Library, _path: &Path, _: &Request) -> Result<Build, Error> {
    Err(Error::Internal("the front end is not built yet".into()))
}

/// A compiled crate. It is `Send + Sync`. Dropping it stops the build of the replay binary and removes its files.
pub struct Build {
    /// Everything that `Program::new` needs, std and the runtime included.
    // pub modules: Vec<Arc<surety_ir::Module>>,
    /// In source order. It is empty if the request matches no function.
    pub functions: Vec<Function>,
    /// Tells the user's files from those of libraries and harnesses, by their name in the debug information.
    pub is_user_file: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// The files that the crate is made of, the root first.
    pub files: Vec<PathBuf>,
    harness_source: String,
}

impl Build {
    /// The generated code, for a person to read.
    pub fn harness_source(&self) -> &str {
        &self.harness_source
    }

    /// Where to read a user's file, given its name in a [`Function`], a [`Panic`](crate::Panic) or the debug information.
    pub fn source_path(&self, file: &str) -> PathBuf {
        file.into()
    }

    /// Runs a harness on a tape in a fresh process. The first call waits for the replay binary.
    pub fn replay(&self, _: &Harness, _tape: &[u128], _: ReplayLimits) -> Replay {
        Replay::Failed("the front end is not built yet".into())
    }
}
