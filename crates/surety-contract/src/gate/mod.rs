//! The validation gate: the only way from JSON to a [`System`]. It reports every fault at once.

mod declare;
mod functions;
mod growth;
mod keys;

use crate::formula::{Expr, Mistake, Scope, is_name};
use crate::json::Json;
use crate::spelling::nearest;
use crate::system::{Invariant, Names, System};
use crate::vocabulary::{self, Semantics, Word};
use declare::Declarations;
use indexmap::IndexSet;

/// The largest k of the compatible semantics.
const MAX_K: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub stage: Stage,
    /// A path into the binding, such as `functions[0].guards[2]`.
    pub place: String,
    pub message: String,
    /// The valid name that is most like the one given.
    pub nearest: Option<String>,
}

/// The stage at which the format rejects a fault. Neither reaches the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Validate,
    Solve,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.message)?;
        if !self.message.contains(&self.place) {
            write!(out, " (at {})", self.place)?;
        }
        self.nearest.iter().try_for_each(|nearest| write!(out, "; the nearest valid name is `{nearest}`"))
    }
}

/// Gives a binding its meaning. One that has a `declare` section is always given the strict semantics.
pub fn admit(binding: &Json, semantics: Semantics) -> Result<System, Vec<Fault>> {
    let mut faults = Faults::default();
    if !matches!(binding, Json::Object(_) | Json::Array(_)) {
        faults.add(Stage::Validate, "binding", "binding is not an object");
        return Err(Vec::from_iter(faults.0));
    }
    let section = binding.get("declare").filter(|section| **section != Json::Null);
    let mut names = Names::built_in(if section.is_some() { Semantics::Strict } else { semantics });
    let listed = binding.get("functions").and_then(Json::as_array).unwrap_or_default();
    let name_of = |function: &Json| function.get("name").map(Json::coerced).unwrap_or_default();
    names.functions = listed.iter().map(name_of).collect();
    let declarations = section.map(|section| Declarations::read(section, &mut names, &mut faults));

    let mut gate = Gate { names: &names, declarations, faults };
    let (model, assumption) = gate.model(binding.get("model"));
    let mut functions = gate.functions(listed);
    let constructor = section.and_then(|section| section.get("constructor")).map(|entry| gate.constructor(entry));
    let invariants = gate.invariants(binding.get("invariants"));
    gate.check_unused_declarations();
    let k = gate.k(binding.get("induction"));
    let init = gate.init(binding.get("init"), k);
    if !gate.faults.0.is_empty() {
        return Err(Vec::from_iter(gate.faults.0));
    }
    functions::watch_reentry(&names, &invariants, &mut functions);
    let (slips, ignored) = (keys::misspelt(binding), keys::ignored(binding, names.semantics));
    Ok(System { names, model, assumption, constructor, functions, invariants, init, k, slips, ignored })
}

struct Gate<'b> {
    names: &'b Names,
    declarations: Option<Declarations<'b>>,
    faults: Faults,
}

/// The formula that an entry of a list stands for.
struct Definition<'b> {
    name: &'b str,
    text: &'b str,
    /// Where the binding spells it out, unless it is in the vocabulary.
    place: Option<String>,
}

/// One of the three kinds of list.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Guard,
    Effect,
    Invariant,
}

impl<'b> Gate<'b> {
    fn model(&mut self, model: Option<&Json>) -> (String, Expr) {
        let name = model.map_or("undefined".to_owned(), Json::coerced);
        let formula = |name| vocabulary::formula(&vocabulary::MODELS, name, self.names.semantics);
        let text = model.and_then(Json::as_str).and_then(formula).unwrap_or_else(|| {
            let nearest = model.and_then(|_| nearest(&name, vocabulary::MODELS.map(|word| word.0)));
            self.faults.suggest(Stage::Validate, "model", format!("unknown model: {name}"), nearest);
            "true"
        });
        (name, Invariant::of_ours(self.names, text).formula.body)
    }

    fn invariants(&mut self, list: Option<&'b Json>) -> Vec<Invariant> {
        let list = list.and_then(Json::as_array).unwrap_or_default();
        if list.is_empty() {
            self.faults.add(Stage::Validate, "invariants", "binding.invariants must be a non-empty array");
        }
        let invariant = |(index, entry)| {
            let Definition { name, text, place } = self.define(Kind::Invariant, entry, "", index)?;
            let Some(place) = place else { return Invariant::built_in(self.names, name) };
            let formula = self.faults.parsed(&place, Scope::of_invariants(self.names).formula(text))?;
            Some(Invariant { name: name.to_owned(), text: text.to_owned(), formula, tie: None })
        };
        list.iter().enumerate().filter_map(invariant).collect()
    }

