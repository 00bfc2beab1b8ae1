//! Joins the LLVM text of a side's files to the runtime, or cuts it down for a native build.

use std::collections::{HashMap, HashSet};

use super::shims::{PREFIX, STAND_IN};
use crate::instrument::text;

/// The functions that go to the runtime's model of that name. Those that read or write the world outside have none
/// here, since two sides could differ in that and not be seen to.
const MODELLED: [&str; 9] = ["malloc", "calloc", "realloc", "free", "strdup", "strndup", "abs", "labs", "llabs"];
const MODEL: &str = "__surety_model_";
/// The ways in which an assertion fails, which all count as a panic does.
const ABORTING: [&str; 4] =
    ["__assert_fail", "__assert_rtn", "_ZSt21__glibcxx_assert_failPKciS0_S0_", "_ZSt9terminatev"];

/// A function or a variable.
pub(super) struct Definition<'t> {
    pub name: &'t str,
    pub text: &'t str,
}

/// Those that only set up C++'s standard streams are of no account, since a use of the streams has no model.
pub(super) fn has_constructors(modules: &[String]) -> bool {
    let does_work = |module: &String| {
        let pieces = pieces(module);
        let Some(list) = pieces.iter().find(|piece| piece.name == "llvm.global_ctors") else { return false };
        let reached = reached(std::slice::from_ref(&pieces), mentions(list.text).skip(1).collect());
        let is_machinery = |name: &str| name.starts_with("_GLOBAL__") || name.starts_with("__cxx_global_var_init");
        let is_of_streams = |name: &str| name.contains("ios_base4Init") || name.ends_with("__ioinit");
        let is_of_exit = |name: &str| name == "__cxa_atexit" || name == "__dso_handle";
        reached.into_iter().any(|name| !(is_machinery(name) || is_of_streams(name) || is_of_exit(name)))
    };
    modules.iter().any(|module| module.contains("@llvm.global_ctors") && does_work(module))
}

/// The library would call such an operator in place of its own. Those in headers only place an object.
pub(super) fn replaces_allocation(modules: &[String]) -> bool {
    let is_operator = |piece: &Definition| {
        ["_Znw", "_Zna", "_Zdl", "_Zda"].iter().any(|start| piece.name.starts_with(start))
            && piece.text.starts_with("define ")
            && !["_ZnwmPv", "_ZnamPv", "_ZdlPvS_", "_ZdaPvS_"].contains(&piece.name)
    };
    modules.iter().any(|module| pieces(module).iter().any(is_operator))
}

pub(super) fn for_engine(modules: &[String]) -> Vec<String> {
    let mut modules =
        prune(modules, &|name, is_defined| (!is_defined && is_modelled(name)).then(|| format!("{MODEL}{name}")));
    for module in &mut modules {
        for name in ABORTING.iter().filter(|name| module.contains(&format!("@{name}("))).collect::<Vec<_>>() {
            let Some(declaration) = declaration(module, name).map(str::to_owned) else { continue };
            let signature = declaration["declare ".len()..].split_inclusive(')').next().unwrap_or_default();
            let signature = numbered(signature);
            *module = module.replace(
                &declaration,
                &format!("define internal {signature} {{\nstart:\n  call void @abort()\n  unreachable\n}}"),
            );
            if !module.lines().any(|line| !line.starts_with(' ') && line.contains(" @abort(")) {
                *module += "declare void @abort()\n";
            }
        }
    }
    modules
}

/// Every name is changed, so that the side's own `main` or `strlen` takes the place of nobody else's.
pub(super) fn for_native(modules: &[String]) -> Vec<String> {
    prune(modules, &|name, is_defined| {
        (is_defined
            && !name.starts_with(PREFIX)
            && name.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic()))
        .then(|| format!("side.{name}"))
    })
}

/// The runtime with its other models hidden, since the engine finds a model by the name of a missing function.
pub(super) fn without_surroundings(runtime: &str) -> String {
    let hide =
        |name: &str| name.strip_prefix(MODEL).filter(|it| !is_modelled(it)).map(|it| format!("__surety_hidden_{it}"));
    runtime.lines().map(|line| text::rename(line, '@', hide) + "\n").collect()
}

/// The C++ runtime with the models of what it calls. Its hash tables are hidden, since their order is not the real one.
pub(super) fn cpp_for_engine(runtime: &str) -> String {
    let new_name = |name: &str| match () {
        () if name.contains("_Prime_rehash_policy") => Some(format!("__surety_hidden_{name}")),
        () => is_modelled(name).then(|| format!("{MODEL}{name}")),
    };
    runtime.lines().map(|line| text::rename(line, '@', new_name) + "\n").collect()
}

