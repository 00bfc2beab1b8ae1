//! Layer 5 with the real Z3, and with scripts that stand in for a broken one.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::arithmetic::{ROUND_TRIPS, WRONG_ROUND_TRIPS, check_claims, refutation_of};
use super::*;
use crate::Meaning;
use crate::horn::{Application, Clause, Parameter};
use crate::query::{Goal, Query};
use crate::z3::encode::{cone, encode};

const Z3: Layers = Layers { z3: true, ..NO_LAYERS };
const LARGE: Budget = Budget { conflicts: 8_000 };
/// False, but no range shows a witness.
const FALSE_CLAIM: &str = "not == % a 1000003 % / a 7 999983";

fn require_z3() {
    let is_found = Command::new("z3").arg("--version").output().is_ok();
    assert!(is_found, "this test needs `z3` on PATH: install Debian's `z3` or Python's `z3-solver`");
}

/// Writes a shell script named z3. A child does the writing, since a file that another thread's fork holds open for
/// writing cannot be run.
fn mock(folder: &TempDir, body: &str) -> PathBuf {
    let program = folder.path().join("z3");
    let mut writer = Command::new("sh");
    writer.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#]).arg(&program).arg(body);
    assert!(writer.status().unwrap().success());
    program
}

fn ask(program: PathBuf, deadline: Option<Instant>, budget: Budget) -> (Answer, Solver) {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(deadline));
    solver.search.layers = Z3;
    solver.search.thorough.z3.program = program;
    let conditions = refutation_of(&mut terms, &format!("< 5 a, {FALSE_CLAIM}"));
    (decide(&mut solver, &mut terms, &conditions, budget), solver)
}

