//! What is known here of the implementations that std has.

use super::{Search, is_parameter};
use crate::model::{Bound, Name, OPERATORS, Ty, last_segment};

impl Search<'_> {
    /// Whether a goal may hold though none of the crate's implementations gives it. This may add goals.
    pub(super) fn holds_otherwise(&mut self, ty: &Ty, bound: &Bound) -> bool {
        if let Some(bounds) = dynamic_bounds(ty) {
            let is_function = |bound: &Bound| bound.as_function().is_some();
            let is_same = |own: &&Bound| own.name == bound.name || is_function(own) && is_function(bound);
            if let Some(own) = bounds.iter().find(is_same).filter(|_| bound.name.in_std().is_some() || ty.is_unsized())
            {
                return self.unify_all(own.types(), bound.types());
            }
        }
        let path = match &bound.name {
            Name::Local(_) => return false,
            Name::External(_) => match bound.name.in_std() {
                Some(path) => path,
                None => return ty.as_local().is_none() && may_meet_foreign(ty, &bound.name),
            },
        };
        let argument = arguments(ty, bound).into_iter().next();
        let holds = match (path, &argument) {
            ("marker::Sized", _) => !ty.is_unsized(),
            ("marker::Send" | "marker::Sync" | "marker::Unpin" | "any::Any", _) => true,
            ("panic::UnwindSafe" | "panic::RefUnwindSafe", _) => true,
            ("string::ToString", _) => self.require(ty, "fmt::Display"),
            ("borrow::ToOwned", _) => ty.is_unsized() || self.require(ty, "clone::Clone"),
            ("convert::Into" | "convert::TryInto", Some(other)) if !is_parameter(other) && other != ty => {
                self.goals.push((other.clone(), Bound::std(&path.replace("Into", "From"), [ty.clone()])));
                true
            }
            ("convert::Into" | "convert::TryInto" | "convert::From" | "convert::TryFrom", Some(other))
                if is_parameter(other) || other == ty =>
            {
                self.unify(other, ty)
            }
            ("borrow::Borrow" | "borrow::BorrowMut", Some(other)) if is_parameter(other) || other == ty => {
                self.unify(other, ty)
            }
            ("iter::IntoIterator", _) if ty.as_local().is_some() => {
                self.goals.push((ty.clone(), Bound { name: Name::std("iter::Iterator"), ..bound.clone() }));
                return true;
            }
            _ => ty.as_local().is_none() && self.holds_in_std(ty, path, argument.as_ref()),
        };
        holds
            && bound.bindings.iter().all(|(name, wanted)| associated(ty, name).is_none_or(|it| self.unify(wanted, &it)))
    }

    fn holds_in_std(&mut self, ty: &Ty, path: &str, argument: Option<&Ty>) -> bool {
        let head = ty.as_std().map(|(head, _)| head).unwrap_or_default();
        let number = Some(ty.referent()).filter(|it| it.is_integer() || it.is_float());
        let is_mutable = matches!(ty, Ty::Reference { is_mutable: true, .. });
        match (path, argument) {
            ("marker::Copy" | "clone::Clone", _) if matches!(ty, Ty::Reference { .. }) => !is_mutable,
            ("marker::Copy", _) if ["vec::Vec", "string::String", "boxed::Box"].contains(&head) => false,
            ("clone::Clone", _) if ["rc::Rc", "sync::Arc"].contains(&head) => true,
            ("cmp::Eq" | "cmp::Ord" | "hash::Hash", _) if ty.is_float() => false,
            ("cmp::PartialEq" | "cmp::PartialOrd", Some(other)) => {
                self.unify(other, ty) && self.require_within(ty, path)
            }
            ("marker::Copy" | "clone::Clone" | "cmp::Eq" | "cmp::Ord" | "hash::Hash" | "fmt::Debug", _) => {
                self.require_within(ty, path)
            }
            ("fmt::Display", _) => match ty {
                Ty::Reference { to, .. } => self.require(to, path),
                _ => {
                    !matches!(ty, Ty::Tuple(_) | Ty::Slice(_) | Ty::Array(..))
                        && !["vec::Vec", "option::Option"].contains(&head)
                }
            },
            ("fmt::LowerHex" | "fmt::UpperHex" | "fmt::Binary" | "fmt::Octal", _) => ty.referent().is_integer(),
            ("convert::From", Some(other)) if matches!(ty, Ty::Primitive(_)) => widens(other, ty),
            ("convert::From", Some(other)) if head == "string::String" => !other.is_integer() && !other.is_float(),
            ("convert::TryFrom", Some(other)) if number.is_some() => {
                widens(other, ty) || ty.is_integer() && other.is_integer()
            }
            ("convert::TryFrom", Some(other)) if other.is_integer() => head != "string::String",
            ("convert::AsRef" | "convert::AsMut" | "borrow::Borrow" | "borrow::BorrowMut" | "ops::Deref", _) => {
                !matches!(ty, Ty::Primitive(_)) || *ty == Ty::STR
            }
            ("ops::Neg", _) => number.is_some_and(|it| !matches!(it, Ty::Primitive(name) if name.starts_with('u'))),
            ("ops::Not", _) => ty.referent().is_integer(),
            ("iter::Sum" | "iter::Product", _) => number.is_some(),
            (_, Some(other)) if operator(path).is_some() => number.is_some_and(|number| {
                let is_shift = path.starts_with("ops::Sh");
                (number.is_integer() || !is_shift && !path.starts_with("ops::Bit"))
                    && (is_shift && other.is_integer() || self.unify(other.referent(), number))
            }),
            ("iter::IntoIterator", _) => associated(ty, "Item").is_some(),
            ("iter::Iterator" | "iter::DoubleEndedIterator" | "iter::ExactSizeIterator" | "iter::FusedIterator", _) => {
                ["vec::IntoIter", "slice::Iter", "str::Chars", "ops::Range"].contains(&head) || is_mutable
            }
            ("io::Read" | "io::BufRead", _) => *ty == Ty::U8.slice().shared() || head.starts_with("io::") || is_mutable,
            ("slice::SliceIndex", _) => *ty == Ty::Primitive("usize") || head.starts_with("ops::Range"),
            ("io::Seek", _) => head == "io::Cursor" || is_mutable,
            ("io::Write", _) => head == "vec::Vec" || head.starts_with("io::") || is_mutable,
            ("fmt::Write", _) => head == "string::String" || is_mutable,
            ("default::Default" | "str::FromStr" | "convert::From" | "convert::TryFrom", _) => true,
            ("ops::Fn" | "ops::FnMut" | "ops::FnOnce" | "future::Future", _) => false,
            _ => !matches!(ty, Ty::Primitive(_)) && head != "string::String",
        }
    }

    fn require(&mut self, ty: &Ty, path: &str) -> bool {
        self.goals.push((ty.clone(), Bound::std(path, [])));
        true
    }

    /// Requires a trait of a type's parts, as std's containers do.
    fn require_within(&mut self, ty: &Ty, path: &str) -> bool {
        let parts = if let Ty::Array(element, _) = ty { vec![&**element] } else { ty.children() };
        !matches!(ty, Ty::Dynamic(_)) && parts.into_iter().all(|part| self.require(part, path))
    }
}

