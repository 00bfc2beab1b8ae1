//! Generic stubs. Each instance of the original needs an instance of the stub, which only more source can bring about.

use super::names::{Functions, generic_arguments, without_shim};

/// How many of a path's modules a spelling keeps. A type is often defined in a private module and shown further up.
const KEPT_MODULES: [usize; 4] = [usize::MAX, 2, 1, 0];
/// Of a stub that takes an `impl Trait`.
const MOST_PARAMETERS: usize = 4;

/// Ways to write the generic function `stub` at the arguments of `instance`, within the crate `krate`.
///
/// A second try has many more.
pub(super) fn spellings(
    stub: &str,
    instance: &str,
    krate: &str,
    functions: &Functions,
    is_second_try: bool,
) -> Vec<String> {
    let arguments = generic_arguments(instance);
    let mut spellings = Vec::new();
    for kept in KEPT_MODULES {
        let spell_argument = |&argument: &&str| match functions.named(argument) {
            [] => spell(argument, krate, kept),
            _ => Some(format!("__kani::internal::Closure<{}, _, _>", identity(argument))),
        };
        let spelt: Option<Vec<_>> = arguments.iter().map(spell_argument).collect();
        let Some(spelt) = spelt else { return Vec::new() };
        spellings.push(format!("{stub}::<{}>", spelt.join(", ")));
        // A method's type may take the first few.
        if let Some((ty, method)) = stub.rsplit_once("::").filter(|(ty, _)| is_type(ty)) {
            let split = |at| format!("{ty}::<{}>::{method}::<{}>", spelt[..at].join(", "), spelt[at..].join(", "));
            spellings.extend((1..=spelt.len()).map(split));
        }
        spellings.extend(with_unnamed_argument(stub, &spelt).into_iter().filter(|_| is_second_try));
    }
    spellings.sort();
    spellings.dedup();
    spellings
}

/// The last argument may be that of an `impl Trait`, which only a parameter's type can give. Its place is not known.
fn with_unnamed_argument(stub: &str, arguments: &[String]) -> Vec<String> {
    let Some((last, named)) = arguments.split_last() else { return Vec::new() };
    let mut spellings = Vec::new();
    for (count, place) in (1..=MOST_PARAMETERS).flat_map(|count| (0..count).map(move |place| (count, place))) {
        for borrow in ["", "&", "&mut "] {
            let mut parameters = vec!["_".to_owned(); count];
            parameters[place] = format!("{borrow}{last}");
            spellings.push(format!("{stub}::<{}> as unsafe fn({}) -> _", named.join(", "), parameters.join(", ")));
        }
    }
    spellings
}

/// Whether an instance of a stub has the arguments of the original's. A shortened path may have found another type.
///
/// If so, it gives each stand-in among them with the closure or function that it stands for.
pub(super) fn stand_ins<'n>(original: &'n str, stub: &'n str) -> Option<Vec<(&'n str, &'n str)>> {
    let (wanted, found) = (generic_arguments(original), generic_arguments(without_shim(stub)));
    let is_as_long = wanted.len() == found.len();
    let different: Vec<_> = found.into_iter().zip(wanted).filter(|(found, wanted)| found != wanted).collect();
    let stands_in = |(found, wanted): &(&str, &str)| {
        found.starts_with("kani::") && found.contains(&format!("::Closure<{}, ", identity(wanted)))
    };
    (is_as_long && different.iter().all(stands_in)).then_some(different)
}

fn identity(function: &str) -> u64 {
    blake3::hash(function.as_bytes()).as_bytes()[..8].iter().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

fn is_type(path: &str) -> bool {
    path.rsplit("::").next().is_some_and(|last| last.trim().starts_with(char::is_uppercase))
}

/// A type from a symbol's name as source, unless it has none.
fn spell(ty: &str, krate: &str, kept: usize) -> Option<String> {
    if ty.contains('{') {
        return None;
    }
    // The allocator is a default, which stable code may not name.
    let ty = ty.replace(", alloc::alloc::Global>", ">");
    let is_in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let respell = |piece: &str| {
        let path = piece.trim_end_matches(|c| !is_in_path(c));
        spell_path(path, krate, kept) + &piece[path.len()..]
    };
    Some(ty.split_inclusive(|c| !is_in_path(c)).map(respell).collect())
}

fn spell_path(path: &str, krate: &str, kept: usize) -> String {
    let segments: Vec<_> = path.split("::").collect();
    let [first, modules @ .., name] = &segments[..] else { return path.to_owned() };
    let (root, kept) = match *first {
        "std" | "core" | "alloc" => ("__kani::internal::std", if kept == 2 { 2 } else { 1 }),
        _ if *first == krate => ("crate", kept),
        other => (other, kept),
    };
    [&[root], &modules[..kept.min(modules.len())], &[*name]].concat().join("::")
}
