//! Symbolic states. Each variable is a chain of writes, and an integer is a map with no keys.

use crate::exact;
use crate::solve::{Model, Term, Terms};
use crate::system::{Range, Variable};
use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use std::collections::HashMap;

/// The contents of each variable.
pub type State = Vec<Store>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Store(usize);

pub struct Storage {
    pub terms: Terms,
    stores: Vec<Contents>,
    reads: HashMap<(Store, Vec<Term>), Term>,
    sums: IndexMap<Store, Term>,
    /// For each variable, every term that has served as one of its keys.
    keys: Vec<IndexSet<Term>>,
}

#[derive(Clone)]
enum Contents {
    Zero,
    /// Arbitrary values, with the entries that have been read so far.
    Open {
        range: Range,
        entries: Vec<Entry>,
    },
    Write {
        earlier: Store,
        keys: Vec<Term>,
        value: Term,
    },
    Choice {
        condition: Term,
        then: Store,
        otherwise: Store,
    },
}

#[derive(Clone)]
struct Entry {
    keys: Vec<Term>,
    /// Its value, unless an earlier entry has equal keys.
    own: Term,
    is_repeat: Term,
}

impl Store {
    pub const ZERO: Store = Store(0);
}

impl Storage {
    pub fn new(variables: usize) -> Storage {
        let keys = vec![IndexSet::new(); variables];
        Storage {
            terms: Terms::new(),
            stores: vec![Contents::Zero],
            reads: HashMap::new(),
            sums: IndexMap::new(),
            keys,
        }
    }

    pub fn open(&mut self, variable: &Variable) -> Store {
        self.add(Contents::Open { range: variable.range, entries: Vec::new() })
    }

    pub fn read(&mut self, state: &State, variable: usize, keys: &[Term]) -> Term {
        self.keys[variable].extend(keys);
        self.look_up(state[variable], keys)
    }

    pub fn write(&mut self, state: &mut State, variable: usize, keys: Vec<Term>, value: Term) {
        self.keys[variable].extend(&keys);
        state[variable] = self.add(Contents::Write { earlier: state[variable], keys, value });
    }

    pub fn merge(&mut self, condition: Term, then: &State, otherwise: &State) -> State {
        let choice = |(&then, &otherwise)| match condition {
            Term::FALSE => otherwise,
            _ if condition == Term::TRUE || then == otherwise => then,
            _ => self.add(Contents::Choice { condition, then, otherwise }),
        };
        then.iter().zip(otherwise).map(choice).collect()
    }

    pub fn sum(&mut self, store: Store) -> Term {
        if let Some(&sum) = self.sums.get(&store) {
            return sum;
        }
        let sum = match self.stores[store.0].clone() {
            Contents::Zero => Term::ZERO,
            Contents::Open { .. } => self.terms.unknown(Range::Any),
            Contents::Write { earlier, keys, value } => {
                let (sum, replaced) = (self.sum(earlier), self.look_up(earlier, &keys));
                let change = self.terms.subtract(value, replaced);
                self.terms.add(sum, change)
            }
            Contents::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.sum(then), self.sum(otherwise));
                self.terms.choose(condition, then, otherwise)
            }
        };
        self.sums.insert(store, sum);
        sum
    }

    pub fn keys_of(&self, variable: usize) -> &IndexSet<Term> {
        &self.keys[variable]
    }

    /// Where no entry is negative, the distinct entries that have been read add up to at most the sum.
    pub fn sum_facts(&mut self) -> Vec<Term> {
        let mut facts = Vec::new();
        for (store, &sum) in &self.sums {
            let Contents::Open { range: Range::Bits(_), entries } = &self.stores[store.0] else { continue };
            let seen = entries.iter().fold(Term::ZERO, |seen, entry| {
                let counted = self.terms.choose(entry.is_repeat, Term::ZERO, entry.own);
                self.terms.add(seen, counted)
            });
            facts.push(self.terms.at_most(seen, sum));
        }
        facts
    }

    /// The exact form of a state that has had no write. What is missing from a sum goes to one more account.
    pub fn solution(&self, state: &State, variables: &[Variable], model: &Model) -> exact::State {
        let mut solution = exact::State::zero(variables.len());
        for (variable, store) in state.iter().enumerate() {
            let Contents::Open { entries, .. } = &self.stores[store.0] else { continue };
            for entry in entries.iter().filter(|entry| !model.holds(entry.is_repeat)) {
                let keys = entry.keys.iter().map(|&key| model.value(key).clone()).collect();
                solution.set(variable, keys, model.value(entry.own).clone());
            }
            if let Some(&sum) = self.sums.get(store) {
                let is_used = |key: &BigInt| self.keys.iter().flatten().any(|&used| model.value(used) == key);
                let spare = (0u64..).map(BigInt::from).find(|key| !is_used(key)).expect("few keys are used");
                solution.set(
                    variable,
                    vec![spare; variables[variable].keys],
                    model.value(sum) - solution.sum(variable),
                );
            }
        }
        solution
    }

    fn look_up(&mut self, store: Store, keys: &[Term]) -> Term {
        let place = (store, keys.to_vec());
        if let Some(&value) = self.reads.get(&place) {
            return value;
        }
        let value = match self.stores[store.0].clone() {
            Contents::Zero => Term::ZERO,
            Contents::Open { range, mut entries } => {
                let own = self.terms.unknown(range);
                let matches = Vec::from_iter(entries.iter().map(|entry| self.same_keys(&entry.keys, keys)));
                let earlier = entries.iter().zip(&matches).rev();
                let value = earlier.fold(own, |later, (entry, &same)| self.terms.choose(same, entry.own, later));
                entries.push(Entry { keys: keys.to_vec(), own, is_repeat: self.terms.any(matches) });
                self.stores[store.0] = Contents::Open { range, entries };
                value
            }
            Contents::Write { earlier, keys: written, value } => {
                let same = self.same_keys(&written, keys);
                let earlier = if same == Term::TRUE { value } else { self.look_up(earlier, keys) };
                self.terms.choose(same, value, earlier)
            }
            Contents::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.look_up(then, keys), self.look_up(otherwise, keys));
                self.terms.choose(condition, then, otherwise)
            }
        };
        self.reads.insert(place, value);
        value
    }

    fn same_keys(&mut self, left: &[Term], right: &[Term]) -> Term {
        let equal = Vec::from_iter(left.iter().zip(right).map(|(&left, &right)| self.terms.equal(left, right)));
        self.terms.all(equal)
    }

    fn add(&mut self, contents: Contents) -> Store {
        self.stores.push(contents);
        Store(self.stores.len() - 1)
    }
}
