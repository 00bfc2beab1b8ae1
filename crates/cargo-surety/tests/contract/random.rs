//! Random bindings against the simulation: each counterexample must replay in it, and it must break no proof.

use crate::simulation::{self, Call, Function, SUMS, State, bounded_map, get, holds, is_nonnegative};
use crate::support::randomness;
use fastrand::Rng;
use serde_json::json;
use std::time::Duration;
use surety_contract::exact::{self, Trace};
use surety_contract::vocabulary::{EFFECTS, GUARDS, INTEGERS, INVARIANTS, MAPS, MODELS, Word};
use surety_contract::{Base, Bounds, Json, Meaning, Outcome, Semantics, Solver, Status, System, admit, check};

const BINDINGS: usize = 60;
const WALKS: usize = 150;
/// Names that mention the same variables are drawn together, or few invariants would meet their effects.
const AREAS: [&[&str]; 6] = [
    &["balances", "totalAssets", "hares", "allowances", "locks", "cross", "owner"],
    &["balances[actor]", "sumBalances", "totalAssets", "locks"],
    &["reserve", "lp", "dy"],
    &["ollateral", "ebt"],
    &["taked", "eward"],
    &["price", "twap", "timelock", "amt > 0"],
];

#[derive(Debug)]
struct Case {
    model: &'static str,
    functions: Vec<Function>,
    invariants: Vec<&'static str>,
    k: usize,
    is_strict: bool,
}

#[test]
fn verdicts_agree_with_the_simulation() {
    let (mut random, scale) = randomness();
    let mut solver = Solver::new(Duration::from_secs(10));
    let (mut statuses, mut replayed, mut steps) = (Vec::new(), 0, 0);
    for _ in 0..BINDINGS * scale {
        let case = Case::new(&mut random);
        let system = case.system();
        let outcome = check(&system, &mut solver, Bounds { depth: 2, reentry: 1 }).unwrap();
        statuses.extend(outcome.results().map(|(_, result)| result.status));
        replayed += case.replay_all(&system, &outcome);
        for _ in 0..WALKS {
            steps += case.walk_from_the_start(&outcome, &mut random);
            steps += if case.is_strict { 0 } else { case.walk_from_anywhere(&outcome, &mut random) };
        }
    }
    let count = |status| statuses.iter().filter(|&&found| found == status).count();
    let (proved, violated, unknown) = (count(Status::Proved), count(Status::Violated), count(Status::Unknown));
    println!(
        "{proved} proved, {violated} violated, {unknown} unknown; {replayed} traces replayed, {steps} calls simulated"
    );
    assert!(
        proved.min(violated) > statuses.len() / 10 && steps > BINDINGS * WALKS / 2,
        "the generator gives a poor mix"
    );
    assert!(replayed >= violated && unknown <= statuses.len() / 20);
}

impl Case {
    fn new(random: &mut Rng) -> Case {
        let (area, is_strict) = (AREAS[random.usize(..AREAS.len())], random.u8(..3) == 0);
        // The simulation lacks the ghosts that the strict semantics gives these two.
        let fits = |(name, text): &&Word| {
            area.iter().any(|part| text.contains(part)) && !(is_strict && name.ends_with("_safe"))
        };
        let draw = |random: &mut Rng, table: &[Word], least, most| {
            let names = Vec::from_iter(table.iter().filter(fits).map(|word| word.0));
            Vec::from_iter((0..random.usize(least..=most)).map(|_| names[random.usize(..names.len())]))
        };
        let function = |random: &mut Rng| {
            let positive = (random.u8(..4) > 0).then_some("amt_gt_0");
            let guards = draw(random, &GUARDS, 0, 2).into_iter().chain(positive).collect();
            Function { guards, effects: draw(random, &EFFECTS, 1, 3), id: random.i128(-1..=0) }
        };
        let functions = (0..random.usize(1..=3)).map(|_| function(random)).collect();
        let (model, k) = (MODELS[random.usize(..MODELS.len())].0, [1, 1, 1, 2, 2, 3, 4, 5][random.usize(..8)]);
        Case { model, functions, invariants: draw(random, &INVARIANTS, 1, 4), k, is_strict }
    }