    /// Looks up an entry of a list. `holder` is the place of the function that has the list, if any.
    fn define(&mut self, kind: Kind, entry: &'b Json, holder: &str, index: usize) -> Option<Definition<'b>> {
        let place = format!("{holder}.{}s[{index}]", kind.noun()).trim_start_matches('.').to_owned();
        if let Some(name) = entry.as_str() {
            if let Some(text) = vocabulary::formula(kind.table(), name, self.names.semantics) {
                return Some(Definition { name, text, place: None });
            }
            if let Some(declarations) = &mut self.declarations {
                if let Some(declared) = declarations.take(kind, name) {
                    return Some(declared);
                }
                if !is_name(name.trim()) || ["reenter", "true", "false"].contains(&name.trim()) {
                    return Some(Definition { name, text: name, place: Some(place) });
                }
            }
        }
        let name = entry.coerced();
        let declared = self.declarations.iter().flat_map(|declarations| declarations.names(kind));
        let nearest = nearest(&name, kind.table().iter().map(|word| word.0).chain(declared));
        let message = format!("{holder} unknown {}: {name}", kind.noun());
        self.faults.suggest(Stage::Validate, &place, message.trim_start(), nearest);
        None
    }

    fn check_unused_declarations(&mut self) {
        for (kind, Definition { text, place, .. }) in self.declarations.iter().flat_map(Declarations::unused) {
            let mut scope = Scope::of_function(self.names, 0.into());
            let outcome = match kind {
                Kind::Guard => scope.condition(text).map(drop),
                Kind::Effect => scope.statements(text).map(drop),
                Kind::Invariant => Scope::of_invariants(self.names).formula(text).map(drop),
            };
            self.faults.parsed(&place.unwrap_or_default(), outcome);
        }
    }

    fn k(&mut self, induction: Option<&Json>) -> usize {
        let Some(induction) = induction.filter(|induction| !induction.is_empty()) else { return 1 };
        if induction.as_object().is_none() {
            self.faults.add(Stage::Solve, "induction", "induction must be an object, such as {\"k\": 2}");
        }
        let (most, range) = match self.names.semantics {
            Semantics::Compatible => (MAX_K as f64, "an integer from 1 to 5, or any positive integer with --strict"),
            Semantics::Strict => (f64::from(u32::MAX), "a positive integer"),
        };
        match induction.get("k") {
            None => 1,
            Some(Json::Number(k)) if k.fract() == 0.0 && (1.0..=most).contains(k) => *k as usize,
            Some(k) => {
                self.faults.add(Stage::Solve, "induction.k", format!("k is {}, but must be {range}", k.compact()));
                1
            }
        }
    }

    fn init(&mut self, init: Option<&Json>, k: usize) -> Vec<String> {
        let all_zero = || Some("all_zero".to_owned());
        let Some(init) = init.filter(|init| !init.is_empty()) else {
            if k > 1 && self.names.semantics == Semantics::Compatible {
                self.faults.suggest(Stage::Solve, "init", "k above 1 needs an initial state in init", all_zero());
            }
            return Vec::new();
        };
        let entries = init.as_array().unwrap_or_else(|| {
            self.faults.add(Stage::Solve, "init", "init must be an array, such as [\"all_zero\"]");
            &[]
        });
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.as_str() != Some("all_zero")) {
            let message = format!("unknown initial state: {}", entry.coerced());
            self.faults.suggest(Stage::Solve, &format!("init[{index}]"), message, all_zero());
        }
        entries.iter().map(Json::coerced).collect()
    }
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Kind::Guard => "guard",
            Kind::Effect => "effect",
            Kind::Invariant => "invariant",
        }
    }

    fn table(self) -> &'static [Word] {
        match self {
            Kind::Guard => &vocabulary::GUARDS,
            Kind::Effect => &vocabulary::EFFECTS,
            Kind::Invariant => &vocabulary::INVARIANTS,
        }
    }
}

/// A set, since a declaration is read again for each function that lists it.
#[derive(Default)]
struct Faults(IndexSet<Fault>);

impl Faults {
    fn add(&mut self, stage: Stage, place: &str, message: impl Into<String>) {
        self.suggest(stage, place, message, None);
    }

    fn suggest(&mut self, stage: Stage, place: &str, message: impl Into<String>, nearest: Option<String>) {
        self.0.insert(Fault { stage, place: place.to_owned(), message: message.into(), nearest });
    }

    fn parsed<T>(&mut self, place: &str, outcome: Result<T, Vec<Mistake>>) -> Option<T> {
        let report = |Mistake { column, message, nearest }| {
            self.suggest(Stage::Validate, place, format!("{place}, column {column}: {message}"), nearest)
        };
        outcome.map_err(|mistakes| mistakes.into_iter().for_each(report)).ok()
    }
}
