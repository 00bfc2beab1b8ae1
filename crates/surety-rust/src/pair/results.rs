//! The conventions by which the results of two functions become comparable.

use super::alike::Alike;
use super::request::{expression, pattern};
use super::types::{self, Scalar, is_c_char, is_integer, is_mutable_reference, is_void};
use super::{Pairing, Subject};
use crate::model::{Crate, Style, Ty};

/// What a side gives.
#[derive(Default)]
pub(super) struct Output {
    /// That of an adapter is known only to the compiler.
    pub ty: Option<Ty>,
    /// Each is an expression over `result` that takes its place.
    pub steps: Vec<String>,
    /// What out-parameters are left with, until a step takes them in.
    pub outs: Vec<(String, Ty)>,
    /// Whether a step looks for a pointer among the inputs.
    pub needs_spans: bool,
    /// Whether it holds mutable references, as the other side's does, so that their places are compared.
    pub lends: bool,
}

/// Adds the steps after which the two results can be compared, and notes what those take for granted.
pub(super) fn reconcile(
    subjects: [&Subject; 2],
    outputs: &mut [Output; 2],
    pairing: &Pairing,
    notes: &mut Vec<String>,
) -> Result<(), String> {
    let (crates, has_c) = (subjects.map(|it| &it.krate), subjects.iter().any(|it| it.is_foreign()));
    let are_truths = code_as_truth(outputs, pairing, notes)?;
    for side in 0..2 {
        let (own, other) = own_and_other(outputs, side);
        match success(own, other, pairing)?.filter(|_| !are_truths) {
            Some(success) => match_errors(own, other, &success, pairing, notes)?,
            None => gather_outs(own),
        }
        collect_iterator(own);
    }
    locate_pointers(outputs, notes);
    for (side, krate) in crates.into_iter().enumerate() {
        let (own, other) = own_and_other(outputs, side);
        convert(krate, own, other, notes);
    }
    let lends = |side: usize| outputs[side].is(|ty| types::contents(crates[side], ty).iter().any(is_mutable_reference));
    let both_lend = lends(0) && lends(1);
    outputs.iter_mut().for_each(|output| output.lends = both_lend);
    if let Some(canonical) = &pairing.canonical {
        let code = expression(canonical)?;
        outputs.iter_mut().for_each(|output| output.step(code.clone(), output.ty.clone()));
        notes.push(format!("results are compared as `{canonical}`"));
    } else if let [Some(left), Some(right)] = [&outputs[0].ty, &outputs[1].ty]
        && !Alike::new(crates, notes).with_c(has_c).values(left, right)
    {
        let [left, right] = [(0, left), (1, right)].map(|(side, ty)| crates[side].spell(ty, Style::Short));
        return Err(format!("the left gives `{left}` and the right `{right}`"));
    }
    Ok(())
}

impl Output {
    fn step(&mut self, code: impl Into<String>, ty: Option<Ty>) {
        self.steps.push(code.into());
        self.ty = ty;
    }

    fn is(&self, test: impl Fn(&Ty) -> bool) -> bool {
        self.ty.as_ref().is_some_and(test)
    }

    /// The types of the value and of the error, if it is an `Option` or a `Result`.
    fn fallible(&self) -> Option<(Ty, Option<Ty>)> {
        match self.ty.as_ref()?.as_std()? {
            ("option::Option", [value]) => Some((value.clone(), None)),
            ("result::Result", [value, error]) => Some((value.clone(), Some(error.clone()))),
            _ => None,
        }
    }

    fn pointee(&self) -> Option<Ty> {
        if let Some(Ty::Pointer { to, .. }) = &self.ty { Some((**to).clone()) } else { None }
    }
}

fn own_and_other(outputs: &mut [Output; 2], side: usize) -> (&mut Output, &mut Output) {
    let [left, right] = outputs;
    if side == 0 { (left, right) } else { (right, left) }
}

/// Where a code faces a `bool`, `success` is about the code alone. Gives whether that is so.
fn code_as_truth(outputs: &mut [Output; 2], pairing: &Pairing, notes: &mut Vec<String>) -> Result<bool, String> {
    let truth = Ty::Primitive("bool");
    let coded = (0..2).find(|&side| outputs[side].is(is_integer) && outputs[1 - side].is(|ty| *ty == truth));
    let (Some(side), Some(success)) = (coded, &pairing.success) else { return Ok(false) };
    if !pairing.errors.is_empty() {
        return Err("`errors` is given, but a `bool` holds no error".to_owned());
    }
    outputs[side].step(expression(success)?, Some(truth));
    notes.push(format!("a result is `true` where `{success}`"));
    Ok(true)
}

/// When the code that a side returns means success, if it returns one.
fn success(own: &Output, other: &Output, pairing: &Pairing) -> Result<Option<String>, String> {
    let is_bool = own.is(|ty| *ty == Ty::Primitive("bool"));
    match &pairing.success {
        Some(success) if is_bool || own.is(is_integer) => expression(success).map(Some),
        None if is_bool && other.fallible().is_some() => Ok(Some("result".to_owned())),
        _ => Ok(None),
    }
}

