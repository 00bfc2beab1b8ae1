//! A binding that has passed the gate, as a transition system.

use crate::formula::{Expr, Formula, RESERVED, Scope, Statement};
use crate::outcome::Warning;
use crate::vocabulary::{self, Semantics};
use num_bigint::BigInt;
use std::collections::BTreeSet;

pub const WORD_BITS: u32 = 256;
pub const ADDRESS_BITS: u32 = 160;

#[derive(Clone)]
pub struct System {
    pub names: Names,
    pub model: String,
    /// What the model assumes of the constants.
    pub assumption: Expr,
    /// It runs once on the state in which all is zero, and gives the initial state.
    pub constructor: Option<Function>,
    pub functions: Vec<Function>,
    pub invariants: Vec<Invariant>,
    pub init: Vec<String>,
    pub k: usize,
    /// The place of each ignored key that looks misspelt, with what was probably meant.
    pub slips: Vec<(String, String)>,
    /// What else the binding seems to ask for, and does not get.
    pub ignored: Vec<Warning>,
}

#[derive(Clone)]
pub struct Names {
    pub semantics: Semantics,
    pub variables: Vec<Variable>,
    pub parameters: Vec<Variable>,
    pub functions: Vec<String>,
}

/// A part of the state, or a parameter.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// How many keys select a value: none for an integer.
    pub keys: usize,
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// Any integer. Arithmetic that is assigned to such a variable never reverts.
    Any,
    Natural,
    Bits(u32),
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub guards: Vec<Named<Expr>>,
    pub effects: Vec<Named<Vec<Statement>>>,
    pub overflow: Overflow,
}

/// What a result outside 256 bits does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    /// Integers have no bounds, and nothing reverts.
    Never,
    Reverts,
    Wraps,
}

/// Something that a binding lists, with the entry that lists it.
#[derive(Clone)]
pub struct Named<T> {
    pub name: String,
    pub meaning: T,
}

#[derive(Clone)]
pub struct Invariant {
    pub name: String,
    pub text: String,
    pub formula: Formula,
    /// What the compatible semantics assumes of a call wherever this holds: no account of it has more than the sum.
    pub tie: Option<Expr>,
}

/// The largest value of so many bits.
pub fn largest(bits: u32) -> BigInt {
    (BigInt::from(1) << bits) - 1
}

impl System {
    pub fn is_strict(&self) -> bool {
        self.names.semantics == Semantics::Strict
    }

    /// Whether some function makes an external call that runs code.
    pub fn calls_out(&self) -> bool {
        self.functions.iter().flat_map(Function::statements).any(|statement| *statement == Statement::Reenter)
    }

    /// The variables that some function assigns.
    pub fn written(&self) -> BTreeSet<usize> {
        self.functions.iter().flat_map(Function::statements).filter_map(Statement::target).collect()
    }

    /// The variables that a function, an invariant or the model reads or assigns.
    pub fn mentioned(&self) -> BTreeSet<usize> {
        let functions = || self.functions.iter().chain(&self.constructor);
        let claims = self.invariants.iter().map(|invariant| &invariant.formula.body).chain([&self.assumption]);
        let read = functions().flat_map(Function::expressions).chain(claims).flat_map(Expr::variables);
        read.chain(functions().flat_map(Function::statements).filter_map(Statement::target)).collect()
    }
}

