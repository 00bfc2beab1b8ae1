//! From the paths on the command line to C files, Rust files and packages.

use super::Arguments;
use crate::check::identity;
use crate::files;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use surety_rust::cargo::{MANIFEST, nearest_manifest};
use walkdir::{DirEntry, WalkDir};

#[derive(Default)]
pub struct Sources {
    pub c: Vec<PathBuf>,
    pub rust: Vec<PathBuf>,
    pub manifests: Vec<PathBuf>,
}

impl Sources {
    /// With no path, it is the current folder, or else the package that the folder is in.
    pub fn find(arguments: &Arguments, errors: &mut Vec<String>) -> Sources {
        let mut sources = Sources::default();
        sources.manifests.extend(arguments.cargo.manifest_path.clone());
        if arguments.paths.is_empty() && arguments.cargo.published.is_none() && sources.manifests.is_empty() {
            let mut complaints = Vec::new();
            sources.add(Path::new("."), &mut complaints);
            match nearest_manifest(Path::new(".")).filter(|_| sources.c.is_empty()) {
                Some(manifest) => sources = Sources { manifests: vec![manifest], ..Sources::default() },
                None => errors.append(&mut complaints),
            }
        }
        arguments.paths.iter().for_each(|path| sources.add(path, errors));
        let mut seen = HashSet::new();
        for files in [&mut sources.c, &mut sources.rust, &mut sources.manifests] {
            files.retain(|file| seen.insert(identity(file)));
        }
        sources
    }

    pub fn has_rust(&self) -> bool {
        !self.rust.is_empty() || !self.manifests.is_empty()
    }

    /// A folder that has a manifest gives only that.
    fn add(&mut self, path: &Path, errors: &mut Vec<String>) {
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "CMakeFiles")
        };
        let before = self.count() + errors.len();
        let mut entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched);
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.path().join(MANIFEST).is_file() => {
                    self.manifests.push(files::shorten(entry.path()).join(MANIFEST));
                    if entry.depth() == 0 || entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) if entry.path().is_dir() => {}
                Ok(entry) => errors.extend(self.add_file(&entry).err()),
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    errors.push(format!("cannot read {}: {cause}", error.path().unwrap_or(path).display()));
                }
            }
        }
        if self.count() + errors.len() == before {
            errors.push(format!("there is no C file in {}, and no Rust file that mentions `kani`", path.display()));
        }
    }

    fn add_file(&mut self, entry: &DirEntry) -> Result<(), String> {
        let (path, is_named) = (files::shorten(entry.path()).to_owned(), entry.depth() == 0);
        let mentions_kani = || files::read(&path).is_ok_and(|text| text.contains("kani"));
        match path.extension().and_then(|end| end.to_str()) {
            Some("c") => self.c.push(path),
            Some(end) if is_named && (end == "i" || surety_clang::is_cpp(&path)) => self.c.push(path),
            Some("rs") if is_named || mentions_kani() => self.rust.push(path),
            _ if is_named && path.ends_with(MANIFEST) => self.manifests.push(path),
            _ if is_named => {
                return Err(format!("`verify` reads Rust, C and C++ files, and {} is not one", path.display()));
            }
            _ => {}
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.c.len() + self.rust.len() + self.manifests.len()
    }
}
