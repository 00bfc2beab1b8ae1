//! Keeps the tables that the engine works out from std. A damaged or missing one is simply worked out again.

use std::io::Write;
use std::path::PathBuf;
use surety_engine::Store;

/// Each file holds a checksum of its key and contents, and then the contents.
pub struct Tables;

impl Store for Tables {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let file = std::fs::read(path(key)?).ok()?;
        let (sum, bytes) = file.split_first_chunk()?;
        (*sum == checksum(key, bytes)).then(|| bytes.to_vec())
    }

    fn put(&self, key: &[u8], bytes: &[u8]) {
        let write = || {
            let path = path(key)?;
            std::fs::create_dir_all(path.parent()?).ok()?;
            let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
            file.write_all(&[&checksum(key, bytes), bytes].concat()).ok()?;
            file.persist(path).ok()
        };
        write();
    }
}

fn path(key: &[u8]) -> Option<PathBuf> {
    Some(surety_rust::cache_directory().ok()?.join("tables").join(blake3::hash(key).to_string()))
}

fn checksum(key: &[u8], bytes: &[u8]) -> [u8; blake3::OUT_LEN] {
    blake3::Hasher::new().update(key).update(bytes).finalize().into()
}
