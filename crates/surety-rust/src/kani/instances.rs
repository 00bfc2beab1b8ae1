//! Generic stubs. Each instance of the original needs an instance of the stub, which only more source can bring about.

use super::names::generic_arguments;

/// How many of a path's modules a spelling keeps. A type is often defined in a private module and shown further up.
const KEPT_MODULES: [usize; 4] = [usize::MAX, 2, 1, 0];

/// Ways to write the generic function `stub` at the arguments of `instance`, within the crate `krate`.
pub(super) fn spellings(stub: &str, instance: &str, krate: &str) -> Vec<String> {
    let arguments = generic_arguments(instance);
    let mut spellings = Vec::new();
    for kept in KEPT_MODULES {
        let spelt: Option<Vec<_>> = arguments.iter().map(|argument| spell(argument, krate, kept)).collect();
        let Some(spelt) = spelt else { return Vec::new() };
        spellings.push(format!("{stub}::<{}>", spelt.join(", ")));
        // A method's type may take the first few.
        if let Some((ty, method)) = stub.rsplit_once("::").filter(|(ty, _)| is_type(ty)) {
            let split = |at| format!("{ty}::<{}>::{method}::<{}>", spelt[..at].join(", "), spelt[at..].join(", "));
            spellings.extend((1..=spelt.len()).map(split));
        }
    }
    spellings.sort();
    spellings.dedup();
    spellings
}

/// Whether an instance of a stub has the arguments of the original's. A shortened path may have found another type.
pub(super) fn agree(original: &str, stub: &str) -> bool {
    generic_arguments(original) == generic_arguments(super::names::without_shim(stub))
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
