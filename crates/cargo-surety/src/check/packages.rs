//! The inputs that cargo builds: packages, workspaces, files within them, and published crates.

use super::inputs::{Inputs, Unit, identity};
use crate::{files, terminal, workers};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use surety_rust::cargo::{self, Cargo, Compiled, CompiledTarget, Published, Selection, TargetName, Workspace};
use surety_rust::{Error, Request, Toolchain};

#[derive(clap::Args, Debug, Default, PartialEq)]
#[command(next_help_heading = "Packages, as in cargo")]
pub struct PackageFlags {
    /// Check a crate from the registry
    #[arg(long = "crate", value_name = "NAME@VERSION")]
    #[arg(conflicts_with_all = ["paths", "manifest_path", "packages", "workspace", "locked"])]
    pub published: Option<Published>,
    /// The package or workspace to check
    #[arg(long, value_name = "FILE", conflicts_with = "paths")]
    pub manifest_path: Option<PathBuf>,
    /// Only this package; may be repeated
    #[arg(short, long = "package", value_name = "SPEC")]
    packages: Vec<String>,
    /// Every member of the workspace
    #[arg(long)]
    workspace: bool,
    /// Leave out this member; may be repeated
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    exclude: Vec<String>,
    /// Only the library
    #[arg(long)]
    lib: bool,
    /// Only this binary; may be repeated
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    #[command(flatten)]
    build: BuildFlags,
    /// Fail if Cargo.lock is missing or out of date
    #[arg(long)]
    locked: bool,
}

#[derive(clap::Args, Debug, Default, PartialEq)]
pub struct BuildFlags {
    /// Features to switch on, between commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Switch on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
}

impl PackageFlags {
    pub fn selection(&self) -> Selection {
        let binaries = self.bin.iter().cloned().map(TargetName::Binary);
        Selection {
            packages: self.packages.clone(),
            workspace: self.workspace,
            exclude: self.exclude.clone(),
            targets: self.lib.then_some(TargetName::Library).into_iter().chain(binaries).collect(),
            locked: self.locked,
            ..self.build.selection()
        }
    }
}

impl BuildFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            offline: self.offline,
            ..Selection::default()
        }
    }
}

/// Adds the targets of packages to the inputs, each at most once.
pub struct Packages<'a> {
    inputs: &'a mut Inputs,
    request: &'a Request,
    workers: usize,
    selection: Selection,
    /// The root and name of each target that has been added.
    added: BTreeSet<(PathBuf, String)>,
}

