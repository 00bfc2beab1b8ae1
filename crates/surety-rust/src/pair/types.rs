//! What the conventions need to know of a type.

use crate::generics::normalise;
use crate::model::{Bound, Crate, Kind, Name, SCALARS, Ty, Variant, last_segment};
use std::collections::HashSet;
use std::ffi::{c_char, c_long};

/// The names of C's types in `std::ffi` and `libc`.
const C_NAMES: [(&str, &str); 17] = [
    ("c_char", if c_char::MIN == 0 { "u8" } else { "i8" }),
    ("c_schar", "i8"),
    ("c_uchar", "u8"),
    ("c_short", "i16"),
    ("c_ushort", "u16"),
    ("c_int", "i32"),
    ("c_uint", "u32"),
    ("c_long", if c_long::BITS == 64 { "i64" } else { "i32" }),
    ("c_ulong", if c_long::BITS == 64 { "u64" } else { "u32" }),
    ("c_longlong", "i64"),
    ("c_ulonglong", "u64"),
    ("c_float", "f32"),
    ("c_double", "f64"),
    ("size_t", "usize"),
    ("ssize_t", "isize"),
    ("uintptr_t", "usize"),
    ("ptrdiff_t", "isize"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    Integer { bits: u32, is_signed: bool },
    Float { bits: u32 },
    Bool,
    Char,
}

impl Scalar {
    pub fn of(ty: &Ty) -> Option<Scalar> {
        let name = primitive(ty)?;
        let bits = name[1..].parse().unwrap_or(usize::BITS);
        Some(match name {
            "bool" => Scalar::Bool,
            "char" => Scalar::Char,
            "f32" | "f64" => Scalar::Float { bits },
            _ => Scalar::Integer { bits, is_signed: name.starts_with('i') },
        })
    }

    /// Whether every bit pattern of one is a value of the other.
    pub fn has_bits_of(self, other: Scalar) -> bool {
        match (self, other) {
            (Scalar::Integer { bits, .. }, Scalar::Integer { bits: others, .. }) => bits == others,
            _ => self == other,
        }
    }
}

/// The name of the primitive that a type is, under whatever alias.
pub(super) fn primitive(ty: &Ty) -> Option<&'static str> {
    match ty {
        Ty::Primitive(name) => SCALARS.contains(name).then_some(name),
        _ => C_NAMES.iter().find(|entry| Some(entry.0) == c_name(ty)).map(|entry| entry.1),
    }
}

pub(super) fn is_integer(ty: &Ty) -> bool {
    matches!(Scalar::of(ty), Some(Scalar::Integer { .. }))
}

pub(super) fn is_byte(ty: &Ty) -> bool {
    matches!(Scalar::of(ty), Some(Scalar::Integer { bits: 8, .. }))
}

pub(super) fn is_c_char(ty: &Ty) -> bool {
    c_name(ty) == Some("c_char")
}

pub(super) fn is_void(ty: &Ty) -> bool {
    c_name(ty) == Some("c_void")
}

pub(super) fn is_std(ty: &Ty, paths: &[&str]) -> bool {
    ty.as_std().is_some_and(|(path, _)| paths.contains(&path))
}

/// The `T` of an `Option<T>`.
pub(super) fn optional(ty: &Ty) -> Option<&Ty> {
    if let Some(("option::Option", [inner])) = ty.as_std() { Some(inner) } else { None }
}

/// Whether it is a string of any kind, or a reference to one.
pub(super) fn is_text(ty: &Ty) -> bool {
    *ty.referent() == Ty::STR || is_std(ty.referent(), &["string::String", "ffi::CStr", "ffi::CString"])
}

/// The elements of a slice or a `Vec`, or of a reference to one.
pub(super) fn elements(ty: &Ty) -> Option<&Ty> {
    match (ty.referent(), ty.referent().as_std()) {
        (Ty::Slice(element), _) => Some(element),
        (_, Some(("vec::Vec", [element]))) => Some(element),
        _ => None,
    }
}

/// The length of an array, if it is written as a number.
pub(super) fn array_length(ty: &Ty) -> Option<u64> {
    let Ty::Array(_, length) = ty else { return None };
    if let Ty::Constant(text, _) = &**length { text.parse().ok() } else { None }
}

pub(super) fn is_reference(ty: &Ty) -> bool {
    matches!(ty, Ty::Reference { .. })
}

pub(super) fn is_mutable_reference(ty: &Ty) -> bool {
    matches!(ty, Ty::Reference { is_mutable: true, .. })
}

pub(super) fn reference(is_mutable: bool, to: Ty) -> Ty {
    Ty::Reference { is_mutable, to: Box::new(to) }
}

