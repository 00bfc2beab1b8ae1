//! A crate to check: its root, and the rustc command that compiles it.

use crate::cargo::Store;
use crate::{Error, Toolchain};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

/// Options of the crate's own command that each run here sets for itself.
const REPLACED_OPTIONS: &str = "--crate-type --emit --out-dir -o --error-format --json --color --cap-lints --edition \
    --crate-name --diagnostic-width --remap-path-prefix";
const REPLACED_CODEGEN_OPTIONS: &str = "opt-level no-prepopulate-passes passes panic overflow-checks debug-assertions \
    codegen-units debuginfo symbol-mangling-version incremental extra-filename lto embed-bitcode linker-plugin-lto \
    strip split-debuginfo prefer-dynamic";

#[derive(Clone)]
pub(crate) struct Unit {
    pub(crate) kind: UnitKind,
    /// The crate's name, with underscores.
    pub(crate) name: String,
    /// Absolute, and within `base`.
    pub(crate) root: PathBuf,
    /// The absolute folder that files are named from: that of a package, or of a loose file.
    pub(crate) base: PathBuf,
    /// What `base` is called in results. For a package it is empty, which gives `src/lib.rs`.
    pub(crate) shown_base: PathBuf,
    pub(crate) edition: String,
    pub(crate) rustc: PathBuf,
    /// Its `--cfg`, `--extern`, `-L`, `-l`, `--target` and so on, but not the root. Those that say what to emit and
    /// how to optimise may be left in, and are ignored. Dependencies must have been built with the engine's flags.
    pub(crate) arguments: Vec<OsString>,
    pub(crate) environment: Vec<(OsString, OsString)>,
    /// The absolute folder that rustc runs in.
    pub(crate) folder: PathBuf,
    /// The IR of its dependencies.
    pub(crate) dependencies: Vec<Arc<surety_ir::Module>>,
    /// The files of its dependencies that are the user's too: a binary's own library.
    pub(crate) companions: Vec<PathBuf>,
    /// What earlier runs made of the same sources and command.
    pub(crate) store: Store,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]

pub(crate) enum UnitKind {
    Library,
    Binary,
    LooseFile,
}

impl Unit {
    pub(crate) fn loose(toolchain: &Toolchain, path: &Path, edition: &str) -> Result<Unit, Error> {
        std::fs::File::open(path).map_err(Error::io("read", path))?;
        let shown_base = path.parent().unwrap_or(Path::new("")).to_owned();
        let base = Path::new(".").join(&shown_base).canonicalize().map_err(Error::io("read", path))?;
        Ok(Unit {
            kind: UnitKind::LooseFile,
            name: crate_name(path),
            root: base.join(path.file_name().unwrap_or_default()),
            shown_base,
            edition: edition.to_owned(),
            rustc: toolchain.rustc().to_owned(),
            arguments: Vec::new(),
            environment: Vec::new(),
            folder: base.clone(),
            base,
            dependencies: Vec::new(),
            companions: Vec::new(),
            store: Store::default(),
        })
    }

    /// The command that compiles the crate at `root`, with `base` standing for the unit's own.
    pub(crate) fn command(&self, root: &Path, base: &Path, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.rustc);
        command.current_dir(&self.folder).envs(self.environment.iter().cloned()).arg(root);
        let kept = self.options().into_iter().filter(|(name, value)| {
            let codegen = value
                .as_ref()
                .filter(|_| name == "-C" || name == "--codegen")
                .map(|it| it.to_string_lossy().replace('_', "-"));
            let is_in = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
            !is_in(REPLACED_OPTIONS, &name.to_string_lossy())
                && !["-O", "-g"].iter().any(|flag| name == flag)
                && !codegen.is_some_and(|it| is_in(REPLACED_CODEGEN_OPTIONS, it.split('=').next().unwrap_or_default()))
        });
        command.args(kept.flat_map(|(name, value)| [name].into_iter().chain(value)));
        command.args(["--crate-name", &self.name, "--edition", &self.edition, "--cap-lints=allow"]).args(flags);
        if self.folder != self.base {
            // The debug information gives this folder as the one that the crate's files are named from.
            command.arg(remapping(&self.folder, &self.base)).arg(remapping(&self.base, &self.base));
        }
        // rustc splits a mapping at its last `=`, so as little as can be goes on the right.
        let (mut from, mut to) = (base, self.shown_base.as_path());
        while to.file_name().is_some() && to.file_name() == from.file_name() {
            (from, to) = (from.parent().unwrap_or(from), to.parent().unwrap_or(to));
        }
        command.arg(remapping(from, to));
        command
    }

    /// What a file is called in results and in the debug information.
    pub(crate) fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.base).map_or(path.to_owned(), |rest| self.shown_base.join(rest)).display().to_string()
    }

    /// The values of an option, such as `--cfg`.
    pub(crate) fn values(&self, option: &str) -> Vec<String> {
        let values = self.options().into_iter().filter(|(name, _)| name == option).filter_map(|(_, value)| value);
        values.map(|value| value.to_string_lossy().into_owned()).collect()
    }

    /// The names by which the crate knows others.
    pub(crate) fn dependency_names(&self) -> Vec<String> {
        let name = |value: &String| value.split('=').next()?.rsplit(':').next().map(str::to_owned);
        self.values("--extern").iter().filter_map(name).collect()
    }

    /// Each option with its value, however the two were joined.
    fn options(&self) -> Vec<(OsString, Option<OsString>)> {
        let mut arguments = self.arguments.iter().peekable();
        let mut options = Vec::new();
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default();
            let joined = if text.starts_with("--") {
                text.split_once('=')
            } else {
                text.split_at_checked(2).filter(|it| it.0 == "-C")
            };
            options.push(match joined.filter(|(_, value)| !value.is_empty()) {
                Some((name, value)) => (name.into(), Some(value.into())),
                None => {
                    (argument.clone(), arguments.next_if(|next| !next.as_encoded_bytes().starts_with(b"-")).cloned())
                }
            });
        }
        options
    }
}

pub(crate) fn remapping(from: &Path, to: &Path) -> OsString {
    joined(&format!("--remap-path-prefix={}=", from.display()), to)
}

/// An option that ends in a path, which need not be UTF-8.
pub(crate) fn joined(option: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(option);
    argument.push(path);
    argument
}

/// The name that rustc would give a file's crate, made valid and kept apart from those of std.
fn crate_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if ["", "std", "core", "alloc"].contains(&name.as_str()) { name + "_file" } else { name }
}
