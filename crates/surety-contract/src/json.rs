//! JSON as ECMAScript reads and writes it. The audit log hashes that text, so the order of keys and the spelling of
//! numbers matter, and `serde_json::Value` keeps neither.

use indexmap::IndexMap;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Json>),
    Object(IndexMap<String, Json>),
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Compact,
    Sorted,
    Indented(usize),
}

impl Json {
    pub fn parse(text: &str) -> Result<Json, serde_json::Error> {
        serde_json::from_str(text)
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Json)>) -> Json {
        Json::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn array<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Json {
        Json::Array(items.into_iter().map(Into::into).collect())
    }

    /// This object with one more key at its end. Anything but an object stays as it is.
    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Json {
        if let Json::Object(entries) = &mut self {
            entries.insert(key.to_owned(), value.into());
        }
        self
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.as_object()?.get(key)
    }

    pub fn as_object(&self) -> Option<&IndexMap<String, Json>> {
        if let Json::Object(entries) = self { Some(entries) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        if let Json::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Json::String(text) = self { Some(text) } else { None }
    }

    /// Whether this is `null`, `false`, zero, or a string, array or object with nothing in it.
    pub fn is_empty(&self) -> bool {
        match self {
            Json::Null => true,
            Json::Bool(value) => !value,
            Json::Number(value) => *value == 0.0,
            Json::String(text) => text.is_empty(),
            Json::Array(items) => items.is_empty(),
            Json::Object(entries) => entries.is_empty(),
        }
    }

    /// What `JSON.stringify(value)` gives.
    pub fn compact(&self) -> String {
        self.text(Layout::Compact)
    }

    /// As [`Json::compact`], with the keys at every depth sorted by UTF-16 code unit.
    pub fn sorted(&self) -> String {
        self.text(Layout::Sorted)
    }

    /// What `JSON.stringify(value, null, 2)` gives, and a line break.
    pub fn pretty(&self) -> String {
        self.text(Layout::Indented(0)) + "\n"
    }

    /// What `String(value)` gives.
    pub fn coerced(&self) -> String {
        let item = |item: &Json| if *item == Json::Null { String::new() } else { item.coerced() };
        match self {
            Json::String(text) => text.clone(),
            Json::Array(items) => items.iter().map(item).collect::<Vec<_>>().join(","),
            Json::Object(_) => "[object Object]".to_owned(),
            _ => self.compact(),
        }
    }

    fn text(&self, layout: Layout) -> String {
        let inner = if let Layout::Indented(depth) = layout { Layout::Indented(depth + 1) } else { layout };
        match self {
            Json::Null => "null".to_owned(),
            Json::Bool(value) => value.to_string(),
            Json::Number(value) => number(*value),
            Json::String(text) => quoted(text),
            Json::Array(items) => enclose('[', items.iter().map(|item| item.text(inner)).collect(), ']', layout),
            Json::Object(entries) => {
                let mut entries = Vec::from_iter(entries);
                if layout == Layout::Sorted {
                    entries.sort_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
                } else {
                    entries.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
                }
                let colon = if inner == layout { ":" } else { ": " };
                let members = entries.into_iter().map(|(key, value)| quoted(key) + colon + &value.text(inner));
                enclose('{', members.collect(), '}', layout)
            }
        }
    }
}

fn enclose(open: char, members: Vec<String>, close: char, layout: Layout) -> String {
    match layout {
        Layout::Indented(depth) if !members.is_empty() => {
            let margin = format!("\n{}", "  ".repeat(depth));
            format!("{open}{margin}  {}{margin}{close}", members.join(&format!(",{margin}  ")))
        }
        _ => format!("{open}{}{close}", members.join(",")),
    }
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any string can be written")
}

fn array_index(key: &str) -> Option<u32> {
    key.parse().ok().filter(|index: &u32| index.to_string() == key)
}

fn number(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if (1e-6..1e21).contains(&value.abs()) {
        value.to_string()
    } else if value.abs() < 1.0 {
        format!("{value:e}")
    } else {
        format!("{value:e}").replace('e', "e+")
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Json {
        Json::Bool(value)
    }
}

impl From<usize> for Json {
    fn from(value: usize) -> Json {
        Json::Number(value as f64)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Json {
        Json::String(text.to_owned())
    }
}

impl From<&String> for Json {
    fn from(text: &String) -> Json {
        Json::String(text.clone())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Json {
        Json::String(text)
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Json {
        value.map_or(Json::Null, Into::into)
    }
}
