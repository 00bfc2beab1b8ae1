//! The `declare` section, in which a binding adds state, parameters and named formulas of its own.

use super::{Definition, Faults, Kind, Stage};
use crate::formula::{MAX_BOUND, is_name};
use crate::json::Json;
use crate::spelling::nearest;
use crate::system::{ADDRESS_BITS, Names, Range, Variable, WORD_BITS};

const VERSION: f64 = 1.0;
const MAX_ENTRIES: usize = 500;
/// The variable that the vocabulary binds with `forall`.
const ACCOUNT: &str = "u";
const KEYS: [&str; 7] = ["version", "state", "parameters", "guards", "effects", "invariants", "constructor"];
const TYPES: [&str; 7] =
    ["uint", "address", "bool", "ghost", "uint[address]", "uint[address][address]", "ghost[address]"];

pub(super) struct Declarations<'b>(Vec<Declared<'b>>);

struct Declared<'b> {
    kind: Kind,
    name: &'b str,
    text: &'b str,
    is_used: bool,
}

impl<'b> Declarations<'b> {
    /// Adds the declared state and parameters to `names`.
    pub fn read(section: &'b Json, names: &mut Names, faults: &mut Faults) -> Declarations<'b> {
        if section.get("version") != Some(&Json::Number(VERSION)) {
            faults.add(Stage::Validate, "declare.version", "declare must be an object with \"version\": 1");
        }
        let keys = section.as_object().into_iter().flat_map(|section| section.keys());
        for key in keys.filter(|key| !KEYS.contains(&key.as_str())) {
            let message = format!("declare has an unknown key: {key}");
            faults.suggest(Stage::Validate, &format!("declare.{key}"), message, nearest(key, KEYS));
        }
        for (name, text) in strings(section, "state", faults) {
            let variable = variable(&format!("declare.state.{name}"), name, text, names, faults);
            names.variables.extend(variable);
        }
        for (name, text) in strings(section, "parameters", faults) {
            let place = format!("declare.parameters.{name}");
            let parameter = variable(&place, name, text, names, faults);
            if parameter.as_ref().is_some_and(|parameter| parameter.keys > 0 || parameter.range == Range::Any) {
                faults.add(Stage::Validate, &place, format!("{place} cannot be a map or a ghost"));
            }
            names.parameters.extend(parameter);
        }
        let mut declared = Vec::new();
        for kind in [Kind::Guard, Kind::Effect, Kind::Invariant] {
            for (name, text) in strings(section, &format!("{}s", kind.noun()), faults) {
                let declaration = Declared { kind, name, text, is_used: false };
                if kind.table().iter().any(|word| word.0 == name) {
                    let place = declaration.place();
                    faults.add(Stage::Validate, &place, format!("{place} has a name of the vocabulary"));
                }
                declared.push(declaration);
            }
        }
        Declarations(declared)
    }

    /// The declaration of this name, which is marked as used.
    pub fn take(&mut self, kind: Kind, name: &str) -> Option<Definition<'b>> {
        let declared = self.0.iter_mut().find(|declared| declared.kind == kind && declared.name == name)?;
        declared.is_used = true;
        Some(declared.definition())
    }

    pub fn names(&self, kind: Kind) -> impl Iterator<Item = &'b str> {
        self.0.iter().filter(move |declared| declared.kind == kind).map(|declared| declared.name)
    }

    pub fn unused(&self) -> impl Iterator<Item = (Kind, Definition<'b>)> {
        self.0.iter().filter(|declared| !declared.is_used).map(|declared| (declared.kind, declared.definition()))
    }
}

impl<'b> Declared<'b> {
    fn place(&self) -> String {
        format!("declare.{}s.{}", self.kind.noun(), self.name)
    }

    fn definition(&self) -> Definition<'b> {
        Definition { name: self.name, text: self.text, place: Some(self.place()) }
    }
}

/// The entries of an object whose values are all strings.
fn strings<'b>(section: &'b Json, key: &str, faults: &mut Faults) -> Vec<(&'b str, &'b str)> {
    let Some(table) = section.get(key) else { return Vec::new() };
    let place = format!("declare.{key}");
    let Some(table) = table.as_object() else {
        faults.add(Stage::Validate, &place, format!("{place} must be an object from names to strings"));
        return Vec::new();
    };
    if table.len() > MAX_ENTRIES {
        faults.add(Stage::Validate, &place, format!("{place} may have at most {MAX_ENTRIES} entries"));
    }
    let mut entries = Vec::new();
    for (name, value) in table.iter().take(MAX_ENTRIES) {
        match value.as_str() {
            Some(text) => entries.push((name.as_str(), text)),
            None => faults.add(Stage::Validate, &format!("{place}.{name}"), format!("{place}.{name} must be a string")),
        }
    }
    entries
}

/// A variable whose type is unknown is still given, so that its uses are not reported too.
fn variable(place: &str, name: &str, text: &str, names: &Names, faults: &mut Faults) -> Option<Variable> {
    if !is_name(name) || names.is_taken(name) || name == ACCOUNT {
        let problem = if is_name(name) { "is taken" } else { "must be letters, digits and `_`" };
        faults.add(Stage::Validate, place, format!("{place}: the name {problem}"));
        return None;
    }
    let mut parts = text.split('[');
    let value = parts.next().and_then(range);
    let keys = Vec::from_iter(parts.map(|key| key.strip_suffix(']').and_then(range)));
    if value.is_none() || keys.contains(&None) || keys.len() > MAX_BOUND {
        faults.suggest(Stage::Validate, place, format!("{place} has an unknown type: {text}"), nearest(text, TYPES));
    }
    Some(Variable { name: name.to_owned(), keys: keys.len(), range: value.unwrap_or(Range::Bits(WORD_BITS)) })
}

fn range(name: &str) -> Option<Range> {
    match name {
        "ghost" => Some(Range::Any),
        "bool" => Some(Range::Bits(1)),
        "address" => Some(Range::Bits(ADDRESS_BITS)),
        "uint" => Some(Range::Bits(WORD_BITS)),
        _ => name.strip_prefix("uint")?.parse().ok().filter(|bits| (1..=WORD_BITS).contains(bits)).map(Range::Bits),
    }
}
