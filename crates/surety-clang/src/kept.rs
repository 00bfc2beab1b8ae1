//! What clang gives alike in every run, kept in the cache. A file that is missing or damaged is made again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use surety_process::Scratch;

use crate::Error;

/// The version of the format, in which a file is a checksum of eight bytes and then the contents.
const FOLDER: &str = "clang-1";

/// `recipe` is all that the result of `make` depends on.
pub(crate) fn kept(
    cache: Option<&Path>,
    recipe: impl Hash,
    make: impl FnOnce() -> Result<Vec<u8>, Error>,
) -> Result<Vec<u8>, Error> {
    let Some(folder) = cache.map(|cache| cache.join(FOLDER)) else { return make() };
    let path = folder.join(format!("{:016x}", digest(recipe)));
    if let Some((checksum, contents)) = std::fs::read(&path).unwrap_or_default().split_first_chunk()
        && u64::from_le_bytes(*checksum) == digest(contents)
    {
        return Ok(contents.to_vec());
    }
    let contents = make()?;
    // A cache that cannot be written costs only time.
    let _ = store(&folder, &path, &contents);
    Ok(contents)
}

/// The file arrives whole, so runs that store at the same time do each other no harm.
fn store(folder: &Path, path: &Path, contents: &[u8]) -> Option<()> {
    std::fs::create_dir_all(folder).ok()?;
    let scratch = Scratch::inside(folder).ok()?;
    let draft = scratch.path().join("draft");
    std::fs::write(&draft, [&digest(contents).to_le_bytes(), contents].concat()).ok()?;
    std::fs::rename(draft, path).ok()
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