/// A mock that notes its process and then hangs, without reading its input.
fn hanging_mock(folder: &TempDir) -> PathBuf {
    mock(folder, r#"echo $$ > "$0.new" && mv "$0.new" "$0.pid" && exec sleep 600"#)
}

fn is_running(process: &str) -> bool {
    let state = Command::new("ps").args(["-o", "state=", "-p", process.trim()]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let mut probes = (0..3000).map(|_| {
        probe().or_else(|| {
            std::thread::sleep(Duration::from_millis(10));
            None
        })
    });
    probes.find_map(|found| found).unwrap_or_else(|| panic!("{what}"))
}

#[test]
fn the_encoding_keeps_a_planted_solution() {
    require_z3();
    let (mut batch, mut shown) = (String::new(), Vec::new());
    for mut random in rounds(700) {
        let (mut terms, mut solver) = (Terms::new(), solver_with(NO_LAYERS));
        let bits = random.choice([1, 3, 4, 8, 32, 64, 64, 128]).unwrap();
        let inputs = [0, 1, 2].map(|name| {
            let value = edgy_value(&mut random, bits);
            (terms.variable(name, domain_around(&mut random, bits, value)), value)
        });
        let model = assign(&terms, inputs);
        let mut generator = Generator::new(random, bits, &inputs.map(|(variable, _)| variable));
        let conditions: Vec<_> = (0..generator.random.u8(1..12))
            .map(|_| {
                let condition = generator.condition(&mut terms);
                if evaluate(&terms, &model, condition) != 0 { condition } else { terms.not(condition) }
            })
            .collect();
        let path = path_of(&mut solver, &mut terms, &conditions).expect("the planted input takes the path");
        let mut query = Query::slice(&terms, &path, &path, u128::MAX, 1000);
        for term in generator.words {
            let value = evaluate(&terms, &model, term);
            let other = if generator.random.bool() { value } else { edgy_value(&mut generator.random, bits) };
            query.goals.push(Goal { term, range: Range::constant(bits, value).join(Range::constant(bits, other)) });
        }
        let cone = cone(&terms, &query);
        let encoding = encode(&mut terms, &query, &cone);
        batch += &format!("(push)\n{}", encoding.script.text);
        for (variable, name) in encoding.variables {
            let value = model.get(&terms, variable);
            let signed = surety_term::concrete::signed(bits, value).min(0).unsigned_abs();
            let negative = if signed > 0 { format!("(= {name} (- {signed}))") } else { String::new() };
            batch += &format!("(assert (or (= {name} {value}) {negative}))\n");
        }
        batch += "(check-sat)\n(pop)\n";
        shown.push(format!("{inputs:x?} meets\n{}", encoding.script.text));
    }
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("batch.smt2");
    fs::write(&file, batch).unwrap();
    let output = String::from_utf8(Command::new("z3").arg(file).output().unwrap().stdout).unwrap();
    output.lines().zip(&shown).for_each(|(answer, case)| assert_eq!(answer, "sat", "{case}"));
    assert_eq!(output.lines().count(), shown.len());
}

#[test]
fn the_quantified_encoding_keeps_a_planted_solution() {
    require_z3();
    for mut random in rounds(25) {
        let (mut terms, mut solver) = (Terms::new(), solver_with(NO_LAYERS));
        let bits = random.choice([1, 4, 8, 32, 64, 128]).unwrap();
        let inputs = variables::<3>(&mut terms, bits).map(|variable| (variable, edgy_value(&mut random, bits)));
        let model = assign(&terms, inputs);
        let mut generator = Generator::new(random, bits, &inputs.map(|(variable, _)| variable));
        let mut parts: Vec<Term> = (0..20).map(|_| generator.condition(&mut terms)).collect();
        // The inputs come last, since a path leaves out what its ranges already imply.
        parts.extend(generator.words.iter().rev());
        let has_its_value = |part| {
            let value = evaluate(&terms, &model, part);
            terms.test_constant(TestOp::Eq, part, value)
        };
        let conditions: Vec<Term> = parts.into_iter().map(has_its_value).collect();
        let path = path_of(&mut solver, &mut terms, &conditions).expect("the planted input takes the path");
        assert!(!solver.refute_quantified(&terms, &path, &|_| None), "{inputs:x?}");
    }
}

/// Every element below `n` is zero, and yet that at `k` is not.
fn refutes_an_exception(mut solver: Solver, is_below: fn(&mut Terms, Term, Term) -> Term) -> bool {
    let mut terms = Terms::new();
    let [n, k, bound, each, exception] = variables(&mut terms, 64);
    let [is_zero, is_also_zero] = [each, exception].map(|element| terms.test_constant(TestOp::Eq, element, 0));
    let is_beyond = terms.ule(n, bound);
    let (body, all) = (terms.or(is_beyond, is_zero), terms.variable(99, Range::full(1)));
    let conditions = [all, is_below(&mut terms, k, n), terms.not(is_also_zero)];
    let path = path_of(&mut solver, &mut terms, &conditions).unwrap();
    let meanings = [
        (each, Meaning::Read { array: 1, offset: bound }),
        (exception, Meaning::Read { array: 1, offset: k }),
        (all, Meaning::Forall { bound, body }),
    ];
    solver.refute_quantified(&terms, &path, &|term| meanings.iter().find(|entry| entry.0 == term).map(|entry| entry.1))
}

#[test]
fn refutes_with_quantifiers_only_what_is_impossible() {
    require_z3();
    assert!(refutes_an_exception(solver_with(Z3), Terms::ult));
    assert!(!refutes_an_exception(solver_with(Z3), Terms::ule));
    for body in ["echo unknown; echo '(:rlimit 5)'", "echo unsat", "echo unsat; echo '(:rlimit 5)'; kill -KILL $$"] {
        let (folder, mut solver) = (TempDir::new().unwrap(), solver_with(Z3));
        solver.search.thorough.z3.program = mock(&folder, body);
        assert!(!refutes_an_exception(solver, Terms::ult), "{body}");
    }
}

/// The values of 0..20 that meet what is suggested for `x = 0; while x < 10 { x += 1 }`, which never has `x > 10`.
fn suggested_values(program: PathBuf) -> Option<Vec<u128>> {
    let (mut terms, mut solver) = (Terms::new(), solver_with(Z3));
    solver.search.thorough.z3.program = program;
    let [x] = variables(&mut terms, 32);
    let (zero, ten, next) = (terms.constant(32, 0), terms.constant(32, 10), terms.binary_constant(BinaryOp::Add, x, 1));
    let rules =
        [(None, Term::TRUE, Some(zero)), (Some(x), terms.ult(x, ten), Some(next)), (Some(x), terms.ult(ten, x), None)];
    let clauses = rules.map(|(premise, condition, conclusion)| {
        let [premise, conclusion] =
            [premise, conclusion].map(|term| Some(Application { predicate: 0, arguments: vec![term?] }));
        Clause { premise, path: path_of(&mut solver, &mut terms, &[condition]).unwrap(), conclusion }
    });
    let predicates = [vec![Parameter { bits: 32, is_signed: false }]];
    let formulas = solver.solve_horn_clauses(&mut terms, &predicates, &clauses, 10_000_000)?.remove(0);
    let meets = |value: &u128| {
        let value = terms.constant(32, *value);
        formulas.iter().all(|formula| formula.applied(&mut terms, &[value]) == Term::TRUE)
    };
    Some((0..20).filter(meets).collect())
}

#[test]
fn solves_horn_clauses() {
    require_z3();
    assert_eq!(suggested_values("z3".into()), Some((0..=10).collect()));
    let suggest = |answer: &str, formula: &str| {
        let folder = TempDir::new().unwrap();
        let body = format!("echo {answer}; echo '(:rlimit 5)'; echo '((define-fun p0 ((x Int)) Bool {formula}))'");
        suggested_values(mock(&folder, &body))
    };
    let with_a_quantifier =
        "(let ((a (mod (- x 7) 3))) (and (= a 0) (exists ((y Int)) (< y x)) (not (>= (* 2 x) 20))))";
    assert_eq!(suggest("sat", with_a_quantifier), Some(vec![1, 4, 7]));
    assert_eq!(suggest("unknown", "(<= x 10)"), None);
    assert_eq!(suggest("sat", "(<= x 10"), None);
}

#[test]
fn proves_claims_about_division_and_products() {
    require_z3();
    let claims = "
        == / a 10 >> high * wide a wide 14757395258967641293 3
        not == a 0, <= b / -1 a, not *! b a
        not == c 0, <= b c, <= low / * wide a wide b wide c a
        < a 65521, < b 65521, < c 256, < d 256, == % + % + b % + a c 65521 65521 % + % + a c 65521 d 65521 65521 % + + b + a c + + a c d 65521
        < a 146097, < - a + * 365 / + - a / a 1460 - / a 36524 / a 146096 365 0 463
        == + * s/ a 86400 86400 + * s/ s% a 86400 60 60 s% a 60 a";
    check_claims(claims, Z3, LARGE, |answer| matches!(answer, Answer::Unsat));
}

#[test]
fn proves_round_trips_of_dates() {
    require_z3();
    check_claims(ROUND_TRIPS.trim().lines().next().unwrap(), Z3, AMPLE, |answer| matches!(answer, Answer::Unsat));
}

#[test]
fn finds_witnesses_that_evaluation_confirms() {
    require_z3();
    let claims = format!("< 5 a, {FALSE_CLAIM}\ns< a -100000, not == s% a 1000003 s% s/ a 7 999983");
    check_claims(&claims, Z3, LARGE, |answer| matches!(answer, Answer::Sat(_)));
    check_claims(WRONG_ROUND_TRIPS, Z3, Budget { conflicts: 2_000 }, |answer| !matches!(answer, Answer::Unsat));
}

#[test]
fn the_same_question_takes_the_same_effort() {
    require_z3();
    let [first, second] = [(); 2].map(|()| ask("z3".into(), None, LARGE).1.statistics().effort);
    assert_eq!(first, second);
}

#[test]
fn only_a_plain_refutation_from_a_sound_run_counts() {
    let run = |body: &str| {
        let folder = TempDir::new().unwrap();
        let (answer, solver) = ask(mock(&folder, body), None, LARGE);
        assert!(!solver.has_missed_z3());
        answer
    };
    assert!(matches!(run("echo unsat; echo '(:rlimit 5)'"), Answer::Unsat));
    for body in [
        "echo unknown; echo '(:rlimit 5)'",
        "echo timeout",
        "echo unsat",
        "echo unsat; echo '(:rlimit 5)'; kill -KILL $$",
        "echo unsat; echo '(:rlimit 5)'; exit 101",
        "echo '(error \"unknown constant\")'; echo unsat; echo '(:rlimit 5)'",
        "echo sat; echo '(:rlimit 5)'; echo '((0 0) (n0 77))'",
        "echo sat; echo '(:rlimit 5)'; echo '((0 0) (n0'",
        "printf '\\377\\376'",
        "exec yes unsat",
        "exit 0",
    ] {
        assert!(matches!(run(body), Answer::Unknown(_)), "{body}");
    }
}

#[test]
fn a_missing_program_is_noted_only_if_it_was_needed() {
    let folder = TempDir::new().unwrap();
    for (budget, is_needed) in [(SMALL, false), (LARGE, true)] {
        let (answer, solver) = ask(folder.path().join("z3"), None, budget);
        assert!(matches!(answer, Answer::Unknown(_)));
        assert_eq!(solver.has_missed_z3(), is_needed);
    }
}

#[test]
fn a_hanging_program_is_ended_at_the_deadline() {
    let folder = TempDir::new().unwrap();
    // On a busy machine the deadline may pass before the mock has started, so it is put off until it does not.
    let process = (0..8).find_map(|doublings| {
        let deadline = Instant::now() + Duration::from_millis(200 << doublings);
        assert!(matches!(ask(hanging_mock(&folder), Some(deadline), AMPLE).0, Answer::Unknown(_)));
        fs::read_to_string(folder.path().join("z3.pid")).ok()
    });
    assert!(!is_running(&process.expect("the mock starts")));
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_ends_when_its_caller_is_killed() {
    const PROGRAM: &str = "SURETY_TEST_HANGING_Z3";
    if let Some(program) = std::env::var_os(PROGRAM) {
        return drop(ask(program.into(), None, AMPLE));
    }
    let folder = TempDir::new().unwrap();
    let mut caller = Command::new(std::env::current_exe().unwrap());
    caller.args(["--exact", "tests::z3::the_program_ends_when_its_caller_is_killed"]).stdout(Stdio::null());
    let mut caller = caller.env(PROGRAM, hanging_mock(&folder)).spawn().unwrap();
    let process = eventually("the mock starts", || fs::read_to_string(folder.path().join("z3.pid")).ok());
    assert!(is_running(&process));
    caller.kill().unwrap();
    caller.wait().unwrap();
    eventually("the mock ends", || (!is_running(&process)).then_some(()));
}
