//! Gets at a value within what a function returns.

use super::inputs::Planner;
use super::recipe::{Form, Part, Position};
use crate::generics::{implements, normalise};
use crate::model::{Callable, DefinitionId, Kind, Name, Ty, Visibility, identifier};

/// One step inwards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unwrap {
    Some,
    Ok,
    Err,
    Field(usize),
    Unbox,
    /// Any of the first few items that it gives as an iterator.
    Item,
    Clone,
    /// A public field of a struct or of an enum's variant.
    Member {
        of: DefinitionId,
        variant: usize,
        field: usize,
    },
}

/// A part of what a function returns, and the way to it.
pub(super) type Route = (Ty, Vec<Unwrap>);

impl Planner<'_> {
    /// The parts of `output` that may be a `wanted`. The fields of `container` are searched too.
    pub(super) fn find_within(&self, output: &Ty, wanted: &Ty, container: Option<DefinitionId>) -> Vec<Route> {
        self.routes(output, container, &|part| match (part, wanted) {
            (Ty::Reference { is_mutable, to }, Ty::Reference { is_mutable: needs_mutable, to: inner }) => {
                (head(to) == head(inner) && is_mutable == needs_mutable).then(|| (part.clone(), Vec::new()))
            }
            (Ty::Reference { to, .. }, _) => (head(to) == head(wanted)
                && implements(self.krate, wanted, "clone::Clone"))
            .then(|| ((**to).clone(), vec![Unwrap::Clone])),
            _ => (head(part).is_some() && head(part) == head(wanted)).then(|| (part.clone(), Vec::new())),
        })
    }

    /// The types that `output` lends mutably, other than the `owner` that it was borrowed from.
    pub(super) fn find_writable(&self, output: &Ty, owner: &Ty) -> Vec<Route> {
        self.routes(output, None, &|part| match part {
            Ty::Reference { is_mutable: true, to } if !to.is_unsized() && head(to) != head(owner) => {
                Some(((**to).clone(), Vec::new()))
            }
            _ => None,
        })
    }

    fn routes(&self, ty: &Ty, container: Option<DefinitionId>, arrive: &dyn Fn(&Ty) -> Option<Route>) -> Vec<Route> {
        if let Some(route) = arrive(ty) {
            return vec![route];
        }
        let inside = |(unwrap, inner): (Unwrap, Ty)| {
            let routes = self.routes(&inner, container.filter(|_| head(ty) != container), arrive);
            routes.into_iter().map(move |(found, rest)| (found, [vec![unwrap], rest].concat()))
        };
        self.contents(ty, container).into_iter().flat_map(inside).collect()
    }

    /// What is one step within a value.
    fn contents(&self, ty: &Ty, container: Option<DefinitionId>) -> Vec<(Unwrap, Ty)> {
        if let Some(item) = item(ty) {
            return vec![(Unwrap::Item, item)];
        }
        match (ty, ty.as_std()) {
            (Ty::Tuple(fields), _) => (0..).map(Unwrap::Field).zip(fields.iter().cloned()).collect(),
            (_, Some(("option::Option", [inner]))) => vec![(Unwrap::Some, inner.clone())],
            (_, Some(("result::Result", [value, error]))) => {
                vec![(Unwrap::Ok, value.clone()), (Unwrap::Err, error.clone())]
            }
            (_, Some(("boxed::Box", [inner]))) => vec![(Unwrap::Unbox, inner.clone())],
            (Ty::Named(Name::Local(of), arguments), _) if Some(*of) == container => {
                let substitution = self.krate[*of].generics.bind(arguments);
                let mut members = Vec::new();
                for (variant, own) in self.krate[*of].variants().iter().enumerate() {
                    let public = own.fields.iter().enumerate().filter(|(_, it)| it.visibility == Visibility::Public);
                    members.extend(public.map(|(field, it)| {
                        (Unwrap::Member { of: *of, variant, field }, it.ty.substitute(&substitution))
                    }));
                }
                members
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn unwrapped(
        &mut self,
        mut form: Form,
        callable: &Callable,
        unwraps: &[Unwrap],
    ) -> Result<Form, String> {
        let output = normalise(self.krate, &callable.output);
        let is_debug = match output.as_std() {
            Some(("result::Result", [_, error]))
                if !error.walk().any(|it| matches!(it, Ty::Parameter(_) | Ty::Projection { .. })) =>
            {
                implements(self.krate, error, "fmt::Debug")
            }
            _ => false,
        };
        for (index, unwrap) in unwraps.iter().enumerate() {
            let (code, text) = (&form.code, &form.text);
            (form.code, form.text) = match unwrap {
                Unwrap::Some => (format!("rt::some({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok if is_debug && index == 0 => (format!("rt::ok({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok => (format!("rt::ok({code})"), format!("{text}.ok().unwrap()")),
                Unwrap::Err => (format!("rt::err({code})"), format!("{text}.err().unwrap()")),
                Unwrap::Field(index) => (format!("{code}.{index}"), format!("{text}.{index}")),
                Unwrap::Unbox => (format!("(*{code})"), format!("(*{text})")),
                Unwrap::Item => {
                    let (recipe, place) = (self.size(&Ty::Primitive("usize"), None)?, form.parts.len());
                    form.parts.push(Part { recipe, position: Position::Coerced, is_static: false });
                    (
                        format!("rt::some(std::iter::IntoIterator::into_iter({code}).nth(${place}))"),
                        format!("{text}.into_iter().nth(${place}).unwrap()"),
                    )
                }
                Unwrap::Clone => (format!("std::clone::Clone::clone({code})"), format!("{text}.clone()")),
                Unwrap::Member { of, variant, field } => {
                    let variant = &self.krate[*of].variants()[*variant];
                    let field = identifier(&variant.fields[*field].name);
                    if let Kind::Enum(_) = self.krate[*of].kind {
                        let arm = format!(
                            "#{}::{} {{ {field}: inner, .. }} => inner",
                            form.types.len(),
                            identifier(&variant.name)
                        );
                        let pair = (
                            format!("(match {code} {{ {arm}, _ => rt::reject() }})"),
                            format!("(match {text} {{ {arm}, _ => unreachable!() }})"),
                        );
                        form.types.push(Ty::path_of(*of));
                        pair
                    } else {
                        (format!("{code}.{field}"), format!("{text}.{field}"))
                    }
                }
            };
        }
        Ok(form)
    }
}

fn head(ty: &Ty) -> Option<DefinitionId> {
    ty.as_local().map(|(definition, _)| definition)
}

/// What a sequence or an iterator gives.
fn item(ty: &Ty) -> Option<Ty> {
    match (ty, ty.as_std()) {
        (Ty::Array(element, _), _) => Some((**element).clone()),
        (Ty::Dynamic(bounds), _) => bounds.iter().find_map(|bound| bound.binding("Item")).cloned(),
        (Ty::Reference { is_mutable, to }, _) => {
            let Ty::Slice(element) = &**to else { return None };
            Some(Ty::Reference { is_mutable: *is_mutable, to: element.clone() })
        }
        (_, Some(("boxed::Box", [inner @ Ty::Dynamic(_)]))) => item(inner),
        (_, Some(("vec::Vec" | "vec::IntoIter" | "collections::VecDeque", [element]))) => Some(element.clone()),
        (_, Some(("slice::Iter", [element]))) => Some(element.clone().shared()),
        (_, Some(("slice::IterMut", [element]))) => Some(element.clone().mutable()),
        _ => None,
    }
}
