//! The input: one function, and two specifications of it.

use crate::files;
use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Deserializer};
use std::path::Path;
use surety_clang::cpp::is_identifier;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Pair {
    #[serde(deserialize_with = "or_default")]
    pub function: Function,
    #[serde(deserialize_with = "or_default")]
    pub left: Specification,
    #[serde(deserialize_with = "or_default")]
    pub right: Specification,
    #[serde(deserialize_with = "or_default")]
    pub helpers: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "an object with `name`, `return_type` and `params`")]
pub struct Function {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    #[serde(deserialize_with = "or_default")]
    pub return_type: String,
    #[serde(deserialize_with = "or_default")]
    pub params: Vec<Declaration>,
    #[serde(deserialize_with = "or_default")]
    pub local_vars: Vec<Declaration>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "an object with `name` and `type`")]
pub struct Declaration {
    pub name: String,
    #[serde(rename = "type")]
    pub type_text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "an object with `preconditions` and `postconditions`")]
pub struct Specification {
    #[serde(deserialize_with = "or_default")]
    pub label: String,
    #[serde(deserialize_with = "or_default")]
    pub preconditions: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub postconditions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    #[default]
    Left,
    Right,
}

const SIDE_KEYS: [&str; 2] = ["preconditions", "postconditions"];

impl Pair {
    pub fn read(path: &Path) -> anyhow::Result<Pair> {
        Pair::parse(&files::read(path)?).with_context(|| format!("{} is not a pair of specifications", path.display()))
    }

    pub fn parse(text: &str) -> anyhow::Result<Pair> {
        let whole: serde_json::Value = serde_json::from_str(text)?;
        ensure!(whole.is_object(), "expected an object with `function`, `left` and `right` at line 1 column 1");
        let pair: Pair = serde_json::from_str(text)?;
        // Unknown keys are allowed, but a misspelt list would silently count as true.
        let sides = [Side::Left, Side::Right].map(Side::name);
        check_spelling(&whole, &sides)?;
        sides.into_iter().try_for_each(|side| check_spelling(&whole[side], &SIDE_KEYS))?;
        pair.function.check()?;
        Ok(pair)
    }

    pub fn side(&self, side: Side) -> &Specification {
        if side == Side::Left { &self.left } else { &self.right }
    }
}

impl Function {
    /// Reads a declaration such as `int find(const std::vector<int>& a, int key)`.
    pub fn parse(signature: &str) -> anyhow::Result<Function> {
        let malformed = || anyhow!("the signature `{signature}` is not of the form `TYPE NAME(TYPE NAME, ...)`");
        let (head, rest) = signature.split_once('(').ok_or_else(malformed)?;
        let list = rest.rsplit_once(')').ok_or_else(malformed)?.0;
        let Declaration { name, type_text: return_type } = Declaration::parse(head).ok_or_else(malformed)?;
        let written = split_list(list).into_iter().filter(|_| !["", "void"].contains(&list.trim()));
        let parameter = |(at, text): (usize, &str)| {
            let text = text.split_once('=').map_or(text, |parts| parts.0).trim();
            Declaration::parse(text)
                .unwrap_or_else(|| Declaration { name: format!("arg{at}"), type_text: text.to_owned() })
        };
        let params = written.enumerate().map(parameter).collect();
        let function = Function { name, return_type, params, local_vars: Vec::new() };
        function.check()?;
        Ok(function)
    }

    pub fn signature(&self) -> String {
        let parameters: Vec<_> = self.params.iter().map(|it| format!("{} {}", it.type_text, it.name)).collect();
        format!("{} {}({})", self.return_type, self.name, parameters.join(", ")).trim().to_owned()
    }

    fn check(&self) -> anyhow::Result<()> {
        for Declaration { name, .. } in self.params.iter().chain(&self.local_vars) {
            ensure!(is_identifier(name.trim()), "`{name}` is not a name that a variable can have");
        }
        for (at, Declaration { name, .. }) in self.params.iter().enumerate() {
            ensure!(
                self.params[..at].iter().all(|earlier| earlier.name != *name),
                "two parameters are called `{name}`"
            );
        }
        Ok(())
    }
}

impl Declaration {
    fn parse(text: &str) -> Option<Declaration> {
        const TYPE_WORDS: [&str; 8] = ["int", "long", "short", "char", "double", "float", "bool", "unsigned"];
        let (text, is_array) = text.split_once('[').map_or((text.trim(), false), |parts| (parts.0.trim(), true));
        let type_text = text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &text[type_text.len()..];
        let is_named = is_identifier(name) && !TYPE_WORDS.contains(&name) && !type_text.trim().is_empty();
        let type_text = format!("{}{}", type_text.trim(), if is_array { "*" } else { "" });
        is_named.then(|| Declaration { name: name.to_owned(), type_text })
    }
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    pub fn name(self) -> &'static str {
        if self == Side::Left { "left" } else { "right" }
    }
}

/// Splits at the commas that no brackets enclose.
fn split_list(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from("<({[".contains(c)) - i32::from(">)}]".contains(c));
        c == ',' && depth == 0
    };
    list.split(is_separator).collect()
}

fn check_spelling(object: &serde_json::Value, known: &[&str]) -> anyhow::Result<()> {
    let absent = known.iter().filter(|&&key| object.get(key).is_none());
    let given = || object.as_object().into_iter().flat_map(|object| object.keys());
    for wanted in absent {
        let is_near = |key: &&String| {
            let key = key.trim().to_lowercase();
            strsim::damerau_levenshtein(&key, wanted) <= 1 + wanted.len() / 10
                || key.len() >= 3 && wanted.starts_with(&key)
        };
        if let Some(key) = given().filter(|key| !known.contains(&key.as_str())).find(is_near) {
            bail!("the key `{key}` is unknown; did you mean `{wanted}`?");
        }
    }
    Ok(())
}

/// Reads `null` as an absent key.
fn or_default<'d, D: Deserializer<'d>, T: Deserialize<'d> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_are_read() {
        let text = "std::pair<int, int> f(const std::map<int, int> &m, unsigned n = 3, int a[]) const;";
        let expected = "std::pair<int, int> f(const std::map<int, int> & m, unsigned n, int* a)";
        assert_eq!(Function::parse(text).unwrap().signature(), expected);
        assert_eq!(Function::parse("int f(void)").unwrap().params, []);
        assert_eq!(Function::parse("int f(unsigned int)").unwrap().signature(), "int f(unsigned int arg0)");
        for bad in ["f(int a)", "int f", "int f(int a, int a)"] {
            assert!(Function::parse(bad).is_err(), "{bad}");
        }
    }
}
