//! The user's compiler.

use crate::Error;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use surety_process::{Child, run};

/// The runtime and the harnesses use `#[unsafe(no_mangle)]`, which came with this minor version.
const OLDEST_MINOR_VERSION: u32 = 82;

#[derive(Clone, Debug)]
pub struct Toolchain {
    rustc: PathBuf,
    version: String,
    minor_version: u32,
}

impl Toolchain {
    /// The compiler that `RUSTC` names, or else `rustc`.
    pub fn detect() -> Result<Toolchain, Error> {
        Toolchain::detect_in(Path::new("."))
    }

    /// The same, as seen from a folder, where a `rust-toolchain.toml` may pick another.
    pub fn detect_in(folder: &Path) -> Result<Toolchain, Error> {
        let named = std::env::var_os("RUSTC").filter(|name| !name.is_empty());
        Toolchain::of(Path::new(&named.unwrap_or_else(|| "rustc".into())), folder)
    }

    /// A given compiler, as seen from a folder.
    pub fn of(program: &Path, folder: &Path) -> Result<Toolchain, Error> {
        let mut rustc = find_program(program).ok_or_else(|| {
            Error::Toolchain(format!("cannot find `{}`; install Rust, or set RUSTC to a compiler", program.display()))
        })?;
        let asked = Child::spawn(
            Command::new(&rustc).arg("-vV").current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped()),
        )?;
        if is_rustup(&rustc) {
            // The proxy would look up the toolchain again on every call.
            let sysroot = answer(&rustc, run(Command::new(&rustc).arg("--print=sysroot").current_dir(folder))?)?;
            let direct = Path::new(sysroot.trim_end()).join("bin/rustc");
            if direct.is_file() {
                rustc = direct;
            }
        }
        let version = answer(&rustc, asked.wait()?)?;
        let release = version.lines().find_map(|line| line.strip_prefix("release: "));
        let minor = release.and_then(|release| release.split('.').nth(1)?.parse::<u32>().ok());
        match (release, minor) {
            (_, Some(minor_version @ OLDEST_MINOR_VERSION..)) => Ok(Toolchain { rustc, version, minor_version }),
            (Some(release), Some(_)) => Err(Error::Toolchain(format!(
                "rustc {release} is too old; 1.{OLDEST_MINOR_VERSION} or later is needed"
            ))),
            _ => Err(Error::Toolchain(format!("`{} -vV` does not answer as rustc does", rustc.display()))),
        }
    }

    /// What `rustc -vV` prints.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The 95 of 1.95.0.
    pub(crate) fn minor_version(&self) -> u32 {
        self.minor_version
    }

    /// The compiler itself, past rustup's proxy.
    pub fn rustc(&self) -> &Path {
        &self.rustc
    }

    /// The target that the compiler runs on.
    pub fn host(&self) -> &str {
        self.version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default()
    }
}

fn find_program(program: &Path) -> Option<PathBuf> {
    let found = if program.components().count() > 1 {
        Some(program.to_owned()).filter(|path| path.is_file())
    } else {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
    };
    std::path::absolute(found?).ok()
}

/// rustup's proxies are links to the `rustup` beside them.
fn is_rustup(rustc: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(rustc).is_some() && identity(rustc) == identity(&rustc.with_file_name("rustup"))
}

fn answer(rustc: &Path, output: Output) -> Result<String, Error> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(Error::Toolchain(format!("`{}` failed: {}", rustc.display(), complaint.trim_end())))
}
