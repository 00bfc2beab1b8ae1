//! Makes the rules of C explicit in LLVM text, as calls to hooks.
//!
//! - A variable is arbitrary at the start of each life, unless it is sure to be written first.
//! - A variable whose address is taken becomes a heap object, so that its death can be seen.
//! - Pointer arithmetic must stay near its object, and under contracts every write is announced.
//! - Missing functions go to their models, and calls go to the stubs of their contracts.
//!
//! The text for a native replay makes the same arbitrary choices in the same order, and has none of the checks.

mod assumptions;
mod function;
mod locals;
mod module;
mod scopes;
pub(crate) mod text;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use cpp_demangle::DemangleOptions;

pub(crate) use self::assumptions::ERRNO;
use self::function::Function;
use self::module::{Module, Symbol};
use self::writer::{HOOKS, Writer};
use crate::rewrite::{CHECKER, STUB};

const MODEL: &str = "__surety_model_";
/// The prefix of a variable that nothing defines, which must not meet the C library's in a replay.
const FOREIGN: &str = "__surety_foreign_";
/// The variables that C++'s runtime and library define, which are no inputs.
const CPP_LIBRARY_PREFIXES: [&str; 4] = ["_ZT", "_ZSt", "_ZNSt", "__dso_handle"];
const CONSTRUCTORS: &str = "llvm.global_ctors";
/// Of `runtime/cpp/program.cpp`.
const DESTROY_STATICS: &str = "__surety_destroy_statics";
/// The hooks that `runtime/native.c` lacks.
const ENGINE_ONLY: [&str; 12] = [
    "forall",
    "bound",
    "body",
    "range",
    "forget_frame",
    "forget_more",
    "varies",
    "settle",
    "infer",
    "compare_frames",
    "cut",
    "forget",
];

/// Where an arbitrary value comes from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub name: String,
    pub format: Format,
    pub is_array: bool,
    /// The size of the value, or of each element. Zero if it is not known.
    pub element_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    Signed,
    Unsigned,
    Boolean,
    Float,
    Pointer,
    #[default]
    Bytes,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Engine,
    Native,
}

/// The modules of one program, and its runtime.
pub(crate) struct Linked<'t> {
    modules: Vec<Module<'t>>,
    runtime: Module<'t>,
    pub target: Target,
    pub is_deductive: bool,
    /// Whether contracts stand in for calls.
    pub replaces_calls: bool,
    pub host: Option<crate::Host<'t>>,
}

/// The name that the user knows a symbol by.
pub fn display_name(symbol: &str) -> String {
    let name = [CHECKER, STUB, FOREIGN, MODEL].iter().find_map(|prefix| symbol.strip_prefix(prefix)).unwrap_or(symbol);
    let options = DemangleOptions::new().no_params().no_return_type();
    // A plain `i` would be read as the type `int`.
    let mangled = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    mangled.and_then(|mangled| mangled.demangle_with_options(&options).ok()).unwrap_or_else(|| name.to_owned())
}

/// The name that a function outside any namespace has in the source, whether in C or in C++.
fn plain_name(symbol: &str) -> &str {
    let demangled = || {
        let rest = symbol.strip_prefix("_ZL").or(symbol.strip_prefix("_Z"))?;
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    };
    demangled().unwrap_or(symbol)
}

/// The function from which module number `index` runs `function`.
pub(crate) fn entry_name(index: usize, function: &str) -> String {
    format!("__surety_entry_{index}_{function}")
}

/// The line at which the text defines `main`.
pub(crate) fn line_of_main(source: &str) -> Option<u32> {
    let module = Module::new(source);
    let main = module.symbols.get("main").filter(|main| main.is_defined)?;
    Some(main.node().and_then(|node| module.line_of(node)).unwrap_or(1))
}

