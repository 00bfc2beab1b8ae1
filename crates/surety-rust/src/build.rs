//! Compiles a crate with its harnesses.

use crate::cargo::{Store, name_files_from};
use crate::generate::{Generated, RUNTIME, generate};
use crate::hidden_methods;
use crate::kani::Dialect;
use crate::library::{cache_directory, unreadable};
use crate::model::{Crate, ModuleId, Origin, Ty};
use crate::plan::{Entry, Planned, Refusals, Scope, Wishes};
use crate::replay::{BINARY, Replayer};
use crate::rustc::{self, Diagnostic, ENGINE_FLAGS, NATIVE_FLAGS, Outcome, Run};
use crate::shadow::{Shadow, generated_module};
use crate::syntax::{Configuration, Locator, Problem, SourceFile, Tree, normalise};
use crate::unit::{Unit, UnitKind, joined};
use crate::{Error, Function, Harness, Library, Replay, ReplayLimits, Request, Toolchain};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use surety_ir::Module;
use surety_process::Scratch;

/// Each round leaves out what the last one refused, and two or three are usual.
const MOST_ROUNDS: usize = 24;
const STACK_BYTES: usize = 256 << 20;

/// Builds a file that stands alone. Results name it as `path` spells it.
pub fn build_file(toolchain: &Toolchain, library: &Library, path: &Path, request: &Request) -> Result<Build, Error> {
    let build = |edition| {
        let mut unit = Unit::loose(toolchain, path, edition)?;
        match build_unit(library, &unit, request) {
            Err(Error::Compile { diagnostics, .. }) if diagnostics.contains("`kani`") => {
                Dialect::open(toolchain, &cache_directory()?, &|| ())?.lend_to(&mut unit)?;
                build_unit(library, &unit, request)
            }
            built => built,
        }
    };
    request.edition.as_deref().map_or_else(|| in_likelier_edition(build), build)
}

/// Tries 2021, and then 2024.
pub(crate) fn in_likelier_edition<'e, T>(build: impl Fn(&'e str) -> Result<T, Error>) -> Result<T, Error> {
    match build("2021") {
        Err(Error::Compile { path, diagnostics }) => build("2024").map_err(|error| match error {
            // The edition with less to complain of is the likelier.
            Error::Compile { diagnostics: ref later, .. }
                if later.lines().count() + 4 < diagnostics.lines().count() =>
            {
                error
            }
            Error::Interrupted => error,
            _ => Error::Compile { path, diagnostics },
        }),
        outcome => outcome,
    }
}

/// A compiled crate. It is `Send + Sync`. Dropping it stops the build of the replay binary and removes its files.
pub struct Build {
    /// Everything that `Program::new` needs, std and the runtime included.
    pub modules: Vec<Arc<Module>>,
    /// In source order. It is empty if the request matches no function.
    pub functions: Vec<Function>,
    /// Tells the user's files from those of libraries and harnesses, by their name in the debug information.
    pub is_user_file: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// The files that the crate is made of, the root first.
    pub files: Vec<PathBuf>,
    /// Where each of those is, by its name.
    paths: Arc<HashMap<PathBuf, PathBuf>>,
    harness_source: String,
    any_state: HashMap<String, Harness>,
    replayer: Replayer,
}

impl Build {
    /// The generated code, for a person to read.
    pub fn harness_source(&self) -> &str {
        &self.harness_source
    }

    /// Where to read a user's file, given its name in a [`Function`], a [`Panic`](crate::Panic) or the debug information.
    pub fn source_path(&self, file: &str) -> PathBuf {
        self.paths.get(&file_key(file)).cloned().unwrap_or_else(|| file.into())
    }

    /// For a harness that builds a value through its constructors, a twin that fills the private fields freely.
    ///
    /// It is often far cheaper, and a proof of it covers every state within its bounds, however that was reached. Its
    /// failures mean nothing, since no caller may be able to reach the state.
    pub fn any_state(&self, harness: &Harness) -> Option<&Harness> {
        self.any_state.get(&harness.symbol)
    }

    /// Runs a harness on a tape in a fresh process. The first call waits for the replay binary.
    pub fn replay(&self, harness: &Harness, tape: &[u128], limits: ReplayLimits) -> Replay {
        self.replayer.replay(&harness.symbol, tape, limits).unwrap_or_else(|error| Replay::Failed(error.to_string()))
    }
}

