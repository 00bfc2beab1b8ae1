//! This program as cargo's `RUSTC_WRAPPER`.
//!
//! Cargo reaches it through one link. A user's own wrapper is then handed a second link as its compiler, so whatever
//! that wrapper adds to the command is both seen and filtered. The settings lie in a file beside the links.

use super::invocation::Invocation;
use super::record::{self, DERIVED, RECORD, Record, STORED_IR, TEXT_IR, read_json, write_json};
use crate::Error;
use crate::kani::UNSTABLE;
use crate::library::unreadable;
use crate::rustc::{ENGINE_FLAGS, files_read};
use crate::syntax::normalise;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::SystemTime;
use std::{env, fs};
use surety_ir::Module;
use surety_process::Scratch;

/// Cargo sets this for a build script, and so for every compiler that the script runs.
pub(super) const BUILD_SCRIPT_MARK: &str = "CARGO_CFG_TARGET_ARCH";

const LINK_FOLDER: &str = "surety-links";
const WRAPPER_LINK: &str = "wrapper";
/// Wrappers recognise the compiler by this name.
const COMPILER_LINK: &str = "rustc";
const SETTINGS: &str = "settings.json";

/// Acts as the compiler if cargo started this process for that. A program that builds packages calls this first.
pub fn wrap_rustc() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let link = PathBuf::from(arguments.next()?);
    let links = link.parent().filter(|folder| folder.ends_with(LINK_FOLDER))?;
    let status = read_json(&links.join(SETTINGS)).and_then(|settings: Settings| {
        if link.ends_with(COMPILER_LINK) {
            settings.act_as_compiler(arguments.collect())
        } else {
            settings.act_as_wrapper(arguments.collect(), &links.join(COMPILER_LINK))
        }
    });
    Some(match status {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        Ok(status) => {
            if status.code().is_none() {
                eprintln!("error: rustc ended with {status}");
            }
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    })
}

#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    pub rustc: PathBuf,
    pub users_wrapper: Option<PathBuf>,
    /// What stands before a real path in the mirror of the workspace.
    pub mirror: String,
    /// The folder of a package whose library nothing depends on, which therefore needs no code.
    pub leaf: Option<PathBuf>,
    /// Packages under this folder never change.
    pub cargo_home: Option<PathBuf>,
    /// From [`inherited_environment`].
    pub inherited: BTreeSet<String>,
    /// The flags that give a crate Kani's dialect, if it is to have that.
    pub dialect: Option<Vec<String>>,
}

/// Digests of the variables of this process. They tell what cargo adds, and keep the user's secrets off the disk.
pub(super) fn inherited_environment() -> BTreeSet<String> {
    variables().map(|(name, value)| variable_digest(&name, &value)).collect()
}

/// The links to this program. They exist only while cargo runs, so that a cache at rest points nowhere else.
pub(super) struct Links(Scratch);

impl Links {
    pub fn new(parent: &Path, settings: &Settings) -> Result<Links, Error> {
        let folder = Scratch::at(parent.join(LINK_FOLDER))?;
        let program = env::current_exe().map_err(Error::io("find", "this program"))?;
        for link in [WRAPPER_LINK, COMPILER_LINK].map(|name| folder.path().join(name)) {
            std::os::unix::fs::symlink(&program, &link).map_err(Error::io("create", &link))?;
        }
        write_json(&folder.path().join(SETTINGS), settings)?;
        Ok(Links(folder))
    }

    pub fn wrapper(&self) -> PathBuf {
        self.0.path().join(WRAPPER_LINK)
    }
}

