//! The memory that out-parameters are given, which takes its size from what the other side returns.

use super::types::{self, Scalar, is_byte, is_portable};
use crate::model::{Crate, Style, Ty};

/// The bytes of a buffer for a string. C's signature does not say how many it needs.
const TEXT_ROOM: usize = 64;
pub(super) const ONE_ELEMENT: &str = "one element";

pub(super) struct Out {
    /// The parameter's name.
    pub name: String,
    /// The variable's type. It is a reference, so that the memory is an object of its own and an overrun is seen.
    pub ty: Ty,
    /// An expression for what the call leaves there, with its type.
    pub value: (String, Ty),
    /// What the parameter is taken to point to, in words.
    pub size: String,
}

pub(super) fn variable(parameter: &str) -> String {
    format!("__out_{}", parameter.trim_start_matches("r#"))
}

/// `parameters` have their pointees, and `returned` is a type of the other side's.
pub(super) fn of(krate: &Crate, parameters: &[(String, Ty)], returned: Option<&Ty>) -> Vec<Out> {
    let parts = returned.map(|ty| parts(ty, parameters.len())).unwrap_or_default();
    let out = |(index, (name, pointee)): (usize, &(String, Ty))| {
        let (variable, element) = (variable(name), types::primitive(pointee).map_or(pointee.clone(), Ty::Primitive));
        let read = |ty: &Ty| (format!("(&raw const *{variable}).read()"), ty.clone());
        let (value, memory, size) = match parts.get(index) {
            Some(Ty::Array(theirs, length)) if is_portable(length) && is_element(pointee, theirs) => {
                let array = Ty::Array(Box::new(element), length.clone());
                (read(&array), array, format!("{} elements", krate.spell(length, Style::Short)))
            }
            Some(part) if types::is_text(part) && is_byte(pointee) => {
                let text = format!("rt::some(rt::sides::c_string({variable}.as_ptr()))");
                let array = Ty::Array(Box::new(Ty::U8), Box::new(Ty::Constant(TEXT_ROOM.to_string(), Vec::new())));
                ((text, Ty::STR), array, format!("{TEXT_ROOM} bytes, in which a string ends at its first NUL"))
            }
            _ => (read(&element), element, ONE_ELEMENT.to_owned()),
        };
        Out { name: name.clone(), ty: memory.mutable(), value, size }
    };
    parameters.iter().enumerate().map(out).collect()
}

/// The parts of a result that `count` out-parameters stand for.
fn parts(returned: &Ty, count: usize) -> &[Ty] {
    let value = match returned.as_std() {
        Some(("option::Option" | "result::Result", [value, ..])) => value,
        _ => returned,
    };
    match value {
        Ty::Tuple(types) if types.len() >= count => &types[types.len() - count..],
        _ => std::slice::from_ref(value),
    }
}

/// A pointer to an array stands for all of one, and a struct that ends in an array of numbers is not one of those.
fn is_element(pointee: &Ty, theirs: &Ty) -> bool {
    Scalar::of(pointee).is_some() || pointee.as_local().is_some() && theirs.as_local().is_some()
}
