//! Types and bounds, with their names resolved and their lifetimes left out.

use super::DefinitionId;
use std::collections::BTreeMap;

/// The runtime tags a primitive by its place here. The integers come first.
pub(crate) const SCALARS: [&str; 16] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32", "f64", "bool",
    "char",
];

/// What generic parameters stand for. A value may mention other parameters.
pub(crate) type Substitution = BTreeMap<String, Ty>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Ty {
    /// One of [`SCALARS`], `str` or `!`.
    Primitive(&'static str),
    Named(Name, Vec<Ty>),
    Reference {
        is_mutable: bool,
        to: Box<Ty>,
    },
    Pointer {
        is_mutable: bool,
        to: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, Box<Ty>),
    Tuple(Vec<Ty>),
    Parameter(String),
    /// A constant argument or an array's length. `#0` in the text stands for the first of the paths, and so on.
    Constant(String, Vec<Ty>),
    Dynamic(Vec<Bound>),
    /// An associated type. The trait is known only where it is written.
    Projection {
        of: Box<Ty>,
        through: Option<Box<Bound>>,
        name: String,
    },
    /// A type that nothing here can make, such as a function pointer, as it is written.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Name {
    Local(DefinitionId),
    /// A path that starts with a crate's name. Those of `core` and `alloc` start with `std`.
    External(String),
}

/// A trait with its arguments. `Fn(A) -> R` is `Fn<(A,), Output = R>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bound {
    pub(crate) name: Name,
    pub(crate) arguments: Vec<Ty>,
    pub(crate) bindings: Vec<(String, Ty)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Generics {
    pub(crate) parameters: Vec<GenericParameter>,
    /// `Sized` is among these wherever it is implied.
    pub(crate) predicates: Vec<(Ty, Bound)>,
}

#[derive(Clone, Debug)]
pub(crate) struct GenericParameter {
    /// That of an `impl Trait` is its text, and so starts with `impl `.
    pub(crate) name: String,
    /// The type of a constant parameter.
    pub(crate) constant: Option<Ty>,
}

impl Ty {
    pub(crate) const UNIT: Ty = Ty::Tuple(Vec::new());
    pub(crate) const STR: Ty = Ty::Primitive("str");
    pub(crate) const U8: Ty = Ty::Primitive("u8");

    /// A type of std, by its path after `std::`.
    pub(crate) fn std(path: &str, arguments: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::Named(Name::std(path), arguments.into_iter().collect())
    }

    pub(crate) fn string() -> Ty {
        Ty::std("string::String", [])
    }

    /// The path of a definition alone, for spelling.
    pub(crate) fn path_of(definition: DefinitionId) -> Ty {
        Ty::Named(Name::Local(definition), Vec::new())
    }

    pub(crate) fn shared(self) -> Ty {
        Ty::Reference { is_mutable: false, to: Box::new(self) }
    }

    pub(crate) fn mutable(self) -> Ty {
        Ty::Reference { is_mutable: true, to: Box::new(self) }
    }

    pub(crate) fn slice(self) -> Ty {
        Ty::Slice(Box::new(self))
    }

    pub(crate) fn vec(self) -> Ty {
        Ty::std("vec::Vec", [self])
    }

    /// The path after `std::` and the arguments, if this is a type of std.
    pub(crate) fn as_std(&self) -> Option<(&str, &[Ty])> {
        let Ty::Named(name, arguments) = self else { return None };
        Some((name.in_std()?, arguments))
    }

    pub(crate) fn as_local(&self) -> Option<(DefinitionId, &[Ty])> {
        if let Ty::Named(Name::Local(definition), arguments) = self { Some((*definition, arguments)) } else { None }
    }

    /// The type behind any references.
    pub(crate) fn referent(&self) -> &Ty {
        if let Ty::Reference { to, .. } = self { to.referent() } else { self }
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Ty::Primitive(name) if SCALARS[..12].contains(name))
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self, Ty::Primitive("f32" | "f64"))
    }

    pub(crate) fn is_unsized(&self) -> bool {
        matches!(self, Ty::Primitive("str") | Ty::Slice(_) | Ty::Dynamic(_))
            || matches!(self.as_std(), Some(("path::Path" | "ffi::OsStr" | "ffi::CStr", _)))
    }

    pub(crate) fn children(&self) -> Vec<&Ty> {
        match self {
            Ty::Primitive(_) | Ty::Parameter(_) | Ty::Other(_) => Vec::new(),
            Ty::Named(_, types) | Ty::Tuple(types) | Ty::Constant(_, types) => types.iter().collect(),
            Ty::Reference { to, .. } | Ty::Pointer { to, .. } | Ty::Slice(to) => vec![to],
            Ty::Array(element, length) => vec![element, length],
            Ty::Dynamic(bounds) => bounds.iter().flat_map(Bound::types).collect(),
            Ty::Projection { of, through, .. } => through.iter().flat_map(|it| it.types()).chain([&**of]).collect(),
        }
    }

    /// This type and every type within it.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Ty> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// The local types and traits that are named within this type.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = DefinitionId> {
        self.walk().filter_map(|ty| match ty {
            Ty::Named(name, _) => name.as_local(),
            Ty::Dynamic(bounds) => bounds.iter().find_map(|bound| bound.name.as_local()),
            _ => None,
        })
    }

    /// The traits of each `dyn Trait` within this type.
    pub(crate) fn dynamic_bounds(&self) -> impl Iterator<Item = &Bound> {
        self.walk().flat_map(|ty| if let Ty::Dynamic(bounds) = ty { &bounds[..] } else { &[] })
    }

    /// The same type with `change` applied to each of its children.
    pub(crate) fn map(&self, change: &dyn Fn(&Ty) -> Ty) -> Ty {
        let all = |types: &[Ty]| types.iter().map(change).collect();
        let one = |ty: &Ty| Box::new(change(ty));
        match self {
            Ty::Primitive(_) | Ty::Parameter(_) | Ty::Other(_) => self.clone(),
            Ty::Named(name, types) => Ty::Named(name.clone(), all(types)),
            Ty::Tuple(types) => Ty::Tuple(all(types)),
            Ty::Constant(text, types) => Ty::Constant(text.clone(), all(types)),
            Ty::Reference { is_mutable, to } => Ty::Reference { is_mutable: *is_mutable, to: one(to) },
            Ty::Pointer { is_mutable, to } => Ty::Pointer { is_mutable: *is_mutable, to: one(to) },
            Ty::Slice(element) => Ty::Slice(one(element)),
            Ty::Array(element, length) => Ty::Array(one(element), one(length)),
            Ty::Dynamic(bounds) => Ty::Dynamic(bounds.iter().map(|bound| bound.map(change)).collect()),
            Ty::Projection { of, through, name } => Ty::Projection {
                of: one(of),
                through: through.as_ref().map(|bound| Box::new(bound.map(change))),
                name: name.clone(),
            },
        }
    }

    /// Replaces each parameter once, so the replacements may use the same names.
    pub(crate) fn substitute(&self, substitution: &Substitution) -> Ty {
        match self {
            Ty::Parameter(name) => substitution.get(name).unwrap_or(self).clone(),
            _ => self.map(&|child| child.substitute(substitution)),
        }
    }
}

