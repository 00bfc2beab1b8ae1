//! Finding clang, and running it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;

use surety_process::Scratch;

use crate::Error;
use crate::kept::kept;

const OLDEST: u32 = 14;
/// Debian installs `clang-N` without a plain `clang`.
const NEWEST_NAMED: u32 = 30;

#[derive(Clone, Debug)]
pub struct Clang {
    pub path: PathBuf,
    pub version: String,
    major: u32,
    cache: Option<PathBuf>,
}

impl Clang {
    /// The one that `SURETY_CLANG` names, or else `clang` on PATH, or else the newest `clang-N`.
    pub fn find() -> Result<Clang, Error> {
        Clang::find_with_cache(None)
    }

    /// The same, and what it gives alike in every run is kept in that folder.
    pub fn find_with_cache(cache: Option<&Path>) -> Result<Clang, Error> {
        if let Some(path) = std::env::var_os("SURETY_CLANG").map(PathBuf::from) {
            return Clang::at(&path, cache).ok_or(Error::NotClang(path))?.if_new_enough();
        }
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let names = ["clang".to_owned()].into_iter().chain((OLDEST..=NEWEST_NAMED).rev().map(|n| format!("clang-{n}")));
        let paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));
        let mut error = Error::NoClang;
        for clang in paths.filter(|path| path.is_file()).filter_map(|path| Clang::at(&path, cache)) {
            match clang.if_new_enough() {
                Ok(clang) => return Ok(clang),
                Err(old) => error = old,
            }
        }
        Err(error)
    }

    /// Whether a program can be linked with AddressSanitizer.
    pub fn has_sanitizers(&self) -> Result<bool, Error> {
        let scratch = Scratch::new()?;
        let source = write(&scratch, "empty.c", "int main(void) { return 0; }\n")?;
        let mut link = self.command();
        link.arg("-fsanitize=address").arg(source).arg("-o").arg(scratch.path().join("empty"));
        Ok(surety_process::run(&mut link)?.status.success())
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(["-Wno-everything", "-fno-color-diagnostics", "-fno-crash-diagnostics"]);
        if self.major == 14 {
            command.args(["-mllvm", "-opaque-pointers"]);
        }
        command
    }

    /// What a command of this clang's prints for a source of ours.
    pub(crate) fn translate_own(&self, command: &mut Command, source: &str) -> Result<Vec<u8>, Error> {
        let flags: Vec<_> = command.get_args().map(ToOwned::to_owned).collect();
        kept(self.cache.as_deref(), (&self.path, &self.version, flags, source), || {
            let scratch = Scratch::new()?;
            Ok(run(command.arg(write(&scratch, "runtime.c", source)?), "Surety's runtime".as_ref())?.stdout)
        })
    }

    fn at(path: &Path, cache: Option<&Path>) -> Option<Clang> {
        let stamp = stamp(path);
        let ask = || Ok(run(Command::new(path).arg("--version"), path)?.stdout);
        let output = kept(cache.filter(|_| stamp.is_some()), &stamp, ask).ok()?;
        let text = String::from_utf8_lossy(&output);
        let version = text.split_once("clang version ")?.1.split_whitespace().next()?.to_owned();
        let major = version.split('.').next()?.parse().ok()?;
        Some(Clang { path: path.to_owned(), major, version, cache: cache.map(Path::to_owned) })
    }

    fn if_new_enough(self) -> Result<Clang, Error> {
        if self.major >= OLDEST { Ok(self) } else { Err(Error::OldClang { path: self.path, major: self.major }) }
    }
}

/// What changes when clang is replaced. A wrapper, which may stand for another clang tomorrow, has none.
fn stamp(path: &Path) -> Option<(PathBuf, u64, SystemTime)> {
    let real = path.canonicalize().ok()?;
    let (mut file, mut magic) = (std::fs::File::open(&real).ok()?, [0; 4]);
    file.read_exact(&mut magic).ok()?;
    let is_clang_itself = magic == *b"\x7fELF" && real.file_name()?.to_string_lossy().starts_with("clang");
    let metadata = file.metadata().ok().filter(|_| is_clang_itself)?;
    Some((real, metadata.len(), metadata.modified().ok()?))
}

/// Runs clang on behalf of the file at `path`.
pub(crate) fn run(command: &mut Command, path: &Path) -> Result<Output, Error> {
    let output = surety_process::run(command)?;
    if output.status.success() {
        return Ok(output);
    }
    let (path, diagnostics) = (path.to_owned(), String::from_utf8_lossy(&output.stderr).into_owned());
    Err(if diagnostics.contains("Stack dump:") { Error::Crash(path) } else { Error::Compile { path, diagnostics } })
}

pub(crate) fn write(scratch: &Scratch, name: &str, text: &str) -> Result<PathBuf, Error> {
    let path = scratch.path().join(name);
    std::fs::write(&path, text).map_err(Error::file(&path))?;
    Ok(path)
}
