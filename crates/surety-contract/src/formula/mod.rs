//! The language of guards, effects and invariants: integers, maps and conditions on them.

mod lex;
mod parse;

use num_bigint::BigInt;
pub use parse::is_name;
pub(crate) use parse::{Mistake, RESERVED, Scope};

/// The most variables that one `forall` binds.
pub const MAX_BOUND: usize = 2;

/// A number or a condition. Variables, parameters and functions are indices into the tables of a [`crate::System`].
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(BigInt),
    Truth(bool),
    /// An integer, which has no keys, or an entry of a map.
    Read(usize, Vec<Expr>),
    /// The sum of all entries of a map.
    Sum(usize),
    Parameter(usize),
    /// A name that `let` or `forall` binds.
    Local(String),
    /// The value before the call.
    Old(Box<Expr>),
    /// Whether the call is of this function.
    Called(usize),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// Only the side that the condition picks is evaluated, which also gives `and`, `or` and `=>` their short circuit.
    If(Box<[Expr; 3]>),
}

/// Division is Euclidean: the remainder is never negative. Where it cannot revert, division by zero gives zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUp,
    Remainder,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    Less,
    AtMost,
}

/// A condition that holds for all integer values of `bound`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub bound: Vec<String>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Assign {
        variable: usize,
        keys: Vec<Expr>,
        value: Expr,
    },
    Let(String, Expr),
    Require(Expr),
    /// An external call, during which anyone may call the contract's functions any number of times.
    Reenter,
}

impl Expr {
    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Read(_, keys) => keys,
            Expr::Old(inner) | Expr::Not(inner) => std::slice::from_ref(inner),
            Expr::Arithmetic(_, sides) | Expr::Compare(_, sides) => &sides[..],
            Expr::If(parts) => &parts[..],
            Expr::Number(_) | Expr::Truth(_) | Expr::Sum(_) | Expr::Parameter(_) | Expr::Local(_) | Expr::Called(_) => {
                &[]
            }
        }
    }

    /// This expression and all that lie within it.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children().iter().rev())))
    }

    /// The variables that it reads, with repeats.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.parts().filter_map(|part| match part {
            Expr::Read(variable, _) | Expr::Sum(variable) => Some(*variable),
            _ => None,
        })
    }

    pub fn uses(&self, parameter: usize) -> bool {
        self.parts().any(|part| *part == Expr::Parameter(parameter))
    }

    /// Whether its value depends on more than one state.
    pub fn mentions_call(&self) -> bool {
        self.parts().any(|part| matches!(part, Expr::Parameter(_) | Expr::Old(_) | Expr::Called(_)))
    }

    pub(crate) fn arithmetic(operator: Arithmetic, left: Expr, right: Expr) -> Expr {
        Expr::Arithmetic(operator, Box::new([left, right]))
    }

    pub(crate) fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
        Expr::Compare(comparison, Box::new([left, right]))
    }

    pub(crate) fn negated(self) -> Expr {
        Expr::Not(Box::new(self))
    }
}

impl From<Expr> for Formula {
    fn from(body: Expr) -> Formula {
        Formula { bound: Vec::new(), body }
    }
}

impl Statement {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Statement::Assign { keys, value, .. } => keys.iter().chain([value]).collect(),
            Statement::Let(_, expr) | Statement::Require(expr) => vec![expr],
            Statement::Reenter => Vec::new(),
        }
    }

    pub fn target(&self) -> Option<usize> {
        if let Statement::Assign { variable, .. } = self { Some(*variable) } else { None }
    }
}
