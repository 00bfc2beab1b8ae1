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
