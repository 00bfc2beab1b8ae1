//! The ways in which the format misleads, numbered as in `docs/contract-format.md`. The verdict stays the format's, a
//! warning or an explanation says what it means, and the strict semantics mends it where that is possible.

use crate::support::{Sandbox, text};
use crate::{DEPOSIT, WITHDRAW, binding, check, items, run, strict, with, with_k};
use serde_json::{Value, json};

const PAY_FIRST: &str = "amt_gt_0 bal_ge_amt / external_call bal_sub_amt total_sub_amt";

fn declared(binding: Value) -> Value {
    with(binding, "declare", json!({"version": 1}))
}

#[test]
fn p01_a_lock_release_hides_a_write_after_an_external_call() {
    check(&binding(&[PAY_FIRST], "reentrancy_safe")).exits(3);
    let hidden = binding(&[DEPOSIT, &format!("{PAY_FIRST} reentrancy_lock_release")], "reentrancy_safe");
    check(&binding(&[&format!("{PAY_FIRST} reentrancy_lock_release")], "reentrancy_safe"))
        .exits(0)
        .warns("no_reentry", "hides");
    assert!(strict(&hidden).exits(3).calls("reentrancy_safe").starts_with("f0 f1(f"));

    let locked = "not_locked bal_ge_amt / reentrancy_lock_acquire external_call bal_sub_amt total_sub_amt reentrancy_lock_release";
    strict(&binding(&[&format!("not_locked {DEPOSIT}"), locked], "reentrancy_safe solvency")).exits(0);
}

#[test]
fn p02_an_external_call_runs_no_code() {
    let redeem = "amt_gt_0 shares_ge_amt / external_call shares_sub_amt total_shares_sub_amt";
    check(&binding(&[redeem], "reentrancy_safe")).exits(0).warns("no_reentry", "runs no code");
    let vault = binding(&["amt_gt_0 / shares_add_amt total_shares_add_amt", redeem], "reentrancy_safe");
    assert!(strict(&vault).exits(3).calls("reentrancy_safe").starts_with("f0 f1(f"));
}

#[test]
fn p03_the_initial_state_is_not_checked() {
    let pool = with(binding(&["amt_gt_0 / reserveX_add"], "constant_product nonneg_reserves"), "model", "amm_pool");
    let misspelt = with(pool.clone(), "inductoin", json!({"k": 2}));
    check(&misspelt)
        .exits(0)
        .warns("unchecked_initial_state", "`constant_product` does not")
        .warns("misspelt_key", "`induction`");
    assert_eq!(
        check(&with_k(pool.clone(), 2)).exits(3).json()["solver"]["invariants"][0]["base"],
        json!({"violated_at_depth": 0})
    );
    assert_eq!(strict(&pool).exits(3).calls("constant_product"), "");
}

#[test]
fn p04_a_proved_row_assumes_the_invariants_that_failed() {
    let unbacked = binding(&[WITHDRAW, "amt_gt_0 / bal_add_amt"], "nonneg_balance nonneg_total solvency");
    for k in [1, 2] {
        let found = check(&with_k(unbacked.clone(), k));
        found.exits(3).warns("leans_on_failed_invariant", "`nonneg_total` assumes `solvency`");
        assert_eq!(found.calls("nonneg_total"), "f1 f0");
    }
    assert_eq!(check(&with_k(unbacked, 3)).statuses(), ["proved", "violated", "violated"]);

    let leaning = declared(binding(&["/ shares_add_amt", "shares_ge_amt / total_shares_add_amt"], ""));
    let leaning = with(leaning, "invariants", ["sum(shares) == 0", "totalShares == 0"]);
    assert_eq!(check(&leaning).statuses(), ["violated", "violated"]);
}

#[test]
fn p05_there_is_no_access_control() {
    let mint = binding(&["sender_is_owner amt_gt_0 / shares_add_amt total_shares_add_amt"], "backing");
    check(&mint).exits(3).warns("no_owner", "anew");
    let only_the_owner = json!(["forall u: shares[u] > 0 => u == owner"]);
    check(&with(declared(mint), "invariants", only_the_owner.clone())).exits(0);
    check(&with(declared(binding(&["/ shares_add_amt"], "")), "invariants", only_the_owner)).exits(3);

    let no_theft = "forall u: balances[u] < old(balances[u]) => u == actor";
    let theft = binding(&[DEPOSIT, "amt_gt_0 bal_src_ge_amt / bal_sub_amt_src bal_add_amt_to"], "");
    assert_eq!(check(&with(declared(theft), "invariants", [no_theft])).exits(3).calls(no_theft), "f0 f1");
}

