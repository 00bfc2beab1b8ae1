//! From the two places on the command line to crates and C files that have been read.

use super::Arguments;
use super::place::Place;
use crate::{check, files};
use anyhow::{Context, bail, ensure};
use std::path::{Path, PathBuf};
use surety_clang::side::SideFile;
use surety_clang::{Clang, Commands};
use surety_rust::cargo::{Cargo, MANIFEST, Workspace};
use surety_rust::pair::{Listed, PairsRequest, Subject};
use surety_rust::{Library, Toolchain};
use walkdir::WalkDir;

/// The compilers, and what is asked of them.
pub struct Loader<'a> {
    pub arguments: &'a Arguments,
    pub toolchain: Toolchain,
    pub library: Library,
    cargo: Cargo,
    cache: PathBuf,
}

pub enum Loaded {
    /// It is taken when it is built.
    Rust(Option<Box<Subject>>),
    /// With the names of its seams.
    C(Clang, Vec<SideFile>, Vec<String>),
}

impl<'a> Loader<'a> {
    pub fn new(arguments: &'a Arguments) -> anyhow::Result<Loader<'a>> {
        let (cargo, cache) = (Cargo::in_folder(Path::new("."))?, surety_rust::cache_directory()?);
        let toolchain = cargo.toolchain()?;
        let library = toolchain.library(&cache, &check::announce_library_build)?;
        Ok(Loader { arguments, toolchain, library, cargo, cache })
    }

    /// `char_sign` is `signed` or `unsigned`.
    pub fn load(&self, side: usize, request: &PairsRequest, char_sign: Option<&str>) -> anyhow::Result<Loaded> {
        let pairings = &request.pairings;
        let Arguments { left, right, c, edition, cargo, .. } = self.arguments;
        let (place, more) = if side == 0 { (left, &c.left_files) } else { (right, &c.right_files) };
        let compiled = match place {
            Place::Crate(published) => {
                published.compile(&self.cargo, &self.toolchain, &self.cache, &cargo.selection())?
            }
            _ => {
                let path = self.path(place)?;
                let manifest = if path.ends_with(MANIFEST) { path.clone() } else { path.join(MANIFEST) };
                if manifest.is_file() {
                    Workspace::open(&manifest)?.compile(&self.toolchain, &self.cache, &cargo.selection())?
                } else if path.extension().is_some_and(|extension| extension == "rs") {
                    ensure!(more.is_empty(), "{place} is Rust, and only a side in C can be given more files");
                    let subject = Subject::file(&self.toolchain, &self.library, &path, edition.as_deref(), pairings)?;
                    return Ok(Loaded::Rust(Some(Box::new(subject))));
                } else {
                    let seams = request.seams.iter().map(|seam| seam.functions[side].clone()).collect();
                    return self.load_c(&[std::slice::from_ref(place), more].concat(), char_sign, seams);
                }
            }
        };
        ensure!(more.is_empty(), "{place} is Rust, and only a side in C can be given more files");
        let libraries: Vec<_> = compiled.targets.iter().filter(|target| target.is_library()).collect();
        let target = match (&libraries[..], &compiled.targets[..]) {
            (&[only], _) | ([], [only]) => only,
            _ => bail!("{place} must hold one library, or else one binary; name the folder of one package"),
        };
        let subject = Subject::target(&self.toolchain, &self.library, target, pairings)?;
        Ok(Loaded::Rust(Some(Box::new(subject))))
    }

    fn load_c(&self, places: &[Place], char_sign: Option<&str>, seams: Vec<String>) -> anyhow::Result<Loaded> {
        let (c, mut paths) = (&self.arguments.c, Vec::new());
        for place in places {
            paths.extend(c_files(&self.path(place)?)?);
        }
        let commands = c.compile_commands.as_deref().map_or_else(|| Commands::near(&paths[0]), Commands::read)?;
        let mut flags: Vec<String> = c.defines.iter().map(|definition| format!("-D{definition}")).collect();
        for folder in &c.includes {
            flags.push(format!("-I{}", self.path(folder)?.display()));
        }
        flags.extend(char_sign.map(|sign| format!("-f{sign}-char")));
        let clang = Clang::find()?;
        let read =
            |path: &PathBuf| SideFile::read(&clang, path, [commands.flags(path), flags.clone()].concat(), &seams);
        let files = paths.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Loaded::C(clang, files, seams))
    }

    fn path(&self, place: &Place) -> anyhow::Result<PathBuf> {
        let selection = self.arguments.cargo.selection();
        let path = match place {
            Place::Local(path) => files::shorten(path).to_owned(),
            Place::Crate(published) => published.sources(&self.cargo, &self.toolchain, &self.cache, &selection)?,
            Place::InCrate(published, within) => self.path(&Place::Crate(published.clone()))?.join(within),
        };
        path.metadata().with_context(|| format!("cannot read {place}"))?;
        Ok(path)
    }
}

impl Loaded {
    /// What a header defines counts as private.
    pub fn functions(&self) -> Vec<Listed> {
        let files = match self {
            Loaded::Rust(subject) => return subject.iter().flat_map(|subject| subject.functions()).collect(),
            Loaded::C(_, files, _) => files,
        };
        let mut listed: Vec<Listed> = Vec::new();
        for file in files {
            for function in &file.interface.functions {
                let (name, line) = (function.name.clone(), function.line);
                if !listed.iter().any(|it| it.line == line && it.name == name && it.file == function.file) {
                    let file_name = function.file.clone();
                    listed.push(Listed { name, is_free: true, is_public: file.holds(function), file: file_name, line });
                }
            }
        }
        listed
    }
}

fn c_files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        ensure!(SideFile::has_extension_of_one(path), "{} is not a C, C++ or Rust file", path.display());
        return Ok(vec![path.to_owned()]);
    }
    let is_searched =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let is_header = |file: &Path| file.extension().is_some_and(|extension| extension == "h" || extension == "hpp");
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let file = entry.with_context(|| format!("cannot read {}", path.display()))?.into_path();
        found.extend(Some(file).filter(|file| SideFile::has_extension_of_one(file) && !is_header(file)));
    }
    ensure!(!found.is_empty(), "{} holds neither a {MANIFEST} nor a C file", path.display());
    Ok(found)
}
