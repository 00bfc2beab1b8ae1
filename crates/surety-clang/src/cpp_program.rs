//! C++ files as parts of a program. They have no contracts, so clang reads them as they are, after a prelude.

use std::path::Path;
use std::process::Command;

use surety_process::Scratch;

use crate::Error;
use crate::build::{PRELUDE, TO_TEXT, Unit};
use crate::clang::{self, Clang};

const MACROS: &str = include_str!("../runtime/cpp/program.hpp");
const CONTAINERS: &str = include_str!("../runtime/cpp/containers.cpp");
const ALLOCATION: &str = include_str!("../runtime/cpp/allocation.cpp");
const RUNTIME: &str = include_str!("../runtime/cpp/program.cpp");
/// With no built-in functions, clang cannot take a program's own `strlen` for the library's.
const DIALECT: [&str; 4] = ["-xc++", "-std=gnu++17", "-fignore-exceptions", "-fno-builtin"];

pub fn is_cpp(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["cc", "cpp", "cxx"].iter().any(|known| extension == *known))
}

/// The unit that a program with any C++ in it is linked with, after its own.
pub fn cpp_runtime(clang: &Clang) -> Result<Unit, Error> {
    let text = translate(clang, RUNTIME)?;
    Ok(Unit { path: "Surety's C++ runtime".into(), text, ..Unit::default() })
}

/// The part of it that a side of a comparison gets, as LLVM text. A side's `exit` is the engine's to see, and its
/// result may well be a hash.
pub(crate) fn side_runtime(clang: &Clang) -> Result<String, Error> {
    translate(clang, "extern \"C\" const bool __surety_sees_hashes = true;\n")
}

fn translate(clang: &Clang, rest: &str) -> Result<String, Error> {
    let source = [CONTAINERS, &declarations(), ALLOCATION, rest].concat();
    let flags = [&DIALECT[..], &TO_TEXT, &["-fno-discard-value-names"]].concat();
    let text = clang.translate_own(clang.command().args(flags), &source)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Makes the command read C++. The prelude is written into `scratch`.
pub(crate) fn set_dialect(command: &mut Command, scratch: &Scratch) -> Result<(), Error> {
    command.args(DIALECT).arg("-include").arg(clang::write(scratch, "prelude.hpp", &(declarations() + MACROS))?);
    Ok(())
}

fn declarations() -> String {
    format!("#pragma clang system_header\n#define _Bool bool\nextern \"C\" {{\n{PRELUDE}}}\n")
}
