//! Each `let` or assignment may square a value, so a short function could describe a number that fills the memory.

use crate::formula::{Arithmetic, Expr, Statement};
use crate::system::Function;
use std::collections::HashMap;

/// The most factors in a value, once earlier statements are substituted. A quotient counts as one.
pub(super) const MAX_FACTORS: usize = 64;

#[derive(Default)]
struct Factors<'f> {
    locals: HashMap<&'f str, usize>,
    variables: HashMap<usize, usize>,
}

/// The first effect that computes a value of too many factors.
pub(super) fn excessive_effect(function: &Function) -> Option<&str> {
    let mut factors = Factors::default();
    let is_modest = |factors: &Factors, expr: &Expr| expr.parts().all(|part| factors.of(part) <= MAX_FACTORS);
    for effect in &function.effects {
        for statement in &effect.meaning {
            if !statement.expressions().into_iter().all(|expr| is_modest(&factors, expr)) {
                return Some(&effect.name);
            }
            factors.record(statement);
        }
    }
    None
}

impl<'f> Factors<'f> {
    fn record(&mut self, statement: &'f Statement) {
        match statement {
            Statement::Let(name, value) => drop(self.locals.insert(name, self.of(value))),
            Statement::Assign { variable, keys, value } => {
                let other_entries = if keys.is_empty() { 1 } else { self.of(&Expr::Sum(*variable)) };
                self.variables.insert(*variable, self.of(value).max(other_entries));
            }
            Statement::Require(_) | Statement::Reenter => {}
        }
    }

    fn of(&self, expr: &Expr) -> usize {
        match expr {
            Expr::Local(name) => self.locals.get(name.as_str()).copied().unwrap_or(1),
            Expr::Read(variable, _) | Expr::Sum(variable) => self.variables.get(variable).copied().unwrap_or(1),
            Expr::Arithmetic(Arithmetic::Multiply, sides) => self.of(&sides[0]) + self.of(&sides[1]),
            Expr::Arithmetic(Arithmetic::Divide | Arithmetic::DivideUp | Arithmetic::Remainder, _) => 1,
            Expr::Compare(..) => 1,
            _ => expr.children().iter().map(|child| self.of(child)).max().unwrap_or(1),
        }
    }
}
