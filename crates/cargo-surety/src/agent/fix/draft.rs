//! A view of the user's project in which one file can be changed, so that the real one never holds unproved code.
//!
//! The cargo workspace is copied. Everything beside it and above it is a link, so that paths which lead out of it,
//! to a module, a dependency or a settings file, work as they do in it.

use crate::files;
use anyhow::Context;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use surety_process::Scratch;
use surety_rust::cargo::{Workspace, nearest_manifest};
use walkdir::WalkDir;

pub struct Draft {
    top: Scratch,
    /// The real file, with no link in its path.
    real: PathBuf,
    /// It comes last, so that it is released after the folder is gone.
    _lock: File,
}

impl Draft {
    pub fn of(file: &Path) -> anyhow::Result<Draft> {
        let real = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
        let workspace = nearest_manifest(&real).and_then(|manifest| Workspace::open(&manifest).ok());
        let root = workspace.map(|it| it.root().to_owned()).filter(|root| real.starts_with(root));
        let root = root.unwrap_or_else(|| real.clone());

        // The path is the same in each run, so that the built dependencies are found again.
        let key = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let folder = surety_rust::cache_directory()?.join("drafts").join(&key[..16]);
        let lock = lock(&folder).with_context(|| format!("cannot use {}", folder.display()))?;
        // Cargo's search for an enclosing workspace stops at a folder of this name.
        let top = Scratch::at(folder.canonicalize()?.join("target/package"))?;
        let draft = Draft { top, real, _lock: lock };
        draft.fill(&root).with_context(|| format!("cannot make a copy of {}", root.display()))?;
        Ok(draft)
    }

    pub fn file(&self) -> PathBuf {
        self.path_of(&self.real)
    }

    pub fn real_file(&self) -> &Path {
        &self.real
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        files::write(&self.file(), text)
    }

    pub fn path_of(&self, real: &Path) -> PathBuf {
        self.top.path().join(real.strip_prefix("/").unwrap_or(real))
    }

    fn fill(&self, root: &Path) -> std::io::Result<()> {
        fs::create_dir_all(self.path_of(root.parent().unwrap_or(root)))?;
        let mut entries = WalkDir::new(root).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let (real, copy) = (entry.path(), self.path_of(entry.path()));
            let name = entry.file_name().to_string_lossy();
            let is_bulk = name.starts_with('.') || name == "target" || name == "node_modules";
            let is_source = name.ends_with(".rs") || name.starts_with("Cargo.") || real == self.real;
            match entry.file_type() {
                kind if kind.is_dir() && (!is_bulk || self.real.starts_with(real)) => fs::create_dir_all(copy)?,
                kind if kind.is_file() && is_source => fs::write(copy, fs::read(real)?)?,
                kind => {
                    symlink(real, copy)?;
                    if kind.is_dir() {
                        entries.skip_current_dir();
                    }
                }
            }
        }
        for (inner, folder) in root.ancestors().zip(root.ancestors().skip(1)) {
            let siblings = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            siblings.filter(|path| path != inner).try_for_each(|path| symlink(&path, self.path_of(&path)))?;
        }
        Ok(())
    }
}

/// Waits until no other run is drafting in `folder`.
fn lock(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    files::lock(&file, true)?;
    Ok(file)
}
