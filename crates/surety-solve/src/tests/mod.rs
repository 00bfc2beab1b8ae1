//! What the tests share: seeds, solvers with some layers switched off, and random terms.

mod arithmetic;
mod certify;
mod circuits;
mod costs;
mod enumeration;
mod exploration;
mod floats;
mod periodic;
mod z3;

use fastrand::Rng;
use surety_term::concrete::mask;
use surety_term::{BinaryOp, Evaluator, Model, Node, Range, Term, Terms, TestOp, UnaryOp};

use crate::search::Layers;
use crate::{Answer, Budget, Path, Solver};

const SMALL: Budget = Budget { conflicts: 300 };
const AMPLE: Budget = Budget { conflicts: 1_000_000 };

const NO_LAYERS: Layers = Layers {
    enumeration: false,
    repair: false,
    arithmetic: false,
    sameness: false,
    blasting: false,
    periodic: false,
    z3: false,
};
/// All that need no other program.
const ALL_LAYERS: Layers = Layers {
    enumeration: true,
    repair: true,
    arithmetic: true,
    sameness: true,
    blasting: true,
    periodic: true,
    z3: false,
};

const UNARY_OPS: [UnaryOp; 4] = [UnaryOp::Not, UnaryOp::CountOnes, UnaryOp::LeadingZeros, UnaryOp::TrailingZeros];
const BINARY_OPS: [BinaryOp; 13] = {
    use BinaryOp::*;
    [Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr]
};
const TEST_OPS: [TestOp; 8] = {
    use TestOp::*;
    [Eq, ULt, SLt, UAddOverflows, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows]
};

/// A generator for each round. The round's seed is printed, and so shows when a test fails.
pub(crate) fn rounds(count: u64) -> impl Iterator<Item = Rng> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().expect("a number"));
    let first = setting("SURETY_TEST_SEED", 0) << 32;
    (0..count * setting("SURETY_TEST_SCALE", 1)).map(move |round| {
        println!("seed {}", first + round);
        Rng::with_seed(first + round)
    })
}

fn solver_with(layers: Layers) -> Solver {
    let mut solver = Solver::new(None);
    solver.search.layers = layers;
    solver
}

pub(crate) fn variables<const N: usize>(terms: &mut Terms, bits: u8) -> [Term; N] {
    std::array::from_fn(|_| terms.variable(terms.variable_count() as u64, Range::full(bits)))
}

fn path_of(solver: &mut Solver, terms: &mut Terms, conditions: &[Term]) -> Option<Path> {
    conditions.iter().try_fold(Path::default(), |path, &condition| solver.assume(terms, &path, condition))
}

fn decide(solver: &mut Solver, terms: &mut Terms, conditions: &[Term], budget: Budget) -> Answer {
    match path_of(solver, terms, conditions) {
        Some(path) => solver.check(terms, &path, Term::TRUE, budget),
        None => Answer::Unsat,
    }
}

pub(crate) fn assign(terms: &Terms, values: impl IntoIterator<Item = (Term, u128)>) -> Model {
    let mut model = Model::default();
    for (term, value) in values {
        if let Node::Variable(variable) = terms.node(term) {
            model.set(variable, value);
        }
    }
    model
}

fn evaluate(terms: &Terms, model: &Model, term: Term) -> u128 {
    Evaluator::default().value(terms, model, term)
}

/// A value that is often at a boundary.
pub(crate) fn edgy_value(random: &mut Rng, bits: u8) -> u128 {
    let value = match random.u8(..5) {
        0 => random.u128(..4),
        1 => (1u128 << random.u8(..bits)).wrapping_add(random.u128(..3)).wrapping_sub(1),
        2 => (random.u128(..) & mask(bits)) >> random.u8(..bits),
        _ => random.u128(..),
    };
    (if random.u8(..4) == 0 { !value } else { value }) & mask(bits)
}

