//! Clang as a C++ compiler, with what is built once and kept: the precompiled prelude, and the two runtimes.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use surety_ir::Module;
use surety_process::{Child, Scratch};

use super::harness;
use crate::clang::{self, Clang};
use crate::{Error, Options};

const PRELUDE: &str = include_str!("../../runtime/cpp/prelude.hpp");
const CHECKS: &str = include_str!("../../runtime/cpp/checks.cpp");
const CONTAINERS: &str = include_str!("../../runtime/cpp/containers.cpp");
const ENGINE: &str = include_str!("../../runtime/cpp/engine.cpp");
const NATIVE: &str = include_str!("../../runtime/cpp/native.cpp");
/// The C library's models are among what is stored, so a change to them must change the key.
const C_LIBRARY: &str = include_str!("../../runtime/library.c");

/// `-O1` with no passes gives lifetime markers, and leaves every check in.
const DIALECT: [&str; 11] = [
    "-std=gnu++20",
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fignore-exceptions",
    "-fno-digraphs",
    "-fdiscard-value-names",
    "-fPIC",
];
/// In C++20 a left shift of a negative number is defined, so only the amount is checked.
const CHECKED: [&str; 9] = [
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,vla-bound",
    "-fsanitize=float-cast-overflow,builtin,return,unreachable",
    "-fsanitize-minimal-runtime",
    "-fno-sanitize-recover=all",
    "-fno-sanitize-ignorelist",
    "-fno-builtin-abs",
    "-fno-builtin-labs",
    "-fno-builtin-llabs",
    "-fno-spell-checking",
];
/// Undefined behaviour that no check at run time would see.
const ERRORS: [&str; 7] = [
    "-Werror=uninitialized",
    "-Werror=sometimes-uninitialized",
    "-Werror=return-stack-address",
    "-Werror=dangling",
    "-Werror=integer-overflow",
    "-Werror=shift-count-overflow",
    "-Werror=shift-count-negative",
];
/// g++ only warns of narrowing in a braced list.
const LENIENT: &str = "-Wno-c++11-narrowing";
/// With `({ return true; })` a clause would leave the function that holds it.
const STRICT: &str = "-Werror=gnu-statement-expression";
const TO_TEXT: [&str; 3] = ["-S", "-emit-llvm", "-o-"];
const TIME_LIMIT: Duration = Duration::from_secs(300);

const HEADER: &str = "prelude.hpp";
const PRECOMPILED: &str = "prelude.pch";
const MACROS: &str = "macros.txt";
const CPP_RUNTIME: &str = "runtime-cpp.ir";
const C_RUNTIME: &str = "runtime-c.ir";
const NATIVE_RUNTIME: &str = "native.o";

pub struct Toolchain {
    pub(super) clang: Clang,
    folder: PathBuf,
    runtime: Vec<Arc<Module>>,
    private_macros: HashSet<String>,
}

impl Toolchain {
    /// Keeps its files under `cache`, and calls `announce` before the few seconds that it takes to build them.
    pub fn new(clang: Clang, cache: &Path, announce: &dyn Fn()) -> Result<Toolchain, Error> {
        let mut hasher = DefaultHasher::new();
        (&clang.path, &clang.version, DIALECT, CHECKED).hash(&mut hasher);
        [PRELUDE, CHECKS, CONTAINERS, ENGINE, NATIVE, C_LIBRARY, crate::build::ENVIRONMENT].hash(&mut hasher);
        let folder = cache.join(format!("cpp-{:016x}", hasher.finish()));
        let folder = std::path::absolute(&folder).map_err(Error::file(&folder))?;
        let mut toolchain = Toolchain { clang, folder, runtime: Vec::new(), private_macros: HashSet::new() };
        toolchain.load().or_else(|_| {
            announce();
            toolchain.build()?;
            toolchain.load()
        })?;
        Ok(toolchain)
    }

    pub(super) fn runtime(&self) -> impl Iterator<Item = Arc<Module>> {
        self.runtime.iter().cloned()
    }

    /// Whether it is one that the system's headers keep for themselves. Some paste words together, and some expand to
    /// a lone brace or to an attribute.
    pub(super) fn is_private_macro(&self, name: &str) -> bool {
        self.private_macros.contains(name)
    }

    pub(super) fn native_runtime(&self) -> PathBuf {
        self.folder.join(NATIVE_RUNTIME)
    }

    /// A harness as a file that compiles by itself.
    pub(super) fn standalone(harness: &str) -> String {
        format!("// Compile with -std=gnu++20. The clauses are at the end.\n\n{PRELUDE}\n{harness}")
    }

