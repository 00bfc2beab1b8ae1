//! Compares the verdicts of random functions with what running them on every input shows.
//!
//! `SURETY_TEST_SCALE` multiplies the number of batches, and `SURETY_TEST_SEED` changes them.

mod expressions;
mod generator;
mod pairs;
#[path = "../support/mod.rs"]
mod support;

use generator::Function;
use support::{Run, Sandbox, text};

const FUNCTIONS_PER_BATCH: usize = 100;
/// The enumeration has the same bound.
const BOUND: &str = "--bound=2";

#[derive(Default)]
struct Tally {
    safe: usize,
    panicking: usize,
    /// Those of `panicking` that do so on at most one input in a hundred.
    rarely: usize,
    /// With merging on, and off.
    undecided: [usize; 2],
    mistakes: Vec<String>,
}

#[test]
fn verdicts_equal_those_of_enumeration() {
    let (mut random, scale) = support::randomness();
    let mut tally = Tally::default();
    for _ in 0..scale {
        let functions = (0..FUNCTIONS_PER_BATCH).map(|index| generator::function(&format!("f{index}"), &mut random));
        check_batch(&functions.collect::<Vec<_>>(), &mut tally);
    }
    let Tally { safe, panicking, rarely, undecided: [merged, unmerged], mistakes } = tally;
    let all = safe + panicking;
    println!("{all} functions ran: {safe} are safe and {panicking} panic, {rarely} of them on at most 1% of inputs");
    println!("undecided: {merged} with merging, {unmerged} without; wrong: {}", mistakes.len());
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
    assert!(safe.min(panicking) >= all / 4 && rarely >= all / 20, "the generator has stopped giving a good mix");
    assert!(merged.max(unmerged) <= all / 10, "too many are undecided");
}

fn check_batch(functions: &[Function], tally: &mut Tally) {
    let source: String = functions.iter().map(|function| function.source.as_str()).collect();
    let sandbox = Sandbox::with(&source);
    let truths = enumerate(&sandbox, &source, functions);
    for (verdict, is_rare) in &truths {
        *if verdict == "VERIFIED" { &mut tally.safe } else { &mut tally.panicking } += 1;
        tally.rarely += usize::from(*is_rare);
    }
    for (mode, flags) in [&[][..], &["--no-merging"]].into_iter().enumerate() {
        let run = sandbox.check(&[&["a.rs", BOUND, "--timeout=10"], flags].concat());
        let results = run.results();
        assert_eq!(results.len(), functions.len(), "{}", run.stderr);
        for ((function, (truth, _)), result) in functions.iter().zip(&truths).zip(&results) {
            let (verdict, reason) = (text(&result["verdict"]), text(&result["reason"]));
            let account = format!("{truth} came out as {verdict} {flags:?} {reason}\n{}", function.source);
            // These functions are safe Rust that ends, so only a limit is an excuse.
            let hit_a_limit = reason.contains("the search reached") || reason.contains("the solver could not");
            if verdict == "INCONCLUSIVE" && hit_a_limit && !reason.contains("please report") {
                tally.undecided[mode] += 1;
                println!("{account}");
            } else if verdict != truth {
                tally.mistakes.push(account);
            }
        }
    }
}

/// The true verdict of each function, and whether its panics are rare.
fn enumerate(sandbox: &Sandbox, source: &str, functions: &[Function]) -> Vec<(String, bool)> {
    let calls: String = functions.iter().map(|function| format!("    judge({});\n", function.closure)).collect();
    let program = format!("{source}{}\nfn judge_all() {{\n{calls}}}", include_str!("enumerator.rs"));
    let run = Run::from(sandbox.command(sandbox.rustc(&program, &[])).output().unwrap());
    let truth = |line: &str| line.split_once(' ').map(|(verdict, rare)| (verdict.to_owned(), rare == "true")).unwrap();
    run.exits(0).stdout.lines().map(truth).collect()
}
