//! The map from a binding's names to a contract's functions and getters. Only selectors and numbers get past it, so
//! none of the user's text reaches the generated tests.

use super::foundry::Artifact;
use crate::files;
use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;
use surety_contract::formula::{Expr, Statement};
use surety_contract::spelling::nearest;
use surety_contract::{ADDRESS_BITS, Function, Range, System, WORD_BITS};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    version: u32,
    pub contract: String,
    state: IndexMap<String, String>,
    functions: IndexMap<String, Entry>,
    #[serde(default)]
    constructor: Entry,
    /// Functions that change state, and that the binding leaves out on purpose.
    #[serde(default)]
    pub ignore: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    signature: String,
    arguments: Vec<String>,
    value: Option<String>,
}

/// A map whose names have all been found.
pub struct Links {
    pub getters: IndexMap<usize, Getter>,
    /// One for each function of the binding.
    pub calls: Vec<Invocation>,
    pub constructor: Invocation,
    /// The functions that change state, and that neither the binding nor `ignore` has.
    pub omitted: Vec<String>,
}

pub struct Getter {
    pub label: String,
    pub source: Source,
    /// Which entries of the variable it shows.
    pub keys: Vec<Key>,
}

pub enum Source {
    Ether,
    Slot(u64),
    Selector(u32),
}

pub enum Key {
    /// Any key of so many bits.
    Any(u32),
    /// The one key that the binding uses, which the getter does not take.
    Fixed(Expr),
}

pub struct Invocation {
    /// Absent for the constructor and for `receive`.
    pub selector: Option<u32>,
    /// Each is a parameter or a number.
    pub arguments: Vec<Expr>,
    pub value: Expr,
}

impl Map {
    pub fn read(path: &Path) -> anyhow::Result<Map> {
        let map: Map =
            serde_json::from_str(&files::read(path)?).with_context(|| format!("{} is not a map", path.display()))?;
        ensure!(map.version == VERSION, "{} has version {}, and only {VERSION} is known", path.display(), map.version);
        Ok(map)
    }

    /// Fails with every fault at once.
    pub fn link(&self, system: &System, artifact: &Artifact) -> anyhow::Result<Links> {
        let linker = Linker { system, artifact };
        let mut faults = Vec::new();
        let mut note = |place: String, error: anyhow::Error| faults.push(format!("in the map, {place}: {error}"));
        let (mut getters, mut calls) = (IndexMap::new(), Vec::new());
        for (name, getter) in &self.state {
            getters.extend(linker.getter(name, getter).map_err(|error| note(format!("state.{name}"), error)));
        }
        for Function { name, .. } in &system.functions {
            let entry = self.functions.get(name).context("missing, though the binding has it");
            let call = entry.and_then(|entry| linker.invocation(&entry.signature, entry));
            calls.extend(call.map_err(|error| note(format!("functions.{name}"), error)));
        }
        for name in self.functions.keys().filter(|name| !system.names.functions.contains(name)) {
            note(format!("functions.{name}"), unknown("function of the binding", name, &system.names.functions));
        }
        let declared =
            artifact.entry_points().map(|(signature, _)| signature).find(|found| found.starts_with("constructor("));
        let constructor = linker.invocation(declared.as_deref().unwrap_or("constructor()"), &self.constructor);
        let constructor = constructor.map_err(|error| note("constructor".to_owned(), error)).ok();
        let Some(constructor) = constructor.filter(|_| faults.is_empty()) else { bail!(faults.join("\n")) };

        let is_known = |signature: &String| {
            let mut known = self.functions.values().map(|entry| &entry.signature).chain(&self.ignore);
            signature.starts_with("constructor(") || known.any(|known| known == signature)
        };
        let omitted = artifact.entry_points().filter(|(signature, writes)| *writes && !is_known(signature));
        Ok(Links { getters, calls, constructor, omitted: omitted.map(|(signature, _)| signature).collect() })
    }
}

impl Getter {
    pub fn takes_an_address(&self) -> bool {
        matches!(self.keys[..], [Key::Any(ADDRESS_BITS..)])
    }
}

struct Linker<'l> {
    system: &'l System,
    artifact: &'l Artifact,
}

