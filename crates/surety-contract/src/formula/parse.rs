//! Reads formulas, resolves their names, and keeps numbers and conditions apart.

use super::lex::{self, Token};
use super::{Arithmetic, Comparison, Expr, Formula, MAX_BOUND, Statement};
use crate::spelling::nearest;
use crate::system::{Names, WORD_BITS, largest};
use num_bigint::BigInt;

#[rustfmt::skip]
pub const RESERVED: [&str; 17] = [
    "and", "or", "not", "true", "false", "forall", "let", "require", "reenter", "old", "sum", "called", "min", "max",
    "ceil_div", "MAX_UINT", "func_id",
];

const MAX_NESTING: usize = 40;
/// A key is compared with that of each earlier write, so keys within keys multiply the size of a formula.
const MAX_KEY_NESTING: usize = 3;

/// What the names in a formula mean.
pub struct Scope<'n> {
    pub names: &'n Names,
    /// Present within a function, and absent in an invariant.
    pub func_id: Option<BigInt>,
    pub locals: Vec<String>,
    /// How many tokens have been read in this scope.
    pub tokens: usize,
}

#[derive(Debug)]
pub struct Mistake {
    pub column: usize,
    pub message: String,
    pub nearest: Option<String>,
}

/// Every unknown name, and the first mistake of any other kind.
type Parsed<T> = Result<T, Vec<Mistake>>;

impl<'n> Scope<'n> {
    pub fn of_invariants(names: &'n Names) -> Scope<'n> {
        Scope { names, func_id: None, locals: Vec::new(), tokens: 0 }
    }

    pub fn of_function(names: &'n Names, func_id: BigInt) -> Scope<'n> {
        Scope { names, func_id: Some(func_id), locals: Vec::new(), tokens: 0 }
    }

    pub fn condition(&mut self, text: &str) -> Parsed<Expr> {
        self.parse(text, |parser| parser.condition())
    }

    pub fn formula(mut self, text: &str) -> Parsed<Formula> {
        self.parse(text, |parser| parser.formula())
    }

    /// The names that `let` binds stay in scope for later statements.
    pub fn statements(&mut self, text: &str) -> Parsed<Vec<Statement>> {
        self.parse(text, |parser| parser.statements())
    }

    fn parse<T>(&mut self, text: &str, rule: impl FnOnce(&mut Parser) -> Result<T, Mistake>) -> Parsed<T> {
        let tokens = lex::tokens(text).map_err(|mistake| vec![mistake])?;
        self.tokens += tokens.len() - 1;
        let mut parser = Parser { scope: self, tokens, position: 0, nesting: 0, unknown: Vec::new() };
        match rule(&mut parser).and_then(|parsed| parser.expect("").map(|()| parsed)) {
            Ok(parsed) if parser.unknown.is_empty() => Ok(parsed),
            outcome => Err(parser.unknown.into_iter().chain(outcome.err()).collect()),
        }
    }
}

impl Mistake {
    pub(super) fn at(column: usize, message: impl Into<String>) -> Mistake {
        Mistake { column, message: message.into(), nearest: None }
    }
}

struct Parser<'s, 'n, 't> {
    scope: &'s mut Scope<'n>,
    tokens: Vec<Token<'t>>,
    position: usize,
    nesting: usize,
    unknown: Vec<Mistake>,
}

impl<'t> Parser<'_, '_, 't> {
    fn formula(&mut self) -> Result<Formula, Mistake> {
        if self.eat("forall") {
            loop {
                let name = self.new_name()?;
                self.scope.locals.push(name);
                if self.scope.locals.len() == MAX_BOUND || !self.eat(",") {
                    break;
                }
            }
            self.expect(":")?;
        }
        let body = self.condition()?;
        if !only_indexes_with_locals(&body) {
            return Err(Mistake::at(
                1,
                "a `forall` variable may only be a key, or be compared by `==` or `!=` with a name",
            ));
        }
        Ok(Formula { bound: self.scope.locals.clone(), body })
    }

