//! From C files to modules that the engine can run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use surety_ir::Module;
use surety_process::Scratch;

use crate::Error;
use crate::clang::{self, Clang};
use crate::cpp_program::{self, is_cpp};
use crate::hosted::Host;
use crate::instrument::{self, Linked, Source, Target};
use crate::rewrite::{self, CHECKER, Contract, Rewritten};

pub(crate) const PRELUDE: &str = include_str!("../runtime/prelude.h");
pub(crate) const ENVIRONMENT: &str = include_str!("../runtime/environment.c");
const LIBRARY: &str = include_str!("../runtime/library.c");
const ASSERT: &str = include_str!("../runtime/assert.h");

/// Each of clang's checks, with the kind of failure that it finds.
const SANITIZERS: [(&str, &str); 9] = [
    ("signed-integer-overflow", "overflow"),
    ("integer-divide-by-zero", "division"),
    ("shift-base", "overflow"),
    ("shift-exponent", "shift"),
    ("array-bounds", "bounds"),
    ("vla-bound", "bounds"),
    ("alignment", "alignment"),
    ("float-cast-overflow", "conversion"),
    ("builtin", "undefined-behaviour"),
];
/// Clang may fold a constant expression without its check. It then only warns.
const WARNINGS: [(&str, &str); 6] = [
    ("-Winteger-overflow", "overflow"),
    ("-Wshift-overflow", "overflow"),
    ("-Wshift-sign-overflow", "overflow"),
    ("-Wshift-count-overflow", "shift"),
    ("-Wshift-count-negative", "shift"),
    ("-Wshift-negative-value", "overflow"),
];
/// The runtime checks what clang's own versions of these would not.
const NOT_BUILT_IN: [&str; 8] = ["memcpy", "mempcpy", "memmove", "memset", "bzero", "abs", "labs", "llabs"];
const FRESH_IS_WHOLE: &str =
    "fresh memory is aligned, and no function relies on its being a whole allocation of exactly the size stated";
/// What the models of libstdc++ take for granted.
pub const CPP_LIBRARY: &str = "iterators stay within their ranges, nothing depends on a hash, on the order of a hash \
                               table or on the calls that a set or map makes to its comparator, \
                               and each `delete` has the form and type of its `new`";
/// `-O1` with no passes gives lifetime markers, and leaves every check in.
pub(crate) const TO_TEXT: [&str; 9] = [
    "-S",
    "-emit-llvm",
    "-o-",
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-ffp-contract=off",
];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The kinds of failure that are not looked for. Signed arithmetic wraps if `overflow` is one.
    pub unchecked: Vec<String>,
    pub malloc_may_fail: bool,
    /// Whether a call runs the callee's body even if it has a contract.
    pub runs_bodies: bool,
}

/// One file, preprocessed and with its contracts made into plain C.
pub struct Prepared {
    pub path: PathBuf,
    flags: Vec<String>,
    rewritten: Rewritten,
}

/// One compiled file.
#[derive(Default)]
pub struct Unit {
    pub path: PathBuf,
    /// The line at which it defines `main`.
    pub main: Option<u32>,
    pub(crate) text: String,
    pub(crate) contracts: Vec<Contract>,
    pub(crate) is_deductive: bool,
    pub(crate) unsupported: Option<String>,
    pub(crate) remarks: Vec<Remark>,
}

/// A constant expression that is undefined.
#[derive(Clone, Debug)]
pub struct Remark {
    /// `file:line`.
    pub place: String,
    pub message: String,
}

/// A program.
pub struct Build<'u> {
    pub modules: Vec<Arc<Module>>,
    pub entries: Vec<Entry>,
    pub sources: Vec<Source>,
    /// Whether there is a contract or a quantifier.
    pub is_deductive: bool,
    /// Why nothing can be said of any entry.
    pub unsupported: Option<String>,
    pub remarks: Vec<Remark>,
    /// What the models of the things that it uses take for granted.
    pub assumptions: Vec<String>,
    /// Each function whose contract stands in for it, and whether it has a body.
    pub stubs: BTreeSet<(String, bool)>,
    pub(crate) units: Vec<&'u Unit>,
    pub(crate) runtime: &'u str,
    pub(crate) options: &'u Options,
    host: Option<Host<'u>>,
}

/// Something to verify: `main`, or a function against its contract.
pub struct Entry {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub symbol: String,
}

/// Whether a file that debug information names is the user's, and not the system's or the runtime's.
pub fn is_user_file(file: &str) -> bool {
    let is_system =
        file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") || file.contains("/include/c++/");
    !file.is_empty() && !is_system
}

