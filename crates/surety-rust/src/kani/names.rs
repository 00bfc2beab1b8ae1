//! The paths of functions, as demangled symbols and rustc's messages spell them.

use std::collections::HashMap;
use surety_ir::{Program, Symbol};

const STANDARD_CRATES: [&str; 3] = ["std", "core", "alloc"];

/// The functions of a program by their demangled names. Crates may each have a copy of one.
pub(super) struct Functions(HashMap<String, Vec<Symbol>>);

impl Functions {
    pub fn of(program: &Program) -> Functions {
        let mut functions = HashMap::<_, Vec<_>>::new();
        for symbol in (0..program.symbol_count()).map(Symbol).filter(|&symbol| program.is_function(symbol)) {
            functions.entry(program.demangled(symbol)).or_default().push(symbol);
        }
        Functions(functions)
    }

    pub fn named(&self, name: &str) -> &[Symbol] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// Those of `names` that are instances of the function that rustc calls `path` within the crate `krate`.
///
/// rustc gives the path by which another crate's item is visible, and a symbol the one at which it is defined. So the
/// best likeness counts, and the error lists the functions that tie for it.
pub(super) fn instances_of<'n>(
    path: &str,
    krate: &str,
    dependencies: &[String],
    names: impl Iterator<Item = &'n str>,
) -> Result<Vec<&'n str>, Vec<String>> {
    let wanted = segments(path);
    let Some(last) = wanted.last() else { return Ok(Vec::new()) };
    let is_foreign = dependencies.iter().any(|dependency| dependency == wanted[0]);
    let rated = names
        .filter(|name| name.contains(last) && has_arguments_of(path, name))
        .filter(|name| has_trait_of(path, krate, dependencies, name))
        .filter_map(|name| Some((likeness(&wanted, krate, is_foreign, name)?, name)));
    let mut rated: Vec<_> = rated.collect();
    rated.sort();
    let best = rated.first().map(|(likeness, _)| *likeness);
    let found: Vec<_> = rated.iter().filter(|(likeness, _)| Some(*likeness) == best).map(|(_, name)| *name).collect();
    let mut functions: Vec<_> = found.iter().map(|name| segments(name).join("::")).collect();
    functions.sort();
    functions.dedup();
    if functions.len() > 1 { Err(functions) } else { Ok(found) }
}

/// Whether the instance has those generic arguments that the path spells out.
fn has_arguments_of(path: &str, name: &str) -> bool {
    let (mut wanted, found) = (generic_arguments(path), generic_arguments(name));
    wanted.retain(|argument| !argument.starts_with('\'') || argument.ends_with('\''));
    // rustc leaves out defaults, and then the lists do not line up.
    wanted.len() != found.len() || wanted.iter().zip(found).all(|(wanted, found)| may_be_type(wanted, found))
}

/// rustc and symbols differ in a type's modules, lifetimes and default arguments, and rustc may leave blanks.
fn may_be_type(wanted: &str, found: &str) -> bool {
    fn words(ty: &str) -> impl Iterator<Item = &str> {
        let paths = ty.split(|c: char| !c.is_alphanumeric() && !"_:'".contains(c));
        let names = paths.filter_map(|path| path.rsplit("::").next());
        names.filter(|name| !name.is_empty() && *name != "_" && !name.starts_with('\''))
    }
    fn outermost(ty: &str) -> Option<&str> {
        if ty.starts_with(['&', '*', '[', '(']) { ty.get(..1) } else { words(ty).next() }
    }
    let mut remaining = words(found);
    wanted == "_" || outermost(wanted) == outermost(found) && words(wanted).all(|word| remaining.any(|it| it == word))
}

