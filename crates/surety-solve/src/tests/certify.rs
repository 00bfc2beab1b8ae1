//! Sound conclusions are certified, and each kind of wrong one is caught.

use std::time::Duration;

use surety_certify::{Certificate, Part, Statement};
use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp};

use super::{ALL_LAYERS, AMPLE, Generator, NO_LAYERS, SMALL, decide, path_of, rounds, solver_with, variables};
use crate::blast::Corruption;
use crate::query::Goal;
use crate::record::Refutation;
use crate::search::Layers;
use crate::{Answer, Budget, Path, Solver};

const TIME: Duration = Duration::from_secs(600);
const ONLY_SAT: Layers = Layers { blasting: true, ..NO_LAYERS };

fn recording(layers: Layers) -> (Solver, Terms) {
    let (mut solver, mut terms) = (solver_with(layers), Terms::new());
    solver.keep_evidence(&mut terms);
    (solver, terms)
}

fn certify(solver: Solver, terms: Terms) -> Certificate {
    solver.into_evidence(terms).unwrap().check(TIME).clone()
}

#[track_caller]
fn assert_fails_in(certificate: &Certificate, part: Part) {
    let failing = certificate.parts.iter().filter(|(_, tally)| tally.failed > 0).map(|(&part, _)| part);
    assert_eq!(failing.collect::<Vec<_>>(), [part], "{certificate:?}");
    assert!(certificate.fault.is_some());
}

/// Refutes that a product fails to distribute over a sum, which takes SAT a real search.
fn refute_by_search(solver: &mut Solver, terms: &mut Terms, bits: u8, budget: Budget) {
    let [x, y, z] = variables(terms, bits);
    let sum = terms.add(y, z);
    let [whole, first, second] = [sum, y, z].map(|factor| terms.binary(BinaryOp::Mul, x, factor));
    let parts = terms.add(first, second);
    let same = terms.eq(whole, parts);
    let differs = terms.not(same);
    assert!(matches!(decide(solver, terms, &[differs], budget), Answer::Unsat));
}

#[test]
fn nothing_is_kept_unless_asked_for() {
    assert!(solver_with(ALL_LAYERS).into_evidence(Terms::new()).is_none());
}

#[test]
fn random_explorations_are_certified() {
    let mut total = Certificate::default();
    for (round, random) in rounds(24).enumerate() {
        let (mut solver, mut terms) = recording(if round % 2 == 0 { ALL_LAYERS } else { ONLY_SAT });
        let bits = [4, 6, 8][round % 3];
        let inputs: [Term; 3] = variables(&mut terms, bits);
        let mut generator = Generator::new(random, bits, &inputs);
        let mut paths = vec![Path::default()];
        for _ in 0..14 {
            let mut path = paths.swap_remove(generator.random.usize(..paths.len()));
            let word = generator.word(&mut terms);
            solver.remember(&terms, &mut path, word);
            let condition = generator.condition(&mut terms);
            paths.extend(solver.branch(&mut terms, &path, condition, AMPLE).into_iter().flatten());
            if paths.len() > 2 && generator.random.bool() {
                let [a, b] = [(); 2].map(|()| paths.swap_remove(generator.random.usize(..paths.len())));
                paths.push(solver.merge(&mut terms, &a, &b).0);
            }
        }
        let certificate = certify(solver, terms);
        assert_eq!(certificate.fault, None);
        for (part, tally) in certificate.parts {
            assert_eq!(tally.unchecked, 0, "{part:?}");
            total.tally(part).checked += tally.checked;
        }
    }
    use Part::*;
    for part in [Rewrites, Ranges, Facts, Merges, Slices, Arithmetic, Sat, Circuits] {
        assert!(total.tally(part).checked > 0, "{part:?} in {total:?}");
    }
}

