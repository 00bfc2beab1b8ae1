//! Finding clang, and running it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use surety_process::Scratch;

use crate::Error;

const OLDEST: u32 = 14;
/// Debian installs `clang-N` without a plain `clang`.
const NEWEST_NAMED: u32 = 30;

#[derive(Clone, Debug)]
pub struct Clang {
    pub path: PathBuf,
    pub version: String,
    major: u32,
}

impl Clang {
    /// The one that `SURETY_CLANG` names, or else `clang` on PATH, or else the newest `clang-N`.
    pub fn find() -> Result<Clang, Error> {
        if let Some(path) = std::env::var_os("SURETY_CLANG").map(PathBuf::from) {
            return Clang::at(&path).ok_or(Error::NotClang(path))?.if_new_enough();
        }
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let names = ["clang".to_owned()].into_iter().chain((OLDEST..=NEWEST_NAMED).rev().map(|n| format!("clang-{n}")));
        let paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));
        let mut error = Error::NoClang;
        for clang in paths.filter(|path| path.is_file()).filter_map(|path| Clang::at(&path)) {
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

    fn at(path: &Path) -> Option<Clang> {
        let output = surety_process::run(Command::new(path).arg("--version")).ok()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let version = text.split_once("clang version ")?.1.split_whitespace().next()?.to_owned();
        Some(Clang { path: path.to_owned(), major: version.split('.').next()?.parse().ok()?, version })
    }

    fn if_new_enough(self) -> Result<Clang, Error> {
        if self.major >= OLDEST { Ok(self) } else { Err(Error::OldClang { path: self.path, major: self.major }) }
    }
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
