//! The instances of quantifiers that a model breaks.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use surety_solve::{Answer, Budget, Path};
use surety_term::{BinaryOp, Evaluator, Model, Term, TestOp, concrete};

use super::formula::Forall;
use super::reads::{Completion, Read, Reads};
use crate::machine::Machine;
use crate::memory::arrays::Array;

const MOST_INSTANCES_AT_ONCE: usize = 4;
const MOST_CANDIDATES: usize = 96;
const MOST_EVALUATIONS: usize = 4096;
/// How many parts of an offset are tried as the index that it was made from.
const MOST_INDEX_PARTS: usize = 12;
const SEARCH_BUDGET: Budget = Budget { conflicts: 20_000 };

/// What one refinement has instantiated so far.
#[derive(Default)]
pub(super) struct Instances {
    values: FxHashMap<Term, Vec<Term>>,
    refuted: FxHashSet<Term>,
    indices: FxHashMap<(Term, Term), Vec<Term>>,
}

/// A quantifier that the model takes to hold.
pub(super) struct Claim {
    variable: Term,
    forall: Rc<Forall>,
    /// Its body under the model, with only bound variables left. An inner quantifier has given way to its body, so if
    /// this holds for all values then so does the claim.
    closed: Term,
}

impl Machine<'_> {
    /// That each quantifier which the model takes to be false has a counterexample.
    pub(super) fn counterexamples(&mut self, path: &Path, parts: &[Term], made: &mut Instances) -> Vec<Term> {
        let mut lemmas = Vec::new();
        for (variable, forall) in self.quantifiers(path, parts, false) {
            if made.refuted.insert(variable) {
                let holds_there = self.substitute(forall.body, forall.bound[0], forall.counterexample);
                let fails_there = self.terms.not(holds_there);
                lemmas.push(self.terms.or(variable, fails_there));
            }
        }
        lemmas
    }

    pub(super) fn claims(&mut self, path: &Path, parts: &[Term], reads: &Reads) -> Vec<Claim> {
        let held = self.quantifiers(path, parts, true);
        let mut widths = FxHashMap::<Array, u8>::default();
        for part in held.iter().flat_map(|(_, forall)| &forall.open) {
            if let Some(&(array, _)) = self.arrays.places.get(part) {
                let widest = widths.entry(array).or_default();
                *widest = (*widest).max((self.terms.bits(*part) / 8).next_power_of_two());
            }
        }
        let arrays = widths.into_iter().map(|(array, bytes)| (array, reads.complete(array, bytes))).collect();
        let claim = |(variable, forall): (Term, Rc<Forall>)| Claim {
            variable,
            closed: self.close(path, &forall, &arrays),
            forall,
        };
        held.into_iter().map(claim).collect()
    }

    /// Instances at terms that the path already has, which serve for every model and not just this one.
    pub(super) fn matched_instances(
        &mut self,
        path: &Path,
        parts: &[Term],
        reads: &Reads,
        claim: &Claim,
        made: &mut Instances,
    ) -> Vec<Term> {
        let bound = &claim.forall.bound;
        let candidates: Vec<_> = bound.iter().map(|&own| self.indices_for(parts, reads, claim, own, made)).collect();
        let values: Vec<Vec<u128>> =
            candidates.iter().map(|terms| terms.iter().map(|&term| self.value_on(path, term)).collect()).collect();
        let mut inner = values[1..].to_vec();
        for values in &mut inner {
            values.sort_unstable();
            values.dedup();
        }
        let mut lemmas = Vec::new();
        let mut broken_at = FxHashMap::default();
        for (&candidate, &value) in candidates[0].iter().zip(&values[0]) {
            let is_new = made.values.get(&claim.variable).is_none_or(|made| !made.contains(&candidate));
            if is_new
                && lemmas.len() < MOST_INSTANCES_AT_ONCE
                && *broken_at.entry(value).or_insert_with(|| self.is_broken_at(claim, value, &inner))
            {
                lemmas.push(self.instance(claim, candidate, made));
            }
        }
        lemmas
    }

    /// Instances at and around a value where the claim is false: none if it is true, and no answer if that is too hard.
    pub(super) fn searched_instances(&mut self, path: &Path, claim: &Claim, made: &mut Instances) -> Option<Vec<Term>> {
        let own = claim.forall.bound[0];
        let done = made.values.get(&claim.variable).cloned().unwrap_or_default();
        let mut is_broken = self.terms.not(claim.closed);
        // The path holds these instances, and their inner quantifiers are looked at in their own right.
        for &term in &done {
            let value = self.value_on(path, term);
            let is_done = self.terms.test_constant(TestOp::Eq, own, value);
            let is_new = self.terms.not(is_done);
            is_broken = self.terms.and(is_broken, is_new);
        }
        let found = match self.solver.check(&mut self.terms, &Path::default(), is_broken, SEARCH_BUDGET) {
            Answer::Unsat => return Some(Vec::new()),
            Answer::Unknown(_) => return None,
            Answer::Sat(found) => found,
        };
        let (value, bits) = (self.value_on(&found, own), self.terms.bits(own));
        // The more instances a claim has needed, the more are likely to follow.
        let spread = done.len().min(256) as u128 / 2;
        let mut lemmas = Vec::new();
        for step in 0..=2 * spread {
            let near = self.terms.constant(bits, value.wrapping_sub(spread).wrapping_add(step));
            if !done.contains(&near) {
                lemmas.push(self.instance(claim, near, made));
            }
        }
        Some(lemmas)
    }

    fn instance(&mut self, claim: &Claim, at: Term, made: &mut Instances) -> Term {
        made.values.entry(claim.variable).or_default().push(at);
        let holds_there = self.substitute(claim.forall.body, claim.forall.bound[0], at);
        let is_false = self.terms.not(claim.variable);
        self.terms.or(is_false, holds_there)
    }

    fn quantifiers(&mut self, path: &Path, parts: &[Term], truth: bool) -> Vec<(Term, Rc<Forall>)> {
        let meanings = &self.c.formulas.meanings;
        let mut found: Vec<_> = parts.iter().filter_map(|part| Some((*part, meanings.get(part)?.clone()))).collect();
        found.retain(|entry| self.value_on(path, entry.0) == u128::from(truth));
        found
    }

    fn close(&mut self, path: &Path, forall: &Forall, arrays: &FxHashMap<Array, Completion>) -> Term {
        let mut closed = FxHashMap::default();
        for &part in &forall.ground {
            let value = self.value_on(path, part);
            closed.insert(part, self.terms.constant(self.terms.bits(part), value));
        }
        for &part in &forall.open {
            let operands: Vec<Term> = self.operands(part).iter().map(|operand| closed[operand]).collect();
            let new = match self.arrays.places.get(&part) {
                Some((array, _)) => {
                    let bits = self.terms.bits(part);
                    arrays[array].read(&mut self.terms, operands[0], bits)
                }
                None if operands.is_empty() => part,
                None if self.c.formulas.meanings.contains_key(&part) => operands[0],
                None => self.terms.rebuild(part, &operands),
            };
            closed.insert(part, new);
        }
        closed[&forall.body]
    }

    /// Whether the claim is false at `value` for some choice among the values of its inner variables.
    fn is_broken_at(&mut self, claim: &Claim, value: u128, inner: &[Vec<u128>]) -> bool {
        let choices = inner.iter().fold(1usize, |product, values| product.saturating_mul(values.len()));
        (0..choices.min(MOST_EVALUATIONS)).any(|mut choice| {
            let picked = inner.iter().map(|values| {
                let picked = values[choice % values.len()];
                choice /= values.len();
                picked
            });
            let (mut model, mut evaluator) = (Model::default(), Evaluator::default());
            for (&variable, value) in claim.forall.bound.iter().zip([value].into_iter().chain(picked)) {
                if let surety_term::Node::Variable(index) = self.terms.node(variable) {
                    model.set(index, value);
                }
            }
            let is_broken = evaluator.value(&self.terms, &model, claim.closed) == 0;
            self.other_effort += 2 * evaluator.remembered() as u64;
            is_broken
        })
    }

    /// Terms to put for the bound variable `own`, the likeliest first.
    fn indices_for(
        &mut self,
        parts: &[Term],
        reads: &Reads,
        claim: &Claim,
        own: Term,
        made: &mut Instances,
    ) -> Vec<Term> {
        let bits = self.terms.bits(own);
        let refuted = parts.iter().filter(|part| made.refuted.contains(part));
        let mut terms: Vec<Term> = refuted.map(|part| self.c.formulas.meanings[part].counterexample).collect();
        for pattern in &claim.forall.open {
            let Some(&(array, offset)) = self.arrays.places.get(pattern) else { continue };
            for read in reads.all.iter().filter(|read| read.array == array).take(MOST_CANDIDATES) {
                let found = made.indices.entry((*pattern, read.variable));
                let is_single = claim.forall.bound.iter().filter(|&&bound| self.holds(offset, bound)).eq([&own]);
                if is_single {
                    terms.extend(&*found.or_insert_with(|| self.solve_for(own, offset, *read)));
                }
            }
        }
        terms.extend(parts.iter().filter(|&&part| self.is_plain_variable(part) && self.terms.bits(part) >= 8));
        let mut seen = FxHashSet::default();
        let resized = terms.into_iter().map(|term| self.terms.resize(term, bits));
        resized.filter(|&term| seen.insert(term)).take(MOST_CANDIDATES).collect()
    }

    /// The values of `own` at which `pattern` is the offset of a byte of the read, if it grows in even steps.
    fn solve_for(&mut self, own: Term, pattern: Term, read: Read) -> Vec<Term> {
        let bits = self.terms.bits(own);
        let [first, second] = [0, 1].map(|index| {
            let index = self.terms.constant(bits, index);
            self.substitute(pattern, own, index)
        });
        let stride = self.terms.sub(second, first);
        let Some(stride) = self.terms.as_constant(stride).filter(|&stride| stride != 0) else { return Vec::new() };
        let signed_stride = concrete::signed(64, stride);
        // An index that the offset was made from is far easier on the solver than a quotient.
        let parts = self.parts_since(Term::FALSE, read.offset);
        let mut index = None;
        for part in parts.into_iter().rev().take(MOST_INDEX_PARTS) {
            let guess = self.terms.resize(part, bits);
            let there = self.substitute(pattern, own, guess);
            let miss = self.terms.sub(read.offset, there);
            if let Some(miss) = self.terms.as_constant(miss) {
                let steps = concrete::signed(64, miss).div_euclid(signed_stride);
                index = Some(self.terms.binary_constant(BinaryOp::Add, guess, steps as u128));
                if steps == 0 {
                    break;
                }
            }
        }
        let index = index.unwrap_or_else(|| {
            let distance = self.terms.sub(read.offset, first);
            let quotient = match stride.is_power_of_two() {
                true => self.terms.binary_constant(BinaryOp::AShr, distance, stride.ilog2().into()),
                false => self.terms.binary_constant(BinaryOp::SDiv, distance, stride),
            };
            self.terms.resize(quotient, bits)
        });
        let count = (i128::from(self.terms.bits(read.variable) / 8) / signed_stride.abs()).max(1);
        (0..count).map(|step| self.terms.binary_constant(BinaryOp::Add, index, step as u128)).collect()
    }

    fn holds(&self, term: Term, variable: Term) -> bool {
        self.parts_since(variable, term).first() == Some(&variable)
    }
}
