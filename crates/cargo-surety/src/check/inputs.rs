//! From the paths on the command line to compiled crates.

use super::arguments::Arguments;
use super::packages::{PackageFlags, Packages};
use crate::{files, terminal, workers};
use anyhow::ensure;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use surety_ir::Program;
use surety_rust::cargo::{MANIFEST, nearest_manifest};
use surety_rust::{Build, Error, Library, Request, Toolchain};
use walkdir::WalkDir;

/// A crate that is ready to be explored.
pub struct Unit {
    pub build: Build,
    pub program: Program,
    /// What `rustc -vV` prints for its compiler.
    pub compiler: String,
}

#[derive(Default)]
pub struct Inputs {
    pub units: Vec<Unit>,
    /// One for each input that cannot be checked.
    pub errors: Vec<String>,
    /// The part of the time that went into finding the toolchain and opening its library.
    pub toolchain_time: Duration,
}

/// A source file or a manifest.
struct FoundFile {
    path: PathBuf,
    /// Whether the user named it, and not a folder that holds it.
    named: bool,
}

impl Inputs {
    pub fn build(arguments: &Arguments, request: &Request, workers: usize) -> anyhow::Result<Inputs> {
        let mut inputs = Inputs::default();
        let flags = &arguments.cargo;
        if let Some(published) = &flags.published {
            Packages::new(&mut inputs, flags, request, workers).add_published(published)?;
            return Ok(inputs);
        }
        let manifest = flags.manifest_path.clone().or_else(|| nearest_manifest(Path::new(".")));
        let current = [manifest.unwrap_or_else(|| ".".into())];
        let paths = if arguments.paths.is_empty() { &current[..] } else { &arguments.paths };
        let mut files: Vec<_> = paths.iter().flat_map(|path| inputs.find_files(path)).collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(identity(&file.path)));
        let (manifests, mut files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.path.ends_with(MANIFEST));
        let mut packages = Packages::new(&mut inputs, flags, request, workers);
        manifests.iter().try_for_each(|manifest| packages.add_workspace(&manifest.path))?;
        let alone = packages.add_files(files.iter().map(|file| identity(&file.path)))?;
        let has_package = !manifests.is_empty() || alone.len() < files.len() || !inputs.errors.is_empty();
        ensure!(has_package || *flags == PackageFlags::default(), "cargo's flags were given, but no package");
        files.retain(|file| alone.contains(&identity(&file.path)));
        if !files.is_empty() {
            inputs.build_files(&files, request, workers)?;
        }
        Ok(inputs)
    }

    /// Finds a toolchain and opens its library, which may have to be built.
    pub fn open_toolchain(
        &mut self,
        find: impl FnOnce() -> Result<Toolchain, Error>,
    ) -> Result<(Toolchain, Library), Error> {
        let start = Instant::now();
        let toolchain = find()?;
        let library = toolchain.library(&surety_rust::cache_directory()?, &announce_library_build)?;
        self.toolchain_time += start.elapsed();
        Ok((toolchain, library))
    }

    /// A folder that has a manifest gives only that.
    fn find_files(&mut self, path: &Path) -> Vec<FoundFile> {
        let errors_before = self.errors.len();
        let is_searched = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || (name == "target" && entry.file_type().is_dir()))
        };
        let mut found = Vec::new();
        let mut entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched);
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) => {
                    let (path, named) = (files::shorten(entry.path()).to_owned(), entry.depth() == 0);
                    if path.join(MANIFEST).is_file() {
                        found.push(FoundFile { path: path.join(MANIFEST), named });
                        if named || entry.file_type().is_dir() {
                            entries.skip_current_dir();
                        }
                    } else if named && !path.is_dir() {
                        found.push(FoundFile { path: entry.into_path(), named });
                    } else if path.extension() == Some("rs".as_ref()) && path.is_file() {
                        found.push(FoundFile { path, named });
                    }
                }
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    self.errors.push(format!("cannot read {}: {cause}", error.path().unwrap_or(path).display()));
                }
            }
        }
        if found.is_empty() && self.errors.len() == errors_before {
            self.errors.push(format!("there is no Rust file in {}", path.display()));
        }
        found
    }

    fn build_files(&mut self, files: &[FoundFile], request: &Request, workers: usize) -> anyhow::Result<()> {
        let (toolchain, library) = self.open_toolchain(Toolchain::detect)?;

        let progress = terminal::progress("Compiling", files.len());
        let built = workers::map(workers, files, |file| {
            progress.set_message(terminal::escape(&file.path.to_string_lossy()));
            let build = surety_rust::build_file(&toolchain, &library, &file.path, request);
            progress.inc(1);
            build.map(|build| Unit::new(build, &toolchain))
        })?;
        // A file that another includes as a module is checked as part of that one, and need not compile alone.
        let units = built.iter().flatten().flatten();
        let modules: HashSet<_> = units.flat_map(|unit| unit.build.files.iter().skip(1)).map(|m| identity(m)).collect();
        for (file, built) in files.iter().zip(built).filter(|(file, _)| !modules.contains(&identity(&file.path))) {
            let path = file.path.display();
            match built {
                Ok(Ok(unit)) if file.named && unit.build.functions.is_empty() && request.functions.is_empty() => {
                    self.errors.push(format!("there is no function to check in {path}"));
                }
                Ok(Ok(unit)) => self.units.push(unit),
                Ok(Err(error @ (Error::Request { .. } | Error::Interrupted))) => return Err(error.into()),
                Ok(Err(error)) => self.errors.push(error.to_string()),
                Err(crash) => self.errors.push(format!("cannot compile {path}: {crash}")),
            }
        }
        Ok(())
    }
}

impl Unit {
    pub fn new(build: Build, toolchain: &Toolchain) -> Unit {
        let program = Program::new(build.modules.clone(), surety_engine::keeps_call);
        Unit { build, program, compiler: toolchain.version().to_owned() }
    }
}

pub fn announce_library_build() {
    terminal::note("preparing the standard library of this toolchain, which is done once");
}

/// Equal for two spellings of one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
