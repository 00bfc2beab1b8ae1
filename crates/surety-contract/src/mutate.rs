//! Small changes to a binding, which its invariants ought to notice.

use crate::gate::admit;
use crate::json::Json;
use crate::system::System;
use crate::vocabulary::Semantics;
use indexmap::IndexSet;

pub struct Mutant {
    /// `drop_guard`, `drop_effect` or `invert_effect`.
    pub kind: &'static str,
    pub function: String,
    pub detail: String,
    pub system: System,
}

/// The mutants of a valid binding, function by function. A change that would not pass the gate is no mutant.
pub fn mutants(binding: &Json, semantics: Semantics) -> impl Iterator<Item = Mutant> {
    let functions = binding.get("functions").and_then(Json::as_array).unwrap_or_default();
    functions.iter().enumerate().flat_map(move |(index, function)| {
        changes(function).into_iter().filter_map(move |Change { kind, key, detail, list }| {
            let mut functions = functions.to_vec();
            functions[index] = function.clone().with(key, Json::array(list));
            let system = admit(&binding.clone().with("functions", Json::Array(functions)), semantics).ok()?;
            Some(Mutant { kind, function: system.functions[index].name.clone(), detail, system })
        })
    })
}

struct Change {
    kind: &'static str,
    /// The list of the function that is replaced.
    key: &'static str,
    detail: String,
    list: Vec<String>,
}

fn changes(function: &Json) -> Vec<Change> {
    let list =
        |key| Vec::from_iter(function.get(key).and_then(Json::as_array).unwrap_or_default().iter().map(Json::coerced));
    let mut changes = Vec::new();
    for (kind, key) in [("drop_guard", "guards"), ("drop_effect", "effects")] {
        for dropped in IndexSet::<String>::from_iter(list(key)) {
            let list = list(key).into_iter().filter(|entry| *entry != dropped).collect();
            changes.push(Change { kind, key, detail: dropped, list });
        }
    }
    let effects = list("effects");
    for effect in IndexSet::<&String>::from_iter(&effects) {
        let Some(inverse) = inverse(effect).filter(|inverse| !effects.contains(inverse)) else { continue };
        let list = effects.iter().map(|entry| if entry == effect { &inverse } else { entry }).cloned().collect();
        changes.push(Change { kind: "invert_effect", key: "effects", detail: format!("{effect} -> {inverse}"), list });
    }
    changes
}

fn inverse(effect: &str) -> Option<String> {
    let swaps = [("+=", "-="), ("-=", "+="), ("_add", "_sub"), ("_sub", "_add")];
    swaps.into_iter().find(|(from, _)| effect.contains(from)).map(|(from, to)| effect.replacen(from, to, 1))
}
