//! Bindings with formulas of their own, re-entry, and the examples.

use crate::support::text;
use crate::{check, examples, items, run};
use serde_json::{Value, json};

fn example(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(examples().join(format!("bindings/{name}.json"))).unwrap()).unwrap()
}

/// A binding with the integers `x`, `y` and `small`, whose functions are lists of effects.
fn program(functions: &[&[&str]], invariants: &[&str]) -> Value {
    let function = |(index, effects)| json!({"name": format!("f{index}"), "guards": [], "effects": effects});
    let functions = Vec::from_iter(functions.iter().enumerate().map(function));
    let state =
        json!({"x": "uint", "y": "uint", "small": "uint8", "debit": "ghost", "allowed": "uint[address][address]"});
    json!({"model": "erc20_pool", "declare": {"version": 1, "state": state}, "functions": functions, "invariants": invariants})
}

fn unchecked(mut binding: Value) -> Value {
    binding["functions"][0]["unchecked"] = json!(true);
    binding
}

#[test]
fn the_correct_vault_is_proved() {
    assert_eq!(check(&example("Vault")).exits(0).json()["warnings"], json!([]));
}

#[test]
fn the_reentrant_vault_is_robbed() {
    let calls = check(&example("ReentrantVault")).exits(3).calls("can_pay_everyone");
    assert!(calls.starts_with("deposit withdraw("), "{calls}");
}

#[test]
fn a_gift_makes_a_deposit_round_down_to_nothing() {
    let found = check(&example("ShareVault"));
    assert_eq!(found.exits(3).statuses(), ["proved", "proved", "violated"]);
    assert!(["deposit give deposit", "give deposit deposit"].contains(&&*found.calls("deposits_buy_shares")));

    let mut mended = example("ShareVault");
    mended["functions"][0]["effects"] = json!(["mint", "require minted > 0", "total_add_amt"]);
    check(&mended).exits(0);
}

#[test]
fn operators_have_their_values() {
    let truths = [
        "7 / 2 == 3 and 7 % 2 == 1 and ceil_div(7, 2) == 4 and ceil_div(6, 2) == 3",
        "(0 - 7) / 2 == 0 - 4 and (0 - 7) % 2 == 1 and 7 / (0 - 2) == 0 - 3",
        "7 / 0 == 0 and 7 % 0 == 0 and ceil_div(7, 0) == 0",
        "1 + 2 * 3 - 4 - 1 == 2 and min(2, 3) == 2 and max(2, 3) == 3",
        "1e3 == 1_000 && 0x10 == 16 && MAX_UINT + 1 > MAX_UINT",
        "(false => false => false) and (true or false and false) and not 1 >= 2 and (2 > 1 ? 5 : 6) == 5",
    ];
    check(&program(&[&[]], &truths)).exits(0);
    // A violation is shown only if exact evaluation agrees with the encoding.
    let denials = truths.map(|truth| format!("!({truth})"));
    assert_eq!(check(&program(&[&[]], &denials.each_ref().map(String::as_str))).statuses(), ["violated"; 6]);
}

#[test]
fn arithmetic_reverts_or_wraps() {
    let underflow = program(&[&["x = y - amt"]], &["x <= y", "x != MAX_UINT or y == MAX_UINT"]);
    check(&underflow).exits(0);
    assert_eq!(check(&unchecked(underflow)).statuses(), ["violated"; 2]);

    let narrow = program(&[&["small = amt", "x = amt"]], &["small == x"]);
    check(&narrow).exits(0);
    check(&unchecked(narrow)).exits(3);
    check(&unchecked(program(&[&["let share = 1 / amt", "x = 1", "y = amt"]], &["x <= y"]))).exits(0);
}

#[test]
fn what_is_not_evaluated_and_what_is_a_ghost_cannot_revert() {
    check(&program(&[&["require y == 0 or 1 / y > 0", "x = y == 0 ? 1 : y - 1"]], &["x == 0"])).exits(3);
    check(&program(&[&["debit -= amt / y + 1"]], &["debit >= 0"])).exits(3);
}

#[test]
fn a_map_may_have_two_keys() {
    let approve = ["require actor != to", "allowed[actor][to] = amt"];
    let found =
        check(&program(&[&approve], &["forall u: allowed[u][u] == 0", "forall u, v: allowed[u][v] == allowed[v][u]"]));
    assert_eq!(found.statuses(), ["proved", "violated"]);
}

#[test]
fn a_constructor_gives_the_initial_state() {
    let constructed = |guard: &str| {
        let mut binding = program(&[&["x += 1"]], &["x > 5", "balances[owner] > 0"]);
        binding["declare"]["constructor"] =
            json!({"guards": [guard], "effects": ["x = amt", "owner = actor", "bal_add_amt"]});
        check(&binding)
    };
    constructed("amt > 5").exits(0);
    assert_eq!(constructed("amt > 4").exits(3).calls("x > 5"), "constructor");
    constructed("amt < 0").exits(2).warns("no_initial_state", "constructor");
}

