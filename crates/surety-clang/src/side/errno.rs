//! Whether a side could see a change of `errno` that has no model.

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
    let lines = || modules.iter().flat_map(|module| module.lines());
    let declared = || {
        let declarations = lines().filter(|line| line.starts_with("declare "));
        declarations.filter_map(|line| text::names(line, '@').next().map(|at| (&line[at.start + 1..at.end], line)))
    };
    declared().find(|(name, _)| *name == ERRNO)?;
    let is_defined = |name| lines().any(|line| line.starts_with("define ") && line.contains(&format!("@{name}(")));
    let setter = declared().find_map(|(name, line)| {
        let short = name.trim_start_matches("llvm.").split('.').next()?;
        let has_floats = line.split([' ', '(', ')', ',']).any(|word| word == "float" || word == "double");
        match name {
            "__surety_seam" => Some("a seam".to_owned()),
            _ if !has_floats || INFALLIBLE.iter().any(|start| short.starts_with(start)) || is_defined(name) => None,
            _ => Some(format!("`{short}`")),
        }
    });
    setter.or_else(|| lines().any(|line| text::instruction(line).1 == "frem").then(|| "`fmod`".to_owned()))
}