/// `flags` are for clang's preprocessor, or choose a dialect.
pub fn prepare(clang: &Clang, path: &Path, flags: &[String]) -> Result<Prepared, Error> {
    std::fs::File::open(path).map_err(Error::file(path))?;
    let mut file = Prepared { path: path.to_owned(), flags: flags.to_vec(), rewritten: Rewritten::default() };
    if !is_cpp(path) {
        let (mut preprocess, scratch) = (clang.command(), Scratch::new()?);
        preprocess.args(["-E", "-xc", "-include"]).arg(clang::write(&scratch, "prelude.h", PRELUDE)?);
        add_source(&mut preprocess, &file, &scratch)?;
        file.rewritten = rewrite::rewrite(decode(&clang::run(&mut preprocess, path)?.stdout))?;
    }
    Ok(file)
}

/// Gives the command the user's own text, and what its preprocessor needs.
fn add_source(command: &mut Command, Prepared { path, flags, .. }: &Prepared, scratch: &Scratch) -> Result<(), Error> {
    clang::write(scratch, "assert.h", ASSERT)?;
    command.args(["-D__CPROVER__", "-D__SURETY__", "-D__NO_CTYPE", "-isystem"]).arg(scratch.path());
    command.args(flags).arg("-U_FORTIFY_SOURCE");
    // A name that starts with a dash or an at sign would be taken for a flag or a file of flags.
    let is_plain = !path.to_string_lossy().starts_with(['-', '@']);
    command.arg(if is_plain { path.clone() } else { Path::new(".").join(path) });
    Ok(())
}

/// `all` are the files that this one may be linked with, itself included.
pub fn compile(clang: &Clang, file: &Prepared, all: &[Prepared], options: &Options) -> Result<Unit, Error> {
    let (Prepared { path, flags, rewritten }, scratch) = (file, Scratch::new()?);
    // Clang would fold a call of the program's own `strlen` as if it were the library's.
    let own: BTreeSet<&str> = all.iter().flat_map(|file| &file.rewritten.own_names).map(String::as_str).collect();
    let words = rewritten.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let not_built_in: BTreeSet<&str> = words.filter(|word| own.contains(word)).chain(NOT_BUILT_IN).collect();
    let mut translate = clang.command();
    translate.args(TO_TEXT).args(["-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names"]);
    translate.args([
        "-fno-caret-diagnostics",
        "-fno-show-column",
        "-fno-sanitize-recover=all",
        "-fno-sanitize-ignorelist",
    ]);
    if is_cpp(path) {
        cpp_program::set_dialect(&mut translate, &scratch)?;
        add_source(&mut translate, file, &scratch)?;
    } else {
        // A variable that is returned would otherwise live in its caller's memory.
        translate.arg("-fno-elide-constructors").args(not_built_in.iter().map(|name| format!("-fno-builtin-{name}")));
        translate.args(flags.iter().filter(|flag| flag.starts_with("-f") || flag.starts_with("-std=")));
        translate.arg(clang::write(&scratch, "unit.i", &rewritten.text)?);
    }
    translate.args(options.sanitizers().map(|name| format!("-fsanitize={name}")));
    translate.args(WARNINGS.iter().filter(|entry| options.checks(entry.1)).map(|entry| entry.0));
    translate.args((!options.checks("overflow")).then_some("-fwrapv"));
    let output = clang::run(&mut translate, path).map_err(tidy)?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    let warnings = String::from_utf8_lossy(&output.stderr);
    let remarks =
        warnings.lines().filter_map(|line| line.split_once(": warning: ")).filter(|(place, _)| is_user_file(place));
    let remark = |(place, message): (&str, &str)| Remark {
        place: place.to_owned(),
        message: message.split(" [-W").next().unwrap_or_default().to_owned(),
    };
    Ok(Unit {
        path: path.to_owned(),
        main: instrument::line_of_main(&text),
        remarks: remarks.map(remark).collect(),
        text,
        contracts: rewritten.contracts.clone(),
        is_deductive: rewritten.is_deductive,
        unsupported: rewritten.unsupported.clone(),
    })
}

