//! A copy of the user's tree with harness modules added, so that the tree itself is never touched.
//!
//! The copy has the same absolute paths under a temporary folder. The crate's modules are copied, and their
//! neighbours are links, so that `include_str!("../README.md")` still finds its file. No line changes its number.

use crate::Error;
use crate::generate::{Generated, MODULE, RUNTIME};
use crate::model::{Crate, ModuleId};
use crate::syntax::normalise;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The folder of the generated files, as diagnostics and the debug information have it.
pub(crate) const GENERATED_FOLDER: &str = "/surety-generated";

pub(crate) struct Shadow {
    tree: PathBuf,
    generated: PathBuf,
}

impl Shadow {
    /// Lays out the folders and links. Without `needs_neighbours`, only the crate's modules will be there.
    pub(crate) fn new(scratch: &Path, krate: &Crate, base: &Path, needs_neighbours: bool) -> Result<Shadow, Error> {
        let shadow = Shadow { tree: scratch.join("tree"), generated: scratch.join("generated") };
        let files: BTreeSet<PathBuf> = krate.files.iter().map(|file| normalise(&file.path)).collect();
        // A path with `..` in it passes through folders that its normal form leaves out.
        let folders: BTreeSet<PathBuf> =
            krate.files.iter().flat_map(|file| file.path.ancestors().skip(1).map(normalise)).collect();
        let climbs = krate.files.iter().any(|file| file.text.contains("../"));
        for folder in folders.iter().map(|folder| shadow.path(folder)).chain([shadow.generated.clone()]) {
            fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        }
        for folder in folders.iter().filter(|folder| needs_neighbours && (climbs || folder.starts_with(base))) {
            for neighbour in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                if !folders.contains(&neighbour) && !files.contains(&neighbour) {
                    std::os::unix::fs::symlink(&neighbour, shadow.path(&neighbour))
                        .map_err(Error::io("link to", &neighbour))?;
                }
            }
        }
        Ok(shadow)
    }

    /// Writes the crate's files, with a declaration of each generated module.
    pub(crate) fn write(&self, krate: &Crate, modules: &BTreeMap<ModuleId, Generated>) -> Result<(), Error> {
        let mut additions = BTreeMap::<_, Vec<_>>::new();
        for (&module, generated) in modules {
            let path = self.generated.join(file_name(module));
            fs::write(&path, &generated.text).map_err(Error::io("write", &path))?;
            let anchor =
                krate[module].anchor.ok_or_else(|| Error::Internal("a module has no place to add code".into()))?;
            let mut declaration = format!("#[path = {:?}] mod {MODULE}; ", path.display().to_string());
            if module == ModuleId::ROOT {
                declaration += &format!("extern crate {RUNTIME};");
            }
            additions.entry(anchor.file).or_default().push((anchor.offset, declaration));
        }
        for (index, file) in krate.files.iter().enumerate() {
            let mut text = file.text.clone();
            for clash in &file.clashes {
                let blank =
                    text[clash.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>();
                text.replace_range(clash.clone(), &blank);
            }
            let mut additions = additions.remove(&index).unwrap_or_default();
            additions.sort();
            for (offset, declaration) in additions.into_iter().rev() {
                // The last line may be a comment.
                let before = if offset == file.text.len() { "\n" } else { "" };
                text.insert_str(offset, &format!("{before}{declaration}"));
            }
            // Every file of the crate is a copy and never a link, so this cannot write through to the original.
            let path = self.path(&normalise(&file.path));
            fs::write(&path, text).map_err(Error::io("write", &path))?;
        }
        Ok(())
    }

    /// Where an absolute path is in the copy.
    pub(crate) fn path(&self, original: &Path) -> PathBuf {
        self.tree.join(original.strip_prefix("/").unwrap_or(original))
    }

    /// The original of a path, unless it is of a generated file.
    pub(crate) fn original(&self, path: &Path) -> Option<PathBuf> {
        let original = path.strip_prefix(&self.tree).map_or(path.to_owned(), |rest| Path::new("/").join(rest));
        (!path.starts_with(&self.generated)).then_some(original)
    }

    /// The option that gives the generated files the same names in every run.
    pub(crate) fn remapping(&self) -> std::ffi::OsString {
        crate::unit::remapping(&self.generated, Path::new(GENERATED_FOLDER))
    }
}

/// The module that a generated file belongs to, given the file's name in a diagnostic.
pub(crate) fn generated_module(file: &str) -> Option<ModuleId> {
    file.strip_prefix(GENERATED_FOLDER)?.strip_prefix('/')?.strip_suffix(".rs")?.parse().ok().map(ModuleId)
}

fn file_name(module: ModuleId) -> String {
    format!("{}.rs", module.0)
}
