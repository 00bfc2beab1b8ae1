//! From Rust files, packages and published crates to builds of their harnesses.

use crate::check::{PackageFlags, announce_library_build, identity};
use crate::verify::Arguments;
use crate::verify::sources::Sources;
use crate::{files, terminal, workers};
use anyhow::ensure;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use surety_rust::cargo::{self, Cargo, Compiled, Published, Selection, Workspace};
use surety_rust::kani::{Build, Dialect, Tools};
use surety_rust::{Error, Toolchain};

pub struct Inputs<'a> {
    arguments: &'a Arguments,
    errors: &'a mut Vec<String>,
    builds: Vec<Build>,
}

/// Builds what it can, and adds an error for each of the rest.
pub fn build(arguments: &Arguments, sources: &Sources, errors: &mut Vec<String>) -> anyhow::Result<Vec<Build>> {
    let mut inputs = Inputs { arguments, errors, builds: Vec::new() };
    if let Some(published) = &arguments.cargo.published {
        let cargo = Cargo::in_folder(Path::new("."))?;
        inputs.add(&published.to_string(), &cargo, None, |toolchain, cache, selection| {
            if !selection.tests {
                return published.compile(&cargo, toolchain, cache, selection);
            }
            // Cargo gives a dependency no dev-dependencies.
            published_workspace(published, arguments)?.compile(toolchain, cache, selection)
        })?;
    }
    for manifest in &sources.manifests {
        inputs.add_workspace(manifest)?;
    }
    let mut by_manifest = BTreeMap::<_, BTreeSet<_>>::new();
    for file in &sources.rust {
        by_manifest.entry(cargo::nearest_manifest(file)).or_default().insert(identity(file));
    }
    let mut alone = BTreeSet::new();
    for (manifest, mut files) in by_manifest {
        if let Some(manifest) = manifest.filter(|manifest| sources.manifests.iter().all(|it| identity(it) != *manifest))
        {
            inputs.claim(&manifest, &mut files)?;
        }
        alone.append(&mut files);
    }
    let loose: Vec<_> = sources.rust.iter().filter(|file| alone.contains(&identity(file))).collect();
    let has_package =
        arguments.cargo.published.is_some() || !sources.manifests.is_empty() || loose.len() < sources.rust.len();
    ensure!(has_package || arguments.cargo == PackageFlags::default(), "cargo's flags were given, but no package");
    if !loose.is_empty() {
        inputs.add_loose(&loose)?;
    }
    Ok(inputs.builds)
}

/// The sources of a published crate, as a package of their own.
pub fn published_workspace(published: &Published, arguments: &Arguments) -> Result<Workspace, Error> {
    let (cargo, cache) = (Cargo::in_folder(Path::new("."))?, surety_rust::cache_directory()?);
    let folder = published.sources(&cargo, &cargo.toolchain()?, &cache, &arguments.cargo.selection())?;
    Workspace::open_foreign(&folder, cargo)
}

impl Inputs<'_> {
    fn add_workspace(&mut self, manifest: &Path) -> anyhow::Result<()> {
        let subject = files::shorten(manifest).display().to_string();
        match Workspace::open(manifest) {
            Ok(workspace) => self.add(&subject, workspace.cargo(), None, |toolchain, cache, selection| {
                workspace.compile(toolchain, cache, selection)
            }),
            Err(error) => self.report(&subject, error),
        }
    }

    /// Adds the harnesses in those files that a target of the package includes, and leaves the other files in the set.
    fn claim(&mut self, manifest: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
        // A manifest somewhere above a file is no reason to refuse the file.
        let Ok(workspace) = Workspace::open(manifest) else { return Ok(()) };
        let (targets, included) = workspace.targets_including(files);
        if included.is_empty() {
            return Ok(());
        }
        files.retain(|file| !included.contains(file));
        let subject = files::shorten(manifest).display().to_string();
        self.add(&subject, workspace.cargo(), Some(&included), |toolchain, cache, selection| {
            workspace.compile(toolchain, cache, &workspace.narrowed(selection, targets))
        })
    }

    /// With `only`, keeps just the harnesses in those files.
    fn add(
        &mut self,
        subject: &str,
        cargo: &Cargo,
        only: Option<&BTreeSet<PathBuf>>,
        compile: impl FnOnce(&Toolchain, &Path, &Selection) -> Result<Compiled, Error>,
    ) -> anyhow::Result<()> {
        let tools = tools(cargo.toolchain()?)?;
        let progress = terminal::progress("Compiling", 1);
        progress.set_message(terminal::escape(subject));
        let dialect = Some(tools.dialect.clone());
        let selection = Selection { tests: self.arguments.builds_tests(), dialect, ..self.arguments.cargo.selection() };
        let compiled = match compile(&tools.toolchain, &surety_rust::cache_directory()?, &selection) {
            Ok(compiled) => compiled,
            Err(error) => return self.report(subject, error),
        };
        let built = workers::map(self.arguments.workers(), &compiled.targets, |target| {
            let mut build = tools.build_target(target)?;
            let mut harnesses = std::mem::take(&mut build.harnesses);
            harnesses.retain(|it| only.is_none_or(|only| only.contains(&identity(&build.source_path(&it.file)))));
            build.harnesses = harnesses;
            Ok(build)
        })?;
        built.into_iter().try_for_each(|built| self.keep(subject, built))
    }

    fn add_loose(&mut self, files: &[&PathBuf]) -> anyhow::Result<()> {
        let (tools, arguments) = (tools(Toolchain::detect()?)?, self.arguments);
        let progress = terminal::progress("Compiling", files.len());
        let built = workers::map(arguments.workers(), files, |file| {
            let build = tools.build_file(file, arguments.kani.edition.as_deref(), arguments.builds_tests());
            progress.inc(1);
            build
        })?;
        // A file that another includes as a module is verified as part of that one, and need not compile alone.
        let builds = built.iter().flatten().flatten();
        let modules: BTreeSet<_> = builds.flat_map(|build| build.files.iter().skip(1)).map(|it| identity(it)).collect();
        let mut roots = files.iter().zip(built).filter(|(file, _)| !modules.contains(&identity(file)));
        roots.try_for_each(|(file, built)| self.keep(&file.to_string_lossy(), built))
    }

    /// The outer error is a worker's panic.
    fn keep(&mut self, subject: &str, built: Result<Result<Build, Error>, String>) -> anyhow::Result<()> {
        match built {
            Ok(Ok(build)) => self.builds.push(build),
            Ok(Err(error)) => self.report(subject, error)?,
            Err(crash) => self.errors.push(format!("cannot compile {subject}: {crash}")),
        }
        Ok(())
    }

    fn report(&mut self, subject: &str, error: Error) -> anyhow::Result<()> {
        self.errors.push(match error {
            Error::Interrupted => return Err(error.into()),
            Error::Cargo(complaint) => format!("cargo cannot build {subject}:\n{complaint}"),
            other => other.to_string(),
        });
        Ok(())
    }
}

fn tools(toolchain: Toolchain) -> Result<Tools, Error> {
    let cache = surety_rust::cache_directory()?;
    let library = toolchain.library(&cache, &announce_library_build)?;
    let announce = || terminal::note("preparing the `kani` crate for this toolchain, which is done once");
    let dialect = Dialect::open(&toolchain, &cache, &announce)?;
    Ok(Tools { toolchain, library, dialect })
}
