//! The closed vocabulary of the binding format. Every name is a formula in the language of [`crate::formula`].

/// A name, and the formula that it stands for.
pub type Word = (&'static str, &'static str);

/// What each model assumes of every state.
pub const MODELS: [Word; 5] = [
    ("erc20_pool", "true"),
    ("amm_pool", "initialK > 0"),
    ("lending_pool", "0 < liqThreshold and liqThreshold <= 10000"),
    ("staking_pool", "true"),
    ("cross_contract", "true"),
];

/// Conditions on the state before a call.
pub const GUARDS: [Word; 31] = [
    ("amt_gt_0", "amt > 0"),
    ("bal_ge_amt", "balances[actor] >= amt"),
    ("bal_gt_0", "balances[actor] > 0"),
    ("bal_src_ge_amt", "balances[src] >= amt"),
    ("total_ge_amt", "totalAssets >= amt"),
    ("allowance_ge_amt", "allowances[src] >= amt"),
    ("shares_ge_amt", "shares[actor] >= amt"),
    ("total_shares_ge_amt", "totalShares >= amt"),
    ("sender_is_owner", "actor == owner"),
    ("not_locked", "locks[func_id] == 0"),
    ("balance_unchanged_before_call", "snapSum == sumBalances"),
    ("dx_gt_0", "amt > 0"),
    ("dy_gt_0", "dy > 0"),
    ("reserveX_ge_dx", "reserveX >= amt"),
    ("reserveY_ge_dy", "reserveY >= dy"),
    ("lp_ge_amt", "lp[actor] >= amt"),
    ("swap_k_exact_in", "(reserveX + amt) * (reserveY - dy) >= reserveX * reserveY"),
    ("swap_k_exact_out", "(reserveX - amt) * (reserveY + dy) >= reserveX * reserveY"),
    ("collateral_ge_amt", "collateral[actor] >= amt"),
    ("debt_ge_amt", "debt[actor] >= amt"),
    ("healthy_position", "collateral[actor] * liqThreshold >= 10000 * debt[actor]"),
    ("healthy_position_after", "collateral[actor] * liqThreshold >= 10000 * (debt[actor] + amt)"),
    ("healthy_position_after_collateral", "(collateral[actor] - amt) * liqThreshold >= 10000 * debt[actor]"),
    ("staked_ge_amt", "staked[actor] >= amt"),
    ("rewards_ge_amt", "rewards[actor] >= amt"),
    ("cross_not_in_progress", "crossActive == 0"),
    ("cross_snapshot_match", "crossSnapTotal == totalAssets and crossSnapSum == sumBalances"),
    ("price_ge_min", "price >= amt"),
    ("price_valid", "price > 0"),
    ("twap_stale", "twapAge < amt"),
    ("timelock_expired", "timelock <= 0"),
];