    /// The LLVM text of a harness.
    pub(super) fn translate(&self, harness: &str) -> Result<String, Error> {
        match self.translate_once(harness) {
            // The system's headers have changed, or the stored file is damaged.
            Err(Error::Compile { diagnostics, .. }) if diagnostics.contains(PRECOMPILED) => {
                self.build()?;
                self.translate_once(harness)
            }
            other => other,
        }
    }

    fn translate_once(&self, harness: &str) -> Result<String, Error> {
        let scratch = Scratch::new()?;
        let mut command = self.command();
        command
            .args(CHECKED)
            .args(ERRORS)
            .args([LENIENT, STRICT, "-ferror-limit=0", "-fno-caret-diagnostics"])
            .args(TO_TEXT);
        command.arg("-include-pch").arg(self.folder.join(PRECOMPILED));
        command.arg(clang::write(&scratch, harness::FILE, harness)?).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |diagnostics| Error::Compile { path: "the harness".into(), diagnostics };
        let output = Child::spawn(&mut command)?.wait_within(TIME_LIMIT)?;
        let output = output.ok_or_else(|| failed("clang did not finish in five minutes".into()))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(failed(String::from_utf8_lossy(&output.stderr).into_owned())),
        }
    }

    fn command(&self) -> Command {
        let mut command = self.clang.command();
        command.args(DIALECT);
        command
    }

    fn load(&mut self) -> Result<(), Error> {
        for path in [HEADER, PRECOMPILED, NATIVE_RUNTIME].map(|name| self.folder.join(name)) {
            path.metadata().map_err(Error::file(&path))?;
        }
        let module = |name| {
            let path = self.folder.join(name);
            Ok(Arc::new(Module::open(&path)?))
        };
        self.runtime = [CPP_RUNTIME, C_RUNTIME].into_iter().map(module).collect::<Result<_, Error>>()?;
        let macros = self.folder.join(MACROS);
        self.private_macros = private_macros(&std::fs::read_to_string(&macros).map_err(Error::file(&macros))?);
        Ok(())
    }

    /// Each file arrives whole, so runs that build at the same time do each other no harm.
    fn build(&self) -> Result<(), Error> {
        std::fs::create_dir_all(&self.folder).map_err(Error::file(&self.folder))?;
        let scratch = Scratch::inside(&self.folder)?;
        let made = |name: &str| scratch.path().join(name);
        let keep = |name: &str| std::fs::rename(made(name), self.folder.join(name)).map_err(Error::file(made(name)));
        clang::write(&scratch, HEADER, PRELUDE)?;
        keep(HEADER)?;
        let mut precompile = self.command();
        precompile.args(CHECKED).args(["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", "-xc++-header"]);
        precompile.arg(self.folder.join(HEADER)).arg("-o").arg(made(PRECOMPILED));
        clang::run(&mut precompile, "the C++ standard library (install it with g++)".as_ref())?;
        let mut preprocess = self.command();
        preprocess.args(CHECKED).args(["-E", "-dM", "-xc++"]).arg(self.folder.join(HEADER)).arg("-o").arg(made(MACROS));
        clang::run(&mut preprocess, HEADER.as_ref())?;

        let source = clang::write(&scratch, "engine.cpp", &[CHECKS, CONTAINERS, ENGINE].concat())?;
        let text = clang::run(self.command().arg("-fno-builtin").args(TO_TEXT).arg(&source), &source)?.stdout;
        Module::store(&String::from_utf8_lossy(&text), &made(CPP_RUNTIME))?;
        Module::store(&Options::default().runtime(&self.clang)?, &made(C_RUNTIME))?;
        let source = clang::write(&scratch, "native.cpp", &[CHECKS, NATIVE].concat())?;
        clang::run(self.command().args(["-fno-builtin", "-c", "-o"]).arg(made(NATIVE_RUNTIME)).arg(&source), &source)?;
        [PRECOMPILED, MACROS, CPP_RUNTIME, C_RUNTIME, NATIVE_RUNTIME].into_iter().try_for_each(keep)
    }
}

/// The macros with reserved names in a list of definitions, but for numbers such as `__INT_MAX__`.
fn private_macros(definitions: &str) -> HashSet<String> {
    let private = |line: &str| {
        let definition = line.strip_prefix("#define ").filter(|definition| definition.starts_with('_'))?;
        let (name, rest) = definition.split_at(definition.find([' ', '(']).unwrap_or(definition.len()));
        let is_number = rest.strip_prefix(' ').is_some_and(|value| value.starts_with(|c: char| c.is_ascii_digit()));
        (!is_number).then(|| name.to_owned())
    };
    definitions.lines().filter_map(private).collect()
}
