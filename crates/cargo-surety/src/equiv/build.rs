//! Compiles both sides into programs for the engine, and natively when a replay needs that.

use super::bindings::{self, Bindings};
use super::load::{Loaded, Loader};
use super::partners::{own_name, words};
use anyhow::{Context, anyhow, bail};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use surety_clang::Clang;
use surety_clang::side::{Function, Global, Host, Modules, Side, SideFile};
use surety_ir::Program;
use surety_process::Scratch;
use surety_rust::pair::{Pairs, PairsRequest, Setup, Subject};

pub struct Build<'a> {
    pub pairs: Pairs,
    pub is_user_file: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// The functions of each side that have no bindings, with the reason.
    pub unbound: [Vec<(String, &'static str)>; 2],
    foreign: [Option<Foreign<'a>>; 2],
    /// The setup that most pairs never leave, and its program, whose functions are read once for all of them.
    usual: (Setup, Arc<Program>),
    /// It holds the bindings.
    _scratch: Scratch,
}

/// A side in C.
struct Foreign<'a> {
    side: Side<'a>,
    modules: Modules,
    host: OnceLock<Result<Host, String>>,
}

/// A side that has been read, once its crate has been taken from it.
pub enum Input<'a> {
    Rust(Box<Subject>),
    C(&'a Clang, &'a [SideFile], &'a [String]),
}

impl<'a> Build<'a> {
    pub fn new(
        loader: &Loader,
        inputs: [Input<'a>; 2],
        request: &PairsRequest,
        setup: Setup,
    ) -> anyhow::Result<Build<'a>> {
        let scratch = Scratch::new()?;
        let global_names = inputs.each_ref().map(Input::global_names);
        let (mut subjects, mut sides, mut unbound) = (Vec::new(), [None, None], [Vec::new(), Vec::new()]);
        for (number, input) in inputs.into_iter().enumerate() {
            subjects.push(match input {
                Input::Rust(subject) => *subject,
                Input::C(clang, files, seams) => {
                    let wanted = Wanted::new(request, number, &global_names[1 - number]);
                    let side = sides[number].insert(wanted.select(clang, files, seams, &mut unbound[number]));
                    bind(loader, side, &scratch.path().join(format!("c{number}.rs")), request)?
                }
            });
        }
        let subjects = <[Subject; 2]>::try_from(subjects).map_err(|_| anyhow!("there are two sides"))?;
        let (pairs, foreign) = std::thread::scope(|scope| {
            let foreign = scope.spawn(|| compile_c(sides));
            let pairs = Pairs::build(&loader.library, subjects, request);
            (pairs, foreign.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (foreign, pairs) = (foreign?, pairs?);

        let (is_rust_file, has_c) = (pairs.user_files(), foreign.iter().any(Option::is_some));
        let is_c_file = move |file: &str| {
            has_c && SideFile::has_extension_of_one(file.as_ref()) && surety_clang::is_user_file(file)
        };
        let is_user_file = Arc::new(move |file: &str| is_rust_file(file) || is_c_file(file));
        let usual = (setup, program(&pairs, &foreign, setup)?);
        Ok(Build { pairs, is_user_file, unbound, foreign, usual, _scratch: scratch })
    }

    pub fn usual_setup(&self) -> Setup {
        self.usual.0
    }

    pub fn program(&self, setup: Setup) -> anyhow::Result<Arc<Program>> {
        if setup == self.usual.0 { Ok(self.usual.1.clone()) } else { program(&self.pairs, &self.foreign, setup) }
    }

    pub fn is_c(&self, side: usize) -> bool {
        self.foreign[side].is_some()
    }

    pub fn has_cpp(&self) -> bool {
        self.foreign.iter().flatten().any(|foreign| foreign.side.has_cpp())
    }

    pub fn errno_setter(&self, side: usize) -> Option<&str> {
        self.foreign[side].as_ref()?.modules.errno_setter.as_deref()
    }

    /// For a side in C, the program that runs its drivers natively.
    pub fn host(&self, side: usize) -> anyhow::Result<Option<&Path>> {
        let Some(foreign) = &self.foreign[side] else { return Ok(None) };
        let host = foreign.host.get_or_init(|| foreign.side.host().map_err(|error| error.to_string()));
        host.as_ref().map(|host| Some(&*host.program)).map_err(|problem| anyhow!("{problem}"))
    }
}

impl<'a> Input<'a> {
    /// Leaves nothing in the place of a crate.
    pub fn take(loaded: &'a mut Loaded) -> anyhow::Result<Input<'a>> {
        match loaded {
            Loaded::Rust(subject) => subject.take().map(Input::Rust).context("a crate is built once"),
            Loaded::C(clang, files, seams) => Ok(Input::C(clang, files, seams)),
        }
    }

    /// In lower case.
    fn global_names(&self) -> BTreeSet<String> {
        match self {
            Input::Rust(subject) => subject.static_names().map(str::to_lowercase).collect(),
            Input::C(_, files, _) => {
                files.iter().flat_map(|it| &it.interface.globals).map(|it| it.name.to_lowercase()).collect()
            }
        }
    }
}

/// The names of what a side in C needs bindings for. A large file has thousands of others.
struct Wanted<'r> {
    functions: BTreeSet<&'r str>,
    globals: BTreeSet<String>,
}

impl<'r> Wanted<'r> {
    fn new(request: &'r PairsRequest, side: usize, other_globals: &BTreeSet<String>) -> Wanted<'r> {
        let texts = request.pairings.iter().flat_map(|pairing| pairing.assume.iter().chain([&pairing.calls[side]]));
        let named = request.globals.iter().map(|names| names[side].to_lowercase());
        Wanted {
            functions: texts.chain(&request.assume).flat_map(|text| words(text)).collect(),
            globals: other_globals.iter().cloned().chain(named).collect(),
        }
    }

    fn select<'a>(
        &self,
        clang: &'a Clang,
        files: &'a [SideFile],
        seams: &'a [String],
        unbound: &mut Vec<(String, &'static str)>,
    ) -> Side<'a> {
        let all_functions = || files.iter().flat_map(|file| &file.interface.functions);
        let mut bound = BTreeSet::new();
        let mut is_bound = |function: &&'a Function| {
            let is_rival =
                |it: &Function| it.name == function.name && (&it.file, it.line) != (&function.file, function.line);
            let obstacle = all_functions().any(is_rival).then_some("it has several definitions");
            let obstacle = obstacle.or(bindings::obstacle(function));
            unbound.extend(obstacle.map(|why| (function.name.clone(), why)));
            obstacle.is_none() && bound.insert(&function.name)
        };
        let is_paired = |global: &&Global| {
            let namesakes = files.iter().flat_map(|file| &file.interface.globals).filter(|it| it.name == global.name);
            self.globals.contains(&global.name.to_lowercase()) && !global.name.contains(':') && namesakes.count() == 1
        };
        let mut select = |file: &'a SideFile| {
            let is_wanted = |it: &&Function| self.functions.contains(own_name(&it.name)) && !seams.contains(&it.name);
            let wanted = file.interface.functions.iter().filter(is_wanted);
            (file, wanted.filter(&mut is_bound).collect(), file.interface.globals.iter().filter(is_paired).collect())
        };
        Side { clang, files: files.iter().map(&mut select).collect(), seams }
    }
}

fn bind(loader: &Loader, side: &Side, path: &Path, request: &PairsRequest) -> anyhow::Result<Subject> {
    let mut bindings = Bindings::default();
    side.files.iter().for_each(|(file, functions, globals)| bindings.add(&file.interface, functions, globals));
    for name in side.seams {
        let known = side.files.iter().find_map(|(file, ..)| Some((&file.interface, file.interface.callee(name)?)));
        let (interface, function) =
            known.with_context(|| format!("the C side neither defines nor calls the seam `{name}`"))?;
        if let Some(why) = bindings::obstacle(function) {
            bail!("`{name}` cannot be a seam: {why}");
        }
        bindings.add_seam(interface, function);
    }
    std::fs::write(path, bindings.text()).with_context(|| format!("cannot write {}", path.display()))?;
    let subject = Subject::file(&loader.toolchain, &loader.library, path, Some("2021"), &request.pairings)?;
    Ok(subject.into_bindings(bindings.declarations))
}

fn compile_c<'a>(sides: [Option<Side<'a>>; 2]) -> anyhow::Result<[Option<Foreign<'a>>; 2]> {
    let runtime = sides.iter().flatten().next().map(|side| Side::runtime(side.clang)).transpose()?.unwrap_or_default();
    let compile =
        |side: Side<'a>| side.modules(&runtime).map(|modules| Foreign { side, modules, host: OnceLock::new() });
    let [left, right] = sides.map(|side| side.map(compile).transpose());
    Ok([left?, right?])
}

fn program(pairs: &Pairs, foreign: &[Option<Foreign>; 2], setup: Setup) -> anyhow::Result<Arc<Program>> {
    let foreign = foreign.each_ref().map(|side| side.as_ref().map_or(&[][..], |side| &side.modules.all));
    let (modules, scopes) = pairs.modules(setup, foreign)?;
    Ok(Arc::new(Program::checked(modules, surety_engine::keeps_call).with_scopes(scopes)))
}