impl Settings {
    /// The command line is the workspace wrapper if there is one, the compiler, and the compiler's arguments.
    fn act_as_wrapper(&self, mut programs: Vec<OsString>, compiler_link: &Path) -> Result<ExitStatus, Error> {
        let compiler = programs.iter().take(2).position(|program| self.rustc == *program).unwrap_or(0);
        let mut arguments = programs.split_off(programs.len().min(compiler + 1));
        programs.splice(..0, self.users_wrapper.clone().map(OsString::from));
        let Some(invocation) = self.target_invocation(&arguments) else {
            let has = |option: &str| arguments.iter().any(|other| other.to_string_lossy().starts_with(option));
            let lints = (has("--out-dir") && !has("--cap-lints")).then_some("--cap-lints=allow");
            // Cargo's question about the target decides `[target.'cfg(kani)'.dependencies]`.
            let option = self.dialect.as_ref().map(|_| if has("--target") { "--cfg=kani" } else { "--cfg=kani_host" });
            if env::var_os(BUILD_SCRIPT_MARK).is_none() {
                arguments.extend(lints.into_iter().chain(option).map(OsString::from));
            }
            return Err(replace_process(programs.into_iter().chain(arguments)));
        };
        let metadata = metadata_file(&invocation);
        for extension in [RECORD, STORED_IR, TEXT_IR, "rlib"] {
            let _ = fs::remove_file(metadata.with_extension(extension));
        }
        let _ = fs::remove_dir_all(metadata.with_extension(DERIVED));
        if let [wrapper, inner @ .., _] = &programs[..] {
            // A caching wrapper would have no IR to restore, and asking for some makes it step aside.
            let mut command = Command::new(wrapper);
            command.args(inner).arg(compiler_link).args(&arguments).arg("--emit=llvm-ir");
            if !arguments.iter().any(|argument| argument.to_string_lossy().starts_with("--cap-lints")) {
                command.arg("--cap-lints=allow");
            }
            let status = command.status().map_err(Error::io("run", wrapper))?;
            // Some wrappers, such as clippy's, compile the crate themselves.
            if !status.success() || metadata.with_extension(RECORD).exists() {
                return Ok(status);
            }
        }
        self.compile(invocation)
    }

    fn act_as_compiler(&self, arguments: Vec<OsString>) -> Result<ExitStatus, Error> {
        match self.target_invocation(&arguments) {
            Some(invocation) => self.compile(invocation),
            None => Err(replace_process([self.rustc.clone().into()].into_iter().chain(arguments))),
        }
    }

