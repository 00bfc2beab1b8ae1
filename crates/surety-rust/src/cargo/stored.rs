//! What rustc made of an unchanged crate and its harnesses, kept so that a later run need not call it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// Named values under a key. Trouble with the disk is never an error: the value is then made again.
#[derive(Clone, Default)]
pub(crate) struct Store {
    /// With none, nothing is kept.
    folder: Option<PathBuf>,
    key: String,
}

impl Store {
    /// The key takes in this program, since another version would write other harnesses.
    pub(super) fn new(folder: PathBuf, key: impl Debug) -> Store {
        let program = std::env::current_exe().and_then(fs::metadata).ok();
        let program = program.map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
        Store { folder: program.map(|_| folder), key: String::new() }.narrowed((program, key))
    }

    /// The part of the store whose values also depend on `key`.
    pub(crate) fn narrowed(&self, key: impl Debug) -> Store {
        let digest = |_| blake3::hash(format!("{}{key:?}", self.key).as_bytes()).to_string();
        Store { folder: self.folder.clone(), key: self.folder.as_ref().map(digest).unwrap_or_default() }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&self.get_bytes(name)?).ok()
    }

    pub(crate) fn put(&self, name: &str, value: &impl Serialize) {
        self.put_with(name, || serde_json::to_vec(value).ok());
    }

    /// A file holds the value and then its checksum.
    pub(crate) fn get_bytes(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(name)?).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        (blake3::hash(&bytes) == checksum[..]).then_some(bytes)
    }

    /// `value` is called only if it would be kept.
    pub(crate) fn put_with<B: AsRef<[u8]>>(&self, name: &str, value: impl FnOnce() -> Option<B>) {
        let write = |(folder, path)| {
            let bytes = value()?;
            fs::create_dir_all(folder).ok()?;
            let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
            file.write_all(bytes.as_ref()).ok()?;
            file.write_all(blake3::hash(bytes.as_ref()).as_bytes()).ok()?;
            file.persist(path).ok()
        };
        self.folder.as_ref().zip(self.path(name)).and_then(write);
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{}.{name}", &self.key[..32])))
    }
}
