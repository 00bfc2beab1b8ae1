//! How a variable's value is laid out on a tape. `runtime/cpp/prelude.hpp` works it out from the type.

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Scalar(Scalar),
    /// A count, a length up to that count, and the characters.
    String,
    /// A count, a length up to that count, and the elements.
    Vector(Box<Layout>),
    /// Any other container: a count, and the elements.
    Collection(Box<Layout>),
    /// A count of 0 or 1, and the value.
    Optional(Box<Layout>),
    /// A pair, a tuple or an array.
    Product(Vec<Layout>),
}

/// One word of a tape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Boolean,
    Character,
    Integer { bits: u8, signed: bool },
    Float { bits: u8 },
}

const LONGEST_ARRAY: usize = 1024;

impl Layout {
    /// There is none for a type whose values cannot be made.
    pub(super) fn parse(mut text: &str) -> Option<Layout> {
        Layout::read(&mut text)
    }

    fn read(text: &mut &str) -> Option<Layout> {
        let (letter, rest) = text.split_at_checked(1)?;
        *text = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = rest[..rest.len() - text.len()].parse::<usize>().ok();
        let bits = number.and_then(|bytes| u8::try_from(8 * bytes).ok());
        Some(match letter {
            "b" => Layout::Scalar(Scalar::Boolean),
            "c" => Layout::Scalar(Scalar::Character),
            "i" | "u" => Layout::Scalar(Scalar::Integer { bits: bits?, signed: letter == "i" }),
            "f" => Layout::Scalar(Scalar::Float { bits: bits? }),
            "s" => Layout::String,
            "v" => Layout::Vector(Box::new(Layout::read(text)?)),
            "l" => Layout::Collection(Box::new(Layout::read(text)?)),
            "o" => Layout::Optional(Box::new(Layout::read(text)?)),
            "a" => Layout::Product(vec![Layout::read(text)?; number.filter(|&length| length <= LONGEST_ARRAY)?]),
            "(" => {
                let mut parts = Vec::new();
                while !text.starts_with(')') {
                    parts.push(Layout::read(text)?);
                }
                *text = &text[1..];
                Layout::Product(parts)
            }
            _ => return None,
        })
    }
}

impl Scalar {
    pub fn bits(self) -> u8 {
        match self {
            Scalar::Boolean => 1,
            Scalar::Character => 8,
            Scalar::Integer { bits, .. } | Scalar::Float { bits } => bits,
        }
    }
}
