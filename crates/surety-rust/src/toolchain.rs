//! The user's compiler, and what is cached for it.

use crate::Error;
use std::path::{Path, PathBuf};

/// `SURETY_CACHE_DIR`, or else a folder in the user's cache folder.
pub fn cache_directory() -> Result<PathBuf, Error> {
    std::env::var_os("SURETY_CACHE_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("surety")))
        .ok_or_else(|| Error::Toolchain("there is no cache folder; set SURETY_CACHE_DIR".into()))
}

#[derive(Clone, Debug)]
pub struct Toolchain {
    version: String,
}

/// The IR of std and of the runtime, for one toolchain.
#[derive(Clone)]
pub struct Library {}

impl Toolchain {
    /// The compiler that `RUSTC` names, or else `rustc`.
    pub fn detect() -> Result<Toolchain, Error> {
        Err(Error::Internal("the front end is not built yet".into()))
    }

    /// What `rustc -vV` prints.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Opens the library in the cache. If it must be built first, which takes seconds, `on_build` is called.
    pub fn library(&self, _cache: &Path, _on_build: &dyn Fn()) -> Result<Library, Error> {
        Ok(Library {})
    }
}
