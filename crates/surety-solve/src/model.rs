//! Models, and evaluation that stays incremental while the model changes.

use surety_term::{Node, Term, Terms, concrete};

use crate::map::Map;
use crate::support::{Signature, Support, class_of, signature_of};

/// Values for the variables. One that is not set has the value of its domain nearest zero.
#[derive(Clone, Default)]
pub(crate) struct Model {
    /// Models with the same identity have the same values.
    identity: u64,
    values: Map<u128>,
}

/// Evaluates terms under its current model. A change of model costs only the terms whose variables changed.
pub(crate) struct Evaluator {
    pub support: Support,
    /// How many terms have been visited so far.
    pub steps: u64,
    model: Model,
    memo: Vec<Entry>,
    clock: u64,
    /// When a variable of each signature bit last changed.
    changed_at: [u64; Signature::BITS as usize],
    stack: Vec<Term>,
}

#[derive(Clone, Copy)]
struct Entry {
    value: u128,
    model: u64,
    /// The last time at which the value was known to be right; zero for never.
    time: u64,
}

impl Evaluator {
    pub fn new() -> Self {
        Self {
            support: Support::default(),
            steps: 0,
            model: Model::default(),
            memo: Vec::new(),
            clock: 1,
            changed_at: [1; Signature::BITS as usize],
            stack: Vec::new(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn switch_to(&mut self, model: &Model) {
        if self.model.identity == model.identity {
            return;
        }
        self.clock += 1;
        self.model.values.differences(&model.values, &mut |variable, old, new| {
            self.steps += 1;
            if old != new {
                self.changed_at[class_of(variable) as usize] = self.clock;
            }
        });
        self.model = model.clone();
    }

    /// A value outside the variable's domain is ignored, so that no model ever holds one.
    pub fn set(&mut self, terms: &Terms, variable: u32, value: u128) {
        self.steps += 2;
        if self.variable(terms, variable) == value || !terms.range(terms.variable_term(variable)).contains(value) {
            return;
        }
        self.clock += 1;
        self.changed_at[class_of(variable) as usize] = self.clock;
        self.model.identity = self.clock;
        self.model.values.insert(variable, value);
    }

    /// Takes the values of some variables from another model, and tells whether any changed.
    pub fn adopt(&mut self, terms: &Terms, source: &Model, variables: Signature) -> bool {
        let before = self.model.clone();
        before.values.differences(&source.values, &mut |variable, old, new| {
            self.steps += 1;
            if old != new && signature_of(variable) & variables != 0 {
                self.set(terms, variable, source.get(terms, variable));
            }
        });
        before.identity != self.model.identity
    }

    pub fn variable(&self, terms: &Terms, variable: u32) -> u128 {
        self.model.get(terms, variable)
    }

    pub fn value(&mut self, terms: &Terms, root: Term) -> u128 {
        if self.memo.len() < terms.len() {
            self.support.catch_up(terms);
            self.memo.resize(terms.len(), Entry { value: 0, model: u64::MAX, time: 0 });
        }
        self.steps += 1;
        if let Ok(value) = self.known(root) {
            return value;
        }
        self.stack.push(root);
        while let Some(&term) = self.stack.last() {
            self.steps += 1;
            match self.compute(terms, term) {
                Ok(value) => {
                    self.memo[term.index() as usize] = Entry { value, model: self.model.identity, time: self.clock };
                    self.stack.pop();
                }
                Err(operand) => self.stack.push(operand),
            }
        }
        self.memo[root.index() as usize].value
    }

    pub fn memory_bytes(&self) -> usize {
        self.memo.capacity() * size_of::<Entry>() + self.support.memory_bytes()
    }

    /// The remembered value, or the term itself as an error if that is stale.
    #[inline]
    fn known(&mut self, term: Term) -> Result<u128, Term> {
        let entry = &mut self.memo[term.index() as usize];
        if entry.model != self.model.identity {
            if entry.time == 0 {
                return Err(term);
            }
            let mut classes = self.support.signature(term);
            while classes != 0 {
                if self.changed_at[classes.trailing_zeros() as usize] > entry.time {
                    return Err(term);
                }
                classes &= classes - 1;
            }
            entry.model = self.model.identity;
        }
        entry.time = self.clock;
        Ok(entry.value)
    }

    /// The term's value, or an operand that has to be evaluated first.
    #[inline]
    fn compute(&mut self, terms: &Terms, term: Term) -> Result<u128, Term> {
        let bits = terms.bits(term);
        Ok(match terms.node(term) {
            Node::Constant(_) => terms.as_constant(term).expect("a constant has a value"),
            Node::Variable(variable) => self.model.get(terms, variable),
            Node::Unary(op, a) => concrete::unary(op, bits, self.known(a)?),
            Node::Binary(op, a, b) => concrete::binary(op, bits, self.known(a)?, self.known(b)?),
            Node::Test(op, a, b) => concrete::test(op, terms.bits(a), self.known(a)?, self.known(b)?).into(),
            Node::Select(condition, a, b) => {
                let arm = if self.known(condition)? != 0 { a } else { b };
                self.known(arm)?
            }
            Node::Extract { value, low } => (self.known(value)? >> low) & concrete::mask(bits),
            Node::Concat(high, low) => (self.known(high)? << terms.bits(low)) | self.known(low)?,
            Node::ZeroExtend(a) => self.known(a)?,
            Node::SignExtend(a) => concrete::signed(terms.bits(a), self.known(a)?) as u128 & concrete::mask(bits),
            Node::Float(op, [a, b, c]) => {
                concrete::float(op, terms.bits(a), [self.known(a)?, self.known(b)?, self.known(c)?])
            }
            Node::Convert(conversion, a) => concrete::convert(conversion, terms.bits(a), bits, self.known(a)?),
        })
    }
}

impl Model {
    fn get(&self, terms: &Terms, variable: u32) -> u128 {
        self.values.get(variable).copied().unwrap_or_else(|| surety_term::Model::default().get(terms, variable))
    }
}
