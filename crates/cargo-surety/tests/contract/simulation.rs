//! The vocabulary once more, as plain Rust on machine integers. It shares nothing with the product.

use std::collections::BTreeMap;

/// A name and a key. An integer has the key 0.
pub type State = BTreeMap<(&'static str, i128), i128>;

#[derive(Clone, Debug)]
pub struct Function {
    pub guards: Vec<&'static str>,
    pub effects: Vec<&'static str>,
    pub id: i128,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub function: usize,
    pub actor: i128,
    pub to: i128,
    pub src: i128,
    pub owner: i128,
    pub amt: i128,
    pub dy: i128,
    /// Under the strict semantics, the calls made during each external call.
    pub reentries: Vec<Vec<Call>>,
}

pub const SUMS: [(&str, &str); 7] = [
    ("balances", "sumBalances"),
    ("shares", "sumShares"),
    ("lp", "sumLp"),
    ("collateral", "sumCollateral"),
    ("debt", "sumDebt"),
    ("staked", "sumStaked"),
    ("rewards", "sumRewards"),
];

pub fn get(state: &State, name: &'static str, key: i128) -> i128 {
    state.get(&(name, key)).copied().unwrap_or(0)
}

pub fn is_nonnegative(state: &State, map: &str) -> bool {
    state.iter().all(|((name, _), value)| *name != map || *value >= 0)
}

/// The state after a call, unless it does not happen.
pub fn call(functions: &[Function], state: &State, call: &Call, is_strict: bool) -> Option<State> {
    let function = &functions[call.function];
    let owner = if is_strict { get(state, "owner", 0) } else { call.owner };
    function.guards.iter().all(|name| guard(name, state, call, function.id, owner, is_strict)).then_some(())?;
    let (mut state, mut reentries) = (state.clone(), call.reentries.iter());
    for name in &function.effects {
        let mut writes = effect(name, &state, call, function.id);
        if is_strict && *name == "reward_mint" {
            writes.pop();
        }
        (!is_strict || writes.iter().all(|(_, value)| *value >= 0)).then_some(())?;
        state.extend(writes);
        if is_strict && ["external_call", "cross_contract_call"].contains(name) {
            for inner in reentries.next().into_iter().flatten() {
                state = self::call(functions, &state, inner, true).unwrap_or(state);
            }
        }
    }
    Some(state)
}

fn guard(name: &str, state: &State, call: &Call, id: i128, owner: i128, is_strict: bool) -> bool {
    let Call { actor, src, amt, dy, .. } = *call;
    let (value, own) = (|name| get(state, name, 0), |name| get(state, name, actor));
    let (x, y, threshold) = (value("reserveX"), value("reserveY"), value("liqThreshold"));
    let fits = |difference: i128| !is_strict || difference >= 0;
    let is_healthy = |collateral, debt| fits(collateral) && collateral * threshold >= 10000 * debt;
    match name {
        "amt_gt_0" | "dx_gt_0" => amt > 0,
        "dy_gt_0" => dy > 0,
        "bal_ge_amt" => own("balances") >= amt,
        "bal_gt_0" => own("balances") > 0,
        "bal_src_ge_amt" => get(state, "balances", src) >= amt,
        "total_ge_amt" => value("totalAssets") >= amt,
        "allowance_ge_amt" => get(state, "allowances", src) >= amt,
        "shares_ge_amt" => own("shares") >= amt,
        "total_shares_ge_amt" => value("totalShares") >= amt,
        "sender_is_owner" => actor == owner,
        "not_locked" => get(state, "locks", id) == 0,
        "balance_unchanged_before_call" => value("snapSum") == value("sumBalances"),
        "reserveX_ge_dx" => x >= amt,
        "reserveY_ge_dy" => y >= dy,
        "lp_ge_amt" => own("lp") >= amt,
        "swap_k_exact_in" => fits(y - dy) && (x + amt) * (y - dy) >= x * y,
        "swap_k_exact_out" => fits(x - amt) && (x - amt) * (y + dy) >= x * y,
        "collateral_ge_amt" => own("collateral") >= amt,
        "debt_ge_amt" => own("debt") >= amt,
        "healthy_position" => is_healthy(own("collateral"), own("debt")),
        "healthy_position_after" => is_healthy(own("collateral"), own("debt") + amt),
        "healthy_position_after_collateral" => is_healthy(own("collateral") - amt, own("debt")),
        "staked_ge_amt" => own("staked") >= amt,
        "rewards_ge_amt" => own("rewards") >= amt,
        "cross_not_in_progress" => value("crossActive") == 0,
        "cross_snapshot_match" => matches_snapshot(state, "crossSnapTotal", "crossSnapSum"),
        "price_ge_min" => value("price") >= amt,
        "price_valid" => value("price") > 0,
        "twap_stale" => value("twapAge") < amt,
        "timelock_expired" => value("timelock") <= 0,
        _ => panic!("no guard {name}"),
    }
}

/// No effect reads what it has itself written, so its writes can be made together.
fn effect(name: &str, state: &State, call: &Call, id: i128) -> Vec<((&'static str, i128), i128)> {
    let Call { actor, to, src, amt, dy, .. } = *call;
    let sign = if ["_sub", "_burn", "_claim"].iter().any(|part| name.contains(part)) { -1 } else { 1 };
    let set = |name, value| ((name, 0), value);
    let shift = |name, key, by: i128| ((name, key), get(state, name, key) + sign * by);
    let total = |name| shift(name, 0, amt);
    let account =
        |map, key, by| vec![shift(map, key, by), shift(SUMS.iter().find(|sum| sum.0 == map).unwrap().1, 0, by)];
    let with_total = |map, name| [account(map, actor, amt), vec![total(name)]].concat();
    let snapshot = |total, sum, flag| {
        vec![set(total, get(state, "totalAssets", 0)), set(sum, get(state, "sumBalances", 0)), set(flag, 1)]
    };
    match name {
        "bal_add_amt" | "bal_sub_amt" => account("balances", actor, amt),
        "bal_add_amt_to" => account("balances", to, amt),
        "bal_sub_amt_src" => account("balances", src, amt),
        "set_bal_zero" => account("balances", actor, -get(state, "balances", actor)),
        "total_add_amt" | "total_sub_amt" => vec![total("totalAssets")],
        "shares_add_amt" | "shares_sub_amt" => account("shares", actor, amt),
        "total_shares_add_amt" | "total_shares_sub_amt" => vec![total("totalShares")],
        "allowance_sub_amt" => vec![shift("allowances", src, amt)],
        "allowance_set_zero" => vec![(("allowances", src), 0)],
        "reentrancy_lock_acquire" => vec![(("locks", id), 1)],
        "reentrancy_lock_release" => vec![(("locks", id), 0), set("inCall", 0)],
        "external_call" => snapshot("snapTotal", "snapSum", "inCall"),
        "reserveX_add" | "reserveX_sub" => vec![total("reserveX")],
        "reserveY_add" | "reserveY_sub" => vec![shift("reserveY", 0, dy)],
        "lp_mint_amt" | "lp_burn_amt" => with_total("lp", "lpSupply"),
        "lp_add_amt_to" => account("lp", to, amt),
        "lp_sub_amt_src" => account("lp", src, amt),
        "collateral_add" | "collateral_sub" => with_total("collateral", "totalCollateral"),
        "debt_add" | "debt_sub" => with_total("debt", "totalDebt"),
        "total_collateral_add" | "total_collateral_sub" => vec![total("totalCollateral")],
        "total_debt_add" | "total_debt_sub" => vec![total("totalDebt")],
        "stake_add" | "stake_sub" => with_total("staked", "totalStaked"),
        "total_staked_add" | "total_staked_sub" => vec![total("totalStaked")],
        "reward_mint" => vec![total("rewardPool"), total("sumRewards")],
        "reward_claim" => account("rewards", actor, amt),
        "cross_contract_call" => snapshot("crossSnapTotal", "crossSnapSum", "crossActive"),
        "cross_contract_return" => vec![set("crossActive", 0)],
        "price_update" => vec![set("price", amt), set("twapAge", 0)],
        "oracle_manipulate" => vec![set("price", amt), shift("twapAge", 0, 1)],
        "proposal_execute" => vec![set("timelock", amt)],
        _ => panic!("no effect {name}"),
    }
}

/// The map that an invariant says is nowhere negative.
pub fn bounded_map(invariant: &str) -> Option<&'static str> {
    let maps = ["balances", "shares", "allowances", "lp", "collateral", "debt", "staked", "rewards"];
    maps.into_iter().find(|map| invariant.strip_prefix("nonneg_").is_some_and(|rest| map.starts_with(rest)))
}

pub fn holds(invariant: &str, state: &State) -> bool {
    if let Some(map) = bounded_map(invariant) {
        return is_nonnegative(state, map);
    }
    let value = |name| get(state, name, 0);
    match invariant {
        "nonneg_total" => value("totalAssets") >= 0,
        "nonneg_total_shares" => value("totalShares") >= 0,
        "solvency" => value("sumBalances") == value("totalAssets"),
        "shares_integrity" => value("sumShares") == value("totalShares"),
        "backing" => value("totalAssets") >= value("totalShares"),
        "supply_cap" => value("totalAssets") <= 1_000_000_000,
        "reentrancy_safe" => value("inCall") == 0 || matches_snapshot(state, "snapTotal", "snapSum"),
        "nonneg_reserves" => value("reserveX").min(value("reserveY")) >= 0,
        "constant_product" => value("initialK") <= 0 || value("reserveX") * value("reserveY") >= value("initialK"),
        "lp_integrity" => value("sumLp") == value("lpSupply"),
        "backing_amm" => value("lpSupply") >= 0,
        "nonneg_total_collateral" => value("totalCollateral") >= 0,
        "nonneg_total_debt" => value("totalDebt") >= 0,
        "collateral_integrity" => value("sumCollateral") == value("totalCollateral"),
        "debt_integrity" => value("sumDebt") == value("totalDebt"),
        "overcollateralized" => {
            value("totalDebt") <= 0 || value("totalCollateral") * value("liqThreshold") >= 10000 * value("totalDebt")
        }
        "lending_solvency" => value("totalCollateral") >= value("totalDebt"),
        "stake_integrity" => value("sumStaked") == value("totalStaked"),
        "reward_integrity" => value("sumRewards") <= value("rewardPool"),
        "staking_backing" => value("rewardPool") >= 0,
        "cross_contract_safe" => value("crossActive") == 0 || matches_snapshot(state, "crossSnapTotal", "crossSnapSum"),
        "nonneg_price" => value("price") >= 0,
        "price_stability" => value("price") <= 1_000_000_000,
        "oracle_integrity" => value("price") <= 0 || value("twapAge") == 0,
        "nonneg_timelock" => value("timelock") >= 0,
        _ => panic!("no invariant {invariant}"),
    }
}

fn matches_snapshot(state: &State, total: &'static str, sum: &'static str) -> bool {
    get(state, "totalAssets", 0) == get(state, total, 0) && get(state, "sumBalances", 0) == get(state, sum, 0)
}