/// Whether a type means the same in any crate.
pub(super) fn is_portable(ty: &Ty) -> bool {
    ty.definitions().next().is_none()
}

/// The variants of an enum that has no fields.
pub(super) fn plain_variants<'k>(krate: &'k Crate, ty: &Ty) -> Option<&'k [Variant]> {
    let Kind::Enum(variants) = &krate[ty.as_local()?.0].kind else { return None };
    variants.iter().all(|variant| variant.fields.is_empty()).then_some(variants)
}

/// The type, and those of all that a value of it holds.
pub(super) fn contents(krate: &Crate, ty: &Ty) -> Vec<Ty> {
    let (mut all, mut pending, mut seen) = (Vec::new(), vec![ty.clone()], HashSet::new());
    while let Some(ty) = pending.pop() {
        let ty = normalise(krate, &ty);
        for inner in ty.walk() {
            if inner.as_local().is_some_and(|(definition, _)| seen.insert(definition)) {
                pending.extend(krate.field_types(inner));
            }
            all.push(inner.clone());
        }
    }
    all
}

/// The contents, and those of each type that a `dyn Trait` among them may be.
fn possible_contents(krate: &Crate, ty: &Ty) -> Vec<Ty> {
    let (mut all, mut traits, mut next) = (contents(krate, ty), HashSet::new(), 0);
    while let Some(ty) = all.get(next).cloned() {
        next += 1;
        let Ty::Dynamic(bounds) = ty else { continue };
        for bound in bounds.iter().filter(|bound| traits.insert(bound.name.clone())) {
            all.extend(krate.implementations_of(&bound.name).flat_map(|it| contents(krate, &it.self_type)));
        }
    }
    all
}

/// Whether a function that is given such a value can change something that its caller can see.
pub(super) fn lends_memory(krate: &Crate, ty: &Ty) -> bool {
    let all = possible_contents(krate, ty);
    let is_shared =
        all.iter().any(|ty| is_reference(ty) || is_std(ty, &["rc::Rc", "sync::Arc", "borrow::Cow", "slice::Iter"]));
    all.iter().any(|ty| is_mutable_reference(ty) || is_shared && is_cell(ty) || ty.dynamic_bounds().any(is_sink))
}

/// A type within such a value that may lend memory, though that cannot be told from here.
pub(super) fn opaque_part(krate: &Crate, ty: &Ty) -> Option<Ty> {
    possible_contents(krate, ty).into_iter().find(|ty| match ty {
        Ty::Pointer { .. } | Ty::Other(_) => true,
        Ty::Named(name @ Name::External(_), _) => {
            primitive(ty).is_none() && name.in_std().is_none_or(|path| path == "ptr::NonNull")
        }
        _ => false,
    })
}

/// Whether the trait is for handing output on.
pub(super) fn is_sink(bound: &Bound) -> bool {
    matches!(bound.name.in_std(), Some("io::Write" | "fmt::Write" | "hash::Hasher" | "iter::Extend"))
}

/// Whether such a value holds a closure, whose calls its owner could see.
pub(super) fn calls_back(krate: &Crate, ty: &Ty) -> bool {
    let is_call = |bound: &Bound| matches!(bound.name.in_std(), Some("ops::Fn" | "ops::FnMut" | "ops::FnOnce"));
    contents(krate, ty).iter().any(|ty| matches!(ty, Ty::Dynamic(bounds) if bounds.iter().any(is_call)))
}

/// Whether it can be changed through a shared reference.
pub(super) fn is_cell(ty: &Ty) -> bool {
    ty.as_std().is_some_and(|(path, _)| path.starts_with("cell::") || path.starts_with("sync::") && path != "sync::Arc")
}

/// Whether a bitwise copy of such a value can still be read once the value has been dropped.
pub(super) fn outlives_its_drop(krate: &Crate, ty: &Ty) -> bool {
    match ty {
        Ty::Reference { .. } | Ty::Primitive(_) => true,
        Ty::Array(element, _) => outlives_its_drop(krate, element),
        Ty::Tuple(types) => types.iter().all(|ty| outlives_its_drop(krate, ty)),
        Ty::Named(Name::Local(_), _) => krate.field_types(ty).iter().all(|ty| outlives_its_drop(krate, ty)),
        _ => optional(ty).map_or(primitive(ty).is_some(), |inner| outlives_its_drop(krate, inner)),
    }
}

fn c_name(ty: &Ty) -> Option<&str> {
    let Ty::Named(Name::External(path), _) = ty else { return None };
    (path.starts_with("std::ffi::") || path.starts_with("libc::")).then(|| last_segment(path))
}
