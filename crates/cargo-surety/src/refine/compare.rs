//! From a pair to its six checks: compile once, search, replay the counterexamples, and put it all into words.

use super::bounds::{Bounds, Request};
use super::names::Names;
use super::pair::{Pair, Side};
use super::replay::Replays;
use super::report::{Check, Comparison, Part, Question, Verdict};
use super::search::{self, Finding, Implication};
use super::wording::Wording;
use crate::{files, terminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use surety_clang::Clang;
use surety_clang::cpp::{self, Compiled, Source, Toolchain};

#[derive(Clone, Debug)]
pub struct Options {
    pub reference: Side,
    pub bounds: Request,
    pub validates_bounds: bool,
    pub timeout: Duration,
    /// Where to keep the generated C++.
    pub work_dir: Option<PathBuf>,
}

/// A pair whose clauses have numbers. Those with the same text have the same one.
pub struct Subject<'p> {
    pub pair: &'p Pair,
    pub names: Names,
    pub source: Source,
    pub compiled: Compiled,
}

/// `announce` is called if the standard library has to be compiled first.
pub fn toolchain(announce: &dyn Fn()) -> anyhow::Result<Toolchain> {
    Ok(Toolchain::new(Clang::find()?, &surety_rust::cache_directory()?, announce)?)
}

pub fn announce_build() {
    terminal::note("precompiling the C++ standard library, which is done once");
}

/// `name` is that of the generated file, if it is kept.
pub fn compare(toolchain: &Toolchain, pair: &Pair, name: &str, options: &Options) -> anyhow::Result<Comparison> {
    let subject = Subject::new(toolchain, pair)?;
    if let Some(folder) = &options.work_dir {
        let plain: String =
            name.chars().map(|c| if c.is_alphanumeric() || "-_".contains(c) { c } else { '_' }).collect();
        files::write(&folder.join(format!("{plain}.cpp")), &subject.compiled.harness)?;
    }
    let bounds = Bounds::choose(options.bounds, subject.compiled.clauses.iter().flatten());
    let mut replays = Replays::new(toolchain, &subject.compiled);
    let mut checks = subject.check(&Question::all(options.reference), bounds, options, &mut replays);
    if options.validates_bounds {
        let is_bounded_claim = |check: &&mut Check| {
            check.is_vacuous_within_bounds || matches!(check.verdict, Verdict::Proved | Verdict::Vacuous)
        };
        let claims: Vec<&mut Check> = checks.iter_mut().filter(is_bounded_claim).collect();
        let questions: Vec<Question> = claims.iter().map(|check| check.question).collect();
        let again = subject.check(&questions, bounds.doubled(), options, &mut replays);
        claims.into_iter().zip(again).for_each(|(first, second)| *first = validated(first, second, bounds));
    }
    Ok(Comparison { reference: options.reference, checks, bounds, interpretations: None })
}

/// The second verdict stands, since its bounds include the first's.
fn validated(first: &Check, mut second: Check, bounds: Bounds) -> Check {
    let (before, after) = (first.verdict.word(), second.verdict.word());
    let doubled = format!("with the bounds doubled to {} elements", bounds.doubled().vec_size);
    let note = if before == after {
        format!("the verdict is the same {doubled}")
    } else {
        format!("{before} at first, and {after} {doubled}")
    };
    second.diagnostics.insert(0, note);
    if second.verdict == Verdict::Timeout {
        second.verdict = Verdict::Unknown;
    }
    second
}

impl<'p> Subject<'p> {
    fn new(toolchain: &Toolchain, pair: &'p Pair) -> anyhow::Result<Subject<'p>> {
        let names = Names::new(&pair.function);
        let lists = [&pair.left, &pair.right].map(|side| [&side.preconditions, &side.postconditions]);
        let clauses: indexmap::IndexSet<&String> = lists.into_iter().flatten().flatten().collect();
        let clauses = clauses.into_iter().cloned().collect();
        let source = Source { variables: names.variables.clone(), helpers: pair.helpers.clone(), clauses };
        Ok(Subject { compiled: cpp::compile(toolchain, &source)?, pair, names, source })
    }

    pub fn clauses(&self, side: Side, part: Part) -> Vec<usize> {
        let side = self.pair.side(side);
        let texts = if part == Part::Preconditions { &side.preconditions } else { &side.postconditions };
        texts.iter().filter_map(|text| self.source.clauses.iter().position(|known| known == text)).collect()
    }

    fn implication(&self, Question { part, from, trusted }: Question) -> Implication {
        let (guards, postconditions) = match (part, trusted) {
            (Part::Preconditions, _) => (vec![from], Vec::new()),
            (Part::Postconditions, None) => (vec![from, from.other()], self.clauses(from, part)),
            (Part::Postconditions, Some(trusted)) => (vec![trusted], self.clauses(from, part)),
        };
        let preconditions: indexmap::IndexSet<usize> =
            guards.into_iter().flat_map(|side| self.clauses(side, Part::Preconditions)).collect();
        let (preconditions, goals) = (preconditions.into_iter().collect(), self.clauses(from.other(), part));
        Implication { preconditions, postconditions, goals, is_extra: trusted.is_some() }
    }

    fn check(&self, questions: &[Question], bounds: Bounds, options: &Options, replays: &mut Replays) -> Vec<Check> {
        let implications: Vec<Implication> = questions.iter().map(|&question| self.implication(question)).collect();
        let wording = |at: usize| Wording {
            subject: self,
            question: questions[at],
            implication: &implications[at],
            bounds,
            options,
        };
        let refusals: Vec<Option<Check>> = (0..questions.len()).map(|at| wording(at).refusal()).collect();
        let mut distinct: Vec<Implication> = Vec::new();
        for (implication, _) in implications.iter().zip(&refusals).filter(|entry| entry.1.is_none()) {
            if !distinct.iter().any(|known| known.asks_the_same(implication)) {
                distinct.push(implication.clone());
            }
        }
        let deadline = Instant::now() + options.timeout;
        let findings = search::decide(&self.compiled, &self.names.outputs(), &distinct, bounds, deadline);
        let finding_of = |at: usize| -> &Finding {
            let position = distinct.iter().position(|known| known.asks_the_same(&implications[at]));
            &findings[position.expect("every question that was not refused was searched")]
        };
        let check = |(at, refusal): (usize, Option<Check>)| {
            refusal.unwrap_or_else(|| match &finding_of(at).counterexample {
                Some(found) => wording(at).refuted(finding_of(at), found, replays.confirm(found)),
                None => wording(at).unrefuted(finding_of(at)),
            })
        };
        refusals.into_iter().enumerate().map(check).collect()
    }
}