/// Builds any crate, given how to compile it.
pub(crate) fn build_unit(library: &Library, unit: &Unit, request: &Request) -> Result<Build, Error> {
    // Parsing and planning recurse as deeply as the user's types nest. A thread of their own also frees the text that
    // `proc_macro2` keeps for each thread.
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || compile(library, unit, request));
        let thread = thread.map_err(Error::io("start a thread for", &unit.root))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile(library: &Library, unit: &Unit, request: &Request) -> Result<Build, Error> {
    let wishes = Wishes::new(request)?;
    let builder = Builder { library, unit, request, scratch: Scratch::new()? };
    let (krate, types, needs_neighbours) = builder.read(&wishes)?;
    let shadow = Shadow::new(builder.scratch.path(), &krate, &unit.base, needs_neighbours)?;
    let scope = match unit.kind {
        UnitKind::LooseFile => Scope::Loose,
        UnitKind::Library if !request.private => Scope::Public,
        UnitKind::Library | UnitKind::Binary => Scope::Private,
    };
    let file_names: Vec<String> = krate.files.iter().map(|file| unit.show(&file.path)).collect();
    let weak_symbols = if unit.kind == UnitKind::LooseFile { &krate.foreign_symbols[..] } else { &[] };
    let store = unit.store.narrowed((library.key(), request));
    let mut refusals: Refusals = store.get("refusals").unwrap_or_default();
    for _ in 0..MOST_ROUNDS {
        let planned = Planned::new(&krate, scope, &wishes, &types, &file_names, &refusals);
        let generated = generate(&krate, &planned, weak_symbols);
        shadow.write(&krate, &generated)?;
        let round = store.narrowed(generated.values().map(|module| &module.text).collect::<Vec<_>>());
        if let Some(emitted) = Emitted::stored(&round) {
            let native = builder.start_native(&shadow, &planned, &round)?;
            return builder.finish(krate, planned, &generated, emitted, native);
        }
        let for_engine = Run::start(&mut builder.engine_command(&shadow))?;
        let native = builder.start_native(&shadow, &planned, &round)?;
        match for_engine.finish()? {
            Outcome::Success(_) => {
                let emitted = builder.emitted(&shadow, &krate)?;
                emitted.store(&round);
                store.put("refusals", &refusals);
                return builder.finish(krate, planned, &generated, emitted, native);
            }
            Outcome::Failure(diagnostics) => {
                drop(native);
                builder.refuse(&diagnostics, &planned, &generated, &mut refusals)?;
            }
        }
    }
    Err(Error::Internal(format!(
        "the harnesses of {} still do not compile after {MOST_ROUNDS} rounds",
        unit.show(&unit.root)
    )))
}

/// What the compile for the engine gives.
pub(crate) struct Emitted {
    pub(crate) ir: String,
    /// The user's files that rustc read.
    pub(crate) files: Vec<PathBuf>,
}

impl Emitted {
    fn stored(store: &Store) -> Option<Emitted> {
        Some(Emitted { files: store.get("files")?, ir: String::from_utf8(store.get_bytes("ll")?).ok()? })
    }

    fn store(&self, store: &Store) {
        store.put_with("ll", || Some(&self.ir));
        store.put("files", &self.files);
    }
}

pub(crate) struct Builder<'a> {
    pub(crate) library: &'a Library,
    pub(crate) unit: &'a Unit,
    pub(crate) request: &'a Request,
    pub(crate) scratch: Scratch,
}

