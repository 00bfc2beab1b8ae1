//! A crate from the registry, built as the only dependency of an empty package.
//!
//! Cargo then fetches it as it would for any user, and needs neither its dev-dependencies nor its unused optional ones.

use super::driver::{BuildFolder, Check};
use super::metadata::Artifact;
use super::mirror::LOCK_FILE;
use super::selection::names_package;
use super::{Cargo, Compiled, MANIFEST, Selection};
use crate::{Error, Toolchain};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// How lock files name the default registry, whichever source the user's configuration puts in its place.
const DEFAULT_REGISTRY: &str = "registry+https://github.com/rust-lang/crates.io-index";

/// `NAME@VERSION`. A version that is partial or left out means the newest that fits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Published {
    name: String,
    version: Option<String>,
}

impl std::str::FromStr for Published {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Published, Self::Err> {
        let (name, version) = text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));
        let is_made_of = |text: &str, signs: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c));
        let is_name = name.starts_with(char::is_alphabetic) && is_made_of(name, "-_");
        let is_version = version.is_none_or(|text| text.starts_with(char::is_numeric) && is_made_of(text, ".-+"));
        let published =
            (is_name && is_version).then(|| Published { name: name.into(), version: version.map(Into::into) });
        published.ok_or("expected NAME@VERSION, such as semver@1.0.28")
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.name)?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))
    }
}

impl Published {
    /// Only the selection's features and targets count.
    pub fn compile(
        &self,
        cargo: &Cargo,
        toolchain: &Toolchain,
        cache: &Path,
        selection: &Selection,
    ) -> Result<Compiled, Error> {
        let mut folder = BuildFolder::open(cache, toolchain, self.to_string().as_ref(), selection)?;
        let checked = self.check(cargo, toolchain, &folder.path, selection);
        folder.seal()?;
        Compiled::gather(checked?, folder, None)
    }

    /// Where the crate's files are. It is fetched if need be, and nothing is built.
    pub fn sources(
        &self,
        cargo: &Cargo,
        toolchain: &Toolchain,
        cache: &Path,
        selection: &Selection,
    ) -> Result<PathBuf, Error> {
        let mut folder = BuildFolder::open(cache, toolchain, self.to_string().as_ref(), selection)?;
        let manifest = self.write_dependent(&folder.path, &[], false, false)?;
        let flags = [selection.network_flags(), vec![format!("--filter-platform={}", toolchain.host())]].concat();
        let metadata = cargo.metadata(&manifest, &flags);
        folder.seal()?;
        let package = metadata?.packages.into_iter().find(|package| names_package(&self.to_string(), &package.id));
        package.map(|it| it.folder().to_owned()).ok_or_else(|| Error::Cargo(format!("cargo does not list {self}")))
    }

    fn check(
        &self,
        cargo: &Cargo,
        toolchain: &Toolchain,
        build: &Path,
        selection: &Selection,
    ) -> Result<Vec<Artifact>, Error> {
        let lists = selection.features.iter().flat_map(|list| list.split([',', ' ']));
        let features: Vec<_> = lists.filter(|feature| !feature.is_empty()).collect();
        let mut flags = selection.network_flags();
        flags.push("--config=resolver.incompatible-rust-versions='fallback'".into());
        let platform = format!("--filter-platform={}", toolchain.host());
        let resolve = |is_pinned| {
            let manifest = self.write_dependent(build, &features, !selection.no_default_features, is_pinned)?;
            let metadata = cargo.metadata(&manifest, &[&flags[..], std::slice::from_ref(&platform)].concat())?;
            Ok::<_, Error>((manifest, metadata, is_pinned))
        };
        // Cargo accepts a yanked version only from a lock file. But there a version must be spelt in full, with any
        // build metadata, which a user seldom knows of.
        let is_whole = self.version.as_ref().is_some_and(|version| version.split('.').count() >= 3);
        let (mut manifest, metadata, is_pinned) = match resolve(is_whole) {
            Err(Error::Cargo(_)) if is_whole => resolve(false)?,
            resolved => resolved?,
        };

        // Cargo lists no dependency that lacks a library, though it builds one when asked.
        let spec = self.to_string();
        let listed = metadata.packages.iter().filter(|package| names_package(&spec, &package.id));
        let package = listed.into_iter().find(|package| !metadata.workspace_members.contains(&package.id));
        if selection.all_features {
            let unknown = || Error::Cargo(format!("cargo does not list the features of {self}; use --features"));
            let features: Vec<_> = package.ok_or_else(unknown)?.features.keys().map(String::as_str).collect();
            manifest = self.write_dependent(build, &features, true, is_pinned)?;
        }
        flags.extend(selection.target_flags().chain([format!("--package={spec}")]));
        let leaf = package.filter(|package| !package.has_binary()).map(|package| package.folder());
        let mut artifacts = cargo.check(toolchain, build, &Check { manifest: &manifest, flags, leaf, selection })?;
        artifacts.retain(|built| names_package(&spec, &built.package_id) && selection.has_target(built));
        Ok(artifacts)
    }

    /// Gives the path of the manifest. Each set of features has a package of its own, so that its lock file lasts.
    fn write_dependent(
        &self,
        build: &Path,
        features: &[&str],
        default_features: bool,
        is_pinned: bool,
    ) -> Result<PathBuf, Error> {
        let name = &self.name;
        let requirement = self.version.as_ref().map_or("*".to_owned(), |version| format!("={version}"));
        let features = serde_json::Value::from(features);
        let manifest = format!(
            "[package]\nname = 'surety-dependent'\nversion = '0.0.0'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n\
             [workspace]\n[dependencies.{name}]\nversion = '{requirement}'\nfeatures = {features}\n\
             default-features = {default_features}\n"
        );
        let lock = match self.version.as_ref().filter(|_| is_pinned) {
            Some(version) => {
                format!("[[package]]\nname = '{name}'\nversion = '{version}'\nsource = '{DEFAULT_REGISTRY}'")
            }
            None => String::new(),
        };
        let folder = build.join(&blake3::hash(format!("{is_pinned} {manifest}").as_bytes()).to_hex()[..12]);
        if !folder.join(MANIFEST).exists() {
            fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            for (file, text) in [("lib.rs", ""), (LOCK_FILE, &format!("version = 3\n{lock}")), (MANIFEST, &manifest)] {
                fs::write(folder.join(file), text).map_err(Error::io("write", folder.join(file)))?;
            }
        }
        Ok(folder.join(MANIFEST))
    }
}
