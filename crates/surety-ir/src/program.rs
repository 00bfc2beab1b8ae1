//! Modules linked by name, with each definition made on first use.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::body::Body;
use crate::bottom_up::{self, Stages};
use crate::fingerprint::Fingerprints;
use crate::lower;
use crate::module::{Entry, Kind, Module};
use crate::reader::{Reading, alias_target, read_global};

/// A function or global. Symbols are dense, and a name that several modules share is always given as the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Definition<'p> {
    Function(&'p Body),
    Global(&'p Global),
    /// Only declared.
    Missing,
    Unreadable(&'p str),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Global {
    pub size: u64,
    pub align: u32,
    pub constant: bool,
    pub thread_local: bool,
    /// A prefix of the contents. The rest is zero, and so is whatever is `undef`.
    pub bytes: Vec<u8>,
    /// The bytes that are `undef`, in order.
    pub undefined: Vec<std::ops::Range<u64>>,
    /// Sorted by position.
    pub addresses: Vec<Relocation>,
}

/// An address within a global's initial value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub at: u64,
    /// 8, or 4 in a relative lookup table.
    pub bytes: u8,
    pub symbol: Symbol,
    /// This symbol's address is subtracted.
    pub relative_to: Option<Symbol>,
    pub offset: i64,
}

/// A function that takes another's place wherever that is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redirect {
    pub to: Symbol,
    /// How many of a direct call's arguments it gets. A caller's location is an argument that it may not want.
    pub arguments: usize,
}

pub struct Program {
    modules: Vec<Arc<Module>>,
    /// That of each module. Where there is none, every module sees every other.
    scopes: Vec<Scope>,
    /// The first symbol of each module.
    starts: Vec<u32>,
    cells: Vec<OnceLock<Box<Cell>>>,
    keeps_call: fn(&str) -> bool,
    optimises: bool,
    is_checked: bool,
    redirects: FxHashMap<Symbol, Redirect>,
    pub(crate) fingerprints: Fingerprints,
}

/// Which modules a module's names resolve in, so that two programs with the same names can lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// It sees every module.
    Outer,
    /// It sees the shared ones, and those with the same number.
    Private(usize),
    /// It sees the shared ones.
    Shared,
}

/// What has been worked out about a symbol.
#[derive(Default)]
struct Cell {
    keeps_call: OnceLock<bool>,
    stages: Stages,
    body: OnceLock<Reading<Box<Body>>>,
    global: OnceLock<Reading<Global>>,
}

/// A longer chain of aliases is taken for a cycle.
const MAX_ALIASES: usize = 16;
const MAX_SMALL_GLOBAL_TEXT: usize = 4096;

impl Program {
    /// Calls to functions whose demangled names pass `keeps_call` are never inlined.
    ///
    /// A name resolves in its own module first, then to an external definition in any module, then to any definition
    /// in a stored library, since link-time optimisation makes a library's symbols internal.
    pub fn new(modules: Vec<Arc<Module>>, keeps_call: fn(&str) -> bool) -> Program {
        let mut starts = Vec::new();
        let mut cells = Vec::new();
        for module in &modules {
            starts.push(cells.len() as u32);
            cells.resize_with(cells.len() + module.index.symbols.entries.len(), OnceLock::new);
        }
        let (scopes, redirects, fingerprints) = Default::default();
        Program {
            modules,
            scopes,
            starts,
            cells,
            keeps_call,
            optimises: true,
            is_checked: false,
            redirects,
            fingerprints,
        }
    }

    /// Like [`Program::new`], but bodies keep what is needed to see undefined behaviour in Rust code: what is
    /// uninitialised, when variables live, and a `Check` for each thing that the code relies on.
    pub fn checked(modules: Vec<Arc<Module>>, keeps_call: fn(&str) -> bool) -> Program {
        Program { is_checked: true, ..Program::new(modules, keeps_call) }
    }

    /// Like [`Program::new`], but bodies follow their text closely. This is the reference for testing the optimiser.
    pub fn unoptimised(modules: Vec<Arc<Module>>) -> Program {
        Program { optimises: false, ..Program::new(modules, |_| true) }
    }

    /// Puts functions in the place of others. Programs of the same modules have the same symbols.
    pub fn redirecting(self, redirects: impl IntoIterator<Item = (Symbol, Redirect)>) -> Program {
        Program { redirects: redirects.into_iter().collect(), ..self }
    }

    /// Gives each module a scope. This comes before anything is looked up.
    pub fn with_scopes(self, scopes: Vec<Scope>) -> Program {
        Program { scopes, ..self }
    }

    pub fn scope(&self, symbol: Symbol) -> Scope {
        self.scope_of_module(self.module_number(symbol))
    }

    /// Finds what a module that declares the name would reach, or else a definition that is internal to some module.
    pub fn lookup(&self, name: &str) -> Option<Symbol> {
        let linked = self.link(Scope::Outer, name.as_bytes())?;
        let internal = || self.candidates(name.as_bytes()).find(|&symbol| self.is_defined(symbol));
        let symbol = if self.is_defined(linked) { linked } else { internal().unwrap_or(linked) };
        Some(self.follow_aliases(symbol))
    }

    pub fn symbol_count(&self) -> u32 {
        self.cells.len() as u32
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        let (module, entry) = self.entry(symbol);
        std::str::from_utf8(module.name_of(entry)).unwrap_or_default()
    }

    pub fn demangled(&self, symbol: Symbol) -> String {
        demangle(self.name(symbol))
    }