    fn statements(&mut self) -> Result<Vec<Statement>, Mistake> {
        let mut statements = vec![self.statement()?];
        while self.eat(";") && !self.peek().text.is_empty() {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement, Mistake> {
        if self.eat("reenter") {
            return Ok(Statement::Reenter);
        }
        if self.eat("require") {
            return Ok(Statement::Require(self.condition()?));
        }
        if self.eat("let") {
            let name = self.new_name()?;
            let value = self.expect("=").and_then(|()| self.number());
            // Even after a mistake, so that its uses are not reported too.
            self.scope.locals.push(name.clone());
            return Ok(Statement::Let(name, value?));
        }
        let (start, known) = (self.peek(), self.unknown.len());
        let target = self.atom()?;
        let is_unknown = self.unknown.len() > known;
        let compound = [
            ("+=", Arithmetic::Add),
            ("-=", Arithmetic::Subtract),
            ("*=", Arithmetic::Multiply),
            ("/=", Arithmetic::Divide),
        ];
        let value = match self.eat_one_of(&compound) {
            Some(operator) => Expr::arithmetic(operator, target.clone(), self.number()?),
            None => self.expect("=").and_then(|()| self.number())?,
        };
        match target {
            Expr::Read(variable, keys) if !self.scope.names.variables[variable].is_constant() => {
                Ok(Statement::Assign { variable, keys, value })
            }
            // The parse has already failed, and goes on only to find more unknown names.
            _ if is_unknown => Ok(Statement::Require(Expr::Truth(false))),
            _ => Err(Mistake::at(start.column, format!("`{}` cannot be assigned", start.text))),
        }
    }

    fn condition(&mut self) -> Result<Expr, Mistake> {
        let expr = self.expression()?;
        self.as_condition(expr)
    }

    fn number(&mut self) -> Result<Expr, Mistake> {
        let expr = self.expression()?;
        self.as_number(expr)
    }

    fn expression(&mut self) -> Result<Expr, Mistake> {
        self.nested(|parser| {
            let first = parser.disjunction()?;
            if parser.eat("=>") {
                return Ok(choice(parser.as_condition(first)?, parser.condition()?, Expr::Truth(true)));
            }
            if !parser.eat("?") {
                return Ok(first);
            }
            let (condition, then) = (parser.as_condition(first)?, parser.expression()?);
            parser.expect(":")?;
            let otherwise = if is_condition(&then) { parser.condition()? } else { parser.number()? };
            Ok(choice(condition, then, otherwise))
        })
    }

    fn disjunction(&mut self) -> Result<Expr, Mistake> {
        let mut left = self.conjunction()?;
        while self.eat("or") || self.eat("||") {
            let right = self.conjunction()?;
            left = choice(self.as_condition(left)?, Expr::Truth(true), self.as_condition(right)?);
        }
        Ok(left)
    }

    fn conjunction(&mut self) -> Result<Expr, Mistake> {
        let mut left = self.comparison()?;
        while self.eat("and") || self.eat("&&") {
            let right = self.comparison()?;
            left = choice(self.as_condition(left)?, self.as_condition(right)?, Expr::Truth(false));
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Result<Expr, Mistake> {
        if self.eat("not") || self.eat("!") {
            let inner = self.nested(Self::comparison)?;
            return Ok(self.as_condition(inner)?.negated());
        }
        let left = self.terms()?;
        let Some(sign) = ["==", "!=", "<", "<=", ">", ">="].into_iter().find(|sign| self.eat(sign)) else {
            return Ok(left);
        };
        let right = self.terms()?;
        let (left, right) = (self.as_number(left)?, self.as_number(right)?);
        Ok(match sign {
            "==" => Expr::compare(Comparison::Equal, left, right),
            "!=" => Expr::compare(Comparison::Equal, left, right).negated(),
            "<" => Expr::compare(Comparison::Less, left, right),
            "<=" => Expr::compare(Comparison::AtMost, left, right),
            ">" => Expr::compare(Comparison::Less, right, left),
            _ => Expr::compare(Comparison::AtMost, right, left),
        })
    }

    fn terms(&mut self) -> Result<Expr, Mistake> {
        self.chain(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], Self::factors)
    }

    fn factors(&mut self) -> Result<Expr, Mistake> {
        self.chain(&[("*", Arithmetic::Multiply), ("/", Arithmetic::Divide), ("%", Arithmetic::Remainder)], Self::atom)
    }

    fn chain(
        &mut self,
        operators: &[(&str, Arithmetic)],
        operand: fn(&mut Self) -> Result<Expr, Mistake>,
    ) -> Result<Expr, Mistake> {
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_one_of(operators) {
            let right = operand(self)?;
            left = Expr::arithmetic(operator, self.as_number(left)?, self.as_number(right)?);
        }
        Ok(left)
    }

    fn atom(&mut self) -> Result<Expr, Mistake> {
        let token = self.next();
        let refuse = |message: &str| Err(Mistake::at(token.column, format!("`{}` {message}", token.text)));
        match (token.text, self.scope.func_id.clone()) {
            ("(", _) => self.expression().and_then(|inner| self.expect(")").map(|()| inner)),
            ("true" | "false", _) => Ok(Expr::Truth(token.text == "true")),
            ("MAX_UINT", _) => Ok(Expr::Number(largest(WORD_BITS))),
            ("func_id", Some(id)) => Ok(Expr::Number(id)),
            ("func_id", None) => refuse("has no value in an invariant"),
            ("forall", _) => refuse("may only begin an invariant"),
            ("old" | "called", Some(_)) => refuse("may only be used in an invariant"),
            ("old" | "called" | "sum" | "min" | "max" | "ceil_div", _) => {
                self.expect("(")?;
                let applied = self.application(token.text)?;
                self.expect(")").map(|()| applied)
            }
            (text, _) if text.starts_with(|c: char| c.is_ascii_digit()) => {
                lex::number(text).map_or_else(|| refuse("is not a number"), |value| Ok(Expr::Number(value)))
            }
            (text, _) if is_name(text) => self.named(token),
            _ => Err(unexpected(token, "a value")),
        }
    }

    fn application(&mut self, function: &str) -> Result<Expr, Mistake> {
        let names = self.scope.names;
        let operator = match function {
            "old" => return Ok(Expr::Old(Box::new(self.expression()?))),
            "called" => {
                let token = self.next();
                let index = names.functions.iter().position(|name| name == token.text);
                let index = index.unwrap_or_else(|| self.note_unknown(token, "function", names.functions.iter()));
                return Ok(Expr::Called(index));
            }
            "sum" => {
                let token = self.next();
                let maps = names.variables.iter().filter(|variable| variable.keys > 0).map(|variable| &variable.name);
                let index = names.variable(token.text).filter(|&index| names.variables[index].keys > 0);
                return Ok(Expr::Sum(index.unwrap_or_else(|| self.note_unknown(token, "map", maps))));
            }
            "min" => Arithmetic::Min,
            "max" => Arithmetic::Max,
            _ => Arithmetic::DivideUp,
        };
        let left = self.number()?;
        self.expect(",")?;
        Ok(Expr::arithmetic(operator, left, self.number()?))
    }

    fn named(&mut self, token: Token) -> Result<Expr, Mistake> {
        let mut keys = Vec::new();
        while self.eat("[") {
            keys.push(self.number()?);
            self.expect("]")?;
        }
        if keys.iter().any(|key| key_nesting(key) == MAX_KEY_NESTING) {
            return Err(Mistake::at(token.column, format!("keys may be nested at most {MAX_KEY_NESTING} deep")));
        }
        let names = self.scope.names;
        let is_local = self.scope.locals.iter().any(|local| local == token.text);
        let given = keys.len();
        let (expr, wanted) = if let Some(index) = names.variable(token.text) {
            (Expr::Read(index, keys), names.variables[index].keys)
        } else if let Some(expr) = names.keyless(token.text) {
            (expr, 0)
        } else if is_local {
            (Expr::Local(token.text.to_owned()), 0)
        } else {
            let locals = self.scope.locals.clone();
            let known = names.variables.iter().chain(&names.parameters).map(|variable| &variable.name);
            (Expr::Sum(self.note_unknown(token, "name", known.chain(&locals))), given)
        };
        if given != wanted {
            let keys = if wanted == 1 { "key" } else { "keys" };
            return Err(Mistake::at(token.column, format!("`{}` takes {wanted} {keys}, not {given}", token.text)));
        }
        Ok(expr)
    }

    /// Records the mistake, and gives an index with which the parse can go on.
    fn note_unknown<'k>(&mut self, token: Token, noun: &str, known: impl Iterator<Item = &'k String>) -> usize {
        let message = format!("unknown {noun} `{}`", token.text);
        let nearest = nearest(token.text, known.map(String::as_str));
        self.unknown.push(Mistake { column: token.column, message, nearest });
        0
    }

    fn new_name(&mut self) -> Result<String, Mistake> {
        let token = self.next();
        if !is_name(token.text) {
            return Err(unexpected(token, "a name"));
        }
        if self.scope.names.is_taken(token.text) {
            return Err(Mistake::at(token.column, format!("the name `{}` is taken", token.text)));
        }
        Ok(token.text.to_owned())
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Result<Expr, Mistake>) -> Result<Expr, Mistake> {
        if self.nesting == MAX_NESTING {
            let message = format!("the formula is nested too deeply: at most {MAX_NESTING} levels are allowed");
            return Err(Mistake::at(self.peek().column, message));
        }
        self.nesting += 1;
        let expr = rule(self);
        self.nesting -= 1;
        expr
    }

    fn as_condition(&self, expr: Expr) -> Result<Expr, Mistake> {
        let mistake = || Mistake::at(self.peek().column, "expected a condition before this, but found a number");
        Some(expr).filter(is_condition).ok_or_else(mistake)
    }

    fn as_number(&self, expr: Expr) -> Result<Expr, Mistake> {
        let mistake = || Mistake::at(self.peek().column, "expected a number before this, but found a condition");
        Some(expr).filter(|expr| !is_condition(expr)).ok_or_else(mistake)
    }

    fn peek(&self) -> Token<'t> {
        self.tokens[self.position.min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token<'t> {
        let token = self.peek();
        self.position += 1;
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    fn eat_one_of(&mut self, operators: &[(&str, Arithmetic)]) -> Option<Arithmetic> {
        operators.iter().find(|(sign, _)| self.eat(sign)).map(|&(_, operator)| operator)
    }

    fn expect(&mut self, text: &str) -> Result<(), Mistake> {
        if self.eat(text) { Ok(()) } else { Err(unexpected(self.peek(), &describe(text))) }
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn unexpected(token: Token, wanted: &str) -> Mistake {
    Mistake::at(token.column, format!("expected {wanted}, but found {}", describe(token.text)))
}

fn describe(token: &str) -> String {
    if token.is_empty() { "the end".to_owned() } else { format!("`{token}`") }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::If(Box::new([condition, then, otherwise]))
}

fn key_nesting(expr: &Expr) -> usize {
    let within = expr.children().iter().map(key_nesting).max();
    within.map_or(0, |depth| depth + usize::from(matches!(expr, Expr::Read(..))))
}

fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::Truth(_) | Expr::Called(_) | Expr::Not(_) | Expr::Compare(..) => true,
        Expr::Old(inner) => is_condition(inner),
        Expr::If(parts) => is_condition(&parts[1]),
        _ => false,
    }
}

/// Under this rule all accounts that a state does not name are alike, so a `forall` can be evaluated exactly.
fn only_indexes_with_locals(expr: &Expr) -> bool {
    let is_local = |expr: &Expr| matches!(expr, Expr::Local(_));
    match expr {
        Expr::Local(_) => false,
        Expr::Read(_, keys) => keys.iter().all(|key| is_local(key) || only_indexes_with_locals(key)),
        Expr::Compare(Comparison::Equal, sides) if sides.iter().any(is_local) => {
            sides.iter().all(|side| side.children().is_empty() && !matches!(side, Expr::Sum(_)))
        }
        _ => expr.children().iter().all(only_indexes_with_locals),
    }
}