    /// `None` for cargo's questions, for what runs on the host, and for the probes of build scripts.
    fn target_invocation(&self, arguments: &[OsString]) -> Option<Invocation> {
        let mut expanded = Vec::new();
        for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
            match argument.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(lines) => expanded.extend(lines.lines().map(|line| self.real(line))),
                None => expanded.push(self.real(&argument)),
            }
        }
        let invocation = Invocation::parse(&expanded);
        let is_macro = invocation.crate_types.iter().any(|kind| kind == "proc-macro");
        let is_cargos = invocation.out_dir.is_some() && env::var_os(BUILD_SCRIPT_MARK).is_none();
        (is_cargos && invocation.has_target && !is_macro).then_some(invocation)
    }

    fn compile(&self, invocation: Invocation) -> Result<ExitStatus, Error> {
        let mut record = self.describe(&invocation)?;
        let metadata = metadata_file(&invocation);
        let out_dir = invocation.out_dir.unwrap_or_default();
        let stem = format!("{}{}", record.crate_name, invocation.extra_filename);
        let mut command = Command::new(&self.rustc);
        command.current_dir(&record.working_folder).envs(record.environment.iter().cloned());
        command.arg(&record.root).args(["--crate-name", &record.crate_name, "--edition", &record.edition]);
        command.arg(if record.is_library || invocation.is_test { "--crate-type=rlib" } else { "--crate-type=bin" });
        command.arg(if record.has_code { "--emit=dep-info,metadata,llvm-ir,link" } else { "--emit=dep-info,metadata" });
        command.arg("--out-dir").arg(&out_dir).arg(format!("-Cextra-filename={}", invocation.extra_filename));
        command.args(&record.arguments).args(&invocation.reporting).args(ENGINE_FLAGS);
        let status = command.args(["--cap-lints=allow", "-Cembed-bitcode=no"]).status();
        let status = status.map_err(Error::io("run", &self.rustc))?;
        if !status.success() {
            return Ok(status);
        }

        let is_fixed = self.cargo_home.as_ref().is_some_and(|home| record.package_folder.starts_with(home));
        record.sources = files_read(&out_dir.join(format!("{stem}.d")), &record.working_folder)?;
        record.digest = (!is_fixed).then(|| record::digest(&record.sources));
        if record.has_code {
            let text = out_dir.join(format!("{stem}.ll"));
            let ir = fs::read_to_string(&text).map_err(Error::io("read", &text))?;
            Module::store(&ir, &metadata.with_extension(STORED_IR)).map_err(unreadable)?;
            // Only the text has source lines, which a binary needs of its own package's library.
            let may_be_users = !is_fixed || env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
            let moved =
                if may_be_users { fs::rename(&text, metadata.with_extension(TEXT_IR)) } else { fs::remove_file(&text) };
            moved.map_err(Error::io("move", &text))?;
        }
        write_json(&metadata.with_extension(RECORD), &record)?;
        Ok(status)
    }

    fn describe(&self, invocation: &Invocation) -> Result<Record, Error> {
        let current = env::current_dir().map_err(Error::io("find", "the current folder"))?;
        let package_folder = PathBuf::from(self.real(&env::var("CARGO_MANIFEST_DIR").unwrap_or_default()));
        let working_folder = PathBuf::from(self.real(&current.to_string_lossy()));
        // A panic in a dependency must not give a relative name, which could pass for the checked package's.
        let root = normalise(&working_folder.join(&invocation.root));
        let mut arguments = invocation.kept.clone();
        if invocation.is_test {
            arguments.push("--cfg=test".into());
        }
        let mut dependencies = Vec::new();
        arguments.extend(self.dialect.iter().flatten().cloned());
        for (name, file) in invocation.externs.iter().filter(|(name, _)| self.dialect.is_none() || name != "kani") {
            arguments.push(match file {
                Some(file) if file.extension() == Some("rmeta".as_ref()) => {
                    dependencies.push(file.clone());
                    format!("--extern={name}={}", file.with_extension("rlib").display())
                }
                Some(file) => format!("--extern={name}={}", file.display()),
                None => format!("--extern={name}"),
            });
        }
        let environment = variables().filter(|(name, value)| self.is_part_of_command(name, value));
        let environment =
            environment.chain(self.dialect.iter().map(|_| (UNSTABLE.0.to_owned(), UNSTABLE.1.to_owned())));
        Ok(Record {
            crate_name: invocation.crate_name.clone(),
            edition: invocation.edition.clone(),
            is_library: invocation.is_library(),
            has_code: invocation.is_library() && self.leaf.as_ref() != Some(&package_folder),
            environment: environment.map(|(name, value)| (name, self.real(&value))).collect(),
            sources: Vec::new(),
            digest: None,
            time: SystemTime::now(),
            root,
            working_folder,
            package_folder,
            arguments,
            dependencies,
        })
    }

    fn is_part_of_command(&self, name: &str, value: &str) -> bool {
        // These may have been inherited with the same value, when cargo started this program too.
        const ALWAYS: &[&str] = &["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_CRATE_NAME", "CARGO_BIN_", "OUT_DIR"];
        const NEVER: &[&str] = &["CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS", "RUSTC_WRAPPER"];
        let is_added = || !self.inherited.contains(&variable_digest(name, value));
        !NEVER.contains(&name) && (name == "CARGO" || ALWAYS.iter().any(|start| name.starts_with(start)) || is_added())
    }

    fn real(&self, text: &str) -> String {
        text.replace(&self.mirror, "")
    }
}

fn metadata_file(invocation: &Invocation) -> PathBuf {
    let name = format!("lib{}{}.rmeta", invocation.crate_name, invocation.extra_filename);
    invocation.out_dir.clone().unwrap_or_default().join(name)
}

fn replace_process(mut line: impl Iterator<Item = OsString>) -> Error {
    let program = line.next().unwrap_or_default();
    Error::io("run", &program)(Command::new(&program).args(line).exec())
}

fn variables() -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

fn variable_digest(name: &str, value: &str) -> String {
    blake3::hash(format!("{name}={value}").as_bytes()).to_string()
}