impl Name {
    pub(crate) fn std(path: &str) -> Name {
        Name::External(format!("std::{path}"))
    }

    pub(crate) fn in_std(&self) -> Option<&str> {
        if let Name::External(path) = self { path.strip_prefix("std::") } else { None }
    }

    pub(crate) fn as_local(&self) -> Option<DefinitionId> {
        if let Name::Local(definition) = self { Some(*definition) } else { None }
    }
}

impl Bound {
    /// A trait of std, by its path after `std::`.
    pub(crate) fn std(path: &str, arguments: impl IntoIterator<Item = Ty>) -> Bound {
        Bound { name: Name::std(path), arguments: arguments.into_iter().collect(), bindings: Vec::new() }
    }

    pub(crate) fn binding(&self, name: &str) -> Option<&Ty> {
        self.bindings.iter().find(|(bound, _)| bound == name).map(|(_, ty)| ty)
    }

    /// The parameter types, if this is `Fn`, `FnMut` or `FnOnce`.
    pub(crate) fn as_function(&self) -> Option<&[Ty]> {
        match (self.name.in_std()?, &self.arguments[..]) {
            ("ops::Fn" | "ops::FnMut" | "ops::FnOnce", [Ty::Tuple(inputs)]) => Some(inputs),
            _ => None,
        }
    }

    /// The trait and its arguments, as a type to spell or unify.
    pub(crate) fn as_path(&self) -> Ty {
        Ty::Named(self.name.clone(), self.arguments.clone())
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &Ty> {
        self.arguments.iter().chain(self.bindings.iter().map(|(_, ty)| ty))
    }

    pub(crate) fn map(&self, change: &dyn Fn(&Ty) -> Ty) -> Bound {
        Bound {
            name: self.name.clone(),
            arguments: self.arguments.iter().map(change).collect(),
            bindings: self.bindings.iter().map(|(name, ty)| (name.clone(), change(ty))).collect(),
        }
    }
}

impl GenericParameter {
    /// The name for a label. That of an `impl Trait` stops short of the trait's arguments.
    pub(crate) fn short_name(&self) -> String {
        let Some(bounds) = self.name.strip_prefix("impl ") else { return self.name.clone() };
        let bounds =
            if bounds.starts_with("for<") { bounds.split_once('>').map_or(bounds, |(_, rest)| rest) } else { bounds };
        format!("impl {}", bounds.split(['<', '(', '+']).next().unwrap_or(bounds).trim())
    }
}

impl Generics {
    /// Pairs the parameters with arguments.
    pub(crate) fn bind(&self, arguments: &[Ty]) -> Substitution {
        self.parameters.iter().map(|parameter| parameter.name.clone()).zip(arguments.iter().cloned()).collect()
    }

    /// The parameters, as arguments.
    pub(crate) fn as_arguments(&self) -> Vec<Ty> {
        self.parameters.iter().map(|parameter| Ty::Parameter(parameter.name.clone())).collect()
    }
}
