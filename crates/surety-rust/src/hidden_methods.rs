//! Keeps std's methods from standing in for those of a `no_std` crate.
//!
//! Harnesses need std, and linking it gives floats, slices and `str` more inherent methods. Those win over a trait's
//! method of the same name, so `x.floor()` would call code that the crate never calls. Such a call is sent to a
//! function with no definition, which leaves whatever reaches it undecided.

use crate::generate::MODULE;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Each crate that adds inherent methods to the primitives, and a module that does so.
const ADDING: [(&str, &str); 4] = [("std", "f32"), ("std", "f64"), ("alloc", "slice"), ("alloc", "str")];

/// Redirects the calls from `krate` to the methods of those crates that are not among the files it `loads` by itself.
pub(crate) fn redirect(ir: &str, krate: &str, loads: &[PathBuf]) -> String {
    let is_loaded = |name: &str| {
        let prefix = format!("lib{name}-");
        loads.iter().filter_map(|path| path.file_name()?.to_str()).any(|file| file.starts_with(&prefix))
    };
    let (mut redirected, mut missing) = (String::with_capacity(ir.len()), BTreeSet::new());
    let mut is_own = false;
    for line in ir.split_inclusive('\n') {
        let mut line = std::borrow::Cow::from(line);
        if line.starts_with("define ") {
            is_own = symbols(&line).next().is_none_or(|symbol| is_written_in(symbol, krate));
        } else if line.starts_with('}') {
            is_own = false;
        } else if is_own {
            let added = symbols(&line).find(|symbol| added_by(symbol).is_some_and(|name| !is_loaded(name)));
            if let Some(symbol) = added {
                let name = format!("\"the crate's own {}, hidden by that of std\"", method_name(symbol));
                line = line.replace(&format!("@{symbol}"), &format!("@{name}")).into();
                missing.insert(name);
            }
        }
        redirected += &line;
    }
    redirected.extend(missing.iter().map(|name| format!("declare void @{name}()\n")));
    redirected
}

/// Whether any code mentions a method that [`redirect`] might take away.
pub(crate) fn are_mentioned(ir: &str) -> bool {
    symbols(ir).any(|symbol| added_by(symbol).is_some())
}

fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let is_end = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    text.split('@').skip(1).filter_map(move |rest| rest.split(is_end).next())
}

/// The crate that adds it, if a mangled name is that of an inherent method in one of [`ADDING`].
fn added_by(symbol: &str) -> Option<&'static str> {
    let path = symbol.strip_prefix("_R")?.trim_start_matches('I').strip_prefix("NvM")?;
    let rest = from_crate_name(path)?;
    let is_there =
        |(name, module): &&(&str, &str)| rest.starts_with(&format!("{}{name}{}{module}", name.len(), module.len()));
    ADDING.iter().find(is_there).map(|(name, _)| *name)
}

/// Whether a function's body may be the crate's own. The compiler's shims, as for `.map(f64::floor)`, count too.
fn is_written_in(symbol: &str, krate: &str) -> bool {
    let Some(path) = symbol.strip_prefix("_R") else { return !symbol.starts_with("__surety") };
    let is_home = from_crate_name(path).is_some_and(|rest| {
        rest.strip_prefix(&krate.len().to_string())
            .is_some_and(|rest| rest.starts_with(krate) || rest[1..].starts_with(krate))
    });
    let is_provided = path.trim_start_matches(['I', 'N', 'C', 'v']).starts_with('Y');
    (is_home || is_provided) && !symbol.contains(MODULE)
}

/// A mangled path from the name of the first crate in it.
fn from_crate_name(path: &str) -> Option<&str> {
    Some(path.split_once("Cs")?.1.split_once('_')?.1)
}

fn method_name(symbol: &str) -> String {
    let name = format!("{:#}", rustc_demangle::demangle(symbol));
    name.split("::<").next().unwrap_or(&name).rsplit("::").next().unwrap_or(&name).to_owned()
}
