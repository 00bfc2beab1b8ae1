//! What is built once for each toolchain: the IR of std, the runtime in both its forms, and the replay loader.

use crate::cached::Cached;
use crate::rustc::{ENGINE_FLAGS, NATIVE_FLAGS};
use crate::{Error, Toolchain};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use surety_ir::Module;
use surety_process::Child;

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../runtime/", $name)))),*] };
}

const RUNTIME: &[(&str, &str)] = embedded![
    "lib.rs",
    "hooks.rs",
    "native.rs",
    "models.rs",
    "source.rs",
    "loader.rs",
    "batch.rs",
    "comparison.rs",
    "item.rs",
    "observe.rs",
    "seams.rs",
    "sides.rs"
];

const STD_IR: &str = "std.ir";
const RUNTIME_IR: &str = "runtime.ir";
const ENGINE_RUNTIME: &str = "libsurety_engine_runtime.rlib";
const NATIVE_RUNTIME: &str = "libsurety_native_runtime.rlib";
const LOADER: &str = "loader";
const CONFIGURATION: &str = "cfg.txt";
const CONTENTS: [&str; 6] = [STD_IR, RUNTIME_IR, ENGINE_RUNTIME, NATIVE_RUNTIME, LOADER, CONFIGURATION];

/// `SURETY_CACHE_DIR`, or else a folder in the user's cache folder.
pub fn cache_directory() -> Result<PathBuf, Error> {
    std::env::var_os("SURETY_CACHE_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("surety")))
        .ok_or_else(|| Error::Toolchain("there is no cache folder; set SURETY_CACHE_DIR".into()))
}

/// The IR of std and of the runtime, for one toolchain.
#[derive(Clone)]
pub struct Library {
    folder: PathBuf,
    /// The runtime's, then std's.
    pub(crate) modules: [Arc<Module>; 2],
    /// What `rustc --print=cfg` says under the engine's flags.
    pub(crate) configuration: String,
}

impl Toolchain {
    /// Opens the library in the cache. If it must be built first, which takes seconds, `on_build` is called.
    pub fn library(&self, cache: &Path, on_build: &dyn Fn()) -> Result<Library, Error> {
        let build = |work: &Path, out: &Path| build(self, work, out);
        Library::open(&Cached { name: key(self), contents: &CONTENTS }.open(cache, on_build, &build)?)
    }
}

impl Library {
    /// Names the toolchain and the runtime, for the keys of other caches.
    pub fn key(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub(crate) fn engine_runtime(&self) -> PathBuf {
        self.folder.join(ENGINE_RUNTIME)
    }

    pub(crate) fn native_runtime(&self) -> PathBuf {
        self.folder.join(NATIVE_RUNTIME)
    }

    pub(crate) fn loader(&self) -> PathBuf {
        self.folder.join(LOADER)
    }

    fn open(folder: &Path) -> Result<Library, Error> {
        let open = |name| Module::open(&folder.join(name)).map(Arc::new).map_err(unreadable);
        Ok(Library {
            folder: folder.to_owned(),
            modules: [open(RUNTIME_IR)?, open(STD_IR)?],
            configuration: read(&folder.join(CONFIGURATION))?,
        })
    }
}

fn key(toolchain: &Toolchain) -> String {
    let mut hasher = blake3::Hasher::new();
    // This file is part of the key since it holds the commands that build the library.
    let recipe = [toolchain.version(), include_str!("library.rs")];
    for text in recipe.iter().chain(ENGINE_FLAGS).chain(NATIVE_FLAGS).chain(RUNTIME.iter().map(|(_, text)| text)) {
        hasher.update(text.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..20].to_owned()
}

/// Builds everything in `work`, and leaves the results in its folder `out`.
fn build(toolchain: &Toolchain, work: &Path, out: &Path) -> Result<(), Error> {
    let sources = work.join("surety-runtime");
    fs::create_dir(&sources).map_err(Error::io("create", &sources))?;
    for (name, text) in RUNTIME.iter().chain(&[("empty.rs", "")]) {
        write(&sources.join(name), text)?;
    }
    let start = |flags: &[&str], arguments: &str| {
        let mut command = Command::new(toolchain.rustc());
        command.current_dir(work).env("TMPDIR", work).args(["--edition=2021", "--cap-lints=allow"]);
        command.arg(format!("--remap-path-prefix={}=/", work.display()));
        Child::spawn(command.args(flags).args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()))
    };
    let finish = |child: Child| {
        let output = child.wait()?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Error::Toolchain(format!("rustc cannot build Surety's library:\n{}", complaint.trim_end())))
    };
    let store = |text: &str, name| Module::store(&read(&work.join(text))?, &out.join(name)).map_err(unreadable);

    // Without `link`, rustc silently leaves std out of the IR.
    let whole_std = ["-Cpanic=abort", "-Copt-level=0", "-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir,link"];
    let std = start(&whole_std, "surety-runtime/empty.rs --crate-type=staticlib")?;
    let runtime = "surety-runtime/lib.rs --crate-type=rlib -Cdebug-assertions=off -Coverflow-checks=off";
    let engine = "--crate-name=surety_engine_runtime --cfg=surety_engine --emit=llvm-ir=runtime.ll,link --out-dir=out";
    finish(start(ENGINE_FLAGS, &format!("{runtime} {engine}"))?)?;
    store("runtime.ll", RUNTIME_IR)?;
    finish(start(NATIVE_FLAGS, &format!("{runtime} --crate-name=surety_native_runtime --out-dir=out"))?)?;
    finish(start(NATIVE_FLAGS, "surety-runtime/loader.rs -Cstrip=symbols --out-dir=out")?)?;
    write(&out.join(CONFIGURATION), &finish(start(ENGINE_FLAGS, "--print=cfg")?)?)?;
    finish(std)?;
    store("empty.ll", STD_IR)
}

/// Waits until no other process holds the file. The system releases it however its holder ends.
pub(crate) fn lock(path: &Path) -> Result<File, Error> {
    let file = File::create(path).map_err(Error::io("create", path))?;
    // SAFETY: the descriptor is open.
    while unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) } != 0 {
        let error = std::io::Error::last_os_error();
        if error.kind() != std::io::ErrorKind::Interrupted {
            return Err(Error::io("lock", path)(error));
        }
    }
    Ok(file)
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(Error::io("read", path))
}

pub(crate) fn write(path: &Path, text: &str) -> Result<(), Error> {
    fs::write(path, text).map_err(Error::io("write", path))
}

pub(crate) fn unreadable(error: surety_ir::Error) -> Error {
    Error::Toolchain(format!("cannot read the IR that rustc wrote: {error}"))
}
