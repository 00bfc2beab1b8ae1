//! What the wrapper writes down about a crate that it compiled.

use crate::Error;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// These extensions replace that of the crate's `.rmeta` file, by which cargo knows it.
pub(super) const RECORD: &str = "surety-unit";
pub(super) const STORED_IR: &str = "surety-ir";
pub(super) const TEXT_IR: &str = "ll";
/// A folder for what is derived from the crate. It is removed whenever the crate is compiled again.
pub(super) const DERIVED: &str = "surety-derived";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub crate_name: String,
    pub edition: String,
    pub root: PathBuf,
    pub working_folder: PathBuf,
    pub package_folder: PathBuf,
    pub is_library: bool,
    /// Whether its IR and machine code were made. Only a dependency needs them.
    pub has_code: bool,
    /// Those that every compile of the crate needs, whatever it is to emit.
    pub arguments: Vec<String>,
    /// What cargo, its configuration and a build script add to the environment.
    pub environment: Vec<(String, String)>,
    /// The `.rmeta` file of each direct dependency that is not a procedural macro.
    pub dependencies: Vec<PathBuf>,
    /// Every file that rustc read.
    pub sources: Vec<PathBuf>,
    /// A digest of the sources, unless the package is one that never changes.
    pub digest: Option<String>,
    /// Tells this compile from every other, for the keys of what is derived from it.
    pub time: SystemTime,
}

impl Record {
    /// Cargo goes by times alone, and so misses an edit that leaves a file looking older.
    pub fn sources_changed(&self) -> bool {
        self.digest.as_ref().is_some_and(|recorded| *recorded != digest(&self.sources))
    }
}

pub(super) fn digest(files: &[PathBuf]) -> String {
    let mut hasher = blake3::Hasher::new();
    for file in files {
        hasher.update(blake3::hash(&fs::read(file).unwrap_or_default()).as_bytes());
    }
    hasher.finalize().to_string()
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let text = fs::read(path).map_err(Error::io("read", path))?;
    serde_json::from_slice(&text).map_err(|error| Error::io("read", path)(error.into()))
}

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_vec(value).map_err(std::io::Error::from);
    text.and_then(|text| fs::write(path, text)).map_err(Error::io("write", path))
}
