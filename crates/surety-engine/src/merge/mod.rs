//! Merging the states that wait at one place: fork on shape, merge on data.
//!
//! States that differ only in data always merge. Those that differ in sizes or pointers stay apart, and so stay
//! concrete, until there are too many of them.

mod join;
mod likeness;
pub(crate) mod spans;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use self::likeness::Tolerance;
use crate::machine::Machine;
use crate::state::{Phase, State};
use crate::value::Value;

/// How many states may wait at one place before each tolerance is used.
const TOLERANCES: [(usize, Tolerance); 3] = [(1, Tolerance::Data), (24, Tolerance::Sizes), (160, Tolerance::Pointers)];

impl<'p> Machine<'p> {
    /// The states all stand at the same instruction of the same calls.
    pub(crate) fn merge(&mut self, states: Vec<State<'p>>) -> Vec<State<'p>> {
        // Inputs that are merged as they are made fork later, and only if the code looks at them.
        let is_making_inputs = states.first().is_some_and(|state| state.phase == Phase::MakingInputs);
        self.merge_with(states, if is_making_inputs { Tolerance::Sizes } else { Tolerance::Data })
    }

    /// Keeps apart only states with different pointers.
    pub(crate) fn merge_closely(&mut self, states: Vec<State<'p>>) -> Vec<State<'p>> {
        self.merge_with(states, Tolerance::Sizes)
    }

    fn merge_with(&mut self, mut states: Vec<State<'p>>, least: Tolerance) -> Vec<State<'p>> {
        if states.len() < 2 || !self.settings.merging {
            return states;
        }
        let Some(live) = states[0].live_registers() else { return states };
        if self.checks_rust {
            self.sweep_before_merge(&mut states, &live);
        }
        let usable = TOLERANCES.len() - usize::from(!self.settings.merges_pointers);
        for (most, tolerance) in TOLERANCES.into_iter().take(usable) {
            if states.len() > most || states.len() > 1 && tolerance <= least {
                let groups = self.alike_groups(states, &live, tolerance);
                states = Vec::new();
                for group in groups {
                    self.join_group(group, &live, &mut states);
                }
            }
        }
        states
    }

    fn alike_groups(
        &mut self,
        states: Vec<State<'p>>,
        live: &[(usize, u8)],
        tolerance: Tolerance,
    ) -> Vec<Vec<State<'p>>> {
        let mut groups: Vec<(u64, Vec<State<'p>>)> = Vec::new();
        // A few states are compared in full, which also lets an undefined register match a known one.
        let is_keyed = tolerance == Tolerance::Data && states.len() > 8;
        for state in states {
            let key = if is_keyed { shape_key(&state, live) } else { 0 };
            let mut candidates = groups.iter_mut().filter(|group| group.0 == key);
            match candidates.find(|group| self.are_alike(&group.1[0], &state, live, tolerance)) {
                Some(group) => group.1.push(state),
                None => groups.push((key, vec![state])),
            }
        }
        groups.into_iter().map(|group| group.1).collect()
    }

    /// Joins the states that parted last first, so that their path conditions collapse.
    fn join_group(&mut self, group: Vec<State<'p>>, live: &[(usize, u8)], joined: &mut Vec<State<'p>>) {
        let mut by_fork: BTreeMap<u32, State<'p>> = BTreeMap::new();
        let mut arrivals = group;
        loop {
            while let Some(mut state) = arrivals.pop() {
                match by_fork.remove(&state.fork) {
                    None => drop(by_fork.insert(state.fork, state)),
                    // Each is like the group's first, which does not make them like each other.
                    Some(other) if !self.are_alike(&state, &other, live, Tolerance::Pointers) => {
                        joined.push(other);
                        arrivals.push(state);
                    }
                    Some(other) => {
                        self.join(&mut state, other, live);
                        arrivals.push(state);
                    }
                }
            }
            let Some((fork, mut latest)) = by_fork.pop_last() else { return };
            let Some((&next, _)) = by_fork.last_key_value() else { return joined.push(latest) };
            latest.fork = fork;
            while latest.fork > next {
                latest.fork = self.forks[latest.fork as usize];
            }
            arrivals.push(latest);
        }
    }
}

fn shape_key(state: &State<'_>, live: &[(usize, u8)]) -> u64 {
    let mut hasher = FxHasher::default();
    for &(index, bits) in live {
        if let (Value::Known(known), 64) = (state.registers[index], bits) {
            (index, known).hash(&mut hasher);
        }
    }
    hasher.finish()
}
