//! A binding's formulas as Solidity, which predicts from the getters what a call should do.

use super::map::{Key, Links, Source};
use anyhow::Context;
use std::collections::HashMap;
use surety_contract::formula::{Arithmetic, Comparison, Expr, Statement};
use surety_contract::{Function, Overflow, Range, System, WORD_BITS};

/// The claim of the first getter, as in `Harness.sol`.
pub const FIRST_GETTER: usize = 4;

/// Translates in order. What it gives is `None` where a formula reads something that has no getter.
pub struct Model<'m> {
    system: &'m System,
    links: &'m Links,
    /// Whether the state before is all zero, and not what the getters give.
    starts_at_zero: bool,
    /// Whether `sum` has values. It has only while no effect has run.
    knows_sums: bool,
    locals: HashMap<String, String>,
    /// The variable, keys and value of each assignment so far.
    writes: Vec<(usize, Vec<String>, String)>,
    lines: Vec<String>,
    cells: usize,
}

/// The body of a Solidity function that returns a `Prediction`.
pub struct Prediction {
    pub body: Vec<String>,
    /// The guards and requirements that it leaves out.
    pub skipped: Vec<String>,
}

impl<'m> Model<'m> {
    pub fn of_call(system: &'m System, links: &'m Links) -> Model<'m> {
        let (locals, writes, lines) = Default::default();
        Model { system, links, starts_at_zero: false, knows_sums: false, locals, writes, lines, cells: 0 }
    }

    pub fn of_constructor(system: &'m System, links: &'m Links) -> Model<'m> {
        Model { starts_at_zero: true, ..Model::of_call(system, links) }
    }

    /// The bound variables become `k0` and `k1`.
    pub fn of_invariant(system: &'m System, links: &'m Links, bound: &[String]) -> Model<'m> {
        let locals = bound.iter().enumerate().map(|(index, name)| (name.clone(), format!("k{index}"))).collect();
        Model { knows_sums: true, locals, ..Model::of_call(system, links) }
    }

    pub fn predict(mut self, function: &Function) -> anyhow::Result<Prediction> {
        let mut skipped = Vec::new();
        for (guard, claim) in function.guards.iter().zip(FIRST_GETTER + self.links.getters.len()..) {
            match self.expression(&guard.meaning) {
                Some(holds) => self.lines.push(format!("if (!{holds}) return Prediction({claim}, views);")),
                None => skipped.push(guard.name.clone()),
            }
        }
        let mut views = 0;
        for effect in &function.effects {
            for statement in &effect.meaning {
                match statement {
                    Statement::Reenter => self.view(&mut views),
                    Statement::Require(condition) => match self.expression(condition) {
                        Some(holds) => self.lines.push(format!("require({holds});")),
                        None => skipped.push(effect.name.clone()),
                    },
                    Statement::Let(name, value) => {
                        let cell = self.expression(value).map(|value| self.cell(&value));
                        self.locals.remove(name);
                        self.locals.extend(cell.map(|cell| (name.clone(), cell)));
                    }
                    Statement::Assign { variable, .. } if !self.links.getters.contains_key(variable) => {}
                    Statement::Assign { variable, keys, value } => {
                        self.assign(*variable, keys, value, function.overflow).with_context(|| {
                            format!(
                                "`{}` in `{}` reads state that the map has no getter for",
                                effect.name, function.name
                            )
                        })?
                    }
                }
            }
        }
        self.view(&mut views);
        let mut body = vec![
            format!("uint256[{}] memory m;", self.cells.max(1)),
            format!("uint256[][] memory views = new uint256[][]({views});"),
        ];
        let wrapping = (function.overflow == Overflow::Wraps).then_some(["unchecked {", "}"].map(str::to_owned));
        body.extend(
            wrapping
                .iter()
                .map(|[open, _]| open.clone())
                .chain(self.lines)
                .chain(wrapping.iter().map(|[_, close]| close.clone())),
        );
        body.push("return Prediction(0, views);".to_owned());
        Ok(Prediction { body, skipped })
    }

    /// Lines that fill the array `name` with what each getter should give now.
    pub fn observe(&self, name: &str) -> Vec<String> {
        let mut lines = vec![format!("{name} = new uint256[]({});", self.links.getters.len())];
        for (index, (&variable, getter)) in self.links.getters.iter().enumerate() {
            let key = |(position, key): (usize, &Key)| match key {
                Key::Any(bits) => Some(truncated(&format!("key[{position}]"), *bits)),
                Key::Fixed(number) => self.expression(number),
            };
            let keys = Vec::from_iter(getter.keys.iter().enumerate().filter_map(key));
            lines.extend(self.read(variable, &keys).map(|value| format!("{name}[{index}] = {value};")));
        }
        lines
    }

    pub fn expression(&self, expr: &Expr) -> Option<String> {
        let parts = expr.children().iter().map(|child| self.expression(child)).collect::<Option<Vec<_>>>()?;
        let infix = |sign| format!("({} {sign} {})", parts[0], parts[1]);
        let call = |name| format!("{name}({}, {})", parts[0], parts[1]);
        Some(match expr {
            Expr::Number(value) if Range::Bits(WORD_BITS).contains(value) => format!("uint256({value})"),
            Expr::Truth(value) => value.to_string(),
            Expr::Read(variable, _) => self.read(*variable, &parts)?,
            Expr::Sum(variable) if self.knows_sums && self.links.getters.contains_key(variable) => {
                format!("sum[{variable}]")
            }
            Expr::Parameter(index) => format!("p[{index}]"),
            Expr::Local(name) => self.locals.get(name)?.clone(),
            Expr::Not(_) => format!("(!{})", parts[0]),
            Expr::Arithmetic(Arithmetic::Add, _) => infix("+"),
            Expr::Arithmetic(Arithmetic::Subtract, _) => infix("-"),
            Expr::Arithmetic(Arithmetic::Multiply, _) => infix("*"),
            Expr::Arithmetic(Arithmetic::Divide, _) => infix("/"),
            Expr::Arithmetic(Arithmetic::Remainder, _) => infix("%"),
            Expr::Arithmetic(Arithmetic::DivideUp, _) => call("ceilDiv"),
            Expr::Arithmetic(Arithmetic::Min, _) => call("min"),
            Expr::Arithmetic(Arithmetic::Max, _) => call("max"),
            Expr::Compare(Comparison::Equal, _) => infix("=="),
            Expr::Compare(Comparison::Less, _) => infix("<"),
            Expr::Compare(Comparison::AtMost, _) => infix("<="),
            Expr::If(_) => format!("({} ? {} : {})", parts[0], parts[1], parts[2]),
            Expr::Number(_) | Expr::Sum(_) | Expr::Old(_) | Expr::Called(_) => return None,
        })
    }

    pub fn read(&self, variable: usize, keys: &[String]) -> Option<String> {
        let getter = self.links.getters.get(&variable)?;
        let taken = keys.iter().zip(&getter.keys).filter(|(_, kind)| matches!(kind, Key::Any(_)));
        let arguments = String::from_iter(taken.map(|(key, _)| format!(", {key}")));
        let before = match getter.source {
            _ if self.starts_at_zero && !self.system.names.variables[variable].starts_open() => "uint256(0)".to_owned(),
            Source::Ether => "target.balance".to_owned(),
            Source::Slot(slot) => format!("uint256(vm.load(target, bytes32(uint256({slot}))))"),
            Source::Selector(selector) => format!("get(abi.encodeWithSelector({selector:#010x}{arguments}))"),
        };
        let writes = self.writes.iter().filter(|(written, ..)| *written == variable);
        Some(writes.fold(before, |earlier, (_, written, value)| {
            let same = Vec::from_iter(written.iter().zip(keys).map(|(written, key)| format!("{written} == {key}")));
            if same.is_empty() { value.clone() } else { format!("({} ? {value} : {earlier})", same.join(" && ")) }
        }))
    }

    fn assign(&mut self, variable: usize, keys: &[Expr], value: &Expr, overflow: Overflow) -> Option<()> {
        let keys = keys.iter().map(|key| self.expression(key).map(|key| self.cell(&key))).collect::<Option<_>>()?;
        let value = self.cell(&self.expression(value)?);
        if let Range::Bits(bits @ ..WORD_BITS) = self.system.names.variables[variable].range {
            let fitted = truncated(&value, bits);
            self.lines.push(if overflow == Overflow::Wraps {
                format!("{value} = {fitted};")
            } else {
                format!("require({value} == {fitted});")
            });
        }
        self.writes.push((variable, keys, value));
        Some(())
    }

    fn view(&mut self, views: &mut usize) {
        self.lines.extend(self.observe(&format!("views[{views}]")));
        *views += 1;
    }

    /// Values are kept in memory, since the stack holds few.
    fn cell(&mut self, value: &str) -> String {
        let cell = format!("m[{}]", self.cells);
        self.cells += 1;
        self.lines.push(format!("{cell} = {value};"));
        cell
    }
}

fn truncated(value: &str, bits: u32) -> String {
    if bits >= WORD_BITS { value.to_owned() } else { format!("({value} & (2 ** {bits} - 1))") }
}
