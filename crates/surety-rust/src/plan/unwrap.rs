//! Gets at a value within what a function returns.

use super::inputs::Planner;
use super::recipe::Form;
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
    First,
    Clone,
    /// A public field of a struct or of an enum's variant.
    Member {
        of: DefinitionId,
        variant: usize,
        field: usize,
    },
}

impl Planner<'_> {
    /// The part of `output` that may be a `wanted`, and the way to it. The fields of `container` are searched too.
    pub(super) fn find_within(
        &self,
        output: &Ty,
        wanted: &Ty,
        container: Option<DefinitionId>,
    ) -> Option<(Ty, Vec<Unwrap>)> {
        let head = |ty: &Ty| ty.as_local().map(|(definition, _)| definition);
        let inside = |unwrap, inner: &Ty| {
            let (found, rest) = self.find_within(inner, wanted, container.filter(|_| head(output) != container))?;
            Some((found, [vec![unwrap], rest].concat()))
        };
        match (output, wanted, output.as_std()) {
            (Ty::Reference { is_mutable, to }, Ty::Reference { is_mutable: needs_mutable, to: inner }, _) => {
                (head(to) == head(inner) && is_mutable == needs_mutable).then(|| (output.clone(), Vec::new()))
            }
            (Ty::Reference { to, .. }, ..) => (head(to) == head(wanted)
                && implements(self.krate, wanted, "clone::Clone"))
            .then(|| ((**to).clone(), vec![Unwrap::Clone])),
            (Ty::Tuple(fields), ..) => {
                fields.iter().enumerate().find_map(|(index, field)| inside(Unwrap::Field(index), field))
            }
            (.., Some(("option::Option", [inner]))) => inside(Unwrap::Some, inner),
            (.., Some(("result::Result", [value, error]))) => {
                inside(Unwrap::Ok, value).or_else(|| inside(Unwrap::Err, error))
            }
            (.., Some(("boxed::Box", [inner]))) => inside(Unwrap::Unbox, inner),
            (.., Some(("vec::Vec", [element]))) => inside(Unwrap::First, element),
            (Ty::Named(Name::Local(of), arguments), ..) if Some(*of) == container => {
                let substitution = self.krate[*of].generics.bind(arguments);
                self.krate[*of].variants().iter().enumerate().find_map(|(variant, own)| {
                    let mut public =
                        own.fields.iter().enumerate().filter(|(_, it)| it.visibility == Visibility::Public);
                    public.find_map(|(field, it)| {
                        inside(Unwrap::Member { of: *of, variant, field }, &it.ty.substitute(&substitution))
                    })
                })
            }
            _ => (head(output).is_some() && head(output) == head(wanted)).then(|| (output.clone(), Vec::new())),
        }
    }

    pub(super) fn unwrapped(&self, mut form: Form, callable: &Callable, unwraps: &[Unwrap]) -> Form {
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
            let Form { code, text, .. } = &form;
            (form.code, form.text) = match unwrap {
                Unwrap::Some => (format!("rt::some({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok if is_debug && index == 0 => (format!("rt::ok({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok => (format!("rt::ok({code})"), format!("{text}.ok().unwrap()")),
                Unwrap::Err => (format!("rt::err({code})"), format!("{text}.err().unwrap()")),
                Unwrap::Field(index) => (format!("{code}.{index}"), format!("{text}.{index}")),
                Unwrap::Unbox => (format!("(*{code})"), format!("(*{text})")),
                Unwrap::First => (format!("rt::some({code}.into_iter().next())"), format!("{text}.remove(0)")),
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
        form
    }
}