impl Linker<'_> {
    fn getter(&self, name: &str, text: &str) -> anyhow::Result<(usize, Getter)> {
        let names = &self.system.names;
        let stored = Vec::from_iter(
            names.variables.iter().filter(|found| found.range != Range::Any).map(|found| found.name.clone()),
        );
        let index = names.variable(name).filter(|_| stored.iter().any(|found| found == name));
        let index = index.ok_or_else(|| unknown("stored variable", name, &stored))?;
        let (source, widths) = match text.strip_prefix("slot ") {
            Some(slot) => (Source::Slot(slot.parse().context("a slot is a number")?), Vec::new()),
            None if text == "balance" => (Source::Ether, Vec::new()),
            None => (Source::Selector(self.selector(text)?.context("this is no getter")?), widths(text)?),
        };
        let wanted = names.variables[index].keys;
        let keys = match self.only_key(index) {
            Some(key) if widths.is_empty() => vec![Key::Fixed(key)],
            _ if widths.len() == wanted => widths.into_iter().map(Key::Any).collect(),
            _ => bail!("the variable has {wanted} keys, and `{text}` takes {}", widths.len()),
        };
        Ok((index, Getter { label: format!("`{text}` changes as `{name}` does"), source, keys }))
    }

    /// The key of a map that is only ever used at one number, such as `locks[0]`.
    fn only_key(&self, map: usize) -> Option<Expr> {
        let functions = || self.system.functions.iter().chain(&self.system.constructor);
        let claims = self.system.invariants.iter().map(|invariant| &invariant.formula.body);
        let parts = functions().flat_map(Function::expressions).chain(claims).flat_map(Expr::parts);
        let read = parts.filter(|part| matches!(part, Expr::Read(variable, _) if *variable == map)).map(Expr::children);
        let written = functions().flat_map(Function::statements).filter_map(|statement| match statement {
            Statement::Assign { variable, keys, .. } if *variable == map => Some(&keys[..]),
            _ => None,
        });
        let mut uses = read.chain(written);
        let first = uses.next().filter(|keys| matches!(keys, [Expr::Number(_)]))?;
        uses.all(|keys| keys == first).then(|| first[0].clone())
    }

    fn invocation(&self, signature: &str, entry: &Entry) -> anyhow::Result<Invocation> {
        let selector = if signature.starts_with("constructor(") { None } else { self.selector(signature)? };
        let wanted = widths(signature)?.len();
        ensure!(
            entry.arguments.len() == wanted,
            "`{signature}` takes {wanted} arguments, not {}",
            entry.arguments.len()
        );
        let arguments = entry.arguments.iter().map(|argument| self.argument(argument)).collect::<Result<_, _>>()?;
        Ok(Invocation { selector, arguments, value: self.argument(entry.value.as_deref().unwrap_or("0"))? })
    }

    fn argument(&self, text: &str) -> anyhow::Result<Expr> {
        let parameters = Vec::from_iter(self.system.names.parameters.iter().map(|parameter| parameter.name.clone()));
        let number = || text.parse().ok().filter(|number| Range::Bits(WORD_BITS).contains(number)).map(Expr::Number);
        let parameter = parameters.iter().position(|name| name == text).map(Expr::Parameter);
        parameter.or_else(number).ok_or_else(|| unknown("parameter", text, &parameters))
    }

    fn selector(&self, signature: &str) -> anyhow::Result<Option<u32>> {
        let known = Vec::from_iter(self.artifact.entry_points().map(|(signature, _)| signature));
        match self.artifact.method_identifiers.get(signature) {
            Some(selector) => Ok(Some(u32::from_str_radix(selector, 16)?)),
            None if signature == "receive()" && known.iter().any(|known| known == signature) => Ok(None),
            None if signature == "fallback()" => bail!("a fallback function cannot be tested"),
            None => Err(unknown("function of the contract", signature, &known)),
        }
    }
}

/// The bits of each parameter in a signature.
fn widths(signature: &str) -> anyhow::Result<Vec<u32>> {
    let types = signature.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default();
    let width = |name: &str| match name {
        "address" => Some(ADDRESS_BITS),
        "bool" => Some(1),
        "bytes32" => Some(WORD_BITS),
        _ => name.strip_prefix("uint")?.parse().ok(),
    };
    let widths = types.split_terminator(',').map(width).collect::<Option<_>>();
    widths.with_context(|| format!("`{signature}` has a parameter that is not an address, bool, bytes32 or uint"))
}

fn unknown(noun: &str, name: &str, known: &[String]) -> anyhow::Error {
    let hint = nearest(name, known.iter().map(String::as_str)).map(|nearest| format!("; the nearest is `{nearest}`"));
    anyhow::anyhow!("`{name}` is no {noun}{}", hint.unwrap_or_default())
}
