//! Whether a side could see a change of `errno` that has no model.

use super::link::{Definition, pieces};
use crate::instrument::{ERRNO, text};

/// The functions on floats that cannot fail, by how their names start.
const INFALLIBLE: [&str; 13] = [
    "ceil",
    "copysign",
    "fabs",
    "floor",
    "fmax",
    "fmin",
    "fmuladd",
    "is",
    "maxnum",
    "minnum",
    "nearbyint",
    "round",
    "trunc",
];

/// Something in the LLVM text that may set `errno`, if the text also uses `errno`.
pub(super) fn unmodelled_setter(modules: &[String]) -> Option<String> {
    let pieces: Vec<_> = modules.iter().flat_map(|module| pieces(module)).collect();
    let all = |keyword: &'static str| pieces.iter().filter(move |piece| piece.text.starts_with(keyword));
    all("declare ").find(|piece| piece.name == ERRNO)?;
    let is_defined = |name| all("define ").any(|piece| piece.name == name);
    let setter = all("declare ").find_map(|&Definition { name, text }| {
        let short = name.trim_start_matches("llvm.").split('.').next()?;
        let has_floats = text.split([' ', '(', ')', ',']).any(|word| word == "float" || word == "double");
        match name {
            "__surety_seam" => Some("a seam".to_owned()),
            _ if !has_floats || INFALLIBLE.iter().any(|start| short.starts_with(start)) || is_defined(name) => None,
            _ => Some(format!("`{short}`")),
        }
    });
    let mut lines = modules.iter().flat_map(|module| module.lines());
    setter.or_else(|| lines.any(|line| text::instruction(line).1 == "frem").then(|| "`fmod`".to_owned()))
}
