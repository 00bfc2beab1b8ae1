//! Seams: callees whose bodies are set aside, so that they give both sides the same unknown answers.

use super::alike::Alike;
use super::types::{self, Scalar};
use super::{SIDES, Seam, Subject};
use crate::generate::RUNTIME;
use crate::model::{Callable, Ty, identifier};
use crate::syntax::body_start;

/// What each pair needs of a seam that has been cut.
#[derive(Clone)]
pub(super) struct Cut {
    /// The input that holds the answers.
    pub input: String,
    /// What a call is described as on each side.
    pub names: [String; 2],
    pub types: [Ty; 2],
    pub calls: u32,
    pub note: String,
}

/// A parameter that the answer depends on.
struct Argument {
    code: String,
    ty: Ty,
}

/// Makes the function on each side return an answer before its own body runs.
pub(super) fn cut(subjects: &mut [Subject; 2], number: usize, seam: &Seam) -> Result<Cut, String> {
    let on_side = |side: usize| move |problem: String| format!("on the {}, {problem}", SIDES[side]);
    let [left, right] = [0, 1].map(|side| callee(&subjects[side], &seam.functions[side]).map_err(on_side(side)));
    let callees = [left?, right?];
    let is_parameter = |name: &&String| callees.iter().flat_map(|it| &it.parameters).any(|it| it.name == **name);
    if let Some(name) = seam.ignore.iter().find(|name| !is_parameter(name)) {
        return Err(format!("neither side has a parameter `{name}` to ignore"));
    }
    let [left, right] = [0, 1].map(|side| arguments(callees[side], seam).map_err(on_side(side)));
    let arguments = [left?, right?];
    let keys = arguments.each_ref().map(|all| Ty::Tuple(all.iter().map(|it| it.ty.clone()).collect()));
    if !Alike::new(subjects.each_ref().map(|subject| &subject.krate), &mut Vec::new()).values(&keys[0], &keys[1]) {
        return Err("the two sides' parameters differ; list those without a partner under `ignore`".to_owned());
    }

    let array =
        |element: Ty, length: u32| Ty::Array(Box::new(element), Box::new(Ty::Constant(length.to_string(), vec![])));
    let types = [0, 1].map(|side| match (seam.is_pure, callees[side].output.clone()) {
        (true, answer) => array(Ty::Tuple(vec![keys[side].clone(), answer]), 2 * seam.calls),
        (false, answer) => array(answer, seam.calls),
    });
    let names = callees.map(|callee| callee.name.clone());
    let places = callees.map(|callee| (callee.file, callee.line, callee.name.clone()));
    for (side, (file, line, own_name)) in places.into_iter().enumerate() {
        let unwritten = || on_side(side)(format!("`{own_name}` is `const`, or its body is not written out"));
        let offset = body_start(&subjects[side].krate.files[file].text, line, &own_name).ok_or_else(unwritten)?;
        subjects[side].insert(file, offset, &early_return(number, &own_name, &arguments[side], seam));
    }
    Ok(Cut { input: format!("{}_answers", names[0]), names, types, calls: seam.calls, note: note(seam) })
}

fn callee<'s>(subject: &'s Subject, path: &str) -> Result<&'s Callable, String> {
    let callable = subject.find(path)?.ok_or_else(|| format!("there is no function `{path}`"))?;
    let is_plain = callable.generics.parameters.is_empty() && !callable.is_async;
    is_plain.then_some(callable).ok_or_else(|| format!("`{path}` is generic or `async`"))
}

fn arguments(callee: &Callable, seam: &Seam) -> Result<Vec<Argument>, String> {
    let counted = callee.parameters.iter().filter(|parameter| !seam.ignore.contains(&parameter.name));
    let argument = |name: &str, ty: &Ty| {
        let code = Some(identifier(name)).filter(|code| syn::parse_str::<syn::Ident>(code).is_ok());
        let is_plain = |ty: &Ty| !matches!(ty, Ty::Pointer { .. }) && !types::is_mutable_reference(ty);
        match (code, ty) {
            (Some(code), _) if Scalar::of(ty).is_some() => Ok(Argument { code, ty: ty.clone() }),
            _ if seam.is_pure => Err(format!("`{name}` is no scalar, as a pure seam needs; list it under `ignore`")),
            (Some(code), Ty::Pointer { is_mutable: false, to }) if types::is_c_char(to) => {
                Ok(Argument { code: format!("crate::{RUNTIME}::sides::c_text({code} as _)"), ty: Ty::STR })
            }
            (Some(code), _) if types::is_portable(ty) && ty.walk().all(is_plain) => {
                Ok(Argument { code, ty: ty.clone() })
            }
            _ => Err(format!("`{name}` cannot be compared, or may be written; list it under `ignore`")),
        }
    };
    counted.map(|parameter| argument(&parameter.name, &parameter.ty)).collect()
}

fn early_return(number: usize, name: &str, arguments: &[Argument], seam: &Seam) -> String {
    let fields = arguments.iter().enumerate().map(|(index, it)| format!("(\"{index}\", &{}), ", it.code));
    let call = format!("{number}, {name:?}, &[{}]", String::from_iter(fields));
    let key = String::from_iter(arguments.iter().map(|it| format!("{}, ", it.code)));
    let call = if seam.is_pure { format!("look_up({call}, ({key}))") } else { format!("next({call})") };
    format!(" if true {{ return unsafe {{ crate::{RUNTIME}::seams::{call} }}; }} ")
}

fn note(seam: &Seam) -> String {
    let [left, right] = &seam.functions;
    let subject = if left == right { format!("`{left}` gives") } else { format!("`{left}` and `{right}` give") };
    let when = if seam.is_pure { "for the same arguments" } else { "to the same calls" };
    let ignored = seam.ignore.first().map(|_| format!(", ignoring `{}`", seam.ignore.join("`, `")));
    format!("{subject} both sides the same answers {when}{}, and nothing else changes", ignored.unwrap_or_default())
}
