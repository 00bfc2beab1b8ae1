//! Known values of variables: read from a tape, written to one, and shown as C++.

use std::fmt;
use surety_clang::cpp::{Layout, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(Scalar, u64),
    String(Vec<u8>),
    Vector(Vec<Value>),
    Collection(Vec<Value>),
    Optional(Option<Box<Value>>),
    Product(Vec<Value>),
}

impl Value {
    /// The elements that lie beyond a vector's or string's length are left out.
    pub fn read(layout: &Layout, words: &mut impl Iterator<Item = u64>) -> Value {
        fn next(words: &mut impl Iterator<Item = u64>) -> u64 {
            words.next().expect("a tape fits its layout")
        }
        match layout {
            Layout::Scalar(scalar) => Value::Scalar(*scalar, next(words)),
            Layout::String => {
                let (count, length) = (next(words), next(words));
                let bytes: Vec<u8> = (0..count).map(|_| next(words) as u8).collect();
                Value::String(bytes[..length as usize].to_vec())
            }
            Layout::Vector(element) => {
                let (count, length) = (next(words), next(words));
                let elements: Vec<Value> = (0..count).map(|_| Value::read(element, words)).collect();
                Value::Vector(elements[..length as usize].to_vec())
            }
            Layout::Collection(element) => {
                Value::Collection((0..next(words)).map(|_| Value::read(element, words)).collect())
            }
            Layout::Optional(value) => Value::Optional((next(words) != 0).then(|| Box::new(Value::read(value, words)))),
            Layout::Product(parts) => Value::Product(parts.iter().map(|part| Value::read(part, words)).collect()),
        }
    }

    pub fn tape(&self) -> Vec<u64> {
        let listed = |header: &[u64], parts: &[Value]| {
            header.iter().copied().chain(parts.iter().flat_map(Value::tape)).collect()
        };
        match self {
            Value::Scalar(_, word) => vec![*word],
            Value::String(bytes) => {
                [bytes.len() as u64; 2].into_iter().chain(bytes.iter().map(|&byte| byte.into())).collect()
            }
            Value::Vector(elements) => listed(&[elements.len() as u64; 2], elements),
            Value::Collection(elements) => listed(&[elements.len() as u64], elements),
            Value::Optional(None) => vec![0],
            Value::Optional(Some(value)) => listed(&[1], std::slice::from_ref(value)),
            Value::Product(parts) => listed(&[], parts),
        }
    }
}

/// An initialiser for a variable of the value's type.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Scalar(scalar, word) => out.write_str(&scalar_text(*scalar, *word)),
            Value::String(bytes) => {
                let text: String = bytes.iter().map(|&byte| escaped(byte, b'"')).collect();
                if bytes.contains(&0) {
                    write!(out, "std::string(\"{text}\", {})", bytes.len())
                } else {
                    write!(out, "\"{text}\"")
                }
            }
            Value::Optional(None) => out.write_str("std::nullopt"),
            Value::Optional(Some(value)) => value.fmt(out),
            Value::Vector(parts) | Value::Collection(parts) | Value::Product(parts) => {
                write!(out, "{{{}}}", parts.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn scalar_text(scalar: Scalar, word: u64) -> String {
    match scalar {
        Scalar::Boolean => (word != 0).to_string(),
        Scalar::Character => format!("'{}'", escaped(word as u8, b'\'')),
        // Neither has a plain literal.
        Scalar::Integer { bits: 64, signed: true } if word == 1 << 63 => "LLONG_MIN".into(),
        Scalar::Integer { signed: false, .. } if word > i64::MAX as u64 => format!("{word}u"),
        Scalar::Integer { bits, signed: true } => surety_term::concrete::signed(bits, word.into()).to_string(),
        Scalar::Integer { .. } => word.to_string(),
        Scalar::Float { bits: 32 } => float_text(format!("{:?}", f32::from_bits(word as u32)), "f"),
        Scalar::Float { .. } => float_text(format!("{:?}", f64::from_bits(word)), ""),
    }
}

fn float_text(shortest: String, suffix: &str) -> String {
    match &*shortest {
        "NaN" => "NAN".into(),
        "inf" | "-inf" => shortest.replace("inf", "INFINITY"),
        _ => shortest + suffix,
    }
}

/// An octal escape ends after three digits, where a hexadecimal one would take in what follows.
fn escaped(byte: u8, quote: u8) -> String {
    match byte {
        b'\n' => "\\n".into(),
        b'\t' => "\\t".into(),
        _ if byte == quote || byte == b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).into(),
        _ => format!("\\{byte:03o}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_shown_as_cpp() {
        let double = Layout::Scalar(Scalar::Float { bits: 64 });
        let int = Layout::Scalar(Scalar::Integer { bits: 32, signed: true });
        let layout = Layout::Product(vec![Layout::Vector(Box::new(Layout::String)), double.clone(), double, int]);
        let tape =
            [3, 2, 2, 1, 34, 120, 2, 2, 0, 49, 0, 0, 1e21f64.to_bits(), f64::NEG_INFINITY.to_bits(), 0xffff_fffe];
        let value = Value::read(&layout, &mut tape.into_iter());
        assert_eq!(value.to_string(), r#"{{"\"", std::string("\0001", 2)}, 1e21, -INFINITY, -2}"#);
        assert_eq!(Value::read(&layout, &mut value.tape().into_iter()), value);
    }
}
