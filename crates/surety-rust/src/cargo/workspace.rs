//! A package or workspace in the user's tree, which is read and never written.

use super::driver::{BuildFolder, Check};
use super::metadata::{Artifact, Metadata, Package, Target};
use super::mirror::{LOCK_FILE, Mirror};
use super::reach::files_reached;
use super::{Cargo, Compiled, Selection, TargetName};
use crate::{Error, Toolchain};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const MANIFEST: &str = "Cargo.toml";

/// The manifest that cargo would find from a file or folder.
pub fn nearest_manifest(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()?.ancestors().map(|folder| folder.join(MANIFEST)).find(|manifest| manifest.is_file())
}

/// A workspace, as seen from one of its manifests.
pub struct Workspace {
    cargo: Cargo,
    manifest: PathBuf,
    metadata: Metadata,
}

impl Workspace {
    /// Reads the manifests, and builds nothing.
    pub fn open(manifest: &Path) -> Result<Workspace, Error> {
        let absolute = std::path::absolute(manifest).map_err(Error::io("read", manifest))?;
        let folder = absolute.parent().unwrap_or(&absolute).canonicalize().map_err(Error::io("read", manifest))?;
        let manifest = folder.join(absolute.file_name().unwrap_or_default());
        let cargo = Cargo::in_folder(&folder)?;
        let metadata = cargo.metadata(&manifest, &["--no-deps".into()])?;
        Ok(Workspace { cargo, manifest, metadata })
    }

    /// The same for a package that is not the user's, and so has no say in cargo's configuration or the toolchain.
    pub fn open_foreign(folder: &Path, cargo: Cargo) -> Result<Workspace, Error> {
        let manifest = folder.canonicalize().map_err(Error::io("read", folder))?.join(MANIFEST);
        let metadata = cargo.metadata(&manifest, &["--no-deps".into()])?;
        Ok(Workspace { cargo, manifest, metadata })
    }

    pub fn root(&self) -> &Path {
        &self.metadata.workspace_root
    }

    pub fn cargo(&self) -> &Cargo {
        &self.cargo
    }

    /// A tool's tables under `workspace.metadata` and `package.metadata`, in that order.
    pub fn tool_settings(&self, tool: &str) -> Vec<&serde_json::Value> {
        let tables = [&self.metadata.metadata].into_iter().chain(self.own_package().map(|package| &package.metadata));
        tables.filter_map(|table| table.get(tool)).collect()
    }

    /// The targets that may include some of these files, and the files that they name. The paths are canonical.
    pub fn targets_including(&self, files: &BTreeSet<PathBuf>) -> (Vec<TargetName>, BTreeSet<PathBuf>) {
        let targets = || self.own_package().into_iter().flat_map(|package| &package.targets);
        let (mut left, mut found) = (files.clone(), Vec::new());
        for (target, name) in targets().filter_map(|target| Some((target, target.selector()?))) {
            let reached = if left.is_empty() { break } else { files_reached(&target.src_path) };
            let count = left.len();
            left.retain(|file| !reached.contains(file));
            found.extend((left.len() < count).then_some(name));
        }
        // A macro may declare a module in a way that tokens do not show.
        let is_beside = |target: &&Target| {
            target.src_path.parent().is_some_and(|folder| left.iter().any(|file| file.starts_with(folder)))
        };
        let main = targets().filter(is_beside).filter_map(Target::selector);
        let mut main = main.filter(|name| matches!(name, TargetName::Library | TargetName::Binary(_)));
        found.extend(main.next().filter(|name| !found.contains(name)));
        (found, files - &left)
    }

    /// The selection that asks for some targets of the package whose manifest was opened.
    pub fn narrowed(&self, selection: &Selection, targets: Vec<TargetName>) -> Selection {
        let packages = self.own_package().map(|package| format!("{}@{}", package.name, package.version));
        let packages = packages.into_iter().collect();
        Selection { packages, targets, workspace: false, exclude: Vec::new(), ..selection.clone() }
    }

    pub fn compile(&self, toolchain: &Toolchain, cache: &Path, selection: &Selection) -> Result<Compiled, Error> {
        let mut folder = BuildFolder::open(cache, toolchain, &self.metadata.workspace_root, selection)?;
        let checked = self.check(toolchain, &folder.path, selection);
        folder.seal()?;
        let (mut artifacts, mirror) = checked?;
        let prefix = Mirror::prefix(&folder.path);
        artifacts.retain(|artifact| {
            let id = mirror.as_ref().map_or(artifact.package_id.clone(), |_| real_id(&artifact.package_id, &prefix));
            selection.has_package(&id, &self.metadata) && selection.has_target(artifact)
        });
        Compiled::gather(artifacts, folder, mirror)
    }

    /// Uses the user's lock file where cargo would leave it as it is, and otherwise one of ours.
    fn check(
        &self,
        toolchain: &Toolchain,
        build: &Path,
        selection: &Selection,
    ) -> Result<(Vec<Artifact>, Option<Mirror>), Error> {
        let root = &self.metadata.workspace_root;
        let check = |manifest: &Path, locked: bool| {
            let mut flags = [selection.package_flags(), selection.network_flags()].concat();
            flags.extend(selection.target_flags().chain(locked.then(|| "--locked".into())));
            self.cargo.check(toolchain, build, &Check { manifest, flags, leaf: self.leaf(selection), selection })
        };
        let shorten = |error| match error {
            Error::Cargo(text) => {
                let text = text.replace(&*Mirror::prefix(build).to_string_lossy(), "");
                Error::Cargo(text.replace(&format!("--> {}/", root.display()), "--> "))
            }
            other => other,
        };
        if selection.locked || root.join(LOCK_FILE).exists() {
            match check(&self.manifest, true) {
                Err(Error::Cargo(text)) if !selection.locked && text.contains("--locked was passed") => {}
                result => return Ok((result.map_err(shorten)?, None)),
            }
        }
        let mirror = Mirror::new(build, root)?;
        Ok((check(&mirror.path_of(&self.manifest), false).map_err(shorten)?, Some(mirror)))
    }

    fn leaf(&self, selection: &Selection) -> Option<&Path> {
        let only_library = !selection.tests && selection.targets.iter().all(|target| *target == TargetName::Library);
        match &self.metadata.packages[..] {
            [package] if only_library && !package.has_binary() => Some(package.folder()),
            _ => None,
        }
    }

    fn own_package(&self) -> Option<&Package> {
        self.metadata.packages.iter().find(|package| package.manifest_path == self.manifest)
    }
}

/// An id holds its path as a URL. Escapes may change how the prefix is spelt, but not its number of slashes.
fn real_id(id: &str, prefix: &Path) -> String {
    let path = id.strip_prefix("path+file://").filter(|path| path.contains("/mirror/target/package/"));
    let real = path.and_then(|path| path.splitn(prefix.components().count() + 1, '/').last());
    real.map_or(id.to_owned(), |real| format!("path+file:///{real}"))
}
