//! Compiles a crate once for all of its harnesses.

use super::dialect::{Dialect, PLAYBACK, UNSTABLE};
use super::links::{Linker, Links};
use super::mentions::Mentions;
use super::names::{Functions, is_standard};
use super::registry::{self, Harness};
use super::replay::Native;
use crate::build::file_key;
use crate::cargo::{CompiledTarget, Store, name_files_from};
use crate::library::{read, unreadable};
use crate::rustc::{self, Diagnostic, ENGINE_FLAGS, NATIVE_FLAGS, Outcome, Run};
use crate::unit::{Unit, UnitKind, joined};
use crate::{Error, Library, Toolchain};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use surety_ir::{Definition, Module, Program, Symbol};
use surety_process::Scratch;

/// One round is usual. A generic stub takes five, and more if it calls another function that has one.
const MOST_ROUNDS: usize = 24;

/// All that one toolchain needs to build harnesses.
pub struct Tools {
    pub toolchain: Toolchain,
    pub library: Library,
    pub dialect: Dialect,
}

/// A compiled crate. Dropping it removes its files.
pub struct Build {
    /// Everything that a `Program` needs, std and the `kani` crate included.
    pub modules: Vec<Arc<Module>>,
    pub harnesses: Vec<Harness>,
    /// The files that the crate is made of.
    pub files: Vec<PathBuf>,
    /// Makes the object files of whatever else is in `modules`, for a native run, in the folder that it is given.
    pub foreign_objects: Option<ForeignObjects>,
    /// Where each of the user's files is, by its name in results.
    paths: Arc<HashMap<PathBuf, PathBuf>>,
    index: OnceLock<(Program, Functions)>,
    pub(super) native: OnceLock<Result<Native, String>>,
    pub(super) compiler: Compiler,
}

pub type ForeignObjects = Box<dyn Fn(&Path) -> Result<Vec<PathBuf>, String> + Send + Sync>;

/// Runs rustc on one crate.
pub(super) struct Compiler {
    pub unit: Unit,
    pub dialect: Dialect,
    mentions: Mentions,
    pub store: Store,
    pub scratch: Scratch,
}

/// What is kept of a build beside its IR.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    files: Vec<PathBuf>,
    mentions: BTreeMap<String, String>,
}

impl Tools {
    /// Builds a file that stands alone. With no edition, 2021 is tried, then 2024, and then rustc's default.
    pub fn build_file(&self, path: &Path, edition: Option<&str>, tests: bool) -> Result<Build, Error> {
        let build = |edition| {
            let mut unit = Unit::loose(&self.toolchain, path, edition)?;
            let flags = self.dialect.flags().into_iter().chain(tests.then(|| "--cfg=test".into()));
            unit.arguments.extend(flags.map(Into::into));
            unit.environment.push((UNSTABLE.0.into(), UNSTABLE.1.into()));
            self.build(unit)
        };
        let guess = || match crate::build::in_likelier_edition(build) {
            Err(error @ Error::Compile { .. }) => build("2015").or(Err(error)),
            outcome => outcome,
        };
        edition.map_or_else(guess, build)
    }

    /// Builds a target that cargo has compiled in this dialect, unless an earlier run has.
    pub fn build_target(&self, target: &CompiledTarget) -> Result<Build, Error> {
        self.build(target.unit(&self.toolchain))
    }