/// Sends every use of a seam to its stand-in.
pub(super) fn cut_seams(module: String, seams: &[String]) -> String {
    let is_cut = |seam: &&String| module.contains(&format!("@{STAND_IN}{seam}("));
    let seams: HashSet<&str> = seams.iter().filter(is_cut).map(String::as_str).collect();
    if seams.is_empty() {
        return module;
    }
    let stand_in = |name: &str| seams.contains(name).then(|| format!("{STAND_IN}{name}"));
    let kept = pieces(&module).into_iter().filter(|piece| !seams.contains(piece.name));
    kept.flat_map(|piece| piece.text.lines()).map(|line| text::rename(line, '@', stand_in) + "\n").collect()
}

/// The line that declares a function which the module does not define.
pub(super) fn declaration<'t>(module: &'t str, name: &str) -> Option<&'t str> {
    module.lines().find(|line| line.starts_with("declare ") && line.contains(&format!("@{name}(")))
}

fn is_modelled(name: &str) -> bool {
    MODELLED.contains(&name) || name.starts_with("__ubsan_handle_")
}

/// A signature with a name for each parameter.
fn numbered(signature: &str) -> String {
    let (head, parameters) = signature.split_once('(').unwrap_or((signature, ""));
    // Newer versions of clang start a declaration with its debug information.
    let head: Vec<&str> = head.split(' ').filter(|word| !word.starts_with('!') && *word != "dso_local").collect();
    let named =
        text::split(parameters).into_iter().enumerate().map(|(index, parameter)| format!("{parameter} %p{index}"));
    format!("{}({})", head.join(" "), named.collect::<Vec<_>>().join(", "))
}

/// Keeps what the shims lead to. `new_name` is told whether some file defines the name.
fn prune(modules: &[String], new_name: &dyn Fn(&str, bool) -> Option<String>) -> Vec<String> {
    let modules: Vec<Vec<Definition>> = modules.iter().map(|module| pieces(module)).collect();
    let all = || modules.iter().flatten();
    let kept = reached(&modules, all().map(|piece| piece.name).filter(|name| name.starts_with(PREFIX)).collect());
    let is_declaration = |piece: &Definition| {
        let head = piece.text.lines().next().unwrap_or_default();
        head.starts_with("declare ") || head.contains(" = external ") || head.contains(" available_externally ")
    };
    let is_kept = |piece: &&Definition| piece.name.is_empty() || kept.contains(piece.name);
    let defined: HashSet<&str> =
        all().filter(is_kept).filter(|piece| !is_declaration(piece)).map(|piece| piece.name).collect();
    let write = |pieces: &Vec<Definition>| {
        let mut module = String::new();
        for piece in pieces.iter().filter(is_kept) {
            if !piece.name.is_empty() {
                // A group has the name of its symbol, and is not needed where all the code is linked at once.
                let text = piece.text.replace(", comdat,", ",").replace(" comdat ", " ");
                let lines =
                    text.lines().map(|line| text::rename(line, '@', |name| new_name(name, defined.contains(name))));
                lines.for_each(|line| module.extend([&line, "\n"]));
            } else if !(piece.text.starts_with('!') && piece.text.contains("ptr @")
                || piece.text.starts_with("!llvm.asan"))
            {
                module += piece.text;
            }
        }
        module
    };
    modules.iter().map(write).collect()
}

fn reached<'t>(modules: &[Vec<Definition<'t>>], mut pending: Vec<&'t str>) -> HashSet<&'t str> {
    let mut texts = HashMap::<&str, Vec<&str>>::new();
    for piece in modules.iter().flatten().filter(|piece| !piece.name.is_empty()) {
        texts.entry(piece.name).or_default().push(piece.text);
    }
    let mut seen = HashSet::new();
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            pending.extend(texts.get(name).into_iter().flatten().flat_map(|text| mentions(text)));
        }
    }
    seen
}

fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text::names(text, '@').map(|name| &text[name.start + 1..name.end])
}

/// The module's definitions and declarations. Each other line is a piece with no name.
pub(super) fn pieces(mut module: &str) -> Vec<Definition<'_>> {
    let mut pieces = Vec::new();
    while !module.is_empty() {
        let ending = if module.starts_with("define ") { "\n}\n" } else { "\n" };
        let (text, rest) = module.split_at(module.find(ending).map_or(module.len(), |at| at + ending.len()));
        let is_named = ["define ", "declare ", "@"].iter().any(|start| text.starts_with(start));
        pieces.push(Definition { name: if is_named { mentions(text).next().unwrap_or_default() } else { "" }, text });
        module = rest;
    }
    pieces
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_declaration_with_debug_information_becomes_a_definition() {
        let signature = "!dbg !281 dso_local void @__assert_fail(ptr noundef, i32)";
        assert_eq!(super::numbered(signature), "void @__assert_fail(ptr noundef %p0, i32 %p1)");
    }
}
