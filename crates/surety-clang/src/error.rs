//! Why a C program could not be prepared.

use std::path::PathBuf;

const INSTALL: &str = "install it with `apt-get install clang libclang-rt-dev`, `dnf install clang compiler-rt` or \
                       `brew install llvm`, or name it in SURETY_CLANG";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("C needs clang 14 or newer, and there is none on PATH; {INSTALL}")]
    NoClang,
    #[error("SURETY_CLANG names {}, which does not run as clang", .0.display())]
    NotClang(PathBuf),
    #[error("C needs clang 14 or newer, and {} is version {major}; {INSTALL}", path.display())]
    OldClang { path: PathBuf, major: u32 },
    #[error("{} does not compile:\n{diagnostics}", path.display())]
    Compile { path: PathBuf, diagnostics: String },
    #[error("clang crashed on {}, as version 14 does on atomics; name a newer one in SURETY_CLANG", .0.display())]
    Crash(PathBuf),
    #[error("{file}:{line}: {problem}")]
    Contract { file: String, line: u32, problem: String },
    #[error("`{name}` is defined in both {} and {}", first.display(), second.display())]
    DefinedTwice { name: String, first: PathBuf, second: PathBuf },
    #[error("cannot use {}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error("cannot read what clang made: {0}")]
    Ir(#[from] surety_ir::Error),
    #[error(transparent)]
    Process(#[from] surety_process::Error),
}

impl Error {
    pub(crate) fn file<E: ToString>(path: impl Into<PathBuf>) -> impl FnOnce(E) -> Error {
        move |problem| Error::File { path: path.into(), problem: problem.to_string() }
    }
}
