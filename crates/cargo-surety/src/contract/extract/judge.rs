//! Puts a model's binding through the gate, and works out what it leaves out of the English and the source.

use super::solidity::Function;
use crate::contract::provenance::Coverage;
use crate::llm::{Judgement, Rejection};
use surety_contract::{Json, Semantics, System, admit};

/// Any other key is dropped, so that a model cannot sign its own work as reviewed.
const KEPT_KEYS: [&str; 5] = ["model", "functions", "invariants", "init", "induction"];

pub struct Judge<'a> {
    pub functions: &'a [Function],
    pub properties: &'a [String],
    pub semantics: Semantics,
}

pub struct Admitted {
    pub binding: Json,
    pub system: System,
    pub coverage: Coverage,
}

/// The last block that holds an object, from its first brace to its last.
pub fn pick_binding(answer: &str) -> String {
    let blocks = surety_llm::code_blocks(answer);
    let object = |block: &String| block.get(block.find('{')?..=block.rfind('}')?).map(str::to_owned);
    let binding = blocks.iter().rev().filter_map(object).find(|object| object.contains("\"functions\""));
    binding.unwrap_or_else(|| blocks[0].clone())
}

impl Judge<'_> {
    pub fn judge(&self, proposal: &str) -> Judgement<Admitted> {
        let invalid = |faults: Vec<String>| Rejection::new("INVALID", faults.join("\n"));
        let written =
            Json::parse(proposal).map_err(|error| invalid(vec![format!("the answer is not JSON: {error}")]))?;
        // It would change the semantics, and hide formulas behind names that a reviewer takes at their word.
        if written.get("declare").is_some() {
            return Err(invalid(vec!["`declare` is not allowed; use only the names listed".to_owned()]));
        }
        let system = admit(&written, self.semantics);
        let system = system.map_err(|faults| invalid(faults.iter().map(ToString::to_string).collect()))?;

        let mut faults = self.faults(&system);
        let mut coverage = self.function_coverage(&system);
        self.map_properties(&written, &system, &mut coverage, &mut faults);
        if coverage.mapped.is_empty() {
            faults.push("no property is mapped to an invariant, so a proof would say nothing of any".to_owned());
        }
        if !faults.is_empty() {
            return Err(invalid(faults));
        }
        let kept = KEPT_KEYS.into_iter().filter_map(|key| Some((key, written.get(key)?.clone())));
        Ok(Admitted { binding: Json::object(kept), system, coverage })
    }

    /// The gate takes these, but a binding that has them would be proved and say nothing of the contract.
    fn faults(&self, system: &System) -> Vec<String> {
        let slip = |(place, meant): &(String, String)| format!("the key `{place}` is unknown; write `{meant}`");
        let mut faults: Vec<String> = system.slips.iter().map(slip).collect();
        let is_in_source = |name: &str| self.functions.iter().any(|function| function.name == plain_name(name));
        let described: Vec<_> = system.functions.iter().filter(|function| is_in_source(&function.name)).collect();
        if described.is_empty() {
            let names = self.functions.iter().map(|function| function.name.as_str()).collect::<Vec<_>>().join(", ");
            faults.push(format!("none of the functions is in the source, which has: {names}"));
        } else if described.iter().all(|function| function.effects.is_empty()) {
            faults.push("no function of the source has an effect".to_owned());
        }
        faults
    }

    /// Neither list is a fault: a function may be inherited, or touch only state that the vocabulary lacks.
    fn function_coverage(&self, system: &System) -> Coverage {
        let bound: Vec<&str> = system.functions.iter().map(|function| plain_name(&function.name)).collect();
        let count_in_source =
            |name: &str| self.functions.iter().filter(|it| it.is_transaction && it.name == name).count();
        let count_in_binding = |name: &str| bound.iter().filter(|own| **own == name).count();
        let mut coverage = Coverage::default();
        for Function { name, .. } in self.functions {
            if count_in_binding(name) < count_in_source(name) && !coverage.omitted_functions.contains(name) {
                coverage.omitted_functions.push(name.clone());
            }
        }
        let unknown = bound.iter().filter(|name| self.functions.iter().all(|function| function.name != **name));
        coverage.unknown_functions = unknown.map(|name| (*name).to_owned()).collect();
        coverage
    }

    /// A property counts as left out unless it is mapped to an invariant that is checked, whatever the model says.
    fn map_properties(&self, written: &Json, system: &System, coverage: &mut Coverage, faults: &mut Vec<String>) {
        let entries = |key| written.get(key).and_then(Json::as_array).unwrap_or_default();
        let text = |entry: &Json, key| entry.get(key).and_then(Json::as_str).map(str::to_owned);
        let mut mapping = Vec::new();
        for entry in entries("invariant_mapping") {
            let checked = text(entry, "invariant").filter(|name| system.invariants.iter().any(|it| it.name == *name));
            match checked {
                Some(name) => mapping.extend(self.property_of(entry).map(|index| (index, name))),
                None => faults.push(format!("the mapping {} must name one entry of `invariants`", entry.compact())),
            }
        }
        for (index, english) in self.properties.iter().enumerate() {
            let invariants = mapping.iter().filter(|(own, _)| *own == index).map(|(_, name)| name.clone());
            coverage.mapped.extend(invariants.map(|name| (english.clone(), name)));
            let excuse = entries("omitted_properties").iter().find(|entry| self.property_of(entry) == Some(index));
            if excuse.is_some() || mapping.iter().all(|(own, _)| *own != index) {
                coverage.omitted.push((english.clone(), excuse.and_then(|entry| text(entry, "reason"))));
            }
        }
    }

    /// The index of the property that an entry gives by its number, or by its words as published bindings do.
    fn property_of(&self, entry: &Json) -> Option<usize> {
        let given = entry.get("property").or(entry.get("english"))?.coerced();
        let essence = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
        match given.parse::<usize>() {
            Ok(number) => number.checked_sub(1).filter(|&index| index < self.properties.len()),
            Err(_) => self.properties.iter().position(|property| essence(property) == essence(&given)),
        }
    }
}

/// `withdraw` for `Vault.withdraw(uint256)`.
fn plain_name(name: &str) -> &str {
    let before_parameters = name.split('(').next().unwrap_or(name);
    before_parameters.rsplit('.').next().unwrap_or(name).trim()
}