    fn build(&self, unit: Unit) -> Result<Build, Error> {
        let (scratch, store) = (Scratch::new()?, unit.store.narrowed(self.library.key()));
        let stored = store.get::<Kept>("kept").zip(store.get_bytes("ll").and_then(|ir| String::from_utf8(ir).ok()));
        let (kept, ir) = stored.map_or((Kept::default(), None), |(kept, ir)| (kept, Some(ir)));
        let mentions = Mentions::new(scratch.path().join("harnesses"), &kept.mentions)?;
        let mut compiler = Compiler { unit, dialect: self.dialect.clone(), mentions, store, scratch };
        if let Some(ir) = ir {
            return self.assemble(compiler, ir, kept.files);
        }
        for _ in 0..MOST_ROUNDS {
            let Some((ir, files)) = compiler.emit()? else { continue };
            let build = self.assemble(compiler, ir.clone(), files)?;
            if !build.ask_for_instances()? {
                let Compiler { store, mentions, .. } = &build.compiler;
                store.put_with("ll", || Some(ir));
                store.put("kept", &Kept { files: build.files.clone(), mentions: mentions.files()? });
                return Ok(build);
            }
            compiler = build.compiler;
        }
        let root = compiler.unit.show(&compiler.unit.root);
        Err(Error::Internal(format!("the stubs of {root} are not settled after {MOST_ROUNDS} rounds")))
    }

    fn assemble(&self, compiler: Compiler, ir: String, files: Vec<PathBuf>) -> Result<Build, Error> {
        let (unit, own) = (&compiler.unit, Arc::new(Module::parse(ir).map_err(unreadable)?));
        let harnesses = registry::harnesses(&own)?;
        let mut modules = vec![own, Arc::new(self.dialect.module()?)];
        modules.extend(unit.dependencies.iter().chain(&self.library.modules).cloned());
        let paths = files.iter().chain(&unit.companions).map(|path| (file_key(&unit.show(path)), path.clone()));
        let paths = Arc::new(paths.collect());
        Ok(Build {
            modules,
            harnesses,
            files,
            foreign_objects: None,
            paths,
            index: OnceLock::new(),
            native: OnceLock::new(),
            compiler,
        })
    }
}

impl Build {
    /// The crate's name, with underscores.
    pub fn name(&self) -> &str {
        &self.compiler.unit.name
    }

    /// Tells the user's files from those of libraries, by their name in the debug information.
    pub fn is_user_file(&self) -> Arc<dyn Fn(&str) -> bool + Send + Sync> {
        let paths = self.paths.clone();
        Arc::new(move |file| paths.contains_key(&file_key(file)))
    }

    /// Where to read a user's file, given its name in a result.
    pub fn source_path(&self, file: &str) -> PathBuf {
        self.paths.get(&file_key(file)).cloned().unwrap_or_else(|| file.into())
    }

    /// The harness's stubs and contracts, or why it is unsupported.
    pub fn link(&self, harness: &Harness, asserts_contracts: bool) -> Result<Links, String> {
        match &harness.refusal {
            Some(refusal) => Err(format!("it uses a part of Kani's dialect that Surety lacks: {refusal}")),
            None if harness.mentions.is_empty() && asserts_contracts => Ok(Links::default()),
            None => self.linker().link(harness, &self.harnesses, asserts_contracts),
        }
    }

    /// The mutable statics that a contract must allow to hold anything. Those left out are std's, thread-local ones,
    /// and those that start with a pointer in them, since arbitrary bytes would make no valid one.
    pub fn plain_statics(program: &Program) -> Vec<Symbol> {
        let is_users = |name: String| !is_standard(&name) && !["kani::", "__"].iter().any(|it| name.starts_with(it));
        let is_plain = |symbol| match program.definition(symbol) {
            Definition::Global(global) => !global.constant && !global.thread_local && global.addresses.is_empty(),
            _ => false,
        };
        let data = (0..program.symbol_count()).map(Symbol).filter(|&symbol| !program.is_function(symbol));
        let defined = data.filter(|&symbol| !program.name(symbol).starts_with("alloc_"));
        defined.filter(|&symbol| is_users(program.demangled(symbol)) && is_plain(symbol)).collect()
    }