/// A type may implement two traits of one name, or one trait at several arguments.
fn has_trait_of(path: &str, krate: &str, dependencies: &[String], name: &str) -> bool {
    fn implemented(path: &str) -> Option<&str> {
        let owner = split_outside_brackets(path, "::")[0].strip_prefix('<')?.strip_suffix('>')?;
        split_outside_brackets(owner, " as ").get(1).copied()
    }
    let (Some(wanted), Some(found)) = (implemented(path), implemented(name)) else { return true };
    let wanted_path = segments(wanted);
    let is_foreign = dependencies.iter().any(|dependency| wanted_path.first() == Some(&dependency.as_str()));
    likeness(&wanted_path, krate, is_foreign, found).is_some() && has_arguments_of(wanted, found)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    InOwnCrate,
    Equal,
    /// The definition lies in private modules below the visible path.
    Deeper,
    InSameCrate,
    /// A dependency shows an item of one of its own.
    Elsewhere,
}

fn likeness(wanted: &[&str], krate: &str, is_foreign: bool, name: &str) -> Option<Likeness> {
    let found = segments(name);
    // The type, the trait and the function's own name.
    let item = |path: &[&str]| {
        let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
        path[path.iter().position(is_type).unwrap_or(path.len() - 1)..].join("::")
    };
    let family = |name: &str| if STANDARD_CRATES.contains(&name) { "std".to_owned() } else { name.to_owned() };
    let ((first, rest), (wanted_first, wanted_rest)) = (found.split_first()?, wanted.split_first()?);
    if *first == krate && rest == wanted {
        return Some(Likeness::InOwnCrate);
    }
    if item(&found) != item(wanted) {
        return None;
    }
    if family(first) != family(wanted_first) {
        let is_third_party = is_foreign && *first != krate && family(first) != "std" && family(wanted_first) != "std";
        return is_third_party.then_some(Likeness::Elsewhere);
    }
    let mut remaining = rest.iter();
    Some(if rest == wanted_rest {
        Likeness::Equal
    } else if wanted_rest.iter().all(|segment| remaining.any(|other| other == segment)) {
        Likeness::Deeper
    } else if wanted.len() > 2 && family(first) == "std" && !item(wanted).contains("::") {
        // std has many free functions of one name, and keeps each below the module that shows it.
        return None;
    } else {
        Likeness::InSameCrate
    })
}

/// A path without generic arguments. A method's starts with that of its type, and then has its trait's name.
pub(super) fn segments(path: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for (index, piece) in split_outside_brackets(path.trim(), "::").into_iter().enumerate() {
        match piece.strip_prefix('<').and_then(|piece| piece.strip_suffix('>')) {
            Some(inner) if index == 0 || inner.starts_with("impl ") => found = owner(inner),
            Some(_) => {}
            None if piece.starts_with('[') => found.push("slice"),
            None => found.extend(piece.split('<').next().map(str::trim).filter(|name| !name.is_empty())),
        }
    }
    found
}

/// The segments of `Type`, `Type as Trait`, `impl Type` or `impl Trait for Type`.
fn owner(text: &str) -> Vec<&str> {
    let text = text.strip_prefix("impl ").unwrap_or(text);
    let (ty, implemented) =
        match (&split_outside_brackets(text, " as ")[..], &split_outside_brackets(text, " for ")[..]) {
            (&[ty, implemented], _) | (_, &[implemented, ty]) => (ty, segments(implemented).pop()),
            _ => (text, None),
        };
    segments(ty).into_iter().chain(implemented).collect()
}

/// The generic arguments of an instance: those of its type, and then its own.
pub(super) fn generic_arguments(name: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    for (index, piece) in split_outside_brackets(name, "::").into_iter().enumerate() {
        let bracketed = piece.strip_suffix('>').and_then(|piece| piece.split_once('<'));
        match (bracketed, piece.strip_prefix('[').and_then(|piece| piece.strip_suffix(']'))) {
            (_, Some(element)) => arguments.push(element),
            (Some(("", owner)), _) if index == 0 || owner.starts_with("impl ") => {
                let owner = owner.trim_start_matches("impl ");
                arguments = generic_arguments(split_outside_brackets(owner, " as ")[0])
            }
            (Some((_, list)), _) => arguments.extend(split_outside_brackets(list, ", ")),
            (None, None) => {}
        }
    }
    arguments
}

/// Whether the function belongs to std, as do the methods of primitive types.
pub(super) fn is_standard(name: &str) -> bool {
    let path = segments(name);
    path.first().is_some_and(|first| STANDARD_CRATES.contains(first)) || name.starts_with('<') && path.len() == 2
}