/// Each of these is broken only by more re-entry than the search is allowed, so only the lemmas keep it from a proof.
#[test]
fn reentry_beyond_the_search_is_never_proved() {
    let nested = program(&[&["y += 1", "x = max(x, y)", "reenter", "y -= 1"]], &["x < 3"]);
    let repeated = program(&[&["let before = y", "reenter", "x = y - before"], &["y += 1"]], &["x < 2"]);
    let undone = program(&[&["require y == 0", "y = 1", "reenter", "y = 0"], &["x = y"]], &["x == 0", "y == 0"]);
    for binding in [nested, repeated, undone] {
        let within = |reentry| run("check", &binding, &["--log=log", "--depth=1", reentry]);
        within("--reentry=0").exits(2);
        within("--reentry=2").exits(3);
    }
}

#[test]
fn a_lock_that_leaves_a_harmless_function_open_is_proved() {
    let locked = ["reentrancy_lock_acquire", "x += amt", "reenter", "y += amt", "reentrancy_lock_release"];
    let mut binding = program(&[&locked, &["x += amt", "y += amt"]], &["x == y"]);
    binding["functions"][0]["guards"] = json!(["not_locked"]);
    check(&binding).exits(0);
    binding["functions"][1]["effects"] = json!(["y = x"]);
    assert_eq!(check(&binding).exits(3).calls("x == y"), "f0(f1)");
}

#[test]
fn formulas_pass_the_same_gate() {
    let deep = format!("{}x{} > 0", "(".repeat(99), ")".repeat(99));
    let effects =
        ["x = totalAsets + amnt", "amt = 1", "initialK = 1", "sumBalances += 1", "x = balances", "x = old(x)"];
    let mut binding = program(&[&effects], &["x + 1", "forall u: u < 3", "x > 0 $", &deep]);
    binding["declare"]["guards"] = json!({"unused": "x >", "amt_gt_0": "true"});
    binding["declare"]["parameters"] = json!({"to": "uint", "rate": "unit", "u": "uint"});
    let report = check(&binding);
    report.exits(2).prints(&[
        "functions[0].effects[0], column 5: unknown name `totalAsets`",
        "column 18: unknown name `amnt`",
        "`amt` cannot be assigned",
        "`initialK` cannot be assigned",
        "`sumBalances` cannot be assigned",
        "`balances` takes 1 key, not 0",
        "`old` may only be used in an invariant",
        "expected a condition",
        "a `forall` variable may only be a key",
        "unexpected character `$`",
        "nested too deeply",
        "declare.guards.unused, column 4: expected a value",
        "declare.guards.amt_gt_0 has a name of the vocabulary",
        "declare.parameters.to: the name is taken",
        "declare.parameters.u: the name is taken",
    ]);
    let report = report.json();
    let nearest = items(&report["faults"]).iter().map(|fault| text(&fault["nearest"])).filter(|name| !name.is_empty());
    assert_eq!(Vec::from_iter(nearest), ["uint", "totalAssets", "amt"]);
}

#[test]
fn each_limit_on_size_is_stated_and_can_be_reached() {
    let effect = |text: String| program(&[&[&text]], &["true"]);
    type OfSize<'f> = &'f dyn Fn(usize) -> Value;
    let limits: [(usize, &str, OfSize); 7] = [
        (198, "at most 400 tokens", &|n| effect(format!("x = 1{};", " + 1".repeat(n)))),
        (39, "at most 40 levels", &|n| effect(format!("x = {}1{}", "(".repeat(n), ")".repeat(n)))),
        (100, "at most 100 characters", &|n| effect(format!("debit = {}", "9".repeat(n)))),
        (3, "at most 3 deep", &|n| effect(format!("x = {}0{}", "lp[".repeat(n), "]".repeat(n)))),
        (6, "more than 64 factors", &|n| effect(format!("debit = 3; {}", "debit *= debit;".repeat(n)))),
        (1000, "at most 4000 tokens", &|n| program(&[&vec!["x = 1;"; n]], &["true"])),
        (500, "at most 500 entries", &|n| {
            let mut binding = program(&[&[]], &["true"]);
            binding["declare"]["state"] = (0..n).map(|index| (format!("v{index}"), "uint")).collect();
            binding
        }),
    ];
    for (most, message, binding) in limits {
        check(&binding(most)).exits(0);
        check(&binding(most + 1)).exits(2).prints(&["binding failed validation", message]);
    }
}

#[test]
fn calls_that_each_square_a_value_do_not_fill_the_memory() {
    let mut binding = program(&[&["x *= x"]], &["x != 9"]);
    binding["declare"]["constructor"] = json!({"guards": [], "effects": ["x = 2"]});
    let found = run("check", &binding, &["--json", "--log=log", "--depth=64"]);
    assert_eq!(found.exits(2).explanation("x != 9")["depth"], 64);
}

#[test]
fn what_looks_checked_and_is_not_gets_a_warning() {
    let mut binding = program(&[&["x = 1"]], &["y == 0"]);
    binding["declare"]["invariants"] = json!({"forgotten": "x == 0"});
    binding["invariant_mapping"] = json!([{"english": "It is solvent.", "invariant": "solvency"}]);
    check(&binding).exits(0).warns("unlisted_invariant", "`forgotten`").warns("unlisted_invariant", "`solvency`");
    check(&unchecked(crate::binding(&[crate::DEPOSIT], "solvency"))).exits(0).warns("needs_strict", "unchecked");
}
