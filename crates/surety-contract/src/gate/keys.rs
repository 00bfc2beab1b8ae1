//! The format ignores keys that it does not know, so a misspelt one silently changes what is checked.

use crate::json::Json;
use crate::spelling::meant;

const TOP: [&str; 6] = ["model", "functions", "invariants", "init", "induction", "declare"];
const FUNCTION: [&str; 5] = ["name", "guards", "effects", "func_id", "unchecked"];

/// The place of each ignored key that looks like a slip, with what was probably meant.
pub(super) fn misspelt(binding: &Json) -> Vec<(String, String)> {
    let mut slips = Vec::new();
    let mut check = |prefix: &str, object: Option<&Json>, known: &[&str]| {
        let keys = object.and_then(Json::as_object).into_iter().flat_map(|object| object.keys());
        for key in keys.filter(|key| !known.contains(&key.as_str())) {
            slips.extend(meant(key, known.iter().copied()).map(|meant| (format!("{prefix}{key}"), meant)));
        }
    };
    check("", Some(binding), &TOP);
    check("induction.", binding.get("induction"), &["k"]);
    check("declare.constructor.", binding.get("declare").and_then(|section| section.get("constructor")), &FUNCTION);
    for (index, function) in binding.get("functions").and_then(Json::as_array).unwrap_or_default().iter().enumerate() {
        check(&format!("functions[{index}]."), Some(function), &FUNCTION);
    }
    if binding.get("k").is_some() {
        slips.push(("k".to_owned(), "induction.k".to_owned()));
    }
    slips
}