/// A domain that holds the value.
fn domain_around(random: &mut Rng, bits: u8, value: u128) -> Range {
    let others = [edgy_value(random, bits), value];
    let signed = others.map(|value| surety_term::concrete::signed(bits, value));
    match random.u8(..4) {
        0 if others[0] != value => Range::unsigned(bits, others[0].min(value), others[0].max(value)),
        1 if others[0] != value => Range::signed(bits, signed[0].min(signed[1]), signed[0].max(signed[1])),
        _ => Range::full(bits),
    }
}

/// Makes terms of one width out of earlier ones, so that conditions have much in common.
pub(crate) struct Generator {
    pub random: Rng,
    pub bits: u8,
    pub words: Vec<Term>,
    pub conditions: Vec<Term>,
}

impl Generator {
    pub fn new(random: Rng, bits: u8, variables: &[Term]) -> Self {
        Self { random, bits, words: variables.to_vec(), conditions: Vec::new() }
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    pub fn operand(&mut self, terms: &mut Terms) -> Term {
        match self.random.u8(..5) {
            0 => terms.constant(self.bits, edgy_value(&mut self.random, self.bits)),
            1 | 2 => self.words[self.random.usize(..self.words.len().min(3))],
            _ => self.words[self.random.usize(..self.words.len())],
        }
    }

    pub fn word(&mut self, terms: &mut Terms) -> Term {
        let (a, b, bits) = (self.operand(terms), self.operand(terms), self.bits);
        let word = match self.random.u8(..14) {
            0 => terms.unary(self.pick(&UNARY_OPS), a),
            1 => {
                let condition = self.condition(terms);
                terms.select(condition, a, b)
            }
            2 => {
                let low = self.random.u8(..bits);
                let part = terms.extract(a, low, self.random.u8(1..=bits - low));
                self.extend(terms, part, bits)
            }
            3 if bits <= 64 => {
                let (a, b) = (self.extend(terms, a, 2 * bits), self.extend(terms, b, 2 * bits));
                let wide = terms.binary(self.pick(&BINARY_OPS[..7]), a, b);
                terms.extract(wide, self.pick(&[0, 1, bits]), bits)
            }
            4 if bits <= 64 => {
                let both = terms.concat(a, b);
                terms.extract(both, self.random.u8(..bits), bits)
            }
            5 => {
                let condition = self.condition(terms);
                self.extend(terms, condition, bits)
            }
            6 | 7 => {
                let offset = terms.constant(bits, self.random.i128(-3..4) as u128);
                terms.add(a, offset)
            }
            8..11 => terms.binary(self.pick(&BINARY_OPS[..5]), a, b),
            _ => terms.binary(self.pick(&BINARY_OPS), a, b),
        };
        self.words.push(word);
        word
    }

    fn extend(&mut self, terms: &mut Terms, term: Term, bits: u8) -> Term {
        if self.random.bool() { terms.zero_extend(term, bits) } else { terms.sign_extend(term, bits) }
    }

    pub fn condition(&mut self, terms: &mut Terms) -> Term {
        let earlier = [(); 3].map(|()| self.random.choice(&self.conditions).copied());
        let condition = match (self.random.u8(..12), earlier) {
            (0, [Some(a), ..]) => a,
            (1 | 2, [Some(a), Some(b), _]) => terms.binary(self.pick(&BINARY_OPS[7..10]), a, b),
            (3, [Some(a), Some(b), Some(c)]) => terms.select(a, b, c),
            (kind, _) => {
                let mut operands = [if kind < 9 { self.word(terms) } else { self.operand(terms) }, self.operand(terms)];
                self.random.shuffle(&mut operands);
                let ops = if self.random.bool() { &TEST_OPS[..3] } else { &TEST_OPS };
                terms.test(self.pick(ops), operands[0], operands[1])
            }
        };
        self.conditions.push(condition);
        if self.random.bool() { terms.not(condition) } else { condition }
    }
}
