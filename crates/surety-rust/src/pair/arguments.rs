//! The conventions by which inputs become the arguments of a function.

use super::inputs::Input;
use super::outs;
use super::signature::Signature;
use super::types::{
    self, Scalar, is_byte, is_c_char, is_integer, is_mutable_reference, is_portable, is_void, reference,
};
use crate::model::{Crate, Style, Ty, identifier};

/// Something to pass.
pub(super) enum Argument<'a> {
    /// With its place among the inputs.
    Input(usize, &'a Input),
    Expression(&'a str),
}

/// How one or two parameters get their arguments.
#[derive(Clone, Default)]
pub(super) struct Passing {
    pub codes: Vec<String>,
    /// The place of the input that is passed, and the type that this side makes it as.
    pub input: Option<(usize, Ty)>,
    /// The name and pointee of a parameter through which the function gives a result.
    pub out: Option<(String, Ty)>,
    /// A statement to run on the input first. It may give up with `return None`.
    pub setup: Option<String>,
    /// What the input must meet for this to be possible.
    pub requires: Option<String>,
    /// How that narrows a proof.
    pub note: Option<String>,
    /// The input is passed with a NUL after it.
    pub is_terminated: bool,
    /// The input is passed by a raw pointer.
    pub is_pointed_to: bool,
}

type Parameters<'a> = &'a [(String, Ty)];

/// The first way to pass all the arguments, in order. Pointers that are left over are out-parameters.
pub(super) fn pass(krate: &Crate, signature: &Signature, arguments: &[Argument]) -> Option<Vec<Passing>> {
    Passer { krate, style: Style::Generated(signature.site) }.pass(arguments, &signature.parameters)
}

struct Passer<'a> {
    krate: &'a Crate,
    style: Style,
}

