//! Compares each random function with a mutant of itself, and the verdict with what running both on every input shows.

use crate::BOUND;
use crate::generator::{self, Function};
use crate::support::{self, Run, Sandbox, text};
use fastrand::Rng;

const PAIRS_PER_BATCH: usize = 40;
/// Each keeps the types. Many change nothing that can be seen, as the code that they touch is dead or redundant.
const MUTATIONS: &[[&str; 2]] = &[
    [" < ", " <= "],
    [" <= ", " < "],
    [" > ", " >= "],
    [" == ", " != "],
    [" && ", " || "],
    [" & ", " | "],
    [" ^ ", " | "],
    [" / 2", " / 3"],
    [" % 4", " % 3"],
    [", 200]", ", 201]"],
    [".min(", ".max("],
    [".wrapping_add(", ".saturating_add("],
    [".saturating_sub(", ".wrapping_sub("],
    [".rotate_left(", ".rotate_right("],
    [".unwrap_or(0)", ".unwrap()"],
    ["v.first()", "v.last()"],
    ["::MAX", "::MIN"],
];

#[test]
fn verdicts_of_pairs_equal_those_of_enumeration() {
    let (mut random, scale) = support::randomness();
    let (mut truths, mut undecided, mut mistakes) = (Vec::new(), 0, Vec::new());
    for _ in 0..scale {
        let functions = (0..PAIRS_PER_BATCH).map(|index| generator::function(&format!("f{index}"), &mut random));
        let functions: Vec<Function> = functions.collect();
        let mutants: Vec<String> = functions.iter().map(|function| mutant(&function.source, &mut random)).collect();
        let sandbox = Sandbox::with(String::from_iter(functions.iter().map(|function| &*function.source)));
        sandbox.write("b.rs", mutants.concat());
        let batch = enumerate(&sandbox, &functions);

        for (mode, flags) in [&[][..], &["--where-left-returns"]].into_iter().enumerate() {
            let run = sandbox.surety(&[&["equiv", "a.rs", "b.rs", "--json", BOUND, "--timeout=10"], flags].concat());
            let results = run.results();
            assert_eq!(results.len(), functions.len(), "{}", run.stderr);
            for (index, result) in results.iter().enumerate() {
                let (truth, verdict, reason) = (&batch[index][mode], text(&result["verdict"]), text(&result["reason"]));
                let hit_a_limit = reason.contains("the search reached") || reason.contains("the solver could not");
                if verdict == "INCONCLUSIVE" && hit_a_limit {
                    undecided += 1;
                } else if verdict != truth || verdict == "DIVERGENT" && result["replayed"] != true {
                    let sources = [&*functions[index].source, &mutants[index]].concat();
                    mistakes.push(format!("{truth} came out as {verdict} {flags:?} {reason}\n{sources}"));
                }
            }
        }
        truths.extend(batch.into_iter().flatten());
    }
    let [equivalent, divergent] =
        ["EQUIVALENT", "DIVERGENT"].map(|it| truths.iter().filter(|truth| *truth == it).count());
    let all = truths.len();
    println!(
        "{all} comparisons: {equivalent} equivalent, {divergent} divergent, {undecided} undecided, {} wrong",
        mistakes.len()
    );
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
    assert!(equivalent.min(divergent) >= all / 6, "the mutations have stopped giving a good mix");
    assert!(undecided <= all / 10, "too many are undecided");
}

/// The condition of a `while` is left alone, so that the mutant ends too.
fn mutant(source: &str, random: &mut Rng) -> String {
    let places = MUTATIONS.iter().flat_map(|&[old, new]| source.match_indices(old).map(move |(at, _)| (at, old, new)));
    let places: Vec<_> = places.filter(|&(at, ..)| !source[..at].ends_with("while n")).collect();
    let (at, old, new) = random.choice(places).expect("every function has the array");
    [&source[..at], new, &source[at + old.len()..]].concat()
}

/// For each pair, the true verdict on all inputs, and on those for which the original returns.
fn enumerate(sandbox: &Sandbox, functions: &[Function]) -> Vec<Vec<String>> {
    let calls = functions.iter().map(|function| {
        format!("    judge_pair({{ use left::*; {0} }}, {{ use right::*; {0} }});\n", function.closure)
    });
    let [left, right] = ["a.rs", "b.rs"].map(|file| format!("\n{}", sandbox.read(file)).replace("\nfn ", "\npub fn "));
    let (enumerator, calls) = (include_str!("enumerator.rs"), String::from_iter(calls));
    let program = format!("mod left {{{left}}}\nmod right {{{right}}}\n{enumerator}\nfn judge_all() {{\n{calls}}}");
    let run = Run::from(sandbox.command(sandbox.rustc(&program, &[])).output().unwrap());
    run.exits(0).stdout.lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect()
}