    fn system(&self) -> System {
        let function = |f: &Function| json!({"name": "f", "guards": f.guards, "effects": f.effects, "func_id": f.id});
        let functions = Vec::from_iter(self.functions.iter().map(function));
        let binding = json!({
            "model": self.model, "functions": functions, "invariants": self.invariants,
            "init": ["all_zero"], "induction": {"k": self.k},
        });
        let semantics = if self.is_strict { Semantics::Strict } else { Semantics::Compatible };
        admit(&Json::parse(&binding.to_string()).unwrap(), semantics).unwrap()
    }

    /// How many traces had values small enough to replay.
    fn replay_all(&self, system: &System, outcome: &Outcome) -> usize {
        let failures =
            outcome.results().filter_map(|(_, result)| Some((result.invariant, result.counterexample.as_ref()?)));
        let reached = outcome.explanations.iter().filter_map(|found| match &found.meaning {
            Meaning::Reached(trace) => Some((found.invariant, trace)),
            _ => None,
        });
        failures.chain(reached).filter_map(|(invariant, trace)| self.replay(system, invariant, trace)).count()
    }

    fn replay(&self, system: &System, invariant: usize, trace: &Trace) -> Option<()> {
        let mut state = State::new();
        for (variable, keys, value) in trace.states[0].entries() {
            let mut names = INTEGERS.into_iter().chain(MAPS).chain(SUMS.map(|sum| sum.1)).chain(["owner"]);
            let name = names.find(|name| *name == system.names.variables[variable].name).unwrap();
            state.insert((name, keys.first().map_or(Some(0), small)?), small(value)?);
        }
        let is_initial = state.keys().all(|(name, _)| ["initialK", "liqThreshold", "owner"].contains(name));
        assert!(self.fits_model(&state), "{self:?}");
        for call in &trace.calls {
            let call = converted(call)?;
            assert!(is_initial || self.may_assume(&state, &call), "{self:?} {state:?}");
            state = self.call(&state, &call).unwrap_or_else(|| panic!("{call:?} does not happen in {self:?}"));
        }
        assert!(!holds(self.invariants[invariant], &state), "a false alarm: {self:?} {trace:?}");
        Some(())
    }

    /// Tests each base that held, and each claim that an invariant holds wherever it can be reached.
    fn walk_from_the_start(&self, outcome: &Outcome, random: &mut Rng) -> usize {
        let mut state =
            State::from([(("initialK", 0), random.i128(0..2)), (("liqThreshold", 0), random.i128(0..3) * 5000)]);
        let (mut depth, mut keeps_sums) = (0, true);
        let attempts = if self.fits_model(&state) { 10 } else { 0 };
        for _ in 0..attempts {
            for invariant in (0..self.invariants.len()).filter(|&index| !holds(self.invariants[index], &state)) {
                let context = format!("{} at depth {depth} in {self:?}", self.invariants[invariant]);
                if let Some(found) = outcome.invariants.get(invariant) {
                    assert!(!self.is_strict || found.result.status != Status::Proved, "a false proof of {context}");
                    let is_known =
                        matches!(found.base, Base::ViolatedAt(least) if least <= depth) || found.base == Base::Unknown;
                    assert!(is_known || depth >= self.k || !keeps_sums || self.is_strict, "the base misses {context}");
                }
                let mut meanings = outcome.explanations.iter().filter(|found| found.invariant == invariant);
                assert!(
                    !meanings.any(|found| matches!(found.meaning, Meaning::NotInductive { .. })),
                    "false helpers for {context}"
                );
            }
            let call = self.random_call(random, 2);
            let Some(next) = self.call(&state, &call) else { continue };
            keeps_sums &= SUMS.iter().all(|&(map, sum)| !is_nonnegative(&next, map) || is_tied(&next, &call, map, sum));
            (state, depth) = (next, depth + 1);
        }
        depth
    }