/// A trait's arguments, with the `Self` that std's traits have as a default.
pub(super) fn arguments(ty: &Ty, bound: &Bound) -> Vec<Ty> {
    let defaults_to_self = bound.name.in_std().is_some_and(|path| {
        operator(path).is_some() || ["cmp::PartialEq", "cmp::PartialOrd", "iter::Sum", "iter::Product"].contains(&path)
    });
    if bound.arguments.is_empty() && defaults_to_self { vec![ty.clone()] } else { bound.arguments.clone() }
}

/// The associated types of std's types.
pub(super) fn associated(of: &Ty, name: &str) -> Option<Ty> {
    if let Some(bounds) = dynamic_bounds(of) {
        return bounds.iter().find_map(|bound| bound.binding(name)).cloned();
    }
    Some(match (name, of, of.as_std()) {
        ("Item", Ty::Array(element, _), _) => (**element).clone(),
        ("Item", Ty::Reference { is_mutable, to }, _) => {
            let element = match (&**to, to.as_std()) {
                (Ty::Slice(element) | Ty::Array(element, _), _) => &**element,
                (_, Some(("vec::Vec", [element]))) => element,
                _ => return None,
            };
            Ty::Reference { is_mutable: *is_mutable, to: Box::new(element.clone()) }
        }
        ("Item", _, Some(("vec::Vec" | "vec::IntoIter" | "ops::Range", [element]))) => element.clone(),
        ("Item", _, Some(("slice::Iter", [element]))) => element.clone().shared(),
        ("Item", _, Some(("str::Chars", _))) => Ty::Primitive("char"),
        ("IntoIter", _, Some(("vec::Vec" | "vec::IntoIter", [element]))) => Ty::std("vec::IntoIter", [element.clone()]),
        ("Output", ..) if of.referent().is_integer() || of.referent().is_float() => of.referent().clone(),
        ("Output", Ty::Slice(element), _) => (**element).clone(),
        ("Output", _, Some(("vec::Vec", [element]))) => element.clone(),
        ("Target", Ty::Reference { to, .. }, _) => (**to).clone(),
        ("Target", _, Some(("boxed::Box", [inner]))) => inner.clone(),
        ("Owned", Ty::Primitive("str"), _) => Ty::string(),
        ("Owned", Ty::Slice(element), _) => (**element).clone().vec(),
        ("Err", ..) if of.is_integer() => Ty::std("num::ParseIntError", []),
        ("Err", ..) if of.is_float() => Ty::std("num::ParseFloatError", []),
        _ => return None,
    })
}

