//! The functions of a binding.

use super::growth::{MAX_FACTORS, excessive_effect};
use super::{Definition, Gate, Kind, Stage};
use crate::formula::{Expr, Scope, Statement};
use crate::json::Json;
use crate::system::{Function, Invariant, Named, Names, Overflow, Range};
use crate::vocabulary::{self, Semantics};
use num_bigint::BigInt;
use num_traits::FromPrimitive;

/// The most tokens in all guards and effects of a function, where a binding may write its own.
const MAX_FUNCTION_TOKENS: usize = 4000;

impl<'b> Gate<'b> {
    pub(super) fn functions(&mut self, entries: &'b [Json]) -> Vec<Function> {
        if entries.is_empty() {
            self.faults.add(Stage::Validate, "functions", "binding.functions must be a non-empty array");
        }
        let function = |(index, entry): (usize, &'b Json)| {
            let place = format!("functions[{index}]");
            let name = entry.get("name").and_then(Json::as_str).unwrap_or_default();
            if name.is_empty() {
                self.faults.add(Stage::Validate, &format!("{place}.name"), format!("{place}.name missing"));
            } else if self.declarations.is_some() && self.names.functions[..index].iter().any(|other| other == name) {
                self.faults.add(Stage::Validate, &format!("{place}.name"), format!("{place} repeats the name {name}"));
            }
            self.function(name, entry, &place)
        };
        entries.iter().enumerate().map(function).collect()
    }

    pub(super) fn constructor(&mut self, entry: &'b Json) -> Function {
        let place = "declare.constructor";
        let constructor = self.function("constructor", entry, place);
        if constructor.statements().any(|statement| *statement == Statement::Reenter) {
            self.faults.add(Stage::Validate, place, "a constructor cannot be re-entered");
        }
        constructor
    }

    fn function(&mut self, name: &str, entry: &'b Json, place: &str) -> Function {
        let [guards, effects] = ["guards", "effects"].map(|key| self.list(entry, place, key));
        let mut scope = Scope::of_function(self.names, self.func_id(entry, place));
        let mut function = Function {
            name: name.to_owned(),
            guards: Vec::new(),
            effects: Vec::new(),
            overflow: self.overflow(entry, place),
        };
        let most_tokens = if self.declarations.is_some() { MAX_FUNCTION_TOKENS } else { usize::MAX };
        for (index, guard) in guards.iter().enumerate() {
            if scope.tokens > most_tokens {
                break;
            }
            let Some(Definition { name, text, place }) = self.define(Kind::Guard, guard, place, index) else {
                continue;
            };
            let meaning = self.faults.parsed(&place.unwrap_or_default(), scope.condition(text));
            function.guards.extend(meaning.map(|meaning| Named { name: name.to_owned(), meaning }));
        }
        for (index, effect) in effects.iter().enumerate() {
            if scope.tokens > most_tokens {
                break;
            }
            let Some(Definition { name, text, place }) = self.define(Kind::Effect, effect, place, index) else {
                continue;
            };
            let text = if place.is_none() { without_exact_sums(self.names, text) } else { text.to_owned() };
            let meaning = self.faults.parsed(&place.unwrap_or_default(), scope.statements(&text));
            function.effects.extend(meaning.map(|meaning| Named { name: name.to_owned(), meaning }));
        }
        if scope.tokens > most_tokens {
            let message = format!("{place} may have at most {most_tokens} tokens in its guards and effects");
            self.faults.add(Stage::Validate, place, message);
        }
        if let Some(effect) = excessive_effect(&function) {
            let message = format!("in {place}, `{effect}` makes a product of more than {MAX_FACTORS} factors");
            self.faults.add(Stage::Validate, place, message);
        }
        function
    }

    fn list(&mut self, function: &'b Json, place: &str, key: &str) -> &'b [Json] {
        let place = format!("{place}.{key}");
        match function.get(key) {
            Some(Json::Array(entries)) => return entries,
            None | Some(Json::Null) => {
                self.faults.add(Stage::Solve, &place, format!("{place} missing; write [] for none"))
            }
            Some(other) => {
                let stage = if other.is_empty() { Stage::Solve } else { Stage::Validate };
                self.faults.add(stage, &place, format!("{place} not an array"));
            }
        }
        &[]
    }

    fn func_id(&mut self, function: &Json, place: &str) -> BigInt {
        let id = match function.get("func_id") {
            None => Some(BigInt::ZERO),
            Some(Json::Number(id)) if id.fract() == 0.0 => BigInt::from_f64(*id),
            Some(Json::String(digits)) => digits.trim().parse().ok(),
            Some(_) => None,
        };
        id.unwrap_or_else(|| {
            self.faults.add(Stage::Solve, &format!("{place}.func_id"), format!("{place}.func_id must be an integer"));
            BigInt::ZERO
        })
    }

    fn overflow(&mut self, function: &Json, place: &str) -> Overflow {
        match (self.names.semantics, function.get("unchecked")) {
            (Semantics::Compatible, _) => Overflow::Never,
            (Semantics::Strict, None | Some(Json::Bool(false))) => Overflow::Reverts,
            (Semantics::Strict, Some(Json::Bool(true))) => Overflow::Wraps,
            (Semantics::Strict, Some(_)) => {
                let place = format!("{place}.unchecked");
                self.faults.add(Stage::Validate, &place, format!("{place} must be true or false"));
                Overflow::Reverts
            }
        }
    }
}

/// An exact sum follows its map, so the vocabulary's assignments to it are left out.
fn without_exact_sums(names: &Names, effect: &str) -> String {
    let assigns_sum = |assignment: &&str| {
        matches!(assignment.split(' ').next().and_then(|target| names.keyless(target)), Some(Expr::Sum(_)))
    };
    effect.split("; ").filter(|assignment| !assigns_sum(assignment)).collect::<Vec<_>>().join("; ")
}

/// Adds the statements that give the ghosts `exposed` and `reentered` their values, if an invariant reads them.
pub(super) fn watch_reentry(names: &Names, invariants: &[Invariant], functions: &mut [Function]) {
    let mut read = invariants.iter().flat_map(|invariant| invariant.formula.body.variables());
    if !read.any(|index| ["exposed", "reentered"].contains(&names.variables[index].name.as_str())) {
        return;
    }
    let parse = |text| Scope::of_function(names, BigInt::ZERO).statements(text).expect("the vocabulary is well formed");
    let writes_storage = |statement: &Statement| {
        let target = statement.target().map(|index| &names.variables[index]);
        target.is_some_and(|target| target.range != Range::Any && !vocabulary::LOCKS.contains(&target.name.as_str()))
    };
    let [open, close] = vocabulary::EXPOSE.map(parse);
    for function in functions {
        let mut writes_later = false;
        for effect in function.effects.iter_mut().rev() {
            for index in (0..effect.meaning.len()).rev() {
                writes_later |= writes_storage(&effect.meaning[index]);
                if writes_later && effect.meaning[index] == Statement::Reenter {
                    effect.meaning.splice(index..=index, [&open[..], &[Statement::Reenter], &close[..]].concat());
                }
            }
        }
        if writes_later {
            function.effects[0].meaning.splice(0..0, parse(vocabulary::INTRUDE));
        }
    }
}