impl<'t> Linked<'t> {
    pub fn new(sources: impl Iterator<Item = &'t str>, runtime: &'t str, target: Target) -> Linked<'t> {
        let (modules, runtime) = (sources.map(Module::new).collect(), Module::new(runtime));
        Linked { modules, runtime, target, is_deductive: false, replaces_calls: true, host: None }
    }

    /// A name that two modules define, with their numbers.
    pub fn clash(&self) -> Option<(&'t str, usize, usize)> {
        let mut owners = BTreeMap::new();
        self.modules.iter().enumerate().find_map(|(index, module)| {
            let strong = module.symbols.iter().filter(|(name, symbol)| {
                symbol.is_defined && !symbol.is_internal && !symbol.is_weak && !name.starts_with("llvm.")
            });
            strong.into_iter().find_map(|(&name, _)| Some((name, owners.insert(name, index)?, index)))
        })
    }

    /// Whether some code runs before or after `main`, other than to initialise C++'s globals.
    pub fn has_constructors(&self) -> bool {
        let is_initialiser =
            |name: &str| ["_GLOBAL__sub_I_", "__cxx_global_var_init"].iter().any(|start| name.starts_with(start));
        self.modules.iter().any(|module| {
            module.symbols.contains_key("llvm.global_dtors") || !module.constructors().into_iter().all(is_initialiser)
        })
    }

    /// The module whose definition of `function` module number `index` calls.
    pub fn owner(&self, index: usize, function: &str) -> Option<usize> {
        let defines = |other: &usize| {
            self.modules[*other]
                .symbols
                .get(function)
                .is_some_and(|s| s.is_defined && (*other == index || !s.is_internal))
        };
        [index].into_iter().chain(0..self.modules.len()).find(defines)
    }

    /// The text of each module, and the sources of arbitrary values by their number.
    pub fn instrument(&self) -> (Vec<String>, Vec<Source>) {
        let mut out = Writer::default();
        out.source(Source::default());
        let mut foreign = BTreeSet::new();
        let texts = (0..self.modules.len()).map(|index| self.instrument_module(index, &mut foreign, &mut out));
        (texts.collect(), out.sources)
    }

    fn instrument_module(&'t self, index: usize, foreign: &mut BTreeSet<&'t str>, out: &mut Writer) -> String {
        let module = &self.modules[index];
        let is_own_foreign = |name: &&&'t str| self.is_foreign(module, name) && foreign.insert(name);
        let own_foreign: Vec<&str> = module.symbols.keys().filter(is_own_foreign).copied().collect();
        let (mut done, mut rest) = (String::new(), &module.lines[..]);
        while let Some(&line) = rest.first() {
            let name = text::names(line, '@').next().map_or("", |name| &line[name.start + 1..name.end]);
            let is_function = line.starts_with("define ");
            let body = is_function.then(|| rest.iter().position(|&line| line == "}").unwrap_or(rest.len() - 1));
            let length = 1 + body.unwrap_or(0);
            if (is_function || line.starts_with('@')) && self.is_overridden(index, name) {
                out.line(&match module.symbols[name].variable {
                    Some((ty, _)) => format!("@{name} = external global {ty}"),
                    None => format!("declare void @{name}()"),
                });
            } else if is_function {
                Function::write(self, module, &rest[..length], out);
            } else if line.starts_with('@') && own_foreign.contains(&name) {
                let ty = module.symbols[name].variable.map_or("i8", |variable| variable.0);
                out.line(&format!("@{name} = global {ty} zeroinitializer, align 16"));
            } else if name == CONSTRUCTORS {
                // The entry calls them, once a replay has its tape.
            } else if line.starts_with("attributes ") && self.target == Target::Native {
                out.line(&line.replacen("{ ", "{ sanitize_address ", 1));
            } else if !(line.starts_with("declare ") && self.is_unknown(module, name)) {
                out.line(line);
            }
            self.link(module, name, &std::mem::take(&mut out.text), &mut done);
            rest = &rest[length..];
        }
        self.write_entries(index, &own_foreign, out);
        self.link(module, "", &std::mem::take(&mut out.text), &mut done);
        let declared: BTreeSet<_> = Module::new(&done).symbols.into_keys().map(str::to_owned).collect();
        let copy = ("llvm.memcpy.p0.p0.i64", "void", "ptr, ptr, i64, i1");
        let others = [copy, (DESTROY_STATICS, "void", "")];
        for (name, result, parameters) in HOOKS.into_iter().chain(others).filter(|hook| !declared.contains(hook.0)) {
            done += &format!("declare {result} @{name}({parameters})\n");
        }
        done
    }

    /// Appends the text of the symbol `within`, with each name that it mentions resolved.
    fn link(&self, module: &Module, within: &str, text: &str, done: &mut String) {
        for line in text.lines() {
            let may_replace = (line.starts_with(' ') || line.starts_with('@')) && !within.is_empty();
            let new_name = |name: &str| {
                let stub = format!("{STUB}{name}");
                let is_replaced =
                    module.symbols.contains_key(&*stub) && (self.replaces_calls || !self.defines(module, name));
                if may_replace && is_replaced && within.strip_prefix(CHECKER) != Some(name) {
                    Some(stub)
                } else if may_replace && matches!(plain_name(name), "reach_error" | "__VERIFIER_error") {
                    Some(format!("{MODEL}{}", plain_name(name)))
                } else if name == "main" && self.target == Target::Native {
                    Some("__surety_main".to_owned())
                } else if self.target == Target::Native && self.is_in_cpp_runtime(name) {
                    Some(format!("__surety_cpp_{name}"))
                } else if !module.symbols.contains_key(name) || self.defines(module, name) {
                    None
                } else if self.is_foreign(module, name) {
                    Some(format!("{FOREIGN}{name}"))
                } else if self.is_unknown(module, name) {
                    Some("__surety_unknown".to_owned())
                } else {
                    Some(format!("{MODEL}{name}")).filter(|model| self.runtime.symbols.contains_key(&**model))
                }
            };
            done.extend([&text::rename(line, '@', new_name), "\n"]);
        }
    }

    /// Writes an entry for `main` and for each contract, and the functions that make this module's globals arbitrary.
    fn write_entries(&self, index: usize, own_foreign: &[&str], out: &mut Writer) {
        let module = &self.modules[index];
        out.location.clear();
        let is_mutable = |name: &&str| {
            let Symbol { is_defined, variable, .. } = module.symbols[name];
            let is_users = !name.starts_with(|first: char| first.is_ascii_digit()) && !name.starts_with("llvm.");
            is_defined && is_users && variable.is_some_and(|(_, is_constant)| !is_constant)
        };
        let mutable: Vec<&str> = module.symbols.keys().copied().filter(is_mutable).collect();
        out.line(&format!("define void @__surety_initialisers.{index}() {{"));
        module.constructors().iter().for_each(|name| out.emit(&format!("call void @{name}()")));
        out.line("  ret void\n}");
        for other in (0..self.modules.len()).filter(|&other| other != index) {
            let groups = ["foreign", "mutable", "initialisers"];
            groups.iter().for_each(|group| out.line(&format!("declare void @__surety_{group}.{other}()")));
        }
        for (group, names) in [("foreign", own_foreign), ("mutable", &mutable)] {
            out.line(&format!("define void @__surety_{group}.{index}() {{"));
            for &name in names {
                let symbol = module.symbols[name];
                let plain = Source { name: name.to_owned(), ..Source::default() };
                let source = out.source(symbol.node().and_then(|node| module.variable(node)).unwrap_or(plain));
                out.fill_arbitrarily(
                    &format!("@{name}"),
                    symbol.variable.map_or("i8", |variable| variable.0),
                    None,
                    source,
                );
            }
            if group == "foreign" && self.target == Target::Engine {
                let variables = module.symbols.values().filter(|symbol| symbol.variable.is_some());
                variables.for_each(|variable| out.check_constant_moves(variable.line));
            }
            if group == "mutable" && self.takes_from_library(module, ERRNO) {
                let errno = Source { name: "errno".to_owned(), format: Format::Signed, ..Source::default() };
                let (source, address) = (out.source(errno), out.compute(&format!("call ptr @{ERRNO}()")));
                out.fill_arbitrarily(&address, "i32", None, source);
            }
            out.line("  ret void\n}");
        }
        let entry = |out: &mut Writer, function: &str, groups: &[&str]| {
            out.line(&format!("define void @{}() {{\n  call void @__surety_begin()", entry_name(index, function)));
            for (group, other) in
                groups.iter().flat_map(|group| (0..self.modules.len()).map(move |other| (group, other)))
            {
                out.emit(&format!("call void @__surety_{group}.{other}()"));
            }
        };
        for function in module.symbols.keys().filter_map(|name| name.strip_prefix(CHECKER)) {
            entry(out, &format!("{CHECKER}{function}"), &["foreign", "mutable"]);
            out.line(&format!("  call void @{CHECKER}{function}()\n  call void @__surety_exit()\n  ret void\n}}"));
        }
        if let Some(main) = module.symbols.get("main").filter(|main| main.is_defined) {
            entry(out, "main", &["foreign", "initialisers"]);
            let argument = |position: usize| match position {
                0 => format!("i32 {}", out.compute("call i32 @__surety_argument_count()")),
                _ => "ptr @argv_of_main".to_owned(),
            };
            let arguments: Vec<_> = (0..main.parameters().len()).map(argument).collect();
            out.emit(&format!("call void @main({})", arguments.join(", ")));
            if self.defines(module, DESTROY_STATICS) {
                out.emit(&format!("call void @{DESTROY_STATICS}()"));
            }
            out.line("  call void @__surety_exit()\n  ret void\n}");
            if arguments.len() > 1 {
                out.line("@argv_of_main = external global [0 x ptr]");
            }
        }
    }

    /// Whether every call of the module's function goes to a contract, so that only its checker runs its body.
    fn is_always_replaced(&self, module: &Module, function: &str) -> bool {
        let has_stub = |module: &Module| module.symbols.contains_key(&*format!("{STUB}{function}"));
        let mut callers = self.modules.iter().filter(|other| other.symbols.contains_key(function));
        self.replaces_calls && has_stub(module) && (module.symbols[function].is_internal || callers.all(has_stub))
    }

    fn defines(&self, module: &Module, name: &str) -> bool {
        let is_shared = |module: &Module| module.symbols.get(name).is_some_and(|s| s.is_defined && !s.is_internal);
        module.symbols.get(name).is_some_and(|symbol| symbol.is_defined)
            || self.modules.iter().any(is_shared)
            || self.host.is_some_and(|host| host.provides(name))
    }

    /// Whether a linker would prefer another module's definition: a strong one, or else the first. The engine would not.
    fn is_overridden(&self, index: usize, name: &str) -> bool {
        let rank = |at: usize| {
            let symbol =
                self.modules[at].symbols.get(name).filter(|symbol| symbol.is_defined && !symbol.is_internal)?;
            Some((symbol.is_weak, at))
        };
        let own = rank(index).filter(|own| own.0 && self.target == Target::Engine);
        own.is_some() && (0..self.modules.len()).filter_map(rank).min() != own
    }

    /// Such a function must not take the place of the real one for the libraries that a replay loads.
    fn is_in_cpp_runtime(&self, name: &str) -> bool {
        let runtime = self.modules.last().filter(|module| module.symbols.contains_key(DESTROY_STATICS));
        let symbol = runtime.and_then(|module| module.symbols.get(name)).filter(|_| !name.starts_with("__surety_"));
        symbol.is_some_and(|symbol| symbol.is_defined && !symbol.is_internal && !symbol.line.contains(" comdat"))
    }

    /// Whether this is a variable of a known size that nothing defines.
    fn is_foreign(&self, module: &Module, name: &str) -> bool {
        let is_opaque = |ty: &str| module.lines.iter().any(|line| line.strip_prefix(ty) == Some(" = type opaque"));
        let variable = module.symbols.get(name).and_then(|symbol| symbol.variable);
        // A host has no entry of ours to make such a variable arbitrary, so there it stays unknown.
        self.host.is_none()
            && !CPP_LIBRARY_PREFIXES.iter().any(|start| name.starts_with(start))
            && !self.defines(module, name)
            && variable.is_some_and(|(ty, _)| !ty.starts_with("[0 x") && !is_opaque(ty))
    }

    /// Whether a replay must not call the function, since the engine cannot have walked it.
    fn is_unknown(&self, module: &Module, name: &str) -> bool {
        let Some(symbol) = module.symbols.get(name).filter(|symbol| symbol.variable.is_none()) else { return false };
        let is_float = |text: &&str| text.split(' ').any(|word| word == "double" || word == "float");
        let is_mathematical = is_float(&symbol.line)
            && symbol.parameters().first().is_some_and(is_float)
            && symbol.parameters().iter().all(is_float);
        let in_runtime = |name: &str| self.runtime.symbols.get(name).is_some_and(|symbol| symbol.is_defined);
        let is_known = name.strip_prefix("__surety_").is_some_and(|hook| !ENGINE_ONLY.contains(&hook))
            || name.starts_with("llvm.")
            || is_mathematical
            || in_runtime(name)
            || in_runtime(&format!("{MODEL}{name}"));
        self.target == Target::Native && !self.defines(module, name) && !is_known
    }
}
