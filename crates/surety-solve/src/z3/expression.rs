//! SMT-LIB's nested lists.

use std::fmt::{self, Display};

const DEEPEST: usize = 200;

#[derive(Clone)]
pub(super) enum Expression {
    Atom(String),
    List(Vec<Expression>),
}

impl Expression {
    /// There is no answer if the parentheses do not match, or nest too deeply to be walked.
    pub fn parse_all(text: &str) -> Option<Vec<Expression>> {
        let mut open = vec![Vec::new()];
        for word in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            let done = match word {
                "(" if open.len() == DEEPEST => return None,
                "(" => {
                    open.push(Vec::new());
                    continue;
                }
                ")" => Expression::List(open.pop()?),
                atom => Expression::Atom(atom.to_owned()),
            };
            open.last_mut()?.push(done);
        }
        open.pop().filter(|_| open.is_empty())
    }

    pub fn atom(&self) -> Option<&str> {
        if let Expression::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn list(&self) -> Option<&[Expression]> {
        if let Expression::List(list) = self { Some(list) } else { None }
    }

    /// The atom that a list starts with, and the rest of it.
    pub fn application(&self) -> Option<(&str, &[Expression])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.atom()?, rest))
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Expression::Atom(atom) => out.write_str(atom),
            Expression::List(list) => {
                out.write_str("(")?;
                list.iter().try_for_each(|part| write!(out, " {part}"))?;
                out.write_str(")")
            }
        }
    }
}
