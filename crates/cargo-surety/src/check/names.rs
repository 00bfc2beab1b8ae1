//! Tells whether a name that the user wrote means a function.

use surety_rust::Function;

pub trait Matches {
    /// Whether its path ends with the segments of `pattern`. `<Type as Trait>::f` is `Type::f` and `Trait::f` too.
    fn matches(&self, pattern: &str) -> bool;
}

impl Matches for Function {
    fn matches(&self, pattern: &str) -> bool {
        let pattern = pattern.trim_start_matches("crate::").replace("r#", "");
        let name = self.name.replace("r#", "");
        let mut paths = vec![name.clone()];
        if let Some((owners, method)) = name.strip_prefix('<').and_then(|rest| rest.rsplit_once(">::")) {
            paths.extend(
                owners.split(" as ").map(|owner| format!("{}::{method}", owner.split('<').next().unwrap_or(owner))),
            );
        }
        paths.iter().any(|path| path.strip_suffix(&pattern).is_some_and(|rest| rest.is_empty() || rest.ends_with("::")))
    }
}

/// The patterns that account for none of `selected`, which are the functions that the front end picked by them.
pub fn unmatched<'a>(patterns: &'a [String], selected: &[&Function]) -> impl Iterator<Item = &'a String> {
    let last_segment = |path: &str| path.rsplit("::").next().map(str::to_owned);
    // The front end knows a function by other paths too: with its crate's name, or through a private module.
    let by_alias = selected.iter().filter(|function| !patterns.iter().any(|pattern| function.matches(pattern)));
    let by_alias: Vec<_> = by_alias.map(|function| last_segment(&function.name)).collect();
    patterns.iter().filter(move |pattern| {
        !selected.iter().any(|function| function.matches(pattern)) && !by_alias.contains(&last_segment(pattern))
    })
}