    /// Builds the crate's tests, in which `concrete_playback_run` works, and gives the command that runs them.
    pub fn tests(&self) -> Result<Command, Error> {
        let (compiler, program) = (&self.compiler, self.compiler.scratch.path().join("tests"));
        let mut command = compiler.command(NATIVE_FLAGS);
        command.env("SURETY_PLAYBACK", "1").arg(compiler.dialect.link("force:surety_playback", PLAYBACK));
        command.args(self.foreign_flags()?);
        match Run::start(command.arg(joined("--emit=link=", &program)))?.finish()? {
            Outcome::Success(_) => Ok(Command::new(program)),
            Outcome::Failure(diagnostics) => Err(compiler.error(&diagnostics)),
        }
    }

    /// What links a native program with the code that is not Rust.
    pub(super) fn foreign_flags(&self) -> Result<Vec<std::ffi::OsString>, Error> {
        let objects = self.foreign_objects.as_ref().map(|make| make(self.compiler.scratch.path()));
        let objects = objects.transpose().map_err(Error::Toolchain)?.unwrap_or_default();
        Ok(objects.iter().map(|object| joined("-Clink-arg=", object)).collect())
    }

    fn linker(&self) -> Linker<'_> {
        let (program, functions) = self.index.get_or_init(|| {
            let program = Program::unoptimised(self.modules.clone());
            let functions = Functions::of(&program);
            (program, functions)
        });
        Linker { program, functions, krate: self.name(), dependencies: self.compiler.unit.dependency_names() }
    }

    /// Adds the lines that generic stubs need. Gives whether there were any.
    fn ask_for_instances(&self) -> Result<bool, Error> {
        let mut has_asked = false;
        for harness in self.harnesses.iter().filter(|harness| !harness.mentions.is_empty()) {
            for (label, code) in self.linker().missing_instances(harness) {
                self.compiler.mentions.add(&harness.key, &label, &code)?;
                has_asked = true;
            }
        }
        Ok(has_asked)
    }
}

impl Compiler {
    /// The command that makes a program of the harnesses and what they reach. Its `main` must come from elsewhere.
    pub fn harness_command(&self, flags: &[&str]) -> Command {
        let mut command = self.command(flags);
        command
            .env("SURETY_HARNESSES", self.mentions.folder())
            .env_remove("SURETY_PLAYBACK")
            .arg("-Zcrate-attr=no_main");
        command
    }

    fn command(&self, flags: &[&str]) -> Command {
        let unit = &self.unit;
        let mut command = unit.command(&unit.root, &unit.base, flags);
        let has_tests = unit.values("--cfg").iter().any(|option| option == "test");
        command.args(if has_tests { &["--test", "-Zpanic-abort-tests"][..] } else { &["--crate-type=bin"] });
        command.env("TMPDIR", self.scratch.path()).arg(self.dialect.force()).arg("--out-dir").arg(self.scratch.path());
        command
    }

    /// The IR and the user's files, or nothing if the mentions had to be changed.
    fn emit(&self) -> Result<Option<(String, Vec<PathBuf>)>, Error> {
        let [ir, list] = ["crate.ll", "crate.d"].map(|name| self.scratch.path().join(name));
        let mut command = self.harness_command(ENGINE_FLAGS);
        command.arg(joined("--emit=llvm-ir=", &ir)).arg(joined("--emit=dep-info=", &list));
        // The paths of functions are read from errors.
        command.args(["-Ztrim-diagnostic-paths=no", "-Zwrite-long-types-to-disk=no"]);
        if let Outcome::Failure(diagnostics) = Run::start(&mut command)?.finish()? {
            return if self.mentions.mend(&diagnostics)? { Ok(None) } else { Err(self.error(&diagnostics)) };
        }
        let ir = read(&ir)?;
        let ir = if self.unit.kind == UnitKind::LooseFile { ir } else { name_files_from(&self.unit.base, &ir) };
        let mut files = rustc::files_read(&list, &self.unit.folder)?;
        files.retain(|file| !file.starts_with(self.scratch.path()));
        Ok(Some((ir, files)))
    }

    fn error(&self, diagnostics: &[Diagnostic]) -> Error {
        Error::Compile { path: self.unit.show(&self.unit.root).into(), diagnostics: rustc::render(diagnostics) }
    }
}