    /// Whether the symbol is a function, defined or not. This does not read its body.
    pub fn is_function(&self, symbol: Symbol) -> bool {
        matches!(self.entry(symbol).1.kind, Kind::Function | Kind::DeclaredFunction)
    }

    /// Whether the symbol belongs to a stored library.
    pub fn is_in_library(&self, symbol: Symbol) -> bool {
        self.entry(symbol).0.is_library()
    }

    pub fn definition(&self, symbol: Symbol) -> Definition<'_> {
        let definition = match self.entry(symbol).1.kind {
            Kind::Function => self.body(symbol).as_deref().map(Definition::Function),
            Kind::Global => self.global(symbol).as_ref().map(Definition::Global),
            Kind::Alias => return Definition::Unreadable("an alias or ifunc that does not simply name another symbol"),
            Kind::DeclaredFunction | Kind::DeclaredGlobal | Kind::Type => return Definition::Missing,
        };
        definition.unwrap_or_else(|problem| Definition::Unreadable(problem))
    }

    pub(crate) fn module_number(&self, symbol: Symbol) -> usize {
        self.starts.partition_point(|&start| start <= symbol.0) - 1
    }

    pub(crate) fn entry(&self, symbol: Symbol) -> (&Module, &Entry) {
        let number = self.module_number(symbol);
        let module = &self.modules[number];
        (module, &module.index.symbols.entries[(symbol.0 - self.starts[number]) as usize])
    }

    pub(crate) fn is_defined(&self, symbol: Symbol) -> bool {
        self.entry(symbol).1.kind.is_definition()
    }

    pub(crate) fn defines_in(&self, module: usize, name: &[u8]) -> bool {
        self.find_in(module, name).is_some_and(|symbol| self.is_defined(symbol))
    }

    /// What a name means within a module.
    pub(crate) fn resolve_in(&self, module: usize, name: &[u8]) -> Option<Symbol> {
        let symbol = self.link_in(module, name)?;
        Some(self.redirects.get(&symbol).map_or_else(|| self.follow_aliases(symbol), |redirect| redirect.to))
    }

    /// How many arguments a call to this name passes on.
    pub(crate) fn kept_arguments(&self, module: usize, name: &[u8]) -> usize {
        let named = (!self.redirects.is_empty()).then(|| self.link_in(module, name)).flatten();
        named.and_then(|symbol| self.redirects.get(&symbol)).map_or(usize::MAX, |redirect| redirect.arguments)
    }

    pub(crate) fn may_inline(&self, symbol: Symbol) -> bool {
        self.optimises && !*self.cell(symbol).keeps_call.get_or_init(|| (self.keeps_call)(&self.demangled(symbol)))
    }

    /// A global whose text is short enough to read in passing.
    pub(crate) fn small_global(&self, symbol: Symbol) -> Option<&Global> {
        let (module, entry) = self.entry(symbol);
        let is_small = entry.kind == Kind::Global && module.text_of(entry).len() <= MAX_SMALL_GLOBAL_TEXT;
        is_small.then(|| self.global(symbol).as_ref().ok()).flatten()
    }

    pub(crate) fn optimises(&self) -> bool {
        self.optimises
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.is_checked
    }

    pub(crate) fn stages(&self, symbol: Symbol) -> &Stages {
        &self.cell(symbol).stages
    }

    fn cell(&self, symbol: Symbol) -> &Cell {
        self.cells[symbol.0 as usize].get_or_init(Box::default)
    }

    fn body(&self, symbol: Symbol) -> &Reading<Box<Body>> {
        self.cell(symbol).body.get_or_init(|| {
            let function = bottom_up::finished(self, symbol).clone()?;
            Ok(Box::new(lower::lower(function, symbol)))
        })
    }

    fn global(&self, symbol: Symbol) -> &Reading<Global> {
        self.cell(symbol).global.get_or_init(|| read_global(self, symbol))
    }

    fn find_in(&self, module: usize, name: &[u8]) -> Option<Symbol> {
        Some(Symbol(self.starts[module] + self.modules[module].find_symbol(name)?))
    }

    fn candidates(&self, name: &[u8]) -> impl Iterator<Item = Symbol> {
        (0..self.modules.len()).filter_map(move |module| self.find_in(module, name))
    }

    fn link_in(&self, module: usize, name: &[u8]) -> Option<Symbol> {
        let own = self.find_in(module, name)?;
        if self.is_defined(own) { Some(own) } else { self.link(self.scope_of_module(module), name) }
    }

    /// The best definition for other modules, or else the first declaration.
    fn link(&self, from: Scope, name: &[u8]) -> Option<Symbol> {
        let is_seen = |&symbol: &Symbol| from == Scope::Outer || [from, Scope::Shared].contains(&self.scope(symbol));
        self.candidates(name).filter(is_seen).min_by_key(|&symbol| match self.entry(symbol) {
            (_, entry) if !entry.kind.is_definition() => 2,
            (_, entry) if entry.is_external => 0,
            (module, _) if module.is_library() => 1,
            _ => 3,
        })
    }

    fn scope_of_module(&self, module: usize) -> Scope {
        self.scopes.get(module).copied().unwrap_or(Scope::Shared)
    }

    fn follow_aliases(&self, mut symbol: Symbol) -> Symbol {
        for _ in 0..MAX_ALIASES {
            if self.entry(symbol).1.kind != Kind::Alias {
                break;
            }
            match alias_target(self, symbol).and_then(|name| self.link_in(self.module_number(symbol), name)) {
                Some(target) => symbol = target,
                None => break,
            }
        }
        symbol
    }
}

pub(crate) fn demangle(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}