/// Assignments, which run from left to right.
pub const EFFECTS: [Word; 43] = [
    ("bal_add_amt", "balances[actor] += amt; sumBalances += amt"),
    ("bal_sub_amt", "balances[actor] -= amt; sumBalances -= amt"),
    ("bal_add_amt_to", "balances[to] += amt; sumBalances += amt"),
    ("bal_sub_amt_src", "balances[src] -= amt; sumBalances -= amt"),
    ("set_bal_zero", "sumBalances -= balances[actor]; balances[actor] = 0"),
    ("total_add_amt", "totalAssets += amt"),
    ("total_sub_amt", "totalAssets -= amt"),
    ("shares_add_amt", "shares[actor] += amt; sumShares += amt"),
    ("shares_sub_amt", "shares[actor] -= amt; sumShares -= amt"),
    ("total_shares_add_amt", "totalShares += amt"),
    ("total_shares_sub_amt", "totalShares -= amt"),
    ("allowance_sub_amt", "allowances[src] -= amt"),
    ("allowance_set_zero", "allowances[src] = 0"),
    ("reentrancy_lock_acquire", "locks[func_id] = 1"),
    ("reentrancy_lock_release", "locks[func_id] = 0; inCall = 0"),
    ("external_call", "snapTotal = totalAssets; snapSum = sumBalances; inCall = 1"),
    ("reserveX_add", "reserveX += amt"),
    ("reserveX_sub", "reserveX -= amt"),
    ("reserveY_add", "reserveY += dy"),
    ("reserveY_sub", "reserveY -= dy"),
    ("lp_mint_amt", "lp[actor] += amt; sumLp += amt; lpSupply += amt"),
    ("lp_burn_amt", "lp[actor] -= amt; sumLp -= amt; lpSupply -= amt"),
    ("lp_add_amt_to", "lp[to] += amt; sumLp += amt"),
    ("lp_sub_amt_src", "lp[src] -= amt; sumLp -= amt"),
    ("collateral_add", "collateral[actor] += amt; sumCollateral += amt; totalCollateral += amt"),
    ("collateral_sub", "collateral[actor] -= amt; sumCollateral -= amt; totalCollateral -= amt"),
    ("debt_add", "debt[actor] += amt; sumDebt += amt; totalDebt += amt"),
    ("debt_sub", "debt[actor] -= amt; sumDebt -= amt; totalDebt -= amt"),
    ("total_collateral_add", "totalCollateral += amt"),
    ("total_collateral_sub", "totalCollateral -= amt"),
    ("total_debt_add", "totalDebt += amt"),
    ("total_debt_sub", "totalDebt -= amt"),
    ("stake_add", "staked[actor] += amt; sumStaked += amt; totalStaked += amt"),
    ("stake_sub", "staked[actor] -= amt; sumStaked -= amt; totalStaked -= amt"),
    ("total_staked_add", "totalStaked += amt"),
    ("total_staked_sub", "totalStaked -= amt"),
    ("reward_mint", "rewardPool += amt; sumRewards += amt"),
    ("reward_claim", "rewards[actor] -= amt; sumRewards -= amt"),
    ("cross_contract_call", "crossSnapTotal = totalAssets; crossSnapSum = sumBalances; crossActive = 1"),
    ("cross_contract_return", "crossActive = 0"),
    ("price_update", "price = amt; twapAge = 0"),
    ("oracle_manipulate", "price = amt; twapAge += 1"),
    ("proposal_execute", "timelock = amt"),
];

/// Claims about the state between calls.
pub const INVARIANTS: [Word; 33] = [
    ("nonneg_balance", "forall u: balances[u] >= 0"),
    ("nonneg_shares", "forall u: shares[u] >= 0"),
    ("nonneg_allowance", "forall u: allowances[u] >= 0"),
    ("nonneg_total", "totalAssets >= 0"),
    ("nonneg_total_shares", "totalShares >= 0"),
    ("solvency", "sumBalances == totalAssets"),
    ("shares_integrity", "sumShares == totalShares"),
    ("backing", "totalAssets >= totalShares"),
    ("supply_cap", "totalAssets <= 1000000000"),
    ("reentrancy_safe", "inCall != 0 => totalAssets == snapTotal and sumBalances == snapSum"),
    ("nonneg_reserves", "reserveX >= 0 and reserveY >= 0"),
    ("nonneg_lp", "forall u: lp[u] >= 0"),
    ("constant_product", "initialK > 0 => reserveX * reserveY >= initialK"),
    ("lp_integrity", "sumLp == lpSupply"),
    ("backing_amm", "lpSupply >= 0"),
    ("nonneg_collateral", "forall u: collateral[u] >= 0"),
    ("nonneg_debt", "forall u: debt[u] >= 0"),
    ("nonneg_total_collateral", "totalCollateral >= 0"),
    ("nonneg_total_debt", "totalDebt >= 0"),
    ("collateral_integrity", "sumCollateral == totalCollateral"),
    ("debt_integrity", "sumDebt == totalDebt"),
    ("overcollateralized", "totalDebt > 0 => totalCollateral * liqThreshold >= 10000 * totalDebt"),
    ("lending_solvency", "totalCollateral >= totalDebt"),
    ("nonneg_staked", "forall u: staked[u] >= 0"),
    ("nonneg_rewards", "forall u: rewards[u] >= 0"),
    ("stake_integrity", "sumStaked == totalStaked"),
    ("reward_integrity", "sumRewards <= rewardPool"),
    ("staking_backing", "rewardPool >= 0"),
    ("cross_contract_safe", "crossActive != 0 => totalAssets == crossSnapTotal and sumBalances == crossSnapSum"),
    ("nonneg_price", "price >= 0"),
    ("price_stability", "price <= 1000000000"),
    ("oracle_integrity", "price > 0 => twapAge == 0"),
    ("nonneg_timelock", "timelock >= 0"),
];