impl Passer<'_> {
    fn pass(&self, arguments: &[Argument], parameters: Parameters) -> Option<Vec<Passing>> {
        let Some(first) = parameters.first() else { return arguments.is_empty().then(Vec::new) };
        if arguments.len() > parameters.len() {
            return None;
        }
        let ways = arguments.first().map(|argument| self.ways(argument, parameters)).unwrap_or_default();
        let ways = ways.into_iter().map(|way| (way, &arguments[1..]));
        ways.chain(out_parameter(first).map(|way| (way, arguments))).find_map(|(way, arguments)| {
            let rest = self.pass(arguments, &parameters[way.codes.len()..])?;
            Some([vec![way], rest].concat())
        })
    }

    fn ways(&self, argument: &Argument, parameters: Parameters) -> Vec<Passing> {
        let parameter = &parameters[0].1;
        let (index, input) = match *argument {
            Argument::Input(index, input) => (index, input),
            Argument::Expression(code) => {
                let is_cast = matches!(parameter, Ty::Pointer { .. });
                return vec![Passing::of([if is_cast { format!("({code}) as _") } else { code.to_owned() }])];
            }
        };
        let ways = match parameters {
            [(_, Ty::Pointer { is_mutable, to }), rest @ ..] => {
                let with_length = rest.first().and_then(|(_, length)| counted(input, to, length));
                // A pointer to a number that can be written is likelier an out-parameter.
                let may_be_out = *is_mutable && Scalar::of(&input.ty).is_some();
                [with_length, terminated(input, to), single(input, to).filter(|_| !may_be_out)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            [(_, length), (_, Ty::Pointer { to, .. }), ..] if is_integer(length) && Scalar::of(&input.ty).is_none() => {
                let length_first = |(ty, mut way): (Ty, Passing)| {
                    way.codes.reverse();
                    (ty, way)
                };
                match input.ty.as_local() {
                    Some(_) => Vec::from_iter(self.by_value(input, parameter)),
                    None => Vec::from_iter(counted(input, to, length).map(length_first)),
                }
            }
            _ => Vec::from_iter(self.by_value(input, parameter)),
        };
        let passing = |(ty, way): (Ty, Passing)| {
            let is_pointed_to = parameters[..way.codes.len()].iter().any(|it| matches!(it.1, Ty::Pointer { .. }));
            Passing { input: Some((index, ty)), is_pointed_to, ..way }
        };
        ways.into_iter().map(passing).collect()
    }

    fn by_value(&self, input: &Input, parameter: &Ty) -> Option<(Ty, Passing)> {
        let name = &input.name;
        match (Scalar::of(&input.ty), Scalar::of(parameter)) {
            (Some(given), Some(taken)) => Some((input.ty.clone(), converted(input, given, taken, parameter)?)),
            (Some(Scalar::Integer { .. }), None) if types::plain_variants(self.krate, parameter).is_some() => {
                Some((input.ty.clone(), self.as_variant(input, parameter)?))
            }
            // Whether the two types have the same values is asked later, of their generators.
            _ => Some((parameter.clone(), Passing::of([name.clone()]))),
        }
    }

    fn as_variant(&self, input: &Input, parameter: &Ty) -> Option<Passing> {
        let (name, integer) = (&input.name, types::primitive(&input.ty)?);
        let owner = self.krate.spell(parameter, self.style);
        let tests = types::plain_variants(self.krate, parameter)?.iter().map(|variant| {
            let variant = format!("{owner}::{}", identifier(&variant.name));
            // A discriminant that the cast cuts short would take the place of another.
            let fits = format!("({variant} as i128).unsigned_abs() <= <u128>::MAX >> (128 - <{integer}>::BITS)");
            format!("if ({name} == {variant} as {integer}) & ({fits}) {{ {variant} }} else ")
        });
        Some(Passing {
            setup: Some(format!("let {name} = {}{{ return None }};", tests.collect::<String>())),
            note: Some(format!(
                "`{name}` is a discriminant of `{}`, and each of those fits `{integer}`",
                self.krate.spell(parameter, Style::Short)
            )),
            ..Passing::of([name.clone()])
        })
    }
}

impl Passing {
    fn of(codes: impl IntoIterator<Item = String>) -> Passing {
        Passing { codes: codes.into_iter().collect(), ..Passing::default() }
    }
}

/// Integers of one width pass as their bits. Otherwise the input takes only the values that both types have.
fn converted(input: &Input, given: Scalar, taken: Scalar, parameter: &Ty) -> Option<Passing> {
    let (name, own, other) = (&input.name, types::primitive(&input.ty)?, types::primitive(parameter)?);
    let mut way = Passing::of([if own == other { name.clone() } else { format!("{name} as {other}") }]);
    match (given, taken) {
        _ if given == taken => {}
        _ if given.has_bits_of(taken) => {
            way.note = Some(format!("`{name}` has the same bits as `{own}` and `{other}`"))
        }
        (Scalar::Integer { .. } | Scalar::Bool | Scalar::Char, Scalar::Integer { .. }) => {
            let value = if is_integer(&input.ty) { name.clone() } else { format!("{name} as u32") };
            way.requires = Some(format!("<{other} as std::convert::TryFrom<_>>::try_from({value}).is_ok()"));
            way.note = Some(format!("`{name}` fits both `{own}` and `{other}`"));
        }
        (Scalar::Integer { .. }, Scalar::Bool) => {
            way.codes = vec![format!("{name} != 0")];
            way.requires = Some(format!("({name} == 0) | ({name} == 1)"));
            way.note = Some(format!("`{name}` is 0 or 1"));
        }
        _ => return None,
    }
    Some(way)
}

/// A slice, `Vec`, string or array, as a pointer and a length.
fn counted(input: &Input, pointee: &Ty, length: &Ty) -> Option<(Ty, Passing)> {
    let name = &input.name;
    let Scalar::Integer { bits, is_signed } = Scalar::of(length)? else { return None };
    let longest = u128::MAX >> (128 - bits + u32::from(is_signed));
    if types::array_length(input.ty.referent()).is_some_and(|length| u128::from(length) > longest) {
        return None;
    }
    let (ty, elements) = match input.ty.referent() {
        Ty::Array(..) => (single(input, pointee)?.0, format!("&{name}[..]")),
        _ if (is_void(pointee) || is_byte(pointee)) && bytes(input).is_some() => bytes(input)?,
        _ if is_void(pointee) => return None,
        _ => {
            let element = element(types::elements(&input.ty)?, pointee)?;
            (reference(is_mutable_reference(&input.ty), element.slice()), name.clone())
        }
    };
    let mut way = Passing::of([format!("{name}.as_mut_ptr() as _"), format!("{name}.len() as _")]);
    // No bound reaches the end of a wider type.
    if bits < 32 {
        way.requires = Some(format!("({elements}).len() <= {longest}"));
        way.note = Some(format!("the length of `{name}` fits `{}`", types::primitive(length)?));
    }
    let is_too_wide = is_void(pointee) && matches!(ty.referent(), Ty::Array(element, _) if !is_byte(element));
    (!is_too_wide).then(|| (ty, Passing { setup: Some(format!("let {name} = rt::sides::exact({elements});")), ..way }))
}

/// Text, or an `Option` of a reference to it, as a C string.
fn terminated(input: &Input, pointee: &Ty) -> Option<(Ty, Passing)> {
    let name = &input.name;
    if let Some(inner) = types::optional(&input.ty).filter(|inner| types::is_reference(inner)) {
        let (ty, way) = terminated(&Input { ty: inner.clone(), ..input.clone() }, pointee)?;
        let way = Passing {
            codes: vec![format!("{name}.map_or(std::ptr::null_mut(), |it| it.as_mut_ptr()) as _")],
            setup: way.setup.map(|setup| format!("let {name} = {name}.map(|{name}| {{ {setup} {name} }});")),
            requires: way.requires.map(|holds| format!("{name}.as_ref().map_or(true, |{name}| {holds})")),
            ..way
        };
        return Some((Ty::std("option::Option", [ty]), way));
    }
    let (ty, elements) =
        bytes(input).filter(|_| is_c_char(pointee) || is_byte(pointee) && types::is_text(&input.ty))?;
    let way = Passing {
        setup: Some(format!("let {name} = rt::sides::terminated({elements});")),
        is_terminated: true,
        ..Passing::of([format!("{name}.as_mut_ptr() as _")])
    };
    if types::is_std(input.ty.referent(), &["ffi::CStr", "ffi::CString"]) {
        return Some((ty, way));
    }
    let requires = Some(format!("rt::sides::has_no_nul(std::convert::AsRef::as_ref(&{name}[..]))"));
    Some((ty, Passing { requires, note: Some(format!("`{name}` holds no NUL")), ..way }))
}

/// A value of a known size, a reference to one or an `Option` of that, as a pointer.
fn single(input: &Input, pointee: &Ty) -> Option<(Ty, Passing)> {
    let name = &input.name;
    if let Some(inner) = types::optional(&input.ty).filter(|inner| types::is_reference(inner)) {
        let (ty, _) = single(&Input { ty: inner.clone(), ..input.clone() }, pointee)?;
        let code = format!("{name}.map_or(std::ptr::null(), |it| &raw const *it as *const u8) as _");
        return Some((Ty::std("option::Option", [ty]), Passing::of([code])));
    }
    let value = match input.ty.referent() {
        _ if types::is_text(&input.ty) || types::elements(&input.ty).is_some() => return None,
        _ if Scalar::of(&input.ty).is_some() && Scalar::of(pointee).is_none() => return None,
        Ty::Array(inner, length) if is_portable(length) => {
            Ty::Array(Box::new(element(inner, pointee)?), length.clone())
        }
        other => element(other, pointee)?,
    };
    Some((reference(is_mutable_reference(&input.ty), value), Passing::of([format!("&raw const *{name} as _")])))
}

fn out_parameter((name, ty): &(String, Ty)) -> Option<Passing> {
    let Ty::Pointer { is_mutable: true, to } = ty else { return None };
    let way = Passing::of([format!("&raw mut *{} as _", outs::variable(name))]);
    (!is_void(to)).then(|| Passing { out: Some((name.clone(), (**to).clone())), ..way })
}

/// The type to make an input of bytes as, and an expression for those bytes.
fn bytes(input: &Input) -> Option<(Ty, String)> {
    let (name, is_mutable) = (&input.name, is_mutable_reference(&input.ty));
    match input.ty.referent() {
        ty if types::is_std(ty, &["ffi::CStr", "ffi::CString"]) => {
            Some((input.ty.clone(), format!("{name}.to_bytes()")))
        }
        ty if types::is_text(ty) => Some((reference(is_mutable, Ty::STR), format!("{name}.as_bytes()"))),
        ty => {
            types::elements(ty).filter(|it| is_byte(it)).map(|_| (reference(is_mutable, Ty::U8.slice()), name.clone()))
        }
    }
}

/// The type of this side that stands for what an input holds.
fn element(given: &Ty, pointee: &Ty) -> Option<Ty> {
    match (Scalar::of(given), Scalar::of(pointee)) {
        (Some(own), Some(other)) => own.has_bits_of(other).then(|| given.clone()),
        _ if is_void(pointee) => Scalar::of(given).map(|_| given.clone()),
        _ => Some(pointee.clone()),
    }
}
