//! A list of the files in a folder with their hashes, by which damage to a cache is noticed.

use super::record::{DERIVED, read_json, write_json};
use crate::Error;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Inventory(BTreeMap<PathBuf, Item>);

#[derive(Serialize, Deserialize)]
struct Item {
    stamp: Stamp,
    hash: String,
}

/// A size and a time.
type Stamp = (u64, i64, i64);

const NAME: &str = "surety-inventory.json";

impl Inventory {
    /// Empties the folder if it has changed since it was sealed. Until it is sealed again its files may change, so
    /// those of an interrupted run are kept.
    pub fn unseal(folder: &Path) -> Result<Inventory, Error> {
        let is_sealed = folder.join(NAME).exists();
        let inventory = Inventory::check(folder);
        let _ = fs::remove_file(folder.join(NAME));
        if is_sealed && inventory.is_none() {
            fs::remove_dir_all(folder).map_err(Error::io("remove", folder))?;
        }
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        Ok(inventory.unwrap_or_default())
    }

    /// The inventory of a folder that is as it was sealed.
    pub fn check(folder: &Path) -> Option<Inventory> {
        let inventory: Inventory = read_json(&folder.join(NAME)).ok()?;
        // A cache that was copied, as in CI, has new times and the same contents.
        let is_intact = |(name, item): (&PathBuf, &Item)| {
            let file = folder.join(name);
            stamp(&file) == Some(item.stamp) || hash(&file).is_some_and(|hash| hash == item.hash)
        };
        inventory.0.iter().all(is_intact).then_some(inventory)
    }

    /// Hashes only what is new.
    pub fn seal(mut self, folder: &Path) -> Result<(), Error> {
        let items = files_in(folder).into_iter().filter_map(|file| {
            let (name, stamp) = (Path::new(file.strip_prefix(folder).ok()?.to_str()?).to_owned(), stamp(&file)?);
            let known = self.0.remove(&name).filter(|item| item.stamp == stamp);
            Some((name, known.or_else(|| Some(Item { stamp, hash: hash(&file)? }))?))
        });
        write_json(&folder.join(NAME), &Inventory(items.collect()))
    }
}

/// Leaves out links, and the folders of derived files, which have inventories of their own.
pub(super) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match (entry.file_type(), entry.path()) {
                (Ok(kind), path) if kind.is_dir() && path.extension() != Some(DERIVED.as_ref()) => folders.push(path),
                (Ok(kind), path) if kind.is_file() => files.push(path),
                _ => {}
            }
        }
    }
    files
}

fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()))
}

fn hash(file: &Path) -> Option<String> {
    Some(blake3::Hasher::new().update_reader(File::open(file).ok()?).ok()?.finalize().to_string())
}