impl Names {
    pub fn built_in(semantics: Semantics) -> Names {
        let is_strict = semantics == Semantics::Strict;
        let (number, address) = match semantics {
            Semantics::Compatible => (Range::Any, Range::Natural),
            Semantics::Strict => (Range::Bits(WORD_BITS), Range::Bits(ADDRESS_BITS)),
        };
        let new = |name: &str, keys, range| Variable {
            name: name.to_owned(),
            keys,
            range: if vocabulary::GHOSTS.contains(&name) { Range::Any } else { range },
        };
        let mut variables = Vec::from(vocabulary::INTEGERS.map(|name| new(name, 0, number)));
        variables.extend(vocabulary::MAPS.map(|name| new(name, 1, number)));
        let mut parameters = Vec::from(vocabulary::ADDRESSES.map(|name| new(name, 0, address)));
        parameters.extend(vocabulary::AMOUNTS.map(|name| new(name, 0, number)));
        if is_strict {
            variables.extend([new("owner", 0, address), new("exposed", 0, number), new("reentered", 0, number)]);
        } else {
            variables.extend(vocabulary::SUMS.map(|(_, sum, _)| new(sum, 0, number)));
            parameters.push(new("owner", 0, address));
        }
        Names { semantics, variables, parameters, functions: Vec::new() }
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// What a name that takes no key stands for. Under the strict semantics, `sumBalances` is `sum(balances)`.
    pub fn keyless(&self, name: &str) -> Option<Expr> {
        let variable = self.variable(name).filter(|&index| self.variables[index].keys == 0);
        let parameter = || self.parameters.iter().position(|parameter| parameter.name == name);
        let summed = || self.variable(vocabulary::SUMS.iter().find(|(_, sum, _)| *sum == name)?.0);
        variable
            .map(|index| Expr::Read(index, Vec::new()))
            .or_else(|| parameter().map(Expr::Parameter))
            .or_else(|| summed().map(Expr::Sum))
    }

    pub fn is_taken(&self, name: &str) -> bool {
        RESERVED.contains(&name) || self.variable(name).is_some() || self.keyless(name).is_some()
    }
}

impl Variable {
    pub fn is_constant(&self) -> bool {
        vocabulary::CONSTANTS.contains(&self.name.as_str())
    }

    /// Whether the initial state leaves it open.
    pub fn starts_open(&self) -> bool {
        self.is_constant() || self.name == "owner"
    }

    pub fn is_address(&self) -> bool {
        matches!(self.range, Range::Natural | Range::Bits(ADDRESS_BITS))
    }
}

impl Range {
    pub fn contains(self, value: &BigInt) -> bool {
        match self {
            Range::Any => true,
            Range::Natural => *value >= BigInt::ZERO,
            Range::Bits(bits) => *value >= BigInt::ZERO && value.bits() <= u64::from(bits),
        }
    }
}

impl Function {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.effects.iter().flat_map(|effect| &effect.meaning)
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.guards.iter().map(|guard| &guard.meaning).chain(self.statements().flat_map(Statement::expressions))
    }

    /// The guards that depend on the state alone, such as a lock.
    pub fn barriers(&self) -> impl Iterator<Item = &Expr> {
        self.guards.iter().map(|guard| &guard.meaning).filter(|guard| !guard.mentions_call())
    }

    pub fn uses(&self, parameter: usize) -> bool {
        self.expressions().any(|expr| expr.uses(parameter))
    }

    /// Whether it lists a guard or an effect of this name.
    pub fn lists(&self, name: &str) -> bool {
        self.guards.iter().any(|guard| guard.name == name) || self.effects.iter().any(|effect| effect.name == name)
    }
}

impl Invariant {
    /// The invariant of the vocabulary that has this name.
    pub fn built_in(names: &Names, name: &str) -> Option<Invariant> {
        let text = vocabulary::formula(&vocabulary::INVARIANTS, name, names.semantics)?;
        let summed = vocabulary::SUMS.iter().find(|sum| sum.2 == name && names.semantics == Semantics::Compatible);
        let tie = summed.map(|(map, sum, _)| {
            let bounds = vocabulary::ADDRESSES.map(|account| format!("{map}[{account}] <= {sum}"));
            Invariant::of_ours(names, &bounds.join(" and ")).formula.body
        });
        Some(Invariant { name: name.to_owned(), tie, ..Invariant::of_ours(names, text) })
    }

    /// An invariant whose text this crate wrote, and which is also its name.
    pub(crate) fn of_ours(names: &Names, text: &str) -> Invariant {
        let formula = Scope::of_invariants(names).formula(text).expect("our own formulas are well formed");
        Invariant { name: text.to_owned(), text: text.to_owned(), formula, tie: None }
    }

    /// Whether it is a claim about each call, and not about each state. Such a claim is never assumed.
    pub fn spans_call(&self) -> bool {
        self.formula.body.mentions_call()
    }
}
