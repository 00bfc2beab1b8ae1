//! The `kani` crate and its companions, built once for each toolchain.

use crate::cached::Cached;
use crate::library::{read, unreadable, write};
use crate::rustc::{self, ENGINE_FLAGS, NATIVE_FLAGS, Outcome, Run};
use crate::unit::Unit;
use crate::{Error, Toolchain};
use std::path::{Path, PathBuf};
use std::process::Command;
use surety_ir::Module;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../kani/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = embedded![
    "library/arbitrary.rs",
    "library/bounded.rs",
    "library/contract.rs",
    "library/float.rs",
    "library/futures.rs",
    "library/hooks.rs",
    "library/internal.rs",
    "library/invariant.rs",
    "library/iteration.rs",
    "library/lib.rs",
    "library/loops.rs",
    "library/mem.rs",
    "library/pointer.rs",
    "library/quantifiers.rs",
    "library/shadow.rs",
    "library/slice.rs",
    "library/unstable.rs",
    "library/vec.rs",
    "macros/contract.rs",
    "macros/derive.rs",
    "macros/function.rs",
    "macros/harness.rs",
    "macros/lib.rs",
    "macros/loops.rs",
    "macros/order.rs",
    "macros/parameters.rs",
    "macros/tokens.rs",
    "replay.rs",
    "std.rs",
];

/// Sources in the dialect switch on unstable features, so every compiler is told to allow them.
pub(crate) const UNSTABLE: (&str, &str) = ("RUSTC_BOOTSTRAP", "1");

/// The macros ask a span for its file and line, which came with this minor version.
const OLDEST_MINOR_VERSION: u32 = 88;

const MACROS: &str = if cfg!(target_os = "macos") { "libkani_macros.dylib" } else { "libkani_macros.so" };
const LIBRARY: &str = "libkani.rlib";
const LIBRARY_IR: &str = "kani.ir";
/// The crate is called `std`, since rustc's messages give paths through it.
const STD: &str = "libstd-surety.rlib";
pub(super) const REPLAY: &str = "libsurety_replay.rlib";
pub(super) const PLAYBACK: &str = "libsurety_playback.rlib";

/// What a crate needs in order to be compiled in Kani's dialect, by one toolchain.
#[derive(Clone, Debug)]
pub struct Dialect {
    folder: PathBuf,
}

impl Dialect {
    /// Opens it in the cache. If it must be built first, which takes seconds, `on_build` is called.
    pub fn open(toolchain: &Toolchain, cache: &Path, on_build: &dyn Fn()) -> Result<Dialect, Error> {
        if toolchain.minor_version() < OLDEST_MINOR_VERSION {
            return Err(Error::Toolchain(format!("Kani's dialect needs rustc 1.{OLDEST_MINOR_VERSION} or later")));
        }
        // This file is part of the key since it holds the commands.
        let recipe = (toolchain.version(), include_str!("dialect.rs"), ENGINE_FLAGS, NATIVE_FLAGS, SOURCES);
        let name = format!("kani-{}", &blake3::hash(format!("{recipe:?}").as_bytes()).to_hex()[..20]);
        let cached = Cached { name, contents: &[MACROS, LIBRARY, LIBRARY_IR, STD, REPLAY, PLAYBACK] };
        Ok(Dialect { folder: cached.open(cache, on_build, &|work, out| build(toolchain, work, out))? })
    }

    /// For every crate of the target. They need [`UNSTABLE`].
    pub(crate) fn flags(&self) -> Vec<String> {
        let externs = [("kani", LIBRARY), ("__kani", LIBRARY), ("noprelude:std", STD)];
        let search = format!("-Ldependency={}", self.folder.display());
        // A call that rustc had inlined would escape its stub, and its other optimisations hide undefined behaviour.
        let options =
            ["--cfg=kani", "-Zunstable-options", "-Zinline-mir=no", "-Zmir-opt-level=1", &search].map(str::to_owned);
        options.into_iter().chain(externs.map(|(name, file)| self.link(name, file))).collect()
    }

    /// Lets `check` compile a loose file that names `kani` outside `cfg(kani)`.
    pub(crate) fn lend_to(&self, unit: &mut Unit) -> Result<(), Error> {
        let externs = [("kani", LIBRARY), ("__kani", LIBRARY), ("force:surety_playback", PLAYBACK)];
        let options = ["-Zunstable-options".to_owned(), format!("-Ldependency={}", self.folder.display())];
        unit.arguments
            .extend(options.into_iter().chain(externs.map(|(name, file)| self.link(name, file))).map(Into::into));
        unit.environment.extend([UNSTABLE, ("SURETY_CHECK", "1")].map(|(name, value)| (name.into(), value.into())));
        unit.dependencies.push(self.module()?.into());
        Ok(())
    }

    /// The flag that gives a crate one of our libraries under this name.
    pub(super) fn link(&self, name: &str, file: &str) -> String {
        format!("--extern={name}={}", self.folder.join(file).display())
    }

    /// The flag that links the `kani` crate, and std with it, even where nothing names it.
    pub(super) fn force(&self) -> String {
        self.link("force:__surety_kani", LIBRARY)
    }

    pub(super) fn module(&self) -> Result<Module, Error> {
        Module::open(&self.folder.join(LIBRARY_IR)).map_err(unreadable)
    }
}

fn build(toolchain: &Toolchain, work: &Path, out: &Path) -> Result<(), Error> {
    for (name, text) in SOURCES {
        let path = work.join("surety-kani").join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(work)).map_err(Error::io("create", &path))?;
        write(&path, text)?;
    }
    let start = |root: &str, name: &str, flags: &[&str]| {
        let mut command = Command::new(toolchain.rustc());
        command.current_dir(work).env("TMPDIR", work).envs([UNSTABLE]).arg(format!("surety-kani/{root}"));
        command.args(["--edition=2024", "--cap-lints=allow", "--out-dir=out", "--crate-name", name]).args(flags);
        Run::start(command.arg(format!("--remap-path-prefix={}=/", work.display())))
    };
    let finish = |run: Run| match run.finish()? {
        Outcome::Success(_) => Ok(()),
        Outcome::Failure(errors) => {
            Err(Error::Toolchain(format!("rustc cannot build Surety's `kani` crate:\n{}", rustc::render(&errors))))
        }
    };
    fn rlib<'f>(flags: &[&'f str], more: &[&'f str]) -> Vec<&'f str> {
        [flags, &["--crate-type=rlib"], more].concat()
    }

    let macros =
        start("macros/lib.rs", "kani_macros", &["--crate-type=proc-macro", "--cfg=surety_build", "-Cstrip=debuginfo"])?;
    finish(start("std.rs", "std", &rlib(ENGINE_FLAGS, &["-Cmetadata=surety", "-Cextra-filename=-surety"]))?)?;
    finish(start("replay.rs", "surety_replay", &rlib(NATIVE_FLAGS, &[]))?)?;
    // The engine has no IR for this one, so a crate must not rely on its instances of generic functions.
    let playback = ["--cfg=surety_playback", "-Zshare-generics=no"];
    finish(start("replay.rs", "surety_playback", &rlib(NATIVE_FLAGS, &playback))?)?;
    finish(macros)?;
    let macros_flag = format!("--extern=kani_macros=out/{MACROS}");
    let own = ["--cfg=surety_build", &macros_flag, "--emit=llvm-ir=kani.ll,link"];
    finish(start("library/lib.rs", "kani", &rlib(ENGINE_FLAGS, &own))?)?;
    Module::store(&read(&work.join("kani.ll"))?, &out.join(LIBRARY_IR)).map_err(unreadable)
}
