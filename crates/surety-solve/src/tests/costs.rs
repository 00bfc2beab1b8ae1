//! Common loads stay in the cheap layers, and budgets hold. Cost is counted in effort, never in time.

use std::time::Instant;

use surety_term::FloatOp;

use super::*;

fn both_sides(solver: &mut Solver, terms: &mut Terms, path: &Path, condition: Term) -> [Path; 2] {
    solver.branch(terms, path, condition, SMALL).map(|side| side.filter(Path::is_witnessed).expect("a witnessed side"))
}

/// Runs a loop whose condition at each turn is made from two variables and the turn's number.
fn check_loop(turns: u64, condition: fn(&mut Terms, [Term; 2], Term) -> Term) {
    let (mut terms, mut solver, mut path) = (Terms::new(), Solver::new(None), Path::default());
    let bounds = variables(&mut terms, 64);
    for turn in 0..turns {
        let turn = terms.constant(64, turn.into());
        let condition = condition(&mut terms, bounds, turn);
        [path, _] = both_sides(&mut solver, &mut terms, &path, condition);
    }
    assert_eq!(path.condition_count() as u64, turns);
    let statistics = solver.statistics();
    assert!(statistics.effort < 1500 * turns && statistics.sat_calls < 5, "{statistics:?}");
}

#[test]
fn a_turn_of_a_long_loop_costs_no_more_than_the_first() {
    check_loop(100_000, |terms, [n, _], i| terms.ult(i, n));
    check_loop(5_000, |terms, [n, _], i| {
        let is_done = terms.eq(n, i);
        terms.not(is_done)
    });
    check_loop(5_000, |terms, [start, end], i| {
        let current = terms.add(start, i);
        terms.ult(current, end)
    });
}

#[test]
fn branches_that_meet_again_leave_no_condition() {
    for mut random in rounds(50) {
        let (mut terms, mut solver) = (Terms::new(), Solver::new(None));
        let mut paths = vec![Path::default()];
        let [scrutinee] = variables(&mut terms, 32);
        for _ in 0..random.u8(1..12) {
            let [a, b] = variables(&mut terms, 32);
            let case = terms.constant(32, random.u128(..8));
            let condition = [terms.ult(a, b), terms.eq(scrutinee, case), terms.ult(scrutinee, case)][random.usize(..3)];
            let path = paths.swap_remove(random.usize(..paths.len()));
            paths.extend(solver.branch(&mut terms, &path, condition, SMALL).into_iter().flatten());
        }
        random.shuffle(&mut paths);
        let union = paths.into_iter().reduce(|a, b| solver.merge(&mut terms, &a, &b).0).unwrap();
        assert_eq!(union.condition_count(), 0);
    }
}

#[test]
fn the_exits_of_an_unfinished_loop_merge_in_linear_time() {
    let (mut terms, mut solver, mut path) = (Terms::new(), Solver::new(None), Path::default());
    let ([n], mut exits) = (variables(&mut terms, 32), Vec::new());
    for turn in 0..2000 {
        let turn = terms.constant(32, turn);
        let goes_on = terms.ult(turn, n);
        let [inside, exit] = both_sides(&mut solver, &mut terms, &path, goes_on);
        path = inside;
        exits.push(exit);
    }
    let before = solver.statistics().effort;
    let union = exits.into_iter().rev().reduce(|a, b| solver.merge(&mut terms, &a, &b).0).unwrap();
    assert!(solver.statistics().effort - before < 2000 * 250, "{:?}", solver.statistics());
    assert_eq!(solver.range(&terms, &union, n), Range::unsigned(32, 0, 1999));
}

#[test]
fn a_cycle_of_comparisons_takes_sat_few_conflicts() {
    for op in [TestOp::ULt, TestOp::SLt] {
        let (mut terms, mut solver) = (Terms::new(), solver_with(Layers { blasting: true, ..NO_LAYERS }));
        let words: [Term; 9] = variables(&mut terms, 64);
        let cycle: Vec<_> = (0..9).map(|i| terms.test(op, words[i], words[(i + 1) % 9])).collect();
        assert!(matches!(decide(&mut solver, &mut terms, &cycle, Budget { conflicts: 30 }), Answer::Unsat));
        assert!(matches!(decide(&mut solver, &mut terms, &cycle[1..], SMALL), Answer::Sat(_)));
    }
}