#[test]
fn p06_there_is_no_overflow() {
    let mut deposit = binding(&[DEPOSIT], "nonneg_balance nonneg_total solvency");
    check(&deposit).exits(0).prints(&["integers never overflow"]);
    strict(&deposit).exits(0);
    deposit["functions"][0]["unchecked"] = json!(true);
    assert_eq!(strict(&deposit).exits(3).calls("solvency"), "f0 f0");
}

#[test]
fn p07_some_invariants_hold_by_construction() {
    check(&binding(&["/ collateral_sub debt_add"], "collateral_integrity nonneg_price"))
        .exits(0)
        .warns("holds_by_construction", "`collateral_integrity`")
        .warns("constant_invariant", "`nonneg_price`");
    let earned = check(&binding(&[DEPOSIT], "solvency"));
    assert_eq!(items(&earned.json()["warnings"]).len(), 1, "{}", earned.stdout);
}

#[test]
fn p08_names_promise_more_than_formulas() {
    let drain = binding(&["/ reserveX_sub reserveY_sub"], "backing_amm");
    check(&drain).exits(0).warns("narrow_name", "nothing of the reserves");
    run("check", &drain, &["--log=log"]).prints(&["backing_amm  lpSupply >= 0"]);
}

#[test]
fn p09_a_vacuous_function_is_proved() {
    let swap = binding(&["amt_gt_0 dy_gt_0 swap_k_exact_in swap_k_exact_out / reserveX_add"], "nonneg_reserves");
    assert_eq!(
        check(&swap).exits(0).warns("vacuous_function", "`f0`").json()["solver"]["functions"][0]["vacuous"],
        true
    );
    strict(&swap).exits(2).warns("vacuous_function", "`f0`");
    strict(&binding(&[WITHDRAW], "solvency")).exits(0).warns("unreached_function", "`f0`");
}

