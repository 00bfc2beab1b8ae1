//! The format ignores keys that it does not know, so a misspelt one silently changes what is checked.

use crate::json::Json;
use crate::outcome::Warning;
use crate::spelling::meant;
use crate::vocabulary::Semantics;
use indexmap::IndexSet;

const TOP: [&str; 6] = ["model", "functions", "invariants", "init", "induction", "declare"];
const FUNCTION: [&str; 5] = ["name", "guards", "effects", "func_id", "unchecked"];

/// A warning for each well-spelt part of a binding that has no effect, though it looks as if it had.
pub(super) fn ignored(binding: &Json, semantics: Semantics) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |kind, message| warnings.push(Warning { kind, message });
    for name in unlisted_invariants(binding) {
        warn("unlisted_invariant", format!("`{name}` is not checked, since `invariants` does not list it"));
    }
    for (index, function) in entries(binding, "functions").iter().enumerate() {
        if semantics == Semantics::Compatible && function.get("unchecked") == Some(&Json::Bool(true)) {
            warn("needs_strict", format!("`functions[{index}].unchecked` is ignored without --strict"));
        }
    }
    warnings
}

fn entries<'b>(binding: &'b Json, key: &str) -> &'b [Json] {
    binding.get(key).and_then(Json::as_array).unwrap_or_default()
}

/// The invariants that are only declared, or only paired with a sentence.
fn unlisted_invariants(binding: &Json) -> IndexSet<&str> {
    let listed = IndexSet::<&str>::from_iter(entries(binding, "invariants").iter().filter_map(Json::as_str));
    let declared = binding.get("declare").and_then(|section| section.get("invariants")?.as_object());
    let declared = declared.into_iter().flat_map(|table| table.keys().map(String::as_str));
    let mapped = entries(binding, "invariant_mapping").iter().filter_map(|pair| pair.get("invariant")?.as_str());
    declared.chain(mapped).filter(|name| !listed.contains(name)).collect()
}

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
    for (index, function) in entries(binding, "functions").iter().enumerate() {
        check(&format!("functions[{index}]."), Some(function), &FUNCTION);
    }
    if binding.get("k").is_some() {
        slips.push(("k".to_owned(), "induction.k".to_owned()));
    }
    slips
}