impl Builder<'_> {
    /// The crate's model, the wishes' types in it, and whether it may read files other than its modules.
    pub(crate) fn read(&self, wishes: &Wishes) -> Result<(Crate, Vec<Ty>, bool), Error> {
        let unit = self.unit;
        let own_options = unit.values("--cfg");
        let mut configuration =
            Configuration::new(self.library.configuration.lines().chain(own_options.iter().map(String::as_str)));
        let is_2015 = unit.edition == "2015";
        let unreadable = |problem| match problem {
            Problem::TooDeep(text) => Error::Limit(text),
            Problem::Unreadable(text) => {
                self.check_original().err().unwrap_or(Error::Internal(format!("cannot read {text}")))
            }
        };
        let mut tree = Tree::read(&unit.root, &configuration, is_2015).map_err(unreadable)?;
        let needs_neighbours = tree.has_macros
            || unit.kind != UnitKind::LooseFile
            || tree.files.iter().any(|file| file.text.contains("include") || file.text.contains("#[path"));

        // Options such as these change what `cfg` finds in ways that only rustc knows.
        let has_own_target = unit.values("-C").iter().any(|option| option.starts_with("target"));
        let mut locator = None;
        if tree.has_macros || has_own_target {
            let (text, used) = match unit.store.get("expansion") {
                Some(expansion) => expansion,
                None => self.expand().inspect(|expansion| unit.store.put("expansion", expansion))?,
            };
            for path in used.iter().filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
                if !tree.files.iter().any(|file| normalise(&file.path) == *path) {
                    let text = std::fs::read_to_string(path).map_err(Error::io("read", path))?;
                    tree.files.push(SourceFile { path: path.clone(), text, module: Vec::new(), clashes: Vec::new() });
                }
            }
            tree = Tree::expanded(text, &tree, &used, is_2015).map_err(unreadable)?;
            locator = Some(Locator::new(&tree.files, &used));
            configuration = Configuration::everything();
        }
        let dependencies = unit.dependency_names();
        let (name, locator, types) = (&unit.name, locator.as_ref(), &wishes.types);
        let origin =
            Origin { name, is_2015, dependencies: &dependencies, configuration: &configuration, locator, types };
        let (krate, types) = Crate::new(&tree, &origin);
        Ok((krate, types, needs_neighbours))
    }

    /// The crate with its macros expanded, and the files that took.
    fn expand(&self) -> Result<(String, Vec<PathBuf>), Error> {
        let mut command = self.original_command();
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .args(["-Zunpretty=expanded"])
            .arg(joined("--emit=dep-info=", &self.output("crate.d")));
        match Run::start(&mut command)?.finish()? {
            Outcome::Success(text) => Ok((text, rustc::files_read(&self.output("crate.d"), &self.unit.folder)?)),
            Outcome::Failure(diagnostics) => {
                Err(self.check_original().err().unwrap_or_else(|| self.compile_error(&diagnostics)))
            }
        }
    }

    /// Fails with rustc's own words if the crate does not compile as the user wrote it.
    pub(crate) fn check_original(&self) -> Result<(), Error> {
        match Run::start(self.original_command().arg(joined("--emit=metadata=", &self.output("crate.rmeta"))))?
            .finish()?
        {
            Outcome::Success(_) => Ok(()),
            Outcome::Failure(diagnostics) => Err(self.compile_error(&diagnostics)),
        }
    }

    /// Adds to the refusals what the errors point at, or fails if they are none of ours.
    fn refuse(
        &self,
        diagnostics: &[Diagnostic],
        planned: &Planned,
        generated: &BTreeMap<ModuleId, Generated>,
        refusals: &mut Refusals,
    ) -> Result<(), Error> {
        let key = |diagnostic: &Diagnostic| {
            let key_at = |(file, line): (&str, usize)| {
                generated.get(&generated_module(file)?)?.keys.get(line.checked_sub(1)?)?.clone()
            };
            diagnostic.places().into_iter().find_map(key_at)
        };
        let errors = || diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let stray = errors().find(|error| key(error).is_none());
        if stray.is_some() {
            self.check_original()?;
        }
        let before = refusals.len();
        let mut summary = String::new();
        for diagnostic in diagnostics {
            // A constant that fails for one instantiation is followed by a note that says where that was made.
            summary = if diagnostic.is_error() { diagnostic.summary() } else { summary };
            if let Some(key) = key(diagnostic) {
                refusals.entry(key).or_insert_with(|| summary.clone());
            }
        }
        if let (true, Some(stray)) = (refusals.len() == before, stray) {
            // The instantiation was made further in, so which harness led to it is not said.
            let generic = || planned.entries.iter().filter(|entry| entry.is_generic);
            let said = rustc::render(diagnostics);
            let is_named = |entry: &&Entry| shows_constants(entry, &said);
            let has_named = generic().any(|entry| is_named(&entry));
            refusals.extend(
                generic()
                    .filter(|entry| !has_named || is_named(entry))
                    .map(|entry| (entry.symbol.clone(), stray.summary())),
            );
        }
        if refusals.len() == before { Err(self.compile_error(diagnostics)) } else { Ok(()) }
    }

    pub(crate) fn emitted(&self, shadow: &Shadow, krate: &Crate) -> Result<Emitted, Error> {
        let ir =
            std::fs::read_to_string(self.output("crate.ll")).map_err(Error::io("read", self.output("crate.ll")))?;
        let ir = if self.unit.kind == UnitKind::LooseFile { ir } else { name_files_from(&self.unit.base, &ir) };
        let read = rustc::files_read(&self.output("crate.d"), &self.unit.folder)?;
        let may_differ = krate.files[0].text.contains("no_std") && hidden_methods::are_mentioned(&ir);
        let ir = if may_differ { hidden_methods::redirect(&ir, &self.unit.name, &self.loaded()?) } else { ir };
        Ok(Emitted { ir, files: read.iter().filter_map(|path| shadow.original(path)).collect() })
    }

    /// The files that the crate is compiled from as the user wrote it, the libraries included.
    fn loaded(&self) -> Result<Vec<PathBuf>, Error> {
        let (mut command, list) = (self.original_command(), self.output("loaded.d"));
        command.env("RUSTC_BOOTSTRAP", "1").arg("-Zbinary-dep-depinfo").arg(joined("--emit=dep-info=", &list));
        match Run::start(&mut command)?.finish()? {
            Outcome::Success(_) => rustc::files_read(&list, &self.unit.folder),
            Outcome::Failure(diagnostics) => Err(self.compile_error(&diagnostics)),
        }
    }

    /// Starts to build the replay binary, unless it is stored or not needed.
    fn start_native(&self, shadow: &Shadow, planned: &Planned, store: &Store) -> Result<Option<(Run, Store)>, Error> {
        if let Some(binary) = store.get_bytes(BINARY) {
            std::fs::write(self.output(BINARY), binary).map_err(Error::io("write", self.output(BINARY)))?;
            return Ok(None);
        }
        let start = || Ok((Run::start(&mut self.native_command(shadow))?, store.clone()));
        (!planned.entries.is_empty()).then(start).transpose()
    }

    fn finish(
        self,
        krate: Crate,
        mut planned: Planned,
        generated: &BTreeMap<ModuleId, Generated>,
        Emitted { ir, mut files }: Emitted,
        native: Option<(Run, Store)>,
    ) -> Result<Build, Error> {
        let unit = self.unit;
        let own = Arc::new(Module::parse(ir).map_err(unreadable)?);
        let modules = [own].into_iter().chain(unit.dependencies.clone()).chain(self.library.modules.clone()).collect();

        files.extend(unit.companions.iter().cloned());
        let reached = krate.files.iter().map(|file| &file.path).chain(&files);
        let paths: Arc<HashMap<_, _>> =
            Arc::new(reached.map(|path| (file_key(&unit.show(path)), normalise(path))).collect());
        let names = Arc::clone(&paths);

        let title = |module: ModuleId| {
            ["crate".to_owned()].iter().chain(&krate[module].path).cloned().collect::<Vec<_>>().join("::")
        };
        let sources =
            generated.iter().map(|(&module, it)| format!("// A child of the module `{}`.\n{}", title(module), it.text));
        let harness_source = sources.collect::<Vec<_>>().join("\n");
        let binary = self.output(BINARY);
        Ok(Build {
            modules,
            functions: std::mem::take(&mut planned.functions),
            is_user_file: Arc::new(move |file| names.contains_key(&file_key(file))),
            files,
            paths,
            harness_source,
            any_state: std::mem::take(&mut planned.any_state),
            replayer: Replayer::new(krate, planned, native, binary, self.library.loader(), self.scratch),
        })
    }

    fn original_command(&self) -> Command {
        let mut command = self.unit.command(&self.unit.root, &self.unit.base, ENGINE_FLAGS);
        command.arg("--crate-type=lib").arg("--out-dir").arg(self.scratch.path());
        command.args(self.request.color.then_some("--json=diagnostic-rendered-ansi"));
        command
    }

    /// As a dynamic library, the crate needs no `main`, and only what the harnesses reach is compiled.
    fn shadow_command(&self, shadow: &Shadow, flags: &[&str], runtime: &Path, folder: &str) -> Command {
        let mut command = self.unit.command(&shadow.path(&self.unit.root), &shadow.path(&self.unit.base), flags);
        command
            .arg("--crate-type=cdylib")
            .arg(joined(&format!("--extern={RUNTIME}="), runtime))
            .arg(shadow.remapping());
        command.env("TMPDIR", self.scratch.path()).arg("--out-dir").arg(self.output(folder));
        command
    }

    pub(crate) fn engine_command(&self, shadow: &Shadow) -> Command {
        let mut command = self.shadow_command(shadow, ENGINE_FLAGS, &self.library.engine_runtime(), "engine");
        command
            .arg(joined("--emit=llvm-ir=", &self.output("crate.ll")))
            .arg(joined("--emit=dep-info=", &self.output("crate.d")));
        command
    }

    pub(crate) fn native_command(&self, shadow: &Shadow) -> Command {
        let mut command = self.shadow_command(shadow, NATIVE_FLAGS, &self.library.native_runtime(), "native");
        command.args(["--cfg=surety_native", "-Cstrip=debuginfo"]).arg(joined("--emit=link=", &self.output(BINARY)));
        command
    }

    pub(crate) fn output(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn compile_error(&self, diagnostics: &[Diagnostic]) -> Error {
        Error::Compile { path: self.unit.show(&self.unit.root).into(), diagnostics: rustc::render(diagnostics) }
    }
}

/// Whether a text shows one of an instantiation's constant arguments as the last in a list.
fn shows_constants(entry: &Entry, text: &str) -> bool {
    let mut types = entry.call.types.iter().flat_map(Ty::walk);
    types.any(|ty| matches!(ty, Ty::Constant(value, _) if text.contains(&format!("{value}>"))))
}

/// One spelling for a file's name, which rustc gives as it reached the file.
pub(crate) fn file_key(name: &str) -> PathBuf {
    normalise(Path::new(name))
}