/// `bytecode.rs` has the command that does tie them.
#[test]
fn p10_the_binding_is_not_tied_to_the_source() {
    let sandbox = Sandbox::new();
    sandbox.write("b.json", binding(&[DEPOSIT], "solvency").to_string());
    sandbox.write("a.sol", "abc");
    sandbox.write("a.txt", "It is solvent.");
    let verified =
        sandbox.surety(&["contract", "verify", "a.sol", "a.txt", "--binding", "b.json", "--json", "--log=log"]);
    verified.exits(0).warns("source_not_checked", "contract bytecode");
    assert_eq!(verified.json()["contractSha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert!(sandbox.read("log").contains(r#""invariants_text":"It is solvent.""#));
}

#[test]
fn p11_amounts_may_be_negative() {
    let credit = binding(&["/ bal_add_amt"], "nonneg_balance");
    check(&credit).exits(3).warns("negative_amount", "`nonneg_balance`");
    strict(&credit).exits(0);
}

#[test]
fn p12_reentrancy_safe_fails_with_no_external_call() {
    let deposit = binding(&[DEPOSIT], "reentrancy_safe");
    assert_eq!(check(&deposit).exits(3).explanation("reentrancy_safe")["helpers"], json!(["inCall == 0"]));
    strict(&deposit).exits(0);
}

#[test]
fn p13_sums_are_barely_tied_to_maps() {
    let vault = binding(&[DEPOSIT, WITHDRAW], "nonneg_total solvency");
    assert_eq!(check(&vault).exits(3).explanation("nonneg_total")["helpers"], json!(["nonneg_balance", "solvency"]));
    let two_accounts = "forall u, v: u != v => balances[u] + balances[v] <= totalAssets";
    check(&with(declared(vault), "invariants", [two_accounts, "solvency"])).exits(0);
}

#[test]
fn p14_a_failed_step_looks_like_a_reachable_failure() {
    let vault = with_k(binding(&[DEPOSIT, WITHDRAW], "nonneg_total"), 2);
    let explanation = check(&vault).exits(3).explanation("nonneg_total");
    assert_eq!(explanation["meaning"], "not_inductive");
    let helped = ["nonneg_total"].into_iter().chain(items(&explanation["helpers"]).iter().map(text));
    check(&with(vault, "invariants", Vec::from_iter(helped))).exits(0);

    let mut counter = declared(binding(&["/"], ""));
    counter["functions"][0]["effects"] = json!(["price += 1"]);
    let counter = with(counter, "invariants", ["price < 6"]);
    let undecided = check(&counter).exits(2).explanation("price < 6");
    assert_eq!((text(&undecided["meaning"]), &undecided["depth"]), ("not_reached", &json!(4)));
    run("check", &counter, &["--log=log", "--depth=6"]).exits(3).prints(&["broken by 6 calls"]);
}

#[test]
fn p15_the_model_can_flip_a_verdict() {
    let lender = binding(&["amt_gt_0 / collateral_add"], "overcollateralized");
    check(&lender).exits(3).warns("unbounded_threshold", "lending_pool");
    check(&with(lender, "model", "lending_pool")).exits(0);
}

#[test]
fn p16_totals_are_updated_inconsistently() {
    let twice = binding(&["amt_gt_0 / collateral_add total_collateral_add"], "collateral_integrity");
    check(&twice).exits(3).warns("counted_twice", "`total_collateral_add`");
}

#[test]
fn p17_the_cap_is_fixed() {
    let deposit = binding(&[DEPOSIT], "supply_cap");
    check(&deposit).exits(3).warns("narrow_name", "10^9");
    let mut capped = with(declared(deposit), "invariants", ["totalAssets <= 21e24"]);
    capped["functions"][0]["guards"] = json!(["totalAssets + amt <= 21e24"]);
    check(&capped).exits(0);
}

#[test]
fn p18_the_base_discards_a_reachable_state() {
    let mint = with_k(with(binding(&["/ reward_mint"], "staking_backing"), "model", "staking_pool"), 2);
    let found = check(&mint);
    assert_eq!(found.exits(3).warns("loose_sum", "reward_mint").json()["solver"]["invariants"][0]["base"], "held");
    assert_eq!(found.calls("staking_backing"), "f0");
    check(&with(declared(mint), "invariants", ["sumRewards == 0"])).exits(0);
}

#[test]
fn p19_all_functions_share_one_lock() {
    let keep = "not_locked amt_gt_0 / reentrancy_lock_acquire";
    let mut both = with_k(
        binding(&[&format!("{keep} bal_add_amt"), &format!("bal_ge_amt {keep} total_sub_amt")], "nonneg_total"),
        3,
    );
    check(&both).exits(0).warns("lock_kept", "blocks `f0`, `f1`");
    both["functions"][1]["func_id"] = json!(-1);
    assert_eq!(check(&both).exits(3).json()["solver"]["invariants"][0]["base"], json!({"violated_at_depth": 2}));
}

#[test]
fn p20_counterexamples_are_incomplete() {
    let oracle = with_k(
        binding(&["amt_gt_0 / price_update", "price_valid amt_gt_0 / oracle_manipulate"], "oracle_integrity"),
        3,
    );
    let found = check(&oracle);
    assert_eq!(found.calls("oracle_integrity"), "f0 f1");
    let calls = &found.explanation("oracle_integrity")["trace"]["calls"];
    assert_eq!(
        (&calls[0]["changes"]["price"], text(&calls[1]["changes"]["twapAge"])),
        (&calls[0]["arguments"]["amt"], "1")
    );
}

#[test]
fn p21_the_log_has_no_anchor() {
    let sandbox = crate::audit::logged(1);
    let first = sandbox.read("log");
    let head = crate::audit::check(&sandbox).json()["auditHead"].clone();
    crate::audit::check(&sandbox);
    let anchored = ["contract", "audit", "--log=log", "--head", text(&head)];
    sandbox.surety(&anchored).exits(0);
    sandbox.write("log", first);
    sandbox.surety(&anchored[..3]).exits(0);
    sandbox.surety(&anchored).exits(2).prints(&["cut short"]);
}

#[test]
fn p22_a_file_of_null_is_only_invalid() {
    for root in [json!(null), json!(false), json!(0), json!("")] {
        let report = check(&root).exits(2).json();
        assert_eq!((text(&report["stage"]), &report["details"]), ("validate", &json!(["binding is not an object"])));
    }
}

#[test]
fn p23_mutate_invents_no_name() {
    let transfer = binding(&["amt_gt_0 bal_ge_amt / bal_sub_amt bal_add_amt_to"], "nonneg_balance solvency");
    let report = run("mutate", &transfer, &["--json"]).exits(0).json();
    let details = Vec::from_iter(items(&report["results"]).iter().map(|result| text(&result["detail"])));
    assert_eq!(details, ["amt_gt_0", "bal_ge_amt", "bal_sub_amt", "bal_add_amt_to", "bal_sub_amt -> bal_add_amt"]);
    assert_eq!(report["score"], 100);

    let weak = run("mutate", &with(transfer, "invariants", ["solvency"]), &["--json", "--max", "3"]).exits(3).json();
    assert_eq!([&weak["caught"], &weak["missed"], &weak["score"]], [1, 2, 33]);
}
