//! Guesses invariants, keeps those that hold at the start and are inductive together, and names the few that are needed.

use super::effort;
use crate::formula::{Expr, Statement};
use crate::proof::{Lemma, Obligation, survivors};
use crate::solve::{Answer, Effort, Solver, SolverError};
use crate::system::{Function, Invariant, Range, System};
use crate::vocabulary;

/// Pairs are guessed among at most so many quantities.
const MAX_COMPARED: usize = 12;

pub struct Helpers<'s> {
    /// The binding's own invariants, and then the guesses, the plainest first.
    claims: Vec<Invariant>,
    steps: Vec<Obligation<'s>>,
    /// The claims that hold in every state that can be reached.
    proved: Vec<usize>,
}

impl<'s> Helpers<'s> {
    pub fn find(system: &'s System, solver: &mut Solver, lemmas: &[Lemma]) -> Result<Helpers<'s>, SolverError> {
        let mut claims = system.invariants.clone();
        for guess in guesses(system) {
            if claims.iter().all(|claim| claim.formula != guess.formula) {
                claims.push(guess);
            }
        }
        for claim in claims.iter_mut().filter(|claim| has_loose_sum(system, claim)) {
            claim.tie = None;
        }
        let mut start = [Obligation::base(system, &claims, 0, lemmas)];
        let initial = survivors(solver, &mut start, (0..claims.len()).collect(), effort(system))?;
        let mut steps = Obligation::steps(system, &claims, 1, lemmas);
        let proved = survivors(solver, &mut steps, initial, Effort::Glance)?;
        Ok(Helpers { claims, steps, proved })
    }

    /// The names of other claims with which one of the binding's invariants is inductive, if it has been proved.
    pub fn needed_by(&mut self, solver: &mut Solver, invariant: usize) -> Result<Option<Vec<String>>, SolverError> {
        if !self.proved.contains(&invariant) {
            return Ok(None);
        }
        let mut needed = vec![invariant];
        loop {
            match self.missing(solver, &needed)? {
                Missing::Nothing => break,
                Missing::Claim(claim) => needed.push(claim),
                Missing::Unknown => {
                    needed = self.proved.clone();
                    break;
                }
            }
        }
        for claim in needed.clone().into_iter().rev().filter(|&claim| claim != invariant) {
            let fewer = Vec::from_iter(needed.iter().copied().filter(|&other| other != claim));
            if matches!(self.missing(solver, &fewer)?, Missing::Nothing) {
                needed = fewer;
            }
        }
        Ok(Some(
            needed
                .into_iter()
                .filter(|&claim| claim != invariant)
                .map(|claim| self.claims[claim].name.clone())
                .collect(),
        ))
    }

    /// A proved claim that rules out a state from which `claims` fail.
    fn missing(&mut self, solver: &mut Solver, claims: &[usize]) -> Result<Missing, SolverError> {
        for step in &mut self.steps {
            let goal = step.breaks_any(claims);
            let excluding = match step.ask(solver, claims, goal, Effort::Glance)? {
                Answer::Unsat => continue,
                Answer::Sat(model) => self.proved.iter().find(|&&claim| !model.holds(step.assumed[claim])),
                Answer::Unknown => None,
            };
            return Ok(excluding.map_or(Missing::Unknown, |&claim| Missing::Claim(claim)));
        }
        Ok(Missing::Nothing)
    }
}

enum Missing {
    Nothing,
    Claim(usize),
    Unknown,
}

/// `reward_mint` moves a sum without its map, after which the format's tie between the two may be false.
fn has_loose_sum(system: &System, claim: &Invariant) -> bool {
    claim.name == "nonneg_rewards" && system.functions.iter().any(|function| function.lists("reward_mint"))
}

/// The invariants of the vocabulary that concern the binding, and then simple facts about its variables.
fn guesses(system: &System) -> Vec<Invariant> {
    let (names, mentioned) = (&system.names, system.mentioned());
    let words = vocabulary::INVARIANTS.iter().filter_map(|(name, _)| Invariant::built_in(names, name));
    let concerns_us = |word: &Invariant| word.formula.body.variables().all(|variable| mentioned.contains(&variable));

    let (mut texts, mut quantities) = (Vec::new(), Vec::new());
    for variable in mentioned.iter().map(|&index| &names.variables[index]).filter(|variable| !variable.is_constant()) {
        let (name, is_signed) = (&variable.name, variable.range == Range::Any);
        let every = match variable.keys {
            0 => name.clone(),
            1 => format!("forall u: {name}[u]"),
            _ => continue,
        };
        texts.extend(is_signed.then(|| format!("{every} >= 0")));
        texts.push(format!("{every} == 0"));
        let is_bookkeeping = vocabulary::GHOSTS.contains(&name.as_str()) || vocabulary::LOCKS.contains(&name.as_str());
        if !is_bookkeeping && !variable.is_address() && (variable.keys == 0 || system.is_strict()) {
            quantities.push(if variable.keys == 0 { name.clone() } else { format!("sum({name})") });
        }
    }
    for statement in system.functions.iter().flat_map(Function::statements) {
        if let Statement::Assign { variable, keys, .. } = statement
            && let [Expr::Number(key)] = &keys[..]
            && Range::Natural.contains(key)
        {
            texts.push(format!("{}[{key}] == 0", names.variables[*variable].name));
        }
    }
    quantities.truncate(MAX_COMPARED);
    let pairs = || {
        quantities
            .iter()
            .enumerate()
            .flat_map(|(index, left)| quantities[..index].iter().map(move |right| (left, right)))
    };
    texts.extend(pairs().map(|(left, right)| format!("{left} == {right}")));
    texts.extend(pairs().flat_map(|(left, right)| [format!("{left} <= {right}"), format!("{right} <= {left}")]));
    words.filter(concerns_us).chain(texts.iter().map(|text| Invariant::of_ours(names, text))).collect()
}