/// Turns a code and out-parameters into the `Option` or `Result` that the other side gives.
fn match_errors(
    own: &mut Output,
    other: &mut Output,
    success: &str,
    pairing: &Pairing,
    notes: &mut Vec<String>,
) -> Result<(), String> {
    let (code, (their_value, their_error)) = (own.ty.clone().unwrap_or(Ty::UNIT), other.fallible().unzip());
    let mut values = std::mem::take(&mut own.outs);
    let wants_both = matches!(&their_value, Some(Ty::Tuple(types)) if types.len() == values.len() + 1);
    if wants_both || values.is_empty() && their_value != Some(Ty::UNIT) {
        values.insert(0, ("result".to_owned(), code.clone()));
    }
    let (value, ty) = tuple(values);
    let mut compares_codes =
        their_error.iter().flatten().any(is_integer) || their_value.is_none() && other.ty.is_some();
    if !pairing.errors.is_empty() {
        let mut arms = String::new();
        for (code, errors) in &pairing.errors {
            arms += &format!("{} => ({}) as i64, ", pattern(errors)?, expression(code)?);
        }
        let ty = their_value.map(|value| Ty::std("result::Result", [value, Ty::Primitive("i64")]));
        other.step(format!("result.map_err(|error| match error {{ {arms} }})"), ty);
        compares_codes = true;
    } else if their_error.flatten().is_some() && !compares_codes {
        other.step("result.ok()", their_value.map(|value| Ty::std("option::Option", [value])));
        notes.push("any error equals any other".to_owned());
    }
    let (code, ty) = match compares_codes {
        true => {
            (format!("if {success} {{ Ok({value}) }} else {{ Err(result) }}"), Ty::std("result::Result", [ty, code]))
        }
        false => (format!("if {success} {{ Some({value}) }} else {{ None }}"), Ty::std("option::Option", [ty])),
    };
    own.step(code, Some(ty));
    Ok(())
}

/// What is returned comes first.
fn gather_outs(own: &mut Output) {
    if !own.outs.is_empty() {
        let returned = own.ty.clone().filter(|ty| *ty != Ty::UNIT).map(|ty| ("result".to_owned(), ty));
        let (code, ty) = tuple(returned.into_iter().chain(own.outs.drain(..)).collect());
        own.step(code, Some(ty));
    }
}

fn tuple(mut values: Vec<(String, Ty)>) -> (String, Ty) {
    if values.len() == 1 {
        return values.remove(0);
    }
    let (codes, types): (Vec<_>, _) = values.into_iter().unzip();
    (format!("({})", codes.join(", ")), Ty::Tuple(types))
}

fn collect_iterator(own: &mut Output) {
    let Some(Ty::Dynamic(bounds)) = &own.ty else { return };
    if let Some(item) = bounds.iter().find_map(|bound| bound.binding("Item")).cloned() {
        own.step("std::iter::Iterator::collect::<std::vec::Vec<_>>(result.into_iter())", Some(item.vec()));
    }
}

/// Where both sides return pointers, one into an input is compared by its place there.
fn locate_pointers(outputs: &mut [Output; 2], notes: &mut Vec<String>) {
    let [Some(left), Some(right)] = [outputs[0].pointee(), outputs[1].pointee()] else { return };
    for (output, pointee) in outputs.iter_mut().zip([left, right]) {
        let (follow, ty) = match pointee.as_local() {
            None if !is_c_char(&pointee) => ("rt::sides::only_null(result as usize)", Ty::UNIT),
            _ => followed(&pointee, notes),
        };
        output.step(format!("rt::sides::Pointed::new(result as usize, &__spans, || {follow})"), Some(ty));
        output.needs_spans = true;
    }
}

/// What a returned pointer leads to, as an `Option`.
fn followed(pointee: &Ty, notes: &mut Vec<String>) -> (&'static str, Ty) {
    if is_c_char(pointee) {
        notes.push("a returned string ends at its first NUL".to_owned());
        return ("rt::sides::c_string(result as _)", Ty::std("option::Option", [Ty::STR]));
    }
    notes.push("a returned pointer leads to one element".to_owned());
    ("result.as_ref()", Ty::std("option::Option", [pointee.clone()]))
}

/// Turns what C would return into what Rust would.
fn convert(krate: &Crate, own: &mut Output, other: &mut Output, notes: &mut Vec<String>) {
    if let Some(pointee) = own.pointee().filter(|pointee| !is_void(pointee)) {
        let (code, ty) = followed(&pointee, notes);
        let is_lent = !is_c_char(&pointee)
            && own.is(|ty| matches!(ty, Ty::Pointer { is_mutable: true, .. }))
            && other.is(|ty| is_mutable_reference(types::optional(ty).unwrap_or(ty)));
        if is_lent {
            own.step("result.as_mut()", Some(Ty::std("option::Option", [pointee.mutable()])));
        } else {
            own.step(code, Some(ty));
        }
        if let Some(ty) = other.ty.clone().filter(|ty| types::optional(ty).is_none()) {
            other.step("Some(result)", Some(Ty::std("option::Option", [ty])));
        }
    } else if own.is(is_integer) && other.is(|ty| Scalar::of(ty) == Some(Scalar::Bool)) {
        own.step("result != 0", other.ty.clone());
        notes.push("a result other than 0 is `true`".to_owned());
    } else if own.is(is_integer) && other.is(|ty| types::is_std(ty, &["cmp::Ordering"])) {
        own.step("std::cmp::Ord::cmp(&result, &0)", other.ty.clone());
        notes.push("an integer is compared with an `Ordering` by its sign".to_owned());
    } else if other.is(is_integer) && own.is(|ty| types::plain_variants(krate, ty).is_some()) {
        own.step("result as i64", Some(Ty::Primitive("i64")));
        notes.push("an enum is compared by its discriminant".to_owned());
    }
}
