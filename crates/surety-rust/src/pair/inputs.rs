//! The inputs of a pair, where they are read off the parameters of one of its functions.

use super::signature::Signature;
use super::types::{is_c_char, is_integer, is_void, plain_variants, primitive, reference};
use crate::model::{Crate, Ty};

/// The words of a parameter's name that make it the length of the pointer beside it.
const LENGTH_WORDS: [&str; 8] = ["n", "sz", "cnt", "num", "count", "nbytes", "nmemb", "bytes"];

#[derive(Clone)]
pub(super) struct Input {
    pub name: String,
    pub ty: Ty,
    /// It stands for a pointer that may well lead to more than one element.
    pub is_guessed: bool,
    /// It has a size by a convention that code of this signature often does not follow.
    pub is_doubtful: bool,
    /// The parameter that is taken for its length.
    pub length: Option<String>,
}

/// `faces_c` is whether the other side is C, which passes an enum as an integer.
pub(super) fn of(krate: &Crate, signature: &Signature, faces_c: bool) -> Result<Vec<Input>, String> {
    let (mut inputs, mut rest) = (Vec::new(), &signature.parameters[..]);
    while let [(name, ty), after @ ..] = rest {
        rest = after;
        let mut input =
            Input { name: name.clone(), ty: plain(ty), is_guessed: false, is_doubtful: false, length: None };
        match (ty, after) {
            (Ty::Pointer { is_mutable, to }, [length, after @ ..]) if is_length(length) => {
                input.ty = reference(*is_mutable, element(to).slice());
                input.length = Some(length.0.clone());
                // A struct, or a number that is updated in place, often comes before a count of something else.
                let may_be_single = to.as_local().is_some() || *is_mutable && !is_void(to);
                input.is_doubtful = may_be_single || !is_named_as_length(&length.0);
                rest = after;
            }
            (Ty::Pointer { is_mutable, to }, _) if is_c_char(to) => {
                input.ty = reference(*is_mutable, Ty::U8.slice());
                input.is_doubtful = *is_mutable || signature.parameters.iter().any(is_length);
            }
            (Ty::Pointer { to, .. }, _) if is_void(to) => return Err(format!("the size of `{name}` is not known")),
            (Ty::Pointer { is_mutable, to }, _) => {
                (input.ty, input.is_guessed) = (reference(*is_mutable, plain(to)), true);
            }
            _ if faces_c && plain_variants(krate, ty).is_some() => input.ty = Ty::Primitive("i32"),
            _ => {}
        }
        inputs.push(input);
    }
    Ok(inputs)
}

fn is_length((name, ty): &(String, Ty)) -> bool {
    is_integer(ty) && (is_named_as_length(name) || primitive(ty) == Some("usize"))
}

fn is_named_as_length(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("len") || name.contains("size") || name.split('_').any(|it| LENGTH_WORDS.contains(&it))
}

fn element(pointee: &Ty) -> Ty {
    if is_void(pointee) || is_c_char(pointee) { Ty::U8 } else { plain(pointee) }
}

fn plain(ty: &Ty) -> Ty {
    primitive(ty).map_or_else(|| ty.clone(), Ty::Primitive)
}
