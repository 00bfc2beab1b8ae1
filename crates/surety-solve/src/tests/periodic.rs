//! Progressions agree with enumeration at small widths, lose no planted solution at large ones, and settle calendars.

use super::arithmetic::{ROUND_TRIPS, WRONG_ROUND_TRIPS, check_claims};
use super::*;
use crate::query::{Goal, Query, Verdict};
use crate::support::Support;

const PERIODIC: Layers = Layers { periodic: true, ..NO_LAYERS };

/// Asks the layer directly, so that no range fact can hide its mistakes.
fn verdict(terms: &Terms, goals: &[Goal], allowed: u64) -> Verdict {
    let (path, mut support) = (Path::default(), Support::default());
    let mut query = Query::slice(terms, &path, &path, 0, 0);
    support.catch_up(terms);
    query.few_variables = support.variables(goals.iter().map(|goal| goal.term));
    query.goals = goals.to_vec();
    crate::periodic::solve(terms, &query, allowed, &mut 0)
}

/// Goals over distinct terms that are not variables. The model meets them all.
fn goals_around(generator: &mut Generator, terms: &mut Terms, model: &Model) -> Vec<Goal> {
    let mut goals: Vec<Goal> = Vec::new();
    for _ in 0..generator.random.u8(1..5) {
        let term = if generator.random.bool() { generator.condition(terms) } else { generator.word(terms) };
        let (bits, value) = (terms.bits(term), evaluate(terms, model, term));
        let other = if bits == 1 || generator.random.bool() { value } else { edgy_value(&mut generator.random, bits) };
        if terms.node(term).operands().next().is_some() && goals.iter().all(|goal| goal.term != term) {
            goals.push(Goal { term, range: Range::constant(bits, value).join(Range::constant(bits, other)) });
        }
    }
    goals
}

#[test]
fn agrees_with_enumeration() {
    for mut random in rounds(1500) {
        let (mut terms, bits) = (Terms::new(), random.u8(2..10));
        let [wide, small] = [Range::full(bits), Range::unsigned(bits, 1, 2)].map(|domain| terms.variable(0, domain));
        let planted = assign(&terms, [(wide, edgy_value(&mut random, bits))]);
        let mut generator = Generator::new(random, bits, &[wide, small, wide]);
        let mut goals = goals_around(&mut generator, &mut terms, &planted);
        let Some(goal) = goals.last_mut() else { continue };
        if generator.random.bool() {
            goal.range = Range::constant(goal.range.bits(), edgy_value(&mut generator.random, goal.range.bits()));
        }
        let is_solution =
            |model: &Model| goals.iter().all(|goal| goal.range.contains(evaluate(&terms, model, goal.term)));
        let mut inputs = (0..=mask(bits)).flat_map(|x| [1, 2].map(|y| assign(&terms, [(wide, x), (small, y)])));
        match verdict(&terms, &goals, u64::MAX) {
            Verdict::Unsat(_) => assert!(!inputs.any(|model| is_solution(&model))),
            Verdict::Candidate(values) => {
                let values = values.into_iter().map(|(variable, value)| (terms.variable_term(variable), value));
                assert!(is_solution(&assign(&terms, values)));
            }
            Verdict::Unknown => panic!("an unlimited search gave up"),
        }
    }
}

#[test]
fn never_refutes_a_planted_solution() {
    let mut found = 0;
    for mut random in rounds(8000) {
        let (mut terms, bits) = (Terms::new(), random.choice([16, 32, 32, 63, 64, 64]).unwrap());
        let value = edgy_value(&mut random, bits);
        let wide = terms.variable(0, domain_around(&mut random, bits, value));
        let constants = [(); 2].map(|()| terms.constant(bits, edgy_value(&mut random, bits)));
        let planted = assign(&terms, [(wide, value)]);
        let mut generator = Generator::new(random, bits, &[wide, constants[0], constants[1]]);
        let goals = goals_around(&mut generator, &mut terms, &planted);
        let verdict = verdict(&terms, &goals, 5_000);
        let shown =
            || goals.iter().map(|goal| format!("{} {:x?}", terms.display(goal.term), goal.range)).collect::<Vec<_>>();
        assert!(!matches!(verdict, Verdict::Unsat(_)), "{value:x} meets {:#?}", shown());
        found += u32::from(matches!(verdict, Verdict::Candidate(_)));
    }
    assert!(found > 2000, "only {found} searches ended");
}

#[test]
fn settles_round_trips_of_dates() {
    check_claims(ROUND_TRIPS, PERIODIC, Budget { conflicts: 8_000 }, |answer| matches!(answer, Answer::Unsat));
    check_claims(WRONG_ROUND_TRIPS, PERIODIC, Budget { conflicts: 8_000 }, |answer| matches!(answer, Answer::Sat(_)));
}
