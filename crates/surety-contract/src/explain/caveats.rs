//! Names of the vocabulary that mislead, alone or together. None of this needs the solver.

use crate::formula::Statement;
use crate::outcome::Warning;
use crate::system::{Function, System};

/// Names that promise more than their formulas.
const NARROW: [(&str, &str); 8] = [
    ("backing_amm", "says only that lpSupply >= 0, and nothing of the reserves"),
    ("staking_backing", "says only that rewardPool >= 0, and nothing of who may claim"),
    ("reward_integrity", "compares two totals, and says nothing of who may claim"),
    ("oracle_integrity", "says only that a positive price is fresh, and nothing of who may set it"),
    ("price_stability", "is only a cap of 10^9 on the price"),
    ("supply_cap", "is a fixed cap of 10^9, which no guard of the vocabulary tests"),
    ("twap_stale", "is true when the age is small: twapAge < amt"),
    ("proposal_execute", "sets the timelock to amt, and no time ever passes"),
];

/// The kind of warning, the name, and what the compatible semantics makes of it.
const COMPATIBLE_ONLY: [(&str, &str, &str); 4] = [
    ("no_reentry", "external_call", "runs no code, and a later lock release hides a write after it"),
    ("no_reentry", "cross_contract_call", "runs no code, and a later return hides a write after it"),
    ("no_owner", "sender_is_owner", "keeps no one out, since the owner is chosen anew for each call"),
    ("loose_sum", "reward_mint", "moves sumRewards but no account, so the proof may drop states that can be reached"),
];

/// Effects that already move a total, each with the effect that moves it again.
const COUNTED_TWICE: [(&str, &str); 6] = [
    ("collateral_add", "total_collateral_add"),
    ("collateral_sub", "total_collateral_sub"),
    ("debt_add", "total_debt_add"),
    ("debt_sub", "total_debt_sub"),
    ("stake_add", "total_staked_add"),
    ("stake_sub", "total_staked_sub"),
];

pub fn caveats(system: &System) -> Vec<Warning> {
    let is_listed = |name: &str| {
        system.functions.iter().any(|function| function.lists(name))
            || system.invariants.iter().any(|listed| listed.name == name)
    };
    let mut warnings = Vec::new();
    let mut warn = |kind, message| warnings.push(Warning { kind, message });
    for (name, caveat) in NARROW.into_iter().filter(|(name, _)| is_listed(name)) {
        warn("narrow_name", format!("`{name}` {caveat}"));
    }
    for (kind, name, caveat) in
        COMPATIBLE_ONLY.into_iter().filter(|(_, name, _)| !system.is_strict() && is_listed(name))
    {
        warn(kind, format!("`{name}` {caveat}; --strict mends this"));
    }
    let reads_threshold =
        system.names.variable("liqThreshold").is_some_and(|index| system.mentioned().contains(&index));
    if reads_threshold && system.model != "lending_pool" {
        warn("unbounded_threshold", "only the model `lending_pool` keeps liqThreshold within 1 to 10000".to_owned());
    }
    for function in &system.functions {
        let name = &function.name;
        for (effect, total) in
            COUNTED_TWICE.into_iter().filter(|(effect, total)| function.lists(effect) && function.lists(total))
        {
            warn("counted_twice", format!("in `{name}`, `{effect}` already moves the total that `{total}` moves"));
        }
        let blocked = blocked_after(system, function);
        if !blocked.is_empty() {
            let message =
                format!("`{name}` keeps its lock, which then blocks {}; `func_id` selects a lock", blocked.join(", "));
            warn("lock_kept", message);
        }
    }
    warnings
}

/// The functions that test the lock that `holder` takes, if it does not release it.
fn blocked_after(system: &System, holder: &Function) -> Vec<String> {
    let last = holder.effects.iter().rfind(|effect| effect.name.starts_with("reentrancy_lock_"));
    let acquired =
        last.filter(|effect| effect.name == "reentrancy_lock_acquire").and_then(|effect| effect.meaning.last());
    let Some(Statement::Assign { keys, .. }) = acquired else { return Vec::new() };
    let tests_it = |function: &&Function| {
        function
            .guards
            .iter()
            .any(|guard| guard.name == "not_locked" && guard.meaning.children()[0].children() == &keys[..])
    };
    system.functions.iter().filter(tests_it).map(|function| format!("`{}`", function.name)).collect()
}
