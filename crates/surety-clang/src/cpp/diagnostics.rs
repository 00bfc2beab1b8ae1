//! Ties clang's errors to the clause, helper or type that caused them.

use std::fmt;

/// A piece of the user's text. It is the file name under which clang sees that text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Clause(usize),
    Helper(usize),
    Type(usize),
}

pub(super) struct Diagnostic {
    pub origin: Origin,
    pub message: String,
}

/// An error within a library template belongs to the text that the notes after it lead back to.
pub(super) fn read(output: &str) -> Vec<Diagnostic> {
    let (mut found, mut unplaced) = (Vec::new(), None);
    for line in output.lines() {
        if let Some((_, message)) = line.split_once(" error: ") {
            unplaced = Some(message.replace("specification::", ""));
        }
        if let Some(origin) = Origin::of_line(line)
            && let Some(message) = unplaced.take()
        {
            found.push(Diagnostic { origin, message });
        }
    }
    found
}

impl Diagnostic {
    pub fn unknown_name(&self) -> Option<&str> {
        Some(self.message.strip_prefix("use of undeclared identifier '")?.split_once('\'')?.0)
    }
}

impl Origin {
    fn of_line(line: &str) -> Option<Origin> {
        let (kind, number) = line.split_once(':')?.0.split_once(' ')?;
        let number = number.parse().ok()?;
        match kind {
            "clause" => Some(Origin::Clause(number)),
            "helper" => Some(Origin::Helper(number)),
            "type" => Some(Origin::Type(number)),
            _ => None,
        }
    }
}

/// The directive that makes the next lines belong to this origin.
impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, number) = match self {
            Origin::Clause(number) => ("clause", number),
            Origin::Helper(number) => ("helper", number),
            Origin::Type(number) => ("type", number),
        };
        write!(out, "\n#line 1 \"{kind} {number}\"\n")
    }
}