/// The names that mean something else under the strict semantics.
pub const STRICT: [Word; 4] = [
    ("external_call", "snapTotal = totalAssets; snapSum = sumBalances; inCall = 1; reenter"),
    ("cross_contract_call", "crossSnapTotal = totalAssets; crossSnapSum = sumBalances; crossActive = 1; reenter"),
    ("reentrancy_safe", "reentered == 0 and exposed == 0"),
    ("cross_contract_safe", "reentered == 0 and exposed == 0"),
];

/// Under the strict semantics, these surround each `reenter` after which its function still writes storage.
pub const EXPOSE: [&str; 2] = ["exposed += 1", "exposed -= 1"];
/// Under the strict semantics, this begins each function that writes storage.
pub const INTRUDE: &str = "reentered = exposed != 0 ? 1 : reentered";

#[rustfmt::skip]
pub const INTEGERS: [&str; 20] = [
    "totalAssets", "totalShares", "inCall", "snapTotal", "snapSum", "reserveX", "reserveY", "lpSupply", "initialK",
    "totalCollateral", "totalDebt", "liqThreshold", "totalStaked", "rewardPool", "crossActive", "crossSnapTotal",
    "crossSnapSum", "price", "twapAge", "timelock",
];

pub const MAPS: [&str; 9] =
    ["balances", "shares", "allowances", "locks", "lp", "collateral", "debt", "staked", "rewards"];

/// A map, the integer that stands for its sum, and the invariant that none of its entries is negative.
pub const SUMS: [(&str, &str, &str); 7] = [
    ("balances", "sumBalances", "nonneg_balance"),
    ("shares", "sumShares", "nonneg_shares"),
    ("lp", "sumLp", "nonneg_lp"),
    ("collateral", "sumCollateral", "nonneg_collateral"),
    ("debt", "sumDebt", "nonneg_debt"),
    ("staked", "sumStaked", "nonneg_staked"),
    ("rewards", "sumRewards", "nonneg_rewards"),
];

/// The integers that are never written, and that the initial state leaves open.
pub const CONSTANTS: [&str; 2] = ["initialK", "liqThreshold"];
/// The integers that only record what happened.
pub const GHOSTS: [&str; 7] =
    ["inCall", "snapTotal", "snapSum", "crossSnapTotal", "crossSnapSum", "exposed", "reentered"];
/// The storage that only keeps calls out.
pub const LOCKS: [&str; 2] = ["locks", "crossActive"];

pub const ADDRESSES: [&str; 3] = ["actor", "to", "src"];
pub const AMOUNTS: [&str; 2] = ["amt", "dy"];

/// Which meaning a binding is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantics {
    /// The format's own: unbounded integers, loose sums, and external calls that run no code.
    Compatible,
    /// 256-bit words, exact sums, a stored owner, a checked initial state, and re-entry.
    Strict,
}

/// The formula that `name` has in one of the tables above.
pub fn formula(table: &[Word], name: &str, semantics: Semantics) -> Option<&'static str> {
    let find = |table: &[Word]| table.iter().find(|word| word.0 == name).map(|word| word.1);
    let plain = find(table)?;
    Some(find(&STRICT).filter(|_| semantics == Semantics::Strict).unwrap_or(plain))
}

/// Every name with its formula, under the headings `models`, `guards`, `effects` and `invariants`.
pub fn listing(semantics: Semantics) -> [(&'static str, Vec<Word>); 4] {
    let words = |table: &[Word]| {
        table.iter().filter_map(|&(name, _)| Some((name, formula(table, name, semantics)?))).collect::<Vec<_>>()
    };
    [
        ("models", words(&MODELS)),
        ("guards", words(&GUARDS)),
        ("effects", words(&EFFECTS)),
        ("invariants", words(&INVARIANTS)),
    ]
}