impl Options {
    /// The LLVM text of the models that every program is linked with.
    pub fn runtime(&self, clang: &Clang) -> Result<String, Error> {
        let source = [PRELUDE, ENVIRONMENT, LIBRARY].concat();
        let text = clang.translate_own(self.runtime_command(clang).args(TO_TEXT), &source)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub(crate) fn runtime_command(&self, clang: &Clang) -> Command {
        let mut command = clang.command();
        command.args(["-std=gnu11", "-fno-builtin", "-fwrapv"]);
        command.arg(format!("-DMALLOC_MAY_FAIL={}", u8::from(self.malloc_may_fail)));
        command.arg(format!("-DCHECKS_OVERFLOW={}", u8::from(self.checks("overflow"))));
        command
    }

    fn checks(&self, kind: &str) -> bool {
        !self.unchecked.iter().any(|unchecked| unchecked == kind)
    }

    /// Some operations have no value to go on with, so their checks stay, for the engine to drop the path.
    fn sanitizers(&self) -> impl Iterator<Item = &str> {
        SANITIZERS
            .iter()
            .filter(|entry| self.checks(entry.1) || matches!(entry.1, "division" | "shift" | "conversion"))
            .map(|entry| entry.0)
    }
}

impl<'u> Build<'u> {
    pub fn link(units: Vec<&'u Unit>, runtime: &'u str, options: &'u Options) -> Result<Build<'u>, Error> {
        Build::link_into(None, units, runtime, options)
    }

    pub fn link_into(
        host: Option<Host<'u>>,
        units: Vec<&'u Unit>,
        runtime: &'u str,
        options: &'u Options,
    ) -> Result<Build<'u>, Error> {
        let mut build = Build {
            host,
            modules: Vec::new(),
            entries: Vec::new(),
            sources: Vec::new(),
            is_deductive: units.iter().any(|unit| unit.is_deductive),
            unsupported: units.iter().find_map(|unit| unit.unsupported.clone()),
            remarks: units.iter().flat_map(|unit| unit.remarks.clone()).collect(),
            assumptions: Vec::new(),
            stubs: BTreeSet::new(),
            units,
            runtime,
            options,
        };
        let linked = build.linked(Target::Engine);
        if let Some((name, first, second)) = linked.clash() {
            let [first, second] = [first, second].map(|index| build.units[index].path.clone());
            return Err(Error::DefinedTwice { name: name.to_owned(), first, second });
        }
        if linked.has_constructors() {
            build.unsupported = Some("a constructor or destructor function has no model".to_owned());
        }
        build.assumptions = linked.assumptions();
        build.assumptions.extend(build.has_cpp().then(|| CPP_LIBRARY.to_owned()));
        let mut contracts = build.units.iter().flat_map(|unit| &unit.contracts);
        if contracts.any(|contract| contract.text.contains("__CPROVER_is_fresh")) {
            build.assumptions.push(FRESH_IS_WHOLE.to_owned());
        }
        let mut checked = BTreeSet::new();
        for (index, unit) in build.units.iter().enumerate() {
            for Contract { function, file, line, text } in &unit.contracts {
                let owner = linked.owner(index, function);
                if owner.is_none() || !options.runs_bodies {
                    build.stubs.insert((function.clone(), owner.is_some()));
                }
                if owner.is_some() && checked.insert((function, owner, text)) {
                    let symbol = instrument::entry_name(index, &format!("{CHECKER}{function}"));
                    build.entries.push(Entry { name: function.clone(), file: file.clone(), line: *line, symbol });
                }
            }
            if let Some(line) = unit.main.filter(|_| unit.contracts.iter().all(|contract| contract.function != "main"))
            {
                let (file, symbol) = (unit.path.to_string_lossy().into_owned(), instrument::entry_name(index, "main"));
                build.entries.push(Entry { name: "main".to_owned(), file, line, symbol });
            }
        }
        let (texts, sources) = linked.instrument();
        for text in texts.into_iter().chain([runtime.to_owned()]) {
            build.modules.push(Arc::new(Module::parse(text)?));
        }
        Ok(Build { sources, ..build })
    }

    pub(crate) fn has_cpp(&self) -> bool {
        self.units.iter().any(|unit| is_cpp(&unit.path))
    }

    pub(crate) fn linked(&self, target: Target) -> Linked<'u> {
        let mut linked = Linked::new(self.units.iter().map(|unit| &*unit.text), self.runtime, target);
        (linked.is_deductive, linked.replaces_calls) = (self.is_deductive, !self.options.runs_bodies);
        linked.host = self.host;
        linked
    }
}

/// A byte that is not UTF-8 can only be in a literal, where its escape means the same.
fn decode(bytes: &[u8]) -> String {
    let chunk = |chunk: std::str::Utf8Chunk| {
        chunk.invalid().iter().fold(chunk.valid().to_owned(), |text, byte| format!("{text}\\{byte:03o}"))
    };
    bytes.utf8_chunks().map(chunk).collect()
}

/// A clause is compiled several times over, and should be complained of once.
fn tidy(error: Error) -> Error {
    let Error::Compile { path, diagnostics } = error else { return error };
    let mut seen = BTreeSet::new();
    let lines = diagnostics.lines().filter(|line| !line.contains(": warning: ") && seen.insert(*line));
    let diagnostics = lines.collect::<Vec<_>>().join("\n").replace("__surety_result", "__CPROVER_return_value");
    Error::Compile { path, diagnostics }
}
