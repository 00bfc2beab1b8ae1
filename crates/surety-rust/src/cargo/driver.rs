//! Runs cargo so that it writes only to our cache.

use super::inventory::{Inventory, files_in};
use super::metadata::{Artifact, Metadata};
use super::mirror::Mirror;
use super::record::{RECORD, Record, read_json};
use super::wrapper::{BUILD_SCRIPT_MARK, Links, Settings, inherited_environment};
use super::{Selection, configuration};
use crate::kani::Dialect;
use crate::library::lock;
use crate::rustc::ENGINE_FLAGS;
use crate::{Error, Toolchain};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use surety_process::run;

/// Cargo as it behaves in one folder, which decides its configuration and its toolchain.
pub struct Cargo {
    folder: PathBuf,
}

/// The part of the cache for one workspace or published crate, which one process at a time may use.
pub(super) struct BuildFolder {
    pub path: PathBuf,
    inventory: Inventory,
    _lock: File,
}

/// One run of `cargo check`.
pub(super) struct Check<'a> {
    pub manifest: &'a Path,
    pub flags: Vec<String>,
    /// See [`Settings::leaf`].
    pub leaf: Option<&'a Path>,
    pub selection: &'a Selection,
}

impl Cargo {
    pub fn in_folder(folder: &Path) -> Result<Cargo, Error> {
        Ok(Cargo { folder: folder.canonicalize().map_err(Error::io("read", folder))? })
    }

    /// The compiler that cargo would use.
    pub fn toolchain(&self) -> Result<Toolchain, Error> {
        Toolchain::of(&configuration::program("rustc", &self.folder).unwrap_or("rustc".into()), &self.folder)
    }

    pub(super) fn metadata(&self, manifest: &Path, flags: &[String]) -> Result<Metadata, Error> {
        let json = answer(self.command("metadata", manifest).arg("--format-version=1").args(flags))?;
        let unreadable = |error| Error::Toolchain(format!("cannot read what `cargo metadata` printed: {error}"));
        serde_json::from_str(&json).map_err(unreadable)
    }

    pub(super) fn check(&self, toolchain: &Toolchain, build: &Path, check: &Check) -> Result<Vec<Artifact>, Error> {
        let target = build.join("target");
        forget_stale_crates(&target, check.leaf);
        let settings = Settings {
            rustc: toolchain.rustc().to_owned(),
            users_wrapper: configuration::program("rustc-wrapper", &self.folder),
            mirror: Mirror::prefix(build).to_string_lossy().into_owned(),
            leaf: check.leaf.map(Path::to_owned),
            cargo_home: configuration::cargo_home(),
            inherited: inherited_environment(),
            dialect: check.selection.dialect.as_ref().map(Dialect::flags),
        };
        let links = Links::new(build, &settings)?;
        let mut command = self.command("check", check.manifest);
        command.args(["--message-format=json-render-diagnostics", "--target", toolchain.host()]).args(&check.flags);
        command.arg("--target-dir").arg(&target).env("CARGO_BUILD_BUILD_DIR", &target);
        command.env("RUSTC", toolchain.rustc()).env("RUSTC_WRAPPER", links.wrapper()).env_remove(BUILD_SCRIPT_MARK);
        // The wrapper has the last word on the profile. These tell build scripts the same, and spare the host's work.
        command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "true");
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        let messages = answer(&mut command)?;
        Ok(messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    fn command(&self, subcommand: &str, manifest: &Path) -> Command {
        // Cargo names itself to its subcommands, and so `cargo +nightly surety` stays with that cargo.
        let named = std::env::var_os("CARGO").filter(|name| !name.is_empty());
        let mut command = Command::new(named.unwrap_or_else(|| "cargo".into()));
        command.current_dir(&self.folder).args([subcommand, "--quiet", "--color=never", "--manifest-path"]);
        command.arg(manifest);
        command
    }
}

impl BuildFolder {
    /// Waits for any other run that is using the folder. One that is damaged is emptied.
    pub fn open(
        cache: &Path,
        toolchain: &Toolchain,
        subject: &Path,
        selection: &Selection,
    ) -> Result<BuildFolder, Error> {
        // Cargo cannot know that these files decide what the wrapper writes.
        let recipe = [include_str!("wrapper.rs"), include_str!("invocation.rs"), include_str!("record.rs")];
        let key = blake3::hash(
            format!("{:?}", (subject, toolchain.version(), ENGINE_FLAGS, recipe, &selection.dialect)).as_bytes(),
        );
        let parent = cache.join("cargo");
        let parent = fs::create_dir_all(&parent).and_then(|()| parent.canonicalize());
        let parent = parent.map_err(Error::io("use the cache", cache))?;
        let name = &key.to_hex()[..20];
        let _lock = lock(&parent.join(format!("{name}.lock")))?;
        let path = parent.join(name);
        Ok(BuildFolder { inventory: Inventory::unseal(&path)?, path, _lock })
    }

    /// A library is also built for the host if a build script or a procedural macro uses it.
    pub fn is_for_host(&self, file: &Path) -> bool {
        file.starts_with(self.path.join("target/debug"))
    }

    /// To be called once cargo has finished, whether or not it succeeded.
    pub fn seal(&mut self) -> Result<(), Error> {
        std::mem::take(&mut self.inventory).seal(&self.path)
    }
}

/// Cargo compiles a crate again if its `.rmeta` file is missing.
fn forget_stale_crates(target: &Path, leaf: Option<&Path>) {
    for file in files_in(target).iter().filter(|file| file.extension() == Some(RECORD.as_ref())) {
        let is_stale = |record: Record| {
            let lacks_code = record.is_library && !record.has_code && leaf != Some(&record.package_folder);
            lacks_code || record.sources_changed()
        };
        if read_json(file).map_or(true, is_stale) {
            let _ = fs::remove_file(file.with_extension("rmeta"));
            let _ = fs::remove_file(file);
        }
    }
}

fn answer(command: &mut Command) -> Result<String, Error> {
    let output = run(command)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
    Err(Error::Cargo(if complaint.is_empty() { format!("cargo ended with {}", output.status) } else { complaint }))
}
