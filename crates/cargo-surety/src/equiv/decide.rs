//! From one pair to its verdict.

use super::Arguments;
use super::build::Build;
use super::report::{Outcome, Verdict};
use crate::check::{self, Limits};
use crate::report::Bounds;
use anyhow::Context;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;
use surety_engine::c::OBJECT_SIZE_LIMIT;
use surety_engine::{Assumption, Exploration, Gap, GapKind, Language, Place, Rules, Settings};
use surety_ir::{Program, Scope, Symbol};
use surety_rust::pair::{MORE_ANSWERS, Pair, Pairs, SIDES, Setup};

/// One witness is enough, and the search goes on a little only in case that one does not replay.
const EFFORT_AFTER_FAILURE: u64 = 300_000;
/// How many causes a reason spells out.
const MOST_CAUSES: usize = 2;
const ERRNO_ASSUMPTION: &str = "`errno` is 0 on entry, and the caller does not read it";

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub build: &'a Build<'a>,
    pub number: usize,
    pub limits: Limits,
    /// The result, with only the pair's names and place filled in.
    pub blank: Outcome,
}

/// Some of the two sides' mutable globals.
#[derive(Default)]
struct Globals {
    /// A bit for each that is paired.
    paired: u64,
    /// The side and the name of each of the others.
    unpaired: Vec<(usize, String)>,
    /// The sides whose `errno` is among them, which needs no partner.
    errno: Vec<usize>,
}