#[test]
fn conditions_on_one_byte_need_no_sat() {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(None));
    let [byte] = variables(&mut terms, 8);
    let [case_bit, a, letters, seven, three] = [0x20, 0x61, 26, 7, 3].map(|value| terms.constant(8, value));
    let lower = terms.or(byte, case_bit);
    let position = terms.sub(lower, a);
    let is_letter = terms.ult(position, letters);
    let remainder = terms.binary(BinaryOp::URem, byte, seven);
    let is_third = terms.eq(remainder, three);
    let [letter, _] = both_sides(&mut solver, &mut terms, &Path::default(), is_letter);
    let [third, _] = both_sides(&mut solver, &mut terms, &letter, is_third);
    let square = terms.binary(BinaryOp::Mul, byte, byte);
    let is_impossible = terms.eq(square, three);
    assert!(matches!(solver.branch(&mut terms, &third, is_impossible, SMALL), [None, Some(_)]));
    assert_eq!(solver.statistics().sat_calls, 0);
}

#[test]
fn repair_finds_overflows_and_odd_floats() {
    let mut terms = Terms::new();
    let [a, b] = variables(&mut terms, 128);
    let [x, y] = variables(&mut terms, 64);
    let quotient = terms.float(FloatOp::Div, [x, y, x]);
    let sum = terms.float(FloatOp::Add, [x, y, x]);
    let conditions = [
        terms.test(TestOp::UMulOverflows, a, b),
        terms.test(TestOp::SMulOverflows, a, b),
        terms.test(TestOp::SAddOverflows, a, b),
        terms.float(FloatOp::Lt, [x, quotient, x]),
        terms.float(FloatOp::Unordered, [sum, sum, sum]),
    ];
    for condition in conditions {
        let mut solver = solver_with(Layers { repair: true, ..NO_LAYERS });
        let answer = decide(&mut solver, &mut terms, &[condition], SMALL);
        assert!(matches!(answer, Answer::Sat(_)), "{}", terms.display(condition));
    }
}

/// Asks for an input that a chain of squarings and shifts maps to a given number.
fn hard_condition(terms: &mut Terms, length: usize) -> Term {
    let [input] = variables(terms, 64);
    let [shift, target] = [29, 0x1234_5678_9abc_def1].map(|value| terms.constant(64, value));
    let hash = (0..length).fold(input, |state, _| {
        let high = terms.binary(BinaryOp::LShr, state, shift);
        let square = terms.binary(BinaryOp::Mul, state, state);
        terms.binary(BinaryOp::Xor, square, high)
    });
    terms.eq(hash, target)
}

#[test]
fn a_small_budget_bounds_the_work_on_a_hard_condition() {
    for length in [4, 100_000] {
        let (mut terms, mut solver) = (Terms::new(), Solver::new(None));
        let condition = hard_condition(&mut terms, length);
        let [taken, not_taken] = solver.branch(&mut terms, &Path::default(), condition, SMALL);
        assert!(!taken.unwrap().is_witnessed() && not_taken.unwrap().is_witnessed());
        assert!(solver.statistics().effort < 20_000_000, "{:?}", solver.statistics());
    }
}

#[test]
fn a_past_deadline_stops_the_search() {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(Some(Instant::now())));
    let condition = hard_condition(&mut terms, 4);
    let answer = decide(&mut solver, &mut terms, &[condition], Budget { conflicts: u64::MAX });
    assert!(matches!(answer, Answer::Unknown(_)));
    assert_eq!(solver.statistics().sat_calls, 0);
}

#[test]
fn a_refutation_serves_other_paths() {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(None));
    let [a, b, c, d] = variables(&mut terms, 32);
    let [ab, bc, ca, ad] = [(a, b), (b, c), (c, a), (a, d)].map(|(left, right)| terms.ult(left, right));
    assert!(matches!(decide(&mut solver, &mut terms, &[ab, bc, ca], SMALL), Answer::Unsat));
    let calls = solver.statistics().sat_calls;
    assert!(matches!(decide(&mut solver, &mut terms, &[ab, bc, ca, ad], SMALL), Answer::Unsat));
    assert_eq!(solver.statistics().sat_calls, calls);
}
