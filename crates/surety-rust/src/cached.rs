//! A folder in the cache that is built once, by one process, and checked whenever it is opened.

use crate::Error;
use crate::library::{lock, read, write};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use surety_process::Scratch;

/// A line for each of the contents: its size and time, and its hash.
const MANIFEST: &str = "manifest.txt";

pub(crate) struct Cached<'a> {
    /// A digest of all that the contents depend on.
    pub(crate) name: String,
    pub(crate) contents: &'a [&'a str],
}

/// Given a folder to work in, it fills the folder `out` within that.
type Recipe<'a> = &'a dyn Fn(&Path, &Path) -> Result<(), Error>;

impl Cached<'_> {
    /// Gives the folder. If it is missing or damaged, `on_build` is called and it is built.
    pub(crate) fn open(&self, cache: &Path, on_build: &dyn Fn(), build: Recipe) -> Result<PathBuf, Error> {
        let parent = std::path::absolute(cache.join("library")).map_err(Error::io("use the cache", cache))?;
        let folder = parent.join(&self.name);
        if self.is_whole(&folder) {
            return Ok(folder);
        }
        on_build();
        let work = folder.with_extension("work");
        fs::create_dir_all(&parent).map_err(Error::io("create", &parent))?;
        let _lock = lock(&folder.with_extension("lock"))?;
        if self.is_whole(&folder) {
            return Ok(folder);
        }
        // A run that was killed outright may have left its work behind.
        let _ = fs::remove_dir_all(&work);
        fs::create_dir(&work).map_err(Error::io("create", &work))?;
        let built = self.build(Scratch::inside(&work)?.path(), &folder, build);
        let _ = fs::remove_dir(&work);
        built.map(|()| folder)
    }

    /// Builds everything in `work`, and then puts it at `folder` in one step.
    fn build(&self, work: &Path, folder: &Path, build: Recipe) -> Result<(), Error> {
        let out = work.join("out");
        fs::create_dir(&out).map_err(Error::io("create", &out))?;
        build(work, &out)?;
        let mut manifest = String::new();
        for name in self.contents {
            manifest += &format!("{} {}\n", stamp(&out.join(name))?, hash(&out.join(name))?);
        }
        write(&out.join(MANIFEST), &manifest)?;
        let _ = fs::rename(folder, work.join("damaged"));
        fs::rename(&out, folder).map_err(Error::io("create", folder))
    }

    fn is_whole(&self, folder: &Path) -> bool {
        let manifest = read(&folder.join(MANIFEST)).unwrap_or_default();
        let mut lines = manifest.lines();
        self.contents.iter().map(|name| folder.join(name)).all(|path| {
            let (old_stamp, old_hash) = lines.next().and_then(|line| line.split_once(' ')).unwrap_or_default();
            // A cache that was copied, as in CI, has new times and the same contents.
            stamp(&path).is_ok_and(|stamp| stamp == old_stamp) || hash(&path).is_ok_and(|hash| hash == old_hash)
        })
    }
}

fn stamp(path: &Path) -> Result<String, Error> {
    let file = path.metadata().map_err(Error::io("read", path))?;
    Ok(format!("{}:{}.{}", file.len(), file.mtime(), file.mtime_nsec()))
}

fn hash(path: &Path) -> Result<String, Error> {
    Ok(blake3::hash(&fs::read(path).map_err(Error::io("read", path))?).to_string())
}