impl<'a> Packages<'a> {
    pub fn new(inputs: &'a mut Inputs, flags: &PackageFlags, request: &'a Request, workers: usize) -> Packages<'a> {
        Packages { inputs, request, workers, selection: flags.selection(), added: BTreeSet::new() }
    }

    pub fn add_published(&mut self, published: &Published) -> anyhow::Result<()> {
        let cargo = Cargo::in_folder(Path::new("."))?;
        let selection = self.selection.clone();
        let compile = |toolchain: &Toolchain, cache: &Path| published.compile(&cargo, toolchain, cache, &selection);
        self.add(&published.to_string(), &cargo, compile, None)
    }

    pub fn add_workspace(&mut self, manifest: &Path) -> anyhow::Result<()> {
        let subject = files::shorten(manifest).display().to_string();
        let selection = self.selection.clone();
        match Workspace::open(manifest) {
            Ok(workspace) => {
                let compile = |toolchain: &Toolchain, cache: &Path| workspace.compile(toolchain, cache, &selection);
                self.add(&subject, workspace.cargo(), compile, None)
            }
            Err(error) => self.report(&subject, error),
        }
    }

    /// Adds the functions of those files that a target includes. Gives the other files, which stand alone.
    pub fn add_files(&mut self, files: impl Iterator<Item = PathBuf>) -> anyhow::Result<BTreeSet<PathBuf>> {
        let mut by_manifest = BTreeMap::<_, BTreeSet<_>>::new();
        for file in files {
            by_manifest.entry(cargo::nearest_manifest(&file)).or_default().insert(file);
        }
        let mut alone = BTreeSet::new();
        for (manifest, mut files) in by_manifest {
            if let Some(manifest) = manifest {
                self.claim(&manifest, &mut files)?;
            }
            alone.append(&mut files);
        }
        Ok(alone)
    }

    fn claim(&mut self, manifest: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
        let subject = files::shorten(manifest).display().to_string();
        let errors_before = self.inputs.errors.len();
        let sources = manifest.with_file_name("src");
        match Workspace::open(manifest) {
            Ok(workspace) => {
                let (targets, likely) = workspace.targets_including(files);
                if !targets.is_empty() {
                    let selection = workspace.narrowed(&self.selection, targets);
                    let compile = |toolchain: &Toolchain, cache: &Path| workspace.compile(toolchain, cache, &selection);
                    self.add(&subject, workspace.cargo(), compile, Some(files))?;
                }
                // Compiling them alone would only add errors of another kind.
                if self.inputs.errors.len() > errors_before {
                    files.retain(|file| !likely.contains(file));
                }
            }
            Err(error) if files.iter().any(|file| file.starts_with(&sources)) => {
                files.retain(|file| !file.starts_with(&sources));
                self.report(&subject, error)?;
            }
            // A manifest somewhere above a file is no reason to refuse the file.
            Err(_) => {}
        }
        Ok(())
    }

    /// With `only`, keeps just the functions in those files, and removes from it the files that the targets include.
    fn add(
        &mut self,
        subject: &str,
        cargo: &Cargo,
        compile: impl FnOnce(&Toolchain, &Path) -> Result<Compiled, Error>,
        mut only: Option<&mut BTreeSet<PathBuf>>,
    ) -> anyhow::Result<()> {
        let (toolchain, library) = self.inputs.open_toolchain(|| cargo.toolchain())?;
        let progress = terminal::progress("Compiling", 1);
        progress.set_message(terminal::escape(subject));
        let compiled = match compile(&toolchain, &surety_rust::cache_directory()?) {
            Ok(compiled) => compiled,
            Err(error) => return self.report(subject, error),
        };
        for name in &compiled.macros {
            let why =
                "a procedural macro runs inside the compiler; the code that it writes is checked where it is used";
            progress.suspend(|| terminal::note(&format!("`{name}` is not checked: {why}")));
        }
        let mut targets: Vec<(&CompiledTarget, Option<BTreeSet<PathBuf>>)> = Vec::new();
        for target in &compiled.targets {
            let sources = || target.sources().iter().map(|source| identity(source));
            let claimed: Option<BTreeSet<_>> =
                only.as_mut().map(|only| sources().filter_map(|s| only.take(&s)).collect());
            let is_wanted = claimed.as_ref().is_none_or(|claimed| !claimed.is_empty());
            if is_wanted && self.added.insert((target.root().to_owned(), target.name().to_owned())) {
                targets.push((target, claimed));
            }
        }
        progress.set_length(1 + targets.len() as u64);
        progress.inc(1);
        let request = self.request;
        let built = workers::map(self.workers, &targets, |(target, claimed)| {
            let mut build = target.build(&toolchain, &library, request)?;
            if let Some(claimed) = claimed {
                let mut functions = std::mem::take(&mut build.functions);
                functions.retain(|function| claimed.contains(&identity(&build.source_path(&function.file))));
                build.functions = functions;
            }
            progress.inc(1);
            Ok(Unit::new(build, &toolchain))
        })?;
        for built in built {
            match built {
                Ok(Ok(unit)) => self.inputs.units.push(unit),
                Ok(Err(error)) => self.report(subject, error)?,
                Err(crash) => self.inputs.errors.push(format!("cannot compile {subject}: {crash}")),
            }
        }
        Ok(())
    }

    /// The other inputs are still checked, unless the trouble would be theirs too.
    fn report(&mut self, subject: &str, error: Error) -> anyhow::Result<()> {
        self.inputs.errors.push(match error {
            Error::Request { .. } | Error::Interrupted => return Err(error.into()),
            Error::Cargo(complaint) => format!("cargo cannot build {subject}:\n{complaint}"),
            other => other.to_string(),
        });
        Ok(())
    }
}
