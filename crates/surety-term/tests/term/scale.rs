//! Very deep terms neither exhaust the stack nor grow faster than the work asked for.

use surety_term::{BinaryOp, Evaluator, Model, Range, Term, Terms, TestOp};

#[test]
fn a_million_levels_are_built_evaluated_and_shown() {
    let mut terms = Terms::new();
    let x = terms.variable(0, Range::full(64));
    let (mut hash, mut expected) = (x, 7u64);
    for round in 1..=500_000 {
        let mixed = terms.binary_constant(BinaryOp::Xor, hash, round.into());
        hash = terms.binary(BinaryOp::Mul, mixed, x);
        expected = (expected ^ round).wrapping_mul(7);
    }
    let mut model = Model::default();
    model.set(0, 7);
    assert_eq!(Evaluator::default().value(&terms, &model, hash), expected.into());
    assert!(terms.display(hash).to_string().len() < 10_000);
}

#[test]
fn a_rewrite_that_is_cut_short_keeps_its_meaning() {
    let mut terms = Terms::new();
    let x = terms.variable(0, Range::full(16));
    let mut table = x;
    for key in 0..5000 {
        let (is_key, entry) = (terms.test_constant(TestOp::Eq, x, key), terms.constant(16, key % 1000));
        table = terms.select(is_key, entry, table);
    }
    let before = terms.len();
    let is_seven = terms.test_constant(TestOp::Eq, table, 7);
    assert!(terms.len() < before + 1000);
    for key in (0..6000).step_by(19).chain([7, 4007, 4999, 5007]) {
        let mut model = Model::default();
        model.set(0, key);
        assert_eq!(Evaluator::default().value(&terms, &model, is_seven), (key < 5000 && key % 1000 == 7).into());
    }
}

#[test]
fn long_chains_grow_in_proportion() {
    type Step = fn(&mut Terms, Term, Term, Term) -> Term;
    let steps: [(&str, Step); 4] = [
        ("sum", |terms, so_far, _, input| terms.add(so_far, input)),
        ("count", |terms, so_far, condition, _| {
            let next = terms.binary_constant(BinaryOp::Add, so_far, 1);
            terms.select(condition, next, so_far)
        }),
        ("search", |terms, so_far, condition, input| {
            let position = terms.constant(64, input.index().into());
            terms.select(condition, position, so_far)
        }),
        ("shift in", |terms, so_far, condition, _| {
            let kept = terms.extract(so_far, 0, 63);
            terms.concat(kept, condition)
        }),
    ];
    for (name, step) in steps {
        let mut terms = Terms::new();
        let mut so_far = terms.constant(64, 0);
        let sizes = [0, 1].map(|half| {
            for round in 0..1000 {
                let input = terms.variable(half * 1000 + round, Range::full(64));
                let condition = terms.test_constant(TestOp::ULt, input, 100);
                so_far = step(&mut terms, so_far, condition, input);
                terms.test_constant(TestOp::Eq, so_far, round.into());
            }
            terms.len()
        });
        assert!(sizes[1] < sizes[0] * 9 / 4 && sizes[1] < 2000 * 100, "{name} made {sizes:?} terms");
    }
}
