//! From the paths on the command line to compiled crates.

use super::arguments::Arguments;
use crate::{files, terminal, workers};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use surety_ir::Program;
use surety_rust::{Build, Error, Request, Toolchain};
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

/// A file that stands alone.
struct LooseFile {
    path: PathBuf,
    /// Whether the user named it, and not a folder that holds it.
    named: bool,
}

impl Inputs {
    pub fn build(arguments: &Arguments, request: &Request, workers: usize) -> anyhow::Result<Inputs> {
        let mut inputs = Inputs::default();
        let current = [PathBuf::from(".")];
        let paths = if arguments.paths.is_empty() { &current[..] } else { &arguments.paths };
        let mut files: Vec<_> = paths.iter().flat_map(|path| inputs.find_files(path)).collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(identity(&file.path)));
        if !files.is_empty() {
            inputs.build_files(&files, request, workers)?;
        }
        Ok(inputs)
    }

    fn find_files(&mut self, path: &Path) -> Vec<LooseFile> {
        let errors_before = self.errors.len();
        let is_searched = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || (name == "target" && entry.file_type().is_dir()))
        };
        let mut found = Vec::new();
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            match entry {
                Ok(entry) => {
                    let (path, named) = (files::shorten(entry.path()).to_owned(), entry.depth() == 0);
                    if named && !path.is_dir() {
                        found.push(LooseFile { path: entry.into_path(), named });
                    } else if path.extension() == Some("rs".as_ref()) && path.is_file() {
                        found.push(LooseFile { path, named });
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

    fn build_files(&mut self, files: &[LooseFile], request: &Request, workers: usize) -> anyhow::Result<()> {
        let start = Instant::now();
        let toolchain = Toolchain::detect()?;
        let library = toolchain.library(&surety_rust::cache_directory()?, &announce_library_build)?;
        self.toolchain_time += start.elapsed();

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
                Err(panic) => self.errors.push(format!("internal error while compiling {path}: Surety {panic}")),
            }
        }
        Ok(())
    }
}

impl Unit {
    fn new(build: Build, toolchain: &Toolchain) -> Unit {
        let program = Program::new(build.modules.clone(), surety_engine::keeps_call);
        Unit { build, program, compiler: toolchain.version().to_owned() }
    }
}

fn announce_library_build() {
    terminal::note("preparing the standard library of this toolchain, which is done once");
}

/// Equal for two spellings of one file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
