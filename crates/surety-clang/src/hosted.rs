//! C that is linked into a Rust harness, which may call it and be called by it.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::build::{Build, ENVIRONMENT, Options, PRELUDE};
use crate::clang::{self, Clang};
use crate::instrument::Target;

const HOSTED: &str = include_str!("../runtime/hosted.c");

/// The program that C is linked into.
#[derive(Clone, Copy)]
pub struct Host<'h> {
    /// Whether it defines a symbol.
    pub defines: &'h (dyn Fn(&str) -> bool + Sync),
}

/// What a native run of the host needs to be linked with.
pub struct Guest {
    texts: Vec<String>,
    options: Options,
}

impl Host<'_> {
    /// Ending the process is a failure of the host's, and not the normal end that it is for a C program.
    const OWN_FUNCTIONS: [&'static str; 3] = ["abort", "exit", "_exit"];

    pub(crate) fn provides(self, name: &str) -> bool {
        Self::OWN_FUNCTIONS.contains(&name) || !name.starts_with("__surety_") && (self.defines)(name)
    }
}

impl Guest {
    /// The build must have been linked with a host.
    pub fn of(build: &Build) -> Guest {
        Guest { texts: build.linked(Target::Native).instrument().0, options: build.options.clone() }
    }

    /// Compiles it into `folder`.
    pub fn objects(&self, clang: &Clang, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let modules = self.texts.iter().enumerate().map(|(index, text)| (format!("guest-{index}.ll"), text.clone()));
        let runtime = ("guest-runtime.c".to_owned(), [PRELUDE, ENVIRONMENT, HOSTED].concat());
        let compile = |(name, text): (String, String)| {
            let source = folder.join(name);
            let object = source.with_extension("o");
            std::fs::write(&source, text).map_err(Error::file(&source))?;
            let mut command = self.options.runtime_command(clang);
            clang::run(command.args(["-c", "-fPIC", "-o"]).arg(&object).arg(&source), "the replay".as_ref())?;
            Ok(object)
        };
        modules.chain([runtime]).map(compile).collect()
    }
}
