//! Which packages, targets and features a user asks for.

use super::metadata::{Artifact, Metadata};
use crate::kani::Dialect;

/// The fields mean what cargo's flags of those names do.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub packages: Vec<String>,
    pub workspace: bool,
    pub exclude: Vec<String>,
    /// With none, the libraries and binaries.
    pub targets: Vec<TargetName>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub offline: bool,
    pub locked: bool,
    /// Whether to take the targets as they are built for their tests, in place of `targets`.
    pub tests: bool,
    /// With this, every crate is built under `cfg(kani)`.
    pub dialect: Option<Dialect>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetName {
    Library,
    Binary(String),
    Example(String),
    Test(String),
    Bench(String),
}

impl Selection {
    pub(super) fn package_flags(&self) -> Vec<String> {
        let packages = self.packages.iter().map(|package| format!("--package={package}"));
        let excluded = self.exclude.iter().map(|package| format!("--exclude={package}"));
        let features = self.features.iter().map(|features| format!("--features={features}"));
        let switches = [
            ("--workspace", self.workspace),
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
        ];
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
        packages.chain(excluded).chain(features).chain(switches).collect()
    }

    pub(super) fn network_flags(&self) -> Vec<String> {
        self.offline.then(|| "--offline".to_owned()).into_iter().collect()
    }

    pub(super) fn target_flags(&self) -> impl Iterator<Item = String> {
        let named = self.targets.iter().map(|target| match target {
            TargetName::Library => "--lib".to_owned(),
            TargetName::Binary(name) => format!("--bin={name}"),
            TargetName::Example(name) => format!("--example={name}"),
            TargetName::Test(name) => format!("--test={name}"),
            TargetName::Bench(name) => format!("--bench={name}"),
        });
        named.chain(self.tests.then(|| "--tests".to_owned()))
    }

    /// Cargo does not say which of the packages that it built were asked for.
    pub(super) fn has_package(&self, id: &str, metadata: &Metadata) -> bool {
        let named = |specs: &[String]| specs.iter().any(|spec| names_package(spec, id));
        let is_in = |ids: &[String]| ids.iter().any(|other| other == id);
        if self.workspace {
            is_in(&metadata.workspace_members) && !named(&self.exclude)
        } else if self.packages.is_empty() {
            is_in(&metadata.workspace_default_members)
        } else {
            // A pattern matches members only.
            let applies = |spec: &&String| is_in(&metadata.workspace_members) || !is_pattern(spec);
            self.packages.iter().filter(applies).any(|spec| names_package(spec, id))
        }
    }

    pub(super) fn has_target(&self, artifact: &Artifact) -> bool {
        let Some(name) = artifact.target.selector() else { return false };
        if self.tests {
            return artifact.profile.test;
        }
        let is_asked = |asked: &TargetName| match (asked, &name) {
            (TargetName::Binary(pattern), TargetName::Binary(name)) => matches(pattern.as_bytes(), name.as_bytes()),
            _ => *asked == name,
        };
        self.targets.is_empty() || self.targets.iter().any(is_asked)
    }
}

/// An id is `SOURCE#NAME@VERSION`, or `SOURCE/NAME#VERSION`. A spec may leave out the source and the version's end.
pub(super) fn names_package(spec: &str, id: &str) -> bool {
    let (name, version) = name_and_version(id);
    let (pattern, wanted) = name_and_version(spec);
    let has_version = wanted.is_empty()
        || version.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']));
    has_version && matches(pattern.as_bytes(), name.as_bytes())
}

fn name_and_version(spec: &str) -> (&str, &str) {
    let no_source = if spec.contains("://") { (spec, "") } else { ("", spec) };
    let (source, fragment) = spec.rsplit_once('#').unwrap_or(no_source);
    match fragment.split_once(['@', ':']) {
        Some(both) => both,
        None if source.is_empty() || fragment.starts_with(char::is_alphabetic) => (fragment, ""),
        None => (source.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default(), fragment),
    }
}

fn is_pattern(spec: &str) -> bool {
    spec.contains(['*', '?', '['])
}

/// Matches as a shell does.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let (Ok(pattern), Ok(name)) = (std::ffi::CString::new(pattern), std::ffi::CString::new(name)) else { return false };
    // SAFETY: both strings end with a zero byte.
    unsafe { libc::fnmatch(pattern.as_ptr(), name.as_ptr(), 0) == 0 }
}

#[cfg(test)]
mod tests {
    use super::names_package;

    #[test]
    fn specs_name_packages_as_in_cargo() {
        for id in ["path+file:///w/folder#app-core@1.20.3", "path+file:///w/app-core#1.20.3"] {
            for spec in ["app-core", "app-*", "app-core@1", "app-core@1.20", "app-core:1.20.3", id] {
                assert!(names_package(spec, id), "{spec} should name {id}");
            }
            for spec in ["app", "folder", "app-core@1.2", "app-core@2", "*-cli"] {
                assert!(!names_package(spec, id), "{spec} should not name {id}");
            }
        }
    }
}