/// The operator that a trait of std overloads, in its plain or its assigning form.
pub(super) fn operator(path: &str) -> Option<&str> {
    Some(path.strip_prefix("ops::")?.trim_end_matches("Assign")).filter(|name| OPERATORS.contains(name))
}

/// The traits of a trait object, which a box or reference passes on.
fn dynamic_bounds(ty: &Ty) -> Option<&[Bound]> {
    match (ty.referent(), ty.as_std()) {
        (Ty::Dynamic(bounds), _) | (_, Some(("boxed::Box", [Ty::Dynamic(bounds)]))) => Some(bounds),
        _ => None,
    }
}

/// Guesses from the name of another crate's trait, which saves the compiler a round on the common ones.
fn may_meet_foreign(ty: &Ty, name: &Name) -> bool {
    let Name::External(path) = name else { return false };
    match last_segment(path) {
        "Serializer" | "Deserializer" | "Visitor" | "Rng" | "RngCore" => false,
        "Float" | "FloatCore" | "Real" => ty.is_float(),
        "Integer" | "PrimInt" => ty.is_integer(),
        "Unsigned" => matches!(ty, Ty::Primitive(name) if name.starts_with('u')),
        "Signed" => matches!(ty, Ty::Primitive(name) if name.starts_with(['i', 'f'])),
        "Num" | "NumCast" | "Zero" | "One" | "Bounded" => ty.is_integer() || ty.is_float(),
        _ => true,
    }
}

/// Whether `From` converts one primitive to another.
fn widens(from: &Ty, to: &Ty) -> bool {
    let (Ty::Primitive(from), Ty::Primitive(to)) = (from, to) else { return false };
    let bits = |name: &str| name[1..].parse::<u32>().ok();
    match (*from, *to) {
        ("bool", _) | ("u8", "char" | "usize" | "isize") | ("u16", "usize") | ("i8" | "i16", "isize") => true,
        ("char", to) => ["u32", "u64", "u128"].contains(&to),
        _ if to.starts_with('u') && !from.starts_with('u') || from.starts_with('f') && !to.starts_with('f') => false,
        _ => from == to || bits(from).zip(bits(to)).is_some_and(|(from, to)| from < to),
    }
}
