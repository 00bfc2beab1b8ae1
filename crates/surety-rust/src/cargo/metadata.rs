//! The parts of cargo's JSON that are read.

use super::TargetName;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub workspace_members: Vec<String>,
    pub workspace_default_members: Vec<String>,
    /// The table `workspace.metadata`.
    #[serde(default)]
    pub metadata: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct Package {
    pub id: String,
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    pub features: BTreeMap<String, serde::de::IgnoredAny>,
    /// The table `package.metadata`.
    #[serde(default)]
    pub metadata: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

/// The message for a target that is built or fresh.
#[derive(Deserialize)]
pub(super) struct Artifact {
    pub package_id: String,
    pub target: Target,
    pub filenames: Vec<PathBuf>,
    pub profile: Profile,
}

#[derive(Deserialize)]
pub(super) struct Profile {
    pub test: bool,
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn has_binary(&self) -> bool {
        self.targets.iter().any(|target| target.is("bin"))
    }
}

impl Target {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|other| other == kind)
    }

    /// `None` for a build script.
    pub fn selector(&self) -> Option<TargetName> {
        let name = self.name.clone();
        Some(match self.kind.first()?.as_str() {
            "custom-build" => return None,
            "bin" => TargetName::Binary(name),
            "example" => TargetName::Example(name),
            "test" => TargetName::Test(name),
            "bench" => TargetName::Bench(name),
            _ => TargetName::Library,
        })
    }
}
