//! What the tests of the front end share: building a text, and finding tapes without an engine.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use surety_rust::{
    Build, Error, Function, Harness, Library, Plan, Replay, ReplayLimits, Request, Toolchain, build_file,
};

pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::detect().unwrap());
pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| TOOLCHAIN.library(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), &|| ()).unwrap());

/// A folder of source files.
pub struct Project(Arc<tempfile::TempDir>);

/// A build, with the folder that rustc may still be running in.
pub struct Built {
    build: Build,
    _folder: Arc<tempfile::TempDir>,
}

impl std::ops::Deref for Built {
    type Target = Build;

    fn deref(&self) -> &Build {
        &self.build
    }
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(Arc::new(tempfile::tempdir().unwrap()));
        for (name, text) in files {
            std::fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
            std::fs::write(project.path(name), text).unwrap();
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn build(&self, name: &str, request: &Request) -> Result<Built, Error> {
        Ok(Built { build: build_file(&TOOLCHAIN, &LIBRARY, &self.path(name), request)?, _folder: Arc::clone(&self.0) })
    }
}

pub fn harnesses(function: &Function) -> &[Harness] {
    match &function.plan {
        Plan::Check(harnesses) => harnesses,
        plan => panic!("{} has no harness: {plan:?}", function.name),
    }
}

pub fn replay(build: &Build, harness: &Harness, tape: &[u128]) -> Replay {
    build.replay(harness, tape, ReplayLimits::default())
}