    /// Tests each step that passed, and each function that is marked vacuous.
    fn walk_from_anywhere(&self, outcome: &Outcome, random: &mut Rng) -> usize {
        let mut state = self.random_state(random);
        for depth in 0..self.k {
            let mut calls = (0..4).map(|_| self.random_call(random, 0)).filter(|call| self.may_assume(&state, call));
            let Some((call, next)) = calls.find_map(|call| Some((call.function, self.call(&state, &call)?))) else {
                return depth;
            };
            assert_ne!(outcome.functions[call].vacuous, Some(true), "{self:?} {state:?}");
            state = next;
            let proved = outcome.results().filter(|(function, result)| {
                result.status == Status::Proved && function.is_none_or(|index| index == call)
            });
            for (_, result) in proved.filter(|_| depth + 1 == self.k) {
                assert!(holds(self.invariants[result.invariant], &state), "a false proof: {self:?} {state:?}");
            }
        }
        self.k
    }

    /// A state that satisfies the invariants, found by changing one value at a time.
    fn random_state(&self, random: &mut Rng) -> State {
        let mut state = State::from([
            (("initialK", 0), 1),
            (("liqThreshold", 0), 5000),
            (("reserveX", 0), 1),
            (("reserveY", 0), 1),
        ]);
        let totals = [
            ["totalAssets", "sumBalances"],
            ["totalShares", "sumShares"],
            ["lpSupply", "sumLp"],
            ["totalCollateral", "sumCollateral"],
            ["totalDebt", "sumDebt"],
            ["totalStaked", "sumStaked"],
            ["rewardPool", "sumRewards"],
        ];
        for _ in 0..40 {
            let (mut next, value) = (state.clone(), random.i128(-1..5));
            match random.u8(..3) {
                0 => next.extend([((INTEGERS[random.usize(..INTEGERS.len())], 0), value)]),
                1 => next.extend([((MAPS[random.usize(..MAPS.len())], random.i128(0..2)), value.min(2))]),
                _ => next.extend(totals[random.usize(..totals.len())].map(|name| ((name, 0), value))),
            }
            if self.fits_model(&next) && self.invariants.iter().all(|name| holds(name, &next)) {
                state = next;
            }
        }
        state
    }

    fn random_call(&self, random: &mut Rng, nesting: usize) -> Call {
        let [actor, to, src, owner] = [(); 4].map(|()| random.i128(0..2));
        let [amt, dy] = [(); 2].map(|()| random.i128(if self.is_strict { 0 } else { -1 }..4));
        let sites = if self.is_strict && nesting > 0 { 2 } else { 0 };
        let reentries =
            (0..sites).map(|_| (0..random.u8(..3)).map(|_| self.random_call(random, nesting - 1)).collect()).collect();
        Call { function: random.usize(..self.functions.len()), actor, to, src, owner, amt, dy, reentries }
    }

    fn call(&self, state: &State, call: &Call) -> Option<State> {
        simulation::call(&self.functions, state, call, self.is_strict)
    }

    fn fits_model(&self, state: &State) -> bool {
        match self.model {
            "amm_pool" => get(state, "initialK", 0) > 0,
            "lending_pool" => (1..=10000).contains(&get(state, "liqThreshold", 0)),
            _ => true,
        }
    }

    /// A map with no `nonneg` invariant may be negative at an account that nothing mentions, and so has no tie.
    fn may_assume(&self, state: &State, call: &Call) -> bool {
        let is_listed = |map| self.invariants.iter().any(|name| bounded_map(name) == Some(map));
        self.invariants.iter().all(|name| holds(name, state))
            && SUMS.iter().all(|&(map, sum)| !is_listed(map) || is_tied(state, call, map, sum))
    }
}

fn is_tied(state: &State, call: &Call, map: &'static str, sum: &'static str) -> bool {
    [call.actor, call.to, call.src].iter().all(|&account| get(state, map, account) <= get(state, sum, 0))
}

fn small(value: &num_bigint::BigInt) -> Option<i128> {
    i64::try_from(value).ok().filter(|value| value.abs() < 1 << 50).map(i128::from)
}

fn converted(call: &exact::Call) -> Option<Call> {
    let argument = |index: usize| call.arguments.get(index).map_or(Some(0), small);
    let reentries = call.reentries.iter().map(|calls| calls.iter().map(converted).collect()).collect::<Option<_>>()?;
    let [actor, to, src, amt, dy, owner] =
        [argument(0)?, argument(1)?, argument(2)?, argument(3)?, argument(4)?, argument(5)?];
    Some(Call { function: call.function, actor, to, src, owner, amt, dy, reentries })
}
