//! Formulas as terms. A `forall` that is assumed is instantiated at every key that the question mentions, and one
//! that is denied gets a witness.

use super::calls::{Call, Site};
use super::storage::{State, Storage, Store};
use crate::formula::{Arithmetic, Comparison, Expr, Formula, MAX_BOUND};
use crate::solve::{Term, Terms};
use crate::system::{Overflow, Range, System, WORD_BITS, largest};
use indexmap::IndexSet;
use std::collections::HashMap;

pub struct Encoder<'s> {
    pub system: &'s System,
    pub storage: Storage,
    /// The external calls whose outcome has been left open.
    pub sites: Vec<Site>,
    /// Each `forall` that is assumed, with the flag that stands for it.
    universals: Vec<(Term, Formula, Frame)>,
    quotients: HashMap<(Term, Term), (Term, Term)>,
    /// What defines the quotients. Some values satisfy these, whatever the other unknowns are.
    definitions: Vec<Term>,
}

/// What gives the names in a formula their values.
#[derive(Clone)]
pub struct Frame {
    pub state: State,
    /// What `old` reads.
    pub before: State,
    /// The index of the function that is called, and its arguments.
    pub call: Option<(Term, Vec<Term>)>,
    pub locals: HashMap<String, Term>,
}

/// Values for the variables of a `forall`. Denials may share them only where one denial is enough.
#[derive(Clone, Copy)]
pub struct Witness([Term; MAX_BOUND]);

impl Frame {
    pub fn at(state: &State) -> Frame {
        Frame::between(state, state)
    }

    pub fn between(before: &State, state: &State) -> Frame {
        Frame { state: state.clone(), before: before.clone(), call: None, locals: HashMap::new() }
    }

    pub fn during(self, call: &Call) -> Frame {
        Frame { call: Some((call.function, call.arguments.clone())), ..self }
    }
}

