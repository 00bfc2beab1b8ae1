//! Decides which functions are compared with which.

use std::collections::BTreeSet;
use surety_rust::pair::{Listed, Pairing};

/// The functions of both sides.
pub struct Partners {
    pub functions: [Vec<Listed>; 2],
    /// Whether those that are not public have partners too.
    pub pairs_private: bool,
}

impl Partners {
    /// Functions with the same path, and free functions whose own name is the same and unique. `given` come first,
    /// and what they call by name gets no other partner.
    pub fn pairings(&self, given: &[Pairing]) -> Vec<Pairing> {
        let is_taken = |side: usize, function: &Listed| {
            given
                .iter()
                .any(|pairing| pairing.name == function.name || is_named(&function.name, called(&pairing.calls[side])))
        };
        let open = |side: usize| -> Vec<&Listed> {
            let all =
                self.functions[side].iter().filter(|function| function.name != "main" && !is_taken(side, function));
            all.filter(|function| function.is_public || self.pairs_private).collect()
        };
        let (left, right) = (open(0), open(1));
        let namesakes = |function: &Listed, among: &[&Listed]| -> Vec<String> {
            let is_namesake = |other: &&&Listed| other.is_free && own_name(&other.name) == own_name(&function.name);
            among.iter().filter(is_namesake).map(|other| other.name.clone()).collect()
        };
        let partner = |function: &Listed| {
            if right.iter().any(|other| other.name == function.name) {
                return Some(function.name.clone());
            }
            let is_alone = function.is_free && namesakes(function, &left).len() == 1;
            <[String; 1]>::try_from(namesakes(function, &right)).ok().filter(|_| is_alone).map(|[name]| name)
        };
        let mut seen = BTreeSet::new();
        let found = left.iter().filter(|function| seen.insert(&function.name));
        let found = found.filter_map(|function| Some(by_name([function.name.clone(), partner(function)?])));
        given.iter().cloned().chain(found).collect()
    }

    /// The public functions that no pair mentions.
    pub fn unpaired(&self, pairings: &[Pairing]) -> [Vec<String>; 2] {
        [0, 1].map(|side| {
            let calls = || pairings.iter().map(|pairing| &pairing.calls[side]);
            let in_adapters: BTreeSet<&str> =
                calls().filter(|call| call.contains('(')).flat_map(|call| words(call)).collect();
            let is_paired =
                |name: &str| in_adapters.contains(own_name(name)) || calls().any(|call| is_named(name, call));
            let listed =
                self.functions[side].iter().filter(|it| it.is_public && it.name != "main" && !is_paired(&it.name));
            listed.map(|function| function.name.clone()).collect()
        })
    }

    /// The function that a side of a pair calls, if it is plain which.
    pub fn callee(&self, side: usize, pairing: &Pairing) -> Option<&Listed> {
        let name = called(&pairing.calls[side]);
        let find = |test: &dyn Fn(&str) -> bool| self.functions[side].iter().find(|function| test(&function.name));
        find(&|path| path == name).or_else(|| find(&|path| is_named(path, name)))
    }
}

pub fn by_name(calls: [String; 2]) -> Pairing {
    Pairing { name: calls[0].clone(), calls, ..Pairing::default() }
}

/// Whether a path ends with these segments.
pub fn is_named(path: &str, segments: &str) -> bool {
    path.strip_suffix(segments).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

pub fn own_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn called(call: &str) -> &str {
    call.split('(').next().unwrap_or(call).trim()
}