#[test]
fn a_wrong_rewrite_is_caught() {
    // A rule that cancels (x * 6) / 6 to x is right only where the product cannot wrap.
    for (most, is_right) in [(1000, true), (u32::MAX / 6 + 1, false)] {
        let (solver, mut terms) = recording(ALL_LAYERS);
        let x = terms.variable(0, Range::unsigned(32, 0, most.into()));
        let (six, product) = (terms.constant(32, 6), terms.binary_constant(BinaryOp::Mul, x, 6));
        terms.binary_constant(BinaryOp::UDiv, product, 1);
        let mut evidence = solver.into_evidence(terms).unwrap();
        let rewrites = evidence.claims.iter_mut().filter_map(|claim| match &mut claim.statement {
            Statement::Rewrite(rewrite) if rewrite.result == product => Some(rewrite),
            _ => None,
        });
        let division = rewrites.last().expect("the division by one is in the journal");
        (division.node, division.result) = (Node::Binary(BinaryOp::UDiv, product, six), x);
        let certificate = evidence.check(TIME);
        if is_right {
            assert!(certificate.parts.values().all(|tally| tally.failed + tally.unchecked == 0), "{certificate:?}");
        } else {
            assert_fails_in(certificate, Part::Rewrites);
        }
    }
}

#[test]
fn a_false_fact_is_caught() {
    let (mut solver, mut terms) = recording(ALL_LAYERS);
    let [x] = variables(&mut terms, 64);
    let is_small = terms.test_constant(TestOp::ULt, x, 11);
    let mut path = path_of(&mut solver, &mut terms, &[is_small]).unwrap();
    solver.learn(&terms, &mut path, x, Range::unsigned(64, 0, 9));
    let is_ten = terms.test_constant(TestOp::Eq, x, 10);
    assert!(matches!(solver.check(&mut terms, &path, is_ten, SMALL), Answer::Unsat));
    assert_fails_in(&certify(solver, terms), Part::Facts);
}

#[test]
fn a_merge_of_paths_that_overlap_is_caught() {
    let (mut solver, mut terms) = recording(ALL_LAYERS);
    let [a, b] = variables(&mut terms, 1).map(|condition| path_of(&mut solver, &mut terms, &[condition]).unwrap());
    solver.merge(&mut terms, &a, &b);
    assert_fails_in(&certify(solver, terms), Part::Merges);
}

#[test]
fn a_core_must_be_contradictory_and_hold_on_its_path() {
    for (core, part) in [(&[0][..], Part::Arithmetic), (&[0, 1], Part::Slices)] {
        let (mut solver, mut terms) = recording(ALL_LAYERS);
        let [x, y] = variables(&mut terms, 64);
        let orders = [terms.ult(x, y), terms.ult(y, x)];
        let path = path_of(&mut solver, &mut terms, &orders[..1]).unwrap();
        let core = core.iter().map(|&order| Goal { term: orders[order], range: Range::constant(1, 1) });
        solver.record(|recorder| recorder.refuted(&path, Some(Refutation { core: core.collect(), proof: None })));
        assert_fails_in(&certify(solver, terms), part);
    }
}

#[test]
fn proofs_of_the_sat_solver_stand_with_and_without_inprocessing() {
    let (mut solver, mut terms) = recording(ONLY_SAT);
    for (bits, conflicts) in [(3, 2_000), (5, AMPLE.conflicts), (4, AMPLE.conflicts)] {
        refute_by_search(&mut solver, &mut terms, bits, Budget { conflicts });
    }
    let mut certificate = certify(solver, terms);
    assert_eq!((certificate.tally(Part::Sat).checked, certificate.fault), (3, None));
}

#[test]
fn a_corrupted_proof_is_caught() {
    let corruptions: [Corruption; 4] = [
        |_, hints| _ = hints.pop(),
        |_, hints| hints.reverse(),
        |clause, _| _ = clause.pop(),
        |clause, _| clause.iter_mut().take(1).for_each(|literal| *literal = -*literal),
    ];
    for corruption in corruptions {
        let (mut solver, mut terms) = recording(ONLY_SAT);
        solver.search.thorough.blaster.corruption = Some(corruption);
        refute_by_search(&mut solver, &mut terms, 3, AMPLE);
        assert_fails_in(&certify(solver, terms), Part::Sat);
    }
}

#[test]
fn what_there_is_no_time_for_is_counted() {
    let (solver, mut terms) = recording(ALL_LAYERS);
    let [x] = variables(&mut terms, 32);
    terms.sub(x, x);
    let evidence = solver.into_evidence(terms).unwrap();
    let tally = evidence.check(Duration::ZERO).parts[&Part::Rewrites];
    assert_eq!((tally.checked, tally.unchecked), (0, 1));
}