impl<'s> Encoder<'s> {
    pub fn new(system: &'s System) -> Encoder<'s> {
        let storage = Storage::new(system.names.variables.len());
        Encoder {
            system,
            storage,
            sites: Vec::new(),
            universals: Vec::new(),
            quotients: HashMap::new(),
            definitions: Vec::new(),
        }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.storage.terms
    }

    pub fn arbitrary_state(&mut self) -> State {
        self.system.names.variables.iter().map(|variable| self.storage.open(variable)).collect()
    }

    pub fn zero_state(&mut self) -> State {
        let variables = self.system.names.variables.iter();
        variables
            .map(|variable| if variable.starts_open() { self.storage.open(variable) } else { Store::ZERO })
            .collect()
    }

    /// A term that the formula implies. It is equivalent, if all entries that the question does not mention satisfy it.
    pub fn holds(&mut self, formula: &Formula, frame: &Frame) -> Term {
        if formula.bound.is_empty() {
            return self.value(&formula.body, frame);
        }
        let flag = self.terms().flag();
        self.universals.push((flag, formula.clone(), frame.clone()));
        flag
    }

    pub fn witness(&mut self) -> Witness {
        Witness([(); MAX_BOUND].map(|()| self.terms().unknown(Range::Any)))
    }

    /// A term that some value of the witness makes true exactly if the formula is false.
    pub fn fails(&mut self, formula: &Formula, frame: &Frame, witness: Witness) -> Term {
        let instance = self.instance(formula, frame, &witness.0);
        self.terms().not(instance)
    }

    /// What every question must assume. Call this last, since it covers only the keys mentioned so far.
    pub fn facts(&mut self) -> Term {
        let universals = self.universals.clone();
        // An instance may read one map at the key of another, so the first pass only spreads the keys.
        for (_, formula, frame) in &universals {
            self.instances(formula, frame);
        }
        let mut facts = Vec::new();
        for (flag, formula, frame) in &universals {
            let instances = self.instances(formula, frame);
            facts.push(self.terms().equal(*flag, instances));
        }
        facts.extend(self.storage.sum_facts());
        facts.extend(&self.definitions);
        self.terms().all(facts)
    }

    /// The value of an expression over unbounded integers.
    pub fn value(&mut self, expr: &Expr, frame: &Frame) -> Term {
        self.evaluate(expr, frame, Overflow::Never, &mut Vec::new())
    }

    /// The value of an expression. What must hold for it not to revert is added to `needs`.
    pub fn evaluate(&mut self, expr: &Expr, frame: &Frame, overflow: Overflow, needs: &mut Vec<Term>) -> Term {
        let call = || frame.call.as_ref().expect("a formula that mentions a call is given one");
        match expr {
            Expr::Number(value) => self.terms().number(value.clone()),
            Expr::Truth(value) => Term::truth(*value),
            Expr::Read(variable, keys) => {
                let keys = Vec::from_iter(keys.iter().map(|key| self.evaluate(key, frame, overflow, needs)));
                self.storage.read(&frame.state, *variable, &keys)
            }
            Expr::Sum(variable) => self.storage.sum(frame.state[*variable]),
            Expr::Parameter(index) => call().1[*index],
            Expr::Local(name) => frame.locals[name],
            Expr::Old(inner) => self.value(inner, &Frame { state: frame.before.clone(), ..frame.clone() }),
            Expr::Called(function) => {
                let function = self.terms().number(*function);
                self.terms().equal(call().0, function)
            }
            Expr::Not(inner) => {
                let inner = self.evaluate(inner, frame, overflow, needs);
                self.terms().not(inner)
            }
            Expr::Arithmetic(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side, frame, overflow, needs));
                self.arithmetic(*operator, left, right, overflow, needs)
            }
            Expr::Compare(comparison, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side, frame, overflow, needs));
                match comparison {
                    Comparison::Equal => self.terms().equal(left, right),
                    Comparison::Less => self.terms().less(left, right),
                    Comparison::AtMost => self.terms().at_most(left, right),
                }
            }
            Expr::If(parts) => {
                let condition = self.evaluate(&parts[0], frame, overflow, needs);
                let [(then, then_needs), (otherwise, otherwise_needs)] = [&parts[1], &parts[2]].map(|side| {
                    let mut needs = Vec::new();
                    (self.evaluate(side, frame, overflow, &mut needs), self.terms().all(needs))
                });
                needs.push(self.terms().choose(condition, then_needs, otherwise_needs));
                self.terms().choose(condition, then, otherwise)
            }
        }
    }

    /// Brings a value into so many bits: by wrapping it, or by needing it to be there.
    pub fn fit(&mut self, value: Term, bits: u32, overflow: Overflow, needs: &mut Vec<Term>) -> Term {
        match overflow {
            Overflow::Never => {}
            Overflow::Reverts => needs.push(self.terms().within(value, Range::Bits(bits))),
            Overflow::Wraps => {
                let modulus = self.terms().number(largest(bits) + 1);
                let (_, wrapped) = self.divide(value, modulus);
                // An assignment wraps its value once more, which then costs nothing.
                self.quotients.insert((wrapped, modulus), (Term::ZERO, wrapped));
                return wrapped;
            }
        }
        value
    }

    fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Term,
        right: Term,
        overflow: Overflow,
        needs: &mut Vec<Term>,
    ) -> Term {
        let terms = self.terms();
        let unbounded = match operator {
            Arithmetic::Add => terms.add(left, right),
            Arithmetic::Subtract => terms.subtract(left, right),
            Arithmetic::Multiply => terms.multiply(left, right),
            Arithmetic::Min | Arithmetic::Max => {
                let is_left =
                    if operator == Arithmetic::Min { terms.less(left, right) } else { terms.less(right, left) };
                return terms.choose(is_left, left, right);
            }
            Arithmetic::Divide | Arithmetic::DivideUp | Arithmetic::Remainder => {
                let by_zero = terms.equal(right, Term::ZERO);
                needs.push(terms.not(by_zero));
                let (quotient, remainder) = self.divide(left, right);
                if operator != Arithmetic::DivideUp {
                    return if operator == Arithmetic::Divide { quotient } else { remainder };
                }
                let terms = self.terms();
                let (is_exact, one) = (terms.equal(remainder, Term::ZERO), terms.number(1));
                let next = terms.add(quotient, one);
                return terms.choose(is_exact, quotient, next);
            }
        };
        self.fit(unbounded, WORD_BITS, overflow, needs)
    }

    /// The quotient and the remainder, which are both zero where the divisor is.
    fn divide(&mut self, dividend: Term, divisor: Term) -> (Term, Term) {
        let Encoder { storage: Storage { terms, .. }, quotients, definitions, .. } = self;
        *quotients.entry((dividend, divisor)).or_insert_with(|| {
            let (quotient, remainder) = (terms.unknown(Range::Any), terms.unknown(Range::Natural));
            let product = terms.multiply(quotient, divisor);
            let (whole, opposite) = (terms.add(product, remainder), terms.subtract(Term::ZERO, divisor));
            let is_small = [divisor, opposite].map(|bound| terms.less(remainder, bound));
            let divided = [terms.equal(whole, dividend), terms.any(is_small)];
            let zeros = [quotient, remainder].map(|part| terms.equal(part, Term::ZERO));
            let (by_zero, zeros, divided) = (terms.equal(divisor, Term::ZERO), terms.all(zeros), terms.all(divided));
            definitions.push(terms.choose(by_zero, zeros, divided));
            (quotient, remainder)
        })
    }

    fn instances(&mut self, formula: &Formula, frame: &Frame) -> Term {
        let keys = formula.body.variables().flat_map(|variable| self.storage.keys_of(variable));
        let keys: IndexSet<Term> = keys.copied().collect();
        let mut tuples = vec![Vec::new()];
        for _ in &formula.bound {
            tuples = tuples.iter().flat_map(|tuple| keys.iter().map(|&key| [&tuple[..], &[key]].concat())).collect();
        }
        let instances = Vec::from_iter(tuples.iter().map(|tuple| self.instance(formula, frame, tuple)));
        self.terms().all(instances)
    }

    fn instance(&mut self, formula: &Formula, frame: &Frame, values: &[Term]) -> Term {
        let locals = formula.bound.iter().cloned().zip(values.iter().copied()).collect();
        self.value(&formula.body, &Frame { locals, ..frame.clone() })
    }
}
