//! Checks each claim on ever larger excerpts, until Z3 confirms one or refutes the whole.

use std::time::{Duration, Instant};

use surety_term::Terms;

use crate::certificate::{Certificate, Part};
use crate::claim::{Bound, Claim, Statement, covers};
use crate::excerpt::{Excerpt, Kind};
use crate::problem::Problem;
use crate::smt;
use crate::z3::{Answer, Effort, Z3};

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Holds,
    Fails,
    Open,
}

const ANY: u32 = u32::MAX;
const WHOLE: Excerpt = Excerpt { conditions: 20_000, ..excerpt(ANY, ANY, 20_000, Kind::All) };

const FOR_REWRITES: &[Excerpt] = &[
    excerpt(3, 0, 24, Kind::Linked),
    excerpt(4, 1, 48, Kind::All),
    excerpt(12, 0, 400, Kind::All),
    excerpt(12, 3, 400, Kind::All),
    excerpt(64, 8, 2000, Kind::All),
    WHOLE,
];
const FOR_RANGES: &[Excerpt] =
    &[excerpt(0, 0, 0, Kind::All), excerpt(1, ANY, 3, Kind::All), excerpt(4, ANY, 48, Kind::All), WHOLE];
const FOR_FACTS: &[Excerpt] = &[
    excerpt(1, ANY, 32, Kind::Linked),
    excerpt(3, ANY, 48, Kind::Linked),
    excerpt(8, ANY, 200, Kind::Linked),
    Excerpt { conditions: 4, ..excerpt(8, ANY, 400, Kind::All) },
    Excerpt { conditions: 32, ..excerpt(40, ANY, 2000, Kind::All) },
    WHOLE,
];
const FOR_MERGES: &[Excerpt] = &[
    excerpt(ANY, 0, 4000, Kind::Logic),
    excerpt(ANY, ANY, 4000, Kind::Logic),
    excerpt(4, 2, 200, Kind::Linked),
    excerpt(12, 4, 1000, Kind::All),
    WHOLE,
];
const FOR_REFUTATIONS: &[Excerpt] = &[excerpt(3, ANY, 200, Kind::All), excerpt(8, ANY, 1000, Kind::All), WHOLE];

/// Z3 does not count all of its work, so a quick look is also ended by the clock.
const LONGEST_QUICK_LOOK: Duration = Duration::from_secs(2);

/// Adds each claim to the certificate. All get a quick look before any gets a long one.
pub fn check(terms: &Terms, claims: &[Claim], deadline: Instant, certificate: &mut Certificate) {
    let mut open: Vec<&Claim> = claims.iter().collect();
    open.sort_by_key(|claim| claim.part);
    for effort in [Effort::Quick, Effort::Thorough] {
        let (mut z3, mut waiting) = (Z3::new(effort), open.len() as u32);
        open.retain(|claim| {
            let time_left = deadline.saturating_duration_since(Instant::now());
            // A claim leaves time for those after it, and for its own second theory.
            let share = if effort == Effort::Quick { Duration::ZERO } else { time_left / (waiting + 1).min(8) };
            waiting -= 1;
            let finding = match () {
                () if is_evident(terms, &claim.statement) => Finding::Holds,
                () if time_left.is_zero() || certificate.fault.is_some() => Finding::Open,
                () => examine(terms, claim, &mut z3, share.max(LONGEST_QUICK_LOOK), deadline),
            };
            match finding {
                Finding::Holds => certificate.tally(claim.part).checked += 1,
                Finding::Fails => certificate.fail(claim.part, || claim.statement.describe(terms)),
                Finding::Open => {}
            }
            finding == Finding::Open
        });
    }
    open.iter().for_each(|claim| certificate.tally(claim.part).unchecked += 1);
}

/// Whether each goal is no more than what is on record for its term.
fn is_evident(terms: &Terms, statement: &Statement) -> bool {
    let Statement::Implication { path, given, goals, .. } = statement else { return false };
    goals.iter().all(|&Bound { term, range }| {
        let known = path.as_ref().and_then(|path| path.fact(term)).unwrap_or_else(|| terms.range(term));
        covers(range, known) || given.iter().any(|bound| bound.term == term && covers(range, bound.range))
    })
}

fn examine(terms: &Terms, claim: &Claim, z3: &mut Z3, time: Duration, deadline: Instant) -> Finding {
    let excerpts = match claim.part {
        Part::Rewrites => FOR_REWRITES,
        Part::Ranges => FOR_RANGES,
        Part::Facts | Part::Slices => FOR_FACTS,
        Part::Merges => FOR_MERGES,
        Part::Sat | Part::Circuits | Part::Arithmetic | Part::Quantifiers => FOR_REFUTATIONS,
    };
    let mut has_stalled = false;
    for excerpt in excerpts {
        let problem = Problem::new(terms, &claim.statement, excerpt);
        let scripts = smt::theories(&problem).into_iter().filter_map(|theory| smt::script(&problem, theory));
        let mut answers =
            scripts.map(|script| match z3.ask(&script, time.min(deadline.saturating_duration_since(Instant::now()))) {
                Answer::Sat if !script.is_exact => Answer::Unknown,
                answer => answer,
            });
        match answers.find(|&answer| answer != Answer::Unknown) {
            Some(Answer::Unsat) => return Finding::Holds,
            Some(_) if problem.is_whole => return Finding::Fails,
            Some(_) => {}
            // Z3 may have been lost in search of a solution that a larger excerpt rules out, but seldom twice.
            None if std::mem::replace(&mut has_stalled, true) => break,
            None => {}
        }
    }
    Finding::Open
}

const fn excerpt(depth: u32, shared_depth: u32, most_operations: usize, kind: Kind) -> Excerpt {
    Excerpt { depth, shared_depth, most_operations, kind, conditions: 0 }
}