/// The function itself, given the name of the shim through which it is called by pointer.
pub(super) fn without_shim(name: &str) -> &str {
    name.rsplit_once("::{shim:").filter(|(_, rest)| !rest.contains(['>', ':'])).map_or(name, |(function, _)| function)
}

/// The function that a closure is written in.
pub(super) fn without_closures(mut name: &str) -> &str {
    while let Some((outer, _)) = name.rsplit_once("::{closure#").filter(|(_, rest)| !rest.contains(['>', ':'])) {
        name = outer;
    }
    name
}

pub(super) fn split_outside_brackets<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (index, character) in text.char_indices() {
        match character {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if text[..index].ends_with('-') => {}
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && index >= start && text[index..].starts_with(separator) => {
                pieces.push(text[start..index].trim());
                start = index + separator.len();
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_visible_path_finds_the_instances_of_its_definition() {
        let names = [
            "<std::sync::once_lock::OnceLock<u8>>::get_or_init::<app::f::{closure#0}>",
            "<core::cell::once::OnceCell<u8>>::get_or_init::<fn() -> u8>",
            "core::mem::swap::<u8>",
            "core::mem::swap::<u8>::{closure#0}",
            "<[u8]>::swap",
            "app::util::swap::<u8>",
            "<app::Id as core::fmt::Debug>::fmt",
            "<app::Id as core::fmt::Display>::fmt",
            "inner::pick::<u8>",
        ];
        for (path, expected) in [
            ("std::sync::OnceLock::<_>::get_or_init::<_>", Some(0)),
            ("std::mem::swap::<_>", Some(2)),
            ("std::ptr::swap::<_>", None),
            ("core::slice::<impl [_]>::swap", Some(4)),
            ("util::swap::<_>", Some(5)),
            ("swap::<_>", None),
            ("facade::pick::<_>", Some(8)),
            ("module::pick::<_>", None),
            ("<Id as std::fmt::Display>::fmt", Some(7)),
        ] {
            let expected: Vec<_> = expected.map(|index| names[index]).into_iter().collect();
            assert_eq!(instances_of(path, "app", &["facade".into()], names.into_iter()), Ok(expected), "{path}");
        }
        assert!(instances_of("dep::f::<_>", "app", &[], ["dep::a::f::<u8>", "dep::b::f::<u8>"].into_iter()).is_err());
    }

    #[test]
    fn spelt_arguments_and_traits_narrow_the_instances() {
        let names = [
            "<app::W<u8>>::get",
            "<app::W<alloc::vec::Vec<u8, alloc::alloc::Global>>>::get",
            "<app::W<&u8>>::get",
            "<app::W<u8> as core::convert::From<u8>>::from",
            "<app::W<u8> as core::convert::From<i8>>::from",
            "<app::W<u8> as core::fmt::Write>::write_fmt",
            "<app::W<u8> as std::io::Write>::write_fmt",
        ];
        for (path, expected) in [
            ("W::<u8>::get", 0),
            ("inner::<impl W<u8>>::get", 0),
            ("W::<'_, std::vec::Vec<_>>::get", 1),
            ("W::<&'static u8>::get", 2),
            ("<W<_> as std::convert::From<i8>>::from", 4),
            ("<W<_> as std::fmt::Write>::write_fmt", 5),
            ("<W<_> as std::io::Write>::write_fmt", 6),
        ] {
            assert_eq!(instances_of(path, "app", &[], names.into_iter()), Ok(vec![names[expected]]), "{path}");
        }
    }

    #[test]
    fn arguments_come_from_the_type_and_then_the_function() {
        assert_eq!(
            generic_arguments("<a::M<u8, (u8, i8)> as b::T<i8>>::f::<fn(u8) -> u8, 3>"),
            ["u8", "(u8, i8)", "fn(u8) -> u8", "3"]
        );
        assert_eq!(generic_arguments("<[a::B<u8>]>::sort"), ["a::B<u8>"]);
    }
}