impl Job<'_> {
    pub fn decide(&self) -> Outcome {
        let start = Instant::now();
        let outcome = match &self.build.pairs.pairs[self.number] {
            Ok(pair) => {
                self.compare(pair, start).unwrap_or_else(|error| self.with(Verdict::Inconclusive, format!("{error:#}")))
            }
            Err(reason) => self.with(Verdict::Unsupported, self.unbound().unwrap_or_else(|| reason.clone())),
        };
        Outcome { seconds: start.elapsed().as_micros() as f64 / 1e6, ..outcome }
    }

    fn settings(&self, deadline: Instant) -> Settings {
        Settings {
            rules: Some(Rules { language: Language::Rust, ..Rules::default() }),
            merging: !self.arguments.no_merging,
            keeps_evidence: self.arguments.certify,
            effort_after_failure: EFFORT_AFTER_FAILURE,
            is_user_file: self.build.is_user_file.clone(),
            store: Some(Arc::new(check::Tables)),
            ..self.limits.settings(deadline)
        }
    }

    fn compare(&self, pair: &Pair, start: Instant) -> anyhow::Result<Outcome> {
        let mut settings = self.settings(start + self.limits.time());
        let mut outcome = self.search(pair, &settings)?;
        if let Some(deep) = self.limits.deep {
            settings.deadline = Some(Instant::now() + deep.0);
            while outcome.verdict == Verdict::Equivalent && outcome.bounds.is_some() {
                let raised = |bound: u32| bound.saturating_add(1 + bound / 2);
                let surety_engine::Bounds { elements, string_bytes, depth } = settings.bounds;
                settings.bounds = surety_engine::Bounds {
                    elements: raised(elements),
                    string_bytes: raised(string_bytes),
                    depth: depth + 1,
                };
                match self.search(pair, &settings)? {
                    deeper if matches!(deeper.verdict, Verdict::Equivalent | Verdict::Divergent) => outcome = deeper,
                    _ => break,
                }
            }
        }
        match self.arguments.differential {
            Some(cases) if matches!(outcome.verdict, Verdict::Inconclusive | Verdict::Unsupported) => {
                self.test(pair, &settings, cases, outcome)
            }
            _ => Ok(outcome),
        }
    }

    /// A paired global that turns out to be used is compared, from its initial value and then from any.
    fn search(&self, pair: &Pair, settings: &Settings) -> anyhow::Result<Outcome> {
        let mut setup = self.build.usual_setup();
        loop {
            let program = self.build.program(setup)?;
            let entry = program.lookup(&Pairs::entry(self.number)).context("internal error: the pair has no entry")?;
            let exploration = surety_engine::explore(&program, entry, settings);
            let mut doubts = Vec::new();
            for failure in &exploration.failures {
                match self.confirm(pair, settings, setup, &failure.tape) {
                    Ok(divergence) => return Ok(self.divergent(pair, divergence)),
                    Err(doubt) => doubts.push(format!("{doubt:#}")),
                }
            }
            let used = self.globals(&program, &exploration.touched);
            if used.paired & !setup.globals != 0 {
                setup = Setup { globals: setup.globals | used.paired, fills_globals: false, ..setup };
                continue;
            }
            doubts.extend(self.globals(&program, &exploration.written).unpaired.iter().map(|(side, name)| {
                let side = SIDES[*side];
                format!("the {side} side writes the global `{name}`, which has no partner; pair it under [[global]] in --config")
            }));
            doubts.extend(effect_on_std(&program, &exploration));
            doubts.extend(used.errno.iter().filter_map(|&side| {
                let (setter, side) = (self.build.errno_setter(side)?, SIDES[side]);
                Some(format!("the {side} side uses `errno`, and what {setter} does to that has no model"))
            }));
            let mut outcome = self.judge(pair, &exploration, settings, doubts);
            outcome.assumes.extend(used.errno.first().map(|_| ERRNO_ASSUMPTION.to_owned()));
            // What never returns from the initial values may do so from others.
            if !matches!(outcome.verdict, Verdict::Equivalent | Verdict::Vacuous)
                || setup.globals == 0
                || setup.fills_globals
            {
                return Ok(outcome.certified(&exploration, self.limits.time()));
            }
            setup.fills_globals = true;
        }
    }

    fn globals(&self, program: &Program, symbols: &BTreeSet<Symbol>) -> Globals {
        let mut globals = Globals::default();
        for &symbol in symbols {
            let Scope::Private(side) = program.scope(symbol) else { continue };
            let name = program.demangled(symbol);
            let is_it = |global: &Option<surety_rust::pair::PairedGlobal>| {
                global.as_ref().is_some_and(|it| it.symbols[side].contains(&name))
            };
            match self.build.pairs.globals.iter().position(is_it) {
                Some(bit) => globals.paired |= 1 << bit,
                None if name == surety_clang::side::ERRNO_VARIABLE => globals.errno.push(side),
                None => globals.unpaired.push((side, name)),
            }
        }
        globals
    }

    fn judge(&self, pair: &Pair, exploration: &Exploration, settings: &Settings, doubts: Vec<String>) -> Outcome {
        let lacks_a_model = |gap: &Gap| match &gap.kind {
            GapKind::UnknownConstruct(what) => what != MORE_ANSWERS,
            kind => matches!(kind, GapKind::UnknownFunction { .. }),
        };
        let (unmodelled, others): (Vec<_>, Vec<_>) = exploration.gaps.iter().partition(|gap| lacks_a_model(gap));
        let explained = |gaps: &[&Gap]| gaps.iter().map(|gap| self.explain(gap)).collect::<Vec<_>>();
        let mut causes = [explained(&unmodelled), doubts, explained(&others)].concat();
        causes.dedup();
        causes.truncate(MOST_CAUSES);
        let hint = if exploration.missed_z3 { ". Z3 may settle it: install `z3` on the PATH" } else { "" };
        let outcome = match () {
            () if !unmodelled.is_empty() => self.with(Verdict::Unsupported, causes.join(". Also, ")),
            () if !causes.is_empty() => self.with(Verdict::Inconclusive, causes.join(". Also, ") + hint),
            () if exploration.returned => Outcome { verdict: Verdict::Equivalent, ..self.blank.clone() },
            () => {
                self.with(Verdict::Vacuous, "no input within the bounds meets the preconditions and returns".to_owned())
            }
        };

        let (by, within) = (exploration.bounded_by, settings.bounds);
        let bounds = Bounds {
            elements: by.elements.then_some(within.elements),
            string_bytes: by.string_bytes.then_some(within.string_bytes),
            depth: by.depth.then_some(within.depth),
        };
        let of_engine = exploration.assumptions.iter().map(|&assumption| match assumption {
            Assumption::AllocationSucceeds => {
                format!("allocation succeeds and stays below {} GiB", OBJECT_SIZE_LIMIT >> 30)
            }
            _ => check::assumption(assumption).to_owned(),
        });
        let of_library = self.build.has_cpp().then(|| surety_clang::CPP_LIBRARY.to_owned());
        let assumes = self.assumes(pair).into_iter().chain(of_engine).chain(of_library).collect();
        Outcome { bounds: Some(bounds).filter(|bounds| *bounds != Bounds::default()), assumes, ..outcome }
    }

    pub fn assumes(&self, pair: &Pair) -> Vec<String> {
        let returns = self.arguments.where_left_returns.then(|| "the left side does not panic".to_owned());
        let guessed = pair.guessed.iter().map(|(name, size)| format!("`{name}` points to {size}"));
        pair.assumes.iter().cloned().chain(guessed).chain(returns).collect()
    }

    fn explain(&self, gap: &Gap) -> String {
        let own =
            || format!("{}:{}", self.blank.file.as_deref().unwrap_or(&self.blank.name), self.blank.line.unwrap_or(1));
        let at = gap.place.as_ref().map_or_else(own, located);
        match &gap.kind {
            GapKind::Unconfirmed => {
                "an approximation, such as that of a mathematical function, suggests a difference, \
                                     but no input was found that shows it; try --differential"
                    .to_owned()
            }
            GapKind::HardQuery => "the solver could not tell whether the sides can differ; narrow the inputs with \
                                   --assume, or try --differential"
                .to_owned(),
            GapKind::UnknownConstruct(what) if what == MORE_ANSWERS => {
                format!("a seam is called too often at {at}; raise its `calls` in --config")
            }
            kind => check::gap(kind, &at, &self.limits),
        }
    }

    /// Why a function of the pair could not be presented to Rust, if that is the trouble.
    fn unbound(&self) -> Option<String> {
        let calls = [&self.blank.left, &self.blank.right];
        let mut unbound = (0..2).flat_map(|side| self.build.unbound[side].iter().map(move |entry| (side, entry)));
        let (side, (name, why)) = unbound.find(|(side, entry)| calls[*side].split('(').next() == Some(&entry.0))?;
        Some(format!("on the {}, `{name}` cannot be called: {why}", SIDES[side]))
    }

    fn with(&self, verdict: Verdict, reason: String) -> Outcome {
        Outcome { verdict, reason: Some(reason), ..self.blank.clone() }
    }
}

/// Both sides use one std, so what they do to it cannot be compared. Output may get no further than its buffer.
fn effect_on_std(program: &Program, exploration: &Exploration) -> Option<String> {
    let shared = exploration.written.iter().filter(|&&symbol| program.scope(symbol) == Scope::Shared);
    let names: Vec<String> = shared.map(|&symbol| program.demangled(symbol)).collect();
    if exploration.assumptions.contains(&Assumption::PrintingSucceeds)
        || names.iter().any(|it| it.contains("::stdio::"))
    {
        return Some("a side prints, and what is printed is not compared".to_owned());
    }
    names.first().map(|name| format!("a side writes the global `{name}`, which is not compared"))
}

/// Clang gives an included file a leading `./`.
pub fn located(place: &Place) -> String {
    format!("{}:{}", place.file.trim_start_matches("./"), place.line)
}
